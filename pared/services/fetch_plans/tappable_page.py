"""A copy of a page in which things can be tapped. It is written afresh, with only the page's text."""

import re
from collections.abc import Callable, Iterator
from html import escape
from itertools import islice

from turbohtml import Element, Node, Text

from extractors.dom.page import Page
from extractors.dom.siblings import lineage
from extractors.dom.tokens import ALNUM
from extractors.dom.visibility import BOXES, HEADINGS, HIDDEN, TEXTLESS
from extractors.wrappers import selectors
from extractors.wrappers.finding import is_caption
from extractors.wrappers.scope import Scope, text_before
from extractors.wrappers.text import bare_label, source_text
from pared.services.fetch_plans.controls import ways_of
from pared.services.fetch_plans.table import Tap

_STRUCTURE = "p ul ol li dl dt dd table thead tbody tr td th caption b strong i em pre"
_KEPT = HEADINGS | frozenset(_STRUCTURE.split())
_WIDEST = 2000

type Tapping = Callable[[Node], str | None]


def values_copy(page: Page) -> str:
    """Each text and picture is a button, whose value is its place among the page's nodes."""
    places = {node: at for at, node in enumerate(page.body.descendants)}

    def tapping(node: Node) -> str | None:
        if isinstance(node, Text) and ALNUM.search(node.data):
            lead, tail = (" " * node.data[at].isspace() for at in (0, -1))
            return lead + _button(places[node], node.data) + tail
        if isinstance(node, Element) and node.tag == "img":
            return _button(places[node], f"▨ {(node.attr('alt') or 'picture')[:60]}")
        return None

    return "".join(_written(page, tapping))


def ways_copy(page: Page) -> str:
    """Each link and button is a button, whose value is its place among them."""
    ways = {way.element: _button(at, way.text or "link") + " " for at, way in enumerate(ways_of(page))}
    return "".join(_written(page, lambda node: ways.get(node) if isinstance(node, Element) else None))


def _button(number: int, words: str) -> str:
    return f"<button name=at value={number} id=t{number}>{escape(' '.join(words.split()))}</button>"


def _written(page: Page, tapping: Tapping) -> Iterator[str]:
    hidden = set(page.body.select(HIDDEN))
    waiting: list[Node | str] = [*reversed(page.body.children)]
    while waiting:
        node = waiting.pop()
        if isinstance(node, str):
            yield node
        elif node in hidden:
            continue
        elif (button := tapping(node)) is not None:
            yield button
        elif isinstance(node, Text):
            yield escape(re.sub(r"\s+", " ", node.data))
        elif isinstance(node, Element) and node.tag == "br":
            yield "<br>"
        elif isinstance(node, Element) and node.tag not in TEXTLESS:
            if tag := node.tag if node.tag in _KEPT else "div" if node.tag in BOXES else "":
                span = node.attr("colspan") or ""
                yield f"<{tag} colspan={span}>" if re.fullmatch("[0-9]{1,2}", span) else f"<{tag}>"
                waiting.append(f"</{tag}>")
            waiting += reversed(node.children)


def tap_at(page: Page, number: int) -> Tap | None:
    node = next(islice(page.body.descendants, number, None), None)
    if not isinstance(node, Text | Element):
        return None
    around = lineage(node)
    link = around[0].closest("a[href]")
    address = page.absolute(link.attr("href") or "") if link else ""
    if isinstance(node, Element):
        sources = (node.attr(name) or "" for name in ("data-src", "data-lazy-src", "data-original", "src"))
        source = next((each for each in sources if each and not each.startswith("data:")), "")
        return Tap(link=address, picture=page.absolute(source) if source else "", name="picture")
    texts = list(dict.fromkeys(source_text([each]) for each in (node, *around[:5])))
    wider = [text for text in texts[1:] if len(text) < _WIDEST]
    return Tap(text=texts[0], wider=wider, link=address, name=_name(node, page), is_lone=_is_lone(node, page))


def _is_lone(text: Text, page: Page) -> bool:
    """A list of terms that are links, such as the results of a search, is a list of records all the same."""
    label = text_before((text,))
    if label is None or not is_caption(label) or lineage(label)[0].closest("a, td"):
        return False
    return sum(each == label.data.strip() for each in page.body.stripped_strings) == 1


def _name(text: Text, page: Page) -> str:
    around, before = lineage(text)[:2], text_before((text,))
    names = [
        Scope.of_page(page.tree, page.url).column((text,)),
        bare_label(before.data) if before and is_caption(before) else "",
        "title" if around[0].closest("h1, h2, h3") else "",
        *(each.attr("itemprop") or "" for each in around),
        *(
            re.split("__|[-_](?=[a-z]+$)", name)[-1]
            for each in around
            for name in selectors.classes(each)[:1]
        ),
    ]
    return next((name for name in names if 1 < len(name) < 40), "")
