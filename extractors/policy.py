"""The content security policy of a page that was rebuilt without its scripts."""

import hashlib
from base64 import b64encode
from collections.abc import Iterable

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


def _is_kept(directive: str) -> bool:
    words = directive.lower().split()
    return bool(words) and words[0] in _KEPT and directive.isascii()
