"""Short pages that say what went wrong and what to do. They need no template engine."""

import socket
from dataclasses import dataclass
from html import escape

import httpx

from pared.net.client import TooLargeError, describe_failure
from pared.validation import without_codes
from pared_i18n.languages import Language
from pared_i18n.messages import Message, translate


@dataclass(frozen=True, slots=True)
class Notice:
    status: int
    title: str
    advice: str

    def page(
        self, detail: str = "", link: tuple[str, str] | None = None, language: Language = Language.ENGLISH
    ) -> bytes:
        """`link` is an address and its text. The advice is markup, and the detail is text."""
        title, advice, detail = (translate(text, language) for text in (self.title, self.advice, detail))
        parts = [
            f"<!DOCTYPE html><html lang={language}{' dir=rtl' * (language.direction == 'rtl')}>",
            '<meta charset=utf-8><meta name=viewport content="width=device-width">',
            '<meta name=color-scheme content="light dark"><link rel=icon href="data:,">',
            f"<title>{title}</title>",
            '<body style="font:17px/1.5 sans-serif;margin:1em auto;padding:0 1em;max-width:34em">',
            f"<h2>{title}</h2><p>{advice}",
            f'<p><a href="{escape(link[0])}">{escape(translate(link[1], language))}</a>' if link else "",
            '<p style="overflow-wrap:anywhere">',
            f"<small>pared{': ' if detail else ''}{escape(without_codes(detail[:400]))}</small>",
        ]
        return "".join(parts).encode(errors="replace")


NO_SUCH_HOST = Notice(
    502, Message("No such site"), Message("No site has that name. Check how the address is spelt.")
)
TIMED_OUT = Notice(
    504, Message("The site did not answer"), Message("It took too long. Try again in a moment.")
)
UNREACHABLE = Notice(
    502, Message("The site cannot be reached"), Message("It may be down, or it broke off. Try again later.")
)
BAD_CERTIFICATE = Notice(
    502,
    Message("The site's certificate is not valid"),
    Message("Someone may be posing as this site, so nothing was sent to it. Try later, or tell its owner."),
)
REFUSED_DESTINATION = Notice(
    403,
    Message("That address is not allowed"),
    Message(
        "The proxy does not connect to private addresses. Open it without the proxy, or ask the operator."
    ),
)
NOT_ADMITTED = Notice(
    403,
    Message("This proxy is not open to you"),
    Message("From outside its network it needs a login over TLS."),
)
LOGIN_NEEDED = Notice(
    407, Message("Log in to the proxy"), Message("Give the name and password that its operator made for you.")
)
LOGGED_OUT = Notice(407, Message("You are logged out"), Message("This browser has forgotten its login."))
TOO_MANY_TRIES = Notice(
    429, Message("Too many wrong passwords"), Message("Wait five minutes, then try again.")
)
LOOP = Notice(
    508, Message("The request went in a circle"), Message("The proxy is its own parent. Tell its operator.")
)
AD_HOST = Notice(
    403, Message("This is an ad or tracking site"), Message("It is on the proxy's filter lists.")
)
NOT_A_PART = Notice(
    400, Message("That link cannot be used this way"), Message("Go back to the page and tap it there.")
)
NOT_BRIDGED = Notice(
    403,
    Message("This site cannot go over the bridge"),
    Message(
        "Its HTTPS is never read here, by your choice or the operator's. Use a browser that speaks HTTPS."
    ),
)
NO_TLS = Notice(
    502, Message("This site has no HTTPS"), Message("Nothing was sent to it. You can open it unencrypted.")
)
NOT_AN_ADDRESS = Notice(400, Message("That is not a web address"), Message("Check how it is spelt."))
TOO_LARGE = Notice(502, Message("That is too large for the gateway"), Message("Open it without the gateway."))
NOT_SHOWN = Notice(
    502,
    Message("The page cannot be shown here"),
    Message("It could not be made safe. Open it without the gateway."),
)
ALLOWANCE_SPENT = Notice(
    429,
    Message("Your data allowance is spent"),
    Message("Pages are now lighter, and downloads slow down and then stop. The operator can raise it."),
)
NO_DATA_LEFT = Notice(429, Message("No data is left"), "")
ONLY_TEXT = Notice(429, Message("The data that is left is kept for text"), "")
TOO_COSTLY = Notice(429, Message("This is too large for the data that is left"), "")
UPDATES_HELD = Notice(
    503, Message("System updates are held"), Message("The operator has stopped them to save data.")
)
BACKUP_HELD = Notice(
    503, Message("Cloud backup is held"), Message("The operator has stopped it to save data.")
)
LINK_DOWN = Notice(
    503,
    Message("The link is down"),
    Message("The site is not at fault. pared reconnects by itself; try again in a moment."),
)
LINK_REFUSED = Notice(
    503,
    Message("The far end refuses this proxy"),
    Message("The site is not at fault. Tell the operator, who can pair it again."),
)
BROKEN = Notice(500, Message("The proxy failed"), Message("Try again. If it goes on, tell its operator."))

_BY_WORDS = (
    ("the link is down", LINK_DOWN),
    ("the link is refused", LINK_REFUSED),
    ("--allow-destination", REFUSED_DESTINATION),
    ("certificate verify failed", BAD_CERTIFICATE),
    ("no such host", NO_SUCH_HOST),
    ("timed out", TIMED_OUT),
)


def notice_for(failure: str) -> Notice:
    """The proxy's core reports a failed connection as text only."""
    return next((notice for words, notice in _BY_WORDS if words in failure.lower()), UNREACHABLE)


def notice_of(error: Exception) -> Notice:
    """For a fetch that pared made itself."""
    kinds = (
        (socket.gaierror, NO_SUCH_HOST),
        (TimeoutError | httpx.TimeoutException, TIMED_OUT),
        (TooLargeError, TOO_LARGE),
        (httpx.InvalidURL | httpx.UnsupportedProtocol, NOT_AN_ADDRESS),
    )
    return next(
        (notice for kind, notice in kinds if isinstance(error, kind)), notice_for(describe_failure(error))
    )
