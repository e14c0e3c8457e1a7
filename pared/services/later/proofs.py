"""Signatures by which a request on a site's origin and one on the portal's are known to belong together."""

import hmac

from pared.services.later.visits import Visit

KEEP = "keep-"
"""The action that keeps a page. A `keeping_proof` follows it."""


def keeping_proof(secret: str, owner: str, url: str) -> str:
    """Shows that this owner tapped "Keep for later" for this address on the portal."""
    return _signed(secret, "keep", owner, url)


def outage_ticket(secret: str, user: str, visit: Visit) -> str:
    """It is the same at each reload, and differs for another browser or another login at the site."""
    return _signed(secret, "outage", user, visit.url, visit.headers.get("user-agent"), visit.credentials)


def _signed(secret: str, *values: object) -> str:
    return hmac.new(secret.encode(), ascii(values).encode(), "sha256").hexdigest()[:32]
