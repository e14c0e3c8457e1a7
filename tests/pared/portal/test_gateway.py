import re

import httpx
import pytest
import turbohtml

from extractors.filters.sanitizer import gate_path
from pared.storage.authority import Authority
from pared.users.typed_urls import typed_url
from tests.origin import Origin, certificate_for
from tests.running import PHONE
from tests.samples import opened, photo, saved

STORY = "".join(
    f"<p>On day {day} the heron stood in the shallows, and waited for a fish.</p>" for day in range(40)
)


def page(extra=""):
    return f"<meta charset=utf-8><title>Herons</title><article><h1>Herons</h1>{STORY}{extra}</article>"


@pytest.fixture(scope="module")
def gateway(pared):
    with httpx.Client(base_url=pared.url, follow_redirects=True, timeout=60, trust_env=False) as client:
        yield lambda url, level="reader", **headers: client.get(
            "/go", params={"url": url, "level": level}, headers=headers
        )


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("Example.org", "https://example.org"),
        (" HTTP://example.org/A?b=c#d\n", "http://example.org/A?b=c#d"),
        ("<https://example.org:8443/>", "https://example.org:8443/"),
        ("http:/bücher.example/", "http://bücher.example/"),
        ("[::1]:80", "http://[::1]:80"),
        ("printer/status", "http://printer/status"),
        *(
            (bad, "")
            for bad in ("", "two words", "javascript:alert(1)", "file:///x", "a.org:99999", "a@b.org")
        ),
    ],
)
def test_typed_addresses(typed, url):
    assert typed_url(typed) == url


@pytest.mark.parametrize("level", ["reader", "no-images"])
@pytest.mark.parametrize("method", ["get", "post"])
def test_links_searches_and_pictures_work_in_a_browser(pared, chromium, tls_origin, level, method):
    found = tls_origin.add(page("<p>These are the results of the search, at last.</p>"))
    form = f"<form action='{found}' method={method}><input type=search name=q><button>Search</button></form>"
    picture = tls_origin.add(saved(photo(1600, 1200), quality=95), "image/jpeg")
    second = tls_origin.add(page(f"<p>A picture: <img src='{picture}' alt=Nest width=800 height=600>") + form)
    first = tls_origin.add(
        page(f"<p>The story goes on, <a href='{second.rpartition('/')[2]}'>further</a>, below.")
    )
    with chromium.new_context(**PHONE) as phone:
        tab, asked = phone.new_page(), []
        tab.on("request", lambda request: asked.append(request.url))
        tab.goto(pared.url + "/go")
        tab.get_by_label("Address").fill(first)
        tab.get_by_label("Show").select_option(f"{level}.page")
        tab.get_by_role("button", name="Go").click()
        tab.get_by_role("link", name="further").click()
        with tab.expect_navigation() as shown:
            tab.get_by_role("link", name="[image: Nest").click()
        assert opened(shown.value.body()).width < 1600
        tab.go_back()
        tab.locator("[name=q]").fill("grå heron")
        with tab.expect_navigation():
            tab.locator("[name=q]").press("Enter")
        assert "results of the search" in tab.inner_text("body")
    search = tls_origin.seen[-1]
    assert (search.body.decode() or search.path.partition("?")[2]) == "q=gr%C3%A5+heron"
    assert all(url.startswith(pared.url) for url in asked)


def test_pages_are_sandboxed_and_no_cookie_crosses(gateway, origin):
    end = origin.add(page("<script>alert(1)</script>"), set_cookie="a=1", refresh="0;url=/elsewhere")
    start = origin.add("", "text/html", 302, location=end, set_cookie="b=2")
    got = gateway(start, cookie="pared-device=mine", referer="http://pared.internal/")
    assert "Herons" in got.text and "alert" not in got.text
    assert re.match("sandbox( allow-(forms|downloads))*;", got.headers["content-security-policy"])
    assert "refresh" not in got.headers and set(got.cookies) <= {"pared-device"}
    for seen in origin.asked(start) + origin.asked(end):
        assert not {"authorization", "referer", "pared-caller"} & {key.lower() for key in seen.headers}
        assert "mine" not in str(seen.headers)


def test_a_sites_cookies_last_for_the_visit_and_stay_apart(pared, origin):
    def door(asked):
        if "pass=1" in asked.headers.get("cookie", ""):
            asked.reply(page())
        else:
            asked.reply("", status=302, location=asked.path, set_cookie="pass=1; Path=/")

    url, other = origin.add(door), origin.add(page())
    ann, bo = (pared.portal(follow_redirects=True) for _ in range(2))
    assert "Herons" in ann.get("/go", params={"url": url}).text
    bo.get("/go", params={"url": other})
    ann.get("/go", params={"url": other.replace("127.0.0.1", "localhost")})
    ann.get("/go", params={"url": other})
    assert ["pass=1" in str(seen.headers) for seen in origin.asked(other)] == [False, False, True]


