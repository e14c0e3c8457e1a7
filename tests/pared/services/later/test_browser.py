"""A phone's way through the question, a PDF's text and a kept page."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.downloads import FILE, REPORT, ranged
from tests.running import wait_for
from tests.samples import PROSE, VIEWPORT, photo, saved

expect.set_options(timeout=30_000)


@pytest.fixture
def page(server, chromium):
    with server.phone(chromium, ignore_https_errors=True) as context:
        yield context.new_page()


@pytest.fixture(params=["origin", "tls_origin"])
def site(request):
    return request.getfixturevalue(request.param)


def test_going_on_and_back_and_what_is_never_asked(page, site):
    url = site.add(ranged(FILE, content_disposition="attachment; filename=maps.zip"))
    framed = f"document.body.innerHTML += '<iframe hidden src={url}></iframe>'"
    start = site.add(
        f'{VIEWPORT}<a href={url}>Maps</a> <a href={url} download>Save</a><p onclick="{framed}">Get'
    )
    page.goto(start)
    page.get_by_role("link", name="Maps").click()
    expect(page.get_by_role("heading")).to_have_text("This is 12 MB")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download 12 MB now").click()
    assert (
        download.value.suggested_filename == "maps.zip" and Path(download.value.path()).read_bytes() == FILE
    )
    page.go_back()
    expect(page).to_have_url(start)
    for name in ("Save", "Get"):
        with page.expect_download() as download:
            page.get_by_text(name).click()
        assert Path(download.value.path()).read_bytes() == FILE


def test_a_pdf_behind_a_folders_cookie_is_read_as_text(page, origin):
    def guarded(asked):
        ranged(REPORT, "application/pdf")(asked) if asked.headers["cookie"] else asked.reply("", status=403)

    url = origin.add(guarded, path="/members/tides.pdf")
    page.goto(origin.add(f"{VIEWPORT}<a href={url}>Tides</a>", set_cookie="session=1; Path=/members"))
    for name in ("Tides", "Read it as text", "Next"):
        page.get_by_role("link", name=name).first.click()
    expect(page.get_by_text("Tides on day 11.")).to_be_visible()
    page.go_back()
    page.go_back()
    expect(page.get_by_role("heading")).to_have_text("This is 2.01 MB")


def test_a_page_is_kept_from_its_foot_and_read_from_a_file_offline(page, tls_origin, tmp_path):
    picture = tls_origin.add(saved(photo()), "image/jpeg")
    markup = (
        f"{VIEWPORT}<title>Café herons</title><style>p{{color:green}}</style>{PROSE * 9}<img src={picture}>"
    )
    page.goto(tls_origin.add(markup))
    page.get_by_role("link", name="Original, or settings").click()
    page.get_by_role("button", name="Keep for later").click()
    wait_for(lambda: ">Café herons</a>" in page.request.get("http://pared.internal/later").text())
    page = page.context.new_page()  # The first tab may be refreshing itself.
    page.goto("http://pared.internal/later")
    with page.expect_download() as download:
        page.get_by_role("link", name="Save to this device").click()
    download.value.save_as(file := tmp_path / download.value.suggested_filename)
    page.get_by_role("link", name="Café herons").click()
    expect(page.get_by_text("Kept by pared on")).to_be_visible()
    assert page.evaluate("origin") == "null"
    page.context.set_offline(True)
    page.goto(file.as_uri())
    expect(page).to_have_title("Café herons")
    expect(page.locator("p").first).to_have_css("color", "rgb(0, 128, 0)")
    assert page.locator("img").evaluate("image => image.naturalWidth") > 100
