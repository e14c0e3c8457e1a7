"""Requests a second for untouched 10 KB bodies, beside stock mitmdump and Ziproxy. Needs root, ab and wrk.

python -m benchmarks.throughput
"""

import argparse
import random
import re
import subprocess
import tempfile

from benchmarks.page_loads_rig import PROXY, isolate
from benchmarks.servers import SITE, cpu_seconds, origin, proxy, response

PROXIES = {
    "mitmdump": ("mitmdump",),
    "Ziproxy": ("ziproxy",),
    "pared": ("pared",),
    "pared --workers 2": ("pared", "--workers=2"),
}


def one_connection_each(seconds: int) -> tuple[int, float]:
    command = ["ab", "-q", "-c32", f"-t{seconds}", "-n9999999", "-X", f"127.0.0.1:{PROXY}", f"{SITE}/body"]
    said = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "Non-2xx" not in said and re.search(r"Failed requests: +0\n", said), said
    return int(re.search(r"Complete requests: +(\d+)", said)[1]), float(re.search(r"second: +(\S+)", said)[1])


def kept_alive(seconds: int) -> tuple[int, float]:
    with tempfile.NamedTemporaryFile("w", suffix=".lua") as script:
        print(f'wrk.path = "{SITE}/body"\nwrk.headers["Host"] = "{SITE[7:]}"', file=script, flush=True)
        command = ["wrk", "-t1", "-c32", f"-d{seconds}", "-s", script.name, f"http://127.0.0.1:{PROXY}"]
        said = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "Non-2xx" not in said, said
    return int(re.search(r"(\d+) requests in", said)[1]), float(re.search(r"Requests/sec: +(\S+)", said)[1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=8)
    parser.add_argument("--only", choices=PROXIES)
    args = parser.parse_args()
    isolate()
    print("| Proxy | A connection each | CPU a request | Kept alive | CPU a request |\n" + "| --- " * 5 + "|")
    with origin({"/body": response(random.Random(0).randbytes(10_000), "application/octet-stream")}):
        for name in [args.only] if args.only else PROXIES:
            with proxy(*PROXIES[name]) as process:
                one_connection_each(3)
                cells = []
                for load in (one_connection_each, kept_alive):
                    before = cpu_seconds(process)
                    requests, rate = load(args.seconds)
                    cells += [f"{rate:,.0f}/s", f"{(cpu_seconds(process) - before) / requests * 1000:.2f} ms"]
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
