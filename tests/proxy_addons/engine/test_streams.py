"""Whatever is not transformed flows from its first byte, in bounded memory."""

import hashlib
import socket
import struct
import threading
import time

import httpx
import psutil
import pytest

from tests.running import PAGE, PICTURE, Pared, wait_for

MEGABYTE = bytes(range(256)) * 4096


@pytest.fixture(params=["http", "https", "h2"])
def way(request, pared, origin, tls_origin):
    """A client and an origin."""
    return pared.client(http2=request.param == "h2"), origin if request.param == "http" else tls_origin


@pytest.mark.parametrize(
    ("kind", "asking"),
    [
        ("text/event-stream", {"accept": "text/event-stream"}),
        ("application/x-ndjson", {"accept": "*/*"}),
        ("video/mp4", {"sec-fetch-dest": "video"}),
        ("application/zip", PAGE),
    ],
)
def test_the_first_bytes_arrive_before_the_last_are_sent(way, kind, asking):
    client, origin = way
    seen = threading.Event()

    def slow(asked):
        asked.reply(b"first\n", kind, content_length=None, connection="close")
        asked.wfile.write(b"last\n" if seen.wait(30) else b"held\n")

    with client.stream("GET", origin.add(slow), headers=asking) as response:
        lines = response.iter_lines()
        assert next(lines) == "first"
        seen.set()
        assert list(lines) == ["last"]


def test_a_client_that_stops_reading_stops_the_origin(way, pared):
    client, origin = way
    sent = []

    def endless(asked):
        asked.reply(b"", "application/zip", content_length=1000 * len(MEGABYTE))
        while len(sent) < 1000:
            sent.append(asked.wfile.write(MEGABYTE))

    def has_stalled():
        before = len(sent)
        time.sleep(0.7)
        return len(sent) == before

    memory = psutil.Process(pared.process.pid).memory_info
    before = memory().rss
    with client.stream("GET", origin.add(endless)) as response:
        pieces = response.iter_raw()
        assert next(pieces)
        wait_for(has_stalled, 60)
        assert len(sent) < 60
        assert memory().rss - before < 50_000_000


def test_a_large_upload_arrives_whole(way):
    client, origin = way
    url = origin.add(lambda asked: asked.reply(hashlib.sha256(asked.body).hexdigest(), "text/plain"))
    assert client.post(url, content=MEGABYTE * 5).text == hashlib.sha256(MEGABYTE * 5).hexdigest()


@pytest.mark.parametrize("tunnel", [False, True])
def test_a_websocket_carries_bytes_both_ways(pared, origin, tunnel):
    def echo(asked):
        asked.reply(b"", None, 101, content_length=None, upgrade="websocket", connection="Upgrade")
        asked.wfile.write(asked.rfile.read(4).upper())

    url, host = origin.add(echo), origin.url.removeprefix("http://")
    with pared.connect() as wire:
        if tunnel:
            wire.sendall(f"CONNECT {host} HTTP/1.1\r\nHost: {host}\r\n\r\n".encode())
            assert b" 200 " in wire.recv(999)
            url = url.removeprefix(origin.url)
        wire.sendall(f"GET {url} HTTP/1.1\r\nHost: {host}\r\nConnection: Upgrade\r\n".encode())
        wire.sendall(b"Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\n\r\n")
        assert b" 101 " in wire.recv(999)
        wire.sendall(b"ping")
        assert wire.recv(99) == b"PING"


def test_a_page_that_never_ends_is_shown_as_it_comes(pared, origin):
    seen = threading.Event()

    def log(asked):
        asked.reply(b"<p>first\n", content_length=None, connection="close")
        seen.wait(50)

    with pared.client().stream("GET", origin.add(log)) as response:
        assert next(response.iter_lines()) == "<p>first"
        seen.set()


def reset(asked):
    asked.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    asked.connection.close()
    asked.close_connection = True


def nonsense(asked):
    asked.wfile.write(b"\0\1 not HTTP\r\n\r\n")


def two_lengths(asked):
    asked.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\nab")


def endless_head(asked):
    asked.wfile.write(b"HTTP/1.1 200 OK\r\n" + b"X: y\r\n" * 500_000)


@pytest.mark.parametrize("fault", [reset, nonsense, two_lengths, endless_head])
def test_a_faulty_origin_costs_one_request(way, fault):
    client, origin = way
    assert client.get(origin.add(fault)).status_code == 502
    assert client.get(origin.add("fine")).text == "fine"


def test_bytes_past_the_stated_length_never_answer_the_next_request(way):
    client, origin = way

    def too_long(asked):
        asked.reply(b"okHTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\nevil", "text/plain", content_length=2)

    assert client.get(origin.add(too_long)).text == "ok"
    assert client.get(origin.add("fine")).text == "fine"


def test_a_post_is_never_sent_twice(way):
    client, origin = way
    client.get(origin.add("opens the connection"))
    url = origin.add(reset)
    assert client.post(url, content=b"").status_code == 502
    assert len(origin.asked(url)) == 1


def test_stalled_origins_and_a_thousand_idle_clients_delay_no_one(pared, origin):
    released = threading.Event()
    url = origin.add(lambda asked: released.wait(60))
    wires = [pared.connect() for _ in range(1000)]
    try:
        for wire in wires[:100]:
            wire.sendall(f"GET {url} HTTP/1.1\r\nHost: x\r\n\r\n".encode())
        wait_for(lambda: len(origin.asked(url)) == 100)
        assert pared.client().get(origin.add("fine")).text == "fine"
    finally:
        released.set()
        for wire in wires:
            wire.close()


