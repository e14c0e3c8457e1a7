"""A crawl from its first page to its last word: open, sample, judge, ask, then follow the plan."""

from dataclasses import asdict
from typing import NoReturn

from pared.services.form_crawl import filling, report
from pared.services.form_crawl.checkpoints import PAGES, START, Checkpoint, Start
from pared.services.form_crawl.evidence import Enough, Evidence, Outcome, Reply
from pared.services.form_crawl.opening import open_page
from pared.services.form_crawl.parameters import CrawlParameters
from pared.services.form_crawl.planner import Findings, Planner
from pared.services.form_crawl.querying import FURTHER, RETRY, Querier
from pared.services.form_crawl.sampling import Verdict, judge, run_sample
from pared.services.form_crawl.space import RUN_ALL, Query, differences
from pared.services.jobs.environment import JobError
from pared.services.jobs.job import Job
from pared.services.jobs.polite_client import PoliteClient
from pared.services.scraping.forms import Kind

CONFIRM, VALUES, EXHAUSTIVE = "confirm", "values", "exhaustive"
NOTICE = 1000
"""The same answer to every query, with no more text than this, is a notice and not data."""


async def run(job: Job) -> None:
    order = CrawlParameters.model_validate(job.parameters)
    state = await _state(job, order)
    async with PoliteClient(job, order.delay, seconds=order.timeout) as web:
        if kept := next(job.saved(START), None):
            start = Start.model_validate_json(kept["start"])
        else:
            job.progress("Reading the form.")
            start = await open_page(job, web, order)
            await job.save(
                state.model_dump(mode="json"), shelves={START: [{"start": start.model_dump_json()}]}
            )
        job.report = {"form": start.form and start.form.index}
        querier = Querier(job, web, order, state, start)
        if kept and job.lost_cookies:
            await querier.renew_session()
        await Crawl(job, order, querier).run(start.unscripted)


async def _state(job: Job, order: CrawlParameters) -> Checkpoint:
    """The checkpoint, with the user's answer taken in."""
    if job.checkpoint is None:
        granted = {EXHAUSTIVE, FURTHER} if order.exhaustive else set()
        return Checkpoint(values=order.values, granted=granted | ({CONFIRM} if order.confirm else set()))
    state = Checkpoint.model_validate(job.checkpoint)
    if job.resumed:
        state.asked, state.values = "", state.values | order.values
        state.thorough |= bool(job.report.get("unsent"))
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
        state = Checkpoint(granted=state.granted, values=values)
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
        if await self._drop_notice() or not self._querier.results.lengths:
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
        if not verdict.covered or EXHAUSTIVE in self._granted or self._evidence.untested():
            planner = Planner(
                self._evidence,
                self._order.seed,
                lambda *at: job.progress("Fetching the rest.", *at),
                thorough=querier.state.thorough,
            )
            findings = await planner.run()
            job.report |= asdict(findings)
            sent = sum(bool(notes) for notes in querier.journal.pages.values())
            self._lines += report.of_findings(findings, sent, verdict.queries <= RUN_ALL)
        else:
            findings = Findings()
        missing = report.of_gaps(findings)
        if not (verdict.covered and outcomes[self._stage.space.default].total) and (
            odd := await querier.odd_empties()
        ):
            missing.append(f"{report.counted(odd)} got a page with no records, and no word that none match.")
        errors = [each.message for each in outcomes.values() if each.reply is Reply.ERROR]
        if errors and not findings.failed:
            self._lines.append(f"{report.counted(len(errors))} met an error. The first: {errors[0]}")
        job.progress("")
        await job.save(querier.state.model_dump(mode="json"))
        if missing:
            job.report_missing(missing)
            raise JobError("Records are or may be missing.")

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

    async def _drop_notice(self) -> bool:
        """Whether every query got the same few words, as when a required field is empty."""
        space, outcomes, lengths = self._stage.space, self._evidence.outcomes, self._querier.results.lengths
        notes = [note for notes in self._querier.journal.pages.values() for note in notes]
        if not lengths or sum(lengths) > NOTICE or len({each.records for each in outcomes.values()}) > 1:
            return False
        filtered = sum(
            any(space.factors[place].wide for place in differences(query, space.default))
            for query in outcomes
        )
        blank = any(not field["value"] for field in self._fields())
        is_loose = all(note.loose for note in notes)
        is_notice = (is_loose and blank) or (filtered > 2 and (is_loose or bool(self._fields())))
        if not is_notice or any(note.next or note.total for note in notes):
            return False
        notice = " ".join(row.get("text", "") for row in self._job.saved())[:200]
        self._evidence.outcomes = {query: Outcome(Reply.NOTHING, message=notice) for query in outcomes}
        await self._job.start_over(self._job.checkpoint)
        return True

    async def _found_nothing(self) -> None:
        outcomes = list(self._evidence.outcomes.values())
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
            await self._querier.ask(
                VALUES, f"No query returned records. {said} It may need a value.", self._fields()
            )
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
