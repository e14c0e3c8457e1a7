"""Web addresses as people type or paste them."""

import re

from pared.net.destinations import literal

_TYPED = re.compile(
    r"(?:(https?):/{0,3})?((?:[\w-]+\.)*[\w-]+\.?|\[[0-9a-f:.]+\])(:\d{1,5})?([/?#].*)?", re.I
)


def typed_url(text: str) -> str:
    """Empty if the text is no address. Without a scheme it is HTTPS where a browser would try that first."""
    found = _TYPED.fullmatch(text.strip().strip("<>\"'\ufeff\u200b"))
    if found is None:
        return ""
    scheme, host, port, rest = found.groups("")
    is_public = "." in host and literal(host) is None
    guess = "https" if port.endswith("443") or (is_public and not port) else "http"
    return f"{scheme.lower() or guess}://{host.lower()}{port}{rest}" if int(port[1:] or 0) < 65536 else ""


def has_scheme(text: str) -> bool:
    return re.match(r"\W*https?:", text, re.IGNORECASE) is not None


def is_guessed_https(text: str) -> bool:
    """Whether plain HTTP may be tried if the site turns out to have no HTTPS."""
    return typed_url(text).startswith("https:") and not has_scheme(text)
