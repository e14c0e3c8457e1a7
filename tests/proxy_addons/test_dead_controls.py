"""A page without its scripts, in Chromium through the proxy."""

import pytest

from tests.samples import PROSE, VIEWPORT

CONTROLS = {
    "<button>Tap</button>": True,
    "<div onclick=go()><b>Tap</b></div>": True,
    "<a href=#>Tap</a>": True,
    "<a href=javascript:go()>Tap</a>": True,
    "<a href=#basket>Tap</a><div id=basket class=modal hidden>Basket</div>": True,
    "<span style=cursor:pointer>Tap</span>": True,
    "<form onsubmit='return false'><input name=q><button>Tap</button></form>": True,
    "<p>Tap</p>": False,
    "<a href=#end onclick=count()>Tap</a><p id=end>End": False,
    "<details><summary style=cursor:pointer>Tap</summary></details>": False,
    "<form action=/find><label style=cursor:pointer><input type=checkbox name=a>Tap</label></form>": False,
}


@pytest.fixture(scope="module")
def tab(pared, chromium):
    pared.client("level=no-scripts", address="127.0.0.1")
    with pared.phone(chromium) as context:
        yield context.new_page()
    pared.client("reset", address="127.0.0.1")


def test_only_a_dead_control_shows_the_notice(tab, origin):
    rows = "".join(f"<section style='margin:9em 0'>{control}</section>" for control in CONTROLS)
    tab.goto(origin.add(f"{VIEWPORT}<script>1</script>{PROSE}{rows}"))
    shown = {}
    for control, section in zip(CONTROLS, tab.locator("section").all(), strict=True):
        section.scroll_into_view_if_needed()
        tab.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        section.get_by_text("Tap").tap()
        tab.evaluate("new Promise(done => setTimeout(done))")
        shown[control] = tab.get_by_text("Load scripts").is_visible()
    assert shown == CONTROLS


def test_one_tap_brings_the_scripts(tab, origin):
    script = origin.add("add.onclick = () => add.textContent = 'Added'", "text/javascript")
    url = origin.add(f"{VIEWPORT}{PROSE}<button id=add>Add</button><script src={script}></script>")
    tab.goto(url)
    tab.tap("#add")
    assert not origin.asked(script)
    with tab.expect_navigation():
        tab.get_by_text("Load scripts").tap()
    tab.tap("#add")
    assert (tab.url, tab.inner_text("#add")) == (url, "Added")


def test_a_page_that_had_no_scripts_gets_no_notice(pared, origin):
    page = pared.client("level=no-scripts").get(origin.add(f"{PROSE}<button>Add</button>"))
    assert "<script" not in page.text


def test_the_result_of_a_post_is_not_fetched_again(pared, origin):
    page = pared.client("level=no-scripts").post(origin.add(f"{PROSE}<script>1</script><button>Add</button>"))
    assert "pared removed" in page.text
    assert "/.pared/" not in page.text
