"""The content security policy that pared sends with a page whose scripts it has removed."""

from collections.abc import Iterable
from urllib.parse import quote, urlsplit

from extractors.csp import META_POLICY, origin_of, read_policies
from extractors.csp_hashes import hash_source
from extractors.dom.page import Page
from extractors.filters.dead_controls import SHOW_NOTICE
from extractors.filters.image_links import LOAD_IN_PLACE

_KEPT = ("frame-ancestors", "form-action", "sandbox", "base-uri", "upgrade-insecure-requests")
_OWN_SCRIPTS = " ".join(map(hash_source, (LOAD_IN_PLACE, SHOW_NOTICE)))


def scriptless_policy(page: Page, headers: Iterable[str]) -> str:
    """The header that replaces the origin's headers and `<meta>` policies, which this takes off the page.

    It admits no script but pared's. Each of the origin's policies stays a policy, so that all still apply.
    """
    kept = [
        "; ".join(" ".join([name, *values]) for name, values in policy.directives.items() if name in _KEPT)
        for policy in read_policies(page.tree, headers)
    ]
    page.tree.remove(META_POLICY)
    return ", ".join(filter(None, [f"script-src {_OWN_SCRIPTS}", *kept]))


def remove_refused_styles(page: Page) -> None:
    """pared's policy admits inline styles, so those that the page's own policies refuse have to go."""
    for policy in page.policies:
        if policy.sources() is not None:
            for style in page.tree.select("style"):
                if not policy.admits_inline(style, "elem"):
                    style.decompose()
        if policy.sources("style", "attr") is not None:
            for element in page.tree.select("[style]"):
                if not policy.admits_inline(element, "attr"):
                    del element.attrs["style"]


def sheet_policies(page: Page) -> list[str]:
    """The origin's limits on the sheets that the browser still has to load from a finished scriptless page.

    A nonce would shut out the inlined styles, so a link that had one is admitted by its address instead.
    """
    links = page.tree.select("link[rel~=stylesheet i][href]")
    if not links and not any("@import" in style.text.lower() for style in page.tree.select("style")):
        return []
    kept = []
    for policy in page.policies:
        if (sources := policy.sources()) is None:
            continue
        places = [source for source in sources if not source.startswith("'") or source.lower() == "'self'"]
        for link in links:
            url = page.absolute(link.attr("href") or "")
            if policy.admits_sheet(url, page.url, link) and not policy.admits_sheet(url, page.url, None):
                places.append(_as_source(url))
        kept.append(" ".join(["style-src 'unsafe-inline'", *filter(str.isprintable, dict.fromkeys(places))]))
    return kept


def _as_source(url: str) -> str:
    scheme, host, port = origin_of(url)
    if not host:
        return "data:" if scheme == "data" else ""
    return quote(f"{scheme}://{host}:{port}{urlsplit(url).path}", safe="%/:")
