"""A crawl's results: each record once, numbered, in columns, and in the site's default look."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from pared.services.dedup import Seen
from pared.services.jobs.job import Job
from pared.services.jobs.job_store import Row
from pared.services.scraping.records import Record
from pared.services.scraping.records.columns import columns_of
from pared.services.scraping.records.pieces import Piece

SHELF = "seen"
_SAMPLE = 100
"""New records are aligned with so many earlier ones. All are aligned again whenever they have doubled."""


class Results:
    def __init__(self, job: Job, near: bool) -> None:
        self._job, self._seen = job, Seen(near)
        self.texts: list[str] = []
        self._numbers: list[int] = []
        """For each record that `Seen` took for new. Two of them may be one result in two looks."""
        self._by_identity: dict[str, int] = {}
        self._odd: set[int] = set()
        """Results that are so far known only in another look, such as with other columns."""
        self._rows = list(job.saved())
        self._pieces: dict[int, list[Piece]] = {}
        self._aligned = 0
        self._unsaved: set[int] = set()
        self._journal: list[Row] = []
        for entry in job.saved(SHELF):
            number, _ = self._place(Record.load(entry["record"]), entry["plain"])
            if entry.get("pieces"):
                self._pieces[number] = list(map(Piece.load, entry["pieces"]))

    def add(
        self, found: Sequence[tuple[Record, Row]], pieces: Sequence[list[Piece]], source: str, plain: bool
    ) -> list[int]:
        """The numbers of the results that they are or repeat.

        Unless they are in the `plain` look, those that nothing could match with that look are left out.
        """
        return [
            self._add(record, row | {"source": source}, parts or [], plain)
            for (record, row), parts in zip_longest(found, pieces)
            if plain or record.identity or record in self._seen
        ]

    def _add(self, record: Record, row: Row, pieces: list[Piece], plain: bool) -> int:
        seen = len(self._seen)
        number, is_better = self._place(record, plain)
        if is_shown := is_better or number == len(self._rows):
            self._rows[number : number + 1] = [row]
            self._unsaved.add(number)
            self._pieces.pop(number, None)
            self._pieces |= {number: pieces} if pieces else {}
        if is_better or len(self._seen) > seen:
            self._journal.append(
                {"record": record.dump(), "plain": plain, "pieces": pieces if is_shown else []}
            )
        return number

    async def save(self, checkpoint: Any, shelves: dict[str, Sequence[Row]], *, last: bool = False) -> None:
        """Whatever was added, together with the crawl's own notes. The `last` time, all rows are aligned."""
        self._align(everything=last or len(self._pieces) >= 2 * self._aligned)
        stored = self._job.row_count
        revised = {number: self._rows[number] for number in self._unsaved if number < stored}
        await self._job.save(
            checkpoint, self._rows[stored:], revised=revised, shelves=shelves | {SHELF: self._journal}
        )
        self._unsaved, self._journal = set(), []

    def _align(self, *, everything: bool) -> None:
        numbers = sorted(self._pieces)
        wanted = (
            set(numbers) if everything or len(numbers) <= _SAMPLE else self._unsaved & self._pieces.keys()
        )
        if not wanted or not (everything or self._unsaved):
            return
        among = sorted({*wanted, *numbers[:: 1 + len(numbers) // _SAMPLE]})
        for number, fields in zip(among, columns_of([self._pieces[each] for each in among]), strict=True):
            row = self._rows[number]
            if number in wanted and list(fields.items()) != list(row.get("fields", {}).items()):
                rest = {name: value for name, value in row.items() if name != "fields"}
                self._rows[number] = {"text": row["text"]} | ({"fields": fields} if fields else {}) | rest
                self._unsaved.add(number)
        self._aligned = len(numbers) if everything else self._aligned

    def _place(self, record: Record, plain: bool) -> tuple[int, bool]:
        place = self._seen.number(record)
        if place == len(self._numbers):
            twin = self._by_identity.get(record.identity)
            if twin is None or (plain and twin not in self._odd):
                self._numbers.append(len(self.texts))
                self.texts.append(record.text)
                if record.identity:
                    self._by_identity[record.identity] = self._numbers[place]
                if not plain:
                    self._odd.add(self._numbers[place])
                return self._numbers[place], False
            self._numbers.append(twin)
        number = self._numbers[place]
        is_better = number in self._odd and (plain or len(record.text) > len(self.texts[number]))
        if is_better:
            self.texts[number] = record.text
            self._odd -= {number} if plain else set()
        return number, is_better
