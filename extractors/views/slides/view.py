"""A slide as a map: its own blocks, and under them four more for getting about."""

from PIL import Image, ImageDraw

from extractors.views.maps import drawing
from extractors.views.maps.geometry import Rect
from extractors.views.maps.labels import Entry, size_label
from extractors.views.maps.markup import NEXT, PREVIOUS, Say, map_markup
from extractors.views.maps.tiles import TOUCH, Tile, tile
from extractors.views.slides.layout import Layout
from pared_i18n.messages import Message

EXTRA = (Message("Whole slide"), Message("Background"), NEXT, PREVIOUS)
_COLUMNS = (1, 2, 3, 0)
"""Where each of those stands: the way back is at the left, and the way on at the right."""
_HEIGHT = 60


def slide_map(
    say: Say, layout: Layout, whole: bytes, background: bytes, links: tuple[str, ...], width: int
) -> str:
    """`links` are those of the slide's blocks, and then of the extra ones."""
    width, screen, count = max(width, 4 * TOUCH), Rect(0, 0, *layout.size), len(layout.blocks)
    tiles = tile([block.box for block in layout.blocks], width, screen) if count else []
    top = max((one.place[3] for one in tiles), default=0)
    tiles += [Tile((width * at // 4, top, width * (at + 1) // 4, top + _HEIGHT), screen) for at in _COLUMNS]

    def arrow(image: Image.Image, number: int, place: Rect, _source: Rect) -> None:
        middle = place.left + place.width / 2, place.top + place.height / 2
        ImageDraw.Draw(image).regular_polygon((*middle, 13), 3, 270 if number == count + 2 else 90, "#333")

    slide, behind = (
        drawing.from_picture(drawing.read_picture(one), screen, arrow) for one in (whole, background)
    )
    fillers = [*[slide] * (count + 1), behind, arrow, arrow]
    labels = [f"{number} {say(block.label)}" for number, block in enumerate(layout.blocks, 1)]
    image = drawing.draw_map(
        tiles, [*labels, *map(say, EXTRA)], lambda image, at, *boxes: fillers[at](image, at, *boxes)
    )
    named = [
        (block.label, size_label(len(block.text.encode()), int(block.has_picture))) for block in layout.blocks
    ]
    named += zip(EXTRA, (size_label(0, 1), size_label(0, 1), "", ""), strict=True)
    entries = [Entry(label, href, size) for (label, size), href in zip(named, links, strict=True)]
    return map_markup(say, drawing.as_webp(image, 20 * width), tiles, entries)
