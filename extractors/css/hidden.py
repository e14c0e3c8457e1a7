"""Elements that are out of sight, and that nothing but a script could bring into it."""

import re
from collections.abc import Iterable

from turbohtml import Element, Namespace

from extractors.css.cascade import HIDING, Cascade
from extractors.dom.page import Page

OUT_OF_FLOW = ("absolute", "fixed")
_SHIFTED_AWAY = re.compile(r"(translate[xy]?|translate3d)\((0(px)?,\s*)?-?1\d\d(%|v)|scale[xy]?\(0\)|^-?100%")
_OFF_SCREEN = re.compile(r"-(\d{3,}(\.\d*)?px|[6-9]\d(%|vw)|\d{3}(%|v)|\d\d(\.\d*)?r?em)|100(%|vw)")
_NARROW = re.compile(r"0|[1-5]?\dpx")
_DISPLAY = ("display", "display-shown")
_CONTROLS = ("input", "select", "textarea", "button")
_STILL_WORKS = (
    "style, link, meta, title, base, map, datalist, option, optgroup, svg:has([id]), [form], [popover],"
    " form :is(input, select, textarea)[name], form :is([type=submit i], button:not([type])),"
    " input:is([type=checkbox i], [type=radio i])"
)

type Hidden = dict[Element, list[str]]
"""Hidden elements, each with the properties that hide it."""


def _hiding_properties(element: Element, cascade: Cascade) -> list[str]:
    """The properties that keep `element` out of sight for good."""
    values = cascade.of(element)
    found = [name for name, hides in HIDING.items() if values.get(name) in hides]
    if values.get("overflow-y") in ("hidden", "clip", "auto"):
        found += [name for name in ("height", "max-height") if values.get(name) in ("0", "0px")]
    found += ["grid-template-rows"] * (values.get("grid-template-rows") == "0fr")
    found += [name for name in ("transform", "translate") if _SHIFTED_AWAY.search(values.get(name, ""))]
    if values.get("position") in OUT_OF_FLOW:
        found += [name for name in ("left", "right") if _OFF_SCREEN.match(values.get(name, ""))]
        is_strip = values.get("overflow-y") == "hidden" and _NARROW.fullmatch(values.get("width", ""))
        found += ["width"] if is_strip and element.select_one("h1") else []
    return [name for name in found if not cascade.may_change(element, name)]


def hidden_elements(cascade: Cascade) -> Hidden:
    """The HTML elements that are hidden by their own styles, rather than by an ancestor's."""
    # Most elements are given nothing but a `display`, and need no closer look.
    suspects = (
        one for one, values in cascade.values.items() if values.keys() - _DISPLAY or "none" in values.values()
    )
    return {
        one: names
        for one in suspects
        if (names := _hiding_properties(one, cascade)) and one.namespace is Namespace.HTML
    }


def outermost(elements: Iterable[Element]) -> list[Element]:
    chosen = dict.fromkeys(elements)
    return [element for element in chosen if not any(above in chosen for above in element.ancestors)]


def empty_element(element: Element) -> None:
    """Remove all content but what works while hidden. The element stays, since selectors count siblings."""
    if element.matches(_STILL_WORKS):
        return
    needed = outermost(element.select(_STILL_WORKS))
    if element.closest("form") is None:
        needed = [part for part in needed if "form" in part.attrs or part.tag not in _CONTROLS]
    for part in needed:
        part.extract()
    element.clear()
    element.extend(needed)
    for name in ("src", "srcset", "alt", "title"):
        element.attrs.pop(name, None)


def referenced_ids(page: Page, attribute: str) -> set[str]:
    return {
        name for one in page.tree.select(f"[{attribute}]") for name in (one.attr(attribute) or "").split()
    }


def empty_hidden(page: Page, hidden: Hidden, cascade: Cascade) -> None:
    """Empty the hidden elements, except those whose text labels another element for a screen reader."""
    labels = referenced_ids(page, "aria-labelledby")
    unneeded = [
        element
        for element, names in hidden.items()
        if element.closest("head, template") is None
        and element.attr("id") not in labels
        and ("display" in names or ("visibility" in names and _leaves_no_gap(element, cascade)))
    ]
    for element in outermost(unneeded):
        empty_element(element)


def _leaves_no_gap(element: Element, cascade: Cascade) -> bool:
    """Whether its content takes no room, and none of it is made visible again."""
    return cascade.of(element).get("position") in OUT_OF_FLOW and not any(
        cascade.of(inner).get("visibility") == "visible" or cascade.may_change(inner, "visibility")
        for inner in element.iter_elements()
    )
