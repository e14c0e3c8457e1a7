"""What pared knows of one client's connection."""

from collections.abc import Callable
from typing import Protocol

from mitmproxy import connection
from mitmproxy.proxy.layers.http import HttpLayer

from pared.pipeline.caching.recording import Recording
from proxy_addons.engine.redirect import Redirect


class Tunnel(Protocol):
    """What governs bytes that are relayed unread."""

    def may_go_on(self) -> bool: ...
    def piece(self) -> int | None: ...
    def wait(self, size: int, *, from_server: bool) -> float: ...
    def crossed(self, size: int) -> None: ...


class ClientConnection(connection.Client):
    ip: str = ""
    user: str = ""
    """The user who sent its latest request."""
    redirect: Redirect | None = None
    """Set if the firewall brought it here, so that the client knows nothing of a proxy."""
    inside: bool = False
    """Whether a CONNECT has been accepted, so that `user` holds for all that follows."""
    encrypted: bool = False
    """Whether it speaks TLS to the proxy itself."""
    is_for_portal: bool = False
    """Whether its latest request was."""
    came_via: str = ""
    """The `Via` of its CONNECT, which a parent proxy is told."""
    paced: int = 0
    """How many of its flows no level can shrink."""
    tunnelled: bool = False
    """Whether its bytes are relayed unread."""
    tunnel: Tunnel | None = None
    """It applies once the connection is `tunnelled`."""
    tries_origin_first: bool = False
    """Whether its origin's TLS is unknown, and may turn out to need a tunnel."""
    is_linked: bool = False
    """Whether this proxy is the near end of a pair."""
    far_tls: bool = False
    """Whether the far end speaks TLS with its origin, so that this end must not."""
    broken: frozenset[str] = frozenset()
    """The ids of its connections to origins that ended in a reset or a fatal alert."""
    cut_off: frozenset[str] = frozenset()
    """The ids of those that were still sending a body when it was given up."""
    unframed: bool = False
    """Whether it is being sent a body that only the connection's end delimits."""
    http_layers: tuple[HttpLayer, ...] = ()
    """The outermost comes first. A second one reads what is inside a CONNECT."""
    recordings: frozenset[Recording] = frozenset()
    """Of its responses that are being stored. Origins are not read while the disk lags."""
    hang_up: Callable[[], None]
    backlog: Callable[..., int]
    """How many bytes wait in memory for it, or for the one of its streams whose id is given."""
