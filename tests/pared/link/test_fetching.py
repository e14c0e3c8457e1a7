"""All that works through one proxy works through a pair. Its near end cannot reach the origins itself."""

import gzip
import hashlib
import random
import socket
import ssl
import threading
import time

import httpx
import psutil
import pytest

from tests.pair import Pair
from tests.running import PICTURE, wait_for
from tests.samples import font, opened, photo, saved

ARTICLE = f"<title>Ferry</title><h1>Ferry</h1><p>{'Some words to read here. ' * 200}<img src=a.png alt=Heron>"
MEGABYTE = random.Random(0).randbytes(1 << 20)


@pytest.fixture(params=["http", "https", "h2"])
def way(request, pair, origin, tls_origin):
    return pair.client(http2=request.param == "h2"), origin if request.param == "http" else tls_origin


@pytest.mark.parametrize(
    ("prefs", "has", "lacks"),
    [
        ("level=off", ARTICLE, "pared"),
        ("level=no-scripts", "<img", "run()"),
        ("level=no-images", "[image: Heron]", "<img"),
        ("level=reader", "Some words", "<img"),
        ("view=map, thumbnail=?0", "<map", "<script"),
        ("view=outline", "Ferry", "<script"),
        ("view=text", "Some words", "<p>"),
    ],
)
def test_every_level_and_view(pair, tls_origin, prefs, has, lacks):
    page = gzip.compress(f"{ARTICLE}<script>run()</script>".encode())
    got = pair.client(prefs).get(tls_origin.add(page, content_encoding="gzip"))
    assert has in got.text and lacks not in got.text


def test_a_picture_is_made_for_the_size_that_its_page_shows(way):
    client, origin = way
    picture = origin.add(saved(photo(1600, 1200), quality=95), "image/jpeg")
    page = origin.add(f"{ARTICLE}<img src={picture} width=100 height=75>")
    client.get(page)
    got = client.get(picture, headers=PICTURE | {"referer": page})
    assert got.headers["pared-applied"] == "level=lean" and opened(got.content).width <= 200


def test_a_font_that_its_page_does_without_never_crosses(way):
    client, origin = way
    url = origin.add(font("Gazette", range(0x20, 0x17F)), "font/ttf")
    styles = (
        f"<style>@font-face{{font-family:Gazette;src:url({url})}}body{{font-family:Gazette,serif}}</style>"
    )
    client.get(page := origin.add(styles + ARTICLE))
    refused = client.get(url, headers={"sec-fetch-dest": "font", "referer": page})
    assert refused.headers["pared-applied"].endswith("blocked=font") and not origin.asked(url)


def test_headers_and_addresses_cross_as_they_are(pair, origin):
    def answer(asked):
        asked.send_response(201)
        for name, value in (
            ("Set-Cookie", "a=1"),
            ("Set-Cookie", "b=2"),
            ("~keep", "x"),
            ("Content-Length", 0),
        ):
            asked.send_header(name, value)
        asked.end_headers()

    path = "/signed/../a%2fb|c?x={1}&y=%zz"
    origin.add(answer, path=path)
    with pair.near.connect() as wire:
        wire.sendall(f"GET {origin.url}{path} HTTP/1.1\r\nHost: x\r\nX-Key: 1\r\n~user: y\r\n\r\n".encode())
        head = wire.recv(9999).decode().lower()
    assert " 201 " in head and "set-cookie: a=1\r\nset-cookie: b=2" in head and "~" not in head
    assert origin.seen[-1].headers["x-key"] == "1" and "~" not in str(origin.seen[-1].headers)


@pytest.mark.parametrize("content", [b"", b"small", MEGABYTE * 5, [b"chun", b"ked"]], ids=len)
def test_an_upload_arrives_whole(way, content):
    def digest(asked):
        body = asked.body
        while "transfer-encoding" in asked.headers and (size := int(asked.rfile.readline(), 16)):
            body += asked.rfile.read(size + 2)[:size]
        asked.reply(hashlib.sha256(body).hexdigest(), "text/plain", connection="close")

    client, origin = way
    whole = b"".join(content) if isinstance(content, list) else content
    sent = iter(content) if isinstance(content, list) else content
    assert client.post(origin.add(digest), content=sent).text == hashlib.sha256(whole).hexdigest()


def test_head_and_a_304_have_no_body(way):
    client, origin = way
    assert client.head(origin.add(MEGABYTE * 2, "application/zip")).headers["content-length"] == "2097152"
    unchanged = origin.add(b"", "text/css", 304, content_length=None, etag='"a"')
    assert client.get(unchanged, headers={"accept": "text/css", "if-none-match": '"a"'}).status_code == 304


def test_events_arrive_one_by_one_and_end_with_their_reader(way):
    client, origin = way
    seen, ended = threading.Event(), threading.Event()

    def events(asked):
        asked.reply(b"data: first\n", "text/event-stream", content_length=None, connection="close")
        try:
            while seen.wait(30):
                asked.wfile.write(b"data: next\n")
                time.sleep(0.05)
        finally:
            ended.set()

    with client.stream("GET", origin.add(events), headers={"accept": "text/event-stream"}) as response:
        lines = response.iter_lines()
        assert next(lines) == "data: first"
        seen.set()
        assert next(lines) == "data: next"
    client.close()
    assert ended.wait(30)


def test_what_has_arrived_of_a_late_page_is_shown(pair, origin):
    seen = threading.Event()
    url = origin.add(lambda asked: asked.reply(b"<p>first\n", content_length=5000) or seen.wait(60))
    with pair.client().stream("GET", url, timeout=10) as response:
        assert next(response.iter_lines()) == "<p>first"
    seen.set()


