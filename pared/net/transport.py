"""httpx over pared's own connections. Only this file of `pared` rests on private parts of libraries."""

import asyncio
import ssl
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any
from urllib.parse import quote

import httpcore
import httpx

from pared.net.packets import PacketMeter
from pared.net.route import Route

UNKNOWN_ISSUER = 20
"""OpenSSL's `X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY`."""
LIMITS = httpx.Limits(max_connections=100, max_keepalive_connections=20, keepalive_expiry=60)
"""Connections stay open from one page to the next, since a handshake costs more than most stylesheets."""

_VISIBLE = "".join(map(chr, range(33, 127)))
_far_tls = ContextVar("far_tls", default=False)
"""Whether the far end of a pair speaks TLS for this request. httpcore tells a backend no scheme."""

type Meter = Callable[[int], None]


class UnknownIssuerError(ssl.SSLCertVerificationError):
    names_its_issuer = False
    """Whether the chain says where its issuer is published, so that a browser may yet complete it."""
    chain: list[bytes]
    """What the origin sent, as PEM."""


class _TellingChain(ssl.SSLObject):
    def do_handshake(self) -> None:
        try:
            super().do_handshake()
        except ssl.SSLCertVerificationError as error:
            if error.verify_code != UNKNOWN_ISSUER:
                raise
            told = UnknownIssuerError(*error.args)
            # The public form of this method needs Python 3.13.
            told.chain = [
                each.public_bytes().encode() for each in vars(self)["_sslobj"].get_unverified_chain()
            ]
            raise told from None


class Transport(httpx.AsyncHTTPTransport):
    """Connects by the route, tells `meter` of every byte, and raises `UnknownIssuerError` with the chain."""

    def __init__(self, route: Route, meter: Meter, limits: httpx.Limits = LIMITS) -> None:
        route.tls.sslobject_class = _TellingChain
        super().__init__(verify=route.tls, proxy=route.parent, trust_env=False, limits=limits)
        self._pool._network_backend = _Backend(route, meter)
        self.route, self.meter = route, meter

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        _far_tls.set(self.route.relay is not None and request.url.scheme == "https")
        return await super().handle_async_request(request)


class ExactUrl(httpx.URL):
    """Keeps its path and query as written. httpx would respell them, which breaks a signed address."""

    def __init__(self, url: str) -> None:
        scheme, _, rest = url.partition("://")
        authority, _, path = rest.partition("/")
        super().__init__(f"{scheme}://{authority}/")
        self._target = b"/" + quote(path, _VISIBLE, errors="surrogateescape").encode()

    @property
    def raw_path(self) -> bytes:
        return self._target


class _Backend(httpcore.AsyncNetworkBackend):
    def __init__(self, route: Route, meter: Meter) -> None:
        self._route, self._meter = route, meter

    async def connect_tcp(self, host: str, port: int, *_: Any, **__: Any) -> httpcore.AsyncNetworkStream:
        reader, writer = await asyncio.open_connection(
            sock=await self._route.connect(host, port, tls=_far_tls.get())
        )
        packets = PacketMeter(None if self._route.relay else writer.transport)
        return _Stream(reader, writer, self._meter, packets)


class _Stream(httpcore.AsyncNetworkStream):
    """Reads are small, so that a compression bomb meets the limit on size before it fills memory."""

    def __init__(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, meter: Meter, packets: PacketMeter
    ) -> None:
        self._reader, self._writer, self._meter, self._packets = reader, writer, meter, packets
        self._told = 0
        self._broken: ConnectionError | None = None

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        async with asyncio.timeout(timeout):
            data = await self._reader.read(min(max_bytes, 16384))
        if self._broken and not data:
            raise self._broken
        self._count(len(data))
        return data

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:
        try:
            self._writer.write(buffer)
            self._count(len(buffer))
            async with asyncio.timeout(timeout):
                await self._writer.drain()
        except ConnectionError as error:
            # The origin may have answered and hung up. After a `WriteError` httpcore still reads, so the
            # reader must give what it has before it fails.
            self._broken = error
            self._reader.set_exception(None)  # type: ignore[arg-type]
            self._reader.feed_eof()
            raise httpcore.WriteError(error) from error

    async def aclose(self) -> None:
        self._count(0, is_last=True)
        self._writer.transport.abort()

    async def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore.AsyncNetworkStream:
        if not _far_tls.get():
            await self._writer.start_tls(
                ssl_context, server_hostname=server_hostname, ssl_handshake_timeout=timeout
            )
        return self

    def _count(self, size: int, *, is_last: bool = False) -> None:
        """The meter is told of whole packets, with TLS and its handshake, wherever the kernel knows them."""
        self._packets.counted += size
        self._packets.correction(is_last=is_last)
        if self._packets.counted > self._told:
            self._meter(self._packets.counted - self._told)
            self._told = self._packets.counted

    def get_extra_info(self, info: str) -> Any:
        if info == "is_readable":
            return self._reader.at_eof() or self._writer.is_closing()
        return self._writer.get_extra_info(info)
