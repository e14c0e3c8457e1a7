"""Upper bounds on the size at which pictures show, from the CSS widths of them and their ancestors."""

import math
import re
from dataclasses import replace
from itertools import chain, filterfalse, takewhile

from turbohtml import Element

from extractors.css import syntax
from extractors.css.cascade import SIZE_PROPERTIES, Cascade
from extractors.css.media_queries import Screen
from extractors.css.page_styles import PageStyles
from extractors.css.rules import Rule
from extractors.dom.page import Page
from extractors.images.enlarging import ScriptedPictures
from extractors.images.markup import SMALLEST_BOX, add_hint, leads_to_original, possible_urls, stated_box
from extractors.images.options import DisplaySize

_EQUAL_COLUMNS = re.compile(r"repeat\((\d\d?),\s*(?:minmax\(0(?:px)?,\s*1fr\)|1fr)\)|((?:1fr\s*)+)")
_HAS_NO_WIDTH = ("inline", "contents", "table-cell", "table")
_INLINE_TAGS = frozenset(
    {"a", "span", "picture", "b", "i", "em", "strong", "font", "td", "th", "table", "label"}
)
_LAYOUT = SIZE_PROPERTIES | {"display", "position", "width", "height"}
_OF_PICTURES = re.compile(r"width|scale|zoom|url\(")
_OF_LAYOUT = re.compile(rf"{_OF_PICTURES.pattern}|height|display|position|flex|grid|background-s|object-fit")
_UNDER_A_FINGER = re.compile(r":(hover|focus|active|target|checked)|\[open")
_MAGNIFIED = re.compile(r"(?:^|scale\()\s*(?:1\.[5-9]|[2-9])")
UNBOUNDED = 10_000
"""The width that is taken for a box which is as wide as its content."""


def add_sizes_from_styles(hints: dict[str, DisplaySize], styles: PageStyles, *, inlined: bool) -> None:
    """Inlining has told the sizes already. Without it, none is known unless every sheet could be read."""
    page, matcher = styles.page, styles.matcher
    estimates = styles.is_complete and not inlined
    rules = styles.rules(_OF_LAYOUT if estimates else _OF_PICTURES, matched=True)
    if estimates:
        hints |= SizeEstimator(page, Cascade(rules, matcher, _LAYOUT), styles.screen).hints()
    unknown: dict[str, DisplaySize] = {}
    for rule in rules:
        for name, value in rule.declarations:
            # A picture that a style names is there to be seen, not read by a script.
            for url in map(page.absolute, syntax.urls(value) if name.startswith("background") else ()):
                if url not in hints:
                    add_hint(unknown, url, DisplaySize())
        is_offered = ("cursor", "zoom-in") in rule.declarations
        tapped = [one for one in rule.selectors if is_offered or _UNDER_A_FINGER.search(one)]
        if tapped and _may_enlarge(rule):
            for image in (one for each in tapped for one in matcher.elements(each) if one.tag == "img"):
                for url, _ in possible_urls(page, image):
                    add_hint(unknown, url, DisplaySize())
    hints |= unknown


def _may_enlarge(rule: Rule) -> bool:
    return any(
        name in ("width", "max-width")
        or (name in ("transform", "scale", "zoom") and _MAGNIFIED.search(value))
        or value == "zoom-in"
        for name, value in rule.declarations
    )


