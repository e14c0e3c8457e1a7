"""Runs one job until it ends or must wait. Workers and the command line both come here."""

import asyncio
import logging
import os
import secrets
import socket
import threading
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import psutil
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from pared.services.jobs import changes, host_throttle, job_store, lifecycle
from pared.services.jobs.environment import JobEnvironment, JobError, Meter
from pared.services.jobs.job import Job, Question
from pared.services.jobs.job_store import LostError, State
from pared.services.registry import job_function
from pared.storage.database import Database

BEAT_SECONDS = 1.0
TRIES = 5
log = logging.getLogger("pared.jobs")


async def run_job(
    database: Database,
    job_id: str,
    environment: JobEnvironment,
    *,
    meter: Meter | None = None,
    started: Callable[[Job], None] | None = None,
) -> None:
    """Does nothing unless the job is queued. If this is interrupted, the job is queued again."""
    holder = f"{socket.gethostname()} {os.getpid()} {secrets.token_hex(4)}"
    stored = await database.run(job_store.claim, job_id, holder)
    if stored is None:
        return
    job = Job(stored, database, environment, meter)
    if started:
        started(job)

    async def work() -> None:
        if stored.tries > TRIES:
            raise JobError(f"Its worker died {TRIES} times at the same step.")
        await job_function(stored.kind)(job)
        if job.earlier is not None:
            await _compare(job)

    try:
        with suppress(LostError):
            state, values = await _outcome(job, work)
            await database.run(_settle, job, state, values)
    except OperationalError:
        log.warning("a job cannot reach the database, and will resume from its checkpoint")
    finally:
        with suppress(OperationalError):
            database.call(job_store.release, holder)


async def _compare(job: Job) -> None:
    found = list(changes.compare(job.saved(job_store.EARLIER), job.saved()))
    counts = Counter(row["change"] for row in found)
    job.report["changes"] = {kind: counts[kind] for kind in changes.KINDS}

    def replace(session: Session) -> None:
        job_store.clear(session, job.id, job_store.CHANGES)
        job_store.append(session, job.id, job_store.CHANGES, found)

    await job.save(job.checkpoint, also=replace)


def release_orphans(session: Session) -> None:
    """Jobs whose process on this machine is gone need not wait for their lease to run out."""
    for holder in job_store.holders(session):
        host, process, _ = holder.rsplit(" ", 2)
        if host == socket.gethostname() and not _lives(int(process)):
            job_store.release(session, holder)


def _lives(process: int) -> bool:
    try:
        return psutil.Process(process).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


async def _outcome(job: Job, work: Callable[[], Awaitable[None]]) -> tuple[State, dict[str, Any]]:
    """The lease is renewed from a thread, so that long computing does not lose it."""
    loop, task, over, lost = asyncio.get_running_loop(), asyncio.current_task(), threading.Event(), False

    def interrupt() -> None:
        nonlocal lost
        if task and not over.is_set():
            lost = task.cancel()

    def beat() -> None:
        while not over.wait(BEAT_SECONDS):
            try:
                with suppress(OperationalError):
                    job.database.call(job.renew)
            except LostError:
                with suppress(RuntimeError):  # The loop has closed.
                    loop.call_soon_threadsafe(interrupt)
                return

    threading.Thread(target=beat, daemon=True).start()
    try:
        await work()
    except Question as question:
        return State.WAITING, {"question": question.asked, "answer": None, "tries": 0, "note": ""}
    except asyncio.CancelledError:
        if lost and task:
            task.uncancel()
            raise LostError from None
        raise
    except (LostError, OperationalError):
        raise
    except JobError as error:
        job.note = str(error)
        return State.FAILED, {}
    except Exception as error:
        log.error("a job failed with %s", type(error).__name__, exc_info=log.isEnabledFor(logging.DEBUG))
        job.note = f"A fault in pared stopped it ({type(error).__name__})."
        return State.FAILED, {}
    finally:
        over.set()
    return State.DONE, {}


def _settle(session: Session, job: Job, state: State, values: dict[str, Any]) -> None:
    if state is State.WAITING:
        job.renew(session, state=state, holder="", **values)
    else:
        job.renew(session)
        lifecycle.end(session, job.id, state, job.note)
    host_throttle.forget_past(session)
