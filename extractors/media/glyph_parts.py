"""The part of a `/.pared/` address that names some glyphs of a font: the gaps between their code points."""

import re
from itertools import accumulate, pairwise

GLYPHS = "glyphs-"
LONGEST = 200
_GAPS = re.compile(rf"{GLYPHS}([0-9a-f]{{1,6}}(?:\.[0-9a-f]{{1,6}})*)")


def glyph_part(points: set[int]) -> str | None:
    """None if they are too many for an address."""
    part = GLYPHS + ".".join(f"{after - before:x}" for before, after in pairwise([0, *sorted(points)]))
    return part if len(part) <= LONGEST else None


def glyphs_in(part: str) -> frozenset[int] | None:
    """None if the part is of another kind."""
    found = _GAPS.fullmatch(part)
    return frozenset(accumulate(int(gap, 16) for gap in found[1].split("."))) if found else None
