"""Spares Chromium the handshakes that it would throw away.

It opens up to six connections to a new host, and drops the others as soon as one turns out to speak HTTP/2.
Each costs three kilobytes by then, unless its CONNECT is still waiting for an answer.
"""

import asyncio
from contextlib import suppress

from cachetools import TTLCache
from mitmproxy import tls

from proxy_addons.exchange import Flow, Visitor

LONGEST_WAIT = 2.0
TIME_TO_HANG_UP = 0.05
DOUBT_SECONDS = 600
MOST = 10_000


class Handshakes:
    def __init__(self) -> None:
        self._under_way: TTLCache[tuple[str, object], asyncio.Event] = TTLCache(MOST, LONGEST_WAIT)
        self._doubting: TTLCache[str, bool] = TTLCache(MOST, DOUBT_SECONDS)

    async def http_connect(self, flow: Flow) -> None:
        exchange, request = flow.exchange, flow.request
        is_chromium = "Chrome/" in exchange.headers.get("user-agent", "")
        if not (exchange.intercept and is_chromium) or exchange.user in self._doubting:
            return
        key = (exchange.user, (request.host, request.port))
        if (first := self._under_way.get(key)) is None:
            self._under_way[key] = asyncio.Event()
            return
        with suppress(TimeoutError):
            await asyncio.wait_for(first.wait(), LONGEST_WAIT)
            await asyncio.sleep(TIME_TO_HANG_UP)

    def tls_established_client(self, data: tls.TlsData) -> None:
        if first := self._under_way.pop(_key(data), None):
            first.set()

    def tls_failed_client(self, data: tls.TlsData) -> None:
        """A browser that doubts the certificate fails once a request, which is quicker side by side."""
        if (data.conn.error or "").startswith("The client does not trust"):
            self._doubting[_key(data)[0]] = True
        self.tls_established_client(data)


def _key(data: tls.TlsData) -> tuple[str, object]:
    visitor = data.context.client
    assert isinstance(visitor, Visitor)
    return visitor.user, data.context.server.address
