"""The link that a pager's layout marks as the next one, whatever its words, icon and names.

Beside numbered links, it is the one that leads where the following number does. Without them, it is the
second of two neighbours that lead one page back and one on.
"""

import re
from itertools import islice, pairwise

from extractors.dom.pagination.direction import direction_of
from extractors.dom.pagination.links import Candidate, Candidates
from extractors.dom.pagination.page_numbers import comparable_url, is_same_list, step
from extractors.dom.pagination.words import Meaning
from extractors.dom.request import Request

_NEAR = 3
"""Two links are neighbours if they share an element this few levels up."""
_LONGEST_LABEL = 40
_ONWARD = (Meaning.NEXT, Meaning.MORE, Meaning.NEWER)


def next_by_structure(links: Candidates, here: Request, numbered: Candidate | None) -> Candidate | None:
    found = [
        link
        for element in links.elements
        if element.tag != "link" and (link := links.of(element)) and link.request.body is None
    ]
    if numbered:
        target = comparable_url(numbered.request.url)
        twins = (link for link in found if comparable_url(link.request.url) == target)
        return next(filter(_may_be_next, twins), None)
    for one, other in pairwise(found):
        if _are_neighbours(one, other) and _may_be_next(other):
            moves = {
                step(here, link.request) for link in (one, other) if is_same_list(here.url, link.request.url)
            }
            if moves == {1, -1}:
                return other
    return None


def _may_be_next(link: Candidate) -> bool:
    """Whether it is no page's number, and says nothing to the contrary."""
    if len(link.label) > _LONGEST_LABEL or re.search(r"\d", link.element.text):
        return False
    direction = direction_of(link.element)
    return direction is None or (direction.points >= 0 and direction.meaning in _ONWARD)


def _are_neighbours(one: Candidate, other: Candidate) -> bool:
    return not set(islice(one.element.ancestors, _NEAR)).isdisjoint(islice(other.element.ancestors, _NEAR))
