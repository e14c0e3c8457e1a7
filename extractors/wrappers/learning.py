"""Learning a wrapper from pages and the values that the user wants from them."""

import html
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import unquote

from turbohtml import Document

from extractors.wrappers.applying import apply_wrapper, choose
from extractors.wrappers.clues import Context, confirmed
from extractors.wrappers.cuts import to_number
from extractors.wrappers.faults import ChangedError, WrapperError
from extractors.wrappers.finding import find
from extractors.wrappers.model import Field, Place, Wrapper
from extractors.wrappers.places import places_of_list, places_of_one, values_at
from extractors.wrappers.records import locate_record, place_of_records
from extractors.wrappers.scope import Scope
from extractors.wrappers.sightings import Index, Value
from extractors.wrappers.text import squeeze

DEEPEST = 12
MOST_FIELDS = 500
_BACKUP = 0.7
"""A second sighting may be a coincidence, so its place must fit well to count."""
_STUDIED = 8
"""Of more example records than this, the rest only show where the records are."""


@dataclass(frozen=True, slots=True)
class Example:
    tree: Document
    url: str
    values: Any
    """Text and numbers, in objects and lists. Null or an empty list says that the page has no such field."""
    name: str = "the page"


@dataclass(frozen=True, slots=True)
class _Case:
    index: Index
    value: Any
    page: str


def learn_wrapper(examples: Sequence[Example], old: Wrapper | None = None) -> Wrapper:
    """With `old`, the result also reads every layout that that wrapper does."""
    for example in examples:
        if not isinstance(example.values, dict | list):
            raise WrapperError('an example must be an object, such as {"title": "..."}, or a list of them')
    cases = [_Case(Index(Scope.of_page(each.tree, each.url)), each.values, each.name) for each in examples]
    leaves = [leaf for case in cases for leaf in _leaves(case.value, 0)]
    if not leaves:
        raise WrapperError("the example has no values")
    shape = _learn("", "", cases, Context(data=[squeeze(str(leaf)) for leaf in leaves[:500]]))
    links = (leaf for leaf in leaves if isinstance(leaf, str) and leaf.startswith(("http://", "https://")))
    url = next((each.url for each in examples if each.url), old.url if old else "") or _base(links, cases)
    return Wrapper(
        format="pared-wrapper", version=1, url=url, shape=_joined(shape, old.shape) if old else shape
    )


def _base(links: Iterator[str], cases: Sequence[_Case]) -> str:
    """An example link that the page gives only in part shows the page's site."""
    for link in links:
        for seen in (seen for case in cases for seen in case.index.sightings(link)):
            if seen.resolve and seen.host.attr(seen.attribute) != link:
                return link
    return ""


def _leaves(value: Any, depth: int) -> list[Value]:
    if depth > DEEPEST:
        raise WrapperError(f"an example may be nested {DEEPEST} deep at most")
    if isinstance(value, dict | list):
        inner = value.values() if isinstance(value, dict) else value
        return [leaf for each in inner for leaf in _leaves(each, depth + 1)]
    if isinstance(value, bool) or (isinstance(value, float) and not math.isfinite(value)):
        raise WrapperError(f"{str(value).lower()} cannot be an example: give the text that the page shows")
    return [] if value is None or not squeeze(str(value)) else [value]


def _items(value: Any) -> list[Any]:
    return [item for item in (value if isinstance(value, list) else [value]) if _leaves(item, 0)]


def _learn(name: str, path: str, cases: Sequence[_Case], context: Context) -> Field:
    items = [item for case in cases for item in _items(case.value)]
    if any(isinstance(item, list) for item in items):
        raise WrapperError(
            f"{path or 'the example'} is a list of lists: make each inner list an object's field"
        )
    if len({isinstance(item, dict) for item in items}) > 1:
        raise WrapperError(f"{path or 'the example'} has both objects and plain values")
    many = any(isinstance(case.value, list) for case in cases)
    field = Field(name=name, many=many, optional=not all(_items(case.value) for case in cases))
    if not items:
        return field
    if not isinstance(items[0], dict):
        return _learn_values(field, path, cases, context)
    names = list(dict.fromkeys(key for item in items for key in item))
    if len(names) > MOST_FIELDS:
        raise WrapperError(f"an object may have {MOST_FIELDS} fields at most")
    if many:
        field, cases, context = _learn_records(field, path, cases, context)
    inner = [
        _learn(key, f"{path}.{key}".lstrip("."), [_pick(case, key) for case in cases], context)
        for key in names
    ]
    return field.model_copy(update={"fields": tuple(inner)})


