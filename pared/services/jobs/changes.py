"""What is new, changed and gone between two runs of one job."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from typing import Any

from pared.services.jobs.job_store import Row

KINDS = ("new", "changed", "gone")
_NAMES_A_RECORD = re.compile(r"links?|url|id|key|isbn|sku", re.I)
_LEAST_DISTINCT = 0.95


def compare(earlier: Iterable[Row], later: Iterable[Row]) -> Iterator[Row]:
    """Each row that differs, with its `change`. A changed one also has `before`, its cells' old values.

    Rows that are not equal are paired by the column that best tells rows apart in both runs.
    """
    old_rows, new_rows = list(earlier), list(later)
    old, new = list(map(_cells, old_rows)), list(map(_cells, new_rows))
    for name in _running_numbers(old, new):
        for cells in (*old, *new):
            del cells[name]
    gone, added = _unequal(old, new), _unequal(new, old)
    key = _key_column(old, new)
    by_key = {old[at][key]: at for at in gone if key in old[at]}
    paired = set()
    for at in added:
        if (was := by_key.pop(new[at].get(key, ""), None)) is None:
            yield _marked("new", new_rows[at])
            continue
        paired.add(was)
        values = _values(old_rows[was])
        differing = [name for name in old[was] | new[at] if old[was].get(name) != new[at].get(name)]
        yield _marked("changed", new_rows[at], before={name: values.get(name) for name in differing})
    yield from (_marked("gone", old_rows[at]) for at in gone if at not in paired)


def _marked(change: str, row: Row, **more: Row) -> Row:
    """A column of the row's own with one of the added names gives way to it, and gains an underscore."""
    taken = {"change", *more}
    return {"change": change} | {f"{k}_" if k in taken else k: v for k, v in row.items()} | more


def _values(row: Row) -> dict[str, Any]:
    """A record's `text` only repeats its fields, and its `source` changes whenever the list shifts."""
    if "text" in row and isinstance(row.get("fields"), dict):
        return {"links": row.get("links")} | dict(row["fields"])
    return {name: value for name, value in row.items() if name != "source"}


def _cells(row: Row) -> dict[str, str]:
    texts = {name: json.dumps(value) for name, value in _values(row).items() if value not in (None, "", [])}
    return {
        name: text if len(text) < 64 else blake2b(text.encode()).hexdigest() for name, text in texts.items()
    }


def _running_numbers(old: list[dict[str, str]], new: list[dict[str, str]]) -> list[str]:
    """Columns that only give each row's position, unless nothing else tells the rows apart."""

    def counts(name: str, rows: list[dict[str, str]]) -> bool:
        return all(row.get(name, "").strip('"#.') == str(at) for at, row in enumerate(rows, 1))

    found = [name for name in (new[0] if new else ()) if counts(name, old) and counts(name, new)]
    others = [{name: value for name, value in row.items() if name not in found} for row in new]
    return found if found and _key_column(others, others) else []


def _unequal(rows: list[dict[str, str]], others: list[dict[str, str]]) -> list[int]:
    """The positions of the rows that have no equal among the others."""
    left, found = Counter(frozenset(row.items()) for row in others), []
    for at, row in enumerate(rows):
        left[cells := frozenset(row.items())] -= 1
        found += [at] if left[cells] < 0 else []
    return found


def _key_column(old: list[dict[str, str]], new: list[dict[str, str]]) -> str:
    """Of the columns whose values are nearly all distinct, the one in which the runs share most."""
    merits = {}
    for name in dict.fromkeys(name for row in new for name in row):
        before, after = ({row[name] for row in rows if name in row} for rows in (old, new))
        if len(before) >= _LEAST_DISTINCT * len(old) and len(after) >= _LEAST_DISTINCT * len(new):
            shared = len(before & after)
            merits[name] = (bool(shared and _NAMES_A_RECORD.fullmatch(name)), shared)
    return max(merits, key=merits.__getitem__, default="")
