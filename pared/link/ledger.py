"""The far end's record of what one near end holds. It lives in memory only.

The near end keeps more than is recorded here. Where it has lost a body all the same, it asks for it whole.
"""

import time
from collections import deque

from cachetools import LRUCache

from extractors.dom.addresses import host_of, site_of
from pared.link.protocol import MOST_BASES, Keeping, Scope
from pared.pipeline.messages import Request
from pared.pipeline.variants import variant_of

BYTES = 32_000_000
LARGEST_BASE = 4_000_000
SMALLEST_DELTA = 400
"""Naming bases costs more than a smaller body would gain."""
LIKE_BYTES, LIKE_TIMES = 100_000, 3
"""Bases that are only of the same kind may add up to this, or to so many times the body. Each costs CPU."""
_ENTRY = 500


class Ledger:
    def __init__(self) -> None:
        self._bodies: LRUCache[str, bytes] = LRUCache(BYTES, getsizeof=lambda data: len(data) + _ENTRY)
        self._named: LRUCache[tuple[str, ...], bool] = LRUCache(50_000)
        """Who may be told a body by its digest: everyone, those who ask one address, or a user on a site."""
        self._recent: LRUCache[tuple[str, str, str], deque[tuple[str, str]]] = LRUCache(2000)
        """By owner, site and kind: the digests and addresses of bodies that may be bases."""
        self._fresh: LRUCache[tuple[str, str, str], float] = LRUCache(50_000)
        self.sites: LRUCache[str, bool] = LRUCache(5000)
        """Those of which a page has crossed."""

    def body(self, digest: str) -> bytes | None:
        return self._bodies.get(digest)

    def may_name(self, request: Request, digest: str) -> bool:
        keys = (digest,), (digest, request.url), (digest, request.user, site_in(request.url))
        return digest in self._bodies and any(key in self._named for key in keys)

    def bases_for(self, request: Request, kind: str, size: int) -> list[tuple[str, bytes]]:
        """Like bodies of the same site that are public or this user's own, the likeliest last."""
        site = site_in(request.url)
        recent = [each for owner in (request.user, "") for each in self._recent.get((owner, site, kind), ())]
        path = request.url.partition("?")[0]
        recent.sort(key=lambda each: (each[1] != request.url, each[1].partition("?")[0] != path))
        bases: dict[str, bytes] = {}
        room = min(max(LIKE_BYTES, LIKE_TIMES * size), LARGEST_BASE)
        for digest, url in recent if size >= SMALLEST_DELTA else ():
            data = self._bodies.get(digest)
            is_earlier_version = not bases and (url == request.url or kind == "text/html")
            if (
                data
                and len(data) <= (LARGEST_BASE if is_earlier_version else room)
                and len(bases) < MOST_BASES
            ):
                bases[digest], room = data, room - len(data)
        return list(reversed(bases.items()))

    def record(self, request: Request, keeping: Keeping, digest: str, data: bytes, kind: str | None) -> None:
        """`kind` groups the bodies that may be bases for each other. It is None for one that cannot be."""
        site, owner = site_in(request.url), "" if keeping.scope is Scope.PUBLIC else request.user
        if keeping.seconds:
            self._fresh[owner, request.url, variant_of(request)] = time.monotonic() + keeping.seconds
        if len(data) > BYTES // 4:
            return
        self._bodies[digest] = data
        self._named[(digest, owner, site) if owner else (digest,)] = True
        if keeping.scope is Scope.STATIC:
            self._named[digest, request.url] = True
        if kind is not None and len(data) >= SMALLEST_DELTA:
            recent = self._recent.setdefault((owner, site, kind), deque(maxlen=40))
            if (digest, request.url) not in recent:
                recent.appendleft((digest, request.url))

    def is_fresh(self, request: Request) -> bool:
        """Whether the near end can answer this request by itself."""
        variant, now = variant_of(request), time.monotonic()
        return any(self._fresh.get((owner, request.url, variant), 0) > now for owner in ("", request.user))


def site_in(url: str) -> str:
    return site_of(host_of(url))
