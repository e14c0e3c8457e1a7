"""Everything that repeats on a page, and which of it is the page's records."""

from collections import Counter
from collections.abc import Iterator

from turbohtml import Element, Node

from harvest.records import siblings
from harvest.records.furniture import without_furniture
from harvest.records.model import Shape
from harvest.records.nesting import encloses, is_grouping
from harvest.records.repeat import Path, Repeat
from harvest.records.siblings import Item, Run, likeness, parts_of, sample, usual_parts

_NEVER = frozenset(
    {siblings.TEXT, siblings.HEADING, "br", "hr", "img", "th", "thead", "tfoot", "label", "button"}
)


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
            if encloses(outer, best) and not is_grouping(outer, best):
                best = outer
        for inner in sorted(repeats, key=lambda each: len(each.path)):
            if encloses(best, inner) and is_grouping(best, inner):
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
            repeat = Repeat(path, tag, without_furniture(siblings.between(runs, kind)))
        elif tag not in _NEVER and (count > 1 or (tag == "tr" and kind != "tr.1")):
            parts = usual_parts(members[kind])
            followers = siblings.followers_of(runs, kind)
            if followers is not None and (tag != "td" or _are_cards(members[kind], parts)):
                leaders = {node for node in members[kind] if _fits(node, parts)}
                items = without_furniture(siblings.cut(runs, leaders, followers))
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
        return Repeat(path, tag, without_furniture(siblings.between(runs, tag), lone=True))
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
    items = without_furniture(
        siblings.cut(runs, leaders, followers), lone=not name or tag == "li", parts=parts
    )
    return Repeat(path, shape.tag, items, followers, parts)
