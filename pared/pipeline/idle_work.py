"""Work that only improves a kept result, done one piece at a time while nobody waits for the CPU."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from cachetools import LRUCache

from pared.pipeline.workers import WorkError

MOST_BYTES = 16_000_000
"""Of the bodies that waiting work holds. Beyond that, the oldest work is forgotten."""
PAUSE_SECONDS = 2.0

type Job = Callable[[], Awaitable[object]]


class IdleWork:
    def __init__(self, is_idle: Callable[[], bool], pause: float = PAUSE_SECONDS) -> None:
        self._is_idle, self._pause = is_idle, pause
        self._waiting: LRUCache[str, tuple[Job, int]] = LRUCache(MOST_BYTES, lambda entry: entry[1])
        self._task: asyncio.Task[None] | None = None

    def add(self, key: str, job: Job, size: int) -> None:
        """`size` is that of the body which `job` holds. A job replaces one with the same `key`."""
        if size <= MOST_BYTES:
            self._waiting[key] = job, size
            if self._task is None or self._task.done():
                self._task = asyncio.create_task(self._work())

    def close(self) -> None:
        if self._task:
            self._task.cancel()

    async def _work(self) -> None:
        while self._waiting:
            await asyncio.sleep(self._pause)
            while self._waiting and self._is_idle():
                _, (job, _) = self._waiting.popitem()
                with suppress(WorkError):
                    await job()
