"""Typing words into a form's text box, to reach the records that its other fields cannot."""

from collections import Counter
from dataclasses import replace
from string import ascii_lowercase

from pared.services.form_crawl.keywords import RECENT, Probed, WordChooser, words_in
from pared.services.form_crawl.querying import Querier
from pared.services.form_crawl.space import Factor, Query, Space
from pared.services.jobs.job import Job
from pared.services.scraping.forms import Field

BUDGET, SMALL_SHARE = 395, 0.06
"""After so many queries, a crawl stops as soon as the estimated share that is left is this small."""
_SITE_WORDS, _TESTS = 20, 3
_LAST_RESORT = ("the", "and", "new", "ing", *"eaionrst", *ascii_lowercase)


class Prober:
    """Sends one query again and again, each time with other words in the box."""

    def __init__(self, job: Job, querier: Querier, box: Field, base: Query) -> None:
        first = querier.first
        values = first.values | {name: list(level) for name, level in first.space.values(base).items()}
        stage = replace(first, values=values, space=Space([Factor(box.name, (), (), ())]), before=(base,))
        self._job, self._querier, self._evidence = job, querier, querier.evidence(stage)
        self._whole = querier.evidence(first).outcomes.get(base)
        self._known = self._whole.records if self._whole else frozenset[int]()
        on_site = Counter(word for line in sorted(first.backdrop.lines) for word in sorted(words_in(line)))
        self._chooser = WordChooser([*dict(on_site.most_common(_SITE_WORDS)), *_LAST_RESORT])
        self._note("", self._known)
        for ((words,),), outcome in self._evidence.outcomes.items():
            self._note(words, outcome.records)

    async def finds_more(self) -> bool | None:
        """Whether a few common words bring records that the query alone did not.

        None if the answers tell nothing, as when the site ignores the box.
        """
        texts = [self._querier.results.texts[number] for number in sorted(self._known)]
        uses = Counter(word for text in texts for word in sorted(words_in(text)))
        narrows = False
        for word in sorted(uses, key=lambda word: abs(uses[word] - len(texts) / 3))[:_TESTS]:
            records = await self._ask(word)
            if not records <= self._known:
                return True
            narrows |= 0 < len(records) < len(self._known)
        return False if narrows else None

    async def run(self) -> Probed:
        chooser = self._chooser
        while not self._is_over() and (words := chooser.next()):
            left = self._left()
            note = f"Trying words. About {left:,} records are left." if chooser.found else "Trying words."
            self._job.progress(note, chooser.found, chooser.found + left)
            await self._ask(words)
        return Probed(len(self._evidence.outcomes), chooser.found, self._left(), self._total is not None)

    @property
    def _total(self) -> int | None:
        return self._whole.total if self._whole and self._whole.short else None

    def _left(self) -> int:
        return max(0, self._total - self._chooser.found) if self._total else round(self._chooser.left())

    def _is_over(self) -> bool:
        found, latest, left = self._chooser.found, self._chooser.answers[-RECENT:], self._left()
        is_dry = len(latest) == RECENT and not any(new for new, _ in latest)
        is_spent = len(self._querier.journal.pages) >= BUDGET and not self._querier.state.thorough
        return is_dry or bool(self._total and not left) or (is_spent and left <= SMALL_SHARE * (found + left))

    async def _ask(self, words: str) -> frozenset[int]:
        is_new = ((words,),) not in self._evidence.outcomes
        records = (await self._evidence.ask(((words,),))).records
        if is_new:
            self._note(words, records)
        return records

    def _note(self, words: str, records: frozenset[int]) -> None:
        self._chooser.note(words, {number: self._querier.results.texts[number] for number in records})
