"""Pages that are kept for later, on request or after an outage."""

import pytest

from pared.services.later.fetching import is_outage
from proxy_addons.keeping import may_fetch_unasked
from tests.downloads import NAVIGATION, PORTAL, link, with_token
from tests.origin import Origin
from tests.running import wait_for
from tests.samples import PROSE, photo, saved
from tests.servers import free_port


def browser_of(proxy, prefs=None, **options):
    return with_token(proxy.client(prefs, headers=NAVIGATION, follow_redirects=True, **options))


def listed(browser, words):
    return wait_for(lambda: words in (page := browser.get(f"{PORTAL}/later")).text and page)


def test_a_page_is_kept_with_its_pictures_for_its_owner_alone(pair):
    browser = browser_of(pair)
    with Origin() as site, Origin() as other:
        picture, foreign = (
            site.add(saved(photo()), "image/jpeg"),
            other.add(saved(photo(300, 200)), "image/jpeg"),
        )
        url = site.add(
            f"<title>Herons</title><script>alert(1)</script>{PROSE}<img data-src={picture} onerror=alert(2)>"
            f"<img src={foreign}><img src=/gone alt=Lost><a href=next>Next</a><form><input name=q></form>"
        )
        as_seen = browser.post(f"{PORTAL}/later/keep-as-seen", data={"url": url}, follow_redirects=False)
        offer = browser.get(
            as_seen.headers["location"], headers={"cookie": "session=1"}, follow_redirects=False
        )
        browser.get(offer.headers["location"])
        browser.post(f"{PORTAL}/later/keep", data={"url": site.add("<b>a,b", "text/csv", path="/t.csv")})
        browser.post(f"{PORTAL}/later/keep", data={"url": f"{site.url}/absent"})
        listing = [listed(browser, words) for words in (">Herons</a>", ">t.csv</a>", "error 404")][-1]
        assert [site.asked(each)[0].headers["cookie"] for each in (url, picture)] == ["session=1"] * 2
        assert "cookie" not in other.seen[0].headers
    assert "Missing pictures: 1 of 3" in listing.text
    kept, cost = pair.cost(lambda: browser.get(link(listing, "Herons")))
    assert cost < 200 and kept.headers["content-security-policy"].startswith("sandbox allow-downloads;")
    assert kept.text.count("data:image/webp;base64") == 2 and "Lost" in kept.text
    assert link(kept, "Next") == f"{site.url}/next" and "alert" not in kept.text and "<input" not in kept.text
    table = browser.get(link(listing, "t.csv"))
    assert table.text == "<b>a,b" and table.headers["content-disposition"].startswith("attachment")
    assert browser_of(pair, address=browser.address).get(kept.url).status_code == 404
    assert url in browser.get(f"{PORTAL}/preferences/export").text
    browser.post(f"{PORTAL}/preferences/erase", data={"sure": "yes"})
    assert browser.get(kept.url).status_code == 404


def test_a_link_alone_keeps_nothing(server, origin):
    browser = browser_of(server)
    for url in (
        origin.add("Page") + "?pared-action=keep-1234",
        f"{PORTAL}/later/keep?url={origin.add('Page')}",
    ):
        assert "Keep this page?" in browser.get(url).text
    assert "kept none yet" in browser.get(f"{PORTAL}/later").text
    assert browser.post(f"{PORTAL}/later/keep", data={"url": "javascript:alert(1)"}).status_code == 422
    assert server.client().post(f"{PORTAL}/later/keep", data={"url": origin.url}).status_code == 403


def test_a_page_from_an_outage_is_fetched_once_its_site_is_back(server, origin):
    port, browser, unwilling = free_port(), browser_of(server), browser_of(server, "outages=off")
    site, cookie = f"http://127.0.0.1:{port}", {"cookie": "session=1"}
    errors = {
        path: browser.get(site + path, headers=cookie) for path in ("/claimed", "/left", "/seen", "/logout")
    }
    assert errors["/left"].status_code == 502 and "will fetch this page" in errors["/left"].text
    assert "will fetch" not in errors["/logout"].text + unwilling.get(f"{site}/unwanted").text
    assert link(errors["/logout"], "Fetch it for me")
    assert 'href="http://pared' not in server.client().get(f"{site}/program").text
    erasing = browser_of(server)
    erasing.get(f"{site}/erased")
    erasing.post(f"{PORTAL}/preferences/erase", data={"sure": "yes"})
    assert "/claimed" in browser.get(link(errors["/claimed"], "For later")).text
    assert "/left" not in browser_of(server, address=browser.address).get(f"{PORTAL}/later").text
    with Origin(address=("127.0.0.1", port)) as returned:
        for path in errors:
            returned.add(f"<title>Page {path}</title>{PROSE}", path=path)
        browser.get(f"{site}/seen")
        listed(browser, "Page /claimed")
        wait_for(lambda: returned.asked(f"{site}/left"))
        browser.get(link(errors["/left"], "For later"))
        listed(browser, "Page /left")
    asked = sorted((each.path, each.headers["cookie"]) for each in returned.seen)
    assert asked == [("/claimed", "session=1"), ("/left", None), ("/seen", None)]
    assert str(port) not in server.log


@pytest.mark.parametrize(
    ("path", "may"),
    [
        ("/news/2030/01/herons-return-to-the-estuary-after-20-years?page=2", True),
        ("/wiki/Password_reset_policy", True),
        ("/search?q=tides&keyword=moon", True),
        ("/account/logout", False),
        ("/wp-login.php?action=rp", False),
        ("/cb?state=1&code=2", False),
        ("/m/3f9a1c0e5b7d4f2a8c6e1b3d", False),
    ],
)
def test_what_is_fetched_unasked(path, may):
    assert may_fetch_unasked(f"https://site.test{path}") == may


def test_only_what_waiting_may_mend_is_an_outage():
    assert all(
        map(is_outage, ["timed out", "the link is down: x", "no such host, or no name server answers"])
    )
    assert not any(map(is_outage, ["no such host", "certificate verify failed", "it does not speak TLS"]))
