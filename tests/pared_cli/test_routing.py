"""Transparent mode, as devices with no proxy setting meet it. Each scenario has a network of its own."""

import hashlib
import os
import re
import signal
import socket
import sqlite3
import ssl
import subprocess
import time
from contextlib import closing, contextmanager, suppress

import httpx
import psutil
import pytest
from mitmproxy.net.dns import response_codes, types
from playwright.sync_api import expect, sync_playwright

from extractors.levels import Level
from tests.browsers import launch_options
from tests.pared.portal.test_walk import ARTICLE, check, trust
from tests.programs import need
from tests.routed_network import (
    DEVICE,
    ECHO_PORT,
    MODEM,
    NAME_SERVER,
    NEIGHBOUR,
    OTHER,
    ROUTER,
    ROUTER_WAN,
    WEB,
    WEB6,
    download,
    look_up,
    run,
    sh,
)
from tests.running import COMMAND, PAGE, PHONE, PICTURE, command, wait_for
from tests.samples import opened, photo, saved

TRANSPARENT = ("--transparent", "lan")
CHECKS = {
    "http://connectivitycheck.gstatic.com/generate_204": (b"", "text/html", 204),
    "http://captive.apple.com/hotspot-detect.html": (
        b"<HTML><HEAD><TITLE>Success</TITLE></HEAD><BODY>Success</BODY></HTML>\n",
        "text/html",
        200,
    ),
    "http://www.msftconnecttest.com/connecttest.txt": (b"Microsoft Connect Test", "text/plain", 200),
}


def get(url, *, verify=False, **headers):
    """One request on a new connection."""
    headers = PAGE | {name.replace("_", "-"): value for name, value in headers.items()}
    return httpx.get(url, headers=headers, verify=verify, trust_env=False, timeout=60)


def is_proxied(url):
    return "via" in get(url).headers


def counted(pared):
    """Each user's bytes on the web's side, as far as they have been stored."""
    with closing(sqlite3.connect(pared.data_dir / "pared.db")) as database:
        return dict(database.execute("select owner, sum(size) from traffic where side = 'origin' group by 1"))


def udp_echo(port):
    with socket.socket(type=socket.SOCK_DGRAM) as flow:
        flow.settimeout(5)
        flow.connect((WEB, port))
        flow.send(b"ping")
        return flow.recv(100)


def pinning_app(net):
    """It accepts only the one certificate that it was built with, and gives its answer's first line."""
    pem = (net.folder / "pinned.test.pem").read_text()
    pin = hashlib.sha256(ssl.PEM_cert_to_DER_cert(pem[pem.index(ssl.PEM_HEADER) :])).digest()
    context = ssl.create_default_context(cafile=net.origin_ca.file)
    connection = socket.create_connection(("pinned.test", 443), 30)
    with context.wrap_socket(connection, server_hostname="pinned.test") as secure:
        assert hashlib.sha256(secure.getpeercert(binary_form=True)).digest() == pin
        secure.sendall(b"GET /herons HTTP/1.1\r\nHost: pinned.test\r\n\r\n")
        return secure.makefile("rb").readline()


