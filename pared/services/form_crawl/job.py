"""A crawl from its first page to its last word: open, sample, judge, ask, then follow the plan."""

from dataclasses import asdict, replace
from typing import NoReturn

from pared.services.form_crawl import filling, report
from pared.services.form_crawl.checkpoints import PAGES, START, Checkpoint, Start
from pared.services.form_crawl.details import add_details, own_links
from pared.services.form_crawl.evidence import Enough, Evidence, Outcome, Reply
from pared.services.form_crawl.opening import open_page
from pared.services.form_crawl.parameters import CrawlParameters
from pared.services.form_crawl.planner import Findings, Planner
from pared.services.form_crawl.probing import Prober
from pared.services.form_crawl.querying import FURTHER, RETRY, Querier, StartedOver
from pared.services.form_crawl.sampling import Verdict, judge, run_sample
from pared.services.form_crawl.space import RUN_ALL, Query, differences
from pared.services.jobs.environment import JobError
from pared.services.jobs.job import Job
from pared.services.jobs.polite_client import PoliteClient
from pared.services.scraping.forms import Field, Kind

CONFIRM, VALUES, EXHAUSTIVE, PROBE = "confirm", "values", "exhaustive", "probe"
NOTICE = 1000
"""The same answer to every query, with no more text than this, is a notice and not data."""


async def run(job: Job) -> None:
    order = CrawlParameters.model_validate(job.parameters)
    state = await _state(job, order)
    async with PoliteClient(job, order.delay, seconds=order.timeout) as web:
        missing, unproven = (
            ([], job.report.pop("missing", [])) if state.listed else await _list(job, web, order, state)
        )
        if order.details:
            missing += await add_details(job, web)
    job.report["linked"] = not order.details and 2 * len(own_links(list(job.saved()))) > job.row_count
    job.progress("" if job.row_count else job.note)
    job.report |= {"complete": False} if unproven else {}
    if missing or unproven:
        job.report_missing(missing + unproven)
    if missing:
        raise JobError("It may not have got everything.")


async def _list(
    job: Job, web: PoliteClient, order: CrawlParameters, state: Checkpoint
) -> tuple[list[str], list[str]]:
    """Fetch the records. Returns the crawl's `missing` and `unproven`."""
    if kept := next(job.saved(START), None):
        start = Start.model_validate_json(kept["start"])
    else:
        job.progress("Reading the form.")
        start = await open_page(job, web, order)
        await job.save(state.model_dump(mode="json"), shelves={START: [{"start": start.model_dump_json()}]})
    job.report = {"form": start.form and start.form.index}
    querier = Querier(job, web, order, state, start)
    if kept and job.lost_cookies:
        await querier.renew_session()
    crawl = Crawl(job, order, querier)
    try:
        await crawl.run(start.unscripted)
    except StartedOver:
        return await _list(job, web, order, state)
    if job.row_count:
        await querier.results.save(state.model_dump(mode="json"), {}, last=True)
        job.report["example"] = state.example
    return crawl.missing, crawl.unproven


async def _state(job: Job, order: CrawlParameters) -> Checkpoint:
    """The checkpoint, with the user's answer taken in."""
    if job.checkpoint is None:
        granted = {EXHAUSTIVE, FURTHER, PROBE} if order.exhaustive else set()
        return Checkpoint(values=order.values, granted=granted | ({CONFIRM} if order.confirm else set()))
    state = Checkpoint.model_validate(job.checkpoint)
    if job.resumed:
        state.asked, state.values = "", state.values | order.values
        state.thorough |= bool(job.report.get("unsent") or job.report.get("left"))
        state.retried.append(sum(1 for _ in job.saved(PAGES)))
        await job.save(state.model_dump(mode="json"))
    if job.answer is None or not state.asked:
        return state
    topic, state.asked = state.asked, ""
    state.granted |= {topic, EXHAUSTIVE} if topic == FURTHER else {topic}
    if topic == VALUES:
        given = CrawlParameters(url=order.url, values=job.answer.get("values", {})).values
        typed = {name: [each.strip() for each in values if each.strip()] for name, values in given.items()}
        values = {
            name: values for name, values in (state.values | typed).items() if values or name not in typed
        }
        probe = set() if any(typed.values()) else {PROBE}
        state = Checkpoint(granted=state.granted | probe, values=values)
        await job.start_over(state.model_dump(mode="json"))
        return state
    if topic == RETRY:
        state.retried.append(sum(1 for _ in job.saved(PAGES)))
    await job.save(state.model_dump(mode="json"))
    return state


class _UnsentError(Exception):
    """The plan wants a query that has not been sent."""


