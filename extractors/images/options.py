"""What is asked of one picture, and what comes back. Importing this does not load Pillow."""

from dataclasses import dataclass
from typing import NamedTuple

from extractors.settings import Effort, Quality

DENSITY = {Quality.LOW: 1.0, Quality.MEDIUM: 2.0, Quality.HIGH: 3.0}
"""The most picture pixels that are sent for one CSS pixel."""


def useful_density(quality: Quality, screen_density: float) -> float:
    return min(DENSITY[quality], screen_density)


@dataclass(frozen=True, slots=True)
class DisplaySize:
    """What a page tells of a picture's displayed size. Lengths are upper bounds in CSS pixels, or 0.

    Without a width, the picture may show at its natural size.
    """

    width: int = 0
    height: int = 0
    fixed: bool = False
    """Whether the layout is the same whatever the picture's natural size."""
    whole: bool = False
    """Whether only a piece shows at a time, as of a sprite sheet, so that every pixel may count."""
    linked: bool = False
    """Whether the page leads to the original, so that an animation may be stilled."""
    least: int = 0
    """The natural width under which it might not be `fixed` after all."""

    def merged(self, other: "DisplaySize") -> "DisplaySize":
        """The size that serves both of two uses of one picture."""
        return DisplaySize(
            max(self.width, other.width) if self.width and other.width else 0,
            max(self.height, other.height),
            self.fixed and other.fixed,
            self.whole or other.whole,
            self.linked and other.linked,
            max(self.least, other.least),
        )


@dataclass(frozen=True, slots=True)
class ImageOptions:
    formats: frozenset[str] = frozenset()
    """Media types that the client accepts beyond JPEG, PNG and GIF."""
    screen: int = 360
    """Its width in CSS pixels."""
    quality: Quality = Quality.MEDIUM
    grey: bool = False
    shown: DisplaySize | None = None
    effort: Effort = Effort.FULL
    name: str = ""
    """The path of the picture's address."""
    embedded: bool = False
    """Whether a page may have asked for it, so that a layout or a script may rest on its size."""
    density: float = 3
    """The most device pixels that the screen has for one CSS pixel."""
    readable: bool = False
    """Whether a script may read its pixels, so that a lossless picture has to keep their values."""


class Picture(NamedTuple):
    data: bytes
    media_type: str