def browse(net):
    @contextmanager
    def phone():
        browser = playwright.chromium.launch(
            **launch_options(), env={"HOME": str(net.folder), "PATH": os.environ["PATH"]}
        )
        yield browser.new_context(**PHONE).new_page()
        browser.close()

    def picture_size(page, url):
        with page.expect_response(lambda response: "heron.png" in response.url) as loaded:
            page.goto(url)
        expect(page.get_by_role("heading", name="Herons")).to_be_visible()
        wait_for(lambda: page.evaluate("document.images[0].naturalWidth"))
        return len(loaded.value.body())

    picture = saved(photo(), "PNG")
    net.site.add(ARTICLE.replace("<h1>", "<img src=/heron.png><h1>"), path="/herons")
    net.site.add(picture, "image/png", path="/heron.png")
    trust(net.folder, net.origin_ca.file)
    with net.pared(*TRANSPARENT) as pared, net.device(), sync_playwright() as playwright:
        beside = socket.create_connection((WEB, ECHO_PORT), 10).makefile("rwb", buffering=0)
        assert beside.readline().decode().strip() == DEVICE
        with phone() as page:
            assert picture_size(page, "http://site.test/herons") < len(picture) / 5
            assert picture_size(page, "https://site.test/herons") == len(picture)
        (net.folder / "pared.pem").write_bytes((pared.data_dir / "ca.pem").read_bytes())
        trust(net.folder, net.folder / "pared.pem")
        with phone() as page:
            page.goto("http://pared.internal/")
            page.locator("form[action='/https'] button").click()
            page.wait_for_url("**/#https")
            assert check(page, "probe.pared.internal") == "HTTPS is on."
            assert picture_size(page, "https://site.test/herons") < len(picture) / 5
            assert pinning_app(net).startswith(b"HTTP/1.1 200")
            assert picture_size(page, "https://six.test/herons") < len(picture) / 5
        beside.write(b"still there\n")
        assert beside.readline() == b"still there\n"
        assert udp_echo(ECHO_PORT) == b"ping"


def test_chromium_browses_beside_other_flows_and_an_app_that_pins(tmp_path):
    need("chromium")
    run(browse, tmp_path)


def check_dns(net, _pared):
    def addresses(*question, **options):
        return [str(record) for record in look_up(*question, **options).answers]

    for server in (ROUTER, OTHER, "fd07::1"):  # No name server runs at any of these.
        for tcp in (False, True):
            assert addresses("site.test", types.A, server, tcp=tcp) == [WEB]
            assert addresses("Pared.Internal", types.A, server, tcp=tcp) == ["198.19.255.80"]
    assert look_up("site.test", types.TXT).answers[0].data == b"\x05hello"
    assert addresses("printer.lan") == ["192.168.7.9"]
    for name in ("missing.test", "ad.doubleclick.net", "use-application-dns.net"):
        assert look_up(name).response_code == response_codes.NXDOMAIN
    with net.neighbour():
        get("http://pared.internal/api/status", sec_pared_prefs="level=off")
        assert addresses("ad.doubleclick.net") == [WEB]
    assert addresses("ad.doubleclick.net") == []
    with socket.socket(type=socket.SOCK_DGRAM) as noise:
        for junk in (b"", b"\x00", bytes(12), b"\x00\x07\x01\x00\x00\x01" + bytes(6) + b"\xc0\x0c"):
            noise.sendto(junk, (ROUTER, 53))


def check_forged_names(net, pared):
    trusting = ssl.create_default_context(cafile=pared.data_dir / "ca.pem")

    def text(url, address):
        """The request goes to `address`, whatever its name resolves to."""
        with httpx.Client(verify=trusting, trust_env=False, timeout=60) as client:
            at = httpx.URL(url).copy_with(host=address)
            named = {"headers": PAGE | {"host": "site.test"}, "extensions": {"sni_hostname": "site.test"}}
            return client.get(at, **named).text

    for scheme in ("http", "https"):
        url, fresh = f"{scheme}://site.test/{scheme}", {"cache_control": "public, max-age=600"}
        net.site.add("<p>genuine", path=f"/{scheme}", **fresh)
        net.other.add("<p>forged", path=f"/{scheme}", **fresh)
        assert "forged" in text(url, OTHER)
        with net.neighbour():
            get("http://pared.internal/api/status", sec_pared_prefs="level=lean")
            assert "genuine" in text(url, WEB)
        assert "genuine" in text(url, WEB)
        assert len(net.site.asked(f"/{scheme}")) == 1, "the second device is served from the cache"
        assert "forged" in text(url, OTHER)
    net.other_tls.verify_mode = ssl.CERT_REQUIRED  # This must not get the real site tunnelled.
    with suppress(httpx.TransportError):
        text(url, OTHER)
    assert "genuine" in text(url, WEB)
    assert "forged" in get(f"http://{OTHER}/http", host="missing.test:22").text
    assert get(f"http://{WEB}/", host="ad.doubleclick.net", accept="image/*").status_code == 403


