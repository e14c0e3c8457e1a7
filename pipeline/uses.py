"""What a browser will do with a response, as far as the request's headers and the media type tell."""

from collections.abc import Mapping
from enum import StrEnum


class Use(StrEnum):
    """The values are the request types of filter lists."""

    PAGE = "document"
    FRAME = "subdocument"
    PICTURE = "image"
    SCRIPT = "script"
    STYLE = "stylesheet"
    FONT = "font"
    MEDIA = "media"
    DATA = "xmlhttprequest"
    UNKNOWN = "other"


DOCUMENTS = (Use.PAGE, Use.FRAME)
FORBIDDEN_BY = {Use.PICTURE: "images", Use.SCRIPT: "scripts", Use.MEDIA: "media"}
"""The filter under which a request of each use is refused."""
_DESTINATIONS = {
    "document": Use.PAGE,
    "image": Use.PICTURE,
    "style": Use.STYLE,
    "font": Use.FONT,
    "script": Use.SCRIPT,
    **dict.fromkeys(("iframe", "frame", "fencedframe", "embed", "object"), Use.FRAME),
    **dict.fromkeys(("audio", "video", "track"), Use.MEDIA),
}
_SENT_BY_SCRIPTS = (
    "hx-request",
    "turbo-frame",
    "x-turbo-request-id",
    "x-pjax",
    "x-inertia",
    "turbolinks-referrer",
)
_BY_TYPE = (
    ("image/", Use.PICTURE),
    ("javascript", Use.SCRIPT),
    ("ecmascript", Use.SCRIPT),
    ("text/css", Use.STYLE),
    ("font", Use.FONT),
    ("video/", Use.MEDIA),
    ("audio/", Use.MEDIA),
    ("mpegurl", Use.MEDIA),
)


def use_of_request(headers: Mapping[str, str]) -> Use:
    """Browsers send `Sec-Fetch-Dest` only over HTTPS; without it, `Accept` is the evidence."""
    if destination := headers.get("sec-fetch-dest"):
        through_worker = headers.get("sec-fetch-mode") == "navigate"
        return _DESTINATIONS.get(destination.lower(), Use.PAGE if through_worker else Use.DATA)
    if headers.get("x-requested-with", "").lower() == "xmlhttprequest" or any(
        n in headers for n in _SENT_BY_SCRIPTS
    ):
        return Use.DATA
    accept = headers.get("accept", "").lower()
    if "text/html" in accept or "application/xhtml+xml" in accept:
        return Use.PAGE
    if accept.startswith(("image/", "text/css", "video/", "audio/")):
        return use_of_type(accept.partition(",")[0])
    return Use.DATA if "json" in accept else Use.UNKNOWN


def use_of_type(media_type: str) -> Use:
    return next((use for word, use in _BY_TYPE if word in media_type), Use.UNKNOWN)
