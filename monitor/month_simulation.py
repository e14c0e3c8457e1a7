"""Plays a billing period against the real governor, with users who want more than the plan holds.

A fifth of the users are heavy, and want ten times as much as each of the others. A few days are quiet and a
few are three times as busy. A third of the demand is pages, which levels shrink; the rest is tunnels, video
and downloads, which they do not. What is refused is not asked for again.
"""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from statistics import fmean

from monitor.governor import Governor
from monitor.plan import Period
from monitor.policy import Policy
from monitor.rationing import Access
from monitor.simulation import PageCosts

VISITS = 12_000  # in the period; each is of one user, for one kind of traffic
SHARES = {"pages": 0.35, "tunnel": 0.15, "video": 0.3, "download": 0.2}  # of the demand's bytes
VISIT_SHARES = {"pages": 0.7, "tunnel": 0.2, "video": 0.09, "download": 0.01}
DAY_WEIGHTS = (0.2, 1, 1, 1, 1, 1, 3)
PIECE = 0.0002  # share of the plan that crosses before a transfer is asked about again


@dataclass(slots=True)
class Day:
    date: date
    wanted: int = 0
    """Bytes, at the default level."""
    used: int = 0
    pages: Counter[int] = field(default_factory=Counter)
    """How many visits to pages were served at each rank."""
    refused: int = 0
    """How many were not."""


def play_month(
    pages: Sequence[PageCosts], users: int, policy: Policy, demand: float, today: date, seed: int = 0
) -> list[Day]:
    """The period that `today` is in. `demand` is a multiple of the plan."""
    assert policy.plan
    rng, period = random.Random(seed), Period.of(today, policy.plan.billing_day)
    days = [Day(period.start + timedelta(days=number)) for number in range(period.days)]
    costs = [fmean(each) for each in zip(*pages, strict=True)]
    weights = [10 if number % 5 == 0 else 1 for number in range(users)]
    visits = sorted(
        zip(
            rng.choices(range(len(days)), [rng.choice(DAY_WEIGHTS) for _ in days], k=VISITS),
            (rng.random() for _ in range(VISITS)),
            rng.choices([f"user {number}" for number in range(users)], weights, k=VISITS),
            kinds := rng.choices(list(VISIT_SHARES), list(VISIT_SHARES.values()), k=VISITS),
            strict=True,
        )
    )
    mean_size = {kind: demand * policy.plan.size * SHARES[kind] / n for kind, n in Counter(kinds).items()}
    day = days[0]
    governor = Governor(policy, today=lambda: day.date, now=lambda: datetime.combine(day.date, time(12)))
    for number, _, user, kind in visits:
        day, size = days[number], round(rng.expovariate(1 / mean_size[kind]))
        day.wanted += size
        governor.books.enter()
        if kind == "pages":
            rank = max(policy.default, governor.demand(user).rank)
            size = round(size * costs[rank] / costs[policy.default])
            if governor.access(user) is Access.NONE:
                day.refused += 1
            else:
                day.pages[rank] += 1
        day.used += _transfer(governor, user, kind, size, max(1, round(PIECE * policy.plan.size)))
    return days


def _transfer(governor: Governor, user: str, kind: str, size: int, piece: int) -> int:
    """Returns the bytes that crossed before it ended or was stopped."""
    needed = {"pages": Access.PAGES, "tunnel": Access.LIGHT}.get(kind, Access.ALL)
    if kind == "download" and size > (governor.download_room(user) or 0):
        return 0
    crossed = 0
    while crossed < size and (
        (access := governor.access(user)) >= needed or (kind == "download" and crossed)
    ):
        is_slowed = kind == "tunnel" and access is not Access.ALL
        step = min(max(1, piece // 16) if is_slowed else piece, size - crossed)
        governor.count(user, governor.policy.side, step)
        governor.books.enter()
        crossed += step
    return crossed
