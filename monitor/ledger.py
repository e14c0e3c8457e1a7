"""The use of the whole link and of each user by day, and the rank that an allowance imposes as it runs low.

Days and months are the calendar's, in the machine's time zone. New counts stay in memory
until the caller has saved them.
"""

from collections import Counter
from collections.abc import KeysView, Mapping
from dataclasses import dataclass, field, fields
from datetime import date
from typing import NamedTuple

from monitor.plan import Period
from monitor.policy import Policy, Side
from monitor.units import format_size
from pared_i18n.messages import Message

RANK_AT_SHARE = ((1.0, 5), (0.9, 4), (0.8, 3), (0.7, 2), (0.5, 1))  # shares used of an allowance or a budget
UNBILLED = "unbilled"
"""Stands in the place of the counted side, for what crossed it in unbilled hours."""


def rank_at(share: float) -> int:
    return next((rank for reached, rank in RANK_AT_SHARE if share >= reached), 0)


class Demand(NamedTuple):
    """A rank imposed on a user, and the sentence that tells them why. Rank 0 imposes nothing."""

    rank: int = 0
    reason: str = ""


class Used(NamedTuple):
    today: int = 0
    month: int = 0


@dataclass(slots=True)
class Entries:
    """Counts that have not been stored yet."""

    wire: Counter[tuple[date, str, str]] = field(default_factory=Counter)  # by day, user and side
    link: Counter[tuple[date, str]] = field(default_factory=Counter)  # the counted link, by day and side
    kinds: Counter[tuple[date, str, str]] = field(default_factory=Counter)  # by day, user and kind of traffic
    sites: Counter[tuple[date, str]] = field(default_factory=Counter)
    # By day, user and type: responses, their bytes at the origin, and their bytes as sent.
    responses: Counter[tuple[date, str, str]] = field(default_factory=Counter)
    original: Counter[tuple[date, str, str]] = field(default_factory=Counter)
    sent: Counter[tuple[date, str, str]] = field(default_factory=Counter)


class Ledger:
    def __init__(self, today: date) -> None:
        self.today, self.billing_day = today, 1
        self.link = Used()
        """The billed bytes of the whole link. Its month is the billing period."""
        self.users_today = self.users_yesterday = 0
        self._unsaved = Entries()
        self._used: dict[str, Used] = {}

    @property
    def users(self) -> KeysView[str]:
        """The users seen this month."""
        return self._used.keys()

    @property
    def period(self) -> Period:
        return Period.of(self.today, self.billing_day)

    def turn_to(self, today: date) -> None:
        if today != self.today:
            same_month = today.replace(day=1) == self.today.replace(day=1)
            same_period = Period.of(today, self.billing_day) == self.period
            self._used = {user: Used(0, used.month) for user, used in self._used.items() if same_month}
            self.today, self.link = today, Used(0, self.link.month * same_period)
            self.users_today, self.users_yesterday = 0, self.users_today

    def add_wire(self, side: str, sizes: Mapping[str, int], *, charged: bool) -> None:
        for user, size in sizes.items():
            self._unsaved.wire[self.today, user, side] += size
            if charged:
                self._charge(user, size, size)

    def add_link(self, side: str, size: int) -> None:
        if size:
            self._unsaved.link[self.today, side] += size
            if side != UNBILLED:
                self.link = Used(self.link.today + size, self.link.month + size)

    def add_use(self, user: str, kind: str, site: str, size: int) -> None:
        """Says what bytes that are counted elsewhere were for. An empty `site` is not kept."""
        self._unsaved.kinds[self.today, user, kind] += size
        if site:
            self._unsaved.sites[self.today, site] += size

    def add_response(self, user: str, kind: str, original: int, sent: int, count: int = 1) -> None:
        key = self.today, user, kind
        self._unsaved.responses[key] += count
        self._unsaved.original[key] += original
        self._unsaved.sent[key] += sent

    def take(self) -> Entries:
        taken, self._unsaved = self._unsaved, Entries()
        return taken

    def put_back(self, entries: Entries) -> None:
        """Keep counts that could not be saved, for the next attempt."""
        for each in fields(entries):
            getattr(self._unsaved, each.name).update(getattr(entries, each.name))

    def restore(self, day: date, side: Side, stored: Mapping[str, tuple[int, int]], link: Used) -> None:
        """Start again from a store's totals for `day` and its month, which other processes add to as well."""
        if day != self.today:
            return
        self._used = {user: Used(*totals) for user, totals in stored.items()}
        self.link, self.users_today = link, sum(used.today > 0 for used in self._used.values())
        for (when, user, where), size in self._unsaved.wire.items():
            if where == side and when.replace(day=1) == day.replace(day=1):
                self._charge(user, size if when == day else 0, size)
        for (when, where), size in self._unsaved.link.items():
            if where == side and when >= self.period.start:
                self.link = Used(self.link.today + size * (when == day), self.link.month + size)

    def used(self, user: str) -> Used:
        return self._used.get(user, Used())

    def share_used(self, user: str, policy: Policy) -> tuple[float, str, int]:
        """The share used of the allowance that is nearest its end, with its period and size."""
        allowance, used = policy.allowance_of(user), self.used(user)
        periods = (used.today, "today's", allowance.daily), (used.month, "this month's", allowance.monthly)
        return max(
            ((size / limit, name, limit) for size, name, limit in periods if limit), default=(0, "", 0)
        )

    def demand(self, user: str, policy: Policy) -> Demand:
        rank = min(policy.ceiling, rank_at(self.share_used(user, policy)[0]))
        return Demand(rank, self.reason(user, policy)) if rank else Demand()

    def reason(self, user: str, policy: Policy) -> str:
        share, period, limit = self.share_used(user, policy)
        amount = Message("all") if share >= 1 else f"{int(share * 100)}%"
        values = {"amount": amount, "size": format_size(limit)}
        if period == "today's":
            return Message("You have used %(amount)s of today's allowance of %(size)s.", **values)
        return Message("You have used %(amount)s of this month's allowance of %(size)s.", **values)

    def _charge(self, user: str, today: int, month: int) -> None:
        used = self.used(user)
        self._used[user] = Used(used.today + today, used.month + month)
        self.users_today += (used.today + today > 0) - (used.today > 0)
