"""Jobs as commands run them: in this process, with a progress bar, and resumed by the same command."""

import asyncio
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn
from sqlalchemy.orm import Session

from pared.commands.data_dir import open_database
from pared.config import Config
from pared.errors import CommandError
from pared.net.route import Route
from pared.services.jobs import job_store, lifecycle
from pared.services.jobs.environment import JobEnvironment
from pared.services.jobs.job import Job
from pared.services.jobs.job_store import COMMAND_LINE, Row, State, StoredJob
from pared.services.jobs.runner import release_orphans, run_job
from pared.storage import retention
from pared.storage.database import Database

RESUMED_WITHIN = 24 * 3600


@contextmanager
def run_here(
    config: Config,
    kind: str,
    parameters: Row,
    route: Route,
    decide: Callable[[StoredJob], Row | None] = lambda _job: None,
    *,
    delay: float | None = None,
) -> Iterator[tuple[StoredJob, Iterator[Row]]]:
    """Gives the job as it ended, and its rows. Leaving the block without an error deletes them,
    unless results are missing and the same command has not yet had a second try at them.

    `decide` answers the job's questions; None leaves it waiting. A day's limits apply to this one run.
    """
    if delay is not None:
        config = config.model_copy(update={"job_delay": delay})
    environment = JobEnvironment.of(config, route)
    with closing(open_database(config)) as database:
        job = database.call(_begin, kind, parameters)
        is_second_try = job.answer is not None
        if job.requests:
            print(f"Resuming after {job.requests:,} requests.", file=sys.stderr)
        while job.state == State.QUEUED:
            asyncio.run(_watch(database, job.id, environment))
            job = database.call(Session.get_one, StoredJob, job.id)
            if job.state == State.WAITING and (answer := decide(job)) is not None:
                database.call(job_store.reply, job.id, answer)
                job.state = State.QUEUED
        yield job, job_store.all_rows(database, job.id)
        if job.state == State.FAILED and job.rows and not is_second_try:
            job.note += " The same command fetches just what is missing."
        else:
            database.call(job_store.erase, job.id)


def conclude(job: StoredJob, advice: str = "", *, may_wait: bool = False) -> None:
    """Say how it went. A failure or an open question stops the command; `advice` says how to answer that."""
    tell(*job.report.get("lines", ()), f"{job.rows:,} records from {job.requests:,} requests.")
    if job.question:
        if not may_wait:
            raise CommandError(printable(f"{job.question['text']} {advice}".strip()))
    elif job.state != State.DONE:
        raise CommandError(printable(job.note))
    elif job.note:
        tell(job.note)


def tell(*lines: str) -> None:
    for line in lines:
        print(printable(line), file=sys.stderr)


def printable(text: str) -> str:
    """A site's words must not steer the terminal."""
    return "".join(each if each.isprintable() else " " for each in text)


def _begin(session: Session, kind: str, parameters: Row) -> StoredJob:
    release_orphans(session)
    cutoff = retention.cutoff(session, RESUMED_WITHIN)
    for job in job_store.owned(session, COMMAND_LINE, StoredJob.state != State.RUNNING):
        is_recent = job.created >= time.time() - RESUMED_WITHIN
        if job.created < cutoff:
            job_store.erase(session, job.id)
        elif is_recent and (job.kind, job.parameters, job.state) == (kind, parameters, State.QUEUED):
            job.tries = 0
            return job
        elif is_recent and job.state == State.FAILED and lifecycle.is_same_work(job, kind, parameters):
            return lifecycle.resume(session, job.id, parameters)
    return job_store.create(session, kind, COMMAND_LINE, COMMAND_LINE, "", parameters)


async def _watch(database: Database, job_id: str, environment: JobEnvironment) -> None:
    started: list[Job] = []
    columns = (BarColumn(20), TimeElapsedColumn(), TextColumn("{task.description}", markup=False))
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        line = bar.add_task("", total=None)

        async def show() -> None:
            while True:
                for job in started:
                    words = f"{job.row_count:,} rows, {job.requests:,} requests. {job.note}"
                    bar.update(line, description=words, completed=job.done, total=job.total)
                await asyncio.sleep(0.2)

        showing = asyncio.create_task(show())
        try:
            await run_job(database, job_id, environment, started=started.append)
        finally:
            showing.cancel()
