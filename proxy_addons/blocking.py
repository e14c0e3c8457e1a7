"""Stops ads, and the parts of a page that its level forbids."""

from dataclasses import dataclass

from extractors.addresses import ORIGINAL, host_of, part_url
from extractors.ads.blocker import Blocker
from pipeline.bodies import content_type
from pipeline.uses import FORBIDDEN_BY, Use, use_of_type
from portal import notices
from proxy_addons.exchange import Exchange, Flow


@dataclass
class Blocking:
    blocker: Blocker

    def http_connect(self, flow: Flow) -> None:
        """Refusing here spares the client a handshake."""
        exchange = flow.exchange
        page = exchange.visit
        if "ads" not in exchange.settings.filters or (page and "ads" not in page.settings.filters):
            return
        if self.blocker.blocks_host(flow.request.host, host_of(page.url) if page else ""):
            flow.answer(403)

    def requestheaders(self, flow: Flow) -> None:
        exchange = flow.exchange
        if "ads" in exchange.settings.filters and self._is_ad(exchange):
            exchange.blocked_ad = True
            if exchange.use is Use.PAGE:
                flow.notify(notices.AD_HOST, link=(part_url(exchange.url, ORIGINAL), "Open it all the same"))
            else:
                _refuse(flow)
        elif FORBIDDEN_BY.get(exchange.use) in exchange.settings.filters or _is_guess(exchange):
            _refuse(flow)

    def responseheaders(self, flow: Flow) -> None:
        """Over plain HTTP, only the response tells that a page asked for a script, a font or a video."""
        exchange = flow.exchange
        assert flow.response
        if exchange.use is not Use.UNKNOWN or "referer" not in exchange.headers or exchange.answered:
            return
        use = use_of_type(content_type(flow.response.headers.get("content-type", ""))[0])
        if use is not Use.PICTURE and flow.request.method == "GET":
            exchange.use = use
            self.requestheaders(flow)

    def _is_ad(self, exchange: Exchange) -> bool:
        if exchange.use is Use.PAGE:
            return self.blocker.blocks_host(host_of(exchange.url))
        page = exchange.visit.url if exchange.visit else exchange.headers.get("referer", "")
        is_script = exchange.use is Use.UNKNOWN and exchange.url.partition("?")[0].endswith(".js")
        return self.blocker.blocks(
            _clean(exchange.url), _clean(page), Use.SCRIPT if is_script else exchange.use
        )


def _is_guess(exchange: Exchange) -> bool:
    """A browser whose prefetch fails asks again if the user comes to need it."""
    return "ads" in exchange.settings.filters and "prefetch" in exchange.headers.get("sec-purpose", "")


def _refuse(flow: Flow) -> None:
    flow.answer(403)
    flow.exchange.applied["blocked"] = "ad" if flow.exchange.blocked_ad else flow.exchange.use.value


def _clean(url: str) -> str:
    return url.encode(errors="replace").decode()
