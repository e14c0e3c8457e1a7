"""The near end's `Fetcher`: from what it holds, from what was sent ahead, over the link, or else directly."""

import asyncio
import hashlib
import hmac
import secrets
import time
from collections.abc import AsyncIterator, Coroutine
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from cachetools import LRUCache, TTLCache

from pared.http import cache_rules
from pared.http.codings import accepted
from pared.http.fields import Fields, stated_length
from pared.http.resource_types import DOCUMENTS, ResourceType
from pared.link import bodies, deltas, protocol
from pared.link.connection import Connection, LinkLostError, Stream
from pared.link.ledger import site_in
from pared.link.near_cache import NearCache, suits
from pared.link.near_end import CONNECT_SECONDS, NearEnd, State
from pared.link.protocol import FarEndError, Head, Hints
from pared.link.reuse import varied
from pared.net.client import FETCH_ERRORS, LinkDownError, LinkRefusedError, describe_failure
from pared.net.destinations import RefusedError
from pared.pipeline.caching.exchange import Exchange, HttpCache, is_outage
from pared.pipeline.caching.recording import SHOWN
from pared.pipeline.fetcher import Content, Fetcher
from pared.pipeline.messages import Request, Response
from pared.pipeline.variants import variant_of
from pared.pipeline.work import work_for

RETRY_WAIT = 3.0
"""Seconds that a request waits for the far end, when that is known to be away."""
OUTAGE_SECONDS = 300
"""For how long a GET that was under way waits for the link to return."""
DIRECT_SECONDS = 4
"""For how long an origin is tried directly when the far end is away and a stored copy could be shown."""
AHEAD_SECONDS = 60
"""For how long a file that was sent ahead waits for its request."""


@dataclass(frozen=True, slots=True)
class _Arrived:
    head: Head
    request: Request
    """The one that the far end made."""
    response: Response


