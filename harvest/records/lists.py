"""Everything that repeats on a page, and which of it is the page's records."""

import re
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean, median

from turbohtml import Element, Node

from harvest.pager_words import is_pager
from harvest.records import siblings
from harvest.records.model import Shape
from harvest.records.siblings import Item, Run, likeness, parts_of, sample, usual_parts
from harvest.records.stated import is_remark
from harvest.records.text import is_margin, text_of

type Path = tuple[str, ...]

_NEVER = frozenset(
    {siblings.TEXT, siblings.HEADING, "br", "hr", "img", "th", "thead", "tfoot", "label", "button"}
)
_ADVERT = re.compile(
    r"\W*(?:our )?(?:sponsor(?:s|ed)?(?: links?)?|advert(?:isement)?s?|ads?|anzeige|реклама)\W*", re.I
)
_ENTRIES = (
    "select, textarea, input:not([type=checkbox], [type=submit], [type=image], [type=button]), label input"
)


@dataclass
class Repeat:
    path: Path
    tag: str
    items: list[Item]
    followers: tuple[str, ...] = ()
    parts: frozenset[str] = field(default_factory=frozenset)

    @cached_property
    def pieces(self) -> list[list[str]]:
        """The strings of some of its items."""
        return [[text for node in item for text in _strings(node)] for item in sample(self.items)]

    @cached_property
    def size(self) -> float:
        return fmean(sum(map(len, texts)) for texts in self.pieces) * len(self.items)

    @cached_property
    def digest(self) -> int:
        return zlib.crc32(repr(self.pieces).encode())

    @cached_property
    def in_margin(self) -> bool:
        for element in self.items[0][0].ancestors:
            if not isinstance(element, Element) or element.matches("body, main, [role=main]"):
                break
            if is_margin(element) and not element.select_one("main, h1, [role=main]"):
                return True
        return False

    def share_with(self, selector: str) -> float:
        some = sample(self.items)
        return fmean(any(_has(node, selector) for node in item) for item in some)

    @cached_property
    def is_menu(self) -> bool:
        """Whether its items are a link and little else."""
        linked = sum(
            len("".join(link.stripped_strings))
            for item in sample(self.items)
            for node in item
            if isinstance(node, Element)
            for link in node.iter_elements("a", include_self=True)
        )
        size = sum(len(text) for texts in self.pieces for text in texts)
        return linked > 0.7 * size and median(map(len, self.pieces)) < 3

    @cached_property
    def score(self) -> float:
        """Many items, each of several strings that differ from those of the others."""
        uses = Counter(text for texts in self.pieces for text in set(texts))
        worth = fmean(
            min(sum(len(text) / uses[text] ** 0.5 for text in texts), 300) ** 0.6 * min(len(texts) + 1, 6)
            for texts in self.pieces
        )
        doubts = (
            (self.in_margin, 0.05),
            (self.is_menu, 0.3),
            (self.share_with(_ENTRIES) > 0.5, 0.25),
            (self.tag == "br", 0.4),
            (len(self.items) == 2 and self.tag not in ("tr", "li", "article"), 0.5),
        )
        for doubted, factor in doubts:
            worth *= factor if doubted else 1
        return float(worth * len(self.items))


def _strings(node: Node) -> Iterator[str]:
    return node.stripped_strings if isinstance(node, Element) else iter([node.text.strip()])


def _has(node: Node, selector: str) -> bool:
    return isinstance(node, Element) and (node.matches(selector) or node.select_one(selector) is not None)


