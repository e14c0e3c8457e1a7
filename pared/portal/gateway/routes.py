"""The gateway: browsing inside the portal, for devices that cannot set a proxy or install a certificate.

A page's address is `/go/LEVEL/SCHEME/HOST/PATH?QUERY`, so that a search form can replace the query.
"""

import asyncio
import hmac
import re
from dataclasses import replace
from typing import Literal
from urllib.parse import quote, unquote, urljoin

import httpx
from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from extractors.document import HTML
from extractors.dom.actions import split_action
from extractors.dom.addresses import ORIGINAL, PICTURE, host_of, site_of, split_part
from extractors.filters.sanitizer import TICKET, GatewayLinks, gate_path
from extractors.levels import Level
from extractors.settings import Settings, View
from extractors.views.pdf import parts as pdf
from monitor.policy import Side
from pared.http import notices
from pared.http.bodies import Body
from pared.http.codings import accepted, best_coding, encode
from pared.http.fields import stated_length
from pared.http.resource_types import ResourceType
from pared.http.traffic_kinds import Kind, kind_of_response
from pared.net.client import FETCH_ERRORS, LARGEST, USER_AGENT
from pared.pipeline import messages
from pared.pipeline.workers import WorkError
from pared.portal.admittance import Admittance, Refusal
from pared.portal.components import Components
from pared.portal.gateway.sanitizing import DOWNLOAD, made_safe
from pared.portal.pdf_text import text_saves
from pared.portal.web import CurrentCaller, RunningProxy, foreign, render, templates
from pared.users.legacy_browsers import for_old_browser, gets_old
from pared.users.preferences import Preferences
from pared.users.prefs_header import applied_header

router = APIRouter(prefix="/go", include_in_schema=False)

type GateLevel = Literal["reader", "no-images"]

