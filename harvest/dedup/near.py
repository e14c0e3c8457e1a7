"""Finding a text that is nearly another, in constant time.

Two texts are near if they hold the same numbers and share most of their letter triples. Case, accents,
punctuation and the order of words do not count. Texts to compare with are found by min-hashing.
"""

import re
import zlib

from extractors.wording import fold
from harvest.records.identity import without_sessions

LIKENESS = 0.75
_BANDS = 8
_BUCKET = 4
"""Only the latest texts with a band are kept under it, which bounds the work for each text."""

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


def _words(text: str) -> str:
    return " ".join(re.findall(r"\d+(?:[.,]\d+)*|[^\W\d_]+", fold(without_sessions(text))))


def _triples(words: str) -> set[str]:
    padded = f" {words.replace(' ', '  ')} "
    return {triple for at in range(len(padded) - 2) if "  " not in (triple := padded[at : at + 3])}


def _bands(words: str, triples: set[str]) -> list[int]:
    """Each band is the two least hashes of one share of the triples, with the text's numbers."""
    numbers = zlib.crc32(" ".join(_NUMBER.findall(words)).encode())
    shares: list[list[int]] = [[band] for band in range(_BANDS)]
    for value in sorted(zlib.crc32(triple.encode()) * 0x9E3779B1 & 0xFFFFFFFF for triple in triples):
        shares[(value >> 13) % _BANDS].append(value)
    return [hash((numbers, *share[:3])) for share in shares if len(share) > 1]


class Neighbours:
    def __init__(self) -> None:
        self._buckets: dict[int, tuple[tuple[str, int], ...]] = {}

    def find(self, text: str) -> int | None:
        words = _words(text)
        triples = _triples(words)
        others = {other: None for band in _bands(words, triples) for other in self._buckets.get(band, ())}
        for other, number in others:
            theirs = _triples(other)
            if len(triples & theirs) >= LIKENESS * len(triples | theirs):
                return number
        return None

    def add(self, text: str, number: int) -> None:
        words = _words(text)
        entry = (words, number)
        for band in _bands(words, _triples(words)):
            self._buckets[band] = (*self._buckets.get(band, ())[1 - _BUCKET :], entry)
