"""Stops ads, the parts of a page that its level forbids, and the fonts that it does without."""

from dataclasses import dataclass

from extractors.document import short_key
from extractors.dom.addresses import ORIGINAL, host_of, part_url
from extractors.filters.ads.blocker import Blocker
from extractors.filters.ads.stand_ins import as_script, stand_in_for
from pared.http import notices
from pared.http.resource_types import FORBIDDEN_BY, ResourceType, is_loaded_by_page
from pared.pipeline.decider import Decision
from pared.pipeline.work import resolved_type
from pared.storage.ttl_store import SharedTtlStore
from pared_i18n.messages import Message
from proxy_addons.flow import Flow, plain_headers

ALLOWED_SECONDS = 60
_MAYBE_SCRIPT = (ResourceType.SCRIPT, ResourceType.UNKNOWN)


@dataclass
class Blocking:
    blocker: Blocker
    ttl_store: SharedTtlStore

    def http_connect(self, flow: Flow) -> None:
        """Refusing here spares the client a handshake."""
        flow.delivery.blocked_ad, is_refused = self.judge_host(flow.request.host, flow.decision)
        if is_refused:
            flow.answer(403)

    def judge_host(self, host: str, decision: Decision) -> tuple[bool, bool]:
        """Whether a host serves only ads to the user's latest page, and whether it is refused outright.

        The user may be following a link, so a host is refused only if it would be as a page.
        """
        user, page = decision.request.user, decision.page
        if "ads" not in decision.request.settings.filters or (page and "ads" not in page.settings.filters):
            return False, False
        if self.blocker.allows_page(f"https://{host}/"):
            # If its HTTPS is tunnelled, this is the only sign that the user is on an allowed site.
            self.ttl_store.put([("on-allowed-site", user)], True, ALLOWED_SECONDS)
        is_ad = self.blocker.blocks_host(host, host_of(page.url) if page else "")
        return is_ad, is_ad and self.blocker.blocks_host(host) and not self.ttl_store.get(
            "on-allowed-site", user
        )

    def requestheaders(self, flow: Flow) -> None:
        self._judge(flow, flow.wanted.type)

    def responseheaders(self, flow: Flow) -> None:
        """A request of unknown type is judged again when its response tells the type."""
        assert flow.response
        if flow.wanted.type is ResourceType.UNKNOWN and not flow.delivery.answered:
            kind = resolved_type(flow.wanted, plain_headers(flow.response.headers))
            if kind not in (ResourceType.UNKNOWN, ResourceType.PICTURE):
                self._judge(flow, kind)

    def _judge(self, flow: Flow, kind: ResourceType) -> None:
        filters = flow.wanted.settings.filters
        # A browser whose prefetch fails asks again if the user comes to need it.
        is_guess = "ads" in filters and "prefetch" in flow.sent_headers.get("sec-purpose", "")
        is_ad = flow.delivery.blocked_ad = "ads" in filters and self._is_ad(flow, kind)
        if is_ad and kind is ResourceType.PAGE:
            flow.notify(
                notices.AD_HOST, link=(part_url(flow.wanted.url, ORIGINAL), Message("Open it all the same"))
            )
        elif is_ad and kind in _MAYBE_SCRIPT and (stand_in := stand_in_for(flow.wanted.url)):
            code = as_script(stand_in).encode()
            flow.answer(200, code, content_type="text/javascript", access_control_allow_origin="*")
            flow.delivery.applied["blocked"] = "ad"
        elif _is_spared_font(flow, kind):
            flow.answer(403)
            flow.delivery.applied["blocked"] = "font"
        elif is_ad or is_guess or FORBIDDEN_BY.get(kind) in filters:
            flow.answer(403)
            flow.delivery.applied["blocked"] = "ad" if is_ad else kind.value

    def _is_ad(self, flow: Flow, kind: ResourceType) -> bool:
        url, page = _clean(flow.wanted.url), flow.decision.page
        if kind is ResourceType.PAGE:
            return self.blocker.blocks_host(host_of(url)) and not self.blocker.allows_page(url)
        if kind is ResourceType.UNKNOWN and url.partition("?")[0].endswith(".js"):
            kind = ResourceType.SCRIPT
        return self.blocker.blocks(
            url, _clean(page.url if page else flow.sent_headers.get("referer", "")), kind
        )


def _is_spared_font(flow: Flow, kind: ResourceType) -> bool:
    page, request = flow.decision.page, flow.wanted
    if not (page and page.spared) or flow.decision.part or short_key(request.url) not in page.spared:
        return False
    return kind is ResourceType.FONT or (
        kind is ResourceType.UNKNOWN
        and is_loaded_by_page(ResourceType.FONT, request.headers, request.url, scripted=True)
    )


def _clean(url: str) -> str:
    return url.encode(errors="replace").decode()
