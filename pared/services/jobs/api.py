"""The JSON API of jobs, and `Submit`, with which each kind's own routes start one."""

from contextvars import Context
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Path, Query, Request
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, ConfigDict, Field, StringConstraints, computed_field

from pared.export import Format, export
from pared.portal.web import CHANGES, SANDBOX, CurrentCaller, Owner, RunningProxy, as_http_error
from pared.services.jobs import job_store, lifecycle
from pared.services.jobs.environment import JobError
from pared.services.jobs.job_store import Row, State, StoredJob
from pared.services.jobs.service import LONGEST_TITLE, Jobs
from pared.storage.database import Database
from pared.validation import describe

router = APIRouter(prefix="/api/jobs", tags=["jobs"])


class JobView(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: str
    kind: str
    title: str
    state: State
    created: datetime
    note: str = Field(description="What it is doing, or why it ended.")
    done: int
    total: int | None = Field(description="Of the steps that `done` counts, if known.")
    rows: int
    requests: int
    size: int = Field(description="Bytes exchanged with origins.")
    report: dict[str, Any]
    question: dict[str, Any] | None = Field(description="What a waiting job wants to know.")

    @computed_field(description="Whether it is done, and nothing is known or suspected to be missing.")  # type: ignore[prop-decorator]
    @property
    def complete(self) -> bool:
        return self.state is State.DONE and not self.missing and self.report.get("complete", True)

    @computed_field(description="What the results lack, in sentences.")  # type: ignore[prop-decorator]
    @property
    def missing(self) -> list[str]:
        return list(self.report.get("missing", ()))


class Answer(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    values: dict[str, str | list[str]] = Field({}, description="For the fields that the question lists.")

    def lists(self) -> lifecycle.Values:
        return {name: [given] if isinstance(given, str) else given for name, given in self.values.items()}


class Renaming(BaseModel):
    model_config = ConfigDict(extra="forbid")

    title: Annotated[
        str,
        StringConstraints(
            strip_whitespace=True, min_length=1, max_length=LONGEST_TITLE, pattern=r"^[^\x00]*$"
        ),
    ]


async def _own(job_id: Annotated[str, Path(max_length=64)], proxy: RunningProxy, owner: Owner) -> StoredJob:
    job = await proxy.database.run(job_store.find, job_id, owner) if job_id.isalnum() else None
    if job is None:
        raise HTTPException(
            404, "You have no such job. A job belongs to the login or cookie that started it."
        )
    return job


async def _jobs(request: Request) -> Jobs:
    jobs: Jobs = request.app.state.jobs
    return jobs


JobService = Annotated[Jobs, Depends(_jobs)]


@dataclass
class Submitter:
    """Starts a job for the caller."""

    jobs: JobService
    owner: Owner
    caller: CurrentCaller

    async def __call__(
        self, kind: str, title: str, parameters: Row, context: Context | None = None
    ) -> JobView:
        with as_http_error(429, JobError):
            job = await self.jobs.submit(kind, self.owner, self.caller.user, title, parameters, context)
        return JobView.model_validate(job)


def url_as_title(url: str) -> str:
    """Leaves out the scheme, and any login that the address holds."""
    return url.partition("://")[2].rpartition("@")[2]


Submit = Annotated[Submitter, Depends()]
OwnJob = Annotated[StoredJob, Depends(_own)]


@router.get("")
async def list_jobs(proxy: RunningProxy, owner: Owner) -> list[JobView]:
    return [JobView.model_validate(job) for job in await proxy.database.run(job_store.owned, owner)]


@router.get("/{job_id}")
async def show_job(job: OwnJob) -> JobView:
    return JobView.model_validate(job)


@router.get("/{job_id}/rows")
async def job_rows(
    job: OwnJob,
    proxy: RunningProxy,
    start: Annotated[int, Query(ge=0, lt=2**31)] = 0,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> list[dict[str, Any]]:
    """The results so far, from number `start` on."""
    return await proxy.database.run(job_store.rows, job.id, start, limit)


@router.get("/{job_id}/result.{format}")
async def download_result(job: OwnJob, format: Format, proxy: RunningProxy) -> StreamingResponse:
    """All results so far, as one file."""
    return _download(proxy.database, job, job_store.RESULTS, format)


@router.get("/{job_id}/changes.{format}")
async def download_changes(job: OwnJob, format: Format, proxy: RunningProxy) -> StreamingResponse:
    """The rows that are new, changed or gone since the last finished run of the same work."""
    if "changes" not in job.report:
        raise HTTPException(404, "This job is not done, or there was no earlier run to compare it with.")
    return _download(proxy.database, job, job_store.CHANGES, format)


def _download(database: Database, job: StoredJob, shelf: str, format: Format) -> StreamingResponse:
    name = f"{job.kind}-{job.id[:6]}" + ("" if shelf == job_store.RESULTS else f"-{shelf}")
    headers = {
        "content-disposition": f'attachment; filename="{name}.{format}"',
        "content-security-policy": SANDBOX,
    }
    pieces = export(job_store.all_rows(database, job.id, shelf), format, job.title)
    return StreamingResponse(pieces, media_type=format.media_type, headers=headers)


@router.post("/{job_id}/continue", dependencies=CHANGES, status_code=204)
async def continue_job(job: OwnJob, jobs: JobService, answer: Answer | None = None) -> None:
    """Say yes to a waiting job's question."""
    with as_http_error(409, JobError):
        await jobs.reply(job, (answer or Answer()).model_dump())


@router.post("/{job_id}/cancel", dependencies=CHANGES, status_code=204)
async def cancel_job(job: OwnJob, proxy: RunningProxy) -> None:
    """Stop it. The results so far stay, and it can be resumed."""
    await proxy.database.run(lifecycle.end, job.id, State.CANCELLED, "You stopped it.")


@router.post("/{job_id}/resume", dependencies=CHANGES, status_code=204)
async def resume_job(job: OwnJob, jobs: JobService, answer: Answer | None = None) -> None:
    """Go on with a stopped or failed job, and fetch only what it lacks. Give what `report.secrets` lists."""
    values = (answer or Answer()).lists()
    if values.keys() - {each["name"] for each in lifecycle.secret_fields(job)}:
        raise HTTPException(422, "A resumed job takes only its secrets. To change values, run it again.")
    with as_http_error(409, JobError):
        await jobs.resume(job, _parameters_with(job, values))


@router.post("/{job_id}/again", dependencies=CHANGES, status_code=202)
async def repeat_job(job: OwnJob, submit: Submit, answer: Answer | None = None) -> JobView:
    """Start a new job like one that has ended, with its secrets and any values that are to change."""
    with as_http_error(409, JobError):
        parameters = _parameters_with(job, (answer or Answer()).lists())
    return await submit(job.kind, job.title, parameters)


def _parameters_with(job: StoredJob, values: lifecycle.Values) -> Row:
    try:
        return lifecycle.parameters_with(job, values)
    except ValueError as error:
        raise HTTPException(422, describe(error, ())) from None


@router.patch("/{job_id}", dependencies=CHANGES, status_code=204)
async def rename_job(job: OwnJob, renaming: Renaming, proxy: RunningProxy) -> None:
    await proxy.database.run(job_store.rename, job.id, renaming.title)


@router.delete("/{job_id}", dependencies=CHANGES, status_code=204)
async def delete_job(job: OwnJob, proxy: RunningProxy) -> None:
    """Stop it, and delete its results."""
    await proxy.database.run(job_store.erase, job.id)
