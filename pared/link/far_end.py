"""The far end: it admits invited near ends on the proxy's own port, and gives each request to `Answering`."""

import asyncio
import logging
import ssl
import time
from collections.abc import Coroutine
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from cachetools import LRUCache
from sqlalchemy.exc import SQLAlchemyError

from monitor.governor import Governor, Side
from pared.link import credentials
from pared.link.answering import Answering
from pared.link.connection import Connection, LinkLostError, Stream
from pared.link.ledger import Ledger
from pared.link.protocol import CONTROL, VERSION
from pared.net.packets import PacketMeter
from pared.net.route import Route
from pared.pipeline.fetcher import Fetcher
from pared.pipeline.workers import Workers
from pared.storage.database import Database

USER = "link:"
"""Followed by a near end's name, this is the user to whom its traffic is counted."""
GREETING_SECONDS = 30
GRACE_SECONDS = 15
SILENT_SECONDS = 600
MOST_STRANGERS = 100
"""Connections that have not proved themselves yet. The oldest makes room."""
MOST_PROCESSES = 8
"""Of one near end, whose bodies are remembered. Each takes up to `ledger.BYTES`."""
log = logging.getLogger("pared")


def account_of(user: str) -> str:
    """All the users of a near end are counted as that near end."""
    return user.partition(" ")[0] if user.startswith(USER) else user


@dataclass
class _Peer:
    connection: Connection
    packets: PacketMeter
    name: str = ""
    secret: bytes = b""
    answering: asyncio.Future[Answering] | None = None
    began: float = field(default_factory=time.monotonic)


class FarEnd:
    def __init__(
        self, database: Database, fetcher: Fetcher, route: Route, governor: Governor, workers: Workers
    ) -> None:
        self._database, self._fetcher, self._route, self._governor = database, fetcher, route, governor
        self._workers = workers
        self._tls: ssl.SSLContext | None = None
        self._peers: dict[Connection, _Peer] = {}
        self._ledgers: dict[bytes, LRUCache[str, Ledger]] = {}
        """By a near end's secret and process, so that they outlast a connection but not an invitation."""
        self._tasks: set[asyncio.Task[None]] = set()
        self._unrepeatable: set[asyncio.Task[None]] = set()

    @property
    def connected(self) -> list[str]:
        """The names of the near ends that this process serves."""
        return sorted({peer.name for peer in self._peers.values() if peer.name})

    def claims(self, first: bytes) -> bool:
        """Whether a connection that begins with these bytes is a near end's."""
        return first.startswith(b"\x16\x03") and credentials.SERVER_NAME.encode() in first

    def accept(self, transport: asyncio.Transport, first: bytes) -> None:
        transport.pause_reading()
        self._start(self._serve(transport, first))

    async def watch(self) -> None:
        """Ends the connections of near ends that are withdrawn, silent or slow to prove themselves."""
        now = time.monotonic()
        for peer in list(self._peers.values()):
            is_withdrawn = False
            if peer.name:
                self._governor.books.add(USER + peer.name, Side.CLIENT, peer.packets.correction())
                with suppress(SQLAlchemyError):
                    is_withdrawn = not await self._database.run(
                        credentials.is_invited, peer.name, peer.secret
                    )
            if is_withdrawn:
                self._ledgers.pop(peer.secret, None)
            is_late = not peer.name and now - peer.began > GREETING_SECONDS
            if is_withdrawn or is_late or now - peer.connection.received_at > SILENT_SECONDS:
                peer.connection.close(LinkLostError("the far end let it go"))

    async def close(self) -> None:
        """Requests that a near end may not send again get time to finish."""
        if self._unrepeatable:
            await asyncio.wait(self._unrepeatable, timeout=GRACE_SECONDS)
        for connection in list(self._peers):
            connection.close()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _serve(self, transport: asyncio.Transport, first: bytes) -> None:
        try:
            self._tls = self._tls or credentials.far_end_tls(await self._database.run(credentials.identity))
        except SQLAlchemyError:
            transport.abort()
        if self._tls is None or transport.is_closing():
            return
        for stranger in [each for each in self._peers.values() if not each.name][:-MOST_STRANGERS]:
            stranger.connection.close(LinkLostError("too many strangers"))
        connection = Connection(self._tls)
        peer = self._peers[connection] = _Peer(connection, PacketMeter(transport))
        connection.on_request = partial(self._requested, peer)
        connection.largest_unproved = 100_000
        transport.set_protocol(connection)
        connection.connection_made(transport)
        connection.data_received(first)
        transport.resume_reading()
        try:
            await connection.closed
        finally:
            del self._peers[connection]

    def _requested(self, peer: _Peer, stream: Stream) -> None:
        if peer.answering is None:
            peer.answering = asyncio.get_running_loop().create_future()
            self._start(self._greet(peer, stream, peer.answering))
        elif peer.answering.done():
            task = self._start(peer.answering.result().answer(stream))
            stream.on_failure = task.cancel
            if dict(stream.fields or ()).get(":method") not in ("GET", "HEAD", "CONNECT"):
                self._unrepeatable.add(task)
        else:
            peer.connection.close(LinkLostError("it asked before it was admitted"))

    async def _greet(self, peer: _Peer, stream: Stream, admitted: asyncio.Future[Answering]) -> None:
        said, connection = dict(await stream.head()), peer.connection
        name, refusal = said.get("~name", ""), ""
        try:
            secret = bytes.fromhex(said.get("~secret", ""))
            if said.get(":authority") != CONTROL or not await self._database.run(
                credentials.is_invited, name, secret
            ):
                refusal = "403"
        except (ValueError, SQLAlchemyError) as error:
            refusal = "503" if isinstance(error, SQLAlchemyError) else "403"
        refusal = refusal or ("" if said.get("~version") == VERSION else "426")
        stream.send_head(((":status", refusal or "200"), ("~version", VERSION)), end=True)
        if refusal:
            connection.close()
            return
        peer.name, peer.secret, connection.largest_unproved = name, secret, None
        connection.on_bytes = partial(self._crossed, peer)
        ledgers = self._ledgers.setdefault(secret, LRUCache(MOST_PROCESSES))
        ledger = ledgers.setdefault(said.get("~process", "")[:32], Ledger())
        admitted.set_result(
            Answering(USER + name, ledger, self._fetcher, self._route, self._governor, self._workers)
        )

    def _crossed(self, peer: _Peer, received: int, sent: int) -> None:
        self._governor.count(USER + peer.name, Side.CLIENT, received + sent)
        peer.packets.counted += received + sent

    def _start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._finished)
        return task

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        self._unrepeatable.discard(task)
        if not task.cancelled() and (error := task.exception()) and not isinstance(error, ConnectionError):
            log.error("a request over the link failed: %s", type(error).__name__)
            log.debug("in detail", exc_info=error)
