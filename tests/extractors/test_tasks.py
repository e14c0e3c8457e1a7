import pytest

from extractors.dom.page import Page
from extractors.levels import Level
from extractors.settings import Settings
from extractors.tasks import has_controls, is_task, may_be_application

LINE = "<p>The tide came in over the flats, and the boats lay at their moorings until noon the next day.</p>"
STORY = f"<h1>Tides</h1>{LINE * 40}"


def parsed(markup):
    return Page.parse(f"<script src=a.js></script>{markup}", "http://a.test/", Settings(Level.NO_SCRIPTS))


@pytest.mark.parametrize(
    "markup",
    [
        f"<form method=post><textarea name=text></textarea></form>{STORY}",
        f"<div contenteditable>{STORY}</div>",
        f"<input type=file>{STORY}",
        f"<form>{''.join(f'<input name={name}>' for name in 'abcd')}</form>{STORY}",
        "<h1>Counter</h1><button>More</button>",
        "<h1>Chess</h1><canvas></canvas>",
        f"{LINE * 10}<input id=task><button>Add</button>",
    ],
)
def test_a_page_for_doing_something_is_a_task(markup):
    assert is_task(parsed(markup))


@pytest.mark.parametrize(
    "markup",
    [
        f"<header><input name=a><button>Menu</button></header>{LINE}",
        f"<button>Share</button>{STORY}<form method=post><textarea name=reply></textarea></form>",
        f"<form><input name=name><input name=email></form>{STORY}",
        f"<div class=cookie-bar><button>Accept</button></div>{LINE}",
        f"<form>{'<input type=checkbox><select></select>' * 9}</form>{'<li><a href=/a>Blue socks</a>' * 200}",
        f"<a href=/how-to-log-out-of-anything>Read on</a>{STORY}",
        f"<a href=/login>Log in</a><a href=/logout hidden>Log out</a>{STORY}",
    ],
)
def test_a_page_for_reading_is_none(markup):
    assert not is_task(parsed(markup), has_cookies=True)


@pytest.mark.parametrize(
    "markup",
    [
        f"<nav><a href='/?do=logout'><img></a></nav>{STORY}",
        f"<form action=/users/sign_out></form>{STORY}",
        f"<button>Abmelden</button>{STORY}",
        "<meta name=robots content=NOINDEX><h1>Your orders</h1>",
    ],
)
def test_a_login_shows_only_with_a_cookie(markup):
    assert is_task(parsed(markup), has_cookies=True)
    assert not is_task(parsed(markup))


def test_a_snapshot_may_have_a_menu_but_no_control_in_its_content():
    menu = "<nav><button>Menu</button></nav>"
    assert not has_controls(parsed(menu + STORY))
    assert has_controls(parsed(f"{STORY}<button>Next step</button>"))
    assert has_controls(parsed(f"{menu}<table><td>7</table>"))


@pytest.mark.parametrize("markup", ["<div id=root></div>", f"<body><noscript>{STORY}</noscript>"])
def test_an_empty_page_may_be_an_application_unless_it_says_otherwise(markup):
    assert may_be_application(parsed(markup))
    assert not may_be_application(parsed(f"<meta property=og:type content=article>{markup}"))
    assert not may_be_application(parsed(STORY + markup))
