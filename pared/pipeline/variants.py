"""Which requests get the same bytes from the pipeline."""

from extractors.levels import Level
from pared.http import cache_rules
from pared.http.codings import accepted
from pared.http.resource_types import DOCUMENTS, ResourceType
from pared.pipeline.messages import Request
from pared.pipeline.picture_options import picture_options
from pared.pipeline.result_cache import fingerprint


def variant_of(request: Request) -> str:
    """Equal for two requests if the same response from the origin would be shrunk alike for both."""
    settings, headers = request.settings, request.headers
    inputs: list[object] = [
        request.type,
        settings.level is Level.OFF,
        cache_rules.directives(headers).get("no-transform"),
        settings.ignore_no_transform,
    ]
    if request.type in DOCUMENTS or settings.old:
        inputs += settings, request.unimposed
    if request.type is ResourceType.PICTURE or settings.old:
        inputs += "pictures" in settings.filters, picture_options(request), request.unimposed is None
    if request.type in (ResourceType.FONT, ResourceType.UNKNOWN):
        inputs += "fonts" in settings.filters, request.glyphs
    if request.type is ResourceType.UNKNOWN:
        inputs += "origin" in headers, headers.get("referer", "").partition("?")[0].endswith(".css")
    return fingerprint(inputs)[:16]


def form_of(request: Request) -> str:
    """Equal for two requests if either could make do with the other's variant in an outage."""
    settings = request.settings
    inputs: list[object] = [request.type, settings.old]
    if request.type in DOCUMENTS:
        inputs += settings.view, settings.part, settings.wrapper
    if request.type is ResourceType.PICTURE:
        inputs.append(accepted(request.headers.get("accept", "")) & {"image/avif", "image/webp"})
    return fingerprint(inputs)[:8]
