import gzip

import httpx
import pytest

from tests.running import PICTURE, Pared, command
from tests.samples import font, photo, saved

TEXT = f"<p>{'Some words. ' * 200}"
RULES = b"""[Adblock Plus 2.0]
/banner/*
##.advert
||widgets.test^$third-party
||social.test^$domain=news.test
/counter$script
@@||allowed.test^$document
@@||unhidden.test^$elemhide
"""


@pytest.fixture(scope="module")
def filtering(tmp_path_factory, origin):
    """Its parent is the test's origin, so that no name is ever resolved."""
    folder = tmp_path_factory.mktemp("filtering")
    (folder / "list.gz").write_bytes(gzip.compress(RULES))
    (folder / "hosts").write_bytes("\ufeff# A hosts list\r\n0.0.0.0 Tracker.test\r\n".encode())
    updated = command("lists", "update", origin.add("||fetched.test^\n", "text/plain"), "--data-dir", folder)
    assert updated.returncode == 0, updated.stderr
    lists = ["--filter-list", folder / "list.gz", "--filter-list", folder / "hosts"]
    with Pared(folder, *lists, "--parent-proxy", origin.url) as proxy:
        yield proxy


@pytest.mark.parametrize("host", ["tracker.test", "a.fetched.test", "ad.doubleclick.net"])
def test_ad_hosts_are_refused_even_when_https_is_tunnelled(filtering, host):
    with pytest.raises(httpx.ProxyError, match="403"):
        filtering.client().get(f"https://{host}/")


def test_ads_go_from_the_tree_and_the_network(filtering, origin):
    page = origin.add(f"{TEXT}<div class=advert>Buy</div>left<img src=/banner/a.png>right")
    banner = origin.add(b"picture", "image/png", path="/banner/a.png")
    origin.routes |= {url: origin.routes[url.removeprefix(origin.url)] for url in (page, banner)}
    client = filtering.client()
    text = client.get(page).text
    assert "Buy" not in text and "/banner/" not in text and "Some words" in text
    assert client.get(banner, headers=PICTURE | {"referer": page}).status_code == 403
    assert filtering.client("level=off").get(banner, headers=PICTURE).content == b"picture"


@pytest.mark.parametrize(
    ("level", "destination", "kind"),
    [
        ("no-images", "image", "image/png"),
        ("no-scripts", "script", "text/javascript"),
        ("no-media", "video", "video/mp4"),
    ],
)
def test_what_a_level_forbids_is_stopped_but_a_tap_gets_it(pared, origin, level, destination, kind):
    client, page, part = pared.client(f"level={level}"), origin.add(TEXT), origin.add(b"the real thing", kind)
    client.get(page)
    assert client.get(part, headers={"sec-fetch-dest": destination, "referer": page}).status_code == 403
    assert not origin.asked(part)
    assert client.get(part, headers={"sec-fetch-dest": "document", "referer": page}).text == "the real thing"


def is_refused_at_connect(proxy, client, host):
    with proxy.connect(client.address) as wire:
        wire.sendall(f"CONNECT {host}:443 HTTP/1.1\r\n\r\n".encode())
        return b" 403 " in wire.recv(999)


@pytest.mark.parametrize("host", ["widgets.test", "social.test"])
def test_a_link_may_lead_to_a_host_that_is_blocked_only_inside_other_pages(filtering, origin, host):
    client, page = filtering.client(), "http://news.test/"
    origin.add(TEXT, path=page)
    client.get(page)
    assert not is_refused_at_connect(filtering, client, host)
    assert is_refused_at_connect(filtering, client, "tracker.test")
    assert client.get(f"http://{host}/a.png", headers=PICTURE | {"referer": page}).status_code == 403


def test_a_site_that_a_list_allows_keeps_everything(filtering, origin):
    markup = f"{TEXT}<div class=advert>Buy</div><img src=http://tracker.test/a.png>"
    pages = allowed, unhidden, frame = (
        "http://www.allowed.test/",
        "http://unhidden.test/",
        "http://frame.test/",
    )
    for page in pages:
        origin.add(markup, path=page)
    origin.add(b"picture", "image/png", path="http://tracker.test/a.png")
    client = filtering.client()
    text = client.get(unhidden).text
    assert "Buy" in text and "tracker.test" not in text
    for text in (
        client.get(allowed).text,
        client.get(frame, headers={"sec-fetch-dest": "iframe", "referer": allowed}).text,
    ):
        assert "Buy" in text and "tracker.test" in text
    assert client.get("http://tracker.test/a.png", headers=PICTURE | {"referer": allowed}).text == "picture"
    assert not is_refused_at_connect(filtering, client, "tracker.test")


def test_an_allowed_site_keeps_its_ad_hosts_when_its_https_is_tunnelled(filtering):
    client = filtering.client()
    assert not is_refused_at_connect(filtering, client, "allowed.test")
    assert not is_refused_at_connect(filtering, client, "tracker.test")


def test_over_plain_http_a_script_gets_the_font_that_a_style_is_refused(filtering, origin, chromium):
    text_font = font("Gazette", range(0x20, 0x17F))
    for name in ("styled", "fetched"):
        origin.add(text_font, "font/ttf", path=f"http://plain.test/{name}.ttf")
    style = (
        "<style>@font-face{font-family:G;font-weight:1 999;src:url(/styled.ttf)}p{font:1em G,serif}</style>"
    )
    origin.add(f"{style}{TEXT}<script>1</script>", path="http://plain.test/")
    with filtering.phone(chromium) as phone:
        page = phone.new_page()
        with page.expect_response("**/styled.ttf") as styled:
            page.goto("http://plain.test/")
        assert styled.value.status == 403
        assert not origin.asked("http://plain.test/styled.ttf")
        size = page.evaluate("fetch('/fetched.ttf').then(r => r.arrayBuffer()).then(b => b.byteLength)")
    assert size == len(text_font)


def test_what_a_service_worker_passes_on_is_treated_by_its_type(filtering, origin, chromium):
    picture = saved(photo(1600, 1200), "JPEG", quality=95)
    worker = "onactivate = e => e.waitUntil(clients.claim()); onfetch = e => e.respondWith(fetch(e.request))"
    for path, body, kind in (
        ("", f"{TEXT}<script>navigator.serviceWorker.register('worker.js')</script>", "text/html"),
        ("worker.js", worker, "text/javascript"),
        ("photo.jpg", picture, "image/jpeg"),
        ("counter", "counted = true", "text/javascript"),
    ):
        origin.add(body, kind, path=f"{origin.url}/app/{path}")
    with filtering.phone(chromium) as phone:
        page = phone.new_page()
        page.goto(f"{origin.url}/app/")
        page.wait_for_function("navigator.serviceWorker.controller")
        load = """([tag, src]) => new Promise(done => document.body.append(
            Object.assign(document.createElement(tag),
            {src, onload: () => done(true), onerror: () => done(false)})))"""
        with page.expect_response("**/photo.jpg") as shown:
            assert page.evaluate(load, ["img", "photo.jpg"])
        assert int(shown.value.headers["content-length"]) < len(picture) / 4
        assert not page.evaluate(load, ["script", "counter"])
        assert page.evaluate("fetch('photo.jpg').then(r => r.blob()).then(b => b.size)") == len(picture)
