"""Simulated phones. Chromium loads each page once at each level; a light client then repeats its requests.

Every page load opens new connections and has nothing cached, as a first visit to a site does.
"""

import asyncio
import ssl
import time
from collections.abc import Iterator
from contextlib import suppress
from random import Random
from typing import NamedTuple

import http_sf
import httpx
from playwright.async_api import Browser, Error, Request

from benchmarks.page_loads_rig import Link, phone
from monitor.simulation import think_time

SCROLL = """async () => {
    for (let top = 0; top < Math.min(document.documentElement.scrollHeight, 60000); top += 2 * innerHeight) {
        scrollTo(0, top);
        await new Promise(requestAnimationFrame);
    }
}"""
NOT_REPEATED = ("host", "connection", "proxy-connection", "content-length")
TRUSTING = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # the namespace holds only the benchmark's own servers
TRUSTING.check_hostname, TRUSTING.verify_mode = False, ssl.CERT_NONE


class Visit(NamedTuple):
    began: float
    seconds: float
    level: str  # "failed" if the page did not come


def applied_level(headers) -> str:
    fields = http_sf.parse(headers.get("pared-applied", "level=off").encode(), tltype="dictionary")
    return str(fields.get("level", ["off"])[0])


async def record(browser: Browser, url: str, port: int) -> dict:
    """One page load by Chromium: its requests, the document's first, and the bytes that it took."""
    link, asked, level = Link(port), [], "off"
    async with phone(browser, link) as page:
        page.on("request", lambda request: asked.append(request))
        with suppress(Error, TimeoutError):
            level = applied_level((await page.goto(url, timeout=60_000)).headers)
            await asyncio.wait_for(page.evaluate(SCROLL), 20)
        await link.falls_quiet()
        size = link.bytes
        wanted = [asked[0], *(each for each in asked[1:] if is_subresource(each))]
        return {"level": level, "bytes": size, "requests": await asyncio.gather(*map(describe, wanted))}


def is_subresource(request: Request) -> bool:
    redirected_page = request.is_navigation_request() and request.frame.parent_frame is None
    return request.url.startswith("http") and not redirected_page


async def describe(request: Request) -> dict:
    headers = request.headers
    with suppress(Error, TimeoutError):
        headers = await asyncio.wait_for(request.all_headers(), 5)
    kept = {name: value for name, value in headers.items() if name[0] != ":" and name not in NOT_REPEATED}
    return {"method": request.method, "url": request.url, "headers": kept}


class User(Link):
    """A phone with an address of its own. Its link counts every byte, apart from pared's own counters."""

    def __init__(self, number: int, proxy_port: int) -> None:
        super().__init__(proxy_port)
        self.address = f"127.1.{number // 250}.{number % 250 + 1}"
        self.chance = Random(number)

    async def connect(self, near_in: asyncio.StreamReader, near_out: asyncio.StreamWriter) -> None:
        with suppress(OSError, asyncio.CancelledError):
            far_in, far_out = await asyncio.open_connection(
                "127.0.0.1", self.port, local_addr=(self.address, 0)
            )
            await asyncio.gather(self.carry(near_in, far_out, "up"), self.carry(far_in, near_out, "down"))

    async def browse(self, deck: Iterator[list[dict]], think: float, visits: list[Visit]) -> None:
        relay = await asyncio.start_server(self.connect, "127.0.0.1", 0)
        proxy = f"http://127.0.0.1:{relay.sockets[0].getsockname()[1]}"
        await asyncio.sleep(self.chance.uniform(0, think))
        while True:
            began = time.monotonic()
            async with httpx.AsyncClient(proxy=proxy, verify=TRUSTING, http2=True, timeout=60) as client:
                level = await load(client, next(deck))
            visits.append(Visit(began, time.monotonic() - began, level))
            await asyncio.sleep(think_time(self.chance, think))


async def load(client: httpx.AsyncClient, recordings: list[dict]) -> str:
    """Fetch the document, then what Chromium fetched when it was given a document of that level."""
    turns = asyncio.Semaphore(12)

    async def fetch(request: dict, follow_redirects: bool = False) -> httpx.Response | None:
        with suppress(httpx.HTTPError, httpx.InvalidURL, OSError):  # such as a refused ad host
            async with turns, client.stream(**request, follow_redirects=follow_redirects) as response:
                async for _ in response.aiter_raw():
                    pass
                return response
        return None

    document = await fetch(recordings[0]["requests"][0], follow_redirects=True)
    if document is None or document.is_server_error:
        return "failed"
    level = applied_level(document.headers)
    recording = next((each for each in recordings if each["level"] == level), recordings[0])
    await asyncio.gather(*map(fetch, recording["requests"][1:]))
    return level
