"""Lets through the media that a user has tapped, and offers and serves smaller copies of files."""

from dataclasses import dataclass, replace

from extractors.dom.addresses import split_part
from extractors.video.addresses import TAPPED, CopyAddress
from pared.http.resource_types import DOCUMENTS, ResourceType, type_of_media
from pared.pipeline.messages import Response
from pared.pipeline.video.pages import offer_for
from pared.pipeline.video.where import Recoding
from pared.storage.ttl_store import SharedTtlStore
from pared.users.open_pages import origin_of
from proxy_addons.engine.hooks import Piece
from proxy_addons.flow import Flow, fields_of, headers_of
from proxy_addons.linking import Linking

TAPPED_SECONDS = 6 * 3600
"""A player goes on asking for ranges for as long as its film lasts."""
_MAY_BE_MEDIA = (ResourceType.MEDIA, ResourceType.UNKNOWN)


@dataclass
class TappedMedia:
    """From `no-media` up, media requests are refused. This lifts that for what the user has asked to play.

    That is a file which they opened by itself, and the media of a site on which they tapped a player.
    """

    ttl_store: SharedTtlStore

    def requestheaders(self, flow: Flow) -> None:
        wanted = flow.wanted
        if split_part(flow.request.path)[0] == TAPPED and not flow.sender.for_portal:
            self._note(flow, origin_of(wanted.url))
            flow.answer(204)
        elif wanted.type in _MAY_BE_MEDIA and "media" in wanted.settings.filters and self._was_tapped(flow):
            settings = replace(wanted.settings, switched_off=wanted.settings.switched_off | {"media"})
            flow.decision = replace(flow.decision, request=replace(wanted, settings=settings))

    def responseheaders(self, flow: Flow) -> None:
        assert flow.response
        if flow.wanted.type in DOCUMENTS:
            is_file = (
                type_of_media(flow.response.headers.get("content-type", "").lower()) is ResourceType.MEDIA
            )
            if is_file or CopyAddress.parse(flow.wanted.url):
                self._note(flow, _file_of(flow.wanted.url))

    def _note(self, flow: Flow, what: str) -> None:
        self.ttl_store.put([("tapped", flow.sender.user, what)], True, TAPPED_SECONDS)

    def _was_tapped(self, flow: Flow) -> bool:
        """A file that is shown by itself is the referrer of the segments that it names."""
        page, referer = flow.decision.page, flow.sent_headers.get("referer", "")
        site = origin_of(referer or (page.url if page else flow.wanted.url))
        names = (_file_of(flow.wanted.url), referer, site)
        return any(self.ttl_store.get("tapped", flow.sender.user, name) for name in names)


@dataclass
class Offering:
    """Shows the offer in place of a tapped file. In a pair, the far end does that."""

    recoding: Recoding

    def responseheaders(self, flow: Flow) -> None:
        assert flow.response
        if (
            flow.wanted.type is ResourceType.PAGE
            and not flow.delivery.answered
            and self.recoding.serves(flow.wanted)
        ):
            answer = Response(flow.response.status_code, fields_of(flow.response.headers))
            if offer := offer_for(flow.wanted, answer):
                flow.answer(offer.status, offer.body)
                flow.response.headers = headers_of(offer.fields)


class SmallerCopies(Linking):
    """Has the addresses of copies answered by the `Fetcher`, as a near end has all addresses."""

    def requestheaders(self, flow: Flow) -> None:
        flow.delivery.linked = not flow.sender.for_portal and CopyAddress.parse(flow.wanted.url) is not None

    def responseheaders(self, flow: Flow) -> None:
        if flow.delivery.linked:
            super().responseheaders(flow)

    async def next_piece(self, piece: Piece) -> None:
        if piece.flow.delivery.linked:
            await super().next_piece(piece)


def _file_of(url: str) -> str:
    address = CopyAddress.parse(url)
    return address.source if address else url
