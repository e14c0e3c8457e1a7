"""Runs the suite of cache-tests.fyi through pared and through Squid, each as a forward proxy.

    python -m benchmarks.cache_tests [--only pared|pair|squid] [--list]

Needs Debian's `squid`, and Node.js with npm, which fetches `http-cache-tests` into a scratch folder.
`--suite` names an installed copy to use in its place. Tests for browsers and CDNs are left out. A test whose
set-up or prerequisite does not hold has neither passed nor failed, which is how the suite counts too.
"""

import argparse
import json
import os
import socket
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks.page_loads_rig import listening

VERSION = "0.4.5"
DRIVER = Path(__file__).with_name("cache_tests.mjs")
SQUID_SETTINGS = """http_port 127.0.0.1:{port}
http_access allow all
pid_filename none
access_log none
cache_log /dev/null
pinger_enable off
shutdown_lifetime 0 seconds
refresh_pattern -i (/cgi-bin/|\\?) 0 0% 0
refresh_pattern . 0 20% 4320
"""
"""The refresh patterns are those of Debian's own settings."""


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def proxy(name: str, scratch: Path) -> Iterator[int]:
    port, pared = free_port(), [sys.executable, "-m", "pared"]
    serve = [
        *pared,
        "serve",
        "--allow-destination=127.0.0.1",
        f"--port={port}",
        f"--data-dir={scratch / name}",
    ]
    with ExitStack() as stack:
        if name == "squid":
            (scratch / "squid.conf").write_text(SQUID_SETTINGS.format(port=port))
            serve = ["/usr/sbin/squid", "-N", "-f", str(scratch / "squid.conf")]
        stack.enter_context(listening(serve, port))
        if name == "pair":
            invite = [*pared, "link", "add", "near", f"--address=127.0.0.1:{port}", serve[-1]]
            invitation, port = subprocess.check_output(invite, text=True).strip(), free_port()
            near = [
                *pared,
                "serve",
                f"--link={invitation}",
                f"--port={port}",
                f"--data-dir={scratch / 'near'}",
            ]
            stack.enter_context(listening(near, port))
        yield port


def run(suite: Path, name: str, scratch: Path) -> list[dict]:
    origin = free_port()
    settings = {"protocol": "http", "port": str(origin), "pidfile": str(scratch / "server.pid")}
    os.environ.update({f"npm_config_{key}": value for key, value in settings.items()})
    server = next(suite.rglob("server/server.mjs"))
    with listening(["node", str(server)], origin), proxy(name, scratch) as port:
        driver = ["node", "--no-warnings", DRIVER, suite, f"http://127.0.0.1:{origin}", str(port)]
        return json.loads(subprocess.check_output(driver))


def outcomes(tests: list[dict]) -> dict[str, str]:
    by_id = {test["id"]: test for test in tests}

    def outcome(test: dict) -> str:
        if any(outcome(by_id[each]) != "passed" for each in test["depends_on"] if each in by_id):
            return "untried"
        return "passed" if test["result"] is True else "untried" if test["result"][0] == "Setup" else "failed"

    return {test["id"]: outcome(test) for test in tests}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", choices=("pared", "pair", "squid"), action="append")
    parser.add_argument("--suite", type=Path)
    parser.add_argument("--list", action="store_true", help="name the tests that did not pass")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        if args.suite is None:
            install = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", folder]
            subprocess.run([*install, f"http-cache-tests@{VERSION}"], check=True)
        for name in args.only or ("pared", "pair", "squid"):
            tests = run((args.suite or scratch / "node_modules/http-cache-tests").resolve(), name, scratch)
            found = outcomes(tests)
            for kind in ("required", "optimal"):
                of_kind = [test for test in tests if test["kind"] == kind]
                counts = Counter(found[test["id"]] for test in of_kind)
                print(
                    f"{name:6} {kind:9}",
                    *(f"{counts[each]:4} {each}" for each in ("passed", "failed", "untried")),
                )
                for test in of_kind if args.list else ():
                    if found[test["id"]] != "passed":
                        print(f"    {found[test['id']]:8}{test['id']}: {test['result']}")


if __name__ == "__main__":
    main()
