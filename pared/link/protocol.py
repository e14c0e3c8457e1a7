"""Requests and responses as HTTP/2 fields. The link's own begin with `~`, and are checked like any input."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import lru_cache
from typing import Annotated, Any

from pydantic import Field, StringConstraints, TypeAdapter

from extractors.document import Rewritten
from extractors.images.options import DisplaySize
from extractors.settings import Settings
from pared.http.codings import LARGEST
from pared.http.fields import HOP_BY_HOP, Fields, joined
from pared.http.resource_types import ResourceType
from pared.pipeline.messages import Request, Response

VERSION = "1"
"""Ends talk to each other only if they have the same."""
CONTROL = "link"
"""The authority of requests that are for the far end itself."""
MOST_BASES = 4
_NEVER_CROSS = HOP_BY_HOP | {"host", "content-length", "transfer-encoding", "expect"}
_ONLY_FOR_THE_BROWSER = (ResourceType.PICTURE, ResourceType.FONT, ResourceType.STYLE, ResourceType.SCRIPT)
_READ_BY_BROWSERS = (
    *("content-", "cache-control", "expires", "pragma", "etag", "last-modified", "vary", "age", "date"),
    *("accept-ranges", "location", "set-cookie", "www-authenticate", "retry-after", "clear-site-data"),
    *("access-control-", "cross-origin-", "timing-allow-origin", "referrer-policy", "strict-transport-"),
    *("x-content-type-options", "service-worker-", "pared-"),
)

type Digest = Annotated[str, StringConstraints(pattern=r"^[\w-]{22}$")]
type Size = Annotated[int, Field(ge=0, le=LARGEST)]


class Scope(StrEnum):
    """Who may benefit from a body that has crossed."""

    PUBLIC = "public"
    STATIC = "static"
    """A site's file that no shared cache may keep. Others whose origin sends the very same bytes may."""
    PRIVATE = "private"


@dataclass(frozen=True, slots=True)
class Keeping:
    """What the origin's own headers allow, which a changed body's no longer show."""

    scope: Scope = Scope.PRIVATE
    seconds: Annotated[int, Field(ge=0, le=2**31)] = 0
    """For how long the response is fresh."""
    vary: tuple[str, ...] = ()
    usable: Annotated[int, Field(ge=-1, le=2**31)] = 0
    """For how long it may be shown in an outage, or -1 if there is no limit."""


@dataclass(frozen=True, slots=True)
class Packing:
    """How a whole body crosses: not at all, as it is, or compressed against `bases` that both ends hold."""

    digest: Digest
    size: Size
    sent: Size = 0
    bases: Annotated[tuple[Digest, ...], Field(max_length=MOST_BASES)] = ()

    @property
    def is_compressed(self) -> bool:
        return 0 < self.sent < self.size


@dataclass(frozen=True, slots=True)
class Hints:
    """What a near end tells beside a request."""

    has: Annotated[tuple[Digest, ...], Field(max_length=8)] = ()
    """Earlier bodies from this address that it holds."""
    picture_accept: str = ""
    """For a page: the `Accept` that its pictures will be asked for with. Without it nothing is sent ahead."""
    knows_site: bool = False
    """Whether it held files of the page's site before this run of the near end, or the far end's."""
    resume_at: Annotated[int, Field(ge=0)] = 0
    resume_digest: str = ""
    """Set for a response that was cut off: the digest of its bytes before `resume_at`, which must recur."""


@dataclass(frozen=True, slots=True)
class Head:
    response: Response
    """Without its body."""
    packing: Packing | None = None
    """None for a response that streams."""
    keeping: Keeping = field(default_factory=Keeping)
    compressed_stream: bool = False


class FarEndError(OSError):
    """The far end could not fetch something, and says why."""


@dataclass(frozen=True, slots=True)
class _OfPage:
    has_page: bool = False
    shown: DisplaySize | None = None
    glyphs: frozenset[int] | None = None
    in_portal: bool = False


@dataclass(frozen=True, slots=True)
class _PageFacts:
    settings: Settings | None = None
    transaction: bool = False
    embeds: frozenset[str] = frozenset()
    shown: dict[str, tuple[int, int, int, int, int, int]] = field(default_factory=dict)
    glyphs: frozenset[int] | None = None
    mapped: str = ""
    spared: frozenset[str] = frozenset()


_adapter: Callable[[Any], TypeAdapter[Any]] = lru_cache(TypeAdapter)


def _dump(value: object) -> str:
    return _adapter(type(value)).dump_json(value, exclude_defaults=True).decode()


_dump_settings = lru_cache(256)(_dump)


@lru_cache(256)
def _load_settings(text: str) -> Settings:
    settings: Settings = _adapter(Settings).validate_json(text)
    return settings


def _load[T](kind: type[T], own: Mapping[str, str], name: str) -> T:
    value: T = _adapter(kind).validate_json(own.get(name, "{}"))
    return value


def _split(fields: Fields) -> tuple[dict[str, str], Fields]:
    """The link's and the pseudo-fields by name, and the message's own."""
    own = {name: value for name, value in fields if name.startswith(("~", ":"))}
    others = tuple(each for each in fields if each[0] not in own)
    if any(set(name + value) & set("\r\n\0") for name, value in fields):
        raise ValueError("a field holds a line break")
    return own, others


def _crossing(fields: Fields | Mapping[str, str], own: Mapping[str, str]) -> Fields:
    pairs = fields.items() if isinstance(fields, Mapping) else fields
    kept = ((name.lower(), value) for name, value in pairs)
    others = (each for each in kept if each[0] not in _NEVER_CROSS and not each[0].startswith(("~", ":")))
    return (*((name, value) for name, value in own.items() if value not in ("", "{}")), *others)


