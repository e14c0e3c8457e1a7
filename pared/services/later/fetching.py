"""Making a remembered request again, and telling a failure that will pass from one that will not."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

import httpx

from extractors.dom.addresses import resolve
from pared.http import notices
from pared.http.fields import encoded
from pared.http.redirects import MOST_REDIRECTS, redirect_in
from pared.net.client import NEEDS_BROWSER, NO_NAME_SERVER, USER_AGENT
from pared.pipeline.fetcher import Fetcher
from pared.pipeline.messages import Request, Response
from pared.services.later.visits import CREDENTIALS, Order, Visit
from pared.users.open_pages import origin_of
from pared_i18n.messages import Message

_BUSY = (408, 429, 500, 502, 503, 504)
_LASTING = (NEEDS_BROWSER, "does not speak TLS")


class GiveUpError(Exception):
    """Trying again would not help. The message is a sentence for the user."""


class TryAgainError(Exception):
    """The message is a sentence for the user."""


def explain(failure: str) -> notices.Notice:
    """For a failure in the words of `describe_failure`. In an outage, no name can be looked up."""
    return notices.UNREACHABLE if NO_NAME_SERVER in failure else notices.notice_for(failure)


def is_outage(failure: str) -> bool:
    """Whether waiting may mend a failure."""
    passing = (notices.UNREACHABLE, notices.TIMED_OUT, notices.LINK_DOWN)
    return explain(failure) in passing and not any(words in failure for words in _LASTING)


def refusal(status: int) -> Exception:
    kind = TryAgainError if status in _BUSY else GiveUpError
    return kind(Message("The site answered with error %(status)s.", status=status))


def plain_headers(visit: Visit) -> dict[str, str]:
    """Without credentials, which `following` adds where they belong."""
    others = {name: value for name, value in visit.headers.items() if name not in CREDENTIALS}
    return {"user-agent": USER_AGENT, **others}


@asynccontextmanager
async def following(fetcher: Fetcher, request: Request, order: Order) -> AsyncIterator[tuple[str, Response]]:
    """The address and the response at the end of any redirects.

    Each origin gets only the credentials that the browser sent to it, and the cookies set on the way.
    """
    known = {origin_of(visit.url): visit.credentials for visit in reversed(order.visits)}
    jar = httpx.Cookies()
    for _ in range(MOST_REDIRECTS):
        if not request.url.startswith(("http://", "https://")):
            raise GiveUpError(Message("The site redirects to something that is not on the web."))
        hop, headers = httpx.Request("GET", request.url), dict(request.headers)
        jar.set_cookie_header(hop)
        headers |= known.get(origin_of(request.url), {})
        if fresh := hop.headers.get("cookie"):
            headers["cookie"] = _with_cookies(headers.get("cookie", ""), fresh)
        async with fetcher.fetch(replace(request, headers=headers)) as response:
            if (redirect := redirect_in(response.status, response.headers)) is None:
                yield request.url, response
                return
        jar.extract_cookies(httpx.Response(response.status, headers=encoded(response.fields), request=hop))
        request = replace(request, url=Visit.of(resolve(request.url, redirect.location), {}).url)
    raise GiveUpError(Message("The site redirects without end."))


def _with_cookies(sent: str, fresh: str) -> str:
    pairs = (pair.strip() for pair in f"{sent};{fresh}".split(";"))
    return "; ".join({pair.partition("=")[0]: pair for pair in pairs if pair}.values())
