"""What a page calls its elements: the words of their classes, ids and roles, and the themes of those words."""

import re
from functools import lru_cache

from turbohtml import Element

THEMES = {
    "nav": "<nav> nav navigation navbar menu menubar submenu megamenu dropdown",
    "header": "<header> header masthead banner topbar",
    "footer": "<footer> footer contentinfo colophon copyright",
    "aside": "<aside> aside sidebar complementary rail",
    "main": "<main> main",
    "article": "<article> article articlebody entry story prose markdown",
    "content": "content body text description rte richtext",
    "comment": "comment comments commentlist disqus respond",
    "post": "post message reply thread topic answer postbit",
    "related": "related recommended recommendations similar popular trending recent upsell more",
    "social": "share sharing social newsletter subscribe signup cta promo ad ads advertisement",
    "overlay": "<dialog> dialog modal popup overlay drawer cookie cookies consent onetrust tooltip",
    "product": "product products price sku pdp",
    "review": "review reviews rating testimonial testimonials",
    "card": "card tile teaser grid result results listing",
    "slider": "carousel slider swiper slick slide",
    "fold": "<details> accordion faq tab tabs tabpanel collapse",
    "meta": "author byline meta date bio signature user tags",
    "filter": "filter filters facet facets sort pagination breadcrumb breadcrumbs toc",
    "caption": "<figure> <figcaption> caption credit gallery",
    "form": "<form> <button> button btn",
    "table": "<table>",
    "list": "<ul> <ol> <dl>",
    "quote": "<blockquote> quote",
    "code": "<pre> code highlight",
    "noscript": "<noscript>",
    "hidden": "hidden hide mobile",
    "undisplayed": "undisplayed",
    "unspoken": "unspoken",
}
_THEME_OF = {word: 1 << bit for bit, words in enumerate(THEMES.values()) for word in words.split()}
_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])")
_LONGEST = 200


def name_of(element: Element, tag: str) -> str:
    attr = element.attr
    name = f"{tag} {attr('class') or ''} {attr('id') or ''} {attr('role') or ''} {attr('itemprop') or ''}"
    return f"{name[:_LONGEST]} {(attr('data-testid') or attr('aria-label') or '')[:40]}"


@lru_cache(maxsize=8192)
def _split(part: str) -> tuple[tuple[str, ...], int]:
    words = [word.lower() for word in _WORD.findall(part)]
    themes = 0
    for word in words:
        themes |= _THEME_OF.get(word, 0)
    return (*words, "-".join(words)) if len(words) > 1 else tuple(words), themes


def tokens_of(name: str) -> tuple[list[str], int]:
    """A name's tag, its words and its whole classes; and a bit for each of their themes."""
    tag, *parts = name.split()
    tokens = [f"<{tag}>"]
    themes = _THEME_OF.get(tokens[0], 0)
    for part in parts:
        words, more = _split(part)
        tokens += words
        themes |= more
    return tokens, themes
