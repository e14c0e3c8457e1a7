"""Gives each request its `Decision`, and acts on the `/.pared/` addresses that users tap."""

from dataclasses import dataclass
from urllib.parse import urljoin

from extractors.dom.addresses import INLINE, ORIGINAL, PICTURE, SCRIPTS, split_part
from extractors.media.glyph_parts import glyphs_in
from extractors.video.addresses import TAPPED, is_copy_part
from pared.http import notices
from pared.http.connectivity import is_connectivity_check
from pared.http.resource_types import DOCUMENTS, ResourceType, type_of_request
from pared.pipeline.decider import Decider
from pared.portal.caller import LANGUAGE_HEADER
from pared.users.screens import Screens
from proxy_addons.flow import Flow


@dataclass
class Deciding:
    decider: Decider
    screens: Screens

    def http_connect(self, flow: Flow) -> None:
        sender = flow.sender
        flow.decision = self.decider.for_connect(
            sender.user, sender.preferences, flow.request.host, flow.sent_headers
        )

    async def requestheaders(self, flow: Flow) -> None:
        screen = await self.screens.of(flow.sender.user, flow.client.ip, flow.sent_headers)
        sender, request = flow.sender, flow.request
        await self.decider.open_pages.needs.restore(sender.user)
        flow.client.is_for_portal = sender.for_portal
        if sender.for_portal:
            request.headers[LANGUAGE_HEADER] = flow.language
        if sender.for_portal or is_connectivity_check(request.host, request.path):
            flow.decision = self.decider.untouched(sender.user)
            return
        part, path = split_part(request.path)
        if part == TAPPED or is_copy_part(part):
            part, path = "", request.path  # These keep their own addresses, so that no cache confuses them.
        url = f"{request.scheme}://{request.host_header or request.host}{path}"
        if part and not _is_a_tap(flow, part):
            flow.notify(notices.NOT_A_PART)
        elif part in (ORIGINAL, SCRIPTS):
            # The page must have its own address again, or its scripts and relative links would break.
            self.decider.open_pages.grant(sender.user, frozenset({url}), part)
            # The browser may still hold the page's recoded pictures.
            clearing = {"clear_site_data": '"cache"'} if part == ORIGINAL else {}
            flow.answer(302, b"", location=url, **clearing)
        else:
            flow.decision = self.decider.decide(
                sender.user, sender.preferences, request.method, url, flow.sent_headers, part, screen
            )
            if part:
                request.path = path
            if part.startswith(INLINE):
                request.headers["accept"] = flow.wanted.headers["accept"]

    def responseheaders(self, flow: Flow) -> None:
        """What was tapped stays so through redirects."""
        part, response = flow.decision.part, flow.response
        assert response
        if (
            part
            and not flow.delivery.answered
            and response.status_code // 100 == 3
            and "location" in response.headers
        ):
            target = response.headers["location"] = urljoin(flow.wanted.url, response.headers["location"])
            if part in (ORIGINAL, PICTURE, SCRIPTS):
                self.decider.open_pages.grant(flow.sender.user, frozenset({target.partition("#")[0]}), part)

    async def flow_ended(self, flow: Flow) -> None:
        if flow.wanted.type in DOCUMENTS:
            await self.decider.open_pages.delivered(flow.sender.user, flow.wanted.url)


def _is_a_tap(flow: Flow, part: str) -> bool:
    """A page's scripts must not get by such an address what its level refuses them."""
    kind = type_of_request(flow.sent_headers)
    is_picture = kind is ResourceType.PICTURE and (part == PICTURE or part.startswith(INLINE))
    return flow.request.method in ("GET", "HEAD") and (
        is_picture or bool(glyphs_in(part)) or kind in (*DOCUMENTS, ResourceType.UNKNOWN)
    )
