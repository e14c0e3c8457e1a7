"""Fetching as a good robot does. Every request, and each step of a redirect, keeps to these rules."""

import asyncio
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import Self

import httpx
from protego import Protego

from pared.http.redirects import MOST_REDIRECTS, redirect_in
from pared.net.client import (
    FETCH_ERRORS,
    LARGEST,
    Fetched,
    TooLargeError,
    describe_failure,
    fetch,
    open_client,
)
from pared.net.destinations import RefusedError
from pared.services.jobs import host_throttle
from pared.services.jobs.environment import JobError
from pared.services.jobs.job import Job

AGENT = "pared"
ACCEPT = "text/html,application/xhtml+xml,*/*;q=0.8"
TRIES = 3
LONGEST_WAIT = 900
"""A host that asks for more seconds than this is not waited for."""
LEAST_PAUSE = 0.25
"""The pause before a retry is twice this or twice the delay, and doubles with each further try."""
PASSING = frozenset({408, 429, 500, 502, 503, 504, *range(520, 525)})
"""Statuses after which the same request may well succeed."""


class FetchError(JobError):
    """No answer came."""


class ForbiddenError(FetchError):
    """robots.txt or the rules on destinations forbid the address."""


class PoliteClient:
    """An async context manager. Its cookies are the job's, and so outlive the process."""

    def __init__(self, job: Job, delay: float | None = None, *, seconds: float = 30) -> None:
        """A host may be silent for `seconds`, and take four times as long for a whole answer."""
        self._job, self._seconds = job, seconds
        self.delay = max(delay or 0, job.environment.quota.delay)
        self._client = open_client(job.environment.route, meter=job.count)
        self._client.cookies, self._client.follow_redirects = job.cookies, False
        self._client.timeout = httpx.Timeout(seconds)
        self._robots: dict[str, Protego] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._client.aclose()

    async def fetch(
        self,
        url: str,
        *,
        method: str = "GET",
        headers: Mapping[str, str] | None = None,
        content: bytes | None = None,
        limit: int = LARGEST,
        once: bool = False,
        robots: bool = True,
    ) -> Fetched:
        """A response of any status, or `FetchError`. With `once`, a failed request is not sent again."""
        headers = {"accept": ACCEPT, **{name.lower(): value for name, value in (headers or {}).items()}}
        for _ in range(MOST_REDIRECTS):
            delay = await self._admit(url) if robots else self.delay
            got = await self._insist(url, delay, 1 if once else TRIES, method, headers, content, limit)
            if (redirect := redirect_in(got.status, got.headers)) is None:
                return got
            source, url = _address(url), str(_address(url, redirect.location))
            if not redirect.keeps_method:
                method, content = "GET", None
                headers.pop("content-type", None)
            if _address(url).netloc != source.netloc:
                headers = {"accept": headers["accept"]}
        raise FetchError(f"{_address(url).host} redirects in a circle.")

    async def turn(self, url: str) -> None:
        """For a request that something else makes, such as a browser: wait until it may be made."""
        await self._wait(_address(url), await self._admit(url))

    async def back_off(self, url: str, tried: int, asked: str = "", delay: float = 0) -> None:
        """Leave a host alone for a while after `tried` bad answers. `asked` is the last `Retry-After`."""
        pause = min(max(delay, self.delay, LEAST_PAUSE) * 2**tried, 60)
        seconds = max(pause, retry_after(asked, time.time()))
        await self._job.database.run(host_throttle.put_off, _address(url).netloc.decode(), seconds)

    async def allows(self, url: str) -> bool:
        """Whether robots.txt does."""
        return bool((await self._rules(_address(url))).can_fetch(url, AGENT))

    async def _admit(self, url: str) -> float:
        """The delay that the host is owed."""
        address = _address(url)
        if not await self.allows(url):
            raise ForbiddenError(f"The robots.txt of {address.host} forbids {address.path}.")
        asked = (await self._rules(address)).crawl_delay(AGENT) or 0
        if asked > LONGEST_WAIT:
            raise ForbiddenError(f"The robots.txt of {address.host} asks for {asked:g} s between requests.")
        return max(self.delay, asked)

    async def _rules(self, address: httpx.URL) -> Protego:
        """As RFC 9309 has it: a missing file allows everything, and a failing server nothing."""
        url = f"{address.scheme}://{address.netloc.decode()}/robots.txt"
        if url not in self._robots:
            got = await self.fetch(url, headers={"accept": "text/plain,*/*;q=0.8"}, robots=False)
            if got.status >= 500 or got.status == 429:
                raise FetchError(f"{address.host} answered {got.status} when asked for its robots.txt.")
            text = got.body[:512_000].decode("utf-8-sig", "replace") if got.status < 300 else ""
            self._robots[url] = Protego.parse(text)
        return self._robots[url]

    async def _wait(self, address: httpx.URL, delay: float) -> None:
        await self._job.permit()
        while seconds := await self._job.database.run(host_throttle.take, address.netloc.decode(), delay):
            if seconds > LONGEST_WAIT:
                minutes = f"{seconds / 60:,.0f} minutes"
                self._job.ask(
                    f"{address.host} asks to be left alone for {minutes}. Continue then.", topic="limit"
                )
            await asyncio.sleep(seconds)

    async def _insist(
        self,
        url: str,
        delay: float,
        tries: int,
        method: str,
        headers: Mapping[str, str],
        content: bytes | None,
        limit: int,
    ) -> Fetched:
        address, tried = _address(url), 0
        while True:
            await self._wait(address, delay)
            tried += 1
            asked = ""
            try:
                got = await fetch(
                    self._client,
                    url,
                    method=method,
                    headers=headers,
                    content=content,
                    limit=limit,
                    seconds=4 * self._seconds,
                )
            except RefusedError as error:
                raise ForbiddenError(f"{error}.") from None
            except FETCH_ERRORS as error:
                late = isinstance(error, TimeoutError | httpx.TimeoutException)
                if tried + late >= tries or isinstance(error, TooLargeError):
                    why = "it did not answer in time" if late else describe_failure(error)
                    raise FetchError(f"Cannot fetch from {address.host}: {why.rstrip('.')}.") from None
            else:
                if got.status not in PASSING:
                    return got
                asked = got.headers.get("retry-after", "")
                if tried == tries:
                    await self.back_off(url, tried, asked, delay)
                    return got
            await self.back_off(url, tried, asked, delay)


def retry_after(header: str, now: float) -> float:
    """The seconds that a `Retry-After` asks for, as a number or a date; 0 if it makes no sense."""
    if header.strip().isdecimal():
        return float(header)
    try:
        return max(0, parsedate_to_datetime(header).timestamp() - now)
    except (ValueError, OverflowError):
        return 0


def _address(url: str, reference: str = "") -> httpx.URL:
    try:
        address = httpx.URL(url).join(reference) if reference else httpx.URL(url)
        if address.scheme in ("http", "https") and address.host and (address.port or 0) < 65536:
            return address
    except (httpx.InvalidURL, ValueError):
        pass
    raise ForbiddenError(f"{(reference or url)[:200]} is not an http or https address.")
