"""The HTTP client for what pared fetches by itself. It obeys the route at every redirect."""

import asyncio
import socket
import ssl
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import TYPE_CHECKING

import httpx

from pared.net.route import Route, host_and_port
from pared.net.transport import Meter, Transport, UnknownIssuerError
from pared.validation import without_codes

if TYPE_CHECKING:
    from cryptography import x509

USER_AGENT = "Mozilla/5.0 (compatible; pared)"
LARGEST = 20_000_000
FETCH_ERRORS = (httpx.HTTPError, httpx.InvalidURL, OSError)
"""All that a failed fetch raises. `RefusedError`, `TooLargeError` and `TimeoutError` are `OSError`s."""

NO_NAME_SERVER = "no name server answers"
NEEDS_BROWSER = "only the browser itself can complete its handshake"
_WITHOUT_A_CERTIFICATE = ("TLSV13_ALERT_CERTIFICATE_REQUIRED", "SSLV3_ALERT_HANDSHAKE_FAILURE")
_NOT_TLS = ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE", "PACKET_LENGTH_TOO_LONG")


class TooLargeError(OSError):
    def __init__(self, limit: int) -> None:
        super().__init__(f"the body is larger than {limit:,} bytes")


class LinkDownError(OSError):
    def __init__(self, problem: str) -> None:
        super().__init__(f"the link is down: {problem}")


class LinkRefusedError(OSError):
    def __init__(self, problem: str) -> None:
        super().__init__(f"the link is refused: {problem}")


def describe_failure(error: BaseException | None) -> str:
    """In the words that `notice_for` knows. They can cross a link, which an exception cannot."""
    if isinstance(error, socket.gaierror):
        return f"no such host, or {NO_NAME_SERVER}" if error.errno == socket.EAI_AGAIN else "no such host"
    if isinstance(error, TimeoutError | httpx.TimeoutException):
        return "timed out"
    if isinstance(error, ssl.SSLError):
        if getattr(error, "reason", "") in _WITHOUT_A_CERTIFICATE or getattr(
            error, "names_its_issuer", False
        ):
            return NEEDS_BROWSER
        if getattr(error, "reason", "") in _NOT_TLS:
            return "it does not speak TLS"
    if isinstance(error, ConnectionRefusedError) or isinstance(
        error and error.__cause__, ConnectionRefusedError
    ):
        return "it refused the connection"
    return " ".join(without_codes(str(error)).split()) or "it broke off"


@dataclass(frozen=True, slots=True)
class Fetched:
    url: str
    """After redirects."""
    status: int
    headers: httpx.Headers
    body: bytes
    """With its content coding undone."""
    charset: str | None
    redirects: tuple[httpx.Response, ...] = ()

    @property
    def media_type(self) -> str:
        return str(self.headers.get("content-type", "")).partition(";")[0].strip().lower()


def open_client(route: Route, *, cookies: bool = False, meter: Meter | None = None) -> httpx.AsyncClient:
    """A client that follows redirects. With `cookies` it keeps them, so it must serve one user only.

    `meter` is told of the bytes that cross its connections.
    """

    async def judge(request: httpx.Request) -> None:
        route.check_name(*host_and_port(str(request.url)))

    return httpx.AsyncClient(
        transport=ChainCompletingTransport(route, meter or (lambda _size: None)),
        headers={"user-agent": USER_AGENT, "via": f"1.1 {route.name}", "accept-encoding": "gzip"},
        cookies=CookieJar(None if cookies else DefaultCookiePolicy(allowed_domains=[])),
        event_hooks={"request": [judge]},
        follow_redirects=True,
        timeout=30,
        trust_env=False,
    )


async def fetch(
    client: httpx.AsyncClient,
    url: str,
    *,
    method: str = "GET",
    headers: Mapping[str, str] | None = None,
    content: bytes | None = None,
    limit: int = LARGEST,
    seconds: float = 120,
    redirects: bool | None = None,
) -> Fetched:
    """One whole response of any status, within `limit` bytes and `seconds`."""
    body, follows = bytearray(), client.follow_redirects if redirects is None else redirects
    async with (
        asyncio.timeout(seconds),
        client.stream(method, url, headers=headers, content=content, follow_redirects=follows) as response,
    ):
        async for chunk in response.aiter_bytes():
            body += chunk
            if len(body) > limit:
                raise TooLargeError(limit)
    return Fetched(
        str(response.url),
        response.status_code,
        response.headers,
        bytes(body),
        response.charset_encoding,
        tuple(response.history),
    )


async def complete_chain(
    client: httpx.AsyncClient, route: Route, chain: Sequence["x509.Certificate"]
) -> bool:
    """Fetches the intermediates that `chain` lacks, for all later connections. False if it cannot."""
    from cryptography.hazmat.primitives.serialization import Encoding

    from pared.net.chains import missing_issuers

    async def download(url: str) -> bytes:
        # Without redirects, which could lead to another incomplete chain.
        return (await fetch(client, url, limit=100_000, seconds=10, redirects=False)).body

    try:
        found = await missing_issuers(chain, route.roots, download)
    except FETCH_ERRORS:
        return False
    for certificate in found:
        if certificate not in route.intermediates:
            route.intermediates.append(certificate)
            route.tls.load_verify_locations(cadata=certificate.public_bytes(Encoding.DER))
    return bool(found)


class ChainCompletingTransport(Transport):
    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        try:
            return await super().handle_async_request(request)
        except UnknownIssuerError as error:
            from cryptography import x509

            from pared.net.chains import issuer_url

            chain = x509.load_pem_x509_certificates(b"".join(error.chain))
            async with open_client(self.route, meter=self.meter) as client:
                if not await complete_chain(client, self.route, chain):
                    error.names_its_issuer = issuer_url(chain) is not None
                    raise
        return await super().handle_async_request(request)
