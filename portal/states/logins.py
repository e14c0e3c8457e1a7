"""Crawls with a login. A worker could get it only through the database, so they run in this process."""

import asyncio
import threading
import time
from contextlib import suppress

from fastapi import HTTPException
from sqlalchemy.orm import Session

from harvest.jobs.running import run_job
from harvest.jobs.terms import JobError, check_room
from harvest.states.login import Login, given
from monitor.policy import Side
from portal.services import Services
from store import jobs
from store.jobs import Row, StoredJob


async def start(
    services: Services, owner: str, payer: str, title: str, parameters: Row, login: Login
) -> StoredJob:
    def create(session: Session) -> StoredJob:
        check_room(session, payer, services.jobs.terms.quota, new=True)
        return _withheld(jobs.create(session, "states", owner, payer, title, parameters))

    try:
        return _run(services, await services.database.run(create), login)
    except JobError as error:
        raise HTTPException(429, str(error)) from None


async def resume(services: Services, job: StoredJob, login: Login) -> None:
    """After the process that knew the login has ended."""

    def queue(session: Session) -> StoredJob:
        check_room(session, job.payer, services.jobs.terms.quota, new=False)
        if job.kind != "states" or not job.parameters["login"] or not jobs.reply(session, job.id, {}):
            raise JobError("This job is not waiting for a login.")
        return _withheld(session.get_one(StoredJob, job.id))

    try:
        _run(services, await services.database.run(queue), login)
    except JobError as error:
        raise HTTPException(409, str(error)) from None


def _withheld(job: StoredJob) -> StoredJob:
    """Workers leave a job alone while it counts as offered."""
    job.lease = time.time() + jobs.LEASE_SECONDS
    return job


def _run(services: Services, job: StoredJob, login: Login) -> StoredJob:
    loop = asyncio.get_running_loop()

    def meter(user: str, size: int) -> None:
        with suppress(RuntimeError):  # The proxy is stopping.
            loop.call_soon_threadsafe(services.governor.count, user, Side.ORIGIN, size)

    def work() -> None:
        given.set(login)
        asyncio.run(run_job(services.database, job.id, services.jobs.terms, meter=meter))

    threading.Thread(target=work, daemon=True).start()
    return job
