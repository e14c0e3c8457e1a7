"""The page that offers a tapped file's smaller copies, and the page that plays one."""

from dataclasses import replace
from html import escape

from extractors.dom.addresses import ORIGINAL, host_of, part_url
from extractors.filters.placeholders import file_name
from extractors.video.addresses import FILE, PLAYLIST, CopyAddress, Version
from extractors.video.manifests import names_manifest
from pared.http.cache_rules import directives
from pared.http.resource_types import ResourceType
from pared.pipeline.messages import Request, Response
from pared.pipeline.remote_files import whole_size
from pared.pipeline.video.delivery import HLS
from pared.pipeline.video.encoder import Copy
from pared.users.open_pages import origin_of
from pared_i18n.messages import Message

SMALLEST_OFFERED = 1_000_000
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; media-src 'self'; img-src data:"
_STYLE = (
    "body{font:17px/1.5 sans-serif;margin:1em auto;padding:0 1em;max-width:40em}h2{overflow-wrap:anywhere}"
    "video,audio{width:100%;max-height:80vh}a{display:block;margin:.6em 0;padding:.7em 1em;border:1px solid;"
    "border-radius:6px;text-decoration:none}"
)


def offer_for(request: Request, response: Response) -> Response | None:
    """The page to show in place of a file that a browser was about to play, if it is worth an offer."""
    headers, media_type = response.headers, response.content.media_type
    if not (media_type.startswith(("video/", "audio/")) and response.status == 200 and _is_a_tap(request)):
        return None
    if (
        (size := whole_size(response) or 0) < SMALLEST_OFFERED
        or headers.get("content-disposition", "").lstrip().lower().startswith("attachment")
        or ("no-transform" in directives(headers) and not request.settings.ignore_no_transform)
        or names_manifest(request.url, media_type)
    ):
        return None
    versions = [Version.SMALL] if media_type.startswith("audio/") else list(Version)
    page = _page(request, 200, request.url, _choices(request, request.url, versions, size))
    cookies = (each for each in response.fields if each[0].lower() == "set-cookie")
    return replace(page, fields=(*page.fields, *cookies))


def player_page(request: Request, copy: Copy, address: CopyAddress) -> Response:
    """A browser that knows no HLS takes the second source."""
    tag = "video" if copy.facts.shows(copy.version) else "audio"
    sources = "".join(
        f'<source src="{escape(replace(address, piece=piece).path)}" type="{media_type}">'
        for piece, media_type in ((PLAYLIST, HLS), (FILE, f"{tag}/mp4"))
    )
    has_both = copy.facts.has_sound and copy.facts.frame_rate
    others = [version for version in Version if has_both and version is not copy.version]
    player = f"<{tag} controls autoplay playsinline>{sources}</{tag}>"
    return _page(
        request, 200, address.source, player + _choices(request, address.source, others, copy.source.size)
    )


def refusal_page(request: Request, status: int, source: str, reason: str) -> Response:
    text = " ".join(map(request.settings.say, (Message("No smaller copy can be made."), reason)))
    return _page(request, status, source, f"<p>{escape(text)}{_choices(request, source, [], 0)}")


def _is_a_tap(request: Request) -> bool:
    """Whether the browser will show the answer. One that saves it must never get a page in a file's place."""
    headers, settings = request.headers, request.settings
    if request.type is not ResourceType.PAGE or request.method != "GET" or request.in_portal or settings.old:
        return False
    if "video" not in settings.filters or "upgrade-insecure-requests" not in headers:
        return False
    # Only Chromium's request for `<a download>` differs from a tap's. The attribute holds within one origin.
    may_be_download = origin_of(headers.get("referer", "")) == origin_of(request.url)
    may_be_download |= headers.get("sec-fetch-site") == "same-origin"
    is_shown = headers.get("sec-fetch-dest", "document") == "document" and "text/html" in headers.get(
        "accept", ""
    )
    return is_shown and ("Chrome/" in headers.get("user-agent", "") or not may_be_download)


def _choices(request: Request, source: str, versions: list[Version], size: int) -> str:
    links = [(CopyAddress(source, version).url, version.label) for version in versions]
    original = Message("Original, %(size)s MB", size=f"{size / 1e6:.1f}") if size else Message("Original")
    links.append((part_url(source, ORIGINAL), original))
    return "".join(f'<a href="{escape(url)}">{escape(request.settings.say(text))}</a>' for url, text in links)


def _page(request: Request, status: int, source: str, content: str) -> Response:
    name, language = escape(file_name(source) or host_of(source)), request.settings.language
    body = (
        f"<!DOCTYPE html><html lang={language} dir={language.direction}>"
        '<meta charset=utf-8><meta name=viewport content="width=device-width">'
        '<meta name=color-scheme content="light dark"><link rel=icon href="data:,">'
        f"<title>{name}</title><style>{_STYLE}</style><h2>{name}</h2>{content}<p><small>pared</small>"
    ).encode(errors="replace")
    fields = {
        "content-type": "text/html; charset=utf-8",
        "content-length": str(len(body)),
        "content-security-policy": _POLICY,
        "cache-control": "no-store",
    }
    return Response(status, tuple(fields.items()), body)
