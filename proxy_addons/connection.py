"""One client connection: its sockets are opened, counted and paced here, around mitmproxy's protocol core."""

import asyncio
import logging
import socket
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from mitmproxy.connection import Connection, ConnectionState
from mitmproxy.options import Options
from mitmproxy.proxy import commands, events, mode_specs, server
from mitmproxy.proxy.context import Context

from monitor.governor import Governor, Side
from outbound.route import Route
from proxy_addons import backlog
from proxy_addons.exchange import Visitor
from proxy_addons.streams import PORTAL

PER_ORIGIN = 24
PACED_READ = 16_384
log = logging.getLogger("pared")


@dataclass(frozen=True, slots=True)
class Surroundings:
    options: Options
    mode: mode_specs.ProxyMode
    route: Route
    governor: Governor
    dispatch: Callable[[commands.StartHook], Awaitable[None]]
    open_portal: Callable[[], Awaitable[socket.socket]]


class Handler(server.ConnectionHandler):
    client: Visitor

    def __init__(
        self,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
        peer: tuple[str, int],
        around: Surroundings,
    ) -> None:
        visitor = Visitor(
            peername=peer,
            sockname=writer.get_extra_info("sockname"),
            timestamp_start=time.time(),
            proxy_mode=around.mode,
            state=ConnectionState.OPEN,
        )
        visitor.user = visitor.ip = peer[0]
        super().__init__(Context(visitor, around.options))
        self.around = around
        self.slowed = False
        self.max_conns.default_factory = lambda: asyncio.Semaphore(PER_ORIGIN)
        self._attach(visitor, reader, writer, Side.CLIENT, None)

    @property
    def is_busy(self) -> bool:
        """Whether a request is open. A tunnel is none, since nothing tells when it would end."""
        streams = (stream for http in self.client.https for stream in http.streams.values())
        return any(hasattr(stream, "flow") and stream.flow.live for stream in streams)

    def hang_up(self) -> None:
        if (io := self.transports.get(self.client)) and io.handler:
            io.handler.cancel("closed by the proxy")

    async def handle_hook(self, hook: commands.StartHook) -> None:
        with self.timeout_watchdog.disarm():
            await self.around.dispatch(hook)

    def log(self, message: str, level: int = logging.INFO, exc_info: Any = None) -> None:
        """mitmproxy's messages name hosts, so they show only when asked for."""
        if exc_info:
            log.error("a connection failed inside the proxy", exc_info=exc_info)
        log.debug(message)

    async def open_connection(self, command: commands.OpenConnection) -> None:
        origin = command.connection
        assert origin.address
        async with self.max_conns[origin.address]:
            origin.timestamp_start = time.time()
            try:
                is_portal = origin.address == PORTAL
                opened = (
                    self.around.open_portal() if is_portal else self.around.route.connect(*origin.address)
                )
                reader, writer = await asyncio.open_connection(sock=await opened)
            except OSError as error:
                origin.error, origin.timestamp_end = _describe(error), time.time()
                del self.transports[origin]
                await self.server_event(events.OpenConnectionCompleted(command, origin.error))
                return
            origin.state = ConnectionState.OPEN
            self._attach(origin, reader, writer, None if is_portal else Side.ORIGIN, asyncio.current_task())
            try:
                await self.server_event(events.OpenConnectionCompleted(command, None))
                await self.handle_connection(origin)
            finally:
                origin.timestamp_end = time.time()
                writer.close()

    def _attach(
        self,
        connection: Connection,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
        side: Side | None,
        task: asyncio.Task[Any] | None,
    ) -> None:
        if side:
            self.around.governor.connected(side)
        wire: Any = _Wire(self, connection, reader, writer, side)
        self.transports[connection] = server.ConnectionIO(task, wire, wire)


class _Wire:
    """Stands in for both the reader and the writer of one socket."""

    def __init__(
        self,
        handler: Handler,
        connection: Connection,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
        side: Side | None,
    ) -> None:
        self._handler, self._connection, self._side = handler, connection, side
        self._visitor, self._governor = handler.client, handler.around.governor
        self._reader, self._writer = reader, writer
        self._unchecked = 0
        self.drain, self.close = writer.drain, writer.close
        self.is_closing, self.write_eof = writer.is_closing, writer.write_eof

    async def read(self, size: int) -> bytes:
        if self._unchecked > size:
            self._unchecked = 0
            if backlog.has_endless_head(self._visitor, self._connection):
                self._handler.close_connection(self._connection)
                raise OSError("the header is too long")
            while backlog.is_congested(self._visitor, self._connection):  # noqa: ASYNC110
                await asyncio.sleep(backlog.POLL)
        data = await self._reader.read(PACED_READ if self._handler.slowed else size)
        self._unchecked += len(data)
        if self._side:
            self._governor.count(self._visitor.user, self._side, len(data))
            if self._visitor.paced or self._governor.throttled(self._visitor.user):
                await self._pace(len(data))
        return data

    def write(self, data: bytes) -> None:
        if self._side:
            self._governor.count(self._visitor.user, self._side, len(data))
        self._writer.write(data)

    async def _pace(self, size: int) -> None:
        """What is read is about to be relayed, so waiting here slows both sides."""
        seconds = self._governor.pause(self._visitor.user, size)
        self._handler.slowed = seconds > 0
        if seconds:
            await asyncio.sleep(seconds)


def _describe(error: OSError) -> str:
    if isinstance(error, socket.gaierror):
        return "no such host"
    return "timed out" if isinstance(error, TimeoutError) else str(error)
