"""Fetching the stylesheets that a rewrite wants to inline. No request carries a user's cookies."""

import asyncio

import httpx

from extractors.document import Sheet
from outbound.client import FETCH_ERRORS, fetch
from pipeline.bodies import content_type
from pipeline.memo import Flights
from pipeline.origin_cache import OriginCache

LARGEST = 5_000_000
SECONDS = 8.0
AT_ONCE = 16


class Stylesheets:
    def __init__(self, client: httpx.AsyncClient, cache: OriginCache) -> None:
        self._client, self._cache, self._flights = client, cache, Flights()

    async def get(
        self, urls: list[str], user_agent: str, *, private: bool = False
    ) -> dict[str, Sheet | None]:
        """None stands for a sheet that could not be had; the browser can still ask for it.

        One that does not exist is empty, except for a `private` page: with cookies it might be found.
        """
        slots = asyncio.Semaphore(AT_ONCE)
        deadline = asyncio.get_running_loop().time() + SECONDS

        async def one(url: str) -> Sheet | None:
            try:
                async with asyncio.timeout_at(deadline), slots:
                    sheet = await self._flights.share(
                        f"{url} {user_agent}", lambda: self._fetch(url, user_agent)
                    )
            except (*FETCH_ERRORS, ValueError):
                return None
            return None if private and sheet and not sheet.data else sheet

        return dict(zip(urls, await asyncio.gather(*map(one, urls)), strict=True))

    async def _fetch(self, url: str, user_agent: str) -> Sheet | None:
        request = {"accept": "text/css,*/*;q=0.1"} | ({"user-agent": user_agent} if user_agent else {})
        stored = await self._cache.find(url, request, frozenset())
        if stored and stored.is_fresh(request):
            return _sheet(url, stored.status, stored.headers, stored.body)
        conditions = stored.conditions if stored else {}
        got = await fetch(self._client, url, headers=request | conditions, limit=LARGEST, seconds=SECONDS)
        status, headers, body = got.status, dict(got.headers), got.body
        if stored and status == 304:
            status, headers, body = stored.status, stored.confirmed(headers).headers, stored.body
        if got.url == url:
            for name in (
                "content-encoding",
                "transfer-encoding",
                "content-length",
                "connection",
                "keep-alive",
            ):
                headers.pop(name, None)
            await self._cache.keep(url, request, status, headers, body)
        return _sheet(got.url, status, headers, body)


def _sheet(url: str, status: int, headers: dict[str, str], body: bytes) -> Sheet | None:
    media_type, charset = content_type(headers.get("content-type", "text/css"))
    if status in (404, 410):
        return Sheet(url, b"", None)
    return Sheet(url, body, charset) if status == 200 and media_type == "text/css" else None
