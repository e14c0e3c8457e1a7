import pytest
from hypothesis import given
from hypothesis import strategies as st
from turbohtml import parse

from extractors.dom.actions import action_url, split_action
from extractors.views.pdf.paragraphs import Line, paragraphs
from extractors.views.pdf.parts import PdfPart
from extractors.views.pdf.view import show_pdf
from tests.downloads import REPORT, pdf_of
from tests.samples import opened

URL = "https://site.test/tides.pdf?year=2"
LONG = "The tide came in over the flats and the birds moved up the shore to the"


def shown(data, page=1):
    return parse(show_pdf(data, URL, PdfPart(page), "2 MB", webp=True)[0].decode())


def test_lines_become_headings_paragraphs_and_rows():
    lines = [
        (72, 760, 20, "Tides <b>"),
        (72, 700, 11, f"{LONG} sand-"),
        (72, 687, 11, f"banks. {LONG}"),
        (72, 674, 11, "café."),
        (72, 640, 11, "High"),
        (200, 640, 11, "4.1"),
        (72, 627, 11, "Low"),
        (200, 627, 11, "0.3"),
    ]
    tree = shown(pdf_of([lines, []]))
    assert tree.select_one("h2").text == "Tides <b>"
    prose, table = tree.select("p[dir]")
    assert prose.text == f"{LONG} sandbanks. {LONG} café." and not prose.select("br")
    assert list(table.stripped_strings) == ["High\u20034.1", "Low\u20030.3"]
    assert "no text" in tree.select("p")[-1].text


def test_columns_are_read_one_after_the_other():
    lines = [
        (x, 700 - 13 * row, 11, f"{side}{row} and so on")
        for x, side in ((72, "a"), (320, "b"))
        for row in range(3)
    ]
    words = " ".join(shown(pdf_of([lines])).select_one("body").stripped_strings).split()
    assert [word for word in words if word[0] in "ab" and word[1:].isdigit()] == [
        "a0",
        "a1",
        "a2",
        "b0",
        "b1",
        "b2",
    ]


def test_the_parts_hold_every_page_once():
    page, seen = 1, []
    while page:
        tree = shown(REPORT, page)
        seen += [each.text for each in tree.select("p[dir]")]
        onward = [split_action(a.attr("href")) for a in tree.select("nav a") if a.text == "Next"]
        assert all(url == URL for _, url in onward)
        page = onward and int(onward[0][0].removeprefix("pdf-"))
    assert seen == [f"Tides on day {day}." for day in range(1, 26)]


def test_a_page_can_be_seen_as_a_picture():
    data, media_type = show_pdf(REPORT, URL, PdfPart(3, is_picture=True), "2 MB", webp=False)
    picture = opened(data).convert("L")
    assert (media_type, picture.width) == ("image/jpeg", 1000) and picture.getextrema()[0] < 100


@pytest.mark.parametrize(
    ("data", "page", "said"),
    [(b"<h1>Log in</h1>", 1, "log in"), (b"%PDF-1.4 x", 1, "damaged"), (REPORT, 26, "is page 25")],
    ids=["html", "damaged", "past the end"],
)
def test_what_cannot_be_shown_is_explained_and_leads_to_the_file(data, page, said):
    tree = shown(data, page)
    assert said in tree.text and tree.select_one("a").attr("href") == f"{URL}&pared-action=download"


_PLACES = st.floats(0, 800)


@given(
    st.lists(
        st.builds(
            Line, st.text("ab ", min_size=1).filter(str.strip), _PLACES, _PLACES, _PLACES, st.floats(1, 40)
        )
    )
)
def test_paragraphs_keep_every_letter_in_order(lines):
    letters = "".join(each.text for each in paragraphs(lines))
    assert "".join(letters.split()) == "".join("".join(line.text for line in lines).split())


@given(st.text("a/?&=%", max_size=12))
def test_an_action_leaves_the_address_as_it_was(rest):
    url = f"https://site.test/{rest}"
    assert split_action(action_url(action_url(url, "wait"), "pdf-2")) == ("pdf-2", url)


def test_a_power_is_not_read_as_more_digits():
    lines = [(72, 700, 12, "About 10"), (121, 704, 8, "21"), (134, 700, 12, "stars shine.")]
    assert shown(pdf_of([lines])).select_one("p[dir]").text == "About 10²¹ stars shine."
