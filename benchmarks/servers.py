"""What the speed benchmarks share: an origin that costs next to nothing, and each proxy as a process."""

import asyncio
import multiprocessing
import socket
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import uvloop

from benchmarks.page_loads_rig import PROXY, WEB, ZIPROXY_SETTINGS, listening

BIN = Path(sys.executable).parent
SITE = f"http://127.0.0.1:{WEB}"


def response(body: bytes, media_type: str, *more: tuple[str, str], status: int = 200) -> bytes:
    fields = [("Content-Type", media_type), ("Content-Length", len(body)), *more]
    return f"HTTP/1.1 {status} OK\r\n{''.join(f'{k}: {v}\r\n' for k, v in fields)}\r\n".encode() + body


class _Origin(asyncio.Protocol):
    def __init__(self, answers: dict[bytes, bytes]) -> None:
        self.answers = answers

    def connection_made(self, transport) -> None:
        self.transport = transport

    def data_received(self, request: bytes) -> None:
        target, head = request.split(b" ", 2)[1], request.lower()
        answer = self.answers.get(target) or self.answers.get(target.partition(b"?")[0]) or _MISSING
        self.transport.write(answer)
        if b"connection: close" in head or (b" http/1.0" in head and b"keep-alive" not in head):
            self.transport.close()


_MISSING = response(b"", "text/plain", status=404)


@contextmanager
def origin(answers: dict[str, bytes]) -> Iterator[None]:
    """Answers by request target, which is a whole URL when it stands in for a parent proxy."""

    async def serve() -> None:
        known = {target.encode(): answer for target, answer in answers.items()}
        await asyncio.get_running_loop().create_server(lambda: _Origin(known), sock=listener, backlog=2048)
        await asyncio.Event().wait()

    with socket.create_server(("127.0.0.1", WEB), backlog=2048) as listener:
        process = multiprocessing.get_context("fork").Process(target=lambda: uvloop.run(serve()))
        process.start()
    try:
        yield
    finally:
        process.kill()
        process.join()


@contextmanager
def proxy(name: str, *flags: str, parent: bool = False) -> Iterator[psutil.Process]:
    """`pared`, `mitmdump` or `ziproxy` on the port `PROXY`, with empty caches."""
    with tempfile.TemporaryDirectory() as scratch:
        if name == "pared":
            command = [sys.executable, "-m", "pared", "serve", f"--port={PROXY}", f"--data-dir={scratch}"]
            command += [f"--parent-proxy={SITE}" if parent else "--allow-destination=127.0.0.1"]
        elif name == "mitmdump":
            command = [str(BIN / name), "--quiet", f"--listen-port={PROXY}", f"--set=confdir={scratch}"]
        else:
            settings = {k: v for k, v in ZIPROXY_SETTINGS.items() if parent or not k.startswith("Next")}
            file = Path(scratch, "ziproxy.conf")
            file.write_text("".join(f"{k} = {v}\n" for k, v in (settings | {"Port": PROXY}).items()))
            # It only runs as a daemon; in a namespace of its own, it ends with the command.
            command = ["unshare", "--pid", "--kill-child", "sh", "-c", f"ziproxy -d -c {file}; sleep 1d"]
        before = set(psutil.Process().children())
        with listening([*command, *flags], PROXY):
            (process,) = set(psutil.Process().children()) - before
            try:
                yield process
            finally:
                if name == "ziproxy":
                    process.kill()


def cpu_seconds(process: psutil.Process) -> float:
    """Of a process and all its descendants."""
    total = 0.0
    for each in [process, *process.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            total += sum(each.cpu_times()[:4])
    return total


def megabytes(process: psutil.Process) -> float:
    """Of a process and all its descendants, with shared pages counted once."""
    total = 0
    for each in [process, *process.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            total += each.memory_full_info().pss
    return total / 1e6
