"""Sends queries and reads their pages. Each page is saved with its records before the next is asked for."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NoReturn

import httpx

from pared.services.form_crawl import filling, report
from pared.services.form_crawl.answers import Answer, Backdrop, Empty, Learnt, read_answer, signature
from pared.services.form_crawl.checkpoints import PAGES, Checkpoint, Journal, PageNote, Path, Start
from pared.services.form_crawl.doubts import doubt_first_page, doubt_later_page
from pared.services.form_crawl.evidence import Enough, Evidence, Outcome, Reply
from pared.services.form_crawl.parameters import CrawlParameters
from pared.services.form_crawl.planner import Planner
from pared.services.form_crawl.results import Results
from pared.services.form_crawl.space import Query, Space
from pared.services.jobs.environment import JobError
from pared.services.jobs.job import Job
from pared.services.jobs.job_store import Row
from pared.services.jobs.polite_client import FetchError, ForbiddenError, PoliteClient
from pared.services.scraping.forms import Form, Kind, Request, find_forms
from pared.services.scraping.forms.matching import match_values
from pared.services.scraping.responses import parsed

DEEPEST = 3
"""Forms that lead to forms."""
PATIENCE = 3
"""Pages in a row that may fail, for all their retries, before the user is asked."""
FURTHER, RETRY = "further", "retry"
_NONSENSE = "qzxjvkwq"


class StartedOver(Exception):
    """The results and notes so far have been dropped, and the crawl must begin again."""


@dataclass(frozen=True)
class Stage:
    """One form, and the queries that led to it."""

    form: Form | None
    backdrop: Backdrop
    values: dict[str, list[str]]
    space: Space
    before: Path = ()
    is_further: bool = False

    @classmethod
    def of(
        cls, form: Form | None, backdrop: Backdrop, values: dict[str, list[str]], before: Path = ()
    ) -> "Stage":
        if form is None:
            return cls(None, backdrop, {}, Space([]))
        values = filling.searched_for(form, backdrop.url) | match_values(form, values)
        if before:
            values = {field.name: values[field.name] for field in form.fields if field.name in values}
        return cls(form, backdrop, values, Space.of(form, values), before, bool(before))


@dataclass(frozen=True, slots=True)
class Page:
    answer: Answer
    url: str
    size: int = 0
    status: int = 0


class Querier:
    def __init__(
        self, job: Job, web: PoliteClient, order: CrawlParameters, state: Checkpoint, start: Start
    ) -> None:
        self._job, self._web, self._order, self.state = job, web, order, state
        self.first = Stage.of(start.form, start.backdrop, state.values)
        self.results, self.journal = Results(job, order.near), Journal()
        for row in job.saved(PAGES):
            self.journal.add(PageNote.model_validate_json(row["note"]))
            if self.journal.count in state.retried:
                self.journal.forgive(state.empty)
        self.deepest = self.first
        """The last form that was submitted."""
        self._failures = 0
        self._confirmed: set[str] = set()
        self._caps: set[int] = set()
        self._note_public(self.first)

    def evidence(self, stage: Stage) -> Evidence:
        async def fetch(query: Query, enough: Enough | None) -> Outcome:
            return await self._run(stage, query, enough)

        outcomes = self.journal.outcomes(stage.before)
        if FURTHER in self.state.granted:
            outcomes = {query: each for query, each in outcomes.items() if each.reply is not Reply.FORM}
        return Evidence(stage.space, outcomes, fetch)

    async def drop_results(self) -> None:
        """What was taken for records was only a notice. From now on it counts as an empty answer."""
        self.state.notice, self.state.learnt, self.state.example = set(self.results.texts), Learnt(), ""
        await self._job.start_over(self.state.model_dump(mode="json"))
        self.results, self.journal = Results(self._job, self._order.near), Journal()

    async def renew_session(self) -> None:
        """Open the form's page again, for its cookies and tokens."""
        if self.first.form and not await self._renew_tokens(self.first):
            with suppress(FetchError):
                await self._web.fetch(self.first.backdrop.url)

    async def odd_empties(self) -> int:
        """The number of queries that got no records, in a way that looks like a fault.

        If the site has not shown how it says that nothing matches, it is asked for a word that nothing has.
        """
        stage, state = self.first, self.state
        box = stage.form and filling.keyword_box(stage.form, stage.values)
        if box and state.empty is None and self.results.texts and self.journal.odd_empties(Empty.STATED):
            asking = replace(stage, values=stage.values | {box.name: [_NONSENSE]})
            empty = (await self._submit(asking, stage.space.widest)).answer.empty
            state.empty = None if empty is Empty.REFUSED else empty
        return len(self.journal.odd_empties(state.empty))

    async def ask(self, topic: str, text: str, fields: Sequence[Row] = (), **more: str) -> NoReturn:
        self.state.asked = topic
        await self.results.save(self.state.model_dump(mode="json"), {}, last=True)
        self._job.ask(text, topic=topic, fields=list(fields), **more)

    async def _run(self, stage: Stage, query: Query, enough: Enough | None) -> Outcome:
        """A query that gives less than it states is read again, unless that is known to be the site's cap."""
        outcome = await self._read(stage, query, enough)
        if outcome.short and outcome.read not in self._caps and not _acts(stage):
            again = await self._read(stage, query, None, outcome.records)
            self._caps |= {again.read} if again.short and again.read == outcome.read else set()
            return again
        return outcome

    async def _read(
        self, stage: Stage, query: Query, enough: Enough | None, known: frozenset[int] = frozenset()
    ) -> Outcome:
        """`known` are records that an earlier reading of the same query gave."""
        path = (*stage.before, query)
        notes = self.journal.unfinished(path)
        if notes and self._job.lost_cookies and stage.form and not _acts(stage):
            await self._submit(stage, query)  # The site may keep the query in its session.
        had = {number for note in notes for number in note.records}
        request, source = notes[-1].next if notes else None, ""
        sent = {note.next for note in notes}
        total, plain = notes[0].total if notes else None, stage.space.is_plain(query)
        while True:
            began = time.monotonic()
            page = await self._believable(stage, query, request, notes, source)
            answer, source = page.answer, page.url
            await self._reconsider(stage, answer)
            note = PageNote(path=path, first=request is None, reply=answer.reply, message=answer.message)
            if answer.further and FURTHER in self.state.granted and len(path) < DEEPEST:
                await self._descend(answer, note)
            else:
                note.records = self.results.add(answer.records, answer.pieces, page.url, plain)
            note.size, note.seconds = page.size, time.monotonic() - began
            is_circle = had.issuperset(note.records)
            # A record that comes again on a later page may have taken the place of one that never comes.
            has_identities = any(record.identity for record, _ in answer.records)
            repeats = sum(number in had for number in note.records) if is_circle or has_identities else 0
            note.read, note.loose, note.empty = len(answer.records) - repeats, answer.loose, answer.empty
            total = note.total = answer.total if note.first else total
            had.update(note.records)
            if answer.reply is Reply.ERROR:
                note.next = request
            elif answer.next not in sent and not is_circle:
                note.next = answer.next
                note.skimmed = bool(note.next and enough and enough(frozenset(note.records), total))
                enough = enough if note.skimmed else None
            if note.is_last and (earlier := known - had):
                note.records += sorted(earlier)
                note.read += len(earlier)
            await self._keep(note, page)
            if note.is_last:
                return self.journal.outcome(path)
            request, notes = note.next, [*notes, note]
            sent.add(request)

    async def _reconsider(self, stage: Stage, answer: Answer) -> None:
        """Text that was taken for records before the site first showed a real list may have been a notice."""
        state = self.state
        if answer.shape and not state.learnt.shape and self.results.texts and not _acts(stage):
            state.learnt.take(answer)
            state.retried, state.example = [], ""
            await self._job.start_over(state.model_dump(mode="json"))
            raise StartedOver

    async def _believable(
        self, stage: Stage, query: Query, request: Request | None, before: list[PageNote], source: str
    ) -> Page:
        """A query's first page, or the one that `request` asks for, fetched again while it is in doubt."""
        tried = 0
        while True:
            tried += 1
            if request is None:
                page = await self._submit(stage, query)
                doubt = doubt_first_page(page.answer, page.status, self._confirmed, bool(self.results.texts))
            else:
                page = await self._get(stage, request, False)
                urls = (source or request.url, request.url)
                doubt = doubt_later_page(page.answer, page.status, before, self.journal.page_size, urls)
            if tried >= doubt.tries or (request is None and _acts(stage)):
                self._confirmed |= {page.answer.message} if page.answer.empty is Empty.BLANK else set()
                return replace(page, answer=Answer(Reply.ERROR, doubt.failure)) if doubt.failure else page
            await self._web.back_off(page.url, tried)

    async def _descend(self, answer: Answer, note: PageNote) -> None:
        assert answer.backdrop
        self.state.learnt.take(answer)
        self.deepest = Stage.of(answer.further, answer.backdrop, self.state.values, note.path)
        self._note_public(self.deepest)
        evidence = self.evidence(self.deepest)
        for query in (evidence.space.default, evidence.space.widest):
            await evidence.ask(query)
        findings = await Planner(evidence, self._order.seed, thorough=True).run()
        note.records = sorted(
            {number for outcome in evidence.outcomes.values() for number in outcome.records}
        )
        note.reply = Reply.RECORDS if note.records else Reply.NOTHING
        if missing := report.of_gaps(findings):
            note.reply, note.message = Reply.ERROR, f"Behind a further form: {missing[0]}"

    def _note_public(self, stage: Stage) -> None:
        self.state.public |= filling.public_names(stage.form, self.state.values) if stage.form else set()
        shown = {name: each for name, each in self.state.values.items() if name in self.state.public}
        self._job.report["values"] = shown

    async def _keep(self, note: PageNote, page: Page) -> None:
        self.state.learnt.take(page.answer)
        self.journal.add(note)
        await self.results.save(
            self.state.model_dump(mode="json"), {PAGES: [{"note": note.model_dump_json()}]}
        )
        if page.answer.empty is Empty.STATED and note.first:
            self.state.empty = Empty.STATED
        if page.answer.reply is not Reply.ERROR:
            self._failures = 0
        elif page.status not in range(400, 429):
            self._failures += 1
        if self._failures >= PATIENCE:
            if not self.results.texts:
                raise JobError(note.message)
            await self.ask(RETRY, f"The site keeps failing. {note.message} Continue to try again.")

    async def _submit(self, stage: Stage, query: Query) -> Page:
        """A query's first page. If it is refused, a stale token or the large page size may be why."""
        if stage.form is None:
            return await self._get(stage, Request("GET", stage.backdrop.url), True)
        state, form = self.state, stage.form
        large = (
            filling.large_pages(form)
            if state.large_pages is not False and query != stage.space.default
            else {}
        )

        async def send() -> Page:
            tokens = {} if stage.is_further else state.tokens
            page = await self._get(
                stage, form.request(tokens | large | stage.values | stage.space.values(query)), True
            )
            self._note_tokens(stage, page.answer.forms)
            return page

        if form.kind is not Kind.SEARCH and not self.results.texts:
            return await send()
        if state.spends_tokens:
            await self._renew_tokens(stage)
        page = await send()
        refused, empty = page.status >= 400, page.answer.reply is Reply.NOTHING
        suspect = refused or (empty and state.spends_tokens is None and bool(self.results.texts))
        if suspect and not state.spends_tokens and await self._renew_tokens(stage):
            page = await send()
            if page.status < 500 and not refused and page.answer.reply is Reply.NOTHING:
                state.spends_tokens = False
            elif page.answer.records and filling.tokens_of(form):
                state.spends_tokens = True
        if large and not state.large_pages:
            if not page.answer.records:
                large = {}
                page = await send()
            state.large_pages = bool(large) if page.answer.records else None
        return page

    def _note_tokens(self, stage: Stage, forms: list[Form]) -> bool:
        """Whether a copy of the first form among `forms` has other tokens than those in use."""
        if stage.form is None or stage.is_further:
            return False
        known = filling.tokens_of(stage.form) | self.state.tokens
        for form in forms:
            if signature(form) == signature(stage.form):
                fresh = {name: value for name, value in filling.tokens_of(form).items() if name in known}
                self.state.tokens |= fresh
                return known | fresh != known
        return False

    async def _renew_tokens(self, stage: Stage) -> bool:
        if stage.form is None or stage.is_further or not filling.tokens_of(stage.form):
            return False
        try:
            return self._note_tokens(stage, find_forms(parsed(await self._web.fetch(stage.backdrop.url))))
        except FetchError:
            return False

    async def _get(self, stage: Stage, request: Request, first: bool) -> Page:
        source = httpx.URL(stage.backdrop.url).copy_with(userinfo=b"")
        headers = {"referer": str(source)}
        if request.content_type:
            headers |= {
                "content-type": request.content_type,
                "origin": f"{source.scheme}://{source.netloc.decode()}",
            }
        once = first and _acts(stage)
        try:
            got = await self._web.fetch(
                request.url, method=request.method, headers=headers, content=request.body, once=once
            )
        except FetchError as error:
            return Page(
                Answer(Reply.ERROR, str(error)),
                request.url,
                0,
                403 if isinstance(error, ForbiddenError) else 0,
            )
        if got.status in (404, 410) and (self.results.texts or not first):
            answer = Answer(
                Reply.NOTHING, empty=Empty.NOT_FOUND
            )  # How some sites say "no records", or "no more".
        elif got.status >= 400:
            answer = Answer(
                Reply.ERROR, f"The site answered {got.status} {httpx.codes.get_reason_phrase(got.status)}."
            )
        else:
            answer = read_answer(got, request, stage.backdrop, self.state.learnt, self._order.wrapper, first)
            if answer.records and {record.text for record, _ in answer.records} <= self.state.notice:
                answer = Answer(Reply.NOTHING, answer.records[0][0].text[:200], empty=Empty.REFUSED)
        url = filling.without_secrets(got.url, stage.form)
        for _, row in answer.records if "@" in got.url else ():
            row |= (
                {"links": [filling.without_secrets(each, None) for each in row["links"]]}
                if "links" in row
                else {}
            )
        if answer.records and request.method == "GET" and not self.state.example:
            self.state.example = url
        return Page(answer, url, len(got.body), got.status)


def _acts(stage: Stage) -> bool:
    """Whether its form may act on the site, so that nothing is sent twice unasked."""
    return stage.form is not None and stage.form.kind is not Kind.SEARCH
