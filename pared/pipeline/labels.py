"""Headers for a body that pared changed, so that no cache confuses it with the original or another level."""

import time
from email.utils import formatdate

from pared.http.bodies import Body
from pared.http.cache_rules import Headers, directives, seconds_left
from pared.http.fields import FRAMING, Fields, edited, tokens
from pared.http.resource_types import ResourceType
from pared.pipeline.messages import Request, Response
from pared.pipeline.own_tags import own_tag
from pared.users.open_pages import origin_of

PICTURE_SECONDS = 86400
"""A change of preferences reaches the pictures that a browser has kept after this at the latest."""
_NEVER_WRITTEN = (ResourceType.SCRIPT, ResourceType.STYLE, ResourceType.FONT, ResourceType.PICTURE)
"""No script sees the tags of these, so none will come back in an `If-Match`."""
_DIGESTS = {"content-md5", "digest", "content-digest", "repr-digest"}
_OF_THE_BYTES = FRAMING | _DIGESTS | {"content-encoding", "accept-ranges"}
_OF_THE_CONTENT = _OF_THE_BYTES | {"etag", "last-modified", "expires", "age", "unencoded-digest"}
_FOR_SCRIPTS = frozenset(
    [
        "content-security-policy-report-only",
        "link",
        "report-to",
        "reporting-endpoints",
        "nel",
        "origin-trial",
        "speculation-rules",
        "server-timing",
        "accept-ch",
        "critical-ch",
    ]
)


def recoded(request: Request, original: Response, body: Body) -> Fields:
    """For the same content in other bytes. An app must get the very tag that its next write has to name."""
    new = _about(body) | _varying(original.headers, "Accept-Encoding") | {"accept-ranges": "none"}
    if request.type in _NEVER_WRITTEN and (tag := original.headers.get("etag", "")).startswith('"'):
        new["etag"] = f"W/{tag}"
    return edited(original.fields, _OF_THE_BYTES, new)


def changed(request: Request, original: Response, body: Body, tag: str, policy: str | None) -> Fields:
    """For other content. `tag` is a digest of it."""
    new = _about(body) | {"content-type": body.content_type} | freshness(request, original.headers)
    if "no-store" not in new["cache-control"]:
        new["etag"] = own_tag(request, original, tag)
    if policy:
        return edited(
            original.fields, _OF_THE_CONTENT | _FOR_SCRIPTS, new | {"content-security-policy": policy}
        )
    return edited(original.fields, _OF_THE_CONTENT, new)


def confirmed(request: Request, not_modified: Response, tag: str) -> Fields:
    """For the 304 by which an origin, or the cache, confirms the original of the changed body named `tag`."""
    states_lifetime = not not_modified.headers.keys().isdisjoint(
        ("cache-control", "expires", "last-modified")
    )
    new = freshness(request, not_modified.headers)
    if not states_lifetime:
        new = {"date": new["date"]}  # The browser then goes on with what it was told before.
    return edited(not_modified.fields, _OF_THE_CONTENT | {"vary", "content-type"}, new | {"etag": tag})


def freshness(request: Request, origin: Headers) -> dict[str, str]:
    """A picture lasts as long as its origin said, if it will suit each request that the browser uses it for.

    Anything else is checked at each use, since a level may have changed. That check costs the origin nothing
    for as long as the browser could have kept the original.
    """
    now = time.time()
    new = {"date": formatdate(now, usegmt=True), "cache-control": "private, no-cache"}
    if "no-store" in directives(origin):
        return new | {"cache-control": "private, no-store"}
    left = min(int(seconds_left(origin, now, now, in_browser=True)), PICTURE_SECONDS)
    is_picture = request.type is ResourceType.PICTURE or origin.get("content-type", "").startswith("image/")
    # One that was fitted to its place suits one page. Only the page's own origin is told which page that is.
    names_its_page = origin_of(request.headers.get("referer", "")) == origin_of(request.url)
    if not is_picture or left <= 0 or request.unimposed or (request.shown and not names_its_page):
        return new
    # A tap on a picture asks for a page, and gets the original.
    varying = _varying(origin, "Accept", *(["Referer"] if request.shown else []))
    return new | {"cache-control": f"private, max-age={left}"} | varying


def _about(body: Body) -> dict[str, str]:
    return {"content-length": str(len(body.data))} | (
        {"content-encoding": body.coding} if body.coding else {}
    )


def _varying(origin: Headers, *names: str) -> dict[str, str]:
    named = origin.get("vary", "")
    more = [name for name in names if name.lower() not in tokens(named)]
    return {"vary": ", ".join(filter(None, [named, *more]))} if more else {}
