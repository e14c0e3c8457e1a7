import pytest
from hypothesis import given
from hypothesis import strategies as st

from pared.http.ranges import asked_span, content_range, range_header, sent_span


@pytest.mark.parametrize(
    ("header", "span"),
    [
        ("bytes=2-4", range(2, 5)),
        ("Bytes=2-", range(2, 10)),
        ("bytes=-3", range(7, 10)),
        ("bytes=-30", range(10)),
        ("bytes=5-99", range(5, 10)),
        ("bytes=10-", range(0)),
        ("bytes=4-2", None),
        ("bytes=0-1,3-4", None),
        ("lines=1-2", None),
    ],
)
def test_what_a_range_asks_of_ten_bytes(header, span):
    assert asked_span(header, 10) == span


@given(st.integers(0, 2**40), st.integers(1, 2**40), st.integers(0, 9))
def test_a_span_reads_back(start, size, more):
    span, length = range(start, start + size), start + size + more
    assert asked_span(range_header(span), length) == span
    assert sent_span(content_range(span, length)) == (span, length)
