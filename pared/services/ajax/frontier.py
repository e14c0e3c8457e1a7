"""Which event to fire next, and which to spare. It knows nothing of browsers.

A control is fired in the first state that has it. Whether it is fired again in another state is a matter
of evidence, kept for each pair of its kind and the kind of event that led to that state. While such repeats
show new text, the two depend on each other and go on. When they only recombine what is known, the two are
independent parts, and the pair is dropped. So the parts cost their sum, and not their product.
"""

import heapq
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from enum import Enum, IntEnum, StrEnum
from itertools import count

from pared.services.ajax.equivalence import News
from pared.services.ajax.graph import State
from pared.services.ajax.snapshot import Control, common_ancestor
from pared.services.scraping.acting_addresses import ACTS

RUN = 25
"""Repeats of one control, such as Next, that count as one level of the breadth-first order."""
PATIENCE = {News.NONE: 2, News.NUMBERS: 45}
"""States in a row without new text through which such a control is followed."""
_ALL_SPENT = 0.999  # A sum of fractions may fall just short of 1.
_HANDFUL = 6
_DANGEROUS = re.compile(rf"\W*({ACTS})\b.{{0,20}}", re.I)


class Outcome(StrEnum):
    NEW = "new"
    NUMBERS = "numbers"
    MIXED = "mixed"
    """No known state, but nothing that the known states do not show."""
    KNOWN = "known"
    NOTHING = "nothing"


class Rank(IntEnum):
    SURE = 0
    GUESS = 1
    OTHER_PAGE = 2
    CHECK = 3


class Why(Enum):
    """For each, how often every fruitless outcome may be met before the like of the task are dropped."""

    FIRST = (12, 100, 25)
    GUESS = (6, 10, 3)
    LATE = (2, 2, 3)
    RELATED = (10, 3, 3)
    UNRELATED = (1, 1, 2)
    AGAIN = (12, 30, 8)

    def cost(self, outcome: Outcome) -> float:
        mixed, known, nothing = self.value
        return 1 / float({Outcome.KNOWN: known, Outcome.NOTHING: nothing}.get(outcome, mixed))


@dataclass(frozen=True, slots=True)
class Task:
    state: State
    control: Control
    why: Why
    account: str
    """Tasks that share one stand or fall together."""
    rank: Rank
    level: int


@dataclass(frozen=True, slots=True)
class _Arrival:
    level: int = 0
    run: int = 0
    dry: int = 0
    changed: frozenset[str] = frozenset()


