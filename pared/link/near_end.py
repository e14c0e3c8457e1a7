"""The near end's connection: it is kept open, watched, and opened again when it is lost."""

import asyncio
import errno
import hmac
import logging
import math
import secrets
import socket
import time
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum

import aiohappyeyeballs

from monitor.governor import Governor, Side
from pared.link import credentials
from pared.link.connection import Connection, LinkLostError, Stream
from pared.link.invitation import Invitation, fingerprint_of
from pared.link.protocol import VERSION, control_fields
from pared.net.packets import PacketMeter

ITSELF = "pared"
"""The user to whom the proxy's own fetches are counted, and the link's headers, handshakes and pings."""
CONNECT_SECONDS = 15
IDLE_PING_SECONDS = 180
QUIET_SECONDS = 3
"""Of silence, while an answer is awaited, after which the far end is pinged."""
AWAITED_SECONDS = 30
"""A stream that has been silent for longer is taken for one that is only kept open."""
FIRST_DELAY, LONGEST_DELAY, REFUSED_DELAY = 0.25, 120, 1800
RETRY_SECONDS = 2
"""However many requests wait, the far end is not tried more often."""
log = logging.getLogger("pared")


class State(StrEnum):
    CONNECTING = "connecting"
    UP = "up"
    DIRECT = "direct"
    """The web can be reached, but the far end cannot."""
    DOWN = "down"
    REFUSED = "refused"


@dataclass
class Status:
    far_end: str
    state: State = State.CONNECTING
    problem: str = ""
    round_trip_ms: int = 0
    bytes_received: int = 0
    bytes_sent: int = 0
    bytes_ahead: int = 0
    bytes_ahead_unused: int = 0
    reconnections: int = 0


