"""Gets everything behind a form with far fewer queries than it has.

The plan starts as one query, the widest. Every other query that was ever sent is a test of it: a record
that the plan does not reach refutes it. The factor to blame is then found by undoing the test's choices, and
the plan changes as little as it can. That factor moves to a wider level, or is enumerated, or, if it was
wide already, reveals a cap on results; capped queries are split. Fields that only sort or format never
refute anything, and so are never enumerated.
"""

import math
import random
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from pared.services.form_crawl.evidence import ENOUGH, PROBES, Evidence, Outcome, Reply
from pared.services.form_crawl.space import Level, Query, changed, differences, product

_SPARE_PARTS_FACTOR, _PARTS_WITHOUT_TOTAL = 1.25, 6
SCATTERED = 200
"""A plan of more queries than this runs in random order, and may stop early."""


@dataclass
class Findings:
    enumerated: list[str] = field(default_factory=list)
    idle: list[str] = field(default_factory=list)
    """Fields that only sort or format."""
    cap: int | None = None
    cut_off: int = 0
    """Queries that stayed over the cap, however they were narrowed."""
    ceiling: int | None = None
    """A round number that several queries gave and none passed, where nothing could show it to be no cap."""
    stated: int | None = None
    """The number of records that the site states for a query, if the whole crawl found fewer."""
    error: str = ""
    """What the first of the failed queries met."""
    failed: int = 0
    """Queries of the plan that ended in an error."""
    unsent: int = 0
    """Queries of the plan that were left out, since those before them brought nothing new."""
    checked: int = 0
    """Records from queries outside the plan, all of which it reached."""
    unexplained: int = 0
    """Records from such queries that it did not reach."""