class Frontier:
    def __init__(self) -> None:
        self.spared = self.cut_short = 0
        self.avoided: set[str] = set()
        """Labels of controls that seem to change something on the site."""
        self.broken: set[str] = set()
        """Keys of controls that hung the page."""
        self._heap: list[tuple[Rank, int, int, Task]] = []
        self._by_state: defaultdict[State, list[Task]] = defaultdict(list)
        self._order = count()
        self._latest: State | None = None
        self._open: dict[tuple[int, str], Task] = {}
        self._met: set[str] = set()
        self._spent: defaultdict[str, float] = defaultdict(float)
        self._fruitful: set[str] = set()
        self._reach: defaultdict[str, set[str]] = defaultdict(set)
        self._arrivals: dict[State, _Arrival] = {}

    def wants(self, task: Task, controls: list[Control], news: News) -> bool:
        """Whether a state is worth having, for its text or for where it may lead."""
        if news is News.TEXT or task.control.late:
            return news is News.TEXT
        dry = self._arrivals[task.state].dry
        if news is News.NUMBERS:
            self.cut_short += dry >= PATIENCE[news]
            return dry < PATIENCE[news]
        if task.why in (Why.RELATED, Why.UNRELATED) or dry >= PATIENCE[news]:
            return False
        goes_on = task.why is Why.AGAIN and task.state.news is News.TEXT and task.account in self._fruitful
        return goes_on or any(not (each.guess or each.late or _name(each) in self._met) for each in controls)

    def add(self, state: State, controls: list[Control], changed: set[str], by: Task | None) -> None:
        """Plan for a new state, in which the task that found it changed some places."""
        arrival = _Arrival()
        if by:
            before = self._arrivals[by.state]
            run = before.run + 1 if by.why is Why.AGAIN else 0
            dry = 0 if state.news is News.TEXT else before.dry + 1
            arrival = _Arrival(before.level + (run % RUN == 0), run, dry, frozenset(changed))
        self._arrivals[state], self._latest = arrival, state
        labels = Counter(kind for kind, label in {(c.kind, c.label) for c in controls} if not label.isdigit())
        around = f"{common_ancestor(list(changed))}/" if changed else "-"
        again = by and _same(by.control, controls)
        for control in sorted(controls, key=lambda each: each is again):
            if not control.opens and control.event == "click" and _DANGEROUS.fullmatch(control.label):
                self.avoided.add(control.label)
                continue
            own = (
                "#" if control.label.isdigit() else control.label if labels[control.kind] <= _HANDFUL else ""
            )
            rank = Rank.CHECK if control.late else Rank.GUESS if control.guess else Rank.SURE
            if control is again and not control.late:
                why, account, rank = Why.AGAIN, f"again {control.kind} {own}", Rank.SURE
            elif control.key not in self._met:
                why = Why.LATE if control.late else Why.GUESS if control.guess else Why.FIRST
                account = f"{why.name} {control.kind}"
            elif by and state.news and not control.late:
                related = (
                    control.kind == by.control.kind
                    or control.place.startswith(around)
                    or self._touches(state, control)
                )
                why, rank = (Why.RELATED, rank) if related else (Why.UNRELATED, Rank.CHECK)
                account = f"{control.kind} {own} after {by.control.kind}"
            else:
                continue
            self._push(Task(state, control, why, account, rank, arrival.level))

    def add_page(self, state: State, control: Control) -> None:
        if control.key not in self._met:
            level = self._arrivals[state].level
            self._push(Task(state, control, Why.FIRST, f"page {control.kind}", Rank.OTHER_PAGE, level))

    def next(self, here: State | None) -> Task | None:
        """Breadth first, and within a level where the browser is or just was. It stays open until `done`."""
        while self._heap and not self._is_due(self._heap[0][3]):
            heapq.heappop(self._heap)
        if not self._heap:
            return None
        first = self._heap[0][3]
        for state in filter(None, (here, self._latest)):
            self._by_state[state] = [task for task in self._by_state[state] if self._is_due(task)]
            for task in self._by_state[state]:
                if (task.rank, task.level) <= (first.rank, first.level):
                    return task
        return first

    def find(self, state: int, key: str) -> Task | None:
        return self._open.get((state, key))

    def done(self, task: Task, outcome: Outcome, changed: set[str]) -> None:
        self.drop(task)
        self._latest = task.state
        self._reach[task.control.kind] |= changed
        if outcome is Outcome.NEW or (outcome is Outcome.NUMBERS and task.why is not Why.LATE):
            self._fruitful.add(task.account)
            self._spent[task.account] = 0
        else:
            why = (
                Why.RELATED
                if task.why is Why.UNRELATED and self._touches(task.state, task.control)
                else task.why
            )
            self._spent[task.account] += why.cost(outcome) / (4 if task.account in self._fruitful else 1)

    def drop(self, task: Task) -> None:
        self._open.pop((task.state.number, task.control.key), None)

    def left(self) -> int:
        return sum(map(self._is_due, list(self._open.values())))

    def _touches(self, state: State, control: Control) -> bool:
        """Whether its kind has been seen to change what the way into the state changed."""
        return not self._arrivals[state].changed.isdisjoint(self._reach[control.kind])

    def _push(self, task: Task) -> None:
        self._met.update((task.control.key, _name(task.control)))
        self._open[task.state.number, task.control.key] = task
        self._by_state[task.state].append(task)
        heapq.heappush(self._heap, (task.rank, task.level, next(self._order), task))

    def _is_due(self, task: Task) -> bool:
        if (task.state.number, task.control.key) not in self._open:
            return False
        # A repeat is in vain where the control has only ever done nothing, unless it is sure to listen.
        idle = task.why in (Why.RELATED, Why.UNRELATED) and (
            task.control.guess or task.control.event != "click"
        )
        new_link = task.why is Why.FIRST and task.control.href
        if task.control.key in self.broken or (
            not new_link
            and (self._spent[task.account] > _ALL_SPENT or (idle and not self._reach[task.control.kind]))
        ):
            self.drop(task)
            self.spared += 1
            return False
        return True


def _name(control: Control) -> str:
    return control.href or f"{control.kind} {control.label.strip('0123456789 ()')}"


def _same(control: Control, controls: list[Control]) -> Control | None:
    """By its key, or else by its place and words."""
    wanted = (control.place, control.event, control.label)
    alike = (each for each in controls if (each.place, each.event, each.label) == wanted)
    return next((each for each in controls if each.key == control.key), None) or next(alike, None)
