"""The records of a page, found by what repeats in it."""

from itertools import islice

from turbohtml import Element, Node

from extractors.dom.page import Page
from extractors.dom.pagination.words import is_pager
from extractors.dom.siblings import Item, width_of
from extractors.dom.text import lines_of, text_of
from extractors.dom.visibility import TEXTLESS
from pared.services.scraping.records.boilerplate import SEPARATORS, is_margin, visible_body
from pared.services.scraping.records.data import json_listing
from pared.services.scraping.records.leads import leads_of
from pared.services.scraping.records.lists import Lists
from pared.services.scraping.records.model import Listing, Record, Shape
from pared.services.scraping.records.nesting import overlaps
from pared.services.scraping.records.reading import identify, number, read_items
from pared.services.scraping.records.repeat import Repeat
from pared.services.scraping.records.result_counts import Stated, is_remark, read_stated

__all__ = ["Listing", "Record", "Shape", "find_records"]

_PLENTY = 100
"""So many records at the known place spare the search for a better one."""

_CONVINCING = 150
"""The score of about five records of three fields."""


def find_records(page: Page, like: Shape | None = None) -> Listing:
    """`like` is the shape of an earlier page of the same site."""
    if page.data is not None:
        return json_listing(page.data, like)
    body = visible_body(page)
    lists = Lists(body)
    known = lists.like(like) if like else None
    if like and known and len(known.items) >= _PLENTY and known.digest != like.digest:
        return _listing(page, known, like, _stated(body, known), like.others)
    boilerplate = frozenset(like.others if like else ())
    best = lists.best(None, boilerplate)
    stated = _stated(body, known or best)
    # A list that is really the page's regions hides the remark in one of its items.
    shown = stated.shown
    if best and not known and (best.is_motley or (shown is None and len(best.items) < 4)):
        shown = _stated(body, None).shown
    if shown is not None and (counted := lists.best(shown, boilerplate)) is not best:
        best, stated = counted, _stated(body, known or counted)
    chosen = (
        None if shown == 0 and best and best.is_motley and not known else _choose(known, best, like, stated)
    )
    if chosen is None:
        stated = _stated(body, None)
        records = [] if stated.empty or like else _between_separators(body)
        return Listing(records, None, stated.total, stated.first, stated.last, bool(like), stated.empty)
    if chosen is not (known or best):
        stated = _stated(body, chosen)
    others = tuple(islice((each.digest for each in lists.repeats if not overlaps(each, chosen)), 200))
    return _listing(page, chosen, like if chosen is known else None, stated, others)


def _listing(
    page: Page, chosen: Repeat, like: Shape | None, stated: Stated, others: tuple[int, ...]
) -> Listing:
    items = _with_leads(chosen, stated)
    records = number(read_items(page, items), bool(like and like.counted))
    records, place = identify(records, like.identity if like else "")
    width = width_of(chosen.items[:-1]) if len(chosen.items) > 3 or not like else like.width
    shape = Shape(
        chosen.path,
        chosen.tag,
        tuple(sorted(chosen.parts)),
        chosen.followers,
        width if chosen.followers else 0,
        chosen.heading,
        place,
        any(record.unnumbered for record in records),
        chosen.digest,
        others,
    )
    first, last = _start(chosen.items[0][0]), _start(chosen.items[-1][0])
    span = (first, last) if first and last and first < last else None
    leads = len(items) - len(chosen.items)
    items = items if len(records) == len(items) else list(filter(text_of, items))
    return Listing(
        records, shape, stated.total, stated.first, stated.last, span=span, leads=leads, items=items
    )


def _with_leads(chosen: Repeat, stated: Stated) -> list[Item]:
    """Where the page counts its records, leads are taken only if they make up that count."""
    items = [*leads_of(chosen), *chosen.items]
    return items if stated.shown in (None, len(items)) else chosen.items


def _start(node: Node) -> tuple[int, int] | None:
    """Bare text has no position of its own, but the rule before it has."""
    return node.position or (node.previous_sibling.position if node.previous_sibling else None)


def _stated(body: Element, repeat: Repeat | None) -> Stated:
    items = repeat.items if repeat else []
    inside: set[Node] = {node for item in items for node in item}
    inside.update(
        body.select(
            "aside, label, button, [class*=cart i], [id*=cart i], [class*=basket i], .hidden, .d-none"
        )
    )
    lines = list(lines_of(body, lambda element: element in inside or element.tag in TEXTLESS))
    stated = read_stated(lines, len(items))
    return stated if stated != Stated() else read_stated(lines) if len(items) < 5 else stated


def _choose(known: Repeat | None, best: Repeat | None, like: Shape | None, stated: Stated) -> Repeat | None:
    if best and (best.in_margin and best.score < _CONVINCING / 10):
        best = None
    if known and like:
        # The shape was learnt from boilerplate if that comes again beside something much better.
        is_stale = known.digest == like.digest and best is not None and best.score > 3 * known.score
        return best if is_stale else known
    if best is None or len(best.items) == stated.shown:
        return best
    if best.is_form or stated.total == 0:
        return None
    if like or stated.empty:
        is_sure = best.score > _CONVINCING and not best.is_menu and not best.in_margin
        return best if is_sure and not (like and stated.empty) else None
    return best


def _between_separators(body: Element) -> list[Record]:
    unread = TEXTLESS | {"h1", "label", "button"}
    lines = lines_of(body, lambda element: element.tag in unread or is_margin(element), SEPARATORS)
    return number([Record(line) for line in lines if not is_remark(line) and not is_pager(line)], False)
