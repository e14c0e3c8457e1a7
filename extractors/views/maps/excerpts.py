"""Pieces of a page, restyled to be read by themselves on a small screen.

The site's scripts and styles go: both were written for the whole page, and would hide or squeeze a piece.
"""

from html import escape

from turbohtml import Element, Node, Range, Text

from extractors.dom.blocks import Layout
from extractors.dom.page import Page
from extractors.dom.text import text_of
from extractors.dom.visibility import is_textless
from extractors.views.maps.markup import BAR_STYLE
from extractors.views.maps.regions import RegionTree
from pared_i18n.messages import Message

_BODY_STYLE = (
    "body{font:16px/1.45 sans-serif;margin:0 auto;max-width:46em;overflow-wrap:break-word}" + BAR_STYLE
)
_TEXT_STYLE = (
    ".pared-text{padding:4px 10px}h1{font-size:1.5em}h2{font-size:1.25em}h1,h2,h3{line-height:1.2}"
    "img,video,iframe,embed,object,input,select,textarea{max-width:100%;box-sizing:border-box}"
    "img,video{height:auto}img:not([width]){max-height:70vh}img[src*='.svg']:not([width]){max-height:64px}"
    "ul,ol,dd,figure,blockquote{margin-inline:0;padding-inline:1.1em 0}li li{margin-inline-start:-.4em}"
    "pre,table{display:block;overflow-x:auto}td,th{padding:3px;vertical-align:top}"
)
_MEANINGFUL = """action alt checked cite colspan controls coords data datetime dir disabled enctype for form
formaction formmethod height href hreflang id label lang list max maxlength media method min
multiple name open pattern placeholder poster readonly referrerpolicy rel required reversed
rowspan sandbox selected shape sizes src srcdoc srcset start step title type usemap value
width accept accept-charset allow allowfullscreen aria-label autocomplete crossorigin
loading"""
_KEPT = frozenset(_MEANINGFUL.split())
_SIZED = frozenset({"img", "video", "iframe", "embed", "object", "source"})
_DEAD = "script, style, link, template, canvas, meta, noembed, noframes"
_TABLE = ("table", "thead", "tbody", "tfoot", "tr", "td", "th", "caption")
_HOLDS_FLOW = frozenset({"body", "td", "th", "li", "dd", "dt", "caption"})
_GONE, _NOTICE = "data-pared-hidden", "data-pared-notice"


def note_hidden(hidden: set[Element], notices: set[Element]) -> None:
    """Mark these elements with attributes, so that copies of them can be recognised too."""
    for element in hidden:
        element.attrs[_GONE] = ""
    for element in notices:
        element.attrs[_NOTICE] = ""


def boundary(parts: RegionTree, number: int) -> Node:
    """The outermost node that begins with an atom."""
    node = parts.atoms[number].nodes[0]
    before = parts.atoms[number - 1].nodes[-1] if number else None
    shared = set(before.ancestors) if before is not None else set()
    while isinstance(node.parent, Element) and node.parent.tag != "body" and node.parent not in shared:
        node = node.parent
    return node


def put_before(parts: RegionTree, number: int, marker: Element) -> None:
    """Put an inline `marker` ahead of an atom, as far out as a parser would leave it where it is."""
    node, outermost = parts.atoms[number].nodes[0], boundary(parts, number)
    while node != outermost and isinstance(node.parent, Element) and node.parent.tag not in _HOLDS_FLOW:
        node = node.parent
    link = node.parent.closest("a, button") if isinstance(node.parent, Element) else None
    (node if link is None else link).insert_before(marker)


def excerpt(page: Page, parts: RegionTree, start: int, end: int) -> Element:
    """A copy of the atoms of a range and all between them, inside what held them."""
    span = Range(page.body)
    span.select_node_contents(page.body)
    if start:
        span.set_start_before(boundary(parts, start))
    if end < len(parts.atoms):
        span.set_end_before(boundary(parts, end))
    nodes: list[Node] = list(span.clone_contents().children)
    holder: Node | None = span.common_ancestor_container
    while isinstance(holder, Element) and holder.tag != "body":
        shell = Element(
            holder.tag, {name: holder.attr(name) or "" for name in holder.attrs if name in _KEPT}, nodes
        )
        if holder.tag == "form":
            own = {one.html for one in shell.select("input[type=hidden i]")}
            for field in holder.select("input[type=hidden i]"):
                shell.insert_adjacent_html("beforeend", "" if field.html in own else field.html)
        nodes, holder = [shell], holder.parent
    return Element("div", None, nodes)


