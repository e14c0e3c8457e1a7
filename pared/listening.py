"""The listening socket, and what to tell the operator about it."""

import errno
import os
import socket
from ipaddress import ip_address

import psutil

from pared.config import Config
from pared.faults import StopError
from portal.caller import HOST

_VIRTUAL = ("docker", "br-", "virbr", "veth")


def listen(config: Config) -> socket.socket:
    everywhere = "::" if socket.has_dualstack_ipv6() else "0.0.0.0"
    host = str(config.listen or (everywhere if config.lan else "127.0.0.1"))
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server(
            (host, config.port), family=family, backlog=2048, dualstack_ipv6=host == "::"
        )
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise StopError(f"port {config.port} is in use; choose another with --port") from None
        raise StopError(
            f"cannot listen on {host} port {config.port}: {os.strerror(error.errno or 0)}"
        ) from None


def reachable_address(listener: socket.socket) -> str:
    """The address that another device would type: the one listened on, or else this machine's on its LAN."""
    host = str(listener.getsockname()[0])
    if not ip_address(host).is_unspecified:
        return host
    up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    found = [
        (name.startswith(_VIRTUAL), ip_address(each.address).is_global, each.address)
        for name, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if name in up and each.family == socket.AF_INET and not each.address.startswith(("127.", "169.254."))
    ]
    return min(found)[2] if found else "127.0.0.1"


def portal_url(listener: socket.socket) -> str:
    host = reachable_address(listener)
    return f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"


def greeting(config: Config, listener: socket.socket) -> str:
    host, port = reachable_address(listener), listener.getsockname()[1]
    local = ip_address(host).is_loopback
    lines = [
        f"pared listens on {portal_url(listener)} at level {config.level}.",
        f"Set {'your browser' if local else 'the phone'}'s HTTP proxy to host {host}, port {port},"
        f" then open http://{HOST}/",
    ]
    if local and not config.lan:
        lines.append("For a phone on this network, start with --lan.")
    return "\n".join(lines)
