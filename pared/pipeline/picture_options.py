"""What a request for a picture asks of its recoding."""

from urllib.parse import urlsplit

from extractors.images.options import ImageOptions
from pared.http import codings
from pared.pipeline.messages import Request
from pared.users.open_pages import origin_of

_NEWER_FORMATS = frozenset({"image/avif", "image/webp"})


def picture_options(request: Request) -> ImageOptions:
    settings, is_opened = (
        request.settings,
        request.in_portal or "text/html" in request.headers.get("accept", ""),
    )
    return ImageOptions(
        formats=codings.accepted(request.headers.get("accept", "")) & _NEWER_FORMATS,
        screen=settings.width,
        density=settings.density,
        quality=settings.quality,
        grey=settings.grey,
        shown=request.shown,
        name="" if request.in_portal else urlsplit(request.url).path,
        embedded="referer" in request.headers or not is_opened,
        readable=may_be_read(request),
    )


def may_be_read(request: Request) -> bool:
    """Whether a script may have asked for the picture, and the browser would let it read the pixels."""
    headers, referer = request.headers, request.headers.get("referer", "")
    is_named = request.shown is not None or referer.partition("?")[0].endswith(".css")
    if is_named or request.in_portal or "scripts" in request.settings.filters:
        return False
    if "sec-fetch-site" in headers:
        return headers["sec-fetch-site"] == "same-origin" or headers.get("sec-fetch-mode") == "cors"
    return "origin" in headers or (request.has_page and origin_of(referer) == origin_of(request.url))
