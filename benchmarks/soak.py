"""Memory under steady browsing, with 1,000 idle connections and clients that hang up. Needs root.

python -m benchmarks.soak WARC_FOLDER [--minutes 30] [--filter-list FILE]...
"""

import asyncio
import random
import resource
import time
from contextlib import suppress
from itertools import count

import psutil

from benchmarks.page_loads_rig import PROXY, arguments, isolate
from benchmarks.servers import megabytes, origin, proxy
from benchmarks.traffic import Load, load, read_loads

LEVELS = (b"lean", b"lean", b"no-media", b"no-scripts", b"no-images", b"reader")


async def soak(loads: list[Load], process: psutil.Process, minutes: int, pause: float) -> None:
    async def browse(seed: int) -> None:
        chance = random.Random(seed)
        for visit in count():
            one = chance.choice(loads)
            asked = one.page.replace(b"\r\n", b"\r\nSec-Pared-Prefs: level=%s\r\n" % chance.choice(LEVELS), 1)
            # A new query makes the page new work, and a new address a new user.
            asked = asked.replace(
                b" HTTP/1.1", b"?%d HTTP/1.1" % visit if b"?" not in asked else b" HTTP/1.1", 1
            )
            with suppress(TimeoutError):
                async with asyncio.timeout(0.05 if chance.random() < 0.1 else None):
                    await load(
                        Load(asked, one.parts), f"127.{seed + 1}.{visit // 250 % 250}.{visit % 250 + 1}"
                    )
                    done.append(len(one.parts) + 1)
            await asyncio.sleep(pause)

    done: list[int] = []
    idle = [await asyncio.open_connection("127.0.0.1", PROXY) for _ in range(1000)]
    users = [asyncio.create_task(browse(seed)) for seed in range(2)]
    print("| Minute | Pages | Requests | Proxy process | All processes | Open files |\n" + "| --- " * 6 + "|")
    for minute in range(2, minutes + 1, 2):
        for ended in (await asyncio.wait(users, timeout=120, return_when=asyncio.FIRST_COMPLETED))[0]:
            ended.result()
        memory = f"{process.memory_info().rss / 1e6:.0f} MB | {megabytes(process):.0f} MB"
        print(f"| {minute} | {len(done)} | {sum(done)} | {memory} | {process.num_fds()} |", flush=True)
        for number in [number for number, (reader, _) in enumerate(idle) if reader.at_eof()]:
            idle[number][1].close()
            idle[number] = await asyncio.open_connection("127.0.0.1", PROXY)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--minutes", type=int, default=30)
    parser.add_argument("--pause", type=float, default=1, help="seconds between a user's pages")
    args = parser.parse_args()
    loads, answers = read_loads(args.warcs, args.every)
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    isolate()
    flags = ["--chromium=off", *(f"--filter-list={file}" for file in args.filter_list)]
    with origin(answers), proxy("pared", *flags, parent=True) as process:
        time.sleep(4)
        asyncio.run(soak(loads, process, args.minutes, args.pause))


if __name__ == "__main__":
    main()
