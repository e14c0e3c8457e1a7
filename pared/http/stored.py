"""A response as the cache keeps it, and which requests it may answer."""

import hashlib
import re
import time
from dataclasses import dataclass, replace
from email.utils import formatdate
from functools import cached_property
from typing import Any, NamedTuple

from pared.http import cache_rules
from pared.http.cache_rules import Headers
from pared.http.codings import accepted
from pared.http.conditions import conditions_for
from pared.http.fields import FRAMING, HOP_BY_HOP, Fields, edited, joined, tokens

_NOT_STORED = HOP_BY_HOP | FRAMING | {"set-cookie", "proxy-authentication-info"}
_OF_THE_BODY = frozenset({"content-encoding", "content-range", "content-md5", "content-digest", "etag"})
"""A 304 cannot change these, since they describe the stored bytes."""
_NAMES_A_CLIENT = re.compile(r"auth|key|token|secret|session|user|account|tenant|customer|client|sign|jwt")


class Credentials(NamedTuple):
    """Digests of what a request showed. Several people may be one user, such as all behind one router."""

    cookies: tuple[tuple[str, int], ...] = ()
    """The digest and the length of each."""
    keys: str = ""
    """One digest for all other headers that look as if they say who asks."""

    @classmethod
    def of(cls, request: Headers, response: Headers | None = None) -> "Credentials":
        """Cookies and logins do not count for a `response` that its origin marked for shared caches."""
        if response and cache_rules.is_marked_shared(response) and "set-cookie" not in response:
            request = {k: v for k, v in request.items() if k not in ("cookie", "authorization")}
        pairs = {pair.strip() for pair in request.get("cookie", "").split(";")} - {""}
        keys = [
            (name, request[name]) for name in cache_rules.credentials(request) if _NAMES_A_CLIENT.search(name)
        ]
        return cls(
            tuple(sorted((_digest(pair), len(pair)) for pair in pairs)), _digest(sorted(keys)) if keys else ""
        )

    @classmethod
    def from_json(cls, value: Any) -> "Credentials | None":
        return None if value is None else cls(tuple(map(tuple, value[0])), value[1])

    def live_on_in(self, later: "Credentials") -> bool:
        """Whether a later request comes from the same browser.

        Some of a browser's cookies change at each page. Those of two people agree only in short settings.
        """
        kept = sum(size for digest, size in self.cookies if (digest, size) in later.cookies)
        return self.keys == later.keys and (
            not self.cookies or 2 * kept > sum(size for _, size in self.cookies)
        )


