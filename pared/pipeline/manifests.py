"""Which responses may be HLS or DASH manifests, judged by their headers."""

import re
from collections.abc import Mapping

from extractors.video.manifests import LARGEST, begins_as_manifest, names_manifest
from pared.http.bodies import content_type
from pared.http.fields import stated_length
from pared.http.resource_types import ResourceType
from pared.pipeline.messages import Request

LARGEST_UNNAMED = 100_000
"""A response that nothing calls a manifest is looked into only if it states a length up to this."""
_LOOSE_TYPES = re.compile(r"|text/plain|(text|application)/xml|(application|binary)/octet-stream")
_SEGMENT_TYPES = re.compile(r"(video|audio)/(mp4|mp2t|webm|aac|iso\.segment)")
FETCHED_BY_PLAYERS = (ResourceType.DATA, ResourceType.MEDIA, ResourceType.UNKNOWN)
_OTHER_FILE = re.compile(r"\.(?!php|aspx?|jsp|cgi|xml|txt)\w{1,5}$", re.IGNORECASE)


def may_be_manifest(request: Request, status: int, response: Mapping[str, str], body: bytes = b"") -> bool:
    """A browser's own player asks for `bytes=0-`, so a range that is the whole file counts."""
    length, media_type = stated_length(response), content_type(response.get("content-type", ""))[0]
    is_whole = status == 200 or (
        status == 206
        and request.headers.get("range") == "bytes=0-"
        and response.get("content-range") == f"bytes 0-{(length or 0) - 1}/{length}"
    )
    if not is_whole or (length or 0) > LARGEST or _SEGMENT_TYPES.fullmatch(media_type):
        return False
    if body and "content-encoding" not in response:
        return begins_as_manifest(body) and may_be_manifest(request, status, response)
    if names_manifest("", media_type):
        return True
    if names_manifest(request.url):
        return request.type in FETCHED_BY_PLAYERS or "html" not in media_type
    return (
        request.type in FETCHED_BY_PLAYERS
        and 0 < (length or 0) <= LARGEST_UNNAMED
        and _LOOSE_TYPES.fullmatch(media_type) is not None
        and not _OTHER_FILE.search(request.url.partition("?")[0])
    )
