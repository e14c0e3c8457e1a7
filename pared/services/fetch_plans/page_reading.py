"""What one page of a running plan gives: further tasks, rows, and the facts by which the run is checked."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from urllib.parse import quote, quote_plus

from turbohtml import Node

from extractors.dom.page import Page
from extractors.dom.pagination.page_numbers import is_same_list
from extractors.wrappers import ChangedError, Wrapper, apply_wrapper
from extractors.wrappers.text import source_text
from pared.services.dedup.seen import comparable, digest
from pared.services.fetch_plans.controls import Way, find_link, ways_of
from pared.services.fetch_plans.filling import Given, fill
from pared.services.fetch_plans.link_groups import collect, links_without_pictures
from pared.services.fetch_plans.model import Collection, Path, Plan, PlanError, Step
from pared.services.fetch_plans.pagination import next_in_thread
from pared.services.fetch_plans.tasks import Task, Visit
from pared.services.jobs.job_store import Row
from pared.services.scraping.forms import Kind, Request, find_forms
from pared.services.scraping.pagination import find_next
from pared.services.scraping.records import Listing, Record, Shape, find_records
from pared.services.scraping.records.wrapped import WrappedRow, wrapped_rows

_LEAST_LIST = 3
_EMPTY: tuple[object, ...] = (None, "", [])


class BarePageError(PlanError):
    """The page lacks what the plan wants from it, and lists no records. It may be an empty answer."""

    def __init__(self, why: str, listing: Listing) -> None:
        super().__init__(why)
        self.says_empty, self.total = listing.says_empty, listing.total


@dataclass
class Reading:
    visit: Visit = field(default_factory=Visit)
    tasks: list[Task] = field(default_factory=list)
    rows: list[tuple[Record | None, Row]] = field(default_factory=list)
    """A row without a record is a whole page, and is never taken for a repeat."""
    taken: list[str] = field(default_factory=list)
    """A key for each record that gave a row or a link."""


class PageReader:
    def __init__(self, plan: Plan, wrapper: Wrapper | None, values: Given) -> None:
        self.steps = dict(plan.walk())
        self._plan, self._wrapper, self._values = plan, wrapper, values
        self._shapes: dict[Path, Shape] = {}
        self._pictured: set[Path] = set()

    def read(self, task: Task, sent: Request, page: Page, before: list[Visit]) -> Reading:
        """`before` are the earlier pages of its thread. Raises `PlanError` or `ChangedError`."""
        step, listing, reading = self.steps[task.path], self._listing(task.path, page), Reading()
        is_bare = listing.says_empty or not (listing.structured and listing.records)
        try:
            for at, after in enumerate(step.then):
                self._follow(task, (*task.path, at), after, page, listing, reading)
            if not step.then:
                self._results(task, page, listing, reading)
        except (PlanError, ChangedError) as error:
            if is_bare:
                raise BarePageError(str(error), listing) from None
            raise
        is_listed = any(visit.records for visit in before)
        if is_bare and task.number > 1 and not reading.taken and (is_listed or not task.offered):
            raise BarePageError("it lists no records", listing)
        self._count(task, page, listing, reading)
        if step.thread:
            reading.visit.mark = _mark(step, page, listing)
            reading.tasks[:0] = self._turn(task, sent, page, [*before, reading.visit])
        elif len(reading.taken) >= _LEAST_LIST and 2 * len(reading.taken) > len(listing.records) > 0:
            is_short = (listing.total or 0) > len(reading.visit.records)
            reading.visit.unturned = is_short or (not listing.total and find_next(page, sent) is not None)
        for place, each in enumerate(reading.tasks):
            each.parent, each.place = task.index, place
        return reading

    def _listing(self, path: Path, page: Page) -> Listing:
        """The shape of a step's earlier pages finds the one record of a last page."""
        listing = find_records(page, self._shapes.get(path))
        if path in self._shapes and not (listing.records or listing.says_empty):
            listing = find_records(page)
        if listing.shape and len(listing.records) >= _LEAST_LIST:
            self._shapes.setdefault(path, listing.shape)
        return listing

    def _count(self, task: Task, page: Page, listing: Listing, reading: Reading) -> None:
        records = listing.records if listing.structured else []
        keys = _keys(task, records) if len(records) >= len(reading.taken) else reading.taken
        reading.visit.records, reading.visit.total = keys, listing.total
        if listing.total and reading.rows and len(records) / 2 < len(reading.taken) < len(records):
            reading.visit.passed_over = len(records) - len(reading.taken)

    def _turn(self, task: Task, sent: Request, page: Page, visits: list[Visit]) -> list[Task]:
        """Where the taught control is gone, any link that seems to lead on through the list will do."""
        thread, total = self.steps[task.path].thread, visits[0].total
        assert thread
        onward = next_in_thread(thread, sent, page, task.number)
        is_short = (total or 0) > sum(len(visit.records) for visit in visits)
        if onward is None and visits[-1].records and (is_short or not total):
            found = find_next(page, sent)
            onward = (found, True) if found and (is_short or is_same_list(sent.url, found.url)) else None
        if onward is None:
            return []
        own = {"thread": task.thread, "number": task.number + 1, "inherited": task.inherited}
        return [Task(path=task.path, request=onward[0], offered=onward[1], **own)]

    def _follow(
        self, task: Task, path: Path, step: Step, page: Page, listing: Listing, reading: Reading
    ) -> None:
        made = Task(path=path, request=Request("GET", step.open or ""), inherited=task.inherited)
        if step.links:
            ways = ways_of(page)
            urls = self._collect(path, step.links, ways, page, listing, reading)
            cells = self._cells_by_link(task.path, urls, ways, page, listing)
            for url in urls:
                changes = {"request": Request("GET", url), "inherited": task.inherited | cells.get(url, {})}
                reading.tasks.append(made.model_copy(update=changes))
            return
        if step.submit:
            form, made.request = fill(step.submit, find_forms(page), self._values)
            made.once = made.request.method == "POST" and form.kind is not Kind.SEARCH
            made.secret = any(self._plan.parameters[each].secret for each in step.submit.parameters.values())
        elif step.link:
            if (way := find_link(step.link, ways_of(page), page)) is None:
                raise PlanError(f"it has no link like “{step.link.text}”")
            made.request, made.once = way.request, way.request.method == "POST"
        reading.tasks.append(made)

    def _collect(
        self, path: Path, rule: Collection, ways: list[Way], page: Page, listing: Listing, reading: Reading
    ) -> list[str]:
        urls = collect(rule, ways, page)
        more = links_without_pictures(rule, urls, ways, page, listing.records, path in self._pictured)
        if more is not None:
            self._pictured.add(path)
            wanted = {*urls, *more}
            urls = list(dict.fromkeys(way.request.url for way in ways if way.request.url in wanted))
        if not urls:
            raise PlanError(f"it has no link like “{rule.title}”")
        known = {comparable(url) for url in (*urls, *rule.skip)}
        reached = sum(any(comparable(link) in known for link in each.links) for each in listing.records)
        if 2 * reached > len(listing.records):
            reading.visit.passed_over = len(listing.records) - reached
        if reached or not listing.structured or not listing.records:
            reading.taken = max(reading.taken, [_key(url) for url in urls], key=len)
        return urls

    def _cells_by_link(
        self, path: Path, urls: list[str], ways: list[Way], page: Page, listing: Listing
    ) -> dict[str, Row]:
        """What the list says of the record behind each link.

        A step without a wrapper of its own tries the run's, which may have been taught on both kinds of page.
        """
        own = self.steps[path].wrapper
        wrapper = own or self._wrapper
        if wrapper is None or not (own or wrapper.records):
            return {}
        try:
            found = wrapped_rows(wrapper, apply_wrapper(wrapper, page.tree, page.url), page, listing)
        except ChangedError:
            if own:
                raise
            return {}
        wanted = set(urls)
        leads: dict[Node, str] = {way.element: way.request.url for way in ways if way.request.url in wanted}
        cells: dict[str, Row] = dict.fromkeys(urls, dict.fromkeys(wrapper.columns) if own else {})
        for each in reversed(found):
            inside = {leads[n] for node in each.nodes for n in (node, *node.descendants) if n in leads}
            if own or len(inside) == 1:
                cells |= dict.fromkeys(inside, each.row)
        if own and self._wrapper:
            clashing = set(self._wrapper.columns)
            return {
                url: {f"list.{name}" if name in clashing else name: value for name, value in row.items()}
                for url, row in cells.items()
            }
        return cells

    def _results(self, task: Task, page: Page, listing: Listing, reading: Reading) -> None:
        wrapper = self.steps[task.path].wrapper or self._wrapper
        if wrapper is None:
            whole = {"url": page.url, "html": page.tree.html}
            reading.rows = [(None, {name: self._without_secrets(text) for name, text in whole.items()})]
            return
        result = apply_wrapper(wrapper, page.tree, page.url)
        found = wrapped_rows(wrapper, result, page, listing)
        reading.visit.lacks = result.missing
        reading.taken = _keys(task, [each.record for each in found])
        earlier: Counter[str] = Counter()
        for each in found:
            row = task.inherited | {
                name: task.inherited.get(name, value) if value in _EMPTY else value
                for name, value in each.row.items()
            }
            earlier[each.record.text] += 1
            reading.rows.append((self._record(task, wrapper, each, earlier[each.record.text]), row))

    def _without_secrets(self, text: str) -> str:
        """A form that is sent by GET puts its password into the page's address, and often into its links."""
        names = (name for name, parameter in self._plan.parameters.items() if parameter.secret)
        for secret in (value for name in names for value in self._values[name] if value):
            spellings = "|".join(re.escape(spell(secret)) for spell in (quote_plus, quote))
            text = re.sub(rf"(?<==)(?:{spellings})(?=[&#\"]|$)", "", text)
        return text

    def _record(self, task: Task, wrapper: Wrapper, found: WrappedRow, occurrence: int) -> Record:
        """Lines without a link of their own, such as a book's editions, belong to the page that has them."""
        record = found.record
        if record.identity or wrapper.records is None:
            return record
        owner = task.thread if self.steps[task.path].links else 0
        return replace(record, identity=f"line={owner}.{occurrence}") if owner or occurrence > 1 else record


def _key(text: str) -> str:
    return digest(comparable(text))[:8].hex()


def _keys(task: Task, records: list[Record]) -> list[str]:
    """A record on two pages counts once, since the list has then shifted and may have hidden another."""
    earlier: Counter[str] = Counter()
    keys = []
    for at, record in enumerate(records):
        text = f"{record.identity} {record.unnumbered or record.text}"
        earlier[text] += 1
        keys.append(_key(f"{text} {earlier[text]}") if record.identity else f"{task.number}.{at}")
    return keys


def _mark(step: Step, page: Page, listing: Listing) -> str:
    if step.thread and step.thread.enumerate and listing.structured and listing.records:
        return _key(" ".join(each.unnumbered or each.text for each in listing.records))
    return _key(source_text([page.body]))
