"""Cuts a range of atoms into blocks. It sees only parts with boxes and weights, however they were found.

Each step makes the best cut that any block offers. A cut lies between siblings, so that blocks are
rectangles, and is the better the stronger its separator is and the more there is on either side.
"""

import math
from dataclasses import dataclass
from itertools import accumulate, pairwise

from extractors.maps.geometry import Rect, around
from extractors.maps.parts import Part, Parts, Role

FEWEST, USUAL, MOST = 4, 8, 12
LARGE_TEXT, MANY_PICTURES, CAPTION = 6000, 10, 60
_FRAME = (Role.HEADER, Role.NAVIGATION, Role.FOOTER)
_SLIGHT = 45


@dataclass(slots=True)
class Block:
    start: int
    end: int
    parts: list[Part]
    """Those that give it its place. Scraps beside them, such as a skip link, are only in its range."""
    role: Role | None = None

    @property
    def box(self) -> Rect:
        heaviest = max(part.weight for part in self.parts)
        box = around(part.box for part in self.parts if part.weight >= min(_SLIGHT, heaviest / 8))
        assert box
        return box


@dataclass(frozen=True, slots=True)
class _Cut:
    worth: float
    before: list[Part]
    after: list[Part]


def is_large(parts: Parts, start: int, end: int) -> bool:
    """Whether a block is worth a map of its own."""
    cover = parts.cover(start, end)
    if end - start < 2:
        return False
    return sum(part.size for part in cover) > LARGE_TEXT or _is_gallery(parts, start, end)


def _is_gallery(parts: Parts, start: int, end: int) -> bool:
    cover = parts.cover(start, end)
    pictures = sum(part.pictures for part in cover)
    if pictures < 2 or any(
        role in _FRAME for role in (parts.role_at(start, end), *(one.role for one in cover))
    ):
        return False
    return pictures >= MANY_PICTURES or sum(part.size for part in cover) <= CAPTION * pictures


def segment(parts: Parts, start: int, end: int) -> list[Block]:
    """Blocks whose ranges follow one another from `start` to `end`. None if nothing is in sight."""
    cover = [part for part in parts.cover(start, end) if part.weight]
    if not cover:
        return []
    total = sum(part.weight for part in cover)
    gallery = _is_gallery(parts, start, end) and sum(part.pictures for part in cover) <= MOST * MOST
    inside = parts.role_at(start, end)

    def best_cut(block: Block) -> _Cut | None:
        block.role = _role(parts, block) if inside is None else None
        cut = _best_cut(block.parts, total, gallery)
        if cut and block.role and block.role is not Role.MAIN:
            return _Cut(cut.worth * (0.4 if block.role is Role.SIDEBAR else 0.2), cut.before, cut.after)
        return cut

    blocks = [Block(start, end, cover)]
    cuts = [best_cut(blocks[0])]
    while len(blocks) < MOST:
        at = max(range(len(cuts)), key=lambda one: getattr(cuts[one], "worth", 0))
        cut, old = cuts[at], blocks[at]
        enough = 0 if len(blocks) < FEWEST else 0.3 if len(blocks) < USUAL else 0.45
        if cut is None or cut.worth <= enough:
            break
        middle = cut.after[0].start
        blocks[at : at + 1] = halves = [
            Block(old.start, middle, cut.before),
            Block(middle, old.end, cut.after),
        ]
        cuts[at : at + 1] = map(best_cut, halves)
    return blocks


def _role(parts: Parts, block: Block) -> Role | None:
    """That of what holds the block, or else of what makes up most of it."""
    if role := parts.role_at(block.parts[0].start, block.parts[-1].end):
        return role
    weights: dict[Role, float] = {}
    waiting = list(block.parts)
    while waiting:
        part = waiting.pop()
        if part.role in (None, Role.MAIN):
            waiting += part.children
        else:
            weights[part.role] = weights.get(part.role, 0) + part.weight
    if sum(weights.values()) < 0.6 * sum(part.weight for part in block.parts):
        return None
    return next(role for role in (Role.HEADER, Role.FOOTER, Role.SIDEBAR, Role.NAVIGATION) if role in weights)


