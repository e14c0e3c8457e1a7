"""Which responses are worth holding for work, judged by their headers. All others stream untouched."""

import re
from collections.abc import Mapping
from enum import Enum, auto

from extractors.document import HTML, XHTML, is_document
from extractors.levels import Level
from extractors.settings import Settings, View
from extractors.views.pdf.parts import wants_text
from pared.http import codings
from pared.http.bodies import content_type
from pared.http.cache_rules import directives
from pared.http.fields import stated_length
from pared.http.resource_types import DOCUMENTS, ResourceType, is_loaded_by_page, type_of_media
from pared.pipeline.manifests import may_be_manifest
from pared.pipeline.messages import Request

SMALLEST_TEXT = 300
LARGEST_TEXT = 8_000_000
RASTER_PICTURES = frozenset(f"image/{name}" for name in ("jpeg", "png", "gif", "webp", "avif", "bmp"))
_PAGE_STATUSES = (200, 203, 404, 410)
"""Other errors are often challenges that only their scripts can answer."""
_TEXT = re.compile(r"text/(?!event-stream).*|.*(json|xml|javascript|ecmascript|wasm)")
_TAG_FILTERS = frozenset({"images", "media", "scripts", "link-lists", "empty-tables"})


class Work(Enum):
    PAGE = auto()
    PICTURE = auto()
    FONT = auto()
    TEXT = auto()
    PDF = auto()
    MANIFEST = auto()


def resolved_type(request: Request, response: Mapping[str, str]) -> ResourceType:
    """Over plain HTTP, only the response tells that a page asked for a script, a font or a video."""
    unknown = request.type is ResourceType.UNKNOWN
    if not (unknown or request.settings.old):
        return request.type
    guess = type_of_media(content_type(response.get("content-type", ""))[0])
    if request.settings.old and guess is ResourceType.PICTURE and (unknown or request.type in DOCUMENTS):
        return guess
    if unknown and request.method == "GET" and "referer" in request.headers:
        scripted = not request.has_page or "scripts" not in request.settings.filters
        if is_loaded_by_page(guess, request.headers, request.url, scripted=scripted):
            return guess
    return request.type


def work_for(request: Request, status: int, response: Mapping[str, str], body: bytes = b"") -> Work | None:
    """The `body`, once it has come, shows whether a loosely labelled response is a manifest."""
    length, settings = stated_length(response), request.settings
    media_type, filters = content_type(response.get("content-type", ""))[0], settings.filters
    if request.method == "HEAD" or (length or 0) > codings.LARGEST:
        return None
    if request.in_portal:
        if status == 200 and wants_text(settings, media_type, length):
            return Work.PDF
        if media_type in (HTML, XHTML) or not (media_type or request.type is ResourceType.PICTURE):
            return None if "location" in response else Work.PAGE
        is_picture = media_type.startswith("image/") or request.type is ResourceType.PICTURE
        return Work.PICTURE if is_picture else None
    if _is_off_limits(request, response):
        return None
    if "video" in filters and may_be_manifest(request, status, response, body):
        return Work.MANIFEST
    if status not in _PAGE_STATUSES:
        return None
    kind = resolved_type(request, response)
    if kind in DOCUMENTS and is_document(media_type) and _changes(media_type, settings):
        return Work.PAGE
    is_single = status == 200 and not media_type.startswith("multipart/")
    if kind is ResourceType.PICTURE and "pictures" in filters and is_single:
        return Work.PICTURE
    if kind is ResourceType.FONT and "fonts" in filters and is_single:
        return Work.FONT
    if settings.level is Level.OFF or not _TEXT.fullmatch(media_type):
        return None
    is_static = kind in (ResourceType.SCRIPT, ResourceType.STYLE)
    if length is None:
        # Anything else of unstated length may be a feed of events, whose reader waits for each piece.
        return Work.TEXT if is_static else None
    helps = is_static or codings.best_coding(request.headers.get("accept-encoding", ""))
    return Work.TEXT if helps and SMALLEST_TEXT <= length <= LARGEST_TEXT else None


def _changes(media_type: str, settings: Settings) -> bool:
    if media_type == HTML:
        return settings.changes_pages
    return (
        bool(settings.filters & _TAG_FILTERS or settings.tags or settings.part)
        or settings.view is not View.PAGE
    )


def _is_off_limits(request: Request, response: Mapping[str, str]) -> bool:
    return (
        "no-transform" in directives(request.headers)
        or ("no-transform" in directives(response) and not request.settings.ignore_no_transform)
        or "pared-applied" in response
        or response.get("content-disposition", "").lstrip().lower().startswith("attachment")
        or response.get("content-encoding", "").strip().lower() not in codings.KNOWN
    )
