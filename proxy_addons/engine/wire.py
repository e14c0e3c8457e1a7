"""One socket: what it carries is counted, paced, and held back for a receiver that lags."""

import asyncio
import fcntl
import struct
import termios
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import Enum, auto
from itertools import chain
from typing import Protocol, cast

from mitmproxy.connection import Connection, ConnectionState
from mitmproxy.proxy import events

from monitor.governor import Governor, Side
from monitor.pacer import LIGHT
from pared.net.packets import PacketMeter
from pared.net.sockets import reset_on_close
from proxy_addons.engine import backpressure
from proxy_addons.engine.client import ClientConnection, Tunnel

READ = 65_536
SETTLE_SECONDS = 1
LINGER_SECONDS, LINGER_POLL = 120, 0.05
_ROOM = memoryview(bytearray(READ))
"""Shared by all wires, since each copies its bytes out at once."""


class Hold(Enum):
    """Why a wire is not being read."""

    RECEIVER = auto()
    QUEUE = auto()
    PACE = auto()
    CONNECT = auto()


class Owner(Protocol):
    """The handler of the client's connection, which has all the wires that serve it."""

    client: ClientConnection
    governor: Governor

    def feed(self, event: events.Event) -> None: ...
    def later[*A](self, seconds: float, call: Callable[[*A], None], *arguments: *A) -> None: ...
    def opened(self, connection: Connection, wire: "Wire") -> None: ...
    def lost(self, connection: Connection) -> None: ...
    def regulate(self) -> None: ...
    def hands_over(self, first: bytes) -> bool: ...


