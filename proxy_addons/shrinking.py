"""Hands the origin's response to the pipeline, and swaps the result in."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from mitmproxy import http

from extractors.settings import Settings, View
from pared.http.fields import stated_length
from pared.pipeline.core import Pipeline
from pared.pipeline.decider import Decider
from pared.pipeline.messages import Response
from pared.pipeline.work import work_for
from proxy_addons.flow import Flow, fields_of, headers_of, plain_headers


@dataclass
class Shrinking:
    pipeline: Pipeline
    decider: Decider

    def responseheaders(self, flow: Flow) -> None:
        delivery, wanted, response = flow.delivery, flow.wanted, flow.response
        assert response
        if delivery.answered or flow.sender.for_portal:
            return
        headers = plain_headers(response.headers)
        has_work = work_for(wanted, response.status_code, headers) is not None
        delivery.hold = has_work and delivery.may_hold(stated_length(headers) or 0)
        delivery.paced = not delivery.hold and is_paced(flow, headers)
        self.decider.opened(flow.decision, flow.sender.stored_preferences, headers)

    async def response(self, flow: Flow) -> None:
        delivery, response = flow.delivery, flow.response
        assert response
        if response.raw_content is None or delivery.answered:
            return
        delivery.original = len(response.raw_content)
        if not delivery.hold:
            return
        original = Response(response.status_code, fields_of(response.headers), response.raw_content)
        made = await self.pipeline.shrink(flow.wanted, original)
        if made.original_size is not None:
            if made.status != original.status:
                flow.response = response = http.Response.make(made.status)
            response.headers, response.raw_content = headers_of(made.fields), made.body
        note_result(flow, self.decider, made)


def is_paced(flow: Flow, response: Mapping[str, str]) -> bool:
    """What streams only because its level is `off` is not paced, since load can raise that level."""
    assert flow.response
    if flow.decision.exempt or flow.wanted.settings.filters:
        return True
    return work_for(replace(flow.wanted, settings=Settings()), flow.response.status_code, response) is None


def note_result(flow: Flow, decider: Decider, made: Response) -> None:
    """Notes what a page's parts will need, and what `Pared-Applied` is to say."""
    delivery = flow.delivery
    if made.page:
        flow.decision = decider.rewritten(flow.decision, flow.sender.stored_preferences, made.page)
    if made.original_size is None:
        return
    delivery.applied["level"] = flow.wanted.settings.level.value
    if made.page:
        view, delivery.map_title = made.page.settings.view, made.page.mapped
        delivery.applied |= {"view": "" if view is View.PAGE else view.value, "reason": flow.decision.reason}
