"""The winning values of the few properties that tell whether an element shows, and how large.

Values are as written: neither inherited nor computed. Rules that depend on a state or on another screen do
not take part; they are noted as ways in which an element may yet change.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from turbohtml import Element, SelectorSyntaxError
from turbohtml.convert import css_specificity

from extractors.css import syntax
from extractors.css.rules import Rule
from extractors.css.selectors import Matcher

SIDES = ("top", "right", "bottom", "left")
VISIBILITY_PROPERTIES = frozenset(
    {"display", "visibility", "opacity", "position", "overflow-y", "transform", "translate", "z-index"}
    | {"width", "height", "max-height", "pointer-events", "filter", *SIDES}
    | {"-webkit-line-clamp", "cursor", "grid-template-rows"}
)
SIZE_PROPERTIES = frozenset(
    {"max-width", "min-width", "min-height", "flex", "flex-grow", "flex-basis", "grid-template-columns"}
    | {"grid-column", "grid-area", "object-fit", "background-image", "background-size"}
)
HIDING = {"display": ("none",), "visibility": ("hidden", "collapse"), "opacity": ("0", "0.0", ".0", "0%")}
_MAY_REVEAL = frozenset(
    {*HIDING, "transform", "translate", "width", "height", "max-height", "left", "right", "top"}
    | {"grid-template-rows"}
)
_BROWSER_LAYER, _INLINE_LAYER = -1, 1 << 31
_BACKGROUND_SIZE = re.compile(r"/\s*(cover|contain|[\d.]+\S*(?:\s+(?:auto|[\d.]+\S*))?)")

type Specificity = tuple[int, int, int]
type Declared = list[tuple[str, str, bool]]
"""Each property's name and value, and whether it is important."""
type Rank = tuple[bool, int, Specificity, int]
"""Importance, layer, specificity and order of appearance. The greatest rank wins."""


class Cascade:
    def __init__(
        self, rules: Iterable[Rule], matcher: Matcher, properties: frozenset[str], styled: str = "[style]"
    ) -> None:
        """`styled` selects the elements whose own styles are read."""
        self.properties = properties
        self.values: dict[Element, dict[str, str]] = {}
        """`display-shown` is the best `display` other than `none`."""
        self.changes: defaultdict[Element, set[str]] = defaultdict(set)
        """Properties that some state, or another screen, sets to a value that may show the element."""
        self.ranked: list[tuple[Rank, list[Element], dict[str, str]]] = []
        closed = matcher.tree.select("[hidden]:not([hidden=until-found i], [popover])")
        self._add([("display", "none", False)], closed, _BROWSER_LAYER)
        for rule in rules:
            self._add_rule(rule, matcher)
        for element in matcher.tree.select(styled):
            self._add(self._tracked(own_style(element)), [element], _INLINE_LAYER)
        for _, elements, values in sorted(self.ranked, key=lambda entry: entry[0]):
            for element in elements:
                self.values.setdefault(element, {}).update(values)

    def of(self, element: Element) -> dict[str, str]:
        return self.values.get(element) or {}

    def may_change(self, element: Element, *names: str) -> bool:
        return element in self.changes and not self.changes[element].isdisjoint(names)

    def force(self, element: Element, values: dict[str, str]) -> None:
        """Override the page's own styles."""
        self.values.setdefault(element, {}).update(values)
        kept = [pair for pair in own_style(element) if pair[0] not in values]
        element.attrs["style"] = syntax.joined(
            kept + [(name, f"{values[name]}!important") for name in values]
        )

    def _add_rule(self, rule: Rule, matcher: Matcher) -> None:
        chosen = self._tracked(rule.declarations)
        if not chosen:
            return
        revealing = {
            name for name, value, _ in chosen if name in _MAY_REVEAL and value not in HIDING.get(name, ())
        }
        applies = rule.applies and not any(":-" in selector for selector in rule.selectors)
        for selector in rule.selectors:
            relaxed = matcher.relax(selector)
            if relaxed.pseudo:
                continue
            if applies and relaxed.certain:
                if elements := matcher.elements(selector):
                    self._add(chosen, elements, rule.layer, _specificity(selector))
            elif revealing:
                for element in matcher.elements(selector):
                    self.changes[element] |= revealing

    def _tracked(self, declarations: list[tuple[str, str]]) -> Declared:
        chosen = []
        for written, text in declarations:
            if written in self.properties or written in ("inset", "overflow", "background", "all"):
                value, important = syntax.importance(text)
                chosen += [(*pair, important) for pair in _longhands(written, value)]
        return [entry for entry in chosen if entry[0] in self.properties]

    def _add(
        self, chosen: Declared, elements: list[Element], layer: int, weight: Specificity = (0, 0, 0)
    ) -> None:
        for important in {entry[2] for entry in chosen}:
            values = {name: value for name, value, flag in chosen if flag == important}
            if values.get("display", "none") != "none":
                values["display-shown"] = values["display"]
            order = -layer if important and layer != _INLINE_LAYER else layer
            self.ranked.append(((important, order, weight, len(self.ranked)), elements, values))


def own_style(element: Element) -> list[tuple[str, str]]:
    return syntax.declarations(element.attr("style") or "")


def _specificity(selector: str) -> Specificity:
    try:
        return css_specificity(selector)[0]
    except SelectorSyntaxError:
        return (0, 0, 0)


def _longhands(name: str, value: str) -> Iterator[tuple[str, str]]:
    lowered = value.lower()
    words = lowered.split() or [""]
    if name == "inset":
        yield from zip(SIDES, [*words, words[1]] if len(words) == 3 else words * 4, strict=False)
    elif name == "overflow":
        yield "overflow-y", words[-1]
    elif name == "all":
        yield from ((reset, lowered) for reset in (*HIDING, "position"))
    elif name == "background":
        size = _BACKGROUND_SIZE.search(syntax.replace_urls(lowered, lambda _: ""))
        yield "background-image", value
        yield "background-size", size[1] if size else "auto"
    else:
        yield name, value if name == "background-image" else lowered
