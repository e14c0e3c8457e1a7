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
SHOWING = frozenset(
    {"display", "visibility", "opacity", "position", "overflow-y", "transform", "translate", "z-index"}
    | {"width", "height", "max-height", "pointer-events", "filter", *SIDES}
)
SIZING = frozenset(
    {"max-width", "min-width", "min-height", "flex", "flex-grow", "flex-basis", "grid-template-columns"}
    | {"grid-column", "grid-area", "object-fit", "background-image", "background-size"}
)
HIDING = {"display": ("none",), "visibility": ("hidden", "collapse"), "opacity": ("0", "0.0", ".0", "0%")}
_OPENED = frozenset(
    {*HIDING, "transform", "translate", "width", "height", "max-height", "left", "right", "top"}
)
_INLINE = 1 << 31
_LAYER_SIZE = re.compile(r"/\s*(cover|contain|[\d.]+\S*(?:\s+(?:auto|[\d.]+\S*))?)")

type Rank = tuple[bool, int, tuple[int, int, int], int]


class Cascade:
    def __init__(self, rules: Iterable[Rule], matcher: Matcher, properties: frozenset[str]) -> None:
        self.properties = properties
        self.values: dict[Element, dict[str, str]] = {}
        """`display-shown` is the best `display` other than `none`."""
        self.changes: defaultdict[Element, set[str]] = defaultdict(set)
        """Properties that some state, or another screen, sets to a value that may show the element."""
        self.ranked: list[tuple[Rank, list[Element], dict[str, str]]] = []
        closed = matcher.tree.select("[hidden]:not([hidden=until-found i], [popover])")
        self.ranked.append(((False, -1, (0, 0, 0), 0), closed, {"display": "none"}))
        for rule in rules:
            self._add_rule(rule, matcher)
        for element in matcher.tree.select("[style]"):
            self._add(
                self._chosen(syntax.declarations(element.attr("style") or "")), [element], _INLINE, (0, 0, 0)
            )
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
        own = [pair for pair in syntax.declarations(element.attr("style") or "") if pair[0] not in values]
        element.attrs["style"] = syntax.joined(
            own + [(name, f"{to}!important") for name, to in values.items()]
        )

    def _add_rule(self, rule: Rule, matcher: Matcher) -> None:
        chosen = self._chosen(rule.declarations)
        if not chosen:
            return
        opening = {name for name, value, _ in chosen if name in _OPENED and value not in HIDING.get(name, ())}
        applies = rule.applies and not any(":-" in selector for selector in rule.selectors)
        for selector in rule.selectors:
            relaxed = matcher.relax(selector)
            if relaxed.pseudo:
                continue
            if applies and relaxed.certain:
                if elements := matcher.elements(selector):
                    self._add(chosen, elements, rule.layer, _specificity(selector))
            elif opening:
                for element in matcher.elements(selector):
                    self.changes[element] |= opening

    def _chosen(self, declarations: list[tuple[str, str]]) -> list[tuple[str, str, bool]]:
        chosen = []
        for written, text in declarations:
            if written in self.properties or written in ("inset", "overflow", "background", "all"):
                value, important = syntax.importance(text)
                chosen += [
                    (*pair, important) for pair in _longhands(written, value) if pair[0] in self.properties
                ]
        return chosen

    def _add(
        self,
        chosen: list[tuple[str, str, bool]],
        elements: list[Element],
        layer: int,
        weight: tuple[int, int, int],
    ) -> None:
        for important in {entry[2] for entry in chosen}:
            values = {name: value for name, value, flag in chosen if flag == important}
            if values.get("display", "none") != "none":
                values["display-shown"] = values["display"]
            order = -layer if important and layer != _INLINE else layer
            self.ranked.append(((important, order, weight, len(self.ranked)), elements, values))


def _specificity(selector: str) -> tuple[int, int, int]:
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
        size = _LAYER_SIZE.search(syntax.replace_urls(lowered, lambda _: ""))
        yield "background-image", value
        yield "background-size", size[1] if size else "auto"
    else:
        yield name, value if name == "background-image" else lowered
