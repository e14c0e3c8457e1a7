"""One run of ffmpeg. It stays a little ahead of its readers, and ends when they have gone."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

from extractors.video.addresses import Version
from extractors.video.fragments import BOX_HEAD, moved, with_duration
from pared.pipeline.fetcher import Fetcher
from pared.pipeline.video import ffmpeg
from pared.pipeline.video.ffmpeg import Facts, RecodingError
from pared.pipeline.video.relay import Relay
from pared.pipeline.video.source import Source
from pared_i18n.messages import Message

INITIALISATION = -1
"""The number of the segment that describes the tracks."""
AHEAD = 5
"""Segments that are made beyond the last one asked for."""
WORTH_WAITING = 3
"""A segment that lies further ahead comes sooner from a new run."""
IDLE_SECONDS = 45
SEGMENT_PATIENCE = 90
"""Seconds that one segment may take."""


@dataclass(frozen=True, slots=True)
class Copy:
    source: Source
    facts: Facts
    version: Version

    @property
    def key(self) -> str:
        return f"{self.source.key}:{self.version}"


class Encoder:
    def __init__(
        self, fetcher: Fetcher, copy: Copy, first: int, keep: Callable[[int, bytes], Awaitable[None]]
    ) -> None:
        """`keep` is given each segment with its number."""
        self.copy, self.readers, self.used_at = copy, 0, time.monotonic()
        self._first = self._next = self._wanted = first
        self._keep, self._changed = keep, asyncio.Condition()
        self._recent: dict[int, bytes] = {}
        self._failure: str | None = None
        self.task = asyncio.create_task(self._run(Relay(fetcher, copy.source)))

    def will_have(self, number: int) -> bool:
        is_coming = number == INITIALISATION or self._next <= number <= self._next + WORTH_WAITING
        return number in self._recent or (is_coming and self._failure is None)

    def note_wanted(self, number: int) -> None:
        """A reader that got a segment from the cache still lets the run go on ahead of it."""
        if self._first <= number <= self._next + WORTH_WAITING:
            self._wanted, self.used_at = max(self._wanted, number), time.monotonic()

    async def wake(self) -> None:
        async with self._changed:
            self._changed.notify_all()

    async def segment(self, number: int) -> bytes:
        self.readers += 1
        try:
            self.note_wanted(number)
            async with self._changed:
                self._changed.notify_all()
                await self._changed.wait_for(lambda: number in self._recent or not self.will_have(number))
        finally:
            self.readers -= 1
        if number not in self._recent:
            raise RecodingError(self._failure or Message("The recoder stopped."))
        return self._recent[number]

    async def _run(self, relay: Relay) -> None:
        copy = self.copy
        try:
            async with (
                relay.listening() as address,
                ffmpeg.running(*ffmpeg.recoding(address, copy.facts, copy.version, self._first)) as process,
            ):
                await self._read(process, relay)
        except RecodingError as error:
            self._failure = error.reason
        except TimeoutError:
            self._failure = Message("The site, or the proxy's processor, is too slow for it.")
        except (asyncio.IncompleteReadError, OSError):
            self._failure = Message("ffmpeg could not recode it.")
        finally:
            self._failure = self._failure or ""
            await self.wake()

    async def _read(self, process: asyncio.subprocess.Process, relay: Relay) -> None:
        facts, output = self.copy.facts, process.stdout
        assert output
        async with asyncio.timeout(SEGMENT_PATIENCE):
            header = await _boxes_up_to(b"moov", output)
        relay.check()
        await self._publish(INITIALISATION, with_duration(header, facts.seconds))
        while self._next < facts.segments and await self._is_wanted():
            async with asyncio.timeout(SEGMENT_PATIENCE):
                fragment = await _boxes_up_to(b"mdat", output)
                if self._next == facts.segments - 1:
                    fragment += await output.read()
                    if await process.wait():
                        raise RecodingError(Message("ffmpeg could not recode it."))
            relay.check()
            await self._publish(self._next, moved(fragment, self._first, facts.timescales(self.copy.version)))

    async def _is_wanted(self) -> bool:
        """While this waits, ffmpeg's pipe fills, and it stops reading from the origin."""
        with suppress(TimeoutError):
            async with asyncio.timeout(IDLE_SECONDS), self._changed:
                return await self._changed.wait_for(lambda: self._next <= self._wanted + AHEAD)
        return False

    async def _publish(self, number: int, data: bytes) -> None:
        await self._keep(number, data)
        self._recent[number] = data
        if number != INITIALISATION:
            self._next = number + 1
            if (old := number - 3 * AHEAD) >= 0:
                self._recent.pop(old, None)
        await self.wake()


async def _boxes_up_to(last: bytes, output: asyncio.StreamReader) -> bytes:
    data, name = b"", b""
    while name != last:
        head = await output.readexactly(BOX_HEAD.size)
        size, name = BOX_HEAD.unpack(head)
        data += head + await output.readexactly(max(0, size - BOX_HEAD.size))
    return data
