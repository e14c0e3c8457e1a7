"""A browser's request, remembered so that pared can make it again, and the offers to do so."""

import secrets
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self
from urllib.parse import quote

from pared.pipeline.remote_files import RemoteFile
from pared.storage.ttl_store import SharedTtlStore

OFFER_SECONDS = 3600
LONGEST_URL = 8000
CREDENTIALS = ("cookie", "authorization")
_ABOUT_THE_BROWSER = ("user-agent", "accept", "accept-language")
_PRINTABLE = "".join(map(chr, range(33, 127)))


@dataclass(frozen=True, slots=True)
class Visit:
    url: str
    headers: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, url: str, sent: Mapping[str, str]) -> Self:
        """Keeps only the headers that decide what a site answers."""
        names = (*_ABOUT_THE_BROWSER, *CREDENTIALS, "referer")
        plain = quote(url.partition("#")[0], _PRINTABLE, errors="surrogateescape")
        return cls(plain, {name: sent[name] for name in names if name in sent})

    @property
    def credentials(self) -> dict[str, str]:
        return {name: self.headers[name] for name in CREDENTIALS if name in self.headers}

    def anonymous(self) -> Self:
        return replace(self, headers={n: self.headers[n] for n in _ABOUT_THE_BROWSER if n in self.headers})


@dataclass(frozen=True, slots=True)
class Order:
    """All that is needed to fetch a page or a file for a user. It is stored as JSON until that is done."""

    visit: Visit
    start: Visit | None = None
    """The request that was redirected here. It gives a new address when a signed one has expired."""
    width: int = 360
    density: float = 3

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        start = Visit(**stored["start"]) if stored["start"] else None
        return cls(Visit(**stored["visit"]), start, stored["width"], stored["density"])

    @property
    def visits(self) -> tuple[Visit, ...]:
        return (self.visit, self.start) if self.start else (self.visit,)


@dataclass(frozen=True, slots=True)
class Offer:
    """What a browser may have fetched later, once its user agrees on the portal."""

    user: str
    order: Order
    file: RemoteFile | None = None
    """Set for a download, and not for a page."""


@dataclass
class Offers:
    """Offers stay in memory. A site's cookies and the portal's never come in one request, so an offer is
    made on the site's origin and taken on the portal's, by a key that only that browser was shown.
    """

    ttl_store: SharedTtlStore

    def make(self, offer: Offer, key: str = "") -> str:
        key = key or secrets.token_hex(16)
        self.ttl_store.put([("later-offer", key)], offer, OFFER_SECONDS)
        return key

    def find(self, key: str, user: str) -> Offer | None:
        offer: Offer | None = self.ttl_store.get("later-offer", key)
        return offer if offer and offer.user == user else None
