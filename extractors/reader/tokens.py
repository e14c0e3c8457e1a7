"""Cuts texts into words and gives each word a number, with array steps alone.

The trained lexicon is indexed by these numbers, so they cannot change without training it again.
Letter case and the value of digits are ignored. In Chinese and Japanese each character is a word.
"""

from dataclasses import dataclass
from unicodedata import category

import numpy as np

from extractors.reader.tree import Array

LETTER, CAPITAL, DIGIT, IDEOGRAPH, MONEY, OPENING, STOP, COMMA, COLON, SPACE, OTHER = range(11)
"""Kinds of character. Up to `DIGIT` they join into words; from there to `OPENING` each is a word alone."""
_STEM = 5
"""The letters of a stem. It stands for a word's inflections, and for compounds that begin with it."""
_PLANE = 0x10000
_MIXERS = np.array([pow(0x9E3779B1, power, 1 << 32) for power in range(1, 33)], np.uint32)


def _tables() -> tuple[Array, Array]:
    """For each character of the Basic Multilingual Plane: its kind, and what it adds to a word's number."""
    by_category = {"Lu": CAPITAL, "Nd": DIGIT, "Sc": MONEY, "Zs": SPACE}
    by_category |= dict.fromkeys(("Ll", "Lo", "Lm", "Lt", "Mn", "Mc"), LETTER)
    kinds = np.full(_PLANE, IDEOGRAPH, np.uint8)
    for codes in (range(0x3040), range(0xFE00, _PLANE)):
        kinds[codes] = [by_category.get(category(chr(code)), OTHER) for code in codes]
    kinds[0xA000:0xD800], kinds[0xD800:0xF900] = LETTER, OTHER
    for kind, marks in ((STOP, ".!?。！？؟।۔።"), (COMMA, ",;，、；،؛"), (COLON, ":："), (OPENING, "\0")):
        kinds[[ord(mark) for mark in marks]] = kind
    values = np.arange(_PLANE, dtype=np.uint32)
    capitals = np.flatnonzero(kinds == CAPITAL)
    values[capitals] = [ord(chr(code).lower()[0]) for code in capitals]
    values[kinds == DIGIT], values[kinds == MONEY] = ord("0"), ord("$")
    values = (values + 1) * _MIXERS[7]
    return kinds, (values ^ values >> 15) * (kinds <= OPENING)


_KINDS, _VALUES = _tables()


@dataclass(slots=True)
class Bags:
    """The words of several texts, laid end to end. Each opens with an extra word, so none is empty."""

    words: Array
    pairs: Array
    """A number for each word together with the next."""
    stems: Array
    letters: Array
    """About how many each word has."""
    starts: Array
    lengths: Array
    kinds: Array
    """The kind of every character, the openings included."""

    @classmethod
    def of(cls, texts: list[str], *, camel_case: bool = False) -> "Bags":
        joined = "\0" + "\0".join(texts)
        if joined.count("\0") != len(texts):
            joined = "".join("\0" + text.replace("\0", " ") for text in texts)
        codes = np.frombuffer(joined.encode("utf-32-le", "replace"), np.uint32)
        kinds = _KINDS.take(codes, mode="clip")
        joins, begins = kinds <= DIGIT, kinds <= OPENING
        begins[1:] &= ~(joins[1:] & joins[:-1])
        if camel_case:
            begins[1:] |= (kinds[1:] == CAPITAL) & (kinds[:-1] == LETTER)
        firsts = np.flatnonzero(begins)
        strides = _gaps(firsts, len(codes))
        depth = np.arange(len(codes)) - np.repeat(firsts, strides)
        sums = np.zeros(len(codes) + 1, np.uint32)
        np.cumsum(_VALUES.take(codes, mode="clip") * _MIXERS.take(depth, mode="clip"), out=sums[1:])
        words = sums[firsts + strides] - sums[firsts]
        stems = ~(sums[firsts + np.minimum(strides, _STEM)] - sums[firsts])
        starts = np.flatnonzero(kinds[firsts] == OPENING)
        return cls(
            words, _extended(words, words, 1), stems, strides - 1, starts, _gaps(starts, len(firsts)), kinds
        )

    def triples(self) -> Array:
        """A number for the run of three words that begins at each word."""
        return _extended(self.pairs, self.words, 2)

    def keys(self) -> Array:
        """What a lexicon is asked about: a row each for the words, the pairs of words and the stems."""
        return np.array([self.words, self.pairs, self.stems])

    def mean(self, values: Array) -> Array:
        """For each text, the mean of its words' values."""
        means: Array = np.add.reduceat(values, self.starts, -1, float) / self.lengths
        return means

    def of_text(self, place: int) -> Array:
        return self.words[self.starts[place] + 1 : self.starts[place] + self.lengths[place]]


def _extended(runs: Array, words: Array, length: int) -> Array:
    """Numbers for runs of words that are one longer than `runs`, which have this length."""
    longer = runs.copy()
    longer[:-length] += words[length:] * _MIXERS[length] + (words[length:] >> 13)
    return longer


def _gaps(starts: Array, end: int) -> Array:
    gaps: Array = np.concatenate((starts[1:], (end,))) - starts
    return gaps
