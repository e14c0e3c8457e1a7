"""Drives the cache's `Exchange` from mitmproxy's hooks. Its logic is in `pared/pipeline/caching/`."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, replace

from extractors.document import HTML
from monitor.governor import Governor, Side
from pared.http.cache_rules import STORED_AT, UNFRAMED
from pared.http.codings import LARGEST
from pared.http.conditions import VALIDATING_HEADERS
from pared.http.fields import FRAMING, stated_length
from pared.http.notices import notice_of
from pared.http.origin_cache import OriginCache
from pared.net.client import FETCH_ERRORS, describe_failure
from pared.pipeline.caching.copies import StoredPieces
from pared.pipeline.caching.exchange import Exchange, HttpCache
from pared.pipeline.fetcher import Fetcher
from pared.pipeline.messages import Response
from pared.pipeline.work import work_for
from proxy_addons.engine.client import ClientConnection
from proxy_addons.engine.hooks import Piece
from proxy_addons.fetched import give, has_room, onward, pace
from proxy_addons.flow import Flow, drop_headers, fields_of

PACED_PIECE = 16_000
_OPEN = "cache"


@dataclass(eq=False)
class _Open:
    """What the cache has under way for one flow."""

    exchange: Exchange
    pieces: StoredPieces | None = None
    """A stored body that streams."""
    reading: asyncio.Future[bytes | None] | None = None
    closing: asyncio.Future[None] | None = None
    unsent: bytes = b""

    def close(self) -> None:
        self.exchange.close()
        if self.reading and not self.reading.done():
            self.reading.cancel()
        elif self.pieces:
            self.closing = asyncio.ensure_future(self.pieces.aclose())
        self.pieces = None


class Caching:
    def __init__(
        self,
        origins: OriginCache,
        fetcher: Fetcher,
        governor: Governor,
        is_stopped: Callable[[Flow], bool],
    ) -> None:
        """A request that `is_stopped` may not go out. It gets what is stored, or is left to others."""
        self._cache = HttpCache(origins, fetcher.fetch)
        self._governor, self._is_stopped = governor, is_stopped
        self._open: dict[str, set[_Open]] = {}
        """By client connection, so that no claim outlasts it."""

    async def requestheaders(self, flow: Flow) -> None:
        if not flow.wanted.url or flow.delivery.linked or not await _goes_where_it_says(flow):
            return
        request, named = onward(flow), flow.sent_headers.get("if-none-match", "")
        if flow.request.stream and request.method == "GET":
            return  # Its body may bend the answer.
        state = flow.metadata[_OPEN] = _Open(Exchange(self._cache, request, flow.sender.user, named))
        exchange = state.exchange
        stored = await (exchange.offline() if self._is_stopped(flow) else exchange.lookup())
        if not flow.client.connected:
            state.close()
            return
        self._open.setdefault(flow.client.id, set()).add(state)
        if stored:
            await self._give(flow, state, stored)
            return
        flow.delivery.is_cached, flow.delivery.has_stand_in = True, exchange.has_stand_in
        if exchange.conditions:
            drop_headers(flow.request.headers, VALIDATING_HEADERS)
            flow.request.headers.update(exchange.conditions)

    async def origin_answered(self, flow: Flow) -> None:
        state: _Open = flow.metadata[_OPEN]
        exchange, delivery = state.exchange, flow.delivery
        stored = await (exchange.failed(flow.error.msg) if flow.error else exchange.answered(_head_of(flow)))
        if stored:
            flow.error, delivery.record, delivery.answered, delivery.is_cached = None, None, False, False
            await self._give(flow, state, stored)
        elif not flow.client.connected:
            state.close()
        elif exchange.recording and not flow.error:
            delivery.record = exchange.recording.add
            flow.client.recordings |= {exchange.recording}

    def response(self, flow: Flow) -> None:
        state: _Open | None = flow.metadata.get(_OPEN)
        if state and state.exchange.recording and flow.delivery.record:
            if not (flow.delivery.answered or flow.delivery.may_be_cut):
                state.exchange.recording.finish()
            state.exchange.close()

    async def next_piece(self, piece: Piece) -> None:
        flow = piece.flow
        if flow.delivery.linked:
            return
        state: _Open = flow.metadata[_OPEN]
        if not await has_room(piece) or state.pieces is None:
            piece.has_failed = True
            return
        if not state.unsent:
            reading = state.reading = asyncio.ensure_future(anext(state.pieces, None))
            await asyncio.wait([reading])
            if reading.cancelled() or reading.exception():
                piece.has_failed = True
                if not (reading.cancelled() or isinstance(reading.exception(), (*FETCH_ERRORS, ValueError))):
                    reading.result()
                return
            piece.is_last, state.unsent = reading.result() is None, reading.result() or b""
        is_counted = self._governor.policy.side is Side.CLIENT
        size = PACED_PIECE if is_counted and flow.delivery.paced else len(state.unsent)
        piece.data, state.unsent = state.unsent[:size], state.unsent[size:]
        await pace(piece, state.pieces, self._governor)

    def flow_ended(self, flow: Flow) -> None:
        if state := flow.metadata.get(_OPEN):
            state.close()
            self._open.get(flow.client.id, set()).discard(state)
            flow.client.recordings -= {state.exchange.recording}

    flow_abandoned = flow_ended

    def client_disconnected(self, client: ClientConnection) -> None:
        for state in self._open.pop(client.id, ()):
            state.close()

    async def _give(self, flow: Flow, state: _Open, stored: Response) -> None:
        """A large body is read whole only if work will be done on it."""
        length, wanted = stated_length(stored.headers) or 0, flow.wanted
        gets_a_date = STORED_AT in stored.headers and stored.content.media_type == HTML and length <= LARGEST
        has_work = gets_a_date or work_for(wanted, stored.status, stored.headers) is not None
        if stored.rest and length and has_work and flow.delivery.may_hold(length):
            try:
                stored = await stored.whole(length)
            except (*FETCH_ERRORS, ValueError) as error:
                flow.notify(notice_of(error), f"{flow.request.host}: {describe_failure(error)}")
                return
        if isinstance(stored.rest, StoredPieces):
            state.pieces = stored.rest
        give(flow, stored)


async def _goes_where_it_says(flow: Flow) -> bool:
    """A request that names one host and is sent to another could plant a response for everyone."""
    request = flow.request
    named = flow.wanted.url.partition("//")[2].partition("/")[0].lower()
    honest = named in (request.host.lower(), f"{request.host.lower()}:{request.port}")
    default_port = ":" in named or request.port == (443 if request.scheme == "https" else 80)
    redirect = flow.client.redirect
    return honest and default_port and (not redirect or await redirect.is_address_of(request.host))


def _head_of(flow: Flow) -> Response:
    """Over TLS, the end of a body without a length is confirmed by an alert. Over plain HTTP/1 by nothing."""
    assert flow.response
    head = Response(flow.response.status_code, fields_of(flow.response.headers))
    is_framed = (
        flow.request.scheme == "https" or head.status in (204, 304) or not FRAMING.isdisjoint(head.headers)
    )
    return head if is_framed else replace(head, fields=(*head.fields, (UNFRAMED, "?1")))
