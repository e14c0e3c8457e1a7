"""The rules, shared by both ends, for when a response that has crossed may answer another request."""

import time
from collections.abc import Mapping

from pared.http import cache_rules
from pared.http.cache_rules import Audience
from pared.http.resource_types import ResourceType
from pared.link.protocol import Keeping, Scope
from pared.pipeline.messages import Request


def keeping_of(request: Request, status: int, origin: Mapping[str, str]) -> Keeping:
    """What the origin's headers allow, in short, since those of a changed body no longer show it."""
    vary = tuple(name for name in cache_rules.varies_on(origin) if name != "accept-encoding")
    if request.method != "GET" or request.in_portal:
        return Keeping(vary=vary)
    audience, now = cache_rules.audience(request.headers, origin), time.time()
    seconds = usable = 0
    if status != 206 and cache_rules.may_store(status, request.headers, origin):
        left = int(cache_rules.seconds_left(origin, now, now))
        seconds, limit = max(0, left), cache_rules.outage_seconds(origin) if status < 400 else 0
        usable = -1 if limit == cache_rules.LONGEST else min(max(0, left + limit), cache_rules.LONGEST)
    if audience is Audience.EVERYONE:
        return Keeping(Scope.PUBLIC, seconds, vary, usable)
    is_personal = "private" in cache_rules.directives(origin) or "set-cookie" in origin
    is_file = status == 200 and (cache_rules.is_static(origin) or request.type is ResourceType.FONT)
    if is_file and seconds and not is_personal and not {"cookie", "authorization"} & {*vary}:
        return Keeping(Scope.STATIC, seconds, vary, usable)
    # Some picture hosts mark everything `private`, even what they give to any visitor.
    is_open_picture = (
        status == 200
        and origin.get("content-type", "").startswith("image/")
        and not cache_rules.has_credentials(request.headers)
        and audience is Audience.USER
    )
    return Keeping(Scope.STATIC if is_open_picture else Scope.PRIVATE, 0, vary, usable)


def is_for_everyone(keeping: Keeping, status: int, headers: Mapping[str, str]) -> bool:
    """Whether a request with cookies may have this response, though it was fetched with others or none."""
    is_file = status == 200 and cache_rules.is_static(headers)
    return is_file and keeping.seconds > 0 and not {"cookie", "authorization"} & {*keeping.vary}


def varied(request: Request, keeping: Keeping) -> list[str]:
    """The request's values of the headers that the response varies on."""
    return [request.headers.get(name, "") for name in keeping.vary]
