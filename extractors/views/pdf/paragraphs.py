"""Joins the lines of a PDF's page into paragraphs, which can then wrap on a narrow screen.

Lines stay in the file's own order, which is the reading order in nearly all files, also across columns.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

HYPHEN = "\x02"
"""PDFium's mark for a hyphen that splits a word at the end of a line."""
CELL_GAP = "\u2003"
"""Stands for a wide gap within a line, as between the cells of a table."""
HEADING_SIZE = 1.15
LONGEST_HEADING = 200
_LIST_ITEM = re.compile(r"[•◦▪‣●■□–*-]\s|\(?(\d{1,2}|[a-z])[.)]\s")
_LEADER = re.compile(r"(?: ?\.){5,} ?")
"""The row of dots before a page number in a table of contents."""
_UNSPACED = re.compile(r"[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]{2}")


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    left: float
    right: float
    baseline: float
    """It grows downwards."""
    size: float


@dataclass(frozen=True, slots=True)
class Paragraph:
    text: str
    """Line breaks that mean something, as in an address or a table, are kept."""
    is_heading: bool = False


def paragraphs(lines: Sequence[Line]) -> list[Paragraph]:
    lines = _whole_lines(lines)
    usual = _commonest(lines, lambda line: round(line.size, 1))
    column = _commonest(lines, lambda line: round(line.right - line.left, -1))
    spacing, groups = _line_spacing(lines), list[list[Line]]()
    for line in lines:
        if groups and _continues(groups[-1][-1], line, spacing):
            groups[-1].append(line)
        else:
            groups.append([line])
    texts = (_joined(group, column) for group in groups)
    return [
        Paragraph(text, group[0].size > HEADING_SIZE * usual and len(text) <= LONGEST_HEADING)
        for group, text in zip(groups, texts, strict=True)
    ]


def _whole_lines(pieces: Sequence[Line]) -> list[Line]:
    """PDFium also ends a line at each superscript and subscript."""
    lines: list[Line] = []
    for piece in pieces:
        piece = replace(piece, text=_LEADER.sub(CELL_GAP, piece.text))
        last = lines[-1] if lines else None
        if last is None or abs(piece.baseline - last.baseline) > 0.6 * max(last.size, piece.size):
            lines.append(piece)
            continue
        gap = piece.left - last.right
        between = CELL_GAP if gap > 1.5 * last.size else " " if abs(gap) > last.size / 5 else ""
        lines[-1] = replace(
            max(last, piece, key=lambda line: line.size),
            text=last.text + between + piece.text,
            left=min(last.left, piece.left),
            right=max(last.right, piece.right),
        )
    return lines


def _commonest(lines: Sequence[Line], measure: Callable[[Line], float]) -> float:
    """The measure that most of the text has."""
    letters: Counter[float] = Counter()
    for line in lines:
        letters[measure(line)] += len(line.text)
    return max(letters, key=letters.__getitem__, default=0)


def _line_spacing(lines: Sequence[Line]) -> float:
    """The commonest step from one line to the next, in font sizes. Drafts are often double-spaced."""
    steps = Counter(
        round((below.baseline - above.baseline) / above.size, 1)
        for above, below in pairwise(lines)
        if 0.8 * above.size < below.baseline - above.baseline < 2.6 * above.size
    )
    return max(sorted(steps), key=steps.__getitem__, default=1.2)


def _continues(above: Line, below: Line, spacing: float) -> bool:
    is_alike = 0.9 < below.size / above.size < 1.1
    is_near = 0 < (below.baseline - above.baseline) / above.size < spacing + 0.2
    return above.text.endswith(HYPHEN) or (is_alike and is_near)


def _joined(lines: list[Line], column: float) -> str:
    width = max(column, max(line.right for line in lines) - min(line.left for line in lines))
    pieces = [lines[0].text]
    for above, below in pairwise(lines):
        pieces += _separator(above, below, width), below.text
    return "".join(pieces).replace(HYPHEN, "")


def _separator(above: Line, below: Line, width: float) -> str:
    if above.text.endswith(HYPHEN):
        return "" if below.text[0].islower() else "-"
    if CELL_GAP in above.text + below.text or _LIST_ITEM.match(below.text):
        return "\n"
    is_unspaced = _UNSPACED.fullmatch(above.text[-1] + below.text[0])
    letters = 1 if is_unspaced else len(below.text.partition(" ")[0]) + 1
    # A line that had room for the next word was ended on purpose. An indent takes up some of that room.
    needed = letters * (below.right - below.left) / len(below.text) + 3 * above.size
    if width - (above.right - above.left) > needed:
        return "\n"
    return "" if is_unspaced else " "
