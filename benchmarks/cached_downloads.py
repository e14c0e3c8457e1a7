"""What one large download costs the slow link when many devices fetch it, and what it costs the proxy.

    python -m benchmarks.cached_downloads [--megabytes 300] [--devices 15]

All devices begin at once, with curl. The first breaks off at a third and resumes. For a single proxy the
origin counts what it sends, and for a pair a relay counts what crosses between its ends.
"""

import argparse
import hashlib
import random
import subprocess
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import psutil

from benchmarks.servers import cpu_seconds, megabytes
from pared.http.ranges import asked_span, content_range
from tests.origin import Origin
from tests.pair import Pair
from tests.running import Pared

PIECE = 65_536
HEADERS = {"etag": '"1"', "last_modified": "Sun, 06 Nov 1994 08:49:37 GMT", "accept_ranges": "bytes"}
"""As a package mirror sends them, with no lifetime."""


class Package:
    def __init__(self, size: int) -> None:
        self.data, self.sent = b"".join(random.randbytes(10**6) for _ in range(size)), 0
        self.digest = hashlib.sha256(self.data).digest()

    def answer(self, asked) -> None:
        if asked.headers["if-none-match"] == HEADERS["etag"]:
            return asked.reply(b"", None, 304, content_length=None, **HEADERS)
        part = asked_span(asked.headers.get("range", ""), len(self.data))
        span, about = part or range(len(self.data)), part and content_range(part, len(self.data))
        framing = {"content_length": len(span), "content_range": about}
        asked.reply(b"", "application/octet-stream", 206 if part else 200, **framing, **HEADERS)
        for start in span[::PIECE]:
            self.sent += asked.wfile.write(self.data[start : min(start + PIECE, span.stop)])
        return None


def download(proxy: Pared, url: str, number: int, package: Package) -> bool:
    digest, size, length = hashlib.sha256(), 0, len(package.data)
    curl = [
        "curl",
        "--silent",
        "--proxy",
        proxy.url,
        "--noproxy",
        "",
        "--interface",
        f"127.0.9.{number + 1}",
        url,
    ]
    for stop in (length // 3, length) if number == 0 else (length,):
        resuming = ["--range", f"{size}-"] if size else []
        with subprocess.Popen([*curl, *resuming], stdout=subprocess.PIPE) as process:
            while size < stop and (piece := process.stdout.read(min(PIECE, stop - size))):
                digest.update(piece)
                size += len(piece)
            process.kill()
    return digest.digest() == package.digest


def measure(name: str, package: Package, devices: int) -> None:
    with ExitStack() as stack:
        folder, package.sent, pair = Path(stack.enter_context(tempfile.TemporaryDirectory())), 0, None
        url = stack.enter_context(Origin()).add(package.answer)
        if name == "pair":
            proxy = (pair := stack.enter_context(Pair(folder))).near
        else:
            proxy = stack.enter_context(Pared(folder, "--workers", 2 if name == "two workers" else 1))
        process, done = psutil.Process(proxy.process.pid), threading.Event()
        memory, before = [megabytes(process)], cpu_seconds(process)

        def watch() -> None:
            while not done.wait(0.5):
                memory.append(megabytes(process))

        with ThreadPoolExecutor(devices + 1) as pool:
            pool.submit(watch)
            whole = sum(pool.map(lambda number: download(proxy, url, number, package), range(devices)))
            done.set()
        crossed, given = len(pair.cable.crossed) if pair else package.sent, devices * len(package.data)
        print(
            f"{name:12} {whole} of {devices} whole, {crossed / 1e6:.1f} MB crossed,",
            f"{max(memory) - memory[0]:.0f} MB more memory,",
            f"{(cpu_seconds(process) - before) / given * 1e9:.1f} s of CPU for each GB given",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--megabytes", type=int, default=300)
    parser.add_argument("--devices", type=int, default=15)
    args = parser.parse_args()
    package = Package(args.megabytes)
    for name in ("one worker", "two workers", "pair"):
        measure(name, package, args.devices)


if __name__ == "__main__":
    main()
