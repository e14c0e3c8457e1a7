"""Pages that wait for their scripts, as Chromium shows them without."""

import pytest

from tests.running import PHONE
from tests.samples import PROSE, VIEWPORT, rewritten

STORY = f"<h1>Tides</h1>{PROSE * 8}"
COVER = "position:fixed;inset:0;z-index:99;background:#fff"
IN_REACH = """selector => {
    const element = document.querySelector(selector);
    element.scrollIntoView({block: "center"});
    const box = element.getBoundingClientRect();
    return element.checkVisibility({opacityProperty: true, visibilityProperty: true})
        && element.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
}"""


@pytest.fixture(scope="module")
def show(chromium):
    tab = chromium.new_page(**PHONE)

    def show(css, body):
        tab.set_content(rewritten(f"{VIEWPORT}<style>{css}</style>{body}").data.decode())
        return tab

    return show


@pytest.mark.parametrize(
    ("css", "body"),
    [
        ("body{display:none}", STORY),
        ("html{opacity:0!important}", STORY),
        ("#page{visibility:hidden}", f"<div id=page>{STORY}</div>"),
        ("", f"<main hidden>{STORY}</main>"),
        ("[v-cloak]{display:none}", f"<div v-cloak>{STORY}</div>"),
        ("aside{position:absolute;top:0;bottom:0;width:0;overflow:hidden}", f"<aside>{STORY}</aside>"),
        ("h1{opacity:0;transform:translateY(40px)}", STORY),
        (f".preloader{{{COVER}}}", f"<div class=preloader></div>{STORY}"),
        (
            f".ask{{{COVER}}}",
            f"{STORY}<div class=ask role=dialog>We use cookies <button>Agree</button></div>",
        ),
        (".collapse{display:none}", f"{PROSE}<div class=collapse><h1>Answer</h1></div>"),
    ],
)
def test_the_content_shows(show, css, body):
    assert show(css, body).evaluate(IN_REACH, "h1")


def test_a_scroll_lock_is_undone(show):
    tab = show("html,body{overflow:hidden;height:100%}body{position:fixed}", STORY)
    assert tab.evaluate("getComputedStyle(document.body).position") == "static"
    assert tab.evaluate("getComputedStyle(document.body).overflowY") == "auto"


def test_consent_that_a_form_can_give_stays_out_of_the_way(show):
    ask = "<div class=consent><form action=/agree><button>Agree</button></form></div>"
    tab = show(f".consent{{{COVER}}}", STORY + ask)
    assert tab.evaluate(IN_REACH, "h1")
    assert tab.evaluate(IN_REACH, "button")


def test_a_menu_that_a_script_opened_stays_reachable(show):
    tab = show("nav{display:none}.open nav{display:block}", f"<nav><a href=/maps>Maps</a></nav>{STORY}")
    tab.get_by_text("Menu").click()
    assert tab.evaluate(IN_REACH, "[href='/maps']")


def test_a_menu_that_css_opens_still_opens(show):
    body = f"<input type=checkbox><nav><a href=/maps>Maps</a></nav>{STORY}"
    tab = show("nav{display:none}:checked+nav{display:block}", body)
    assert not tab.evaluate(IN_REACH, "nav a")
    tab.check("input")
    assert tab.evaluate(IN_REACH, "nav a")


def test_what_a_cover_says_moves_to_the_end(show):
    ask = "<div class=consent>We use cookies to count visits. <a href=/policy>Policy</a></div>"
    tab = show(f".consent{{{COVER}}}", ask + STORY)
    assert tab.evaluate(IN_REACH, "h1")
    assert tab.evaluate(IN_REACH, "[href='/policy']")
    assert "count visits" in tab.inner_text("body")[-80:]
