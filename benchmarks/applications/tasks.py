"""What a user does in each application. Each task ends by checking what the application has stored or found.

A task uses only what it sees on the page, so it fails if a field or a link is gone or a control is dead.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from playwright.sync_api import Locator, Page, expect

from benchmarks.applications.sites import PASSWORD, USER
from tests.samples import photo, saved


class Task(NamedTuple):
    start: str
    run: Callable[[Page, str], None]
    """It gets the open page, and a word that no earlier run has used."""
    needs_tablet: bool = False
    """Whether the application, or its editor, is not made for a phone."""


def _picture(word: str) -> dict:
    """Its bytes differ too, since some applications refuse a duplicate."""
    data = saved(photo(320, 240), "JPEG", comment=word)
    return {"name": f"{word}.jpg", "mimeType": "image/jpeg", "buffer": data}


def _shown(page: Page, text: str | re.Pattern) -> Locator:
    return page.get_by_text(text).filter(visible=True).first


def _press(page: Page, name: str, role: str = "button") -> None:
    page.get_by_role(role, name=name).filter(visible=True).first.click()


def _follow(page: Page, name: str, role: str = "button") -> None:
    """Presses what leads to another page, and waits for that page's scripts."""
    with page.expect_navigation():
        _press(page, name, role)


def wagtail(page: Page, word: str) -> None:
    page.fill("[name=username]", USER)
    page.fill("[name=password]", PASSWORD)
    _follow(page, "Sign in")
    _press(page, "Toggle sidebar")
    _follow(page, "Images", "link")
    _follow(page, "Add an image", "link")
    page.set_input_files("input[type=file]", _picture(word))
    _shown(page, "Upload successful").wait_for()
    page.goto(page.url.partition("/admin/")[0] + "/admin/pages/add/home/story/3/")
    page.fill("[name=title]", word)
    page.locator(".public-DraftEditor-content").press_sequentially("High water")
    expect(page.locator("[name=body]")).to_have_value(re.compile("High water"))
    _press(page, "More actions")
    _follow(page, "Publish")
    _follow(page, "View live", "link")
    _shown(page, "High water").wait_for()


def oscar(page: Page, word: str) -> None:
    _follow(page, "Add to basket")
    _follow(page, "Checkout now", "link")
    page.fill("[name=username]", f"{word}@example.org")
    _follow(page, "Continue")
    address = {"first_name": "Ann", "last_name": word, "line1": "1 Quay", "line4": "Cork", "postcode": "T12"}
    for name, value in address.items():
        page.fill(f"[name={name}]", value)
    _follow(page, "Continue")
    _follow(page, "Continue", "link")
    _follow(page, "Place order")
    _shown(page, "Your order has been placed").wait_for()


def trac(page: Page, word: str) -> None:
    if not page.get_by_role("link", name="New Ticket").count():
        _follow(page, "Menu", "link")  # Its first page is an article, whose site menu the reader folds away.
    _follow(page, "New Ticket", "link")
    page.fill("[name=field_summary]", f"Mend {word}")
    page.locator("[name=field_description]").press_sequentially("The '''slipway''' is cracked.")
    page.locator("#ticket strong", has_text="slipway").wait_for()  # Its scripts fetch this preview.
    _follow(page, "Create ticket")
    page.locator("#attachments h3 a").click()
    _follow(page, "Attach file")
    page.set_input_files("[name=attachment]", _picture(word))
    _follow(page, "Add attachment")
    page.fill("#proj-search", word)
    _follow(page, "Search")
    _shown(page, f"{word}.jpg").wait_for()


def dokuwiki(page: Page, word: str) -> None:
    page.fill("[name=u]", USER)
    page.fill("[name=p]", PASSWORD)
    _follow(page, "Log In")
    page.goto(f"{page.url.partition('?')[0]}?id={word}")
    with page.expect_navigation():
        page.select_option("select.quickselect", "edit")
    page.locator("button[title^=Bold]").click()
    page.keyboard.type(f"Slipway {word}")
    _follow(page, "Save")
    page.locator("strong", has_text=f"Slipway {word}").wait_for()


