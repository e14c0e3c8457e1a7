"""A running job, as its own code sees it."""

import asyncio
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from http.cookiejar import Cookie, CookieJar
from typing import Any, NoReturn

from sqlalchemy.orm import Session

from pared.services.jobs import environment, job_store
from pared.services.jobs.environment import JobEnvironment, JobError, Meter
from pared.services.jobs.job_store import Row, StoredJob
from pared.storage.database import Database


class Question(BaseException):
    """Unwinds a job that must wait for its user. Like cancellation, it is no fault for the job to catch."""

    def __init__(self, asked: Row) -> None:
        self.asked = asked


class Job:
    """`run(job)` is called anew after a crash and after an answer; it goes on from `checkpoint`."""

    def __init__(
        self, stored: StoredJob, database: Database, given: JobEnvironment, meter: Meter | None = None
    ) -> None:
        self.id, self.owner, self.parameters = stored.id, stored.owner, stored.parameters
        self.database, self.environment = database, given
        self.checkpoint: Any = stored.checkpoint
        """What was last saved, or None."""
        self.resumed = "resumed" in (stored.answer or {})
        """Whether the user has just resumed it after a stop or a failure."""
        self.answer = None if self.resumed else stored.answer
        """The user's reply to `ask`, until the next `save`."""
        self.report = dict(stored.report)
        """Findings to show beside the results: `lines` of text, and the `values` that it was given."""
        self.earlier: float | None = stored.report.get("earlier")
        """When the run began with which this one is to be compared, if there is one."""
        self.note, self.done, self.total = stored.note, stored.done, stored.total
        self.row_count, self.requests, self.size = stored.rows, stored.requests, stored.size
        self.cookies = load_cookies(stored.cookies or ())
        """Saved with each checkpoint."""
        self.lost_cookies = self.resumed and stored.cookies is None
        """Whether it had a session with the site, which was erased when it ended."""
        self._holder, self._payer, self._meter = stored.holder, stored.payer, meter
        self._charged = self.size
        self.held_seconds = 0.0
        """How long this run has waited for a busy link."""
        self._waiting = asyncio.Lock()

    def progress(self, note: str, done: int = 0, total: int | None = None) -> None:
        """Costs nothing; the user sees it within a second or so."""
        self.note, self.done, self.total = note, done, total

    async def save(
        self,
        checkpoint: Any,
        rows: Sequence[Row] = (),
        *,
        revised: Mapping[int, Row] | None = None,
        shelves: Mapping[str, Sequence[Row]] | None = None,
        also: Callable[[Session], object] | None = None,
    ) -> None:
        """In one transaction: the checkpoint, more results, and new contents for results by their number.

        A checkpoint is JSON and is written whole, so what keeps growing goes on `shelves` instead.
        `also(session)` may write to other tables.
        """
        cookies = dump_cookies(self.cookies)

        def write(session: Session) -> None:
            count = self.row_count + len(rows)
            self.renew(session, checkpoint=checkpoint, cookies=cookies, answer=None, tries=0, rows=count)
            for shelf, added in {job_store.RESULTS: rows, **(shelves or {})}.items():
                job_store.append(session, self.id, shelf, added)
            job_store.revise(session, self.id, revised or {})
            if also:
                also(session)

        await self.database.run(write)
        self.checkpoint, self.answer = checkpoint, None
        self.row_count += len(rows)

    async def start_over(self, checkpoint: Any) -> None:
        """Save a checkpoint, and drop all results and shelves."""
        self.row_count = 0
        await self.save(checkpoint, also=lambda session: job_store.clear(session, self.id))

    def saved(self, shelf: str = job_store.RESULTS) -> Iterator[Row]:
        return job_store.all_rows(self.database, self.id, shelf)

    def ask(self, text: str, **details: Any) -> NoReturn:
        """Wait for the user, holding no worker. What has not been saved is lost."""
        raise Question({"text": text, **details})

    def report_missing(self, sentences: Sequence[str]) -> None:
        """Say what the results lack. The job then counts as incomplete, however it ends."""
        lines = self.report.get("lines", [])
        self.report["missing"] = [*self.report.get("missing", ()), *sentences]
        self.report["lines"] = [*lines, *(each for each in sentences if each not in lines)]

    async def wait_for_link(self) -> None:
        """Wait while the link is near its cap."""
        async with self._waiting:
            note = self.note
            while self.owner != job_store.COMMAND_LINE and await self.database.run(environment.held):
                self.note, began = "Waiting, since the link is busy.", time.monotonic()
                await asyncio.sleep(1)
                self.held_seconds += time.monotonic() - began
            self.note = note

    async def permit(self) -> None:
        """Call before each request. It waits while the link is near its cap, and keeps the user's limits."""
        await self.wait_for_link()
        size, self._charged = self.size - self._charged, self.size
        if self.owner == job_store.COMMAND_LINE:
            if limit := self.environment.quota.passed(self.requests + 1, self.size):
                raise JobError(f"It has reached its limit of {limit}.")
        elif limit := await self.database.run(
            environment.spend, self._payer, self.environment.quota, 1, size
        ):
            self.ask(f"Your jobs have used today's {limit}. Continue tomorrow, or stop here.", topic="limit")
        self.requests += 1

    def count(self, size: int) -> None:
        """Bytes on the wire."""
        self.size += size
        if self._meter:
            self._meter(self._payer, size)

    def renew(self, session: Session, /, **values: Any) -> None:
        """Keep the lease and publish the progress, or raise `LostError`."""
        shown = {name: getattr(self, name) for name in ("done", "total", "requests", "size")}
        shown["note"] = self.note.replace("\0", " ").encode(errors="replace").decode()
        report = dict(self.report) | ({} if self.earlier is None else {"earlier": self.earlier})
        job_store.renew(session, self.id, self._holder, **shown | {"report": report} | values)


def dump_cookies(jar: CookieJar) -> list[Row]:
    return [{name: value for name, value in vars(each).items() if name != "_rest"} for each in jar]


def load_cookies(dumped: Iterable[Row]) -> CookieJar:
    jar = CookieJar()
    for cookie in dumped:
        jar.set_cookie(Cookie(**cookie, rest={}))
    return jar
