import pytest
from hypothesis import given
from hypothesis import strategies as st

from extractors.dom.page import parse_response
from pared.services.scraping.records.columns import columns_of
from pared.services.scraping.records.labelled_fields import labelled_fields
from pared.services.scraping.records.pieces import pieces_of

BOOKS = [
    {"title": "Glass River", "author": "Zoë Adler", "format": "Paperback", "year": "2024", "price": "£9.99"},
    {
        "title": "Dune: Messiah",
        "author": "Ben Okoro",
        "format": "Hardback",
        "year": "2019",
        "price": "£12.50",
    },
    {"title": "1984", "author": "Mina Park", "format": "Paperback", "year": "2021", "price": "£1,200.00"},
    {
        "title": "In Salt, and on Ice",
        "author": "Ivo Petrov",
        "format": "Audio",
        "year": "2024",
        "price": "£3.00",
    },
]


def aligned(cards):
    page = parse_response("".join(f"<article>{card}</article>" for card in cards), "http://shop.test/")
    return columns_of([pieces_of([each], page) for each in page.body.select("article")])


@pytest.mark.parametrize(
    ("card", "names"),
    [
        (
            "<h3><a href=/b>{title}</a></h3><p>by {author}<p class=meta>{format} · {year}</p>"
            "<span class=price>{price}</span> <a class=btn href=/add>Add to basket</a>",
            "title, author, value, year, price",
        ),
        (
            "<h2>{title}</h2><dl><dt>Written by<dd>{author}<dt>Binding<dd>{format}<dt>Year<dd>{year}"
            "<dt>Price<dd>{price}<dt>Delivery<dd>Free</dl>",
            "title, Written by, Binding, Year, Price",
        ),
        (
            "<b itemprop=name>{title}</b> <span itemprop=author><span itemprop=name>{author}</span></span>"
            "<i class='text-sm book-format'>{format}</i><small>{year}</small><div><b>{price}</b></div>",
            "name, author, format, year, price",
        ),
        (
            "<a href=/b>{title}</a><br>Author: {author}<br>{format}, {year} - {price}<button>Buy</button>",
            "title, Author, value, year, price",
        ),
        (
            "<a href=/b><h4>{title}</h4><div>{author}</div><div>{format} ({year})</div>"
            "<div>Only {price}</div></a>",
            "title, value, value 2, year, price",
        ),
    ],
)
def test_each_part_has_a_named_column_and_the_template_has_none(card, names):
    wanted = [dict(zip(names.split(", "), book.values(), strict=True)) for book in BOOKS]
    assert aligned(card.format(**book) for book in BOOKS) == wanted


def test_optional_parts_and_other_looks_shift_nothing():
    rows = aligned(
        [
            "<h3><a href=/1>Oak</a></h3><p class=price>$5</p><p class='instock stock'>In stock</p>",
            "<b class=flag>Sale</b><h3>Elm</h3><p class=price><del>$9</del> <ins>$7</ins>"
            "<p class='out stock'>Gone",
            "<h3><a href=/3>Fir <mark>tree</mark></a></h3><p class='instock stock'>In stock</p>",
            "<h3><a href=/4>Yew</a></h3><p class=price><i>$</i>6</p><p class='instock stock'>In stock</p>"
            "<a class=tag href=/tag/a>old</a> <a class=tag href=/tag/b>tall</a>",
        ]
    )
    assert [(row["title"], row.get("price"), row["stock"]) for row in rows] == [
        ("Oak", "$5", "In stock"),
        ("Elm", "$7", "Gone"),
        ("Fir tree", None, "In stock"),
        ("Yew", "$6", "In stock"),
    ]
    assert (rows[1]["flag"], rows[1]["old price"]) == ("Sale", "$9")


PARTS = ("<h3>", "<p>", "<b>", "</b>", "<a href=/a/b>", "<dt>", "<dd>", "<img src=x>", "by ", " on ", "Size:")
WORDS = ("red ", "£5 ", "3 May 2024", " · ", ", ", "(", "text", " - ", "12 pages ", "<br>")


@given(st.lists(st.lists(st.sampled_from(PARTS + WORDS), max_size=14).map("".join), max_size=6))
def test_any_markup_gives_cells_of_its_own_words(cards):
    for row, card in zip(aligned(cards), cards, strict=False):
        assert not row.keys() & {"text", "links", "source"}
        for cell in row.values():
            assert cell and ("<img" in card or set("".join(cell)) <= set(card) | {" "})


def test_the_labelled_fields_of_a_page():
    page = parse_response(
        "<nav>Language: English</nav><h1>Dune: Messiah</h1>"
        "<table><tr><th>ISBN<td>978-1<tr><td>Pages<td>320</table>"
        "<p><b>Tags:</b> <a href=/a>sand</a>, <a href=/b>spice</a><p>Weight: 1 kg<p>It is a book.",
        "http://shop.test/",
    )
    assert labelled_fields(page) == {
        "ISBN": "978-1",
        "Pages": "320",
        "Tags": ["sand", "spice"],
        "Weight": "1 kg",
    }