class Planner:
    def __init__(
        self,
        evidence: Evidence,
        seed: int = 0,
        progress: Callable[[int, int], None] = lambda *_: None,
        *,
        thorough: bool = False,
    ) -> None:
        """If `thorough`, even a large plan is carried out to its end."""
        self._evidence, self._seed, self._progress, self._thorough = evidence, seed, progress, thorough
        self._factors, self._outcomes = evidence.space.factors, evidence.outcomes
        self._base = evidence.space.widest
        self._abandoned: set[tuple[int, Level]] = set()
        self._listed = {place for place, factor in enumerate(self._factors) if factor.listed}
        self._enumerated = set(self._listed)
        self._idle = {place for place, factor in enumerate(self._factors) if factor.presents}
        self._settled: set[int] = set()
        self._caps: set[int] = set()
        self._dismissed: set[Query] = set()
        self.unfinished: list[Query] = []
        """After `run`, the queries that may match more than they gave, and that no field could narrow."""
        self._begin()

    async def run(self) -> Findings:
        await self._climb()
        while await self._revise(early=True) or await self._carry_out() or await self._probe():
            await self._climb()
            self._begin()
        tested = set[int]().union(*(o.records for q, o in self._outcomes.items() if q not in self._covers))
        short = Counter(outcome.read for outcome in self._outcomes.values() if outcome.short)
        caps = self._caps | {size for size, count in short.items() if count > 1 or size % 5 == 0}
        suspects, failed = self._suspects(), self._failed()
        self.unfinished = [*self._cut_off, *suspects]
        return Findings(
            ceiling=self._outcomes[suspects[0]].read if suspects else None,
            stated=self._unmet_total(),
            error=self._outcomes[failed[0]].message if failed else "",
            enumerated=[self._factors[place].name for place in sorted(self._enumerated)],
            idle=[self._factors[place].name for place in sorted(self._idle_seen() - self._enumerated)],
            cap=max(caps, default=None) if self._cut_off or self._split else None,
            cut_off=len(self._cut_off),
            failed=len(failed),
            unsent=self._unsent,
            checked=len(tested & self._reached),
            unexplained=0 if self._unsent else len(tested - self._reached),
        )

    def _failed(self) -> list[Query]:
        """A wide query may fail if the site refuses it, or if narrower ones gave all that it states."""
        highest = max(outcome.total or 0 for outcome in self._outcomes.values())

        def matters(query: Query) -> bool:
            outcome = self._outcomes[query]
            is_made_up = outcome.total == highest and len(self._reached) >= highest
            is_refused = outcome.message.startswith(("The site answered 400", "The site answered 422"))
            return outcome.reply is Reply.ERROR and not (self._overlaps(query) and (is_made_up or is_refused))

        return list(dict.fromkeys([*filter(matters, self._covers), *self._evidence.untested()]))

    def _unmet_total(self) -> int | None:
        outcomes = self._outcomes.values()
        found = len(set[int]().union(*(outcome.records for outcome in outcomes)))
        stated = max((each.total or 0 for each in outcomes if each.read < (each.total or 0)), default=0)
        return stated if stated > found + sum(self._outcomes[each].repeats for each in self._covers) else None

    def _suspects(self) -> list[Query]:
        """The plan's largest answers, if they pile up at a round size that the site does not explain."""
        sizes = Counter(size for size, _ in {(each.read, each.records) for each in self._outcomes.values()})
        top = max(sizes)
        answers = sum(count for size, count in sizes.items() if size)
        piles_up = sizes[top] > sizes[top - 1] + (1 if top % 25 == 0 or 2 * sizes[top] > answers else 2)
        if top < 10 or (top % 5 and top % 6) or not piles_up or top in self._caps:
            return []
        largest = [query for query in self._covers if self._outcomes[query].read == top]
        is_stated = any(self._outcomes[query].total for query in largest)
        return largest if not is_stated and all(map(self._evidence.is_unchecked, largest)) else []

    async def _climb(self) -> None:
        """Where the site states totals, one page tells whether the end of a list is wider than the guess."""
        best = await self._evidence.peek(self._base)
        if not any(outcome.records - best.records for outcome in self._outcomes.values()):
            return
        for place, factor in enumerate(self._factors):
            is_open = factor.doubtful and place not in self._enumerated | self._settled
            for level in (factor.levels[-1], factor.levels[0]) if is_open and best.total else ():
                other = await self._evidence.peek(changed(self._base, place, level))
                if (other.total or 0) > (best.total or 0) and other.records & best.records:
                    self._move(place, level)
                    best = other
                    break

    def _move(self, place: int, level: Level) -> None:
        levels = self._factors[place].levels
        if level in (levels[0], levels[-1]):
            self._settled.add(place)
        self._abandoned.add((place, self._base[place]))
        self._base = changed(self._base, place, level)

    def _begin(self) -> None:
        """Forget what the last plan reached. Its answers stay, so a new plan pays only for new queries."""
        self._covers: dict[Query, frozenset[int]] = {}
        self._reached: set[int] = set()
        self._cut_off: set[Query] = set()
        self._split, self._unsent = False, 0

    def _planned_for(self, query: Query) -> Query:
        return tuple(
            query[place] if place in self._enumerated else wide for place, wide in enumerate(self._base)
        )

    def _overlaps(self, query: Query) -> bool:
        """Whether it has an enumerated factor at "any", so that other planned queries hold its records."""
        return any(query[place] in self._factors[place].wide for place in self._enumerated)

    def _refutes(self, outcome: Outcome) -> bool:
        return not outcome.records <= self._reached

    async def _revise(self, *, early: bool = False) -> bool:
        """Change the plan if some answer refutes it."""
        for query, outcome in list(self._outcomes.items()):
            if not outcome.records or query in self._dismissed or (early and self._overlaps(query)):
                continue
            await self._cover(self._planned_for(query))
            if self._refutes(outcome):
                if await self._mend(query):
                    return True
                self._dismissed.add(query)
        return False

    async def _mend(self, test: Query) -> bool:
        planned = self._planned_for(test)
        doubtful = [place for place in differences(test, planned) if self._factors[place].doubtful]
        trusted = [place for place in differences(test, planned) if place not in doubtful]
        for places in (trusted, *([place] for place in doubtful)):
            test = await self._undo(test, planned, places)
        blamed = differences(test, planned)
        one, other = self._outcomes[test], self._outcomes[planned]
        rivals = one.read == other.read and one.records & other.records
        if (rivals or set(blamed) & set(trusted)) and self._learn_cap(other):
            return True
        for place in trusted if len(blamed) > 1 else ():
            test = await self._undo(test, planned, [place])
        blamed = differences(test, planned)
        if len(blamed) != 1 or not await self._widen(blamed[0], test, planned):
            self._enumerated.update(blamed)
        return bool(blamed)

    async def _undo(self, test: Query, planned: Query, places: list[int]) -> Query:
        """The test with these factors as planned, if it still refutes the plan."""
        plainer = tuple(planned[place] if place in places else level for place, level in enumerate(test))
        return plainer if self._refutes(await self._evidence.ask(plainer, planned)) else test

    def _learn_cap(self, outcome: Outcome) -> bool:
        """No query gave more, and the number is round or another query gave just as many."""
        if outcome.reply is Reply.ERROR:
            return False
        size, others = outcome.read, self._outcomes.values()
        twin = any(each.read == size and each.records != outcome.records for each in others)
        if size in self._caps or size < max(5, *(each.read for each in others)) or (size % 5 and not twin):
            return False
        self._caps.add(size)
        self._enumerated &= self._listed  # Under a cap, even a sort order brings new records.
        return True

    async def _widen(self, place: int, test: Query, planned: Query) -> bool:
        """Move the factor to a level that holds both what the test gave and what the plan did."""
        had = self._outcomes[planned].records
        both = had | self._outcomes[test].records
        levels, candidates = self._factors[place].levels, list(self._factors[place].wide)
        if had and had <= self._outcomes[test].records and planned[place] in levels and test[place] in levels:
            # One level holds another, as with "within 10, 50, 100 miles": the end of the list may hold all.
            end = levels[-1 if levels.index(test[place]) > levels.index(planned[place]) else 0]
            candidates += [end, test[place]]
        elif not planned[place] and len(levels) == 2:  # A box to tick, and with none ticked there is nothing.
            candidates.append(test[place])
        for level in candidates:
            if level != planned[place] and (place, level) not in self._abandoned:
                wider = await self._evidence.ask(changed(planned, place, level))
                if both <= wider.records:
                    self._move(place, level)
                    return True
        return False

    async def _carry_out(self) -> bool:
        choices = [
            factor.levels if place in self._enumerated else (self._base[place],)
            for place, factor in enumerate(self._factors)
        ]
        size, fruitless = math.prod(map(len, choices)), 0
        for done, query in enumerate(
            product(choices, random.Random(self._seed) if size > SCATTERED else None)
        ):
            if size > SCATTERED and fruitless >= ENOUGH and not self._thorough:
                self._unsent = size - done
                break
            self._progress(done, size)
            before, fresh = len(self._reached), query not in self._covers
            if await self._cover(query) and fresh:  # An empty answer says nothing about the others.
                fruitless = 0 if len(self._reached) > before else fruitless + 1
        return await self._revise()

    async def _probe(self) -> bool:
        whole = [query for query in self._covers if query == self._planned_for(query)]
        whole.sort(key=lambda query: -len(self._outcomes[query].records))
        is_sparse = len(self._outcomes[whole[0]].records) < ENOUGH // 4
        for wide in whole[: PROBES if is_sparse else 1]:
            async for outcome in self._evidence.probes(wide, self._enumerated | self._settled):
                if self._refutes(outcome) and await self._revise():
                    return True
        return False

    async def _cover(self, query: Query) -> frozenset[int]:
        """All records that match a query, even beyond a cap."""
        if query not in self._covers:
            outcome = await self._evidence.ask(query)
            self._covers[query] = outcome.records
            if self._is_capped(outcome) and not self._overlaps(query):
                self._covers[query] = await self._divide(query, outcome)
            self._reached |= self._covers[query]
        return self._covers[query]

    def _is_capped(self, outcome: Outcome) -> bool:
        return outcome.short or outcome.read in self._caps

    async def _divide(self, query: Query, whole: Outcome) -> frozenset[int]:
        """By one factor; by another too if the parts miss something, as when records lack a value for it."""
        found, total = set(whole.records), whole.total if whole.short else None
        for place in self._dividers(
            query, _SPARE_PARTS_FACTOR * total / whole.read if total else _PARTS_WITHOUT_TOTAL
        ):
            parts, before, cut_off, repeats = set[int](), len(found), len(self._cut_off), 0
            for level in self._factors[place].narrow:
                part = changed(query, place, level)
                answer = await self._evidence.ask(part)
                if (answer.records, answer.total) == (whole.records, whole.total) and await self._ignored(
                    query, place
                ):
                    break
                parts |= await self._cover(part)
                found |= parts
                repeats += answer.repeats
                self._split |= len(found) > before
                if total and len(found) + repeats >= total:
                    return frozenset(found)
            all_in = whole.records <= parts and (not total or len(self._cut_off) > cut_off)
            if parts and place not in self._idle and (all_in or (len(found) == before and not total)):
                return frozenset(found)
        for other in (changed(query, p, level) for p in self._idle for level in self._factors[p].levels):
            found |= (await self._evidence.ask(other)).records
            if total and len(found) >= total:
                return frozenset(found)
        self._cut_off.add(query)
        return frozenset(found)

    def _dividers(self, query: Query, times_over: float) -> list[int]:
        """The factor with the fewest levels that should bring each part under the cap comes first."""

        def cost(place: int) -> tuple[bool, int]:
            parts = len(self._factors[place].narrow)
            return (False, parts) if parts > times_over else (True, -parts)

        open_ = (p for p, factor in enumerate(self._factors) if query[p] in factor.wide and factor.narrow)
        return sorted((place for place in open_ if place not in self._idle), key=cost)

    async def _ignored(self, query: Query, place: int) -> bool:
        """Whether the first and the last level both give just what the wide one does."""
        narrow, whole = self._factors[place].narrow, self._outcomes[query]
        for level in (narrow[0], narrow[-1]):
            if (await self._evidence.ask(changed(query, place, level))).records != whole.records:
                return False
        self._idle.add(place)
        return True

    def _idle_seen(self) -> set[int]:
        """With the factors whose every change, among the tests, left the records as they were."""
        same, different = set(self._idle), set[int]()
        for query, outcome in self._outcomes.items():
            planned = self._outcomes.get(self._planned_for(query))
            places = differences(query, self._planned_for(query))
            if planned and planned.records:
                if outcome.records == planned.records or (outcome.skimmed and outcome.total == planned.total):
                    same.update(place for place in places if query[place] not in self._factors[place].wide)
                elif len(places) == 1:
                    different.update(places)
        return same - different
