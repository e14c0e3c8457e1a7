"""What is stored of a slide beside its pictures."""

from dataclasses import dataclass

from extractors.dom.text import collapse_spaces
from extractors.views.maps.geometry import Rect
from extractors.views.maps.labels import shortened
from pared_i18n.messages import Message


@dataclass(frozen=True, slots=True)
class SlideBlock:
    box: Rect
    text: str
    """Lines; in a table, tabs part the cells."""
    has_picture: bool

    @property
    def label(self) -> str:
        return shortened(collapse_spaces(self.text.strip().partition("\n")[0])) or Message("Picture")


@dataclass(frozen=True, slots=True)
class Layout:
    size: tuple[int, int]
    blocks: list[SlideBlock]
    format: int = 1

    @property
    def whole(self) -> SlideBlock:
        text = "\n\n".join(block.text for block in self.blocks if block.text)
        return SlideBlock(Rect(0, 0, *self.size), text, has_picture=True)


def media_type_of(picture: bytes) -> str:
    """A slide's pictures are stored as one of these two."""
    return "image/png" if picture.startswith(b"\x89PNG") else "image/jpeg"
