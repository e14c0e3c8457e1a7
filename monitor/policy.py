"""The operator's limits. Levels are ranks here, from 0 (nothing changes) to TOP (reader)."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from monitor.hours import Hours
from monitor.plan import Plan

TOP = 5


class Side(StrEnum):
    """Which of the proxy's two links: the one to its users, or the one to the web."""

    CLIENT = "client"
    ORIGIN = "origin"


@dataclass(frozen=True, slots=True)
class Allowance:
    """Bytes a calendar day and month, on the capped side. None is unlimited."""

    daily: int | None = None
    monthly: int | None = None


@dataclass(frozen=True, slots=True)
class Policy:
    cap_bps: int | None = None
    default: int = 1  # what a user gets who chose nothing
    floor: int = 0  # imposed on everyone, always
    ceiling: int = TOP  # neither load, the plan nor an allowance imposes more
    side: Side = Side.CLIENT
    allowance: Allowance = Allowance()
    allowances: Mapping[str, Allowance] = field(default_factory=dict)  # by user, instead of `allowance`
    plan: Plan | None = None
    unbilled: Hours = field(default_factory=Hours)
    keeps_sites: bool = False  # whether the link's traffic is totalled by site

    def __post_init__(self) -> None:
        if self.floor > self.ceiling:
            raise ValueError("the floor is above the ceiling")

    def allowance_of(self, user: str) -> Allowance:
        return self.allowances.get(user, self.allowance)

    @property
    def resting(self) -> int:
        """The rank in force without load."""
        return max(self.default, self.floor)
