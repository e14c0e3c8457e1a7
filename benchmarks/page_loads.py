"""What whole page loads cost a phone on a slow link, in bytes and seconds, and how much of each page arrives.

    sudo python -m benchmarks.page_loads WARCS ziproxy far:lean pair:lean --link 1mbit,700ms --out DIR

Chromium loads each page in a new profile and scrolls to its end. Where index.json gives a page an `after`,
that page of the same site is visited first and not counted. Bytes are the IP packets on an emulated link, in
both directions. The web is always at the far end, and a route says where the proxies are:

    route          near end                  far end
    direct
    ziproxy                                  Ziproxy, behind a front that decrypts for it
    ziproxy-pair   the front that decrypts   Ziproxy
    far:LEVEL                                pared
    wireguard:LEVEL  a WireGuard client      pared --wireguard
    near:LEVEL     pared
    pair:LEVEL     pared                     pared

DIR gets a folder for each kind of run. In it, each route and page has a screenshot and a record of every
request, beside the pictures that `benchmarks.pictures` compares. Loads of the first three routes are not
repeated once they are there. Sizes, times and ratios are medians over pages, and shares kept are means.
Needs root, and the programs chromium, certutil, ip and ziproxy, and for WireGuard nft, wg-quick and
wireguard-go.
"""

import argparse
import asyncio
import hashlib
import json
import re
import ssl
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from statistics import mean, median

import httpx
import psutil
from playwright.async_api import Browser, Error, Page, Request

from benchmarks import page_loads_rig as rig
from benchmarks.page_loads_replay import DOWNLOAD, index, pages
from benchmarks.servers import cpu_seconds
from extractors.levels import Level
from tests import slow_link

PEERS = ("direct", "ziproxy", "ziproxy-pair")
ROUTES = (*PEERS, *(f"{place}:{level}" for place in ("far", "wireguard", "near", "pair") for level in Level))
TIMES = ("first paint", "largest paint", "load event")
BLANK_BELOW = 0.05
LONGEST = 120  # seconds; a load that takes longer counts as this
DOWNLOAD_HEAD_START = 10  # seconds in which a download fills the link before the first page
LINK_STATUS = "link-status.txt"
TO_THE_END = """async () => {
    const end = () => Math.min(60000, document.documentElement.scrollHeight);
    for (let top = 0; top < end(); top += 1400) {
        scrollTo(0, top);
        await new Promise(requestAnimationFrame);
    }
}"""
CONTENT = """() => ({
    text: document.body && location.protocol != "chrome-error:" ? document.body.innerText : "",
    zoom: 360 / document.documentElement.clientWidth,
    pictures: Array.from(document.images, image => ({
        src: image.src.slice(0, 2000), url: image.currentSrc.slice(0, 2000), natural: image.naturalWidth,
        width: image.width, height: image.height, drawn: image.offsetWidth > 0,
        fit: getComputedStyle(image).objectFit,
    })),
})"""
PAINTS = """() => {
    const observer = new PerformanceObserver(() => {});
    observer.observe({type: "largest-contentful-paint", buffered: true});
    const first = performance.getEntriesByName("first-contentful-paint")[0];
    const largest = observer.takeRecords().pop() ?? first;
    return first ? {"first paint": first.startTime / 1000, "largest paint": largest.startTime / 1000} : {};
}"""


async def describe(request: Request, bodies: Path) -> dict:
    row = {"url": request.url[:2000], "kind": request.resource_type, "bytes": 0}
    with suppress(Error, TimeoutError):
        async with asyncio.timeout(10):
            response = await request.response()
            row |= {"status": response.status, "bytes": (await request.sizes())["responseBodySize"]}
            if request.resource_type == "image" and response.status == 200:
                body = await response.body()
                row["body"] = hashlib.sha256(body).hexdigest()[:20]
                (bodies / row["body"]).write_bytes(body)
    return row


