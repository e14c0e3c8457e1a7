"""Inline text that a style sets apart from its sentence: what is struck out, and notes in the margin."""

import re

from turbohtml import Element, Text

from extractors.dom.visibility import BOXES, HIDDEN, INLINE
from extractors.reader.looks import Looks

STRUCK = "s, del, strike"
_FORMER_PRICE = re.compile(
    r"(?<![a-z])(?:(?:old|was|former|previous|compare(?:.?at)?)[-_]*price|price[-_]*(?:old|was|compare)"
    r"|strike.?through|striked|struck|crossed.?out)(?![a-z])",
    re.IGNORECASE,
)
_MAY_BE_STRUCK = "[class*=price i], [class*=strike i], [class*=struck i], [class*=crossed i]"
_NOTES = (
    ":is(span, small, aside):is([class*=sidenote i], [class*=side-note i], [class*=marginnote i],"
    " [class*=margin-note i], [class*=inline-footnote i], [class*=footnote-content i], .footnote, .aside,"
    " .tooltiptext, .tooltip-text, .tooltip-content, [role=note], [role=doc-footnote], [role=tooltip])"
)
_SHORTEST_NOTE = 8
_LONGEST_PRICE = 40


def mark_struck(body: Element, looks: Looks) -> None:
    struck = [
        element
        for element, values in looks.items()
        if "line-through" in (values.get("text-decoration-line") or values.get("text-decoration") or "")
    ]
    struck += [
        element
        for element in body.select(_MAY_BE_STRUCK)
        if _FORMER_PRICE.search(element.attr("class") or "") and len(element.text.strip()) < _LONGEST_PRICE
    ]
    for element in struck:
        if element.text.strip() and not element.closest(f"{STRUCK}, svg") and not element.select_one(STRUCK):
            _strike(element)


def _strike(element: Element) -> None:
    """Where it holds boxes, each text is struck apart, so that lists and tables keep their structure."""
    inner = list(element.iter_elements())
    if not any(one.tag in BOXES for one in inner):
        element.wrap_children(Element("s"))
        return
    for holder in (element, *inner):
        for node in list(holder) if holder.tag in BOXES or holder.tag in INLINE else ():
            if isinstance(node, Text) and node.data.strip():
                node.wrap(Element("s"))


def spell_out_struck(body: Element) -> None:
    """Plain text has no line to draw, so it gets the tildes that Markdown uses."""
    for element in body.select(f":is({STRUCK}):not(:is({STRUCK}) *)"):
        if element.text.strip() and not any(one.tag in BOXES for one in element.iter_elements()):
            element.insert(0, Text("~~"))
            element.append(Text("~~"))


def set_notes_apart(body: Element, looks: Looks) -> None:
    """A note in the middle of a paragraph goes into brackets."""
    floating = [
        element
        for element, values in looks.items()
        if values.get("float", "none") != "none"
        and element.tag in ("span", "small")
        and _is_amid_prose(element)
    ]
    done: set[Element] = set()
    for note in (*body.select(_NOTES), *floating):
        text = note.text.strip()
        if len(text) < _SHORTEST_NOTE or (" " not in text and text.isascii()) or text[0] in "([（":
            continue
        if note in done or not done.isdisjoint(note.ancestors) or not _follows_text(note):
            continue
        if note.select_one(_NOTES) or (note.matches(HIDDEN) and note.attr("role") == "tooltip"):
            continue
        done.add(note)
        note.attrs.clear()
        looks.pop(note, None)
        note.tag = "small"
        note.insert(0, Text("("))
        note.append(Text(")"))
        note.insert_before(Text(" "))


def _is_amid_prose(element: Element) -> bool:
    return element.closest("p") is not None and len(element.text.split()) > 2


def _follows_text(note: Element) -> bool:
    """Whether words come before it in its line."""
    node = note
    while True:
        for before in node.previous_siblings:
            if isinstance(before, Element) and (before.tag in BOXES or before.tag == "br"):
                return False
            if isinstance(before, Element | Text) and before.text.strip():
                return True
        if not isinstance(node.parent, Element) or node.parent.tag not in INLINE:
            return False
        node = node.parent
