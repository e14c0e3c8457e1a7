"""What a form's queries have returned so far, and the further queries that would test a belief about it."""

from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from dataclasses import dataclass
from enum import StrEnum
from itertools import zip_longest

from pared.services.form_crawl.space import Level, Query, Space, changed, differences

ENOUGH = 60
"""Records from other queries, all of them known: it is then 95% sure that under 5% are missing."""
PROBES = 4


class Reply(StrEnum):
    """What a query was answered with."""

    RECORDS = "records"
    FORM = "form"
    NOTHING = "nothing"
    ERROR = "error"


@dataclass(frozen=True, slots=True)
class Outcome:
    reply: Reply
    records: frozenset[int] = frozenset()
    """The records' numbers among the crawl's results."""
    total: int | None = None
    """The number of results that the site states."""
    read: int = 0
    """Records on its pages, repeats included."""
    skimmed: bool = False
    """Its later pages were left unread, as they promised nothing new."""
    message: str = ""
    size: int = 0
    seconds: float = 0

    @property
    def repeats(self) -> int:
        """Records that it listed twice, or that cannot be told from another."""
        return max(0, self.read - len(self.records))

    @property
    def short(self) -> bool:
        """Whether the site says that there are more records than it gave."""
        return self.reply is Reply.RECORDS and not self.skimmed and (self.total or 0) > self.read > 0


type Enough = Callable[[frozenset[int], int | None], bool]
"""Given a query's records so far and its stated total: may its other pages stay unread?"""
type Fetch = Callable[[Query, Enough | None], Awaitable[Outcome]]


class Evidence:
    def __init__(self, space: Space, outcomes: dict[Query, Outcome], fetch: Fetch) -> None:
        self.space, self.outcomes, self._fetch = space, outcomes, fetch

    async def ask(self, query: Query, like: Query | None = None) -> Outcome:
        """No query is sent twice. One that should only repeat what `like` gave may be skimmed."""
        known = self.outcomes.get(query)
        if known is None or (known.skimmed and like is None):
            enough = self._enough(query, like) if like in self.outcomes and like is not None else None
            known = self.outcomes[query] = await self._fetch(query, enough)
        return known

    async def peek(self, query: Query) -> Outcome:
        """Its first page, for the total that it states."""
        if query not in self.outcomes:
            self.outcomes[query] = await self._fetch(query, lambda _records, total: total is not None)
        return self.outcomes[query]

    async def probes(self, wide: Query, settled: Collection[int] = ()) -> AsyncIterator[Outcome]:
        """Tests of the belief that `wide` holds all that changing its unsettled factors could give.

        They change one factor at a time, and only where the queries so far were too empty to tell.
        """
        whole = self.outcomes[wide]
        needed = min(ENOUGH, max(1, len(whole.records) // 2))
        free = [(place, factor) for place, factor in enumerate(self.space.factors) if place not in settled]
        known = len(frozenset().union(*(outcome.records for outcome in self.outcomes.values())))
        for place, factor in free:
            alike = 0
            for level in dict.fromkeys((factor.levels[-1], *factor.levels)) if factor.doubtful else ():
                if (
                    alike < 2
                    and level != wide[place]
                    and self._seen_with(place, level) <= min(ENOUGH, known // 2)
                ):
                    outcome = await self.ask(changed(wide, place, level), wide)
                    alike += outcome.skimmed or (
                        outcome.records == whole.records and len(whole.records) >= 10
                    )
                    yield outcome
        if len(whole.records) % 5:
            return
        # A round number may be a limit that the site does not mention.
        ways = [
            [changed(wide, place, level) for level in reversed(factor.narrow)]
            for place, factor in sorted(free, key=lambda each: len(each[1].levels))
            if wide[place] in factor.wide
        ]
        others = [query for turn in zip_longest(*ways) for query in turn if query]
        others += [
            changed(wide, p, level) for p, factor in free if factor.presents for level in factor.levels
        ]
        for query in [query for query in others if query not in self.outcomes][:PROBES]:
            if not whole.records or len(self._inside(wide)) < needed:
                yield await self.ask(query, wide)

    def untested(self) -> list[Query]:
        """Failed queries with a setting that may admit further records, and that no answered query had."""
        answered = [query for query, each in self.outcomes.items() if each.reply is not Reply.ERROR]
        doubtful = [place for place, factor in enumerate(self.space.factors) if factor.doubtful]
        tested = {(place, query[place]) for query in answered for place in doubtful}
        return [
            query
            for query, each in self.outcomes.items()
            if each.reply is Reply.ERROR and any((place, query[place]) not in tested for place in doubtful)
        ]

    def is_unchecked(self, query: Query) -> bool:
        """Whether too few records of narrower queries are known to show that it was not cut off."""
        return len(self._inside(query)) < min(ENOUGH, len(self.outcomes[query].records) // 2)

    def _seen_with(self, place: int, level: Level) -> int:
        tests = (outcome.records for query, outcome in self.outcomes.items() if query[place] == level)
        return len(frozenset().union(*tests))

    def _inside(self, wide: Query) -> frozenset[int]:
        """The records of queries that were read to the end and gave a mere part of what `wide` did."""
        whole = self.outcomes[wide].records
        parts = (each.records for each in self.outcomes.values() if not each.skimmed and each.records < whole)
        return frozenset().union(*parts)

    def _enough(self, query: Query, like: Query) -> Enough | None:
        whole = self.outcomes[like]
        if whole.short or whole.skimmed:
            return None
        same = (
            other
            for other, each in self.outcomes.items()
            if each.records == whole.records and not each.skimmed
        )
        idle = {place for other in same for place in differences(other, like)} if whole.total else set()
        moved = [(self.space.factors[p], like[p]) for p in differences(query, like) if p not in idle]
        filters = [(factor, level) for factor, level in moved if not factor.presents]
        if not filters:
            return lambda records, total: records <= whole.records and total == whole.total
        if all(factor.doubtful for factor, _ in filters):
            return lambda records, total: records <= whole.records and total == whole.total is not None
        proven = len(self._inside(like)) >= 3 * ENOUGH and all(
            outcome.records <= whole.records for outcome in self.outcomes.values()
        )
        if proven and all(level in factor.wide for factor, level in filters):
            return lambda records, total: records <= whole.records and (total or 0) <= whole.read
        return None
