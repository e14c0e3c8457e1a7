"""Running a plan as a job: fetching its pages, trying again where they disappoint, and checking the whole."""

import json
from collections.abc import Iterable
from itertools import islice, pairwise

from extractors.wrappers import ChangedError
from pared.services.dedup import Seen
from pared.services.fetch_plans import audit
from pared.services.fetch_plans.filling import settle
from pared.services.fetch_plans.model import PlanError
from pared.services.fetch_plans.page_reading import BarePageError, PageReader, Reading
from pared.services.fetch_plans.parameters import Run
from pared.services.fetch_plans.tasks import Frontier, Task, Visit
from pared.services.jobs.environment import JobError
from pared.services.jobs.job import Job
from pared.services.jobs.job_store import Row
from pared.services.jobs.polite_client import PASSING, TRIES, FetchError, PoliteClient
from pared.services.scraping.forms import Request
from pared.services.scraping.records import Record
from pared.services.scraping.responses import OUTAGE, is_outage, is_readable, parsed

_SEEN = "seen"
_HOPELESS = 20
"""The run ends when this many pages fail in a row."""


class _Disappointment(Exception):
    """A page did not give what it should. It is fetched `tries` times in all before that is accepted."""

    def __init__(
        self, why: str, tries: int = TRIES, *, is_empty: bool = False, total: int | None = None
    ) -> None:
        self.tries = tries
        self.visit = Visit(total=total) if is_empty else Visit(failure=why)


async def run(job: Job) -> None:
    asked = Run.model_validate(job.parameters)
    try:
        values = settle(asked.plan, asked.values)
    except PlanError as error:
        raise JobError(f"It cannot start: {error}.") from None
    async with PoliteClient(job) as web:
        await _Runner(job, web, asked, values).run()


