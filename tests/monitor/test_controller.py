from collections import Counter
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from monitor.controller import Controller
from monitor.costs import TYPICAL
from monitor.policy import Policy, Side
from monitor.simulation import Run
from monitor.tick import Tick

CAP = 250_000  # bytes a second
POLICY = Policy(cap_bps=CAP * 8)
COSTS = TYPICAL[Side.CLIENT]
NO_HELP = (1,) * 6


def browsing(user, load, costs=COSTS, every=1):
    """A page each `every` seconds, which at rank 1 takes `load` times the cap on average."""

    def tick(controller, now):
        if now % every:
            return Tick()
        size = round(every * load * CAP * costs[controller.rank(user)] / costs[1])
        return Tick(Counter({user: size}), pages=Counter([user]))

    return tick


def crowd(load, costs=COSTS):
    """Sixty users, of whom two load a page each second."""
    return lambda c, now: sum(
        (browsing(f"u{(2 * now + n) % 60}", load / 2, costs)(c, 0) for n in (0, 1)), Tick()
    )


def download(user, load=0.95):
    return lambda c, now: Tick(Counter({user: int(load * CAP)}), paced=Counter({user: int(load * CAP)}))


def play(controller, seconds, *flows):
    ranks = []
    for now in range(seconds):
        controller.step(sum((flow(controller, now) for flow in flows), Tick()))
        ranks.append(controller.highest)
    return ranks


@pytest.mark.parametrize(
    "flow",
    [
        *(browsing("ann", load, NO_HELP, every) for load in (1, 1.3, 20) for every in (1, 2)),
        browsing("ann", 3, NO_HELP, every=4),
        *(crowd(load, NO_HELP) for load in (1, 1.3, 20)),
        crowd(100),
        download("ann"),
        lambda c, now: Tick(foreign=CAP),
    ],
)
def test_five_steps_up_within_40_seconds_and_back_within_three_minutes(flow):
    controller = Controller(replace(POLICY, default=0))
    play(controller, 7)
    up = play(controller, 39, flow)
    assert list(dict.fromkeys(up)) in ([0, 1, 2, 3, 4, 5], [1, 2, 3, 4, 5])
    play(controller, 60, flow)
    down = play(controller, 175)
    assert list(dict.fromkeys(down)) == [5, 4, 3, 2, 1, 0]
    assert down[60] == 5


@pytest.mark.parametrize(
    "sizes",
    [[8_000_000], [20_000, 3_000_000, 2_000_000], [20_000, 0, *[CAP] * 30], [CAP] * 40],
    ids=["at once", "on a fast link", "after its document", "on a slow link"],
)
def test_one_page_load_on_an_idle_link_raises_nothing(sizes):
    def load(controller, now):
        return Tick(Counter(ann=sizes[now] if now < len(sizes) else 0), pages=Counter(["ann"] * (now == 0)))

    assert set(play(Controller(POLICY), 90, load, browsing("bob", 0.01, every=7))) == {1}


@pytest.mark.parametrize(("load", "rank"), [(0.7, 1), (1.3, 3), (3, 4), (8, 5)])
def test_it_rises_no_further_than_needed_and_stays(load, rank):
    assert set(play(Controller(POLICY), 900, crowd(load))[60:]) == {rank}


@pytest.mark.parametrize("flow", [crowd, lambda load, costs: browsing("ann", load, costs)])
@pytest.mark.parametrize("costs", [(1, 1, 1, 1, 0.001, 0.001), (1, 1, 0.01, 0.01, 0.01, 0.01)])
def test_savings_far_from_the_typical_ones_do_not_make_it_flap(flow, costs):
    ranks = play(Controller(POLICY), 1200, flow(1.5, costs))
    assert Run([], ranks, Counter()).reversals_per_minute <= 1


@pytest.mark.parametrize(
    "heavy", [download("ann"), browsing("ann", 30), browsing("ann", 2, NO_HELP, every=6)]
)
def test_a_heavy_user_does_not_cost_the_others_their_pictures(heavy):
    controller = Controller(POLICY)
    play(controller, 300, heavy, browsing("bob", 0.1, every=20), browsing("cy", 0.1, every=13))
    assert (controller.rank("ann"), controller.rank("bob"), controller.rank("new")) == (5, 1, 1)


def test_only_a_busy_user_at_the_ceiling_is_beyond_levels():
    controller = Controller(POLICY)
    play(controller, 60, browsing("ann", 2, NO_HELP), browsing("bob", 0.1))
    assert (controller.beyond_levels("ann"), controller.beyond_levels("bob")) == (True, False)
    play(controller, 5)
    assert not controller.beyond_levels("ann")


def test_an_endless_download_does_not_keep_everyone_raised():
    controller = Controller(POLICY)
    play(controller, 60, crowd(20))
    play(controller, 180, download("ann"), crowd(0.1))
    assert (controller.common, controller.rank("ann")) == (1, 5)


@pytest.mark.parametrize(
    ("change", "rank"), [({"ceiling": 3}, 3), ({"cap_bps": None}, 1), ({"cap_bps": None, "floor": 2}, 2)]
)
def test_a_new_policy_applies_at_once(change, rank):
    controller = Controller(POLICY)
    play(controller, 60, crowd(20), browsing("ann", 50))
    controller.configure(replace(POLICY, **change))
    assert controller.highest == rank


def test_lowering_the_floor_applies_at_once():
    controller = Controller(replace(POLICY, floor=4))
    controller.configure(POLICY)
    assert controller.highest == 1


def test_a_long_tick_is_not_a_burst():
    controller = Controller(POLICY)
    controller.step(Tick(Counter(ann=CAP * 10, bob=CAP * 10)), seconds=60)
    assert controller.highest == 1


USERS = st.dictionaries(st.sampled_from("abc"), st.integers(0, CAP * 20)).map(Counter)
PAGES = st.lists(st.sampled_from("abc"), max_size=2).map(Counter)


@given(
    st.lists(st.tuples(st.builds(Tick, USERS, USERS, PAGES), st.integers(1, 70)), max_size=8),
    st.integers(0, 2),
    st.integers(2, 5),
)
def test_any_traffic_moves_ranks_one_step_at_a_time_within_their_limits(spells, floor, ceiling):
    controller = Controller(replace(POLICY, floor=floor, ceiling=ceiling))
    ranks = [controller.highest]
    for tick, seconds in [*spells, (Tick(), 179)]:
        ranks += play(controller, seconds, lambda c, now, tick=tick: tick)
    assert all(abs(after - before) <= 1 for before, after in pairwise(ranks))
    assert max(ranks) <= ceiling
    assert min(ranks) == ranks[-1] == max(1, floor)
