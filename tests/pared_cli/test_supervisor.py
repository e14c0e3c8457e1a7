import os
import signal
from contextlib import closing, contextmanager

import psutil
import pytest

from tests.running import Pared, cached, command, wait_for

PAGE = f"<p>{'Some words. ' * 200}<img src=a.png alt=Boat>"


def workers_of(proxy):
    return [each for each in psutil.Process(proxy.process.pid).children() if each.status() != "zombie"]


@contextmanager
def only(worker, proxy):
    """The other workers are stopped meanwhile, so that this one takes every connection."""
    others = [each for each in workers_of(proxy) if each != worker]
    for each in others:
        each.suspend()
    try:
        yield
    finally:
        for each in others:
            each.resume()


@pytest.fixture(scope="module")
def group(tmp_path_factory, origin_ca):
    flags = ["--workers", "2", "--https", "intercept", "--origin-ca", origin_ca.file]
    with Pared(tmp_path_factory.mktemp("group"), *flags) as proxy:
        yield proxy


def test_workers_share_preferences_the_authority_the_cache_and_what_a_page_was_given(group, tls_origin):
    first, second = workers_of(group)
    url, picture = tls_origin.add(PAGE, cache_control="max-age=600"), tls_origin.add(b"real", "image/png")
    with only(first, group), closing(group.client("width=400")) as client:
        address = client.address
        assert "<img" in group.client().get(url).text
        client.get(url, headers={"sec-pared-prefs": "level=no-images, once"})
        wait_for(lambda: b"max-age=600" in cached(group.data_dir))
    with only(second, group), group.client(address=address) as client:
        assert client.get(picture, headers={"sec-fetch-dest": "image", "referer": url}).status_code == 403
        assert client.get("http://pared.internal/api/preferences").json()["width"] == 400
        assert "<img" in client.get(url).text
    assert len(tls_origin.asked(url)) == 1


def test_every_worker_knows_the_traffic_of_all(group, origin):
    first, second = workers_of(group)
    with only(first, group):
        watcher = group.portal()
    with only(second, group):
        client = group.client()
        client.get(origin.add("opens the connection"))
    client.get(origin.add(bytes(3_000_000), "application/zip"))
    wait_for(lambda: watcher.get("/api/status").json()["rate_bps"] > 2_000_000)


def test_a_dead_worker_is_replaced(group, origin):
    first, second = workers_of(group)
    first.kill()
    assert group.client().get(origin.add("fine")).text == "fine"
    wait_for(lambda: "replaced a worker" in group.log, 60)
    (new,) = set(workers_of(group)) - {second}
    with only(new, group):
        assert group.client().get(origin.add("fine")).text == "fine"


def test_no_process_outlives_a_killed_supervisor(tmp_path):
    with Pared(tmp_path, "--workers", "2") as proxy:
        family = psutil.Process(proxy.process.pid).children(recursive=True)
        os.kill(proxy.process.pid, signal.SIGKILL)
        wait_for(lambda: not any(map(is_running, family)), 60)


def is_running(process):
    try:
        return process.status() != "zombie"
    except psutil.NoSuchProcess:
        return False


def test_a_fault_at_start_is_told_once(tmp_path):
    (tmp_path / "cert.pem").write_text("nonsense")
    done = command("serve", "--port", "0", "--workers", "3", "--tls-cert", tmp_path / "cert.pem")
    assert done.returncode == 1
    assert len(done.stderr.splitlines()) == 1 and "tls-cert" in done.stderr
