"""The job that crawls an application's states."""

import asyncio
from collections import Counter
from dataclasses import replace
from typing import NoReturn

from pared.net.browser import Browser, BrowserError
from pared.net.browser_tab import Request
from pared.net.client import FETCH_ERRORS, describe_failure
from pared.services.ajax import login as logins
from pared.services.ajax import state_store
from pared.services.ajax.changes import change
from pared.services.ajax.checkpoints import Journal
from pared.services.ajax.driver import AbsentError, open_driver
from pared.services.ajax.equivalence import News
from pared.services.ajax.explorer import Explorer
from pared.services.ajax.frontier import Outcome, Task
from pared.services.ajax.joins import disagrees, discarded, joined_paths
from pared.services.ajax.parameters import CrawlParameters
from pared.services.ajax.report import report_of
from pared.services.ajax.request_filter import RequestFilter, UnansweredError
from pared.services.jobs.environment import JobError
from pared.services.jobs.job import Job
from pared.services.jobs.polite_client import PoliteClient

MISHAPS = 10
"""Events in a row that may fail before the crawl gives up."""
FAILED_RETRIES = 3
TOLD = 5


async def run(job: Job) -> None:
    order, login = CrawlParameters.model_validate(job.parameters["order"]), logins.given.get()
    crawl = await job.database.run(state_store.find, job.id, job.owner)
    if crawl and crawl.report and not crawl.report.get("unanswered"):
        job.report = crawl.report  # It was killed in the moment after it had finished.
        return
    if job.resumed and (job.checkpoint or {}).get("unanswered"):
        # The first page itself lacked something, and every state rests on it.
        await job.database.run(state_store.erase, job.id)
        await job.start_over(None)
    if job.parameters["login"] and login is None:
        job.ask("A login is never stored. Give it again below to go on.", topic="login")
    browser = Browser(job.environment.route, job.environment.chromium, meter=job.count)
    try:
        browser.require()
        async with PoliteClient(job) as web:
            await _Crawl(job, order, login, browser, web).run()
    except BrowserError as error:
        raise JobError(f"{str(error)[0].upper()}{str(error)[1:]}.") from None
    finally:
        await browser.close()


