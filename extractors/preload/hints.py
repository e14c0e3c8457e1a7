"""Lets a browser begin early on what it would otherwise find only after a page's styles and scripts.

A connection to another host takes three round trips through a proxy, the end of a long head arrives a round
trip or two after its start, and a lazy picture is not asked for until the page has been laid out. No hint
adds an element to the page.
"""

from itertools import islice

from turbohtml import Element

from extractors.csp import META_POLICY
from extractors.dom.page import Page
from extractors.dom.visibility import HIDDEN
from extractors.images.srcset import candidates
from extractors.preload.addresses import as_requested

FIRST_PICTURES = 6
EAGER_PICTURES = 2
MOST_HOSTS, LONGEST_LINK = 4, 500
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
    return ", ".join([*_late_blocking_files(page), *islice(dict.fromkeys(links), MOST_HOSTS)])


def _late_blocking_files(page: Page) -> list[str]:
    """A preload for the first blocking file on each other host, if the head names it late.

    The browser acts on the header before it has read the page's `<meta>` elements or its encoding.
    """
    has_own_rules = page.tree.select_one(f"meta[name=referrer i], {META_POLICY}") is not None
    if has_own_rules or (page.tree.encoding or "utf-8").lower() != "utf-8":
        return []
    links, hosts, offset = [], {"", _origin(page.url, page.url)}, 0
    for element in page.head.select(":scope > *"):
        url = as_requested(page.base, element.attr("src") or element.attr("href") or "")
        if element.matches(_BLOCKING) and (host := _origin(url, url)) not in hosts:
            hosts.add(host)
            is_allowed = url.startswith("https:") or page.url.startswith("http:")
            if offset > FAR_INTO_HEAD and is_allowed and not element.matches(_OWN_TERMS):
                kind, cors = "style" if element.tag == "link" else "script", "crossorigin" in element.attrs
                links.append(f"<{url}>; rel=preload; as={kind}{'; crossorigin' * cors}")
        offset += len(element.html)
    return [link for link in links if len(link) <= LONGEST_LINK][:MOST_HOSTS]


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
