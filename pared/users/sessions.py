"""Tells from requests alone that a user is at work on a site: logging in, paying, or logged in.

Load does not raise the level of such a site. What only a page's markup can tell is in `extractors.tasks`.
"""

import re
from collections.abc import Mapping

from extractors.dom.addresses import host_of, is_same_site, site_of
from pared.http.cookies import has_own_cookies, own_cookies, set_cookies
from pared.http.resource_types import DOCUMENTS, ResourceType, type_of_request
from pared.storage.ttl_store import SharedTtlStore

TRANSACTION_SECONDS = 600
LOGIN_SECONDS = 3 * 86400
MOST_COOKIES = 20
_LOGIN = r"(?:wp-)?log-?[io]n|sign[-_]?in|oauth2?|sso|saml2?|authorize"
_TRANSACTION = re.compile(rf"(?:^|[/.])(?:{_LOGIN}|checkout|payments?|3ds)(?:[/.;]|$)", re.IGNORECASE)
_LOGIN_STEP = re.compile(rf"[/.=](?:{_LOGIN}|auth(?:enticate)?|sessions?)(?:[/.;?&]|$)", re.IGNORECASE)
_LOGIN_RESULT = re.compile(r"(?=.*[?&]code=).*[?&]state=|.*[?&]ticket=ST-")
"""The address to which OpenID Connect or CAS sends a browser back."""
_WORKPLACE = re.compile(
    r"/(?:(?:wp-)?admin(?:istrator)?|dashboard|my-?account|inbox|compose|cart|basket)(?:[/;]|\.\w+$|$)",
    re.IGNORECASE,
)
_EDITS = frozenset({"PUT", "PATCH", "DELETE"})
"""Scripts also POST to count visitors, but use these methods only to change something."""


class Sessions:
    def __init__(self, ttl_store: SharedTtlStore) -> None:
        self._ttl_store = ttl_store

    def note_request(
        self, user: str, method: str, url: str, kind: ResourceType, headers: Mapping[str, str]
    ) -> None:
        if kind is ResourceType.PAGE:
            address = url.partition("//")[2].partition("?")[0]
            if (
                method == "POST"
                or _TRANSACTION.search(address)
                or (_WORKPLACE.search(address) and has_own_cookies(headers))
            ):
                self.begin_transaction(user, host_of(url))
        elif (method in _EDITS or "authorization" in headers) and (page := headers.get("referer")):
            # An application that keeps its login in the browser's storage shows it only in such requests.
            host = host_of(page)
            if not self._ttl_store.get("transaction", user, host) and is_same_site(page, url):
                self.begin_transaction(user, host)

    def note_response(
        self, user: str, method: str, url: str, request: Mapping[str, str], response: Mapping[str, str]
    ) -> None:
        """Remembers the names of the cookies that a login sets, and never their values."""
        if "set-cookie" not in response:
            return
        if method == "POST":
            # A login page's scripts also post to count visitors, so its address counts only for its form.
            is_form = "text/html" in request.get("accept", "")
            is_login = _LOGIN_STEP.search(url) or (is_form and _LOGIN_STEP.search(request.get("referer", "")))
        else:
            is_login = _LOGIN_RESULT.match(url)
        if is_login and (names := set_cookies(response)[:MOST_COOKIES]):
            site = site_of(host_of(url))
            self._ttl_store.put([("login", user, site, name) for name in names], True, LOGIN_SECONDS)

    def begin_transaction(self, user: str, host: str) -> None:
        self._ttl_store.put([("transaction", user, host)], True, TRANSACTION_SECONDS)

    def is_at_work(self, user: str, host: str, headers: Mapping[str, str]) -> bool:
        if self._ttl_store.get("transaction", user, host) or (
            "authorization" in headers and type_of_request(headers) in DOCUMENTS
        ):
            return True
        names = own_cookies(headers)
        site = site_of(host) if names else ""
        return any(self._ttl_store.get("login", user, site, name) for name in names)
