"""Comparing the rows of JSON Lines and CSV files, quickly and in 100 bytes a row."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from harvest.dedup.inputs import Row
from harvest.dedup.near import Neighbours, Sketch
from harvest.dedup.seen import comparable, comparable_value, digest
from harvest.records import identity


class SeenRows:
    """`samples` are the first rows of each file, which show the columns of running numbers or session ids."""

    def __init__(
        self, samples: Sequence[Sequence[Row]], ignore: Iterable[str], compare: Iterable[str], near: bool
    ) -> None:
        kept = {_same(name) for name in compare}
        names = dict.fromkeys(name for sample in samples for row in sample for name in row)
        self.ignored = {_same(name) for name in ignore}
        self.numbered: set[str] = set()
        for name in list(names)[:200]:
            if _same(name) not in kept | self.ignored:
                self._judge(name, [sample for sample in samples if sample and name in sample[0]])
        self._digests: set[bytes] = set()
        self._near = Neighbours() if near else None
        self._plan = lru_cache(1024)(self._plan_for)

    def _judge(self, name: str, samples: list[Sequence[Row]]) -> None:
        values = [comparable_value(row.get(name)) for sample in samples for row in sample]
        if not values:
            return
        is_source = name == "source" and "text" in samples[0][0] and all("://" in value for value in values)
        if (
            is_source
            or identity.is_session(name, values)
            or (identity.is_position(name) and values[0].isdecimal())
        ):
            self.ignored.add(_same(name))
        elif _is_running(name, samples):
            self.numbered.add(_same(name))

    def _plan_for(self, names: tuple[str, ...]) -> list[tuple[str, str, bool]]:
        """A crawl's `fields` repeat its `text`, running number included."""
        left_out = self.ignored | (
            {"fields"} if "text" in self.numbered and "source" in self.ignored else set()
        )
        kept = sorted((name for name in names if _same(name) not in left_out), key=_same)
        return [(name, f"\0{_same(name)}\0", _same(name) in self.numbered) for name in kept]

    def add(self, row: Row) -> bool:
        """Whether it is new."""
        pieces: list[str] = []
        for name, label, is_numbered in self._plan(tuple(row)):
            value = row[name]
            text = value if type(value) is str else comparable_value(value)
            if is_numbered:
                text = "" if text.isdecimal() else identity.split_number(text)[1]
            if text and not text.isspace():
                pieces += label, text
        key = digest(comparable(" ".join(pieces)))
        if key in self._digests:
            return False
        self._digests.add(key)
        if self._near:
            sketch = Sketch(" ".join(pieces[1::2]))
            if self._near.find(sketch) is not None:
                return False
            self._near.add(sketch, 0)
        return True


def _same(name: str) -> str:
    return name.strip().casefold()


def _is_running(name: str, every: list[Sequence[Row]]) -> bool:
    """A few rows may have no number: a row of units or of totals."""

    def is_numbered(row: Row) -> bool:
        return identity.split_number(comparable_value(row.get(name)))[0] is not None

    samples = [list(filter(is_numbered, sample)) for sample in every]
    if any(len(some) < max(1, 0.9 * len(sample) - 2) for some, sample in zip(samples, every, strict=True)):
        return False
    columns = [[comparable_value(row[name]) for row in sample] for sample in samples]
    split = [[identity.split_number(value) for value in column] for column in columns]
    numbers = [[number for number, _ in column] for column in split]
    rests = [
        [
            (rest, repr([value for key, value in row.items() if key != name]))
            for row, (_, rest) in zip(*pair, strict=True)
        ]
        for pair in zip(samples, split, strict=True)
    ]
    is_text = any(rest for column in split for _, rest in column)
    if all(identity.plainly_counts(name, value) for column in columns for value in column):
        in_order: list[Sequence[int | None]] = (
            [sorted(filter(None, each)) for each in numbers] if is_text else []
        )
        return any(len(each) > 1 and identity.counts(each) for each in (*numbers, *in_order)) or (
            len(numbers) > 1 and identity.counts([number for each in numbers for number in each])
        )
    # Otherwise every file must count from the start, and the numbers must tell no two of its rows apart.
    return (
        len(samples) > 1
        and (is_text or identity.may_count(name, name == next(iter(samples[0][0]))))
        and all(identity.counts(each) and each[0] in (0, 1) for each in numbers)
        and all(len(set(each)) == len(each) for each in rests)
    )
