"""Everything that a lesson reads from its pages. Each function runs in a worker process.

The pages are foreign, so the proxy's process never parses them. It sends their bytes, and gets plain values
back. A link or button is named by its place among the page's ways.
"""

from dataclasses import dataclass
from typing import Any

from extractors.dom.page import Page, parse_response
from extractors.wrappers import ChangedError, Wrapper, WrapperError, apply_wrapper
from extractors.wrappers.applying import rows_of
from extractors.wrappers.learning import Example, learn_wrapper
from extractors.wrappers.table_view import result_html
from pared.services.fetch_plans.controls import learn_control, ways_of
from pared.services.fetch_plans.link_groups import learn_collection, links_among, suggest_groups, title_of
from pared.services.fetch_plans.model import Step, Thread
from pared.services.fetch_plans.pagination import learn_thread
from pared.services.fetch_plans.suggested_table import suggested_table
from pared.services.fetch_plans.table import Table, Tap
from pared.services.fetch_plans.tappable_page import tap_at, values_copy, ways_copy
from pared.services.scraping.forms import Form, Request, find_forms
from pared.services.scraping.pagination import find_next
from pared.services.scraping.records import find_records

MOST_GROUPS = 12


@dataclass(frozen=True, slots=True)
class RawPage:
    body: bytes
    url: str
    charset: str | None
    media_type: str = "text/html"

    def parse(self) -> Page:
        return parse_response(self.body, self.url, self.media_type, self.charset)


@dataclass(frozen=True, slots=True)
class Link:
    place: int
    text: str
    url: str


@dataclass(frozen=True, slots=True)
class LinkChoices:
    groups: list[tuple[str, list[int]]]
    """The title of each suggested group, and the places of its links."""
    chosen: list[Link]
    others: list[Link]


def title(raw: RawPage) -> str | None:
    """None if it is not an HTML page."""
    page = raw.parse()
    if not page.markup:
        return None
    return (page.title or raw.url)[:200]


def forms(raw: RawPage) -> list[Form]:
    return find_forms(raw.parse())


def copy(raw: RawPage, of_values: bool) -> str:
    """The page with a button for each of its values, or else for each of its ways."""
    return (values_copy if of_values else ways_copy)(raw.parse())


def likely_next(raw: RawPage) -> int | None:
    """The way that most likely leads to the next page."""
    page = raw.parse()
    if not (onward := find_next(page)):
        return None
    return max((at for at, way in enumerate(ways_of(page)) if way.request == onward), default=None)


def request_at(raw: RawPage, at: int) -> Request | None:
    ways = ways_of(raw.parse())
    return ways[at].request if at < len(ways) else None


def link_step(raw: RawPage, at: int) -> tuple[Step, Request] | None:
    """The step that follows this way, and the request that it makes."""
    page = raw.parse()
    ways = ways_of(page)
    return (Step(link=learn_control(ways[at], page)), ways[at].request) if at < len(ways) else None


def thread(first: RawPage, at: int, second: RawPage, numbers: dict[str, int]) -> Thread:
    """How pages follow each other, given that way `at` led from the first to the second."""
    page = first.parse()
    return learn_thread(numbers, page, ways_of(page)[at], second.parse())


def link_choices(raw: RawPage, group: int | None) -> LinkChoices:
    """The suggested groups, and the page's links divided into those of `group` and the others."""
    page = raw.parse()
    ways = ways_of(page)
    links = {way.element: Link(at, way.text, way.request.url) for at, way in enumerate(ways)}
    groups = suggest_groups(ways, page)[:MOST_GROUPS]
    chosen = groups[group] if group is not None and 0 <= group < len(groups) else []
    ticked = {way.element for way in chosen}
    return LinkChoices(
        [(title_of(each), [links[way.element].place for way in each]) for each in groups],
        [links[way.element] for way in chosen],
        [links[way.element] for way in links_among(ways, page) if way.element not in ticked],
    )


def collection_step(raw: RawPage, ticked: set[str]) -> tuple[Step, Request] | None:
    """The step that follows the links at these places, and the request of the first."""
    page = raw.parse()
    ways = ways_of(page)
    chosen = links_among([way for at, way in enumerate(ways) if str(at) in ticked], page)
    return (Step(links=learn_collection(chosen, ways, page)), chosen[0].request) if chosen else None


def tap(raw: RawPage, at: int, is_first: bool) -> tuple[Tap | None, bool]:
    """What was tapped and, for a table's first value, whether it lies in a list of records."""
    page = raw.parse()
    tapped = tap_at(page, at)
    if tapped is None or tapped.is_lone or not is_first:
        return tapped, False
    records = find_records(page).records
    return tapped, len(records) > 2 and any(tapped.text in record.text for record in records)


def suggest(raw: RawPage, number: int) -> Table | None:
    return suggested_table(raw.parse(), number)


def learn(examples: list[tuple[RawPage, Any, str]], repair: Wrapper | None) -> Wrapper | WrapperError:
    """Each example is a page, its values and its name in messages. An error is returned, to arrive whole."""
    try:
        return learn_wrapper(
            [Example(raw.parse().tree, raw.url, values, name) for raw, values, name in examples], repair
        )
    except WrapperError as error:
        return error


def preview(raw: RawPage, wrapper: Wrapper, most: int | None) -> tuple[int, str] | None:
    """How many records the wrapper finds, and the first `most` as markup. None if the layout is another."""
    try:
        found = apply_wrapper(wrapper, raw.parse().tree, raw.url)
    except ChangedError:
        return None
    return len(rows_of(wrapper, found.data)), result_html(wrapper, found, most)
