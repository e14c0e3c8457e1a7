"""The proxy's interface to the monitor. It takes byte counts, and gives ranks, pauses and statistics.

It is used from one asyncio loop. The methods that a request calls only count and look up; every
decision is made once a second, in `tick`.
"""

import asyncio
import secrets
import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from typing import Protocol

from monitor.bookkeeping import Bookkeeper
from monitor.controller import Controller
from monitor.ledger import Demand, Ledger
from monitor.pacer import LARGEST_PIECE, LIGHT, SPENT_BPS, Pacer
from monitor.peers import Peers, Reading, Report
from monitor.policy import Policy, Side
from monitor.rationing import NOBODY, Access, Rationing
from monitor.shares import fair_limit
from monitor.tick import WINDOW, Tick, Traffic
from pared_i18n.messages import Message

__all__ = ["Demand", "Governor", "Point", "Policy", "Side", "Source", "Status"]

SEGMENT = 1448  # bytes of a full TCP segment on Ethernet; the proxy sees no packets, and estimates them
HISTORY_SECONDS = 900  # seconds of history kept
NEAR_CAP = 0.75  # share of the cap from which background jobs yield
RECHECK = 0.5  # seconds after which a pause looks whether the policy has changed


class Source(Protocol):
    """Measures a whole link, in place of the proxy's own counters."""

    name: str
    problem: str  # why the last reading is incomplete, if it is

    async def read(self) -> Traffic:
        """What crossed since the last reading."""

    def close(self) -> None: ...


@dataclass(frozen=True, slots=True)
class Point:
    """One second of the traffic history."""

    time: float  # since the epoch
    link: Traffic  # the capped link, by the chosen source
    client: Traffic
    origin: Traffic
    rate_bps: int  # the link's mean over the ten seconds up to here
    rank: int


@dataclass(frozen=True, slots=True)
class Status:
    """Rates are means over the last ten seconds."""

    rank: int  # the highest that load or the floor imposes on anyone, else the default
    common_rank: int  # the same, for everyone
    rate_bps: int
    cap_bps: int | None
    client_bps: int
    origin_bps: int
    packets_per_second: float
    connections_per_second: float
    users: int  # seen in the last minute
    dropped_packets: int
    source: str
    problem: str
    processes: int  # that share the cap


