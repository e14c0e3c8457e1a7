"""What each user may still fetch under the data plan and their allowance, and at which rank.

Pressure is the share of today's budget that is gone. What a user has taken beyond the mean counts twice for
that user, so heavy users rise first and lose bulk traffic first. In unbilled hours nothing is rationed.
"""

from datetime import date
from enum import IntEnum
from typing import NamedTuple

from monitor.ledger import Demand, Ledger, rank_at
from monitor.plan import RESERVE, Budget
from monitor.policy import Policy
from monitor.units import format_size
from pared_i18n.messages import Message, format_day

NOBODY = ""
"""A user who has used nothing, and so gets what holds for everyone."""
FOR_TUNNELS = 0.25
"""The part of a user's share of the day's text that tunnels may take."""
OVERDRAFT, SMALLEST_OVERDRAFT = 0.1, 5_000_000
"""What a user may take, slowly, beyond an allowance: a share of it, and at least so many bytes."""


class Access(IntEnum):
    """Each includes what those before it allow."""

    NONE = 0
    PAGES = 1
    """Pages and other light responses that pared can read."""
    LIGHT = 2
    """Also slow tunnels, which is how messages travel."""
    ALL = 3


class Ration(NamedTuple):
    access: Access = Access.ALL
    reason: str = ""


class Rationing:
    def __init__(self, ledger: Ledger, policy: Policy) -> None:
        self._ledger, self.policy = ledger, policy
        self.is_unbilled = False
        self._budget: tuple[tuple[Policy, date, int], Budget] | None = None
        self._text_from: dict[str, int] = {}
        """What each user had used today when only text was left to them."""

    @property
    def budget(self) -> Budget | None:
        if (plan := self.policy.plan) is None:
            return None
        inputs = self.policy, self._ledger.today, self._ledger.link.month - self._ledger.link.today
        if self._budget is None or self._budget[0] != inputs:
            if self._budget and self._budget[0][1] != self._ledger.today:
                self._text_from.clear()
            self._budget = inputs, Budget.of(plan, *inputs[1:])
        return self._budget[1]

    def ration(self, user: str) -> Ration:
        if self.is_unbilled:
            return Ration()
        return min(self._by_plan(user), self._by_allowance(user), key=lambda ration: ration.access)

    def demand(self, user: str) -> Demand:
        if self.is_unbilled:
            return Demand()
        allowance = self._ledger.demand(user, self.policy)
        if (budget := self.budget) is None:
            return allowance
        rank = min(self.policy.ceiling, rank_at(self._pressure(budget, user)))
        if rank <= allowance.rank:
            return allowance
        if reason := self._by_plan(user).reason:
            return Demand(rank, reason)
        if rank > rank_at(self._pressure(budget, NOBODY)):
            return Demand(
                rank, Message("Today's share of the data plan is running low, and you used much of it.")
            )
        day = format_day(budget.period.renews)
        return Demand(rank, Message("Pages are lighter so that the data plan lasts until %(day)s.", day=day))

    def bytes_left(self, user: str) -> int | None:
        """The least that the plan and the user's allowances leave."""
        left = [limit - used for used, limit in self._allowances(user)]
        if budget := self.budget:
            left.append(budget.size - budget.used_before - self._ledger.link.today)
        return max(0, min(left)) if left else None

    def download_room(self, user: str) -> int | None:
        """How many more bytes a download may take. It may borrow from later days, so that it can end."""
        room = [limit + _overdraft(limit) - used for used, limit in self._allowances(user)]
        if budget := self.budget:
            room.append(int(budget.downloads) - self._ledger.link.today)
        return max(0, min(room)) if room and not self.is_unbilled else None

    def _pressure(self, budget: Budget, user: str) -> float:
        used = self._ledger.link.today
        excess = max(0, self._ledger.used(user).today - used / max(1, self._ledger.users_today))
        return (used + excess) / budget.full if budget.full else float("inf")

    def _by_plan(self, user: str) -> Ration:
        budget, ledger = self.budget, self._ledger
        if budget is None or self._pressure(budget, user) < 1:
            self._text_from.pop(user, None)
            return Ration()
        used = ledger.used(user).today
        taken = used - self._text_from.setdefault(user, used) if used else 0
        share = budget.text / max(1, ledger.users_today, ledger.users_yesterday)
        access = Access.LIGHT if taken < FOR_TUNNELS * share else Access.PAGES
        is_over_share = taken >= share and ledger.link.today >= budget.full + budget.text
        if is_over_share or ledger.link.today >= budget.last:
            access = Access.NONE
        if self.policy.plan and self.policy.plan.run_over:
            access = Access.LIGHT
        return Ration(access, self._why(budget, access))

    def _why(self, budget: Budget, access: Access) -> str:
        used, day = self._ledger.link.today, format_day(budget.period.renews)
        if used >= budget.spent:
            size = format_size(budget.size)
            return Message("The data plan of %(size)s is spent. It renews on %(day)s.", size=size, day=day)
        if access is Access.NONE:
            return Message(
                "You have used your part of today's share of the data plan. There is more at midnight."
            )
        if budget.spent - used <= RESERVE * budget.size:
            return Message(
                "The data plan is nearly spent. What is left is kept for text until %(day)s.", day=day
            )
        if used >= budget.full:
            return Message("Today's share of the data plan is used. Only text is fetched until midnight.")
        return Message(
            "Your part of today's share of the data plan is used. Only text is fetched until midnight."
        )

    def _by_allowance(self, user: str) -> Ration:
        access = Access.ALL
        for used, limit in self._allowances(user):
            if (over := used - limit - _overdraft(limit)) >= 0:
                access = min(access, Access.PAGES if over < max(limit, SMALLEST_OVERDRAFT) else Access.NONE)
        return Ration() if access is Access.ALL else Ration(access, self._ledger.reason(user, self.policy))

    def _allowances(self, user: str) -> list[tuple[int, int]]:
        """The bytes used of each of the user's allowances, and its size."""
        allowance, used = self.policy.allowance_of(user), self._ledger.used(user)
        periods = (used.today, allowance.daily), (used.month, allowance.monthly)
        return [(size, limit) for size, limit in periods if limit]


def _overdraft(limit: int) -> int:
    return max(int(OVERDRAFT * limit), SMALLEST_OVERDRAFT)