def check_other_protocols(_net, _pared):
    with pytest.raises(ConnectionRefusedError):
        udp_echo(443)
    for first in (
        b"\x00\x01 neither HTTP nor TLS\n",
        b"\r\nGET /\n",
        b"GET http://a/ HTTP/1.1\r\n\r\n",
        b"HI",
        b"",
    ):
        with socket.create_connection((NAME_SERVER, 443), 20) as flow:
            flow.sendall(first)
            if first:
                flow.shutdown(socket.SHUT_WR)
            answer = flow.makefile("rb")
            assert answer.readline().decode().strip() == ROUTER_WAN
            assert answer.read(len(first)) == first
    assert not is_proxied(f"http://{MODEM}/")


def check_an_idle_connection_is_still_read(_net, _pared):
    with socket.create_connection((WEB, 80), 20) as spare:
        time.sleep(2.5)
        spare.sendall(b"GET / HTTP/1.1\r\nHost: site.test\r\nConnection: close\r\n\r\n")
        assert b"via: 1.1 pared" in spare.makefile("rb").read()


def check_connectivity(net, _pared):
    for url, (body, kind, status) in CHECKS.items():
        net.site.add(body, kind, status, path=httpx.URL(url).path)
        for level in Level:
            answer = get(url, sec_pared_prefs=f"level={level}, once", upgrade_insecure_requests="1")
            assert (answer.status_code, answer.content) == (status, body)
            assert "content-encoding" not in answer.headers and "via" in answer.headers


def check_ipv6(_net, pared):
    assert is_proxied(f"http://[{WEB6}]/")
    get("http://198.19.255.80/api/status", host="pared.internal", sec_pared_prefs="level=reader")
    assert get("http://[2001:2::80]/api/status", host="pared.internal").json()["your_level"] == "reader"
    assert wait_for(lambda: counted(pared)).keys() <= {DEVICE, NEIGHBOUR}


def check_nothing_is_open(net, _pared):
    with net.router():
        port = int(re.search(r"redirect to :(\d+)", sh("nft list ruleset"))[1])
    for place, router in ((net.web, ROUTER_WAN), (net.device, ROUTER)):
        with place(), pytest.raises(httpx.TransportError):
            get(f"http://{router}:{port}/", host="site.test")
    with net.web(), pytest.raises(TimeoutError):
        look_up("site.test", server=(ROUTER_WAN, port), seconds=0.5)


def serve(net):
    with (net.folder / "hosts").open("a") as hosts:
        hosts.write("192.168.7.9 Printer.lan # upstairs\n")
    with net.pared(*TRANSPARENT, "--https", "intercept") as pared, net.device():
        for each in (
            check_dns,
            check_forged_names,
            check_other_protocols,
            check_an_idle_connection_is_still_read,
            check_connectivity,
            check_ipv6,
            check_nothing_is_open,
        ):
            each(net, pared)
    assert sh("nft list ruleset") == ""
    with net.device():
        assert not is_proxied(f"http://{WEB}/") and udp_echo(443) == b"ping"


def test_what_a_routing_proxy_serves_forwards_and_refuses(tmp_path):
    run(serve, tmp_path)


def limit(net):
    flags = ("--cap", "2Mbit/s", "--daily-allowance", "600kB", "--cap-side", "origin")
    with net.pared(*TRANSPARENT, *flags) as pared, net.device():
        size = download(2)
        assert 0 < size < 2_000_000, "without a limit it would be hundreds of megabytes"
        wait_for(lambda: counted(pared).get(DEVICE, 0) >= size)
        wait_for(lambda: download(0.5) >= 0 and counted(pared)[DEVICE] > 600_000)
        wait_for(lambda: download(1) < 50_000)
        check_connectivity(net, pared)
        with net.neighbour():
            wait_for(lambda: download(1) > 60_000)
        with net.router():
            assert "tbf" in sh("tc qdisc show dev lan")
    assert "tbf" not in sh("tc qdisc show dev lan")


