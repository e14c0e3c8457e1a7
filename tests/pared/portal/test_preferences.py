import json
import re
from hashlib import sha256
from pathlib import Path

import pytest
import turbohtml

from extractors.filters.names import filter_names
from extractors.levels import Level
from extractors.settings import View
from pared.services.wrappers import saved_wrappers
from pared.storage import documents
from pared.storage.database import Database
from pared.users.preferences import Preferences
from tests.running import Pared, wait_for, with_logins

PORTAL = "http://pared.internal"
ARTICLE = "<!doctype html><title>t</title>" + "<p>Some words to read here." * 2000


@pytest.fixture
def user(pared):
    return pared.client(base_url=PORTAL, follow_redirects=True)


def stored(user):
    return Preferences.model_validate(user.get("/api/preferences").json()).model_dump(exclude_defaults=True)


def token(user):
    return {"pared-token": user.get("/api/token").json()["token"]}


def submit(user, path, action, **typed):
    """Sends a form of the page as a browser would."""
    form = turbohtml.parse(user.get(path).text).select_one(f"form[action='{action}']")
    return user.post(action, data=dict(form.form_data()) | typed)


def test_every_key_is_documented():
    manual = (Path(__file__).parents[3] / "docs/preferences.md").read_text()
    named = set(re.findall(r"`([\w-]+)`", manual))
    keys = {*Preferences.model_fields, *filter_names(), "except", "once", "reset", *Level, *View}
    assert not {key for key in keys if key not in named and key.replace("_", "-") not in named}


def test_the_page_offers_every_plain_preference_without_scripts(user):
    page = turbohtml.parse(user.get("/preferences").text)
    plain = {key for key, value in Preferences() if not isinstance(value, dict)} - {"intercept"}
    assert {field.attr("name") for field in page.select("[name]")} >= {*plain, *filter_names()}
    assert [option.attr("value") for option in page.select("[name=view] option")] == list(View)
    assert not page.select("script")


def test_header_page_and_api_are_one_model(user):
    user.get("/api/status", headers={"sec-pared-prefs": "level=reader, grey, fonts=off, except=a.test"})
    by_header = stored(user)
    assert "Saved." in submit(user, "/preferences", "/preferences").text
    assert stored(user) == by_header
    submit(
        user, "/preferences", "/preferences", level="default", grey="off", fonts="auto", tags="IFRAME, <b>"
    )
    assert stored(user) == {"tags": ("iframe", "b"), "sites": {"a.test": "off"}}
    user.patch("/api/preferences", json={"width": 500, "ads": False}, headers=token(user))
    assert stored(user).keys() == {"tags", "sites", "width", "filters"}
    assert 'name=width value="500"' in user.get("/preferences").text
    user.put("/api/preferences", json={"level": "No Images"}, headers=token(user))
    assert stored(user) == {"level": "no-images"}


def test_each_wrong_field_is_marked_and_nothing_typed_is_lost(user):
    typed = {"width": "<wide>", "tags": "marquee", "new_site": "htp//foo.com"}
    got = submit(user, "/preferences", "/preferences", **typed)
    page = turbohtml.parse(got.text)
    advice = {
        field.attr("name"): page.select_one(f"#{field.attr('aria-describedby')}").text
        for field in page.select("[aria-invalid]")
    }
    assert got.status_code == 422 and advice.keys() == {"width", "new_site"}
    assert "number" in advice["width"] and "parse" not in advice["width"]
    assert {key: page.select_one(f"[name={key}]").attr("value") for key in typed} == typed
    assert not stored(user)


def test_any_button_saves_all_that_was_typed(user):
    submit(user, "/preferences", "/preferences", width=" 400px", new_site="a.test")
    assert stored(user) == {"width": 400, "sites": {"a.test": "off"}}
    submit(user, "/preferences", "/preferences", quality="low", remove="a.test")
    assert stored(user) == {"width": 400, "quality": "low"}


def test_a_login_shows_and_can_be_ended(tmp_path):
    with Pared(with_logins(tmp_path, "ann")) as pared:
        ann = pared.client(login=("ann", "ann's password"), base_url=PORTAL, follow_redirects=True)
        assert "Log out ann" in ann.get("/login").text
        assert ann.get("/logout/now").status_code == 407
        assert "Log out" not in pared.client(base_url=PORTAL, follow_redirects=True).get("/logout/now").text


@pytest.mark.parametrize(
    "body",
    [{"levle": "off"}, {"level": 3}, {"filters": 1, "ads": True}, {"except": [1]}, {"charset": "x"}, []],
)
def test_the_api_refuses_what_is_wrong(user, body):
    got = user.patch("/api/preferences", json=body, headers=token(user))
    assert got.status_code == 422 and got.json()["detail"] and not stored(user)


