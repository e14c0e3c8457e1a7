"""Fetching the stylesheets and icon files that a rewrite wants to inline. No request has a user's cookies."""

import asyncio
import time
from dataclasses import replace
from typing import NamedTuple

import httpx

from extractors.document import Hop, Sheet
from pared.http import cache_rules
from pared.http.bodies import content_type
from pared.http.cache_rules import Headers
from pared.http.origin_cache import OriginCache
from pared.net.client import FETCH_ERRORS, fetch
from pared.pipeline.messages import Request, Response
from pared.pipeline.result_cache import SingleFlight

LARGEST = 5_000_000
SECONDS = 8.0
AT_ONCE = 16
SVG = "image/svg+xml"
_SAME_FOR_THE_BROWSER = frozenset({"accept", "accept-encoding", "origin", "user-agent"})
"""A sheet that varies on any other request header may not be the one that the browser would get."""


class _Response(NamedTuple):
    url: str
    status: int
    headers: Headers


class _Embedder(NamedTuple):
    """A page in the user's browser, which would fetch its stylesheets itself if pared left them linked."""

    has_credentials: bool
    isolated: bool
    """Whether its `Cross-Origin-Embedder-Policy` admits only foreign files that agree to be embedded."""


class Stylesheets:
    def __init__(self, client: httpx.AsyncClient, cache: OriginCache) -> None:
        self._client, self._cache, self._flights = client, cache, SingleFlight()

    async def get(
        self, urls: list[str], request: Request, page: Response, *, private: bool
    ) -> dict[str, Sheet | None]:
        """None stands for a sheet that could not be had; the browser can still ask for it.

        One that does not exist is empty, except for a private page: with cookies it might be found.
        """
        user_agent, embedder = request.headers.get("user-agent", ""), None
        if not request.in_portal:
            embedder = _Embedder(
                cache_rules.has_credentials(request.headers) or "set-cookie" in page.headers,
                page.headers.get("cross-origin-embedder-policy", "").lstrip().startswith("require-corp"),
            )
        slots = asyncio.Semaphore(AT_ONCE)
        deadline = asyncio.get_running_loop().time() + SECONDS

        async def one(url: str) -> Sheet | None:
            try:
                async with asyncio.timeout_at(deadline), slots:
                    own = await self._browsers_own(url, request) if private and embedder else None
                    responses, body = own or await self._flights.share(
                        f"{url} {user_agent}", lambda: self._fetch_once(url, user_agent)
                    )
            except (*FETCH_ERRORS, ValueError):
                return None
            sheet = _sheet(responses, body, embedder)
            if sheet and embedder and any(_may_be_personal(each, embedder) for each in responses):
                return replace(sheet, personal=True)
            return None if private and sheet and not sheet.data else sheet

        return dict(zip(urls, await asyncio.gather(*map(one, urls)), strict=True))

    async def _browsers_own(self, url: str, request: Request) -> tuple[list[_Response], bytes] | None:
        """A sheet that the user's browser has fetched with its cookies need not be fetched again without."""
        asked = {name: request.headers[name] for name in ("cookie", "user-agent") if name in request.headers}
        stored = await self._cache.find_own(url, asked, request.user)
        return ([_Response(url, stored.status, stored.headers)], stored.body) if stored else None

    async def _fetch_once(self, url: str, user_agent: str) -> tuple[list[_Response], bytes]:
        """If the page goes out without the sheet, the browser's request for it joins this fetch."""
        async with self._cache.fetching(url):
            return await self._fetch(url, user_agent)

    async def _fetch(self, url: str, user_agent: str) -> tuple[list[_Response], bytes]:
        """Each redirect and the final response, and the body of that."""
        request = {"accept": "text/css,*/*;q=0.1"} | ({"user-agent": user_agent} if user_agent else {})
        stored = await self._cache.find(url, request, frozenset())
        if stored and stored.is_fresh(request):
            return [_Response(url, stored.status, stored.headers)], stored.body
        conditions = stored.conditions if stored else {}
        got = await fetch(self._client, url, headers=request | conditions, limit=LARGEST, seconds=SECONDS)
        status, headers, body = got.status, dict(got.headers), got.body
        if stored and status == 304:
            status, headers, body = stored.status, stored.confirmed(headers).headers, stored.body
        if got.url == url and not got.redirects:
            for name in (
                "content-encoding",
                "transfer-encoding",
                "content-length",
                "connection",
                "keep-alive",
            ):
                headers.pop(name, None)
            await self._cache.keep(url, request, status, headers, body)
        redirects = [_Response(str(each.url), each.status_code, dict(each.headers)) for each in got.redirects]
        return [*redirects, _Response(got.url, status, headers)], body


def _may_be_personal(response: _Response, embedder: _Embedder) -> bool:
    """Many origins do not mark what is personal, so a user with cookies gets only what is plainly for all."""
    headers = response.headers
    if cache_rules.is_private({}, headers) or not _SAME_FOR_THE_BROWSER.issuperset(
        cache_rules.varies_on(headers)
    ):
        return True
    return embedder.has_credentials and not (
        "public" in cache_rules.directives(headers)
        or "last-modified" in headers
        or cache_rules.lifetime(headers, time.time()) > 0
        or response.status in (301, 308)
    )


def _sheet(responses: list[_Response], body: bytes, embedder: _Embedder | None) -> Sheet | None:
    url, status, headers = responses[-1]
    if status in (404, 410):
        return Sheet(url, b"", None)
    presumed = "" if "nosniff" in headers.get("x-content-type-options", "").lower() else "text/css"
    media_type, charset = content_type(headers.get("content-type", presumed))
    if status != 200 or media_type not in ("text/css", SVG):
        return None
    return Sheet(
        url, body, charset, tuple(_hop(each, embedder) for each in responses), is_svg=media_type == SVG
    )


def _hop(response: _Response, embedder: _Embedder | None) -> Hop:
    policy = response.headers.get("cross-origin-resource-policy", "")
    if policy not in ("same-origin", "same-site", "cross-origin"):
        policy = "same-origin" if embedder and embedder.isolated else ""
    return Hop(
        response.url,
        response.headers.get("access-control-allow-origin", ""),
        response.headers.get("access-control-allow-credentials") == "true",
        policy,
    )
