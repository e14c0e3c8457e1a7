"""Lets a browser begin early on what it would otherwise find only after a page's styles and scripts.

A connection to another host takes three round trips through a proxy, and a lazy picture is not asked for
until the page has been laid out. Neither hint adds an element to the page.
"""

from itertools import islice

from turbohtml import Element

from extractors.dom.page import Page
from extractors.dom.visibility import HIDDEN
from extractors.images.srcset import candidates
from extractors.preload.addresses import as_requested

FIRST_PICTURES = 6
EAGER_PICTURES = 2
MOST_HOSTS = 4
SMALLEST_WIDTH = 150
"""Of a picture that may be the largest thing on the first screen, in CSS pixels."""
_UNSEEN = f"template, noscript, nav, footer, [class*=menu i]:not(html, body, :has(main, h1)), {HIDDEN}"


def hint(page: Page) -> str:
    """Makes the first large pictures load at once, and gives the value of a `Link` header for other hosts."""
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
    return ", ".join(islice(dict.fromkeys(links), MOST_HOSTS))


def _may_be_largest(image: Element) -> bool:
    width = (image.attr("width") or "").removesuffix("px")
    is_small = width.isascii() and width.isdigit() and len(width) < 5 and int(width) < SMALLEST_WIDTH
    return not is_small and image.closest(_UNSEEN) is None


def _address(element: Element) -> str:
    """A script that loads pictures late takes their addresses from `data-` attributes."""
    offers = candidates(element.attr("data-srcset") or element.attr("srcset"))
    named = (element.attr(name) for name in ("data-src", "src", "href"))
    return offers[0].url if offers else next(filter(None, named), "")


def _origin(base: str, address: str) -> str:
    return "/".join(as_requested(base, address.partition("?")[0]).split("/", 3)[:3])
