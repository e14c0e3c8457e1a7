"""Serves the devices of an interface transparently: the firewall's table, its listeners, and DNS.

Every worker listens on the same port, and the kernel spreads connections among them. One worker owns the
table, and another takes it over if that one dies.
"""

import asyncio
import errno
import logging
import multiprocessing
import os
import re
import socket
import struct
import sys
import zlib
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import (
    AbstractAsyncContextManager,
    AsyncExitStack,
    asynccontextmanager,
    contextmanager,
    nullcontext,
    suppress,
)
from dataclasses import replace
from ipaddress import ip_address
from pathlib import Path

import psutil
from cachetools.func import ttl_cache

from pared.config import Config
from pared.errors import CommandError
from pared.net.firewall import Firewall, FirewallError, unrouted_in
from pared.net.firewall_rules import MOST_ADDRESSES, Rules
from pared.net.neighbours import device_address
from pared.net.sockets import use_bbr
from pared.net.system_names import name_servers
from pared.portal.components import Components
from pared_cli.forwarded_traffic import ForwardedTraffic
from proxy_addons.dns import DnsService
from proxy_addons.engine.server import Server
from proxy_addons.engine.transparent import Devices

FIRST_PORT, PORTS = 61_000, 4000
"""These lie above the ports that Linux gives to outgoing connections."""
TAKE_OVER_SECONDS = 0.5
DEVICE_SECONDS = 5
FORWARDING = Path("/proc/sys/net/ipv4/ip_forward")
log = logging.getLogger("pared")


def transparent(config: Config, components: Components, server: Server) -> AbstractAsyncContextManager[None]:
    """`routing` for the interface in the settings, if they name one."""
    if not config.transparent:
        return nullcontext()
    if config.require_login:
        raise CommandError("devices with no proxy setting cannot log in; drop require-login or transparent")
    return routing(config.transparent, components, server)


@asynccontextmanager
async def routing(
    interface: str,
    components: Components,
    server: Server,
    *,
    user_of: Callable[[str], str | None] | None = None,
    isolate: bool = False,
) -> AsyncIterator[None]:
    """Serves `interface` for the length of the block. Redirected connections end with it.

    `user_of` maps a source address to its user, or to None to refuse it. With `isolate`, devices reach
    neither each other nor this machine's other ports, and what they forward obeys the destination rules and
    is masqueraded.
    """
    _check_interface(interface)
    user_of = user_of or ttl_cache(MOST_ADDRESSES, DEVICE_SECONDS)(device_address)
    port = FIRST_PORT + zlib.crc32(interface.encode()) % PORTS
    forwards = FORWARDING.read_text().strip() != "0"  # noqa: ASYNC240
    if not (forwards or isolate):
        log.warning("devices get only the web and DNS; for the rest, run: sysctl net.ipv4.ip_forward=1")
    resolvers = [ip_address(each.packed) for each in name_servers()]  # nft takes no scope after an address.
    allowed = components.route.destinations.allowed
    rules = Rules(interface, port, allowed, resolvers, isolate)
    if isolate:
        rules = replace(rules, unrouted=await unrouted_in(rules.table) if forwards else _interfaces())
    async with AsyncExitStack() as stack:
        try:
            firewall = Firewall(rules)
            traffic = ForwardedTraffic(firewall, components.governor, user_of)
            ownership = _Ownership(interface, stack.enter_context(socket.socket(socket.AF_UNIX)))
            if not ownership.take():
                ownership.check_owner()
            await _listen(
                stack, port, server, DnsService(components, interface, user_of), components, user_of
            )
            stack.push_async_callback(_remove, firewall)
            if ownership.is_ours:
                await traffic.start()
        except FirewallError as error:
            raise CommandError(f"cannot serve {interface}: {error}") from None
        if rules.unrouted and ownership.is_ours:
            stack.enter_context(_forwarding(rules.unrouted))

        async def keep_table() -> None:
            while not server.stopping.is_set():
                if ownership.is_ours:
                    await traffic.step()
                elif ownership.take():
                    await traffic.start()
                else:
                    await asyncio.sleep(TAKE_OVER_SECONDS)
            if ownership.is_ours:
                await firewall.release()

        async def count_the_rest() -> None:
            if ownership.is_ours:
                with suppress(FirewallError):
                    await traffic.count()

        stack.push_async_callback(count_the_rest)
        await stack.enter_async_context(components.tasks.running(f"firewall-{interface}", keep_table))
        yield


