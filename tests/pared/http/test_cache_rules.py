from email.utils import formatdate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pared.http.cache_rules import (
    Audience,
    age,
    audience,
    is_fresh,
    lifetime,
    may_store,
    outage_seconds,
    parse_date,
)

NOW = 1_800_000_000


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"cache-control": 'Max-Age="60"'}, 60),
        ({"cache-control": "max-age=60, s-maxage=5"}, 5),
        ({"cache-control": "max-age=60, no-cache"}, 0),
        ({"cache-control": "max-age=-1"}, 0),
        ({"expires": formatdate(NOW + 30, usegmt=True)}, 30),
        ({"last-modified": formatdate(NOW - 1000, usegmt=True)}, 100),
        ({"last-modified": formatdate(NOW - 1000, usegmt=True), "content-type": "text/html"}, 0),
    ],
)
def test_lifetime(headers, seconds):
    assert lifetime(headers, NOW) == seconds


def test_age_elsewhere_counts():
    response = {"cache-control": "max-age=60", "age": "50"}
    assert is_fresh({}, response, NOW, NOW + 9) and not is_fresh({}, response, NOW, NOW + 11)


NAMES = st.sampled_from(["cache-control", "expires", "date", "age", "last-modified", "vary", "etag"])
WORDS = st.text() | st.from_regex(
    r"(max-age|s-maxage)=\d{1,30}|\d{1,2} Jan \d{1,9} \d\d:\d\d [+-]\d{1,9}", fullmatch=True
)


@given(st.dictionaries(NAMES, WORDS), st.dictionaries(NAMES, WORDS))
def test_whatever_the_headers_say_nothing_with_a_cookie_is_shared_unless_marked(asked, response):
    assert is_fresh(asked, response, NOW, NOW + 1) in (True, False)
    is_marked = any(word in response.get("cache-control", "").lower() for word in ("public", "s-maxage"))
    assert is_marked or audience(asked | {"cookie": "a"}, response) is not Audience.EVERYONE


def test_what_was_received_in_the_future_is_stale_and_has_no_negative_age():
    response = {"cache-control": "max-age=60"}
    assert age(response, NOW, NOW - 3600) == 0
    assert not is_fresh({}, response, NOW, NOW - 3600)


@pytest.mark.parametrize(
    "text", ["Sun, 06 Nov 1994 08:49:37 GMT", "SUNDAY, 06-nov-94 08:49:37 gmt", "Sun Nov  6 08:49:37 1994"]
)
def test_the_three_formats_of_a_date_in_any_case(text):
    assert parse_date(text) == 784111777


@pytest.mark.parametrize(
    "text",
    [
        "0",
        "Thu, 18 Aug 2050 02:01:18 UTC",
        "Thu, 18 Aug 50 02:01:18 GMT",
        "Thu 18 Aug 2050 02:01:18 GMT",
        "Thu, 18-Aug-2050 02:01:18 GMT",
        "Thu, 18  Aug 2050 02:01:18 GMT",
        "Thu, 18 Aug 2050 2:01:18 GMT",
        "Thu, 31 Feb 2050 02:01:18 GMT",
        "Thu, 18 Aug 2050 02:01:18 GMT, Thu, 18 Aug 2050 02:01:19 GMT",
    ],
)
def test_a_malformed_expires_has_passed(text):
    assert lifetime({"expires": text, "last-modified": formatdate(0, usegmt=True)}, NOW) == 0


@given(st.integers(0, 2**33))
def test_a_date_reads_back(moment):
    assert parse_date(formatdate(moment, usegmt=True)) == moment


@pytest.mark.parametrize(
    ("stated", "seconds"), [("7200, 0", 7200), ("0, 7200", 0), ("abc", 0), ("-5", 0), ("9" * 30, 2**31)]
)
def test_the_first_age_counts_and_an_invalid_one_is_ignored(stated, seconds):
    assert age({"age": stated}, NOW, NOW) == seconds


@pytest.mark.parametrize(
    ("status", "said", "is_stored"),
    [
        (200, "", True),
        (302, "", False),
        (302, "max-age=60", True),
        (429, "max-age=60", False),
        (200, "no-store", False),
        (200, "max-age=60, no-store, must-understand", True),
        (599, "max-age=60, no-store, must-understand", False),
    ],
)
def test_what_may_be_stored(status, said, is_stored):
    assert may_store(status, {}, {"cache-control": said}) == is_stored


@pytest.mark.parametrize("said", ["no-cache", "must-revalidate", "proxy-revalidate", "s-maxage=5"])
def test_an_origin_can_forbid_stale_copies(said):
    assert outage_seconds({"cache-control": f"stale-if-error=60, {said}"}) == 0
    assert outage_seconds({"cache-control": "stale-if-error=60"}) == 60