def _pick(case: _Case, key: str) -> _Case:
    return replace(case, value=case.value.get(key) if isinstance(case.value, dict) else None)


def _require(values: Sequence[Value], path: str, case: _Case) -> None:
    for value in values:
        if not case.index.sightings(value):
            nearest = case.index.nearest(value)
            hint = f'the nearest text is "{nearest}"' if nearest else "it shows no text without its scripts"
            raise WrapperError(f'{path or "example"}: "{value}" is not on {case.page}; {hint}')


def _learn_records(
    field: Field, path: str, cases: Sequence[_Case], context: Context
) -> tuple[Field, list[_Case], Context]:
    """The field with its places, a case for each example record, and the other records as context."""
    places: list[Place] = []
    inner: list[_Case] = []
    others: list[Scope] = []
    for case in cases:
        records, scope = _items(case.value), case.index.scope
        for key, value in (pair for record in records for pair in record.items()):
            _require(_leaves(value, 0), f"{path}.{key}".lstrip("."), case)
        for part in range(4):
            if not records:
                break
            located = [locate_record(_leaves(record, 0), case.index) for record in records]
            place = place_of_records(located if part == 0 else located[:1], scope)
            found = [scope.within(spot, each.read) for each, spot in choose(Field(places=(place,)), scope)]
            matched, records = _assign(records, found, case)
            if matched:
                known = next((each for each in places if _agree(each, place, scope)), None)
                places += [] if known else [place.model_copy(update={"part": part})]
                inner += matched
                taken = {each.index.scope for each in matched}
                others += [each for each in found if each not in taken][:20]
        if records:
            shown = '", "'.join(map(str, _leaves(records[0], 0)[:4]))
            raise WrapperError(
                f'{path or "example"}: "{shown}" do not stand together as a record on {case.page}'
            )
    fullest = sorted(inner, key=lambda case: -len(_leaves(case.value, 0)))
    first_with = {key: case for case in inner[::-1] for key, value in case.value.items() if _items(value)}
    kept = {id(case) for case in (*fullest[: _STUDIED - 2], *fullest[-2:], *first_with.values())}
    studied = [case for case in inner if id(case) in kept]
    return field.model_copy(update={"places": tuple(places)}), studied, replace(context, others=others[:30])


def _agree(one: Place, other: Place, scope: Scope) -> bool:
    mine, theirs = find(one, scope), find(other, scope)
    return mine is not None and theirs is not None and mine.spots == theirs.spots


def _assign(records: list[Any], found: list[Scope], case: _Case) -> tuple[list[_Case], list[Any]]:
    """Each example record with the found one that holds its values best, and those that none holds."""
    free = [Index(scope) for scope in found]
    matched, left = [], []
    for record in records:
        leaves = _leaves(record, 0)
        costs: dict[Index, float] = {}
        for index in free:
            if all(index.sightings(leaf) for leaf in leaves):
                costs[index] = sum(min(seen.cost for seen in index.sightings(leaf)) for leaf in leaves)
                if costs[index] == 0:
                    break
        if costs:
            best = min(costs, key=costs.__getitem__)
            free.remove(best)
            matched.append(_Case(best, record, case.page))
        else:
            left.append(record)
    return matched, left


def _learn_values(field: Field, path: str, cases: Sequence[_Case], context: Context) -> Field:
    pool: list[tuple[_Case, Place]] = []
    context = replace(context, name=field.name)
    for case in cases:
        values = _items(case.value)
        _require(values, path, case)
        if values and field.many:
            pool += [(case, place) for place in places_of_list(values, case.index, context)]
        elif values:
            pool += [(case, place) for place in places_of_one(values[0], case.index, context)]
    field = field.model_copy(update={"decimal": _decimal(cases)})
    tried = [_tried(place, [case for case in cases if case is not own], field) for own, place in pool]
    return field.model_copy(update={"places": _selected(tried, cases, field)})


def _decimal(cases: Sequence[_Case]) -> str:
    values = [(value, case) for case in cases for value in _items(case.value)]
    if any(isinstance(value, str) for value, _ in values):
        return ""
    for value, case in values:
        spelled = min(case.index.sightings(value), key=lambda seen: seen.cost).value
        if to_number(spelled, ".") != value or (
            isinstance(to_number(spelled, "."), float) and spelled.rfind(",") > spelled.rfind(".")
        ):
            return ","
    return "."


def _same(case: _Case, field: Field) -> set[Any]:
    """The example's values, in the form that `_got` gives."""
    values = _items(case.value)
    if field.decimal:
        return set(values)
    return {squeeze(seen.value) for value in values for seen in case.index.sightings(value)[:1]}


