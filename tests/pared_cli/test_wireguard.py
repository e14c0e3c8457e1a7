"""Real WireGuard clients, configured from the printed text, use pared with no proxy setting.

    phone ---(emulated link)--- server --- web
                      tablet ---'

Each is a network namespace with no route to anywhere else. One scenario notes what happens, and the tests
judge its notes.
"""

import os
import re
import socket
import ssl
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx
import psutil
import pytest
from playwright.sync_api import sync_playwright

from pared.storage.authority import Authority
from pared_cli.routing import FORWARDING
from tests import slow_link, wireguard
from tests.browsers import trusting
from tests.origin import Origin, certificate_for
from tests.programs import need
from tests.running import COMMAND, PHONE, Pared, command, wait_for

ENDPOINT = f"{slow_link.FAR}:51820"
SITE, APP, PRIVATE, ALLOWED = "11.0.0.2", "11.0.0.3", "192.168.77.2", "192.168.78.2"
ECHO = 7007
ARTICLE = "<title>Tides</title><video src=/a.mp4></video>" + "<p>High water at noon." * 50
FORWARDED_BYTES = 200_000


class Machine:
    """A thread with namespaces of its own. Calling it runs a function there."""

    def __init__(self):
        self._thread = ThreadPoolExecutor(1)

    def __call__(self, function, *arguments, **options):
        return self._thread.submit(function, *arguments, **options).result()

    def ip(self, *commands):
        for each in commands:
            self(subprocess.run, ["ip", *each.split()], check=True)

    def attach(self, name, *networks):
        """A new machine on a cable from this one. In each /24, this is host 1 and the new one host 2."""
        other = Machine()
        other(os.unshare, os.CLONE_NEWNET)
        self.ip(f"link add {name} type veth peer name cable netns {other(threading.get_native_id)}")
        for network in networks:
            self.ip(f"address add {network}.1/24 dev {name}")
            other.ip(f"address add {network}.2/24 dev cable")
        self.ip(f"link set {name} up")
        other.ip("link set lo up", "link set cable up")
        return other


def serve_echoes(*hosts):
    """Over TCP and UDP. Returns a list that grows by the address of each sender."""
    senders = []

    def over_tcp(server):
        while True:
            connection, (sender, _) = server.accept()
            senders.append(sender)
            with connection, suppress(OSError):
                while data := connection.recv(65_536):
                    connection.sendall(data)

    def over_udp(server):
        while True:
            data, sender = server.recvfrom(65_536)
            senders.append(sender[0])
            server.sendto(data, sender)

    for host in hosts:
        datagrams = socket.socket(type=socket.SOCK_DGRAM)
        datagrams.bind((host, ECHO))
        threading.Thread(target=over_tcp, args=(socket.create_server((host, ECHO)),), daemon=True).start()
        threading.Thread(target=over_udp, args=(datagrams,), daemon=True).start()
    return senders


def echoes(host, kind=socket.SOCK_STREAM, *, size=100, source="", seconds=0.5):
    data = os.urandom(size)
    with suppress(OSError), socket.socket(type=kind) as sock:
        sock.settimeout(seconds)
        sock.bind((source, 0))
        sock.connect((host, ECHO))
        threading.Thread(target=sock.sendall, args=(data,), daemon=True).start()
        return sock.makefile("rb").read(size) == data
    return False


def record():
    return httpx.get("http://pared.internal/api/me", trust_env=False, timeout=20).json()


def address_in(configuration):
    return re.search(r"Address = ([\d.]+)", configuration)[1]


def interfaces():
    return [name for _, name in socket.if_nameindex() if name.startswith("pared")]


def userspace_of(pared):
    return [
        each for each in psutil.Process(pared.process.pid).children(True) if each.name() == "wireguard-go"
    ]


