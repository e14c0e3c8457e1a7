"""TLS with clients, under this installation's authority, and with origins, which are always verified."""

from ipaddress import ip_address
from pathlib import Path
from typing import Any

from cachetools import TTLCache
from mitmproxy import tls
from OpenSSL import SSL

from outbound.route import Route
from proxy_addons.exchange import Visitor
from store.authority import Authority

_PROTOCOLS = [b"h2", b"http/1.1"]
_OPENSSL: Any = vars(SSL)["_lib"]
_NO_PARTIAL_WILDCARDS_NOR_COMMON_NAME = 0x4 | 0x20


class Tls:
    def __init__(self, authority: Authority, route: Route, own_certificate: Path | None) -> None:
        """`own_certificate` holds the key and chain with which clients reach the proxy itself."""
        self._authority, self._route = authority, route
        self._by_host: TTLCache[str, SSL.Context] = TTLCache(500, 86400)
        self._to_origins: SSL.Context | None = None
        self._own = None
        if own_certificate:
            self._own = _server_context([b"http/1.1"])
            self._own.use_certificate_chain_file(str(own_certificate))
            self._own.use_privatekey_file(str(own_certificate))

    def tls_start_client(self, data: tls.TlsData) -> None:
        visitor, origin = data.context.client, data.context.server
        assert isinstance(visitor, Visitor)
        context = self._own
        if visitor.inside and origin.address:
            # The name that the origin must prove is the one connected to, whatever the handshake names.
            origin.sni = visitor.sni if visitor.sni and _is_address(origin.address[0]) else origin.address[0]
            context = self._for_host(origin.sni)
        assert context
        data.ssl_conn = SSL.Connection(context)
        data.ssl_conn.set_accept_state()

    def tls_start_server(self, data: tls.TlsData) -> None:
        origin, visitor = data.conn, data.context.client
        host = origin.sni or data.context.server.address[0]  # type: ignore[index]
        connection = SSL.Connection(self._origin_context())
        # An HTTP/1 client may ask to upgrade its connection, which HTTP/2 to the origin could not do.
        wanted = origin.alpn_offers or (_PROTOCOLS if visitor.alpn == b"h2" else _PROTOCOLS[1:])
        connection.set_alpn_protos(list(wanted))
        checks = _OPENSSL.SSL_get0_param(vars(connection)["_ssl"])
        _OPENSSL.X509_VERIFY_PARAM_set_hostflags(checks, _NO_PARTIAL_WILDCARDS_NOR_COMMON_NAME)
        if _is_address(host):
            expected = ip_address(host).packed
            accepted = _OPENSSL.X509_VERIFY_PARAM_set1_ip(checks, expected, len(expected))
        else:
            expected = host.rstrip(".").encode("idna")
            connection.set_tlsext_host_name(expected)
            accepted = _OPENSSL.X509_VERIFY_PARAM_set1_host(checks, expected, len(expected))
        if accepted == 1 and expected:
            connection.set_connect_state()
            data.ssl_conn = connection

    def _for_host(self, host: str) -> SSL.Context:
        context = self._by_host.get(host)
        if context is None:
            context = self._by_host[host] = _server_context(_PROTOCOLS)
            context.use_certificate(self._authority.issue(host))
            context.use_privatekey(self._authority.leaf_key)
            # Session tickets cost more bytes than resuming would save beside so small a certificate.
            context.set_options(SSL.OP_NO_TICKET)
            # An ML-KEM key share would add 1.1 kB to each handshake on the slow side.
            _OPENSSL.SSL_CTX_set1_curves_list(vars(context)["_context"], b"X25519:P-256:P-384")
        return context

    def _origin_context(self) -> SSL.Context:
        if self._to_origins is None:
            context = SSL.Context(SSL.TLS_CLIENT_METHOD)
            context.set_min_proto_version(SSL.TLS1_2_VERSION)
            context.set_verify(SSL.VERIFY_PEER)
            for file in self._route.roots:
                context.load_verify_locations(file)
            self._to_origins = context
        return self._to_origins


def _server_context(protocols: list[bytes]) -> SSL.Context:
    def choose(_connection: SSL.Connection, offered: list[bytes]) -> Any:
        return next((each for each in protocols if each in offered), SSL.NO_OVERLAPPING_PROTOCOLS)

    context = SSL.Context(SSL.TLS_SERVER_METHOD)
    context.set_min_proto_version(SSL.TLS1_2_VERSION)
    context.set_alpn_select_callback(choose)
    return context


def _is_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True
