"""When a browser is asked before a download, and the pages that ask. They are shown at the file's address."""

import hashlib
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from html import escape

from extractors.dom.actions import action_url
from extractors.views.pdf.parts import DOWNLOAD, FIRST, PDF
from monitor.units import format_size
from pared.http.notices import Notice
from pared.pipeline.remote_files import RemoteFile
from pared_i18n.messages import Message, joined

WAIT = "wait"
"""The action that starts a download once the unbilled hours have begun."""
STATUS = 409
"""Not a success, so that nothing saves the question in the file's place."""
LARGE, SMALLEST = 10_000_000, 1_000_000
SHARE = 0.1
"""Between `SMALLEST` and `LARGE`, a file is large if it takes this share of what is left."""
LONGEST_WAIT = 900
"""Seconds after which a waiting page is loaded again, since a device's timers stop while it sleeps."""
_IN_A_FRAME = 'top==self||location.replace(document.getElementById("go").href)'
"""Over plain HTTP, a frame's request looks like a page's. Nobody would see a question in a hidden frame."""
POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    f"script-src 'sha256-{b64encode(hashlib.sha256(_IN_A_FRAME.encode()).digest()).decode()}'"
)
_BUTTON = "display:block;padding:10px;border:1px solid;border-radius:6px;text-decoration:none"


def is_navigation(method: str, headers: Mapping[str, str]) -> bool:
    """Whether a browser will show the answer in its window. "Save link as" and resuming do not count."""
    is_window = (
        headers["sec-fetch-dest"] == "document"
        if "sec-fetch-dest" in headers
        else "upgrade-insecure-requests" in headers
    )
    wants_page = "text/html" in headers.get("accept", "") and "range" not in headers
    return method == "GET" and is_window and wants_page


def is_large(size: int, left: int | None) -> bool:
    """Nothing is large for a user with neither a plan nor an allowance."""
    return left is not None and size >= min(LARGE, max(SMALLEST, SHARE * left))


def is_pdf(file: RemoteFile) -> bool:
    return file.media_type == PDF or file.name.lower().endswith(".pdf")


def when(start: datetime, now: datetime) -> Message:
    """The proxy's clock may be in another time zone than its user's, so the wait is given too."""
    minutes, time = max(1, round((start - now).total_seconds() / 60)), f"{start:%H:%M}"
    if minutes < 90:
        return Message("The hours that are not billed begin at %(time)s, in %(n)s min.", time=time, n=minutes)
    return Message(
        "The hours that are not billed begin at %(time)s, in %(n)s h.", time=time, n=round(minutes / 60)
    )


@dataclass(frozen=True, slots=True)
class Question:
    url: str
    file: RemoteFile
    left: int | None = None
    fits: bool = True
    """Whether the plan and the allowance would let it through now."""
    offers_text: bool = False
    unbilled: str = ""
    """When the unbilled hours begin, in words, if any are named."""
    queue: str = ""
    """The portal's page on which it can be queued, if that saves anything."""

    def notice(self) -> Notice:
        size = format_size(self.file.size)
        parts = [f'<bdi style="overflow-wrap:anywhere">{escape(self.file.name)}</bdi>']
        if self.left is not None:
            parts += "<p>", Message("You have %(size)s of data left.", size=format_size(self.left))
        if not self.fits:
            parts += " ", Message("That is not enough for it, beside what is kept for pages.")
        if self.offers_text:
            light = Message("That takes about 10 kB for ten pages.")
            parts.append(_choice(action_url(self.url, FIRST), Message("Read it as text"), light))
        if self.fits:
            go_on = Message("Download %(size)s now", size=size)
            parts += (
                _choice(action_url(self.url, DOWNLOAD), go_on, name="go"),
                f"<script>{_IN_A_FRAME}</script>",
            )
        if self.unbilled and self.queue:
            detail = joined(self.unbilled, Message("The proxy fetches it then, and keeps it."), between=" ")
            parts.append(_choice(self.queue, Message("Queue it"), detail))
        elif self.unbilled:
            parts.append(
                _choice(action_url(self.url, WAIT), Message("Wait for the unbilled hours"), self.unbilled)
            )
        parts += "<p>", Message("Or go back, and it is not fetched.")
        return Notice(STATUS, Message("This is %(size)s", size=size), joined(*parts))


def waiting_notice(url: str, unbilled: str) -> Notice:
    """The answer that carries it has a `Refresh` header."""
    advice = Message("It then starts by itself. Leave this page open, and the device awake.")
    now = _choice(action_url(url, DOWNLOAD), Message("Download it now"))
    return Notice(STATUS, Message("Your download is waiting"), joined(unbilled, advice, now, between=" "))


def started_notice(url: str) -> Notice:
    """The answer that carries it leads on with a `Refresh` header, which leaves this page on the screen."""
    advice = Message("The unbilled hours have begun. Look among your browser's downloads.")
    again = _choice(action_url(url, DOWNLOAD), Message("Start it again"))
    return Notice(STATUS, Message("Your download has started"), joined(advice, again))


def _choice(url: str, text: str, detail: str = "", name: str = "") -> Message:
    start = f'<p><a{f" id={name}" if name else ""} href="{escape(url)}" style="{_BUTTON}">'
    return joined(start, text, "</a>", detail and joined("<small>", detail, "</small>"))
