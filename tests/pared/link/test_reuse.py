"""Nothing crosses twice, files are sent ahead, and neither gives one user what is another's."""

import random

import pytest

from tests.pair import Pair, invite
from tests.running import PAGE, Pared, cached, wait_for
from tests.samples import font

BROWSER = PAGE | {"upgrade-insecure-requests": "1"}
STYLE, SCRIPT = {"accept": "text/css,*/*;q=0.1"}, {"accept": "*/*"}
LASTING = {"cache_control": "max-age=600"}
_seeds = iter(range(10**6))


def noise(size=20_000):
    """Text that takes about `size` bytes, however it is compressed."""
    return random.Random(next(_seeds)).randbytes(size).hex()


def page_with(*tags):
    return f"<!doctype html><title>T</title>{''.join(tags)}<script>1</script><p>{'Some words. ' * 50}"


def get(pair, client, url, **headers):
    return pair.cost(lambda: client.get(url, headers=headers))


def test_a_body_that_the_near_end_holds_is_named_by_its_hash(pair, origin):
    text, client = noise(), pair.client()
    url = origin.add(text, "application/json", cache_control="no-store")
    costs = [pair.cost(lambda: client.get(url).text) for _ in range(2)]
    assert [got for got, _ in costs] == [text, text] and costs[0][1] > 20_000 > 1000 > costs[1][1]
    assert len(origin.asked(url)) == 2


def test_a_sites_second_page_crosses_as_its_difference_from_the_first(pair, origin):
    frame, client = noise(), pair.client()
    client.get(origin.add(f"<p>{frame}<p>The first", set_cookie="id=1"))
    got, cost = get(pair, client, origin.add(f"<p>{frame}<p>The second"), cookie="id=1")
    assert frame in got.text and "The second" in got.text and cost < 1500


@pytest.mark.parametrize("guess", ["{}", "{} and a little more"])
@pytest.mark.parametrize("private", [{"cache_control": "private"}, {"set_cookie": "id=1"}, LASTING])
def test_no_size_tells_another_user_or_site_of_a_private_body(pair, origin, tls_origin, private, guess):
    secret, owner = noise(), pair.client()
    owner.get(origin.add(f"<p>{secret}", **private), headers={"cookie": "id=1"})
    for client, site in ((pair.client(), origin), (owner, tls_origin)):
        got, cost = get(pair, client, site.add(f"<p>{guess.format(secret)}", cache_control="private"))
        assert secret in got.text and cost > 20_000


@pytest.mark.parametrize(
    ("asking", "control", "named"),
    [({}, "private", True), ({"cookie": "id=1"}, "private", False), ({}, "private, no-store", False)],
)
def test_a_private_picture_that_any_visitor_gets_crosses_once(pair, origin, asking, control, named):
    picture = bytes.fromhex(noise())
    url = origin.add(picture, "image/png", cache_control=f"{control}, no-transform")
    pair.client().get(url, headers=asking)
    got, cost = get(pair, pair.client(), url, **asking)
    assert got.content == picture and (cost < 2000) == named and len(origin.asked(url)) == 2


def test_private_bodies_never_reach_a_disk_and_nothing_crosses_in_the_clear(pair, origin):
    secret, public = noise(50), noise(50)
    pair.client().get(origin.add(secret, "text/css", **LASTING), headers=STYLE | {"cookie": "id=1"})
    pair.client().get(origin.add(public, "text/css", **LASTING), headers=STYLE)

    def stored():
        return cached(pair.near.data_dir) + cached(pair.far.data_dir)

    wait_for(lambda: public.encode() in stored())
    assert secret.encode() not in stored() and b"text/css" not in pair.cable.crossed


@pytest.mark.parametrize(
    ("asking", "headers", "shared"),
    [
        ({}, LASTING, True),
        ({"cookie": "id=1"}, {"cache_control": "public, max-age=600"}, True),
        ({"cookie": "id=1"}, LASTING, False),
        ({}, LASTING | {"set_cookie": "id=1"}, False),
        ({"accept-language": "nl"}, LASTING | {"vary": "Accept-Language"}, False),
        ({}, {"cache_control": "no-cache"}, False),
    ],
)
def test_a_second_user_is_answered_at_the_near_end_only_with_what_is_for_all(
    pair, origin, asking, headers, shared
):
    numbers = iter(range(9))
    url = origin.add(lambda asked: asked.reply(f"/* {next(numbers)} */", "text/css", **headers))
    get(pair, pair.client(), url, **STYLE | asking)  # Its last frame must not count as the second's cost.
    got, cost = get(pair, pair.client(), url, **STYLE)
    assert (got.text, cost == 0) == ("/* 0 */" if shared else "/* 1 */", shared)


