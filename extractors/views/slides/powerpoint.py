"""A .pptx file's slides. Hidden slides, hidden shapes and the speaker's notes are not read."""

import re
import zlib
from collections.abc import Iterable, Iterator
from io import BytesIO
from typing import Any
from zipfile import BadZipFile, ZipFile

import pptx
from lxml import etree
from pptx.exc import PythonPptxError
from pptx.shapes.group import GroupShape

from extractors.filters.xml import parse_xml
from extractors.views.maps.geometry import Rect
from extractors.views.slides.deck import MOST_SLIDES, WIDTH, DeckError, Piece, Slide, make_slide
from extractors.views.slides.painting import Painter, picture_in
from extractors.views.slides.wording import chart_text, table_text, words_in, words_of

LARGEST_UNPACKED = 2_000_000_000
_USUAL = (9144000, 6858000)
_FILE_NAME = re.compile(r".*\.(png|jpe?g|gif|bmp|tiff?|[ew]mf|svg|webp)", re.IGNORECASE)
_FURNITURE = ("dt", "ftr", "sldNum")


def read_powerpoint(data: bytes) -> list[Slide]:
    try:
        with ZipFile(BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > LARGEST_UNPACKED:
                raise DeckError(f"it unpacks to more than {LARGEST_UNPACKED // 10**9} GB")
        deck = pptx.Presentation(BytesIO(data))
        shown = [slide for slide in deck.slides if slide.element.get("show") not in ("0", "false")]
    except (BadZipFile, zlib.error, PythonPptxError, etree.XMLSyntaxError, KeyError, ValueError):
        raise DeckError("it is damaged or not a PowerPoint presentation; save it as .pptx or PDF") from None
    if len(shown) > MOST_SLIDES:
        raise DeckError(f"it has more than {MOST_SLIDES:,} slides")
    width, height = deck.slide_width or _USUAL[0], deck.slide_height or _USUAL[1]
    scale = min(WIDTH / width, 2 * WIDTH / height)
    return [_slide(slide, (round(width * scale), round(height * scale)), scale) for slide in shown]


def _slide(slide: Any, size: tuple[int, int], scale: float) -> Slide:
    layers = [slide, slide.slide_layout, slide.slide_layout.slide_master]
    painter, frame = Painter(layers, size, scale), (0.0, 0.0, scale, scale)
    shown = next((at for at, layer in enumerate(layers) if layer.element.get("showMasterSp") == "0"), 2)
    for layer in reversed(layers[1 : shown + 1]):
        for shape, box in _placed(layer.shapes, frame, size):
            if not shape.is_placeholder:
                painter.paint(shape, box, _text(shape), picture_in(shape))
    background, pieces = painter.image.copy(), []
    for shape, box in _placed(slide.shapes, frame, size):
        text, picture, kind = (
            _text(shape),
            picture_in(shape),
            "".join(shape.element.xpath("./*/*/p:ph/@type")),
        )
        painter.paint(shape, box, text, picture)
        if kind not in _FURNITURE:
            described = "".join(shape.element.xpath("./*/p:cNvPr/@descr"))
            described = "" if _FILE_NAME.fullmatch(described) else described
            pieces.append(Piece(box, text or described, picture, is_title=kind in ("title", "ctrTitle")))
    # Equations are kept in a wrapper that python-pptx passes over.
    wrapped = slide.element.xpath("//*[local-name()='spTree']/*/*[local-name()='Choice']")
    pieces += [Piece(Rect(0, size[1] * 0.9, *size), words_in(one)) for one in wrapped]
    return make_slide(painter.image, background, pieces)


def _placed(
    shapes: Iterable[Any], frame: tuple[float, float, float, float], size: tuple[int, int]
) -> Iterator[tuple[Any, Rect]]:
    """Each shape with its box. A `frame` is the origin and the scales of a group's coordinates."""
    x, y, across, down = frame
    for shape in shapes:
        if shape.element.xpath("./*/p:cNvPr[@hidden='1' or @hidden='true']"):
            continue
        box = Rect(0, 0, *size)
        if None not in (shape.left, shape.top, shape.width, shape.height):
            left, top = x + shape.left * across, y + shape.top * down
            box = Rect(left, top, left + max(0, shape.width) * across, top + max(0, shape.height) * down)
        if not isinstance(shape, GroupShape):
            yield shape, box
            continue
        inner = frame
        found = shape.element.xpath("./p:grpSpPr/a:xfrm/a:chOff/@* | ./p:grpSpPr/a:xfrm/a:chExt/@*")
        own = {value.attrname: int(value) for value in found}
        if len(own) == 4 and own["cx"] and own["cy"]:
            wide, high = box.width / own["cx"], box.height / own["cy"]
            inner = (box.left - own["x"] * wide, box.top - own["y"] * high, wide, high)
        yield from _placed(shape.shapes, inner, size)


def _text(shape: Any) -> str:
    if shape.has_text_frame:
        lines = ("  " * paragraph.level + _paragraph(paragraph) for paragraph in shape.text_frame.paragraphs)
        return "\n".join(line for line in lines if line.strip())
    if getattr(shape, "has_table", False):
        return table_text([words_in(cell._tc) for cell in row.cells] for row in shape.table.rows)
    if getattr(shape, "has_chart", False):
        return chart_text(shape.chart.element)
    diagrams = shape.element.xpath(".//*[local-name()='relIds']/@r:dm")
    return "".join(words_in(parse_xml(shape.part.related_part(one).blob).getroot()) for one in diagrams)


def _paragraph(paragraph: Any) -> str:
    """The paragraph's text with the addresses of its links, which would be lost otherwise."""
    text = words_of(paragraph._element)
    links = dict.fromkeys(run.hyperlink.address or "" for run in paragraph.runs)
    return text + "".join(f" <{link}>" for link in links if link.startswith("http") and link not in text)
