"""Checks a run of a plan against what the site's pages state and link to."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from pared.services.fetch_plans.tasks import Frontier, Task, Visit

_TOLD = 10


def shortfall(visits: Sequence[Visit]) -> tuple[int, int] | None:
    """How many records a thread's pages listed and how many they state, if the first is less."""
    listed = len({key for visit in visits for key in visit.records})
    stated = next((visit.total for visit in visits if visit.total is not None), None) or 0
    return (listed, stated) if listed < stated else None


def is_at_end(before: Sequence[Visit]) -> bool:
    """Whether a thread's pages show that it is over, whatever its last one links to."""
    if any(visit.total is not None for visit in before):
        return shortfall(before) is None
    return bool(before) and len(before[-1].records) < max(len(visit.records) for visit in before)


def short_threads(frontier: Frontier, turns_pages: Callable[[Task], bool]) -> dict[int, tuple[int, int]]:
    threads = (thread for thread, tasks in frontier.threads.items() if turns_pages(tasks[0]))
    return {thread: short for thread in threads if (short := shortfall(frontier.visits_in(thread)))}


def faults(frontier: Frontier, short: dict[int, tuple[int, int]], where: Callable[[Task], str]) -> list[str]:
    """What went wrong, and may go right at another try."""
    lines = [
        f"{where(task)}: {frontier.visits[task.index].failure.rstrip('.')}." for task in frontier.failed()
    ]
    lines += [
        f"{where(frontier.threads[thread][0])}: it states {stated:,} records, and gave {got:,}."
        for thread, (got, stated) in short.items()
    ]
    more = [f"And {len(lines) - _TOLD:,} more."] if len(lines) > _TOLD else []
    left = [f"{len(frontier.waiting):,} pages have not been tried."] if frontier.waiting else []
    return lines[:_TOLD] + more + left


def omissions(frontier: Frontier, where: Callable[[Task], str]) -> Iterator[str]:
    """What the plan itself leaves out, so that only teaching it more would help."""
    unturned = [(frontier.tasks[index], visit) for index, visit in frontier.visits.items() if visit.unturned]
    for task, visit in unturned[:_TOLD]:
        goes_on = f"the site states {visit.total:,} records" if visit.total else "the list has a next page"
        yield f"{where(task)}: {goes_on}, but the plan reads only this page. Teach it to follow the next one."
    if count := sum(visit.passed_over for visit in frontier.visits.values()):
        yield f"{count:,} listed records lack the link or the fields that were taught, and were left out."


def lacking_fields(frontier: Frontier) -> list[str]:
    counts = Counter(name for visit in frontier.visits.values() for name in visit.lacks)
    return [f"No {name} was found on {count:,} of the pages." for name, count in counts.items()]
