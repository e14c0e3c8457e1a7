"""Follows the portal's links from a filled account, and checks one page of each kind on a narrow phone."""

import re
from collections import deque
from urllib.parse import urlsplit

import pytest
import turbohtml

from pared_i18n.languages import OWN_NAMES
from tests.applications import node_modules
from tests.applications.bookshop import Bookshop
from tests.pared.services.slides.test_routes import powerpoint
from tests.programs import need
from tests.running import PHONE, Pared, command, wait_for

NARROW = PHONE | {"viewport": {"width": 320, "height": 640}}
HANDHELD = (
    *("/", "/?device=android", "/?device=ios", "/?device=firefox", "/preferences", "/site?host=shop.test"),
    *("/usage", "/go", "/go?url=two+words", "/later", "/later/keep?url=shop.test", "/logout", "/maps"),
    *("/slides", "/slides/tides", "/slides/tides/1", "/slides/tides/1/1", "/notes", "/no-such-page"),
)
APPLICATION = """<!DOCTYPE html><title>Tides</title><h1>Tides</h1><p id=p>Low water.</p>
<button onclick="p.textContent='Spring tides come twice a month.'">More</button>"""
NOT_OURS = re.compile(r"^/(api/|go/|logout/now|login|later/items/|preferences/export)|\.\w+$|/copy\b")
FAULTS = """async () => (await axe.run({iframes: false, resultTypes: ["violations"]})).violations
    .filter((each) => /serious|critical/.test(each.impact))
    .map((each) => `${each.id}: ${each.nodes[0].html.slice(0, 100)}`)"""


@pytest.fixture(scope="module")
def portal(tmp_path_factory, origin):
    """A client that owns something of each kind. Its `starts` are pages to which no link leads."""
    need("chromium")  # For the crawl of an application's states.
    folder, shop = tmp_path_factory.mktemp("pages"), Bookshop(25).on(origin)
    command("slides", "add", powerpoint(folder / "tides.pptx"), "--data-dir", folder)
    with Pared(folder, "--data-plan", "20GB", "--cap", "100mbit", "--unbilled-hours", "02:00-02:01") as pared:
        client = pared.operator()
        client.follow_redirects, client.pared = True, pared
        client.get(client.link)
        client.patch("/api/preferences", json={"sites": {"shop.test": "off"}})
        pared.client(address="127.0.0.1").get(origin.add(APPLICATION))
        client.post("/api/crawl", json={"url": shop.url, "delay": 0}).raise_for_status()
        client.post("/api/states", json={"url": origin.add(APPLICATION)}).raise_for_status()
        client.post("/slides/tides/1/1", data={"note": "Ask about this"})
        client.post("/later/keep", data={"url": shop.list_url})
        lesson = client.post("/teach", data={"url": shop.list_url}).url.path
        client.post(f"{lesson}/suggest").raise_for_status()
        client.post(f"{lesson.rpartition('/')[0]}/save", data={"name": "books"}).raise_for_status()
        form = client.post("/teach", data={"url": shop.url}).url.path
        wait_for(
            lambda: all(job["state"] not in ("queued", "running") for job in client.get("/api/jobs").json()),
            120,
        )
        client.starts = ["/admin", "/search?q=spring", f"{form}/form/0", *HANDHELD]
        yield client


@pytest.fixture
def phone(chromium, portal):
    cookies = [
        {"name": name, "value": value, "url": portal.pared.url} for name, value in portal.cookies.items()
    ]

    def make(**options):
        context = chromium.new_context(**NARROW, base_url=portal.pared.url, **options)
        context.add_cookies(cookies)
        return context.new_page()

    return make


def kind_of(path):
    return re.sub(r"/([\w-]{16,}|\d+)(?=/|$)", "/N", urlsplit(path).path)


def each_kind_of_page(page, portal):
    """Shows each in turn."""
    waiting, seen = deque(portal.starts), set(map(kind_of, portal.starts))
    while waiting:
        path = waiting.popleft()
        assert page.goto(path).status < 500, path
        yield path
        for link in page.eval_on_selector_all(
            "a[href]", "links => links.map((a) => a.href.baseVal ?? a.href)"
        ):
            link = link.removeprefix(portal.pared.url).partition("#")[0]
            # A job's page differs with the job's kind.
            kind = link if re.fullmatch(r"/jobs/\w+", link) else kind_of(link)
            if link.startswith("/") and kind not in seen and not NOT_OURS.search(urlsplit(link).path):
                seen.add(kind)
                waiting.append(link)


def test_no_page_has_a_serious_fault_or_overflows_in_light_or_dark(portal, phone):
    axe = (node_modules("axe-core@4.14.1") / "axe-core/axe.min.js").read_text()
    page, faults = phone(), {}
    for path in each_kind_of_page(page, portal):
        page.evaluate(axe)
        width = page.evaluate("Math.max(innerWidth, document.documentElement.scrollWidth)")
        faults[path] = [f"{width} pixels wide"] * (width > 320)
        page.eval_on_selector_all("details", "all => all.forEach((each) => each.open = true)")
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            faults[path] += [f"{scheme}: {fault}" for fault in page.evaluate(FAULTS)]
    assert {path: found for path, found in faults.items() if found} == {}
    assert len(faults) > 40


@pytest.mark.parametrize("language", OWN_NAMES)
def test_handheld_pages_cross_the_link_in_one_round_trip(portal, language):
    headers = {"accept-language": language, "accept-encoding": "gzip"}
    sizes = {path: portal.get(path, headers=headers).num_bytes_downloaded for path in HANDHELD}
    assert max(sizes.values()) < 14_000, sizes


@pytest.mark.parametrize("language", ["ar", "ru"])
def test_translated_pages_fit_without_scripts(phone, language):
    page = phone(locale=language, java_script_enabled=False)
    for path in HANDHELD:
        page.goto(path)
        assert page.get_attribute("html", "lang") == language, path
        assert page.evaluate("Math.max(innerWidth, document.documentElement.scrollWidth)") == 320, path


@pytest.mark.parametrize(
    ("path", "typed"),
    [
        ("/crawl", {"url": "two words", "form": "first", "values": "zip"}),
        ("/states", {"url": "two words", "depth": "deep", "rules": "//a <->"}),
        ("/wrappers", {"url": "two words"}),
        ("/wrappers/wrapper/books/edit", {"text": "{books"}),
        ("/later", {"url": "two words"}),
    ],
)
def test_each_wrong_field_of_a_service_is_marked_and_keeps_its_text(portal, path, typed):
    form = turbohtml.parse(portal.get(path).text).select_one(f"form:has([name={next(iter(typed))}])")
    page = turbohtml.parse(portal.post(form.attr("action") or path, data=dict(form.form_data()) | typed).text)
    marked = {
        field.attr("name"): field.attr("value") or field.text for field in page.select("[aria-invalid]")
    }
    assert marked == typed
    assert not re.search("parse|Expecting|Errno|valid integer", page.select_one("main").text)


def test_a_file_that_cannot_be_merged_brings_the_form_back(portal):
    form = turbohtml.parse(portal.get("/dedup").text).select_one("form")
    typed = {name: value for name, value in form.form_data() if name != "file"} | {"ignore": "No."}
    page = turbohtml.parse(portal.post("/dedup", data=typed, files={"file": ("a.jsonl", b"{")}).text)
    assert "a.jsonl" in page.select_one("[role=alert]").text
    assert page.select_one("[name=ignore]").attr("value") == "No."
