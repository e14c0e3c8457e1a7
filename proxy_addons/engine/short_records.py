"""TLS with a client, in short records while the connection is young.

A browser can use none of a record until all of it has arrived. A full one, of 16 kB, is more than TCP sends
in its first round trip, so the head of a long page would wait for the second.
"""

from mitmproxy.proxy import layer
from mitmproxy.proxy.layers import tls

SHORT_RECORD = 4000
YOUNG_BYTES = 48_000
"""TCP's first two round trips carry about this much. Each further record costs 22 bytes."""


class ShortRecordsFirst(tls.ClientTLSLayer):
    _sent = 0

    def send_data(self, data: bytes) -> layer.CommandGenerator[None]:
        start = 0
        while self._sent + start < YOUNG_BYTES and len(data) - start > SHORT_RECORD:
            yield from super().send_data(data[start : start + SHORT_RECORD])
            start += SHORT_RECORD
        self._sent += len(data)
        yield from super().send_data(data[start:])
