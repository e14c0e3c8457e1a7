"""Dedup of whole files. The first of each record is kept, in order, as it was written."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path

from harvest.dedup.inputs import DedupError, Input, Row, Table
from harvest.dedup.pages import listings
from harvest.dedup.rows import SeenRows
from harvest.dedup.seen import Seen
from harvest.export import Format, csv_lines, export, in_pieces, json_line
from harvest.records import Shape


class Dedup:
    """`ignore` names columns that never tell rows apart, and `compare` ones that always do."""

    def __init__(
        self,
        inputs: Sequence[Input],
        near: bool = False,
        ignore: Sequence[str] = (),
        compare: Sequence[str] = (),
    ) -> None:
        self.read = self.kept = 0
        self._inputs = inputs
        self._formats = {each.format for each in inputs}
        if Format.HTML in self._formats and (len(self._formats) > 1 or ignore or compare):
            raise DedupError(
                "pages cannot be mixed with rows, or compared by column: write them as JSON Lines first"
            )
        self._tables = [each.table() for each in inputs if each.format is not Format.HTML]
        samples = [table.sample for table in self._tables]
        known = {name.strip().casefold() for sample in samples for row in sample for name in row}
        if known and (
            unknown := [name for name in (*ignore, *compare) if name.strip().casefold() not in known]
        ):
            raise DedupError(f"there is no column {unknown[0]!r}; there are: {', '.join(sorted(known)[:30])}")
        self._rows = SeenRows(samples, ignore, compare, near)
        self._seen = Seen(near, trusting=True)

    @property
    def format(self) -> Format:
        """What to write if the user does not say."""
        return Format.CSV if self._formats == {Format.CSV} else Format.JSONL

    @property
    def ignored(self) -> list[str]:
        """Columns that were left out of the comparison, or whose running numbers were."""
        return sorted(self._rows.ignored | self._rows.numbered)

    def write(self, format: Format) -> Iterator[bytes]:
        if format is Format.CSV and self.format is Format.CSV:
            return in_pieces(self._same_csv(self._tables))
        if format is Format.JSONL:
            return in_pieces(f"{line}\n" if line else json_line(row) for row, line in self._unique())
        return export((row for row, _ in self._unique()), format)

    def _unique(self) -> Iterator[tuple[Row, str]]:
        try:
            for pair in chain.from_iterable(table.rows for table in self._tables):
                self.read += 1
                if self._rows.add(pair[0]):
                    self.kept += 1
                    yield pair
        except RecursionError:
            raise DedupError(f"record {self.read} is nested too deeply") from None
        yield from self._unique_in_pages(each for each in self._inputs if each.format is Format.HTML)

    def _unique_in_pages(self, inputs: Iterable[Input]) -> Iterator[tuple[Row, str]]:
        shape: Shape | None = None
        for each in inputs:
            for listing in listings(each, shape):
                shape = listing.shape or shape
                for record in listing.records:
                    self.read += 1
                    if self._seen.add(record):
                        self.kept += 1
                        yield record.row() | {"source": each.name}, ""

    def _same_csv(self, tables: list[Table]) -> Iterator[str]:
        """With the first file's delimiter and titles, and every file's columns. No cell is changed."""
        headings: dict[str, str] = {}
        for table in tables:
            headings |= {
                name: h for name, h in zip(table.columns, table.headings, strict=True) if name not in headings
            }

        def cells(row: Row) -> list[str]:
            return [row.pop(name, "") for name in headings] + list(row.values())

        if headings:
            yield "\ufeff" * tables[0].marked
            top = [*tables[0].above, list(headings.values())]
            yield from csv_lines(chain(top, (cells(row) for row, _ in self._unique())), tables[0].delimiter)


def dedup_files(
    files: list[tuple[str, Path]],
    output: Path,
    format: Format | None,
    near: bool,
    ignore: list[str],
    compare: list[str],
) -> tuple[Format, int, int, list[str]]:
    """For a worker process. Gives the format, the records read and kept, and the columns set aside."""
    with ExitStack() as stack:
        job = Dedup(
            [Input(name, stack.enter_context(path.open("rb"))) for name, path in files], near, ignore, compare
        )
        stack.enter_context(output.open("wb")).writelines(job.write(format or job.format))
    return format or job.format, job.read, job.kept, job.ignored
