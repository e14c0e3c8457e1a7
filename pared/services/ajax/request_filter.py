"""Decides on every request of an application that is being explored, and answers repeats from memory."""

import re
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import replace
from urllib.parse import unquote, urlsplit

import httpx
from cachetools import LRUCache

from pared.net.browser_tab import Reply, Request, Send
from pared.net.route import host_and_port
from pared.services.ajax.login import Login
from pared.services.ajax.parameters import CrawlParameters
from pared.services.jobs.job import Question
from pared.services.jobs.polite_client import PASSING, TRIES, FetchError
from pared.services.scraping.acting_addresses import ACTING

CACHE_BYTES = 100_000_000
_BUSTER = re.compile(r"(?<=[?&])(_|t|ts|r|rand|rnd|random|nocache|cb|timestamp)=(1\d{12}|0\.\d{6,})(&|$)")
_PARTS = ("script", "stylesheet")
_NAMED = 200

type Turn = Callable[[Request], Awaitable[None]]
"""Waits until a request may go out. Raises `FetchError` if it may not."""
type BackOff = Callable[[str, int, str], Awaitable[None]]
"""Puts off a host's next turn, given an address, the number of failed tries, and any `Retry-After`."""

_BROKEN = (httpx.NetworkError, httpx.RemoteProtocolError)


class UnansweredError(Exception):
    """A request kept failing, so the page does not show what it should."""


class RequestFilter:
    def __init__(
        self,
        order: CrawlParameters,
        login: Login | None = None,
        turn: Turn | None = None,
        back_off: BackOff | None = None,
    ) -> None:
        """Without `back_off`, a request that fails is not sent again."""
        self.origin = origin_of(order.url)
        self.loading = self.logging_in = False
        self.wanted = ""
        """The page to which an event tried to go."""
        self.blocked: Counter[str] = Counter()
        self.repeats = self.waiting = self.sending = 0
        self.stop: BaseException | None = None
        """What `turn` raised to end the job. Requests are served apart from it, so it must be passed on."""
        self.unanswered: dict[str, str] = {}
        """The addresses that kept failing while the first page loaded, each with a sentence that says so."""
        self.exploring = False
        """Once this is set, a request to any other address that keeps failing stops the current event."""
        self._order, self._login, self._turn, self._back_off = order, login, turn, back_off
        self._others = set(map(origin_of, order.origins))
        self._cache: LRUCache[object, Reply] = LRUCache(CACHE_BYTES, lambda reply: len(reply.body) + 1000)
        self._challenged = False

    async def answer(self, request: Request, send: Send) -> Reply | None:
        if request.kind not in ("document", "xhr", *_PARTS):
            return None
        if why := self._objection(request):
            self._block(request, why)
            return None
        if request.top and not (self.loading or self.logging_in):
            self.wanted = request.url if request.method == "GET" else ""
            return None
        varying = () if request.kind in _PARTS else ("cookie", "authorization", "accept", "range")
        url = _BUSTER.sub("", request.url).rstrip("?&")
        key = (request.method, url, request.body, *map(request.headers.get, varying))
        if not self.logging_in and (known := self._cache.get(key)):
            self.repeats += 1
            return known
        reply = await self._insist(request, send)
        if reply and request.top:
            self._follow(request, reply)
        if reply and not self.logging_in and reply.status < 500 and reply.status not in (401, 403, 429):
            self._cache[key] = reply
        return reply

    def forget(self) -> None:
        """After a login, the same requests get other answers."""
        self._cache.clear()

    def _objection(self, request: Request) -> str:
        parts, origin = urlsplit(request.url), origin_of(request.url)
        if request.kind in _PARTS:
            return ""
        if origin != self.origin and (request.top or origin not in self._others):
            return "another origin"
        if request.method not in ("GET", "HEAD", "OPTIONS"):
            reads = request.method == "POST" and (self.logging_in or parts.path in self._order.posts)
            return "" if reads else "unsafe"
        is_start = request.url == self._order.url.partition("#")[0]
        return "unsafe" if not is_start and ACTING.search(unquote(f"{parts.path}?{parts.query}")) else ""

    def _block(self, request: Request, why: str) -> None:
        address = request.url.partition("?")[0][:120]
        name = f"{request.method} {self._login.hidden_in(address) if self._login else address} ({why})"
        self.blocked[name if name in self.blocked or len(self.blocked) < _NAMED else "others"] += 1

    async def _insist(self, request: Request, send: Send) -> Reply | None:
        address = request.url.partition("?")[0][:120]
        is_own = request.kind not in _PARTS or origin_of(request.url) == self.origin
        if self._back_off is None or not is_own or self.logging_in:
            return await self._fetch(request, send)
        for tried in range(1, TRIES + 1):
            try:
                reply = await self._fetch(request, send)
                if reply is None or reply.status not in PASSING:
                    return reply
                why, asked = f"answered {reply.status}", dict(reply.headers).get("retry-after", "")
            except _BROKEN:
                if request.top and tried == TRIES and not self.exploring:
                    raise
                reply, why, asked = None, "broke off", ""
            if address in self.unanswered:
                return reply
            await self._back_off(request.url, tried, asked)
        sentence = f"{self._login.hidden_in(address) if self._login else address} {why}"
        if self.exploring:
            self.stop = self.stop or UnansweredError(sentence)
        else:
            self.unanswered[address] = sentence
        return reply

    async def _fetch(self, request: Request, send: Send) -> Reply | None:
        self.waiting += 1
        try:
            if self._turn:
                await self._turn(request)
        except FetchError as error:
            if request.top:
                raise OSError(str(error).rstrip(".")) from None
            self._block(request, "robots.txt" if "robots.txt" in str(error) else "refused")
            return None
        except (Question, Exception) as error:
            self.stop = error
            return None
        finally:
            self.waiting -= 1
        self.sending += 1
        try:
            reply = await send(self._signed(request))
            asks = any(
                name == "www-authenticate" and value.lower().startswith("basic")
                for name, value in reply.headers
            )
            if asks and self._login and not self._challenged and origin_of(request.url) == self.origin:
                self._challenged = True
                reply = await send(self._signed(request))
        finally:
            self.sending -= 1
        return replace(reply, headers=[each for each in reply.headers if each[0] != "www-authenticate"])

    def _signed(self, request: Request) -> Request:
        if self._login and self._challenged and origin_of(request.url) == self.origin:
            return replace(request, headers={**request.headers, "authorization": self._login.basic})
        return request

    def _follow(self, request: Request, reply: Reply) -> None:
        """The application may have moved to HTTPS, or to or from `www`."""
        target = dict(reply.headers).get("location", "")
        if 300 <= reply.status < 400 and target.startswith(
            ("https://", f"{urlsplit(request.url).scheme}://")
        ):
            (_, host, port), moved = self.origin, origin_of(target)
            if moved[1].removeprefix("www.") == host.removeprefix("www.") and moved[2] in (port, 443):
                self.origin = moved


def origin_of(url: str) -> tuple[str, str, int]:
    try:
        return urlsplit(url).scheme, *host_and_port(url)
    except ValueError:
        return "", "", 0
