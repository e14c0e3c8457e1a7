"""Asks a browser before a large download, and carries out its answer.

Asking ends the origin's response, so going on takes a new request. The question is therefore put only once
the origin has shown that it answers this request twice. A one-time link, or a POST's answer, passes unasked.
"""

from dataclasses import dataclass
from typing import NamedTuple

from extractors.dom.actions import action_url
from extractors.dom.addresses import ORIGINAL, resolve
from extractors.views.pdf.parts import DOWNLOAD, parse_part
from monitor.policy import Side
from pared.http import codings
from pared.http.fields import HOP_BY_HOP, stated_length
from pared.http.notices import Notice
from pared.http.redirects import redirect_in
from pared.http.traffic_kinds import Kind, kind_of_response
from pared.pipeline.remote_files import PROBE_SECONDS, RemoteFile, ask_again, file_of, untouched
from pared.pipeline.work import Work, work_for
from pared.portal import download_question as questions
from pared.portal.admittance import Admittance
from pared.portal.caller import HOST
from pared.portal.components import Components
from pared.portal.download_question import WAIT, Question, is_navigation
from pared.portal.pdf_text import text_saves
from pared.services.later.download_queue import DownloadQueue
from pared.services.later.visits import Offer, Offers, Visit
from proxy_addons.actions import action_of, order_of, set_referer
from proxy_addons.flow import Flow, plain_headers

ASKED_SECONDS, REDIRECT_SECONDS = 2 * 86_400, 60
_NOT_REPEATED = HOP_BY_HOP | {"host", "via", "if-none-match", "if-modified-since"}


class _Asked(NamedTuple):
    """What the request that goes on must have in common with the one that was asked about."""

    referer: str
    is_original: bool


@dataclass
class GoingOn:
    """Comes before the decision, which it may change."""

    parts: Components

    def requestheaders(self, flow: Flow) -> None:
        if (action := action_of(flow)) not in (DOWNLOAD, WAIT) and not parse_part(action):
            return
        request, user = flow.request, flow.sender.user
        url = f"{request.scheme}://{request.host_header or request.host}{request.path}"
        if action == WAIT:
            self._wait(flow, url)
        elif asked := self.parts.ttl_store.get("download-asked", user, url):
            if asked.referer:
                set_referer(flow, asked.referer)
            if asked.is_original and action == DOWNLOAD:
                self.parts.open_pages.grant(user, frozenset({url}), ORIGINAL)

    def _wait(self, flow: Flow, url: str) -> None:
        governor = self.parts.governor
        start, now = governor.next_unbilled(), governor.now()
        if governor.is_unbilled:
            _show(flow, questions.started_notice(url), refresh=f"0; url={action_url(url, DOWNLOAD)}")
        elif start:
            seconds = min(questions.LONGEST_WAIT, int((start - now).total_seconds()) + 3)
            _show(flow, questions.waiting_notice(url, questions.when(start, now)), refresh=str(seconds))
        else:
            flow.answer(303, location=url)


