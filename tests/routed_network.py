"""A router between two devices and the web, in new network namespaces that lead nowhere else.

    def scenario(net):                      # this runs at the router
        with net.pared("--transparent", "lan"), net.device():
            socket.create_connection(("site.test", 80))

    run(scenario, tmp_path)

    device, neighbour  --(bridge `lan`)--  router  --(`wan`)--  web

The web has a name server, an echo server, and HTTP and HTTPS at two addresses, `WEB` and `OTHER`. Every name
resolves to `WEB`, except those that begin with `other.` or `missing.`. The scenario has a /etc/resolv.conf of
its own, which names that server.
"""

import importlib
import os
import pickle
import socket
import socketserver
import ssl
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from http.server import ThreadingHTTPServer
from ipaddress import ip_address
from pathlib import Path

from mitmproxy.dns import DNSMessage, Question, ResourceRecord
from mitmproxy.net.dns import response_codes, types

from pared.storage.authority import Authority
from tests.origin import Handler, Origin, certificate_for
from tests.programs import lacking, need
from tests.running import Pared
from tests.slow_link import _entered, _own_namespace

ROUTER, DEVICE, NEIGHBOUR = "192.168.7.1", "192.168.7.2", "192.168.7.3"
ROUTER_WAN, WEB, OTHER, NAME_SERVER = "203.0.113.1", "203.0.113.2", "203.0.113.3", "203.0.113.53"
MODEM = "10.9.9.9"
"""A private address beyond the router, which `--allow-destination` does not name."""
DEVICE6, WEB6 = "fd07::2", "2001:db8::2"
ECHO_PORT, FLOOD_PORT = 7007, 7019
HOSTS = ("site.test", "pinned.test", "six.test")
"""The names for which the web has a certificate."""


def sh(*commands):
    """Runs commands in this thread's namespace, and returns the output of the last."""
    for each in commands:
        output = subprocess.run(each.split(), check=True, stdout=subprocess.PIPE, text=True).stdout
    return output


class Site(Origin):
    """An `Origin` at a given address and port."""

    def __init__(self, address, port, tls=None):
        self.address_family = socket.AF_INET6 if ":" in address else socket.AF_INET
        ThreadingHTTPServer.__init__(self, (address, port), Handler)
        self.routes, self.seen, self.url = {}, [], ""
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        in_background(self)

    def server_bind(self):
        """The usual one looks its own address up."""
        socketserver.TCPServer.server_bind(self)


class TcpServer(socketserver.ThreadingTCPServer):
    daemon_threads = allow_reuse_address = True

    def handle_error(self, *_):
        """Clients that hang up are part of the tests."""


def in_background(server):
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def echo(connection, peer, _server):
    """It speaks first, and tells the client's address."""
    connection.sendall(f"{peer[0]}\n".encode())
    while data := connection.recv(65536):
        connection.sendall(data)


def _flood(connection, *_):
    while True:
        connection.sendall(bytes(10_000))


def download(seconds):
    """The bytes of an endless download that is not the web's. A full queue may also drop its handshake."""
    size, end = 0, time.monotonic() + seconds
    with suppress(TimeoutError), socket.create_connection((WEB, FLOOD_PORT), 3) as flow:
        while (left := end - time.monotonic()) > 0:
            flow.settimeout(left)
            size += len(flow.recv(1_000_000))
    return size


def look_up(name, kind=types.A, server=ROUTER, *, tcp=False, seconds=10):
    """The answer that `server` gives to this thread's namespace."""
    query = DNSMessage(
        7, True, 0, False, False, True, False, 0, 0, [Question(name, kind, 1)], [], [], []
    ).packed
    family = socket.AF_INET6 if ":" in server else socket.AF_INET
    with socket.socket(family, socket.SOCK_STREAM if tcp else socket.SOCK_DGRAM) as asking:
        asking.settimeout(seconds)
        asking.connect(server if isinstance(server, tuple) else (server, 53))
        asking.send(len(query).to_bytes(2) * tcp + query)
        return DNSMessage.unpack(asking.recv(4096)[2 * tcp :])


def _answer(packed):
    query = DNSMessage.unpack(packed)
    name, kind = query.question.name, query.question.type
    if name.startswith("missing."):
        return query.fail(response_codes.NXDOMAIN).packed
    records = {
        types.A: [ResourceRecord.A(name, ip_address(OTHER if name.startswith("other.") else WEB))],
        types.AAAA: [ResourceRecord.AAAA(name, ip_address(WEB6))] * name.startswith("six."),
        types.TXT: [ResourceRecord.TXT(name, "\x05hello")],
    }
    return query.succeed(records.get(kind, [])).packed


def _answer_stream(connection, *_):
    reply = _answer(connection.recv(4096)[2:])
    connection.sendall(len(reply).to_bytes(2) + reply)


