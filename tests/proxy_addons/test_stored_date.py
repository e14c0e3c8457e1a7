"""Stored copies during an outage, in one proxy and at the near end of a pair."""

import pytest

from tests.origin import Origin, certificate_for
from tests.pair import Pair
from tests.running import PICTURE
from tests.samples import photo, saved

WORDS = "The ferry leaves at nine. " * 40
PAGE = f"<title>Ferry</title><link rel=stylesheet href=a.css><h1>Café</h1><p>{WORDS}<img src=a.jpg width=300>"
NOTICE = "Stored copy of"


class Site:
    """A page, its style and its picture, all stale at once, on an origin that can fail."""

    def __init__(self, origin, **headers):
        self.failure, self.folder = None, origin.add("")
        path = self.folder.removeprefix(origin.url)
        self.url = origin.add(self._serve(PAGE, "text/html; charset=utf-8", headers), path=f"{path}/")
        origin.add(self._serve("h1{color:rgb(1,2,3)}", "text/css", {}), path=f"{path}/a.css")
        self.picture = origin.add(self._serve(saved(photo()), "image/jpeg", {}), path=f"{path}/a.jpg")

    def _serve(self, body, content_type, headers):
        def answer(asked):
            if self.failure == "hangs up":
                asked.close_connection = True
            elif self.failure:
                asked.reply("In trouble", "text/plain", self.failure)
            else:
                asked.reply(body, content_type, **{"cache_control": "max-age=0"} | headers)

        return answer


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    with Pair(tmp_path_factory.mktemp("pair"), near=["--data-plan", "1GB"]) as running:
        yield running


@pytest.fixture(params=["pared", "pair"])
def proxy(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize("failure", ["hangs up", 503])
@pytest.mark.parametrize("cookies", [{}, {"cookie": "session=1234567890; n=1"}])
def test_a_page_is_shown_with_its_date_until_its_origin_is_back(proxy, origin, failure, cookies):
    site, client = Site(origin), proxy.client()
    tag = client.get(site.url, headers=cookies).headers.get("etag", '"none"')
    site.failure = failure
    got = client.get(site.url, headers=cookies | {"if-none-match": tag, "cache-control": "max-age=0"})
    assert got.status_code == 200 and NOTICE in got.text and "Café" in got.text
    assert got.headers["cache-control"] == "no-store" and "pared-stored" in got.headers
    assert client.get(site.url, headers=cookies | {"cache-control": "no-cache"}).status_code >= 500
    site.failure = None
    assert NOTICE not in client.get(site.url, headers=cookies).text


@pytest.mark.parametrize("said", ["no-cache", "no-store", "max-age=0, must-revalidate", "stale-if-error=0"])
def test_no_copy_is_shown_against_its_origins_word(proxy, origin, said):
    site, client = Site(origin, cache_control=said, etag='"a"'), proxy.client()
    client.get(site.url)
    site.failure = "hangs up"
    assert client.get(site.url).status_code == 502


def test_a_personal_copy_is_shown_to_the_same_browser_only(proxy, origin):
    site, client = Site(origin), proxy.client()
    client.get(site.url, headers={"cookie": "lang=en; session=1234567890; views=1"})
    site.failure = "hangs up"
    assert NOTICE in client.get(site.url, headers={"cookie": "lang=en; session=1234567890; views=2"}).text
    assert client.get(site.url, headers={"cookie": "lang=en; session=0987654321; views=1"}).status_code == 502
    other = proxy.client().get(site.url, headers={"cookie": "lang=en; session=1234567890; views=1"})
    assert other.status_code == 502


def test_a_secure_site_whose_server_is_gone(pared, origin_ca, tmp_path):
    with Origin(certificate_for(origin_ca, "localhost", tmp_path / "key.pem")) as origin:
        site = Site(origin, connection="close")
        pared.client().get(site.url)
        pared.client().get(site.picture, headers=PICTURE)
    assert NOTICE in pared.client().get(site.url).text
    assert pared.client().get(site.picture, headers=PICTURE).status_code == 200


def test_what_is_stored_is_given_when_the_plan_is_spent(pair, origin):
    site, client, operator = Site(origin), pair.client(), pair.near.operator()
    package = origin.add(bytes(2_000_000), "application/zip", cache_control="max-age=600")
    for url in (site.url, package):
        client.get(url, headers={"accept": "*/*"} if url == package else {})
    operator.put("/api/admin/plan/used", json={"used": 10**9}).raise_for_status()
    try:
        assert NOTICE in client.get(site.url).text
        assert client.get(package, headers={"accept": "*/*"}).content == bytes(2_000_000)
        assert client.get(origin.add(PAGE)).is_error
    finally:
        operator.put("/api/admin/plan/used", json={"used": 0})


def test_a_browser_shows_the_page_with_its_style_and_picture_when_the_link_is_down(pair, origin, chromium):
    """This comes last, since the link stays down."""
    site = Site(origin, set_cookie="session=1234567890; Path=/")
    with pair.near.phone(chromium) as context:
        page = context.new_page()
        for _ in range(2):
            page.goto(site.url, wait_until="networkidle")
        pair.cable.close()
        page.goto("about:blank")
        context.new_cdp_session(page).send("Network.clearBrowserCache")
        page.goto(site.url)
        notice = page.get_by_text(NOTICE)
        assert (
            notice.is_visible()
            and page.evaluate("getComputedStyle(document.querySelector('h1')).color") == "rgb(1, 2, 3)"
        )
        page.wait_for_function("document.images[0].naturalWidth > 0")
        page.get_by_role("button", name="OK").click()
        assert not notice.is_visible()
