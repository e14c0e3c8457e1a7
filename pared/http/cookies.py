"""Tells the cookies that may stand for a login from those that only count visitors or record a choice."""

import re
from collections.abc import Iterable, Mapping

_IMPERSONAL = re.compile(
    r"_(ga|gid|gat|gcl|gac|fbp|fbc|hj|pk|uet|clck|clsk|ym|tt|pin|scid|cb|chartbeat|parsely|cf|abck|dd)(\b|_|$).*"
    r"|_hj.*|_uet.*|__(utm|gads|gpi|eoi|qca|hs|cf|stripe).*|(amcv|s_|ajs_|mp_|amp_|ak_|bm_|incap_|visid_|awsalb).*"
    r"|cf_clearance|datadome|hubspotutk|.*(consent|gdpr|optanon|privacy|cookielaw|csrf|xsrf|antiforgery).*"
    r"|lang(uage)?|locale|theme|currency|country|timezone",
    re.IGNORECASE,
)
_SET = re.compile(r"(?:^|, )([^=;,\s]+)=[^;,\s]")
"""The name in each of several joined `Set-Cookie` fields. A date's comma is followed by no equals sign."""


def own_cookies(request: Mapping[str, str]) -> list[str]:
    """The names of a request's cookies, without the well-known ones that say nothing of a login."""
    return _personal(pair.partition("=")[0].strip() for pair in request.get("cookie", "").split(";"))


def has_own_cookies(request: Mapping[str, str]) -> bool:
    return bool(own_cookies(request))


def set_cookies(response: Mapping[str, str]) -> list[str]:
    """The same for the cookies to which a response gives a value."""
    return _personal(_SET.findall(response.get("set-cookie", "")))


def _personal(names: Iterable[str]) -> list[str]:
    return [name for name in names if name and not _IMPERSONAL.fullmatch(name)]
