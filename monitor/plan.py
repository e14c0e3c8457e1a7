"""A data plan: its billing period, and how much of it each day may use. All of it is arithmetic.

A reserve is set aside for text. Of the rest, most of an even share is kept back for each later day, and today
has what remains. So what a quiet day leaves is free on the next, and a busy day cannot empty the month.
"""

import calendar
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple, Self

MARGIN = 0.005  # share of the plan that stays unused, for packets in flight and the notices that say no
RESERVE = 0.05  # share of the plan that only text may use
KEPT_BACK = 0.8  # of an even share, for each later day
KEPT_FROM_DOWNLOADS = 0.5  # the same, against a single download that today's budget cannot hold


class Period(NamedTuple):
    start: date
    renews: date
    """The first day of the next period."""

    @classmethod
    def of(cls, day: date, billing_day: int) -> Self:
        """In a month that is too short for the billing day, the plan renews on the last day."""

        def renewal(months_on: int) -> date:
            year, month = divmod(day.year * 12 + day.month - 1 + months_on, 12)
            return date(year, month + 1, min(billing_day, calendar.monthrange(year, month + 1)[1]))

        return cls(renewal(0), renewal(1)) if renewal(0) <= day else cls(renewal(-1), renewal(0))

    @property
    def days(self) -> int:
        return (self.renews - self.start).days


@dataclass(frozen=True, slots=True)
class Plan:
    size: int
    billing_day: int = 1
    run_over: bool = False
    """Whether text goes on when the plan is spent."""
    adjustments: tuple["Adjustment", ...] = ()


class Adjustment(NamedTuple):
    """What the operator entered on a day. It holds until that day's period ends."""

    day: date
    top_up: int = 0
    correction: int = 0
    """The carrier's figure less pared's own."""


@dataclass(frozen=True, slots=True)
class Budget:
    """One day of a plan. Each limit is on the bytes that the whole link has used today."""

    period: Period
    size: int
    """With the period's top-ups."""
    used_before: int
    """On earlier days of the period, with all corrections."""
    full: float
    """Up to here anything may cross."""
    downloads: float
    """Up to here a download that has begun may go on."""
    text: float
    """The bytes of text that may follow `full`, for all users together."""
    last: float
    """Beyond this, later days would have less than half of their part of the reserve."""
    spent: float

    @classmethod
    def of(cls, plan: Plan, today: date, counted_before: int) -> Self:
        period = Period.of(today, plan.billing_day)
        entered = [each for each in plan.adjustments if period.start <= each.day < period.renews]
        size = plan.size + sum(each.top_up for each in entered)
        used_before = counted_before + sum(each.correction for each in entered)
        days, left = (period.renews - today).days, max(0.0, (1 - MARGIN) * size - used_before)
        reserve = min(left, RESERVE * size)
        free, later_shares = left - reserve, (1 - RESERVE) * plan.size * (days - 1) / period.days
        full = max(free - KEPT_BACK * later_shares, KEPT_BACK * free / days)
        downloads = max(free - KEPT_FROM_DOWNLOADS * later_shares, full)
        last = left - reserve / 2 * (1 - 1 / days)
        return cls(period, size, used_before, full, downloads, (left - full) / days, last, left)


class Forecast(NamedTuple):
    """What would happen if the period went on at its pace so far."""

    total: int
    runs_out: date | None

    @classmethod
    def of(cls, budget: Budget, used: int, days_gone: float) -> Self:
        """Less than a day counts as one, so that the first page of a period forecasts no disaster."""
        daily, period = used / max(1, days_gone), budget.period
        total = round(used + daily * (period.days - days_gone))
        if total <= budget.size:
            return cls(total, None)
        return cls(total, period.start + timedelta(days=days_gone + max(0, budget.size - used) / daily))
