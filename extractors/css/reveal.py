"""Undo what a page does to itself while it waits for scripts: hiding, covering, and locking the scroll."""

import re
from collections.abc import Sequence

from turbohtml import Element, Text

from extractors.css.cascade import SIDES, VISIBILITY_PROPERTIES, Cascade, own_style
from extractors.css.folds import DIALOG, Folds
from extractors.css.hidden import (
    OUT_OF_FLOW,
    Hidden,
    empty_element,
    hidden_elements,
    outermost,
)
from extractors.css.menus import is_menu, names_of
from extractors.css.selectors import Matcher
from extractors.css.syntax import Items, joined
from extractors.dom.page import Page
from extractors.dom.text import text_of
from extractors.dom.visibility import is_unseen

MAIN = "main, [role=main]"
_SUBMITS = "form[action] :is([type=submit i], button:not([type]))"
FEW_LETTERS, SHORTEST_NOTICE = 200, 30
MOST_COVER_LINKS = 12
"""A floating element with more links is navigation."""
MOST_ROUNDS = 5
_SHOWN = {"visibility": "visible", "opacity": "1", "height": "auto", "max-height": "none"}
_SHOWN |= {"transform": "none", "translate": "none", "left": "0", "right": "0", "width": "100%"}
_SHOWN |= {"grid-template-rows": "1fr"}
_UNCLIPPED = {"height": "auto", "max-height": "none", "-webkit-line-clamp": "unset"}
_SMALL_PRINT = "all:revert;clear:both;padding:12px;font:12px sans-serif;color:gray"
_LOCKS = {
    "overflow-y": (("hidden", "clip"), "auto"),
    "position": (("fixed",), "static"),
    "pointer-events": (("none",), "auto"),
}
"""For each property, the values that stop scrolling or clicking, and the one that allows it."""
_CONSENT = re.compile(r"cookie|consent|gdpr", re.IGNORECASE)
_WAITING = re.compile(r"load(er|ing)|preload|splash|spinner", re.IGNORECASE)
_COVER = re.compile(f"{_WAITING.pattern}|overlay|backdrop|modal|scrim", re.IGNORECASE)


def _text_length(element: Element) -> int:
    """The length of its text, leaving out white space and styles."""
    styles = sum(len("".join(style.text.split())) for style in element.select("style"))
    return len("".join(element.text.split())) - styles


def reveal_content(page: Page, cascade: Cascade, sheets: Sequence[Items] = ()) -> Hidden:
    """`sheets` have all their rules. Returns the elements that stay concealed."""
    hidden = hidden_elements(cascade)
    for element in page.tree.select("html, html > :is(body, frameset)"):
        _show(element, hidden, cascade)
        _unlock(element, cascade)
    for element in page.body.select("[v-cloak], [ng-cloak], [data-ng-cloak], [x-cloak]"):
        if "{{" not in element.text and not is_menu(element) and _text_length(element) > FEW_LETTERS:
            _show(element, hidden, cascade)
    _show_content(page, hidden, cascade)
    _show_waiting(hidden, cascade)
    _unfold(page, hidden, cascade, sheets)
    _remove_covers(page, hidden, cascade)
    return hidden


def _show(element: Element, hidden: Hidden, cascade: Cascade) -> None:
    if names := hidden.pop(element, None):
        element.attrs.pop("hidden", None)
        shown = _SHOWN | {"display": cascade.of(element).get("display-shown", "revert")}
        if "opacity" in names and cascade.of(element).get("position") not in OUT_OF_FLOW:
            names.append("transform")  # What fades in often slides in too.
        cascade.force(element, {name: shown[name] for name in names})


def _unlock(element: Element, cascade: Cascade) -> None:
    values = cascade.of(element)
    if unlocked := {name: free for name, (locks, free) in _LOCKS.items() if values.get(name) in locks}:
        cascade.force(element, unlocked)


