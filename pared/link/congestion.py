"""TCP's settings for the link. Each is only a gain, and is left out where the system lacks it."""

import asyncio
import socket
import struct
import time
from contextlib import suppress

from pared.net.sockets import use_bbr

PAUSE_SECONDS = 2
HEADROOM = 1.1
ROUND_TRIPS = 5
"""For how long BBR is held to its last rate, by when it has measured the link again."""
_TCP_CC_INFO, _SO_MAX_PACING_RATE = 26, 47
_BBR_INFO = struct.Struct("=IIIII")
"""Linux's `tcp_bbr_info`: two halves of the rate in bytes a second, the round trip in µs, two gains."""
_UNLIMITED = struct.pack("=I", 0xFFFFFFFF)


class Congestion:
    def __init__(self, link: socket.socket, unsent: int) -> None:
        """The kernel is to hold few `unsent` bytes."""
        self._socket, self._sent_at = link, time.monotonic()
        self._timer: asyncio.TimerHandle | None = None
        use_bbr(link)
        for name, value in (("TCP_NODELAY", 1), ("TCP_NOTSENT_LOWAT", unsent)):
            with suppress(AttributeError, OSError):
                link.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)

    def sending(self) -> None:
        """Every ten seconds BBR all but stops for two round trips, to measure one.

        A pause has just shown the round trip of an empty link, so BBR begins anew then and a page is spared.
        """
        paused, self._sent_at = time.monotonic() - self._sent_at, time.monotonic()
        if paused < PAUSE_SECONDS or self._timer:
            return
        with suppress(AttributeError, OSError, struct.error):
            info = self._socket.getsockopt(socket.IPPROTO_TCP, _TCP_CC_INFO, _BBR_INFO.size)
            rate, high, round_trip, gain, _ = _BBR_INFO.unpack(info)
            # A gain of more than two means that it is still finding the rate, which must not be held.
            if rate and not high and gain <= 2 * 256:
                self._socket.setsockopt(
                    socket.SOL_SOCKET, _SO_MAX_PACING_RATE, min(int(HEADROOM * rate), 2**31 - 1)
                )
                self._timer = asyncio.get_running_loop().call_later(
                    ROUND_TRIPS * round_trip / 1e6, self._release
                )
                for algorithm in (b"reno", b"bbr"):
                    self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_CONGESTION, algorithm)

    def _release(self) -> None:
        self._timer = None
        with suppress(OSError):
            self._socket.setsockopt(socket.SOL_SOCKET, _SO_MAX_PACING_RATE, _UNLIMITED)
