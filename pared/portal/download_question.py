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


def when(start: datetime, now: datetime) -> str:
    """The proxy's clock may be in another time zone than its user's, so the wait is given too."""
    minutes = max(1, round((start - now).total_seconds() / 60))
    amount, unit = (minutes, "minute") if minutes < 90 else (round(minutes / 60), "hour")
    day = f"on {start:%A} " if minutes >= 24 * 60 else ""
    return f"{day}at {start:%H:%M}, in {amount} {unit}{'s' * (amount != 1)}"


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
        size, choices = format_size(self.file.size), []
        if self.offers_text:
            choices.append(_choice(action_url(self.url, FIRST), "Read it as text", "A few kB for ten pages."))
        if self.fits:
            choices.append(_choice(action_url(self.url, DOWNLOAD), f"Download {size} now", "", "go"))
        hours = f"The hours that are not billed begin {self.unbilled}."
        if self.unbilled and self.queue:
            choices.append(
                _choice(self.queue, "Queue it", f"{hours} The proxy fetches it then, and keeps it.")
            )
        elif self.unbilled:
            choices.append(_choice(action_url(self.url, WAIT), "Wait for the unbilled hours", hours))
        lines = [
            f'<span style="overflow-wrap:anywhere">{escape(self.file.name)}</span>',
            "" if self.left is None else f"<p>You have {format_size(self.left)} of data left.",
            "" if self.fits else " That is not enough for it, beside what is kept for pages.",
            *choices,
            "<p>Or go back, and it is not fetched.",
            f"<script>{_IN_A_FRAME}</script>" if self.fits else "",
        ]
        return Notice(STATUS, f"This is {size}", "".join(lines))


def waiting_notice(url: str, unbilled: str) -> Notice:
    """The answer that carries it has a `Refresh` header."""
    advice = f"It starts by itself {unbilled}. Leave this page open, and the device awake."
    return Notice(
        STATUS, "Your download is waiting", advice + _choice(action_url(url, DOWNLOAD), "Download now")
    )


def started_notice(url: str) -> Notice:
    """The answer that carries it leads on with a `Refresh` header, which leaves this page on the screen."""
    advice = "The unbilled hours have begun. Look among your browser's downloads."
    return Notice(
        STATUS, "Your download has started", advice + _choice(action_url(url, DOWNLOAD), "Start it again")
    )


def _choice(url: str, text: str, detail: str = "", name: str = "") -> str:
    link = f'<p><a{f" id={name}" if name else ""} href="{escape(url)}" style="{_BUTTON}">{text}</a>'
    return f"{link}<small>{detail}</small>" if detail else link
