"""The order and the pieces in which a page's first bytes reach an HTTP/2 client."""

import random
import socket
import ssl
import threading
from contextlib import suppress

import h2.connection
import h2.events
import pytest
from playwright.sync_api import sync_playwright

from proxy_addons import priorities
from tests.browsers import launch_options
from tests.monitor.stepped import Stepped
from tests.samples import PROSE

NOISE = random.Random(0).randbytes(30_000).hex()
FIRST_FLIGHT = 14_000
"""What TCP sends before it waits for an acknowledgement."""


class Client:
    """It decrypts only the bytes that it is told to read."""

    def __init__(self, proxy, origin):
        self.socket = proxy.connect()
        self.socket.sendall(f"CONNECT localhost:{origin.server_port} HTTP/1.1\r\n\r\n".encode())
        assert b" 200 " in self.socket.recv(999)
        context = ssl.create_default_context(cafile=proxy.data_dir / "ca.pem")
        context.set_alpn_protocols(["h2"])
        self.incoming, self.outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        self.tls = context.wrap_bio(self.incoming, self.outgoing, server_hostname="localhost")
        while True:
            with suppress(ssl.SSLWantReadError):
                self.tls.do_handshake()
                break
            self.socket.sendall(self.outgoing.read())
            self.incoming.write(self.socket.recv(9999))
        self.http = h2.connection.H2Connection()
        self.http.initiate_connection()

    def ask(self, *requests):
        for url, destination, priority in requests:
            authority, _, path = url.removeprefix("https://").partition("/")
            head = {":method": "GET", ":scheme": "https", ":authority": authority, ":path": f"/{path}"}
            head |= {"sec-fetch-dest": destination, "priority": priority}
            self.http.send_headers(self.http.get_next_available_stream_id(), head.items(), end_stream=True)
        self.tls.write(self.http.data_to_send())
        self.socket.sendall(self.outgoing.read())

    def read(self, size):
        """How many bytes came, and what could be decrypted."""
        got, plain = self.socket.recv(size), b""
        assert got
        self.incoming.write(got)
        with suppress(ssl.SSLWantReadError):
            while True:
                plain += self.tls.read(99_999)
        return len(got), plain


@pytest.fixture(scope="module")
def proxy(tmp_path_factory, origin_ca):
    with Stepped(tmp_path_factory.mktemp("order"), https="intercept", origin_ca=origin_ca.file) as running:
        yield running


def test_most_of_the_first_flight_of_a_long_page_can_be_read(proxy, tls_origin):
    client = Client(proxy, tls_origin)
    client.ask((tls_origin.add(f"<p>{NOISE}"), "document", "u=0"))
    left, readable = FIRST_FLIGHT, 0
    while left:
        size, plain = client.read(left)
        left, readable = left - size, readable + len(plain)
    client.socket.close()
    assert readable > 10_000


def test_a_late_stylesheet_goes_before_a_deferred_script(proxy, tls_origin, monkeypatch):
    monkeypatch.setattr(priorities, "LONGEST_WAIT", 60)
    may_answer = threading.Event()
    style = tls_origin.add(lambda asked: may_answer.wait(60) and asked.reply("p{color:red}", "text/css"))
    deferred, small = (tls_origin.add(f"//{code}", "text/javascript") for code in (NOISE[:9000], "small"))
    client, order = Client(proxy, tls_origin), []
    client.ask((style, "style", "u=0"), (deferred, "script", ""), (small, "script", ""))
    while len(order) < 3:
        events = client.http.receive_data(client.read(99_999)[1])
        order += [event.stream_id for event in events if isinstance(event, h2.events.ResponseReceived)]
        if order == [5]:
            threading.Timer(0.5, may_answer.set).start()  # Time for the deferred script to overtake.
    client.socket.close()
    assert order == [5, 1, 3]


def test_a_browser_connects_early_to_the_host_of_a_late_picture(proxy, origin, tmp_path):
    """Chromium follows such hints only in an ordinary profile, and Playwright's contexts are private ones."""
    # The profile's own requests bypass the proxy and find no address.
    options = launch_options("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    options["proxy"] = {"server": proxy.url, "bypass": "*,<-loopback>"}
    with (
        socket.create_server(("127.0.0.1", 0)) as pictures,
        sync_playwright() as playwright,
        playwright.chromium.launch_persistent_context(tmp_path, **options) as phone,
    ):
        late = f"<img data-src=https://127.0.0.1:{pictures.getsockname()[1]}/a.jpg>"
        page = origin.add(f"<!--{NOISE}--><body>{late}{PROSE}<script>1</script>")
        pictures.settimeout(5)

        def connects_after_a_visit():
            assert "rel=preconnect" in phone.new_page().goto(page).headers["link"]
            with suppress(TimeoutError), pictures.accept()[0]:
                return True
            return False

        # A browser is free to drop a hint, and does not try it again until the next visit.
        assert any(connects_after_a_visit() for _ in range(8))


@pytest.mark.parametrize("is_imported", [False, True])
def test_a_preloaded_sheet_is_fetched_once_and_applies(proxy, origin, chromium, is_imported):
    sheet = origin.add("p::after{content:'é'}", "text/css", cache_control="no-store")
    foreign = sheet.replace("127.0.0.1", "localhost")
    linked = origin.add(f"@import '{foreign}';", "text/css") if is_imported else foreign
    head = f"<meta charset=utf-8><script>//{NOISE}</script><link rel=stylesheet href={linked}>"
    with chromium.new_context(proxy={"server": proxy.url, "bypass": "<-loopback>"}) as phone:
        tab, asked = phone.new_page(), []
        tab.on("request", lambda request: asked.append(request.url))
        assert f"<{foreign}>; rel=preload" in tab.goto(origin.add(head + PROSE)).headers["link"]
        assert tab.evaluate("getComputedStyle(document.querySelector('p'), '::after').content") == '"é"'
    assert asked.count(foreign) == 1
