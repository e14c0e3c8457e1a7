"""Gets one fetched response ready to be shown on the portal's origin. Whatever fails, nothing is shown."""

from contextlib import suppress
from dataclasses import replace
from io import BytesIO

from extractors.document import HTML, TEXT, XHTML, is_document
from extractors.filters.sanitizer import GatewayLinks, sanitize
from extractors.legacy import in_charset
from pared.http.bodies import Body
from pared.http.codings import decode, encode
from pared.pipeline.work import RASTER_PICTURES

DOWNLOAD = "application/octet-stream"
SVG = "image/svg+xml"


def made_safe(body: Body, url: str, links: GatewayLinks, charset: str, coding: str) -> Body:
    """A sanitised page, a picture, plain text or a download. This runs in a worker process.

    An SVG passes as it is, because the gateway's policy lets it run and load nothing.
    """
    body = replace(body, data=decode(body.data, body.coding), coding="")
    if body.media_type in RASTER_PICTURES:
        return body
    if media_type := _type_of_picture(body.data):
        return Body(body.data, media_type)
    if body.media_type in (HTML, XHTML, ""):
        markup = sanitize(body.data, body.charset, url, links)
        body = Body(in_charset(markup, charset, markup=True), HTML, charset=charset)
    elif body.media_type == SVG or (url.partition("?")[0].lower().endswith(".svg") and b"<svg" in body.data):
        body = replace(body, media_type=SVG)
    elif body.media_type.startswith("text/") or is_document(body.media_type) or "json" in body.media_type:
        body = replace(body, media_type=TEXT)
    else:
        return replace(body, media_type=DOWNLOAD)
    return replace(body, data=encode(body.data, coding), coding=coding)


def _type_of_picture(data: bytes) -> str:
    """Browsers show a picture whatever it is labelled as, so many sites label theirs loosely."""
    from PIL import Image

    with suppress(OSError, ValueError, Image.DecompressionBombError):
        return Image.MIME[
            Image.open(BytesIO(data), formats=("JPEG", "PNG", "GIF", "WEBP", "AVIF")).format or ""
        ]
    return ""
