"""Reads a PDF with PDFium: its title, its bookmarks, and the lines or the picture of a page."""

import ctypes
import re
from collections.abc import Iterator
from itertools import islice
from statistics import median

import pypdfium2 as pdfium
from PIL import Image
from pypdfium2 import raw

from extractors.dom.text import collapse_spaces
from extractors.views.pdf.letters import font_size, letters_of
from extractors.views.pdf.paragraphs import CELL_GAP, HYPHEN, Line
from pared_i18n.messages import Message

MOST_CHARACTERS = 200_000
"""Of one page. A dense page of print has 10,000."""
MOST_BOOKMARKS = 300
_WORD_OR_BREAK = re.compile(rf"[^\s{HYPHEN}]+{HYPHEN}?|\n")
_UNPRINTABLE = re.compile("[\x00\x01\x03-\x1f\ufffe\uffff]")


class PdfError(ValueError):
    """The message is a sentence for the user."""


class Pdf:
    def __init__(self, data: bytes) -> None:
        if b"%PDF-" not in data[:1024]:
            raise PdfError(Message("The site sent something other than a PDF. It may want you to log in."))
        try:
            self._document = pdfium.PdfDocument(data)
        except pdfium.PdfiumError as error:
            is_locked = error.err_code == raw.FPDF_ERR_PASSWORD
            raise PdfError(
                Message("It has a password.") if is_locked else Message("The file is damaged.")
            ) from None
        self.pages: int = len(self._document)

    def close(self) -> None:
        self._document.close()

    @property
    def title(self) -> str:
        return _printable(self._document.get_metadata_value("Title"))[:200]

    def bookmarks(self) -> Iterator[tuple[int, str, int]]:
        """The depth, title and page number of each bookmark of the first two levels."""
        # The library would log each subtree that its own `max_depth` left out.
        found = islice(self._document.get_toc(max_depth=100), 100 * MOST_BOOKMARKS)
        for bookmark in islice((each for each in found if each.level < 2), MOST_BOOKMARKS):
            destination = bookmark.get_dest()
            if destination and (index := destination.get_index()) is not None:
                yield bookmark.level, _printable(bookmark.get_title())[:200], index + 1

    def lines(self, number: int) -> list[Line]:
        """A page that cannot be read has none."""
        try:
            text = self._document[number - 1].get_textpage()
        except pdfium.PdfiumError:
            return []
        count = min(text.count_chars(), MOST_CHARACTERS)
        letters = letters_of(text, count)
        lines: list[Line] = []
        words: list[re.Match[str]] = []
        for word in _WORD_OR_BREAK.finditer("".join(letter[:1] or "\0" for letter in letters) + "\n"):
            if word[0] != "\n":
                words.append(word)
            if words and word[0].endswith(("\n", HYPHEN)):
                lines.append(_line(text, letters, words))
                words = []
        return [line for line in lines if line.text.strip()]

    def picture(self, number: int, width: int) -> Image.Image:
        try:
            page = self._document[number - 1]
        except pdfium.PdfiumError:
            raise PdfError(Message("That page is damaged.")) from None
        across, down = page.get_size()
        picture: Image.Image = page.render(min(width / across, 3 * width / down)).to_pil().convert("RGB")
        return picture


def _line(text: pdfium.PdfTextPage, letters: list[str], words: list[re.Match[str]]) -> Line:
    size = max(1.0, median(font_size(text, word.start()) for word in words))
    pieces: list[str] = []
    spans: list[tuple[float, float]] = []
    for word in words:
        first, last = text.get_charbox(word.start()), text.get_charbox(word.end() - 1)
        left, right = min(first[0], last[0]), max(first[2], last[2])
        if spans:
            gap = max(left - spans[-1][1], spans[-1][0] - right)
            pieces.append(CELL_GAP if gap > 1.5 * size else " ")
        pieces.append(_printable("".join(letters[word.start() : word.end()])))
        spans.append((left, right))
    x, y = ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetCharOrigin(text, words[len(words) // 2].start(), x, y)
    return Line("".join(pieces).strip(), min(spans)[0], max(right for _, right in spans), -y.value, size)


def _printable(text: str) -> str:
    """PDFium gives a character outside the basic plane as two surrogates."""
    paired = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return collapse_spaces(_UNPRINTABLE.sub("", paired))
