"""Fetching and shrinking as one interface: a `Request` goes in, and a `Response` comes out."""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import replace
from functools import partial
from typing import Protocol

import httpx

from pared.http import codings
from pared.http.cache_rules import UNFRAMED
from pared.http.fields import FRAMING, HOP_BY_HOP, decoded, edited, encoded, stated_length, tokens
from pared.net.pools import ConnectionPools
from pared.net.transport import ExactUrl
from pared.pipeline.budget import BodyBudget, Reservation
from pared.pipeline.caching.exchange import HttpCache
from pared.pipeline.core import Pipeline
from pared.pipeline.messages import Request, Response
from pared.pipeline.patience import Patience
from pared.pipeline.work import work_for

LARGEST_NAMED = 1_000_000
"""Bytes up to which any body is held for a link, so that it can be named by its hash later."""

type Content = bytes | AsyncIterable[bytes]


class Fetcher(Protocol):
    def fetch(self, request: Request, content: Content = b"") -> AbstractAsyncContextManager[Response]:
        """A response that streams can be read until the block ends. Raises one of `FETCH_ERRORS`."""


class OriginFetcher:
    """Asks the origin from this process. It follows no redirect and keeps no cookie."""

    def __init__(self, pools: ConnectionPools, pipeline: Pipeline, budget: BodyBudget) -> None:
        self._pools, self._pipeline, self._budget = pools, pipeline, budget
        self._cache = HttpCache(pipeline.origins, self._send)

    @asynccontextmanager
    async def fetch(self, request: Request, content: Content = b"") -> AsyncIterator[Response]:
        """Only a near end's requests go through the cache here, and nothing is kept for its single users."""
        send = partial(self._send, content=content)
        is_cached = request.over_link and not (request.in_portal or (content and request.method == "GET"))
        reservation = Reservation(self._budget, request.user)
        try:
            async with self._cache.fetch(request, send, owner="") if is_cached else send(request) as response:
                if (
                    response.rest
                    and _is_worth_holding(request, response)
                    and reservation.grow_to(stated_length(response.headers) or 0)
                ):
                    response = await _hold(request, response, reservation)
                elif request.streams and not response.rest:
                    response = replace(response, body=b"", rest=response.pieces())
                yield response if response.rest else await self._pipeline.shrink(request, response)
        finally:
            reservation.set(0)

    @asynccontextmanager
    async def _send(self, request: Request, content: Content = b"") -> AsyncIterator[Response]:
        url = ExactUrl(request.url)
        sent = httpx.Request(
            request.method, url, headers=encoded(request.headers.items()), content=content or None
        )
        sent.url = url
        async with self._pools.send(request.user, sent) as answer:
            unwanted = HOP_BY_HOP | tokens(answer.headers.get("connection", "")) | {"transfer-encoding"}
            has_body = request.method != "HEAD" and answer.status_code not in (204, 304)
            is_framed = answer.http_version == "HTTP/2" or any(name in answer.headers for name in FRAMING)
            mark = {UNFRAMED: "?1"} if has_body and not is_framed else {}
            fields = edited(decoded(answer.headers.raw), unwanted, mark)
            yield Response(answer.status_code, fields, rest=answer.aiter_raw())


def _is_worth_holding(request: Request, response: Response) -> bool:
    if request.streams or work_for(request, response.status, response.headers):
        return not request.streams
    length = (
        0 if request.method == "HEAD" or response.status in (204, 304) else stated_length(response.headers)
    )
    return request.over_link and length is not None and length <= LARGEST_NAMED


async def _hold(request: Request, response: Response, reservation: Reservation) -> Response:
    """The whole response or, if that is too large or too late, what has arrived and the rest as a stream."""
    assert response.rest
    pieces, held, patience = response.rest, bytearray(), None
    while True:
        # A task, since a read that times out must still go on.
        reading = asyncio.ensure_future(anext(pieces, None))
        try:
            await asyncio.wait([reading], timeout=patience.seconds_left if patience else None)
        except asyncio.CancelledError:
            reading.cancel()
            raise
        if not reading.done() or len(held) > codings.LARGEST or not reservation.grow_to(len(held)):
            return replace(response, body=bytes(held), rest=_after(reading, pieces))
        if (piece := reading.result()) is None:
            return replace(response, body=bytes(held), rest=None)
        held += piece
        if not request.in_portal:
            patience = patience or Patience(request)
            patience.arrived(len(held))


def _after(first: asyncio.Future[bytes | None], others: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    async def pieces() -> AsyncIterator[bytes]:
        if (piece := await first) is not None:
            yield piece
            async for piece in others:
                yield piece

    # If nobody reads on, this read fails when the connection is closed.
    first.add_done_callback(lambda done: done.cancelled() or done.exception())
    return pieces()
