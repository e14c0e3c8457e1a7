"""Addresses that ask pared to do something with a resource, such as to show a PDF as text.

The action is a last query parameter, which the origin never sees. A `/.pared/` path would not do here:
the browser would leave out the cookies that a site has set for one folder.
"""

import re

PARAMETER = "pared-action"
_MARKED = re.compile(rf"(.*)[?&]{PARAMETER}=([a-z0-9-]{{1,60}})", re.DOTALL)


def action_url(url: str, action: str) -> str:
    """`url` without its fragment, and with `action` in place of any that it had."""
    plain = split_action(url.partition("#")[0])[1]
    return f"{plain}{'&' if '?' in plain else '?'}{PARAMETER}={action}"


def split_action(target: str) -> tuple[str, str]:
    """The action in an address or a request's target, which may be empty, and the rest without it."""
    found = _MARKED.fullmatch(target) if PARAMETER in target else None
    return (found[2], found[1]) if found else ("", target)