class RoutedNetwork:
    """The network as a scenario sees it. Only `run` makes one, in a namespace that is the router."""

    def __init__(self, folder):
        self.folder, self._namespaces = folder, {"router": _own_namespace()}
        for name, text in {
            "resolv.conf": f"nameserver {NAME_SERVER}\n",
            "hosts": "127.0.0.1 localhost\n",
        }.items():
            (folder / name).write_text(text)
            subprocess.run(["mount", "--bind", folder / name, f"/etc/{name}"], check=True)
        for setting in ("ipv4/ip_forward", "ipv6/conf/all/forwarding"):
            Path("/proc/sys/net", setting).write_text("1")
        _prepare_namespace()
        sh("ip link add lan type bridge")
        _configure("lan", f"{ROUTER}/24", "fd07::1/64")
        for name, address, six in (("device", DEVICE, DEVICE6), ("neighbour", NEIGHBOUR, "fd07::3")):
            with self._attached(name, f"to-{name}"):
                _configure("eth0", f"{address}/24", f"{six}/64")
                sh(f"ip route add default via {ROUTER}", "ip route add default via fd07::1")
            sh(f"ip link set to-{name} master lan up")
        with self._attached("web", "wan"):
            _configure("eth0", *(f"{each}/24" for each in (WEB, OTHER, NAME_SERVER, MODEM)), f"{WEB6}/64")
            sh(f"ip route add 192.168.7.0/24 via {ROUTER_WAN}", "ip route add fd07::/64 via 2001:db8::1")
            self._serve_the_web()
        _configure("wan", f"{ROUTER_WAN}/24", "2001:db8::1/64")
        sh(f"ip route add default via {WEB}")

    def device(self):
        """A context in which this thread is the device. Sockets and processes made in it stay there."""
        return _entered(self._namespaces["device"])

    def neighbour(self):
        return _entered(self._namespaces["neighbour"])

    def router(self):
        return _entered(self._namespaces["router"])

    def web(self):
        return _entered(self._namespaces["web"])

    def pared(self, *flags, name="pared"):
        """`pared serve`, which may reach the web and trusts its certificates."""
        reach = ["--allow-destination", "203.0.113.0/24", "--allow-destination", "2001:db8::/64"]
        return Pared(self.folder / name, *reach, "--origin-ca", self.origin_ca.file, *flags, local=False)

    @contextmanager
    def _attached(self, name, router_side):
        os.unshare(os.CLONE_NEWNET)
        _prepare_namespace()
        self._namespaces[name] = _own_namespace()
        os.setns(self._namespaces["router"])
        there = f"/proc/{os.getpid()}/fd/{self._namespaces[name]}"
        sh(f"ip link add {router_side} type veth peer name eth0 netns {there}")
        with _entered(self._namespaces[name]):
            yield

    def _serve_the_web(self):
        self.origin_ca, contexts = Authority(self.folder / "origin-ca"), {}
        for host in HOSTS:
            contexts[host] = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            contexts[host].load_cert_chain(certificate_for(self.origin_ca, host, self.folder / f"{host}.pem"))
        tls = contexts[HOSTS[0]]
        tls.sni_callback = lambda connection, name, _: setattr(connection, "context", contexts.get(name, tls))
        self.site, self.other = Site(WEB, 80), Site(OTHER, 80)
        for twin in (Site(WEB, 443, tls), Site(WEB6, 80), Site(WEB6, 443, tls), Site(MODEM, 80)):
            twin.routes, twin.seen = self.site.routes, self.site.seen
        self.other_tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.other_tls.load_cert_chain(self.folder / f"{HOSTS[0]}.pem")
        Site(OTHER, 443, self.other_tls).routes = self.other.routes
        for server in (
            TcpServer(("", ECHO_PORT), echo),
            TcpServer((NAME_SERVER, 443), echo),
            TcpServer((WEB, FLOOD_PORT), _flood),
            TcpServer((NAME_SERVER, 53), _answer_stream),
            socketserver.UDPServer((NAME_SERVER, 53), lambda r, peer, _: r[1].sendto(_answer(r[0]), peer)),
            socketserver.UDPServer((WEB, ECHO_PORT), lambda r, peer, _: r[1].sendto(r[0], peer)),
            socketserver.UDPServer((WEB, 443), lambda r, peer, _: r[1].sendto(r[0], peer)),
        ):
            in_background(server)


def _prepare_namespace():
    """IPv6 addresses are usable at once if nobody checks them for duplicates."""
    Path("/proc/sys/net/ipv6/conf/default/accept_dad").write_text("0")
    sh("ip link set lo up")


def _configure(interface, *addresses):
    sh(*(f"ip address add {each} dev {interface}" for each in addresses), f"ip link set {interface} up")


def run(scenario, folder, *arguments, timeout=180):
    """Calls `scenario(net, *arguments)` at the router of a new network, and returns its result.

    `scenario` is a module's own function, and its arguments and result can be pickled. If it raises, its
    traceback goes to standard error and this raises `CalledProcessError`. Every process that it started ends
    with it.
    """
    need("ip")
    need("nft")
    isolated = [need("unshare"), "--net", "--pid", "--kill-child", "--mount-proc"]
    isolated += ["--map-root-user"] if os.geteuid() else []
    if subprocess.run([*isolated, "true"]).returncode:
        lacking("network namespaces are not permitted")
    file = folder / "exchange"
    file.write_bytes(pickle.dumps((scenario.__module__, scenario.__name__, arguments)))
    entry = [sys.executable, "-c", "from tests.routed_network import _enter; _enter()", file]
    subprocess.run([*isolated, *entry], check=True, timeout=timeout)
    return pickle.loads(file.read_bytes())


def _enter():
    file = Path(sys.argv[1])
    module, name, arguments = pickle.loads(file.read_bytes())
    scenario = getattr(importlib.import_module(module), name)
    file.write_bytes(pickle.dumps(scenario(RoutedNetwork(file.parent), *arguments)))