class LinkFetcher:
    def __init__(self, near_end: NearEnd, cache: NearCache, direct: Fetcher) -> None:
        self._near_end, self._cache, self._direct = near_end, cache, direct
        self._http_cache = HttpCache(cache.origins, self._fetch, _is_for_http_cache)
        self._salt = secrets.token_bytes(16)
        self._ahead: TTLCache[tuple[str, str], asyncio.Task[_Arrived | None]] = TTLCache(5000, AHEAD_SECONDS)
        self._unused: TTLCache[str, int] = TTLCache(20_000, 3600)
        """By address: the bytes that were sent ahead, until a request is answered with them."""
        self._picture_accepts: LRUCache[str, str] = LRUCache(1000)
        self._tasks: set[asyncio.Task[Any]] = set()

    def fetch(self, request: Request, content: Content = b"") -> AbstractAsyncContextManager[Response]:
        send = partial(self._fetch, content=content)
        if request.in_portal or (content and request.method == "GET"):
            return send(request)
        return self._http_cache.fetch(request, send, owner=request.user)

    async def offline(self, request: Request) -> Response | None:
        """What can be given without the link: a fresh response, or a stale one with its date."""
        if request.method != "GET":
            return None
        return (
            (await self._cache.find(request))[0]
            or await Exchange(self._http_cache, request, request.user).offline()
            or await self._cache.stand_in(request)
        )

    @asynccontextmanager
    async def _fetch(self, request: Request, content: Content = b"") -> AsyncIterator[Response]:
        is_safe, has = request.method in ("GET", "HEAD") and not content, tuple[str, ...]()
        if request.type is ResourceType.PICTURE:
            self._picture_accepts[request.headers.get("user-agent", "")] = request.headers.get("accept", "")
        is_kept = request.method == "GET" and is_safe and not (request.in_portal or request.streams)
        if is_kept:
            held, has = await self._held(request)
            if not held and request.type not in DOCUMENTS and self._near_end.status.state is State.DOWN:
                held = await self._cache.stand_in(request)
            if held:
                yield held
                return
        stand_in = partial(self._cache.stand_in, request) if is_kept else _nothing
        async with AsyncExitStack() as stack:
            try:
                hints = await self._hints(request, has)
                response = await self._over_link(stack, request, content, hints, is_safe=is_safe)
                if response is None:
                    is_hurried = self._near_end.status.state is not State.DIRECT and await stand_in()
                    async with asyncio.timeout(DIRECT_SECONDS if is_hurried else None):
                        response = await self._directly(stack, request, content)
            except FETCH_ERRORS as error:
                if not (is_outage(describe_failure(error)) and (response := await stand_in())):
                    raise
            if cache_rules.is_outage(response.status, {}):
                response = await stand_in() or response
            if request.method not in ("GET", "HEAD", "OPTIONS") and response.status < 400:
                await self._cache.forget(request)
            yield response

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _held(self, request: Request) -> tuple[Response | None, tuple[str, ...]]:
        response, has = None, tuple[str, ...]()
        if (coming := self._ahead.pop((request.user, request.url), None)) and (
            arrived := await asyncio.shield(coming)
        ):
            theirs, head = arrived.request, arrived.head
            is_alike = variant_of(theirs) == variant_of(request) and "*" not in head.keeping.vary
            # Its cookies are compared by `suits`, whatever their order.
            keeping = replace(
                head.keeping, vary=tuple(name for name in head.keeping.vary if name != "cookie")
            )
            is_alike = is_alike and varied(theirs, keeping) == varied(request, keeping)
            if is_alike and suits(request, head, fetched_with=theirs.headers.get("cookie")):
                response = arrived.response
        if response is None:
            response, has = await self._cache.find(request)
        if response:
            self._near_end.status.bytes_ahead_unused -= self._unused.pop(request.url, 0)
        return response, has

    async def _hints(self, request: Request, has: tuple[str, ...]) -> Hints:
        """Files are sent ahead only for a browser's own page, not for a program that reads one."""
        headers = request.headers
        is_browser = "upgrade-insecure-requests" in headers or headers.get("sec-fetch-mode") == "navigate"
        if (
            request.type is not ResourceType.PAGE
            or request.in_portal
            or request.settings.old
            or not is_browser
        ):
            return Hints(has)
        formats = [
            name for name in ("image/avif", "image/webp") if name in accepted(headers.get("accept", ""))
        ]
        guess = ",".join([*formats, "image/apng,image/svg+xml,image/*,*/*;q=0.8"])
        accept = self._picture_accepts.get(headers.get("user-agent", "")) or guess
        return Hints(has, accept, await self._cache.note_site(site_in(request.url)))

    async def _over_link(
        self, stack: AsyncExitStack, request: Request, content: Content, hints: Hints, *, is_safe: bool
    ) -> Response | None:
        """None if the far end is away. Only a request that `is_safe` is ever sent a second time."""
        near_end = self._near_end
        wait = CONNECT_SECONDS if near_end.status.state is State.CONNECTING else RETRY_WAIT
        connection = await near_end.connected(wait if near_end.status.state is not State.DIRECT else 0)
        while connection:
            sent_at = time.monotonic()
            try:
                return await self._exchange(stack, connection, request, content, hints)
            except LinkLostError:
                if not is_safe:
                    raise LinkDownError(
                        "the link failed while this was under way, and it was not sent again"
                    ) from None
            # Someone who opens a page just as the link fails should soon learn why nothing comes.
            is_news = request.type is ResourceType.PAGE and connection.received_at <= sent_at
            connection = await self._reconnected(RETRY_WAIT if is_news else OUTAGE_SECONDS, or_direct=True)
        if near_end.status.state is State.REFUSED:
            raise LinkRefusedError(near_end.status.problem)
        return None

    async def _reconnected(self, seconds: float, *, or_direct: bool) -> Connection | None:
        deadline = time.monotonic() + seconds
        final = (State.REFUSED, State.DIRECT) if or_direct else (State.REFUSED,)
        while time.monotonic() < deadline:
            connection = await self._near_end.connected(CONNECT_SECONDS)
            if connection or self._near_end.status.state in final:
                return connection
        return None

    async def _directly(self, stack: AsyncExitStack, request: Request, content: Content) -> Response:
        near_end = self._near_end
        try:
            response = await stack.enter_async_context(self._direct.fetch(request, content))
        except FETCH_ERRORS as error:
            if near_end.status.state is State.DIRECT or isinstance(error, RefusedError):
                raise
            raise LinkDownError(near_end.status.problem or "the far end has not answered yet") from None
        near_end.went_direct()
        return response

    async def _exchange(
        self, stack: AsyncExitStack, connection: Connection, request: Request, content: Content, hints: Hints
    ) -> Response:
        if content and isinstance(content, bytes):
            request = replace(request, headers={**request.headers, "content-length": str(len(content))})
        stream = self._send(connection, request, hints, end=not content)
        closing = stack.enter_context(_Closing(stream))
        if hints.picture_accept:
            stream.on_promise = partial(self._promised, request.user)
        if content:
            uploading = self._start(bodies.upload(stream, content))
            stack.callback(uploading.cancel)
        fields = await stream.head()
        head = protocol.parse_head(request, fields)
        if head.packing is None:
            return replace(head.response, rest=self._pieces(closing, request, head, may_resume=not content))
        # A body that has begun crosses whole even if nobody waits for it, since later ones may build on it.
        closing.stream = None
        return await asyncio.shield(self._start(self._receive(stream, request, fields, head)))

    def _send(self, connection: Connection, request: Request, hints: Hints, *, end: bool) -> Stream:
        """The far end can tell users apart, but does not learn who they are."""
        alias = hmac.digest(self._salt, request.user.encode(), "sha256").hex()[:10]
        stream = connection.request(protocol.request_fields(replace(request, user=alias), hints), end=end)
        self._near_end.count(stream, request.user)
        return stream

    async def _receive(
        self, stream: Stream, request: Request, fields: Fields, head: Head, *, is_ahead: bool = False
    ) -> Response:
        packing = head.packing
        assert packing
        try:
            data = await bodies.read_whole(self._cache, stream, packing)
        except deltas.MismatchError:
            again = stream.connection.request(protocol.control_fields(f"/body/{packing.digest}"), end=True)
            self._near_end.count(again, request.user)
            whole = protocol.parse_head(request, await again.head()).packing
            alone = replace(packing, sent=whole.sent if whole else 0, bases=())
            try:
                data = await bodies.read_whole(self._cache, again, alone)
            except deltas.MismatchError:
                raise FarEndError("it did not cross the link whole") from None
        response = replace(head.response, body=data, crossed=packing.sent)
        self._cache.hold(packing.digest, data)
        if is_ahead or not _is_for_http_cache(request, response):
            await self._cache.keep(request, fields, head, data)
        return response

    def _promised(self, user: str, fields: Fields, stream: Stream) -> None:
        try:
            request = replace(protocol.parse_request(fields)[0], user=user, method="GET")
        except ValueError:
            stream.close()
            return
        self._near_end.count(stream, user)
        self._ahead[user, request.url] = self._start(self._receive_ahead(stream, request))

    async def _receive_ahead(self, stream: Stream, request: Request) -> _Arrived | None:
        try:
            fields = await stream.head()
            head = protocol.parse_head(request, fields)
            if head.packing is None:
                stream.close()
                return None
            if cookie := dict(fields).get("~cookie"):
                request = replace(request, headers={**request.headers, "cookie": cookie})
            status = self._near_end.status
            status.bytes_ahead += head.packing.sent
            status.bytes_ahead_unused += head.packing.sent
            self._unused[request.url] = head.packing.sent
            fields = tuple(each for each in fields if each[0] != "~cookie")
            return _Arrived(head, request, await self._receive(stream, request, fields, head, is_ahead=True))
        except OSError:
            return None

    async def _pieces(
        self, closing: "_Closing", request: Request, head: Head, *, may_resume: bool
    ) -> AsyncIterator[bytes]:
        """A response that streams. If the link is lost, a GET goes on where it was."""
        received, hashed, is_resumed = 0, hashlib.sha256(), False
        length = (
            None
            if request.method == "HEAD" or head.response.status in (204, 304)
            else stated_length(head.response.headers)
        )
        may_resume = (
            may_resume and request.method == "GET" and "event-stream" not in head.response.content.media_type
        )
        while True:
            try:
                assert closing.stream
                if is_resumed:
                    again = protocol.parse_head(request, await closing.stream.head())
                    if (again.response.status, again.packing) != (head.response.status, None):
                        raise FarEndError("it changed while the link was down")
                    head = again
                async for piece in bodies.read_pieces(closing.stream, head):
                    received += len(piece)
                    if length is not None and received > length:
                        raise FarEndError("it is longer than it said")
                    hashed.update(piece)
                    yield piece
                break
            except LinkLostError:
                if not may_resume or not (
                    connection := await self._reconnected(OUTAGE_SECONDS, or_direct=False)
                ):
                    raise
                hints = Hints(resume_at=received, resume_digest=deltas.short_form(hashed))
                closing.stream, is_resumed = self._send(connection, request, hints, end=True), True
        if length is not None and received < length:
            raise FarEndError("it broke off")

    def _start[T](self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """The task begins at once, so that bodies are expected in the order in which their heads came."""
        task = asyncio.Task(work, loop=asyncio.get_running_loop(), eager_start=True)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda done: done.cancelled() or done.exception())
        return task


@dataclass
class _Closing:
    """Closes whichever stream carries a response when its reader has done."""

    stream: Stream | None

    def __enter__(self) -> "_Closing":
        return self

    def __exit__(self, *_: object) -> None:
        if self.stream:
            self.stream.close()


def _is_for_http_cache(request: Request, response: Response) -> bool:
    """Whether it is the origin's own bytes. A page's parts that cross whole are left to `NearCache`."""
    is_whole = response.crossed is not None and response.status != 206
    if response.original_size is not None or (is_whole and request.type in SHOWN):
        return False
    length = {"content-length": str(len(response.body))} if response.crossed is not None else {}
    return work_for(request, response.status, response.headers | length, response.body) is None


async def _nothing() -> Response | None:
    return None
