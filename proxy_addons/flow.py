"""One request on its way through the addons. It has three parts, which `chain` fills in this order."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from mitmproxy import http
from mitmproxy.net.http.url import hostport

from extractors.settings import Settings
from pared.http.fields import Fields, decoded, encoded, joined
from pared.http.notices import Notice
from pared.http.resource_types import ResourceType
from pared.http.traffic_kinds import Kind
from pared.pipeline.budget import Reservation
from pared.pipeline.decider import Decision
from pared.pipeline.messages import Request
from pared.users.preferences import Preferences
from pared_i18n.languages import Language
from proxy_addons.engine.client import ClientConnection

NO_PREFERENCES = Preferences()
UNDECIDED = Decision(Request("", Settings(), ResourceType.UNKNOWN))


@dataclass(slots=True)
class Sender:
    """Who sent the request, and how."""

    direct: bool
    """Whether it was sent to the proxy's port as to a web server."""
    user: str = ""
    for_portal: bool = False
    stored_preferences: Preferences = NO_PREFERENCES
    preferences: Preferences = NO_PREFERENCES
    """The stored ones, with what the request's own header changes."""
    fault: str = ""
    """What was wrong with that header."""
    other_browser: bool = False
    """Whether another browser at its address has consented to reading HTTPS, and this one has not."""


@dataclass(slots=True)
class Delivery:
    """Where the response came from, how it travels, and what it saved."""

    answered: bool = False
    """Whether it is pared's own."""
    from_cache: bool = False
    blocked_ad: bool = False
    intercept: bool = False
    """For a CONNECT: whether to read what follows."""
    hold: bool = False
    """Whether the body is wanted whole; otherwise it streams."""
    reservation: Reservation | None = None
    may_be_cut: bool = False
    """Whether nothing shows that the origin's body is whole."""
    paced: bool = False
    """Whether the body is slowed under the cap, since no level could make it smaller."""
    original: int = 0
    sent: int = 0
    applied: dict[str, str] = field(default_factory=dict)
    """What `Pared-Applied` says."""
    linked: bool = False
    """Whether it is fetched by way of a pair's link."""
    streams_from_addon: bool = False
    """Whether an addon supplies the body, piece by piece: from that link, or from the cache."""
    is_cached: bool = False
    """Whether the cache is to be told of the origin's answer, or failure, before any other addon."""
    has_stand_in: bool = False
    """Whether a stored copy can be shown if the origin is away, so that it is not waited for as long."""
    record: Callable[[bytes], None] | None = None
    """Takes each piece of the origin's body as it arrives."""
    crossed: int | None = None
    """The bytes that a whole body took on that link."""
    map_title: str = ""
    kind: Kind = Kind.OTHER
    uploaded: int = 0
    may_go_on: Callable[[int], bool] | None = None
    """If limits apply: whether a streamed body may go on after so many bytes."""

    def may_hold(self, size: int) -> bool:
        return self.reservation is not None and self.reservation.grow_to(size)


class Flow(http.HTTPFlow):
    client: ClientConnection
    sender: Sender
    decision: Decision = UNDECIDED
    delivery: Delivery
    is_abandoned = False

    @cached_property
    def sent_headers(self) -> dict[str, str]:
        """The request's headers as the client sent them, though addons change those that go on."""
        return plain_headers(self.request.headers)

    @property
    def wanted(self) -> Request:
        return self.decision.request

    @property
    def language(self) -> Language:
        return self.sender.preferences.language.for_browser(self.sent_headers.get("accept-language", ""))

    @property
    def authority(self) -> str:
        """The host and port that the request goes to, as a URL has them."""
        request = self.request
        host = f"[{request.host}]" if ":" in request.host else request.host.encode("idna").decode()
        return hostport(request.scheme, host, request.port)

    def answer(self, status: int, body: bytes = b"", **headers: str) -> None:
        """Reply in the origin's place."""
        fields = {name.replace("_", "-"): value for name, value in headers.items()}
        self.response = http.Response.make(status, body, {"cache-control": "no-store"} | fields)
        self.delivery.answered, self.delivery.paced = True, False

    def notify(self, notice: Notice, detail: str = "", link: tuple[str, str] | None = None) -> None:
        self.answer(
            notice.status, notice.page(detail, link, self.language), content_type="text/html; charset=utf-8"
        )


def fields_of(headers: http.Headers) -> Fields:
    return decoded(headers.fields)


def headers_of(fields: Fields) -> http.Headers:
    return http.Headers(encoded(fields))


def plain_headers(headers: http.Headers) -> dict[str, str]:
    """mitmproxy's own look-up scans every field."""
    return joined(fields_of(headers))


def drop_headers(headers: http.Headers, names: frozenset[str]) -> None:
    headers.fields = tuple(each for each in headers.fields if each[0].decode("latin-1").lower() not in names)