def browse(pared, folder, notes):
    """The phone's owner consents and browses, and then adds and removes a device as the operator."""
    options = trusting(pared.data_dir / "ca.pem", folder)
    subprocess.run(
        [
            "certutil",
            "-d",
            f"sql:{folder}/.pki/nssdb",
            "-A",
            "-t",
            "C,,",
            "-n",
            "web",
            "-i",
            folder / "ca.pem",
        ],
        check=True,
    )
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(**options).new_context(**PHONE).new_page()

        def is_shrunk(url):
            tab.goto(url)
            assert "High water" in tab.inner_text("body")
            return "pared-applied" in tab.reload().headers

        notes["http is shrunk"] = is_shrunk("http://site.example/")
        notes["https is read before consent"] = is_shrunk("https://before.example/")
        tab.goto("http://pared.internal/")
        tab.click("text=Let pared read my HTTPS")
        tab.wait_for_load_state()
        wait_for(lambda: record()["trusting"])
        notes["https is shrunk"] = is_shrunk("https://site.example/")

        tab.goto("http://pared.internal/admin/devices")
        notes["devices page for a stranger"] = tab.inner_text("main")
        tab.goto(f"http://pared.internal/admin?{re.search(r'token=\S+', pared.log)[0]}")
        tab.click("text=Devices that connect")
        tab.fill("[name=name]", "Laptop")
        tab.click("text=Add and show")
        tab.screenshot(path=folder / "new-device.png", full_page=True)
        scan = [need("zbarimg"), "--raw", "--quiet", "--nodbus", folder / "new-device.png"]
        notes["scanned"] = subprocess.check_output(scan, text=True).strip()
        with tab.expect_download() as download:
            tab.click("text=download the file")
        notes["downloaded"] = Path(download.value.path()).read_text().strip()
        tab.click("text=Back to the devices")
        tab.click("summary:text('laptop')")
        tab.screenshot(path=folder / "devices.png", full_page=True)
        notes["listed"] = [tab.locator("summary").all_inner_texts()]
        tab.click("text=Remove laptop")
        tab.wait_for_url("**/devices?removed")
        notes["listed"].append(tab.locator("summary").all_inner_texts())


def pinning_app(authority):
    """It trusts only its service's authority."""
    context = ssl.create_default_context(cafile=authority)
    with suppress(httpx.ConnectError):
        return httpx.get("https://app.example/", verify=context, timeout=60, trust_env=False).text


def scenario(link, folder):
    notes, phone = {}, Machine()
    phone(lambda: None)  # Its thread starts here, at the near end.
    with link.far_end():
        server = Machine()
        server(wireguard.own_mounts)
    web = server.attach("web", "11.0.0", "192.168.77", "192.168.78")
    web.ip(f"address add {APP}/24 dev cable")
    server.ip(f"route add default via {SITE}")
    tablet = server.attach("tablet", "10.65.0")
    tablet.ip(f"route add {slow_link.FAR} via 10.65.0.1")

    authority = Authority(folder)
    hosts = {"site.example": SITE, "before.example": "11.0.0.4", "app.example": APP}
    web.ip("address add 11.0.0.4/24 dev cable")
    for host, address in hosts.items():
        certificate = certificate_for(authority, host, folder / f"{host}.pem")
        web(Origin, certificate, (address, 443)).add(ARTICLE, path="/")
    web(Origin, None, (SITE, 80)).add(ARTICLE, path="/")
    seen_by_the_web = web(serve_echoes, SITE, PRIVATE, ALLOWED)
    server(serve_echoes, "0.0.0.0")
    stack = ExitStack()
    server(stack.enter_context, wireguard.resolver(lambda name: hosts.get(name, "11.0.0.99")))

    def start(*flags):
        common = [
            f"--wireguard={ENDPOINT}",
            f"--origin-ca={authority.file}",
            f"--allow-destination={ALLOWED}",
        ]
        return server(Pared, folder / "data", *common, *flags, local=False)

    def device(*words):
        return server(command, "device", *words, "--data-dir", folder / "data").stdout

    def leftovers():
        return server(interfaces) + [each.pid for each in userspace if each.is_running() and each.cmdline()]

    server(FORWARDING.write_text, "0")
    pared = start("--workers=2")
    configurations = {name: device("add", name) for name in ("phone", "tablet")}
    phone_address, tablet_address = map(address_in, configurations.values())
    gateway = re.search(r"DNS = (\S+)", configurations["phone"])[1]
    phone(wireguard.connect, configurations["phone"], folder / "phone")
    tablet(wireguard.connect, configurations["tablet"], folder / "tablet")
    notes["users"] = [phone(record)["user"], tablet(record)["user"]]

    notes["tcp"] = tablet(echoes, SITE, size=FORWARDED_BYTES, seconds=20)
    notes["udp"] = tablet(echoes, SITE, socket.SOCK_DGRAM, size=1200, seconds=20)
    notes["allowed"] = tablet(echoes, ALLOWED, seconds=20)
    notes["seen by the web"] = set(seen_by_the_web)
    phone(browse, pared, folder, notes)
    notes["app"] = [phone(pinning_app, authority.file) for _ in range(3)]
    notes["consents"] = [each(record)["preferences"]["intercept"] for each in (phone, tablet)]
    notes["counted"] = wait_for(lambda: (used := tablet(record)["today"]["used"]) > FORWARDED_BYTES and used)

    seen_by_the_web.clear()
    seen_by_the_tablet = tablet(serve_echoes, tablet_address)
    targets = {"private": PRIVATE, "tablet": tablet_address, "gateway": gateway, "server": "11.0.0.1"}
    kinds = (socket.SOCK_STREAM, socket.SOCK_DGRAM)
    notes["reached"] = [name for name, host in targets.items() for kind in kinds if phone(echoes, host, kind)]
    tablet.ip(f"address add {phone_address}/32 dev tunnel")
    notes["posed"] = tablet(echoes, SITE, socket.SOCK_DGRAM, source=phone_address)
    tablet.ip(f"address delete {phone_address}/32 dev tunnel")
    notes["arrived"] = seen_by_the_web + seen_by_the_tablet
    notes["ipv6 route"] = phone(subprocess.check_output, ["ip", "route", "get", "2001:db8::1"], text=True)

    device("remove", "tablet")
    notes["after removal"] = [tablet(echoes, SITE), phone(echoes, SITE, seconds=20)]

    def works_anew():
        """A device notices a new server only after 15 s. Setting its peer again spares the wait."""
        reset = "wg setconf tunnel <(wg-quick strip $0) && wg set tunnel fwmark 51820"
        phone(subprocess.run, ["bash", "-c", reset, folder / "phone/tunnel.conf"], check=True)
        return phone(record)["user"] == "login:phone" and phone(echoes, SITE, seconds=20)

    userspace = userspace_of(pared)
    for process in [*psutil.Process(pared.process.pid).children(), pared.process]:
        process.kill()
    wait_for(lambda: not server(interfaces))
    with start() as pared:
        notes["after a kill"] = works_anew()
        for process in userspace_of(pared):
            process.kill()
            wait_for(lambda process=process: not process.is_running())
        wait_for(lambda: b"pared" in server(subprocess.check_output, ["ip", "link", "show", "up"]))
        wait_for(lambda: server(subprocess.check_output, ["wg", "show", "all", "peers"]))
        notes["after wireguard-go died"] = works_anew()
        userspace = userspace_of(pared)
    notes["left"], notes["forwarding"] = leftovers(), server(FORWARDING.read_text)

    def refusal(*prefix, **environment):
        serve = [
            *prefix,
            *COMMAND,
            "serve",
            "--port=0",
            f"--wireguard={ENDPOINT}",
            f"--data-dir={folder}/data",
        ]
        done = server(subprocess.run, serve, capture_output=True, text=True, env=os.environ | environment)
        return done.returncode, done.stderr

    notes["no privilege"] = refusal(need("setpriv"), "--bounding-set=-net_admin")
    notes["no program"] = refusal(PATH=str(folder))
    return notes


