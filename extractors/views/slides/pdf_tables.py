"""Finds the tables among a PDF's lines. A file draws a table row by row, but text column by column."""

from itertools import groupby

from extractors.views.maps.geometry import Rect, around
from extractors.views.slides.deck import Piece

type _Row = list[Piece]


def split_tables(lines: list[Piece]) -> tuple[list[Piece], list[Piece]]:
    """Each table as one piece, and the lines that are in none. `lines` are in the file's order."""
    tables, in_tables = [], set()
    cells = _cells(lines)
    for has_columns, group in groupby(_rows([cell for cell, _ in cells]), key=lambda row: len(row) > 1):
        rows = list(group)
        if has_columns and len(rows) > 1 and (table := _table(rows)):
            tables.append(table)
            in_tables |= {id(cell) for row in rows for cell in row}
    return tables, [line for cell, members in cells if id(cell) not in in_tables for line in members]


def _cells(lines: list[Piece]) -> list[tuple[Piece, list[Piece]]]:
    """Lines that follow one another closely, in the file and on the page, are one cell."""
    cells: list[tuple[Piece, list[Piece]]] = []
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        box, (cell, members) = line.box, cells[-1] if cells else (line, [])
        is_under = (
            _overlap(box, cell.box) > 0 and -box.height / 2 < box.top - cell.box.bottom < box.height / 2
        )
        # A line with a neighbour at its own height opens a row, whatever stands above it.
        opens_row = (
            following
            and following.box.left > box.right
            and following.box.top > cell.box.bottom - box.height / 2
        )
        if members and is_under and not opens_row:
            cell.text, cell.box = f"{cell.text} {line.text}", around((cell.box, box)) or box
            members.append(line)
        else:
            cells.append((Piece(box, line.text), [line]))
    return cells


def _rows(cells: list[Piece]) -> list[_Row]:
    rows: list[_Row] = []
    for cell in cells:
        last = rows[-1][-1].box if rows else None
        if last and cell.box.left > last.right and cell.box.top < last.bottom and last.top < cell.box.bottom:
            rows[-1].append(cell)
        else:
            rows.append([cell])
    return rows


def _table(rows: list[_Row]) -> Piece | None:
    """The fullest row gives the columns. None if a row's cells do not each fall into one of their own."""
    columns = [cell.box for cell in max(rows, key=len)]
    lines = []
    for row in rows:
        texts = [""] * len(columns)
        for cell in row:
            overlaps = [_overlap(cell.box, column) for column in columns]
            if texts[at := overlaps.index(max(overlaps))]:
                return None
            texts[at] = cell.text
        lines.append("\t".join(texts))
    return Piece(around(cell.box for row in rows for cell in row) or columns[0], "\n".join(lines))


def _overlap(one: Rect, other: Rect) -> float:
    """Across the page. It is negative by the width of a gap."""
    return min(one.right, other.right) - max(one.left, other.left)
