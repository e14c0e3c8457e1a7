"""Choosing the words with which to empty a search that has only a text box. It does no I/O.

The records found so far are a sample of the site's. A word that is common among them should also be common
among the rest, so the best query is one that just fills the site's cap. Two common words together may do that
where no single one is left. Records that only one query has returned point to subjects that are still thinly
covered, so their words are preferred. How a site ranks its results, and what it makes of two words, is
unknown, so each forecast is corrected by how the queries of its class have done.
"""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from extractors.dom.tokens import WORD

RECENT = 30
"""The estimate of what is left rests on so many of the latest answers."""
_MEMORY = 0.7
"""The weight that a class's earlier results keep at each new one."""
_OPTIMISM = 0.005
"""How far every class's correction drifts back to none at each query, so that it is tried again some time."""
_LONGEST, _PAIRS_TRIED, _CLASSES_TO_A_DOUBLING = 30, 300, 3
_PAIR = -1
_PRIOR = 10
"""A word must be in about so many records before their share of those seen once counts for much."""


@dataclass(frozen=True, slots=True)
class Probed:
    """What came of trying words with one query."""

    words: int
    found: int
    left: int
    """Exact if the site states a total, and otherwise an estimate."""
    is_stated: bool


def words_in(text: str) -> set[str]:
    """They keep their accents, which a site need not fold. A script without spaces gives pairs of signs."""
    found: set[str] = set()
    for word in WORD.findall(text.lower()):
        if word[0] >= "\u2e80":
            found.update(word[at : at + 2] for at in range(max(1, len(word) - 1)))
        elif 2 < len(word) <= _LONGEST:
            found.add(word)
    return found


class WordChooser:
    def __init__(self, seeds: Iterable[str]) -> None:
        """`seeds` are tried in their order whenever the results offer no word."""
        self._seeds = list(dict.fromkeys(seeds))
        self._asked: set[str] = set()
        self._found: set[int] = set()
        self._having: dict[str, set[int]] = defaultdict(set)
        self._once: dict[int, set[str]] = {}
        """The words of each record that just one query has returned."""
        self._once_having: Counter[str] = Counter()
        self._paired: Counter[str] = Counter()
        self._luck: dict[int, float] = defaultdict(float)
        """For each class of queries, the logarithm of how much better than forecast they do."""
        self._cap = 1
        self.answers: list[tuple[int, int]] = []
        """The number of new records in each answer, and of all its records."""

    @property
    def found(self) -> int:
        return len(self._found)

    def left(self) -> float:
        """How many records no query has returned, by the share of new ones in the latest answers.

        Answers that the cap cut short favour the records that the site ranks first, so others are preferred.
        """
        recent = [each for each in self.answers[-RECENT:] if each[1]]
        whole = [each for each in recent if each[1] < self._cap]
        new, every = map(sum, zip((0, 0), *(whole if len(whole) > RECENT // 6 else recent), strict=True))
        return float(self.found * new / max(1, every - new))

    def next(self) -> str | None:
        odds = self._odds()
        worth = {known: self._worth(known, odds, False) for known in set(map(len, self._having.values()))}
        offers = [
            (worth[len(having)] * self._lift(self._once_having[word], len(having)), word)
            for word, having in self._having.items()
            if word not in self._asked
        ]
        offers += self._pairs(odds)
        seeds = (word for word in self._seeds if word not in self._asked)
        return max(offers)[1] if offers else next(seeds, None)

    def note(self, query: str, records: dict[int, str]) -> None:
        """Take in an answer: each record's number and text."""
        new, words, odds = records.keys() - self._found, query.split(), self._odds()
        if known := len(set.intersection(*(self._having.get(word, set()) for word in words or [""]))):
            kind = self._class(known, odds, len(words) > 1)
            surprise = math.log((len(new) + 0.5) / (self._forecast(known, odds) + 0.5))
            for each in self._luck:
                self._luck[each] *= 1 - _OPTIMISM
            self._luck[kind] = _MEMORY * self._luck[kind] + (1 - _MEMORY) * surprise
        self._asked.add(query)
        self._paired.update(words)
        self._cap = max(self._cap, len(records))
        self.answers.append((len(new), len(records)))
        self._found |= new
        for number in sorted(new):
            for word in sorted(words_in(records[number])):
                self._having[word].add(number)
            self._once[number] = words_in(records[number])
            self._once_having.update(self._once[number])
        for number in records.keys() - new:
            self._once_having.subtract(self._once.pop(number, ()))

    def _pairs(self, odds: float) -> Iterator[tuple[float, str]]:
        """Some pairs of words that each overflow the cap, with their worth. It falls as a word is used up."""
        common = [word for word, having in self._having.items() if len(having) > self._cap]
        chance = random.Random(len(self.answers))
        for _ in range(_PAIRS_TRIED if len(common) > 1 else 0):
            one, other = sorted(chance.sample(common, 2))
            both, pair = self._having[one] & self._having[other], f"{one} {other}"
            if 0 < len(both) * (1 + odds) <= 1.2 * self._cap and pair not in self._asked:
                used = max(self._paired[word] * self._cap / len(self._having[word]) for word in (one, other))
                lift = self._lift(sum(number in self._once for number in both), len(both))
                yield self._worth(len(both), odds, True) * lift * math.exp(-used / 2), pair

    def _lift(self, once: int, known: int) -> float:
        """How many times more often than usual a query's known records have been seen only once."""
        usual = max(1, len(self._once)) / self.found
        return (once / usual + _PRIOR) / (known + _PRIOR)

    def _odds(self) -> float:
        """How many unseen records there are for each that is known."""
        return min(max(self.left() / max(1, self.found), 0.005), self._cap)

    def _forecast(self, known: int, odds: float) -> float:
        return min(known * (1 + odds), self._cap) * odds / (1 + odds)

    def _worth(self, known: int, odds: float, is_pair: bool) -> float:
        return self._forecast(known, odds) * math.exp(self._luck[self._class(known, odds, is_pair)])

    def _class(self, known: int, odds: float, is_pair: bool) -> int:
        """By how far the query should overflow the cap."""
        overflow = math.log2(known * (1 + odds) / self._cap)
        return _PAIR if is_pair else max(0, math.ceil(_CLASSES_TO_A_DOUBLING * overflow))
