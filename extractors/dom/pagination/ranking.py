"""Choosing among the links that might turn a page.

A link must both say that it leads on and look like paging: articles and months have "next" too.
"""

from collections import Counter
from dataclasses import dataclass
from itertools import chain

from extractors.dom.addresses import is_same_site, is_web
from extractors.dom.page import Page
from extractors.dom.pagination.direction import Direction, direction_of, is_explicit, may_turn
from extractors.dom.pagination.links import Candidate, Candidates
from extractors.dom.pagination.numbered_links import numbered_neighbours
from extractors.dom.pagination.page_numbers import (
    comparable_url,
    has_cursor,
    is_same_list,
    page_numbers,
    step,
)
from extractors.dom.pagination.structure import next_by_structure
from extractors.dom.pagination.words import Meaning
from extractors.dom.request import Request

_SURE = 2.5
_LIKELY = 1.5
"""Enough for a crawl, which knows that it is looking at a list."""
_SIDES = {Meaning.NEXT: 1, Meaning.OLDER: 1, Meaning.MORE: 1, Meaning.PREVIOUS: -1, Meaning.NEWER: -1}


@dataclass(frozen=True, slots=True)
class Turn:
    onward: Request | None = None
    """What a crawl asks for to see more: also by page number, "older posts" or "load more"."""
    called_next: Request | None = None
    """What the page itself calls next. On a blog that is the newer posts, which a crawl has seen."""


def choose_turn(links: Candidates, here: Request) -> Turn:
    numbered = numbered_neighbours(links, here).get(1)
    ranked = _ranked(links, here, numbered)
    called = (
        link for score, direction, link in ranked if score >= _SURE and _is_called_next(direction, link)
    )
    ways = [(score, link) for score, direction, link in ranked if _leads_on(direction, link, here)]
    if numbered and (move := step(here, numbered.request)):
        # Some pagers' "next" leads to the next ten pages.
        ways = [(score, link) for score, link in ways if (step(here, link.request) or 0) <= move]
    onward = chain(
        (link.request for score, link in ways if score >= _SURE),
        [numbered.request] if numbered and leads_elsewhere(here, numbered.request) else [],
        (link.request for score, link in ways if score >= _LIKELY),
    )
    named = next(called, None) or next_by_structure(links, here, numbered)
    return Turn(next(onward, None), named.request if named else None)


def pager_links(page: Page) -> dict[str, str]:
    """The labels and addresses, as written, of links to the previous and next page, for a reduced page.

    Unlike a crawl, a person also wants the next article or chapter.
    """
    elements = [
        each
        for each in page.tree.select(":is(a, link[rel~=next i], link[rel~=prev i])[href]")
        if may_turn(each)
    ]
    links, here = Candidates(page, elements), Request("GET", page.url)
    numbered = numbered_neighbours(links, here)
    ranked = _ranked(links, here, numbered.get(1))
    found = {}
    for side, label in (-1, "Previous page"), (1, "Next page"):
        facing = [(_SURE, numbered[side])] if side in numbered else []
        facing += [
            (score, link)
            for score, direction, link in ranked
            if _SIDES.get(direction.meaning) == side and (score >= _SURE or is_explicit(link.element))
        ]
        best = max(facing, key=lambda each: each[0], default=None)
        href = (best[1].element.attr("href") or "").strip() if best else ""
        if is_web(href) and not href.startswith("#"):
            found[label] = href
    return found


def _ranked(
    links: Candidates, here: Request, numbered: Candidate | None
) -> list[tuple[float, Direction, Candidate]]:
    """The likeliest first. Words that lead to many places are a record's own "read on"."""
    directed = [
        (direction, link)
        for element in links.elements
        if (direction := direction_of(element))
        and (link := links.of(element))
        and leads_elsewhere(here, link.request)
    ]
    places = Counter(label for label, _ in {(link.label, link.request) for _, link in directed})
    scored = [
        (direction.strength + _likeness_to_paging(direction, link, here, numbered), direction, link)
        for direction, link in directed
        if (places[link.label] < 3 or link.in_pager)
        and (direction.strength or _turns_once(link, here, numbered))
    ]
    moves = [step(here, link.request) or 0 for _, _, link in scored]
    least = min((move for move in moves if move > 0), default=0)
    # A bare arrow that leads further than another link is the way to the end.
    scored = [each for each, move in zip(scored, moves, strict=True) if move <= least or each[1].strength > 1]
    return sorted(scored, key=lambda each: -each[0])


def leads_elsewhere(here: Request, there: Request) -> bool:
    is_here = there.body == here.body and comparable_url(there.url) == comparable_url(here.url)
    return not is_here and is_same_site(here.url, there.url)


def _is_numbered(request: Request, numbered: Candidate | None) -> bool:
    return (
        numbered is not None
        and not leads_elsewhere(numbered.request, request)
        and is_same_site(numbered.request.url, request.url)
    )


def _turns_once(link: Candidate, here: Request, numbered: Candidate | None) -> bool:
    """What words that are not understood need: to lead to the very next page of this list."""
    if numbered:
        return _is_numbered(link.request, numbered)
    is_later = max(page_numbers(link.request).values(), default=0) > 1
    return is_later and step(here, link.request) == 1 and is_same_list(here.url, link.request.url)


def _likeness_to_paging(
    direction: Direction, link: Candidate, here: Request, numbered: Candidate | None
) -> float:
    request = link.request
    move = step(here, request)
    is_paged = (
        move is not None and (move > 0 or direction.meaning is Meaning.NEWER or direction.strength > 1)
    ) or has_cursor(request)
    is_alike = request.body is not None or is_same_list(here.url, request.url)
    return 2 * _is_numbered(request, numbered) + link.in_pager + is_paged + 0.5 * ((move == 1) + is_alike)


def _is_called_next(direction: Direction, link: Candidate) -> bool:
    if direction.meaning in (Meaning.OLDER, Meaning.NEWER):
        return direction.points > 0 or (direction.meaning is Meaning.NEWER and not direction.points)
    return (
        direction.meaning in (Meaning.NEXT, Meaning.MORE)
        and direction.points >= 0
        and link.element.tag != "link"
    )


def _leads_on(direction: Direction, link: Candidate, here: Request) -> bool:
    """A rising page number outweighs the words: some blogs call page 2 "previous entries"."""
    move = step(here, link.request)
    if direction.meaning is Meaning.PREVIOUS:
        return move == 1 and page_numbers(link.request).get("", 0) > 1
    is_back = move is not None and move < 0 and not has_cursor(link.request)
    return direction.meaning in (Meaning.NEXT, Meaning.OLDER, Meaning.MORE) and not is_back
