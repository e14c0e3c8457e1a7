"""Decides whether a CONNECT is read or tunnelled, and which protocol comes next on a connection."""

import re
from dataclasses import dataclass

from mitmproxy import tls
from mitmproxy.proxy import layer, layers, mode_specs
from mitmproxy.proxy.context import Context
from mitmproxy.proxy.layers.http import HTTPMode

from pipeline.interception import Interception
from portal.caller import HOST
from proxy_addons.exchange import Flow, Visitor
from proxy_addons.streams import Http

_HANDSHAKE = b"\x16"
_REQUEST = re.compile(rb"[A-Z]{3,10} [/*h]")


@dataclass
class Tunnels:
    interception: Interception
    offers_tls: bool
    """Whether clients may speak TLS to the proxy itself."""

    async def http_connect(self, flow: Flow) -> None:
        exchange = flow.exchange
        exchange.intercept = exchange.for_portal or await self.interception.reads(
            exchange.user, exchange.preferences, flow.request.host
        )

    def next_layer(self, choice: layer.NextLayer) -> None:
        context, first = choice.context, choice.data_client()
        visitor = context.client
        assert isinstance(visitor, Visitor)
        if not context.layers:
            choice.layer = layers.modes.HttpProxy(context)
        elif visitor.inside:
            choice.layer = _inside_connect(context, visitor, first)
        elif first.startswith(_HANDSHAKE) and self.offers_tls and not visitor.encrypted:
            visitor.encrypted = True
            choice.layer = layers.ClientTLSLayer(context)
        else:
            has_parent = isinstance(visitor.proxy_mode, mode_specs.UpstreamMode)
            choice.layer = Http(context, HTTPMode.upstream if has_parent else HTTPMode.regular)

    async def tls_failed_client(self, data: tls.TlsData) -> None:
        visitor, target = data.context.client, data.context.server.address
        assert isinstance(visitor, Visitor)
        if not visitor.inside or not target or data.conn.error == "connection closed early":
            return
        if target[0] != HOST:
            self.interception.rejected(visitor.user, target[0])
        elif data.conn.error != "connection closed":
            await self.interception.set_trusted(visitor.user, False)


def _inside_connect(context: Context, visitor: Visitor, first: bytes) -> layer.Layer:
    decrypted = isinstance(context.layers[-1], layers.ClientTLSLayer)
    if first.startswith(_HANDSHAKE) and not decrypted:
        to_origin = layers.ServerTLSLayer(context)
        to_origin.child_layer = layers.ClientTLSLayer(context)
        return to_origin
    if (decrypted and visitor.alpn) or _REQUEST.match(first):
        return Http(context, HTTPMode.transparent)
    visitor.paced += 1
    return layers.TCPLayer(context, ignore=True)
