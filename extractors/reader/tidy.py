"""Reduces a pruned tree to the elements and attributes that mean something without the site's style and scripts.

Only what is listed here stays, so the result can run nothing and, pictures and players apart, loads nothing.
"""

import re
from urllib.parse import unquote

from turbohtml import Element, Namespace, Text

from extractors.blocks import BOXES, HEADINGS, INLINE, PREFORMATTED
from extractors.tables import is_data_table
from extractors.tags.links import is_web

_FIELD = "name value type form required disabled readonly placeholder autocomplete aria-label id"
_SENDING = "formaction formmethod formenctype formnovalidate"
_LISTED = {
    "a": "href",
    "abbr": "title",
    "ol": "start type reversed",
    "li": "value",
    "td th": "colspan rowspan",
    "details": "open",
    "form": "action method enctype accept-charset novalidate id",
    "input": f"{_FIELD} {_SENDING} checked min max step maxlength pattern inputmode accept multiple list alt",
    "button": f"{_FIELD} {_SENDING}",
    "select textarea": f"{_FIELD} multiple maxlength",
    "option optgroup": "value label selected disabled",
    "datalist": "id",
    "label": "for",
    "img": "src srcset alt width height",
    "video audio source iframe embed object param": "src srcset data name value type title controls",
    "b strong i em u s del ins sub sup code kbd samp var q mark small bdi bdo ruby rt rp br hr picture": "",
    "p div h1 h2 h3 h4 h5 h6 ul dl dt dd pre blockquote figure figcaption summary fieldset legend": "",
    "table caption thead tbody tfoot tr": "",
}
_ATTRIBUTES = {
    tag: {*names.split(), "lang", "dir"} for tags, names in _LISTED.items() for tag in tags.split()
}
_OF_OTHERS = frozenset({"lang", "dir"})
_OF_MATH = frozenset(
    {"display", "mathvariant", "stretchy", "fence", "accent", "linethickness", "columnalign"}
)
_RENAMED = {"tt": "code", "strike": "s", "menu": "ul", "dir": "ul"} | dict.fromkeys(PREFORMATTED, "pre")
_SELF_SUFFICIENT = frozenset(
    {"img", "video", "audio", "iframe", "embed", "object", "input", "select", "textarea"}
)
_NO_CONTENT_NEEDED = frozenset({"td", "th", "br", "hr", "source", "param", "option", "datalist"})
_OTHER_SCHEMES = re.compile(r"\s*(mailto|tel|sms|geo|ftp|magnet):", re.IGNORECASE)
_TRACKING = re.compile(r"(?<=[?&])(utm_\w+|fbclid|gclid)=[^&#]*&?")
_SPACES = re.compile(r"[ \t\r\n\f]{2,}|[\t\r\n\f]")
_LONGEST_ANCHOR = 80
_LONGEST_CELL_IN_LINE = 300


def tidy(root: Element, origin: str) -> None:
    """`origin` is left out of the links that begin with it."""
    _flatten_layout_tables(root)
    for button in root.select("button:not(form button, [form])"):
        button.tag = "div"
    targets = {unquote(link.attr("href") or "").partition("#")[2] for link in root.select("a[href*='#']")}
    _Tidier(targets - {""}, origin).children_of(root, verbatim=False)


def _flatten_layout_tables(root: Element) -> None:
    for table in [table for table in root.select("table") if not is_data_table(table)]:
        for row in table.select(":scope > * > tr"):
            in_line = len(row.text) < _LONGEST_CELL_IN_LINE
            for cell in row.select(":scope > td, :scope > th"):
                cell.tag = "span" if in_line else "div"
                cell.append(Text(" "))
        for part in (*table.select(":scope > *, :scope > * > tr"), table):
            part.tag = "div"