class Governor:
    def __init__(
        self,
        policy: Policy,
        source: Source | None = None,
        clock: Callable[[], float] = time.monotonic,
        today: Callable[[], date] = date.today,
        now: Callable[[], datetime] = datetime.now,
    ) -> None:
        self.policy, self.now = policy, now
        self.ledger = Ledger(today())
        self.rationing, self.books = Rationing(self.ledger, policy), Bookkeeper(self.ledger, policy, today)
        self.history: deque[Point] = deque(maxlen=HISTORY_SECONDS)
        # Since the start: each side's traffic, and the responses and their bytes by kind and rank.
        self.totals = {side: Traffic() for side in Side}
        self.responses: Counter[tuple[str, int]] = Counter()
        self.original: Counter[tuple[str, int]] = Counter()
        self.sent: Counter[tuple[str, int]] = Counter()
        self.subscribers: list[Callable[[Report], None]] = []  # pass reports to other processes' `receive`
        self._source, self._clock = source, clock
        self._peers = Peers((time.time(), secrets.token_hex(4)))
        self._readings = [Reading(Traffic(), source.name, source.problem)] if source else []
        self._controller, self._pacer = Controller(policy), Pacer(policy.cap_bps)
        # What the kernel forwards shares the room with relayed flows as another process would.
        self._kernel_pacer, self._last_forwarded = Pacer(policy.cap_bps), Counter[str]()
        self._window: deque[Point] = deque(maxlen=WINDOW)
        self._dropped = self._queued = 0
        self._begin_tick()
        self.configure(policy)

    def configure(self, policy: Policy) -> None:
        self.policy = self.rationing.policy = policy
        self.books.configure(policy)
        self.ledger.billing_day = policy.plan.billing_day if policy.plan else 1
        self._read_clock()
        self._controller.configure(policy)
        self._pacer.configure(policy.cap_bps)
        self._kernel_pacer.configure(policy.cap_bps)

    def connected(self, side: Side) -> None:
        self._traffic[side].connections += 1

    def count(self, user: str, side: Side, size: int) -> None:
        """Count bytes on the wire, in either direction."""
        self._used[side][user] += size
        self._traffic[side].packets += -(-size // SEGMENT)
        self.books.add(user, side, size)

    def attribute(self, user: str, kind: str, site: str, size: int) -> None:
        """Say what bytes were for that crossed the counted side. They are counted by `count` as well."""
        if size:
            self.ledger.add_use(user, kind, site if self.policy.keeps_sites else "", size)

    def count_forwarded(self, user: str, sizes: Mapping[Side, int]) -> None:
        """Count what the kernel forwarded for a user, which no level can shrink."""
        for side, size in sizes.items():
            self.count(user, side, size)
        self._tick.paced[user] += sizes[self.policy.side]
        self._forwarded[user] += sizes[self.policy.side]

    def forwarding_rates(self) -> tuple[float | None, float]:
        """The bytes a second that the kernel may forward for a user, and for one whose allowance is spent."""
        if (budget := self._kernel_pacer.budget) is None:
            return None, SPENT_BPS / 8
        rate = fair_limit(budget, self._last_forwarded.values())
        return rate, min(rate, SPENT_BPS / 8)

    def pause(self, user: str, size: int, *, light: bool = False) -> float:
        """Seconds to wait after relaying `size` bytes of a flow that no level can shrink."""
        self._tick.paced[user] += size
        return self._pacer.pause(user, size, self._clock(), spent=self.is_spent(user), light=light)

    def waits(self, user: str, size: int, *, light: bool = False) -> Iterator[float]:
        """Split `pause` into short consecutive waits, which end early if the policy changes."""
        policy, seconds = self.policy, self.pause(user, size, light=light)
        end = self._clock() + seconds
        while seconds > 0 and self.policy is policy:
            yield min(seconds, RECHECK)
            seconds = end - self._clock() if seconds > RECHECK else 0

    async def pace(self, user: str, size: int, is_wanted: Callable[[], bool] = lambda: True) -> None:
        """Waits as long as `size` bytes take, piece by piece, so the user's other flows get turns."""
        light = size <= LIGHT
        while size > 0 and is_wanted():
            piece = min(size, self.piece(user, paced=True))
            size -= piece
            for seconds in self.waits(user, piece, light=light):
                await asyncio.sleep(seconds)

    def piece(self, user: str, *, paced: bool) -> int:
        """The most bytes to read at once. With the allowance spent, any flow may turn out to be paced."""
        spent = self.is_spent(user)
        return self._pacer.piece(spent=spent) if paced or spent else LARGEST_PIECE

    def is_spent(self, user: str) -> bool:
        """Whether the user's allowance has run out, and counts at this hour."""
        return self.ledger.share_used(user, self.policy)[0] >= 1 and not self.is_unbilled

    def access(self, user: str) -> Access:
        return self.rationing.ration(user).access

    def bytes_left(self, user: str) -> int | None:
        return self.rationing.bytes_left(user)

    def download_room(self, user: str) -> int | None:
        return self.rationing.download_room(user)

    @property
    def is_unbilled(self) -> bool:
        return self.rationing.is_unbilled

    def next_unbilled(self) -> datetime | None:
        return self.policy.unbilled.next_start(self.now())

    def throttled(self, user: str) -> bool:
        """Whether all of this user's flows should be paced, since no higher level is left for them."""
        return self._controller.beyond_levels(user)

    def record(self, user: str, kind: str, rank: int, original: int, sent: int) -> None:
        """Count a finished response. The kind `page` is for a top-level document."""
        if kind == "page":
            self._tick.pages[user] += 1
        self._served[kind, rank].append((original, sent))
        self.ledger.add_response(user, kind, original, sent)

    def demand(self, user: str) -> Demand:
        """The highest of what the floor, the load, the plan and the user's allowance impose."""
        floor, rank = self.policy.floor, self._controller.rank(user)
        if rank > self._controller.common:
            load = Demand(rank, Message("The link filled up, and you were among its heaviest users."))
        elif rank > self.policy.resting:
            load = Demand(rank, Message("The link is busy, so everyone's pages are lighter for now."))
        else:
            load = Demand(floor, Message("The operator set this level for everyone.") if floor else "")
        rationed = self.rationing.demand(user)
        return rationed if rationed.rank >= load.rank else load

    def status(self) -> Status:
        link = sum((point.link for point in self._window), Traffic())
        rationed = (self.rationing.demand(user).rank for user in self._controller.users)
        common = max(self._controller.common, self.rationing.demand(NOBODY).rank)
        return Status(
            rank=max([self._controller.highest, common, *rationed]),
            common_rank=common,
            rate_bps=link.bytes * 8 // WINDOW,
            cap_bps=self.policy.cap_bps,
            client_bps=sum(point.client.bytes for point in self._window) * 8 // WINDOW,
            origin_bps=sum(point.origin.bytes for point in self._window) * 8 // WINDOW,
            packets_per_second=link.packets / WINDOW,
            connections_per_second=link.connections / WINDOW,
            users=len(self._controller.users),
            dropped_packets=self._dropped,
            source=", ".join(sorted({reading.source for reading in self._readings})) or "proxy",
            problem=next((reading.problem for reading in self._readings if reading.problem), ""),
            processes=1 + len(self._peers.others),
        )

    def near_cap(self) -> bool:
        """Whether the link is so busy, or the plan so low, that background jobs should pause."""
        cap = self.policy.cap_bps
        if self.access(NOBODY) is not Access.ALL:
            return True
        if cap is None or not self.history:
            return False
        return self._controller.common > self.policy.resting or self.history[-1].rate_bps >= NEAR_CAP * cap

    async def run(self) -> None:
        """Sample once a second until cancelled. After a failure it can be called again."""
        sampled = self._clock()
        try:
            if self._source:
                await self._source.read()  # what came before the start belongs to no tick
            while True:
                await asyncio.sleep(sampled + 1 - self._clock())
                link = await self._source.read() if self._source else None
                seconds = max(1, int(self._clock() - sampled))  # more than one if the loop was held up
                sampled += seconds
                self.tick(link, seconds)
        finally:
            self.tick(Traffic() if self._source else None)

    def close(self) -> None:
        if self._source:
            self._source.close()

    def tick(self, link: Traffic | None = None, seconds: int = 1) -> None:
        """Close the counters of the last `seconds`, and decide. `link` is the source's reading, if any."""
        forwarded = self._last_forwarded = self._forwarded
        own, now = self._finish_tick(link), self._clock()
        reports = [own, *self._peers.take(now)]
        traffic = {
            Side.CLIENT: sum((report.client for report in reports), Traffic()),
            Side.ORIGIN: sum((report.origin for report in reports), Traffic()),
        }
        self._add_to_totals(traffic, reports)
        self._readings = [report.reading for report in (own, *self._peers.others) if report.reading]
        link = capped = traffic[self.policy.side]
        if self._readings:
            link = sum((report.reading.traffic for report in reports if report.reading), Traffic())
            if not (self._peers.leader or any(reading.problem for reading in self._readings)):
                self.books.add_to_link(link.bytes - sum(report.entered for report in reports))
        self._dropped += link.dropped
        tick = sum((report.tick for report in reports), Tick(foreign=self._foreign(link.bytes, capped.bytes)))
        self._controller.step(tick, seconds)
        if leader := self._peers.leader:
            self._controller.follow(leader.ranks)
        relayed, elsewhere = own.tick.paced - forwarded, [report.tick.paced for report in self._peers.others]
        self._pacer.divide(relayed, [forwarded, *elsewhere])
        self._kernel_pacer.divide(forwarded, [relayed, *elsewhere])
        for pacer in (self._pacer, self._kernel_pacer):
            pacer.step(tick, now, seconds)
        self._add_to_history([link, traffic[Side.CLIENT], traffic[Side.ORIGIN]], seconds)
        own.ranks = self._controller.ranks
        for notify in self.subscribers:
            notify(own)

    def receive(self, report: Report) -> None:
        """Take in another process's report."""
        self._peers.receive(report, self._clock())
        if report is self._peers.leader:
            self._controller.follow(report.ranks)

    def _begin_tick(self) -> None:
        self._tick, self._forwarded = Tick(), Counter[str]()
        self._used: dict[Side, Counter[str]] = {side: Counter() for side in Side}
        self._traffic = {side: Traffic() for side in Side}
        self._served: defaultdict[tuple[str, int], list[tuple[int, int]]] = defaultdict(list)

    def _finish_tick(self, link: Traffic | None) -> Report:
        """Only this process's counts go in its ledger. The others' reach it through the database."""
        tick, used, traffic, served = self._tick, self._used, self._traffic, self._served
        self._begin_tick()
        self.books.enter()
        self._read_clock()
        for side in Side:
            traffic[side].bytes = used[side].total()
        tick.used = used[self.policy.side]
        responses = [
            (kind, rank, len(sizes), sum(size for size, _ in sizes), sum(size for _, size in sizes))
            for (kind, rank), sizes in served.items()
        ]
        name, problem = (self._source.name, self._source.problem) if self._source else ("", "")
        reading = Reading(link, name, problem) if link else None
        client, origin = traffic[Side.CLIENT], traffic[Side.ORIGIN]
        ranks, entered = self._controller.ranks, self.books.take_entered()
        return Report(self._peers.own, tick, client, origin, responses, reading, ranks, entered)

    def _read_clock(self) -> None:
        self.rationing.is_unbilled = self.books.is_unbilled = self.now() in self.policy.unbilled

    def _add_to_totals(self, traffic: dict[Side, Traffic], reports: list[Report]) -> None:
        for side in Side:
            self.totals[side] += traffic[side]
        for report in reports:
            for kind, rank, count, original, sent in report.responses:
                self.responses[kind, rank] += count
                self.original[kind, rank] += original
                self.sent[kind, rank] += sent

    def _foreign(self, link: int, own: int) -> int:
        """The link's bytes that were not the proxy's. Its own may come late, out of kernel buffers."""
        ahead = self._queued + own - link
        self._queued = max(0, min(ahead, (self.policy.cap_bps or 0) // 8 * WINDOW))
        return max(0, -ahead)

    def _add_to_history(self, readings: list[Traffic], seconds: int) -> None:
        link, client, origin = (
            Traffic(each.bytes // seconds, each.packets // seconds, each.connections // seconds)
            for each in readings
        )
        for ago in reversed(range(min(seconds, HISTORY_SECONDS))):
            earlier = sum(point.link.bytes for point in list(self._window)[1 - WINDOW :])
            rate = (earlier + link.bytes) * 8 // WINDOW
            point = Point(time.time() - ago, link, client, origin, rate, self._controller.highest)
            self._window.append(point)
            self.history.append(point)
