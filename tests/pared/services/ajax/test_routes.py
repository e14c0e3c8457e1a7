"""Crawled applications in the portal and its API."""

import pytest
from playwright.sync_api import expect

from tests.running import PHONE, wait_for

PAGE = """<title>Shop &lt;b></title><p id=out>Welcome</p><img src=/logo.png alt=Logo>
    <script>var aisle = 0</script>
    <button onclick="aisle = 1; out.textContent = 'Fresh <i>quinces</i>'">Fruit</button>
    <button onclick="aisle = 2; out.textContent = 'Rye bread'">Bakery</button>"""


def ended(client, job):
    address = f"/api/jobs/{job['id']}"
    return wait_for(
        lambda: (now := client.get(address).json())["state"] not in ("queued", "running") and now, 180
    )


def test_a_phone_without_scripts_crawls_searches_reads_and_fires(pared, origin, chromium):
    page = chromium.new_context(java_script_enabled=False, **PHONE).new_page()
    page.set_default_timeout(180_000)
    page.goto(f"{pared.url}/states")
    page.fill("[name=url]", origin.add(PAGE))
    page.click("text=Explore")
    page.fill("[name=q]", "quinces")
    page.click("button:text('Search')")
    assert "Fresh <i>quinces</i>" in page.inner_text("article")
    page.click("article a")
    assert page.inner_text("#found") == "Fresh <i>quinces</i>"
    page.go_back()
    page.click("text=Details")
    page.click("text=Show its elements")
    assert "p#out" in page.inner_text(".tree")
    page.click("button:text('Bakery')")
    assert "Rye bread" in page.frame_locator("iframe").locator("body").inner_text()
    assert page.inner_text("table").split() == ["aisle", "2"]
    page.locator("text=Graph").scroll_into_view_if_needed()
    page.wait_for_timeout(500)  # Until Chromium has drawn again, a click goes to where the frame was.
    page.click("text=Graph")
    expect(page.locator(".graph a")).to_have_count(3)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.usefixtures("chromium")
def test_a_crawl_with_a_login_is_private_and_leaves_no_trace_of_it(pared, origin):
    def front(asked):
        known = "authorization" in asked.headers
        asked.reply(PAGE if known else "No", status=200 if known else 401, www_authenticate="Basic")

    mine, theirs, login = pared.portal(), pared.portal(), {"user": "ann", "password": "xyzzy-plugh"}
    job = ended(mine, mine.post("/api/states", json={"url": origin.add(front), "login": login}).json())
    assert job["state"] == "done"
    [result] = mine.get("/api/search", params={"q": "rye"}).json()["results"]
    state = f"/states/{job['id']}/{result['state']}"
    assert mine.get(f"/api{state}").json()["variables"] == {"aisle": 2}
    assert mine.post(f"/api{state}/live").status_code == 422
    assert "Rye bread" in mine.post(f"/api{state}/live", json={"login": login}).json()["text"]
    assert mine.get(f"{state}/copy").headers["content-security-policy"].startswith("sandbox;")

    assert theirs.get("/api/search", params={"q": "rye", "crawl": job["id"]}).json()["results"] == []
    for path in (f"/api{state}", f"{state}/copy", f"/api/states/{job['id']}"):
        assert theirs.get(path).status_code == 404
    files = [file for file in pared.data_dir.rglob("*") if file.is_file()]
    assert [file for file in files if b"xyzzy" in file.read_bytes()] == []

    mine.delete(f"/api/jobs/{job['id']}")
    assert mine.get("/api/states").json() == []


def test_bad_orders_are_refused_in_words(pared):
    client = pared.portal()
    refused = client.post("/states", data={"url": "app.example", "rules": "//a <->"})
    assert refused.status_code == 422 and "Line 1 of the rules" in refused.text
    assert client.post("/api/states", json={"url": "ftp://app.example"}).status_code == 422
    assert client.get("/api/search", params={"q": "a " * 900}).status_code == 422
