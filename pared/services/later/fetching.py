"""Making a remembered request again, and telling a failure that will pass from one that will not."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import replace
from email.message import Message
from email.utils import collapse_rfc2231_value
from urllib.parse import unquote, urlsplit

import httpx

from extractors.dom.addresses import resolve
from extractors.levels import Level
from extractors.settings import Settings
from pared.http import notices
from pared.http.bodies import content_type
from pared.http.fields import encoded, stated_length
from pared.http.resource_types import ResourceType
from pared.net.client import FETCH_ERRORS, NEEDS_BROWSER, NO_NAME_SERVER, USER_AGENT
from pared.pipeline.fetcher import Fetcher
from pared.pipeline.messages import Request, Response
from pared.services.later.visits import CREDENTIALS, Order, RemoteFile, Visit
from pared.users.open_pages import origin_of

MOST_REDIRECTS = 20
PROBE_SECONDS = 15
REDIRECTS = (301, 302, 303, 307, 308)
_BUSY = (408, 429, 500, 502, 503, 504)
_LASTING = (NEEDS_BROWSER, "does not speak TLS")


class GiveUpError(Exception):
    """Trying again would not help. The message is a sentence for the user."""


class TryAgainError(Exception):
    """The message is a sentence for the user."""


def is_outage(failure: str) -> bool:
    """Whether a failure, in the words of `describe_failure`, is one that waiting may mend."""
    passing = (notices.UNREACHABLE, notices.TIMED_OUT, notices.LINK_DOWN)
    is_passing = notices.notice_for(failure) in passing or NO_NAME_SERVER in failure
    return is_passing and not any(words in failure for words in _LASTING)


def refusal(status: int) -> Exception:
    kind = TryAgainError if status in _BUSY else GiveUpError
    return kind(f"The site answered with error {status}.")


def untouched(url: str, headers: Mapping[str, str], user: str) -> Request:
    """A request for the origin's own bytes, as they come."""
    return Request(url, Settings(Level.OFF), ResourceType.UNKNOWN, headers, user=user, streams=True)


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
            raise GiveUpError("The site redirects to something that is not on the web.")
        hop, headers = httpx.Request("GET", request.url), dict(request.headers)
        jar.set_cookie_header(hop)
        headers |= known.get(origin_of(request.url), {})
        if fresh := hop.headers.get("cookie"):
            headers["cookie"] = _with_cookies(headers.get("cookie", ""), fresh)
        async with fetcher.fetch(replace(request, headers=headers)) as response:
            if response.status not in REDIRECTS or "location" not in response.headers:
                yield request.url, response
                return
        jar.extract_cookies(httpx.Response(response.status, headers=encoded(response.fields), request=hop))
        request = replace(request, url=Visit.of(resolve(request.url, response.headers["location"]), {}).url)
    raise GiveUpError("The site redirects without end.")


def _with_cookies(sent: str, fresh: str) -> str:
    pairs = (pair.strip() for pair in f"{sent};{fresh}".split(";"))
    return "; ".join({pair.partition("=")[0]: pair for pair in pairs if pair}.values())


def file_of(url: str, headers: Mapping[str, str]) -> RemoteFile:
    """What a response's headers say of its file. The size is 0 if they state none."""
    message = Message()
    message["content-disposition"] = headers.get("content-disposition", "").encode(errors="replace").decode()
    # Where a header has both `filename` and `filename*`, the second is the one to use, and is sorted last.
    stated = dict(message.get_params([], "content-disposition")).get("filename", "")
    name = collapse_rfc2231_value(stated) or unquote(urlsplit(url).path)
    name = "".join(filter(str.isprintable, name.replace("\\", "/").rstrip("/").rpartition("/")[2]))
    media_type = content_type(headers.get("content-type", ""))[0]
    return RemoteFile(name.strip()[-150:] or "download", stated_length(headers) or 0, media_type)


def whole_size(response: Response) -> int | None:
    """The size of the whole file, of which a 206 has only a range."""
    if response.status != 206:
        return stated_length(response.headers)
    total = response.headers.get("content-range", "").rpartition("/")[2].strip()
    return int(total) if total.isascii() and total.isdigit() and len(total) < 19 else None


async def ask_again(fetcher: Fetcher, request: Request, file: RemoteFile) -> Response | None:
    """Asks for a file's first byte. None unless the same file answers, as it does not at a one-time link."""
    probe = replace(request, headers={**request.headers, "range": "bytes=0-0", "cache-control": "no-cache"})
    try:
        async with asyncio.timeout(PROBE_SECONDS), fetcher.fetch(probe) as response:
            is_same = response.status in (200, 206) and whole_size(response) == file.size
            return Response(response.status, response.fields) if is_same else None
    except (*FETCH_ERRORS, ValueError):
        return None
