import asyncio
import pickle
import time
from collections import Counter

import pytest

from monitor.governor import Demand, Governor, Policy, Side
from monitor.policy import Allowance
from monitor.tick import Tick, Traffic


def overload(governor, users, side=Side.CLIENT, seconds=40):
    for second in range(seconds):
        user = users[second % len(users)]
        governor.count(user, side, 500_000)
        governor.record(user, "page", 1, 900_000, 500_000)
        governor.tick()


@pytest.mark.parametrize("capped", Side)
@pytest.mark.parametrize("busy", Side)
def test_both_sides_are_metered_and_only_the_capped_one_counts(capped, busy):
    governor = Governor(Policy(1_000_000, side=capped))
    overload(governor, ["ann"], busy)
    status = governor.status()
    assert getattr(status, f"{busy}_bps") == 4_000_000
    expected = (5, 4_000_000, True) if busy == capped else (1, 0, False)
    assert (status.rank, status.rate_bps, governor.near_cap()) == expected


@pytest.mark.parametrize(
    ("policy", "users", "rank", "reason"),
    [
        (Policy(1_000_000), ["ann"], 5, "heaviest users"),
        (Policy(1_000_000), [str(number) for number in range(40)], 5, "everyone's pages"),
        (Policy(floor=3), ["ann"], 3, "operator"),
        (Policy(allowance=Allowance(daily=25_000_000)), ["ann"], 3, "80% of today's"),
    ],
)
def test_a_user_is_told_why(policy, users, rank, reason):
    governor = Governor(policy)
    overload(governor, users)
    assert governor.demand("ann").rank == governor.status().rank == rank
    assert reason in governor.demand("ann").reason


def test_nothing_is_imposed_without_a_cap():
    governor = Governor(Policy())
    overload(governor, ["ann"])
    assert (governor.demand("ann"), governor.pause("ann", 10**8)) == (Demand(0, ""), 0)


def test_other_programs_traffic_fills_the_link():
    governor = Governor(Policy(1_000_000))
    for _ in range(40):
        governor.tick(Traffic(125_000, 100, 2, 1))
    status = governor.status()
    assert (status.rank, status.packets_per_second, status.connections_per_second) == (5, 100, 2)
    assert status.dropped_packets == 40


def test_bytes_that_wait_in_the_kernel_are_not_counted_twice():
    governor = Governor(Policy(1_000_000))
    for second in range(100):
        governor.count(str(second), Side.CLIENT, 0 if second % 5 else 400_000)
        governor.tick(Traffic(80_000))
    assert governor.status().rank == 1


def test_ticks_of_several_processes_add_up():
    tick = Tick(Counter(ann=5), Counter(ann=2), Counter(ann=1), 1)
    both = tick + pickle.loads(pickle.dumps(tick))
    assert (both.total, both.unpaced, both.pages["ann"]) == (12, 8, 2)


def test_run_spreads_a_stall_over_its_seconds_and_keeps_the_last_counts():
    lost = 0

    async def main():
        nonlocal lost
        governor = Governor(Policy(), clock=lambda: time.monotonic() + lost)
        task = asyncio.create_task(governor.run())
        await asyncio.sleep(0)
        governor.count("ann", Side.CLIENT, 4000)
        lost = 3
        await asyncio.sleep(1.2)
        assert [point.link.bytes for point in governor.history] == [1000] * 4
        governor.count("ann", Side.CLIENT, 1)
        task.cancel()
        await asyncio.wait([task])
        assert governor.ledger.used("ann").today == 4001

    asyncio.run(main())
