"""Web addresses: resolving them, their hosts and sites, and those that pared answers itself.

pared's own are on a page's origin: `/.pared/PART/` and then the page's path and query.
"""

import re
from functools import cache
from ipaddress import ip_address
from urllib.parse import urljoin, urlsplit

from publicsuffixlist import PublicSuffixList

ORIGINAL = "original"
SCRIPTS = "scripts"
"""The page at the strictest level that keeps its scripts."""
PICTURE = "picture"
INLINE = "inline-"
"""Followed by the hash of a `data:` picture in the page."""

_PART_PATH = re.compile(r"/\.pared/([a-z0-9][a-z0-9.,_-]{0,199})(/.*)", re.DOTALL)
_WHOLE = re.compile(r"https?://[\w.-]+/[\w./%~,+-]*(\?[\w./%~,+=&-]+)?", re.ASCII)
"""Matches most addresses, which `urljoin` would take long to leave as they are."""
SESSION_NAME = (
    r"(?:[\w.-]{0,30}(?:sess(?:ion)?_?(?:id|key|token)|csrf\w{0,20}|xsrf\w{0,20}|nonce)|session|sess|sid|oscsid|zenid|cfid"
    r"|cftoken|utm_\w{1,20}|[gf]b?clid|_ga)"
)
# A short `sid` is the number of a story or a shop.
_SESSION_IN_URL = re.compile(
    rf"[?&;/](?:(?<!/)(?!(?:sid|session)=\d{{1,7}}\b){SESSION_NAME}=[^&#?\s\"']*|s=[0-9a-f]{{32}}\b|\(S\(\w+\)\))",
    re.I,
)


def part_url(url: str, part: str) -> str:
    """The absolute address of `part` of the resource at `url`."""
    scheme, host, path, query, _ = urlsplit(url)
    return f"{scheme}://{host}/.pared/{part}{path or '/'}{'?' if query else ''}{query}"


def split_part(target: str) -> tuple[str, str]:
    """Undo `part_url` on a request's path and query. The part is empty for an ordinary address."""
    found = _PART_PATH.fullmatch(target)
    return (found[1], found[2]) if found else ("", target)


def resolve(base: str, reference: str) -> str:
    """The absolute form of an address found in a page. One that is malformed gives the empty string."""
    if _WHOLE.fullmatch(reference):
        return reference
    try:
        return urljoin(base, reference.strip())
    except ValueError:
        return ""


def is_web(url: str) -> bool:
    """Whether `url` is relative or HTTP, as a browser reads it."""
    scheme = re.match(r"([a-z][a-z0-9+.-]*):", re.sub(r"[\x00-\x20]", "", url[:200]).lower())
    return bool(url.strip()) and (scheme is None or scheme[1] in ("http", "https"))


def without_session(url: str) -> str:
    """The address without session ids and tracking parameters."""
    marked = _SESSION_IN_URL.sub(lambda found: "?\1" if found[0][0] == "?" else "", url)
    return marked.replace("\1&", "").replace("?\1", "")


def domains_of(host: str) -> list[str]:
    """A host and every domain above it: `a.b.org`, `b.org`, `org`."""
    labels = host.lower().rstrip(".").split(".")
    return [".".join(labels[start:]) for start in range(len(labels))]


def host_of(url: str) -> str:
    """The host in lower case, or the empty string if there is none."""
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def site_of(host: str) -> str:
    """The registrable domain of a host, in lower case: `shop.co.uk` for `www.shop.co.uk`.

    The list's private section counts, so `ann.github.io` and `bob.github.io` are two sites. An IP address,
    a single label and a public suffix are each a site of their own.
    """
    host = host.lower().removesuffix(".")
    try:
        ip_address(host.strip("[]"))
    except ValueError:
        return _suffixes().privatesuffix(host) or host
    return host


def is_same_site(here: str, there: str) -> bool:
    return not host_of(here) or site_of(host_of(here)) == site_of(host_of(there))


@cache
def _suffixes() -> PublicSuffixList:
    return PublicSuffixList()
