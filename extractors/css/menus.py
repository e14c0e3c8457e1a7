"""The links of menus that only a script could open are gathered in a `<details>` menu."""

import re

from turbohtml import Element, Text

from extractors.css.hidden import Hidden, outermost
from extractors.dom.addresses import ORIGINAL
from extractors.dom.page import Page
from pared_i18n.messages import Message

MOST_LINKS, LONGEST_LABEL = 40, 60
NAVIGATION = "nav, [role=navigation], [role=menu], [role=menubar]"
_MENU = re.compile(r"nav(?!y|al)|menu|drawer|off-?canvas|sidebar|dropdown", re.IGNORECASE)
STYLE = (
    "#pared-menu,#pared-menu *{all:revert}#pared-menu{position:fixed;right:0;bottom:0;z-index:2147483647;"
    "max-width:90vw;max-height:80vh;overflow:auto;background:#fff;color:#000;border:1px solid;"
    "font:16px/2.5 sans-serif}#pared-menu>*{padding:0 1em}#pared-menu a{display:block}"
)


def names_of(element: Element) -> str:
    return f"{element.attr('id', '')} {element.attr('class', '')} {element.attr('aria-label', '')}"


def is_menu(element: Element) -> bool:
    return element.matches(NAVIGATION) or (
        _MENU.search(names_of(element)) is not None and element.select_one("main, article, h1") is None
    )


def unreachable_links(page: Page, hidden: Hidden) -> dict[str, str]:
    """The address and label of each link that only hidden menus have. A huge menu gives its upper levels."""
    out_of_sight: set[Element] = set()
    in_menus: set[Element] = set()
    for element in outermost(hidden):
        links = element.select("a[href]") + [element] * element.matches("a[href]")
        out_of_sight.update(links)
        is_navigation = is_menu(element) or element.closest(f"header, {NAVIGATION}")
        in_menus.update(links if is_navigation else element.select(f":is({NAVIGATION}) a[href]"))
    if not in_menus:
        return {}
    links = page.body.select("a[href]:not(.pared)")
    known = {link.attr("href") for link in links if link not in out_of_sight} | {"", "#"}
    found = {}
    for link in links:
        if link in in_menus and (target := link.attr("href") or "") not in known and (label := _label(link)):
            known.add(target)
            found[target] = (sum(1 for _ in link.ancestors), label)
    upper = set(sorted(found, key=lambda target: found[target][0])[: MOST_LINKS + 1])
    return {
        target: label for target, (_, label) in found.items() if target in upper or not page.settings.proxied
    }


def _label(link: Element) -> str:
    return (" ".join(" ".join(link.stripped_strings).split()) or link.attr("aria-label") or "")[
        :LONGEST_LABEL
    ]


def add_menu(page: Page, links: dict[str, str]) -> None:
    if not links or page.body.tag != "body":
        return
    if len(links) > MOST_LINKS and (rest := page.link_to(ORIGINAL)):
        links = links | {rest: page.settings.say(Message("More, on the original page"))}
    entries = [Element("a", {"href": target}, [Text(label)]) for target, label in links.items()]
    summary = Element("summary", None, [Text(page.settings.say(Message("Menu")))])
    page.body.append(Element("details", {"id": "pared-menu"}, [summary, *entries]))
    page.head.append(Element("style", None, [Text(STYLE)]))
