"""How pages look at `lean`, against a direct load in which the browser blocks the same ads.

    sudo python -m benchmarks.looks WARCS --out DIR --filter-list easylist.txt

Chromium loads each page as a phone and scrolls through its first three screens. Those are compared in cells
of 12 CSS pixels, by their mean colour. Rows may stretch and shrink, so that the other line breaks of
another typeface count for little. DIR gets each pair of screenshots side by side, with the direct load on
the left. Direct loads are not repeated once they are there. Needs root, and chromium, certutil and ip.
"""

import asyncio
import tempfile
from contextlib import suppress
from pathlib import Path
from statistics import median

import numpy
from PIL import Image
from playwright.async_api import Error, Page, Route

from benchmarks import page_loads_rig as rig
from benchmarks.page_loads_replay import pages
from extractors.filters.ads.blocker import Blocker
from pared.pipeline.filter_lists import compile_lists
from tests.running import Pared

HEIGHT = 3 * 740
CELL = 12
STEP = 4
"""How many pixels apart the rows of cells begin."""
COMPARED = 0.8
"""The share of the direct screenshot, since longer text pushes its end out of the other."""
NOTICEABLE = 40
"""A difference in a cell's red, green or blue, out of 255."""
KINDS = {"xhr": "xmlhttprequest", "fetch": "xmlhttprequest", "document": "subdocument"}
"""Where filter lists have another word than Playwright."""
NAMES = """() => {
    const all = [...document.querySelectorAll("*")];
    return [[...new Set(all.flatMap(each => [...each.classList]))], all.map(each => each.getAttribute("id"))];
}"""
HIDE = """selectors => {
    const sheet = new CSSStyleSheet();
    for (const each of selectors) try { sheet.insertRule(each + "{display:none!important}") } catch {}
    document.adoptedStyleSheets.push(sheet);
}"""
SCROLL = """async height => {
    for (const top of [height / 3, height * 2 / 3, 0]) {
        scrollTo({top, behavior: "instant"});
        await new Promise(done => setTimeout(done, 500));
    }
}"""


async def photograph(tab: Page, url: str, blocker: Blocker | None, file: Path) -> None:
    async def block_ads(route: Route) -> None:
        asked = route.request
        is_page = asked.is_navigation_request() and asked.frame is tab.main_frame
        kind = KINDS.get(asked.resource_type, asked.resource_type)
        await (route.abort() if not is_page and blocker.blocks(asked.url, url, kind) else route.continue_())

    if blocker:
        await tab.route("**", block_ads)
    with suppress(Error):
        await tab.goto(url, timeout=60_000)
    with suppress(Error, TimeoutError):
        async with asyncio.timeout(60):
            if blocker:
                classes, ids = await tab.evaluate(NAMES)
                await tab.evaluate(HIDE, blocker.hiding(url, classes, filter(None, ids)))
            await tab.evaluate(SCROLL, HEIGHT)
            await asyncio.sleep(1.5)
            width = await tab.evaluate("innerWidth")
            clip = {"x": 0, "y": 0, "width": width, "height": HEIGHT * width / 360}
            await tab.screenshot(path=file, clip=clip, full_page=True, scale="css", animations="disabled")


async def photograph_each(
    urls: dict[str, str], proxy: str, authority: Path, blocker: Blocker | None, folder: Path
) -> None:
    async with rig.chromium(authority) as browser:
        for name, url in urls.items():
            (file := folder / f"{name}.png").unlink(missing_ok=True)
            async with rig.phone(browser, proxy) as tab:
                await photograph(tab, url, blocker, file)


def on_screen(file: Path) -> Image.Image:
    """At the phone's width. A page that gave no screenshot is blank."""
    screens = Image.new("RGB", (360, HEIGHT), "white")
    if file.exists():
        shot = Image.open(file)
        screens.paste(shot.resize((360, max(1, shot.height * 360 // shot.width))))
    return screens


def cells_of(screens: Image.Image) -> numpy.ndarray:
    strips = numpy.asarray(screens.reduce((CELL, STEP)), dtype=numpy.int16)
    return sum(numpy.roll(strips, -rows, axis=0) for rows in range(CELL // STEP)) // (CELL // STEP)


def share_changed(direct: Image.Image, lean: Image.Image) -> float:
    """By dynamic time warping: a row matches where the row before it did, or one or two rows lower."""
    theirs, ours = cells_of(direct), cells_of(lean)
    theirs = theirs[: int(len(theirs) * COMPARED)]
    least = numpy.where(numpy.arange(len(ours)) == 0, 0, numpy.inf)
    for row in theirs:
        padded = numpy.concatenate([[numpy.inf] * 2, least])
        least = numpy.min([padded[2:], padded[1:-1], padded[:-2]], axis=0)
        least += (abs(ours - row).max(axis=2) > NOTICEABLE).mean(axis=1)
    return float(least.min() / len(theirs))


def main() -> None:
    parser = rig.arguments(__doc__)
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()
    urls, out = rig.chosen(pages(args.warcs), args), args.out
    rig.isolate()
    with tempfile.TemporaryDirectory() as name:
        scratch, web = Path(name), f"http://127.0.0.1:{rig.WEB}"
        authority = scratch / "mitmproxy-ca-cert.pem"
        blocker = Blocker(compile_lists(scratch, [Path(each) for each in args.filter_list]))
        flags = ["--https=intercept", f"--parent-proxy={web}", f"--origin-ca={authority}"]
        flags += [f"--filter-list={each}" for each in args.filter_list]
        with rig.listening([*rig.REPLAY, str(args.warcs), str(rig.WEB), name], rig.WEB):
            new = {page: url for page, url in urls.items() if not (out / "direct" / f"{page}.png").exists()}
            asyncio.run(photograph_each(new, web, authority, blocker, out / "direct"))
            with Pared(scratch / "data", *flags, local=False) as proxy:
                asyncio.run(photograph_each(urls, proxy.url, proxy.data_dir / "ca.pem", None, out / "lean"))
    changed = {}
    for page in urls:
        direct, lean = (on_screen(out / route / f"{page}.png") for route in ("direct", "lean"))
        changed[page] = share_changed(direct, lean)
        both = Image.new("RGB", (730, HEIGHT), "red")
        both.paste(direct)
        both.paste(lean, (370, 0))
        both.save(out / f"{page}.png")
    for page in sorted(changed, key=changed.get, reverse=True):
        print(f"{changed[page]:6.1%}  {page}")
    alike = sum(share < 0.02 for share in changed.values())
    print(f"median {median(changed.values()):.1%} of cells changed; under 2% on {alike} of {len(urls)} pages")


if __name__ == "__main__":
    main()
