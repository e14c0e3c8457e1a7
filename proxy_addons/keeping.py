"""Hands pages to "Keep for later": one that its user tapped that for, and one that an outage kept away.

Nobody has agreed to the second, so it is fetched without cookies unless its user follows the link on the
error page, and is forgotten if the page opens meanwhile.
"""

import re
import time
from contextlib import suppress
from dataclasses import dataclass, replace

from sqlalchemy.exc import SQLAlchemyError

from pared.http import notices
from pared.http.resource_types import ResourceType
from pared.pipeline.remote_files import holds_secret
from pared.portal.caller import HOST, LOGIN
from pared.portal.components import Components
from pared.portal.download_question import is_navigation
from pared.services.later import store
from pared.services.later.fetching import explain, is_outage
from pared.services.later.proofs import KEEP, outage_ticket
from pared.services.later.runner import FIRST_DELAY, LINK_RETURNED
from pared.services.later.visits import Offer, Offers
from pared_i18n.messages import Message, joined
from proxy_addons.actions import action_of, order_of
from proxy_addons.flow import Flow

_IN_OUTAGE = ("later-outage",)
_ACTS = re.compile(
    r"(?:^|[/.?&=_-])(?:log-?(?:[io]n|out|off)|sign[-_]?(?:in|out)|checkout|payments?|oauth2?|sso|saml2?"
    r"|auth(?:orize)?|callback|unsubscribe|confirm|verify|activate|reset|delete|magic)(?:[/.;?&=]|$)",
    re.IGNORECASE,
)


def may_fetch_unasked(url: str) -> bool:
    """Not an address that seems to log in, to act or to hold a secret. Fetching could use it up."""
    return not (_ACTS.search(url.partition("//")[2]) or holds_secret(url))


@dataclass
class Keeping:
    parts: Components

    def requestheaders(self, flow: Flow) -> None:
        if not (action := action_of(flow)).startswith(KEEP):
            return
        if flow.request.method == "GET" and flow.wanted.type is ResourceType.PAGE:
            key = Offers(self.parts.ttl_store).make(Offer(flow.sender.user, order_of(flow)))
            flow.answer(303, location=f"http://{HOST}/later/offers/{key}?proof={action.removeprefix(KEEP)}")
        else:
            flow.notify(notices.NOT_A_PART)

    async def response(self, flow: Flow) -> None:
        assert flow.response
        if flow.sender.for_portal or not is_navigation(flow.request.method, flow.sent_headers):
            return
        if flow.error and flow.delivery.answered and flow.response.status_code >= 500:
            if is_outage(flow.error.msg) and not flow.decision.part:
                await self._promise(flow, flow.error.msg)
        elif not (flow.error or flow.delivery.answered or flow.delivery.from_cache):
            await self._note_success(flow)

    async def _promise(self, flow: Flow, failure: str) -> None:
        parts, user, order = self.parts, flow.sender.user, order_of(flow)
        ticket = Offers(parts.ttl_store).make(
            Offer(user, order), outage_ticket(parts.secret, user, order.visit)
        )
        words = _link(f"offers/{ticket}", Message("Fetch it for me when it can be reached"))
        if flow.sender.preferences.outages and may_fetch_unasked(order.visit.url):
            has_login = user.startswith(LOGIN)
            owner, anonymous = user if has_login else store.UNCLAIMED + ticket, order.visit.anonymous()
            offer, due = Offer(user, replace(order, visit=anonymous)), time.time() + FIRST_DELAY
            with suppress(SQLAlchemyError, store.LimitError):
                await parts.database.run(store.add, owner, offer, automatic=True, due=due)
                parts.ttl_store.put([_awaited_key(flow)], (owner, anonymous.url), store.AUTOMATIC_SECONDS)
                words = _promise_words(ticket, has_login=has_login)
        parts.ttl_store.put([_IN_OUTAGE], True, store.AUTOMATIC_SECONDS)
        notice = explain(failure)
        flow.notify(
            replace(notice, advice=joined(notice.advice, "<p>", words)), f"{flow.request.host}: {failure}"
        )

    async def _note_success(self, flow: Flow) -> None:
        assert flow.response
        ttl_store = self.parts.ttl_store
        if flow.response.status_code < 400 and (awaited := ttl_store.get(*_awaited_key(flow))):
            ttl_store.put([_awaited_key(flow)], None, 1)
            with suppress(SQLAlchemyError):
                await self.parts.database.run(store.withdraw, *awaited)
        if ttl_store.get(*_IN_OUTAGE):
            ttl_store.put([_IN_OUTAGE], False, 1)
            ttl_store.put([LINK_RETURNED], time.time(), store.AUTOMATIC_SECONDS)


def _promise_words(ticket: str, *, has_login: bool) -> Message:
    promise = Message(
        "pared will fetch this page when it can be reached again, and keep it under %(link)s.",
        link=_link(f"claim/{ticket}", Message("For later")),
    )
    tap = Message("Tap that link once, so that the page is on this device's list.")
    return promise if has_login else joined(promise, tap, between=" ")


def _link(path: str, text: str) -> Message:
    return joined(f'<a href="http://{HOST}/later/{path}">', text, "</a>")


def _awaited_key(flow: Flow) -> tuple[str, ...]:
    return "later-awaited", flow.sender.user, flow.sent_headers.get("user-agent", ""), flow.wanted.url
