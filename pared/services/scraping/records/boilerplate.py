"""Telling records from the rest of a page: its margins, and adverts, pagers and headings among them."""

import re

from turbohtml import Element, Node

from extractors.dom.page import Page, parse_tree
from extractors.dom.pagination.words import is_pager
from extractors.dom.siblings import Item, cells_of, has, parts_of, similarity, strings_of
from extractors.dom.text import text_of
from extractors.dom.tokens import split_identifier
from extractors.dom.visibility import HIDDEN
from pared.services.scraping.records.result_counts import is_remark

_ADVERT = re.compile(
    r"\W*(?:our )?(?:sponsor(?:s|ed)?(?: links?)?|advert(?:isement)?s?|ads?|anzeige|реклама)\W*", re.I
)
_HEADER = re.compile(r"(?<![a-z])(?:t?head|header|heading)s?(?![a-z])", re.I)
_EDGE = 3
_NEVER_SHOWN = (
    f"{HIDDEN}, script, style, template, svg, iframe, noembed, noframes, option, datalist, [type=hidden i]"
)
_AROUND = (
    "nav, [role=navigation], [role=banner], [role=contentinfo], [role=menu], [role=dialog], body > footer"
)
SEPARATORS = frozenset({"tr", "hr", "p", "table", "blockquote"})
_MARGIN_TAGS = ("aside", "footer", "header", "fieldset", "menu")
_MARGIN = re.compile(
    r"(?<![a-z])(?:nav|navbar|navigation|menu|submenu|footer|sidebar|aside|breadcrumbs?|pagination"
    r"|pager|paginator|paging|facets?|filters?|related|sponsors?|sponsored|banner|cookie|social"
    r"|toolbar|tabs|dropdown|minicart|slider|slides|carousel|ticker|help)(?![a-z])"
)


def visible_body(page: Page) -> Element:
    """A copy of the body, without what is never shown."""
    return Page(parse_tree(page.markup, page.charset, positions=True), page.url).body.remove(_NEVER_SHOWN)


def is_advert(text: str) -> bool:
    """Whether it is the label of one."""
    return bool(_ADVERT.fullmatch(text[:99]))


def is_margin(element: Element, *, by_tag: bool = True) -> bool:
    """Whether its tag or name says that it lies beside the page's content."""
    if (by_tag and element.tag in _MARGIN_TAGS) or element.matches(_AROUND):
        return True
    names = f"{element.attr('id', '')} {element.attr('class', '')}".split()
    return any(
        _MARGIN.search(split_identifier(name).lower()) and not name.startswith(("has", "with", "no-", "is-"))
        for name in names
    )


def without_boilerplate(items: list[Item], parts: frozenset[str]) -> list[Item]:
    """Drop adverts, and the counts and pagers at either end. `parts` are what the records are made of."""
    items = [item for item in items if len(item) > 1 or not is_advert(item[0].text)]
    # Records may themselves read like remarks ("3 items"); then those in the middle do too.
    like_remarks = len(items) > 4 and all(is_remark(text_of(item)) for item in items[2:-2][:3])

    def is_boilerplate(nodes: Item) -> bool:
        text = text_of(nodes)
        if any(has(node, "a, button, input") for node in nodes) and is_pager(text):
            return True
        is_record = len(parts) > 1 and similarity(parts_of(nodes[0]), parts) > 0.6
        is_record = is_record and len(list(strings_of(nodes[0]))) > 1
        return not (like_remarks or is_record) and is_remark(text)

    while (
        items and len(items[-1]) > 1 and isinstance(items[-1][-1], Element) and is_boilerplate(items[-1][-1:])
    ):
        items[-1].pop()
    inner = range(_EDGE, len(items) - _EDGE)
    return [item for place, item in enumerate(items) if place in inner or not is_boilerplate(item)]


def has_headings(row: Node) -> bool:
    """Whether its own table names its columns with `<th>`."""
    table = row.closest("table") if isinstance(row, Element) else None
    cell = table and table.select_one("th + th")
    return cell is not None and cell.closest("table") is table


def heading_of(items: list[Item]) -> str:
    """The text of a first item that names the columns: it is called so, or alone is bold or lacks digits."""
    row, rest = items[0][0] if items else None, [item[0] for item in items[1:6]]
    if not isinstance(row, Element) or not rest:
        return ""
    if _is_called_header(row):
        return "" if _is_called_header(rest[-1]) else text_of([row])
    if row.tag != "tr" or re.search(r"\d", row.text) or has_headings(row):
        return ""
    over_numbers = any(all(_has_digit(each, column) for each in rest) for column in range(len(cells_of(row))))
    is_heading = (_is_bold(row) and not any(map(_is_bold, rest))) or (len(rest) > 1 and over_numbers)
    return text_of([row]) if is_heading else ""


def _is_called_header(node: Node) -> bool:
    return isinstance(node, Element) and bool(_HEADER.search(node.attr("class") or ""))


def _is_bold(row: Node) -> bool:
    bold = "".join(text for each in row.select("b, strong") for text in each.stripped_strings)
    return len(cells_of(row)) > 1 and bold == "".join(row.stripped_strings)


def _has_digit(row: Node, column: int) -> bool:
    return any(re.search(r"\d", cell.text) for cell in cells_of(row)[column : column + 1])
