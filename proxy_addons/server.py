"""Accepts connections and passes mitmproxy's hooks down the list of addons."""

import asyncio
import inspect
import logging
import socket
import traceback
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any
from urllib.parse import urlsplit

from mitmproxy.options import Options
from mitmproxy.proxy import commands, mode_specs

from monitor.governor import Governor
from outbound.destinations import literal
from outbound.route import Route
from portal.notices import BROKEN
from proxy_addons import backlog
from proxy_addons.connection import Handler, Surroundings

GRACE_SECONDS = 15
_BEFORE_THE_ORIGIN = ("http_connect", "requestheaders")
_LAYER_OPTIONS = {
    "connection_strategy": "lazy",
    "store_streamed_bodies": False,
    "keep_host_header": False,
    "validate_inbound_headers": True,
    "normalize_outbound_headers": True,
    "proxy_debug": False,
}
log = logging.getLogger("pared")


class Server:
    def __init__(
        self,
        addons: Sequence[object],
        route: Route,
        governor: Governor,
        open_portal: Callable[[], Awaitable[socket.socket]],
    ) -> None:
        backlog.install()
        options = Options(websocket=False, http2_ping_keepalive=0)
        for name, value in _LAYER_OPTIONS.items():
            options.add_option(name, type(value), value, "")
        mode = "regular"
        if route.parent:
            parent = urlsplit(route.parent)
            mode = f"upstream:{parent.scheme}://{parent.netloc.rpartition('@')[2]}"
        parsed = mode_specs.ProxyMode.parse(mode)
        self._around = Surroundings(options, parsed, route, governor, self._dispatch, open_portal)
        self._methods = cache(lambda hook: [getattr(each, hook) for each in addons if hasattr(each, hook)])
        self._handlers: dict[Handler, asyncio.Task[Any] | None] = {}
        self._listeners: list[asyncio.Server] = []

    async def start(self, sockets: Sequence[socket.socket]) -> None:
        self._listeners = [
            await asyncio.start_server(self._serve, sock=each, backlog=2048) for each in sockets
        ]

    async def stop(self) -> None:
        """Accept nothing new, and give open requests time to finish."""
        for listener in self._listeners:
            listener.close()
        with suppress(TimeoutError):
            async with asyncio.timeout(GRACE_SECONDS):
                while self._handlers:
                    for handler in [each for each in self._handlers if not each.is_busy]:
                        handler.hang_up()
                    await asyncio.sleep(0.02)

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        peer = writer.get_extra_info("peername")
        address = literal(peer[0]) if peer else None
        if address is None:
            writer.close()
            return
        handler = Handler(
            reader, writer, (str(getattr(address, "ipv4_mapped", None) or address), peer[1]), self._around
        )
        self._handlers[handler] = asyncio.current_task()
        try:
            await handler.handle_client()
            # What is still buffered belongs to a finished response.
            async with asyncio.timeout(self._around.options.tcp_timeout):
                writer.close()
                await writer.wait_closed()
        except (OSError, asyncio.CancelledError):
            writer.transport.abort()
        finally:
            del self._handlers[handler]

    async def _dispatch(self, hook: commands.StartHook) -> None:
        """Before the origin, the first addon to answer ends the round, and one that fails refuses."""
        (subject,) = hook.args()
        guarding = hook.name in _BEFORE_THE_ORIGIN
        for method in self._methods(hook.name):
            try:
                if inspect.iscoroutine(result := method(subject)):
                    await result
            except Exception as error:
                where = traceback.extract_tb(error.__traceback__)[-1]
                log.error(
                    "%s in %s at %s:%s",
                    type(error).__name__,
                    method.__qualname__,
                    where.filename,
                    where.lineno,
                )
                log.debug("in detail", exc_info=True)
                if guarding:
                    subject.notify(BROKEN)
            if guarding and subject.response:
                return
