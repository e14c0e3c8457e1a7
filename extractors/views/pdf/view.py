"""One part of a PDF as a small HTML page, or one of its pages as a picture."""

from contextlib import closing
from html import escape
from io import BytesIO
from typing import TYPE_CHECKING

from extractors.document import HTML
from extractors.dom.actions import action_url
from extractors.extras import missing_extra
from extractors.filters.placeholders import file_name
from extractors.views.pdf.paragraphs import Paragraph, paragraphs
from extractors.views.pdf.parts import DOWNLOAD, PdfPart

if TYPE_CHECKING:
    from extractors.views.pdf.reading import Pdf

PAGES_A_PART = 10
MOST_PART_LINKS = 50
PICTURE_WIDTH = 1000
"""Pixels across a page, at which ten-point print can be read."""
_HEAD = (
    '<!DOCTYPE html><meta charset=utf-8><meta name=viewport content="width=device-width">'
    '<meta name=color-scheme content="light dark"><link rel=icon href="data:,"><style>'
    "body{font:17px/1.5 sans-serif;margin:1em auto;padding:0 14px;max-width:38em;overflow-wrap:anywhere}"
    "h1{font-size:1.3em}h2{font-size:1.15em}nav a,summary{display:inline-block;padding:10px 1em 10px 0}"
    "summary{display:list-item}li{margin:.5em 0}"
    ".page{border-top:1px solid #8886;padding-top:8px;font-size:14px}</style>"
)


def show_pdf(data: bytes, url: str, part: PdfPart, size: str, *, webp: bool) -> tuple[bytes, str]:
    """The bytes and their media type. `size` is the file's, in words. A bad file gives a notice."""
    whole = _link(action_url(url, DOWNLOAD), f"Get the file ({size})")
    if advice := missing_extra("pdf"):
        return _refusal(f"The proxy that fetches it {advice}.", whole)
    from extractors.views.pdf.reading import Pdf, PdfError

    try:
        with closing(Pdf(data)) as pdf:
            if part.page > pdf.pages:
                raise PdfError(f"It has no page {part.page}, only {pdf.pages}.")
            if not part.is_picture:
                return _text(pdf, url, part.page, whole).encode(errors="replace"), HTML
            kind, written = "webp" if webp else "jpeg", BytesIO()
            pdf.picture(part.page, PICTURE_WIDTH).save(written, kind, quality=40)
            return written.getvalue(), f"image/{kind}"
    except PdfError as error:
        return _refusal(str(error), whole)


def _refusal(reason: str, whole: str) -> tuple[bytes, str]:
    title = "This cannot be shown as text"
    page = f"{_HEAD}<title>{title}</title><h1>{title}</h1><p>{escape(reason)}<p>{whole}"
    return page.encode(errors="replace"), HTML


def _text(pdf: "Pdf", url: str, first: int, whole: str) -> str:
    last, title = min(pdf.pages, first + PAGES_A_PART - 1), escape(pdf.title or file_name(url) or "PDF")
    steps = [_link(_part_url(url, max(1, first - PAGES_A_PART)), "Previous")] if first > 1 else []
    steps += [_link(_part_url(url, last + 1), "Next")] if last < pdf.pages else []
    steps += [_link(_part_url(url, 1), "Start")] if first > PAGES_A_PART + 1 else []
    bar = f"<nav>{' '.join([*steps, whole])}</nav>"
    pieces = [_HEAD, f"<title>{title}</title><h1 dir=auto>{title}</h1>", bar]
    if first == 1 and last < pdf.pages:
        pieces.append(_contents(pdf, url))
    for number in range(first, last + 1):
        picture = _link(action_url(url, PdfPart(number, is_picture=True).name), "as a picture")
        pieces.append(f"<p class=page id=p{number}>Page {number} of {pdf.pages} · {picture}")
        found = paragraphs(pdf.lines(number))
        pieces += map(_markup, found) if found else ["<p><i>This page has no text. It may be a scan.</i>"]
    return "".join([*pieces, bar])


def _contents(pdf: "Pdf", url: str) -> str:
    """The file's bookmarks, and links to parts that are evenly spread over it."""
    marks = "".join(
        f"<li{' style=margin-left:1em' * bool(depth)}>{_link(_page_url(url, page), title)}"
        for depth, title, page in pdf.bookmarks()
    )
    stride = PAGES_A_PART * -(-pdf.pages // (PAGES_A_PART * MOST_PART_LINKS))
    parts = " ".join(_link(_part_url(url, page), str(page)) for page in range(1, pdf.pages + 1, stride))
    return f"<details><summary>Contents</summary><nav>From page {parts}</nav><ul>{marks}</ul></details>"


def _markup(paragraph: Paragraph) -> str:
    text = escape(paragraph.text, quote=False).replace("\n", "<br>")
    return f"<h2 dir=auto>{text}</h2>" if paragraph.is_heading else f"<p dir=auto>{text}"


def _part_url(url: str, first: int) -> str:
    return action_url(url, PdfPart(first).name)


def _page_url(url: str, page: int) -> str:
    return f"{_part_url(url, page - (page - 1) % PAGES_A_PART)}#p{page}"


def _link(url: str, text: str) -> str:
    return f'<a href="{escape(url)}">{escape(text)}</a>'
