"""A site's later pages refer to the styles of an earlier one, in Chromium through the proxy."""

import hashlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from extractors.css.reuse import _PIECE, _REFERENCE, with_references
from tests.samples import PROSE, VIEWPORT

COLOURS = "[...document.querySelectorAll('b')].map(one => getComputedStyle(one).color)"
CSS = "".join(
    f".kind-{n}{{color:rgb({n},0,0);font-family:f{hashlib.sha256(bytes([n])).hexdigest()[:20]}}}"
    for n in range(250)
)


@pytest.fixture
def tab(pared, chromium):
    pared.client("level=no-images", address="127.0.0.1")
    with pared.phone(chromium) as context:
        yield context.new_page()
    pared.client("reset", address="127.0.0.1")


@pytest.fixture
def page_using(origin):
    sheet = origin.add(CSS, "text/css", cache_control="public, max-age=600")

    def page_using(kinds):
        used = "".join(f"<b class=kind-{n}>x</b>" for n in kinds)
        return origin.add(f"{VIEWPORT}<link rel=stylesheet href={sheet}>{used}{PROSE}")

    return page_using


def reds(kinds):
    return [f"rgb({n}, 0, 0)" for n in kinds]


def test_later_pages_are_smaller_and_look_the_same(tab, page_using, origin):
    sizes = []
    for kinds in (range(150), range(5, 160), range(100, 250), range(110, 250)):
        sizes.append(int(tab.goto(url := page_using(kinds)).headers["content-length"]))
        assert tab.evaluate(COLOURS) == reds(kinds)
    assert max(sizes[1], sizes[3]) < sizes[0] / 2
    assert "cookie" not in origin.asked(url)[0].headers
    tab.reload()
    assert tab.evaluate(COLOURS) == reds(range(110, 250))
    tab.go_back()
    assert tab.evaluate(COLOURS) == reds(range(100, 250))


def test_a_page_whose_saved_styles_are_gone_loads_whole(tab, page_using):
    tab.goto(page_using(range(150)))
    tab.evaluate("localStorage.clear()")
    tab.goto(page_using(range(1, 150)), wait_until="commit")
    tab.wait_for_selector("b")
    tab.wait_for_function(f"{COLOURS}[9] == 'rgb(10, 0, 0)'")


def test_only_the_user_who_saved_styles_gets_references(pared, page_using):
    ann, bob = pared.client("level=no-images"), pared.client("level=no-images")
    key = ann.get(page_using(range(150))).text.partition("<script title=")[2][:9]
    second, cookie = page_using(range(1, 150)), {"cookie": f"pared-styles={key}"}
    assert ".kind-9{" not in ann.get(second, headers=cookie).text
    assert ".kind-9{" in ann.get(second).text
    assert ".kind-9{" in bob.get(second, headers=cookie).text


def test_an_unchanged_page_is_not_sent_again(pared, page_using):
    client, url = pared.client("level=no-images"), page_using(range(150))
    first = client.get(url)
    cookie = "pared-styles=" + first.text.partition("<script title=")[2][:9]
    assert (
        client.get(url, headers={"cookie": cookie, "if-none-match": first.headers["etag"]}).status_code == 304
    )


styles = st.lists(st.sampled_from(["a{", "color:red}", "b" * 40 + "{", "c" * 40 + "}", "}", "é;"])).map(
    "".join
)


@given(styles, styles)
def test_references_give_the_styles_back(css, saved):
    pieces = _PIECE.findall(saved)
    filled = _REFERENCE.sub(lambda at: "".join(pieces[int(at[1]) : int(at[2])]), with_references(css, saved))
    assert filled == css


def test_a_copy_with_references_is_confirmed_only_while_its_styles_are_there(pared, page_using):
    client, url = pared.client("level=no-images"), page_using(range(1, 150))
    key = client.get(page_using(range(150))).text.partition("<script title=")[2][:9]
    cookie = {"cookie": f"pared-styles={key}"}
    known = {"if-none-match": client.get(url, headers=cookie).headers["etag"]}
    assert client.get(url, headers=known | cookie).status_code == 304
    assert ".kind-9{" in client.get(url, headers=known).text
