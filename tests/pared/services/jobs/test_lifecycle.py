"""A user's whole way with a crawl, on a phone, against an HTTPS site, with the queue on Redis."""

import csv
import threading

from tests.applications.bookshop import Bookshop
from tests.running import Pared, wait_for
from tests.servers import Redis


def test_a_crawl_is_stopped_resumed_mended_repeated_and_corrected(tmp_path, tls_origin, origin_ca, chromium):
    shop, go = Bookshop(34).on(tls_origin), threading.Event()
    for book in shop.books:
        book["category"] = "Fiction"
    shop.fault = lambda _path, query: query.get("page") == "3" and go.wait() and None

    def press(name, role="button"):
        with page.expect_navigation():
            page.get_by_role(role, name=name).first.click()

    def see(words):
        def is_shown():
            return words in page.request.get(f"{proxy.url}{path}", headers={"cookie": cookie}).text()

        path = page.url.removeprefix("http://pared.internal")
        cookie = "; ".join(f"{each['name']}={each['value']}" for each in page.context.cookies())
        wait_for(is_shown, 60)
        page.goto(f"http://pared.internal{path}")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360

    with Redis() as redis:
        flags = (
            "--job-delay",
            "0",
            "--redis-url",
            redis.url,
            "--origin-ca",
            origin_ca.file,
            "--allow-destination",
            "::1",
        )
        with Pared(tmp_path, *flags) as proxy, proxy.phone(chromium, java_script_enabled=False) as phone:
            page = phone.new_page()
            page.set_default_timeout(120_000)
            page.goto(f"http://pared.internal/crawl?url={shop.url}")
            page.get_by_text("More choices").click()
            page.get_by_label("Fields to hold").fill("Category=Fictoin")
            press("Start")
            assert "Did you mean “Fiction”?" in page.inner_text("[role=alert]")
            page.get_by_label("Fields to hold").fill("Category=Fiction")
            press("Start")
            see("20 results")
            press("Stop")
            job, state = page.url, phone.storage_state()
        go.set()
        shop.fault = lambda _path, query: "403" if query.get("page") == "4" or "format" in query else None
        shop.asked.clear()
        with (
            Pared(tmp_path, *flags) as proxy,
            proxy.phone(chromium, java_script_enabled=False, storage_state=state) as phone,
        ):
            page = phone.new_page()
            page.set_default_timeout(120_000)
            page.goto(job)
            press("Resume")
            see("Incomplete.")
            assert shop.asked[0][1]["page"] == "3" and "Category: Fiction" in page.inner_text("main")
            shop.fault = None
            press("Fetch what is missing")
            see("Done.")

            shop.books[0]["price"] = "£1.00"
            shop.books[5:6] = [shop.book(99) | {"category": "Fiction"}]
            press("Run again")
            see("1 new, 1 changed, 1 gone")
            press("Add each record's own page")
            see("own pages gave ISBN")
            with page.expect_download() as download:
                page.get_by_role("link", name="CSV").last.click()
            rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
            assert [(row["title"], row["price"], row["ISBN"]) for row in rows] == [
                (book["title"], book["price"], book["isbn"]) for book in shop.books
            ]

            press("Correct the columns")
            page.get_by_label("Edit value").first.click()
            page.locator("details[open]").get_by_label("Name").fill("format")
            with page.expect_navigation():
                page.keyboard.press("Enter")
            press("Done", "link")
            press("Save, and crawl with it")
            page.get_by_label("Add the fields").uncheck()
            press("Start")
            see("Done.")
            assert (
                "34 results" in page.inner_text("main") and "format" in page.locator("th").all_inner_texts()
            )