@pytest.mark.parametrize("path", ["/preferences", "/preferences/erase", "/site", "/https"])
def test_changes_need_this_users_token(pared, user, path):
    fields = {"level": "off", "site": "a.test", "on": "1", "sure": "1"}
    anothers = pared.client().get(PORTAL + "/api/token").json()
    assert [user.post(path, data=fields | given).status_code for given in ({}, anothers)] == [403, 403]
    assert not stored(user)


def test_a_rebound_name_is_refused(pared):
    assert pared.portal().get("/preferences", headers={"host": "rebound.test"}).status_code == 421


def test_exceptions_are_added_changed_and_removed(user):
    submit(user, "/preferences", "/preferences", new_site=" HTTPS://Bücher.test/shelf ")
    assert ">bücher.test<" in user.get("/preferences").text
    assert stored(user) == {"sites": {"xn--bcher-kva.test": "off"}}
    site = "/site?host=shop.xn--bcher-kva.test"
    submit(user, site, "/site", level="reader", unread="on")
    assert stored(user) == {"sites": {"xn--bcher-kva.test": "reader"}, "tunnel": ("xn--bcher-kva.test",)}
    submit(user, site, "/site", level="", unread="off")
    assert not stored(user)


def test_the_foot_link_leads_to_the_original(user, origin):
    url = origin.add(ARTICLE) + "?a=1&b=%26"
    (foot,) = turbohtml.parse(user.get(url).text).select("a[href*='pared.internal']")
    original = turbohtml.parse(user.get(foot.attr("href")).text).select_one("main a").attr("href")
    got = user.get(original)
    assert (got.url, got.text) == (url, ARTICLE)


@pytest.mark.parametrize("query", ["url=javascript://a.test/%0aalert(1)", "url=http://[", "host=<b>"])
def test_the_site_page_takes_only_web_addresses(user, query):
    got = user.get(f"/site?{query}")
    assert got.status_code == 422 and "<b>'" not in got.text


def test_figures_export_and_erase(pared, user, origin):
    other = pared.client("level=reader", base_url=PORTAL)
    user.get(origin.add(ARTICLE), headers={"sec-pared-prefs": "width=400"})
    wait_for(lambda: user.get("/api/me").json()["today"]["used"])
    record = json.loads(user.get("/preferences/export").content)
    assert record["preferences"]["width"] == 400 and origin.url not in str(record)
    assert len(ARTICLE) * 0.9 < record["month"]["saved"] < len(ARTICLE)
    assert "cannot be undone" in submit(user, "/preferences", "/preferences/erase").text and stored(user)
    user.post("/preferences/erase", data={"sure": "yes"}, headers=token(user))
    assert not stored(user) and user.get("/api/me").json()["month"]["saved"] == 0
    assert stored(other)


def test_export_and_erase_cover_what_services_keep_for_this_device_only(pared, user):
    neighbour = pared.client(address=user.address, base_url=PORTAL)
    database = Database.in_folder(pared.data_dir)
    for device in (user, neighbour):
        device.get("/api/me")
        owner = "device:" + sha256(device.cookies["pared-device"].encode()).hexdigest()[:32]
        database.call(saved_wrappers.write, owner, "wrapper", "shop", "{}")
    database.close()
    assert "wrappers and plans: 1" in submit(user, "/preferences", "/preferences/erase").text
    user.delete("/api/me", headers=token(user))
    assert [len(each.get("/api/me").json()["belongings"]) for each in (user, neighbour)] == [0, 1]


def test_a_spent_allowance_is_explained_once_and_erasing_does_not_refill_it(pared, user, origin):
    database = Database.in_folder(pared.data_dir)
    operator = pared.portal(headers={"pared-admin-token": database.call(documents.secret, "admin")})
    database.close()
    allowance, url = f"/api/admin/allowances/{user.address}", origin.add(ARTICLE)
    operator.put(allowance, json={"daily": "20kB"}).raise_for_status()
    try:
        user.get(origin.add(bytes(25_000), "application/zip"))
        wait_for(lambda: "all of" in user.get("/api/status").json()["reason"])
        user.delete("/api/me", headers=token(user)).raise_for_status()
        first, second = (user.get(url, headers={"upgrade-insecure-requests": "1"}) for _ in range(2))
    finally:
        operator.delete(allowance)
    assert "allowance is spent" in first.text and f'href="{url}"' in first.text
    assert "Some words" in second.text
