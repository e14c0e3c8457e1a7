"""Refuses what the data plan, an allowance or the operator's schedule does not let cross, and says why.

A transfer that is under way is asked again at each piece, so none outlasts its limit.
"""

from dataclasses import dataclass
from functools import partial

from monitor.policy import Side
from pared.http.fields import stated_length
from pared.http.traffic_kinds import Kind, kind_of_response
from pared.pipeline.work import resolved_type
from pared.portal.admittance import Admittance, Refusal
from proxy_addons.flow import Flow, plain_headers
from proxy_addons.tunnel_use import TunnelUse, VideoClocks

RETRY_SECONDS = 3600


@dataclass
class Rationing:
    admittance: Admittance
    video_clocks: VideoClocks

    def http_connect(self, flow: Flow) -> None:
        """HTTPS that pared reads is let in, since only a request can be answered with a page."""
        tunnel = self._begin(flow)
        if flow.sender.for_portal or (refusal := tunnel.refusal()) is None:
            return
        flow.client.tries_origin_first = False
        if not flow.delivery.intercept:
            _refuse(flow, refusal)

    def requestheaders(self, flow: Flow) -> None:
        if flow.sender.for_portal:
            return
        if "upgrade" in flow.sent_headers:
            self._begin(flow)
        length = stated_length(flow.sent_headers) if flow.request.method != "GET" else 0
        self._judge(flow, self._kind_of_request(flow), length)

    def stops(self, flow: Flow) -> bool:
        """Whether a GET will be refused before its origin is asked. The cache may still answer it."""
        return self.admittance.of_body(flow.sender.user, self._kind_of_request(flow), 0) is not None

    def responseheaders(self, flow: Flow) -> None:
        delivery = flow.delivery
        assert flow.response
        if flow.sender.for_portal or delivery.answered:
            return
        headers = plain_headers(flow.response.headers)
        server = self.admittance.kind_of_server(flow.request.host, flow.sent_headers)
        delivery.kind = kind_of_response(
            server, flow.wanted.url, resolved_type(flow.wanted, headers), headers
        )
        is_free = delivery.from_cache and self.admittance.governor.policy.side is Side.ORIGIN
        is_empty = flow.request.method == "HEAD" or flow.response.status_code in (101, 204, 304)
        has_crossed = delivery.crossed is not None or (delivery.linked and not delivery.streams_from_addon)
        if is_free and delivery.streams_from_addon:
            # It may be following another's fetch, and have to go on with that itself.
            may_cross = partial(self.admittance.may_go_on, flow.sender.user, delivery.kind, True)
            delivery.may_go_on = lambda _: not delivery.crossed or may_cross(delivery.crossed)
        elif is_free or is_empty or has_crossed:
            delivery.may_go_on = None
        else:
            # A refusal of a POST's answer would hide that it has been carried out.
            self._judge(flow, delivery.kind, stated_length(headers), refuses=flow.request.method == "GET")

    def _kind_of_request(self, flow: Flow) -> Kind:
        kind = self.admittance.kind_of_server(flow.request.host, flow.sent_headers)
        # Only a response can show that a browser is visiting such a server's own pages.
        return Kind.OTHER if flow.wanted.type == "document" or kind is Kind.VIDEO else kind

    def _begin(self, flow: Flow) -> TunnelUse:
        kind = self.admittance.kind_of_server(flow.request.host, flow.sent_headers)
        tunnel = TunnelUse(self.admittance, self.video_clocks, flow.wanted, flow.request.host, kind)
        flow.client.tunnel = tunnel
        return tunnel

    def _judge(self, flow: Flow, kind: Kind, length: int | None, *, refuses: bool = True) -> None:
        user = flow.sender.user
        if refuses and (refusal := self.admittance.of_body(user, kind, length or 0)):
            _refuse(flow, refusal)
        elif self.admittance.has_limits(user):
            flow.delivery.may_go_on = partial(self.admittance.may_go_on, user, kind, length is not None)


def _refuse(flow: Flow, refusal: Refusal) -> None:
    flow.notify(*refusal)
    assert flow.response
    flow.response.headers["retry-after"] = str(RETRY_SECONDS)
    flow.delivery.hold = flow.delivery.streams_from_addon = False