def control_fields(path: str, **values: str) -> Fields:
    own = ((f"~{name}", value) for name, value in values.items())
    return ((":method", "GET"), (":scheme", "https"), (":authority", CONTROL), (":path", path), *own)


def request_fields(request: Request, hints: Hints | None = None) -> Fields:
    scheme, _, rest = request.url.partition("://")
    authority, _, path = rest.partition("/")
    glyphs = request.glyphs if request.type in (ResourceType.FONT, ResourceType.UNKNOWN) else None
    own = {
        ":method": request.method,
        ":scheme": scheme,
        ":authority": authority,
        ":path": f"/{path}",
        "~user": request.user,
        "~type": request.type.value,
        "~settings": _dump_settings(request.settings),
        "~unimposed": f" {_dump_settings(request.unimposed)}" if request.unimposed else "",
        "~page": _dump(_OfPage(request.has_page, request.shown, glyphs, request.in_portal)),
        "~hints": _dump(hints) if hints else "",
        "~length": request.headers.get("content-length", ""),
    }
    return _crossing(request.headers, own)


def parse_request(fields: Fields) -> tuple[Request, Hints]:
    """Raises `ValueError`."""
    own, others = _split(fields)
    scheme, path = own.get(":scheme"), own.get(":path", "")
    if scheme not in ("http", "https") or not path.startswith("/") or not own.get(":authority"):
        raise ValueError("the request has no web address")
    page = _load(_OfPage, own, "~page")
    request = Request(
        url=f"{scheme}://{own[':authority']}{path}",
        settings=_load_settings(own.get("~settings", "{}")),
        type=ResourceType(own.get("~type", "")),
        headers=joined(_with_length(others, own)),
        method=own.get(":method", "GET"),
        user=own.get("~user", "")[:40],
        unimposed=_load_settings(own["~unimposed"]) if "~unimposed" in own else None,
        has_page=page.has_page,
        shown=page.shown,
        glyphs=page.glyphs,
        in_portal=page.in_portal,
    )
    return request, _load(Hints, own, "~hints")


def head_fields(request: Request, head: Head) -> Fields:
    response, packing, keeping = head.response, head.packing, head.keeping
    own = {
        ":status": str(response.status),
        "~body": json.dumps(
            [packing.digest, packing.size, packing.sent, *packing.bases], separators=(",", ":")
        )
        if packing
        else "",
        "~length": "" if packing and request.method != "HEAD" else response.headers.get("content-length", ""),
        "~stream": "zstd" * head.compressed_stream,
        "~keep": _dump(keeping),
        "~original": "" if response.original_size is None else str(response.original_size),
        "~failure": " ".join(response.failure.split()),
    }
    if page := response.page:
        sizes = {
            key: (s.width, s.height, int(s.fixed), int(s.whole), int(s.linked), s.least)
            for key, s in page.shown.items()
        }
        settings = None if page.settings == request.settings else page.settings
        own["~page"] = " " + _dump(
            _PageFacts(settings, page.transaction, page.embeds, sizes, page.glyphs, page.mapped, page.spared)
        )
    fields = response.fields
    if request.type in _ONLY_FOR_THE_BROWSER:
        # No script can read the headers of these, so those that only describe its servers stay behind.
        fields = tuple(each for each in fields if each[0].lower().startswith(_READ_BY_BROWSERS))
    return _crossing(fields, own)


def error_fields(message: str) -> Fields:
    return ((":status", "502"), ("~error", " ".join(message.split())[:300] or "it failed"))


def raise_reported(fields: Fields) -> None:
    if message := dict(fields).get("~error"):
        raise FarEndError(" ".join(message.split())[:300])


def parse_head(request: Request, fields: Fields) -> Head:
    """Raises `FarEndError` for what the far end reports, and for a head that makes no sense."""
    try:
        raise_reported(fields)
        own, others = _split(fields)
        packing = None
        if "~body" in own:
            digest, size, sent, *bases = json.loads(own["~body"])
            packing = _adapter(Packing).validate_python(
                {"digest": digest, "size": size, "sent": sent, "bases": bases}
            )
        if not 200 <= (status := int(own.get(":status", ""))) <= 999:
            raise ValueError("no such status")
        original = max(0, int(own["~original"])) if "~original" in own else None
        response = Response(
            status, _with_length(others, own), original_size=original, failure=own.get("~failure", "")
        )
        if "~page" in own:
            response = replace(response, page=_page(request, _load(_PageFacts, own, "~page")))
        return Head(response, packing, _load(Keeping, own, "~keep"), "~stream" in own)
    except (ValueError, TypeError, RecursionError):
        raise FarEndError("the far end's answer makes no sense; give both ends the same release") from None


def _page(request: Request, facts: _PageFacts) -> Rewritten:
    shown = {
        key: DisplaySize(w, h, bool(fixed), bool(whole), bool(linked), least)
        for key, (w, h, fixed, whole, linked, least) in facts.shown.items()
    }
    return Rewritten(
        b"",
        "",
        facts.settings or request.settings,
        transaction=facts.transaction,
        embeds=facts.embeds,
        shown=shown,
        glyphs=facts.glyphs,
        mapped=facts.mapped,
        spared=facts.spared,
    )


def _with_length(fields: Fields, own: Mapping[str, str]) -> Fields:
    """`Content-Length` crosses under another name, since HTTP/2 would hold the link's own bytes to it."""
    fields = tuple(each for each in fields if each[0].lower() not in _NEVER_CROSS)
    length = own.get("~length", "")
    return (*fields, ("content-length", length)) if length.isascii() and length.isdigit() else fields
