"""Who may use the proxy, and who they are."""

import base64
import re
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from ipaddress import ip_address

from pared.http import notices
from pared.portal.caller import HOST, LOGIN
from pared.users.accounts import Accounts, TooManyTriesError, plain_name
from proxy_addons.flow import Flow

CHALLENGE = 'Basic realm="pared", charset="UTF-8"'
_OPEN = re.compile(r"/(proxy\.pac|healthz|metrics|api/admin/.*)")
"""Fetched by programs that cannot log in. Each tells nothing, or asks for the admin token."""
_OPEN_LOCALLY = re.compile(r"/(api/status|admin(/.*)?|static/.*)")


class Entry(Enum):
    FREE = auto()
    WITH_LOGIN = auto()
    REFUSED = auto()


@lru_cache(maxsize=4096)
def entry_for(address: str, *, lan: bool, encrypted: bool) -> Entry:
    client = ip_address(address)
    if client.is_loopback or (lan and not client.is_global):
        return Entry.FREE
    return Entry.WITH_LOGIN if encrypted or not client.is_global else Entry.REFUSED


def basic_login(header: str) -> tuple[str, str] | None:
    scheme, _, encoded = header.strip().partition(" ")
    with suppress(ValueError):
        name, colon, password = _text(base64.b64decode(encoded)).partition(":")
        if scheme.lower() == "basic" and colon:
            return plain_name(name), password
    return None


def _text(login: bytes) -> str:
    """Clients from before RFC 7617 send Latin-1, whatever the challenge asks for."""
    try:
        return login.decode()
    except UnicodeDecodeError:
        return login.decode("latin-1")


def _portal_path(flow: Flow) -> str:
    is_portal = flow.sender.direct or flow.request.host.lower() == HOST
    return flow.request.path.partition("?")[0] if is_portal else ""


@dataclass
class Admission:
    accounts: Accounts
    lan: bool
    require_login: bool

    async def requestheaders(self, flow: Flow) -> None:
        client = flow.client
        if client.inside or client.redirect:  # The firewall redirects only the devices that pared serves.
            flow.sender.user = client.user
            return
        flow.sender.user = client.user = client.ip
        entry = entry_for(client.ip, lan=self.lan, encrypted=client.encrypted)
        if entry is Entry.REFUSED:
            flow.notify(notices.NOT_ADMITTED)
            return
        login = basic_login(
            flow.sent_headers.get("authorization" if flow.sender.direct else "proxy-authorization", "")
        )
        if login is None:
            if self._needs_login(flow, entry):
                self._challenge(flow)
            return
        if _portal_path(flow) == "/logout/now":
            self._challenge(flow, notices.LOGGED_OUT)  # A browser forgets a login that is refused.
            return
        try:
            if await self.accounts.check(*login, client.ip):
                flow.sender.user = client.user = LOGIN + login[0]
            else:
                self._challenge(flow)
        except TooManyTriesError:
            flow.notify(notices.TOO_MANY_TRIES)

    http_connect = requestheaders

    def _needs_login(self, flow: Flow, entry: Entry) -> bool:
        path = flow.request.path.partition("?")[0]
        if _portal_path(flow) == "/login":
            return True  # A browser offers its login only once it has been asked.
        if entry is Entry.FREE and not self.require_login:
            return False
        is_local = ip_address(flow.client.ip).is_loopback
        return not (
            flow.sender.direct and (_OPEN.fullmatch(path) or (is_local and _OPEN_LOCALLY.fullmatch(path)))
        )

    def _challenge(self, flow: Flow, notice: notices.Notice = notices.LOGIN_NEEDED) -> None:
        flow.notify(notice)
        assert flow.response
        if flow.sender.direct:
            flow.response.status_code, flow.response.reason = 401, "Unauthorized"
        flow.response.headers["www-authenticate" if flow.sender.direct else "proxy-authenticate"] = CHALLENGE
