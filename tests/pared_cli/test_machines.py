"""Two nodes, each with a data folder of its own, on one PostgreSQL and one Redis."""

import copy
import signal
import socket
from contextlib import ExitStack, suppress
from types import SimpleNamespace

import pytest
import redis

from pared.http.origin_cache import key_of
from tests.running import Pared, command, wait_for
from tests.servers import Haproxy, Postgres, Redis

PAGE = f"<p>{'Some words. ' * 200}<img src=a.png alt=Boat>"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with ExitStack() as stack:
        postgres, cache = stack.enter_context(Postgres()), stack.enter_context(Redis())
        shared = ["--database-url", postgres.url, "--redis-url", cache.url]
        flags = [*shared, "--trusted-proxy", Haproxy.SOURCE, "--job-delay", "0.2"]

        def node(*more):
            return Pared(tmp_path_factory.mktemp("node"), *flags, *more)

        one, two = stack.enter_context(node()), stack.enter_context(node())
        for name in ("ada", "bo"):
            added = command("user", "add", name, "--database-url", postgres.url, input="secret\n")
            assert added.returncode == 0, added.stderr
        yield SimpleNamespace(one=one, two=two, postgres=postgres, redis=cache, node=node, shared=shared)


def front_of(node, balancer):
    front = copy.copy(node)
    front.port, front.url = balancer.port, f"http://127.0.0.1:{balancer.port}"
    return front


def hear_each_other(site):
    with suppress(redis.RedisError), redis.Redis(port=site.redis.port) as client:
        return client.pubsub_numsub("pared:news")[0][1] >= 2


def test_a_preference_set_on_one_holds_on_the_other_under_one_authority(site, origin):
    url, on_two = origin.add(PAGE), site.two.client()
    assert "<img" in on_two.get(url).text
    site.one.client("level=no-images", address=on_two.address)
    wait_for(lambda: "<img" not in on_two.get(url).text)
    assert (site.one.data_dir / "ca.pem").read_text() == (site.two.data_dir / "ca.pem").read_text()


def test_the_cache_is_shared_and_what_others_put_there_is_ignored(site, origin):
    url = origin.add(PAGE, cache_control="max-age=600")
    with redis.Redis(port=site.redis.port) as client:
        site.one.client().get(url)
        (key,) = wait_for(lambda: client.keys("pared:*" + key_of(url)))
        assert "Some words" in site.two.client().get(url).text and len(origin.asked(url)) == 1
        client.set(key, client.get(key).replace(b"Some", b"Evil"))
    with site.node() as three:
        assert "Some words" in three.client().get(url).text


def test_the_cap_is_shared(site, origin):
    url = origin.add(PAGE * 40, "text/html")
    with (
        site.node("--cap", "400kbit", "--level", "off") as one,
        site.node("--cap", "400kbit", "--level", "off") as two,
    ):
        loader, watcher = one.client(), two.portal()

        def is_raised():
            loader.get(url)
            return watcher.get("/api/status").json()["level"] != "off"

        wait_for(is_raised, 90)


def test_users_keep_their_identity_behind_the_balancer_and_survive_a_node(site, origin):
    url = origin.add(PAGE)
    with site.node() as doomed, Haproxy(doomed, site.two) as balancer:
        front = front_of(site.two, balancer)
        strict = [front.client("level=no-images").address for _ in range(6)]
        assert "<img" in front.client().get(url).text
        assert "<img" not in site.one.client(address=strict[0]).get(url).text
        doomed.process.kill()
        doomed.process.wait()
        assert not any("<img" in front.client(address=each).get(url).text for each in strict)


@pytest.mark.parametrize(
    ("source", "header", "answer"),
    [
        (Haproxy.SOURCE, b"PROXY TCP4 127.3.3.3 127.0.0.1 1 2\r\n", b"HTTP/1.1 200"),
        (Haproxy.SOURCE, b"PROXY TCP4 8.8.8.8 127.0.0.1 1 2\r\n", b"HTTP/1.1 403"),
        (Haproxy.SOURCE, b"PROXY UNKNOWN\r\n", b""),
        (Haproxy.SOURCE, b"PROXY TCP4 x y z w\r\n", b""),
        (Haproxy.SOURCE, b"", b""),
        ("127.0.0.1", b"PROXY TCP4 127.3.3.3 127.0.0.1 1 2\r\n", b"HTTP/1.1 400"),
    ],
)
def test_only_the_balancer_is_believed_and_it_must_say_who_asks(site, source, header, answer):
    got = b""
    with socket.create_connection(("127.0.0.1", site.one.port), 30, (source, 0)) as wire:
        wire.sendall(header + b"GET /healthz HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n")
        with suppress(ConnectionResetError):
            got = wire.recv(12)
    assert got == answer


@pytest.mark.parametrize("how", ["stops", "hangs"])
def test_browsing_goes_on_without_the_database_and_redis(site, origin, how):
    url, node = origin.add(PAGE), site.one if how == "stops" else site.two
    known, ada = node.client("level=no-images"), node.client(login=("ada", "secret"))
    assert ada.get(url).status_code == 200
    warnings = node.log.count("the database is away")
    for server in (site.postgres, site.redis):
        server.stop() if how == "stops" else server.send(signal.SIGSTOP)
    try:
        wait_for(lambda: node.log.count("the database is away") > warnings)
        assert "<img" not in known.get(url).text
        assert "Some words" in node.client().get(origin.add(PAGE + how)).text
        assert ada.get(url).status_code == 200
        for login in (("ada", "wrong"), ("bo", "secret"), ("nobody", "secret")):
            assert node.client(login=login).get(url).status_code == 407
        changed = known.get(url, headers={"sec-pared-prefs": "level=lean"})
        assert "<img" in changed.text and "database" in changed.headers["pared-applied"]
    finally:
        for server in (site.postgres, site.redis):
            server.start() if how == "stops" else server.send(signal.SIGCONT)
    change = {"sec-pared-prefs": "level=lean, width=400"}
    for client in (known, site.one.client(), site.two.client()):
        wait_for(
            lambda client=client: "error" not in client.get(url, headers=change).headers["pared-applied"]
        )
    wait_for(lambda: hear_each_other(site))
