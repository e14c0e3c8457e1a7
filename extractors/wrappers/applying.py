"""Reading a page through a wrapper."""

from collections import defaultdict
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from turbohtml import Document, Node

from extractors.dom.siblings import lineage
from extractors.wrappers.cuts import to_number
from extractors.wrappers.errors import ChangedError
from extractors.wrappers.finding import Found, find
from extractors.wrappers.model import Field, Place, Wrapper
from extractors.wrappers.scope import Scope, Spot
from extractors.wrappers.text import match_key

_FIT, _FIT_WITH_GAPS, _SURE = 0.25, 0.33, 0.85


@dataclass(frozen=True, slots=True)
class Result:
    data: Any
    """Shaped like the example."""
    missing: list[str]
    """Fields that every example had, and that are nowhere on this page."""
    spots: list[Spot] = field(default_factory=list)
    """Where each row of the wrapper's one list of records was read."""


@dataclass(slots=True)
class _Tally:
    found: dict[int, float] = field(default_factory=dict)
    """The highest belief in each field that was found, by identity."""
    count: int = 0
    spots: dict[int, list[Spot]] = field(default_factory=lambda: defaultdict(list))
    """Where the records of each list were read, by the list's identity."""


def apply_wrapper(wrapper: Wrapper, tree: Document, url: str = "") -> Result:
    """Raises `ChangedError` if the records or most fields are gone, or if few of the clues hold."""
    tally = _Tally()
    data = _read(wrapper.shape, Scope.of_page(tree, url or wrapper.url), tally)
    expected = _expected(wrapper.shape, "")
    missing = [name for name, each in expected if id(each) not in tally.found]
    records = wrapper.records
    beliefs = [tally.found.get(id(each), 0) for _, each in expected] or [max(tally.found.values(), default=0)]
    is_doubtful = fmean(beliefs) < (_FIT_WITH_GAPS if missing else _FIT)
    if is_doubtful or 2 * len(missing) > len(expected) or (records and _is_lost(records, tally)):
        raise ChangedError(
            f"the page does not fit the wrapper: found no {', '.join(missing) or 'likely values'}."
            " If the site has changed, one more example repairs it"
        )
    return Result(data, missing, tally.spots[id(records)])


def wrapper_rows(wrapper: Wrapper, tree: Document, url: str = "") -> list[dict[str, Any]]:
    """A row for each record, with the page's own fields repeated; one row if there is no list of records."""
    return rows_of(wrapper, apply_wrapper(wrapper, tree, url).data)


def rows_of(wrapper: Wrapper, data: Any) -> list[dict[str, Any]]:
    records, sources = wrapper.records, wrapper.sources
    if records is None:
        return [data]
    items = data if wrapper.shape.many else data[records.name] or [{}]
    if not records.fields:
        return [{"value": item} for item in items]
    return [
        {column: (item if inner else data).get(name) for column, name, inner in sources} for item in items
    ]


def _is_lost(records: Field, tally: _Tally) -> bool:
    return not records.optional and bool(records.places) and id(records) not in tally.found


def _expected(shape: Field, path: str) -> list[tuple[str, Field]]:
    if shape.optional:
        return []
    if not shape.fields:
        return [(path or "values", shape)]
    return [each for inner in shape.fields for each in _expected(inner, f"{path}.{inner.name}".lstrip("."))]


def _read(shape: Field, scope: Scope, tally: _Tally) -> Any:
    if shape.fields and not shape.many:
        return {inner.name: _read(inner, scope, tally) for inner in shape.fields}
    chosen, belief = choose(shape, scope)
    if shape.fields:
        items = _records(shape, chosen, scope, tally)
    else:
        items = [value for place, spot in chosen for value in scope.values(spot, place.read)]
        if shape.decimal:
            items = [number for item in items if (number := to_number(item, shape.decimal)) is not None]
    if items:
        tally.found[id(shape)] = max(belief, tally.found.get(id(shape), 0))
        tally.count += 1
    return _once(items) if shape.many else next(iter(items), None)


def _records(shape: Field, chosen: list[tuple[Place, Spot]], scope: Scope, tally: _Tally) -> list[Any]:
    records = []
    lists = [inner.name for inner in shape.fields if inner.many and not inner.optional]
    for place, spot in chosen:
        inside, before = scope.within(spot, place.read), tally.count
        record = {inner.name: _read(inner, inside, tally) for inner in shape.fields}
        is_bare_heading = place.read.take == "group" and lists and not any(map(record.get, lists))
        if tally.count - before > (1 if is_bare_heading else 0):
            records.append(record)
            tally.spots[id(shape)].append(spot)
    return records


def _once(items: list[Any]) -> list[Any]:
    """Pages often hold a whole list twice, for two sizes of screen."""
    half = len(items) // 2
    return (
        items[:half]
        if half > (1 if items and isinstance(items[0], dict) else 2)
        and items[:half] == items[half:]
        and items[0] != items[1]
        else items
    )


def choose(shape: Field, scope: Scope) -> tuple[list[tuple[Place, Spot]], float]:
    """For each part, the spots whose values most of its places agree on; and the highest belief in any."""
    parts: dict[int, list[Place]] = defaultdict(list)
    for place in shape.places:
        parts[place.part].append(place)
    chosen: dict[Spot, Place] = {}
    belief = 0.0
    for places in parts.values():
        if winner := _vote(places, scope):
            belief = max(belief, winner[1].belief)
            chosen = dict.fromkeys(winner[1].spots, winner[0]) | chosen
    spots = sorted(chosen, key=_Order()) if len(parts) > 1 else chosen
    return [(chosen[spot], spot) for spot in spots], belief


def _vote(places: list[Place], scope: Scope) -> tuple[Place, Found] | None:
    if len(places) == 1:
        found = find(places[0], scope)
        return (places[0], found) if found else None
    votes: dict[str, float] = defaultdict(float)
    first: dict[str, tuple[Place, Found]] = {}
    uncast = sum(place.weight for place in places)
    for place in places:
        uncast -= place.weight
        if found := find(place, scope):
            said = match_key(
                "".join(value for spot in found.spots for value in scope.values(spot, place.read))
            )
            first.setdefault(said, (place, found))
            votes[said] += place.weight * found.belief**2
            if 2 * votes[said] > sum(votes.values()) + uncast or (len(votes) == 1 and found.belief > _SURE):
                break
    return first[max(votes, key=votes.__getitem__)] if votes else None


class _Order:
    """A key that sorts spots as the page does."""

    def __init__(self) -> None:
        self._index: dict[Node, int] = {}

    def __call__(self, spot: Spot) -> list[int]:
        path = [*lineage(spot[0])[::-1], spot[0]]
        for node in path:
            if node not in self._index:
                siblings = node.parent.children if node.parent else [node]
                self._index |= {sibling: at for at, sibling in enumerate(siblings)}
        return [self._index[node] for node in dict.fromkeys(path)]
