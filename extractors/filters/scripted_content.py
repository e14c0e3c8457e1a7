"""Content that is in a page's markup, but that only its scripts would put in its place.

This runs before the reader and before scripts are removed.
"""

import re

from turbohtml import Comment, Element, Node, Text

from extractors.dom.page import Page
from extractors.filters.masked_emails import unmask_emails
from extractors.page_traits import FEW_LETTERS, opening_text

_STREAMED = re.compile(r"""\$R([CRS])\("([^"]+)",\s*"([^"]+)\"""")
_CDATA = re.compile(r"^\s*%?\s*<!\[CDATA\[|%?\s*\]\]>\s*$")
_TYPESET = ".MathJax, .MathJax_Display, .MathJax_SVG, .MathJax_SVG_Display, .MathJax_CHTML, .MJXc-display"


def restore_content(page: Page) -> None:
    _place_streamed_pieces(page)
    _show_formulas(page)
    unmask_emails(page)
    _stay_on_page(page)


def _show_formulas(page: Page) -> None:
    """MathJax keeps a formula's source in a script element. MathML is drawn, and TeX shows as its source."""
    for script in page.body.select("script[type^='math/' i]"):
        kind, source = (script.attr("type") or "").lower(), _CDATA.sub("", script.text).strip()
        before = next(
            (one for one in script.previous_siblings if isinstance(one, Element) or one.text.strip()), None
        )
        if isinstance(before, Element) and before.matches(_TYPESET):
            continue
        if isinstance(before, Element) and before.matches(".MathJax_Preview"):
            before.decompose()
        formula = Element("code", None, [Text(source)])
        if "display" in kind:
            formula.attrs["style"] = "display:block;white-space:pre-wrap"
        if kind.startswith("math/mml"):
            holder = Element("span")
            holder.insert_adjacent_html("afterbegin", source)
            holder.remove("script, annotation-xml, :not(math, math *)")
            formula = holder.select_one("math") or formula
        script.replace_with(formula)


def _place_streamed_pieces(page: Page) -> None:
    """React sends what was slow to render hidden at the end, with a call that moves it to its place."""
    if page.body.select_one("template[id]") is None:
        return
    known = {one.attr("id"): one for one in page.body.select("template[id], [hidden][id], [hidden] [id]")}
    for call in _STREAMED.finditer("".join(script.text for script in page.body.select("script"))):
        is_boundary = call[1] != "S"
        place_id, piece_id = (call[2], call[3]) if is_boundary else (call[3], call[2])
        place, piece = known.pop(place_id, None), known.pop(piece_id, None)
        if place is None or piece is None or place.parent is None or piece in place.ancestors:
            continue
        for node in _fallback(place) if is_boundary else ():
            node.extract()
        place.insert_before(*piece)
        place.extract()
        piece.extract()


def _fallback(place: Element) -> list[Node]:
    """What shows until the piece arrives: the nodes up to the comment that ends the boundary."""
    nodes: list[Node] = []
    depth = 0
    for node in place.next_siblings:
        if isinstance(node, Comment):
            depth += node.data.startswith("$") - (node.data == "/$")
            if depth < 0:
                return nodes
        nodes.append(node)
    return []


def _stay_on_page(page: Page) -> None:
    """A page with content of its own does not send away a browser that runs no scripts."""
    refreshes = page.tree.select("noscript meta[http-equiv=refresh i]")
    if refreshes and (
        len(opening_text(page, FEW_LETTERS // 4, without="noscript")) >= FEW_LETTERS // 4
        or page.body.select_one(":is(img, input:not([type=hidden i])):not(noscript *)")
    ):
        for refresh in refreshes:
            refresh.decompose()
