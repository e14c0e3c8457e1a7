"""Answers the addresses of a PDF's pages of text. Whatever goes wrong, the file itself is not sent."""

import asyncio
from dataclasses import dataclass, replace

from extractors.dom.actions import action_url
from extractors.dom.addresses import resolve, site_of
from extractors.views.pdf.parts import DOWNLOAD, NOT_SHOWN, parse_part
from monitor.units import format_size
from pared.http import codings, notices
from pared.http.notices import Notice
from pared.http.redirects import redirect_in
from pared.http.resource_types import DOCUMENTS
from pared.http.traffic_kinds import Kind
from pared.net.client import FETCH_ERRORS, describe_failure
from pared.pipeline.messages import Response
from pared.portal.admittance import Admittance
from pared.portal.components import Components
from pared.portal.pdf_text import text_saves
from pared.services.later.fetching import plain_headers
from pared_i18n.messages import Message
from proxy_addons.actions import action_of, order_of
from proxy_addons.flow import Flow

SECONDS = 120
POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src 'self' data:"
TOO_LARGE = Notice(
    502,
    NOT_SHOWN,
    Message("It is larger than %(size)s, or the proxy is busy.", size=format_size(codings.LARGEST)),
)
UNREADABLE = Notice(502, NOT_SHOWN, Message("Reading it failed, or took too long."))


@dataclass
class PdfPages:
    parts: Components

    async def requestheaders(self, flow: Flow) -> None:
        action, wanted = action_of(flow), flow.wanted
        if not action or not parse_part(action):
            return
        if flow.request.method != "GET" or wanted.type not in DOCUMENTS:
            flow.notify(notices.NOT_A_PART)
            return
        if not text_saves(self.parts):
            flow.answer(303, location=wanted.url)
            return
        if refusal := Admittance(self.parts.controls).of_body(wanted.user, Kind.PAGES, 0):
            flow.notify(*refusal)
            return
        visit = order_of(flow).visit
        headers = plain_headers(visit) | visit.credentials
        headers["accept-encoding"] = flow.sent_headers.get("accept-encoding", "identity")
        request = replace(
            wanted, settings=replace(wanted.settings, part=action), headers=headers, in_portal=True
        )
        try:
            async with asyncio.timeout(SECONDS), self.parts.fetcher.fetch(request) as made:
                _answer(flow, made, action)
            size = len(made.body) if made.crossed is None else made.crossed
            site = site_of(flow.request.host)
            self.parts.governor.attribute(wanted.user, Kind.PAGES, site, size if made.original_size else 0)
        except (*FETCH_ERRORS, ValueError) as error:
            failure = describe_failure(error)
            flow.notify(notices.notice_for(failure), f"{flow.request.host}: {failure}")


def _answer(flow: Flow, made: Response, action: str) -> None:
    url, kept = flow.wanted.url, ("content-type", "content-encoding")
    whole = (action_url(url, DOWNLOAD), Message("Get the file"))
    redirect = redirect_in(made.status, made.headers)
    if redirect and (target := resolve(url, redirect.location)) != url:
        flow.answer(303, location=action_url(target, action))
    elif made.failure:
        flow.notify(UNREADABLE, link=whole)
    elif made.status != 200:
        advice = Message("The site answered with error %(status)s.", status=made.status)
        flow.notify(Notice(502, NOT_SHOWN, advice), link=(url, Message("Open it on its site")))
    elif made.original_size is None:
        flow.notify(TOO_LARGE if made.rest else UNREADABLE, link=whole)
    else:
        flow.answer(200, content_security_policy=POLICY, cache_control="private, no-cache")
        assert flow.response
        flow.response.headers.update({name: made.headers[name] for name in kept if name in made.headers})
        flow.response.raw_content = made.body
        flow.delivery.original, flow.delivery.crossed = made.original_size, made.crossed
    assert flow.response
    flow.response.headers.set_all(
        "set-cookie", [v for name, v in made.fields if name.lower() == "set-cookie"]
    )
