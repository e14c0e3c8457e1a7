"""The layers inside a CONNECT: TLS that pared reads, or a tunnel that it only relays."""

from collections.abc import Callable

from mitmproxy.connection import Server
from mitmproxy.proxy import commands, events, layer
from mitmproxy.proxy.context import Context
from mitmproxy.proxy.layers import TCPLayer, tls
from mitmproxy.proxy.layers.http._upstream_proxy import HttpUpstreamProxy
from mitmproxy.proxy.tunnel import LayerStack
from mitmproxy.tls import ClientHello

from proxy_addons.engine.client import ClientConnection
from proxy_addons.engine.short_records import ShortRecordsFirst

type Commands = layer.CommandGenerator[None]

PROTOCOLS = [b"h2", b"http/1.1"]
UNVERIFIED = "Certificate verify failed"
"""How mitmproxy's message about a certificate begins."""
LONGEST_HELLO = 32_000
SILENCE_SECONDS = 3
_INTERNAL_ERROR = bytes([21, 3, 3, 0, 2, 2, 80])
"""A TLS record with the fatal alert `internal_error`."""


def hello_in(data: bytes) -> ClientHello | None:
    """None means that more must come. Raises `ValueError` if the data is no ClientHello."""
    hello = tls.parse_client_hello(data)
    if hello is None and len(data) > LONGEST_HELLO:
        raise ValueError("the ClientHello is too long")
    return hello


def undecided(context: Context) -> layer.Layer:
    """Lets the client's first bytes decide. On ports other than HTTPS's, the server may have to begin."""
    is_https = context.server.address and context.server.address[1] == 443
    return layer.NextLayer(context) if is_https else _UnlessSilent(context)


def tunnel(context: Context, relay: type[TCPLayer] = TCPLayer) -> layer.Layer:
    """Relays bytes unread. No level can shrink them, so they are paced."""
    assert isinstance(context.client, ClientConnection)
    context.client.paced += 1
    context.client.tunnelled, context.client.broken = True, frozenset()
    return relay(context, ignore=True)


def tls_tunnel(context: Context) -> layer.Layer:
    """A tunnel for a client whose CONNECT was accepted before the origin was tried."""
    return tunnel(context, _TlsRelay)


def decrypting(context: Context) -> layer.Layer:
    """Answers the client's handshake at once, and connects to the origin when a request needs it."""
    to_origin = ServerTls(context)
    to_origin.child_layer = ShortRecordsFirst(context)
    return to_origin


def origin_first(context: Context, needs_tunnel: Callable[[], bool]) -> layer.Layer:
    """Shakes hands with the origin before the client, while it is still possible to tunnel instead."""
    to_origin = ServerTls(context)
    to_origin.child_layer = _OriginFirst(context, needs_tunnel)
    return to_origin


class ServerTls(tls.ServerTLSLayer):
    """mitmproxy only logs a fatal alert that follows the handshake, and goes on waiting."""

    def receive_data(self, data: bytes) -> Commands:
        failed = False
        for command in super().receive_data(data):
            failed |= isinstance(command, commands.Log) and command.message.startswith("TLS Error")
            yield command
        if failed:
            assert isinstance(self.context.client, ClientConnection)
            self.context.client.broken |= {self.conn.id}
            self.tls.set_shutdown(0)  # OpenSSL counts a fatal alert as an orderly end.
            yield commands.CloseConnection(self.conn)


class _TlsRelay(TCPLayer):
    """If the origin cannot be reached, an alert is the only error that the client can still be told."""

    def _handle_event(self, event: events.Event) -> Commands:
        if (yield commands.OpenConnection(self.context.server)):
            yield commands.SendData(self.context.client, _INTERNAL_ERROR)
            yield commands.CloseConnection(self.context.client)
            self._handle_event = self.done  # type: ignore[method-assign]
        else:
            self._handle_event = self.relay_messages  # type: ignore[method-assign]


class _UnlessSilent(layer.Layer):
    """Asks for the next layer with no data if none comes, since a mail client waits to be greeted."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        context.layers.remove(self)
        self._next, self._timer = layer.NextLayer(context), commands.RequestWakeup(SILENCE_SECONDS)

    def handle_event(self, event: events.Event) -> Commands:
        if isinstance(event, events.Start):
            yield self._timer
        elif isinstance(event, events.Wakeup) and event.command is self._timer:
            if self._next.layer or self._next.data_client():
                return
            event = events.DataReceived(self.context.client, b"")
        yield from self._next.handle_event(event)

    _handle_event = handle_event


class _OriginFirst(layer.Layer):
    """The connection that it opens serves the first request, so trying the origin first costs nothing."""

    def __init__(self, context: Context, needs_tunnel: Callable[[], bool]) -> None:
        super().__init__(context)
        self._needs_tunnel = needs_tunnel
        self._hello = b""
        self._child: layer.Layer | None = None

    def _handle_event(self, event: events.Event) -> Commands:
        if self._child:
            abandoned = self._child.context.server is not self.context.server
            if not (abandoned and getattr(event, "connection", None) is self.context.server):
                yield from self._child.handle_event(event)
        elif isinstance(event, events.ConnectionClosed):
            yield commands.CloseConnection(self.context.client)
        elif isinstance(event, events.DataReceived):
            self._hello += event.data
            yield from self._choose()

    def _choose(self) -> Commands:
        client, origin = self.context.client, self.context.server
        try:
            hello = tls.parse_client_hello(self._hello)
        except ValueError:
            yield commands.CloseConnection(client)
            return
        if hello is None:
            return
        client.sni = hello.sni
        origin.alpn_offers = [each for each in PROTOCOLS if each in hello.alpn_protocols] or PROTOCOLS[1:]
        failure = yield commands.OpenConnection(origin)
        if self._needs_tunnel():
            yield commands.CloseConnection(origin)
            self._child = self._anew(tunnel)
        elif failure:
            self._child = self._anew(decrypting)
            if not failure.startswith(UNVERIFIED):
                # The first request is told at once. A certificate is tried again, with its chain completed.
                self._child.context.server.error = failure
        else:
            self._child = ShortRecordsFirst(self.context)
        yield from self._child.handle_event(events.Start())
        yield from self._child.handle_event(events.DataReceived(client, self._hello))

    def _anew(self, make: Callable[[Context], layer.Layer]) -> layer.Layer:
        """What `make` gives, over a connection of its own to the same origin."""
        context, stack = self.context.fork(), LayerStack()
        context.server = Server(address=self.context.server.address, via=self.context.server.via)
        if context.server.via:
            stack /= HttpUpstreamProxy.make(context, True)
        stack /= make(context)
        return stack[0]


def install() -> None:
    """mitmproxy makes the layer of each further connection by its module-level name."""
    vars(tls)["ServerTLSLayer"] = ServerTls
