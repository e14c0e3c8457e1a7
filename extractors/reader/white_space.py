"""Puts into the markup the lines that only a style kept apart, and takes line numbers off code."""

import re
from collections.abc import Iterator

from turbohtml import Element, Node, Text

from extractors.dom.text import text_of
from extractors.dom.visibility import BOXES, PREFORMATTED, TEXTLESS
from extractors.reader.looks import Looks

_KEEPS_SPACES = ("pre", "pre-wrap", "break-spaces", "preserve")
_KEEPS_LINES = (*_KEEPS_SPACES, "pre-line", "preserve-breaks")
_OF_CODE = re.compile(r"code|highlight|hljs|language-|mono|terminal|console|source", re.IGNORECASE)
_NUMBERS = (
    "[class*=lineno i], [class*=linenum i], [class*=line-num i], [class*=line_num i], .gutter, .ln, .lnt,"
    " .crayon-nums, .blob-num, .hljs-ln-numbers"
)
_GUTTER_DEPTH = 4
_INDENT = re.compile(r"^[ \t]+|(?<= ) +")


def keep_white_space(body: Element, looks: Looks) -> None:
    modes = {
        element: mode
        for element, values in looks.items()
        if (mode := values.get("white-space-collapse") or values.get("white-space")) and mode != "inherit"
    }
    has_code = body.select_one("pre, code, td") is not None
    # A highlighter's sheet sets its code apart, whether or not that sheet is at hand.
    for code in body.select("code:is([class*=language-], .hljs):only-child:not(pre *)") if has_code else ():
        modes.setdefault(code, "pre")
    for element, mode in modes.items():
        if mode not in _KEEPS_LINES or element.tag in TEXTLESS or element.closest("pre, svg, textarea"):
            continue
        if mode in _KEEPS_SPACES and _is_code(element, mode):
            _make_preformatted(element)
        else:
            for node in list(_texts(element, modes)):
                _break_lines(node, keeps_spaces=mode in _KEEPS_SPACES)
    if has_code or modes:
        _remove_line_numbers(body)


def _is_code(element: Element, mode: str) -> bool:
    if element.tag not in ("code", "samp", "tt", "div", "span", "p", "td"):
        return False
    if "\n" not in element.text.strip() or element.select_one("p, pre, table, ul, h1, h2, h3"):
        return False
    about = f"{element.tag} {element.attr('class')} {element.attr('style')}"
    return mode == "pre" or _OF_CODE.search(about) is not None


def _make_preformatted(element: Element) -> None:
    if element.tag in ("div", "p"):
        element.tag = "pre"
    elif element.tag == "td":
        element.wrap_children(Element("pre"))
    else:
        element.wrap(Element("pre"))


def _texts(element: Element, modes: dict[Element, str]) -> Iterator[Text]:
    """The text nodes that inherit their white space from `element`."""
    waiting = [element]
    while waiting:
        for node in waiting.pop():
            if isinstance(node, Text):
                yield node
            elif isinstance(node, Element) and node not in modes and node.tag not in TEXTLESS | PREFORMATTED:
                waiting.append(node)


def _break_lines(node: Text, *, keeps_spaces: bool) -> None:
    beside = (node.previous_sibling, node.next_sibling)
    if node.data.isspace() and any(isinstance(one, Element) and one.tag in BOXES for one in beside):
        return
    pieces: list[Node] = []
    for number, line in enumerate(node.data.split("\n")):
        if keeps_spaces and (number or line.startswith(("  ", "\t")) or "  " in line.strip()):
            line = _INDENT.sub(lambda found: "\xa0" * len(found[0].expandtabs(4)), line)
        pieces += [Element("br"), Text(line)]
    if len(pieces) > 2 or pieces[1].text != node.data:
        node.replace_with(*pieces[1:])


def _remove_line_numbers(body: Element) -> None:
    """They stand in a column beside the code, in a cell of each row, or at the start of each line."""
    tables: dict[Element | None, None] = {}
    for number in body.select(_NUMBERS):
        text = number.text.strip()
        if text.isdecimal() and number.closest("pre, code"):
            number.extract()
        elif (text.isdecimal() or not text or _counts_up(number)) and number.tag == "td":
            tables[number.closest("table")] = None
        elif _counts_up(number):
            number.extract()
    for code in body.select("pre"):
        for holder in (code, *code.ancestors)[:_GUTTER_DEPTH]:
            before = next((one for one in holder.previous_siblings if isinstance(one, Element)), None)
            if before is not None:
                if before.tag == "td" and _counts_up(before):
                    tables[before.closest("table")] = None
                elif holder.parent and _is_gutter_of(before, code):
                    before.extract()
                break
    for table in filter(None, tables):
        _table_to_code(table)


def _counts_up(element: Element) -> bool:
    if not element.text.lstrip()[:1].isdecimal():
        return False
    words = text_of(element).split()
    if len(words) < 2 or not all(word.isdecimal() and len(word) < 7 for word in words):
        return False
    return [int(word) - place for place, word in enumerate(words)] == [int(words[0])] * len(words)


def _is_gutter_of(numbers: Element, code: Element) -> bool:
    """A program's output may count up too, but hardly once for each line of the code that follows it."""
    return _counts_up(numbers) and len(text_of(numbers).split()) == len(code.text.strip("\n").split("\n"))


def _table_to_code(table: Element) -> None:
    rows = [row.select(":scope > td") for row in table.select(":scope > * > tr")]
    if table.select_one("th, table") or any(len(cells) != 2 for cells in rows):
        return
    if len(rows) == 1 and rows[0][1].select_one("pre"):
        table.replace_with(*rows[0][1])
        return
    lines = [line for _, cell in rows for line in cell.select("div:not(:has(div))") or [cell]]
    text = "\n".join(line.text.strip("\n").replace("\xa0", " ") for line in lines)
    table.replace_with(Element("pre", None, [Text(text)]))
