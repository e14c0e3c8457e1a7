"""A PDF page's characters, with superscripts and subscripts written as such."""

import ctypes
import math
from itertools import groupby
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from extractors.dom.superscripts import Shift

_LONGEST_SHIFT = 20


class _Place(NamedTuple):
    x: float
    y: float
    size: float


def letters_of(text: pdfium.PdfTextPage, count: int) -> list[str]:
    """A string for each of PDFium's first `count` characters. A shifted run is all in that of its first."""
    letters = [chr(min(raw.FPDFText_GetUnicode(text, at), 0x10FFFF)) for at in range(count)]
    shifts: list[tuple[Shift | None, int]] = []
    base, previous = None, 0
    for at in (at for at, letter in enumerate(letters) if not letter.isspace()):
        place = _place(text, at)
        shift = base and _shift(base, place)
        is_back = shifts and shifts[-1][0] and base and abs(place.y - base.y) < base.size / 10
        if (shift or is_back) and "\n" in letters[previous:at]:
            # PDFium ends a line wherever the baseline moves.
            has_gap = (
                text.get_charbox(at, loose=True)[0] - text.get_charbox(previous, loose=True)[2]
                > place.size / 6
            )
            letters[previous + 1 : at] = [" " * has_gap, *[""] * (at - previous - 2)]
        shifts.append((shift, at))
        base, previous = base if shift else place, at
    for shift, members in groupby(shifts, key=lambda each: each[0]):
        if shift and len(run := [at for _, at in members]) <= _LONGEST_SHIFT:
            start, end = run[0], run[-1] + 1
            letters[start:end] = [shift.written("".join(letters[start:end])), *[""] * (end - start - 1)]
    return letters


def font_size(text: pdfium.PdfTextPage, at: int) -> float:
    """Many files set every font at one point, and scale it with the text's matrix."""
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(text, at, matrix)
    return abs(float(raw.FPDFText_GetFontSize(text, at))) * math.hypot(matrix.c, matrix.d)


def _place(text: pdfium.PdfTextPage, at: int) -> _Place:
    x, y = ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetCharOrigin(text, at, x, y)
    return _Place(x.value, y.value, font_size(text, at))


def _shift(base: _Place, place: _Place) -> Shift | None:
    """`base` is the last character that stood on the line."""
    rise = place.y - base.y
    is_near = 0 < place.x - base.x < _LONGEST_SHIFT / 3 * base.size
    if is_near and 0.45 < place.size / (base.size or 1) < 0.9 and 0.1 < abs(rise) / base.size < 0.7:
        return Shift.RAISED if rise > 0 else Shift.LOWERED
    return None