@pytest.mark.parametrize("level", ["off", "lean"])
@pytest.mark.parametrize("pause", [0, 0.05])
@pytest.mark.parametrize(
    "interim",
    [
        b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>; rel=preload\r\n\r\n",
        b"HTTP/1.1 100 Continue\r\n\r\n",
        b"HTTP/1.1 102 Processing\r\n\r\nHTTP/1.1 102\r\n\r\nHTTP/1.1 199 New\n\n\r\n",
    ],
    ids=["103", "100", "several"],
)
def test_an_interim_response_is_not_the_answer(way, interim, pause, level):
    client, origin = way

    def hinting(asked):
        for piece in (interim[:11], interim[11:]):
            asked.wfile.write(piece)
            time.sleep(pause)
        asked.reply("first", cache_control="max-age=600")

    prefs = {"sec-pared-prefs": f"level={level}"}
    first = client.get(origin.add(hinting), headers=prefs, timeout=10)
    assert (first.status_code, first.text) == (200, "first")
    assert client.get(origin.add("second"), timeout=10).text == "second"


def test_an_origin_cannot_take_over_a_connection_by_switching_protocols_unasked(way):
    client, origin = way
    url = origin.add(b"", None, 101, content_length=None, upgrade="websocket", connection="Upgrade")
    assert client.get(url, timeout=10).status_code == 502
    assert client.get(origin.add("fine"), timeout=10).text == "fine"


def broken_off(kind):
    def answer(asked):
        asked.reply(b"<p>The first half", kind, content_length=None, cache_control="max-age=600")
        time.sleep(0.2)
        asked.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        socket.close(asked.connection.detach())
        asked.close_connection = True

    return answer


def test_a_body_that_ends_in_a_reset_is_neither_whole_nor_cached(way):
    client, origin = way
    page = origin.add(broken_off("text/html"))
    assert [client.get(page).status_code for _ in range(2)] == [502, 502]
    assert len(origin.asked(page)) == 2
    with pytest.raises(httpx.RemoteProtocolError):
        client.get(origin.add(broken_off("application/zip")))


@pytest.mark.parametrize("tunnel", [False, True])
def test_a_reset_is_passed_on_where_only_the_connection_delimits_a_body(pared, origin, tunnel):
    url, host = origin.add(broken_off("application/zip")), origin.url.removeprefix("http://")
    with pared.connect() as wire:
        if tunnel:
            prefs = 'Sec-Pared-Prefs: tunnel="127.0.0.1"'
            wire.sendall(f"CONNECT {host} HTTP/1.1\r\n{prefs}\r\n\r\n".encode())
            assert b" 200 " in wire.recv(999)
            url = url.removeprefix(origin.url)
        wire.sendall(f"GET {url} HTTP/1.0\r\n\r\n".encode())
        received = b""
        with pytest.raises(ConnectionResetError):
            while piece := wire.recv(999):
                received += piece
    assert received.endswith(b"The first half")


def test_a_body_whose_end_nothing_confirms_is_shown_but_not_cached(pared, origin, tls_origin):
    plain, secure = (
        each.add("<p>All of it", content_length=None, connection="close", cache_control="max-age=600")
        for each in (origin, tls_origin)
    )
    assert {pared.client().get(url).text for url in (plain, secure) * 2} == {"<p>All of it"}
    assert (len(origin.asked(plain)), len(tls_origin.asked(secure))) == (2, 2)


@pytest.mark.parametrize("destination", ["document", "iframe"])
@pytest.mark.parametrize(
    ("length", "piece"),
    [(20_020, b""), (None, b"<p>" + b"more " * 40), (None, b"x" * 10_000), (9_000_000, b"x" * 200)],
    ids=["stalls-short", "endless", "endless-and-fast", "trickles"],
)
def test_what_has_arrived_of_a_late_page_is_shown(pared, origin, length, piece, destination):
    seen = threading.Event()

    def late(asked):
        asked.reply(b"<p>first\n".ljust(20_000), content_length=length, connection="close")
        while not seen.wait(0.1):
            asked.wfile.write(piece)

    headers = {"sec-fetch-dest": destination}
    try:
        with pared.client().stream("GET", origin.add(late), headers=headers, timeout=8) as response:
            assert next(response.iter_raw()).startswith(b"<p>first")
    finally:
        seen.set()


def test_a_page_that_pauses_briefly_is_still_rewritten(pared, origin):
    def pausing(asked):
        asked.reply(b"<img src=a.png>", content_length=4015)
        time.sleep(0.7)
        asked.wfile.write(b"text" * 1000)

    assert "<img" not in pared.client("level=no-images").get(origin.add(pausing)).text


@pytest.mark.parametrize("length", [30_000_000, None])
def test_held_bodies_share_one_budget(tmp_path, origin, length):
    released, written = threading.Event(), []

    def stalling(asked):
        asked.reply(b"", "image/jpeg", content_length=length)
        written.extend(asked.wfile.write(MEGABYTE) for _ in range(28))
        released.wait(60)

    def has_settled():
        before = len(written)
        time.sleep(1)
        return len(written) == before > 0

    url = origin.add(stalling)
    with Pared(tmp_path) as proxy:
        memory = psutil.Process(proxy.process.pid).memory_info
        before, wires = memory().rss, [proxy.connect() for _ in range(30)]
        try:
            for wire in wires:
                wire.sendall(f"GET {url} HTTP/1.1\r\nAccept: {PICTURE['accept']}\r\n\r\n".encode())
            wait_for(has_settled, 60)
            assert memory().rss - before < 300_000_000
            page = proxy.client("level=no-images").get(origin.add("<img src=a.png>" + "text " * 1000))
            assert "<img" not in page.text
        finally:
            released.set()
            for wire in wires:
                wire.close()