class Wire(asyncio.BufferedProtocol):
    transport: asyncio.Transport

    def __init__(self, handler: Owner, connection: Connection, side: Side | None) -> None:
        """Traffic with the portal is on no `side`."""
        self._handler, self._connection, self._side = handler, connection, side
        self._client, self._governor = handler.client, handler.governor
        self._holds: set[Hold] = set()
        self._unchecked = self._offered = self._burst = self._settled = 0
        self._slowed = self._ended = self._settles_soon = False
        self._packets: PacketMeter | None = None
        self.is_full, self._is_new = False, True
        self.unsent: list[bytes] = []

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast("asyncio.Transport", transport)
        if self._side:
            self._governor.connected(self._side)
        if self._side is self._governor.policy.side:
            # At a near end an origin's socket leads only to the link, which counts its own packets.
            self._packets = PacketMeter(None if self._client.is_linked else self.transport)
        self._handler.opened(self._connection, self)

    def get_buffer(self, _hint: int) -> memoryview:
        """What may be paced is read a twentieth of a second at a time, so that it flows evenly."""
        paced = bool(self._client.paced or self._slowed)
        self._offered = self._governor.piece(self._client.user, paced=paced)
        if (tunnel := self._tunnel) and (piece := tunnel.piece()):
            self._offered = min(self._offered, piece)
        return _ROOM[: self._offered]

    def buffer_updated(self, size: int) -> None:
        data, user = _ROOM[:size].tobytes(), self._client.user
        if self._is_new:
            self._is_new = False
            if self._side is Side.CLIENT and self._handler.hands_over(data):
                return
        # A read that does not fill the buffer has taken all that the sender had.
        burst = self._burst + size
        self._burst, self._slowed = burst if size == self._offered else 0, False
        if self._side:
            self._count(self._side, size)
            if (tunnel := self._tunnel) and not tunnel.may_go_on():
                self._client.broken |= {self._connection.id}
                self._client.hang_up()
                return
            is_upload = self._side is Side.CLIENT and size > LIGHT
            is_paced = self._client.paced or is_upload or self._governor.throttled(user)
            if is_paced and not self._is_for_portal(data):
                # What is read is about to be relayed, so waiting here slows both sides.
                waits = self._governor.waits(user, size, light=burst <= LIGHT)
                if tunnel and (seconds := tunnel.wait(size, from_server=self._side is Side.ORIGIN)):
                    waits = chain([seconds], waits)
                if seconds := next(waits, 0):
                    self._slowed = True
                    self.hold(Hold.PACE, True)
                    self._handler.later(seconds, self._deliver_late, data, waits)
                    return
        self._deliver(data)

    def eof_received(self) -> bool:
        self._connection.state &= ~ConnectionState.CAN_READ
        self._tell_of_end()
        if self._connection.state is ConnectionState.CLOSED:
            self.close()
        return True

    def connection_lost(self, error: Exception | None) -> None:
        if error and not self._ended and self._connection is not self._client:
            self._client.broken |= {self._connection.id}
        self.close()
        self._settle(is_last=True)
        self._handler.lost(self._connection)

    def pause_writing(self) -> None:
        self.is_full = True
        self._handler.regulate()

    def resume_writing(self) -> None:
        self.is_full = False
        self._handler.regulate()

    def flush(self) -> None:
        """All that one event gave is sent together, which saves packets."""
        data = b"".join(self.unsent)
        self.unsent.clear()
        if data and not self.transport.is_closing():
            if self._side:
                self._count(self._side, len(data))
            self.transport.write(data)

    def close(self, *, half: bool = False) -> None:
        """What has been written is still sent."""
        connection = self._connection
        self.flush()
        if half and connection.state is ConnectionState.OPEN and not self.transport.is_closing():
            connection.state = ConnectionState.CAN_READ
            try:
                self.transport.write_eof()
            except OSError:
                self.close()
        elif not half or connection.state is not ConnectionState.CAN_READ:
            connection.state = ConnectionState.CLOSED
            if self._is_cut():
                self.transport.pause_reading()
                self._abort_once_sent()
            else:
                self.transport.close()
            self._tell_of_end()

    def abort(self) -> None:
        """Ends the connection now: with a reset, if a plain end would pass for that of a body."""
        if self._is_cut():
            reset_on_close(self.transport.get_extra_info("socket"))
        self.transport.abort()

    def disown(self) -> None:
        self.transport.set_protocol(asyncio.Protocol())
        self._packets = None

    def hold(self, reason: Hold, applies: bool) -> None:
        was_held = bool(self._holds)
        (self._holds.add if applies else self._holds.discard)(reason)
        if was_held != bool(self._holds) and not self._ended:
            (self.transport.pause_reading if self._holds else self.transport.resume_reading)()

    @property
    def _tunnel(self) -> Tunnel | None:
        return self._client.tunnel if self._client.tunnelled else None

    def _is_for_portal(self, data: bytes) -> bool:
        """The portal's short requests never wait, so that the dashboard moves when the link is full."""
        return self._side is Side.CLIENT and self._client.is_for_portal and len(data) <= LIGHT

    def _count(self, side: Side, size: int) -> None:
        self._governor.count(self._client.user, side, size)
        if self._packets:
            self._packets.counted += size
            if not self._settles_soon:
                self._settles_soon = True
                self._handler.later(SETTLE_SECONDS, self._settle)

    def _settle(self, *, is_last: bool = False) -> None:
        """Adds the packets' headers to the user's bytes, and says what a tunnel has taken."""
        self._settles_soon = False
        if self._packets is None or self._side is None:
            return
        is_cut_off = is_last and self._connection.id in self._client.cut_off
        correction = self._packets.correction(is_last=is_last, is_cut_off=is_cut_off)
        self._governor.books.add(self._client.user, self._side, correction)
        if tunnel := self._tunnel:
            tunnel.crossed(self._packets.counted - self._settled)
        self._settled = self._packets.counted

    def _is_cut(self) -> bool:
        client = self._client
        is_open = self._connection is client and not self.transport.is_closing()
        return is_open and (client.unframed or (client.tunnelled and bool(client.broken)))

    def _abort_once_sent(self, waited: float = 0) -> None:
        """A reset discards what the kernel has not delivered yet."""
        if self.transport.is_closing():
            return
        queued = self.transport.get_write_buffer_size()
        with suppress(OSError):
            answer = fcntl.ioctl(self.transport.get_extra_info("socket"), termios.TIOCOUTQ, bytes(4))
            queued += struct.unpack("i", answer)[0]
        if queued and waited < LINGER_SECONDS:
            self._handler.later(LINGER_POLL, self._abort_once_sent, waited + LINGER_POLL)
        else:
            self.abort()

    def _deliver_late(self, data: bytes, waits: Iterator[float]) -> None:
        if seconds := next(waits, 0):
            self._handler.later(seconds, self._deliver_late, data, waits)
        elif not self._ended:
            self._deliver(data)
            self.hold(Hold.PACE, False)

    def _deliver(self, data: bytes) -> None:
        self._handler.feed(events.DataReceived(self._connection, data))
        self._unchecked += len(data)
        if self._unchecked > READ:
            self._unchecked = 0
            self._check_queues()

    def _check_queues(self) -> None:
        if backpressure.has_endless_head(self._client, self._connection):
            self.close()
        congested = not self._ended and backpressure.is_congested(self._client, self._connection)
        self.hold(Hold.QUEUE, congested)
        if congested:
            self._handler.later(backpressure.POLL, self._check_queues)

    def _tell_of_end(self) -> None:
        if not self._ended:
            self._ended = True
            self._handler.feed(events.ConnectionClosed(self._connection))
