"""Whole page loads a second at `lean` beside Ziproxy, for four users at once. Needs root.

python -m benchmarks.pages_a_second WARC_FOLDER [--filter-list FILE]...
"""

import asyncio
import time

from benchmarks.page_loads_rig import arguments, isolate
from benchmarks.servers import cpu_seconds, origin, proxy
from benchmarks.traffic import Load, load, read_loads

USERS = 4


async def load_all(loads: list[Load]) -> int:
    async def user(number: int) -> int:
        return sum([await load(one, f"127.0.1.{number + 1}") for one in waiting])

    waiting = iter(loads)
    return sum(await asyncio.gather(*map(user, range(USERS))))


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--workers", default="2")
    args = parser.parse_args()
    loads, answers = read_loads(args.warcs, args.every)
    flags = [f"--workers={args.workers}", *(f"--filter-list={file}" for file in args.filter_list)]
    isolate()
    print(f"{len(loads)} pages, {sum(len(one.parts) + 1 for one in loads)} requests\n")
    print("| Proxy | Cache | Pages a second | CPU a page | Sent |\n" + "| --- " * 5 + "|")
    with origin(answers):
        for name, more in (("ziproxy", []), ("pared", flags)):
            with proxy(name, *more, parent=True) as process:
                time.sleep(4)
                for cache in ("cold", "warm", "warm"):
                    start, before = time.monotonic(), cpu_seconds(process)
                    size = asyncio.run(load_all(loads))
                    rate, cpu = len(loads) / (time.monotonic() - start), cpu_seconds(process) - before
                    cells = f"{rate:.1f} | {cpu / len(loads) * 1000:.0f} ms | {size / 1e6:.1f} MB"
                    print(f"| {name} | {cache} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