class Lists:
    """Parents reached by the same steps are read as one, so that grouped tables and grids make one list."""

    def __init__(self, body: Element) -> None:
        self._runs: dict[Path, list[Run]] = {}
        self.repeats: list[Repeat] = []
        pending: list[tuple[Path, list[Element]]] = [((), [body])]
        while pending:
            path, parents = pending.pop()
            runs = self._runs[path] = siblings.sort_children(parents)
            self.repeats += _repeats(path, runs)
            below: dict[str, list[Element]] = {}
            for kind, child in (pair for run in runs for pair in run):
                if isinstance(child, Element) and _may_hold_records(child):
                    below.setdefault(_step(kind, child), []).append(child)
            pending += [((*path, step), children) for step, children in reversed(below.items())]

    def best(self, shown: int | None, furniture: frozenset[int] = frozenset()) -> Repeat | None:
        """`shown` is the number of records that the page says it holds."""
        repeats = [each for each in self.repeats if each.digest not in furniture]
        best = max(
            repeats, key=lambda each: each.score * (4 if len(each.items) == shown else 1), default=None
        )
        if best is None or len(best.items) == shown:
            return best
        for outer in sorted(repeats, key=lambda each: -len(each.path)):
            if _encloses(outer, best) and not _is_grouping(outer, best):
                best = outer
        for inner in sorted(repeats, key=lambda each: len(each.path)):
            if _encloses(best, inner) and _is_grouping(best, inner):
                best = inner
        return best

    def like(self, shape: Shape) -> Repeat | None:
        """The records at the shape's place or, if the page is wrapped differently, at one that ends alike."""
        paths = [shape.path] if shape.path in self._runs else []
        if not paths and (shape.parts or "." in "".join(shape.path[-2:])):
            paths = [path for path in self._runs if path[-2:] == shape.path[-2:]]
        found = (_matching(path, self._runs[path], shape) for path in paths)
        fitting = [each for each in found if each.items and (each.path == shape.path or not each.in_margin)]
        return max(fitting, key=lambda each: len(each.items), default=None)


def _may_hold_records(element: Element) -> bool:
    return element.tag not in ("a", "label", "button") and next(element.iter_elements(), None) is not None


def _step(kind: str, element: Element) -> str:
    name = element.attr("id") or ""
    if name.isalpha() and element.tag != "tr":
        return f"{element.tag}.#{name}"
    return siblings.step_of(element) if element.tag in ("tr", "tbody") else kind


def _repeats(path: Path, runs: list[Run]) -> Iterator[Repeat]:
    members: dict[str, list[Node]] = {}
    for kind, node in (pair for run in runs for pair in run):
        members.setdefault(kind, []).append(node)
    most: Counter[str] = Counter()
    for run in runs:
        most |= Counter(kind for kind, _ in run)
    for kind, count in most.most_common(siblings.SAMPLE):
        tag = kind.partition(".")[0]
        repeat = None
        if tag in ("hr", "br") and count > (tag == "br"):
            repeat = Repeat(path, tag, _without_furniture(siblings.between(runs, kind)))
        elif tag not in _NEVER and (count > 1 or (tag == "tr" and kind != "tr.1")):
            parts = usual_parts(members[kind])
            followers = siblings.followers_of(runs, kind)
            if followers is not None and (tag != "td" or _are_cards(members[kind], parts)):
                leaders = {node for node in members[kind] if _fits(node, parts)}
                items = _without_furniture(siblings.cut(runs, leaders, followers))
                repeat = Repeat(path, kind, items, followers, parts)
        if repeat and len(repeat.items) > (0 if tag == "tr" and _is_headed(repeat.items) else 1):
            yield repeat


def _is_headed(items: list[Item]) -> bool:
    row = items[0][0] if items else None
    table = row.closest("table") if isinstance(row, Element) else None
    return table is not None and table.select_one("th + th") is not None


def _are_cards(cells: list[Node], parts: frozenset[str]) -> bool:
    """Whether a table lays out one record in each cell."""
    some = sample(cells)
    return len(parts) > 1 and all(likeness(parts_of(cell), parts) > 0.5 for cell in some)


def _fits(node: Node, parts: frozenset[str]) -> bool:
    return (
        len(parts) < 3
        or (isinstance(node, Element) and node.tag == "tr")
        or 4 * len(parts_of(node) & parts) >= len(parts)
    )


