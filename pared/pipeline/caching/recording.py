"""Stores an origin's response as it passes, without holding it up."""

import asyncio
import secrets
import time
from dataclasses import replace

from pared.http import cache_rules
from pared.http.conditions import conditions_for, strong_validator
from pared.http.fields import edited, stated_length
from pared.http.origin_cache import LARGEST_INLINE, OriginCache, key_of
from pared.http.resource_types import DOCUMENTS, ResourceType
from pared.http.stored import Stored
from pared.pipeline.caching.copies import part_in
from pared.pipeline.messages import Request, Response
from pared.pipeline.result_cache import fingerprint
from pared.storage.large_bodies import BodyWriter, LargeBody, largest_in
from pared.storage.partitions import Partition

SHOWN = (*DOCUMENTS, ResourceType.PICTURE, ResourceType.STYLE, ResourceType.SCRIPT, ResourceType.FONT)
"""What it takes to show a page. These are kept for an outage even if they are never fresh."""
_ENDLESS = ("text/event-stream", "multipart/")


class Recording:
    """A small body is stored once it is whole. A large one is listed at once, so that others can follow it.

    What has come of a large body stays when its transfer fails, but is never taken for the whole, since the
    listing states its length.
    """

    def __init__(
        self, origins: OriginCache, partition: Partition, url: str, stored: Stored, part: range | None
    ):
        """`part` is set for a 206."""
        self._origins, self._partition, self._url, self._stored = origins, partition, url, stored
        self._held = bytearray()
        self._writer: BodyWriter | None = None
        self.listed: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        """Done when other processes can find the response, or it has been given up."""
        self._listing: asyncio.Task[None] | None = None
        if part is not None or (stored.length or 0) > LARGEST_INLINE:
            self._go_large(part)

    @property
    def is_behind(self) -> bool:
        return self._writer is not None and self._writer.is_behind

    def add(self, piece: bytes) -> None:
        if self._writer:
            self._writer.add(piece)
        elif not self.listed.done():
            self._held += piece
            if len(self._held) > LARGEST_INLINE:
                self._go_large(None)

    async def drain(self) -> None:
        if self._writer:
            await self._writer.drain()

    def finish(self) -> None:
        """The response has ended where its framing said that it would."""
        if self._writer:
            self._writer.finish()
        elif not (self._listing or self.listed.done()) and self._stored.length in (None, len(self._held)):
            self._list(replace(self._stored, length=len(self._held), body=bytes(self._held)))
        self.close()

    def close(self) -> None:
        self._held = bytearray()
        if self._writer:
            self._writer.close()
        if not (self._listing or self.listed.done()):
            self.listed.set_result(None)

    def _go_large(self, part: range | None) -> None:
        """Responses with the same strong validator get the same name, so their parts add up."""
        stored = self._stored
        validator = strong_validator(stored.headers) if stored.length else ""
        identity = self._url, stored.varied, stored.coding, stored.length, validator
        name = fingerprint(identity)[:32] if validator else secrets.token_hex(16)
        start, stop = (part.start, part.stop) if part else (0, None)
        self._writer = LargeBody(self._partition, name).writer(start, stored.length, stop)
        self._writer.add(bytes(self._held))
        self._held = bytearray()
        self._list(replace(stored, large=name))

    def _list(self, stored: Stored) -> None:
        async def put() -> None:
            try:
                await self._origins.put(self._partition, self._url, stored)
                await self._partition.written(key_of(self._url))
            finally:
                self.listed.set_result(None)

        self._listing = asyncio.Task(put(), loop=asyncio.get_running_loop(), eager_start=True)


async def begin_recording(
    origins: OriginCache, request: Request, head: Response, owner: str
) -> Recording | None:
    """None if the response may not be stored, or is not worth it."""
    if not cache_rules.may_store(head.status, request.headers, head.headers) or not _is_useful(request, head):
        return None
    stored, part = Stored.of(request.headers, head.status, head.fields), None
    length = stated_length(head.headers)
    if head.status == 206:
        if (sent := part_in(head)) is None:
            return None
        (part, length), stored = (
            sent,
            replace(stored, status=200, fields=edited(stored.fields, {"content-range"})),
        )
    if (length or 0) > max(largest_in(origins.cache), LARGEST_INLINE):
        return None
    partition = await origins.partition_for(stored, owner)
    if partition is None:
        return None
    return Recording(origins, partition, request.url, replace(stored, length=length), part)


def _is_useful(request: Request, head: Response) -> bool:
    """Whether it can be given while it is fresh, or be revalidated, or be shown in an outage."""
    headers = head.headers
    if head.content.media_type.startswith(_ENDLESS):
        return False
    if cache_rules.lifetime(headers, time.time()) > 0 or conditions_for(headers):
        return True
    is_timed = "expires" in headers or "max-age" in cache_rules.directives(headers)
    is_wanted = request.type in SHOWN or cache_rules.is_static(headers) or is_timed
    return is_wanted and head.status < 400 and cache_rules.outage_seconds(headers) > 0
