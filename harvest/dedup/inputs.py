"""Files to deduplicate, as people save them: what format each is in, and its rows."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import IO, Any

import turbohtml
import webencodings
from turbohtml.detect import EncodingDetector

from harvest.export import Format
from harvest.records.data import json_listing

LARGEST_WHOLE = 32_000_000
LONGEST_LINE = 16_000_000
SAMPLE = 2000

type Row = dict[str, Any]


class DedupError(Exception):
    """Its message is for the user."""


@dataclass
class Table:
    """A JSON Lines or CSV file, with its first rows read ahead."""

    rows: Iterator[tuple[Row, str]]
    """Each with its line, if that is JSON."""
    columns: list[str] = field(default_factory=list)
    """This and the rest are of a CSV file."""
    headings: list[str] = field(default_factory=list)
    delimiter: str = ","
    above: list[list[str]] = field(default_factory=list)
    """Titles over the headings."""
    marked: bool = False
    """Whether its UTF-8 copy needs a byte order mark: it had one, or was in a legacy encoding."""

    def __post_init__(self) -> None:
        ahead = list(islice(self.rows, SAMPLE))
        self.sample = [row for row, _ in ahead]
        self.rows = chain(ahead, self.rows)


@dataclass
class Input:
    name: str
    file: IO[bytes]
    """It must be seekable."""

    def __post_init__(self) -> None:
        self._head = self.file.read(4096)
        self.file.seek(0)
        text = self._head.decode(json.detect_encoding(self._head), "ignore").lstrip()
        if "\0" in text or self._head.startswith((b"\x1f\x8b", b"PK\x03\x04", b"%PDF")):
            raise DedupError(f"{self.name} is not HTML, JSON Lines or CSV; unpack it, or save it as CSV")
        named = Format.CSV if self.name.lower().endswith(".tsv") else Format.of(self.name)
        seen = Format.HTML if text.startswith("<") else Format.JSONL if text[:1] in "{[" else Format.CSV
        self.format = named or seen
        if self.format is Format.XML:
            raise DedupError(f"{self.name} is XML; dedup reads HTML, JSON Lines and CSV")
        self._start = text[:1]
        self._is_document = bool(re.match(r"\{\s*\n|\[\s*[{\n]", text)) or (
            self.name.lower().endswith(".json") and self._start == "["
        )

    def text(self, size: int) -> Iterator[str]:
        """A page in pieces, with plain line ends."""
        encoding = turbohtml.parse(self.file.read(size), detect_encoding=True).encoding
        self.file.seek(0)
        text = io.TextIOWrapper(self.file, _codec(encoding), "replace")
        piece = text.read(size).removeprefix("\ufeff")
        while piece:
            yield piece
            piece = text.read(size)

    def table(self) -> Table:
        return self._csv() if self.format is Format.CSV else Table(self._json())

    def _array(self) -> list[Any] | None:
        data = self.file.read(LARGEST_WHOLE + 1)
        if len(data) > LARGEST_WHOLE and self._start == "[":
            raise DedupError(
                f"{self.name} is a JSON array of more than {LARGEST_WHOLE // 1_000_000} MB; use JSON Lines"
            )
        try:
            whole = json.loads(data)
        except (ValueError, RecursionError):
            return None
        return (
            whole
            if isinstance(whole, list)
            else [record.fields for record in json_listing(whole, None).records]
        )

    def _lines(self, encoding: str) -> Iterator[str]:
        self.file.seek(0)
        text = io.TextIOWrapper(self.file, encoding, newline="")
        try:
            while line := text.readline(LONGEST_LINE):
                if len(line) == LONGEST_LINE:
                    raise DedupError(f"{self.name} has a line of more than {LONGEST_LINE // 1_000_000} MB")
                yield line
        except UnicodeError:
            raise DedupError(f"{self.name} is not {encoding} text; save it as UTF-8") from None

    def _json(self) -> Iterator[tuple[Row, str]]:
        """A file that is one JSON document gives the members of its list."""
        if self._is_document and (members := self._array()) is not None:
            yield from ((each if isinstance(each, dict) else {"value": each}, "") for each in members)
            return
        for number, line in enumerate(self._lines(json.detect_encoding(self._head)), 1):
            if line := line.strip("\ufeff \t\r\n"):
                try:
                    row = json.loads(line)
                except (ValueError, RecursionError) as error:
                    reason = getattr(error, "msg", "too large or too deeply nested")
                    raise DedupError(f"{self.name}, line {number}: not JSON ({reason})") from None
                yield row if isinstance(row, dict) else {"value": row}, line

    def _csv(self) -> Table:
        detector = EncodingDetector()
        while not detector.done and (piece := self.file.read(1 << 20)):
            detector.feed(piece)
        match = detector.close()
        encoding = _codec(match.encoding)
        csv.field_size_limit(LONGEST_LINE)
        lines = self._lines(encoding)
        start = list(islice(lines, 50))
        start[:1] = [line.removeprefix("\ufeff") for line in start[:1]]
        hint = re.fullmatch(r'"?sep=(.)"?\s*', start[0]) if start else None
        delimiter = hint[1] if hint else max(",;\t|", key=lambda each: _regularity(start, each))
        lists = self._cells(chain(start[bool(hint) :], lines), delimiter)
        top = list(islice(lists, 20))
        width = max((sum(map(bool, cells)) for cells in top), default=0)
        place = next(
            (n for n, cells in enumerate(top) if sum(map(bool, cells)) > (width > 2)),
            0,
        )
        headings = top[place] if top else []
        columns = _distinct(headings)

        def rows() -> Iterator[tuple[Row, str]]:
            for cells in chain(top[place + 1 :], lists):
                if cells != headings:
                    names = columns if len(cells) <= len(columns) else _distinct(headings + [""] * len(cells))
                    yield dict(zip(names, cells, strict=False)), ""

        return Table(rows(), columns, headings, delimiter, top[:place], match.bom or match.confidence < 1)

    def _cells(self, lines: Iterator[str], delimiter: str) -> Iterator[list[str]]:
        reader = csv.reader(lines, delimiter=delimiter, strict=True)
        try:
            yield from (cells for cells in reader if "".join(cells).strip())
        except csv.Error as error:
            raise DedupError(
                f"{self.name}, line {reader.line_num}: not CSV ({error}); check its quotes"
            ) from None


def _codec(encoding: str | None) -> str:
    return (webencodings.lookup(encoding or "") or webencodings.UTF8).codec_info.name


def _regularity(lines: list[str], delimiter: str) -> tuple[int, int]:
    """How many rows have the usual number of cells, and that number."""
    widths = Counter(len(cells) for cells in csv.reader(lines, delimiter=delimiter) if cells)
    width, count = widths.most_common(1)[0] if widths else (1, 0)
    return (count, width) if width > 1 else (0, 0)


def _distinct(headings: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for place, heading in enumerate(headings, 1):
        name = heading.strip()
        names[name if name and name not in names else f"{name or 'column'} {place}"] = None
    return list(names)