class NearEnd:
    def __init__(self, invitation: Invitation, governor: Governor) -> None:
        self.invitation, self._governor = invitation, governor
        self.status = Status(invitation.address)
        self.connection: Connection | None = None
        self.is_stranger = False
        """Whether what answers at the address is not the far end that made the invitation."""
        self._tls, self._process = credentials.near_end_tls(), secrets.token_hex(8)
        self._wanted, self._settled = asyncio.Event(), asyncio.Event()
        self._uncounted, self._went_direct_at = 0, -math.inf
        self._packets = PacketMeter(None)

    async def connected(self, seconds: float) -> Connection | None:
        """The connection, if there is one by the end of the next attempt or within `seconds`."""
        if self.connection is None or self.connection.closed.done():
            self._settled.clear()
            self._wanted.set()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._settled.wait(), seconds)
        return self.connection

    def count(self, stream: Stream, user: str | None) -> None:
        """Counts a stream's body to a user. With None, its reader and writer count it themselves."""

        def crossed(size: int) -> None:
            self._uncounted -= size
            if user is not None:
                self._governor.count(user, Side.ORIGIN, size)

        stream.on_data, stream.may_widen = crossed, self._governor.policy.cap_bps is None

    def count_overhead(self, packets: PacketMeter) -> None:
        """Counts what a connection's packets have taken beyond the bytes that its users are counted."""
        self._governor.books.add(ITSELF, Side.ORIGIN, packets.correction())

    def went_direct(self) -> None:
        """Notes that an origin was reached without the far end, so the link itself is not down."""
        self._went_direct_at = time.monotonic()
        if self.status.state is State.DOWN:
            self._enter(State.DIRECT, self.status.problem)

    async def run(self) -> None:
        """Keeps the link up, until cancelled."""
        delay = FIRST_DELAY
        while True:
            began = time.monotonic()
            if connection := await self._connect():
                try:
                    await self._watch(connection)
                finally:
                    self.connection = None
                    connection.close()
                self.status.reconnections += 1
                self._enter(State.CONNECTING, str(connection.closed.result()))
                delay = FIRST_DELAY
            else:
                self._settled.set()
                is_final = self.status.state is State.REFUSED or self.is_stranger
                delay = REFUSED_DELAY if is_final else min(2 * delay, LONGEST_DELAY)
            self._wanted.clear()
            await asyncio.sleep(began + min(delay, RETRY_SECONDS) - time.monotonic())
            with suppress(TimeoutError):
                await asyncio.wait_for(self._wanted.wait(), max(0, began + delay - time.monotonic()))

    async def _connect(self) -> Connection | None:
        invitation, connection = self.invitation, Connection(self._tls, credentials.SERVER_NAME)
        connection.on_bytes, connection.accepts_peer = self._crossed, self._is_far_end
        reached = self.is_stranger = False
        try:
            async with asyncio.timeout(CONNECT_SECONDS):
                loop = asyncio.get_running_loop()
                found = await loop.getaddrinfo(invitation.host, invitation.port, type=socket.SOCK_STREAM)
                opened = await aiohappyeyeballs.start_connection(found, happy_eyeballs_delay=1)
                self._packets = PacketMeter(None)
                transport, _ = await loop.create_connection(lambda: connection, sock=opened)
                self._packets.transport = transport
                reached = True
                greeting = {
                    "name": invitation.name,
                    "secret": invitation.secret.hex(),
                    "process": self._process,
                }
                stream = connection.request(control_fields("/hello", version=VERSION, **greeting), end=True)
                connection.ping()
                answer = dict(await stream.head())
        except OSError as error:
            if reached:
                connection.close(LinkLostError("no greeting"))
            self._failed(error, reached=reached)
            return None
        if answer.get(":status") == "200":
            self.connection, self.status.round_trip_ms = connection, round(connection.round_trip * 1000)
            self._enter(State.UP, "")
            self._settled.set()
            return connection
        connection.close()
        self._refused(answer.get(":status", ""), answer.get("~version", ""))
        return None

    def _is_far_end(self, certificate: bytes | None) -> bool:
        self.is_stranger = not hmac.compare_digest(
            fingerprint_of(certificate or b""), self.invitation.fingerprint
        )
        return not self.is_stranger

    def _failed(self, error: OSError, *, reached: bool) -> None:
        address = self.invitation.address
        if self.is_stranger:
            self._enter(State.DIRECT, f"what answers at {address} is not the pared that made the invitation")
        elif reached:
            self._enter(
                State.DIRECT, f"{address} does not answer as a far end; it may be of an older release"
            )
        elif error.errno == errno.ECONNREFUSED:
            self._enter(State.DIRECT, f"nothing listens at {address}")
        elif not isinstance(error, TimeoutError) or time.monotonic() - self._went_direct_at > CONNECT_SECONDS:
            self._enter(State.DOWN, f"{address} cannot be reached")

    def _refused(self, status: str, version: str) -> None:
        if status == "403":
            problem = "the far end does not know this invitation, or has withdrawn it; ask for a new one"
            self._enter(State.REFUSED, problem)
        elif status == "426":
            versions = f"link protocol {VERSION} here, {version[:10]} there"
            self._enter(
                State.REFUSED,
                f"the two ends are of releases that cannot talk ({versions}); upgrade the older",
            )
        else:
            self._enter(State.DIRECT, "the far end cannot use its database")

    async def _watch(self, connection: Connection) -> None:
        """Returns when the connection has ended, or a ping has gone unanswered."""
        pinged_at = 0.0
        while not (await asyncio.wait([connection.closed], timeout=1))[0]:
            now, trip = time.monotonic(), connection.round_trip
            self.status.round_trip_ms, silence = round(trip * 1000), now - connection.received_at
            if self._uncounted > 0:
                self._governor.count(ITSELF, Side.ORIGIN, self._uncounted)
                self._uncounted = 0
            self.count_overhead(self._packets)
            if pinged_at > connection.received_at:
                # An upload that is moving holds the ping up, and shows that the far end is there.
                if now - max(pinged_at, connection.progress_at) > QUIET_SECONDS + 6 * min(trip, 3):
                    connection.close(LinkLostError("the far end stopped answering"))
                continue
            is_awaited = any(
                stream.outbox or now - stream.waiting_since < AWAITED_SECONDS
                for stream in connection.streams.values()
            )
            if silence > (QUIET_SECONDS + trip if is_awaited else IDLE_PING_SECONDS):
                pinged_at = now
                connection.ping()

    def _crossed(self, received: int, sent: int) -> None:
        self.status.bytes_received += received
        self.status.bytes_sent += sent
        self._uncounted += received + sent
        self._packets.counted += received + sent

    def _enter(self, state: State, problem: str) -> None:
        if state is not self.status.state and state is not State.CONNECTING:
            (log.warning if problem else log.info)(
                "the link is %s%s", _WORDS[state], problem and f": {problem}"
            )
        self.status.state, self.status.problem = state, problem


_WORDS = {State.UP: "up", State.DIRECT: "bypassed", State.DOWN: "down", State.REFUSED: "refused"}
