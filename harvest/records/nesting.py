"""One list inside another: groups of records, or records of fields."""

from collections import Counter
from statistics import median

from harvest.records.repeat import Repeat


def _holders(outer: Repeat, inner: Repeat) -> Counter[int]:
    """How many of `inner`'s items each of `outer`'s holds."""
    places = outer.places
    found = (
        next((places[n] for n in (item[0], *item[0].ancestors) if n in places), -1) for item in inner.items
    )
    return Counter(place for place in found if place >= 0)


def encloses(outer: Repeat, inner: Repeat) -> bool:
    if inner.path[: len(outer.path)] != outer.path or len(inner.items) <= len(outer.items):
        return False
    held = _holders(outer, inner)
    return len(held) > 1 and 2 * len(held) > len(outer.items) and held.total() > 0.9 * len(inner.items)


def is_grouping(outer: Repeat, inner: Repeat) -> bool:
    """Whether `inner`'s items are records that `outer` groups, rather than the fields of its records."""
    if inner.size < 0.55 * outer.size or inner.tag == "br":
        return False
    starts = Counter(texts[0] for texts in inner.pieces if texts)
    per_group = len(inner.items) / len(outer.items)
    counts = set(_holders(outer, inner).values())
    is_labelled = (
        len(starts) <= max(counts) + 1
        and median(map(len, inner.pieces)) < 4
        and max(counts) <= 2 * min(counts)
    )
    linked = inner.share_with("a[href]")
    if is_labelled or (outer.share_with("a[href]") > 0.9 and linked < 0.6):
        return False
    if median(map(len, inner.pieces)) > 1:
        return True
    return inner.tag.startswith(("li", "tr")) and per_group > 2 and (len(counts) > 1 or per_group > 8)


def overlaps(one: Repeat, other: Repeat) -> bool:
    """Whether either begins inside the other."""
    outer, inner = sorted((one, other), key=lambda each: len(each.path))
    if inner.path[: len(outer.path)] != outer.path:
        return False
    return any(node in outer.places for node in (inner.items[0][0], *inner.items[0][0].ancestors))
