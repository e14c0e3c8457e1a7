"""The original of a copy: whether this user may have it, and what tells it from any other file."""

from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, replace

from extractors.levels import Level
from extractors.settings import Settings
from pared.http import cache_rules
from pared.http.fields import Fields
from pared.http.ranges import sent_span
from pared.http.resource_types import ResourceType
from pared.pipeline.fetcher import Fetcher
from pared.pipeline.messages import Request, Response
from pared.pipeline.remote_files import whole_size
from pared.pipeline.result_cache import fingerprint

OPENING = 65_536
"""So many of a file's first bytes are part of its identity."""
_ABOUT_THE_COPY = ("range", "if-", "accept", "priority", "x-playback-session-id", "icy-metadata")
_WHO_MAY_USE = ("access-control-allow-", "cross-origin-resource-policy", "x-frame-options")


@dataclass(frozen=True, slots=True)
class Source:
    request: Request
    key: str
    """Equal for equal files. That of a private file is also its user's own."""
    size: int
    validators: tuple[str, str]
    is_private: bool
    may_store: bool
    permissions: Fields
    """The origin's headers that say which pages may use the file."""

    def fetch(self, fetcher: Fetcher, span: str) -> AbstractAsyncContextManager[Response]:
        return fetcher.fetch(_with_range(self.request, span))

    def is_same_file(self, response: Response) -> bool:
        identity = whole_size(response) or 0, _validators(response)
        return response.status in (200, 206) and identity == (self.size, self.validators)


def request_for(url: str, asked: Request) -> Request:
    """The request for an original, with the cookies and credentials that came with that for its copy."""
    headers = {name: value for name, value in asked.headers.items() if not name.startswith(_ABOUT_THE_COPY)}
    headers |= {"accept": "*/*", "accept-encoding": "identity"}
    return Request(url, Settings(Level.OFF), ResourceType.MEDIA, headers, user=asked.user, streams=True)


async def open_source(fetcher: Fetcher, request: Request) -> Source | Response:
    """Asks the origin for the file's opening. A refusal or a redirect is returned without its body."""
    async with fetcher.fetch(_with_range(request, f"bytes=0-{OPENING - 1}")) as response:
        if response.status not in (200, 206):
            return Response(response.status, response.fields)
        opening = b""
        async for piece in response.pieces():
            if len(opening := opening + piece) > OPENING:
                break
    is_private = cache_rules.is_private(request.headers, response.headers)
    size, validators = whole_size(response) or 0, _validators(response)
    return Source(
        request,
        fingerprint((request.url, size, validators, opening[:OPENING], request.user if is_private else None)),
        size,
        validators,
        is_private,
        "no-store" not in cache_rules.directives(response.headers),
        tuple(each for each in response.fields if each[0].lower().startswith(_WHO_MAY_USE)),
    )


def first_byte(response: Response) -> int:
    """Where in the file a response's body begins."""
    sent = sent_span(response.headers.get("content-range", "")) if response.status == 206 else None
    return sent[0].start if sent else 0


def _validators(response: Response) -> tuple[str, str]:
    return response.headers.get("etag", ""), response.headers.get("last-modified", "")


def _with_range(request: Request, span: str) -> Request:
    return replace(request, headers={**request.headers, "range": span})
