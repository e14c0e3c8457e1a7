"""At a near end: has each request fetched by the link's `Fetcher`, in place of a connection to its origin."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, field, replace

from mitmproxy import flow as mitmproxy_flow

from monitor.governor import Governor
from pared.http.notices import notice_for
from pared.link.fetcher import LinkFetcher
from pared.net.client import FETCH_ERRORS, NEEDS_BROWSER, describe_failure
from pared.pipeline.decider import Decider
from pared.pipeline.fetcher import Content, Fetcher
from pared.pipeline.messages import Request, Response
from proxy_addons.engine.hooks import Piece
from proxy_addons.fetched import give, has_room, onward, pace
from proxy_addons.flow import Flow, plain_headers
from proxy_addons.origin_tls import OriginTls
from proxy_addons.shrinking import is_paced, note_result

_FETCH = "fetch"


@dataclass
class _Fetch:
    """One response as it arrives: its head, then its pieces, then None or an error."""

    task: asyncio.Task[None] = field(init=False)
    arrived: asyncio.Queue[Response | bytes | Exception | None] = field(default_factory=asyncio.Queue)
    upload: asyncio.Queue[bytes] = field(default_factory=asyncio.Queue)
    response: Response | None = None
    is_wanted: asyncio.Event = field(default_factory=asyncio.Event)
    """Set when the client is to get the body. Reading it any earlier would have the far end send more."""

    def start(self, fetching: AbstractAsyncContextManager[Response]) -> None:
        self.task = asyncio.create_task(self._run(fetching))
        self.task.add_done_callback(self._ended)

    async def next(self) -> Response | bytes | Exception | None:
        item = await self.arrived.get()
        self.arrived.task_done()
        return item

    async def send(self, piece: bytes) -> None:
        """Waits until the piece has been taken, or is no longer wanted."""
        if not self.task.done() and self.arrived.empty():
            self.upload.put_nowait(piece)
            taken = asyncio.ensure_future(self.upload.join())
            await asyncio.wait([taken, self.task, self._answered], return_when=asyncio.FIRST_COMPLETED)
            taken.cancel()

    def __post_init__(self) -> None:
        self._answered = asyncio.get_running_loop().create_future()

    async def _run(self, fetching: AbstractAsyncContextManager[Response]) -> None:
        async with fetching as response:
            self.arrived.put_nowait(response)
            self._answered.set_result(None)
            if response.rest:
                await self.is_wanted.wait()
                async for piece in response.pieces():
                    await self.arrived.join()
                    self.arrived.put_nowait(piece)

    async def uploaded(self) -> AsyncIterator[bytes]:
        while piece := await self.upload.get():
            self.upload.task_done()
            yield piece
        self.upload.task_done()

    def _ended(self, task: asyncio.Task[None]) -> None:
        error = ConnectionAbortedError("nobody waits for it") if task.cancelled() else task.exception()
        self.arrived.put_nowait(error if isinstance(error, Exception) else None)


@dataclass
class Linking:
    fetcher: Fetcher
    decider: Decider
    governor: Governor
    origin_tls: OriginTls
    is_stopped: Callable[[Flow], bool] = lambda _: False
    """Whether a request may not use the link. It then gets what is stored, or is left to other addons."""

    def requestheaders(self, flow: Flow) -> Awaitable[None] | None:
        """A WebSocket is no request and response. It crosses as a tunnel whose TLS the far end speaks."""
        flow.delivery.linked = not flow.sender.for_portal and "upgrade" not in flow.request.headers
        if flow.delivery.linked and isinstance(self.fetcher, LinkFetcher) and self.is_stopped(flow):
            return self._answer_offline(flow, self.fetcher)
        return None

    async def _answer_offline(self, flow: Flow, fetcher: LinkFetcher) -> None:
        if stored := await fetcher.offline(_request_of(flow)):
            flow.metadata[_FETCH] = _Fetch()
            flow.metadata[_FETCH].start(nullcontext(stored))
            await self._answer(flow)

    async def upload_piece(self, piece: Piece) -> None:
        await self._fetch_of(piece.flow, None).send(piece.data)

    async def request(self, flow: Flow) -> None:
        if not flow.delivery.linked or flow.response:
            return
        if _FETCH in flow.metadata:
            await self._fetch_of(flow, None).send(b"")
        await self._answer(flow)

    async def _answer(self, flow: Flow) -> None:
        fetch = self._fetch_of(flow, flow.request.raw_content or b"")
        got = await fetch.next()
        if isinstance(got, Response):
            fetch.response = got
            give(flow, got)
            if flow.delivery.from_cache:
                flow.delivery.crossed = 0
            return
        failure = (
            describe_failure(got) if isinstance(got, (*FETCH_ERRORS, ValueError)) else "the proxy failed"
        )
        if failure == NEEDS_BROWSER:
            self.origin_tls.leave_to_the_browser(flow.client, (flow.request.host, flow.request.port))
        flow.error = mitmproxy_flow.Error(failure)
        flow.notify(notice_for(failure), f"{flow.request.host}: {failure}")
        if isinstance(got, Exception) and not isinstance(got, (*FETCH_ERRORS, ValueError)):
            raise got

    def responseheaders(self, flow: Flow) -> None:
        assert flow.response
        if flow.delivery.answered or flow.sender.for_portal:
            return
        headers = plain_headers(flow.response.headers)
        flow.delivery.paced = flow.response.raw_content is None and is_paced(flow, headers)
        self.decider.opened(flow.decision, flow.sender.stored_preferences, headers)

    def response(self, flow: Flow) -> None:
        fetch: _Fetch | None = flow.metadata.get(_FETCH)
        if fetch and (made := fetch.response) and not made.rest and not flow.delivery.answered:
            flow.delivery.original, flow.delivery.crossed = made.original_size or len(made.body), made.crossed
            note_result(flow, self.decider, made)

    async def next_piece(self, piece: Piece) -> None:
        fetch = self._fetch_of(piece.flow, None)
        if not await has_room(piece):
            return
        fetch.is_wanted.set()
        got = await fetch.next()
        piece.data, piece.is_last = got if isinstance(got, bytes) else b"", got is None
        piece.has_failed = isinstance(got, Exception)
        await pace(piece, fetch.response.rest if fetch.response else None, self.governor)

    def flow_abandoned(self, flow: Flow) -> None:
        if fetch := flow.metadata.get(_FETCH):
            fetch.task.cancel()

    flow_ended = flow_abandoned

    def _fetch_of(self, flow: Flow, content: Content | None) -> _Fetch:
        """Without `content`, the request's body comes through `upload`."""
        fetch: _Fetch | None = flow.metadata.get(_FETCH)
        if fetch is None:
            fetch = flow.metadata[_FETCH] = _Fetch()
            fetch.start(
                self.fetcher.fetch(_request_of(flow), fetch.uploaded() if content is None else content)
            )
        return fetch


def _request_of(flow: Flow) -> Request:
    request = onward(flow)
    accept = flow.wanted.headers.get("accept")
    return replace(request, headers={**request.headers, "accept": accept}) if accept else request
