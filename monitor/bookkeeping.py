"""Enters bytes in the ledger as a carrier bills them: with their packets' headers, outside unbilled hours.

Counts are collected and entered in one go: once a second, or sooner if they are much for the plan.
"""

import math
from collections import Counter
from collections.abc import Callable
from datetime import date

from monitor.ledger import UNBILLED, Ledger
from monitor.policy import Policy, Side

STEP = 0.001  # share of the plan that may cross before the limits are looked at again


class Bookkeeper:
    def __init__(self, ledger: Ledger, policy: Policy, today: Callable[[], date]) -> None:
        self._ledger, self._today = ledger, today
        self._waiting = {side: Counter[str]() for side in Side}
        self._waiting_size = self._entered = 0
        self.is_unbilled = False
        self.configure(policy)

    def configure(self, policy: Policy) -> None:
        self._side, self._step = policy.side, STEP * policy.plan.size if policy.plan else math.inf

    def add(self, user: str, side: Side, size: int) -> None:
        """A negative size takes back bytes that were counted and then never sent."""
        self._waiting[side][user] += size
        if side is self._side:
            self._waiting_size += size
            if self._waiting_size > self._step:
                self.enter()

    def enter(self) -> None:
        self._ledger.turn_to(self._today())
        for side, sizes in self._waiting.items():
            is_counted = side is self._side
            account = self._account if is_counted else side
            self._ledger.add_wire(account, sizes, charged=is_counted and not self.is_unbilled)
            sizes.clear()
        self.add_to_link(self._waiting_size)
        self._entered, self._waiting_size = self._entered + self._waiting_size, 0

    def add_to_link(self, size: int) -> None:
        self._ledger.add_link(self._account, size)

    def take_entered(self) -> int:
        """The bytes of the counted side that were entered since the last call."""
        entered, self._entered = self._entered, 0
        return entered

    @property
    def _account(self) -> str:
        return UNBILLED if self.is_unbilled else self._side
