"""What the page-load benchmarks share: a phone, its link, the proxies, and a network with no way out."""

import argparse
import asyncio
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress
from itertools import count
from pathlib import Path

from playwright.async_api import Browser, Page, async_playwright

WEB, PROXY, ZIPROXY = 9101, 9102, 9103
REPLAY = [sys.executable, "-m", "benchmarks.page_loads_replay"]
ZIPROXY_SETTINGS = {
    "Address": '"127.0.0.1"',
    "Port": ZIPROXY,
    "NextProxy": '"127.0.0.1"',
    "NextPort": WEB,
    "ImageQuality": "{30,25,25,20}",
    "AllowLookChange": "true",
    "MaxSize": 8 << 20,
}
_ADDRESSES = (f"127.1.{number // 250}.{number % 250 + 1}" for number in count())
AGENT = (
    "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) "
    "Chrome/140.0.0.0 Mobile Safari/537.36"
)


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("warcs", type=Path, help="a folder of WARC files, one page in each")
    parser.add_argument("--filter-list", action="append", default=[], help="passed on to pared")
    parser.add_argument("--every", type=int, default=1, help="take every Nth page")
    parser.add_argument("--only", action="append", default=[], help="take the pages whose name has this")
    return parser


def chosen(pages: dict[str, str], args: argparse.Namespace) -> dict[str, str]:
    sample = list(pages.items())[:: args.every]
    return {name: url for name, url in sample if not args.only or any(part in name for part in args.only)}


def isolate() -> None:
    """Move into a network namespace that has only loopback: captured pages name real hosts. Needs root."""
    os.unshare(os.CLONE_NEWNET)
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)


@contextmanager
def listening(command: list[str], port: int) -> Iterator[int]:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            while True:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                if process.poll() is not None:
                    raise SystemExit(f"{' '.join(command)} ended before it listened")
                time.sleep(0.1)
            yield port
        finally:
            process.terminate()


@contextmanager
def web(warcs: Path) -> Iterator[Path]:
    """Replay the captures. Gives a scratch folder, which holds the replay's certificate authority."""
    with tempfile.TemporaryDirectory() as scratch, listening([*REPLAY, str(warcs), str(WEB), scratch], WEB):
        yield Path(scratch)


@contextmanager
def route(via: str, scratch: Path, filter_lists: list[str]) -> Iterator[int]:
    """Start `direct`, `ziproxy` or a level of pared, with empty caches. Gives the port for the phone."""
    with ExitStack() as stack:
        if via == "direct":
            yield WEB
        elif via == "ziproxy":
            settings = scratch / "ziproxy.conf"
            settings.write_text("".join(f"{key} = {value}\n" for key, value in ZIPROXY_SETTINGS.items()))
            control = ["ziproxy", "-c", str(settings), "-p", str(scratch / "ziproxy.pid")]
            subprocess.run([*control, "-d"], check=True)
            stack.callback(subprocess.run, [*control, "-k"])
            yield stack.enter_context(listening([*REPLAY, str(ZIPROXY), str(PROXY), str(scratch)], PROXY))
        else:
            command = [str(Path(sys.executable).with_name("pared")), "serve", f"--port={PROXY}"]
            command += [f"--level={via}", "--https=intercept", f"--parent-proxy=http://127.0.0.1:{WEB}"]
            command += [f"--data-dir={stack.enter_context(tempfile.TemporaryDirectory())}"]
            command += [f"--origin-ca={scratch / 'mitmproxy-ca-cert.pem'}"]
            command += [f"--filter-list={path}" for path in filter_lists]
            yield stack.enter_context(listening(command, PROXY))


class Link:
    """The phone's link: a relay that counts bytes both ways and, given a rate, paces and delays them.

    All connections share each direction's rate, taking turns by packet. Opening one costs a round trip.
    """

    def __init__(self, port: int, bits_a_second: float = 0, round_trip: float = 0) -> None:
        self.port, self.rate, self.delay = port, bits_a_second / 8, round_trip / 2
        self.address = next(_ADDRESSES)
        """The proxy takes each link for another user."""
        self.bytes = self.connections = 0
        self.last_used = 0.0
        self.free_at = {"up": 0.0, "down": 0.0}

    async def connect(self, near_in: asyncio.StreamReader, near_out: asyncio.StreamWriter) -> None:
        self.connections += 1
        with suppress(OSError, asyncio.CancelledError):
            await asyncio.sleep(2 * self.delay)
            far_in, far_out = await asyncio.open_connection(
                "127.0.0.1", self.port, local_addr=(self.address, 0)
            )
            await asyncio.gather(self.carry(near_in, far_out, "up"), self.carry(far_in, near_out, "down"))

    async def carry(self, source: asyncio.StreamReader, sink: asyncio.StreamWriter, way: str) -> None:
        later = asyncio.get_running_loop().call_later
        with suppress(OSError):
            while not sink.is_closing() and (packet := await source.read(1460 if self.rate else 1 << 16)):
                self.bytes += len(packet)
                self.last_used = now = time.monotonic()
                if self.rate:
                    self.free_at[way] = max(now - 0.005, self.free_at[way]) + len(packet) / self.rate
                    await asyncio.sleep(self.free_at[way] - now)
                    later(self.delay, lambda late=packet: sink.is_closing() or sink.write(late))
                else:
                    sink.write(packet)
        later(self.delay + 0.001, sink.close)

    async def falls_quiet(self, pause: float = 1.2, limit: float = 12) -> None:
        self.last_used = start = time.monotonic()
        while True:
            left = min(self.last_used + pause, start + limit) - time.monotonic()
            if left <= 0:
                return
            await asyncio.sleep(left)


@asynccontextmanager
async def chromium(*, trusting: bool = False) -> AsyncIterator[Browser]:
    """Unless it is `trusting`, it refuses each host's certificate once and connects again."""
    flags = ["--ignore-certificate-errors"] if trusting else []
    async with async_playwright() as playwright:
        yield await playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


@asynccontextmanager
async def phone(browser: Browser, link: Link) -> AsyncIterator[Page]:
    """A tab of 360x740 CSS pixels at twice that density, with nothing cached."""
    relay = await asyncio.start_server(link.connect, "127.0.0.1", 0)
    context = await browser.new_context(
        proxy={"server": f"http://127.0.0.1:{relay.sockets[0].getsockname()[1]}"},
        ignore_https_errors=True,
        viewport={"width": 360, "height": 740},
        device_scale_factor=2,
        is_mobile=True,
        user_agent=AGENT,
    )
    try:
        yield await context.new_page()
    finally:
        await context.close()
        relay.close()
