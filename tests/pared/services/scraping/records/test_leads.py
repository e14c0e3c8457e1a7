"""A record that a theme sets apart above its list is found, and a promotion in the same place is not."""

import pytest

from extractors.dom.page import parse_response
from pared.services.scraping.records import find_records
from pared.services.scraping.records.columns import columns_of
from pared.services.scraping.records.pieces import pieces_of
from tests.running import command


def about(number):
    return (
        f"<footer class=info><time class=date>2024-05-{number % 28 + 1:02}</time>"
        f"<address class=author><a href=/by/{number % 3}>Writer {'ABC'[number % 3]}</a></address></footer>"
        f"<p>{f'Words on subject {number}, and more of them. ' * 5}</p>"
    )


def lead(number, box="aside id=featured", label=""):
    title = f"<h1 class=big><a href=/post/{number}>Story {number}</a></h1>"
    return f"<{box}>{label}<article>{title}{about(number)}</article></{box.split()[0]}>"


def blog(above, numbers=range(2, 9)):
    items = "\n".join(
        f"<li><article><h1><a href=/post/{n}>Story {n}</a></h1><div class=text>{about(n)}</div></article>"
        for n in numbers
    )
    return f"<!doctype html><body>{above}<section><h2>More</h2><ol>{items}</ol></section>"


def stories(markup):
    return [int(each.text.split()[1]) for each in find_records(parse_response(markup)).records]


@pytest.mark.parametrize("box", ["aside id=featured", "div class=hero", "section"])
@pytest.mark.parametrize("count", ["", "<p>8 results</p>"])
def test_a_lead_is_the_first_record(box, count):
    assert stories(blog(count + lead(1, box))) == [*range(1, 9)]


def test_a_lead_fills_the_columns_of_the_others():
    page = parse_response(blog(lead(1)), "http://a.test/")
    first, second, *_ = columns_of([pieces_of(item, page) for item in find_records(page).items])
    assert first.keys() == second.keys() and first["title"] == "Story 1"


@pytest.mark.parametrize(
    "above",
    [
        lead(1, "div class=sidebar"),
        lead(1, "div class=recommended-box"),
        lead(1, label="<b>Sponsored</b>"),
        lead(3),
        "<p>7 results</p>" + lead(1),
        "".join(lead(number) for number in range(10, 14)),
        "<article><h1><a href=/about>Story 0 of this site</a></h1></article>",
    ],
    ids=["margin", "recommended", "advert", "repeat", "not counted", "own list", "unlike"],
)
def test_what_only_stands_above_the_list_is_no_record(above):
    assert stories(blog(above)) == [*range(2, 9)]


def test_the_lead_of_a_page_that_is_read_in_parts_counts_once(tmp_path):
    (page := tmp_path / "long.html").write_text(blog(lead(1), range(2, 6001)))
    done = command("dedup", page)
    assert done.stdout.count("Story 1 ") == 1 and done.stderr == "6,000 records, 6,000 kept\n"
