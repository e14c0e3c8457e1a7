"""Gives one file to ffmpeg over loopback, so that it can seek while only pared reaches the web."""

import asyncio
import re
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from pared.net.client import FETCH_ERRORS
from pared.pipeline.fetcher import Fetcher
from pared.pipeline.video.ffmpeg import RecodingError
from pared.pipeline.video.source import Source

_RANGE = re.compile(rb"\r\nRange: (bytes=\d+-\d*)\r\n")


class Relay:
    """It answers only at one secret path, and never with a redirect."""

    def __init__(self, fetcher: Fetcher, source: Source) -> None:
        self._fetcher, self._source = fetcher, source
        self._path, self._has_failed = f"/{secrets.token_hex(16)}", False
        self._answering: set[asyncio.Task[None]] = set()

    @asynccontextmanager
    async def listening(self) -> AsyncIterator[str]:
        """Gives the file's address."""
        server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        try:
            yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}{self._path}"
        finally:
            server.close()
            for task in self._answering:
                task.cancel()

    def check(self) -> None:
        """ffmpeg takes a broken connection for the end of the file, so ask before trusting its output."""
        if self._has_failed:
            raise RecodingError("The site broke off, or the file changed.")

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.create_task(self._answer(reader, writer))
        self._answering.add(task)
        task.add_done_callback(self._answering.discard)
        task.add_done_callback(lambda _: writer.close())

    async def _answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, asyncio.LimitOverrunError, ConnectionError):
            head = await reader.readuntil(b"\r\n\r\n")
            if head.startswith(f"GET {self._path} ".encode()):
                span = _RANGE.search(head)
                try:
                    await self._send(span[1].decode() if span else "bytes=0-", writer)
                except FETCH_ERRORS:
                    # ffmpeg hangs up whenever it seeks, which is no failure.
                    self._has_failed |= not writer.is_closing()

    async def _send(self, span: str, writer: asyncio.StreamWriter) -> None:
        async with self._source.fetch(self._fetcher, span) as response:
            if response.status == 416:
                writer.write(b"HTTP/1.1 416 \r\nconnection: close\r\n\r\n")
                return
            if response.status not in (200, 206) or not self._source.is_same_file(response):
                raise RecodingError
            fields = [each for each in ("content-length", "content-range") if each in response.headers]
            lines = [
                f"HTTP/1.1 {response.status} ",
                *(f"{each}: {response.headers[each]}" for each in fields),
            ]
            writer.write("\r\n".join([*lines, "connection: close", "", ""]).encode(errors="replace"))
            async for piece in response.pieces():
                writer.write(piece)
                await writer.drain()
