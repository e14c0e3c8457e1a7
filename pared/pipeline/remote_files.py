"""What a response's head says of a file, and whether its origin will send that file a second time."""

import asyncio
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from email.message import Message
from email.utils import collapse_rfc2231_value
from urllib.parse import unquote, urlsplit

from extractors.levels import Level
from extractors.settings import Settings
from pared.http.bodies import content_type
from pared.http.cache_rules import directives
from pared.http.fields import stated_length
from pared.http.ranges import sent_span
from pared.http.resource_types import ResourceType
from pared.net.client import FETCH_ERRORS
from pared.pipeline.fetcher import Fetcher
from pared.pipeline.messages import Request, Response

PROBE_SECONDS = 15
_SECRET = re.compile(
    r"[?&;][\w-]*(?:token|code|key|nonce|otp|secret|sig|signature|ticket)="
    r"|(?<![a-z0-9])(?=[a-z]*\d)[a-z0-9]{24}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class RemoteFile:
    name: str
    size: int
    media_type: str


def untouched(url: str, headers: Mapping[str, str], user: str) -> Request:
    """A request for the origin's own bytes, as they come."""
    return Request(url, Settings(Level.OFF), ResourceType.UNKNOWN, headers, user=user, streams=True)


def holds_secret(url: str) -> bool:
    """Whether an address seems to have been made for one person, so that its uses may be counted."""
    return _SECRET.search(url.partition("//")[2].partition("/")[2]) is not None


def file_of(url: str, headers: Mapping[str, str]) -> RemoteFile:
    """What a response's headers say of its file. The size is 0 if they state none."""
    message = Message()
    message["content-disposition"] = headers.get("content-disposition", "").encode(errors="replace").decode()
    # Where a header has both `filename` and `filename*`, the second is the one to use, and is sorted last.
    stated = dict(message.get_params([], "content-disposition")).get("filename", "")
    name = collapse_rfc2231_value(stated) or unquote(urlsplit(url).path)
    name = "".join(filter(str.isprintable, name.replace("\\", "/").rstrip("/").rpartition("/")[2]))
    media_type = content_type(headers.get("content-type", ""))[0]
    return RemoteFile(name.strip()[-150:] or "download", stated_length(headers) or 0, media_type)


def whole_size(response: Response) -> int | None:
    """The size of the whole file, of which a 206 has only a range."""
    if response.status != 206:
        return stated_length(response.headers)
    sent = sent_span(response.headers.get("content-range", ""))
    return sent[1] if sent else None


async def ask_again(fetcher: Fetcher, request: Request, first: Mapping[str, str]) -> Response | None:
    """Asks for the first byte of the file whose headers were `first`. None unless the same file answers.

    A one-time link fails this test. One that allows a few downloads would pass it and lose one of them,
    so a personal address whose answer may not be cached is not tried at all.
    """
    if holds_secret(request.url) and directives(first).keys() & {"no-store", "no-cache", "private"}:
        return None
    probe = replace(request, headers={**request.headers, "range": "bytes=0-0", "cache-control": "no-cache"})
    try:
        async with asyncio.timeout(PROBE_SECONDS), fetcher.fetch(probe) as response:
            is_same = response.status in (200, 206) and whole_size(response) == stated_length(first)
            return Response(response.status, response.fields) if is_same else None
    except (*FETCH_ERRORS, ValueError):
        return None