def _best_cut(row: list[Part], total: float, gallery: bool) -> _Cut | None:
    """Looks among `row`, and on inside a part that has only scraps or its title beside it."""
    best: _Cut | None = None
    lead: list[Part] = []
    trail: list[Part] = []
    while row:
        if len(row) > 1 and _splits_a_form(row):
            return best
        sums = list(accumulate(part.weight for part in row))
        pictures = list(accumulate(part.pictures for part in row))
        found = (best.worth if best else 0.0, 0)
        for at, (before, after) in enumerate(pairwise(row), 1):
            left, right = sums[at - 1], sums[-1] - sums[at - 1]
            worth = _separation(before, after) * math.sqrt(2 * left * right / (left + right) / total)
            if min(left, right) < min(_SLIGHT, total / 20):
                worth *= 0.3
            worth += _landmark(before, after)
            if gallery and 0 < pictures[at - 1] < pictures[-1]:
                worth += 1 if after.pictures else 0.8
            found = max(found, (worth, at))
        if at := found[1]:
            best = _Cut(found[0], lead + row[:at], row[at:] + trail)
        main = max(range(len(row)), key=lambda one: row[one].weight)
        rest = sums[-1] - row[main].weight
        titles = sum(part.weight for part in row[:main] if part.heading and part.size < 200)
        if rest - titles > max(_SLIGHT * 2, row[main].weight / 8) or any(
            part.role and part is not row[main] for part in row
        ):
            break
        lead += [part for part in row[:main] if part.heading or part.weight > _SLIGHT]
        trail[:0] = [part for part in row[main + 1 :] if part.weight > _SLIGHT]
        row = [part for part in row[main].children if part.weight]
    return best


def _splits_a_form(row: list[Part]) -> bool:
    """A form can only be sent from one page. One that wraps most of a long page must be cut all the same."""
    form = row[0].element.closest("form")
    if form is None or form != row[-1].element.closest("form"):
        return False
    fields = form.select("input:not([type=hidden i], [type=submit i]), select, textarea")
    return bool(fields) and len(form.text.split()) < 150 + 60 * len(fields)


def _separation(before: Part, after: Part) -> float:
    """How plainly the page sets two neighbours apart; 1 is as much as two boxes are."""
    assert before.box and after.box
    if before.heading and before.size < 200 and not before.pictures and not before.children:
        return 0.15
    strength = 1.0 if before.children and after.children else 0.6
    if after.heading:
        strength += 0.9 - 0.1 * after.heading
    if after.ruled or after.element.tag in ("section", "article", "form", "table"):
        strength += 0.4
    if after.element.tag in ("li", "tr", "dd", "dt"):
        strength -= 0.2
    beside = after.box.left >= before.box.right - 2 or after.box.right <= before.box.left + 2
    if beside and after.box.top < before.box.bottom:
        return strength + 0.5 if min(before.box.height, after.box.height) > 450 else strength * 0.45
    return strength + max(0, min(0.4, (after.box.top - before.box.bottom - 16) / 100))


def _landmark(before: Part, after: Part) -> float:
    """A header or footer is worth its own block however small it is. Two menus together are one."""
    ends, begins = _edge_role(before, -1), _edge_role(after, 0)
    if ends == begins or not (ends or begins):
        return 0
    if min(before.weight, after.weight) < _SLIGHT and not (
        before.role if before.weight < after.weight else after.role
    ):
        return 0
    outermost = before.role in _FRAME or after.role in _FRAME or Role.SIDEBAR in (before.role, after.role)
    return 0.6 if outermost else 0.25


def _edge_role(part: Part, side: int) -> Role | None:
    while not part.role and (shown := [child for child in part.children if child.weight]):
        part = shown[side]
    return part.role
