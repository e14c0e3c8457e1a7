"""Tells users once a day that their allowance is spent, since otherwise the web would just seem broken."""

from dataclasses import dataclass

from monitor.governor import Governor
from pared.http import notices
from pared.http.resource_types import ResourceType
from pared.storage.ttl_store import SharedTtlStore
from pared_i18n.messages import Message
from proxy_addons.flow import Flow

DAY_SECONDS = 86_400


@dataclass
class SpentAllowance:
    governor: Governor
    ttl_store: SharedTtlStore

    def requestheaders(self, flow: Flow) -> None:
        """Only a browser's own navigation is held up, and none that is a tap or a step of logging in."""
        ledger = self.governor.ledger
        if (
            flow.wanted.type is not ResourceType.PAGE
            or not flow.decision.reason
            or flow.decision.part
            or flow.request.method != "GET"
        ):
            return
        navigates = "upgrade-insecure-requests" in flow.sent_headers or flow.wanted.settings.old
        told = ("told-spent", flow.sender.user, str(ledger.today))
        if (
            navigates
            and ledger.share_used(flow.sender.user, self.governor.policy)[0] >= 1
            and not self.ttl_store.get(*told)
        ):
            self.ttl_store.put([told], True, DAY_SECONDS)
            flow.notify(
                notices.ALLOWANCE_SPENT, flow.decision.reason, (flow.wanted.url, Message("Go on to the page"))
            )
