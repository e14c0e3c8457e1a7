"""Notes which maps a device has seen, for the portal's site index.

An address may be shared, so without a login the device is known by a cookie that the proxy sets on each
mapped site and takes out of every request again.
"""

import hmac
import logging
import secrets
from dataclasses import dataclass
from urllib.parse import quote

from sqlalchemy.exc import SQLAlchemyError

from extractors.dom.addresses import host_of, split_part
from extractors.views.maps.address import SITE
from pared.http.resource_types import DOCUMENTS, ResourceType, type_of_request
from pared.portal.caller import HOST, LOGIN
from pared.services.site_index import map_history
from pared.storage.database import Database
from proxy_addons.flow import Flow
from proxy_addons.own_cookies import take_cookie

COOKIE = "pared-maps"
LONGEST_URL = 4000
_TAPPED = (*DOCUMENTS, ResourceType.UNKNOWN)
log = logging.getLogger("pared")


@dataclass
class HistoryCookie:
    """Takes the cookie out of requests, and hands its list to the portal when "Site index" is tapped."""

    secret: str

    def requestheaders(self, flow: Flow) -> None:
        request = flow.request
        take_cookie(flow, COOKIE)
        if split_part(request.path)[0] == SITE and type_of_request(flow.sent_headers) in _TAPPED:
            host, user = host_of(f"//{request.host_header or request.host}"), flow.sender.user
            is_anonymous = COOKIE in flow.metadata and not user.startswith(LOGIN)
            path = f"/maps/open/{_history_key(flow, host, self.secret)}" if is_anonymous else "/maps"
            flow.answer(303, location=f"http://{HOST}{path}?site={quote(host, errors='replace')}")


@dataclass
class MapHistory:
    database: Database
    secret: str

    async def response(self, flow: Flow) -> None:
        response = flow.response
        assert response
        if not flow.delivery.map_title or response.status_code != 200 or len(flow.wanted.url) > LONGEST_URL:
            return
        if not flow.sender.user.startswith(LOGIN) and not flow.metadata.get(COOKIE):
            token = flow.metadata[COOKIE] = secrets.token_urlsafe(12)
            response.headers.add(
                "set-cookie", f"{COOKIE}={token}; Max-Age=31536000; Path=/; HttpOnly; SameSite=Lax"
            )
        url = quote(flow.wanted.url, "".join(map(chr, range(33, 127))), errors="surrogateescape")
        key = _history_key(flow, host_of(flow.wanted.url), self.secret)
        try:
            await self.database.run(map_history.record, key, url, flow.delivery.map_title)
        except SQLAlchemyError as error:
            log.warning("cannot note a visited map: %s", type(error).__name__)


def _history_key(flow: Flow, host: str, secret: str) -> str:
    """A cookie that a neighbouring site planted is of no use from another address."""
    user = flow.sender.user
    if user.startswith(LOGIN):
        return user
    named = f"trail {user} {host} {flow.metadata[COOKIE]}"
    return hmac.new(secret.encode(), named.encode(errors="replace"), "sha256").hexdigest()[:32]
