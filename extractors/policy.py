"""Content security policies: pared's own for a page without its scripts, and what a page's own admits."""

import hashlib
import re
from base64 import b64encode
from collections.abc import Iterable
from typing import Literal

from extractors.page import Page
from extractors.tags.images import LOAD_IN_PLACE

_KEPT = ("frame-ancestors", "form-action", "sandbox", "base-uri", "upgrade-insecure-requests")
_OWN_SCRIPT = b64encode(hashlib.sha256(LOAD_IN_PLACE.encode()).digest()).decode()


def scriptless_policy(policies: Iterable[str]) -> str:
    """Admit no script but pared's. Each of the origin's policies stays a policy, so that all still apply."""
    kept = [
        "; ".join(directive.strip() for directive in policy.split(";") if _is_kept(directive))
        for header in policies
        for policy in header.split(",")
    ]
    return ", ".join(filter(None, [f"script-src 'sha256-{_OWN_SCRIPT}'", *kept]))


def admitted(tag: Literal["script", "style"], page: Page, headers: Iterable[str]) -> dict[str, str] | None:
    """The attributes with which the page's policies admit a new inline element, or None if they do not."""
    metas = page.tree.select("meta[http-equiv=content-security-policy i]")
    names = (f"{tag}-src-elem", f"{tag}-src", "default-src")
    attributes: dict[str, str] = {}
    for policy in ",".join([*headers, *(meta.attr("content") or "" for meta in metas)]).split(","):
        stated = (directive.split() for directive in reversed(policy.split(";")))
        sources = {words[0].lower(): " ".join(words[1:]) for words in stated if words}
        allowed = next((sources[name] for name in names if name in sources), "'unsafe-inline'")
        if nonce := re.search(r"'nonce-([\w+/=-]+)'", allowed):
            if attributes.setdefault("nonce", nonce[1]) != nonce[1]:
                return None
        elif "'unsafe-inline'" not in allowed or re.search("'sha|'strict-dynamic'", allowed):
            return None
    return attributes


def _is_kept(directive: str) -> bool:
    words = directive.lower().split()
    return bool(words) and words[0] in _KEPT and directive.isascii()
