"""Which pictures and players belong to the content."""

import re
from collections.abc import Sequence

from turbohtml import Element, Text

from extractors.blocks import HIDDEN, Layout
from extractors.tags.links import pixels

_SMALLEST = 100
_ORNAMENT = re.compile(
    r"(?<![a-z])(icon|logo|avatar|gravatar|badge|spinner|loader|sprite|spacer|pixel|arrow|rating)s?(?![a-z])",
    re.I,
)
_SYMBOL = re.compile(r"emoji|smil(ey|ie)|emoticon|latex|math|equation", re.IGNORECASE)
_PICTURE_FILE = re.compile(r"\.(jpe?g|png|gif|webp|avif|svg)\b|/File:", re.IGNORECASE)
_APART = f"nav, footer, aside, button, dialog, [aria-hidden=true], {HIDDEN}"
_MOST_IN_A_ROW = 4


def content_media(layout: Layout, kept: Sequence[bool]) -> list[Element]:
    """Those in the midst of kept text. Emoji and formulas drawn as pictures become their own words."""
    boxes = {box.element: box for box in layout.boxes}
    is_gallery = sum(block.size for block, keep in zip(layout.blocks, kept, strict=True) if keep) < 300
    found: list[Element] = []
    seen = set()
    last_place = in_a_row = 0
    for element, place in layout.media:
        if element.tag in ("input", "select", "textarea"):
            continue
        if not (is_gallery or any(kept[max(0, place - 1) : place + 1])):
            continue
        box = next(boxes[ancestor] for ancestor in element.ancestors if ancestor in boxes)
        beside = kept[max(box.start, place - 1) : min(box.end, place + 1)]
        if not (is_gallery or any(beside)) or (element.closest(_APART) and not all(beside)):
            continue
        if element.tag == "img":
            name, source = element.attr("alt") or "", element.attr("src") or ""
            if name and _SYMBOL.search(f"{element.attr('class')} {source[:200]}") and _is_in_text(element):
                element.insert_before(Text(name))
                continue
            in_a_row = in_a_row + 1 if place == last_place else 0
            if not is_gallery and (in_a_row >= _MOST_IN_A_ROW or not _is_picture(element)):
                continue
            key = source if source and not source.startswith("data:") else element.html
            if key in seen:
                continue
            seen.add(key)
            last_place = place
        elif element.closest("noscript") or any(
            pixels(element.attr(n)) in (0, 1) for n in ("width", "height")
        ):
            continue
        found.append(element)
    return found


def _is_in_text(image: Element) -> bool:
    height = pixels(image.attr("height"))
    return height < _SMALLEST if height else _SYMBOL.search(image.attr("class") or "") is not None


def _is_picture(image: Element) -> bool:
    """Not a symbol, and not the thumbnail of another page, whose title is link enough."""
    sides = [side for name in ("width", "height") if (side := pixels(image.attr(name)))]
    if sides and max(sides) < _SMALLEST:
        return False
    source = (image.attr("src") or "")[:300]
    if _ORNAMENT.search(f"{image.attr('class')} {source.rpartition('/')[2]}"):
        return False
    if source.endswith(".svg") and not image.attr("alt"):
        return False
    link = image.closest("a[href]")
    target = link.attr("href") or "" if link else ""
    return len(target) < 2 or target.startswith("#") or _PICTURE_FILE.search(target) is not None
