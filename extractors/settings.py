"""Everything that decides how one body is rewritten. Equal settings and bytes give equal results."""

from dataclasses import dataclass, field, replace
from enum import Enum, StrEnum, auto
from functools import lru_cache

from extractors.legacy import LegacyBrowser
from extractors.levels import Ladder, Level
from extractors.views.maps.vocabulary import Vocabulary
from pared_i18n.languages import Language
from pared_i18n.messages import translate


class View(StrEnum):
    PAGE = "page"
    MAP = "map"
    OUTLINE = "outline"
    TEXT = "text"


class Opening(StrEnum):
    """How a block of a map opens."""

    SPLIT = "split"
    SCROLL = "scroll"


class Quality(StrEnum):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"


class Effort(Enum):
    """How much CPU time a body is worth now. It changes the size of a result, never its meaning."""

    BEST = auto()
    """Only for text, in idle time: the slowest setting of its encoder."""
    FULL = auto()
    REDUCED = auto()
    """Encoders use their faster settings."""
    MINIMAL = auto()
    """Photographs become JPEGs, and what would gain little passes as it is."""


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
    blocks: Opening = Opening.SPLIT
    thumbnail: bool = False
    """Whether a browser is to lay the page out for its map."""
    vocabularies: tuple[Vocabulary, ...] = ()
    proxied: bool = False
    """Whether pared will answer `/.pared/` addresses for this page. Never true for the result of a POST."""
    foot: str = ""
    """Where the link at the foot of a changed page leads; empty for no link."""
    part: str = ""
    """The piece of the page that a `/.pared/PART/` address asked for; empty for the page itself."""
    wrapper: str = ""
    """The text of a wrapper. A page that fits it is shown as just its table."""
    old: LegacyBrowser | None = None
    """For an old or small browser, which gets simple HTML."""
    density: float = 3
    """The most device pixels that the screen has for one CSS pixel."""
    language: Language = Language.ENGLISH
    """Of the labels that pared puts into a page."""
    ignore_no_transform: bool = False
    """Whether to shrink even what its origin marks `no-transform`."""
    load: int = 0
    """The rank of the level that load asks for now. It is set only for what may be a video's manifest."""

    @property
    def filters(self) -> frozenset[str]:
        return _filters(self.ladder, self.level, self.switched_on, self.switched_off)

    @property
    def changes_pages(self) -> bool:
        return bool(self.filters or self.tags or self.part or self.wrapper) or self.view is not View.PAGE

    def say(self, message: str) -> str:
        """A `Message` in the user's language."""
        return translate(message, self.language)

    def with_scripts(self) -> "Settings":
        """The strictest settings, up to these, under which a page keeps its scripts."""
        level = self.level
        while "scripts" in self.ladder.filters(level):
            level = self.ladder.below(level)
        return replace(self, level=level, switched_on=self.switched_on - {"scripts", "reader"})


@lru_cache(maxsize=256)
def _filters(ladder: Ladder, level: Level, on: frozenset[str], off: frozenset[str]) -> frozenset[str]:
    return (ladder.filters(level) | on) - off
