"""Several processes under one cap. Each tells the others what it counted; how is the caller's business.

Every process runs the controller on the sum, so any can take over at once. All follow the ranks of the
eldest that they hear, so they agree although their seconds begin at different moments.
"""

from dataclasses import dataclass

from monitor.controller import Ranks
from monitor.tick import Tick, Traffic

SILENCE = 5  # seconds after which a process counts as gone


@dataclass(frozen=True, slots=True)
class Reading:
    """A whole link's traffic, by a source."""

    traffic: Traffic
    source: str
    problem: str


@dataclass(slots=True)
class Report:
    """One process's counts since its last report. It is plain data, for pickle or JSON."""

    sender: tuple[float, str]  # when it started, and a random name
    tick: Tick
    client: Traffic
    origin: Traffic
    responses: list[tuple[str, int, int, int, int]]  # kind, rank, how many, original bytes, sent bytes
    reading: Reading | None
    ranks: Ranks


class Pool:
    def __init__(self, own: tuple[float, str]) -> None:
        self.own = own
        self._unread: list[Report] = []
        self._latest: dict[tuple[float, str], tuple[float, Report]] = {}

    @property
    def others(self) -> list[Report]:
        """The latest report of each other process."""
        return [report for _, report in self._latest.values()]

    @property
    def elder(self) -> Report | None:
        """The report whose ranks hold, unless this process's own do."""
        eldest = min(self._latest, default=self.own)
        return self._latest[eldest][1] if eldest < self.own else None

    def receive(self, report: Report, now: float) -> None:
        if report.sender != self.own:
            self._unread.append(report)
            self._latest[report.sender] = now, report

    def take(self, now: float) -> list[Report]:
        """What came since the last call."""
        self._latest = {name: heard for name, heard in self._latest.items() if now - heard[0] < SILENCE}
        unread, self._unread = self._unread, []
        return unread
