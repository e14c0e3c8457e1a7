"""The sampling phase: does the default query cover everything, and if not, what would the rest cost?"""

from collections.abc import Callable
from dataclasses import dataclass

from pared.services.form_crawl.answers import COMPLAINT
from pared.services.form_crawl.evidence import Evidence, Outcome, Reply
from pared.services.form_crawl.space import RUN_ALL, Query


@dataclass(frozen=True, slots=True)
class Verdict:
    queries: int
    """N, all that the form can make."""
    sampled: int
    """n."""
    covered: bool
    estimated_bytes: int
    """N times the sample's mean."""
    estimated_seconds: int
    """N - n times the sample's mean."""


async def run_sample(evidence: Evidence, sample: list[Query], progress: Callable[[int, int], None]) -> None:
    space = evidence.space
    for done, query in enumerate(sample):
        progress(done, len(sample))
        await evidence.ask(query, None if query in (space.default, space.widest) else space.widest)
    outcomes = evidence.outcomes.values()
    is_barren = not any(each.records or each.reply is Reply.FORM for each in outcomes)
    if is_barren and space.size > RUN_ALL and not all(COMPLAINT.search(each.message) for each in outcomes):
        # The site may refuse wide queries, while those of the sample were too narrow.
        async for outcome in evidence.probes(space.widest):
            if outcome.records:
                break


async def judge(evidence: Evidence, sample: list[Query]) -> Verdict:
    """One record that the default query lacks refutes it. Where answers were empty, more are asked."""
    space = evidence.space
    outcomes = [evidence.outcomes[query] for query in sample]
    default = evidence.outcomes[space.default]

    def is_new(outcome: Outcome) -> bool:
        return not outcome.records <= default.records

    whole = default.reply is Reply.RECORDS and not default.short
    covered = (
        whole
        and not any(map(is_new, evidence.outcomes.values()))
        and not any(each.listed for each in space.factors)
    )
    if covered and space.size > RUN_ALL:
        async for outcome in evidence.probes(space.default):
            if is_new(outcome):
                covered = False
                break
    milliseconds = round(1000 * sum(outcome.seconds for outcome in outcomes))
    return Verdict(
        queries=space.size,
        sampled=len(sample),
        covered=covered,
        estimated_bytes=space.size * sum(outcome.size for outcome in outcomes) // len(sample),
        estimated_seconds=max(0, space.size - len(sample)) * milliseconds // (1000 * len(sample)),
    )