@dataclass(frozen=True)
class Stored:
    status: int
    fields: Fields
    received: float
    varied: str
    """A digest of the values that the request had for the headers named in `Vary`."""
    codings: str = ""
    """The request's `Accept-Encoding`."""
    credentials: Credentials | None = None
    """Set for a copy that is one user's own."""
    sets_cookie: bool = False
    """Whether it came with a cookie. That is not stored."""
    large: str = ""
    """The name of its `LargeBody`, if it has one in place of `body`."""
    length: int | None = None
    body: bytes = b""

    @classmethod
    def of(cls, request: Headers, status: int, fields: Fields) -> "Stored":
        """As yet without its body."""
        headers, now = joined(fields), time.time()
        dated = {} if "date" in headers else {"date": formatdate(now, usegmt=True)}
        is_own = cache_rules.is_private(request, headers)
        return cls(
            status,
            edited(fields, _NOT_STORED | tokens(headers.get("connection", "")), dated),
            now,
            _varied(request, headers),
            request.get("accept-encoding", ""),
            Credentials.of(request, headers) if is_own else None,
            is_own and "set-cookie" in headers,
        )

    @cached_property
    def headers(self) -> dict[str, str]:
        return joined(self.fields)

    @property
    def coding(self) -> str:
        return self.headers.get("content-encoding", "").lower()

    @property
    def age(self) -> float:
        return cache_rules.age(self.headers, self.received, time.time())

    @property
    def conditions(self) -> dict[str, str]:
        """Request headers that ask the origin whether this is still current."""
        return conditions_for(self.headers)

    def matches(self, request: Headers, codings: frozenset[str] | None = None) -> bool:
        """Whether it is the variant for this request. How `Accept-Encoding` is worded does not matter."""
        return self.varied == _varied(request, self.headers) and self.may_be_given(request, codings)

    def may_be_given(self, request: Headers, codings: frozenset[str] | None = None) -> bool:
        """Whether the client can read it, and is allowed to."""
        if codings is None:
            offered = request.get("accept-encoding", "")
            codings = frozenset({self.coding}) if offered == self.codings else accepted(offered)
        is_readable = not self.coding or self.coding in codings
        is_theirs = self.credentials is None or self.credentials.live_on_in(self._shown_by(request))
        return is_readable and is_theirs

    def speaks_for(self, request: Headers) -> bool:
        """Whether the origin would have given the same, as far as the request's credentials go.

        A visitor who is logged in must not get the page of one who is not. Its pictures are the same.
        """
        if self.status == 200 and cache_rules.is_static(self.headers):
            return True
        if self.credentials is not None:
            return not self.sets_cookie and self.credentials == self._shown_by(request)
        shown = cache_rules.credentials(request)
        return not shown or (
            shown <= {"cookie", "authorization"} and cache_rules.is_marked_shared(self.headers)
        )

    def is_fresh(self, request: Headers, *, in_browser: bool = False) -> bool:
        """With `in_browser`, the client has this very copy, and may use it for as long as a browser could."""
        if in_browser and cache_rules.is_fresh(
            request, self.headers, self.received, time.time(), in_browser=True
        ):
            return True
        return self._needs_no_check(request) and cache_rules.is_fresh(
            request, self.headers, self.received, time.time()
        )

    def may_revalidate_later(self, request: Headers) -> bool:
        return self._needs_no_check(request) and cache_rules.may_revalidate_later(
            request, self.headers, self.received, time.time()
        )

    def may_stand_in(self, request: Headers, *, is_document: bool) -> bool:
        """Whether it may be used while its origin is away."""
        left = cache_rules.seconds_left(self.headers, self.received, time.time())
        is_allowed = self.status < 400 and left + cache_rules.outage_seconds(self.headers) > 0
        return is_allowed and cache_rules.accepts_stand_in(request, self.age, is_document=is_document)

    def confirmed(self, by: Headers) -> "Stored":
        """This response, with the headers of the 304 that confirmed it."""
        now, unwanted = time.time(), _NOT_STORED | _OF_THE_BODY | tokens(by.get("connection", ""))
        new = {"date": formatdate(now, usegmt=True)} | {k: v for k, v in by.items() if k not in unwanted}
        return replace(self, fields=edited(self.fields, {"age"}, new), received=now)

    def _shown_by(self, request: Headers) -> Credentials:
        return Credentials.of(request, None if self.sets_cookie else self.headers)

    def _needs_no_check(self, request: Headers) -> bool:
        """One user may be several people, so the origin is always asked about what is plainly personal."""
        if self.credentials is not None and not cache_rules.is_marked_shared(self.headers):
            is_personal = "private" in cache_rules.directives(self.headers) or "authorization" in request
            if is_personal or (self.sets_cookie and "cookie" not in request):
                return False
        return self.speaks_for(request)


def _varied(request: Headers, response: Headers) -> str:
    names = [name for name in cache_rules.varies_on(response) if name != "accept-encoding"]
    return _digest([(name, _normalised(name, request.get(name))) for name in names]) if names else ""


def _normalised(name: str, value: str | None) -> str | None:
    """Case and spaces mean nothing in the lists of `Accept` and its like. In other headers they may."""
    return "".join(value.lower().split()) if value and name.startswith("accept") else value


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:24]