SECONDS = 60
MOST_REDIRECTS = 20
_REDIRECTS = (301, 302, 303, 307, 308)
LARGEST_SEARCH = 64_000
POLICY = (
    "sandbox allow-forms allow-downloads; default-src 'none'; style-src 'unsafe-inline'; "
    "img-src data: 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_FORM = "application/x-www-form-urlencoded"
_TYPED = re.compile(
    r"(?:(https?):/{0,3})?((?:[\w-]+\.)*[\w-]+\.?|\[[0-9a-f:.]+\])(:\d{1,5})?([/?#].*)?", re.I
)


class _RefusedError(Exception):
    def __init__(self, refusal: Refusal) -> None:
        self.refusal = refusal


def typed_url(text: str) -> str:
    """An address as people type or paste it; HTTPS unless it says otherwise. Empty if it is none."""
    found = _TYPED.fullmatch(text.strip().strip("<>\"'\ufeff\u200b"))
    if found is None:
        return ""
    scheme, host, port, rest = found.groups("")
    return f"{scheme.lower() or 'https'}://{host.lower()}{port}{rest}" if int(port[1:] or 0) < 65536 else ""


@router.get("")
async def start(request: Request, url: str = "", level: GateLevel = "reader") -> Response:
    if path := gate_path(f"/go/{level}", typed_url(url)):
        return RedirectResponse(path, 303)
    return render(request, "gateway/start.html", 422 if url.strip() else 200, url=url.strip(), level=level)


@router.api_route("/{level}/{scheme}/{rest:path}", methods=["GET", "POST"])
async def browse(
    request: Request,
    proxy: RunningProxy,
    caller: CurrentCaller,
    level: GateLevel,
    scheme: Literal["http", "https"],
) -> Response:
    # The raw path, since the origin may tell `%2F` from `/`.
    host, _, path = request.scope["raw_path"].decode(errors="replace").split("/", 4)[-1].partition("/")
    query = request.scope["query_string"].decode(errors="replace")
    part, target = split_part(f"/{path}{'?' if query else ''}{query}")
    action, url = split_action(f"{scheme}://{unquote(host).rpartition('@')[2]}{target}")
    part = action if pdf.parse_part(action) else part
    if part == ORIGINAL:
        return render(request, "gateway/original.html", url=url, fuller=gate_path("/go/no-images", url))
    ticket = hmac.new(proxy.secret.encode(), f"gateway {caller.user}".encode(), "sha256").hexdigest()[:24]
    search = await _search(request, ticket) if request.method == "POST" else None
    preferences, demand = await proxy.preferences.preferences(caller.user), proxy.governor.demand(caller.user)
    chosen = proxy.ladder.highest(Level(level), proxy.ladder.levels[demand.rank])
    settings = _settings(request, proxy, preferences, chosen)
    if not preferences.states_width:
        settings = (await proxy.screens.of(caller.user, caller.address, request.headers)).fit(settings)
    settings = replace(settings, proxied=search is None, part="" if part == PICTURE else part)
    if search is None and action != pdf.DOWNLOAD and text_saves(proxy):
        settings = replace(settings, switched_on=settings.switched_on | {pdf.AS_TEXT})
    wanted = messages.Request(
        url, settings, headers=_headers(request), method=request.method, user=caller.user, in_portal=True
    )
    try:
        url, got = await _follow(proxy, wanted, search or b"")
    except _RefusedError as refused:
        return _notice(*refused.refusal._replace(link=("/usage", "See what has been used")))
    except (*FETCH_ERRORS, ValueError) as error:
        return _failure(error, url, level)
    other = "no-images" if level == "reader" else "reader"
    bar = templates.get_template("gateway/bar.html").render(
        url=url,
        host=host_of(url),
        level=level,
        other=other,
        switch="" if search else gate_path(f"/go/{other}", url),
        status=got.status,
        reason="" if chosen == level else demand.reason,
    )
    links, charset = (
        GatewayLinks(f"/go/{level}", ticket, bar),
        settings.old.charset if settings.old else "utf-8",
    )
    if got.failure:
        return _notice(notices.NOT_SHOWN)
    try:
        body = await proxy.pipeline.pages.run(made_safe, got.content, url, links, charset, user=caller.user)
    except WorkError:
        return _notice(notices.NOT_SHOWN)
    kind = "page" if body.media_type == HTML else "other"
    coding = best_coding(request.headers.get("accept-encoding", "")) if body.media_type == HTML else ""
    body = replace(body, data=await asyncio.to_thread(encode, body.data, coding), coding=coding)
    original, sent = got.original_size or len(got.body), len(body.data)
    if proxy.governor.policy.side is Side.ORIGIN:
        sent = original if got.crossed is None else got.crossed
    proxy.governor.record(caller.user, kind, proxy.ladder.rank(chosen), original, sent)
    proxy.governor.attribute(caller.user, _kind(url, got), site_of(host_of(url)), sent)
    if body.media_type != HTML:
        await proxy.governor.pace(caller.user, len(body.data))
    return _answer(url, got, body, chosen)


def _settings(request: Request, proxy: Components, preferences: Preferences, level: Level) -> Settings:
    """Whatever the operator's order of levels, nothing here can run or load by itself."""
    settings = preferences.settings(level, proxy.ladder, imposed=Level.READER)
    on = settings.switched_on | {"scripts", "media"}
    settings = replace(settings, switched_on=on, view=View.TEXT if settings.view is View.TEXT else View.PAGE)
    if gets_old(preferences, request.headers.get("user-agent", "")):
        unbridged = preferences.model_copy(update={"bridge": False})
        return for_old_browser(settings, unbridged, request.headers.get("accept", ""))
    return settings


async def _search(request: Request, ticket: str) -> bytes:
    """The form's bytes without the ticket. They stay undecoded, since they are in the origin's charset."""
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > LARGEST_SEARCH:
            raise HTTPException(413, f"The gateway sends forms of at most {LARGEST_SEARCH // 1000} kB.")
    pairs, proof = body.split(b"&"), f"{TICKET}={ticket}".encode()
    if not any(hmac.compare_digest(pair, proof) for pair in pairs):
        raise HTTPException(403, "The gateway sends only forms that it showed you. Reload the page.")
    return b"&".join(pair for pair in pairs if pair != proof)


def _headers(request: Request) -> dict[str, str]:
    """The origin learns the browser's kind, languages and picture formats. No cookie or login goes to it."""
    formats = sorted(accepted(request.headers.get("accept", "")) & {"image/avif", "image/webp"})
    accept = ",".join(["text/html,application/xhtml+xml", *formats, "*/*;q=0.8"])
    headers = {"accept": accept, "accept-encoding": "br, gzip", "user-agent": USER_AGENT}
    for name in ("user-agent", "accept-language"):
        if (value := request.headers.get(name)) and value.isascii():
            headers[name] = value
    return headers


async def _follow(proxy: Components, wanted: messages.Request, form: bytes) -> tuple[str, messages.Response]:
    """The whole response at the end of any redirects, and its address."""

    def admit(kind: Kind, length: int) -> None:
        if refusal := Admittance(proxy.controls).of_body(wanted.user, kind, length):
            raise _RefusedError(refusal)

    admit(Kind.PAGES, 0)
    async with asyncio.timeout(SECONDS):
        for _ in range(MOST_REDIRECTS):
            posted = {"content-type": _FORM} if wanted.method == "POST" else {}
            async with proxy.fetcher.fetch(
                replace(wanted, headers={**wanted.headers, **posted}), form
            ) as response:
                if response.status not in _REDIRECTS or "location" not in response.headers:
                    if response.rest:
                        admit(_kind(wanted.url, response), stated_length(response.headers) or 0)
                    return wanted.url, await response.whole(LARGEST)
            wanted = replace(wanted, url=urljoin(wanted.url, response.headers["location"]))
            if response.status not in (307, 308):
                wanted, form = replace(wanted, method="GET"), b""
    raise httpx.TooManyRedirects("it redirects without end")


def _kind(url: str, got: messages.Response) -> Kind:
    return kind_of_response(Kind.OTHER, url, ResourceType.PAGE, got.headers)


def _answer(url: str, got: messages.Response, body: Body, level: Level) -> Response:
    """None of the origin's headers pass. A status that would make a browser act, such as 401, becomes 502."""
    response = foreign(body.data, POLICY)
    response.status_code = 200 if got.status < 300 else got.status if got.status in (403, 404, 410) else 502
    charset = f"; charset={body.charset}" if re.fullmatch(r"[\w-]+", body.charset or "", re.ASCII) else ""
    response.headers["content-type"] = body.media_type + charset
    response.headers["cache-control"] = "private, no-cache"  # so that Back costs nothing
    if body.coding:
        response.headers.update({"content-encoding": body.coding, "vary": "Accept-Encoding"})
    response.headers["x-robots-tag"] = "noindex, nofollow"
    response.headers["pared-applied"] = applied_header(level.value)
    if body.media_type == DOWNLOAD:
        name = quote(httpx.URL(url).path.rpartition("/")[2][-100:] or "download", safe="")
        response.headers["content-disposition"] = f"attachment; filename*=UTF-8''{name}"
    return response


def _failure(error: Exception, url: str, level: GateLevel) -> Response:
    notice = notices.notice_of(error)
    may_lack_https = notice in (notices.UNREACHABLE, notices.TIMED_OUT) and url.startswith("https:")
    plain = gate_path(f"/go/{level}", url.replace("https:", "http:", 1))
    link = (plain, "Try it without encryption") if may_lack_https else ("/go", "Type another address")
    if notice in (notices.UNREACHABLE, notices.TIMED_OUT, notices.LINK_DOWN, notices.NO_SUCH_HOST):
        keep = (
            f'<p><a href="/later/keep?url={quote(url, safe="")}">Fetch it for me when it can be reached</a>'
        )
        notice = replace(notice, advice=notice.advice + keep)
    return _notice(notice, f"{host_of(url)}: {error}" if str(error) else host_of(url), link)


def _notice(notice: notices.Notice, detail: str = "", link: tuple[str, str] | None = None) -> Response:
    return HTMLResponse(notice.page(detail, link), notice.status)
