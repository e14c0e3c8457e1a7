"""Who is asking. The proxy, which is the portal's only client, says so in headers."""

import json
from dataclasses import asdict, dataclass

from pared.users.consent_holders import Client

HOST = "pared.internal"
PROBE_HOST = f"probe.{HOST}"
"""Nobody opens this by hand, so no browser has been told to overlook its certificate."""
HEADER = "pared-caller"
LANGUAGE_HEADER = "pared-language"
LOGIN = "login:"
DEVICE_COOKIE = "pared-device"
_SHOW_CONSENT = ("/", "/preferences", "/preferences/export", "/api/preferences", "/api/me")
"""Other addresses, such as the probe's, are also loaded by other sites' pages, which sends no cookie."""


@dataclass(frozen=True, slots=True)
class Caller:
    user: str
    """`login:NAME`, or else the address. An address may own only display preferences and counts."""
    address: str
    proxied: bool
    """Whether the request came through the proxy, rather than to its port."""
    secure: bool
    """Whether the browser sees an `https` address."""
    proxy: str
    """The address and port at which this client reached the proxy."""

    @property
    def login(self) -> str | None:
        return self.user.removeprefix(LOGIN) if self.user.startswith(LOGIN) else None

    def as_client(self, host: str, path: str, user_agent: str, cookie: str, connection: str = "") -> Client:
        """The arguments are a request's `Host`, path, `User-Agent` and device cookie."""
        portal = f"{'https' if self.secure else 'http'}://{host.lower()}"
        return Client(self.user, self.address, user_agent, portal, cookie, path in _SHOW_CONSENT, connection)

    def to_header(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_header(cls, value: str) -> "Caller":
        return cls(**json.loads(value))
