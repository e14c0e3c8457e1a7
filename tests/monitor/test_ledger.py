from datetime import date

import pytest

from monitor.ledger import Ledger, Used
from monitor.policy import Allowance, Policy, Side

DAY = date(2030, 1, 30)
POLICY = Policy(allowance=Allowance(daily=1000, monthly=10_000), allowances={"boss": Allowance()})


def ledger_with(size, user="ann"):
    ledger = Ledger(DAY)
    ledger.add_wire(Side.CLIENT, {user: size}, charged=True)
    ledger.add_wire(Side.ORIGIN, {user: 10**9}, charged=False)
    return ledger


@pytest.mark.parametrize(("size", "rank"), [(499, 0), (500, 1), (700, 2), (800, 3), (999, 4), (1000, 5)])
def test_the_rank_rises_as_an_allowance_runs_low(size, rank):
    assert ledger_with(size).demand("ann", POLICY).rank == rank


def test_the_reason_names_the_allowance():
    assert ledger_with(850).demand("ann", POLICY).reason == "You have used 85% of today's allowance of 1 kB."


def test_a_users_own_allowance_and_the_ceiling_hold():
    assert ledger_with(10**6, "boss").demand("boss", POLICY).rank == 0
    assert ledger_with(10**6).demand("ann", Policy(ceiling=3, allowance=Allowance(1))).rank == 3


def test_days_and_months_begin_afresh():
    ledger = ledger_with(10_000)
    ledger.turn_to(date(2030, 1, 31))
    assert ledger.used("ann") == (0, 10_000)
    assert "all of this month's" in ledger.demand("ann", POLICY).reason
    ledger.turn_to(date(2030, 2, 1))
    assert ledger.used("ann") == (0, 0)


def test_stored_totals_and_unstored_counts_add_up():
    ledger = ledger_with(5)
    ledger.put_back(ledger.take())
    ledger.restore(DAY, Side.CLIENT, {"ann": (100, 700)}, Used(100, 700))
    assert ledger.used("ann") == (105, 705)