class _Tidier:
    def __init__(self, targets: set[str], origin: str) -> None:
        self._targets = targets
        self._origin = f"{origin}/" if origin else None

    def children_of(self, parent: Element, *, verbatim: bool) -> tuple[bool, bool]:
        """Tidy what is in `parent`. Tells whether it shows anything, and whether any of that is inline."""
        shows = inline = False
        in_line = False  # Whether the line so far has something on it.
        spaced = parent.tag in BOXES
        for node in list(parent):
            if type(node) is Text:
                data = node.data if verbatim else _SPACES.sub(" ", node.data)
                if data.strip("\xa0\u200b\ufeff \n"):
                    shows = inline = in_line = True
                elif not verbatim and spaced:
                    node.extract()
                    continue
                node.data, spaced = data, data.endswith(" ")
                continue
            if type(node) is not Element:
                node.extract()
                continue
            tag = node.tag
            if node.namespace is Namespace.MATHML:
                _tidy_math(node)
                shows = inline = in_line = True
                spaced = False
                continue
            is_box = tag in BOXES or (tag not in INLINE and tag not in _ATTRIBUTES and not in_line)
            exact = verbatim or tag in PREFORMATTED or tag == "textarea"
            filled, has_inline = self.children_of(node, verbatim=exact)
            filled = filled or tag in _SELF_SUFFICIENT or (tag == "button" and _name_button(node))
            self._settle(node, is_box, filled, has_inline, in_line=in_line, verbatim=verbatim)
            shows |= filled
            if is_box or tag == "br":
                in_line, spaced = False, True
            elif filled:
                inline |= has_inline or tag in _SELF_SUFFICIENT
                in_line, spaced = True, False
        return shows, inline

    def _settle(
        self, node: Element, is_box: bool, filled: bool, has_inline: bool, *, in_line: bool, verbatim: bool
    ) -> None:
        """Keep, rename, unwrap or remove an element whose children have been tidied."""
        tag = _RENAMED.get(node.tag, node.tag)
        anchored = self._keep_attributes(node, tag, filled)
        if tag == "br" and not (in_line or verbatim) and not _follows_one_break(node):
            node.extract()
        elif tag in _NO_CONTENT_NEEDED:
            return
        elif not filled:
            anchors = [
                Element("a", {"id": a.attr("id")}) for a in (node, *node.select("[id]")) if a.attr("id")
            ]
            space = [Element("br")] if is_box and (in_line or verbatim) else [Text(node.text)] * (not is_box)
            node.replace_with(*anchors, *space) if anchors or space else node.extract()
        elif tag in _ATTRIBUTES and tag != "div" and (tag != "a" or node.attrs):
            node.tag = tag
        elif anchored or node.attrs or (is_box and has_inline):
            node.tag = "div" if is_box else "span"
        else:
            node.unwrap()

    def _keep_attributes(self, node: Element, tag: str, filled: bool) -> bool:
        """Tells whether a link may lead to the element."""
        attributes = node.attrs
        if not attributes:
            return False
        anchor = node.attr("id") or ""
        if tag == "a" and anchor not in self._targets:
            anchor = node.attr("name") or ""
        allowed = _ATTRIBUTES.get(tag, _OF_OTHERS)
        for name in [name for name in attributes if name not in allowed]:
            del attributes[name]
        if tag == "a" and (target := node.attr("href")) is not None:
            if target.strip() != "#" and (is_web(target) or _OTHER_SCHEMES.match(target)):
                attributes["href"] = self._shorten(target.strip())
            else:
                del attributes["href"]
        # Other pages link to headings too.
        anchored = anchor in self._targets or (
            filled and tag in HEADINGS and 0 < len(anchor) < _LONGEST_ANCHOR
        )
        if anchored:
            attributes["id"] = anchor
        return anchored

    def _shorten(self, url: str) -> str:
        if "?" in url and (shorter := _TRACKING.sub("", url)) != url:
            url = re.sub(r"[?&](?=#|$)", "", shorter) or url
        if (
            self._origin
            and url.startswith(self._origin)
            and not url.startswith(("/", "\\"), len(self._origin))
        ):
            return url[len(self._origin) - 1 :]
        return url


def _follows_one_break(line_break: Element) -> bool:
    """Two breaks in a row make a paragraph; more only waste the screen."""
    before = line_break.previous_sibling
    if not (isinstance(before, Element) and before.tag == "br"):
        return False
    earlier = before.previous_sibling
    return not (isinstance(earlier, Element) and earlier.tag == "br")


def _name_button(button: Element) -> bool:
    """Give words to a button that showed only a symbol. False if it would send nothing."""
    if (button.attr("type") or "submit").lower() != "submit":
        return False
    button.append(Text(button.attr("aria-label") or button.attr("title") or "Submit"))
    return True


def _tidy_math(formula: Element) -> None:
    for element in formula.iter_elements(include_self=True):
        for name in [name for name in element.attrs if name not in _OF_MATH]:
            del element.attrs[name]
