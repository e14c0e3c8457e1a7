"""One part of a PDF as a small HTML page, or one of its pages as a picture."""

from contextlib import closing
from dataclasses import dataclass
from html import escape
from io import BytesIO
from typing import TYPE_CHECKING

from extractors.document import HTML
from extractors.dom.actions import action_url
from extractors.extras import missing_extra
from extractors.filters.placeholders import file_name
from extractors.views.pdf.paragraphs import Paragraph, paragraphs
from extractors.views.pdf.parts import DOWNLOAD, NOT_SHOWN, PdfPart
from pared_i18n.languages import Language
from pared_i18n.messages import Message, translate

if TYPE_CHECKING:
    from extractors.views.pdf.reading import Pdf

PAGES_A_PART = 10
MOST_PART_LINKS = 50
PICTURE_WIDTH = 1000
"""Pixels across a page, at which ten-point print can be read."""
_HEAD = (
    '<meta charset=utf-8><meta name=viewport content="width=device-width">'
    '<meta name=color-scheme content="light dark"><link rel=icon href="data:,"><style>'
    "body{font:17px/1.5 sans-serif;margin:1em auto;padding:0 14px;max-width:38em;overflow-wrap:anywhere}"
    "h1{font-size:1.3em}h2{font-size:1.15em}nav a,summary{display:inline-block;padding:10px 1em 10px 0}"
    "summary{display:list-item}li{margin:.5em 0}.under{margin-inline-start:1em}"
    ".page{border-top:1px solid #8886;padding-top:8px;font-size:14px}</style>"
)


def show_pdf(
    data: bytes, url: str, part: PdfPart, size: str, *, webp: bool, language: Language = Language.ENGLISH
) -> tuple[bytes, str]:
    """The bytes and their media type. `size` is the file's, in words. A bad file gives a notice."""
    writer = _Writer(url, size, language)
    if advice := missing_extra("pdf"):
        return writer.refusal(f"The proxy that fetches it {advice}."), HTML
    from extractors.views.pdf.reading import Pdf, PdfError

    try:
        with closing(Pdf(data)) as pdf:
            if part.page > pdf.pages:
                raise PdfError(Message("Its last page is page %(last)s.", last=pdf.pages))
            if not part.is_picture:
                return writer.text(pdf, part.page), HTML
            kind, written = "webp" if webp else "jpeg", BytesIO()
            pdf.picture(part.page, PICTURE_WIDTH).save(written, kind, quality=40)
            return written.getvalue(), f"image/{kind}"
    except PdfError as error:
        return writer.refusal(error.args[0]), HTML


@dataclass(frozen=True)
class _Writer:
    url: str
    size: str
    language: Language

    def refusal(self, reason: str) -> bytes:
        return self._page(NOT_SHOWN, f"<p>{self._say(reason)}<p>{self._whole()}")

    def text(self, pdf: "Pdf", first: int) -> bytes:
        last = min(pdf.pages, first + PAGES_A_PART - 1)
        steps = [(max(1, first - PAGES_A_PART), Message("Previous"))] if first > 1 else []
        steps += [(last + 1, Message("Next"))] if last < pdf.pages else []
        steps += [(1, Message("Start"))] if first > PAGES_A_PART + 1 else []
        links = [self._link(_part_url(self.url, page), label) for page, label in steps]
        bar = f"<nav>{' '.join([*links, self._whole()])}</nav>"
        pieces = [bar, self._contents(pdf) if first == 1 and last < pdf.pages else ""]
        for number in range(first, last + 1):
            place = self._say(Message("Page %(number)s of %(last)s", number=number, last=pdf.pages))
            picture = action_url(self.url, PdfPart(number, is_picture=True).name)
            link = self._link(picture, Message("as a picture"))
            pieces.append(f"<p class=page id=p{number}>{place} · {link}")
            if found := paragraphs(pdf.lines(number)):
                pieces += map(_markup, found)
            else:
                pieces += "<p><i>", self._say(Message("This page has no text. It may be a scan.")), "</i>"
        return self._page(pdf.title or file_name(self.url) or "PDF", "".join([*pieces, bar]))

    def _contents(self, pdf: "Pdf") -> str:
        """The file's bookmarks, and links to parts that are evenly spread over it."""
        marks = "".join(
            f"<li{' class=under' * bool(depth)}>{self._link(_page_url(self.url, page), title)}"
            for depth, title, page in pdf.bookmarks()
        )
        starts = range(1, pdf.pages + 1, PAGES_A_PART * -(-pdf.pages // (PAGES_A_PART * MOST_PART_LINKS)))
        parts = " ".join(self._link(_part_url(self.url, page), str(page)) for page in starts)
        summary, label = self._say(Message("Contents")), self._say(Message("Go to page:"))
        return f"<details><summary>{summary}</summary><nav>{label} {parts}</nav><ul>{marks}</ul></details>"

    def _page(self, title: str, body: str) -> bytes:
        start, title = f"<!DOCTYPE html><html dir={self.language.direction}>", self._say(title)
        return f"{start}{_HEAD}<title>{title}</title><h1 dir=auto>{title}</h1>{body}".encode(errors="replace")

    def _whole(self) -> str:
        return self._link(action_url(self.url, DOWNLOAD), Message("Get the file (%(size)s)", size=self.size))

    def _link(self, url: str, text: str) -> str:
        return f'<a href="{escape(url)}">{self._say(text)}</a>'

    def _say(self, text: str) -> str:
        return escape(translate(text, self.language), quote=False)


def _markup(paragraph: Paragraph) -> str:
    text = escape(paragraph.text, quote=False).replace("\n", "<br>")
    return f"<h2 dir=auto>{text}</h2>" if paragraph.is_heading else f"<p dir=auto>{text}"


def _part_url(url: str, first: int) -> str:
    return action_url(url, PdfPart(first).name)


def _page_url(url: str, page: int) -> str:
    return f"{_part_url(url, page - (page - 1) % PAGES_A_PART)}#p{page}"
