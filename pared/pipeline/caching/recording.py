"""Stores an origin's response as it passes, without holding it up."""

import asyncio
import secrets
from dataclasses import replace

from pared.http.conditions import strong_validator
from pared.http.origin_cache import LARGEST_INLINE, OriginCache, key_of
from pared.http.stored import Stored
from pared.pipeline.result_cache import fingerprint
from pared.storage.large_bodies import BodyWriter, LargeBody
from pared.storage.partitions import Partition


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
            self._go_large(part.start if part else 0)

    @property
    def is_behind(self) -> bool:
        return self._writer is not None and self._writer.is_behind

    def add(self, piece: bytes) -> None:
        if self._writer:
            self._writer.add(piece)
        elif not self.listed.done():
            self._held += piece
            if len(self._held) > LARGEST_INLINE:
                self._go_large(0)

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

    def _go_large(self, start: int) -> None:
        """Responses with the same strong validator get the same name, so their parts add up."""
        stored = self._stored
        validator = strong_validator(stored.headers) if stored.length else ""
        identity = self._url, stored.varied, stored.coding, stored.length, validator
        name = fingerprint(identity)[:32] if validator else secrets.token_hex(16)
        self._writer = LargeBody(self._partition, name).writer(start, stored.length)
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