def hidden_text(piece: Element) -> int:
    """How many bytes of text the page hides in it."""
    outermost = piece.select(f"[{_GONE}]:not([{_GONE}] *, script, style)")
    return sum(len(text_of(element, is_textless).encode(errors="replace")) for element in outermost)


def make_plain(page: Page, piece: Element, *, with_hidden: bool = False) -> Element:
    piece.remove(_DEAD)
    if not with_hidden:
        for element in piece.select(f"[{_GONE}]:not([{_GONE}] *, input, select, textarea, option)"):
            sent = (
                element.select("input[name], select[name], textarea[name]") if element.closest("form") else []
            )
            element.replace_with(
                Element("span", {"hidden": ""}, [one.extract() for one in sent]) if sent else Text(" ")
            )
    for notice in piece.select(f"[{_NOTICE}]:not([{_NOTICE}] *)"):
        summary = Element("summary", None, [Text(page.settings.say(Message("Notice")))])
        notice.wrap(Element("details", None, [summary]))
    for drawing in piece.select("svg:not(svg *)"):
        drawing.replace_with(Text(" ".join(one.text for one in drawing.select("text"))))
    _name_controls(piece, page.settings.say(Message("Send")))
    for gap in Layout(piece).gaps:
        gap.insert_before(Text(" "))
    layouts = [table for table in piece.select("table") if _is_layout(table)]
    for element in piece.iter_elements():
        is_hidden = "hidden" in element.attrs and not with_hidden and element.closest("form") is not None
        for name in list(element.attrs):
            if name not in _KEPT or (name in ("width", "height") and element.tag not in _SIZED):
                del element.attrs[name]
        if is_hidden:
            element.attrs["hidden"] = ""
        if element.tag == "dialog":
            element.attrs["open"], element.attrs["style"] = "", "position:static"
    for table in layouts:
        for cell in [
            table,
            *(one for one in table.select(",".join(_TABLE)) if one.closest("table") == table),
        ]:
            cell.attrs["style"] = "display:block;padding:0"
    for form in piece.select("form:not([action]), form[action='']"):
        form.attrs["action"] = page.url
    piece.attrs["class"] = "pared-text"
    return piece


def _name_controls(piece: Element, send: str) -> None:
    """A link that was only an icon needs words, and a button that was only for scripts can go."""
    for control in piece.select(":is(a[href], button):not(:has(img))"):
        if not control.text.strip():
            name = control.attr("aria-label") or control.attr("title")
            if control.tag == "button" and control.closest("form") is None:
                control.extract()
            elif name or control.tag == "button":
                control.append(Text(f" {name or send} "))


def _is_layout(table: Element) -> bool:
    if table.attr("role") == "presentation" or table.select_one("table, form, h1, h2, h3") is not None:
        return True
    return table.select_one("th") is None and any(len(cell.text) > 400 for cell in table.select("td"))


def refill(page: Page, nodes: list[Node | str], style: str = "") -> None:
    """Replace all that the page has with `nodes`, of which strings are markup."""
    title = page.title[:200]
    page.tree.remove("head > :not(meta[http-equiv=content-security-policy i], meta[name=referrer i])")
    page.head.insert_adjacent_html(
        "beforeend",
        f'<title>{escape(title)}</title><meta name="viewport" content="width=device-width">'
        f'<link rel="icon" href="data:,">'
        f'<style id="pared">{_BODY_STYLE}{_TEXT_STYLE * bool(nodes)}{style}</style>',
    )
    page.body.clear()
    for element in page.tree.select("html, body"):
        for name in set(element.attrs) - {"lang", "dir"}:
            del element.attrs[name]
    for node in nodes:
        if isinstance(node, str):
            page.body.insert_adjacent_html("beforeend", node)
        else:
            page.body.append(node)
