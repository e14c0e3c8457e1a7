import gzip

import httpx
import pytest

from tests.running import PICTURE, Pared, command

TEXT = f"<p>{'Some words. ' * 200}"


@pytest.fixture(scope="module")
def filtering(tmp_path_factory, origin):
    """Its parent is the test's origin, so that no name is ever resolved."""
    folder = tmp_path_factory.mktemp("filtering")
    (folder / "list.gz").write_bytes(gzip.compress(b"[Adblock Plus 2.0]\n/banner/*\n##.advert\n"))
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
