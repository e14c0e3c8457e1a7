"""The extension, loaded in Chromium."""

from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect

from pared.portal.settings.controls import CHOICES
from tests.browsers import launch_options
from tests.running import wait_for

FOLDER = Path(__file__).parents[2] / "extension"
PATIENT = {"timeout": 30_000}


@pytest.fixture
def portal(pared):
    """The browser's address is that of other tests' browsers too."""
    client = pared.portal()
    client.put("/api/preferences", json={})
    yield client
    client.put("/api/preferences", json={})


@contextmanager
def browser_with_popup(chromium, profile, proxy):
    context = chromium.browser_type.launch_persistent_context(
        profile,
        **launch_options(f"--load-extension={FOLDER}"),
        ignore_default_args=["--disable-extensions"],
        proxy={"server": proxy, "bypass": "<-loopback>"},
    )
    worker = (context.service_workers or [context.wait_for_event("serviceworker")])[0]

    def popup():
        page = context.new_page()
        page.goto(worker.url.replace("background.js", "popup.html"))
        return page

    yield context, popup
    context.close()


def test_choices_reach_the_proxy_and_no_origin(chromium, tmp_path, pared, portal, origin, tls_origin):
    def stored():
        return portal.get("/api/preferences").json()

    with browser_with_popup(chromium, tmp_path, pared.url) as (context, popup):
        menus = popup()
        expect(menus.locator("[name=view] option")).to_have_text(list(CHOICES["view"].values()), **PATIENT)
        menus.select_option("[name=level]", "no-images")
        menus.get_by_text("Each filter").click()
        menus.select_option("[name=fonts]", "off")
        menus.get_by_text("Extra tags and more").click()
        menus.fill("[name=tags]", "Marquee, <blink>")
        menus.press("[name=tags]", "Enter")
        wait_for(lambda: stored()["tags"] == ["marquee", "blink"])
        assert (stored()["level"], stored()["filters"]) == ("no-images", {"fonts": False})

        menus.fill("[name=width]", "wide")
        menus.press("[name=width]", "Enter")
        expect(menus.get_by_role("status")).to_contain_text("width: give a whole number", **PATIENT)
        expect(menus.locator("[name=width]")).to_have_value("auto")

        portal.patch("/api/preferences", json={"tunnel": "localhost"})
        context.set_default_timeout(30_000)
        page = context.new_page()
        page.goto(origin.add("<p>Some words." * 100 + "<img src=a.png alt=Heron>"))
        assert "[image: Heron]" in page.inner_text("body")
        devtools = context.new_cdp_session(page)
        devtools.send("Security.setIgnoreCertificateErrors", {"ignore": True})
        assert "via" not in page.goto(secret := tls_origin.add("<p>Private")).headers
        assert "sec-pared-prefs" not in tls_origin.asked(secret)[0].headers

    # As on a new address, the proxy knows nothing of this user when the browser next starts.
    portal.put("/api/preferences", json={})
    with browser_with_popup(chromium, tmp_path, pared.url) as (_, popup):
        wait_for(lambda: stored()["level"] == "no-images")
        portal.patch("/api/preferences", json={"level": "reader"})
        expect(popup().locator("[name=level]")).to_have_value("reader", **PATIENT)

    # What was changed elsewhere outlasts the browser's next start, and an edit of the same list.
    portal.patch("/api/preferences", json={"level": "default", "tags": "marquee blink"})
    with browser_with_popup(chromium, tmp_path, pared.url) as (_, popup):
        menus = popup()
        expect(menus.locator("[name=level]")).to_have_value("default", **PATIENT)
        portal.patch("/api/preferences", json={"tags": "marquee blink aside"})
        menus.get_by_text("Extra tags and more").click()
        menus.fill("[name=tags]", "blink nav")
        menus.press("[name=tags]", "Enter")
        wait_for(lambda: stored()["tags"] == ["blink", "aside", "nav"])

    with browser_with_popup(chromium, tmp_path, origin.url) as (_, popup):
        menus = popup()
        expect(menus.get_by_role("status")).to_contain_text("not using a pared proxy", **PATIENT)
        menus.select_option("[name=quality]", "low")
        expect(menus.get_by_role("status")).to_contain_text("not using a pared proxy", **PATIENT)
    with browser_with_popup(chromium, tmp_path, pared.url):
        wait_for(lambda: stored()["quality"] == "low")
