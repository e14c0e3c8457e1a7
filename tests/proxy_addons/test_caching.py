import gzip
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

from tests.running import PICTURE, cache_files, command, wait_for
from tests.samples import photo, saved

PAGE = f"<p>{'Some words. ' * 200}<img src=a.png alt=Boat>"


def test_a_fresh_response_is_fetched_once_and_rewritten_for_each_user(pared, origin):
    url = origin.add(PAGE, cache_control="max-age=600")
    assert "<img" in pared.client().get(url).text
    second = pared.client("level=no-images").get(url)
    assert "<img" not in second.text and "Some words" in second.text
    assert len(origin.asked(url)) == 1


def test_a_stale_response_is_revalidated(pared, origin):
    def answer(asked):
        known = asked.headers["if-none-match"] == '"v1"'
        asked.reply(b"" if known else PAGE, "text/html", 304 if known else 200, etag='"v1"')

    url = origin.add(answer)
    first, second = (pared.client().get(url) for _ in range(2))
    assert (second.status_code, second.text) == (200, first.text)
    assert [seen.headers["if-none-match"] for seen in origin.asked(url)] == [None, '"v1"']


def numbered(origin, content_type="text/html", **headers):
    """An address whose every answer is another."""
    numbers = count()
    return origin.add(lambda asked: asked.reply(f"{PAGE} visitor {next(numbers)}", content_type, **headers))


@pytest.mark.parametrize(
    ("asking", "headers"),
    [
        ({"cookie": "id=1"}, {"cache_control": "max-age=600"}),
        ({"authorization": "Bearer 1"}, {"cache_control": "max-age=600, must-revalidate"}),
        ({"x-api-key": "1"}, {}),
        ({"x-forwarded-host": "elsewhere.test"}, {}),
        ({}, {"set_cookie": "id=1"}),
        ({}, {"cache_control": "private, max-age=600"}),
        ({"accept-language": "nl"}, {"vary": "Accept-Language"}),
        ({"cookie": "id=1"}, {"vary": "Cookie"}),
    ],
)
def test_no_user_gets_what_was_fetched_for_another(pared, origin, asking, headers):
    url = numbered(origin, **{"cache_control": "public, max-age=600"} | headers)
    assert "visitor 0" in pared.client().get(url, headers=asking).text
    assert "visitor 1" in pared.client().get(url).text


@pytest.mark.parametrize("marking", ["public, max-age=600", "s-maxage=600"])
def test_what_was_fetched_with_cookies_is_shared_if_its_origin_says_so(pared, origin, marking):
    url = numbered(origin, cache_control=marking)
    for cookies in ({"cookie": "id=1"}, {"cookie": "id=2"}, {}):
        assert "visitor 0" in pared.client().get(url, headers=cookies).text


def test_what_was_fetched_with_cookies_is_kept_for_that_browser_until_the_user_erases_it(pared, origin):
    client, url = pared.client(), numbered(origin, cache_control="max-age=600")
    earlier = cache_files(pared.data_dir).keys()
    ann, bob = ({"cookie": f"lang=en; session={name * 10}"} for name in ("ann", "bob"))
    assert [client.get(url, headers=each).text.count("visitor 0") for each in (ann, ann, bob)] == [1, 1, 0]
    assert "visitor 0" not in pared.client().get(url, headers=ann).text
    assert "visitor 0" in client.get(url, headers=ann).text
    written = wait_for(lambda: [data for f, data in cache_files(pared.data_dir).items() if f not in earlier])
    assert not any(b"visitor" in each for each in written)
    token = client.get("http://pared.internal/api/token").json()["token"]
    client.delete("http://pared.internal/api/me", headers={"pared-token": token}).raise_for_status()
    assert "visitor 3" in client.get(url, headers=ann).text


def test_a_logged_in_visitor_does_not_get_the_page_of_one_who_is_not(pared, origin):
    url = numbered(origin, cache_control="max-age=600")
    pared.client().get(url)
    assert "visitor 1" in pared.client().get(url, headers={"cookie": "id=1"}).text


def test_a_stored_cookie_is_never_given_again(pared, origin):
    url = numbered(origin, "image/x-icon", cache_control="public, max-age=600", set_cookie="id=1")
    first, second = (pared.client().get(url) for _ in range(2))
    assert first.content == second.content
    assert (first.headers["set-cookie"], second.headers.get("set-cookie")) == ("id=1", None)


def validated(origin, body, content_type, **headers):
    def answer(asked):
        known = asked.headers["if-none-match"] or asked.headers["if-modified-since"]
        is_same = known and known in (headers.get("etag"), headers.get("last_modified"))
        asked.reply(b"" if is_same else body, content_type, 304 if is_same else 200, **headers)

    return origin.add(answer)


