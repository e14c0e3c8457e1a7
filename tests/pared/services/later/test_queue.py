"""The queue of downloads, on a router before the slow link."""

import re
from datetime import datetime, timedelta
from itertools import count

import pytest
from sqlalchemy import select

from pared.services.later import store
from pared.services.later.visits import Offer, Order, RemoteFile, Visit
from pared.storage.database import Database
from tests.downloads import FILE, NAVIGATION, PORTAL, REPORT, link, ranged, with_token
from tests.running import Pared, wait_for


def hours(start):
    """Three unbilled hours that begin so many hours from now."""
    begins = datetime.now() + timedelta(hours=start)
    return f"{begins:%H:%M}-{begins + timedelta(hours=3):%H:%M}"


def router(folder, start, *flags):
    plan = ["--data-plan", "900GB", "--unbilled-hours", hours(start)]
    return Pared(folder, "--cap-side", "origin", *plan, *flags)


def browser_of(proxy, cookies=None):
    options = {"headers": NAVIGATION, "follow_redirects": True, "cookies": cookies}
    return with_token(proxy.client(address="127.0.9.9", **options))


def operator_of(proxy):
    token = re.search(r"token=(\S+)", proxy.log)[1]
    return proxy.portal(headers={"authorization": f"Bearer {token}"})


def queue(browser, url):
    offer = link(browser.get(url), "Queue it")
    assert "unbilled hours" in browser.get(offer).text
    return browser.post(offer)


def test_a_queue_waits_for_the_unbilled_hours_survives_a_restart_and_resumes(tmp_path, origin):
    stop, signatures, is_logged_in = [None], count(), [True]
    valid = []

    def start(asked):
        valid[:] = [f"/signed?{next(signatures)}"] if asked.headers["cookie"] == "session=secret" else []
        asked.reply("", status=302, location=f"/signed?{valid and valid[0].partition('?')[2]}")

    def signed(asked):
        serve = ranged(FILE, stop=lambda: stop[0], content_disposition="attachment; filename=maps.zip")
        serve(asked) if asked.path in valid else asked.reply("Expired", status=403)

    origin.add(signed, path="/signed")
    private = origin.add(lambda asked: ranged(FILE)(asked) if is_logged_in[0] else asked.reply("<h1>Log in"))
    with router(tmp_path, 2) as proxy:
        browser = browser_of(proxy)
        browser.cookies.set("session", "secret", "127.0.0.1")
        assert "in 2 h." in queue(browser, origin.add(start)).text
        queue(browser, private)
        exported = browser.get(f"{PORTAL}/preferences/export")
        assert "maps.zip" in exported.text and "secret" not in exported.text
        # Here the whole PDF would cross anyway, so its text is not offered.
        assert browser.get(origin.add(REPORT, "application/pdf")).content == REPORT
        assert not (tmp_path / "downloads").exists()
        valid.clear()
        stop[0], is_logged_in[0] = 5_000_000, False
        operator_of(proxy).patch("/api/admin/limits", json={"unbilled_hours": hours(-1)})
        wait_for(
            lambda: (
                "5 MB so far" in (text := browser.get(f"{PORTAL}/later").text)
                and "login may have ended" in text
            )
        )

    stop[0] = None
    with router(tmp_path, -1) as proxy:
        browser = browser_of(proxy, browser.cookies)
        file = wait_for(lambda: link(browser.get(f"{PORTAL}/later"), "maps.zip"))
        assert origin.seen[-1].headers["range"] == "bytes=4999999-"
        got = browser.get(file)
        assert got.content == FILE and "maps.zip" in got.headers["content-disposition"]
        assert browser.get(file, headers={"range": "bytes=7-9"}).content == FILE[7:10]
        neighbour = browser_of(proxy)
        assert neighbour.get(file).status_code == 404 and "maps" not in neighbour.get(f"{PORTAL}/later").text
        neighbour.post(f"{file}/remove")
        assert browser.get(file, headers={"range": "bytes=0-0"}).status_code == 206
        database = Database.in_folder(tmp_path)
        assert database.call(lambda session: session.scalars(select(store.Item.request)).all()) == [
            None,
            None,
        ]
        database.close()
        browser.post(f"{PORTAL}/preferences/erase", data={"sure": "yes"})
        wait_for(lambda: not list((tmp_path / "downloads").iterdir()))


def test_limits_hold_for_an_address_whatever_its_cookie(tmp_path):
    def add(number, size):
        offer = Offer("10.0.0.1", Order(Visit(f"http://site.test/{number}")), RemoteFile("a", size, ""))
        database.call(store.add, f"device:{number}", offer)

    database = Database.in_folder(tmp_path)
    with pytest.raises(store.LimitError, match="20 of these, and 50 GB"):
        add(0, store.DOWNLOAD_BYTES + 1)
    for number in [0, *range(store.MOST_DOWNLOADS)]:
        add(number, 1)
    with pytest.raises(store.LimitError):
        add(99, 1)
    database.close()


def test_beyond_the_link_the_device_waits_for_the_unbilled_hours(server, origin):
    operator, browser = operator_of(server), server.client(headers=NAVIGATION)
    operator.patch("/api/admin/limits", json={"unbilled_hours": hours(2), "daily_allowance": "1MB"})
    try:
        question = browser.get(url := origin.add(ranged(FILE)))
        assert (
            "not enough" in question.text and not link(question, "Download") and not link(question, "Queue")
        )
        waiting = browser.get(link(question, "Wait for the unbilled hours"))
        assert waiting.headers["refresh"] == "900" and "in 2 h." in waiting.text
        operator.patch("/api/admin/limits", json={"unbilled_hours": hours(-1)})
        assert browser.get(waiting.url).headers["refresh"] == f"0; url={url}?pared-action=download"
        assert browser.get(url).content == FILE
    finally:
        operator.patch("/api/admin/limits", json={"unbilled_hours": "", "daily_allowance": None})
