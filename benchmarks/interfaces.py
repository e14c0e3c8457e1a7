"""Times the features through each interface that users call, on a list of 200 records and one of 2,000.

python -m benchmarks.interfaces

Every run has a page of its own, so no cache answers. Each figure is the median of three.
"""

import json
import random
import statistics
import tempfile
import time
from itertools import count
from pathlib import Path

from tests.origin import Origin
from tests.running import Pared, command

SIZES = (200, 2000)
_SEEDS = count()


class Sample:
    """A shop's list, as a file and at an address, with an example of one record."""

    def __init__(self, records: int, origin: Origin, folder: Path) -> None:
        chance = random.Random(next(_SEEDS))

        def words(number: int) -> str:
            return " ".join(
                "".join(chance.choices("aeioulnrstmk", k=chance.randint(2, 9))) for _ in range(number)
            )

        rows = [
            {"name": words(3), "price": f"${chance.randint(1, 999)}.50", "about": words(40)}
            for _ in range(records)
        ]
        item = (
            "<li class=item><img src=/{0}.jpg alt=''><h2><a href=/item/{0}>{name}</a></h2>"
            "<b class=price>{price}</b><p>{about}.</p></li>"
        )
        items = "".join(item.format(number, **row) for number, row in enumerate(rows))
        menu = "".join(f"<a href=/{number}>{words(1)}</a> " for number in range(30))
        self.html = (
            f"<!doctype html><title>Shop</title><nav>{menu}</nav><main><h1>Shop</h1><ul>{items}</ul></main>"
        )
        self.url, self.values = origin.add(self.html), {"items": rows[:2]}
        self.file, self.example, self.wrapper = (
            folder / "page.html",
            folder / "example.json",
            folder / "wrapper.json",
        )
        self.file.write_text(self.html)
        self.example.write_text(json.dumps(self.values))


def cases(proxy: Pared, folder: Path) -> dict:
    portal, browser = proxy.portal(), proxy.client()

    def run(*arguments) -> None:
        done = command(*arguments)
        assert done.returncode == 0, done.stderr

    def through(prefs: str):
        return lambda one: browser.get(one.url, headers={"sec-pared-prefs": f"{prefs}, once"}).headers[
            "pared-applied"
        ]

    def post(path: str, **sent):
        return portal.post(path, **sent).raise_for_status()

    def gateway(one: Sample) -> None:
        portal.get("/go", params={"url": one.url}, follow_redirects=True).raise_for_status()

    def upload(path: str):
        return lambda one: post(path, files={"file": ("page.html", one.html)})

    def apply(one: Sample) -> None:
        post("/api/wrappers/apply", json={"html": one.html, "wrapper": json.loads(one.wrapper.read_text())})

    return {
        **{f"{level}, proxy": through(f"level={level}") for level in ("lean", "no-images", "reader")},
        "reader, gateway": gateway,
        "reader, command": lambda one: run("extract", one.file, "--level=reader"),
        "map, proxy": through("view=map, thumbnail=?0"),
        "map, command": lambda one: run("extract", one.file, "--view=map"),
        "outline, proxy": through("view=outline"),
        "inspect, command": lambda one: run("inspect", one.file),
        "dedup, portal": upload("/dedup"),
        "dedup, API": upload("/api/dedup"),
        "dedup, command": lambda one: run("dedup", one.file),
        "wrap learn, API": lambda one: post(
            "/api/wrappers/learn", json={"examples": [{"html": one.html, "values": one.values}]}
        ),
        "wrap learn, command": lambda one: run(
            "wrap", "learn", "--page", one.file, "--example", one.example, "-o", one.wrapper
        ),
        "wrap apply, API": apply,
        "wrap apply, command": lambda one: run("wrap", "apply", one.wrapper, one.file),
        "crawl, command": lambda one: run("crawl", one.url, "--delay=0", "--data-dir", folder / "crawls"),
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, Origin() as origin, Pared(Path(scratch, "data")) as proxy:
        print(
            f"| Feature, interface | {' | '.join(f'{size:,} records' for size in SIZES)} |\n"
            + "| --- " * 3
            + "|"
        )
        for name, case in cases(proxy, Path(scratch)).items():
            cells = []
            for size in SIZES:
                times = []
                for _ in range(3):
                    sample = Sample(size, origin, Path(scratch))
                    start = time.monotonic()
                    case(sample)
                    times.append(time.monotonic() - start)
                cells.append(f"{statistics.median(times) * 1000:,.0f} ms")
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
