"""Ending a job, resuming it, and running it again.

An ended job keeps its parameters, and a stopped or failed one also keeps its checkpoint and working notes.
No ended job keeps a secret: its cookies are erased here, and its kind erases the passwords.
"""

from typing import Protocol, cast

from sqlalchemy import delete, insert, literal, select, update
from sqlalchemy.orm import Session

from pared.services.jobs import job_store
from pared.services.jobs.environment import JobError
from pared.services.jobs.job_store import CHANGES, EARLIER, RESULTS, JobRow, Row, State, StoredJob
from pared.services.registry import FEATURES

type Values = dict[str, list[str]]


class Rerun(Protocol):
    """What the module `rerun` of each kind provides. A field is described as in a job's question."""

    def erase_secrets(self, session: Session, job: StoredJob) -> list[Row]:
        """Take the passwords out of all that the job keeps, and return the fields that ask for them."""

    def fields(self, parameters: Row) -> list[Row]:
        """The fields, other than secrets, that a user can change before running the job again."""

    def changed(self, parameters: Row, values: Values) -> Row:
        """The parameters with these values of fields. Raises `ValueError` if they are not valid."""


def rerun_of(kind: str) -> Rerun | None:
    return next((cast(Rerun, each.load("rerun")) for each in FEATURES if each.job_kind == kind), None)


def end(session: Session, job_id: str, state: State, note: str) -> None:
    """End a job that is still open."""
    still_open = update(StoredJob).where(StoredJob.id == job_id, StoredJob.state.in_(job_store.OPEN))
    ended = still_open.values(state=state, note=note, holder="", question=None, answer=None)
    job = session.scalar(ended.returning(StoredJob), execution_options={"populate_existing": True})
    if job is None:
        return
    job.cookies = None if job.cookies else job.cookies
    # Jobs of version 1 kept passwords among their working notes, so nothing of them can stay.
    if job.version > 1 and (rerun := rerun_of(job.kind)):
        job.report = job.report | {"secrets": rerun.erase_secrets(session, job)}
    else:
        job.parameters = {}
    if state is State.DONE or not job.parameters:
        job.checkpoint = None
        session.execute(delete(JobRow).filter_by(job=job_id).where(JobRow.shelf.not_in((RESULTS, CHANGES))))


def secret_fields(job: StoredJob) -> list[Row]:
    return [] if job.state in job_store.OPEN else list(job.report.get("secrets", ()))


def can_repeat(job: StoredJob) -> bool:
    return job.state not in job_store.OPEN and bool(job.parameters)


def can_resume(job: StoredJob) -> bool:
    return can_repeat(job) and job.state != State.DONE


def parameters_with(job: StoredJob, values: Values) -> Row:
    """The parameters of an ended job, with its secrets given again. Raises `ValueError` if one is lacking."""
    rerun = rerun_of(job.kind)
    if rerun is None or not can_repeat(job):
        raise JobError("This job is still under way, or was ended by a release that kept no parameters.")
    if lacking := [each["name"] for each in secret_fields(job) if each["name"] not in values]:
        raise ValueError(f"“{lacking[0]}” was erased when the job ended, and must be given again")
    return rerun.changed(job.parameters, values)


def resume(session: Session, job_id: str, parameters: Row) -> StoredJob:
    """Queue a stopped or failed job again, to go on from its checkpoint."""
    paused = StoredJob.state.in_((State.FAILED, State.CANCELLED))
    queued = {"state": State.QUEUED, "answer": {"resumed": True}, "lease": 0, "tries": 0, "note": ""}
    change = update(StoredJob).where(StoredJob.id == job_id, paused).values(parameters=parameters, **queued)
    job: StoredJob | None = session.scalar(
        change.returning(StoredJob), execution_options={"populate_existing": True}
    )
    if job is None:
        raise JobError("Only a job that was stopped or has failed can be resumed.")
    report = {name: value for name, value in job.report.items() if name not in ("missing", "secrets")}
    missing = job.report.get("missing", ())
    job.report = report | {"lines": [line for line in report.get("lines", ()) if line not in missing]}
    return job


def extend(session: Session, job_id: str, parameters: Row, checkpoint: Row) -> StoredJob:
    """Queue a finished job again, to add to its results from this checkpoint."""
    queued = {
        "state": State.QUEUED,
        "parameters": parameters,
        "checkpoint": checkpoint,
        "lease": 0,
        "tries": 0,
    }
    change = update(StoredJob).filter_by(id=job_id, state=State.DONE).values(queued).returning(StoredJob)
    job: StoredJob | None = session.scalar(change, execution_options={"populate_existing": True})
    if job is None:
        raise JobError("Only a job that is done can be added to.")
    job.report = {name: value for name, value in job.report.items() if name != "earlier"}
    return job


def is_same_work(job: StoredJob, kind: str, parameters: Row) -> bool:
    """Whether a job was given these parameters, apart from any secrets that have been erased since."""
    erased = {each["name"] for each in secret_fields(job)}

    def public(given: Row) -> Row:
        values = {name: value for name, value in given.get("values", {}).items() if name not in erased}
        return given | {"values": values}

    return job.kind == kind and public(job.parameters) == public(parameters)


def copy_earlier_results(session: Session, job: StoredJob) -> None:
    """Give a new job the results of the last finished run of the same work, to compare its own with."""
    finished = job_store.owned(session, job.owner, StoredJob.state == State.DONE, StoredJob.kind == job.kind)
    if earlier := next((each for each in finished if is_same_work(each, job.kind, job.parameters)), None):
        rows = select(literal(job.id), literal(EARLIER), JobRow.number, JobRow.data)
        copied = rows.where(JobRow.job == earlier.id, JobRow.shelf == RESULTS)
        session.execute(insert(JobRow).from_select(["job", "shelf", "number", "data"], copied))
        job.report = {"earlier": earlier.created}
