"""The listening socket, and what to tell the operator about it."""

import errno
import io
import os
import socket
import sys
from ipaddress import ip_address

import psutil
from cryptography import x509

from pared.config import Config
from pared.errors import CommandError
from pared.net.server_certificate import CertificateError, read_pem
from pared.net.sockets import use_bbr
from pared.portal.caller import HOST
from pared.storage.authority import Authority
from pared.users.preferences import Https

_VIRTUAL_INTERFACES = ("docker", "br-", "virbr", "veth")


def listen(config: Config) -> socket.socket:
    everywhere = "::" if socket.has_dualstack_ipv6() else "0.0.0.0"
    host = str(config.listen or (everywhere if config.lan else "127.0.0.1"))
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, config.port), family=family, dualstack_ipv6=host == "::")
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise CommandError(f"port {config.port} is in use; choose another with --port") from None
        raise CommandError(
            f"cannot listen on {host} port {config.port}: {os.strerror(error.errno or 0)}"
        ) from None
    # Connections inherit this. asyncio would set it only if the socket named its protocol.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    use_bbr(listener)
    return listener


def reachable_address(listener: socket.socket) -> str:
    """The address that another device would type: the one listened on, or else this machine's on its LAN."""
    host = str(listener.getsockname()[0])
    if not ip_address(host).is_unspecified:
        return host
    up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    found = [
        (name.startswith(_VIRTUAL_INTERFACES), ip_address(each.address).is_global, each.address)
        for name, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if name in up and each.family == socket.AF_INET and not each.address.startswith(("127.", "169.254."))
    ]
    return min(found)[2] if found else "127.0.0.1"


def portal_url(listener: socket.socket) -> str:
    host = reachable_address(listener)
    return f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"


def own_names(config: Config) -> frozenset[str]:
    """The host names that the portal answers to. An outsider controls none, so none can be rebound."""
    machine = socket.gethostname().lower().partition(".")[0]
    return frozenset({*config.public_name, *_certified_names(config), machine, f"{machine}.local"})


def greeting(config: Config, listener: socket.socket) -> str:
    host, port = reachable_address(listener), listener.getsockname()[1]
    local = ip_address(host).is_loopback
    lines = [f"pared listens on {portal_url(listener)} at level {config.level}."]
    setup_url = portal_url(listener)
    if config.tls_cert:
        secure = f"https://{next(iter([*config.public_name, *_certified_names(config)]), host)}:{port}/"
        lines.append(f"Over TLS it is {secure}, and `pared user add NAME` makes a login.")
        setup_url = setup_url if config.lan else secure
    elif not local and not config.lan:
        lines.append("Private addresses need a login (`pared user add NAME`); public ones also --tls-cert.")
    if config.transparent:
        lines.append(f"Devices on {config.transparent} need no setting. Their portal is http://{HOST}/")
    elif setup_url.startswith("http:"):
        whose = "your browser" if local else "the phone"
        lines.append(f"Set {whose}'s HTTP proxy to host {host}, port {port}, then open http://{HOST}/")
    if config.lan or not local:
        lines += ["Scan this with the phone for the steps:", qr_code(setup_url)]
    elif not (config.transparent or config.wireguard):
        lines.append("For a phone on this network, start with --lan.")
    if config.wireguard:
        lines.append(f"WireGuard devices connect to {config.wireguard}. `pared device add NAME` makes one.")
    if config.https is not Https.TUNNEL:
        lines.append(f"The SHA-256 fingerprint of its certificate: {Authority(config.data_dir).fingerprint}")
    return "\n".join(lines)


def qr_code(text: str) -> str:
    """The colours are set explicitly, since a light terminal would show the code inverted."""
    import segno

    drawn = io.StringIO()
    segno.make(text, micro=False).terminal(drawn, border=2, compact=True)
    row = "\x1b[97;40m{}\x1b[0m" if sys.stderr.isatty() else "{}"
    return "\n".join(map(row.format, drawn.getvalue().splitlines()))


def _certified_names(config: Config) -> list[str]:
    """The DNS names in `tls_cert`. A bad file is reported later, when TLS is set up."""
    if not config.tls_cert:
        return []
    try:
        certificate = x509.load_pem_x509_certificate(read_pem(config.tls_files))
        names = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    except (CertificateError, ValueError, x509.ExtensionNotFound):
        return []
    return [name.lower() for name in names.get_values_for_type(x509.DNSName) if "*" not in name]
