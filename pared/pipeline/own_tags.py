"""The entity tags of bodies that pared changed. Each also says what the body was made from.

    W/"pared-CONTENT.CHECKSUM"            a checksum of the original body
    W/"pared-CONTENT.VARIANT.VALIDATOR"   the origin's own validator, for a picture or a font

With the second form a browser's revalidation reaches the origin as one, though pared has kept nothing. A page
cannot do with that: it has to be read again, for what its parts need to know.
"""

import re
import zlib
from email.utils import formatdate

from pared.http.cache_rules import Headers, parse_date
from pared.http.conditions import tags_in
from pared.http.resource_types import ResourceType
from pared.http.stored import Stored
from pared.pipeline.messages import Request, Response
from pared.pipeline.variants import variant_of

PREFIX = '"pared-'
_OWN = re.compile(
    r'W/"pared-(?P<content>\w+)\.(?P<made_for>\w+)(?:\.(?P<validator>[sw][!#-~]*|m\d{1,11}))?"', re.ASCII
)
_ORIGINS = re.compile(r'(W/)?"([!#-~]{0,100})"')


def own_tag(request: Request, original: Response, content: str) -> str:
    is_font = request.type is ResourceType.FONT or "font" in original.content.media_type
    validator = _packed(original.headers) if is_font or request.type is ResourceType.PICTURE else ""
    source = f"{_variant(request)}.{validator}" if validator else _checksum(original.body)
    return f'W/{PREFIX}{content}.{source}"'


def is_among(tag: str, if_none_match: str) -> bool:
    """Two of pared's tags name the same body if their contents agree, whatever each was made from."""
    own = _OWN.fullmatch(tag)
    if own and f"{PREFIX}{own['content']}." in if_none_match:
        return True
    return any(each in tags_in(if_none_match) for each in tags_in(tag))


def origins_conditions(if_none_match: str, request: Request) -> dict[str, str]:
    """What to ask the origin, if an unchanged original would still give the client's variant."""
    own = _OWN.fullmatch(if_none_match)
    if not own or not own["validator"] or own["made_for"] != _variant(request):
        return {}
    kind, value = own["validator"][0], own["validator"][1:]
    if kind == "m":
        return {"if-modified-since": formatdate(int(value), usegmt=True)}
    return {"if-none-match": f'{"W/" if kind == "w" else ""}"{value}"'}


def was_made_from(if_none_match: str, stored: Stored) -> bool:
    if not (own := _OWN.fullmatch(if_none_match)):
        return False
    if own["validator"]:
        return own["validator"] == _packed(stored.headers)
    return bool(stored.body) and own["made_for"] == _checksum(stored.body)


def _packed(origin: Headers) -> str:
    if tag := _ORIGINS.fullmatch(origin.get("etag", "")):
        return ("w" if tag[1] else "s") + tag[2]
    modified = parse_date(origin.get("last-modified", "")) or 0
    return f"m{modified:.0f}" if modified > 0 else ""


def _variant(request: Request) -> str:
    return variant_of(request)[:6]


def _checksum(body: bytes) -> str:
    return f"{zlib.crc32(body):08x}"