def _matching(path: Path, runs: list[Run], shape: Shape) -> Repeat:
    tag, _, name = shape.tag.partition(".")
    parts = frozenset(shape.parts)
    if tag in ("hr", "br"):
        return Repeat(path, tag, _without_furniture(siblings.between(runs, tag), lone=True))
    nodes = [
        (k, n)
        for run in runs
        for k, n in run
        if isinstance(n, Element) and n.tag == tag and k != siblings.HEADING
    ]
    kinds = Counter(kind for kind, _ in nodes)
    if tag == "tr":
        # A query may choose other columns.
        wide = [kind for kind in kinds if kind not in shape.followers and (kind != "tr.1" or name == "1")]
        chosen = {shape.tag} & set(wide) or set(
            sorted(wide, key=lambda kind: (kinds[kind], int(kind[3:])))[-1:]
        )
    else:
        chosen = {
            kind
            for kind, node in nodes
            if kind == shape.tag
            or name in siblings.classes_of(node)
            or (kind not in shape.followers and len(parts) > 1 and likeness(parts_of(node), parts) >= 0.7)
        }
    leaders: set[Node] = {node for kind, node in nodes if kind in chosen and _fits(node, parts)}
    followers = tuple(
        {*shape.followers, *(f for kind in chosen for f in siblings.followers_of(runs, kind) or ())}
    )
    items = _without_furniture(
        siblings.cut(runs, leaders, followers), lone=not name or tag == "li", parts=parts
    )
    return Repeat(path, shape.tag, items, followers, parts)


def _without_furniture(
    items: list[Item], lone: bool = False, parts: frozenset[str] | None = None
) -> list[Item]:
    """Drop adverts, and the counts, pagers and column names that are marked up like the records around them."""
    items = [
        item
        for item in items
        if len(text := item[0].text) > 60 or len(item) > 1 or not _ADVERT.fullmatch(text)
    ]
    usual = parts if parts is not None else usual_parts([item[0] for item in items])
    # Records may themselves read like remarks ("3 items"); then those in the middle do too.
    trusted = len(items) > 4 and not lone and all(is_remark(text_of(item)) for item in items[2:-2][:3])

    def is_furniture(item: Item) -> bool:
        text = text_of(item)
        if any(_has(node, "a, button, input") for node in item) and is_pager(text):
            return True
        is_record = (
            len(usual) > 1 and likeness(parts_of(item[0]), usual) > 0.6 and len(list(_strings(item[0]))) > 1
        )
        return not text or (not trusted and not is_record and is_remark(text))

    edges = {*range(len(items))[:3], *range(len(items))[-3:]}
    items = [item for place, item in enumerate(items) if place not in edges or not is_furniture(item)]
    return [item for item in items if not _names_columns(item, items)] if len(items) > 0 else items


def _names_columns(item: Item, items: list[Item]) -> bool:
    """Whether it is a first row of bold or digit-free cells above rows that are not, or a copy of one."""
    row, top = item[0], items[0][0]
    if (
        not isinstance(row, Element)
        or row.tag not in ("tr", "div", "li")
        or (row is not top and row.text != top.text)
    ):
        return False
    if re.search(r"(?<![a-z])(?:t?head|header|heading)s?(?![a-z])", row.attr("class") or "", re.I):
        return row.attr("class") != getattr(items[-1][0], "attr", str)("class")
    if row.tag != "tr" or re.search(r"\d", row.text) or row.closest("table:has(th + th)"):
        return False
    rest = [each[0] for each in items[1:6]]
    return (_is_bold(row) and not any(map(_is_bold, rest))) or (
        len(rest) > 1 and any(all(_has_digit(each, column) for each in rest) for column in range(len(row)))
    )


def _is_bold(row: Node) -> bool:
    bold = "".join(text for each in row.select("b, strong") for text in each.stripped_strings)
    return len(row.select("td")) > 1 and bold == "".join(row.stripped_strings)


def _has_digit(row: Node, column: int) -> bool:
    return any(re.search(r"\d", cell.text) for cell in siblings.cells_of(row)[column : column + 1])


def _holders(outer: Repeat, inner: Repeat) -> Counter[int]:
    """How many of `inner`'s items each of `outer`'s holds."""
    places = {node: place for place, item in enumerate(outer.items) for node in item}
    found = (
        next((places[n] for n in (item[0], *item[0].ancestors) if n in places), -1) for item in inner.items
    )
    return Counter(place for place in found if place >= 0)


def _encloses(outer: Repeat, inner: Repeat) -> bool:
    if inner.path[: len(outer.path)] != outer.path or len(inner.items) <= len(outer.items):
        return False
    held = _holders(outer, inner)
    return len(held) > 1 and 2 * len(held) > len(outer.items) and held.total() > 0.9 * len(inner.items)


def _is_grouping(outer: Repeat, inner: Repeat) -> bool:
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
