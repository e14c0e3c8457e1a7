"""Finds each segment of a copy in the cache, or has an encoder make it.

Every user's own request goes to the origin before any segment is given out. What was fetched with cookies or
credentials is kept in that user's own partition of the cache.
"""

import asyncio
import json
import os
from contextlib import suppress
from dataclasses import astuple
from functools import partial

from cachetools import TTLCache

from extractors.video.addresses import CopyAddress, Version
from pared.pipeline.fetcher import Fetcher
from pared.pipeline.messages import Request, Response
from pared.pipeline.result_cache import fingerprint, release
from pared.pipeline.video import ffmpeg
from pared.pipeline.video.encoder import Copy, Encoder
from pared.pipeline.video.ffmpeg import Facts, RecodingError
from pared.pipeline.video.relay import Relay
from pared.pipeline.video.source import Source, open_source, request_for
from pared.storage.cache import Cache
from pared.storage.partitions import Partition
from pared_i18n.messages import Message

CHECKED_SECONDS = 300
"""For how long the origin's answer to one user's request is trusted."""
PROBE_SECONDS = 60
MOST_FOR_A_USER = 2
_SAY_NOTHING_OF_ACCESS = ("sec-", "referer", "upgrade-insecure-requests")


class BusyError(RecodingError):
    def __init__(self) -> None:
        super().__init__(Message("The proxy is recoding as many files as it can. Try again in a minute."))


class Recoder:
    def __init__(self, fetcher: Fetcher, cache: Cache) -> None:
        self._fetcher, self._cache = fetcher, cache
        self._most = max(2, os.cpu_count() or 1) * 2
        self._probes = asyncio.Semaphore(self._most)
        self._checked: TTLCache[str, tuple[Source, Facts]] = TTLCache(1000, CHECKED_SECONDS)
        self._encoders: list[Encoder] = []

    async def open(self, address: CopyAddress, asked: Request) -> Copy | Response:
        """The copy, or the origin's refusal or redirect. Raises one of `FETCH_ERRORS`."""
        request = request_for(address.source, asked)
        telling = {
            n: value for n, value in request.headers.items() if not n.startswith(_SAY_NOTHING_OF_ACCESS)
        }
        key = fingerprint((request.user, request.url, telling))
        if (checked := self._checked.get(key)) is None:
            async with asyncio.timeout(PROBE_SECONDS):
                source = await open_source(self._fetcher, request)
                if isinstance(source, Response):
                    return source
                checked = self._checked[key] = source, await self._facts(source)
        copy = Copy(*checked, address.version)
        if not copy.facts.timescales(copy.version):
            raise RecodingError(
                Message("It has no sound.") if copy.version is Version.SOUND else Message("It is empty.")
            )
        return copy

    async def segment(self, copy: Copy, number: int) -> bytes:
        """Raises `RecodingError`."""
        if (kept := await self.stored(copy, number)) is not None:
            for encoder in self._encoders_of(copy):
                encoder.note_wanted(number)
                await encoder.wake()
            return kept
        # An origin may have closed the connection of a run that was waiting, so a new run gets a try.
        for encoder in self._encoders_of(copy):
            if encoder.will_have(number):
                with suppress(RecodingError):
                    return await encoder.segment(number)
        return await self._start(copy, max(0, number)).segment(number)

    async def stored(self, copy: Copy, name: int | str) -> bytes | None:
        part = await self._partition(copy.source)
        return await part.read(_key(copy.key, name)) if part else None

    async def store(self, copy: Copy, name: int | str, data: bytes) -> None:
        """What is there stays, since a list of sizes may describe it."""
        if (part := await self._partition(copy.source)) and not await part.has(key := _key(copy.key, name)):
            await part.write(key, data)

    async def forget(self, copy: Copy, name: int | str) -> None:
        if part := await self._partition(copy.source):
            await part.write(_key(copy.key, name), None)

    async def close(self) -> None:
        for encoder in self._encoders:
            encoder.task.cancel()
        await asyncio.gather(*(encoder.task for encoder in self._encoders), return_exceptions=True)

    async def _facts(self, source: Source) -> Facts:
        if not source.size:
            raise RecodingError(Message("The site does not state its size."))
        part, key = await self._partition(source), _key(source.key, "facts")
        if part and (kept := await part.read(key)):
            return Facts(*json.loads(kept))
        relay = Relay(self._fetcher, source)
        async with self._probes, relay.listening() as address:
            facts = await ffmpeg.probe(address, source.size)
        relay.check()
        if part:
            await part.write(key, json.dumps(astuple(facts)).encode())
        return facts

    async def _partition(self, source: Source) -> Partition | None:
        if not source.may_store:
            return None
        if source.is_private:
            return await Partition.of_user(self._cache, source.request.user, create=True)
        return Partition(self._cache)

    def _encoders_of(self, copy: Copy) -> list[Encoder]:
        return [encoder for encoder in self._encoders if encoder.copy.key == copy.key]

    def _start(self, copy: Copy, first: int) -> Encoder:
        """Past a limit, the run that has been idle longest ends."""
        user = copy.source.request.user
        own = [encoder for encoder in self._encoders if encoder.copy.source.request.user == user]
        for rivals, most in ((own, MOST_FOR_A_USER), (self._encoders, self._most)):
            if len(rivals) >= most:
                if not (idle := [encoder for encoder in rivals if not encoder.readers]):
                    raise BusyError
                oldest = min(idle, key=lambda encoder: (not encoder.task.done(), encoder.used_at))
                oldest.task.cancel()
                self._encoders.remove(oldest)
        self._encoders.append(Encoder(self._fetcher, copy, first, partial(self.store, copy)))
        return self._encoders[-1]


def _key(of: str, name: int | str) -> str:
    return f"copy:{release()[:16]}:{of}:{name}"
