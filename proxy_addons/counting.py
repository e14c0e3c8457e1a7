"""Tells the monitor what each response was for and what it saved, and has uploads and held bodies paced."""

from dataclasses import dataclass, field

from cachetools import LRUCache

from extractors.dom.addresses import site_of
from monitor.governor import Governor, Side
from monitor.pacer import LIGHT
from pared.http.fields import stated_length
from pared.http.resource_types import ResourceType
from pared.http.traffic_kinds import Kind
from pared.pipeline.work import resolved_type
from proxy_addons.engine.hooks import BodyPiece
from proxy_addons.flow import Flow, plain_headers

_UPLOADING = "uploading"
_KINDS = {
    ResourceType.PAGE: "page",
    ResourceType.PICTURE: "picture",
    ResourceType.SCRIPT: "script",
    ResourceType.STYLE: "style",
    ResourceType.FONT: "font",
    ResourceType.MEDIA: "media",
}
_OF_FILES = {Kind.VIDEO: "media", Kind.DOWNLOADS: "other"}
"""Whatever the request took them for."""


@dataclass
class Counting:
    governor: Governor
    _served: LRUCache[int, bool] = field(default_factory=lambda: LRUCache(20_000))

    def requestheaders(self, flow: Flow) -> None:
        """The client's connection is paced for as long as a large body is coming."""
        if flow.request.stream or (stated_length(flow.sent_headers) or 0) > LIGHT:
            flow.metadata[_UPLOADING] = True
            flow.client.paced += 1

    def request(self, flow: Flow) -> None:
        if flow.metadata.pop(_UPLOADING, False):
            flow.client.paced -= 1

    def responseheaders(self, flow: Flow) -> None:
        flow.delivery.paced |= self._is_spent(flow)

    def response(self, flow: Flow) -> None:
        delivery = flow.delivery
        assert flow.response
        if flow.response.raw_content:
            delivery.sent = len(flow.response.raw_content)
            # What a throttled user gets from an origin was paced as it was read.
            is_throttled = delivery.from_cache and self.governor.throttled(flow.sender.user)
            delivery.paced = flow.decision.exempt or is_throttled or self._is_spent(flow)
            if delivery.from_cache and self.governor.policy.side is Side.ORIGIN:
                delivery.paced = False  # It takes nothing from the counted link.

    async def body_piece(self, piece: BodyPiece) -> None:
        await self.governor.pace(piece.flow.sender.user, piece.size, lambda: piece.flow.client.connected)

    def flow_ended(self, flow: Flow) -> None:
        self.request(flow)
        delivery, settings = flow.delivery, flow.wanted.settings
        if not flow.wanted.url or flow.response is None:
            return
        headers = plain_headers(flow.response.headers)
        kind = "other" if "location" in headers else _KINDS.get(resolved_type(flow.wanted, headers), "other")
        kind = _OF_FILES.get(delivery.kind, kind)
        kind, rank = "ad" if delivery.blocked_ad else kind, settings.ladder.rank(settings.level)
        original, crossed = self._sizes(flow)
        self.governor.record(flow.sender.user, kind, rank, original, crossed)
        if not delivery.answered:
            size = crossed + (delivery.uploaded or len(flow.request.raw_content or b""))
            site = site_of(flow.request.host) if self.governor.policy.keeps_sites else ""
            self.governor.attribute(flow.sender.user, delivery.kind, site, size)

    def _sizes(self, flow: Flow) -> tuple[int, int]:
        """What the body would have taken on the counted link without pared, and what it took."""
        delivery = flow.delivery
        original = delivery.original or delivery.sent
        if delivery.crossed is not None:
            return original, delivery.crossed
        if self.governor.policy.side is Side.CLIENT:
            return original, delivery.sent
        # On the web's side a body has been paid for before it is shrunk, so only the cache saves.
        browser_has_it = not flow.sent_headers.keys().isdisjoint(("if-none-match", "if-modified-since"))
        if delivery.answered or (delivery.from_cache and browser_has_it):
            return 0, 0
        is_saved = delivery.from_cache
        if flow.wanted.type is ResourceType.STYLE:
            # pared fetches stylesheets by itself, so the first use of one is no saving.
            is_saved &= hash(flow.wanted.url) in self._served
            self._served[hash(flow.wanted.url)] = True
        return original, 0 if is_saved else original

    def _is_spent(self, flow: Flow) -> bool:
        return self.governor.is_spent(flow.sender.user) and not flow.sender.for_portal
