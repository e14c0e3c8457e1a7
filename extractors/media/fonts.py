"""The fonts that a page keeps: one of icons is cut to the glyphs in use, and one of text stays whole."""

import logging
import re
from io import BytesIO
from typing import Any

from extractors.data_uris import recode_uri
from extractors.media.font_names import ICONS

PRIVATE_USE = re.compile("[\ue000-\uf8ff\U000f0000-\U0010ffff]")
"""The characters to which icon fonts usually map their icons."""
SIGNATURES = (b"wOF2", b"wOFF", b"OTTO", b"true", b"\0\1\0\0")
LARGEST = 300_000
"""Bytes past which making a WOFF2 of a whole font takes longer than it saves."""
FEWEST_LETTERS, MANY_LETTERS = 20, 150
"""A face with many letters is for text even if it has more private code points: they hold its variants."""
WIDEST_LETTER_I = 0.72
"""Even a monospaced `i` is narrower than this many ems; an icon in its place is about square."""


def reduce_font(data: bytes, used: frozenset[int] | None) -> bytes | None:
    """A smaller WOFF2, or None to pass the font on.

    `used` holds the code points that the page draws in icon fonts. Ligatures of those are kept.
    """
    if not data.startswith(SIGNATURES) or (
        used is None and (data.startswith(b"wOF2") or len(data) > LARGEST)
    ):
        return None
    from fontTools.ttLib import TTFont

    logging.getLogger("fontTools").setLevel(logging.CRITICAL)
    try:
        font = TTFont(BytesIO(data), lazy=True, recalcBBoxes=False, recalcTimestamp=False)
        smaller = None if _is_text(font) else _subset(font, used)
    except Exception:  # fontTools meets a damaged table with whatever error its parser runs into
        return None
    return smaller if smaller and len(smaller) < len(data) else None


def reduce_embedded_font(uri: str, used: frozenset[int] | None) -> str:
    """Applies `reduce_font` to a font in a `data:` URI."""
    return recode_uri(
        uri, lambda data: None if (font := reduce_font(data, used)) is None else (font, "font/woff2")
    )


def _is_text(font: Any) -> bool:
    glyphs: dict[int, str] = font.getBestCmap() or {}
    letters = [point for point in glyphs if chr(point).isalpha()]
    if "MATH" in font:
        return True  # It builds large signs from glyphs that no character names.
    if len(letters) < FEWEST_LETTERS:
        return False
    if len(letters) <= min(MANY_LETTERS, len(PRIVATE_USE.findall("".join(map(chr, glyphs))))):
        return False
    if "name" in font and ICONS.search(font["name"].getBestFamilyName() or ""):
        return False

    narrow = [font["hmtx"][glyphs[ord(letter)]][0] for letter in "ilI" if ord(letter) in glyphs]
    if not narrow:
        return max(letters) >= 0x80
    return bool(0 < min(narrow) < WIDEST_LETTER_I * font["head"].unitsPerEm)


def _subset(font: Any, used: frozenset[int] | None) -> bytes | None:
    from fontTools import subset

    if used is not None and font.getBestCmap():
        subsetter = subset.Subsetter(subset.Options(layout_features=["*"], hinting=False, name_IDs=[1]))
        subsetter.populate(unicodes=used | {ord(" ")})
        subsetter.subset(font)
    font.flavor, font.flavorData = "woff2", None
    out = BytesIO()
    font.save(out)
    return out.getvalue()
