"""A stored response with its body, which is read from the cache and, where that has gaps, from the origin."""

import hashlib
from collections.abc import AsyncGenerator, Callable
from contextlib import AbstractAsyncContextManager, aclosing, closing
from dataclasses import dataclass, replace

from pared.http import cache_rules, conditions, ranges
from pared.http.cache_rules import Headers
from pared.http.fields import edited, stated_length
from pared.http.origin_cache import key_of
from pared.http.stored import Stored
from pared.pipeline.messages import Request, Response
from pared.storage.large_bodies import LargeBody
from pared.storage.partitions import Partition

STALLED_SECONDS = 5
"""When a fetch that others follow pauses for so long, perhaps for its own client, they go on alone."""
STALLED_SECONDS_WITHOUT_RANGES = 30
"""They wait longer if that means fetching it all again."""
CONDITIONS = frozenset(
    {"if-none-match", "if-modified-since", "if-match", "if-unmodified-since", "if-range", "range"}
)
_IN_A_304 = ("cache-control", "content-location", "date", "etag", "expires", "vary", "last-modified", "age")

type Upstream = Callable[[Request], AbstractAsyncContextManager[Response]]
"""Fetches past the cache, and changes nothing."""


class ChangedError(OSError):
    def __init__(self) -> None:
        super().__init__("it changed at its origin while it was being read")


