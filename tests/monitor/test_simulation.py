from collections import Counter

import pytest

from monitor.policy import Policy
from monitor.simulation import Run, most_users, simulate

CAP = 2_000_000
PAGES = [
    [4_000_000, 1_500_000, 1_400_000, 900_000, 150_000, 40_000],
    *[[900_000, 350_000, 350_000, 150_000, 50_000, 15_000]] * 6,
    *[[150_000, 80_000, 80_000, 60_000, 30_000, 10_000]] * 3,
]


@pytest.mark.parametrize("users", [1, 4, 8, 15, 40, 100, 300])
def test_the_cap_holds_without_flapping(users):
    run = simulate(PAGES, users, Policy(CAP), think=30, seconds=1200)
    assert run.held(CAP) >= 0.95
    assert run.reversals_per_minute <= 1


def test_without_extraction_the_rate_is_what_users_ask_for():
    run = simulate(PAGES, 30, Policy(CAP, default=0, ceiling=0), think=30, seconds=1200)
    assert run.mean_bps == pytest.approx(30 * 985_000 * 8 / 31.5, rel=0.05)
    assert set(run.pages) == {0}


def test_a_run_is_judged_on_ten_second_means():
    run = Run([100] * 59 + [1100], [1] * 20 + [2, 3] * 2 + [2] * 36, Counter())
    assert (run.held(800), run.peak_bps, run.reversals_per_minute) == (50 / 51, 800, 3)


@pytest.mark.parametrize(("room", "found"), [(0, 0), (1, 1), (23, 23), (500, 100)])
def test_most_users(room, found):
    assert most_users(lambda users: users <= room, limit=100) == found
