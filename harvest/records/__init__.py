"""The records of a page, found by what repeats in it."""

from itertools import islice

from turbohtml import Element, Node

from extractors.pager_words import is_pager
from harvest.parsed import Parsed
from harvest.records.data import json_listing
from harvest.records.lists import Lists
from harvest.records.model import Listing, Record, Shape
from harvest.records.nesting import overlaps
from harvest.records.reading import identify, number, read_items
from harvest.records.repeat import Repeat
from harvest.records.siblings import width_of
from harvest.records.stated import Stated, is_remark, read_stated
from harvest.records.text import SEPARATORS, is_margin, lines_of, visible_body

__all__ = ["Listing", "Record", "Shape", "find_records"]

_CONVINCING = 150
"""The score of about five records of three fields."""


def find_records(page: Parsed, like: Shape | None = None) -> Listing:
    """`like` is the shape of an earlier page of the same site."""
    if page.data is not None:
        return json_listing(page.data, like)
    body = visible_body(page)
    lists = Lists(body)
    known = lists.like(like) if like else None
    best = lists.best(None, frozenset(like.others if like else ()))
    stated = _stated(body, known or best)
    shown = stated.shown or _stated(body, None).shown
    if shown:
        best = lists.best(shown, frozenset(like.others if like else ()))
    stated = _stated(body, known or best) if shown else stated
    chosen = _choose(known, best, like, stated)
    if chosen is None:
        stated = _stated(body, None)
        records = [] if stated.empty or like else _between_separators(body)
        return Listing(records, None, stated.total, stated.first, stated.last, bool(like), stated.empty)
    if chosen is not (known or best):
        stated = _stated(body, chosen)
    like = like if chosen is known else None
    records, place = identify(read_items(page, chosen.items), like.identity if like else "")
    records = number(records, bool(like and like.counted))
    others = (each.digest for each in lists.repeats if not overlaps(each, chosen))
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
        tuple(islice(others, 200)),
    )
    return Listing(records, shape, stated.total, stated.first, stated.last)


def _stated(body: Element, repeat: Repeat | None) -> Stated:
    items = repeat.items if repeat else []
    inside: set[Node] = {node for item in items for node in item}
    inside.update(
        body.select(
            "aside, label, button, [class*=cart i], [id*=cart i], [class*=basket i], .hidden, .d-none"
        )
    )
    lines = list(lines_of([body], frozenset(inside)))
    stated = read_stated(lines, len(items))
    return stated if stated != Stated() else read_stated(lines) if len(items) < 5 else stated


def _choose(known: Repeat | None, best: Repeat | None, like: Shape | None, stated: Stated) -> Repeat | None:
    if best and (best.in_margin and best.score < _CONVINCING / 10):
        best = None
    if known and like:
        # The shape was learnt from furniture if that comes again beside something much better.
        is_stale = known.digest == like.digest and best is not None and best.score > 3 * known.score
        return best if is_stale else known
    if best is None or len(best.items) == stated.shown:
        return best
    if like or stated.empty:
        is_sure = best.score > _CONVINCING and not best.is_menu and not best.in_margin
        return best if is_sure and not (like and stated.empty) else None
    return best


def _between_separators(body: Element) -> list[Record]:
    margins = frozenset(e for e in body.iter_elements() if is_margin(e) or e.tag in ("h1", "label", "button"))
    lines = lines_of([body], margins, SEPARATORS)
    return number([Record(line) for line in lines if not is_remark(line) and not is_pager(line)], False)
