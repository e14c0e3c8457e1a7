"""Which responses a browser follows, how, and how far (Fetch Standard, "HTTP-redirect fetch")."""

from collections.abc import Mapping
from typing import NamedTuple

MOST_REDIRECTS = 20
_KEEPS_METHOD = {301: False, 302: False, 303: False, 307: True, 308: True}


class Redirect(NamedTuple):
    location: str
    """As the origin wrote it, so it may be relative or malformed."""
    keeps_method: bool
    """If not, a POST goes on as a GET without its body."""


def redirect_in(status: int, headers: Mapping[str, str]) -> Redirect | None:
    is_redirect = status in _KEEPS_METHOD and "location" in headers
    return Redirect(headers["location"], _KEEPS_METHOD[status]) if is_redirect else None
