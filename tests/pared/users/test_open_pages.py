"""Load rises while pages are open. The operator's floor stands in for it, since both impose a level alike."""

import asyncio
import re
import time

import pytest

from extractors.dom.addresses import SCRIPTS, part_url
from extractors.levels import Level
from extractors.settings import Settings
from pared.storage.cache import Cache
from pared.storage.ttl_store import SharedTtlStore
from pared.users import open_pages
from pared.users.open_pages import OpenPage, OpenPages
from pared.users.preferences import Preferences
from tests.running import PICTURE, Pared
from tests.samples import photo, saved

TEXT = "<p>The tide came in over the flats, and the boats lay at their moorings until noon the next day." * 40
ARTICLE = f"<!doctype html><title>Tides</title><h1>Tides</h1>{TEXT}<script src=/article.js></script>"
SHELL = "<!doctype html><div id=root></div><script src=/app.js></script>"
ALL, NONE = [200] * 3, [403] * 3


class Loaded(Pared):
    def impose(self, level):
        self.admin = getattr(self, "admin", None) or self.operator()
        self.admin.patch("/api/admin/limits", json={"floor": level}).raise_for_status()


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with Loaded(tmp_path_factory.mktemp("loaded")) as proxy:
        yield proxy


@pytest.fixture
def proxy(running):
    running.impose("off")
    return running


def level_of(response):
    found = re.search(r"level=([\w-]+)", response.headers.get("pared-applied", ""))
    return found[1] if found else "off"


def is_stripped(response):
    return "<script src" not in response.text


def statuses(client, origin, referer):
    """Of a script, a picture and a video."""
    kinds = {"script": "text/javascript", "image": "image/png", "video": "video/mp4"}
    headers = {"accept": "*/*"} | ({"referer": referer} if referer else {})
    return [
        client.get(origin.add(b"file", kind), headers=headers | {"sec-fetch-dest": use}).status_code
        for use, kind in kinds.items()
    ]


@pytest.mark.parametrize("referer", ["{page}", "{origin}/", "{origin}/pushed/state", ""])
def test_a_second_tab_takes_nothing_from_the_first(proxy, origin, referer):
    early, late, page = proxy.client(), proxy.client(), origin.add(ARTICLE)
    referer = referer.format(page=page, origin=origin.url)
    assert not is_stripped(early.get(page))
    proxy.impose("reader")
    assert is_stripped(early.get(page)) and is_stripped(late.get(page))
    assert statuses(early, origin, referer) == ALL
    assert statuses(late, origin, referer) == NONE


def test_a_stripped_page_still_gets_pictures_of_its_own_size(proxy, origin):
    picture = origin.add(saved(photo(1200, 800), "JPEG"), "image/jpeg")
    early, late = proxy.client(), proxy.client()
    page = origin.add(f"<img src={picture} width=90 height=60>{ARTICLE}")
    early.get(page)
    proxy.impose("no-scripts")
    for client in (early, late):
        client.get(page)
    first, second = (client.get(picture, headers=PICTURE | {"referer": page}) for client in (early, late))
    assert first.content == second.content and level_of(first) == "no-scripts"


def test_another_site_gains_nothing_from_an_open_page(proxy, origin):
    client, page = proxy.client(), origin.add(ARTICLE)
    client.get(page.replace("127.0.0.1", "localhost"))
    proxy.impose("reader")
    client.get(page)
    assert statuses(client, origin, page) == NONE


def test_a_page_that_passed_unchanged_keeps_its_scripts(proxy, origin):
    proxy.impose("reader")
    client = proxy.client()
    assert not is_stripped(client.get(origin.add(ARTICLE, cache_control="no-transform")))
    client.get(origin.add(ARTICLE))
    assert statuses(client, origin, origin.url + "/")[0] == 200


@pytest.mark.parametrize("referer", ["http://unseen.test/", ""])
def test_load_refuses_nothing_to_a_page_that_the_proxy_never_saw(proxy, origin, referer):
    proxy.impose("reader")
    assert statuses(proxy.client(), origin, referer) == ALL
    assert statuses(proxy.client("level=no-images"), origin, referer) == NONE


def test_a_module_on_another_host_may_import_more(proxy, origin):
    client, page = proxy.client("level=no-scripts"), origin.add(SHELL)
    module = origin.add("import './more.js'", "text/javascript").replace("127.0.0.1", "localhost")
    client.get(page, headers={"cookie": "id=1"})
    client.get(module, headers={"sec-fetch-dest": "script", "referer": origin.url + "/"})
    assert statuses(client, origin, module)[0] == 200


def test_a_stricter_choice_leaves_an_open_page_its_scripts(proxy, origin):
    client, page = proxy.client(), origin.add(ARTICLE)
    client.get(page)
    client.get("http://pared.internal/api/status", headers={"sec-pared-prefs": "level=no-images"})
    assert statuses(client, origin, page)[0] == 200
    client.get(page)
    assert statuses(client, origin, page) == NONE


