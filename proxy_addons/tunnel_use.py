"""What a tunnel is for: it is counted as that kind, ended when that may no longer cross, and slowed if video.

An adaptive player measures its downloads and picks a rendition to fit, so a slow tunnel gets a small one.
"""

import time

from cachetools import TTLCache

from extractors.dom.addresses import site_of
from extractors.settings import Quality
from monitor.pacer import SPENT_BPS
from monitor.rationing import Access
from monitor.segments import SegmentRhythm
from pared.http.traffic_kinds import Kind
from pared.pipeline.messages import Request
from pared.portal.admittance import Admittance, Refusal

VIDEO_BPS = {Quality.LOW: 400_000, Quality.MEDIUM: 700_000, Quality.HIGH: 1_500_000}
BURST_SECONDS = 0.3
"""What may pass at once. With more, a player would take its first segment's speed for the link's."""
PIECES_A_SECOND = 10


class VideoClocks:
    """When each user's slowed tunnels may go on. They share one rate, so more connections gain nothing."""

    def __init__(self) -> None:
        self._free_at: TTLCache[str, float] = TTLCache(10_000, 600)

    def wait(self, user: str, seconds: float, now: float) -> float:
        free_at = self._free_at[user] = max(self._free_at.get(user, 0), now - BURST_SECONDS) + seconds
        return max(0, free_at - now)


class TunnelUse:
    def __init__(
        self, admittance: Admittance, clocks: VideoClocks, request: Request, host: str, kind: Kind
    ) -> None:
        self._admittance, self._governor, self._clocks = admittance, admittance.governor, clocks
        self._user, self._host, self._kind = request.user, host, kind
        self._rhythm = SegmentRhythm() if kind is Kind.OTHER else None
        filters = request.settings.filters
        quality = Quality.LOW if "media" in filters else request.settings.quality
        self._video_bps = VIDEO_BPS[quality] if "pictures" in filters else None

    def refusal(self) -> Refusal | None:
        return self._admittance.of_tunnel(self._user, self._kind)

    def may_go_on(self) -> bool:
        return self.refusal() is None

    def piece(self) -> int | None:
        """The most bytes to read at once, if the tunnel is slowed."""
        return (rate := self._rate()) and rate // 8 // PIECES_A_SECOND

    def wait(self, size: int, *, from_server: bool) -> float:
        """Seconds to hold back bytes that have just been read."""
        now = time.monotonic()
        if from_server and self._rhythm and self._rhythm.is_shown_by(size, now):
            self._kind, self._rhythm = Kind.VIDEO, None
        if (rate := self._rate()) is None or not (from_server or rate == SPENT_BPS):
            return 0
        return self._clocks.wait(self._user, size * 8 / rate, now)

    def crossed(self, size: int) -> None:
        self._governor.attribute(self._user, self._kind, site_of(self._host), size)
        self._governor.ledger.add_response(self._user, "tunnel", size, size, count=0)

    def _rate(self) -> int | None:
        if self._governor.access(self._user) is not Access.ALL:
            return SPENT_BPS
        return self._video_bps if self._kind is Kind.VIDEO and not self._governor.is_unbilled else None