class Crawl:
    def __init__(self, job: Job, order: CrawlParameters, querier: Querier) -> None:
        self._job, self._order, self._querier = job, order, querier
        self._stage, self._granted = querier.first, querier.state.granted
        self._evidence = querier.evidence(self._stage)
        self._lines: list[str] = []
        self.missing: list[str] = []
        """What the results lack, and another try may bring."""
        self.unproven: list[str] = []
        """Why the results may not be whole, though there is nothing left to try."""

    async def run(self, unscripted: bool) -> None:
        job, space, form = self._job, self._stage.space, self._stage.form
        job.report["lines"] = self._lines
        if unscripted:
            self._lines.append("Scripts may add to the form, but Chromium is missing or failed to run them.")
        if form is None:
            self._lines.append("The page has no search form, so its own list was read.")
        elif form.kind is not Kind.SEARCH and not await self._try_acting_form():
            return
        if form and (slip := next(filling.slips(form, self._querier.state.values), None)):
            await job.save(self._querier.state.model_dump(mode="json"))
            raise JobError(slip)
        sample = space.sample(self._order.seed)
        await run_sample(self._evidence, sample, lambda *at: job.progress("Sampling.", *at))
        if form and self._querier.deepest is self._stage:
            self._lines += filling.strangers(form, self._stage.values)
        await self._drop_notice()
        if not any(outcome.records for outcome in self._evidence.outcomes.values()):
            await self._found_nothing()
            return
        verdict = await judge(self._evidence, sample)
        job.report |= asdict(verdict)
        self._lines += [report.of_verdict(verdict)] if form else []
        if not verdict.covered and space.size > RUN_ALL:
            self._lines.append(report.of_estimates(verdict))
            if EXHAUSTIVE not in self._granted:
                await self._ask_to_go_on()
        await self._finish(verdict)

    async def _finish(self, verdict: Verdict) -> None:
        job, querier, outcomes = self._job, self._querier, self._evidence.outcomes
        findings, unfinished = Findings(), []
        if not verdict.covered or EXHAUSTIVE in self._granted or self._evidence.untested():
            planner = Planner(
                self._evidence,
                self._order.seed,
                lambda *at: job.progress("Fetching the rest.", *at),
                thorough=querier.state.thorough,
            )
            findings, unfinished = await planner.run(), planner.unfinished
        if (box := self._box()) and await self._get_past_cap(box, unfinished, verdict):
            findings = replace(findings, cut_off=0, ceiling=None, stated=None, checked=0)
        if not verdict.covered or EXHAUSTIVE in self._granted:
            job.report |= asdict(findings)
            sent = sum(bool(notes) for notes in querier.journal.pages.values())
            self._lines += report.of_findings(findings, sent, verdict.queries <= RUN_ALL)
        self.missing += report.of_gaps(findings)
        is_proven = verdict.covered and outcomes[self._stage.space.default].total
        if not is_proven and (odd := await querier.odd_empties()):
            self.missing.append(
                f"{report.counted(odd)} got a page with no records, and no word that none match."
            )
        errors = [each.message for each in outcomes.values() if each.reply is Reply.ERROR]
        if errors and not findings.failed:
            self._lines.append(f"{report.counted(len(errors))} met an error. The first: {errors[0]}")

    def _box(self) -> Field | None:
        form, is_first = self._stage.form, self._querier.deepest is self._stage
        return filling.keyword_box(form, self._stage.values) if form and is_first else None

    async def _get_past_cap(self, box: Field, unfinished: list[Query], verdict: Verdict) -> bool:
        """Try words where queries may be cut off. Returns whether that settled what the other fields left."""
        outcomes = self._evidence.outcomes
        largest = max(unfinished or outcomes, key=lambda query: outcomes[query].read)
        whole, is_box_alone = outcomes[largest], self._stage.space.size == 1
        is_round = whole.read % 50 == 0 if whole.total else is_box_alone or whole.read % 10 == 0
        is_doubtful = is_round and whole.reply is Reply.RECORDS and self._evidence.is_unchecked(largest)
        if not (unfinished or is_doubtful):
            return False
        finds_more = await Prober(self._job, self._querier, box, largest).finds_more()
        if not finds_more and not (whole.short and finds_more is False):
            return finds_more is False
        self._job.report["covered"] = False
        self._lines[self._lines.index(report.of_verdict(verdict))] = report.of_verdict(
            replace(verdict, covered=False)
        )
        if not self._granted & {PROBE, EXHAUSTIVE}:
            text = f"The site gave only {whole.read:,} records for a query that matches more."
            await self._querier.ask(
                PROBE, f"{text} Try words from the results in its text box, to get the rest?"
            )
        return await self._probe(unfinished or [largest], box)

    async def _probe(self, queries: list[Query], box: Field) -> bool:
        """Returns whether any words brought records."""
        probed = [await Prober(self._job, self._querier, box, query).run() for query in queries]
        if not any(each.found for each in probed):
            return False
        done, rest = report.of_probing(probed)
        self._job.report["left"] = left = sum(each.left for each in probed)
        self._lines.append(done)
        (self.missing if left else self.unproven).extend([rest] if rest else [])
        return True

    async def _try_acting_form(self) -> bool:
        """A form that may act is sent once. If it answers with records, the user may let it be sampled."""
        form, space, state = self._stage.form, self._stage.space, self._querier.state
        assert form
        is_risky = form.kind is not Kind.OTHER or form.method != "GET"
        if is_risky and CONFIRM not in self._granted:
            purpose = "no search form" if form.kind is Kind.OTHER else f"a {form.kind} form"
            await self._querier.ask(
                CONFIRM, f"Form {form.index} seems to be {purpose}, and may act on the site. Submit it once?"
            )
        if not is_risky:
            return True
        notes = self._querier.journal.pages[space.default,]
        if state.acted and not notes:
            raise JobError("The crawl was interrupted while it sent the form, which it will not send again.")
        state.acted = True
        await self._job.save(state.model_dump(mode="json"))
        outcome = await self._evidence.ask(space.default)
        if outcome.reply is Reply.ERROR:
            raise JobError(outcome.message)
        if not outcome.records or notes[0].loose:
            await self._job.start_over(self._job.checkpoint)
            self._job.progress("The form was submitted once, and answered with no records.")
            return False
        if space.size > 1 and EXHAUSTIVE not in self._granted:
            await self._querier.ask(
                EXHAUSTIVE, "It answered with records. Submit it many more times, to get all?"
            )
        return True

    async def _drop_notice(self) -> None:
        """If every query got the same few words, as when a required field is empty, they are no records."""
        space, outcomes, texts = self._stage.space, self._evidence.outcomes, self._querier.results.texts
        notes = [note for notes in self._querier.journal.pages.values() for note in notes]
        answers = {each.records for each in outcomes.values()}
        if len(answers) > 1 or not any(answers) or sum(map(len, texts)) > NOTICE:
            return
        filtered = sum(
            any(space.factors[place].wide for place in differences(query, space.default))
            for query in outcomes
        )
        blank = any(not field["value"] for field in self._fields())
        is_prose = len(texts) < 3 and all(row.keys() <= {"text", "source"} for row in self._job.saved())
        is_loose = is_prose or all(note.loose for note in notes)
        is_notice = (is_loose and blank) or (filtered > 2 and (is_loose or bool(self._fields())))
        if is_notice and not any(note.next or note.total for note in notes):
            nothing = Outcome(Reply.NOTHING, message=" ".join(texts)[:200])
            self._evidence.outcomes = dict.fromkeys(outcomes, nothing)
            await self._querier.drop_results()

    async def _found_nothing(self) -> None:
        outcomes, box = list(self._evidence.outcomes.values()), self._box()
        if any(each.reply is Reply.FORM for each in outcomes) and FURTHER not in self._granted:
            await self._querier.ask(
                FURTHER, "The form leads to another form. Fill in that one too, and get all?"
            )
        notes = [note for notes in self._querier.journal.pages.values() for note in notes]
        message = next(
            filter(None, [each.message for each in outcomes] + [each.message for each in notes]), ""
        )
        failed = all(each.reply is Reply.ERROR for each in outcomes)
        if self._fields() and not (failed and not message.startswith("The site answered 4")):
            said = message if failed or not message else f"The site says: “{message}”"
            if box and PROBE in self._granted and await self._probe([self._stage.space.widest], box):
                return
            offer = {"otherwise": "Try words from the site"} if box and PROBE not in self._granted else {}
            text = f"No query returned records. {said} It may need a value."
            await self._querier.ask(VALUES, text, self._fields(), **offer)
        if errors := [each.message for each in outcomes if each.reply is Reply.ERROR]:
            raise JobError(errors[0])
        self._job.progress("No query returned records." + (f" The site says: “{message}”" if message else ""))

    def _fields(self) -> list[dict[str, object]]:
        stage = self._querier.deepest
        return filling.question_fields(stage.form, stage.values) if stage.form else []

    async def _ask_to_go_on(self) -> NoReturn:
        async def refuse(_query: Query, _enough: Enough | None) -> Outcome:
            raise _UnsentError

        try:
            await Planner(
                Evidence(self._stage.space, dict(self._evidence.outcomes), refuse), self._order.seed
            ).run()
            prospect = "A wider query of the sample seems to have brought the rest, so this should be quick."
        except _UnsentError:
            prospect = "pared leaves out the queries that it can do without, so it usually needs far less."
        await self._querier.ask(EXHAUSTIVE, f"Go on, to get everything? {prospect}")
