"""pared as users run it: a process of its own."""

import os
import re
import socket
import ssl
import subprocess
import sys
import time
from contextlib import closing, suppress
from itertools import count

import httpx

from pared.storage.database import Database
from pared.users import accounts

PAGE = {"accept": "text/html,*/*;q=0.8"}
PICTURE = {"accept": "image/avif,image/webp,image/*,*/*;q=0.8"}
PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
COMMAND = [sys.executable, "-m", "pared"]
_addresses = (f"127.0.{n // 250 + 1}.{n % 250 + 1}" for n in count())


def command(*arguments, input=None, env=None, timeout=120):
    """Runs a `pared` command to its end."""
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        input=input,
        capture_output=True,
        encoding="utf-8",
        env=os.environ | (env or {}),
        timeout=timeout,
    )


def wait_for(condition, seconds=30):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return value


def cache_files(data_dir):
    """The content of each file in the disk cache, which a proxy makes late and changes at any time."""
    found = {}
    for file in data_dir.glob("cache/*"):
        with suppress(FileNotFoundError):
            found[file] = file.read_bytes()
    return found


def cached(data_dir):
    return b"".join(cache_files(data_dir).values())


def with_logins(folder, *names):
    """The data folder, with a login of each name. Ann's password is "ann's password"."""
    with closing(Database.in_folder(folder)) as database:
        for name in names:
            database.call(accounts.set_password, name, f"{name}'s password")
    return folder


class Pared:
    """`pared serve` on a free port. It may reach loopback unless `local` is false."""

    def __init__(self, data_dir, *flags, local=True, env=None, verb="serve"):
        self.data_dir = data_dir
        data_dir.mkdir(parents=True, exist_ok=True)
        self._log = data_dir / f"log-{time.monotonic_ns()}"
        allowed = ["--allow-destination", "127.0.0.0/8"] if local else []
        arguments = [verb, "--port", "0", "--data-dir", data_dir, *allowed, *flags]
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [*COMMAND, *map(str, arguments)], stdout=log, stderr=log, env=os.environ | (env or {})
            )
        wait_for(lambda: "listens on" in self.log or self.process.poll() is not None, 90)
        assert self.process.poll() is None, self.log
        self.port = int(re.search(r"listens on http://\S+:(\d+)/", self.log)[1])
        self.url = f"http://127.0.0.1:{self.port}"

    @property
    def log(self):
        return self._log.read_text()

    def client(self, prefs=None, *, address=None, trust=None, login=None, http2=False, **options):
        """A client of the proxy. Each has an address of its own, and so is a new user."""
        tls = ssl.create_default_context(cafile=trust or self.data_dir / "ca.pem")
        proxy = httpx.Proxy(self.url, auth=login)
        address = address or next(_addresses)
        transport = httpx.HTTPTransport(proxy=proxy, verify=tls, http2=http2, trust_env=False)
        transport._pool._network_backend = _From(transport._pool._network_backend, address)
        client = httpx.Client(
            transport=transport, **{"headers": PAGE, "timeout": 60, "trust_env": False} | options
        )
        client.address = address
        if prefs:
            stored = client.get("http://pared.internal/api/status", headers={"sec-pared-prefs": prefs})
            assert "error" not in stored.headers.get("pared-applied", "")
        return client

    def portal(self, **options):
        """A client of the proxy's own port, with the token that changes need."""
        client = httpx.Client(base_url=self.url, timeout=60, trust_env=False, **options)
        client.headers["pared-token"] = client.get("/api/token").json()["token"]
        return client

    def operator(self):
        """A client of the operator's API. Its `link` opens the dashboard."""
        link = command("status", "--link", "--port", self.port, "--data-dir", self.data_dir).stdout.strip()
        client = self.portal(headers={"authorization": f"Bearer {link.partition('token=')[2]}"})
        client.link = link
        return client

    def phone(self, chromium, **options):
        """A browser context of a phone's size whose every request goes through the proxy."""
        proxy = {"server": self.url, "bypass": "<-loopback>"}
        return chromium.new_context(proxy=proxy, **PHONE | options)

    def connect(self, address=None):
        return socket.create_connection(("127.0.0.1", self.port), 30, (address or next(_addresses), 0))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(1)
        self.process.terminate()  # Tunnels that a test left open need no more time.
        try:
            self.process.wait(30)
        finally:
            self.process.kill()
        assert "Traceback" not in self.log and " ERROR " not in self.log, self.log


class _From:
    """httpx forgets `local_address` when it has a proxy."""

    def __init__(self, backend, address):
        self._backend, self._address = backend, address

    def connect_tcp(self, host, port, timeout=None, **_):
        return self._backend.connect_tcp(host, port, timeout, self._address)
