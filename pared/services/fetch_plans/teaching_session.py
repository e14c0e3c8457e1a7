"""A lesson during one request: its state, its pages, and fetching another as its user's browser would."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Path, Response
from fastapi.responses import RedirectResponse

from extractors.wrappers import WrapperError
from monitor.policy import Side
from pared.net.client import FETCH_ERRORS, describe_failure, fetch, open_client
from pared.portal.components import Components
from pared.portal.web import CurrentCaller, RunningProxy, in_worker
from pared.services.fetch_plans import lesson_store, lesson_tasks
from pared.services.fetch_plans.lesson import Lesson, LessonPage
from pared.services.fetch_plans.lesson_store import StoredLesson
from pared.services.fetch_plans.lesson_tasks import RawPage
from pared.services.fetch_plans.pagination import numbers_in
from pared.services.fetch_plans.table import Table
from pared.services.jobs.job import dump_cookies, load_cookies
from pared.services.jobs.polite_client import ACCEPT
from pared.services.scraping.forms import Request
from pared.services.scraping.responses import is_readable
from pared.services.wrappers.saving import LARGEST_PAGE, explained


@dataclass
class TeachingSession:
    proxy: Components
    user: str
    lesson: Lesson
    stored: StoredLesson | None = None
    added: dict[int, bytes] = field(default_factory=dict)

    @property
    def path(self) -> str:
        assert self.stored is not None
        return f"/teach/{self.stored.id}"

    def visit(self, number: int) -> LessonPage:
        if number not in self.lesson.visits:
            raise HTTPException(404, "That page is no longer part of the lesson.")
        return self.lesson.visits[number]

    async def page(self, number: int) -> RawPage:
        visit, body = self.visit(number), self.added.get(number)
        if body is None and self.stored:
            body = await self.proxy.database.run(lesson_store.page, self.stored.id, number)
        return RawPage(body or b"", visit.url, visit.charset)

    async def read[*A, T](self, task: Callable[[RawPage, *A], T], number: int, *arguments: *A) -> T:
        """Run one of `lesson_tasks` on a page of the lesson."""
        return await in_worker(self.proxy, self.user, task, await self.page(number), *arguments)

    def table(self, number: int) -> Table:
        """The example table for this page, which is from now on the lesson's `table`."""
        self.visit(number)
        return self.lesson.focus(number)

    async def learn(self) -> None:
        """Learn the wrapper from the table as it now is."""
        lesson, table = self.lesson, self.lesson.table
        examples = [
            (await self.page(each), table.root.values(table.examples[each]), f"“{self.visit(each).title}”")
            for each in table.pages()
        ]
        learned = (
            await in_worker(self.proxy, self.user, lesson_tasks.learn, examples, table.old)
            if examples
            else None
        )
        lesson.wrapper, lesson.fault = (
            (None, f"{learned}.") if isinstance(learned, WrapperError) else (learned, "")
        )

    async def suggest_columns(self, number: int) -> bool:
        """Fill the table with the columns that a crawl would give. Returns whether the page has any."""
        if table := await self.read(lesson_tasks.suggest, number, number):
            self.lesson.table = table
            await self.learn()
        return table is not None

    async def go(self, request: Request, **how: Any) -> int:
        """Fetch a page and add it as a visit. `how` are the visit's further fields."""
        proxy, jar = self.proxy, load_cookies(self.lesson.cookies)
        headers = {"accept": ACCEPT} | (
            {"content-type": request.content_type} if request.content_type else {}
        )
        try:
            async with open_client(
                proxy.route, meter=lambda size: proxy.governor.count(self.user, Side.ORIGIN, size)
            ) as client:
                client.cookies = jar
                got = await fetch(
                    client,
                    request.url,
                    method=request.method,
                    headers=headers,
                    content=request.body,
                    limit=LARGEST_PAGE,
                )
        except (*FETCH_ERRORS, ValueError) as error:
            raise HTTPException(502, f"Cannot fetch that page: {describe_failure(error)}.") from None
        if got.status >= 400:
            raise HTTPException(502, f"The site answered {got.status}.")
        page = RawPage(got.body, got.url, got.charset, got.media_type or "text/html")
        title = await in_worker(proxy, self.user, lesson_tasks.title, page) if is_readable(got) else None
        if title is None:
            raise HTTPException(422, "That is not an HTML page.")
        self.lesson.cookies = dump_cookies(jar)
        numbers = numbers_in(
            request if request.body is not None and got.url == request.url else Request("GET", got.url)
        )
        with explained():
            number = self.lesson.add(
                LessonPage(url=got.url, title=title, charset=got.charset, numbers=numbers, **how)
            )
        self.added[number] = got.body
        return number

    async def save(self, onward: str) -> Response:
        """Store the lesson, and send the browser to this address in it."""
        assert self.stored is not None
        kept = list(self.lesson.visits)
        if not await self.proxy.database.run(
            lesson_store.change, self.stored, self.state(), self.added, kept
        ):
            raise HTTPException(409, "The lesson was changed meanwhile. Go back, reload, and try again.")
        return RedirectResponse(f"{self.path}/{onward}", 303)

    def state(self) -> dict[str, Any]:
        return self.lesson.model_dump(mode="json", exclude_defaults=True) | {"version": self.lesson.version}


async def _enter(
    key: Annotated[str, Path(pattern="^[0-9a-f]{32}$")], proxy: RunningProxy, caller: CurrentCaller
) -> TeachingSession:
    """The address is the key: a sandboxed copy sends no cookie with its taps."""
    stored = await proxy.database.run(lesson_store.find, key)
    if stored is None:
        raise HTTPException(
            404, f"There is no such lesson. One is kept for {lesson_store.DAYS} days after its last change."
        )
    return TeachingSession(proxy, caller.user, Lesson.model_validate(stored.state), stored)


OpenLesson = Annotated[TeachingSession, Depends(_enter)]
