"""Origins' responses by address: those that all users share, and those that are kept for one."""

import asyncio
import hashlib
import json
import zlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Any

import brotli

from pared.http import cache_rules, codings
from pared.http.cache_rules import Headers
from pared.http.fields import edited
from pared.http.stored import Credentials, Stored
from pared.storage.cache import Cache
from pared.storage.large_bodies import BLOCK, GapError, LargeBody
from pared.storage.partitions import Partition

VARIANTS = 4
LARGEST_INLINE = BLOCK
"""A body of up to this size is kept with its headers, in memory too."""
LARGEST_WHOLE = 8_000_000


class OriginCache:
    def __init__(self, cache: Cache) -> None:
        self.cache, self.shared = cache, Partition(cache)

    async def partitions(self, user: str) -> list[Partition]:
        """Those that a user's requests may be answered from."""
        own = await Partition.of_user(self.cache, user)
        return [own, self.shared] if own else [self.shared]

    async def partition_for(self, stored: Stored, user: str) -> Partition | None:
        is_shared = stored.credentials is None
        return self.shared if is_shared else await Partition.of_user(self.cache, user, create=True)

    async def variants(self, partition: Partition, url: str, *, latest: bool = False) -> list[Stored]:
        """The newest comes first."""
        kept = await partition.get(key_of(url), latest=latest)
        if kept is None:
            return []
        start, variants = kept.index(b"\n") + 1, []
        for *head, size in json.loads(kept[:start]):
            variants.append(_parsed(head, kept[start : start + size]))
            start += size
        return variants

    async def put(self, partition: Partition, url: str, stored: Stored) -> None:
        others = [
            each
            for each in await self.variants(partition, url)
            if (each.varied, each.coding, each.credentials)
            != (stored.varied, stored.coding, stored.credentials)
        ]
        variants = [stored, *others][:VARIANTS]
        index = json.dumps([[*_head(each), len(each.body)] for each in variants]).encode()
        await partition.put(key_of(url), b"".join([index, b"\n", *(each.body for each in variants)]))

    async def forget(self, url: str, user: str = "") -> None:
        for partition in await self.partitions(user):
            await partition.drop(key_of(url))

    async def erase(self, user: str) -> None:
        """Makes all that is kept for a user unreadable."""
        if self.cache.keys:
            await self.cache.keys.erase(user)

    async def find(self, url: str, request: Headers, accepted: frozenset[str]) -> Stored | None:
        """For pared's own fetches: a whole shared response, fresh or not, in an `accepted` coding or none."""
        for stored in await self.variants(self.shared, url):
            if stored.matches(request, codings.KNOWN) and stored.speaks_for(request):
                return await _whole(self.shared, stored, accepted)
        return None

    async def find_own(self, url: str, request: Headers, user: str) -> Stored | None:
        """A fresh response that is kept for this user, whole and decoded."""
        own = await Partition.of_user(self.cache, user)
        for stored in await self.variants(own, url) if own else ():
            if own and stored.matches(request, codings.KNOWN) and stored.is_fresh(request):
                return await _whole(own, stored, frozenset())
        return None

    @asynccontextmanager
    async def fetching(self, url: str) -> AsyncIterator[None]:
        """While pared fetches an address by itself, to `keep` it, a browser's request for it waits."""
        taken = [key for key in claims_for(url) if self.cache.claims.take(key)]
        try:
            yield
            await self.shared.written(key_of(url))
        finally:
            for key in taken:
                self.cache.claims.release(key)

    async def keep(self, url: str, request: Headers, status: int, headers: Headers, body: bytes) -> None:
        """Stores a whole response to one of pared's own fetches, if it may be shared."""
        if status != 206 and cache_rules.may_store(status, request, headers):
            stored = Stored.of(request, status, tuple(headers.items()))
            if stored.credentials is None:
                await self.put(self.shared, url, replace(stored, length=len(body), body=body))


async def _whole(partition: Partition, stored: Stored, accepted: frozenset[str]) -> Stored | None:
    """None if its body has gaps, is too large to hold, or cannot be decoded."""
    body, fields = stored.body, stored.fields
    if stored.large:
        large = LargeBody(partition, stored.large)
        if (length := stored.length or await large.length()) is None or length > LARGEST_WHOLE:
            return None
        try:
            body = b"".join([piece async for piece in large.pieces(0, length, seconds=0)])
        except GapError:
            return None
    if stored.coding and stored.coding not in accepted:
        try:
            body = await asyncio.to_thread(codings.decode, body, stored.coding)
        except (ValueError, zlib.error, brotli.error, codings.zstd.ZstdError):
            return None
        fields = edited(fields, {"content-encoding"})
    return replace(stored, fields=fields, large="", length=len(body), body=body)


def claims_for(url: str, asked_range: str = "") -> tuple[str, str]:
    """One is taken when a fetch begins, and the other once its answer is known to be worth waiting for."""
    return f"head {url} {asked_range}", f"body {url} {asked_range}"


def key_of(url: str) -> str:
    return "response:" + hashlib.sha256(url.encode(errors="replace")).hexdigest()


def _head(stored: Stored) -> list[object]:
    about = [stored.received, stored.varied, stored.codings, stored.sets_cookie, stored.large, stored.length]
    return [stored.status, stored.fields, stored.credentials, *about]


def _parsed(head: list[Any], body: bytes) -> Stored:
    status, fields, own, received, varied, offered, sets_cookie, large, length = head
    credentials = Credentials.from_json(own)
    fields = tuple(map(tuple, fields))
    return Stored(status, fields, received, varied, offered, credentials, sets_cookie, large, length, body)
