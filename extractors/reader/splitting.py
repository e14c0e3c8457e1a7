"""Cuts a long reader page into parts of about a given number of bytes, between blocks."""

from urllib.parse import quote

from turbohtml import Element, Node, Text

from extractors.dom.page import Page
from extractors.dom.visibility import HEADINGS
from extractors.reader.anchors import WITHIN_PAGE, anchor_of
from extractors.reader.frame import link
from pared_i18n.messages import Message

PART = "part-"
_SMALLEST = 1000
_HEADS = ("thead", "caption", "summary")
_DIVISIBLE = frozenset({"div", "ul", "ol", "dl", "blockquote", "table", "tbody", "details"})


def keep_part(page: Page, content: Element) -> tuple[int, int]:
    """Leave in `content` the part that was asked for. Gives its number and the number of parts."""
    if not (page.settings.split and page.settings.proxied):
        return 1, 1
    parts = _deal(content, max(page.settings.split, _SMALLEST))
    asked = page.settings.part.removeprefix(PART)
    number = min(max(int(asked), 1), len(parts)) if asked.isdecimal() else 1
    if len(parts) == 1:
        return 1, 1
    homes = {
        anchor: home
        for home, part in enumerate(parts, 1)
        for piece in part
        if isinstance(piece, Element)
        for element in piece.iter_elements(include_self=True)
        if (anchor := element.attr("id"))
    }
    for piece in (piece for part in parts[: number - 1] for piece in part):
        if isinstance(piece, Element) and isinstance(piece.parent, Element) and piece.parent.tag == "ol":
            start = piece.parent.attr("start") or "1"
            piece.parent.attrs["start"] = (
                str(int(start[:9]) + (piece.tag == "li")) if start.isdecimal() else start
            )
    _take_out([piece for home, part in enumerate(parts, 1) if home != number for piece in part], content)
    for jump in content.select(WITHIN_PAGE):
        if (anchor := anchor_of(jump)) in homes:
            jump.attrs["href"] = f"{address_of(page, homes[anchor])}#{quote(anchor)}"
    return number, len(parts)


def part_links(page: Page, number: int, parts: int) -> list[Element]:
    place = page.settings.say(Message("Part %(number)s of %(parts)s", number=number, parts=parts))
    row = [Element("span", None, [Text(place)])] if parts > 1 else []
    if number > 1:
        row.insert(0, link(page, address_of(page, number - 1), Message("Previous part")))
    if number < parts:
        row.append(link(page, address_of(page, number + 1), Message("Next part")))
    return row


def address_of(page: Page, number: int) -> str:
    return (number > 1 and page.link_to(f"{PART}{number}")) or page.url.partition("#")[0]


def _deal(content: Element, budget: int) -> list[list[Node]]:
    """A heading stays with what follows it, and a table's head is in no part, so that every part has it."""
    parts: list[list[Node]] = [[]]
    used = 0
    after_heading = False
    pending = list(content)[::-1]
    while pending:
        node = pending.pop()
        tag = node.tag if isinstance(node, Element) else ""
        size = len(node.html.encode(errors="replace"))
        if tag in _DIVISIBLE and size > budget / 2:
            pending += list(node)[::-1]
        elif tag not in _HEADS:
            room = budget * 0.8 if tag in HEADINGS else budget
            if used and used + size > room and not after_heading and not _is_blank(node):
                parts.append([])
                used = 0
            parts[-1].append(node)
            used += size
            after_heading = tag in HEADINGS or (after_heading and _is_blank(node))
    return parts


def _is_blank(node: Node) -> bool:
    return isinstance(node, Text) and node.data.isspace()


def _take_out(pieces: list[Node], content: Element) -> None:
    """Remove the pieces, and then each box that has nothing left but its head."""
    while pieces:
        holders = {piece.parent for piece in pieces} - {content}
        for piece in pieces:
            piece.extract()
        pieces = [
            holder
            for holder in holders
            if holder and all(isinstance(node, Element) and node.tag in _HEADS for node in holder)
        ]
