"""A whole connection to an origin, through the parent proxy if there is one."""

import asyncio
import socket
import struct
from contextlib import suppress

from pared.net.route import CONNECT_SECONDS, Route, authority_of

_SO_ORIGINAL_DST = 80


async def open_socket(
    route: Route, host: str, port: int, *, tls: bool
) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
    """With `tls`, the origin has been verified, and what is read and written is plain."""
    route.destinations.check_name(host, port)
    reader, writer = await asyncio.open_connection(
        sock=await route.connect(*(route.parent_address or (host, port)))
    )
    try:
        async with asyncio.timeout(CONNECT_SECONDS):
            if route.parent and route.parent_address:
                if route.parent.startswith("https:"):
                    await writer.start_tls(route.tls, server_hostname=route.parent_address[0])
                await _ask_parent(route, reader, writer, authority_of(host, port))
            if tls:
                await writer.start_tls(route.tls, server_hostname=host)
    except BaseException:
        writer.transport.abort()
        raise
    return reader, writer


async def _ask_parent(
    route: Route, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, address: str
) -> None:
    login = f"Proxy-Authorization: {route.parent_login}\r\n" if route.parent_login else ""
    writer.write(
        f"CONNECT {address} HTTP/1.1\r\nHost: {address}\r\nVia: 1.1 {route.name}\r\n{login}\r\n".encode()
    )
    try:
        status = (await reader.readuntil(b"\r\n\r\n")).split()[1:2]
    except (asyncio.IncompleteReadError, asyncio.LimitOverrunError):
        status = []
    if not (status and status[0].startswith(b"2")):
        raise ConnectionError("the parent proxy refused it")


def use_bbr(connection: socket.socket) -> None:
    """BBR keeps its rate through loss and pauses, and its queues short. Not every system offers it."""
    with suppress(AttributeError, OSError):
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_CONGESTION, b"bbr")


def reset_on_close(connection: socket.socket) -> None:
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))


def original_destination(transport: asyncio.BaseTransport) -> tuple[str, int] | None:
    """Where a connection was going before the firewall redirected it, or None if it was not redirected."""
    connection = transport.get_extra_info("socket")
    is_ipv4 = connection.family == socket.AF_INET
    try:
        found = connection.getsockopt(socket.SOL_IP if is_ipv4 else socket.IPPROTO_IPV6, _SO_ORIGINAL_DST, 28)
    except OSError:
        return None
    # It is a sockaddr_in or a sockaddr_in6.
    address = socket.inet_ntop(connection.family, found[4:8] if is_ipv4 else found[8:24])
    port = int.from_bytes(found[2:4])
    return None if port == transport.get_extra_info("sockname")[1] else (address, port)