@pytest.fixture(scope="module")
def notes(tmp_path_factory):
    for program in ("certutil", "chromium", "nft", "setpriv", "wg-quick", "wireguard-go", "zbarimg"):
        need(program)
    return slow_link.run("50mbit,10ms", scenario, tmp_path_factory.mktemp("wireguard"), timeout=300)


def test_the_key_is_the_login_and_consent_follows_it(notes):
    assert notes["users"] == ["login:phone", "login:tablet"]
    assert notes["consents"] == [True, False]


def test_a_browser_with_no_proxy_setting_gets_shrunk_pages(notes):
    assert notes["http is shrunk"] and notes["https is shrunk"]
    assert not notes["https is read before consent"]


def test_an_app_that_pins_works_beside_it(notes):
    assert notes["app"][-1] == ARTICLE


def test_other_traffic_is_forwarded_under_the_servers_address_and_counted(notes):
    assert notes["tcp"] and notes["udp"] and notes["allowed"]
    assert notes["seen by the web"] == {"11.0.0.1", "192.168.78.1"}
    assert 2 * FORWARDED_BYTES < notes["counted"] < 3 * FORWARDED_BYTES


def test_a_device_reaches_nothing_private_and_cannot_pose_as_another(notes):
    assert (notes["reached"], notes["posed"], notes["arrived"]) == ([], False, [])


def test_ipv6_does_not_go_around_the_tunnel(notes):
    assert "dev tunnel" in notes["ipv6 route"]


def test_a_removed_device_is_cut_off_and_the_others_go_on(notes):
    assert notes["after removal"] == [False, True]


def test_the_operator_adds_and_removes_devices_on_the_dashboard(notes):
    assert "for the operator" in notes["devices page for a stranger"]
    assert notes["scanned"] == notes["downloaded"] and f"Endpoint = {ENDPOINT}" in notes["scanned"]
    assert notes["listed"] == [["laptop", "phone", "tablet"], ["phone", "tablet"]]


def test_it_recovers_from_kills_and_leaves_nothing_behind(notes):
    assert notes["after a kill"] and notes["after wireguard-go died"]
    assert (notes["left"], notes["forwarding"]) == ([], "0\n")


@pytest.mark.parametrize(
    ("lack", "advice"), [("no privilege", "CAP_NET_ADMIN"), ("no program", "apt install wireguard-tools")]
)
def test_what_is_missing_is_named(notes, lack, advice):
    status, message = notes[lack]
    assert status == 1 and advice in message and "Traceback" not in message
