"""Who is asked before a download, and that going on works."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest

from pared.link.connection import FIRST_WINDOW
from pared.pipeline.remote_files import file_of
from pared.portal.download_question import is_large, when
from tests.downloads import FILE, NAVIGATION, PORTAL, REPORT, link, ranged
from tests.running import wait_for


@pytest.fixture(params=["server", "pair"])
def browser(request):
    return request.getfixturevalue(request.param).client(headers=NAVIGATION)


def test_a_download_behind_a_login_is_asked_about_and_goes_on(browser, origin):
    def guarded(asked):
        is_let_in = asked.headers["cookie"] == "session=1" and asked.headers["referer"] == "http://shop.test/"
        ranged(FILE, content_disposition='attachment; filename="<maps>.zip"')(
            asked
        ) if is_let_in else asked.reply("", status=403)

    url = origin.add(guarded) + "?a=1"
    question = browser.get(url, headers={"cookie": "session=1", "referer": "http://shop.test/"})
    assert question.status_code == 409 and "This is 12 MB" in question.text
    assert "&lt;maps&gt;.zip" in question.text and "900 GB of data left" in question.text
    assert not link(question, "Queue") and not link(question, "Read it as text")
    assert browser.get(link(question, "Download 12 MB"), headers={"cookie": "session=1"}).content == FILE
    assert not [each for each in origin.seen if "pared-action" in each.path]


def test_a_one_time_link_and_a_posts_answer_pass_unasked(browser, origin):
    uses = iter([True])
    once = origin.add(
        lambda asked: (
            ranged(FILE, cache_control="max-age=600")(asked)
            if next(uses, False)
            else asked.reply("Used", status=410)
        )
    )
    assert browser.get(once).content == FILE
    form = origin.add(ranged(FILE))
    assert browser.post(form, content=b"a=1").content == FILE and len(origin.asked(form)) == 1


@pytest.mark.parametrize(
    "headers",
    [
        {"accept": "*/*", "user-agent": "Debian APT-HTTP/1.3"},
        {"accept": "text/html, image/gif, */*; q=.2", "user-agent": "Java/21"},
        NAVIGATION | {"sec-fetch-dest": "empty"},
        NAVIGATION | {"sec-fetch-dest": "iframe"},
        NAVIGATION | {"range": "bytes=0-"},
    ],
)
def test_only_a_browsers_window_is_asked(server, origin, headers):
    url = origin.add(ranged(FILE))
    assert server.client(headers=headers).get(url).content == FILE and len(origin.asked(url)) == 1


def test_nobody_is_asked_without_a_plan_or_an_allowance(pared, origin):
    assert pared.client(headers=NAVIGATION).get(origin.add(ranged(FILE))).content == FILE


def test_in_a_pair_neither_the_question_nor_the_text_brings_the_file_across(pair, origin):
    browser, url = pair.client(headers=NAVIGATION), origin.add(ranged(REPORT, "application/pdf"))
    question, cost = pair.cost(lambda: browser.get(url))
    assert cost < 3 * FIRST_WINDOW
    text, cost = pair.cost(lambda: browser.get(link(question, "Read it as text")))
    assert "Tides on day 10." in text.text and cost < 3000
    assert "Tides on day 11." in browser.get(link(text, "Next")).text
    assert browser.get(link(text, "Get the file (2.01 MB)")).content == REPORT


def test_a_user_who_wants_no_pictures_is_offered_text_without_a_plan(pared, origin):
    url = origin.add(ranged(REPORT, "application/octet-stream"), path="/tides.PDF")
    assert pared.client(headers=NAVIGATION).get(url).content == REPORT
    browser = pared.client("level=reader", headers=NAVIGATION)
    text = browser.get(link(browser.get(url), "Read it as text"))
    assert "Tides on day 1." in text.text
    assert browser.get(link(text, "as a picture")).headers["content-type"] == "image/jpeg"


@pytest.mark.parametrize(
    ("route", "said"),
    [
        (
            lambda asked: asked.reply(b"%PDF-", "application/pdf", content_length=40_000_000),
            "larger than 32 MB",
        ),
        (lambda asked: asked.reply(REPORT, "application/pdf", content_encoding="gzip"), "failed"),
        (lambda asked: asked.reply("Gone", status=403), "error 403"),
        (lambda asked: asked.reply("<h1>Log in</h1>"), "log in"),
    ],
)
def test_a_pdf_that_cannot_be_read_is_not_sent_in_its_texts_place(browser, origin, route, said):
    answer = browser.get(origin.add(route) + "?pared-action=pdf-1")
    assert said in answer.text and len(answer.content) < 2000


def test_the_gateway_shows_a_pdf_as_text_and_leads_to_the_file(pared, origin):
    portal, url = pared.portal(follow_redirects=True), origin.add(REPORT, "application/pdf")
    for start in ("/go", "/later/pdf"):
        text = portal.get(start, params={"url": url})
        assert "Tides on day 1." in text.text and text.headers["content-security-policy"].startswith(
            "sandbox"
        )
    assert "Tides on day 11." in portal.get(link(text, "Next")).text
    assert portal.get(link(text, "Get the file")).content == REPORT
    assert pared.client().get(f"{PORTAL}/later/pdf?url=no address").status_code == 422


def test_large_depends_on_what_is_left():
    assert is_large(10_000_000, 10**12) and not is_large(9_000_000, 10**12) and not is_large(10**12, None)
    assert is_large(3_000_000, 20_000_000) and not is_large(900_000, 0)


def test_the_wait_is_put_in_words():
    assert when(datetime(2030, 1, 2, 2), datetime(2030, 1, 1, 21, 10)).endswith("at 02:00, in 5 h.")
    assert when(datetime(2030, 1, 2, 2), datetime(2030, 1, 2, 1, 59, 50)).endswith("at 02:00, in 1 min.")


@pytest.mark.parametrize(
    ("header", "name"),
    [
        ("", "a b.zip"),
        ("attachment; FILENAME=x.zip", "x.zip"),
        ("attachment; filename*=UTF-8''caf%C3%A9.zip; filename=cafe.zip", "café.zip"),
        ('attachment; filename="café.zip"', "café.zip"),
        ('attachment; filename="../../x\u202e.zip"', "x.zip"),
        ("attachment; filename*=unknown''x.zip", "x.zip"),
    ],
)
def test_a_files_name(header, name):
    assert file_of("http://site.test/files/a%20b.zip?x=1", {"content-disposition": header}).name == name


def test_a_link_whose_uses_may_be_counted_is_used_once(server, origin):
    url = origin.add(ranged(FILE)) + "?order=7&key=a1"
    assert server.client(headers=NAVIGATION).get(url).content == FILE and len(origin.asked(url)) == 1


def test_the_gateway_asks_too(server, origin):
    portal = server.portal(follow_redirects=True, headers=NAVIGATION)
    question = portal.get("/go", params={"url": origin.add(ranged(FILE))})
    assert question.status_code == 409 and portal.get(link(question, "Download 12 MB")).content == FILE


def test_a_file_is_asked_about_until_it_is_whole_in_a_cache_before_the_link(pair, origin):
    browser, url = pair.client(headers=NAVIGATION), origin.add(ranged(FILE, cache_control="max-age=600"))
    for _ in range(2):
        question, cost = pair.cost(lambda: browser.get(url))
        assert question.status_code == 409 and cost < 3 * FIRST_WINDOW
    assert browser.get(link(question, "Download")).content == FILE
    again, cost = pair.cost(lambda: browser.get(url))
    assert again.content == FILE and cost < 3 * FIRST_WINDOW


def test_a_second_tap_does_not_get_past_the_question_by_way_of_the_cache(pair, origin):
    def slow(asked):
        if asked.headers["range"] == "bytes=0-0":
            released.wait(30)
        ranged(FILE, cache_control="max-age=600")(asked)

    released, url = threading.Event(), origin.add(slow)
    with ThreadPoolExecutor() as pool:
        taps = []
        for seen in (2, 3):
            taps.append(pool.submit(pair.client(headers=NAVIGATION).get, url))
            wait_for(lambda seen=seen: len(origin.asked(url)) >= seen)
        released.set()
        assert [tap.result().status_code for tap in taps] == [409, 409]