async def visit(tab: Page, url: str, route: rig.Route, *, busy_link: bool = False) -> dict[str, float]:
    """Loads a page and scrolls to its end. Returns what that cost."""

    async def settle() -> None:
        link = route.link
        await (asyncio.sleep(3 + 4 * link.shape.round_trip) if busy_link else rig.falls_quiet(link))

    def counters() -> dict[str, float]:
        cpu = {"near CPU": cpu_seconds(psutil.Process(route.near_end.process.pid))} if route.near_end else {}
        return {"bytes": route.link.bytes} | cpu

    before, began = counters(), time.monotonic()
    with suppress(Error):
        await tab.goto(url, timeout=LONGEST * 1000)
    times = dict.fromkeys(TIMES, time.monotonic() - began)  # A page that paints nothing keeps these.
    await settle()
    with suppress(Error, TimeoutError):
        times |= await asyncio.wait_for(tab.evaluate(PAINTS), 10)
        await asyncio.wait_for(tab.evaluate(TO_THE_END), 10)
    await settle()
    return times | {name: count - before[name] for name, count in counters().items()}


async def load(
    browser: Browser, route: rig.Route, page: dict, record: Path, args: argparse.Namespace
) -> dict:
    url, finished = page["url"], []
    seen = {"text": "", "zoom": 1, "pictures": []}
    if args.second_user:
        async with rig.phone(browser, route.become_user(0)) as tab:
            await visit(tab, url, route)
        await rig.falls_quiet(route.link)
    async with rig.phone(browser, route.become_user(int(args.second_user))) as tab:
        if earlier := url if args.again else page.get("after"):
            await visit(tab, earlier, route, busy_link=args.download)
            await tab.goto("about:blank")
        tab.on("requestfinished", lambda request: finished.append(request))
        spent = await visit(tab, url, route, busy_link=args.download)
        with suppress(Error, TimeoutError):
            seen = await asyncio.wait_for(tab.evaluate(CONTENT), 10)
            await tab.evaluate("scrollTo({top: 0, behavior: 'instant'})")
            await tab.screenshot(path=record.with_suffix(".png"), scale="css", timeout=8000)
        bodies = record.parents[1] / "bodies"
        requests = await asyncio.gather(*(describe(request, bodies) for request in finished))
    await asyncio.sleep(2 * route.link.shape.round_trip)  # Its connections close before the next page counts.
    return seen | spent | {"requests": requests}


async def keep_downloading(route: rig.Route) -> None:
    trust = ssl.create_default_context(cafile=route.authority)
    async with httpx.AsyncClient(proxy=route.become_user(0), verify=trust, timeout=None) as client:
        while True:
            async with client.stream("GET", DOWNLOAD) as response:
                async for _ in response.raise_for_status().aiter_raw():
                    pass


async def load_each(
    route: rig.Route, wanted: dict[str, dict], folder: Path, args: argparse.Namespace
) -> None:
    async with rig.chromium(route.authority) as browser, asyncio.TaskGroup() as tasks:
        if args.download:
            download = tasks.create_task(keep_downloading(route))
            await asyncio.sleep(DOWNLOAD_HEAD_START)
        for name, page in wanted.items():
            record = folder / f"{name}.json"
            record.write_text(json.dumps(await load(browser, route, page, record, args)))
        if args.download:
            download.cancel()


def measure(link: slow_link.SlowLink, via: str, wanted: dict, out: Path, args: argparse.Namespace) -> None:
    if args.initial_window:
        change = f"ip route replace {slow_link.NETWORK} dev far initcwnd {args.initial_window}"
        subprocess.run([*link.far_prefix, *change.split()], check=True)
    with rig.route(link, via, args) as route:
        asyncio.run(load_each(route, wanted, out / via, args))
        if route.near_end:
            (out / via / LINK_STATUS).write_text(json.dumps(route.link_status()))


def read(out: Path, via: str, name: str) -> dict:
    return json.loads((out / via / f"{name}.json").read_text())


def text_kept(load: dict, direct: dict) -> float:
    ours, theirs = (Counter(re.findall(r"\w+", one["text"].lower())) for one in (load, direct))
    return (ours & theirs).total() / theirs.total() if theirs else 1


def pictures_loaded(load: dict) -> int:
    return sum(one["natural"] > 8 and min(one["width"], one["height"]) >= 64 for one in load["pictures"])


def costs(out: Path, via: str, names: list[str], measure: str) -> list[float]:
    """A blank page is charged what the direct load cost."""
    pairs = ((read(out, via, name), read(out, "direct", name)) for name in names)
    return [(ours if text_kept(ours, direct) >= BLANK_BELOW else direct)[measure] for ours, direct in pairs]


def ratio(above: list[float], below: list[float]) -> float:
    return median(one / max(other, 0.001) for one, other in zip(above, below, strict=True))


