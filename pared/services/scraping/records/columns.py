"""Aligning the records of a list, so that each part that repeats has a column."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from statistics import fmean
from typing import Any

from extractors.dom.siblings import similarity
from pared.services.scraping.records.column_names import name_for
from pared.services.scraping.records.labels import LEAST_RECORDS, Pieces, values_of
from pared.services.scraping.records.pieces import FOLDER, Piece, Role, Step
from pared.services.scraping.records.value_kinds import kind_of

MOST_COLUMNS = 40
RESERVED = ("text", "links", "source")
_COMMON, _ALIKE, _PARAGRAPH = 0.5, 0.4, 60

type Cells = dict[int, list[Piece]]
"""The pieces in one place, for each record that has any."""


@dataclass
class _Column:
    cells: Cells
    is_list: bool = False
    affix: str = ""
    """The words that stood around every value, such as "pages"."""

    @property
    def first(self) -> Piece:
        return next(iter(self.cells.values()))[0]

    @property
    def typical(self) -> Piece:
        """Its first piece, without the classes that only some have, such as `instock`."""
        classes = ({name for step in cell[0].path for name in step} for cell in self.cells.values())
        shared = set.intersection(*classes)
        path = tuple((step[0], *(name for name in step[1:] if name in shared)) for step in self.first.path)
        return self.first._replace(path=path)

    @property
    def texts(self) -> list[str]:
        return [piece.text for pieces in self.cells.values() for piece in pieces]

    @property
    def kind(self) -> str:
        kind, count = Counter(map(kind_of, self.texts[:50])).most_common(1)[0]
        return kind if count > 0.7 * len(self.texts[:50]) else ""

    def value(self, record: int) -> str | list[str]:
        texts = [piece.text for piece in self.cells[record]]
        return texts if self.is_list else " ".join(texts)


def columns_of(records: Sequence[Pieces]) -> list[dict[str, Any]]:
    """Each record's cells by their columns' names. A list that has only one column gives none."""
    values = values_of(_with_common_classes(records))
    places: dict[object, Cells] = defaultdict(lambda: defaultdict(list))
    for record, pieces in enumerate(values):
        for piece in pieces:
            place = piece.name.casefold().removesuffix("s") or (
                piece.path,
                piece.hint,
                piece.role is Role.PICTURE,
            )
            places[place][record].append(piece)
    columns = _merged([column for cells in places.values() for column in _divided(dict(cells))])
    columns = [_trimmed(each) for each in columns if not _is_template(each, len(records))]
    columns = _distinct(sorted(columns, key=lambda each: -len(each.cells))[:MOST_COLUMNS])
    columns.sort(key=lambda each: (each.first.role is Role.PICTURE, _position(each, values)))
    names = _names(columns) if len(columns) > 1 else {}
    return [
        {name: column.value(record) for name, column in names.items() if record in column.cells}
        for record in range(len(records))
    ]


def _with_common_classes(records: Sequence[Pieces]) -> list[Pieces]:
    """Leaves out the classes that say which record it is, such as `tag-python` beside `tag`."""
    uses = Counter(
        key
        for pieces in records
        for key in {(step[0], name) for piece in pieces for step in piece.path for name in step[1:]}
    )
    known: dict[Step, Step] = {}

    def plain(step: Step) -> Step:
        if step not in known:
            common = [name for name in step[1:] if uses[step[0], name] >= _COMMON * len(records)]
            known[step] = (step[0], *(common or [name for name in step[1:2] if name[0] != FOLDER]))
        return known[step]

    return [[piece._replace(path=tuple(map(plain, piece.path))) for piece in pieces] for pieces in records]


def _divided(cells: Cells) -> Iterator[_Column]:
    """Several pieces in one place are a list, or else different fields that are marked up alike."""
    counts = set(map(len, cells.values()))
    every = [piece for pieces in cells.values() for piece in pieces]
    kinds = {_broad_kind(piece.text) for piece in every}
    if counts == {1}:
        yield _Column(cells)
    elif every[0].name or _is_list(cells, every):
        yield _Column(cells, is_list=every[0].role is not Role.PROSE)
    elif len(counts) > 1 and len(kinds) > 1:
        for kind in sorted(kinds):
            some = {at: [p for p in pieces if _broad_kind(p.text) == kind] for at, pieces in cells.items()}
            yield from _divided({at: pieces for at, pieces in some.items() if pieces})
    elif len(counts) > 1 and fmean(len(piece.text) for piece in every) > _PARAGRAPH:
        yield _Column(cells)
    else:
        for place in range(max(counts)):
            yield _Column({at: [pieces[place]] for at, pieces in cells.items() if place < len(pieces)})


def _broad_kind(text: str) -> str:
    return kind_of(text).replace("year", "number")


def _is_list(cells: Cells, every: list[Piece]) -> bool:
    """The items of a list, such as tags, change places from one record to the next. Fields do not."""
    firsts = {pieces[0].text for pieces in cells.values() if len(pieces) > 1}
    later = {piece.text for pieces in cells.values() for piece in pieces[1:]}
    is_text = not any(kind_of(piece.text) for piece in every[:50])
    varies = len(set(map(len, cells.values()))) > 1
    return is_text and (bool(firsts & later) or (varies and every[0].role in (Role.LINK, Role.PICTURE)))


def _merged(columns: list[_Column]) -> list[_Column]:
    """Two columns that no record has both of are one field in two looks, if their markup is alike."""
    kept: list[_Column] = []
    for column in sorted(columns, key=lambda each: -len(each.cells))[: 5 * MOST_COLUMNS]:
        free = (each for each in kept if each.cells.keys().isdisjoint(column.cells))
        likeness, twin = max(
            ((_likeness(each, column), each) for each in free), key=lambda e: e[0], default=(0, None)
        )
        if twin and likeness >= _ALIKE:
            twin.cells |= column.cells
            twin.is_list |= column.is_list
        else:
            kept.append(column)
    return kept


def _likeness(one: _Column, other: _Column) -> float:
    mine, theirs = one.first, other.first
    sorts = {(piece.role is Role.PICTURE, piece.is_struck) for piece in (mine, theirs)}
    if mine.name or theirs.name or len(sorts) > 1:
        return 0
    parts = [frozenset(part for step in piece.path for part in step) for piece in (mine, theirs)]
    is_telling = bool(one.kind) or mine.role is Role.HEADING or mine.role is theirs.role is Role.PROSE
    agree = (one.kind, mine.role is Role.HEADING) == (other.kind, theirs.role is Role.HEADING)
    return similarity(*parts) + (_ALIKE * is_telling if agree else -_ALIKE)


def _is_template(column: _Column, records: int) -> bool:
    """One text in every record is, and so is one link's text in many. A badge that only some have is not."""
    is_everywhere = len(column.cells) == records or (
        column.first.role is Role.LINK and not column.first.name and 2 * len(column.cells) > records
    )
    values = {tuple(piece.text for piece in pieces) for pieces in column.cells.values()}
    return records >= LEAST_RECORDS and is_everywhere and len(values) == 1


