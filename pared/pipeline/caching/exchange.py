"""What the cache does for one request: look up, revalidate, store, invalidate, and stand in during an outage.

An `Exchange` opens no connection for the request itself. Its driver calls, in this order:

    lookup()              a stored answer, or None; then the origin is asked with `conditions`
    answered(head)        a stored answer to give in place of the origin's, or None
      or failed(why)      a stored answer to give in place of the error, or None
    recording             if set, takes the origin's body
    close()               always

`HttpCache.fetch` is the driver for a `Fetcher`, and `proxy_addons/caching.py` is the one for mitmproxy.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress
from dataclasses import replace
from email.utils import formatdate
from urllib.parse import urljoin

from cachetools import TTLCache

from pared.http import cache_rules, conditions, notices
from pared.http.fields import edited
from pared.http.origin_cache import OriginCache, claims_for, key_of
from pared.http.resource_types import DOCUMENTS, ResourceType
from pared.http.stored import Stored
from pared.net.client import FETCH_ERRORS, describe_failure
from pared.pipeline.caching.copies import CONDITIONS, Copy, StoredPieces, Upstream, part_in
from pared.pipeline.caching.recording import SHOWN, Recording, begin_recording
from pared.pipeline.messages import Request, Response
from pared.pipeline.own_tags import was_made_from
from pared.storage.large_bodies import POLL
from pared.users.open_pages import origin_of

HEAD_SECONDS = 5
"""How long a request waits for the head of an equal one that is under way, which may be a long poll."""
BODY_SECONDS = 30
"""How long it waits for a small body, once the head has shown that it can be shared."""
UNSHARED_SECONDS = 300
"""For how long requests for an address do not wait for each other, after its answer could not be shared."""
AWAY_SECONDS = 15
"""For how long the parts of a page whose origin was away are not asked for, if copies can stand in."""
_SAFE = ("GET", "HEAD", "OPTIONS", "TRACE")
_OFTEN_PERSONAL = (*DOCUMENTS, ResourceType.DATA)
_SUPERSEDING = (200, 301, 302, 303, 307, 308, 404, 410)
_NO_OUTAGE = (notices.BAD_CERTIFICATE, notices.LINK_REFUSED)
"""The user must learn of these, so no copy hides them."""

type Keeps = Callable[[Request, Response], bool]


class HttpCache:
    def __init__(self, origins: OriginCache, upstream: Upstream, keeps: Keeps | None = None) -> None:
        """`keeps` limits the cache to some responses. It is given the body too, if that is small."""
        self.origins, self.upstream, self.keeps = origins, upstream, keeps or (lambda *_: True)
        self.unshared: TTLCache[str, bool] = TTLCache(5000, UNSHARED_SECONDS)
        self.away: TTLCache[str, bool] = TTLCache(1000, AWAY_SECONDS)
        self._refreshing: dict[tuple[str, str], asyncio.Task[None]] = {}

    @asynccontextmanager
    async def fetch(self, request: Request, send: Upstream, *, owner: str) -> AsyncIterator[Response]:
        """The answer from the cache, or from `send` by way of the cache."""
        async with AsyncExitStack() as stack:
            exchange = stack.enter_context(closing(Exchange(self, request, owner)))
            response = await exchange.lookup() or await self._ask(stack, exchange, send)
            if isinstance(response.rest, StoredPieces):
                stack.push_async_callback(response.rest.aclose)
            yield response

    def refresh_later(self, request: Request, owner: str) -> None:
        async def refresh() -> None:
            headers = {name: value for name, value in request.headers.items() if name not in CONDITIONS}
            asked = replace(request, headers=headers | {"cache-control": "max-age=0"}, streams=True)
            with suppress(*FETCH_ERRORS, ValueError):
                async with asyncio.timeout(600), self.fetch(asked, self.upstream, owner=owner) as response:
                    if response.crossed != 0:
                        async for _ in response.pieces():
                            pass

        if (key := (request.url, owner)) not in self._refreshing:
            self._refreshing[key] = asyncio.create_task(refresh())
            self._refreshing[key].add_done_callback(lambda _: self._refreshing.pop(key))

    async def _ask(self, stack: AsyncExitStack, exchange: "Exchange", send: Upstream) -> Response:
        request, fetching = exchange.request, await stack.enter_async_context(AsyncExitStack())
        if exchange.conditions:
            others = conditions.without_validators(request.headers)
            request = replace(request, headers=others | exchange.conditions)
        try:
            response = await fetching.enter_async_context(send(request))
        except FETCH_ERRORS as error:
            if copy := await exchange.failed(describe_failure(error)):
                return copy
            raise
        if copy := await exchange.answered(response):
            if response.status == 304:
                await response.whole(0)  # Only a connection that is read to its end can be used again.
            await fetching.aclose()
            return copy
        if recording := exchange.recording:
            recording.add(response.body)
            if response.rest:
                return replace(response, rest=_recorded(response.rest, recording))
            recording.finish()
        return response


class Exchange:
    def __init__(self, cache: HttpCache, request: Request, owner: str, named_tags: str = "") -> None:
        """`owner` is the user for whom personal responses are kept; with none, they are not.

        `named_tags` is the client's own `If-None-Match`, which may name a body that pared changed.
        """
        self._cache, self._origins, self.request, self._owner = cache, cache.origins, request, owner
        self._named_tags, self._claims = named_tags, cache.origins.cache.claims
        self._head_claim, self._body_claim = claims_for(request.url, request.headers.get("range", ""))
        self._claimed: list[str] = []
        self.copy: Copy | None = None
        """The newest stored response that is the right variant for this client."""
        self.conditions: dict[str, str] = {}
        """If any, these go to the origin in place of the request's own."""
        self.recording: Recording | None = None
        self._is_cacheable = (
            request.method == "GET"
            and bool(cache.origins.cache.size)
            and request.headers.get("content-length", "0") == "0"
            and request.headers.keys().isdisjoint(("upgrade", "transfer-encoding"))
        )

    async def lookup(self) -> Response | None:
        if not self._is_cacheable:
            return None
        await self._find()
        if (answer := await self._unasked()) or (answer := await self._after_others()):
            return answer
        if "only-if-cached" in cache_rules.directives(self.request.headers):
            return Response(504, (("cache-control", "no-store"),), crossed=0)
        if self.copy and await self._is_worth_validating(self.copy):
            self.conditions = self.copy.stored.conditions
            if not self.copy.stored.matches(self.request.headers):
                self.conditions.pop("if-modified-since", None)  # A date does not tell variants apart.
        return None

    @property
    def has_stand_in(self) -> bool:
        """Whether a copy is likely to be shown if the origin does not answer."""
        is_document = self.request.type in DOCUMENTS
        return bool(
            self.copy and self.copy.stored.may_stand_in(self.request.headers, is_document=is_document)
        )

    async def offline(self) -> Response | None:
        """In place of `lookup`, when the origin may not be asked."""
        if not self._is_cacheable:
            return None
        await self._find()
        if (copy := self.copy) and self._is_fresh(copy) and await copy.is_held(self.request.headers):
            return self._answer(copy)
        return await self._stand_in()

    async def answered(self, head: Response) -> Response | None:
        if self.request.method not in _SAFE and head.status < 400:
            await self._invalidate(head)
        if not self._is_cacheable:
            return None
        self._cache.away.pop(origin_of(self.request.url), None)
        answer = await self._in_place_of(head)
        if answer is None:
            await self._record(head)
        elif cookies := tuple(each for each in head.fields if each[0].lower() == "set-cookie"):
            answer = replace(answer, fields=(*answer.fields, *cookies))
        self._tell_others(head)
        return answer

    async def failed(self, failure: str) -> Response | None:
        self.close()
        if not is_outage(failure):
            return None
        if answer := await self._stand_in():
            self._cache.away[origin_of(self.request.url)] = True
        return answer

    def close(self) -> None:
        if self.recording:
            self.recording.close()
        else:
            self._release()

    async def _find(self, *, latest: bool = False) -> None:
        request, found = self.request, []
        for partition in await self._origins.partitions(self._owner):
            for stored in await self._origins.variants(partition, request.url, latest=latest):
                # The browser may have what is now another variant, which the origin can confirm by its tag.
                is_candidate = stored.matches(request.headers) or (
                    was_made_from(self._named_tags, stored) and stored.may_be_given(request.headers)
                )
                if is_candidate and self._cache.keeps(request, _response_of(stored)):
                    found.append(Copy(stored, partition))
        self.copy = copy = max(
            found,
            key=lambda each: (
                self._is_for_client(each),
                each.stored.matches(request.headers),
                each.stored.received,
            ),
            default=None,
        )
        if copy and copy.stored.length is None:
            copy.stored = replace(copy.stored, length=await copy.large.length())
        if copy and (
            copy.span_for(request.headers) == range(0)
            or not conditions.meets_preconditions(request.headers, copy.stored.headers)
        ):
            self.copy = None

    async def _unasked(self) -> Response | None:
        """An answer for which the origin need not be asked now."""
        request, copy = self.request, self.copy
        if copy is None:
            return None
        if not copy.stored.matches(request.headers):
            return None
        if self._is_fresh(copy):
            return self._answer(copy) if await copy.is_held_or_coming(request.headers) else None
        if copy.stored.may_revalidate_later(request.headers) and await copy.is_held(request.headers):
            self._cache.refresh_later(request, self._owner)
            return self._answer(copy)
        is_part = request.type in SHOWN and request.type not in DOCUMENTS
        urls = request.url, request.headers.get("referer", "")
        return (
            await self._stand_in()
            if is_part and any(origin_of(url) in self._cache.away for url in urls)
            else None
        )

    async def _after_others(self) -> Response | None:
        """Waits for an equal request that is under way in any process, or has others wait for this one."""
        request, began = self.request, time.monotonic()
        is_personal = request.type in _OFTEN_PERSONAL and cache_rules.has_credentials(request.headers)
        if is_personal or request.url in self._cache.unshared or cache_rules.insists(request.headers):
            return None
        is_first = self._claim(self._head_claim)
        while not is_first and self._claims.is_taken(self._head_claim):
            patience = BODY_SECONDS if self._claims.is_taken(self._body_claim) else HEAD_SECONDS
            if time.monotonic() - began > patience:
                self._cache.unshared[request.url] = True
                break
            await asyncio.sleep(POLL)
        # Even without a wait, another process may have stored what this one does not know of yet.
        await self._find(latest=True)
        if answer := await self._unasked():
            self._release()
        return answer

    async def _is_worth_validating(self, copy: Copy) -> bool:
        """A client that names another version may have the newer one, so it asks for itself."""
        asked, stored = self.request.headers, copy.stored
        if not self._is_for_client(copy) and not (stored.credentials and "etag" in stored.headers):
            return False
        if not copy.is_known_to(asked) and "if-none-match" in asked:
            return False
        since = cache_rules.parse_date(asked.get("if-modified-since", ""))
        if since and since > (cache_rules.parse_date(stored.headers.get("last-modified", "")) or 0):
            return False
        return await copy.is_held_or_coming(asked) or await copy.is_worth_completing(asked)

    async def _in_place_of(self, head: Response) -> Response | None:
        asked = self.request.headers
        if head.status == 304:
            return await self._confirmed(self.copy, head) if self.copy and self.conditions else None
        if self.copy and cache_rules.is_outage(head.status, self.copy.stored.headers):
            return await self._stand_in()
        if (sent := part_in(head)) is None or not conditions.strong_validator(head.headers):
            return None
        if (head.rest is None and head.body) or cache_rules.refuses_copies(asked):
            return None
        # The origin has begun to send what is stored already, or what another request is fetching.
        await self._find(latest=True)
        copy = self.copy
        if not (copy and copy.stored.large and copy.has_bytes_of(head.headers, sent[1])):
            return None
        has_ranges = head.status == 206 or "bytes" in head.headers.get("accept-ranges", "")
        if await copy.is_held_or_coming(asked) or (has_ranges and await copy.is_worth_completing(asked)):
            return await self._confirmed(copy, head)
        return None

    async def _confirmed(self, copy: Copy, head: Response) -> Response:
        request = self.request
        copy.stored = stored = copy.stored.confirmed(head.headers)
        said = stored.headers | {name: value for name, value in head.headers.items() if name == "set-cookie"}
        again = Stored.of(request.headers, stored.status, tuple(said.items()))
        if not cache_rules.may_store(stored.status, request.headers, said):
            if "no-store" not in cache_rules.directives(request.headers):
                await copy.partition.drop(key_of(request.url))
        elif not copy.partition.is_shared:
            await self._origins.put(copy.partition, request.url, replace(stored, varied=again.varied))
        elif again.credentials is None:
            await self._origins.put(copy.partition, request.url, replace(stored, varied=again.varied))
            await copy.partition.written(key_of(request.url))
        elif not stored.large and (own := await self._origins.partition_for(again, self._owner)):
            # What the origin said to one user's cookies does not renew the copy for everyone.
            await self._origins.put(own, request.url, replace(again, length=stored.length, body=stored.body))
        answer = self._answer(copy)
        return answer if await copy.is_held_or_coming(request.headers) else replace(answer, crossed=None)

    async def _stand_in(self) -> Response | None:
        request, copy = self.request, self.copy
        if copy is None or not (self._is_for_client(copy) or request.type in SHOWN):
            return None
        is_document = request.type in DOCUMENTS
        if not copy.stored.may_stand_in(request.headers, is_document=is_document):
            return None
        if is_document:
            # A 304 would leave the browser showing its own copy, which has no date on it.
            request = replace(request, headers=conditions.without_validators(request.headers))
        if not await copy.is_held(request.headers):
            return None
        return dated(copy.answer(request, self._cache.upstream), copy.stored.received)

    async def _record(self, head: Response) -> None:
        request, copy = self.request, self.copy
        if self._cache.keeps(request, head):
            self.recording = await begin_recording(self._origins, request, head, self._owner)
        is_news = head.status in _SUPERSEDING and cache_rules.STORED_AT not in head.headers
        # What the origin says to one user's credentials does not outdate the copy for everyone.
        is_outdated = copy and not (copy.partition.is_shared and cache_rules.is_private(request.headers, {}))
        if copy and is_news and is_outdated and not self.recording:
            await copy.partition.drop(key_of(request.url))

    def _tell_others(self, head: Response) -> None:
        """Those who wait for this request go on at once, unless its body will answer them."""
        headers, now = head.headers, time.time()
        if head.status == 304 and self.conditions and self.copy:
            headers = self.copy.stored.headers
        is_shared = cache_rules.seconds_left(headers, now, now) > 0 and not cache_rules.is_private(
            self.request.headers, headers
        )
        if self._claimed and not is_shared and (head.status != 304 or self.conditions):
            self._cache.unshared[self.request.url] = True
        if self._claimed and self.recording and is_shared:
            self._claim(self._body_claim)
            self.recording.listed.add_done_callback(lambda _: self._release())
        else:
            self._release()

    async def _invalidate(self, head: Response) -> None:
        url, named = self.request.url, set()
        for name in ("location", "content-location"):
            with suppress(ValueError):
                named.add(urljoin(url, head.headers.get(name, "")).partition("#")[0])
        for each in {url, *named}:
            if origin_of(each) == origin_of(url):
                await self._origins.forget(each, self._owner)

    def _answer(self, copy: Copy) -> Response:
        return copy.answer(self.request, self._cache.upstream)

    def _is_fresh(self, copy: Copy) -> bool:
        stored, asked = copy.stored, self.request.headers
        return stored.matches(asked) and stored.is_fresh(asked, in_browser=self._is_in_browser(copy))

    def _is_for_client(self, copy: Copy) -> bool:
        return copy.stored.speaks_for(self.request.headers) or self._is_in_browser(copy)

    def _is_in_browser(self, copy: Copy) -> bool:
        """Whether the client has this very copy, and asks only because pared changed it and told it to."""
        return was_made_from(self._named_tags, copy.stored)

    def _claim(self, key: str) -> bool:
        if is_taken := self._claims.take(key):
            self._claimed.append(key)
        return is_taken

    def _release(self) -> None:
        while self._claimed:
            self._claims.release(self._claimed.pop())


def is_outage(failure: str) -> bool:
    return notices.notice_for(failure) not in _NO_OUTAGE


def dated(response: Response, received: float) -> Response:
    """Marks a stale copy that stands in for its origin."""
    mark = {cache_rules.STORED_AT: formatdate(received, usegmt=True)}
    return replace(response, fields=edited(response.fields, (), mark))


def _response_of(stored: Stored) -> Response:
    length = {} if stored.length is None else {"content-length": str(stored.length)}
    return Response(stored.status, (*stored.fields, *length.items()), stored.body)


async def _recorded(pieces: AsyncIterator[bytes], recording: Recording) -> AsyncIterator[bytes]:
    async for piece in pieces:
        recording.add(piece)
        await recording.drain()
        yield piece
    recording.finish()