def test_the_users_level_view_and_exceptions_count(pared, origin):
    user = pared.client("level=no-images", base_url="http://pared.internal", follow_redirects=True)
    url = origin.add(page("<img src=/nest.jpg width=300 height=200>"))

    def shown(prefs, **query):
        user.get("/api/status", headers={"sec-pared-prefs": prefs})
        return user.get("/go", params={"url": url} | query)

    assert shown("").headers["pared-applied"] == "level=no-images"
    whole = shown('except="127.0.0.1"')
    assert whole.headers["pared-applied"] == "level=no-scripts" and "initial-scale=1" in whole.text
    assert turbohtml.parse(whole.text).select_one("img").attr("src").startswith("/go/")
    mapped = turbohtml.parse(shown("view=map").text)
    assert "heron stood" in user.get(mapped.select_one("area").attr("href")).text
    assert "usemap" not in shown("", level="reader.page").text


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        (saved(photo(60, 40)), "image/jpg"),
        (saved(photo(60, 40)), "application/octet-stream"),
        ("<svg xmlns='http://www.w3.org/2000/svg'><script>1</script></svg>", "image/svg+xml"),
    ],
    ids=["misspelt", "untyped", "svg"],
)
def test_a_tapped_picture_is_shown_in_a_sandbox(gateway, origin, body, kind):
    headers = gateway(origin.add(body, kind)).headers
    assert headers["content-type"].startswith("image/") and "content-disposition" not in headers
    assert re.match("sandbox( allow-(forms|downloads))*;", headers["content-security-policy"])


def test_a_download_keeps_its_name_and_a_redirect_its_fragment(gateway, origin):
    name = 'attachment; filename="timetable.pdf"'
    file = origin.add("%PDF-1.4", "application/pdf", path="/get.php", content_disposition=name)
    assert gateway(file).headers["content-disposition"].endswith("timetable.pdf")
    moved = origin.add("", "text/html", 301, location=origin.add(page()) + "#nests")
    assert gateway(moved).url.fragment == "nests"


@pytest.mark.parametrize(
    ("body", "kind", "sent"),
    [
        ("<feed><title>News</title></feed>", "application/atom+xml", "text/plain"),
        ("alert(1)", "text/javascript", "text/plain"),
        ("%PDF-1.4", "application/pdf", "application/octet-stream"),
    ],
)
def test_nothing_else_is_served_as_what_could_run(gateway, origin, body, kind, sent):
    got = gateway(origin.add(body, kind))
    assert (got.text, got.headers["content-type"]) == (body, sent)
    assert ("content-disposition" in got.headers) == (sent != "text/plain")


def test_a_page_that_extraction_leaves_alone_is_sealed_all_the_same(gateway, origin):
    got = gateway(origin.add("<meta name=pared content=lean><script src=/a.js></script><img src=/a.png>"))
    assert "a.js" not in got.text and "a.png" not in got.text and "without its scripts" in got.text


def test_path_and_query_reach_the_origin_as_written(gateway, origin):
    assert "Herons" in gateway(origin.add(page(), path="/a%2Fb/%E9?x=%E9&y=a+b&level=off")).text


def test_only_forms_that_it_showed_are_posted(pared, origin):
    url = origin.add(page())
    posted = httpx.post(
        pared.url + gate_path("/go/reader", url), data={"q": "a"}, timeout=60, trust_env=False
    )
    assert posted.status_code == 403
    assert not origin.asked(url)


def test_an_e_reader_gets_simple_html(gateway, origin):
    got = gateway(
        origin.add(page()), "no-images", **{"user-agent": "Mozilla/4.0 (compatible; Linux) Kindle/2.5"}
    )
    assert "Herons" in got.text and "<article" not in got.text


def test_the_portal_cannot_be_read_through_it(gateway, pared):
    assert "token" not in gateway(pared.url + "/api/token").text.replace("api/token", "")


def test_failures_are_explained(gateway, origin, tmp_path):
    assert "not a web address" in gateway("two words").text
    lost = turbohtml.parse(gateway("a" * 70 + ".test/b").text)
    assert "No such site" in lost.text and lost.select_one("[name=url]").attr("value").endswith("a.test/b")
    assert "error 500" in gateway(origin.add(page(), "text/html", 500)).text
    assert "Try it without encryption" in gateway(origin.url.replace("http:", "https:")).text
    with Origin(certificate_for(Authority(tmp_path), "localhost", tmp_path / "own.pem")) as impostor:
        refused = gateway(impostor.add(page()))
        assert "certificate is not valid" in refused.text and "without encryption" not in refused.text
        assert not impostor.seen