@dataclass
class DownloadQuestion:
    parts: Components
    queue: DownloadQueue

    async def responseheaders(self, flow: Flow) -> None:
        response, delivery = flow.response, flow.delivery
        assert response
        if delivery.answered or flow.sender.for_portal or flow.decision.part not in ("", ORIGINAL):
            return
        if not is_navigation(flow.request.method, flow.sent_headers) or action_of(flow) == DOWNLOAD:
            return
        headers = plain_headers(response.headers)
        if redirect_in(response.status_code, headers) and self._can_queue:
            self._note_redirect(flow, headers["location"])
        elif response.status_code == 200 and (stated_length(headers) or 0) >= questions.SMALLEST:
            file = file_of(flow.wanted.url, headers)
            if self._is_worth_asking(flow, file, headers):
                await self._ask(flow, file, headers)

    @property
    def _can_queue(self) -> bool:
        return self.queue.saves and self.parts.governor.next_unbilled() is not None

    def _note_redirect(self, flow: Flow, location: str) -> None:
        start = self._start_of(flow) or order_of(flow).visit
        target = resolve(flow.wanted.url, location).partition("#")[0]
        self.parts.ttl_store.put([_redirect_key(flow, target)], start, REDIRECT_SECONDS)

    def _start_of(self, flow: Flow) -> Visit | None:
        start: Visit | None = self.parts.ttl_store.get(*_redirect_key(flow, flow.wanted.url))
        return start

    def _is_worth_asking(self, flow: Flow, file: RemoteFile, headers: dict[str, str]) -> bool:
        delivery, governor = flow.delivery, self.parts.governor
        is_here = self._is_stored(flow) or (delivery.linked and not delivery.streams_from_addon)
        if is_here and governor.policy.side is Side.ORIGIN:
            return False
        if work_for(flow.wanted, 200, headers) is Work.PAGE:
            return False
        left = None if governor.is_unbilled else governor.bytes_left(flow.sender.user)
        prefers_text = left is not None or "images" in flow.wanted.settings.filters
        return questions.is_large(file.size, left) or (prefers_text and self._offers_text(file))

    def _is_stored(self, flow: Flow) -> bool:
        """After a double tap, the cache also answers with a file whose first request is about to be ended."""
        return flow.delivery.from_cache and not self.parts.ttl_store.get("download-held", flow.wanted.url)

    def _offers_text(self, file: RemoteFile) -> bool:
        return questions.is_pdf(file) and file.size <= codings.LARGEST and text_saves(self.parts)

    async def _ask(self, flow: Flow, file: RemoteFile, headers: dict[str, str]) -> None:
        assert flow.response
        user, url, cookies = flow.sender.user, flow.wanted.url, flow.response.headers.get_all("set-cookie")
        if not self._is_stored(flow):
            sent = {
                n: value for n, value in plain_headers(flow.request.headers).items() if n not in _NOT_REPEATED
            }
            self.parts.ttl_store.put([("download-held", url)], True, PROBE_SECONDS)
            again = await ask_again(self.parts.fetcher, untouched(url, sent, user), headers)
            self.parts.ttl_store.put([("download-held", url)], False, 1)
            if again is None:
                return
            cookies += [value for name, value in again.fields if name.lower() == "set-cookie"]
        asked = _Asked(flow.sent_headers.get("referer", ""), flow.decision.part == ORIGINAL)
        self.parts.ttl_store.put([("download-asked", user, url)], asked, ASKED_SECONDS)
        _show(flow, self._question(flow, file, headers).notice())
        flow.response.headers.set_all("set-cookie", cookies)

    def _question(self, flow: Flow, file: RemoteFile, headers: dict[str, str]) -> Question:
        user, url, governor, queue = flow.sender.user, flow.wanted.url, self.parts.governor, ""
        start = None if governor.is_unbilled else governor.next_unbilled()
        if start and self._can_queue and "content-encoding" not in headers:
            key = Offers(self.parts.ttl_store).make(Offer(user, order_of(flow, self._start_of(flow)), file))
            queue = f"http://{HOST}/later/offers/{key}"
        kind = kind_of_response(Kind.OTHER, url, flow.wanted.type, headers)
        return Question(
            url,
            file,
            governor.bytes_left(user),
            fits=Admittance(self.parts.controls).of_body(user, kind, file.size) is None,
            offers_text=self._offers_text(file),
            unbilled=questions.when(start, governor.now()) if start else "",
            queue=queue,
        )


def _redirect_key(flow: Flow, target: str) -> tuple[str, ...]:
    return "redirected", flow.sender.user, flow.sent_headers.get("user-agent", ""), target


def _show(flow: Flow, notice: Notice, **headers: str) -> None:
    """The browser may keep the page for Back, which then costs nothing."""
    flow.answer(
        notice.status,
        notice.page(language=flow.language),
        content_type="text/html; charset=utf-8",
        content_security_policy=questions.POLICY,
        referrer_policy="no-referrer",
        cache_control="private, no-cache",
        **headers,
    )
    flow.delivery.hold = flow.delivery.streams_from_addon = False
