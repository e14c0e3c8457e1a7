"""Bodies that are too large for memory, kept in the cache as numbered blocks.

- A name stands for one sequence of bytes for good. So any number of writers, in any process, may each add a
  range of it, and what they wrote fits together.
- Any block may be absent: it was never fetched, or has been evicted, or is damaged. Readers must expect gaps.
- A writer claims the block that it is filling. Readers who need that block wait, and do not fetch it again.
"""

import asyncio
import struct
import time
from collections import deque
from collections.abc import AsyncIterator
from typing import ClassVar

from pared.storage.cache import Cache
from pared.storage.partitions import Partition

BLOCK = 262_144
FLUSH_SECONDS = 2
"""How often a block that fills slowly is written as it is, so that other processes see it grow."""
MOST_UNWRITTEN = 8 * BLOCK
POLL = 0.02
_RUN = struct.Struct("!II")

type Run = tuple[int, bytes]
"""Bytes of a block that is not full, and their offset in it."""


class GapError(OSError):
    def __init__(self, position: int) -> None:
        super().__init__(f"the cache lacks what follows byte {position:,}")


def largest_in(cache: Cache) -> int:
    """A larger body would push out most of what else is kept."""
    return cache.size // 2 if cache.backend else 0


class LargeBody:
    def __init__(self, partition: Partition, name: str) -> None:
        self.partition, self.name = partition, name
        self.identity = id(partition.cache), partition.name_of(name)

    def writer(self, start: int = 0, length: int | None = None, stop: int | None = None) -> "BodyWriter":
        """`length` is that of the whole body, and `stop` where a range ends. The writer must be closed."""
        return BodyWriter(self, start, length, length if stop is None else stop)

    async def length(self) -> int | None:
        """What a writer that began without a length found it to be, once it has finished."""
        for writer in BodyWriter.at_work.get(self.identity, ()):
            if writer.found_length is not None:
                return writer.found_length
        stored = await self.partition.read(self.key("length"))
        return int(stored) if stored else None

    async def read(self, position: int) -> bytes:
        """Some bytes from `position` on, or none if it lies in a gap."""
        for writer in BodyWriter.at_work.get(self.identity, ()):
            if data := writer.unwritten_at(position):
                return data
        index, offset = divmod(position, BLOCK)
        if (block := await self.partition.read(self.key(index))) is not None:
            return block[offset:]
        runs = await self.runs(index)
        return next((data[offset - start :] for start, data in runs if 0 <= offset - start < len(data)), b"")

    async def read_when_written(self, position: int, seconds: float) -> bytes:
        """Like `read`, but waits for up to `seconds` while a writer is about to get there."""
        deadline = time.monotonic() + seconds
        while True:
            is_coming = self.is_coming(position)
            if (data := await self.read(position)) or time.monotonic() > deadline:
                return data
            if not (is_coming or self.is_coming(position)):
                return b""
            await asyncio.sleep(POLL)

    async def pieces(
        self, start: int = 0, end: int | None = None, seconds: float = 30
    ) -> AsyncIterator[bytes]:
        """The bytes before `end`, following a writer that is still at work. Raises `GapError`."""
        while end is None or start < end:
            if data := await self.read_when_written(start, seconds):
                yield data if end is None else data[: end - start]
                start += len(data)
            elif start == await self.length():
                return
            else:
                raise GapError(start)

    def is_coming(self, position: int) -> bool:
        """Of a writer in another process, only the block is known."""
        writers = BodyWriter.at_work.get(self.identity, ())
        if any(writer.is_about_to_add(position) for writer in writers):
            return True
        return self.partition.cache.claims.is_taken_elsewhere(self.claim(position // BLOCK))

    async def first_gap(self, start: int, end: int) -> int:
        """The first position from `start` on that is not stored, or else `end`."""
        while start < end:
            if await self.partition.has(self.key(start // BLOCK)):
                start += BLOCK - start % BLOCK
            elif data := await self.read(start):
                start += len(data)
            else:
                return start
        return end

    async def first_stored(self, start: int, end: int) -> int:
        """The first position from `start` on that is stored, or else `end`."""
        for index in range(start // BLOCK, -(-end // BLOCK)):
            runs = await self.runs(index)
            spans = [(0, BLOCK)] if await self.partition.has(self.key(index)) else []
            for offset, size in spans or [(offset, len(data)) for offset, data in runs]:
                if index * BLOCK + offset + size > start:
                    return min(end, max(start, index * BLOCK + offset))
        return end

    async def runs(self, index: int) -> list[Run]:
        stored, runs, at = await self.partition.read(self.key(f"{index}-part")) or b"", [], 0
        while at < len(stored):
            offset, size = _RUN.unpack_from(stored, at)
            at += _RUN.size + size
            runs.append((offset, stored[at - size : at]))
        return runs

    def key(self, part: int | str) -> str:
        return f"block:{self.name}:{part}"

    def claim(self, index: int) -> str:
        return self.partition.name_of(self.key(index))


class BodyWriter:
    """`add` never waits. Its caller should pause while the writer `is_behind`."""

    at_work: ClassVar[dict[object, list["BodyWriter"]]] = {}
    """By body, so that readers in this process get each piece as it arrives."""

    def __init__(self, body: LargeBody, start: int, length: int | None, stop: int | None) -> None:
        self._body, self._length, self._claims = body, length, body.partition.cache.claims
        self._stop = stop
        self._start, self._filling = start, bytearray()
        """What has come of the current block."""
        self._queue: deque[Run] = deque()
        """What waits to be written, by its position in the body."""
        self._claimed: set[int] = set()
        self._flushed_at = time.monotonic()
        self._writing: asyncio.Task[None] | None = None
        self._is_closed = False
        self.found_length: int | None = None
        self.at_work.setdefault(body.identity, []).append(self)
        self._claim()

    @property
    def position(self) -> int:
        return self._start + len(self._filling)

    @property
    def is_behind(self) -> bool:
        return len(self._queue) * BLOCK > MOST_UNWRITTEN

    def is_about_to_add(self, position: int) -> bool:
        is_near = 0 <= position - self.position < BLOCK
        return is_near and not self._is_closed and (self._stop is None or position < self._stop)

    def add(self, piece: bytes) -> None:
        """What goes beyond its range is ignored. A body that outgrows the cache closes the writer."""
        if self.position + len(piece) > largest_in(self._body.partition.cache) and self._length is None:
            self.close()
        rest = memoryview(piece)[: None if self._stop is None else max(0, self._stop - self.position)]
        while rest and not self._is_closed:
            room = BLOCK - self.position % BLOCK
            self._filling += rest[:room]
            rest = rest[room:]
            if self.position % BLOCK == 0:
                self._flush()
                self._start, self._filling = self.position, bytearray()
                self._claim()
        if self._filling and not self._is_closed and time.monotonic() > self._flushed_at + FLUSH_SECONDS:
            self._flush()
        if self.position == self._stop:
            self.close()

    async def drain(self) -> None:
        if self.is_behind:
            await self.written()

    def finish(self) -> None:
        """Closes a writer that has been given the body's last byte."""
        if self._length is None and not self._is_closed:
            self._length = self.found_length = self.position
        self.close()

    def close(self) -> None:
        """What has been added stays, so that a later fetch can go on from there."""
        if not self._is_closed:
            self._is_closed = True
            self._flush()

    async def written(self) -> None:
        """Waits until other processes can read what has been flushed."""
        if self._writing:
            await asyncio.shield(self._writing)

    def unwritten_at(self, position: int) -> bytes:
        runs: list[tuple[int, bytes | bytearray]] = [*self._queue, (self._start, self._filling)]
        found = (data[position - start :] for start, data in runs if 0 <= position - start < len(data))
        return bytes(next(found, b""))

    def _claim(self) -> None:
        if self._claims.take(self._body.claim(index := self._start // BLOCK)):
            self._claimed.add(index)

    def _flush(self) -> None:
        self._flushed_at = time.monotonic()
        if self._filling:
            self._queue.append((self._start, bytes(self._filling)))
        if self._writing is None:
            self._writing = asyncio.create_task(self._write_queue())

    async def _write_queue(self) -> None:
        try:
            while self._queue:
                await self._write(*self._queue[0])
                self._queue.popleft()
                self._release_before(self._queue[0][0] if self._queue else self._start)
            if self.found_length is not None:
                await self._body.partition.write(self._body.key("length"), str(self._length).encode())
        finally:
            self._writing = None
            if self._is_closed:
                self._release_before(self.position + BLOCK)
                self.at_work[self._body.identity].remove(self)
                if not self.at_work[self._body.identity]:
                    del self.at_work[self._body.identity]

    async def _write(self, position: int, data: bytes) -> None:
        body, partition, (index, offset) = self._body, self._body.partition, divmod(position, BLOCK)
        size = BLOCK if self._length is None else min(BLOCK, self._length - index * BLOCK)
        earlier = await body.runs(index)
        runs = merged(earlier, offset, data)
        if len(runs[0][1]) == size:
            await partition.write(body.key(index), runs[0][1])
            if earlier:
                await partition.write(body.key(f"{index}-part"), None)
        elif not await partition.has(body.key(index)):
            packed = b"".join(_RUN.pack(start, len(run)) + run for start, run in runs)
            await partition.write(body.key(f"{index}-part"), packed)

    def _release_before(self, position: int) -> None:
        for index in [each for each in self._claimed if each < position // BLOCK]:
            self._claimed.remove(index)
            self._claims.release(self._body.claim(index))


def merged(runs: list[Run], start: int, data: bytes) -> list[Run]:
    """The runs in order, with a new one that is joined to all that it touches."""
    apart = []
    for offset, run in runs:
        if offset + len(run) < start or offset > start + len(data):
            apart.append((offset, run))
        else:
            data = run[: max(0, start - offset)] + data + run[start + len(data) - offset :]
            start = min(start, offset)
    return sorted([*apart, (start, data)])
