"""Debian's PostgreSQL, Redis and HAProxy, each on a free port of loopback for the length of a block."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil

from tests.programs import need
from tests.running import wait_for

CONFIG = Path(__file__).parent.parent / "config"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Server:
    user, stops_at_once = None, signal.SIGTERM

    def __init__(self):
        self.port, self.folder = free_port(), Path(tempfile.mkdtemp())

    def start(self):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(
            list(map(str, self.command)), cwd=self.folder, user=self.user, **quiet
        )
        wait_for(self.is_ready, 60)

    def is_ready(self):
        assert self.process.poll() is None
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True

    def send(self, number):
        """To it and all its children."""
        with suppress(psutil.NoSuchProcess):
            main = psutil.Process(self.process.pid)
            for process in [main, *main.children()]:
                with suppress(psutil.NoSuchProcess):
                    process.send_signal(number)

    def stop(self):
        self.send(signal.SIGCONT)
        self.process.send_signal(self.stops_at_once)
        self.process.wait(60)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)


class Postgres(Server):
    stops_at_once = signal.SIGINT

    def __init__(self):
        super().__init__()
        self.bin = Path(
            need(str(max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default="initdb")))
        ).parent
        if os.getuid() == 0:
            self.user = "postgres"
            shutil.chown(self.folder, self.user)
        create = [
            self.bin / "initdb",
            "--no-sync",
            "--auth=trust",
            "--username=pared",
            "--encoding=UTF8",
            ".",
        ]
        subprocess.run(create, cwd=self.folder, user=self.user, check=True, capture_output=True)
        self.command = [self.bin / "postgres", "-D", ".", "-p", self.port, "-h", "127.0.0.1", "-k", "", "-F"]
        self.url = f"postgresql://pared@127.0.0.1:{self.port}/postgres"

    def is_ready(self):
        ask = [self.bin / "pg_isready", "--quiet", "--host=127.0.0.1", f"--port={self.port}"]
        return super().is_ready() and subprocess.run(ask).returncode == 0


class Redis(Server):
    def __init__(self):
        super().__init__()
        self.command = [need("redis-server"), "--port", self.port, "--bind", "127.0.0.1", "--save", ""]
        self.url = f"redis://127.0.0.1:{self.port}/0"


class Haproxy(Server):
    """With the configuration that pared ships, but for its addresses. It reaches the nodes from `SOURCE`."""

    SOURCE = "127.9.9.9"

    def __init__(self, one, two):
        super().__init__()
        text = (CONFIG / "haproxy.cfg").read_text().replace("bind :8080", f"bind 127.0.0.1:{self.port}")
        for shipped, node in (("10.0.0.11:8080", one), ("10.0.0.12:8080", two)):
            text = text.replace(shipped, f"127.0.0.1:{node.port} source {self.SOURCE}")
        (self.folder / "haproxy.cfg").write_text(text)
        self.command = [need("haproxy"), "-db", "-n", "500", "-f", "haproxy.cfg"]
