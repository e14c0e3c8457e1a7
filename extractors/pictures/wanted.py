"""What is asked of one picture, and what comes back. Importing this does not load Pillow."""

from dataclasses import dataclass

from extractors.settings import Quality


@dataclass(frozen=True, slots=True)
class Shown:
    """What a page tells of a picture's displayed size. Lengths are upper bounds in CSS pixels; 0 is unknown."""

    width: int = 0
    height: int = 0
    fixed: bool = False
    """Whether the layout is the same whatever the picture's natural size."""
    whole: bool = False
    """Whether only a piece shows at a time, as of a sprite sheet, so that every pixel may count."""


@dataclass(frozen=True, slots=True)
class Wanted:
    formats: frozenset[str] = frozenset()
    """Media types that the client accepts beyond JPEG, PNG and GIF."""
    screen: int = 360
    """Its width in CSS pixels."""
    quality: Quality = Quality.MEDIUM
    grey: bool = False
    shown: Shown | None = None
    hurry: bool = False
    """Whether the CPU is busy, so that a cheaper encoder is the better one."""
    name: str = ""
    """The path of the picture's address."""
    embedded: bool = False
    """Whether a page asked for it (the request has a Referer), so that a layout may rest on its size."""


@dataclass(frozen=True, slots=True)
class Picture:
    data: bytes
    media_type: str
