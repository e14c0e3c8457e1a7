"""The counters of one interval. They are plain data, and those of several processes add up with `+`."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass(slots=True)
class Traffic:
    """What crossed a link, both ways together."""

    bytes: int = 0
    packets: int = 0
    connections: int = 0  # newly opened
    dropped: int = 0  # packets that a capture missed

    def __add__(self, other: "Traffic") -> "Traffic":
        return Traffic(
            self.bytes + other.bytes,
            self.packets + other.packets,
            self.connections + other.connections,
            self.dropped + other.dropped,
        )


@dataclass(slots=True)
class Tick:
    """What the controller decides on: the capped side's traffic, by user."""

    used: Counter[str] = field(default_factory=Counter)  # wire bytes
    paced: Counter[str] = field(default_factory=Counter)  # the part of them that no level can shrink
    pages: Counter[str] = field(default_factory=Counter)  # pages served
    foreign: int = 0  # bytes on the link that were not the proxy's

    def __add__(self, other: "Tick") -> "Tick":
        return Tick(
            self.used + other.used,
            self.paced + other.paced,
            self.pages + other.pages,
            self.foreign + other.foreign,
        )

    @property
    def total(self) -> int:
        return self.used.total() + self.foreign

    @property
    def unpaced(self) -> int:
        return self.total - sum(min(size, self.used[user]) for user, size in self.paced.items())
