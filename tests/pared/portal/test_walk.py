"""A new user's whole way, in a Chromium that follows the proxy script and really trusts the certificate."""

import subprocess
from contextlib import contextmanager

import pytest
from playwright.sync_api import Error, expect

from tests.browsers import launch_options
from tests.origin import Origin, certificate_for
from tests.parent import Parent
from tests.programs import need
from tests.running import PHONE, Pared

ARTICLE = (
    "<!doctype html><meta name=viewport content='width=device-width'><title>Herons</title><h1>Herons</h1>"
    + "".join(f"<p>The heron stood in the shallows on day {day}, and waited.</p>\n" for day in range(300))
    + "<img src=/heron.png alt=Heron width=300 height=200>"
)
NO_LOOKUPS = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


def trust(home, certificate):
    store = home / ".pki/nssdb"
    store.mkdir(parents=True, exist_ok=True)
    if not (store / "cert9.db").exists():
        subprocess.run([need("certutil"), "-d", f"sql:{store}", "-N", "--empty-password"], check=True)
    add = ["-A", "-t", "C,,", "-n", certificate.name, "-i", certificate]
    subprocess.run([need("certutil"), "-d", f"sql:{store}", *add], check=True)


def check(page, host):
    """What the live check that `host` answers says."""
    (frame,) = [frame for frame in page.frames if frame.url.endswith(f"//{host}/probe")]
    return frame.inner_text("p")


def test_a_new_user_gets_from_the_portal_to_shrunk_pages(chromium, origin_ca, tmp_path):
    @contextmanager
    def phone(*flags):
        browser = chromium.browser_type.launch(**launch_options(NO_LOOKUPS, *flags, home=tmp_path))
        yield browser.new_context(**PHONE, java_script_enabled=False).new_page()
        browser.close()

    trust(tmp_path, origin_ca.file)
    with (
        Origin(certificate_for(origin_ca, "news.test", tmp_path / "news.pem")) as news,
        Parent(news) as parent,
        Pared(tmp_path / "data", "--parent-proxy", parent.url, "--origin-ca", origin_ca.file) as pared,
    ):
        news.add(ARTICLE, path="/herons")
        article = "https://news.test/herons"
        with phone() as page:
            page.goto(pared.url)
            expect(page.get_by_text("The proxy is not in use yet.")).to_be_visible()
            script = "--proxy-pac-url=" + page.locator("code", has_text="proxy.pac").inner_text()

        with phone(script) as page:
            page.goto(pared.url)
            assert check(page, "pared.internal") == "You are using the proxy."
            page.get_by_role("button", name="Let pared read my HTTPS").click()
            expect(page.get_by_text("The certificate is not trusted yet.")).to_be_visible()
            with page.expect_download() as download:
                page.get_by_role("link", name="Download the certificate").click()
            download.value.save_as(certificate := tmp_path / download.value.suggested_filename)
            tunnelled = page.goto(article)
            assert tunnelled.ok and "via" not in tunnelled.headers

        trust(tmp_path, certificate)
        with phone(script) as page:
            page.goto("http://pared.internal/")
            assert check(page, "probe.pared.internal") == "HTTPS is on."
            shrunk = page.goto(article)
            assert shrunk.headers["pared-applied"] == "level=lean"
            assert int(shrunk.headers["content-length"]) < len(ARTICLE) / 5

            page.goto("http://pared.internal/preferences")
            page.get_by_label("Level", exact=False).first.select_option("no-images")
            page.get_by_role("button", name="Save").first.click()
            expect(page.get_by_role("status")).to_contain_text("Saved")
            page.goto(article)
            expect(page.get_by_role("link", name="[image: Heron")).to_be_visible()

            page.get_by_role("link", name="Original, or settings").click()
            page.get_by_label("Level for this site").select_option("off")
            page.get_by_role("button", name="Save and go back").click()
            expect(page).to_have_url(article)
            expect(page.get_by_role("img", name="Heron")).to_be_attached()
            page.goto("http://pared.internal/preferences")
            expect(page.get_by_role("button", name="Remove news.test")).to_be_visible()

        # A browser that has lost the certificate is refused once, and is tunnelled from then on.
        subprocess.run(
            [need("certutil"), "-d", f"sql:{tmp_path}/.pki/nssdb", "-D", "-n", "pared.crt"], check=True
        )
        with phone(script) as page:
            with pytest.raises(Error, match="ERR_CERT_AUTHORITY_INVALID"):
                page.goto(article)
            assert "via" not in page.context.new_page().goto(article).headers
