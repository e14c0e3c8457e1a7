"""The numbered links beside the current page's number."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise

from turbohtml import Element, Node, Text

from extractors.dom.pagination.links import Candidate, Candidates, names_of
from extractors.dom.pagination.page_numbers import comparable_url, is_same_list, page_numbers, step
from extractors.dom.pagination.words import speaks_of_pages
from extractors.dom.request import Request

_LABEL = re.compile(r"\W*(?:(?:page|seite|p\.|第)\s*)?(\d{1,7})(?:\s*[-–]\s*(\d{1,7}))?\s*页?\W*", re.I)
_CURRENT = re.compile(r"active|current|selected|\b(?:cur|on|now|this|here)\b", re.I)
_CLICKS = ("a", "button", "input")


@dataclass
class _Number:
    first: int
    last: int
    """This equals `first`, unless the label is a range of records."""
    link: Candidate | None = None
    current: bool = False


def _read(label: str) -> tuple[int, int] | None:
    found = _LABEL.fullmatch(label.strip()) if len(label) < 60 else None
    return (int(found[1]), int(found[2] or found[1])) if found else None


def _label(element: Element) -> str:
    return element.attr("value") or "" if element.tag == "input" else next(element.stripped_strings, "")


def numbered_neighbours(links: Candidates, here: Request) -> dict[int, Candidate]:
    """The link to the number after the current one, under 1, and to the number before it, under -1."""
    tried: set[Node] = set()
    pagers: list[list[_Number]] = []
    for element in links.elements:
        if _read(_label(element)):
            for box in islice(element.ancestors, 4):
                if box in tried or not isinstance(box, Element):
                    break
                tried.add(box)
                numbers = list(islice(_numbers(box, links, here), 1000))
                if len(numbers) > 1:
                    pagers += [numbers] if _is_pager(box, numbers, here) else []
                    break
    found = {
        1: [link for numbers in pagers if (link := _successor(numbers, here))],
        -1: [
            a.link
            for numbers in pagers
            for a, b in pairwise(numbers)
            if a.link and b.current and b.first == a.last + 1
        ],
    }
    return {
        side: max(among, key=lambda link: (link.in_pager, bool(page_numbers(link.request))))
        for side, among in found.items()
        if among
    }


def _numbers(box: Element, links: Candidates, here: Request) -> Iterator[_Number]:
    stack = list(reversed(box.children[:3000]))
    while stack:
        node = stack.pop()
        if isinstance(node, Text):
            last = node.data.rpartition(":")[2]
            if span := _read(last) or _read(
                " ".join(last.split()[-1:]) * speaks_of_pages(last) * (len(last.split()) == 2)
            ):
                yield _Number(*span, current=True)
        elif isinstance(node, Element) and node.tag in _CLICKS:
            if span := _read(_label(node)):
                link, parent = links.of(node), node.parent
                names = (
                    names_of(node)
                    + " "
                    + (names_of(parent) if isinstance(parent, Element) and parent is not box else "")
                )
                is_here = link is None or (
                    link.request.body is None and comparable_url(link.request.url) == comparable_url(here.url)
                )
                is_marked = (
                    bool(_CURRENT.search(names.replace("inactive", "")))
                    or node.attr("aria-current") is not None
                )
                yield _Number(*span, link, is_here or is_marked)
        elif isinstance(node, Element) and node.tag not in ("select", "script", "style"):
            stack += reversed(node.children[:100])


def _is_pager(box: Element, numbers: list[_Number], here: Request) -> bool:
    """Whether the numbers are those of pages, and not a calendar, a list of years or a column of ids."""
    linked = [each.link for each in numbers if each.link]
    if (
        not linked
        or box.closest("[class*=calendar i], [id*=calendar i]")
        or len({a.element.closest("tr") for a in linked}) > 1
    ):
        return False
    if any(link.in_pager or page_numbers(link.request) for link in linked):
        return True
    if _number_here(numbers, here) is not None:
        return True
    is_terse = len("".join(box.stripped_strings)) < 60 + 6 * len(numbers)
    return is_terse and any(each.current for each in numbers) and min(each.first for each in numbers) < 1900


def _number_here(numbers: list[_Number], here: Request) -> int | None:
    """The current page's number, if the links' addresses hold their own numbers in one place.

    The current address then has its number in that place too, or is the first, which the others extend.
    """
    patterns = [
        {
            (url[: found.start()], url[found.end() :])
            for found in re.finditer(r"\d+", url)
            if found[0] == str(each.first)
        }
        for each in numbers
        if each.link and each.first > 1 and (url := comparable_url(each.link.request.url))
    ]
    url, lowest = comparable_url(here.url), min(each.first for each in numbers)
    for before, after in sorted(set.intersection(*patterns)) if len(patterns) > 1 and lowest < 1900 else ():
        if found := re.fullmatch(rf"{re.escape(before)}(\d{{1,7}}){re.escape(after)}", url):
            return int(found[1])
        stem = url.removesuffix(after)
        if (
            lowest <= 2
            and before.startswith(stem)
            and re.fullmatch(r"[\W_]*[^\W\d]{0,12}[\W_]*", before[len(stem) :])
        ):
            return 1
    return None


def _successor(numbers: list[_Number], here: Request) -> Candidate | None:
    steps = [
        (one, after.link) for one, after in pairwise(numbers) if after.link and after.first == one.last + 1
    ]
    marked = [link for one, link in steps if one.current]
    if marked or any(each.current and each.link for each in numbers):
        return marked[0] if marked else None
    # Nothing is marked: go by the addresses.
    if (current := _number_here(numbers, here)) is not None:
        return next((each.link for each in numbers if each.first == current + 1), None)
    ahead = [
        (move, each.first, each.link)
        for each in numbers
        if each.link and each.first > 1 and (move := step(here, each.link.request) or 0) > 0
    ]
    if not ahead:
        return None
    move, number, link = min(ahead, key=lambda each: each[0])
    is_adjacent = move == 1 or number == 2 or any(0 < number - each.last < 3 for each in numbers)
    is_behind = numbers[-1].current and numbers[-1].first >= number
    return link if is_adjacent and not is_behind and is_same_list(here.url, link.request.url) else None
