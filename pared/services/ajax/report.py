"""How a crawl went, and what it left."""

from pared.services.ajax.checkpoints import Journal
from pared.services.ajax.graph import State
from pared.services.ajax.parameters import CrawlParameters
from pared.services.ajax.request_filter import RequestFilter
from pared.services.jobs.job_store import Row

_NAMED = 5


def report_of(
    order: CrawlParameters,
    journal: Journal,
    gate: RequestFilter,
    limit: str,
    discarded: set[State],
    idle: set[State],
) -> Row:
    graph, agenda, tally = journal.graph, journal.agenda, journal.tally
    waiting, found = agenda.left(), len(set(graph.states[1:]) - discarded - idle) + 1
    blocked = [name for name, _ in gate.blocked.most_common()]
    limits = [
        (limit, f"It stopped at the limit of {limit}, with {waiting:,} events left to fire."),
        (journal.too_deep, f"{journal.too_deep:,} events were left at the limit of depth, {order.depth}."),
    ]
    sentences = [
        (True, f"{found:,} states from {tally['events']:,} events in {journal.seconds:.0f} s."),
        *limits,
        (
            agenda.cut_short,
            f"{agenda.cut_short:,} long runs of states that differ only in numbers were cut short.",
        ),
        (
            agenda.spared,
            f"{agenda.spared:,} events were spared, since others of their kind showed nothing new.",
        ),
        (discarded, f"The rules discarded {len(discarded):,} states whose parts disagree."),
        (tally["failed"], f"{tally['failed']:,} events failed, or led to no page."),
        (tally["cut"], f"{tally['cut']:,} states were too large, and only their beginning was read."),
        (blocked, f"Blocked: {_some(blocked)}."),
        (agenda.avoided, f"Not clicked, since they may change something: {_some(sorted(agenda.avoided))}."),
    ]
    for number, rule in enumerate(order.rules):
        applies = any(all(graph.snapshot(state).values[number]) for state in graph.states)
        sentences.append((not applies, f"No state shows both sides of {rule}."))
    return {
        "lines": [sentence for holds, sentence in sentences if holds],
        "missing": [sentence for holds, sentence in limits if holds],
        "complete": not (limit or journal.too_deep),
        "states": found,
        "events": tally["events"],
        "left": waiting + journal.too_deep,
        "spared": agenda.spared,
        "failed": tally["failed"],
        "cached": gate.repeats,
        "blocked": dict(gate.blocked),
        "seconds": round(journal.seconds, 1),
    }


def _some(names: list[str]) -> str:
    return ", ".join(names[:_NAMED]) + (f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else "")
