"""A size-bounded cache of bytes by key. Any failure of its storage counts as a miss."""

import asyncio
import time
from collections.abc import Callable
from typing import Protocol

from cachetools import LRUCache

from pared.storage.cache_keys import CacheKeys
from pared.storage.claims import Claims
from pared.storage.clock import JumpDetector

MEMORY = 32_000_000
MISS_SECONDS = 2
"""How long a miss in the backend is remembered, since many keys that are asked for are never stored."""
ENTRY_OVERHEAD, WRITE_OVERHEAD = 200, 20_000  # estimated bytes of memory beyond the value's own


class CacheBackend(Protocol):
    """Storage that processes share."""

    async def get(self, key: str) -> bytes | None: ...
    async def has(self, key: str) -> bool: ...
    async def put(self, key: str, value: bytes) -> None: ...
    async def drop(self, key: str) -> None: ...


class Cache:
    """The most recently used entries in memory, in front of a backend."""

    def __init__(self, backend: CacheBackend | None, size: int) -> None:
        self._memory: LRUCache[str, bytes] = LRUCache(min(size, MEMORY), getsizeof=_footprint)
        self.backend, self.size, self._clock = backend, size, JumpDetector()
        self.claims = Claims()
        self.keys: CacheKeys | None = None
        """Without them, nothing is kept for single users."""
        self._missed: LRUCache[str, float] = LRUCache(2000)
        self._writing: dict[asyncio.Task[None], int] = {}
        self._last_write: dict[str, asyncio.Task[None]] = {}
        self.subscribers: list[Callable[[str], None]] = []  # pass dropped keys to other processes' `receive`

    async def get(self, key: str, *, latest: bool = False) -> bytes | None:
        """With `latest`, what another process has just stored is found too."""
        if self._clock.jumped_back():
            self._memory.clear()  # Stale entries would look fresh.
        value = self._memory.get(key)
        is_unknown = value is None and self._missed.get(key, 0) < time.monotonic()
        if self.backend and (is_unknown or (latest and key not in self._last_write)):
            stored = await self.backend.get(key)
            if (newer := self._memory.get(key)) is not value:
                return newer  # It was put or dropped meanwhile.
            if stored is not None:
                self._remember(key, value := stored)
            elif value is None:
                self._missed[key] = time.monotonic() + MISS_SECONDS
        return value

    async def put(self, key: str, value: bytes, *, private: bool = False) -> None:
        """A private value stays in memory. The caller waits for the backend only if writes pile up."""
        if len(value) > self.size // 8:
            return
        self._remember(key, value)
        self._missed.pop(key, None)
        if self.backend and not private:
            task = self._last_write[key] = asyncio.create_task(self.backend.put(key, value))
            task.add_done_callback(
                lambda done: self._last_write.get(key) is done and self._last_write.pop(key)
            )
            self._writing[task] = len(value) + WRITE_OVERHEAD
            task.add_done_callback(self._writing.pop)
            if sum(self._writing.values()) > MEMORY / 4:
                await task

    async def written(self, key: str) -> None:
        """Waits until other processes can get what was put."""
        if task := self._last_write.get(key):
            await asyncio.shield(task)

    async def drop(self, key: str) -> None:
        self.receive(key)
        await self.written(key)
        if self.backend:
            await self.backend.drop(key)
        for notify in self.subscribers:
            notify(key)

    def receive(self, dropped: str) -> None:
        self._memory.pop(dropped, None)

    def _remember(self, key: str, value: bytes) -> None:
        self._memory.pop(key, None)
        if _footprint(value) < self._memory.maxsize / 4:
            self._memory[key] = value


def _footprint(value: bytes) -> int:
    return len(value) + ENTRY_OVERHEAD
