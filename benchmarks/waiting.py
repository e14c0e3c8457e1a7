"""How long a phone waits for pages, on a slow link and on a fast one.

    sudo python -m benchmarks.waiting WARCS

The slow link carries 400 kbit/s each way with a round trip of 300 ms. Every cache starts empty, the proxy's
too. Figures are medians over pages; a load that is not over after two minutes counts as two minutes.
"""

import asyncio
from contextlib import suppress
from statistics import median
from typing import NamedTuple

from playwright.async_api import Browser, Error

from benchmarks import page_loads_rig as rig
from benchmarks.page_loads_replay import pages

SLOW, FAST = (400_000, 0.3), (0, 0)
LONGEST = 120
FIRST_PAINT = """() => new Promise(found => new PerformanceObserver(seen => {
    for (const paint of seen.getEntriesByName("first-contentful-paint")) found(paint.startTime);
}).observe({type: "paint", buffered: true}))"""
LOADED = "performance.getEntriesByType('navigation')[0].loadEventStart"


class Wait(NamedTuple):
    """In seconds from the start of the navigation."""

    paint: float
    load: float


async def wait(browser: Browser, url: str, link: rig.Link) -> Wait:
    paint = load = LONGEST
    async with rig.phone(browser, link) as tab:
        with suppress(Error):
            await tab.goto(url, timeout=LONGEST * 1000)
            load = await tab.evaluate(LOADED) / 1000 or LONGEST
        with suppress(Error, TimeoutError):
            paint = await asyncio.wait_for(tab.evaluate(FIRST_PAINT), 10) / 1000
    return Wait(paint, load)


async def wait_for_each(urls: list[str], port: int, shape: tuple[float, float], at_once: int) -> list[Wait]:
    slots = asyncio.Semaphore(at_once)
    async with rig.chromium(trusting=True) as browser:

        async def one(url: str) -> Wait:
            async with slots:
                return await wait(browser, url, rig.Link(port, *shape))

        return await asyncio.gather(*map(one, urls))


def main() -> None:
    parser = rig.arguments(__doc__)
    parser.add_argument("--part", choices=("load", "reader", "fast"), action="append", help="all by default")
    parser.add_argument("--at-once", type=int, default=1, help="phones that load side by side on slow links")
    args = parser.parse_args()
    urls = rig.chosen(pages(args.warcs), args)
    parts = args.part or ("load", "reader", "fast")
    rig.isolate()
    with rig.web(args.warcs) as scratch:

        def measure(via: str, shape: tuple[float, float]) -> list[Wait]:
            with rig.route(via, scratch, args.filter_list) as port:
                at_once = args.at_once if shape == SLOW else 1
                waits = asyncio.run(wait_for_each(list(urls.values()), port, shape, at_once))
            paint, load = map(median, zip(*waits, strict=True))
            link = "slow" if shape == SLOW else "fast"
            print(f"{link} link, {via:8} first paint {paint:.3f} s, load event {load:.3f} s", flush=True)
            return waits

        if "load" in parts:
            pairs = zip(measure("ziproxy", SLOW), measure("lean", SLOW), strict=True)
            share = median(ours.load / theirs.load for theirs, ours in pairs)
            print(f"lean takes {share:.2f} of Ziproxy's time")
        if "reader" in parts:
            shown = sum(one.paint <= 2 for one in measure("reader", SLOW))
            print(f"{shown} of {len(urls)} reader pages show within 2 s")
        if "fast" in parts:
            pairs = zip(measure("direct", FAST), measure("lean", FAST), strict=True)
            added = median(ours.paint - theirs.paint for theirs, ours in pairs)
            print(f"lean adds {added * 1000:.0f} ms to the first paint")


if __name__ == "__main__":
    main()