def _trimmed(column: _Column) -> _Column:
    """Takes the same words from around every date or amount, as in "Published 3 May 2024"."""
    words = [text.split() for text in column.texts]
    if column.kind or column.first.role in (Role.HEADING, Role.LINK) or len(set(column.texts)) < 2:
        return column
    start, end = _shared_words(words), _shared_words([each[::-1] for each in words])
    while start or end:
        cores = {" ".join(each): " ".join(each[start : len(each) - end]) for each in words}
        if all(map(kind_of, cores.values())):
            cells = {
                at: [p._replace(text=cores[p.text]) for p in pieces] for at, pieces in column.cells.items()
            }
            return _Column(
                cells, column.is_list, " ".join(words[0][:start] or words[0][len(words[0]) - end :])
            )
        # The values may also share their own first or last word, as the dates of one year do.
        start, end = (start, end - 1) if end else (start - 1, 0)
    return column


def _shared_words(texts: list[list[str]]) -> int:
    return len(list(takewhile(lambda words: len(set(words)) == 1, zip(*texts, strict=False))))


def _distinct(columns: list[_Column]) -> list[_Column]:
    """Leaves out a column that only repeats a fuller one, as a page does for two sizes of screen."""
    kept: list[_Column] = []
    for column in columns:
        repeated = (
            all(at in each.cells and each.value(at) == column.value(at) for at in column.cells)
            for each in kept
        )
        kept += (
            [] if not column.first.name and len(column.cells) >= LEAST_RECORDS and any(repeated) else [column]
        )
    return kept


def _position(column: _Column, values: list[Pieces]) -> float:
    some = list(column.cells.items())[:20]
    return fmean(
        next(
            at
            for at, each in enumerate(values[record])
            if each.path == cell[0].path and cell[0].text in each.text
        )
        / len(values[record])
        for record, cell in some
    )


def _names(columns: list[_Column]) -> dict[str, _Column]:
    wanted = [name_for(each.typical, each.kind, each.affix, each.texts[:50]) for each in columns]
    if "title" not in wanted:
        unnamed = (
            at for at, name in enumerate(wanted) if not name and columns[at].first.role is not Role.PROSE
        )
        if (first := next(unnamed, None)) is not None and "name" not in wanted:
            wanted[first] = "title"
    named: dict[str, _Column] = {}
    for name, column in zip(wanted, columns, strict=True):
        stem, taken = name or "value", {*named, *RESERVED}
        free = (
            each for n in range(1, len(taken) + 2) if (each := stem if n == 1 else f"{stem} {n}") not in taken
        )
        named[next(free)] = column
    return named
