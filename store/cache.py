"""Bytes by key, in bounded space. A cache that fails is a cache that misses."""

import asyncio
import sqlite3
from contextlib import suppress
from pathlib import Path

import diskcache
from cachetools import LRUCache

MEMORY = 32_000_000
_FAULTS = (OSError, sqlite3.Error, diskcache.Timeout)


class Cache:
    """The most recently used entries in memory, in front of a folder that processes may share."""

    def __init__(self, folder: Path | None, size: int) -> None:
        self._memory: LRUCache[str, bytes] = LRUCache(min(size, MEMORY), getsizeof=lambda v: len(v) + 200)
        self._disk = None
        if folder and size:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._disk = diskcache.Cache(folder, timeout=1, size_limit=size, sqlite_mmap_size=0)
        self._largest = size // 8

    async def get(self, key: str) -> bytes | None:
        value = self._memory.get(key)
        if value is None and self._disk is not None:
            with suppress(*_FAULTS):
                value = await asyncio.to_thread(self._disk.get, key)
            if value is not None:
                self._remember(key, value)
        return value

    async def put(self, key: str, value: bytes, *, private: bool = False) -> None:
        """What is private never reaches the disk."""
        if len(value) > self._largest:
            return
        self._remember(key, value)
        if self._disk is not None and not private:
            with suppress(*_FAULTS):
                await asyncio.to_thread(self._disk.set, key, value)

    async def drop(self, key: str) -> None:
        self._memory.pop(key, None)
        if self._disk is not None:
            with suppress(*_FAULTS):
                await asyncio.to_thread(self._disk.delete, key)

    def _remember(self, key: str, value: bytes) -> None:
        self._memory.pop(key, None)
        if len(value) + 200 < self._memory.maxsize / 4:
            self._memory[key] = value
