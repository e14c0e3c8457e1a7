"""What a page calls its elements: the words of their classes, ids and roles, and their themes."""

import re

import numpy as np
from turbohtml import Element

from extractors.dom.blocks import Block
from extractors.reader.tokens import Bags
from extractors.reader.tree import Array

THEMES = {
    "nav": "<nav> nav navi navigation navbar menu menue menubar submenu megamenu dropdown",
    "header": "<header> header masthead banner topbar",
    "footer": "<footer> footer contentinfo colophon copyright",
    "aside": "<aside> aside sidebar complementary rail marginal seitenleiste",
    "main": "<main> main",
    "article": "<article> article articlebody entry story prose markdown artikel articulo nota noticia",
    "content": "content body text rte richtext inhalt contenu contenido cuerpo texte texto tresc bodytext",
    "comment": "comment comments commentlist disqus respond kommentar kommentare commentaires comentarios",
    "post": "post message reply thread topic answer postbit",
    "related": "related recommended recommendations similar popular trending recent upsell more relatedposts"
    " recommendation recirc readmore outbrain taboola verwandte relacionadas relacionados",
    "social": "share sharing social sharedaddy follow",
    "appeal": "newsletter subscribe subscription signup cta promo paywall donate abo",
    "advert": "ad ads advert advertisement sponsor sponsored affiliate anzeige werbung publicidad reklama",
    "lead": "lead lede intro standfirst dek excerpt summary subtitle subheadline subhead abstract vorspann"
    " chapo bajada entradilla",
    "embed": "embed tweet twitter instagram video player",
    "description": "description descriptions overview features specs specifications",
    "switch": "currency currencies localization locale locales languages switcher",
    "questions": "faq faqs",
    "bio": "bio signature contact kontakt about",
    "legal": "disclaimer disclosure legal footnote footnotes shipping policy",
    "overlay": "<dialog> dialog modal popup overlay drawer cookie cookies consent onetrust tooltip",
    "product": "product products price sku pdp",
    "review": "review reviews rating testimonial testimonials",
    "card": "card tile teaser grid result results listing",
    "slider": "carousel slider swiper slick slide",
    "fold": "<details> accordion tab tabs tabpanel collapse",
    "meta": "author byline meta date user tags",
    "filter": "filter filters facet facets sort pagination breadcrumb breadcrumbs toc",
    "caption": "<figure> <figcaption> caption credit credits gallery bildunterschrift legende",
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
_LONGEST = 160
_FOLDER = re.compile(r"(?:(?:https?:)?//[^/]*)?[./]*([a-z]{1,20})[/.?:]")
_TAG = "tag"
"""Put before an element's tag, to tell it from the same word in a class."""


def _theme_table() -> tuple[Array, Array]:
    bags = Bags.of([words.replace("<", _TAG) for words in THEMES.values()])
    bits = np.repeat(1 << np.arange(len(THEMES)), bags.lengths)
    bits[bags.starts] = 0
    order = bags.words.argsort()
    return bags.words[order], bits[order]


_THEME_WORDS, _THEME_BITS = _theme_table()


def name_of(element: Element, tag: str) -> str:
    attributes, attr = len(element.attrs), element.attr
    if not attributes:
        return _TAG + tag
    if attributes == 1 and (classes := attr("class")):
        return f"{_TAG}{tag} {classes[:_LONGEST]}  "
    more = attr("itemprop") or attr("role") or attr("data-testid") or attr("aria-label") or ""
    return f"{_TAG}{tag} {(attr('class') or '')[:_LONGEST]} {(attr('id') or '')[:40]} {more[:40]}"


def inline_name_of(block: Block) -> str:
    """The names of the elements within a block, and the first folder of the address that it links to."""
    if not (inline := block.inline):
        return "text"
    name = f"{inline[-1].tag} {(inline[0].attr('class') or inline[-1].attr('class') or '')[:80]}"
    if block.link and (folder := _FOLDER.match(block.link.attr("href") or "")):
        return f"{name} to{folder[1]}"
    return name


def theme_bits(*themes: str) -> int:
    return sum(1 << list(THEMES).index(theme) for theme in themes)


def themes_of(names: Bags) -> Array:
    """For each name, a bit for each theme that it has."""
    places = np.minimum(_THEME_WORDS.searchsorted(names.words), len(_THEME_WORDS) - 1)
    return np.bitwise_or.reduceat(_THEME_BITS[places] * (_THEME_WORDS[places] == names.words), names.starts)