@dataclass
class Copy:
    stored: Stored
    partition: Partition
    fetched: int = 0
    """The bytes that had to come from the origin while it was read."""

    @property
    def large(self) -> LargeBody:
        return LargeBody(self.partition, self.stored.large)

    def span_for(self, request: Headers) -> range | None:
        """The bytes that a request wants. None stands for all, and an empty span for what cannot be given."""
        stored = self.stored
        if (
            "range" not in request
            or stored.status != 200
            or not conditions.continues(request, stored.headers)
        ):
            return None
        if stored.length is None:
            return range(0)
        return ranges.asked_span(request["range"], stored.length) or range(0)

    async def is_held(self, request: Headers) -> bool:
        """Whether all that the request wants is stored."""
        return await self._first_gap(request) is None

    async def is_held_or_coming(self, request: Headers) -> bool:
        gap = await self._first_gap(request)
        return gap is None or self.large.is_coming(gap) or await self._first_gap(request) != gap

    async def is_worth_completing(self, request: Headers) -> bool:
        """Whether a part of what the request wants is stored, and the origin can be asked for the rest."""
        span = self.span_for(request) or range(self.stored.length or 0)
        has_validator = bool(conditions.strong_validator(self.stored.headers))
        return has_validator and await self.large.first_stored(span.start, span.stop) < span.stop

    def is_known_to(self, request: Headers) -> bool:
        return self.stored.status // 100 == 2 and conditions.is_not_modified(request, self.stored.headers)

    def answer(self, request: Request, upstream: Upstream) -> Response:
        """A 304, the range that was asked for, or the whole."""
        stored, span = self.stored, self.span_for(request.headers)
        added = {"age": str(int(stored.age))}
        if self.is_known_to(request.headers):
            fields = tuple(each for each in stored.fields if each[0].lower() in _IN_A_304)
            return Response(304, edited(fields, (), added), crossed=0)
        if span is not None and stored.length is not None:
            added |= {"content-range": ranges.content_range(span, stored.length)}
        size = stored.length if span is None else len(span)
        if size is not None and stored.status != 204:
            added["content-length"] = str(size)
        response = Response(
            stored.status if span is None else 206, edited(stored.fields, (), added), crossed=0
        )
        start, end = (0, stored.length) if span is None else (span.start, span.stop)
        if stored.large:
            return replace(response, rest=StoredPieces(self, self._pieces(request, upstream, start, end)))
        return replace(response, body=stored.body[start:end])

    async def _first_gap(self, request: Headers) -> int | None:
        if not self.stored.large or self.is_known_to(request):
            return None
        span = self.span_for(request) or range(self.stored.length or cache_rules.LONGEST**2)
        gap = await self.large.first_gap(span.start, span.stop)
        return None if gap == span.stop else gap

    async def _pieces(
        self, request: Request, upstream: Upstream, position: int, end: int | None
    ) -> AsyncGenerator[bytes]:
        """Ends only at the true end. Whatever keeps it from getting there is raised."""
        large, has_validator = self.large, bool(conditions.strong_validator(self.stored.headers))
        has_ranges = has_validator and self.stored.length is not None
        patience = STALLED_SECONDS if has_ranges else STALLED_SECONDS_WITHOUT_RANGES
        given = hashlib.sha256()
        while end is None or position < end:
            if data := await large.read_when_written(position, patience):
                data = data if end is None else data[: end - position]
                if not has_ranges:
                    given.update(data)
                position += len(data)
                yield data
            elif end is None and position == await large.length():
                return
            elif end is not None and has_ranges:
                gap = range(position, end)
                async with aclosing(self._fill(request, upstream, gap)) as pieces:
                    async for data in pieces:
                        position += len(data)
                        yield data
            else:
                async with aclosing(self._fetch_anew(request, upstream, position, given.digest())) as pieces:
                    async for data in pieces:
                        yield data
                return

    async def _fill(self, request: Request, upstream: Upstream, wanted: range) -> AsyncGenerator[bytes]:
        """Fetches and stores the first gap in `wanted`. The writer comes first: its claim stops others."""
        stored, position = self.stored, wanted.start
        with closing(self.large.writer(position, stored.length, wanted.stop)) as writer:
            gap = range(position, await self.large.first_stored(position + 1, wanted.stop))
            asks = {
                "range": ranges.range_header(gap),
                "if-range": conditions.strong_validator(stored.headers),
            }
            asked = self._request(request, asks)
            async with upstream(asked) as response:
                sent = part_in(response)
                if sent is None or not self._is_the_same(asked, response) or position not in sent[0]:
                    raise await self._refusal(request, response)
                # An origin that ignores ranges sends it all, and is then read as far as is wanted.
                at, stop = sent[0].start, min(sent[0].stop, wanted.stop)
                async for piece in response.pieces():
                    self.fetched += len(piece)
                    data, at = piece[max(0, position - at) : stop - at], at + len(piece)
                    writer.add(data)
                    await writer.drain()
                    if data:
                        yield data
                    if at >= stop and stop < sent[0].stop:
                        return
                if at < stop:
                    raise ConnectionAbortedError("it broke off")

    async def _fetch_anew(
        self, request: Request, upstream: Upstream, position: int, digest: bytes
    ) -> AsyncGenerator[bytes]:
        """Without a validator, the new body must begin with the very bytes that were already given."""
        if self.span_for(request.headers) is not None:
            raise ChangedError
        seen, size = hashlib.sha256(), 0
        async with upstream(self._request(request, {})) as response:
            is_alike = response.status == self.stored.status and cache_rules.UNFRAMED not in response.headers
            if not is_alike or stated_length(response.headers) not in (None, self.stored.length):
                raise await self._refusal(request, response)
            async for piece in response.pieces():
                self.fetched += len(piece)
                skipped = piece[: max(0, position - size)]
                seen.update(skipped)
                size += len(piece)
                if size >= position and (seen.digest() != digest or size > (self.stored.length or size)):
                    raise await self._refusal(request, response)
                if len(piece) > len(skipped):
                    yield piece[len(skipped) :]
        if size < max(position, self.stored.length or 0):
            raise ConnectionAbortedError("it broke off")

    def _request(self, request: Request, asks: dict[str, str]) -> Request:
        """A shared copy is completed without credentials, unless its origin shares what they fetch."""
        dropped = set(CONDITIONS)
        if self.partition.is_shared:
            allowed = (
                {"cookie", "authorization"} if cache_rules.is_marked_shared(self.stored.headers) else set()
            )
            dropped |= cache_rules.credentials(request.headers) - allowed
        headers = {name: value for name, value in request.headers.items() if name not in dropped}
        # The origin must choose the same content coding as before.
        headers["accept-encoding"] = self.stored.codings or "identity"
        return replace(request, headers=headers | asks, streams=True)

    def _is_the_same(self, asked: Request, response: Response) -> bool:
        sent = part_in(response)
        is_allowed = not (self.partition.is_shared and "private" in cache_rules.directives(response.headers))
        return is_allowed and sent is not None and self.has_bytes_of(response.headers, sent[1])

    def has_bytes_of(self, response: Headers, length: int) -> bool:
        """Whether a response is known to have the very bytes of this copy."""
        ours, theirs = (conditions.strong_validator(each) for each in (self.stored.headers, response))
        coding = response.get("content-encoding", "").lower()
        return bool(ours) and (ours, self.stored.length, self.stored.coding) == (theirs, length, coding)

    async def _refusal(self, request: Request, response: Response) -> OSError:
        """The client's transfer fails. Unless the origin is only in trouble, its next one starts afresh."""
        if response.status >= 500:
            return ConnectionAbortedError(f"the origin answered {response.status}")
        await self.partition.drop(key_of(request.url))
        return ChangedError()


@dataclass
class StoredPieces:
    """A large body as it is read. It must be closed."""

    copy: Copy
    pieces: AsyncGenerator[bytes]

    def __aiter__(self) -> "StoredPieces":
        return self

    async def __anext__(self) -> bytes:
        return await anext(self.pieces)

    async def aclose(self) -> None:
        await self.pieces.aclose()


def part_in(response: Response) -> tuple[range, int] | None:
    """Which bytes of the resource a response carries, and how many it has in all, if its headers tell."""
    length = stated_length(response.headers)
    if response.status != 206:
        return (range(length), length) if length is not None and response.status == 200 else None
    sent = ranges.sent_span(response.headers.get("content-range", ""))
    return sent if sent and length in (None, len(sent[0])) else None
