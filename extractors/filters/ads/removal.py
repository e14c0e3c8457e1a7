"""Taking ads and trackers out of the tree."""

import re
from functools import cache, lru_cache
from typing import cast

from turbohtml import Element, SelectorSyntaxError

from extractors.dom.page import Page
from extractors.filters.ads.blocker import Blocker
from extractors.filters.ads.stand_ins import stand_in_for
from extractors.filters.scripted import SCRIPTS, has_handlers, withdraw

_KINDS = {
    "script": "script",
    "img": "image",
    "iframe": "subdocument",
    "embed": "object",
    "link": "stylesheet",
}
_IN_ADVANCE = (
    "link:is([rel~=preconnect i], [rel~=dns-prefetch i], [rel=prefetch i], [rel=prerender i])"
    ":not([rel~=stylesheet i]), script[type=speculationrules i]"
)
"""Handshakes and downloads for what the user may never open."""
_REQUESTING = ":is(script, img, iframe, embed)[src], link[href]:is([rel~=preload i], [rel~=stylesheet i])"
_LOADING = "script, img, source, iframe, embed, video, audio"
_FIRST_ATTRIBUTE = re.compile(r'[\w.#-]*\[([\w-]+)(?:[~|^$*]?="([^"\\]*)")?\][^,]*')


def remove_ads(page: Page, blocker: Blocker) -> None:
    unwanted = page.tree.select(_IN_ADVANCE)
    awaited: list[Element] = []
    for element in page.tree.select(_REQUESTING):
        url = page.absolute(element.attr("src") or element.attr("href") or "")
        if blocker.blocks(url, page.url, element.attr("as") or _KINDS[element.tag]):
            (awaited if element.tag == "script" and stand_in_for(url) else unwanted).append(element)
    for element in _hidden_by_rules(page, blocker):
        unwanted += [*element.select(_LOADING), element]
    # A tracker that has a stand-in is left to fail, if anything else on the page could wait for it.
    others = set(page.tree.select(SCRIPTS)).difference(unwanted, awaited)
    withdraw(page, unwanted if others or has_handlers(page) else unwanted + awaited)


def _hidden_by_rules(page: Page, blocker: Blocker) -> list[Element]:
    @cache
    def values(attribute: str) -> list[str]:
        return cast("list[str]", page.tree.xpath(f"//@{attribute}"))

    @cache
    def joined(attribute: str) -> str:
        return "\n".join(values(attribute))

    def could_match(selector: str) -> bool:
        """Lists hold hundreds of attribute selectors for every page; this rules out nearly all cheaply."""
        attribute, value = _first_attribute(selector)
        return not attribute or (bool(values(attribute)) and value in joined(attribute))

    selectors = blocker.hiding(
        page.url or "https://unknown.invalid/", set(joined("class").split()), values("id")
    )
    usable = [selector for selector in selectors if could_match(selector) and _is_css(selector)]
    found = page.body.select(",".join(usable)) if usable else []
    # No ad holds the page's heading and most of its text: that is a rule gone wrong.
    return [
        element
        for element in found
        if element.select_one("h1, main") is None or len(element.text) < len(page.body.text) / 2
    ]


@lru_cache(maxsize=8192)
def _first_attribute(selector: str) -> tuple[str, str]:
    found = _FIRST_ATTRIBUTE.fullmatch(selector)
    return (found[1].lower(), found[2] or "") if found and found[1][0].isalpha() else ("", "")


@lru_cache(maxsize=8192)
def _is_css(selector: str) -> bool:
    try:
        Element("p").matches(selector)
    except SelectorSyntaxError:
        return False
    return True