class SizeEstimator:
    def __init__(self, page: Page, cascade: Cascade, screen: Screen) -> None:
        self.page, self.cascade, self.screen = page, cascade, screen
        self.widths: dict[Element, tuple[float, float]] = {}
        """For each element, its greatest width and that of the box which holds its absolute descendants."""

    def hints(self) -> dict[str, DisplaySize]:
        found: dict[str, DisplaySize] = {}
        scripts = ScriptedPictures(self.page, self.screen)
        for image in filterfalse(scripts.may_be_read, self.page.tree.select("img")):
            box = scripts.allowing_for_scripts(image, self._picture(image))
            for url, has_descriptor in possible_urls(self.page, image):
                sized = self.cascade.of(image).get("width", "auto") != "auto"
                add_hint(found, url, box if sized or not has_descriptor else replace(box, fixed=False))
        for element, values in self.cascade.values.items():
            for url in syntax.urls(values.get("background-image", "")):
                box = scripts.allowing_for_scripts(element, self._background(element))
                add_hint(found, self.page.absolute(url), box)
        return found

    def _picture(self, image: Element) -> DisplaySize:
        values, stated = self.cascade.of(image), stated_box(image, self.screen)
        room = self._available_width(image)
        width = self.screen.length(values.get("width") or image.attr("width") or "", room)
        limit = self.screen.length(values.get("max-width", ""), room)
        height = self.screen.length(values.get("height") or image.attr("height") or "") or 0
        fixed = bool(width or limit) and values.get("object-fit") not in ("none", "scale-down")
        if not (width or limit or height or stated.width):
            return DisplaySize(linked=leads_to_original(image))
        bound = min((length for length in (width, limit) if length), default=self.screen.width)
        bound = max(bound, self.screen.length(values.get("min-width", ""), room) or 0)
        if slot := stated.width / self.screen.zoom * bool(image.attr("sizes")):
            fixed = fixed and (bool(width) or slot >= bound)
            bound = min(bound, slot)
        if "height" not in values and width and width > bound:
            height = min(height, bound)
        if values.get("object-fit") == "cover" and not height:
            height = self._height(image.parent) if values.get("height") == "100%" else 0
        return replace(self._on_screen(bound, height, fixed), linked=leads_to_original(image))

    def _background(self, element: Element) -> DisplaySize:
        size = self.cascade.of(element).get("background-size", "auto")
        if size not in ("cover", "contain", "100%", "100% auto", "100% 100%"):
            return DisplaySize(whole=True)
        return self._on_screen(self._width(element)[0], self._height(element), fixed=True)

    def _height(self, element: object) -> float:
        values = self.cascade.of(element) if isinstance(element, Element) else {}
        lengths = (values.get(name, "") for name in ("height", "min-height"))
        # A phone's screen is about twice as tall as it is wide.
        return max(
            (self.screen.length(text.replace("vh", "vw")) or 0) * (1 + ("vh" in text)) for text in lengths
        )

    def _on_screen(self, width: float, height: float, fixed: bool) -> DisplaySize:
        zoom = self.screen.zoom
        return DisplaySize(
            math.ceil(max(width, SMALLEST_BOX) * zoom), math.ceil(max(0, height) * zoom), fixed
        )

    def _available_width(self, element: Element) -> float:
        """The most that a percentage in the element's width can be of."""
        parent, values = element.parent, self.cascade.of(element)
        if not isinstance(parent, Element) or values.get("position") == "fixed":
            return self.screen.width
        spans, positioned = self._width(parent)
        if values.get("position") == "absolute":
            return positioned
        around = self.cascade.of(parent)
        columns = _EQUAL_COLUMNS.fullmatch(around.get("grid-template-columns", ""))
        if columns and around.get("display") == "grid" and not values.keys() & {"grid-column", "grid-area"}:
            return spans / max(1, int(columns[1] or columns[2].count("1fr")))
        return spans

    def _width(self, element: Element) -> tuple[float, float]:
        """Works down from the nearest known ancestor, since recursion would overflow in a deep tree."""
        unknown = takewhile(lambda one: one not in self.widths, chain([element], element.ancestors))
        for one in reversed([one for one in unknown if isinstance(one, Element)]):
            spans = for_absolute = self._own_width(one)
            if isinstance(one.parent, Element) and self.cascade.of(one).get("position", "static") == "static":
                for_absolute = self.widths[one.parent][1]
            self.widths[one] = spans, for_absolute
        return self.widths[element]

    def _own_width(self, element: Element) -> float:
        values, room = self.cascade.of(element), self._available_width(element)
        if values.get("display", "inline" if element.tag in _INLINE_TAGS else "block") in _HAS_NO_WIDTH:
            return room
        width, limit, least = (
            self.screen.length(values.get(n, ""), room) for n in ("width", "max-width", "min-width")
        )
        grows = not values.get("flex-grow", values.get("flex", "0")).startswith(("0", "none"))
        if not width or width < SMALLEST_BOX or grows or "flex-basis" in values:
            width = room
        if values.get("width") == "max-content":
            width = UNBOUNDED
        return max(min(width, limit or width), least or 0)