def fava(page: Page, word: str) -> None:
    _follow(page, "Editor", "link")
    page.locator(".cm-content").click()
    page.keyboard.press("Control+End")
    page.keyboard.insert_text(f'\n2020-03-01 * "{word}"\n  Expenses:Rope 1 EUR\n  Assets:Cash\n')
    with page.expect_response(lambda response: response.request.method == "PUT"):
        _press(page, "Save")
    _follow(page, "Journal", "link")
    _shown(page, word).wait_for()


def copyparty(page: Page, word: str) -> None:
    page.click("#opa_mkd")
    page.fill("#op_mkdir [name=name]", word)
    page.keyboard.press("Enter")
    page.wait_for_url(f"**/{word}/**")
    page.reload()
    page.click("#opa_up")
    with page.expect_file_chooser() as choosing:
        page.click("#u2btn")
    choosing.value.set_files(_picture(word))
    page.click("#modal-ok")
    page.locator("#files").get_by_text(f"{word}.jpg").wait_for()


def datasette(page: Page, word: str) -> None:
    _follow(page, "boats", "link")
    page.select_option("[name=_filter_column]", "metres")
    page.fill("[name=_filter_value]", "7")
    _follow(page, "Apply")
    _shown(page, "15 rows").wait_for()
    _follow(page, "View and edit SQL", "link")
    page.locator(".CodeMirror").click()
    page.keyboard.press("Control+A")
    page.keyboard.insert_text(f"select '{word}' || count(*) from boats")
    _follow(page, "Run SQL")
    _shown(page, f"{word}300").wait_for()


def tiddlywiki(page: Page, word: str) -> None:
    page.locator("button[title='Create a new tiddler']").first.click()
    page.fill("input.tc-titlebar", word)
    page.frame_locator("iframe.tc-edit-texteditor").locator("textarea").fill("High water")
    with page.expect_response(
        lambda reply: reply.request.method == "PUT" and reply.url.endswith(f"s/{word}")
    ):
        page.locator("button[title^='Confirm changes']").click()
    page.goto(f"{page.url.partition('#')[0]}?again#{word}")
    _shown(page, "High water").wait_for()


def node_red(page: Page, word: str) -> None:
    page.locator("g#step").dblclick()
    page.locator("#node-input-func-editor .view-lines, #node-input-func-editor .ace_content").first.wait_for()
    page.fill("#node-input-name", word)
    page.click("#node-dialog-ok")
    page.locator("#node-dialog-ok").wait_for(state="detached")
    page.click("#red-ui-header-button-deploy")
    _shown(page, "Successfully deployed").wait_for()
    page.reload()
    _shown(page, word).wait_for()


def verdaccio(page: Page, word: str) -> None:
    page.get_by_test_id("header--button-login").click()
    page.fill("[name=username]", USER)
    page.fill("[name=password]", PASSWORD)
    page.locator("form button[type=submit]").click()
    _shown(page, "tide-table").click()
    _shown(page, "High water is at noon.").wait_for()
    page.reload()
    _shown(page, "High water is at noon.").wait_for()


TASKS = {
    "wagtail": Task("/admin/", wagtail),
    "oscar": Task("/catalogue/mooring-rope_1/", oscar),
    "trac": Task("/", trac),
    "dokuwiki": Task("/doku.php?id=start&do=login", dokuwiki),
    "fava": Task("/", fava, needs_tablet=True),
    "copyparty": Task("/", copyparty),
    "datasette": Task("/", datasette, needs_tablet=True),
    "tiddlywiki": Task("/", tiddlywiki),
    "node-red": Task("/", node_red, needs_tablet=True),
    "verdaccio": Task("/", verdaccio),
}
