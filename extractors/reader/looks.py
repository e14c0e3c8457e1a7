"""What a page's styles say about the meaning of its text. The reader drops them, so it must ask first."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from turbohtml import Element

from extractors.css import syntax
from extractors.css.cascade import Cascade, own_style
from extractors.css.media_queries import Screen
from extractors.css.rules import ANY_WIDTH, Flattener, matching
from extractors.css.selectors import Matcher
from extractors.css.sheets import SheetReader
from extractors.css.syntax import Block, Items
from extractors.document import Sheet
from extractors.dom.page import Page

PAINTS = ("fill", "stroke", "stroke-width", "text-anchor")
_OF_TEXT = frozenset({"white-space", "white-space-collapse", "text-decoration", "text-decoration-line"})
_OF_PAGE = _OF_TEXT | {"display", "float", *PAINTS}
_TELLING = re.compile(r"white-space(?:-collapse)?:\s*(?:pre|break)|line-through")
_STYLED = "[style*=white-space i], [style*=line-through i], span[style*=float i]"
_MAY_BE_HIDDEN = "body :not(h1, main, noscript, :has(h1, main))"
_SMALL_SHEET = 10_000
_UTILITIES = {
    "whitespace-pre": ("white-space", "pre"),
    "whitespace-pre-wrap": ("white-space", "pre-wrap"),
    "whitespace-pre-line": ("white-space", "pre-line"),
    "whitespace-break-spaces": ("white-space", "pre-wrap"),
    "pre-wrap": ("white-space", "pre-wrap"),
    "line-through": ("text-decoration", "line-through"),
    "text-decoration-line-through": ("text-decoration", "line-through"),
    "strike": ("text-decoration", "line-through"),
    "strikethrough": ("text-decoration", "line-through"),
}
"""Classes that mean the same on every site, so that their sheet is not needed."""
_WITH_UTILITY = ", ".join(f".{name}" for name in _UTILITIES)

type Sheets = Mapping[str, Sheet | None]
type Looks = dict[Element, dict[str, str]]
"""The values that elements are given for a few properties. They are neither inherited nor computed."""


def looks_of(page: Page, sheets: Sheets | None) -> Looks:
    """Without `sheets`, only what is quick to read counts: attributes and small `<style>` elements."""
    looks: Looks = {}
    for element in page.body.select(f"{_WITH_UTILITY}, {_STYLED}"):
        classes = (element.attr("class") or "").split()
        looks[element] = dict(_UTILITIES[name] for name in classes if name in _UTILITIES)
        looks[element] |= {name: syntax.importance(value)[0].lower() for name, value in own_style(element)}
    sources: list[Items] = []
    if sheets is None:
        texts = (style.text for style in page.tree.select("style"))
        with suppress(ValueError):
            sources = [syntax.parse(css) for css in texts if len(css) < _SMALL_SHEET and _is_telling(css)]
    else:
        known = {url: sheet and replace(sheet, personal=False) for url, sheet in sheets.items()}
        sources = [items for items in SheetReader(page, known).sources().values() if items]
    if not sources:
        return looks
    properties = _OF_TEXT if sheets is None else _OF_PAGE
    declares = re.compile(rf"(?<![-\w])(?:{'|'.join(properties)})\s*:")
    matcher, flattener = Matcher(page.tree), Flattener(Screen.of(page))
    chosen = [matching(_declaring(items, declares), matcher, ANY_WIDTH) for items in sources]
    cascade = Cascade((rule for items in chosen for rule in flattener.rules(items)), matcher, properties)
    for element, values in cascade.values.items():
        if values.get("display") == "none" and cascade.may_change(element, "display"):
            del values["display"]
        looks[element] = looks.get(element, {}) | values
    return looks


def mark_hidden(looks: Looks) -> None:
    """Say in the markup what the styles hide, unless it is the page itself that waits for a script."""
    for element, values in looks.items():
        if values.get("display") == "none" and element.matches(_MAY_BE_HIDDEN):
            element.attrs["hidden"] = ""


def _is_telling(css: str) -> bool:
    return ("white-space" in css or "line-through" in css) and _TELLING.search(css) is not None


def _declaring(items: Items, declares: re.Pattern[str]) -> Items:
    """The rules with a wanted declaration. Leaving out the others spares matching their selectors."""
    kept: Items = []
    for item in items:
        if isinstance(item, str):
            kept += [item] if item.startswith("@") or declares.search(item) else []
        elif inner := _declaring(item.items, declares):
            kept.append(Block(item.prelude, inner))
    return kept