class _Ownership:
    """The right to an interface's table: an abstract socket's name, which is freed when its owner dies."""

    def __init__(self, interface: str, lock: socket.socket) -> None:
        self._interface, self._lock, self._name = interface, lock, f"\0pared-routing-{interface}"
        self.is_ours = False

    def take(self) -> bool:
        with suppress(OSError):
            self._lock.bind(self._name)
            self._lock.listen(socket.SOMAXCONN)
            self.is_ours = True
        return self.is_ours

    def check_owner(self) -> None:
        """It must be another worker of the same `pared serve`."""
        with socket.socket(socket.AF_UNIX) as asking, suppress(OSError, psutil.Error):
            asking.setblocking(False)
            asking.connect(self._name)
            owner = struct.unpack("3i", asking.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[0]
            if not (multiprocessing.parent_process() and psutil.Process(owner).ppid() == os.getppid()):
                raise CommandError(f"another pared (process {owner}) already serves {self._interface}")


def _interfaces() -> list[str]:
    """Those whose names can stand in nft's syntax as they are."""
    return [name for _, name in socket.if_nameindex() if name != "lo" and re.fullmatch(r"(?a)[\w.-]+", name)]


def _check_interface(interface: str) -> None:
    if sys.platform != "linux":
        raise CommandError("transparent mode needs Linux; on this system, give devices a proxy setting")
    if interface not in (names := _interfaces()):
        choice = ", ".join(names) or "none but loopback"
        raise CommandError(f"there is no interface {interface!r} to serve; this machine has {choice}")


async def _listen(
    stack: AsyncExitStack,
    port: int,
    server: Server,
    dns: DnsService,
    components: Components,
    user_of: Callable[[str], str | None],
) -> None:
    """The sockets take any address, as the interface's may change. They answer only its own devices."""
    devices = Devices(user_of, dns.serve_stream, components.ttl_store)
    for family in [socket.AF_INET, *[socket.AF_INET6] * socket.has_dualstack_ipv6()]:
        stream, datagrams = (
            stack.enter_context(_shared_socket(family, kind, port))
            for kind in (socket.SOCK_STREAM, socket.SOCK_DGRAM)
        )
        stream.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        use_bbr(stream)
        stack.callback((await server.accept_redirected(stream, devices)).close)
        # Acknowledgements then wait for answers, which saves packets. It has to be set after `listen`.
        stream.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 0)
        dns.serve_datagrams(datagrams)
        stack.callback(asyncio.get_running_loop().remove_reader, datagrams)


def _shared_socket(family: int, kind: int, port: int) -> socket.socket:
    shared = socket.socket(family, kind)
    shared.setblocking(False)
    shared.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
    if family == socket.AF_INET6:
        shared.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 1)
    try:
        shared.bind(("", port))
    except OSError as error:
        shared.close()
        advice = "; stop the program that has it" if error.errno == errno.EADDRINUSE else ""
        raise CommandError(f"cannot listen on port {port}: {error.strerror}{advice}") from None
    return shared


async def _remove(firewall: Firewall) -> None:
    try:
        await firewall.remove()
    except FirewallError as error:
        log.warning("cannot remove pared's nftables table: %s", error)


@contextmanager
def _forwarding(interfaces: Sequence[str]) -> Iterator[None]:
    """Switches IPv4 forwarding on. Doing so for IPv6 would make this machine ignore its own router."""
    try:
        FORWARDING.write_text("1")
    except OSError:
        raise CommandError("this machine does not forward; run: sysctl net.ipv4.ip_forward=1") from None
    try:
        yield
    finally:
        # A program that has made an interface since, such as Docker, may need forwarding too.
        if set(_interfaces()) <= set(interfaces):
            FORWARDING.write_text("0")