def _show_content(page: Page, hidden: Hidden, cascade: Cascade) -> None:
    """Show what hides the main element, or nearly all of the text."""
    if (mains := page.body.select(MAIN)) and all(_is_hidden(main, hidden) for main in mains):
        main = max(mains, key=_text_length)
        for element in (main, *main.ancestors):
            if isinstance(element, Element):
                _show(element, hidden, cascade)
    total = _text_length(page.body) if hidden else 0
    for _ in range(MOST_ROUNDS):
        sizes = {element: _text_length(element) for element in outermost(hidden) if element.closest("body")}
        seen = total - sum(sizes.values())
        content = [one for one in sizes if sizes[one] > 2 * seen and _may_be_content(one, seen)]
        if not content:
            return
        largest = max(content, key=sizes.__getitem__)
        if "width" in hidden[largest]:
            # A drawer that holds the page's text was laid out by a script, so it becomes a plain block.
            for part in (largest, *largest.select(":scope > *, :scope > * > *")):
                _bring_into_flow(part, cascade)
        _show(largest, hidden, cascade)


def _bring_into_flow(element: Element, cascade: Cascade) -> None:
    if cascade.of(element).get("position") in OUT_OF_FLOW:
        cascade.force(element, {"position": "static", "height": "auto", "max-width": "none"})


def _may_be_content(element: Element, seen: int) -> bool:
    if element.matches(DIALOG) or _CONSENT.search(names_of(element)):
        return False
    if element.select_one("h1, article") and seen < 10 * FEW_LETTERS:
        return not is_menu(element)
    return seen < FEW_LETTERS and (seen == 0 or not is_menu(element))


def _show_waiting(hidden: Hidden, cascade: Cascade) -> None:
    """Show what holds its place until it is faded in."""
    for element, names in list(hidden.items()):
        position = cascade.of(element).get("position")
        if element.tag in ("img", "picture") and names == ["opacity"]:
            is_only_picture = element.parent is not None and len(element.parent.select("img")) == 1
            show = position not in OUT_OF_FLOW or is_only_picture
        elif position in OUT_OF_FLOW or element.closest("nav, header, [role=navigation], [role=dialog]"):
            show = False
        elif set(names) <= {"opacity", "visibility"}:
            show = element.attr("aria-hidden") != "true" and not _WAITING.search(names_of(element))
            show = show and (_text_length(element) > 0 or element.select_one("img") is not None)
        else:
            show = False
        if show:
            _show(element, hidden, cascade)


def _unfold(page: Page, hidden: Hidden, cascade: Cascade, sheets: Sequence[Items]) -> None:
    folds = Folds(page, hidden, cascade, sheets)
    for element in list(folds.clipped()):
        cascade.force(element, _UNCLIPPED)
    for element in [one for one in hidden if folds.is_waiting(one) or folds.is_folded(one)]:
        _show(element, hidden, cascade)
        _bring_into_flow(element, cascade)
        element.attrs.pop("inert", None)
        element.attrs.pop("aria-hidden", None)
    for element in page.body.select("[hidden=until-found i]"):
        del element.attrs["hidden"]


def unfold_markup(page: Page) -> None:
    """Unfold what the markup itself hides, for the views that read no stylesheets."""
    cascade = Cascade([], Matcher(page.tree), VISIBILITY_PROPERTIES, "[style*=none i], [style*=hidden i]")
    hidden = hidden_elements(cascade)
    hidden |= {one: ["display"] for one in page.body.select("span.hidden, [hidden=until-found i]")}
    folds = Folds(page, hidden, cascade, [])
    for element in [one for one in hidden if one.attr("hidden") == "until-found" or folds.is_folded(one)]:
        element.attrs["style"] = joined(
            [pair for pair in own_style(element) if pair[0] not in hidden[element]]
        )
        element.remove_class("hidden")
        for name in ("hidden", "inert", "aria-hidden"):
            element.attrs.pop(name, None)


