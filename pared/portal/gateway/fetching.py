"""Fetches for the gateway as a browser would: it follows redirects, and keeps cookies for the visit."""

import asyncio
from dataclasses import dataclass, replace
from http.cookiejar import Cookie
from urllib.parse import urljoin

import httpx

from extractors.dom.addresses import host_of, site_of
from pared.http.fields import encoded, stated_length
from pared.http.notices import Notice
from pared.http.redirects import MOST_REDIRECTS, redirect_in
from pared.http.resource_types import ResourceType
from pared.http.traffic_kinds import Kind, kind_of_response
from pared.net.client import LARGEST
from pared.pipeline.messages import Request, Response
from pared.portal.admittance import Admittance
from pared.portal.components import Components
from pared.portal.gateway.asking import question_about
from pared.storage.ttl_store import SharedTtlStore

SECONDS = 60
VISIT_SECONDS = 1800
"""A site's cookies are forgotten when it has not been visited for so long."""
MOST_COOKIES, LARGEST_COOKIE = 50, 4096


class NotFetchedError(Exception):
    def __init__(self, notice: Notice) -> None:
        """`notice` refuses the file, or asks the user about it."""
        self.notice = notice


@dataclass(frozen=True, slots=True)
class Visit:
    """A login's or device's cookies, apart for each site. They stay in memory and never reach the device."""

    ttl_store: SharedTtlStore
    owner: str
    """Without one, no cookie is sent or kept."""

    def cookie_header(self, url: str) -> dict[str, str]:
        request = httpx.Request("GET", url, cookies=self._jar(url))
        return {"cookie": request.headers["cookie"]} if "cookie" in request.headers else {}

    def keep(self, url: str, response: Response) -> None:
        jar, request = self._jar(url), httpx.Request("GET", url)
        had_some = bool(jar)
        jar.extract_cookies(
            httpx.Response(response.status, headers=encoded(response.fields), request=request)
        )
        if self.owner and (had_some or jar):
            kept = [each for each in jar.jar if len(each.name) + len(each.value or "") <= LARGEST_COOKIE]
            self.ttl_store.put([self._key(url)], kept[-MOST_COOKIES:], VISIT_SECONDS)

    def _jar(self, url: str) -> httpx.Cookies:
        jar = httpx.Cookies()
        stored: list[Cookie] = self.ttl_store.get(*self._key(url)) or []
        for cookie in stored:
            jar.jar.set_cookie(cookie)
        return jar

    def _key(self, url: str) -> tuple[str, str, str]:
        return "gateway-cookies", self.owner, site_of(host_of(url))


async def fetch(
    proxy: Components, visit: Visit, wanted: Request, form: bytes, asks_at: str
) -> tuple[str, Response | None]:
    """The address at the end of any redirects, and its whole response. Raises `NotFetchedError`.

    There is no response if a redirect names a place in a page, since only the browser can go there.
    With `asks_at`, which begins the gateway's links, a large download is asked about first.
    """

    def admit(kind: Kind, length: int) -> None:
        if refusal := Admittance(proxy.controls).of_body(wanted.user, kind, length):
            raise NotFetchedError(refusal.notice)

    admit(Kind.PAGES, 0)
    async with asyncio.timeout(SECONDS):
        for _ in range(MOST_REDIRECTS):
            posted = {"content-type": "application/x-www-form-urlencoded"} if wanted.method == "POST" else {}
            headers = {**wanted.headers, **posted, **visit.cookie_header(wanted.url)}
            async with proxy.fetcher.fetch(replace(wanted, headers=headers), form) as response:
                visit.keep(wanted.url, response)
                if (redirect := redirect_in(response.status, response.headers)) is None:
                    if response.rest:
                        admit(kind_of(wanted.url, response), stated_length(response.headers) or 0)
                        sent = replace(wanted, headers=headers)
                        if asks_at and (asked := await question_about(proxy, sent, response, asks_at)):
                            raise NotFetchedError(asked)
                    return wanted.url, await response.whole(LARGEST)
            url = urljoin(wanted.url, redirect.location)
            if not redirect.keeps_method:
                wanted, form = replace(wanted, method="GET"), b""
            if url.partition("#")[2] and wanted.method == "GET" and wanted.type is ResourceType.PAGE:
                return url, None
            wanted = replace(wanted, url=url.partition("#")[0])
    raise httpx.TooManyRedirects("it redirects without end")


def kind_of(url: str, got: Response) -> Kind:
    return kind_of_response(Kind.OTHER, url, ResourceType.PAGE, got.headers)
