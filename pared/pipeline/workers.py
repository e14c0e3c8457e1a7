"""A pool of worker processes. One that crashes or overruns its time costs that one call, and is replaced."""

import asyncio
import os
import pickle
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import Callable
from contextlib import suppress
from typing import cast

import psutil
from cachetools import LRUCache

from pared.pipeline.fair_queue import SPARE, FairQueue
from pared.pipeline.worker import LENGTH

SECONDS = 15.0
IDLE_SECONDS = 120.0
LONG_SECONDS = 0.15
"""A call that takes longer may keep others waiting, so a spare process is started beside it."""
CRASH = "Crash"
BLOATED = 250_000_000
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(8 << 20), "MALLOC_TRIM_THRESHOLD_": str(32 << 20)}
"""Otherwise glibc hands each page's arrays back to the kernel, and the next page faults them in again."""


class WorkError(Exception):
    """A call failed. `kind` is safe to log; the message may quote the input."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message or kind)
        self.kind = kind


class BusyError(WorkError):
    """A call never began, so it says nothing about its input."""


def _is_bloated(process: Process) -> bool:
    """The memory that one huge page or picture took is seldom given back."""
    try:
        return psutil.Process(process.pid).memory_info().rss > BLOATED
    except psutil.NoSuchProcess:
        return True


class Workers:
    def __init__(
        self, size: int, *, preload: tuple[str, ...] = (), niceness: int = 0, seconds: float = SECONDS
    ) -> None:
        self.size, self.seconds = size, seconds
        self._command = (sys.executable, "-P", "-m", "pared.pipeline.worker", str(niceness), *preload)
        self._queue = FairQueue(size)
        self._warming: asyncio.Task[None] | None = None
        self._idle: list[Process] = []
        self._last_used: LRUCache[str, Process] = LRUCache(100)
        self._all: set[Process] = set()
        self._killed: list[Process] = []
        self._trim: asyncio.TimerHandle | None = None
        self.calls = 0
        """Running or waiting."""

    async def warm(self) -> None:
        """Start one process before it is needed."""
        process = await self._spawn()
        self._idle.insert(0, process)

    async def run[*A, T](
        self, function: Callable[[*A], T], *arguments: *A, user: str = "", affinity: str = ""
    ) -> T:
        """Call a module-level function for `user`. The wait for a process has the same limit as the call.

        Calls with the same `affinity` go to the same process, if that is free.
        """
        self.calls += 1
        try:
            await self._wait_for_turn(user)
            try:
                succeeded, result = await self._call(function, arguments, affinity, spare=bool(user))
            finally:
                self._queue.release(user)
        except TimeoutError:
            raise WorkError("TimeoutError", f"not done within {self.seconds:g} seconds") from None
        except (OSError, EOFError):
            raise WorkError(CRASH, "the worker process died") from None
        finally:
            self.calls -= 1
        if not succeeded:
            raise WorkError(*cast("tuple[str, str]", result))
        return cast("T", result)

    async def close(self) -> None:
        if self._warming:
            await asyncio.wait([self._warming])
        for process in list(self._all):
            self._end(process)
        await asyncio.gather(*(process.communicate() for process in self._killed), return_exceptions=True)

    async def _wait_for_turn(self, user: str) -> None:
        try:
            async with asyncio.timeout(self.seconds):
                await self._queue.acquire(user)
        except TimeoutError:
            raise BusyError("TimeoutError", f"no worker was free within {self.seconds:g} seconds") from None

    def _keep_one_spare(self) -> None:
        is_free = self._warming is None or self._warming.done()
        if is_free and not self._idle and len(self._all) < self.size + SPARE:
            self._warming = asyncio.create_task(self.warm())

    async def _call(
        self, function: Callable[..., object], arguments: tuple[object, ...], affinity: str, *, spare: bool
    ) -> tuple[bool, object]:
        call = pickle.dumps((f"{function.__module__}:{function.__name__}", arguments))
        while self._idle and self._idle[-1].returncode is not None:
            self._end(self._idle.pop())
        if (preferred := self._last_used.get(affinity)) in self._idle:
            self._idle.sort(key=lambda process: process is preferred)
        process = self._idle.pop() if self._idle else await self._spawn()
        if affinity:
            self._last_used[affinity] = process
        assert process.stdin and process.stdout
        timer = asyncio.get_running_loop().call_later(LONG_SECONDS, self._keep_one_spare) if spare else None
        try:
            async with asyncio.timeout(self.seconds):
                process.stdin.write(LENGTH.pack(len(call)) + call)
                (length,) = LENGTH.unpack(await process.stdout.readexactly(LENGTH.size))
                reply: tuple[bool, object] = pickle.loads(await process.stdout.readexactly(length))
        except BaseException:
            self._end(process)
            raise
        finally:
            if timer:
                timer.cancel()
        if _is_bloated(process):
            self._end(process)
        else:
            self._idle.append(process)
        if self._trim:
            self._trim.cancel()
        self._trim = asyncio.get_running_loop().call_later(IDLE_SECONDS, self._end_spare)
        return reply

    async def _spawn(self) -> Process:
        process = await asyncio.create_subprocess_exec(
            *self._command,
            stdin=PIPE,
            stdout=PIPE,
            limit=1 << 20,
            env=_KEEP_MEMORY | os.environ | _ONE_THREAD,
        )
        self._all.add(process)
        return process

    def _end_spare(self) -> None:
        while len(self._idle) > 1:
            self._end(self._idle.pop(0))

    def _end(self, process: Process) -> None:
        self._all.discard(process)
        self._killed = [*(other for other in self._killed if other.returncode is None), process]
        with suppress(ProcessLookupError):
            process.kill()
        if process.stdin:
            process.stdin.close()
