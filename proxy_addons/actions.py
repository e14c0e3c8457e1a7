"""Takes the `pared-action` parameter out of a request, and notes it for the addons that act on it."""

from extractors.dom.actions import split_action
from pared.services.later.visits import Order, Visit
from proxy_addons.flow import Flow, plain_headers

_ACTION = "action"


class ReadAction:
    def requestheaders(self, flow: Flow) -> None:
        if flow.sender.for_portal:
            return
        action, path = split_action(flow.request.path)
        if action:
            flow.metadata[_ACTION], flow.request.path = action, path
        had_action, referer = split_action(flow.sent_headers.get("referer", ""))
        if had_action:
            set_referer(flow, referer)


def action_of(flow: Flow) -> str:
    action: str = flow.metadata.get(_ACTION, "")
    return action


def set_referer(flow: Flow, referer: str) -> None:
    flow.request.headers["referer"] = flow.sent_headers["referer"] = referer


def order_of(flow: Flow, start: Visit | None = None) -> Order:
    """What it takes to make this request again later."""
    visit, settings = Visit.of(flow.wanted.url, plain_headers(flow.request.headers)), flow.wanted.settings
    return Order(visit, start, settings.width, settings.density)