def test_open_pages_outlast_a_restart(tmp_path, origin):
    article, shell = origin.add(ARTICLE), origin.add(SHELL)
    with Pared(tmp_path) as before:
        loaded, strict = before.client(), before.client("level=no-images")
        loaded.get(article)
        strict.get(shell, headers={"cookie": "id=1"})
        strict.get("http://pared.internal/api/status")
    with Pared(tmp_path, "--floor", "reader") as after:
        loaded, strict = (after.client(address=each.address) for each in (loaded, strict))
        assert is_stripped(loaded.get(article))
        assert statuses(loaded, origin, article) == ALL
        assert statuses(strict, origin, shell) == [200, 200, 403]


def test_a_page_outlasts_its_note(monkeypatch):
    monkeypatch.setattr(open_pages, "PAGE_SECONDS", 0.05)
    pages, chosen = OpenPages(SharedTtlStore(), Cache(None, 0)), Preferences(level=Level.READER)
    url, strict = "https://app.test/", Settings(Level.READER)
    pages.begin("ann", OpenPage(url, Settings(Level.LEAN), chosen), top=True)
    asyncio.run(pages.delivered("ann", url))
    time.sleep(0.1)
    assert pages.find("ann", url) is None
    assert pages.settings_for_part("ann", chosen, url, None, strict, strict).level is Level.LEAN
    assert pages.settings_for_part("bob", chosen, url, None, strict, strict).level is Level.READER


@pytest.mark.parametrize("level", ["no-media", "no-scripts", "no-images", "reader"])
def test_an_editor_is_left_whole_and_the_next_article_is_not(proxy, origin, level):
    proxy.impose(level)
    client, ballast = proxy.client(), f"<!--{'x' * 3000}--><script src=/app.js></script>"
    editor = client.get(
        origin.add(f"<h1>Edit</h1><textarea name=a></textarea><video src=a.mp4></video>{ballast}")
    )
    assert "<video" in editor.text and not is_stripped(editor)
    tracked = client.get(origin.add(f"{ARTICLE}<video src=a.mp4>"), headers={"cookie": "_ga=1; visitor=2"})
    assert level_of(tracked) == level


@pytest.mark.parametrize(
    ("method", "path"),
    [("POST", "/api/v1/sessions"), ("GET", "/back?code=1&state=2"), ("POST", "/?do=login")],
)
def test_a_site_is_left_whole_while_the_cookie_of_its_login_is_sent(proxy, origin, method, path):
    client, page = proxy.client(), origin.add(ARTICLE)
    cookies = "_ga=1; Expires=Wed, 09 Jun 2100 10:18:14 GMT, k7=secret; Path=/"
    origin.add("{}", "application/json", path=path, set_cookie=cookies)
    client.request(method, origin.url + path, headers={"accept": "application/json"})
    client.cookies.clear()
    proxy.impose("reader")
    assert not is_stripped(client.get(page, headers={"cookie": "_ga=1; k7=secret"}))
    assert is_stripped(client.get(page, headers={"cookie": "_ga=1"}))
    assert is_stripped(proxy.client().get(page, headers={"cookie": "k7=secret"}))


def test_other_signs_of_work(proxy, origin):
    proxy.impose("reader")
    page, admin = origin.add(ARTICLE), origin.add(ARTICLE, path="/admin/pages/")
    assert not is_stripped(proxy.client().get(page, headers={"authorization": "Basic YTpi"}))
    assert not is_stripped(proxy.client().get(admin, headers={"cookie": "sessionid=1"}))
    assert is_stripped(proxy.client().get(admin, headers={"cookie": "_ga=1"}))
    by_script, token = {"accept": "application/json", "referer": page}, {"authorization": "Bearer 1"}
    for method, more, stays_stripped in (("POST", {}, True), ("PUT", {}, False), ("GET", token, False)):
        client = proxy.client()
        client.request(method, origin.add("{}"), headers=by_script | more)
        assert is_stripped(client.get(page)) == stays_stripped


def test_an_application_works_in_two_tabs(proxy, origin, chromium):
    chunk = origin.add("export const show = text => out.textContent = text", "text/javascript")
    picture = origin.add(saved(photo(64, 64), "JPEG"), "image/jpeg")
    code = f"""root.innerHTML = `{TEXT}<input id=note><button id=go>Save</button><p id=out>`;
        go.onclick = async () => {{
            history.pushState(0, "", "/notes/1");
            const image = Object.assign(new Image(), {{src: "{picture}?" + note.value}});
            await image.decode();
            (await import("{chunk}?" + note.value)).show("Saved " + note.value);
        }}"""
    url = origin.add(f"<div id=root></div><script src={origin.add(code, 'text/javascript')}></script>")
    with proxy.phone(chromium) as phone:
        first, second = phone.new_page(), phone.new_page()
        first.goto(url)
        proxy.impose("no-images")
        second.goto(url, timeout=90_000)
        for name, tab in (("first", first), ("second", second)):
            tab.fill("#note", name)
            tab.click("#go")
            tab.get_by_text(f"Saved {name}").wait_for()


def test_a_tap_that_brings_scripts_holds_for_the_next_page(proxy, origin):
    proxy.impose("no-scripts")
    client = proxy.client()
    assert not is_stripped(client.get(part_url(origin.add(ARTICLE), SCRIPTS), follow_redirects=True))
    assert not is_stripped(client.get(origin.add(ARTICLE)))
