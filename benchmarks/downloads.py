"""What the question before a download, and a PDF's text, cost on the slow link, in IP packets. Needs root.

    sudo python -m benchmarks.downloads [PDF...]

The question is about a file of 310 MB. Each place where pared runs is measured on a link of its own.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import httpx

from extractors.dom.actions import action_url
from tests.downloads import FILE, NAVIGATION, link, ranged
from tests.origin import Origin
from tests.running import Pared, command
from tests.slow_link import FAR, NEAR, SlowLink, run

SHAPE = "2mbit,600ms"
SIZE = 310_000_000
QUIET_SECONDS = 2
PLAN = ("--data-plan", "200GB")
ALLOWED = ("--allow-destination", FAR)


def cost[T](slow: SlowLink, act: Callable[[], T]) -> tuple[T, int]:
    """What `act` gives, and the bytes that crossed until the link was quiet again."""
    before, result, seen = slow.bytes, act(), -1
    while seen != slow.bytes:
        seen = slow.bytes
        time.sleep(QUIET_SECONDS)
    return result, seen - before


def start(slow: SlowLink, place: str, folder: Path, stack: ExitStack) -> httpx.Client:
    """A browser of the proxy, whose first request has been made."""
    if place == "router":
        proxy = stack.enter_context(Pared(folder, "--cap-side", "origin", *PLAN, *ALLOWED))
        return proxy.client(headers=NAVIGATION)
    with slow.far_end():
        flags = ("--lan", "--cap-side", "client", *PLAN) if place == "server" else ()
        far = stack.enter_context(Pared(folder / "far", "--listen", FAR, *ALLOWED, *flags))
    if place == "server":
        far.url = f"http://{FAR}:{far.port}"
        return far.client(headers=NAVIGATION, address=NEAR, timeout=120)
    invited = command("link", "add", "boat", "--address", f"{FAR}:{far.port}", "--data-dir", far.data_dir)
    return stack.enter_context(Pared(folder / "near", "--link", invited.stdout, *PLAN)).client(
        headers=NAVIGATION, timeout=120
    )


def measure(slow: SlowLink, place: str, pdfs: list[str]) -> list[str]:
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        with slow.far_end():
            origin = stack.enter_context(Origin(address=(FAR, 0)))
        origin.url = f"http://{FAR}:{origin.server_port}"
        browser = start(slow, place, Path(folder), stack)
        cost(slow, lambda: browser.get(origin.add("The first request opens the connections.")))
        url = origin.add(ranged(memoryview(FILE[:1_000_000] * (SIZE // 1_000_000))))
        question, size = cost(slow, lambda: browser.get(url))
        assert "This is 310 MB" in question.text
        lines = [f"{place}: the question cost {size / 1000:.1f} kB"]
        for file in map(Path, pdfs if place != "router" else ()):
            data = file.read_bytes()
            address, parts = action_url(origin.add(data, "application/pdf"), "pdf-1"), []
            while address:
                text, size = cost(slow, lambda address=address: browser.get(address))
                address = link(text, "Next") if len(parts) < 2 else None
                parts.append(f"{size / 1000:.1f}")
            lines.append(f"  {file.name}, {len(data) / 1000:.0f} kB: first parts of {', '.join(parts)} kB")
        return lines


if __name__ == "__main__":
    from benchmarks import downloads

    for each in ("server", "router", "pair"):
        print(*run(SHAPE, downloads.measure, each, sys.argv[1:]), sep="\n", flush=True)
