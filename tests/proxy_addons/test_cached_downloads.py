"""Large and streamed responses, through one proxy and through a pair."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from pared.http.ranges import asked_span, content_range
from tests.pair import Pair
from tests.running import Pared, cache_files, wait_for

SIZE = 1_500_000
PROGRAM = {"accept": "*/*", "accept-encoding": "identity"}


class File:
    """A download on an origin. While `gate` is shut, no answer gets past its first 400 kB."""

    def __init__(self, origin, *, size=SIZE, ranges=True, chunked=False, **headers):
        self.data, self.sent, self.gate, self.breaks = random.randbytes(size), 0, threading.Event(), False
        self.headers = {"cache_control": "max-age=600", "etag": '"v1"'} | headers
        self.ranges, self.chunked, self.origin = ranges, chunked, origin
        self.gate.set()
        self.url = origin.add(self.answer)

    @property
    def requests(self):
        return [each.headers for each in self.origin.asked(self.url)]

    def answer(self, asked):
        tag, body, status, headers = self.headers["etag"], self.data, 200, dict(self.headers)
        if tag and asked.headers["if-none-match"] == tag:
            return asked.reply(b"", None, 304, content_length=None, **headers)
        if self.ranges and asked.headers["range"] and asked.headers["if-range"] in (None, tag):
            span = asked_span(asked.headers["range"], len(body))
            headers["content_range"] = content_range(span, len(body))
            body, status = body[span.start : span.stop], 206
        framing = {"content_length": None, "transfer_encoding": "chunked"}
        headers |= framing if self.chunked else {"content_length": len(body)}
        asked.reply(b"", "application/octet-stream", status, **headers)
        for number, piece in enumerate(filter(None, (body[:400_000], body[400_000:]))):
            if number and (not self.gate.wait(30) or self.breaks):
                asked.close_connection = True
                return None
            self.sent += len(piece)
            asked.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece) if self.chunked else piece)
        return asked.wfile.write(b"0\r\n\r\n" * self.chunked)


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    """The far end can cache nothing, so what the origin sends is what crosses the link."""
    with Pair(
        tmp_path_factory.mktemp("pair"), far=["--cache-size", "1kB"], near=["--data-plan", "1GB"]
    ) as running:
        yield running


@pytest.fixture(params=["pared", "pair"])
def client(request):
    proxy = request.getfixturevalue(request.param)
    return lambda **options: proxy.client(headers=PROGRAM, **options)


def read(pieces, size):
    data = b""
    while len(data) < size:
        data += next(pieces)
    return data


@pytest.mark.parametrize("how", [{}, {"chunked": True}, {"etag": None}])
def test_a_download_is_fetched_once_and_begins_before_it_has_ended(client, origin, how):
    file = File(origin, **how)
    file.gate.clear()
    with client().stream("GET", file.url) as first, client().stream("GET", file.url) as second:
        streams = first.iter_raw(), second.iter_raw()
        begun = [read(each, 400_000) for each in streams]
        file.gate.set()
        assert [start + b"".join(rest) for start, rest in zip(begun, streams, strict=True)] == [file.data] * 2
    assert client().get(file.url).content == file.data
    assert len(file.requests) == 1


@pytest.mark.parametrize("how", [{}, {"ranges": False}, {"etag": None}])
def test_who_follows_a_download_gets_all_of_it_when_the_first_leaves(client, origin, how):
    file = File(origin, **how)
    file.gate.clear()
    leader = client().send(httpx.Request("GET", file.url, headers=PROGRAM), stream=True)
    with client().stream("GET", file.url) as follower:
        begun = read(pieces := follower.iter_raw(), 400_000)
        leader.close()
        wait_for(lambda: len(file.requests) == 2)
        file.gate.set()
        assert begun + b"".join(pieces) == file.data
    assert file.requests[1]["range"] == (None if "etag" in how else f"bytes=400000-{SIZE - 1}")


def test_who_follows_a_download_cannot_go_on_with_it_past_the_plan(pair, origin):
    file, operator = File(origin, size=8_000_000), pair.near.operator()
    file.gate.clear()
    leader = pair.client().send(httpx.Request("GET", file.url, headers=PROGRAM), stream=True)
    try:
        with pair.client(headers=PROGRAM).stream("GET", file.url) as follower:
            read(pieces := follower.iter_raw(), 400_000)
            operator.put("/api/admin/plan/used", json={"used": 10**9}).raise_for_status()
            leader.close()
            file.gate.set()
            with pytest.raises(httpx.TransportError):
                b"".join(pieces)
    finally:
        operator.put("/api/admin/plan/used", json={"used": 0})


def test_a_small_text_that_could_have_been_a_manifest_is_kept(client, origin):
    url = origin.add("Plain words", "text/plain", cache_control="max-age=600")
    first, second = (client().get(url) for _ in range(2))
    assert (first.text, second.text, len(origin.asked(url))) == ("Plain words", "Plain words", 1)


def test_ranges_are_answered_from_the_whole(client, origin):
    file = File(origin)
    client().get(file.url)
    for asked, part in (("5-9", slice(5, 10)), ("700000-", slice(700_000, None)), ("-7", slice(-7, None))):
        got = client().get(file.url, headers={"range": f"bytes={asked}", "if-range": '"v1"'})
        assert (got.status_code, got.content) == (206, file.data[part])
    got = client().get(file.url, headers={"range": "bytes=5-", "if-range": '"older"'})
    assert (got.status_code, got.content, len(file.requests)) == (200, file.data, 1)


def test_ranges_add_up_and_no_byte_is_fetched_twice(client, origin):
    file = File(origin)
    for first, last in [(100_001, 300_000), (900_000, 999_999), (100_001, 200_000), (250_000, 950_000)]:
        got = client().get(file.url, headers={"range": f"bytes={first}-{last}"})
        assert (got.status_code, got.content) == (206, file.data[first : last + 1])
    assert (client().get(file.url).content, file.sent) == (file.data, SIZE)


@pytest.mark.parametrize("how", [{}, {"chunked": True}, {"etag": None}])
def test_a_download_that_broke_off_is_never_called_whole(client, origin, how):
    file = File(origin, **how)
    file.breaks = True
    for _ in range(2):
        with pytest.raises(httpx.TransportError):
            client().get(file.url)
    file.breaks, before = False, file.sent
    assert client().get(file.url).content == file.data
    assert file.sent - before < SIZE or how


@pytest.mark.parametrize("keeps_tag", [False, True])
def test_parts_of_two_versions_are_never_joined(client, origin, keeps_tag):
    file = File(origin)
    client().get(file.url, headers={"range": "bytes=0-299999"})
    file.data = random.randbytes(SIZE + keeps_tag)
    if keeps_tag:
        with pytest.raises(httpx.TransportError):
            client().get(file.url)
    else:
        file.headers["etag"] = '"v2"'
    assert client().get(file.url).content == file.data


def test_a_stale_download_is_revalidated_and_not_fetched_again(client, origin):
    file = File(origin, cache_control="no-cache")
    assert [client().get(file.url).content for _ in range(2)] == [file.data] * 2
    assert (file.sent, file.requests[1]["if-none-match"]) == (SIZE, '"v1"')


def test_a_download_with_a_cookie_is_kept_for_its_user_alone(client, origin):
    file, own, cookie = File(origin), client(), {"cookie": "session=1234567890"}
    assert [own.get(file.url, headers=cookie).content for _ in range(2)] == [file.data] * 2
    assert len(file.requests) == 1
    client().get(file.url, headers=cookie)
    assert file.sent == 2 * SIZE


def test_a_stored_download_that_is_given_up_leaves_its_http2_connection_usable(pared, tls_origin):
    file, client = File(tls_origin, size=8_000_000), pared.client(headers=PROGRAM, http2=True)
    assert client.get(file.url).content == file.data
    with client.stream("GET", file.url) as begun:
        assert begun.http_version == "HTTP/2" and file.data.startswith(next(begun.iter_raw()))
    assert client.get(file.url, headers={"range": "bytes=-9"}).content == file.data[-9:]
    assert len(file.requests) == 1


def test_workers_share_one_fetch_and_fetch_again_only_what_was_evicted(tmp_path, origin):
    file, small, together = File(origin), File(origin, size=50_000), threading.Barrier(8)

    def download(client):
        together.wait()
        return client.get(small.url).content, client.get(file.url).content

    with Pared(tmp_path, "--workers", 2) as proxy, ThreadPoolExecutor(8) as pool:
        got = set(pool.map(download, [proxy.client(headers=PROGRAM) for _ in range(8)]))
        assert got == {(small.data, file.data)} and (len(small.requests), len(file.requests)) == (1, 1)
        blocks = wait_for(lambda: [f for f, data in cache_files(tmp_path).items() if file.data[-99:] in data])
        blocks[0].unlink()
        assert proxy.client(headers=PROGRAM).get(file.url).content == file.data
        assert SIZE < file.sent < SIZE + 300_000
