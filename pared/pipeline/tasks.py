"""What worker processes do. Everything that decodes bytes from an origin is called from here.

Each task imports its own libraries, so a process loads only those of the work that it is given.
"""

import hashlib
import re
from collections.abc import Generator
from dataclasses import dataclass, replace
from pathlib import Path

from cachetools import LRUCache

from extractors.document import HTML, TEXT, Document, Missing, Rewritten, Subresources, is_document, short_key
from extractors.images.options import ImageOptions
from extractors.legacy import LegacyBrowser, in_charset
from extractors.preload import Preload, Preloads
from extractors.settings import Effort, Settings
from extractors.video.renditions import Ceiling
from pared.http.bodies import Body
from pared.http.codings import decode, encode

DECODED = "identity"
"""The coding of a body that a pair's link will compress."""
RECODING_HEADERS = 100
"""Bytes of the headers that announce a better coding, which it has to save first."""
LARGEST_LEFT = 100_000
"""A picture of more bytes that cannot be shrunk with minimal effort gets more."""
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")


@dataclass(frozen=True, slots=True)
class Result:
    body: Body | None = None
    """None if the original is as good."""
    tag: str = ""
    """Identifies changed content, at whatever effort it was coded. Empty if only the coding differs."""
    page: Rewritten | None = None
    effort: Effort = Effort.FULL


@dataclass(frozen=True, slots=True)
class PageJob:
    body: Body
    url: str
    settings: Settings
    policies: tuple[str, ...] = ()
    ads: Path | None = None
    unimposed: Settings | None = None
    rendered: bool = False
    """Whether it is the page that a shell's scripts built at the proxy."""
    has_cookies: bool = False


@dataclass(frozen=True, slots=True)
class _Paused:
    plain: bytes
    fetched: Subresources
    steps: Generator[Missing, None, Rewritten | None]


_paused: LRUCache[str, _Paused] = LRUCache(3)
"""Parsed pages that wait for stylesheets or a layout, while this process takes other calls."""


def rewrite_page(
    job: PageJob, key: str, fetched: Subresources, coding: str, effort: Effort
) -> Result | Missing:
    """After a `Missing`, call again with the same `key`. Another process can go on too, by parsing anew."""
    from extractors.rewrite import rewrite

    body = job.body
    if (paused := _paused.pop(key, None)) is None:
        plain = decode(body.data, body.coding)
        if _is_binary(plain) and not (body.charset or "").startswith("utf-16"):
            return Result()
        document = Document(
            plain, job.url, body.media_type or HTML, body.charset, job.policies, job.rendered, job.has_cookies
        )
        paused = _Paused(plain, fetched, rewrite(document, job.settings, fetched, job.ads, job.unimposed))
    vars(paused.fetched).update(vars(fetched), lists_files=coding == DECODED)
    try:
        missing = next(paused.steps)
    except StopIteration as finished:
        return _written(finished.value, job, paused.plain, coding, effort)
    _paused[key] = paused
    return missing


def rewrite_picture(body: Body, options: ImageOptions, coding: str, effort: Effort) -> Result:
    from extractors.images.quick import shrink_quickly
    from extractors.images.shrink import shrink_picture

    plain, picture = decode(body.data, body.coding), None
    if effort is Effort.MINIMAL and not options.grey:
        picture = shrink_quickly(plain, options)
        if picture is None and len(body.data) <= LARGEST_LEFT:
            return Result()
    picture = picture or shrink_picture(plain, replace(options, effort=effort))
    if picture is None:
        compresses = "svg" in body.media_type or "icon" in body.media_type
        return _recoded(body, plain, coding, effort) if compresses else Result()
    new = _smallest(Body(picture.data, picture.media_type), coding * ("svg" in picture.media_type), effort)
    asked = repr(replace(options, formats=frozenset())), *sorted(options.formats)
    return (
        Result(new, _tag(plain, *map(str.encode, asked))) if _is_gain(new, body, plain, coding) else Result()
    )


