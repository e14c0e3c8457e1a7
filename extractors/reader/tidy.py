"""Reduces a pruned tree to the elements and attributes that mean something without styles and scripts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

from turbohtml import Element, Namespace, Node, Text

from extractors.dom.addresses import is_web
from extractors.dom.visibility import BOXES, HEADINGS, INLINE, PREFORMATTED, REPLACED
from extractors.filters.empty_tables import is_data_table
from extractors.reader.drawings import STAND_IN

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
    "img": f"src srcset alt width height {STAND_IN}",
    "video audio source iframe embed object param": "src srcset data name value type title controls",
    "b strong i em u s del ins sub sup code kbd samp var q mark small bdi bdo ruby rt rp br hr picture": "",
    "p div h1 h2 h3 h4 h5 h6 ul dl dt dd pre blockquote figure figcaption summary fieldset legend": "",
    "table caption thead tbody tfoot tr": "",
}
_ATTRIBUTES = {
    tag: {*names.split(), "lang", "dir"} for tags, names in _LISTED.items() for tag in tags.split()
}
ITEM = "data-pared-item"
"""Marks a card or a post, which is set off from the next by a line."""
_OF_OTHERS = frozenset({"lang", "dir"})
_OF_MATH = frozenset(
    {"display", "mathvariant", "stretchy", "fence", "accent", "linethickness", "columnalign"}
)
_RENAMED = {"tt": "code", "strike": "s", "menu": "ul", "dir": "ul"} | dict.fromkeys(PREFORMATTED, "pre")
_NO_CONTENT_NEEDED = frozenset({"td", "th", "hr", "source", "param", "option", "datalist"})
_OTHER_SCHEMES = re.compile(r"\s*(mailto|tel|sms|geo|ftp|magnet):", re.IGNORECASE)
_TRACKING = re.compile(r"(?<=[?&])(utm_\w+|fbclid|gclid)=[^&#]*&?")
_SPACES = re.compile(r"[ \t\r\n\f]{2,}|[\t\r\n\f]")
_LINES = "div, p, h1, h2, h3, h4, h5, h6, ul"
_NOT_TEXT = ", ".join((*REPLACED, "button"))
_TWO_HEADLINES = 40
_MOST_BREAKS = 2
"""Two in a row make a paragraph; more only waste the screen."""
_LONGEST_ANCHOR = 80
_LONGEST_CELL_IN_LINE = 300


class _Shows(IntEnum):
    NOTHING = 0
    BOXES = 1
    LINE = 2
    """Something that is not in a box of its own."""


@dataclass(slots=True)
class _Open:
    node: Element
    tag: str
    children: Iterator[Node]
    is_box: bool
    verbatim: bool
    was_in_line: bool
    shows: _Shows = _Shows.NOTHING


def tidy(root: Element, targets: set[str], origin: str, submit: str) -> None:
    """`targets` are the ids to keep. `origin` is left out of the links that begin with it.

    `submit` names a button that has no words of its own.
    """
    _flatten_layout_tables(root)
    for button in root.select("button:not(form button, [form]), button[type=button i]"):
        button.tag = "span"
        button.insert_before(Text(" "))
        button.insert_after(Text(" "))
    for fold in root.select("details"):
        summary = fold.select_one(":scope > summary")
        if summary is None or not summary.text.strip():
            fold.tag = "div"
    for label in root.select("summary:not(details > *), label:not(form *), legend:not(fieldset > *)"):
        label.tag = "span" if label.tag == "label" else "div"
    _Tidier(targets, origin, submit).run(root)
    for link in root.select("a[href] + a[href]:not(pre *, p *)"):
        _part_headlines(link)
    _drop_needless_structure(root)


def _drop_needless_structure(root: Element) -> None:
    """Pruning leaves bullets with only a list after them, and rules with nothing to part."""
    for item in root.select("ul > li:has(ul)"):
        inner = item.select("ul")[0]
        if item.text.strip() == inner.text.strip() and len(item.select("img")) == len(inner.select("img")):
            item.replace_with(*inner)
    for teaser in root.select("ul > li:has(h2, h3, h4):has(a[href]):not(:has(li h2, li h3, li h4))"):
        teaser.attrs["class"] = "item"
    for itemless in root.select("ul:not(:has(> li))"):
        itemless.tag = "div"
    for rule in root.select("hr"):
        beside = [
            next((node for node in side if isinstance(node, Element) or node.text.strip()), None)
            for side in (rule.previous_siblings, rule.next_siblings)
        ]
        if any(
            node is None or (isinstance(node, Element) and node.matches("hr, h1, .item")) for node in beside
        ):
            rule.replace_with(Text(" "))
    for line_break in root.select("a > br:first-child"):
        if line_break.previous_sibling is None:
            line_break.extract()


def _lays_out(table: Element) -> bool:
    """Without headers, a table is no grid if about half of its rows fill just one cell."""
    if not is_data_table(table):
        return True
    rows = [sum(bool(cell.text.strip()) for cell in row.select(":scope > *")) for row in table.select("tr")]
    return len(table.select("th")) < 2 and rows.count(1) > 0.45 * sum(map(bool, rows))


def _flatten_layout_tables(root: Element) -> None:
    for table in [table for table in root.select("table") if _lays_out(table)]:
        for row in table.select(":scope > * > tr"):
            in_line = len(row.text) < _LONGEST_CELL_IN_LINE
            for cell in row.select(":scope > td, :scope > th"):
                if not cell.text.strip() and cell.select_one(_NOT_TEXT) is None:
                    cell.clear()
                cell.tag = "span" if in_line else "div"
                cell.append(Text(" "))
        for part in (*table.select(":scope > *, :scope > * > tr"), table):
            part.tag = "div"


class _Tidier:
    """Goes through the tree in reading order, and follows the line that a browser would be filling."""

    def __init__(self, targets: set[str], origin: str, submit: str) -> None:
        self._targets, self._submit = targets, submit
        self._origin = f"{origin}/" if origin else ""
        self._in_line = False
        self._spaced = True
        self._breaks = _MOST_BREAKS

    def run(self, root: Element) -> None:
        stack = [_Open(root, root.tag, iter(list(root)), is_box=True, verbatim=False, was_in_line=False)]
        while True:
            top = stack[-1]
            node = next(top.children, None)
            if type(node) is Text:
                top.shows = max(top.shows, self._text(node, top.verbatim))
            elif type(node) is Element:
                if node.tag == "br" or node.namespace is Namespace.MATHML:
                    top.shows = max(top.shows, self._leaf(node, top.verbatim))
                else:
                    stack.append(self._open(node, top.verbatim))
            elif node is not None:
                node.extract()
            elif stack.pop() and stack:
                stack[-1].shows = max(stack[-1].shows, self._close(top))
            else:
                return

    def _start_line(self) -> None:
        self._in_line, self._spaced, self._breaks = False, True, _MOST_BREAKS

    def _fill_line(self, *, spaced: bool = False) -> _Shows:
        self._in_line, self._spaced, self._breaks = True, spaced, 0
        return _Shows.LINE

    def _text(self, node: Text, verbatim: bool) -> _Shows:
        if verbatim:
            self._in_line = not node.data.endswith("\n")
            return _Shows.LINE
        node.data = data = _SPACES.sub(" ", node.data)
        if data.strip("\xa0\u200b\ufeff "):
            return self._fill_line(spaced=data.endswith(" "))
        if self._spaced:
            node.extract()
        self._spaced = self._spaced or data.endswith(" ")
        return _Shows.NOTHING

    def _leaf(self, node: Element, verbatim: bool) -> _Shows:
        if node.tag != "br":
            _tidy_math(node)
            return self._fill_line()
        node.attrs.clear()
        self._in_line, self._spaced, self._breaks = False, True, self._breaks + 1
        if self._breaks > _MOST_BREAKS and not verbatim:
            node.extract()
        return _Shows.LINE if verbatim else _Shows.NOTHING

    def _open(self, node: Element, verbatim: bool) -> _Open:
        tag, was_in_line = _RENAMED.get(node.tag, node.tag), self._in_line
        is_box = tag in BOXES or not (tag in INLINE or tag in _ATTRIBUTES or was_in_line or verbatim)
        if is_box:
            self._start_line()
        return _Open(node, tag, iter(list(node)), is_box, verbatim or tag in ("pre", "textarea"), was_in_line)

    def _close(self, done: _Open) -> _Shows:
        """Keep, rename, unwrap or remove an element, now that what it holds is tidy."""
        node, tag, shows, is_box = done.node, done.tag, done.shows, done.is_box
        is_item = shows and is_box and ITEM in node.attrs
        self._keep_attributes(node, tag, bool(shows))
        if is_item and (tag in ("li", "div") or tag not in _ATTRIBUTES):
            node.attrs["class"] = "item"
        if tag in REPLACED or (tag == "button" and (shows or _name_button(node, self._submit))):
            return self._fill_line()
        if is_box:
            self._start_line()
        if tag in _NO_CONTENT_NEEDED:
            pass
        elif not shows and is_box:
            names = [
                name for each in (node, *node.select("[id]")) if (name := each.attr("id")) in self._targets
            ]
            node.insert_before(*(Element("a", {"id": name}) for name in names))
            node.replace_with(Element("br")) if done.was_in_line else node.extract()
        elif not shows:
            if (name := node.attr("id")) in self._targets:
                node.insert_before(Element("a", {"id": name}))
            node.unwrap()
        elif tag in _ATTRIBUTES and tag != "div" and (tag != "a" or node.attrs):
            node.tag = tag
        elif node.attrs or (is_box and shows is _Shows.LINE):
            node.tag = "div" if is_box else "span"
        else:
            node.unwrap()
        return min(shows, _Shows.BOXES) if is_box else shows

    def _keep_attributes(self, node: Element, tag: str, shows: bool) -> None:
        attributes = node.attrs
        if not attributes:
            return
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
        is_linked_from_afar = shows and tag in HEADINGS and 0 < len(anchor) < _LONGEST_ANCHOR
        if anchor in self._targets or is_linked_from_afar:
            attributes["id"] = anchor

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


def _part_headlines(link: Element) -> None:
    """Long links side by side are a list that only the site's style set one under another."""
    before = link.previous_sibling
    if isinstance(before, Text) and before.data.isspace():
        before = before.previous_sibling
    if not isinstance(before, Element) or before.select_one(_LINES) or link.select_one(_LINES):
        return
    if len(before.text) + len(link.text) > _TWO_HEADLINES:
        # In an item of a list, they are its title and its details.
        link.insert_before(*(Element("br") for _ in range(1 if link.closest("li, .item") else 2)))


def _name_button(button: Element, submit: str) -> bool:
    """Give words to a button that showed only a symbol. False if it would not send its form."""
    if (button.attr("type") or "submit").lower() != "submit":
        return False
    button.append(Text(button.attr("aria-label") or button.attr("title") or submit))
    return True


def _tidy_math(formula: Element) -> None:
    for element in formula.iter_elements(include_self=True):
        for name in [name for name in element.attrs if name not in _OF_MATH]:
            del element.attrs[name]