def test_a_reload_and_a_write_reach_the_origin(pair, origin):
    client, url = pair.client(headers=STYLE), origin.add("p{}", "text/css", **LASTING)
    for method, headers in (
        ("GET", {}),
        ("GET", {}),
        ("GET", {"cache-control": "max-age=0"}),
        ("PUT", {}),
        ("GET", {}),
    ):
        client.request(method, url, headers=headers)
    assert [seen.method for seen in origin.asked(url)] == ["GET", "GET", "PUT", "GET"]


def test_a_pages_files_are_there_before_the_browser_asks(pair, origin):
    face = origin.add(font("Gazette", range(0x20, 0x17F)), "font/woff2", path="/ahead/face.woff2", **LASTING)
    inner = origin.add(
        f"@font-face{{font-family:Icons;src:url({face})}}p{{font:1em Icons}}", "text/css", **LASTING
    )
    outer = origin.add(f"@import url({inner}); p{{color:red}}", "text/css", **LASTING)
    script, missing = origin.add(f"// {noise()}", "text/javascript"), f"{origin.url}/ahead/missing.js"
    unsure = [origin.add("") for _ in range(3)]
    page = origin.add(
        page_with(
            f"<link rel=stylesheet href={outer}><script src={script}></script>",
            f"<script src={missing}></script>",
            f"<script nomodule src={unsure[0]}></script><img referrerpolicy=origin src={unsure[1]}>",
            f"<template><script src={unsure[2]}></script></template>",
        )
    )
    client = pair.client()
    get(pair, client, page, **BROWSER)
    wait_for(lambda: origin.asked(face))
    for url, headers, status in (
        (outer, STYLE | {"referer": page}, 200),
        (inner, STYLE | {"referer": outer}, 200),
        (script, SCRIPT | {"referer": page}, 200),
        (missing, SCRIPT | {"referer": page}, 404),
        (face, SCRIPT | {"referer": inner, "origin": origin.url}, 200),
    ):
        assert (client.get(url, headers=headers).status_code, len(origin.asked(url))) == (status, 1)
    assert not any(map(origin.asked, unsure))
    client.get(script, headers=SCRIPT | {"referer": page})
    assert len(origin.asked(script)) == 2, "what may not be cached answers one request"


@pytest.mark.parametrize(
    ("page_path", "sent", "given", "later", "allowed"),
    [
        ("/members/home", "id=1", None, "", {None}),
        ("/members/home", "id=1", None, "id=1", {None, "id=1"}),
        ("/open", "", "id=2; Path=/", "id=2", {None, "id=2"}),
        ("/open", "", "id=3; Path=/private", "", {None}),
        ("/open", "", "id=4; Path=/", "id=4; byscript=1", {None, "id=4", "id=4; byscript=1"}),
    ],
)
def test_a_file_sent_ahead_answers_only_the_request_that_it_was_fetched_as(
    pair, origin, page_path, sent, given, later, allowed
):
    script = origin.add(lambda asked: asked.reply(f"// for {asked.headers['cookie']}", "text/javascript"))
    page = origin.add(page_with(f"<script src={script}></script>"), path=page_path, set_cookie=given)
    client = pair.client()
    get(pair, client, page, **BROWSER | ({"cookie": sent} if sent else {}))
    client.cookies.clear()
    got = client.get(script, headers=SCRIPT | {"referer": page} | ({"cookie": later} if later else {}))
    assert got.text == f"// for {later or None}"
    assert {seen.headers["cookie"] for seen in origin.asked(script)} <= allowed


def test_near_ends_are_kept_apart(pair, origin, tmp_path):
    secret = noise()
    url = origin.add(f"<p>{secret}", cache_control="private")
    pair.client(address="127.0.9.1").get(url)
    with Pared(tmp_path, "--link", invite(pair.far, pair.cable.port, "school"), local=False) as other:
        got, cost = get(pair, other.client(address="127.0.9.1"), url)
    assert secret in got.text and cost > 20_000


def test_what_is_held_survives_a_restart_of_both_ends(tmp_path, origin):
    text = noise()
    url = origin.add(text, "text/css", etag='"a"', cache_control="no-cache")
    with Pair(tmp_path) as first:
        first.client().get(url, headers=STYLE)
        wait_for(lambda: all(part in cached(tmp_path / "near") for part in (text.encode(), b"etag")))
    with Pair(tmp_path, name="again") as second:
        got, cost = get(second, second.client(), url, **STYLE)
    assert got.text == text and cost < 2000
