from datetime import datetime, time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from monitor.hours import Hours


@pytest.mark.parametrize(
    "typed",
    [
        "23:00-06:00",
        " 23-6 ",
        "11pm to 6am",
        "From 11 P.M. until 6 a.m.",
        "23h00 \u2013 6h",
        "2300-0600",
        "23.00-6.00;",
    ],
)
def test_hours_as_people_type_them(typed):
    assert str(Hours.parse(typed)) == "23:00-06:00"


def test_several_spans_and_the_words_for_twelve():
    assert str(Hours.parse("noon-1pm and midnight-6am, 22-24")) == "00:00-06:00, 12:00-13:00, 22:00-00:00"


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("night", "not a span"),
        ("2-25", "not a time"),
        ("2:60-3", "not a time"),
        ("13pm-2am", "not a time"),
        ("3-3", "the same time"),
        ("2-6pm", "ambiguous"),
    ],
)
def test_bad_hours_name_their_cause(typed, cause):
    with pytest.raises(ValueError, match=cause):
        Hours.parse(typed)


def test_a_span_past_midnight_holds_its_start_and_not_its_end():
    hours = Hours.parse("23:00-06:00")
    inside = [hour for hour in range(24) if datetime(2030, 1, 1, hour) in hours]
    assert inside == [0, 1, 2, 3, 4, 5, 23]
    assert hours.next_start(datetime(2030, 1, 1, 23, 30)) == datetime(2030, 1, 2, 23)
    assert Hours().next_start(datetime(2030, 1, 1)) is None


@given(st.lists(st.tuples(st.integers(0, 23), st.integers(0, 59)), min_size=2, max_size=2, unique=True))
def test_hours_read_back_as_they_are_written(ends):
    hours = Hours(((time(*ends[0]), time(*ends[1])),))
    assert Hours.parse(str(hours)) == hours
    assert hours.next_start(datetime(2030, 1, 1, 12)) in hours
