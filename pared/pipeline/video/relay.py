"""Gives one file to ffmpeg over loopback, so that it can seek while only pared reaches the web."""

import asyncio
import re
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from pared.net.client import FETCH_ERRORS
from pared.pipeline.fetcher import Fetcher
from pared.pipeline.video.ffmpeg import RecodingError
from pared.pipeline.video.source import Source, first_byte
from pared_i18n.messages import Message

_RANGE = re.compile(rb"\r\nRange: bytes=(\d{1,18})-")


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
            raise RecodingError(Message("The site broke off, or the file changed."))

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
                    await self._send(int(span[1]) if span else 0, writer)
                except FETCH_ERRORS:
                    # ffmpeg hangs up whenever it seeks, which is no failure.
                    self._has_failed |= not writer.is_closing()

    async def _send(self, start: int, writer: asyncio.StreamWriter) -> None:
        """If the origin takes no ranges, what lies before `start` is read and dropped."""
        size = self._source.size
        if start >= size:
            writer.write(b"HTTP/1.1 416 \r\nconnection: close\r\n\r\n")
            return
        head = f"HTTP/1.1 206 \r\ncontent-range: bytes {start}-{size - 1}/{size}\r\nconnection: close\r\n\r\n"
        writer.write(head.encode())
        # An origin may also send less than was asked for.
        while start < size:
            async with self._source.fetch(self._fetcher, f"bytes={start}-") as response:
                at, before = first_byte(response), start
                if not self._source.is_same_file(response) or at > start:
                    raise RecodingError
                async for piece in response.pieces():
                    writer.write(piece[start - at :])
                    at += len(piece)
                    start = max(start, at)
                    await writer.drain()
            if start == before:
                raise RecodingError
