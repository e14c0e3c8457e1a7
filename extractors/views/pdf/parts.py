"""The names by which the pieces of a PDF are asked for. Importing this loads no library."""

import re
from typing import NamedTuple

from extractors.settings import Settings
from pared_i18n.messages import Message

PDF = "application/pdf"
AS_TEXT = "pdf-as-text"
"""With this filter switched on, a response that turns out to be a PDF is shown as text."""
SMALLEST = 100_000
"""That filter leaves a smaller file, such as a ticket or a form, as it is."""
FIRST = "pdf-1"
DOWNLOAD = "download"
"""The action that asks for a file itself, with no further question."""
NOT_SHOWN = Message("This cannot be shown as text")
_PART = re.compile(r"pdf-(picture-)?([1-9]\d{0,6})", re.ASCII)


class PdfPart(NamedTuple):
    page: int
    """Counted from 1. A part of text begins here."""
    is_picture: bool = False

    @property
    def name(self) -> str:
        return f"pdf-{'picture-' * self.is_picture}{self.page}"


def parse_part(name: str) -> PdfPart | None:
    found = _PART.fullmatch(name)
    return PdfPart(int(found[2]), bool(found[1])) if found else None


def wants_text(settings: Settings, media_type: str, length: int | None) -> bool:
    """A part that is named is made whatever the response's label, since many PDFs are labelled as bytes."""
    is_large_pdf = media_type == PDF and (length is None or length >= SMALLEST)
    return parse_part(settings.part) is not None or (is_large_pdf and AS_TEXT in settings.switched_on)
