"""Page collections: which links of a page belong together, and the rule that finds them again.

The five heuristics are those of Golgher et al.: nearness, likeness of addresses, one host, labels that count,
and more evidence asked of a page with few links.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from math import sqrt
from urllib.parse import parse_qsl, urlsplit

from extractors.dom.addresses import host_of, without_session
from extractors.dom.page import Page
from extractors.dom.siblings import lineage
from extractors.wrappers import selectors
from extractors.wrappers.clues import place_of_all
from extractors.wrappers.finding import find
from extractors.wrappers.model import Reading
from extractors.wrappers.scope import Scope
from extractors.wrappers.sightings import Index
from pared.services.fetch_plans.controls import Way
from pared.services.fetch_plans.model import Collection
from pared.services.scraping.records import Record

_CLUE_WEIGHT, _SIZE_EXPONENT = 0.4, 0.3
_LEAST_SUPPORT, _FEW_LINKS_MARGIN = 0.3, 0.8
_NEAR = 12
"""Letters between two links that still make them neighbours."""


def links_among(ways: Sequence[Way], page: Page) -> list[Way]:
    return [
        way for way in ways if not way.is_button and way.request.body is None and way.request.url != page.url
    ]


def suggest_groups(ways: Sequence[Way], page: Page) -> list[list[Way]]:
    """The best supported first."""
    links, index = links_among(ways, page), Index(Scope.of_page(page.tree, page.url))
    by_kind: dict[tuple[str, str, str], list[Way]] = defaultdict(list)
    for way in links:
        cell = way.element.closest("td")
        kind = selectors.tag_path(way.element, index.scope)
        by_kind[host_of(way.request.url), kind, str(selectors.nth(cell)) if cell else ""].append(way)
    groups = [group for alike in by_kind.values() for group in _divided(alike, index)]
    scored = [(_support(group, index), group) for group in groups if len(_urls(group)) > 1]
    needed = _LEAST_SUPPORT + _FEW_LINKS_MARGIN / sqrt(len(links) + 1)
    ranked = sorted(
        (each for each in scored if each[0] >= needed),
        key=lambda e: -e[0] * len(_urls(e[1])) ** _SIZE_EXPONENT,
    )
    return list({frozenset(_urls(group)): group for _, group in ranked[::-1]}.values())[::-1]


def _urls(ways: Sequence[Way]) -> list[str]:
    return list(dict.fromkeys(way.request.url for way in ways))


def _divided(alike: list[Way], index: Index) -> list[list[Way]]:
    """Links of one kind fall into those with like addresses, and the rest into runs of neighbours."""
    by_form: dict[object, list[Way]] = defaultdict(list)
    for way in alike:
        by_form[_form(way.request.url)].append(way)
    groups = [group for form, group in by_form.items() if len(group) > 1 and form is not None]
    taken = {way.element for group in groups for way in group}
    runs: list[list[Way]] = []
    for way in alike:
        if way.element not in taken:
            if runs and _are_near(runs[-1][-1], way, index):
                runs[-1].append(way)
            else:
                runs.append([way])
    return groups + runs


def _form(url: str) -> object:
    """What like addresses share. Words at the top of a site share nothing."""
    parts = urlsplit(url)
    *folders, last = parts.path.strip("/").split("/")
    keys = tuple(sorted({key for key, _ in parse_qsl(parts.query)}))
    if keys:
        return re.sub(r"\d+", "9", parts.path), keys
    if folders:
        return re.sub(r"\d+", "9", folders[0]), len(folders)
    return re.sub(r"\d+", "9", last) if re.search(r"\d", last) else None


def _are_near(one: Way, other: Way, index: Index) -> bool:
    """With next to no text between them, or each in an item of the same list."""
    gap = index.spans.get(other.element, (0, 0))[0] - index.spans.get(one.element, (0, 0))[1]
    mine, theirs = lineage(one.element), lineage(other.element)
    apart = [(a, b) for a, b in zip(mine, theirs, strict=False) if a != b]
    in_items = len(apart) > 1 and (
        apart[-1][0].tag in ("li", "tr")
        or selectors.classes(apart[-1][0])[:1] == selectors.classes(apart[-1][1])[:1] != []
    )
    return (gap <= _NEAR and len(apart) <= 3) or in_items


def _support(group: list[Way], index: Index) -> float:
    near = sum(_are_near(a, b, index) for a, b in pairwise(group)) / (len(group) - 1)
    alike = _form(group[0].request.url) is not None and len({_form(url) for url in _urls(group)}) == 1
    return _CLUE_WEIGHT * (near + alike + _enumerates([way.text for way in group]))


def _enumerates(labels: Sequence[str]) -> float:
    """The share of labels that follow their neighbour: `Volume 8`, `Volume 7`, or `A`, `B`."""

    def counts(label: str) -> list[int]:
        return [ord(label.lower()[0])] if len(label) == 1 else [int(n) for n in re.findall(r"\d{1,9}", label)]

    steps = [{b - a for a, b in zip(counts(x), counts(y), strict=False)} for x, y in pairwise(labels)]
    return max(sum(step in each for each in steps) for step in (1, -1)) / len(steps)


def pattern_of(urls: Sequence[str]) -> str:
    """For addresses of one host, depth and set of keys."""
    split = [urlsplit(url) for url in urls]
    levels = zip(*(each.path.split("/") for each in split), strict=True)
    path = "/".join(level[0] if len(set(level)) == 1 and not level[0].isdigit() else "*" for level in levels)
    keys = sorted({key for key, _ in parse_qsl(split[0].query)})
    return f"{split[0].netloc}{path}{'?' if keys else ''}{'&'.join(f'{key}=*' for key in keys)}"


def fits(url: str, pattern: str) -> bool:
    given, wanted = urlsplit(url), urlsplit(f"//{pattern}")
    mine, theirs = ([each.netloc, *each.path.split("/")] for each in (given, wanted))
    values = dict(parse_qsl(given.query))
    return (
        len(mine) == len(theirs)
        and all(b in (a, "*") for a, b in zip(mine, theirs, strict=True))
        and all(key in values and value in (values[key], "*") for key, value in parse_qsl(wanted.query))
    )


def learn_collection(chosen: Sequence[Way], ways: Sequence[Way], page: Page) -> Collection:
    """A rule for the chosen links and those that the site will add, with exceptions to make it exact."""
    scope, urls = Scope.of_page(page.tree, page.url), _urls(chosen)
    by_shape: dict[object, list[str]] = defaultdict(list)
    for url in urls:
        parts = urlsplit(url)
        by_shape[
            parts.netloc, parts.path.count("/"), *sorted({key for key, _ in parse_qsl(parts.query)})
        ].append(url)
    patterns = tuple(pattern_of(each) for each in by_shape.values())
    kinds = Counter(selectors.tag_path(way.element, scope) for way in chosen)
    usual = [
        way.element
        for way in chosen
        if selectors.tag_path(way.element, scope) == max(kinds, key=kinds.__getitem__)
    ]
    wanted = set(urls)
    twins = {
        (way.element,)
        for way in ways
        if way.request.url in wanted or not any(fits(way.request.url, p) for p in patterns)
    }
    place = place_of_all([(each,) for each in usual], usual, set(twins), Reading(attribute="href"), scope)
    rule = Collection(title=title_of(chosen), place=place, patterns=patterns)
    found = collect(rule, ways, page)
    known = set(found)
    exceptions = {"also": [u for u in urls if u not in known], "skip": [u for u in found if u not in wanted]}
    return rule.model_copy(update={name: tuple(each) for name, each in exceptions.items()})


def title_of(group: Sequence[Way]) -> str:
    return ", ".join(way.text[:30] for way in group[:3]) + (", …" if len(group) > 3 else "")


def collect(rule: Collection, ways: Sequence[Way], page: Page) -> list[str]:
    found = find(rule.place, Scope.of_page(page.tree, page.url))
    spots, also, skip = set(found.spots if found else ()), set(rule.also), set(rule.skip)

    def belongs(way: Way) -> bool:
        url = way.request.url
        is_like = not rule.patterns or any(fits(url, pattern) for pattern in rule.patterns)
        return url in also or ((way.element,) in spots and is_like and url not in skip)

    return _urls(list(filter(belongs, links_among(ways, page))))


def links_without_pictures(
    rule: Collection,
    urls: Sequence[str],
    ways: Sequence[Way],
    page: Page,
    records: Sequence[Record],
    was_pictured: bool,
) -> list[str] | None:
    """If the collected links are records' pictures, the links that lead to the pages of records without one.

    None if they are not pictures. Where there are no links to judge by, `was_pictured` decides.
    """
    links, collected = links_among(ways, page), set(urls)
    scope = Scope.of_page(page.tree, page.url)
    found = find(rule.place, scope)
    spots = set(found.spots if found else ())
    own = [way for way in links if (way.element,) in spots and way.request.url in collected]
    if not (all(not way.element.text.strip() for way in own) if own else was_pictured):
        return None
    skip = set(rule.skip) | collected
    like = [
        way
        for way in links
        if way.request.url not in skip and any(fits(way.request.url, pattern) for pattern in rule.patterns)
    ]
    # A title leads where its picture does, so the other titles show the way for the other records.
    titles = {selectors.tag_path(way.element, scope) for way in links if way.request.url in collected}
    if more := _urls([way for way in like if selectors.tag_path(way.element, scope) in titles]):
        return more
    by_link = {without_session(way.request.url): way.request.url for way in like}
    reached = set(map(without_session, collected))
    others = (record.links for record in records if reached.isdisjoint(record.links))
    return [url for each in others if (url := next(filter(None, map(by_link.get, each)), None))]
