"""What whole page loads cost a phone on the wire, and how much of each page arrives.

    sudo python -m benchmarks.page_loads WARCS ziproxy lean no-scripts no-images reader --out DIR

Chromium loads each page with a cold cache and scrolls to its end. DIR gets, for each route and page, a
screenshot and a record of every request, and the pictures that `benchmarks.pictures` compares. Direct and
Ziproxy loads that DIR already holds are not repeated.
"""

import asyncio
import hashlib
import json
import re
from collections import Counter
from contextlib import suppress
from pathlib import Path
from statistics import mean, median

from playwright.async_api import Browser, Error, Request

from benchmarks import page_loads_rig as rig
from benchmarks.page_loads_replay import pages

PEERS = ("direct", "ziproxy")
BLANK_BELOW = 0.05
TO_THE_END = """async () => {
    const end = () => Math.min(60000, document.documentElement.scrollHeight);
    for (let top = 0; top < end(); top += 1400) {
        scrollTo(0, top);
        await new Promise(requestAnimationFrame);
    }
}"""
CONTENT = """() => ({
    text: document.body ? document.body.innerText : "",
    zoom: 360 / document.documentElement.clientWidth,
    pictures: Array.from(document.images, image => ({
        src: image.src.slice(0, 2000), url: image.currentSrc.slice(0, 2000), natural: image.naturalWidth,
        width: image.width, height: image.height, drawn: image.offsetWidth > 0,
        fit: getComputedStyle(image).objectFit,
    })),
})"""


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


async def load(browser: Browser, url: str, port: int, record: Path) -> dict:
    link, finished = rig.Link(port), []
    seen = {"text": "", "zoom": 1, "pictures": []}
    async with rig.phone(browser, link) as tab:
        tab.on("requestfinished", lambda request: finished.append(request))
        with suppress(Error):
            await tab.goto(url, timeout=30_000)
        with suppress(Error, TimeoutError):
            await asyncio.wait_for(tab.evaluate(TO_THE_END), 10)
        await link.falls_quiet()
        spent = {"bytes": link.bytes, "connections": link.connections}
        with suppress(Error, TimeoutError):
            seen = await asyncio.wait_for(tab.evaluate(CONTENT), 10)
            await tab.evaluate("scrollTo({top: 0, behavior: 'instant'})")
            await tab.screenshot(path=record.with_suffix(".png"), scale="css", timeout=8000)
        bodies = record.parents[1] / "bodies"
        requests = await asyncio.gather(*(describe(request, bodies) for request in finished))
    return seen | spent | {"requests": requests}


async def load_each(urls: dict[str, str], port: int, folder: Path) -> None:
    async with rig.chromium() as browser:
        for name, url in urls.items():
            record = folder / f"{name}.json"
            record.write_text(json.dumps(await load(browser, url, port, record)))


def read(out: Path, via: str, name: str) -> dict:
    return json.loads((out / via / f"{name}.json").read_text())


def text_kept(load: dict, direct: dict) -> float:
    ours, theirs = (Counter(re.findall(r"\w+", one["text"].lower())) for one in (load, direct))
    return (ours & theirs).total() / theirs.total() if theirs else 1


def pictures_loaded(load: dict) -> int:
    return sum(one["natural"] > 8 and min(one["width"], one["height"]) >= 64 for one in load["pictures"])


def cost(load: dict, direct: dict) -> int:
    """A blank page is charged the direct load's bytes."""
    return (load if text_kept(load, direct) >= BLANK_BELOW else direct)["bytes"]


def summary(out: Path, via: str, names: list[str], peers: list[str]) -> dict[str, float]:
    pairs = [(read(out, via, name), read(out, "direct", name)) for name in names]
    figures = {"median kB": median(cost(*pair) for pair in pairs) / 1000}
    for peer in peers:
        figures[f"times under {peer}"] = median(
            cost(read(out, peer, name), direct) / cost(ours, direct)
            for name, (ours, direct) in zip(names, pairs, strict=True)
        )
    counts = [(pictures_loaded(ours), pictures_loaded(direct)) for ours, direct in pairs]
    figures["text kept"] = mean(text_kept(*pair) for pair in pairs)
    figures["pictures kept"] = mean([min(1, ours / theirs) for ours, theirs in counts if theirs] or [1])
    figures["blank pages"] = sum(text_kept(*pair) < BLANK_BELOW for pair in pairs)
    return figures


def main() -> None:
    parser = rig.arguments(__doc__)
    parser.add_argument("via", nargs="+", help="ziproxy, or a level of pared")
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()
    urls = rig.chosen(pages(args.warcs), args)
    routes = list(dict.fromkeys(["direct", *args.via]))
    rig.isolate()
    with rig.web(args.warcs) as scratch:
        for at, via in enumerate(routes):
            for folder in (via, "bodies"):
                (args.out / folder).mkdir(parents=True, exist_ok=True)
            done = {path.stem for path in (args.out / via).glob("*.json")} if via in PEERS else set()
            if missing := {name: url for name, url in urls.items() if name not in done}:
                with rig.route(via, scratch, args.filter_list) as port:
                    asyncio.run(load_each(missing, port, args.out / via))
            figures = summary(args.out, via, list(urls), [peer for peer in routes[:at] if peer in PEERS])
            print(
                f"{via:11}", ", ".join(f"{name} {value:.4g}" for name, value in figures.items()), flush=True
            )


if __name__ == "__main__":
    main()