def test_forwarded_traffic_is_counted_and_limited_for_its_device(tmp_path):
    run(limit, tmp_path)


def is_served(*, by_pared):
    with suppress(httpx.TransportError):
        return ("via" in httpx.get(f"http://{WEB}/", trust_env=False, timeout=1).headers) == by_pared


def fail(net):
    pared = net.pared(*TRANSPARENT, "--workers", "2")
    workers = psutil.Process(pared.process.pid).children()
    second = command("serve", *TRANSPARENT, "--port", "0", "--data-dir", net.folder / "second")
    assert second.returncode and "already serves lan" in second.stderr
    with net.device():
        assert len({get(f"http://{WEB}/").headers["via"] for _ in range(24)}) == 2, "both workers serve"
    for mishap in (lambda: sh("nft flush ruleset"), workers[0].kill):
        mishap()
        time.sleep(0.2)
        with net.device():
            wait_for(lambda: is_served(by_pared=True))
    everyone = [psutil.Process(pared.process.pid), *psutil.Process(pared.process.pid).children()]
    for process in everyone:
        process.send_signal(signal.SIGSTOP)
    with net.device():
        wait_for(lambda: is_served(by_pared=False))
    for process in everyone:
        process.kill()
    wait_for(lambda: sh("nft list ruleset") == "")
    with net.device():
        assert look_up("site.test", server=NAME_SERVER).answers


def test_the_network_outlives_a_firewall_reload_a_dead_worker_a_freeze_and_kill_9(tmp_path):
    run(fail, tmp_path)


def pair(net):
    picture = saved(photo(), "PNG")
    net.site.add(picture, "image/png", path="/heron.png")
    with net.web():
        far = net.pared("--listen", WEB, name="far")
    with far:
        invitation = command(
            "link", "add", "boat", "--address", f"{WEB}:{far.port}", "--data-dir", far.data_dir
        )
        sh("nft add table ip test", "nft add chain ip test out { type filter hook output priority 0 ; }")
        sh("nft add rule ip test out tcp dport { 80 , 443 } reject")  # Only the link leads to the web.
        flags = (
            "--link",
            invitation.stdout.strip(),
            "--https",
            "intercept",
            "--never-intercept",
            "pinned.test",
        )
        with net.pared(*TRANSPARENT, *flags) as near, net.device():
            trusting = ssl.create_default_context(cafile=near.data_dir / "ca.pem")
            for scheme in ("http", "https"):
                answer = get(f"{scheme}://site.test/heron.png", verify=trusting, **PICTURE)
                assert opened(answer.content) and len(answer.content) < len(picture) / 5
            assert pinning_app(net).startswith(b"HTTP/1.1 404")


def test_a_near_end_sends_redirected_requests_through_the_link(tmp_path):
    run(pair, tmp_path)


def misconfigure(_net):
    def refusal(*flags, prefix=()):
        done = subprocess.run(
            [*prefix, *COMMAND, "serve", "--port", "0", *flags], capture_output=True, text=True
        )
        assert done.returncode and "Traceback" not in done.stderr, done.stderr
        return " ".join(done.stderr.split())

    assert "no interface 'wlan9' to serve; this machine has lan" in refusal("--transparent", "wlan9")
    unprivileged = ["setpriv", "--bounding-set", "-net_admin"]
    assert "AmbientCapabilities=CAP_NET_ADMIN" in refusal(*TRANSPARENT, prefix=unprivileged)
    sh(f"mount --bind /dev/null {need('nft')}")  # Only this scenario's mount namespace sees that.
    assert "apt install nftables" in refusal(*TRANSPARENT)


def test_a_missing_interface_privilege_or_program_is_named(tmp_path):
    need("setpriv")
    run(misconfigure, tmp_path)
