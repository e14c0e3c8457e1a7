"""Tells the monitor what each response saved, and paces a held one that load was not allowed to shrink."""

import asyncio
from dataclasses import dataclass

from monitor.governor import Governor
from pipeline.uses import Use
from proxy_addons.exchange import Flow

_KINDS = {
    Use.PAGE: "page",
    Use.PICTURE: "picture",
    Use.SCRIPT: "script",
    Use.STYLE: "style",
    Use.FONT: "font",
    Use.MEDIA: "media",
}


@dataclass
class Counting:
    governor: Governor

    async def response(self, flow: Flow) -> None:
        exchange = flow.exchange
        assert flow.response
        if not flow.response.raw_content:
            return
        exchange.sent = len(flow.response.raw_content)
        if exchange.exempt and (seconds := self.governor.pause(exchange.user, exchange.sent)):
            await asyncio.sleep(seconds)

    def flow_ended(self, flow: Flow) -> None:
        exchange, settings = flow.exchange, flow.exchange.settings
        if not exchange.url or flow.response is None:
            return
        redirected = "location" in flow.response.headers
        kind = "ad" if exchange.blocked_ad else "other" if redirected else _KINDS.get(exchange.use, "other")
        rank = settings.ladder.rank(settings.level)
        self.governor.record(exchange.user, kind, rank, exchange.original or exchange.sent, exchange.sent)
