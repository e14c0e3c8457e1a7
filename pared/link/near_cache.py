"""What the near end holds of responses that crossed whole: bodies by their hash, and heads by their address.

These are pages, their parts, and whatever else the far end's pipeline worked on. So each is kept with its
variant, and with what the far end said that its origin allows. All else is left to an `HttpCache`.
"""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from cachetools import LRUCache

from pared.http import cache_rules
from pared.http.codings import accepted
from pared.http.fields import Fields, edited
from pared.http.origin_cache import OriginCache
from pared.http.resource_types import DOCUMENTS
from pared.http.stored import Credentials
from pared.link import protocol
from pared.link.ledger import BYTES as FAR_BYTES
from pared.link.protocol import Head, Scope
from pared.link.reuse import is_for_everyone, varied
from pared.pipeline.caching.exchange import dated
from pared.pipeline.caching.recording import SHOWN
from pared.pipeline.manifests import may_be_manifest
from pared.pipeline.messages import Request, Response
from pared.pipeline.result_cache import fingerprint
from pared.pipeline.variants import form_of, variant_of
from pared.storage.cache import Cache
from pared.storage.partitions import Partition

BYTES = FAR_BYTES * 3 // 2
"""More than the far end remembers, so that what it names is nearly always here."""
VARIANTS = 4


class _Entry(NamedTuple):
    variant: str
    form: str
    varied: str
    """A digest of the request's values of what the response varies on."""
    received: float
    fields: Fields
    """The head as it crossed, without its cookies."""
    credentials: Credentials | None
    """Set for an entry that is one user's own."""