def test_a_body_that_breaks_off_is_not_called_whole(way):
    def short(asked):
        asked.reply(MEGABYTE, "application/zip", content_length=3 * len(MEGABYTE))
        asked.close_connection = True

    client, origin = way
    with pytest.raises(httpx.RemoteProtocolError):
        client.get(origin.add(short))


def test_a_client_that_stops_reading_stops_the_origin_and_nothing_else(way, pair):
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

    memory = psutil.Process(pair.near.process.pid).memory_info
    before = memory().rss
    with client.stream("GET", origin.add(endless)) as response:
        pieces = response.iter_raw()
        assert next(pieces)
        wait_for(has_stalled, 60)
        assert len(sent) < 70 and memory().rss - before < 50_000_000
        assert pair.client().get(origin.add("fine")).text == "fine"


@pytest.mark.parametrize("secure", [False, True])
def test_a_websocket_crosses_without_a_handshake_of_its_own(pair, origin, tls_origin, secure):
    def echo(asked):
        asked.reply(b"", None, 101, content_length=None, upgrade="websocket", connection="Upgrade")
        asked.wfile.write(asked.rfile.read(4).upper())

    site = tls_origin if secure else origin
    path, host = site.add(echo).removeprefix(site.url), site.url.partition("//")[2]

    def talk():
        wire = pair.near.connect()
        wire.sendall(f"CONNECT {host} HTTP/1.1\r\n\r\n".encode())
        assert b" 200 " in wire.recv(999)
        if secure:
            trusting = ssl.create_default_context(cafile=pair.near.data_dir / "ca.pem")
            wire = trusting.wrap_socket(wire, server_hostname="localhost")
        with wire:
            wire.sendall(f"GET {path} HTTP/1.1\r\nHost: {host}\r\nConnection: Upgrade\r\n".encode())
            wire.sendall(b"Upgrade: websocket\r\n\r\n")
            assert b" 101 " in wire.recv(999)
            wire.sendall(b"ping")
            return wire.recv(99)

    answer, cost = pair.cost(talk)
    assert answer == b"PING" and cost < 1200


def test_https_that_is_not_read_is_tunnelled(pair, tls_origin, origin_ca):
    client = pair.client("tunnel=(localhost)", trust=origin_ca.file)
    got = client.get(tls_origin.add(MEGABYTE * 3, "application/zip"))
    assert got.content == MEGABYTE * 3 and "via" not in got.headers


def test_an_origin_that_needs_a_client_certificate_is_tunnelled(pair, origin_ca, tmp_path):
    from tests.origin import Origin, certificate_for

    with Origin(certificate_for(origin_ca, "localhost", tmp_path / "origin.pem")) as site:
        site.tls.verify_mode, site.tls.maximum_version = ssl.CERT_REQUIRED, ssl.TLSVersion.TLSv1_2
        assert pair.client().get(site.add("secret")).status_code == 307
        with pytest.raises(httpx.ConnectError):  # It now meets the origin's own certificate.
            pair.client().get(site.add("secret"))


def test_the_gateway_has_its_pages_shrunk_at_the_far_end(pair, origin):
    url = origin.add(f"{ARTICLE}<script>'{MEGABYTE[:100_000].hex()}'</script>")
    got, cost = pair.cost(lambda: pair.near.portal().get("/go/reader/" + url.replace(":/", "", 1)))
    assert "Some words" in got.text and cost < 5000


def test_a_job_fetches_over_the_link(pair, tls_origin):
    rows = "".join(f"<li><a href=/book/{n}>Book number {n}</a> by Author {n}" for n in range(12))
    results = tls_origin.add(f"<h1>12 results</h1><ul>{rows}</ul>")
    form = tls_origin.add(
        f"<form action={results}><select name=k><option>all</select><button>Search</button></form>"
    )
    portal = pair.near.portal()
    job = portal.post("/api/crawl", json={"url": form}).raise_for_status().json()
    wait_for(lambda: portal.get(f"/api/jobs/{job['id']}").json()["state"] not in ("queued", "running"), 90)
    assert "Book number 11" in portal.get(f"/api/jobs/{job['id']}/result.jsonl").text


def test_failures_at_the_far_end_are_told_in_the_usual_words(pair):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        got = pair.client().get(f"http://127.0.0.1:{closed.getsockname()[1]}/")
    assert got.status_code == 502 and "cannot be reached" in got.text


def test_the_far_ends_own_rules_on_destinations_and_certificates_hold(tmp_path, origin, tls_origin):
    with Pair(tmp_path, far=["--allow-destination", "127.0.0.1"], direct=True, far_local=False) as strict:
        assert "certificate is not valid" in strict.client().get(tls_origin.add("forged")).text
        with socket.create_server(("127.0.0.7", 0)) as private:
            host = f"127.0.0.7:{private.getsockname()[1]}"
            assert strict.client().get(f"http://{host}/").status_code == 403
            with pytest.raises(httpx.ProxyError, match="403"):
                strict.client('tunnel="127.0.0.7"').get(f"https://{host}/")


def test_an_answer_that_comes_before_the_end_of_an_upload_arrives(way):
    def late_end():
        yield MEGABYTE
        time.sleep(0.3)
        yield b"more"
        time.sleep(0.1)
        yield b"and the end"

    def hasty(asked):
        taken = 0
        while taken < len(MEGABYTE):
            taken += len(asked.rfile.read(int(asked.rfile.readline(), 16) + 2)) - 2
        asked.reply("Enough", "text/plain", connection="close")

    client, origin = way
    assert client.post(origin.add(hasty), content=late_end()).text == "Enough"