class _Crawl:
    def __init__(
        self,
        job: Job,
        order: CrawlParameters,
        login: logins.Login | None,
        browser: Browser,
        web: PoliteClient,
    ) -> None:
        self._job, self._order, self._login, self._browser, self._web = job, order, login, browser, web
        self._gate = RequestFilter(order, login, self._turn, web.back_off)
        self._journal = Journal(job, login)
        self._graph, self._agenda = self._journal.graph, self._journal.agenda
        self._task: Task | None = None
        self._mishaps = 0
        self._limit = ""
        self._gate.unanswered = self._journal.unanswered
        self._postponed: dict[tuple[int, str], tuple[Task, str]] = {}
        """Events whose requests failed, with the reason. They stay open in the journal, for a resumed job."""

    async def run(self) -> None:
        await asyncio.to_thread(self._journal.restore)
        while not await self._session():
            pass
        if self._postponed or self._gate.unanswered:
            await self._end_incomplete()
        self._graph.shorten()
        idle = self._graph.dead_ends() if not self._limit else []
        gone = discarded(self._graph) if self._order.rules else []
        self._job.report = report_of(
            self._order, self._journal, self._gate, self._limit, set(gone), set(idle)
        )
        await self._journal.close([*gone, *idle], self._job.report)
        self._job.progress("")

    async def _end_incomplete(self) -> NoReturn:
        job, reasons = self._job, Counter(why for _, why in self._postponed.values())
        job.report = report_of(self._order, self._journal, self._gate, self._limit, set(), set())
        job.report |= {"complete": False, "unanswered": len(self._postponed) + len(self._gate.unanswered)}
        job.report_missing(
            [f"{why} while the first page loaded." for why in list(self._gate.unanswered.values())[:TOLD]]
            + [f"{why}, so {count:,} events showed nothing." for why, count in reasons.most_common(TOLD)]
        )
        await self._journal.save(now=True)
        await job.database.run(state_store.set_report, job.id, job.report)
        raise JobError("Some of the application's requests failed, so states are missing.")

    async def _turn(self, request: Request) -> None:
        """Scripts and styles load as in a browser. Pages and data wait for their host's turn."""
        await (self._web.turn(request.url) if request.kind in ("document", "xhr") else self._job.permit())

    async def _session(self) -> bool:
        """Explore in one tab. False if an event broke it, and another is needed."""
        self._task = None
        try:
            async with open_driver(self._browser, self._order, self._gate, self._login) as driver:
                explorer = Explorer(driver, self._gate, self._graph, self._agenda, self._journal)
                await self._job.wait_for_link()
                self._gate.exploring = False
                await explorer.start(self._order.url)
                self._gate.exploring = True
                await self._explore(explorer)
                await self._retry_postponed(explorer)
                self._gate.exploring = False
                await self._join(explorer)
        except _Limit as limit:
            self._limit = str(limit)
        except FETCH_ERRORS as error:
            self._mishaps += 1
            if self._task is None or self._mishaps > MISHAPS:
                if self._graph.states:
                    await self._journal.save(now=True)
                why = describe_failure(error) if str(error) else "it did not answer in time"
                raise JobError(f"Cannot explore {self._order.url}: {why.rstrip('.')}.") from None
            self._agenda.broken.add(self._task.control.key)
            self._give_up(explorer, self._task)
            return False
        return True

    async def _explore(self, explorer: Explorer) -> None:
        while task := self._agenda.next(explorer.traveller.here):
            if task.state.depth >= self._order.depth:
                self._agenda.drop(task)
                self._journal.too_deep += 1
                continue
            await self._perform(explorer, task)

    async def _retry_postponed(self, explorer: Explorer) -> None:
        """Each event gets one more try, until a few of those tries have failed too."""
        tried: set[tuple[int, str]] = set()
        while key := next((each for each in self._postponed if each not in tried), None):
            tried.add(key)
            await self._perform(explorer, self._postponed[key][0])
            await self._explore(explorer)
            if len(tried & self._postponed.keys()) >= FAILED_RETRIES:
                return

    async def _perform(self, explorer: Explorer, task: Task) -> None:
        await self._pause()
        self._task, key = task, (task.state.number, task.control.key)
        self._postponed.pop(key, None)
        try:
            await explorer.perform(task)
            self._mishaps = 0
        except (AbsentError, UnansweredError):
            if isinstance(self._gate.stop, UnansweredError):
                self._postponed[key], self._gate.stop = (task, str(self._gate.stop)), None
                self._agenda.drop(task)
                explorer.traveller.lose()
            else:
                self._give_up(explorer, task)
        self._task = None

    async def _join(self, explorer: Explorer) -> None:
        for number, rule in enumerate(self._order.rules):
            for state, steps in list(joined_paths(self._graph, number)):
                await self._pause()
                shown = await explorer.traveller.go(state) and await explorer.traveller.replay(steps)
                if (
                    shown
                    and all(shown.values[number])
                    and not disagrees(shown)
                    and not self._graph.find(shown)
                ):
                    joined = explorer.traveller.here = explorer.keep(
                        shown, state, steps, News.TEXT, whole=True
                    )
                    first = self._graph.states[0]
                    made = change(self._graph.sameness, self._graph.snapshot(first), shown)
                    self._journal.transition(
                        first, replace(steps[-1], label=rule, key=""), joined, made, "join"
                    )

    async def _pause(self) -> None:
        """Between two events: show progress, save, and keep to the limits."""
        found, fired = len(self._graph.states), self._journal.tally["events"]
        self._job.progress(f"{found:,} states from {fired:,} events.", fired)
        await self._journal.save()
        await self._job.wait_for_link()
        if found >= self._order.states:
            raise _Limit(f"{self._order.states:,} states")
        if self._journal.seconds >= self._order.seconds:
            raise _Limit(f"{self._order.seconds:g} seconds")

    def _give_up(self, explorer: Explorer, task: Task) -> None:
        self._journal.tally["failed"] += 1
        explorer.finish(task, Outcome.NOTHING)
        explorer.traveller.lose()


class _Limit(Exception):
    """The words for the limit that was reached."""
