"""The bytes of a TCP connection's IP packets, which is what a carrier bills. Linux keeps the counts."""

import asyncio
import socket
import struct

_TCP_INFO = struct.Struct("=B4xB10xI76xI28xQIII52xQ16xI")
"""The fields of Linux's `tcp_info` that `PacketMeter` unpacks."""
_CLOSED, _HAS_TIMESTAMPS = 7, 1
_TCP_HEADER, _TIMESTAMPS, _SELECTIVE_ACK = 20, 12, 12
_PACKETS_A_SEGMENT = 1.5  # Every second segment is acknowledged.
_LAST_PACKETS = 2  # An end that closes first does not see the other's FIN, nor its own answer to that.


class PacketMeter:
    """Its owner adds the bytes that it reads and writes to `counted`. `correction` finds the rest."""

    def __init__(self, transport: asyncio.WriteTransport | None) -> None:
        """Without a `transport` there is nothing to correct."""
        self.transport, self.counted = transport, 0

    def correction(self, *, is_last: bool = False, is_cut_off: bool = False) -> int:
        """What is to be added to `counted`, which then includes it. It is 0 where the kernel does not tell.

        What waits to be sent counts as sent, and is taken back if the connection is reset.
        A sender that `is_cut_off` has a round trip's worth under way, which is answered with resets.
        """
        if self.transport is None:
            return 0
        try:
            info = self.transport.get_extra_info("socket").getsockopt(
                socket.IPPROTO_TCP, socket.TCP_INFO, _TCP_INFO.size
            )
            (
                state,
                options,
                segment,
                a_round_trip,
                received,
                packets_out,
                packets_in,
                unsent,
                sent,
                out_of_order,
            ) = _TCP_INFO.unpack(info)
        except (AttributeError, OSError, struct.error):
            return 0
        address = self.transport.get_extra_info("sockname")[0]
        ip_header = 40 if ":" in address and not address.startswith("::ffff:") else 20
        header = ip_header + _TCP_HEADER + _TIMESTAMPS * (options & _HAS_TIMESTAMPS)
        packets = packets_in + packets_out
        if state == _CLOSED:
            unsent = 0
        else:
            unsent += self.transport.get_write_buffer_size()
            packets += _PACKETS_A_SEGMENT * unsent / max(1, segment) + _LAST_PACKETS * is_last
        if is_cut_off:
            received += a_round_trip
            packets += 2 * a_round_trip / max(1, segment)
        total = round(received + sent + unsent + packets * header + out_of_order * _SELECTIVE_ACK)
        difference, self.counted = total - self.counted, total
        return int(difference)