def rewrite_legacy_picture(
    body: Body, options: ImageOptions, browser: LegacyBrowser, coding: str, effort: Effort
) -> Result:
    """The result may be larger than an original that the browser could not show."""
    from extractors.legacy.pictures import legacy_picture

    picture = legacy_picture(decode(body.data, body.coding), options, browser)
    return Result(Body(picture.data, picture.media_type), _tag(picture.data)) if picture else Result()


def rewrite_font(body: Body, used: frozenset[int] | None, coding: str, effort: Effort) -> Result:
    from extractors.media.fonts import reduce_font

    plain = decode(body.data, body.coding)
    font = reduce_font(plain, used)
    if font is None:
        return _recoded(body, plain, coding, effort)
    new = _smallest(Body(font, body.media_type), coding, effort)
    return Result(new, _tag(font)) if _is_gain(new, body, plain, coding) else Result()


def trim_manifest(body: Body, ceiling: Ceiling, live_ceiling: Ceiling, coding: str, effort: Effort) -> Result:
    from extractors.video import manifests

    plain = decode(body.data, body.coding)
    if (trimmed := manifests.trim_manifest(plain, ceiling, live_ceiling)) is None:
        return _recoded(body, plain, coding, effort)
    return Result(_smallest(replace(body, data=trimmed, coding=""), coding, effort), _tag(trimmed))


def recode(body: Body, coding: str, effort: Effort) -> Result:
    return _recoded(body, decode(body.data, body.coding), coding, effort)


def recode_best(body: Body) -> Result:
    return replace(recode(body, "br", Effort.BEST), effort=Effort.BEST)


def files_in(file: Preload, content: bytes, page: Preloads) -> tuple[Preload, ...]:
    from extractors.preload import finding

    return finding.files_in(file, content, page)


def _written(page: Rewritten | None, job: PageJob, plain: bytes, coding: str, effort: Effort) -> Result:
    if page is None:
        return _recoded(job.body, plain, coding, effort)
    data, page.data = page.data, b""
    page.shown = {short_key(url): size for url, size in page.shown.items()}
    if data or page.needed:
        is_text = is_document(page.media_type) or page.media_type.startswith("text/")
        charset = page.charset if is_text else None
        if job.settings.old and page.media_type in (HTML, TEXT):
            charset = job.settings.old.charset
            data = in_charset(data.decode(), charset, markup=page.media_type == HTML)
        new = _smallest(Body(data, page.media_type, charset=charset), coding, effort)
        if page.needed or _is_gain(new, job.body, plain, coding):
            return Result(new, _tag(data), page)
    page.policy = None
    return replace(_recoded(job.body, plain, coding, effort), page=page)


def _is_binary(plain: bytes) -> bool:
    """Whether this is a download under a page's label. UTF-16 text is full of zero bytes, but has a BOM."""
    if plain.startswith((b"\xff\xfe", b"\xfe\xff")):
        return False
    head = plain[:1024]
    return head.startswith(b"%PDF-") or len(_CONTROL.findall(head)) > len(head) / 50


def _is_gain(new: Body, original: Body, plain: bytes, coding: str) -> bool:
    return len(new.data) < len(plain if coding == DECODED else original.data)


def _recoded(body: Body, plain: bytes, coding: str, effort: Effort) -> Result:
    if coding == DECODED:
        return Result(replace(body, data=plain, coding="")) if body.coding else Result()
    new = _smallest(replace(body, data=plain, coding=""), coding, effort)
    return Result(new) if len(new.data) + RECODING_HEADERS < len(body.data) else Result()


def _smallest(plain: Body, coding: str, effort: Effort) -> Body:
    encoded = encode(plain.data, coding, effort)
    return replace(plain, data=encoded, coding=coding) if len(encoded) < len(plain.data) else plain


def _tag(*pieces: bytes) -> str:
    return hashlib.sha256(b"\0".join(pieces)).hexdigest()[:12]
