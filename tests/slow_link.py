"""An emulated link between two new network namespaces, which have no route to anywhere else.

    def scenario(link, path):             # runs at the near end, in a process of its own
        with link.far_end():              # sockets, threads and processes made here are at the far end
            server = start_server(FAR, path)
        ...
        return link.bytes

    run("400kbit,300ms,2%", scenario, path)

    python -m tests.slow_link 1mbit,700ms COMMAND...    # it starts far commands as `$AT_FAR_END COMMAND...`

Each end has a TUN device, and a relay process carries IP packets between the two. Handshakes, slow start and
retransmissions therefore cost what they do on a real link, and the kernel needs no netem.
"""

import fcntl
import importlib
import multiprocessing
import os
import pickle
import re
import select
import struct
import subprocess
import sys
import tempfile
import time
from collections import deque
from contextlib import contextmanager, suppress
from pathlib import Path
from random import Random
from typing import NamedTuple

from monitor.units import parse_rate
from tests.programs import lacking, need

NEAR, FAR, NETWORK_BITS = "10.64.0.2", "10.64.0.1", 16
NETWORK = f"10.64.0.0/{NETWORK_BITS}"
QUEUE_SECONDS = 1
"""A packet that would wait longer than this for its turn is dropped."""
MTU = 1500
TUN = "/dev/net/tun"
TUNSETIFF, IFF_TUN, IFF_NO_PI = 0x400454CA, 0x0001, 0x1000


class Shape(NamedTuple):
    """A link's properties. The rate and the loss hold for each direction."""

    bits_per_second: int
    round_trip: float
    loss: float = 0

    @classmethod
    def parse(cls, text):
        if not (parts := re.fullmatch(r"([^,]+), *([\d.]+) *ms(?:, *([\d.]+) *%)?", text.strip())):
            raise ValueError(f"{text!r} is not a link such as 1mbit,700ms or 400kbit,300ms,2%")
        return cls(parse_rate(parts[1]), float(parts[2]) / 1000, float(parts[3] or 0) / 100)


class Lane:
    """One direction of the link: a tail-drop queue, then the wire with its rate, loss and delay."""

    def __init__(self, shape, seed):
        self._shape, self._random = shape, Random(seed)
        self._free_at = 0.0
        self._in_flight = deque()

    def send(self, packet, now):
        start = max(now, self._free_at)
        if start - now <= QUEUE_SECONDS:
            self._free_at = start + 8 * len(packet) / self._shape.bits_per_second
            if self._random.random() >= self._shape.loss:
                self._in_flight.append((self._free_at + self._shape.round_trip / 2, packet))

    @property
    def next_arrival(self):
        return self._in_flight[0][0] if self._in_flight else float("inf")

    def arrivals(self, now):
        while self.next_arrival <= now:
            yield self._in_flight.popleft()[1]


class SlowLink:
    """The link as a scenario sees it. Only `run` makes one, in a namespace that is the near end."""

    def __init__(self, shape, seed):
        self.shape, self.near_address = shape, NEAR
        self._near_namespace, near_device = _own_namespace(), _open_device("near", NEAR)
        os.unshare(os.CLONE_NEWNET)
        self._far_namespace, far_device = _own_namespace(), _open_device("far", FAR)
        os.setns(self._near_namespace)
        self.far_prefix = [need("nsenter"), f"--net=/proc/{os.getpid()}/fd/{self._far_namespace}"]
        """The words that, put before a command, run it at the far end."""
        forking = multiprocessing.get_context("fork")
        self._bytes, self._dropping = forking.RawValue("q"), forking.RawValue("b")
        forking.Process(target=self._relay, args=(near_device, far_device, seed), daemon=True).start()

    @property
    def bytes(self):
        """What a carrier would bill so far: the IP packets that the near end has sent or received."""
        return self._bytes.value

    def far_end(self):
        """A context in which this thread is at the far end. Sockets and processes made in it stay there."""
        return _entered(self._far_namespace)

    def down(self):
        """Takes the near end's interface down, so that its programs find the network unreachable."""
        self.ip("link set near down")

    def up(self):
        self.ip("link set near up")

    @contextmanager
    def blackout(self):
        """A context in which every packet is lost, and neither end is told."""
        self._dropping.value = True
        try:
            yield
        finally:
            self._dropping.value = False

    def change_address(self, address="10.64.0.3"):
        """Replaces the near end's address, which strands the connections that used the old one."""
        self.ip(f"address delete {self.near_address}/{NETWORK_BITS} dev near")
        self.ip(f"address add {address}/{NETWORK_BITS} dev near")
        self.near_address = address

    def ip(self, arguments):
        """Runs `ip` at the near end."""
        with _entered(self._near_namespace):
            _ip(arguments)

    def _relay(self, near, far, seed):
        lanes_to = {far: Lane(self.shape, f"{seed} up"), near: Lane(self.shape, f"{seed} down")}
        while True:
            wait = min(lane.next_arrival for lane in lanes_to.values()) - time.monotonic()
            for device in select.select([near, far], [], [], min(1, max(0, wait)))[0]:
                packet = os.read(device, MTU)
                if not self._dropping.value:
                    lanes_to[far if device == near else near].send(packet, time.monotonic())
                if device == near:
                    self._bytes.value += len(packet)
            for device, lane in lanes_to.items():
                for packet in lane.arrivals(time.monotonic()):
                    if self._dropping.value:
                        continue
                    with suppress(OSError):  # A device that is down refuses packets.
                        os.write(device, packet)
                        if device == near:
                            self._bytes.value += len(packet)


