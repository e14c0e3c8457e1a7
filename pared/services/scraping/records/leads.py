"""A list's leads: its first records, where a theme sets them apart above it in markup of their own."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from turbohtml import Element, Node

from extractors.dom.siblings import Item, classes_of, lineage, sample, similarity
from pared.services.scraping.records.boilerplate import is_advert, is_margin
from pared.services.scraping.records.repeat import Repeat

MOST = 3
"""More look-alikes above a list are a list of their own."""
_ALIKE, _LEAST_MARKS, _MOST_ELEMENTS = 0.5, 6, 200
_PROMOTED = re.compile(r"promo|recommend|bestsell|popular|trending|recent|offer|deal|upsell", re.I)


def leads_of(repeat: Repeat) -> list[Item]:
    """Those that are made of what the records are made of, and link to a page that no record does."""
    first = repeat.items[0][0]
    if not isinstance(first, Element) or first.tag == "tr" or len(repeat.items[0]) > 1:
        return []
    some = sample(repeat.items)
    uses = Counter(mark for item in some for mark in _marks(item[0]))
    usual = frozenset(mark for mark, count in uses.items() if 2 * count > len(some))
    if len(usual) < _LEAST_MARKS:
        return []
    tags = {first.tag, "article", *(mark for mark in usual if mark == "div")}
    alike = [each for each in _above(first, tags) if similarity(_marks(each), usual) >= _ALIKE]
    around = {outer for each in alike for outer in each.ancestors}
    leads = [each for each in alike if each not in around]
    if not 0 < len(leads) <= MOST:
        return []
    linked = {link for item in repeat.items for link in _links(item[0])}
    shared = set(lineage(first))
    return [
        [each]
        for each in leads
        if each not in repeat.places and _links(each) - linked and not _is_promotion(each, shared)
    ]


def _marks(node: Node) -> frozenset[str]:
    """The tags and classes inside a node, at whatever depth."""
    inside = list(islice(node.iter_elements(), _MOST_ELEMENTS)) if isinstance(node, Element) else []
    return frozenset(mark for each in inside for mark in (each.tag, *classes_of(each)[:1]))


def _above(first: Element, tags: set[str]) -> Iterator[Element]:
    """The elements with one of these tags that end before `first`, in the page's order."""
    for step in reversed(lineage(first)):
        earlier = [each for each in step.previous_siblings if isinstance(each, Element)]
        for sibling in reversed(earlier):
            yield from (each for each in sibling.iter_elements(include_self=True) if each.tag in tags)


def _links(node: Node) -> set[str | None]:
    return {link.attr("href") for link in node.select("a[href]")}


def _is_promotion(lead: Element, shared: set[Element]) -> bool:
    """An `<aside>` alone does not make it one, since themes put their lead story there."""
    boxes = [each for each in lineage(lead) if each not in shared]
    return any(map(is_advert, islice(boxes[-1].stripped_strings, _MOST_ELEMENTS))) or any(
        is_margin(box, by_tag=False) or _PROMOTED.search(f"{box.attr('id', '')} {box.attr('class', '')}")
        for box in boxes
    )
