"""For users who ask: plain HTTP to the browser, and HTTPS to the origin.

Port 443 is always bridged and port 80 never. Any other port is bridged until it turns out to have no TLS.
"""

import re
from dataclasses import dataclass

from mitmproxy import http
from mitmproxy.net.http.url import hostport

from extractors.legacy.bridge import off_bridge, onto_bridge
from pared.http import notices
from pared.storage.ttl_store import SharedTtlStore
from pared.users.interception import Interception
from pared_i18n.messages import Message
from proxy_addons.flow import Flow

SECURE = "pared-secure-"
"""Browsers send cookies to every port of a host. A `Secure` one is renamed, to keep it off plain HTTP."""
PLAIN_SECONDS = 3600
_SECURE_FLAG = re.compile(r";\s*secure\s*(=[^;]*)?(?=;|$)", re.IGNORECASE)
_NEEDS_THE_FLAG = re.compile(r";\s*(samesite\s*=\s*none|partitioned)\s*(?=;|$)", re.IGNORECASE)
_NAMES_HTTPS = re.compile(r"\b(upgrade-insecure-requests|form-action)[^;,]*", re.IGNORECASE)
_LINK = re.compile(r'(?<=href=")https://[^"]*')
_BRIDGED = "bridged"


@dataclass
class Bridge:
    interception: Interception
    ttl_store: SharedTtlStore

    def requestheaders(self, flow: Flow) -> None:
        request = flow.request
        if flow.sender.for_portal:
            return
        if flow.sender.preferences.bridge and self._is_on_bridge(flow):
            if not self.interception.permits(flow.sender.preferences, request.host):
                flow.notify(notices.NOT_BRIDGED)
                return
            flow.metadata[_BRIDGED] = True
            _to_https(request)
        if SECURE in (cookies := flow.sent_headers.get("cookie", "")):
            request.headers["cookie"] = _cookies(cookies, secure=request.scheme == "https")

    def responseheaders(self, flow: Flow) -> None:
        assert flow.response
        headers = flow.response.headers
        if not flow.sender.preferences.bridge or flow.sender.for_portal or flow.client.inside:
            return
        if "location" in headers:
            target = headers["location"]
            headers["location"] = onto_bridge(
                f"{flow.request.scheme}:{target}" if target.startswith("//") else target
            )
        if flow.metadata.get(_BRIDGED):
            headers.set_all("set-cookie", [_renamed(cookie) for cookie in headers.get_all("set-cookie")])

    def response(self, flow: Flow) -> None:
        request = flow.request
        assert flow.response
        if not flow.metadata.get(_BRIDGED):
            return
        policies = flow.response.headers.get_all("content-security-policy")
        flow.response.headers.set_all("content-security-policy", [_NAMES_HTTPS.sub("", p) for p in policies])
        if flow.delivery.answered:
            flow.response.text = _LINK.sub(lambda link: onto_bridge(link[0]), flow.response.text or "")
        if flow.error and request.port != 443 and "does not speak TLS" in flow.error.msg:
            self.ttl_store.put(
                [("no-tls", flow.sender.user, request.host, request.port)], True, PLAIN_SECONDS
            )
            flow.notify(
                notices.NO_TLS, link=(f"http://{request.host_header}{request.path}", Message("Open it"))
            )

    def _is_on_bridge(self, flow: Flow) -> bool:
        request = flow.request
        is_plain = request.port == 80 or self.ttl_store.get(
            "no-tls", flow.sender.user, request.host, request.port
        )
        return request.scheme == "http" and not flow.client.inside and not is_plain


def _to_https(request: http.Request) -> None:
    """The login for a parent proxy goes with the CONNECT, and must not travel on to the origin."""
    request.scheme, request.authority = "https", ""
    request.headers["host"] = hostport("https", request.headers["host"].rpartition(":")[0], request.port)
    request.headers.pop("proxy-authorization", None)
    for name in ("referer", "origin"):
        if name in request.headers:
            request.headers[name] = off_bridge(request.headers[name], request.port)


def _cookies(header: str, *, secure: bool) -> str:
    pairs = [pair.strip() for pair in header.split(";")]
    return "; ".join(pair.removeprefix(SECURE) for pair in pairs if secure or not pair.startswith(SECURE))


def _renamed(cookie: str) -> str:
    if not _SECURE_FLAG.search(cookie):
        return cookie
    return SECURE + _NEEDS_THE_FLAG.sub("", _SECURE_FLAG.sub("", cookie.lstrip()))
