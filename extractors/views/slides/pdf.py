"""A PDF's pages as slides. Its lines of text are gathered into paragraphs by where they lie."""

import re
from collections.abc import Callable, Iterator
from contextlib import closing

import pypdfium2 as pdfium
from pypdfium2 import raw

from extractors.dom.text import collapse_spaces
from extractors.views.maps.geometry import Rect, around
from extractors.views.pdf.letters import letters_of
from extractors.views.slides.deck import MOST_SLIDES, WIDTH, DeckError, Piece, Slide, make_slide
from extractors.views.slides.pdf_tables import split_tables

type Place = Callable[[tuple[float, float, float, float]], Rect]

_FIGURES = (raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_FORM)
_BULLET = re.compile(r"\s*(\W|\w{1,2}[.)])\s*")
_SMALLEST, _LARGEST = 0.003, 0.9
"""The share of a slide that a figure takes. A smaller one is a bullet, and a larger the background."""


def read_pdf(data: bytes) -> list[Slide]:
    try:
        with closing(pdfium.PdfDocument(data)) as document:
            if len(document) > MOST_SLIDES:
                raise DeckError(f"it has more than {MOST_SLIDES:,} pages")
            return [_slide(page) for page in document]
    except pdfium.PdfiumError as error:
        locked = "password" in str(error).lower()
        raise DeckError(
            "it has a password; save it without one" if locked else "the PDF is damaged"
        ) from None


def _slide(page: pdfium.PdfPage) -> Slide:
    width, height = page.get_size()
    scale = min(WIDTH / width, 2 * WIDTH / height)
    bitmap = page.render(scale)
    whole, converter = bitmap.to_pil().convert("RGB"), bitmap.get_posconv(page)

    def place(bounds: tuple[float, float, float, float]) -> Rect:
        (x0, y0), (x1, y1) = converter.to_bitmap(*bounds[:2]), converter.to_bitmap(*bounds[2:])
        return Rect(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))

    tables, lines = split_tables(list(_lines(page.get_textpage(), place)))
    pieces = [*_paragraphs(lines), *tables]
    for drawn in list(page.get_objects()):
        if drawn.level == 0 and drawn.type in _FIGURES:
            box = place(drawn.get_bounds())
            if not _SMALLEST < box.area / (whole.width * whole.height) < _LARGEST:
                continue
            pieces.append(Piece(box, picture=whole.crop(box)))
        elif drawn.type != raw.FPDF_PAGEOBJ_TEXT:
            continue
        raw.FPDFPageObj_SetIsActive(drawn, False)
    background = page.render(scale).to_pil().convert("RGB")
    page.close()
    return make_slide(whole, background, pieces or [Piece(Rect(0, 0, *whole.size), picture=whole)])


def _lines(text: pdfium.PdfTextPage, place: Place) -> Iterator[Piece]:
    """A wide gap ends a line too, since a line of the file may run across columns."""
    letters: list[str] = []
    box: Rect | None = None
    for at, letter in enumerate([*letters_of(text, text.count_chars()), "\n"]):
        own = None if letter.isspace() else place(text.get_charbox(at, loose=True))
        own = own if letter or (own and own.area) else None
        gap = 2.5 if len(letters) < 6 and _BULLET.fullmatch("".join(letters)) else 0.8
        apart = (
            own and box and (own.left > box.right + gap * box.height or own.top > box.bottom - own.height / 4)
        )
        if box and (letter == "\n" or apart):
            joined = "".join(letters).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            yield Piece(box, collapse_spaces(joined.replace("\x02", "-").replace("\0", "")))
            letters, box = [], None
        letters.append(letter)
        box = around((box, own))


def _paragraphs(lines: list[Piece]) -> list[Piece]:
    """A line joins the one above it if that is near and of about its size."""
    found: list[tuple[Piece, Rect]] = []
    for line in lines:
        box = line.box
        for at in reversed(range(max(0, len(found) - 4), len(found))):
            paragraph, last = found[at]
            under = box.left < paragraph.box.right and paragraph.box.left < box.right
            alike = 0.75 < box.height / max(1, last.height) < 1.33
            if under and alike and -box.height / 2 < box.top - last.bottom < 1.2 * box.height:
                paragraph.text += f"\n{line.text}"
                paragraph.box = around((paragraph.box, box)) or box
                found[at] = (paragraph, box)
                break
        else:
            found.append((line, box))
    if found:
        max(found, key=lambda pair: pair[1].height)[0].is_title = True
    return [paragraph for paragraph, _ in found]