@pytest.mark.parametrize(
    "validator", [{"etag": '"a.1"'}, {"etag": 'W/"a"'}, {"last_modified": "Sun, 06 Nov 1994 08:49:37 GMT"}]
)
def test_the_revalidation_of_a_recoded_picture_reaches_the_origin_though_nothing_is_stored(
    pared, origin, validator
):
    url = validated(origin, saved(photo()), "image/jpeg", cache_control="max-age=600", **validator)
    asking = PICTURE | {"cookie": "id=1"}
    first = pared.client().get(url, headers=asking).headers
    assert first["content-type"] != "image/jpeg" and first["cache-control"].startswith("private, max-age=")
    again = pared.client().get(url, headers=asking | {"if-none-match": first["etag"]})
    assert (again.status_code, again.headers["etag"]) == (304, first["etag"])
    assert again.headers["cache-control"].startswith("private, max-age=")
    seen = origin.asked(url)[1].headers
    assert [seen["if-none-match"] or seen["if-modified-since"]] == list(validator.values())
    grey = pared.client("grey").get(url, headers=asking | {"if-none-match": first["etag"]})
    assert grey.status_code == 200 and grey.headers["etag"] != first["etag"]


def test_a_page_that_the_browser_could_have_kept_costs_its_origin_nothing(pared, origin):
    url = origin.add(PAGE, cache_control="private, max-age=600", set_cookie="id=1")
    client = pared.client("level=no-images")
    tag = client.get(url).headers["etag"]
    assert client.get(url, headers={"if-none-match": tag}).status_code == 304
    assert len(origin.asked(url)) == 1
    client.get(url, headers={"if-none-match": tag, "cache-control": "max-age=0"})
    assert len(origin.asked(url)) == 2


def test_a_page_that_varies_on_cookies_is_revalidated_by_its_tag_when_they_change(pared, origin):
    url = validated(origin, PAGE, "text/html", cache_control="public, max-age=600", vary="Cookie", etag='"a"')
    client = pared.client("level=no-images")
    tag = client.get(url).headers["etag"]
    assert client.get(url, headers={"if-none-match": tag, "cookie": "id=1"}).status_code == 304
    assert [seen.headers["if-none-match"] for seen in origin.asked(url)] == [None, '"a"']


def test_a_stale_response_is_given_while_it_is_revalidated_if_its_origin_says_so(pared, origin):
    client, url = (
        pared.client(),
        numbered(origin, cache_control="max-age=1, stale-while-revalidate=600", age=5),
    )
    assert "visitor 0" in client.get(url).text and "visitor 0" in client.get(url).text
    wait_for(lambda: "visitor 0" not in client.get(url).text)


def test_a_write_invalidates_the_address_that_it_names(pared, origin):
    client, url = pared.client(), numbered(origin, cache_control="max-age=600")
    client.get(url)
    client.post(origin.add("", "text/plain", 303, location=url))
    assert "visitor 1" in client.get(url).text


def test_a_post_or_a_reload_reaches_the_origin(pared, origin):
    client, url = pared.client(), origin.add(PAGE, cache_control="max-age=600")
    client.get(url)
    client.get(url, headers={"cache-control": "max-age=0"})
    client.post(url)
    client.get(url)
    assert [seen.method for seen in origin.asked(url)] == ["GET", "GET", "POST", "GET"]


def test_a_change_of_level_earns_no_304(pared, origin):
    def answer(asked):
        known = asked.headers["if-none-match"] or asked.headers["if-modified-since"]
        asked.reply(b"" if known else PAGE, "text/html", 304 if known else 200, etag='"v1"')

    client, url = pared.client("level=no-images"), origin.add(answer)
    first = client.get(url, headers={"cookie": "a=1"})
    assert first.headers["cache-control"] == "private, no-cache" and first.headers["etag"].startswith("W/")
    again = {"cookie": "a=1", "if-none-match": first.headers["etag"]}
    assert client.get(url, headers=again).status_code == 304
    for level in ("off", "lean"):
        assert "<img" in client.get(url, headers=again | {"sec-pared-prefs": f"level={level}"}).text


def test_users_who_ask_at_once_each_get_the_page(pared, origin):
    together = threading.Barrier(6)
    url = origin.add(PAGE + "at once", cache_control="max-age=600")

    def load(client):
        together.wait()
        return client.get(url).text

    with ThreadPoolExecutor(6) as pool:
        (text,) = set(pool.map(load, [pared.client("level=no-images") for _ in range(6)]))
    assert "at once" in text and "<img" not in text


def test_a_login_for_the_proxy_does_not_make_a_response_private(pared, origin):
    added = command("user", "add", "cached", "--data-dir", pared.data_dir, input="a long password\n")
    assert added.returncode == 0, added.stderr
    url = origin.add(PAGE, cache_control="max-age=600")
    for _ in range(2):
        assert "Some words" in pared.client(login=("cached", "a long password")).get(url).text
    assert len(origin.asked(url)) == 1


def test_a_sheet_that_the_browser_fetched_with_cookies_is_not_fetched_again_to_be_inlined(pared, origin):
    css = gzip.compress(b"p{color:#123456}")
    sheet = origin.add(css, "text/css", cache_control="max-age=600", content_encoding="gzip")
    client, cookie = pared.client("level=no-scripts"), {"cookie": "session=1234567890"}
    client.get(sheet, headers=cookie | {"accept": "text/css"})
    page = client.get(origin.add(f"<link rel=stylesheet href={sheet}>{PAGE}"), headers=cookie)
    assert "#123456" in page.text and len(origin.asked(sheet)) == 1