class _Runner:
    def __init__(self, job: Job, web: PoliteClient, asked: Run, values: dict[str, list[str]]) -> None:
        self._job, self._web, self._plan = job, web, asked.plan
        secret = {name for name, each in asked.plan.parameters.items() if each.secret}
        self._secrets = [value for name in secret for value in values[name] if value]
        job.report = {"values": {name: each for name, each in values.items() if name not in secret}}
        self._reader = PageReader(asked.plan, asked.wrapper, values)
        self._frontier = Frontier(job, self._secrets)
        self._seen = Seen(near=asked.near)
        records = [Record.load(row["record"]) for row in job.saved(_SEEN)]
        for record in records:
            self._seen.add(record)
        # A job of version 1 stored rows without their records, so later ones are compared with the rows.
        unrecorded = (
            islice(job.saved(), max(0, job.row_count - len(records)))
            if "done" in (job.checkpoint or ())
            else ()
        )
        self._old_rows = {json.dumps(row) for row in unrecorded}
        self._visited: set[int] = set()
        """The tasks whose pages this process has fetched."""

    async def run(self) -> None:
        job, frontier = self._job, self._frontier
        if job.checkpoint is None:
            entries = enumerate(self._plan.steps)
            first = [Task(path=(at,), request=Request("GET", step.open or "")) for at, step in entries]
            await job.save({}, shelves=frontier.add(first))
        for task in filter(self._is_form, frontier.tasks if job.lost_cookies else ()):
            task.request = None  # Its tokens went with the session.
        if job.resumed:
            frontier.waiting.extendleft(task for task in frontier.failed()[::-1] if _may_repeat(task))
        if await self._work():
            # A list that fell short without any page failing is read once more.
            broken = {task.thread for task in frontier.failed()}
            for thread in self._short_threads().keys() - broken:
                frontier.waiting.extend(filter(_may_repeat, frontier.threads[thread]))
            await self._work()
        job.progress("", len(frontier.visits), len(frontier.tasks))
        faults = audit.faults(frontier, self._short_threads(), self._where)
        if missing := [*faults, *audit.omissions(frontier, self._where)]:
            job.report_missing(missing)
        job.report["lines"] = missing + audit.lacking_fields(frontier)
        if failed := len(frontier.failed()):
            raise JobError(f"{failed:,} of {len(frontier.visits):,} pages failed, so results are missing.")
        if faults:
            raise JobError("The site states more records than it gave.")

    async def _work(self) -> bool:
        """Visit all waiting tasks. Returns False if it gave up, since nothing but failures came."""
        job, frontier, streak = self._job, self._frontier, 0
        while frontier.waiting and streak < _HOPELESS:
            task, done = frontier.waiting.popleft(), len(frontier.visits)
            job.progress(f"Fetching page {task.index + 1:,}.", done, len(frontier.tasks))
            reading = await self._visit(task)
            streak = streak + 1 if reading.visit.failure else 0
            if earlier := frontier.visits.get(task.index):
                reading.visit.records = list(dict.fromkeys(reading.visit.records + earlier.records))
            is_stored = earlier is not None and bool(earlier.mark) and earlier.mark == reading.visit.mark
            rows, records = self._new_rows([] if is_stored else reading.rows)
            shelves = frontier.add(reading.tasks) | frontier.note(task, reading.visit) | {_SEEN: records}
            await job.save(job.checkpoint, rows, shelves=shelves)
        return not frontier.waiting

    def _new_rows(self, found: Iterable[tuple[Record | None, Row]]) -> tuple[list[Row], list[Row]]:
        rows, records = [], []
        for record, row in found:
            if record is None:
                rows.append({"id": self._job.row_count + 1} | row)
            elif json.dumps(row) not in self._old_rows and self._seen.add(record):
                rows.append(row)
                records.append({"record": record.dump()})
        return rows, records

    def _short_threads(self) -> dict[int, tuple[int, int]]:
        return audit.short_threads(self._frontier, lambda task: bool(self._reader.steps[task.path].thread))

    def _where(self, task: Task) -> str:
        """Its address, or that of the nearest page before it whose address is known."""
        request = next(each.request for each in (task, *self._frontier.lineage(task)) if each.request)
        url = request.url.partition("?")[0] if self._secrets else request.url
        return url[:200] + (f" (page {task.number})" if task.number > 1 else "")

    async def _visit(self, task: Task) -> Reading:
        tried = 0
        while True:
            tried += 1
            try:
                await self._retrace(task)
                return await self._read(task)
            except _Disappointment as disappointment:
                if task.once or tried >= disappointment.tries or task.request is None:
                    return Reading(disappointment.visit)
                await self._web.back_off(task.request.url, tried)

    async def _retrace(self, task: Task) -> None:
        """Fetch again the earlier pages that a task needs: for an erased session, or for its own request."""
        frontier = self._frontier
        for later, earlier in reversed(list(pairwise([task, *frontier.lineage(task)]))):
            opens_session = earlier.parent is None or self._is_form(earlier)
            is_due = self._job.lost_cookies and opens_session and earlier.index not in self._visited
            is_needed = later.request is None and later.index not in self._visited
            if (is_due or is_needed) and _may_repeat(earlier):
                frontier.recover_requests(earlier, (await self._read(earlier)).tasks)

    def _is_form(self, task: Task) -> bool:
        return task.number == 1 and self._reader.steps[task.path].submit is not None

    async def _read(self, task: Task) -> Reading:
        request, frontier = task.request, self._frontier
        if request is None:
            raise _Disappointment("the way to it cannot be taken again")
        earlier = (each for each in frontier.threads[task.thread] if each.number < task.number)
        before = [frontier.visits[each.index] for each in earlier if each.index in frontier.visits]
        is_past_end = task.number > 1 and audit.is_at_end(before)
        headers = {"content-type": request.content_type} if request.content_type else {}
        try:
            got = await self._web.fetch(
                request.url, method=request.method, headers=headers, content=request.body, once=task.once
            )
        except FetchError as error:
            raise _Disappointment(str(error), 1) from None
        if got.status >= 400 or not is_readable(got):
            why = f"the server answered {got.status}" if got.status >= 400 else "it is not a page"
            tries = 1 if is_past_end or got.status in PASSING or got.status < 400 else TRIES
            is_guess = not task.offered and got.status not in PASSING
            raise _Disappointment(why, tries, is_empty=is_past_end or is_guess)
        page = parsed(got)
        if is_outage(page):
            raise _Disappointment(OUTAGE)
        sent = request if request.body is not None and got.url == request.url else Request("GET", got.url)
        try:
            reading = self._reader.read(task, sent, page, before)
        except BarePageError as error:
            raise self._of_bare_page(task, error, before, is_past_end) from None
        except (PlanError, ChangedError) as error:
            raise _Disappointment(str(error), 2) from None
        if reading.visit.mark and any(visit.mark == reading.visit.mark for visit in before):
            raise _Disappointment("", 1 if is_past_end else 2, is_empty=True)
        self._visited.add(task.index)
        return reading

    def _of_bare_page(
        self, task: Task, error: BarePageError, before: list[Visit], is_past_end: bool
    ) -> _Disappointment:
        """An answer to a form may rightly be empty, and so may a guess past the end of a list."""
        step = self._reader.steps[task.path]
        if task.number > 1:
            is_sure = is_past_end or (error.says_empty and len(before) < 2)
            is_empty = is_past_end or error.says_empty or not task.offered
        else:
            is_sure = error.says_empty
            is_empty = is_sure or bool(step.submit or (step.thread and task.parent is not None))
        tries = 1 if is_sure else 2 if is_empty else TRIES
        return _Disappointment(str(error), tries, is_empty=is_empty, total=error.total or None)


def _may_repeat(task: Task) -> bool:
    """A form that acts on the site is sent once in a run. Logging in again does no harm."""
    return not task.once or task.secret
