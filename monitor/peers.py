"""The other processes that share the cap. Each reports its counts every second; the caller carries them.

Every process runs the controller on the sum, so any can take over at once. All follow the ranks of the
leader, the oldest process that they hear from, so they agree although their seconds begin at different times.
"""

from dataclasses import dataclass

from monitor.controller import Ranks
from monitor.tick import Tick, Traffic

PEER_TIMEOUT = 5  # seconds after which a process counts as gone


@dataclass(frozen=True, slots=True)
class Reading:
    """A whole link's traffic, as an interface or capture source measured it."""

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
    entered: int = 0  # the bytes of the counted side that it entered in its ledger


class Peers:
    def __init__(self, own: tuple[float, str]) -> None:
        self.own = own
        self._unread: list[Report] = []
        self._latest: dict[tuple[float, str], tuple[float, Report]] = {}

    @property
    def others(self) -> list[Report]:
        """The latest report of each other process."""
        return [report for _, report in self._latest.values()]

    @property
    def leader(self) -> Report | None:
        """The oldest process's latest report, or None if this process is the oldest."""
        oldest = min(self._latest, default=self.own)
        return self._latest[oldest][1] if oldest < self.own else None

    def receive(self, report: Report, now: float) -> None:
        if report.sender != self.own:
            self._unread.append(report)
            self._latest[report.sender] = now, report

    def take(self, now: float) -> list[Report]:
        """The reports that came since the last call."""
        self._latest = {name: heard for name, heard in self._latest.items() if now - heard[0] < PEER_TIMEOUT}
        unread, self._unread = self._unread, []
        return unread
