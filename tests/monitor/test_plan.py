from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from monitor.plan import Adjustment, Budget, Forecast, Period, Plan

GB = 10**9
PLAN = Plan(30 * GB, billing_day=15)
FIRST = date(2030, 4, 15)
DAYS = st.dates(date(2027, 1, 1), date(2033, 1, 1))


@pytest.mark.parametrize(
    ("day", "billing_day", "period"),
    [
        ("2030-01-14", 15, "2029-12-15 2030-01-15"),
        ("2030-01-15", 15, "2030-01-15 2030-02-15"),
        ("2030-02-27", 31, "2030-01-31 2030-02-28"),
        ("2030-02-28", 31, "2030-02-28 2030-03-31"),
    ],
)
def test_periods(day, billing_day, period):
    assert " ".join(map(str, Period.of(date.fromisoformat(day), billing_day))) == period


@given(DAYS, st.integers(1, 31))
def test_periods_follow_each_other(day, billing_day):
    period = Period.of(day, billing_day)
    assert period.start <= day < period.renews == Period.of(period.renews, billing_day).start


@given(DAYS, st.integers(0, 40 * GB))
def test_a_days_limits_rise_in_order_and_stay_within_the_plan(day, used):
    budget = Budget.of(PLAN, day, used)
    assert 0 <= budget.full <= budget.downloads <= budget.last + 1 <= budget.spent + 2
    assert budget.spent <= max(0, PLAN.size - used)


def test_what_quiet_days_leave_is_given_back():
    day = FIRST + timedelta(days=10)
    assert Budget.of(PLAN, day, 5 * GB).full - Budget.of(PLAN, day, 10 * GB).full == pytest.approx(5 * GB)


def test_adjustments_end_with_their_period():
    plan = Plan(
        30 * GB, 15, adjustments=(Adjustment(FIRST, top_up=5 * GB), Adjustment(FIRST, correction=-GB))
    )
    now, later = Budget.of(plan, FIRST, 3 * GB), Budget.of(plan, date(2030, 5, 15), 3 * GB)
    assert (now.size, now.used_before, later.size, later.used_before) == (35 * GB, 2 * GB, 30 * GB, 3 * GB)


def test_forecasts():
    budget = Budget.of(PLAN, FIRST, 0)
    assert Forecast.of(budget, 5 * GB, 10) == (15 * GB, None)
    assert Forecast.of(budget, 20 * GB, 10) == (60 * GB, date(2030, 4, 30))
    assert Forecast.of(budget, GB // 100, 0.001).runs_out is None
