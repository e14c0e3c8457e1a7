"""Time to the first answer, idle memory, and the memory that a 1 GB download takes. Needs root.

python -m benchmarks.footprint [--filter-list FILE]...
"""

import argparse
import tempfile
import time

import httpx

from benchmarks.page_loads_rig import PROXY, isolate
from benchmarks.servers import SITE, megabytes, origin, proxy, response

PAGE = response(b"<p>Some words. " * 500 + b"<img src=a.png>", "text/html")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--filter-list", action="append", default=[])
    flags = [f"--filter-list={file}" for file in parser.parse_args().filter_list]
    isolate()
    client = httpx.Client(proxy=f"http://127.0.0.1:{PROXY}", headers={"accept": "text/html"}, timeout=60)
    answers = {"/page": PAGE, "/large": response(bytes(10**9), "application/zip")}
    with origin(answers), tempfile.TemporaryDirectory() as folder:
        for name, workers in (("First start", 1), ("Later start", 1), ("Two workers", 2)):
            start = time.monotonic()
            with proxy("pared", *flags, f"--data-dir={folder}", f"--workers={workers}") as process:
                assert "pared-applied" in client.get(f"{SITE}/page").headers
                ready = time.monotonic() - start
                time.sleep(2)
                idle = peak = megabytes(process)
                with client.stream("GET", f"{SITE}/large") as download:
                    for number, _ in enumerate(download.iter_raw()):
                        peak = max(peak, megabytes(process)) if number % 500 == 0 else peak
                assert download.num_bytes_downloaded == 10**9
            print(
                f"{name}: first page after {ready:.2f} s, {idle:.0f} MB idle, {peak - idle:+.0f} MB for 1 GB"
            )


if __name__ == "__main__":
    main()
