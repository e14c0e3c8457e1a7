"""The gateway: browsing inside the portal, for devices that cannot set a proxy or install a certificate.

A page's address is `/go/MODE/SCHEME/HOST/PATH?QUERY`, so that a search form can replace the query.
"""

import hmac
import re
from dataclasses import replace
from typing import Literal
from urllib.parse import quote, unquote

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from markupsafe import Markup

from extractors.document import HTML, short_key
from extractors.dom.actions import split_action
from extractors.dom.addresses import ORIGINAL, PICTURE, SCRIPTS, host_of, site_of, split_part
from extractors.filters.sanitizer import TICKET, GatewayLinks, gate_path
from extractors.levels import Level
from extractors.settings import Settings, View
from extractors.views.maps.address import SITE
from extractors.views.pdf import parts as pdf
from monitor.ledger import Demand
from monitor.policy import Side
from pared.http import notices
from pared.http.bodies import Body
from pared.http.codings import accepted, best_coding
from pared.http.resource_types import ResourceType
from pared.net.client import FETCH_ERRORS, USER_AGENT, describe_failure
from pared.pipeline import messages
from pared.pipeline.remote_files import file_of
from pared.pipeline.workers import WorkError
from pared.portal.caller import Caller
from pared.portal.components import Components
from pared.portal.download_question import is_navigation
from pared.portal.gateway.fetching import NotFetchedError, Visit, fetch, kind_of
from pared.portal.gateway.modes import OWN, Mode, mode_choices
from pared.portal.gateway.sanitizing import DOWNLOAD, SVG, made_safe
from pared.portal.pdf_text import text_saves
from pared.portal.web import (
    CurrentCaller,
    RunningProxy,
    foreign,
    language_of,
    owner_of,
    render_text,
    render_translated,
    speaking,
)
from pared.users.legacy_browsers import for_old_browser, gets_old
from pared.users.open_pages import SHOWN_SECONDS, origin_of
from pared.users.prefs_header import applied_header
from pared.users.typed_urls import has_scheme, typed_url
from pared_i18n.messages import Message, translate

router = APIRouter(prefix="/go", include_in_schema=False)

