"""A search that has only a text box, and gives at most so many records for a query."""

import random
from collections import defaultdict
from html import escape
from itertools import accumulate, count
from urllib.parse import parse_qs, urlsplit

from extractors.dom.tokens import WORD
from tests.applications.shop import FRAME

_numbers = count()


def seeded_texts(size, vocabulary, length, exponent):
    """Texts of invented words, whose frequencies fall with this power of their rank."""
    chance = random.Random(size)
    syllables = [first + second for first in "bdfgklmnprstv" for second in "aeiou"]
    words = ["archive", *dict.fromkeys("".join(chance.choices(syllables, k=3)) for _ in range(vocabulary))]
    weights = list(accumulate(1 / rank**exponent for rank in range(1, len(words) + 1)))
    return [" ".join(chance.choices(words, cum_weights=weights, k=length)) for _ in range(size)]


class Archive:
    """It finds the records with all of a query's words. With `ranks`, each query has its own order."""

    def __init__(self, texts, cap=50, *, ranks=False, blank="<p>Please enter a word.", total=False):
        self.texts, self.cap, self.ranks, self.blank, self.total = texts, cap, ranks, blank, total
        self.queries, self._having = [], defaultdict(set)
        for number, text in enumerate(texts, 1):
            for word in WORD.findall(text.lower()):
                self._having[word].add(number)

    def on(self, origin):
        path = f"/archive{next(_numbers)}"
        form = f"<form action={path}/find><label>Search <input name=q></label><button>Go</button></form>"
        self.url = origin.add(FRAME.format(f"<p>Welcome to the archive.</p>{form}"), path=path)
        origin.add(lambda asked: asked.reply(FRAME.format(self._results(asked))), path=f"{path}/find")
        return self

    def _results(self, asked):
        query = parse_qs(urlsplit(asked.path).query).get("q", [""])[0]
        self.queries.append(query)
        if not query and self.blank:
            return self.blank
        every = set(range(1, len(self.texts) + 1))
        found = sorted(every.intersection(*(self._having.get(word, ()) for word in query.lower().split())))
        if self.ranks:
            random.Random(query).shuffle(found)
        items = "".join(
            f"<li><a href=/record/{number}>item{number:04}x</a><p>{escape(self.texts[number - 1])}</p>"
            for number in found[: self.cap]
        )
        return (
            f"<p>{len(found)} results</p>" * self.total + f"<ol>{items}</ol>" if items else "<p>No results."
        )
