"""What stands among records, marked up like them, and is not one."""

import re

from turbohtml import Element, Node

from harvest.pager_words import is_pager
from harvest.records import siblings
from harvest.records.siblings import Item, has, likeness, parts_of, strings_of, usual_parts
from harvest.records.stated import is_remark
from harvest.records.text import text_of

_ADVERT = re.compile(
    r"\W*(?:our )?(?:sponsor(?:s|ed)?(?: links?)?|advert(?:isement)?s?|ads?|anzeige|реклама)\W*", re.I
)


def without_furniture(
    items: list[Item], lone: bool = False, parts: frozenset[str] | None = None
) -> list[Item]:
    """Drop adverts, counts, pagers and column names. `parts` are those of the site's records, if known."""
    items = [
        item
        for item in items
        if len(text := item[0].text) > 60 or len(item) > 1 or not _ADVERT.fullmatch(text)
    ]
    usual = parts if parts is not None else usual_parts([item[0] for item in items])
    # Records may themselves read like remarks ("3 items"); then those in the middle do too.
    trusted = len(items) > 4 and not lone and all(is_remark(text_of(item)) for item in items[2:-2][:3])

    def is_furniture(item: Item) -> bool:
        text = text_of(item)
        if any(has(node, "a, button, input") for node in item) and is_pager(text):
            return True
        is_record = (
            len(usual) > 1 and likeness(parts_of(item[0]), usual) > 0.6 and len(list(strings_of(item[0]))) > 1
        )
        return not text or (not trusted and not is_record and is_remark(text))

    edges = {*range(len(items))[:3], *range(len(items))[-3:]}
    items = [item for place, item in enumerate(items) if place not in edges or not is_furniture(item)]
    return [item for item in items if not _names_columns(item, items)] if len(items) > 0 else items


def _names_columns(item: Item, items: list[Item]) -> bool:
    """Whether it is a first row of bold or digit-free cells above rows that are not, or a copy of one."""
    row, top = item[0], items[0][0]
    if (
        not isinstance(row, Element)
        or row.tag not in ("tr", "div", "li")
        or (row is not top and row.text != top.text)
    ):
        return False
    if re.search(r"(?<![a-z])(?:t?head|header|heading)s?(?![a-z])", row.attr("class") or "", re.I):
        return row.attr("class") != getattr(items[-1][0], "attr", str)("class")
    if row.tag != "tr" or re.search(r"\d", row.text) or row.closest("table:has(th + th)"):
        return False
    rest = [each[0] for each in items[1:6]]
    return (_is_bold(row) and not any(map(_is_bold, rest))) or (
        len(rest) > 1 and any(all(_has_digit(each, column) for each in rest) for column in range(len(row)))
    )


def _is_bold(row: Node) -> bool:
    bold = "".join(text for each in row.select("b, strong") for text in each.stripped_strings)
    return len(row.select("td")) > 1 and bold == "".join(row.stripped_strings)


def _has_digit(row: Node, column: int) -> bool:
    return any(re.search(r"\d", cell.text) for cell in siblings.cells_of(row)[column : column + 1])
