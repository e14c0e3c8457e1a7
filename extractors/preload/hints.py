"""Lets a browser begin early on what it would otherwise find only after a page's styles and scripts.

A connection to another host takes three round trips through a proxy, the end of a long head arrives a round
trip or two after its start, an import is found only once its importer has come, and a lazy picture is not
asked for until the page has been laid out. No hint adds an element to the page.
"""

from collections.abc import Iterator, Mapping
from itertools import islice

from turbohtml import Element

from extractors.csp import META_POLICY
from extractors.dom.page import Page
from extractors.dom.visibility import HIDDEN
from extractors.images.srcset import candidates
from extractors.preload.addresses import as_requested

FIRST_PICTURES = 6
EAGER_PICTURES = 2
MOST_HOSTS, MOST_PRELOADS, LONGEST_URL = 4, 8, 300
SMALLEST_WIDTH = 150
"""Of a picture that may be the largest thing on the first screen, in CSS pixels."""
FAR_INTO_HEAD = 20_000
"""Characters after which a file is named too late for its connection to begin with the first packets."""
_BLOCKING = (
    "link[rel=stylesheet i]:not([disabled]):is(:not([media]), [media=all i], [media=screen i]),"
    "script[src]:not([async], [defer], [nomodule]):is(:not([type]), [type='text/javascript' i])"
)
_OWN_TERMS = "[nonce], [integrity], [referrerpolicy], [charset], [crossorigin=use-credentials i]"
"""A browser asks for such a file differently than for a preload, and would fetch it twice."""
_UNSEEN = f"template, noscript, nav, footer, [class*=menu i]:not(html, body, :has(main, h1)), {HIDDEN}"


def hint(page: Page, nested: Mapping[str, Element]) -> str:
    """Makes the first large pictures load at once, and gives the value of a `Link` header.

    `nested` are the sheets that the page's sheets import, each with the element that leads to it.
    """
    large = (image for image in page.body.select("img") if _may_be_largest(image))
    pictures = list(islice(large, FIRST_PICTURES))
    for image in pictures[:EAGER_PICTURES]:
        # `sizes=auto` holds only for a lazy picture.
        if image.attr("loading") == "lazy" and "auto" not in (image.attr("sizes") or ""):
            del image.attrs["loading"]
    late = page.body.select(":is(script[src]:not([nomodule]), link[rel=stylesheet i]):not(template *)")
    own, links = _origin(page.url, page.url), list[str]()
    for element in (*pictures, *late):
        # A request without credentials takes a connection of its own.
        is_anonymous = element.attr("crossorigin") in ("", "anonymous") or element.attr("type") == "module"
        if (origin := _origin(page.base, _address(element))) not in ("", own):
            links.append(f"<{origin}>; rel=preconnect{'; crossorigin' * is_anonymous}")
    return ", ".join([*_preloads(page, nested), *islice(dict.fromkeys(links), MOST_HOSTS)])


def _preloads(page: Page, nested: Mapping[str, Element]) -> list[str]:
    """The browser acts on the header before it has read the page's `<meta>` elements or its encoding."""
    has_own_rules = page.tree.select_one(f"meta[name=referrer i], {META_POLICY}") is not None
    if has_own_rules or (page.tree.encoding or "utf-8").lower() != "utf-8":
        return []
    files = [
        (_address(each), "script" if each.tag == "script" else "style", "crossorigin" in each.attrs)
        for each in _named_late(page)
    ]
    files += [(url, "style", False) for url, owner in nested.items() if owner.matches(_BLOCKING)]
    schemes = ("https:", "http:") if page.url.startswith("http:") else "https:"
    links = (
        f"<{url}>; rel=preload; as={kind}{'; crossorigin' * cors}"
        for address, kind, cors in files
        if (url := as_requested(page.base, address)).startswith(schemes) and len(url) <= LONGEST_URL
    )
    return list(islice(links, MOST_PRELOADS))


def _named_late(page: Page) -> Iterator[Element]:
    """The first blocking file on each other host, if it lies far into the head."""
    hosts, offset = {"", _origin(page.url, page.url)}, 0
    for element in page.head.select(":scope > *"):
        host = _origin(page.base, _address(element))
        if element.matches(_BLOCKING) and host not in hosts:
            hosts.add(host)
            if offset > FAR_INTO_HEAD and not element.matches(_OWN_TERMS):
                yield element
        offset += len(element.html)


def _may_be_largest(image: Element) -> bool:
    width = (image.attr("width") or "").removesuffix("px")
    is_small = width.isascii() and width.isdigit() and len(width) < 5 and int(width) < SMALLEST_WIDTH
    return not is_small and image.closest(_UNSEEN) is None


def _address(element: Element) -> str:
    """A script that loads pictures late takes their addresses from `data-` attributes."""
    offers = candidates(element.attr("data-srcset") or element.attr("srcset"))
    names = ("data-src", "src") if element.tag == "img" else ("src", "href")
    named = (element.attr(name) for name in names)
    return offers[0].url if offers else next(filter(None, named), "")


def _origin(base: str, address: str) -> str:
    return "/".join(as_requested(base, address.partition("?")[0]).split("/", 3)[:3])
