"""The near end's way out for whole connections: a loopback port that `Route.connect` uses in place of TCP.

Jobs run in processes of their own, and reach the one link through it too. A client sends a line with the
token and an address, and is answered with an empty line or with what went wrong.
"""

import asyncio
import hmac
import secrets
from functools import partial

from pared.link import protocol, tunnels
from pared.link.invitation import parse_address
from pared.link.near_end import CONNECT_SECONDS, NearEnd, State
from pared.net.client import FETCH_ERRORS, LinkDownError, LinkRefusedError, describe_failure
from pared.net.destinations import RefusedError
from pared.net.packets import PacketMeter
from pared.net.route import Route
from pared.net.sockets import open_socket

HTTPS_PORT = 443


class Relay:
    def __init__(self, near_end: NearEnd, direct: Route) -> None:
        self._near_end, self._direct = near_end, direct
        self.token = secrets.token_hex(16)

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            token, address, *tls = (await asyncio.wait_for(reader.readline(), CONNECT_SECONDS)).split()
            if hmac.compare_digest(token, self.token.encode()):
                await self._relay((reader, writer), address.decode(), tls=bool(tls))
        except (*FETCH_ERRORS, ValueError) as error:
            writer.write(f"{describe_failure(error)}\n".encode(errors="replace"))
        except asyncio.CancelledError:
            pass  # asyncio would log it.
        finally:
            writer.close()

    async def _relay(self, client: tunnels.Socket, address: str, *, tls: bool) -> None:
        near_end, (host, port) = self._near_end, parse_address(address)
        connection = await near_end.connected(
            CONNECT_SECONDS if near_end.status.state is State.CONNECTING else 0
        )
        if connection is None:
            await self._directly(client, host, port, tls=tls)
            return
        fields = ((":method", "CONNECT"), (":authority", address), *[("~tls", "1")] * tls)
        stream = connection.request(fields, end=False)
        near_end.count(stream, None)
        try:
            # A browser shows its own error for a tunnel that fails, so it may start a round trip sooner.
            if tls or port != HTTPS_PORT:
                protocol.raise_reported(await stream.head())
            client[1].write(b"\n")
            await tunnels.splice(stream, client)
        finally:
            stream.close()

    async def _directly(self, client: tunnels.Socket, host: str, port: int, *, tls: bool) -> None:
        status = self._near_end.status
        if status.state is State.REFUSED:
            raise LinkRefusedError(status.problem)
        try:
            reader, writer = await open_socket(self._direct, host, port, tls=tls)
        except OSError as error:
            raise (
                error
                if status.state is State.DIRECT or isinstance(error, RefusedError)
                else LinkDownError(status.problem)
            ) from None
        self._near_end.went_direct()
        client[1].write(b"\n")
        packets = PacketMeter(writer.transport)

        async def read(source: asyncio.StreamReader) -> bytes:
            self._near_end.count_overhead(packets)
            data = await source.read(65_536)
            packets.counted += len(data)
            return data

        down, up = partial(read, reader), partial(read, client[0])
        await tunnels.both_ways(
            partial(tunnels.copy, down, client[1]), partial(tunnels.copy, up, writer), client[1], writer
        )
