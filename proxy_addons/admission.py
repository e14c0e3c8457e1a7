"""Who may use the proxy, and who they are."""

import base64
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from ipaddress import ip_address

from portal import notices
from portal.caller import HOST, LOGIN
from proxy_addons.exchange import Flow
from store.accounts import Accounts, TooManyTriesError, plain_name

CHALLENGE = 'Basic realm="pared", charset="UTF-8"'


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
        name, colon, password = base64.b64decode(encoded).decode(errors="replace").partition(":")
        if scheme.lower() == "basic" and colon:
            return plain_name(name), password
    return None


@dataclass
class Admission:
    accounts: Accounts
    lan: bool
    require_login: bool

    async def requestheaders(self, flow: Flow) -> None:
        exchange, visitor = flow.exchange, flow.exchange.visitor
        if visitor.inside:
            exchange.user = visitor.user
            return
        exchange.user = visitor.user = visitor.ip
        entry = entry_for(visitor.ip, lan=self.lan, encrypted=visitor.encrypted)
        if entry is Entry.REFUSED:
            flow.notify(notices.NOT_ADMITTED)
            return
        login = basic_login(
            exchange.headers.get("authorization" if exchange.direct else "proxy-authorization", "")
        )
        if login is None:
            # A browser offers its login only once it has been asked, which this address does.
            asks = flow.request.path == "/login" and (exchange.direct or flow.request.host == HOST)
            if entry is Entry.WITH_LOGIN or asks or (self.require_login and not self._is_local_portal(flow)):
                self._challenge(flow)
            return
        try:
            if await self.accounts.check(*login, visitor.ip):
                exchange.user = visitor.user = LOGIN + login[0]
            else:
                self._challenge(flow)
        except TooManyTriesError:
            flow.notify(notices.TOO_MANY_TRIES)

    http_connect = requestheaders

    def _is_local_portal(self, flow: Flow) -> bool:
        return flow.exchange.direct and ip_address(flow.exchange.visitor.ip).is_loopback

    def _challenge(self, flow: Flow) -> None:
        flow.notify(notices.LOGIN_NEEDED)
        assert flow.response
        if flow.exchange.direct:
            flow.response.status_code, flow.response.reason = 401, "Unauthorized"
        flow.response.headers["www-authenticate" if flow.exchange.direct else "proxy-authenticate"] = (
            CHALLENGE
        )
