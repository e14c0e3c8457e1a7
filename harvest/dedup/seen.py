"""The records seen so far, as digests."""

import json
import unicodedata
from hashlib import blake2b
from typing import Any

from harvest.dedup.near import Neighbours
from harvest.records.identity import is_session, plainly_counts, split_number, without_sessions
from harvest.records.model import Record

_as_json = json.JSONEncoder(ensure_ascii=False, sort_keys=True).encode


def comparable(text: str) -> str:
    """The same for texts that differ only in spacing, Unicode composition and session ids."""
    return " ".join(without_sessions(unicodedata.normalize("NFC", text)).split())


def comparable_value(value: Any) -> str:
    return value if type(value) is str else "" if value is None else _as_json(value)


def digest(text: str) -> bytes:
    return blake2b(text.encode(errors="surrogatepass"), digest_size=15).digest()


class Seen:
    """A record repeats another if their identities do not differ, and one of these holds:

    - they say the same, apart from running numbers and session ids;
    - they have the same identity, are shown with different columns, and agree in those they share;
    - `near` is set, and they are nearly the same.

    Numbers that count upwards may be real ids. They are taken for running numbers once one of them has
    stood for two records, or, if `trusting`, when they look like nothing else.

    The outcome depends only on the records that were new, so adding those again restores it.
    """

    def __init__(self, near: bool = False, trusting: bool = False) -> None:
        self._count = 0
        self._by_content: dict[bytes, dict[str, int]] = {}
        self._by_identity: dict[str, list[tuple[dict[str, int], int]]] = {}
        self._trusting, self._recounted = trusting, False
        self._by_number: dict[int | None, str] = {}
        self._near = Neighbours() if near else None

    def __len__(self) -> int:
        return self._count

    def __contains__(self, record: Record) -> bool:
        return self._find(record, *_contents(record)) is not None

    def add(self, record: Record) -> bool:
        """Whether it is new."""
        count = self._count
        return self.number(record) == count

    def number(self, record: Record) -> int:
        """The place, among the new records, of the one that it is or repeats."""
        texts, columns = _contents(record)
        self._recounted = self._recounted or self._recounts(record, texts)
        found = self._find(record, texts, columns)
        if found is not None:
            return found
        for text in texts:
            self._by_content.setdefault(digest(text), {})[record.identity] = self._count
        if len(texts) > 1:
            self._by_number.setdefault(split_number(_numbered(record))[0], texts[1])
        if record.identity and columns:
            self._by_identity.setdefault(record.identity, []).append((columns, self._count))
        if self._near:
            self._near.add(record.unnumbered or record.text, self._count)
        self._count += 1
        return self._count - 1

    def _recounts(self, record: Record, texts: list[str]) -> bool:
        return (
            len(texts) > 1 and self._by_number.get(split_number(_numbered(record))[0], texts[1]) != texts[1]
        )

    def _find(self, record: Record, texts: list[str], columns: dict[str, int]) -> int | None:
        place = record.identity.partition("=")[0]
        is_running = (
            self._recounted
            or self._recounts(record, texts)
            or bool(record.identity)
            or (self._trusting and plainly_counts(record.counter, _numbered(record)))
        )
        for text in texts if is_running else texts[:1]:
            alike = self._by_content.get(digest(text), {})
            if record.identity in alike:
                return alike[record.identity]
            for identity, number in alike.items():
                if identity.partition("=")[0] != place:
                    return number
                break
        for other, number in self._by_identity.get(record.identity, ())[-20:]:
            shared = columns.keys() & other.keys()
            if columns.keys() != other.keys() and all(columns[name] == other[name] for name in shared):
                return number
        return self._near.find(record.unnumbered or record.text) if self._near else None


def _numbered(record: Record) -> str:
    return str(record.fields[record.counter]) if record.counter in record.fields else record.text


def _contents(record: Record) -> tuple[list[str], dict[str, int]]:
    """What it says, with and without its running number, and a hash of each of its columns."""
    if not record.fields:
        return [comparable(text) for text in (record.text, record.unnumbered) if text] or [""], {}
    cells = {
        name: comparable(comparable_value(value))
        for name, value in record.fields.items()
        if not is_session(name, [value])
    }
    versions = [cells]
    if record.counter in cells:
        versions.append(cells | {record.counter: split_number(cells[record.counter])[1]})
    texts = [repr(sorted(pair for pair in each.items() if pair[1])) for each in versions]
    return texts, {name: hash(cell) for name, cell in versions[-1].items()}
