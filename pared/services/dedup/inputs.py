"""Files to deduplicate, as people save them: what format each is in, and its rows."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import IO, Any

import turbohtml

from pared.export import Format
from pared.services.dedup.encoding import ASK, codec_named, codec_of
from pared.services.dedup.errors import DedupError
from pared.services.dedup.headings import Sheet
from pared.services.dedup.table import SAMPLE, Row, Table
from pared.services.scraping.records.data import json_listing

LARGEST_WHOLE = 32_000_000
LONGEST_LINE = 16_000_000


@dataclass
class Input:
    name: str
    file: IO[bytes]
    """It must be seekable."""
    encoding: str | None = None
    """What to read it as, unless it is Unicode."""

    def __post_init__(self) -> None:
        self._given = codec_named(self.encoding) if self.encoding else None
        self.guessed = ""
        """The encoding that it was read in, if that is neither Unicode nor the user's choice."""
        self._head = self.file.read(4096)
        self.file.seek(0)
        text = self._head.decode(json.detect_encoding(self._head), "ignore").lstrip()
        if "\0" in text or self._head.startswith((b"\x1f\x8b", b"PK\x03\x04", b"%PDF")):
            raise DedupError(f"{self.name} holds bytes that are not text; unpack it, or save it as CSV")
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
        stated = turbohtml.parse(self.file.read(size), detect_encoding=True).encoding
        codec = self._codec() if self._given else codec_named(stated or "utf-8")
        self.file.seek(0)
        text = io.TextIOWrapper(self.file, codec, "replace")
        piece = text.read(size).removeprefix("\ufeff")
        while piece:
            yield piece
            piece = text.read(size)

    def json_table(self) -> Table:
        return Table(self._json())

    def _codec(self) -> str:
        unicode = json.detect_encoding(self._head)
        return codec_of(self.name, self.file, self._given) if unicode == "utf-8" else unicode

    def _array(self, codec: str) -> list[Any] | None:
        data = self.file.read(LARGEST_WHOLE + 1)
        if len(data) > LARGEST_WHOLE and self._start == "[":
            raise DedupError(
                f"{self.name} is a JSON array of more than {LARGEST_WHOLE // 1_000_000} MB; use JSON Lines"
            )
        try:
            whole = json.loads(data.decode(codec))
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
            raise DedupError(f"{self.name} is not {encoding} text; {ASK}") from None

    def _json(self) -> Iterator[tuple[Row, str]]:
        """A file that is one JSON document gives the members of its list."""
        codec = self._codec() if self._given else json.detect_encoding(self._head)
        if self._is_document and (members := self._array(codec)) is not None:
            yield from ((each if isinstance(each, dict) else {"value": each}, "") for each in members)
            return
        for number, line in enumerate(self._lines(codec), 1):
            if line := line.strip("\ufeff \t\r\n"):
                try:
                    row = json.loads(line)
                except (ValueError, RecursionError) as error:
                    column = getattr(error, "colno", 0)
                    reason = (
                        f"mend it at column {column}" if column else "it is too large or nested too deeply"
                    )
                    raise DedupError(f"{self.name}, line {number}: not JSON; {reason}") from None
                yield row if isinstance(row, dict) else {"value": row}, line

    def sheet(self) -> Sheet:
        encoding = self._codec()
        if not self._given and not encoding.startswith("utf"):
            self.guessed = encoding
        csv.field_size_limit(LONGEST_LINE)
        lines = self._lines(encoding)
        start = list(islice(lines, 50))
        start[:1] = [line.removeprefix("\ufeff") for line in start[:1]]
        hint = re.fullmatch(r'"?sep=(.)"?\s*', start[0]) if start else None
        delimiter = hint[1] if hint else max(",;\t|", key=lambda each: _regularity(start, each))
        lists = self._cells(chain(start[bool(hint) :], lines), delimiter)
        return Sheet(list(islice(lists, SAMPLE)), lists, delimiter, encoding != "utf-8")

    def _cells(self, lines: Iterator[str], delimiter: str) -> Iterator[list[str]]:
        reader = csv.reader(lines, delimiter=delimiter, strict=True)
        try:
            yield from (cells for cells in reader if "".join(cells).strip())
        except csv.Error as error:
            raise DedupError(
                f"{self.name}, line {reader.line_num}: not CSV ({error}); check its quotes"
            ) from None


def _regularity(lines: list[str], delimiter: str) -> tuple[int, int]:
    """How many rows have the usual number of cells, and that number."""
    widths = Counter(len(cells) for cells in csv.reader(lines, delimiter=delimiter) if cells)
    width, count = widths.most_common(1)[0] if widths else (1, 0)
    return (count, width) if width > 1 else (0, 0)