def _ip(arguments):
    subprocess.run(["ip", *arguments.split()], check=True)


def _own_namespace():
    return os.open("/proc/thread-self/ns/net", os.O_RDONLY)


@contextmanager
def _entered(namespace):
    previous = _own_namespace()
    os.setns(namespace)
    try:
        yield
    finally:
        os.setns(previous)
        os.close(previous)


def _open_device(name, address):
    device = os.open(TUN, os.O_RDWR)
    fcntl.ioctl(device, TUNSETIFF, struct.pack("16sH22x", name.encode(), IFF_TUN | IFF_NO_PI))
    _ip("link set lo up")
    # Without an IPv6 address the kernel solicits no routers, so an idle link carries nothing.
    _ip(f"link set {name} mtu {MTU} addrgenmode none")
    _ip(f"address add {address}/{NETWORK_BITS} dev {name}")
    _ip(f"link set {name} up")
    return device


def run(shape, scenario, *arguments, seed=0, timeout=None):
    """Calls `scenario(link, *arguments)` at the near end of a new link, and returns its result.

    `scenario` is a module's own function, and its arguments and result can be pickled. If it raises, its
    traceback goes to standard error and this raises `CalledProcessError`. Every process that it started ends
    with it. Several threads may each run a link at once.
    """
    need("ip")
    need("nsenter")
    isolated = [need("unshare"), "--net", "--pid", "--kill-child", "--mount-proc"]
    isolated += ["--map-root-user"] if os.geteuid() else []
    if not os.access(TUN, os.W_OK) or subprocess.run([*isolated, "true"]).returncode:
        lacking("TUN devices or network namespaces are not permitted")
    module = scenario.__module__
    if module == "__main__":
        module = sys.modules[module].__spec__.name
    with tempfile.NamedTemporaryFile() as exchange:
        file = Path(exchange.name)
        file.write_bytes(
            pickle.dumps((tuple(Shape.parse(shape)), seed, module, scenario.__name__, arguments))
        )
        entry = [sys.executable, "-c", "from tests.slow_link import _enter; _enter()", file]
        subprocess.run([*isolated, *entry], check=True, timeout=timeout)
        return pickle.loads(file.read_bytes())


def _enter():
    file = Path(sys.argv[1])
    shape, seed, module, name, arguments = pickle.loads(file.read_bytes())
    link = SlowLink(Shape(*shape), seed)
    file.write_bytes(pickle.dumps(getattr(importlib.import_module(module), name)(link, *arguments)))


def run_command(link, *command):
    """A scenario that runs a command at the near end, and returns its exit status."""
    return subprocess.run(command, env=os.environ | {"AT_FAR_END": " ".join(link.far_prefix)}).returncode


if __name__ == "__main__":
    sys.exit(run(sys.argv[1], run_command, *sys.argv[2:]) if sys.argv[2:] else __doc__)
