"""The levels, their order, and the filters that each one adds."""

from dataclasses import dataclass
from enum import StrEnum


class Level(StrEnum):
    OFF = "off"
    LEAN = "lean"
    NO_MEDIA = "no-media"
    NO_SCRIPTS = "no-scripts"
    NO_IMAGES = "no-images"
    READER = "reader"


ADDS: dict[Level, tuple[str, ...]] = {
    Level.OFF: (),
    Level.LEAN: ("ads", "pictures", "fonts", "video", "autoplay"),
    Level.NO_MEDIA: ("media",),
    Level.NO_SCRIPTS: ("scripts",),
    Level.NO_IMAGES: ("images",),
    Level.READER: ("link-lists", "empty-tables", "reader"),
}
MIDDLE = (Level.NO_MEDIA, Level.NO_SCRIPTS, Level.NO_IMAGES)


@dataclass(frozen=True, slots=True)
class Ladder:
    """The levels from mildest to strictest. Each includes the filters of those before it."""

    middle: tuple[Level, ...] = MIDDLE

    def __post_init__(self) -> None:
        if sorted(self.middle) != sorted(MIDDLE):
            raise ValueError(f"takes {', '.join(MIDDLE)}, each once, in any order")

    @property
    def levels(self) -> tuple[Level, ...]:
        return (Level.OFF, Level.LEAN, *self.middle, Level.READER)

    def rank(self, level: Level) -> int:
        return self.levels.index(level)

    def highest(self, *levels: Level) -> Level:
        return max(levels, key=self.rank)

    def below(self, level: Level) -> Level:
        return self.levels[max(0, self.rank(level) - 1)]

    def filters(self, level: Level) -> frozenset[str]:
        return frozenset(name for step in self.levels[: self.rank(level) + 1] for name in ADDS[step])