def _remove_covers(page: Page, hidden: Hidden, cascade: Cascade) -> None:
    dialogs = set(page.body.select(DIALOG))
    floating = [
        one for one, values in cascade.values.items() if values.get("position") in (*OUT_OF_FLOW, "sticky")
    ]
    covers = [
        element
        for element in floating
        if _is_stuck_cover(element, cascade.of(element), element in dialogs)
        and not _is_hidden(element, hidden)
        and not cascade.may_change(element, "display", "visibility", "opacity")
    ]
    total = _text_length(page.body) if covers else 0
    notices: list[Element] = []
    for cover in outermost(covers):
        if _text_length(cover) * 2 > total or cover.select_one(_SUBMITS):
            # It is the page, or it can be answered without scripts: it only has to get out of the way.
            parts = [one for one in cover.iter_elements() if cascade.of(one).get("position") == "fixed"]
            for element in (cover, *parts):
                cascade.force(element, {"position": "static", "transform": "none", "height": "auto"})
        else:
            notices.append(_plain_notice(cover, hidden))
            empty_element(cover)
            cascade.force(cover, {"display": "none"})
    page.body.extend([one for one in notices if len(one.text) > SHORTEST_NOTICE])
    if covers:
        for element in page.body.select("body > *, body > * > *, [inert]"):
            if "blur(" in cascade.of(element).get("filter", ""):
                cascade.force(element, {"filter": "none"})
            if ("inert" in element.attrs or element.attr("aria-hidden")) and _text_length(
                element
            ) * 2 > total:
                element.attrs.pop("inert", None)
                element.attrs.pop("aria-hidden", None)
                _unlock(element, cascade)


def _plain_notice(cover: Element, hidden: Hidden) -> Element:
    """What a cover says, and its links, as small print for the end of the page."""
    notice = Element("aside", {"style": _SMALL_PRINT})
    if not _WAITING.search(names_of(cover)):
        notice.append(Text(text_of(cover, lambda one: one in hidden or is_unseen(one))))
        for link in cover.select("a[href]:not([href^='#'], .pared)")[:MOST_COVER_LINKS]:
            if not _is_hidden(link, hidden) and (label := text_of(link)):
                notice.extend([Text(" "), Element("a", {"href": link.attr("href")}, [Text(label)])])
    return notice


def _is_stuck_cover(element: Element, values: dict[str, str], is_dialog: bool) -> bool:
    """Whether it is a loading screen, dialog or consent notice that only a script could take away."""
    if values["position"] == "absolute" and not is_dialog:
        top_level = isinstance(element.parent, Element) and element.parent.tag == "body"
        return top_level and _fills_screen(values) and bool(_WAITING.search(names_of(element)))
    if element.tag in ("html", "body") or element.select_one(MAIN) or element.matches(MAIN):
        return False
    if is_dialog or _CONSENT.search(names_of(element)):
        return True
    if element.select_one("nav") or is_menu(element) or len(element.select("a[href]")) > MOST_COVER_LINKS:
        return False
    if _CONSENT.search(element.text) and element.select_one("button, [role=button], [type=button i], a"):
        return _text_length(element) > SHORTEST_NOTICE and element.select_one("h1, article") is None
    layer = values.get("z-index", "")
    on_top = (layer.isdecimal() and len(layer) > 1) or (_COVER.search(names_of(element)) and layer[:1] != "-")
    return values["position"] == "fixed" and _fills_screen(values) and bool(on_top)


def _fills_screen(values: dict[str, str]) -> bool:
    top, right, bottom, left = (values.get(side) in ("0", "0px") for side in SIDES)
    wide, tall = (values.get(side, "").startswith(("100%", "100v", "100dv")) for side in ("width", "height"))
    return (wide or (left and right)) and (tall or (top and bottom))


def _is_hidden(element: Element, hidden: Hidden) -> bool:
    return element in hidden or any(above in hidden for above in element.ancestors)
