"""Charts, diagrams and formulas that are drawn in SVG. A small one stays, and a large one is a tap away.

A drawing is written afresh from known elements and attributes, so nothing in it runs or loads.
"""

import re
from html import escape

from turbohtml import Element, Text

from extractors.css.cascade import own_style
from extractors.dom.page import Page
from extractors.dom.visibility import HIDDEN
from extractors.filters.placeholders import label, make_link, original_of
from extractors.reader.icons import label_of
from extractors.reader.looks import PAINTS, Looks
from pared_i18n.messages import Message

DRAWING = "drawing-"
STAND_IN = "data-pared-drawing"
_SHAPES = """svg g defs symbol use path rect circle ellipse line polyline polygon text tspan textPath title
marker clipPath linearGradient radialGradient stop pattern"""
_PROPERTIES = """id role aria-label width height viewBox preserveAspectRatio x y dx dy x1 y1 x2 y2 cx cy
r rx ry d points transform opacity display visibility fill fill-opacity fill-rule stroke stroke-width
stroke-opacity stroke-dasharray font-size font-weight font-style text-anchor dominant-baseline marker-start
marker-end markerWidth markerHeight markerUnits refX refY orient clip-path offset stop-color stop-opacity
gradientUnits gradientTransform patternUnits patternTransform"""
_TAGS, _ATTRIBUTES = frozenset(_SHAPES.split()), frozenset(_PROPERTIES.split())
_FOREIGN = re.compile(r"url\((?!['\"]?#)|\\", re.IGNORECASE)
_FORMULA = "mjx-container, [class*=math i], [class*=katex i], [class*=equation i], [class*=formula i]"
_LENGTH = re.compile(r"\s*(\d{1,6}(?:\.\d+)?)\s*(px|pt|ex|em|rem)?\s*")
_PIXELS = {"ex": 8, "em": 16, "rem": 16}
_SMALLEST = 100
_LARGEST_IN_PLACE, _ALL_IN_PLACE = 12_000, 60_000
"""In characters of markup, which compress about four times."""
_MOST_SHARED, _DEEPEST = 500, 100


class Drawings:
    """Each drawing that means something gives way to a picture while the content is chosen."""

    def __init__(self, page: Page, looks: Looks) -> None:
        self._page, self._looks = page, looks
        self._found = [one for one in page.body.select("svg:not(svg *), figure canvas") if _has_meaning(one)]
        self._shared = {one.attr("id"): one for one in page.body.select("svg [id]")} if self._found else {}
        for number, drawing in enumerate(self._found):
            stand_in = Element("img", {STAND_IN: str(number), "alt": label_of(drawing)})
            if _is_formula(drawing):
                stand_in.attrs["role"] = "math"
            drawing.replace_with(stand_in)

    def put_back(self, content: Element) -> None:
        room, kind = _ALL_IN_PLACE, self._page.settings.say(Message("drawing"))
        for stand_in in content.select(f"img[{STAND_IN}]"):
            number = stand_in.attr(STAND_IN) or ""
            if (drawing := self.numbered(number)) and (size := len(drawing.html)) <= min(
                room, _LARGEST_IN_PLACE
            ):
                room -= size
                stand_in.replace_with(drawing)
            else:
                target = (drawing and self._page.link_to(DRAWING + number)) or original_of(self._page)
                stand_in.replace_with(make_link(self._page, target, label(kind, stand_in.attr("alt") or "")))

    def numbered(self, number: str) -> Element | None:
        """A safe copy of a drawing, with the shapes that it borrows from others. A canvas has none."""
        if not number.isdecimal() or len(number) > 6 or int(number) >= len(self._found):
            return None
        if (source := self._found[int(number)]).tag != "svg":
            return None
        own = {one.attr("id") for one in source.select("[id]")}
        used = dict.fromkeys(_target(use)[1:] for use in source.select("use"))
        borrowed = [self._shared[name] for name in used if name in self._shared and name not in own]
        shapes = "".join(self._written(one) for one in borrowed[:_MOST_SHARED])
        holder = Element("div")
        holder.set_inner_html(self._written(source, f"<defs>{shapes}</defs>" if shapes else ""))
        return holder.select_one("svg")

    def _written(self, element: Element, first: str = "", depth: int = 0) -> str:
        if depth > _DEEPEST:
            return ""
        inner = "".join(
            self._written(node, depth=depth + 1) if isinstance(node, Element) else escape(node.data)
            for node in element
            if isinstance(node, Element) or (isinstance(node, Text) and node.data.strip())
        )
        if element.tag == "foreignObject":  # Diagram tools set their labels in HTML.
            x, y = (_length(element.attr(side)) / 2 for side in ("width", "height"))
            centred = f'x="{x + _length(element.attr("x"))}" y="{y + _length(element.attr("y")) + 5}"'
            return f'<text {centred} text-anchor="middle" fill="#000">{escape(element.text)}</text>'
        if element.tag not in _TAGS:
            return inner if element.tag in ("a", "switch") else ""
        values = {name: element.attr(name) or "" for name in element.attrs}
        values |= {name: value for name, value in self._looks.get(element, {}).items() if name in PAINTS}
        values |= {name: value for name, value in own_style(element) if name not in ("width", "height")}
        kept = {
            name: value
            for name, value in values.items()
            if name in _ATTRIBUTES and not _FOREIGN.search(value) and "var(" not in value
        }
        if _target(element).startswith("#"):
            kept["href"] = _target(element)
        if element.tag == "svg" and "viewBox" not in kept and all(size := _size(element)):
            kept["viewBox"] = "0 0 {:g} {:g}".format(*size)
        attributes = "".join(f' {name}="{escape(value)}"' for name, value in kept.items())
        return f"<{element.tag}{attributes}>{first}{inner}</{element.tag}>"


def is_stand_in(image: Element) -> bool:
    return STAND_IN in image.attrs


def _has_meaning(drawing: Element) -> bool:
    if drawing.tag == "canvas":
        return True
    if drawing.matches(HIDDEN) or drawing.closest("a, button, nav, label"):
        return False
    if drawing.select_one(":scope > :not(defs, symbol, style, title, desc)") is None:
        return False
    if _is_formula(drawing):
        # MathML that comes with the drawing says the same in fewer bytes.
        return not isinstance(drawing.parent, Element) or drawing.parent.select_one("math") is None
    size = _size(drawing)
    if any(size) and max(size) < _SMALLEST:
        return False
    if drawing.closest("figure") or drawing.select_one("text, foreignObject"):
        return True
    return bool(label_of(drawing)) and any(size) and drawing.attr("aria-hidden") != "true"


def _is_formula(drawing: Element) -> bool:
    holder = drawing.parent
    is_typeset = (drawing.attr("height") or "").endswith("ex")
    return (
        is_typeset or drawing.matches(_FORMULA) or (isinstance(holder, Element) and holder.matches(_FORMULA))
    )


def _size(drawing: Element) -> tuple[float, float]:
    return _length(drawing.attr("width")), _length(drawing.attr("height"))


def _length(value: str | None) -> float:
    found = _LENGTH.fullmatch(value or "")
    return float(found[1]) * _PIXELS.get(found[2], 1) if found else 0


def _target(element: Element) -> str:
    return element.attr("href") or element.attr("xlink:href") or ""
