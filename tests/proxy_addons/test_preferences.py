import pytest

from tests.running import Pared

PAGE = f"<p>{'Some words. ' * 200}<img src=a.png alt=Boat><marquee>Sale</marquee>"


def level_of(response):
    return response.headers.get("pared-applied", "level=off").split(",")[0].removeprefix("level=")


def test_the_header_is_stored_for_its_user_alone_and_never_forwarded(pared, origin):
    client, url = pared.client(), origin.add(PAGE)
    assert level_of(client.get(url, headers={"sec-pared-prefs": "level=no-images"})) == "no-images"
    assert level_of(client.get(url)) == "no-images"
    assert level_of(pared.client().get(url)) == "lean"
    assert not any("sec-pared-prefs" in seen.headers for seen in origin.asked(url))


def test_once_stores_nothing_and_reset_clears(pared, origin):
    client, url = pared.client("level=no-images"), origin.add(PAGE)
    assert level_of(client.get(url, headers={"sec-pared-prefs": "level=off, once"})) == "off"
    assert level_of(client.get(url)) == "no-images"
    client.get(url, headers={"sec-pared-prefs": "reset"})
    assert level_of(client.get(url)) == "lean"


@pytest.mark.parametrize(
    ("header", "named"),
    [("level=reader, width=wide", "width"), ("levle=reader", "levle"), ("level=(", "dictionary")],
)
def test_a_malformed_header_changes_nothing_and_is_named(pared, origin, header, named):
    client, url = pared.client("level=no-images"), origin.add(PAGE)
    response = client.get(url, headers={"sec-pared-prefs": header})
    assert "Some words" in response.text and named in response.headers["pared-applied"]
    assert level_of(response) == level_of(client.get(url)) == "no-images"


def test_save_data_means_at_least_lean(pared, origin):
    url = origin.add(PAGE)
    assert level_of(pared.client("level=off").get(url, headers={"save-data": "on"})) == "lean"
    assert level_of(pared.client("level=no-images").get(url, headers={"save-data": "on"})) == "no-images"


def test_named_tags_and_the_text_view(pared, origin):
    url = origin.add(PAGE)
    assert "<marquee" not in pared.client("tags=(marquee)").get(url).text
    response = pared.client("view=text").get(url)
    assert response.headers["content-type"] == "text/plain; charset=utf-8"
    assert response.text.startswith("Some words.") and "<" not in response.text


def test_preferences_survive_a_kill(tmp_path, origin):
    with Pared(tmp_path) as first:
        address = first.client("level=no-images").address
        first.process.kill()
    with Pared(tmp_path) as second:
        assert level_of(second.client(address=address).get(origin.add(PAGE))) == "no-images"
