"""How many users fit under a cap, through the real proxy, with no extraction and with adaptation.

    sudo python -m benchmarks.cap WARC_FOLDER --out DIR [--filter-list FILE]...

Users join in stages, and each stage is judged once it has settled. DIR receives Chromium's recordings,
each curve's seconds, and the figure. What DIR already has is used again: delete a file to measure it anew.
"""

import asyncio
import json
import os
import time
from collections import Counter
from itertools import pairwise
from pathlib import Path
from random import Random
from statistics import median

import httpx

from benchmarks import cap_figure
from benchmarks.cap_users import User, Visit, record
from benchmarks.page_loads_replay import pages
from benchmarks.page_loads_rig import arguments, chosen, chromium, isolate, route, web
from extractors.levels import Ladder, Level
from monitor.simulation import HELD, Run, shuffled_forever
from monitor.units import format_rate, format_size, parse_rate

LEVELS = Ladder().levels
SETTLE = 45  # seconds; users who join spread their first pages over one think time


async def record_all(urls: dict[str, str], port: int) -> dict[str, dict]:
    async with chromium() as browser:
        return {name: await record(browser, url, port) for name, url in urls.items()}


async def climb(
    port: int, loads: list[list[dict]], counts: list[int], think: float, seconds: int
) -> list[dict]:
    deck, users, visits, tasks, stages = shuffled_forever(Random(0), loads), [], list[Visit](), [], []
    async with httpx.AsyncClient(base_url=f"http://127.0.0.1:{port}", timeout=60) as portal:
        level = Level.OFF

        async def watch() -> None:
            nonlocal level
            while True:
                level = Level((await portal.get("/api/status")).json()["level"])
                await asyncio.sleep(1)

        tasks.append(asyncio.create_task(watch()))
        for count in counts:
            while len(users) < count:
                users.append(User(len(users), port))
                tasks.append(asyncio.create_task(users[-1].browse(deck, think, visits)))
            began, totals, ranks = time.monotonic(), [], []
            for second in range(SETTLE + seconds + 1):
                await asyncio.sleep(began + second - time.monotonic())
                totals.append(sum(user.bytes for user in users))
                ranks.append(LEVELS.index(level))
            for task in tasks:
                if task.done():
                    task.result()
            judged = [visit for visit in visits if visit.began >= began + SETTLE]
            stages.append(
                {
                    "users": count,
                    "sizes": [after - before for before, after in pairwise(totals)],
                    "ranks": ranks[1:],
                    "pages": Counter(visit.level for visit in judged),
                    "page_seconds": median([visit.seconds for visit in judged] or [0]),
                }
            )
            print(f"{count} users: {format_rate(settled(stages[-1]).mean_bps)}, {level}", flush=True)
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
    return stages


def settled(stage: dict) -> Run:
    return Run(stage["sizes"][SETTLE:], stage["ranks"][SETTLE:], Counter())


def report(name: str, stages: list[dict], cap: int) -> int:
    """Print a curve. Returns the most users up to which every stage held the cap."""
    print(f"\n{name}\nusers | mean | 95th percentile | cap held | reversals a minute | median load | pages")
    most, unbroken = 0, True
    for stage in stages:
        run = settled(stage)
        unbroken = unbroken and run.held(cap) >= HELD
        most = stage["users"] if unbroken else most
        print(
            f"{stage['users']} | {format_rate(run.mean_bps)} | {format_rate(run.peak_bps)} | {run.held(cap):.0%} "
            f"| {run.reversals_per_minute:.1f} | {stage['page_seconds']:.1f} s | {dict(stage['pages'])}"
        )
    return most


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--cap", type=parse_rate, default="2mbit")
    parser.add_argument("--think", type=float, default=30, help="mean seconds between a user's pages")
    parser.add_argument("--seconds", type=int, default=120, help="judged in each stage")
    parser.add_argument("--off", type=int, nargs="+", default=[1, 2, 4, 8, 12], help="users in each stage")
    parser.add_argument(
        "--adaptive", type=int, nargs="+", default=[2, 5, 10, 25, 60, 150, 250, 330, 400, 480]
    )
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    urls = chosen(pages(args.warcs), args)
    isolate()

    with web(args.warcs) as scratch:

        def measured(name: str, level: Level, measure):
            file = args.out / f"{name}.json"
            if not file.exists():
                with route(level, scratch, args.filter_list) as port:
                    file.write_text(json.dumps(asyncio.run(measure(port))))
            return json.loads(file.read_text())

        recorded = {}
        for level in LEVELS:
            recorded[level] = measured(f"requests-{level}", level, lambda port: record_all(urls, port))
            mean = sum(load["bytes"] for load in recorded[level].values()) / len(urls)
            print(f"{level}: Chromium's mean page load is {format_size(mean)}", flush=True)

        def curve(levels: tuple[Level, ...], counts: list[int]):
            loads = [[recorded[level][name] for level in levels] for name in urls]
            return lambda port: climb(port, loads, counts, args.think, args.seconds)

        off = measured("off", Level.OFF, curve(LEVELS[:1], args.off))
        os.environ["PARED_CAP"] = str(args.cap)
        adaptive = measured("adaptive", Level.LEAN, curve(LEVELS[1:], args.adaptive))

    without, most = report("No extraction", off, args.cap), report("Adaptive", adaptive, args.cap)
    by_mean = args.cap * sum(stage["users"] for stage in off) / sum(settled(stage).mean_bps for stage in off)
    print(f"\nUsers under the cap: {most} adaptive, {without} with no extraction.")
    print(
        f"With no extraction the mean alone reaches the cap at {by_mean:.1f} users: {most / by_mean:.0f} times."
    )
    curves = [{stage["users"]: settled(stage) for stage in stages} for stages in (off, adaptive)]
    (args.out / "cap.svg").write_text(cap_figure.draw(*curves, args.cap))


if __name__ == "__main__":
    main()
