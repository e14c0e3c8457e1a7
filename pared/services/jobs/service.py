"""Jobs as the proxy sees them. They run in a process of their own, which exists only while there is work."""

import asyncio
import fcntl
import logging
import pickle
import sys
import threading
import time
from asyncio.subprocess import PIPE
from collections.abc import Callable
from contextlib import suppress
from contextvars import Context
from dataclasses import replace

from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from monitor.governor import Governor, Side
from pared.services.jobs import job_store, lifecycle
from pared.services.jobs.environment import JobEnvironment, JobError, check_room, hold
from pared.services.jobs.job_store import Row, StoredJob
from pared.storage.database import Database

LONGEST_TITLE = 200
POLL_SECONDS = 5.0
HOLD_SECONDS = 15.0
"""Browsing comes in bursts, so jobs stay back for a while after each."""


class Jobs:
    def __init__(self, database: Database, environment: JobEnvironment, governor: Governor) -> None:
        self._database, self._environment, self._governor = database, environment, governor
        self._wanted = asyncio.Event()

    async def submit(
        self, kind: str, owner: str, payer: str, title: str, parameters: Row, context: Context | None = None
    ) -> StoredJob:
        """Raises `JobError` if the user has too many jobs.

        Given a `context`, the job runs in a thread of this process, with those variables. That is how
        it gets a secret, which could reach a worker only through the database.
        """

        def create(session: Session) -> StoredJob:
            check_room(session, payer, self._environment.quota, new=True)
            job = job_store.create(session, kind, owner, payer, title[:LONGEST_TITLE], parameters)
            lifecycle.copy_earlier_results(session, job)
            return job

        return await self._start(create, context)

    async def reply(self, job: StoredJob, answer: Row, context: Context | None = None) -> None:
        def queue(session: Session) -> StoredJob:
            check_room(session, job.payer, self._environment.quota, new=False)
            if not job_store.reply(session, job.id, answer):
                raise JobError("This job is not waiting for an answer.")
            return session.get_one(StoredJob, job.id)

        await self._start(queue, context)

    async def resume(self, job: StoredJob, parameters: Row) -> None:
        def queue(session: Session) -> StoredJob:
            check_room(session, job.payer, self._environment.quota, new=False)
            return lifecycle.resume(session, job.id, parameters)

        await self._start(queue, None)

    async def extend(self, job: StoredJob, parameters: Row, checkpoint: Row) -> None:
        def queue(session: Session) -> StoredJob:
            check_room(session, job.payer, self._environment.quota, new=False)
            return lifecycle.extend(session, job.id, parameters, checkpoint)

        await self._start(queue, None)

    async def _start(self, queue: Callable[[Session], StoredJob], context: Context | None) -> StoredJob:
        def reserve(session: Session) -> StoredJob:
            job = queue(session)
            job.lease = time.time() + job_store.LEASE_SECONDS  # Workers leave a leased job alone.
            return job

        def meter(user: str, size: int) -> None:
            with suppress(RuntimeError):  # The proxy is stopping.
                loop.call_soon_threadsafe(self._governor.count, user, Side.ORIGIN, size)

        job, loop = (
            await self._database.run(queue if context is None else reserve),
            asyncio.get_running_loop(),
        )
        if context is not None:
            from pared.services.jobs.runner import run_job

            work = run_job(self._database, job.id, self._environment, meter=meter)
            threading.Thread(target=context.run, args=(asyncio.run, work), daemon=True).start()
        else:
            self._wanted.set()
        return job

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._keep_worker())
            tasks.create_task(self._hold_near_cap())

    async def _keep_worker(self) -> None:
        while True:
            self._wanted.clear()
            with suppress(OperationalError, BlockingIOError):
                if await self._database.run(job_store.count, job_store.for_workers()):
                    with (self._environment.data_dir / "jobs.lock").open("w") as lock:
                        # One worker for a machine's proxy processes: in the others, this raises.
                        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                        await self._run_worker()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._wanted.wait(), POLL_SECONDS)

    async def _hold_near_cap(self) -> None:
        while True:
            with suppress(OperationalError):
                if self._governor.near_cap():
                    await self._database.run(hold, HOLD_SECONDS)
                    await asyncio.sleep(HOLD_SECONDS / 3)
            await asyncio.sleep(1)

    async def _run_worker(self) -> None:
        """Run a worker until it has been idle for a while, and count its traffic."""
        command = (sys.executable, "-P", "-m", "pared.services.jobs.worker")
        process = await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE, process_group=0)
        assert process.stdin and process.stdout
        url = self._database.engine.url.render_as_string(hide_password=False)
        environment = replace(
            self._environment, route=replace(self._environment.route)
        )  # Without its TLS context.
        try:
            process.stdin.write(pickle.dumps((url, environment, logging.getLogger("pared").level)))
            async for line in process.stdout:
                size, _, user = line.decode().rstrip("\n").partition(" ")
                self._governor.count(user, Side.ORIGIN, int(size))
            if await process.wait() > 0:
                raise ChildProcessError(f"the jobs' worker ended with status {process.returncode}")
        finally:
            process.stdin.close()
            with suppress(ProcessLookupError):
                process.terminate()
            await process.communicate()
