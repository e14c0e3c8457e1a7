"""Everything that decides how one body is rewritten. Equal settings and bytes give equal results."""

from dataclasses import dataclass, field
from enum import StrEnum

from extractors.levels import Ladder, Level


class View(StrEnum):
    PAGE = "page"
    TEXT = "text"


class Quality(StrEnum):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"


@dataclass(frozen=True, slots=True)
class Settings:
    level: Level = Level.LEAN
    view: View = View.PAGE
    ladder: Ladder = field(default_factory=Ladder)
    switched_on: frozenset[str] = frozenset()
    """Filters that the user wants whatever the level."""
    switched_off: frozenset[str] = frozenset()
    """Filters that the user does not want, though the level has them."""
    tags: tuple[str, ...] = ()
    """Further element names to turn into links."""
    width: int = 360
    """Of the screen, in CSS pixels."""
    quality: Quality = Quality.MEDIUM
    grey: bool = False
    split: int = 0
    """Bytes at which a long reader page is cut into parts; 0 never cuts."""
    proxied: bool = False
    """Whether pared will answer `/.pared/` addresses for this page. Never true for the result of a POST."""
    part: str = ""
    """The piece of the page that a `/.pared/PART/` address asked for; empty for the page itself."""

    @property
    def filters(self) -> frozenset[str]:
        return (self.ladder.filters(self.level) | self.switched_on) - self.switched_off