class NearCache:
    def __init__(self, store: Cache) -> None:
        self._store, self._shared = store, Partition(store)
        self.origins = OriginCache(store)
        self._bodies: LRUCache[str, bytes] = LRUCache(BYTES, getsizeof=lambda data: len(data) + 200)
        self._coming: dict[str, asyncio.Event] = {}

    @contextmanager
    def expecting(self, digest: str) -> Iterator[None]:
        """While a body is crossing, those who need it wait for it."""
        is_first = digest not in self._coming
        arrived = self._coming.setdefault(digest, asyncio.Event())
        try:
            yield
        finally:
            if is_first:
                del self._coming[digest]
                arrived.set()

    async def body(self, digest: str, *, wait: bool = True) -> bytes | None:
        if wait and digest not in self._bodies and (arrived := self._coming.get(digest)):
            await arrived.wait()
        data = self._bodies.get(digest)
        return await self._store.get(f"body:{digest}") if data is None else data

    def hold(self, digest: str, data: bytes) -> None:
        if len(data) <= BYTES // 4:
            self._bodies[digest] = data

    async def keep(self, request: Request, fields: Fields, head: Head, data: bytes) -> None:
        """`fields` are the head as it crossed."""
        assert head.packing
        digest, keeping, response = head.packing.digest, head.keeping, head.response
        is_news = response.status not in (206, 304) and cache_rules.STORED_AT not in response.headers
        if request.method != "GET" or request.in_portal or not is_news or response.status >= 500:
            return
        length = {"content-length": str(len(data))}
        if may_be_manifest(request, response.status, response.headers | length, data):
            return  # It is trimmed for one screen and one load, which its request's variant does not tell.
        is_public = keeping.scope is Scope.PUBLIC
        is_useful = is_public or bool(keeping.seconds or (keeping.usable and request.type in SHOWN))
        own = await Partition.of_user(self._store, request.user, create=is_useful and not is_public)
        if own and (is_public or not is_useful) and await self._entries(own, request.url):
            await own.drop(_key(request.url))  # What the user had is out of date.
        if not is_useful or (partition := self._shared if is_public else own) is None:
            return
        if data and (head.packing.sent or await partition.get(f"body:{digest}") is None):
            await partition.put(f"body:{digest}", data)
        entry = _Entry(
            variant_of(request),
            form_of(request),
            fingerprint(varied(request, keeping))[:16],
            time.time(),
            edited(fields, {"set-cookie"}),
            None if is_public else Credentials.of(request.headers),
        )
        earlier = await self._entries(partition, request.url)
        entries = [entry, *(each for each in earlier if each[:3] != entry[:3])][:VARIANTS]
        await partition.put(_key(request.url), json.dumps(entries).encode())

    async def find(self, request: Request) -> tuple[Response | None, tuple[str, ...]]:
        """A fresh response that suits the request, or else the digests of earlier bodies that are held."""
        variant, held = variant_of(request), []
        async for entry, head, partition in self._candidates(request):
            if entry.variant != variant or (response := await self._whole(entry, head, partition)) is None:
                continue
            age = time.time() - entry.received
            is_fresh = 0 <= age < head.keeping.seconds and not cache_rules.insists(request.headers, age)
            if is_fresh and _is_selected(request, entry, head) and suits(request, head):
                return response, ()
            assert head.packing
            self.hold(head.packing.digest, response.body)
            held.append(head.packing.digest)
        return None, tuple(held[:VARIANTS])

    async def stand_in(self, request: Request) -> Response | None:
        """A copy to show during an outage. One that was made for other settings is better than none."""
        variant, form, headers = variant_of(request), form_of(request), request.headers
        found = [each async for each in self._candidates(request) if each[0].form == form]
        found.sort(key=lambda each: (each[0].credentials is None, each[0].variant != variant))
        for entry, head, partition in found:
            age, usable = time.time() - entry.received, head.keeping.usable
            is_allowed = (usable < 0 or age < usable) and cache_rules.accepts_stand_in(
                headers, age, is_document=request.type in DOCUMENTS
            )
            is_theirs = entry.credentials is None or entry.credentials.live_on_in(Credentials.of(headers))
            is_suited = _is_readable(request, head) if request.type in SHOWN else suits(request, head)
            if not (is_allowed and is_theirs and is_suited and _is_selected(request, entry, head)):
                continue
            if response := await self._whole(entry, head, partition):
                return dated(response, entry.received)
        return None

    async def forget(self, request: Request) -> None:
        for partition in await self._partitions(request):
            await partition.drop(_key(request.url))

    async def note_site(self, site: str) -> bool:
        """Notes that a page of the site has been asked for, and says whether one had been within a day."""
        noted = await self._store.get(f"site:{site}")
        is_known = noted is not None and 0 <= time.time() - float(noted) < 86400
        if not is_known:
            await self._store.put(f"site:{site}", str(time.time()).encode())
        return is_known

    async def _partitions(self, request: Request) -> list[Partition]:
        own = await Partition.of_user(self._store, request.user)
        return [self._shared, own] if own else [self._shared]

    async def _candidates(self, request: Request) -> AsyncIterator[tuple[_Entry, Head, Partition]]:
        for partition in await self._partitions(request):
            for entry in await self._entries(partition, request.url):
                yield entry, protocol.parse_head(request, entry.fields), partition

    async def _entries(self, partition: Partition, url: str) -> list[_Entry]:
        return [
            _Entry(variant, form, values, received, tuple(map(tuple, fields)), Credentials.from_json(own))
            for variant, form, values, received, fields, own in json.loads(
                await partition.get(_key(url)) or "[]"
            )
        ]

    async def _whole(self, entry: _Entry, head: Head, partition: Partition) -> Response | None:
        assert head.packing
        digest, response = head.packing.digest, head.response
        if (data := self._bodies.get(digest) if head.packing.size else b"") is None:
            data = await partition.get(f"body:{digest}")
        if data is None:
            return None
        age = cache_rules.age({"age": response.headers.get("age", "")}, entry.received, time.time())
        return replace(
            response, fields=edited(response.fields, (), {"age": str(int(age))}), body=data, crossed=0
        )


def suits(request: Request, head: Head, *, fetched_with: str | None = None) -> bool:
    """Whether the origin would answer this request as it did one with the `Cookie` in `fetched_with`."""
    response = head.response
    if not _is_readable(request, head):
        return False
    others = {name: value for name, value in request.headers.items() if name != "cookie"}
    cookies = (
        {pair.strip() for pair in each.split(";")}
        for each in (request.headers.get("cookie", ""), fetched_with or "")
    )
    has_same_credentials = not cache_rules.has_credentials(others) and next(cookies) == next(cookies)
    keeping, logins = head.keeping, {"cookie", "authorization"}
    is_marked = (
        keeping.scope is Scope.PUBLIC and keeping.seconds and cache_rules.is_marked_shared(response.headers)
    )
    if is_marked and cache_rules.credentials(request.headers) <= logins and logins.isdisjoint(keeping.vary):
        return True
    return has_same_credentials or is_for_everyone(head.keeping, response.status, response.headers)


def _is_readable(request: Request, head: Head) -> bool:
    coding = head.response.headers.get("content-encoding", "").lower()
    return "range" not in request.headers and (
        not coding or coding in accepted(request.headers.get("accept-encoding", ""))
    )


def _is_selected(request: Request, entry: _Entry, head: Head) -> bool:
    return entry.varied == fingerprint(varied(request, head.keeping))[:16]


def _key(url: str) -> str:
    return "finished:" + fingerprint((protocol.VERSION, url))