LARGEST_SEARCH = 64_000
PICTURE_SECONDS = 3600
GUESS_SECONDS = 90
POLICY = (
    "sandbox allow-forms allow-downloads; default-src 'none'; style-src 'unsafe-inline'; "
    "img-src data: 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_SVG_POLICY = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_OF_A_WRONG_SCHEME = (notices.NO_TLS, notices.UNREACHABLE, notices.TIMED_OUT)
_PASSING = (notices.UNREACHABLE, notices.TIMED_OUT, notices.LINK_DOWN, notices.NO_SUCH_HOST)


def _mode(level: str) -> Mode:
    try:
        return Mode.parse(level)
    except ValueError:
        raise HTTPException(404) from None


@router.get("")
async def start(
    request: Request, proxy: RunningProxy, caller: CurrentCaller, url: str = "", level: str = OWN
) -> Response:
    mode = _mode(level)
    if path := gate_path(f"/go/{mode}", typed_url(url)):
        guess = "" if has_scheme(url) else typed_url(url)
        proxy.ttl_store.put([("gateway-guess", caller.user)], guess.partition("#")[0], GUESS_SECONDS)
        return RedirectResponse(path, 303)
    return _form(request, proxy, mode, url.strip(), notices.NOT_AN_ADDRESS if url.strip() else None)


@router.api_route("/{level}/{scheme}/{rest:path}", methods=["GET", "POST"])
async def browse(
    request: Request, proxy: RunningProxy, caller: CurrentCaller, level: str, scheme: Literal["http", "https"]
) -> Response:
    mode, (url, part) = _mode(level), _target(request, scheme)
    if part in (ORIGINAL, SCRIPTS):
        fuller = gate_path(f"/go/{Mode(Level.NO_SCRIPTS, View.PAGE)}", url)
        return render_translated(request, "gateway/original.html", url=url, fuller=fuller)
    if part == SITE:
        return RedirectResponse("/maps", 303)
    search, owner = await _search(request, proxy, caller) if request.method == "POST" else (None, "")
    is_inline = part == PICTURE and "text/html" not in request.headers.get("accept", "")
    if search is None and not is_inline:  # A sandboxed page sends the device's cookie only with a link.
        owner = await owner_of(request)
    wanted, reason = await _wanted(request, proxy, caller, mode, url, part)
    if is_inline and "ads" in wanted.settings.filters and proxy.blocker.blocks(url, "", ResourceType.PICTURE):
        return Response(status_code=403)
    may_ask = part != pdf.DOWNLOAD and is_navigation(request.method, request.headers)
    try:
        visit, prefix = Visit(proxy.ttl_store, owner), f"/go/{mode}"
        url, got = await fetch(proxy, visit, wanted, search or b"", prefix if may_ask else "")
        if got is None:
            return RedirectResponse(gate_path(prefix, url) or "/go", 303)
        if got.failure and part != PICTURE:
            return _form(request, proxy, mode, url, notices.NOT_SHOWN)
        bar = _bar(request, proxy, mode, wanted.settings, url, got.status, reason)
        body = await _made_safe(request, proxy, wanted, got, url, prefix, _ticket(proxy, caller, owner), bar)
    except NotFetchedError as stop:
        return _form(request, proxy, mode, url, stop.notice)
    except WorkError:
        return _form(request, proxy, mode, url, notices.NOT_SHOWN)
    except (*FETCH_ERRORS, ValueError) as error:
        notice = notices.notice_of(error)
        guess = proxy.ttl_store.get("gateway-guess", caller.user) or ""
        if search is None and origin_of(guess) == origin_of(url) and notice in _OF_A_WRONG_SCHEME:
            return RedirectResponse(_with_other_scheme(mode, url), 303)
        return _form(request, proxy, mode, url, notice, describe_failure(error))
    await _count(proxy, wanted, url, got, body)
    return _answer(url, got, body, wanted.settings.level)


def _target(request: Request, scheme: str) -> tuple[str, str]:
    """The address and the part of it that is wanted. The raw path counts, as `%2F` is not `/`."""
    host, _, path = request.scope["raw_path"].decode(errors="replace").split("/", 4)[-1].partition("/")
    query = request.scope["query_string"].decode(errors="replace")
    part, target = split_part(f"/{path}{'?' if query else ''}{query}")
    action, url = split_action(f"{scheme}://{unquote(host).rpartition('@')[2]}{target}")
    return url, action if action == pdf.DOWNLOAD or pdf.parse_part(action) else part


async def _wanted(
    request: Request, proxy: Components, caller: Caller, mode: Mode, url: str, part: str
) -> tuple[messages.Request, str]:
    """What to fetch, and why its level is stricter than the user's, if it is."""
    preferences, ladder, host = await proxy.preferences.preferences(caller.user), proxy.ladder, host_of(url)
    level = mode.level_for(preferences, host, proxy.level, ladder)
    demand = Demand() if preferences.site_level(host) else proxy.governor.demand(caller.user)
    settings = mode.settings(preferences, level, ladder.levels[demand.rank], ladder)
    if not preferences.states_width:
        settings = (await proxy.screens.of(caller.user, caller.address, request.headers)).fit(settings)
    if gets_old(preferences, request.headers.get("user-agent", "")):
        unbridged = preferences.model_copy(update={"bridge": False})
        settings = for_old_browser(settings, unbridged, request.headers.get("accept", ""))
    is_get, is_picture = request.method == "GET", part == PICTURE
    if is_get and part != pdf.DOWNLOAD and text_saves(proxy):
        settings = replace(settings, switched_on=settings.switched_on | {pdf.AS_TEXT})
    part = "" if part in (PICTURE, pdf.DOWNLOAD) else part
    wanted = messages.Request(
        url,
        replace(settings, proxied=is_get, part=part, language=language_of(request)),
        ResourceType.PICTURE if is_picture else ResourceType.PAGE,
        _headers(request),
        request.method,
        caller.user,
        in_portal=True,
    )
    if is_picture and "text/html" not in request.headers.get("accept", ""):
        sizes = proxy.ttl_store.get("gateway-pictures", caller.user) or {}
        wanted = replace(wanted, shown=sizes.get(short_key(url)))
    return wanted, "" if settings.level is level else demand.reason


def _ticket(proxy: Components, caller: Caller, owner: str) -> str:
    """Shows that the gateway served a form to this user, and says whose visit it belongs to."""
    signature = hmac.new(proxy.secret.encode(), f"gateway {caller.user} {owner}".encode(), "sha256")
    return f"{owner.encode().hex()}.{signature.hexdigest()[:24]}"


async def _search(request: Request, proxy: Components, caller: Caller) -> tuple[bytes, str]:
    """The form's bytes without the ticket, and its visit's owner. The bytes are in the origin's charset."""
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > LARGEST_SEARCH:
            raise HTTPException(413, Message("That form is too large for the gateway."))
    pairs = body.split(b"&")
    for pair in pairs:
        if found := re.fullmatch(TICKET.encode() + rb"=((?:[0-9a-f]{2})*)\.\w+", pair):
            owner = bytes.fromhex(found[1].decode()).decode(errors="replace")
            if hmac.compare_digest(pair, f"{TICKET}={_ticket(proxy, caller, owner)}".encode()):
                return b"&".join(each for each in pairs if each != pair), owner
    raise HTTPException(403, Message("The gateway sends only forms that it showed you. Reload the page."))


def _headers(request: Request) -> dict[str, str]:
    """The origin learns the browser's kind, languages and picture formats, and none of its cookies."""
    formats = sorted(accepted(request.headers.get("accept", "")) & {"image/avif", "image/webp"})
    accept = ",".join(["text/html,application/xhtml+xml", *formats, "*/*;q=0.8"])
    headers = {"accept": accept, "accept-encoding": "br, gzip", "user-agent": USER_AGENT}
    for name in ("user-agent", "accept-language"):
        if (value := request.headers.get(name)) and value.isascii():
            headers[name] = value
    return headers


def _bar(
    request: Request, proxy: Components, mode: Mode, settings: Settings, url: str, status: int, reason: str
) -> str:
    is_reader = settings.level is Level.READER
    other = Mode(Level.NO_SCRIPTS if is_reader else Level.READER, View.PAGE)
    with speaking(settings.language):
        return render_text(
            request,
            "gateway/bar.html",
            url=url,
            mode=str(mode),
            modes=_choices(proxy, mode),
            is_reader=is_reader,
            switch=gate_path(f"/go/{other}", url) if settings.proxied else "",
            status=status,
            reason=reason,
        )


def _choices(proxy: Components, mode: Mode) -> dict[str, str]:
    """A mode from a typed address, which the menu lacks, stands in the place of the one that it resembles."""
    choices, nearest = mode_choices(proxy.ladder), str(replace(mode, view=View.PAGE))
    if str(mode) in choices:
        return choices
    return {str(mode) if name == nearest else name: words for name, words in choices.items()}


async def _made_safe(
    request: Request,
    proxy: Components,
    wanted: messages.Request,
    got: messages.Response,
    url: str,
    prefix: str,
    ticket: str,
    bar: str,
) -> Body:
    settings = wanted.settings
    has_pictures = "images" not in settings.filters
    if got.page and has_pictures:
        proxy.ttl_store.put([("gateway-pictures", wanted.user)], got.page.shown, SHOWN_SECONDS)
    links = GatewayLinks(prefix, ticket, bar, has_pictures, settings.language)
    charset = settings.old.charset if settings.old else "utf-8"
    coding = best_coding(request.headers.get("accept-encoding", ""))
    return await proxy.pipeline.pages.run(
        made_safe, got.content, url, links, charset, coding, user=wanted.user
    )


async def _count(
    proxy: Components, wanted: messages.Request, url: str, got: messages.Response, body: Body
) -> None:
    governor, original, sent = proxy.governor, got.original_size or len(got.body), len(body.data)
    if governor.policy.side is Side.ORIGIN:
        sent = original if got.crossed is None else got.crossed
    kind = "page" if body.media_type == HTML else "picture" if "image/" in body.media_type else "other"
    governor.record(wanted.user, kind, proxy.ladder.rank(wanted.settings.level), original, sent)
    governor.attribute(wanted.user, kind_of(url, got), site_of(host_of(url)), sent)
    if body.media_type != HTML:
        await governor.pace(wanted.user, len(body.data))


def _answer(url: str, got: messages.Response, body: Body, level: Level) -> Response:
    """None of the origin's headers pass. A status that would make a browser act, such as 401, becomes 502."""
    response = foreign(body.data, _SVG_POLICY if body.media_type == SVG else POLICY)
    response.status_code = 200 if got.status < 300 else got.status if got.status in (403, 404, 410) else 502
    charset = f"; charset={body.charset}" if re.fullmatch(r"[\w-]+", body.charset or "", re.ASCII) else ""
    response.headers["content-type"] = body.media_type + charset
    # Either lets Back cost nothing.
    lasts = body.media_type.startswith("image/") and not re.search(
        "no-", got.origin_headers.get("cache-control", "")
    )
    response.headers["cache-control"] = f"private, {f'max-age={PICTURE_SECONDS}' if lasts else 'no-cache'}"
    if body.coding:
        response.headers.update({"content-encoding": body.coding, "vary": "Accept-Encoding"})
    response.headers["x-robots-tag"] = "noindex, nofollow"
    response.headers["pared-applied"] = applied_header(level.value)
    if body.media_type == DOWNLOAD:
        name = quote(file_of(url, got.headers).name, safe="")
        response.headers["content-disposition"] = f"attachment; filename*=UTF-8''{name}"
    return response


def _with_other_scheme(mode: Mode, url: str) -> str:
    scheme, _, rest = url.partition(":")
    return gate_path(f"/go/{mode}", f"{'http' if scheme == 'https' else 'https'}:{rest}")


def _form(
    request: Request, proxy: Components, mode: Mode, url: str, notice: notices.Notice | None, detail: str = ""
) -> Response:
    """The start page. After a failure it keeps the address, and says what went wrong."""
    return render_translated(
        request,
        "gateway/start.html",
        200 if notice is None else 422 if notice is notices.NOT_AN_ADDRESS else notice.status,
        url=url,
        mode=str(mode),
        modes=_choices(proxy, mode),
        notice=notice,
        advice=Markup(translate(notice.advice, language_of(request)) if notice else ""),
        detail=detail,
        plain=_with_other_scheme(mode, url) if notice in _OF_A_WRONG_SCHEME and url[:6] == "https:" else "",
        may_pass=notice in _PASSING,
    )
