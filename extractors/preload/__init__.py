"""The files that a browser will ask for once it has a page. Importing this loads no parser."""

from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    """The values are those of `Sec-Fetch-Dest`."""

    STYLE = "style"
    SCRIPT = "script"
    PICTURE = "image"
    FONT = "font"


@dataclass(frozen=True, slots=True)
class Preload:
    url: str
    kind: Kind
    blocking: bool = False
    """Whether the first paint waits for it."""
    cors: bool = False
    module: bool = False
    largest: int | None = None
    """For a file that the page may not show after all: the most bytes that are worth sending unasked."""


@dataclass(frozen=True, slots=True)
class Preloads:
    files: tuple[Preload, ...] = ()
    names: frozenset[str] = frozenset()
    """The page's tags, `.classes` and `#ids`, by which the rules of its stylesheets are judged."""
    width: float = 0
    """Of its layout, in CSS pixels."""
    referrer_policy: str = ""
    """What its `<meta>` elements say."""
    spared: frozenset[str] = frozenset()
    """The `short_key` of each font that the page does without."""
