"""From the sightings of an example's values to the places that would find them again."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from turbohtml import Element

from extractors.blocks import BOXES, HIDDEN
from extractors.wrappers import selectors
from extractors.wrappers.clues import CAPTION, Context, clues_to_one, place_of_all
from extractors.wrappers.cuts import learn_cut
from extractors.wrappers.finding import adjacent, find, is_caption
from extractors.wrappers.model import Count, Place, Reading
from extractors.wrappers.peers import is_whole, peers
from extractors.wrappers.scope import Scope, Spot, spots_in, text_before
from extractors.wrappers.sightings import Index, Sighting, Value
from extractors.wrappers.text import likeness, plain, squeeze

_ASIDE = "nav, aside, footer, select, [class*=crumb i], [id*=crumb i], [class*=related i], [class*=sidebar i]"
_ALTERNATIVES = 3


def places_of_one(value: Value, index: Index, context: Context, listed: bool = False) -> list[Place]:
    """A value that the page repeats gets a place for each of its best sightings."""
    seen = index.sightings(value)
    by_offset: dict[int, Sighting] = {}
    for each in sorted(seen, key=lambda each: each.cost):
        by_offset.setdefault(each.at, each)
    best = sorted(by_offset.values(), key=lambda each: _doubt(each, index))[:6]
    places = []
    for each in best:
        if each.cost > best[0].cost + 1.5:
            continue
        twins = {other.spot for other in seen if other.cost <= each.cost + 0.2}
        place = _one(each, [each.value], twins, index.scope, context, listed)
        if listed and each.take == "element" and not place.read.cut and len(adjacent(each.spot)) == 1:
            place = place.model_copy(update={"count": "adjacent"})
        named = sum(clue.weight for clue in place.clues if clue.selector)
        captioned = max(
            (clue.weight for clue in place.clues if clue.label or clue.prefix or clue.column), default=0
        )
        trust = (0.3 + named + captioned) * 0.4 ** _doubt(each, index)
        if squeeze(each.value) not in map(squeeze, values_at(place, index.scope)):
            trust *= 0.05
        places.append(place.model_copy(update={"weight": max(round(trust, 3), 0.001)}))
    return sorted(places, key=lambda place: -place.weight)


def values_at(place: Place, scope: Scope) -> list[str]:
    found = find(place, scope)
    return [value for spot in found.spots for value in scope.values(spot, place.read)] if found else []


def _doubt(seen: Sighting, index: Index) -> float:
    """How unlikely it is that this sighting is the one that the user meant."""
    host = seen.host
    doubt = seen.cost + 0.5 * seen.at / (len(index.text) + 1)
    if host.closest("h1"):
        doubt -= 0.8
    return doubt + 0.7 * bool(host.closest(_ASIDE)) + 0.4 * bool(host.closest(HIDDEN))


def _reading(seen: Sighting, beside: Sequence[Element] = ()) -> Reading:
    without = ", ".join(dict.fromkeys(f":scope > {selectors.step(each)}" for each in beside or seen.beside))
    return Reading(take=seen.take, attribute=seen.attribute, resolve=seen.resolve, without=without)


def _one(
    seen: Sighting, values: Sequence[str], twins: set[Spot], scope: Scope, context: Context, listed: bool
) -> Place:
    read = _reading(seen)
    if not seen.resolve:
        where = selectors.positions(seen.host, scope)[0]
        nth = spots_in(seen.host, read).index(seen.spot)
        alike = [
            other.text(spot, read)
            for other in context.others
            for host in other.select(where)[:1]
            for spot in spots_in(host, read)[nth:][:1]
        ]
        cut = learn_cut([(scope.text(seen.spot, read), values)], alike, listed)
        read = read.model_copy(update={"cut": cut})
    return Place(clues=tuple(clues_to_one(seen, twins, read, scope, context)), read=read)


def places_of_list(values: Sequence[Value], index: Index, context: Context) -> list[Place]:
    """Values that stand in different kinds of spot make up different parts."""
    left = list(dict.fromkeys(values))
    places: list[Place] = []
    for part in range(6):
        if len(left) == 1 and not any(place.count == "all" for place in places):
            found = _from_one(left[0], index, context, part == 0)
        else:
            found = _from_several(left, index, context, part > 0)
        got = set(map(squeeze, values_at(found[0], index.scope)))
        rest = [v for v in left if not any(squeeze(seen.value) in got for seen in index.sightings(v))]
        if len(rest) < len(left) or not places:
            places += [place.model_copy(update={"part": part}) for place in found]
        left = rest if len(rest) < len(left) else left[1:]
        if not left:
            break
    return places


def _from_one(value: Value, index: Index, context: Context, alone: bool) -> list[Place]:
    """One item stands for a list if it has no caption of its own and most of its like look as it does."""
    places = places_of_one(value, index, context, listed=True)
    scope, place = index.scope, places[0]
    found = find(place, scope)
    seen = next((each for each in index.sightings(value) if found and each.spot in found.spots), None)
    if seen is None or not alone:
        return places
    if len(adjacent(seen.spot)) > 1 and seen.host.tag not in BOXES:
        return [place.model_copy(update={"count": "adjacent"})]
    if any(clue.weight >= CAPTION and not clue.column for clue in place.clues) and not _shares_caption(
        seen, scope
    ):
        return places
    alike = [spot for host in peers([seen.host], scope) for spot in spots_in(host, place.read)]
    texts = [text for spot in alike[:30] if spot != seen.spot for text in scope.values(spot, place.read)[:1]]
    fitting = sum(likeness(seen.value, text) > 0.3 for text in texts)
    if (alike[:1] != [seen.spot] and fitting < 0.8 * len(texts)) or fitting < max(0.5 * len(texts), 1):
        return places
    return [_all([seen], {seen.spot: [seen.value]}, set(), scope, False)]


def _shares_caption(seen: Sighting, scope: Scope) -> bool:
    """Whether its like have the same caption or none, rather than each its own."""
    texts = [text_before((host,)) for host in peers([seen.host], scope)[:10]]
    captions = {plain(text.data) for text in texts if text and is_caption(text)}
    return len(texts) > 1 and len(captions) == 1


def _from_several(values: Sequence[Value], index: Index, context: Context, whole: bool) -> list[Place]:
    scope = index.scope
    chosen = min(_alignments(values, index), key=lambda group: _misfit(group, len(values), index))
    held: dict[Spot, list[str]] = defaultdict(list)
    for each in chosen:
        held[each.spot].append(each.value)
    first = chosen[0]
    twins = {
        each.spot for value in values for each in index.sightings(value) if each.cost <= first.cost + 0.5
    }
    if len(held) == 1 and not whole:
        if len(chosen) == 1:
            return _from_one(next(v for v in values if first in index.sightings(v)), index, context, False)
        return [_one(first, held[first.spot], twins, scope, context, True)]
    places = [_all(chosen, held, twins, scope, whole)]
    if first.host.tag not in BOXES and adjacent(first.spot) == list(held) and not whole:
        count: Count = "adjacent"
        row = _one(first, [first.value], twins, scope, context, False).model_copy(update={"count": count})
        if len(values_at(places[0], scope)) != len(held) or any(clue.weight >= CAPTION for clue in row.clues):
            return [row]
    return places


def _alignments(values: Sequence[Value], index: Index) -> Iterator[list[Sighting]]:
    """For each kind of spot, a sighting of every value that has one of that kind."""
    kinds: dict[tuple[str, ...], dict[Value, list[Sighting]]] = defaultdict(lambda: defaultdict(list))
    for value in values:
        for each in sorted(index.sightings(value), key=lambda each: each.cost)[:60]:
            kinds[each.take, each.attribute, selectors.tag_path(each.host, index.scope)][value].append(each)
    most = max(map(len, kinds.values()))
    for sightings in kinds.values():
        if 2 * len(sightings) >= most:
            for start in next(iter(sightings.values()))[:4]:
                group = [start]
                for choices in list(sightings.values())[1:]:
                    at = group[-1].at
                    group.append(
                        min(choices, key=lambda each: (each.cost >= 1, each.at <= at, abs(each.at - at)))
                    )
                yield sorted(group, key=lambda each: each.at)


def _misfit(group: list[Sighting], count: int, index: Index) -> float:
    """Low for whole blocks that hold all the values and stand close together."""
    first, last = group[0], group[-1]
    held = Counter(each.spot for each in group)
    cost = sum(each.cost / held[each.spot] for each in group) / len(group)
    size = sum(len(each.value) for each in group)
    spread = 1 - min(size / (last.at - first.at + len(last.value) + 1), 1)
    named = len({selectors.step(each.host) for each in group}) == 1 and selectors.classes(first.host)
    inline = first.host.tag not in BOXES and first.host.tag != "a" and not named
    shallow = 1 / (len(selectors.chain(first.host, index.scope)) + 1)
    doubt = _doubt(replace(first, cost=0), index)
    return (
        3 * (1 - len(group) / count) + 0.7 * cost + 0.5 * spread + 0.1 * inline + 0.2 * doubt + 0.1 * shallow
    )


def _all(
    chosen: list[Sighting], held: dict[Spot, list[str]], twins: set[Spot], scope: Scope, whole: bool
) -> Place:
    read = _reading(chosen[0], [element for each in chosen for element in each.beside])
    hosts = list(dict.fromkeys(each.host for each in chosen))
    alike = peers(hosts, scope)
    items = list(held)
    if not whole and not is_whole(hosts, alike) and (len(hosts) > 1 or len(items) < 3):
        hosts = alike
        items = [spot for host in hosts for spot in spots_in(host, read)]
    else:
        parents = {host.parent for host in hosts}
        again = [host for host in alike if (host,) in twins and host.parent in parents]
        items += [(host,) for host in again]
    if not read.resolve:
        pairs = [(scope.text(spot, read), values) for spot, values in held.items()]
        others = [scope.text(spot, read) for spot in items[:20] if spot not in held]
        read = read.model_copy(update={"cut": learn_cut(pairs, others, len(held) < len(chosen))})
    return place_of_all(items, hosts, twins, read, scope)