def _got(values: Sequence[str], field: Field) -> set[Any]:
    return {to_number(value, field.decimal) if field.decimal else squeeze(value) for value in values}


def _tried(place: Place, cases: Sequence[_Case], field: Field) -> Place:
    """The place as the other examples correct it."""
    weight = place.weight
    for case in cases:
        scope, wanted = case.index.scope, _same(case, field)
        found = find(place, scope)
        if found and not wanted and place.count != "all" and found.belief < 0.8:
            place = place.model_copy(update={"least": round(found.belief + 0.05, 2)})
        elif wanted and place.count != "all":
            seen = [each for value in _items(case.value) for each in case.index.sightings(value)]
            right = {each.spot for each in seen if _got(scope.values(each.spot, place.read), field) & wanted}
            loose = find(place.model_copy(update={"least": 0}), scope)
            better = [
                confirmed(place, right.__contains__, spot, scope)
                for spot in sorted(right, key=lambda s: s not in (loose.spots if loose else ()))[:1]
            ]
            if better and loose and loose.belief > 0.4 and _got(values_at(better[0], scope), field) & wanted:
                place = better[0]
        got = _got(values_at(place, scope), field)
        weight *= 1.5 if got & wanted else 0.2 if got else 0.8
    return place.model_copy(update={"weight": max(float(f"{weight:.3g}"), 0.001)})


def _selected(places: Sequence[Place], cases: Sequence[_Case], field: Field) -> tuple[Place, ...]:
    """The best few of each part, and any other that alone explains an example."""
    kept: list[Place] = []
    explained: list[set[Any]] = [set() for _ in cases]
    sources: set[Any] = set()
    for place in sorted(places, key=lambda place: (place.part, -place.weight)):
        got = [_got(values_at(place, case.index.scope), field) for case in cases]
        right = [values & _same(case, field) for values, case in zip(got, cases, strict=True)]
        rivals = [each for each in kept if each.part == place.part]
        source = tuple(tuple(f.spots) if (f := find(place, case.index.scope)) else () for case in cases)
        news = any(now - before for now, before in zip(right, explained, strict=True))
        spare = 0 < len(rivals) < 3 and place.weight > 0.15 * rivals[0].weight and source not in sources
        if news or spare or not kept:
            backup = {"least": max(place.least, _BACKUP)} if rivals and not news else {}
            kept.append(place.model_copy(update=backup))
            sources.add(source)
            explained = [before | now for now, before in zip(right, explained, strict=True)]
    return tuple(kept)


def _joined(new: Field, old: Field) -> Field:
    """The new field, which falls back on the old one's places. Fields that only the old has stay."""
    if new.places or new.fields:
        if (new.many, bool(new.fields)) != (old.many, bool(old.fields)) and (old.places or old.fields):
            raise WrapperError(f"{new.name or 'the example'} is not shaped as it is in the wrapper")
        olds, news = ({each.name: each for each in side.fields} for side in (old, new))
        fields = [
            _joined(news[n], olds[n]) if n in news and n in olds else (olds | news)[n] for n in olds | news
        ]
        top = max((place.weight for place in new.places), default=1)
        scale = 0.7 * top / max((place.weight for place in old.places), default=1)
        former = [
            place.model_copy(update={"weight": float(f"{place.weight * scale:.3g}")}) for place in old.places
        ]
        places = (*new.places, *former)[:40]
        return new.model_copy(
            update={"places": places, "fields": tuple(fields), "optional": new.optional or old.optional}
        )
    return old.model_copy(update={"optional": True})


def shortfalls(wrapper: Wrapper, examples: Sequence[Example]) -> Iterator[str]:
    """What the user should know about a wrapper that was learned all the same."""
    for name in _unlearned(wrapper.shape, ""):
        yield f"{name} has no example value, so it will always be empty"
    for example in examples:
        try:
            data = apply_wrapper(wrapper, example.tree, example.url).data
        except ChangedError:
            data = None
        got = {_compared(leaf) for leaf in _leaves(data, 0)}
        if lost := [leaf for leaf in _leaves(example.values, 0) if _compared(leaf) not in got]:
            yield f'the wrapper does not give back "{lost[0]}" from {example.name}; another example may help'


def _compared(value: Value) -> Value:
    return squeeze(unquote(html.unescape(value))) if isinstance(value, str) else value


def _unlearned(field: Field, path: str) -> list[str]:
    inner = [name for each in field.fields for name in _unlearned(each, f"{path}.{each.name}".lstrip("."))]
    return inner if field.places or field.fields else [path]