def summary(out: Path, via: str, names: list[str], peers: list[str], alone: Path | None) -> list[dict]:
    """Lines of figures. `alone` is given beside a download: it is the folder of the same run without one."""
    ours = {measure: costs(out, via, names, measure) for measure in (*TIMES, "bytes")}
    compared = TIMES[1:] if alone else ("bytes", *TIMES[1:])
    pairs = [(read(out, via, name), read(out, "direct", name)) for name in names]
    counts = [(pictures_loaded(load), pictures_loaded(direct)) for load, direct in pairs]
    figures = {} if alone else {"kB": median(ours["bytes"]) / 1000, "kB in all": sum(ours["bytes"]) / 1000}
    figures |= {f"{measure} s": median(ours[measure]) for measure in TIMES}
    figures["text kept"] = mean(text_kept(*pair) for pair in pairs)
    figures["pictures kept"] = mean([min(1, kept / direct) for kept, direct in counts if direct] or [1])
    figures["blank pages"] = sum(text_kept(*pair) < BLANK_BELOW for pair in pairs)
    lines = [figures]
    for peer in peers:
        ratios = {each: ratio(costs(out, peer, names, each), ours[each]) for each in compared}
        lines.append({f"times under {peer}:": ratios})
    if alone and all((alone / each / f"{name}.json").exists() for each in ("direct", via) for name in names):
        ratios = {each: ratio(ours[each], costs(alone, via, names, each)) for each in compared}
        lines.append({"times slower than with no download:": ratios})
    if via.startswith("pair:") and not alone:
        status = json.loads((out / via / LINK_STATUS).read_text())
        unused = status["bytes_ahead_unused"] / (status["bytes_received"] + status["bytes_sent"])
        cpu = median(load["near CPU"] for load, _ in pairs)
        lines.append({"near end's CPU ms a page": cpu * 1000, "% sent ahead and never used": unused * 100})
    return lines


def spelled(figures: dict) -> str:
    return ", ".join(
        f"{name} {spelled(value) if isinstance(value, dict) else f'{round(value, 2):g}'}"
        for name, value in figures.items()
    )


def main() -> None:
    parser = rig.arguments(__doc__)
    parser.add_argument("via", nargs="+", choices=ROUTES, metavar="route")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--link", default="50mbit,10ms", help="rate, round trip and loss: 400kbit,300ms,2%%")
    parser.add_argument("--at-once", type=int, default=1, help="routes side by side, each on its own link")
    parser.add_argument("--initial-window", type=int, help="packets, for TCP at the far end; Linux's is 10")
    kinds = parser.add_mutually_exclusive_group()
    kinds.add_argument("--again", action="store_true", help="count a second visit to each page")
    kinds.add_argument(
        "--second-user", action="store_true", help="count another user's visit after the first"
    )
    kinds.add_argument("--download", action="store_true", help="keep a download running, and count no bytes")
    args = parser.parse_args()
    if args.second_user and any(via.startswith("wireguard:") for via in args.via):
        parser.error("a WireGuard route has only one user")
    listed, urls = index(args.warcs), rig.chosen(pages(args.warcs), args)
    routes = list(dict.fromkeys(["direct", *args.via]))
    plain = args.out / f"{args.warcs.resolve().name},{args.link.replace('/', '')}"
    kind = next((f",{name}" for name in ("again", "second_user", "download") if getattr(args, name)), "")
    out = plain.with_name(plain.name + kind + (f",{args.initial_window}" if args.initial_window else ""))

    def complete(via: str) -> None:
        for folder in (via, "bodies"):
            (out / folder).mkdir(parents=True, exist_ok=True)
        done = {path.stem for path in (out / via).glob("*.json")} if via in PEERS else set()
        if wanted := {name: listed.get(name, {"url": url}) for name, url in urls.items() if name not in done}:
            slow_link.run(args.link, measure, via, wanted, out, args)

    print(f"{len(urls)} pages, in {out}", flush=True)
    with ThreadPoolExecutor(args.at_once) as pool:
        list(pool.map(complete, routes))
    for via in routes:
        far_end_alone = re.sub("^(pair|wireguard):", "far:", via)
        peers = [peer for peer in routes if peer != via != "direct" and peer in (*PEERS, far_end_alone)]
        lines = summary(out, via, list(urls), peers, plain if args.download else None)
        print(via, *map(spelled, lines), sep="\n    ")


if __name__ == "__main__":
    main()
