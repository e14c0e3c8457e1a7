"""Writes a crawl to the database as it goes, and reads it back after a kill."""

import math
import time
from collections import Counter
from dataclasses import asdict

from sqlalchemy.orm import Session

from pared.services.ajax import state_store
from pared.services.ajax.changes import Change
from pared.services.ajax.equivalence import News, Sameness
from pared.services.ajax.frontier import Frontier, Outcome, Task
from pared.services.ajax.graph import Graph, State, unpack
from pared.services.ajax.login import Login
from pared.services.ajax.passages import entry_of
from pared.services.ajax.snapshot import Control, Snapshot, lines
from pared.services.jobs.job import Job
from pared.services.jobs.job_store import Row

SAVE_SECONDS = 1.0
_INLINK_BONUS, _DEPTH_PENALTY = 0.03, 0.15
_FIRED = "fired"


class Journal:
    def __init__(self, job: Job, login: Login | None) -> None:
        saved = job.checkpoint or {}
        self.graph, self.agenda = Graph(Sameness(saved.get("masks", {}))), Frontier()
        self.tally: Counter[str] = Counter(saved.get("tally", {}))
        self.too_deep = 0
        self.unanswered: dict[str, str] = dict(saved.get("unanswered", {}))
        """The requests of the first page that failed."""
        self._job, self._login = job, login
        self._began, self._saved = time.monotonic() - saved.get("seconds", 0), 0.0
        self._states: list[Row] = []
        self._transitions: list[Row] = []
        self._rows: list[Row] = []
        self._fired: list[Row] = []

    @property
    def seconds(self) -> float:
        """Waiting for a busy link does not count."""
        return float(time.monotonic() - self._began - self._job.held_seconds)

    def tells_login(self, text: str) -> bool:
        return bool(self._login and self._login.hidden_in(text) != text)

    def state(self, state: State, snapshot: Snapshot, fresh: set[int]) -> None:
        shown = {"url": snapshot.url, "title": snapshot.title}
        own = {"snapshot": state.packed, "news": state.news, **entry_of(snapshot, fresh)}
        self._states.append(_placed(state, 1) | shown | own)
        new = "\n".join(text for at, text in lines(snapshot.leaves).items() if at in fresh)
        self._rows.append({"state": state.number, **shown, "text": new})
        self.tally["cut"] += snapshot.cut

    def transition(
        self, source: State, control: Control, target: State, change: Change, event: str = ""
    ) -> None:
        cause = {
            "event": event or control.event,
            "source": control.place,
            "label": control.label,
            "key": control.key,
        }
        self._transitions.append(
            {"start": source.number, "end": target.number, "details": cause | asdict(change)}
        )

    def fired(
        self, task: Task, outcome: Outcome, changed: set[str], target: State | None, page: Control | None
    ) -> None:
        self.tally["events"] += 1
        self.tally["mixed"] += outcome is Outcome.MIXED and target is None
        self._fired.append(
            {
                "state": task.state.number,
                "key": task.control.key,
                "outcome": outcome,
                "changed": sorted(changed),
                "target": target and target.number,
                "page": page and asdict(page),
            }
        )

    async def save(self, *, now: bool = False) -> None:
        if not now and time.monotonic() < self._saved + SAVE_SECONDS:
            return
        job = self._job

        def write(session: Session) -> None:
            state_store.begin(session, job.id, job.owner, job.parameters)
            state_store.add(session, job.id, job.owner, self._states, self._transitions)

        checkpoint = {"masks": self.graph.sameness.masks, "seconds": self.seconds, "tally": dict(self.tally)}
        await job.save(
            checkpoint | {"unanswered": self.unanswered},
            self._rows,
            shelves={_FIRED: self._fired},
            also=write,
        )
        self._states, self._transitions, self._rows, self._fired = [], [], [], []
        self._saved = time.monotonic()

    async def close(self, discarded: list[State], report: Row) -> None:
        """With the whole graph known, states get their weights."""
        await self.save(now=True)
        inward = Counter(target for state in self.graph.states for _, target in state.edges.values())
        placed = [_placed(state, inward[state]) for state in self.graph.states]
        gone = [state.number for state in discarded]
        await self._job.database.run(state_store.complete, self._job.id, placed, gone, report)

    def restore(self) -> None:
        """Go through the events again as they were fired, which leaves the agenda as it was."""
        stored = self._job.database.call(state_store.everything, self._job.id) if self._job.checkpoint else []

        def revive(number: int) -> State:
            row = stored[number]
            parent = None if row.parent is None else self.graph.states[row.parent]
            steps = [Control(**step) for step in row.steps]
            return self.graph.add(unpack(row.snapshot), parent, steps, News(row.news))

        if stored:
            self.agenda.add(first := revive(0), self.graph.snapshot(first).controls, set(), None)
        for row in self._job.saved(_FIRED):
            is_new = row["target"] == len(self.graph.states)
            if is_new:
                revive(row["target"])
            target = None if row["target"] is None else self.graph.states[row["target"]]
            task = self.agenda.find(row["state"], row["key"])
            assert task
            self.agenda.done(task, Outcome(row["outcome"]), set(row["changed"]))
            if row["page"]:
                self.agenda.add_page(task.state, Control(**row["page"]))
            if target and target is not task.state:
                self.graph.connect(task.state, task.control, target)
            if target and is_new:
                self.agenda.add(target, self.graph.snapshot(target).controls, set(row["changed"]), task)
        for number in range(len(self.graph.states), len(stored)):
            revive(number)


def _placed(state: State, inward: int) -> Row:
    """A state weighs more the nearer it is to the start, and the more states lead to it."""
    return {
        "number": state.number,
        "parent": state.parent and state.parent.number,
        "steps": [asdict(step) for step in state.steps],
        "depth": state.depth,
        "weight": (1 + _INLINK_BONUS * math.log1p(inward)) / (1 + _DEPTH_PENALTY * math.log1p(state.depth)),
    }
