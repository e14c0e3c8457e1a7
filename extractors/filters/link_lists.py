"""The link-list remover: boxes that are nearly all links move to a page of their own, one tap away."""

from turbohtml import Element, Text

from extractors.dom.blocks import Box, Layout
from extractors.dom.page import Page
from extractors.dom.siblings import has
from extractors.dom.visibility import HEADINGS
from extractors.filters.empty_tables import is_data_table
from extractors.filters.placeholders import original_of
from extractors.settings import View
from pared_i18n.messages import Message

MENU = "menu"
"""The part of a page that holds what was taken out of it."""

_LEAST_LINKS = 4
_LINKED_SHARE = 0.7
_HEADLINE = 30
"""Links that are longer than this, on average, are what a front page is read for."""
_LITTLE_TEXT = 200
_NEVER_A_LIST = HEADINGS | {"pre", "tr", "tbody", "thead", "tfoot"}
_NEEDED = "h1, pre, a[rel~=next i], [class*=pagina i], [class*=pager i]"


def link_lists(layout: Layout) -> list[Box]:
    """The outermost boxes that are lists of links, in document order."""
    found: list[Box] = []
    judged = 0
    for box in layout.boxes[1:]:
        if box.start < judged or not layout.linked(box):
            continue
        if box.tag == "table" and is_data_table(box.element):
            judged = box.end
        elif _is_list(layout, box):
            found.append(box)
            judged = box.end
    return found


def _is_list(layout: Layout, box: Box) -> bool:
    if box.tag in _NEVER_A_LIST or box.controls or layout.linked(box) < _LINKED_SHARE * layout.size(box):
        return False
    if any(block.size - block.linked > _LITTLE_TEXT // 2 for block in layout.blocks[box.start : box.end]):
        return False
    element = box.element
    if len(element.select("a[href]")) < _LEAST_LINKS or has(element, _NEEDED):
        return False
    return not any(map(is_data_table, element.select("table")))


def remove_link_lists(page: Page) -> None:
    layout = Layout(page.body)
    lists = _dispensable(layout, link_lists(layout))
    if not lists:
        return
    if page.settings.part == MENU:
        # On their own they need none of the site's styles and scripts, which would fold them away.
        page.body.clear()
        page.body.extend(box.element.extract() for box in lists)
        page.tree.remove("script, style, link[rel~=stylesheet i]")
        for element in page.body.select("[hidden], [style]"):
            element.attrs.pop("hidden", None)
            element.attrs.pop("style", None)
        return
    for box in lists:
        box.element.clear()  # The box stays: it may be a cell, or all that parts two words.
    if page.settings.view is View.PAGE:
        target = page.link_to(MENU) or original_of(page)
        style = "display:block;padding:12px;text-align:center"
        words = Text(page.settings.say(Message("Menu")))
        page.body.insert(0, Element("a", {"class": "pared", "href": target, "style": style}, [words]))


def _dispensable(layout: Layout, lists: list[Box]) -> list[Box]:
    """On a page that is mostly links the headlines stay, or failing them the longest list."""
    whole = layout.size(layout.boxes[0])
    if sum(map(layout.size, lists)) > whole / 2:
        lists = [box for box in lists if layout.linked(box) < _HEADLINE * len(box.element.select("a[href]"))]
    if lists and whole - sum(map(layout.size, lists)) < min(_LITTLE_TEXT, whole / 4):
        lists.remove(max(lists, key=layout.size))
    return lists
