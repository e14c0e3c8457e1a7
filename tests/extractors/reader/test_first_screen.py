"""A reader page opens with its content, and all that it leaves out is behind "Rest of the page"."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from extractors.filters.ads.blocker import compile_rules
from tests.extractors.reader.pages import PROSE, STORY, article, reader, site, targets, text, words
from tests.samples import rewritten

FRONT = "https://coast.example/"
HEADLINES = [f"{sentence[:70].strip()} ({number})" for number, sentence in enumerate(PROSE * 2)]
NEWS = "".join(
    f'<div class=story><a href="/news/{number}"><img src="/{number}.jpg" width=300 height=200></a>'
    f'<h3><a href="/news/{number}">{headline}</a></h3><p>Reported from pier {number}.</p></div>'
    for number, headline in enumerate(HEADLINES)
)


@pytest.mark.parametrize(
    "again",
    [
        "<h2>The ferry returns</h2>",
        "<div>The ferry returns | Coast Press</div>",
        "<h1>The ferry returns</h1>",
    ],
)
def test_the_title_comes_once(again):
    page = reader(site(f"<article><h1>The ferry returns</h1>{again}{STORY}</article>"))
    assert words(page).count("The ferry returns") == 1 and len(page.select("h1")) == 1


def test_a_title_that_is_no_heading_becomes_the_headline():
    page = reader(site(f"<article><p><b>The ferry returns</b></p>{STORY}</article>"))
    assert words(page).count("The ferry returns") == 1 and page.select_one("h1").text == "The ferry returns"


@pytest.mark.parametrize(
    "notice",
    [
        "<p>Subscribe today, and read every story from the coast without advertisements for a year.</p>",
        "<p>Abonnieren Sie uns heute, und lesen Sie ein Jahr lang alle Geschichten von der Küste.</p>",
        "<p>This browser is no longer supported, so please move to a recent version of another one.</p>",
    ],
)
def test_a_front_page_opens_with_its_headlines(notice):
    markup = site(f"{notice}<div>{NEWS}</div>", head="<title>Coast Press</title>")
    page = reader(markup, FRONT)
    assert words(page).startswith(f"Coast Press {HEADLINES[0]}") and "[image" not in words(page)
    assert len(page.select("main .item")) == len(HEADLINES)
    assert notice[3:40] in words(reader(markup, FRONT, part="menu"))


def product(before="", after="", head=""):
    main = (
        f"{before}<div class=product><h1>Oilskin jacket</h1>{after}<div class=description>{STORY}</div></div>"
    )
    return site(main, head=f"<title>Oilskin jacket | Chandlery</title>{head}")


def test_a_shop_opens_with_the_product_and_its_price():
    switches = """<form action=/localization method=post><select name=currency><option>EUR<option>USD</select>
    <select name=language><option>English</select><button>Update</button></form>
    <div class=currency-list><p>Euro</p><p>Pound sterling</p></div><p>Free delivery over £50</p>"""
    page = reader(product(switches, "<div><s>£120</s></div><div>£89.00</div>"), f"{FRONT}products/jacket")
    assert words(page).startswith("Oilskin jacket £120 £89.00 The ferry")


@pytest.mark.parametrize(("shown", "opening"), [("", "1089 GBP The"), ("<p>£1,089</p>", "£1,089 The")])
def test_a_price_that_only_scripts_would_show_is_taken_from_the_metadata(shown, opening):
    record = {"@type": "Product", "offers": {"price": "1089.00", "priceCurrency": "GBP"}}
    page = reader(
        product(after=shown, head=f"<script type=application/ld+json>{json.dumps(record)}</script>")
    )
    assert words(page).startswith(f"Oilskin jacket {opening}")


def test_every_post_of_a_thread_has_its_author_and_date():
    posts = "".join(
        f'<div id="p{number}"><div>2024-03-0{number}</div><div><a href="/members/{name}">{name}</a></div>'
        f"<div>Posts: 391</div><div class=body><div>{said}</div></div></div>"
        for number, (name, said) in enumerate(
            [("ada", " ".join(PROSE)), ("bo", "Same here."), ("cy", "Ta.")], 1
        )
    )
    page = reader(site(f"<h1>The ferry returns</h1><div>{posts}</div>"), f"{FRONT}forum/thread/7")
    items = [" ".join(item.to_text().split()) for item in page.select(".item")]
    assert len(items) == 3 and items[1].startswith("2024-03-02 bo") and items[1].endswith("Same here.")


def test_a_run_of_nameless_pictures_is_one_line_and_the_others_are_a_tap_away():
    markup = article("".join(f"<img src=/{number}.jpg width=800 height=600>" for number in range(4)))
    page = reader(markup)
    assert words(page).count("[image") == 1 and "/.pared/menu/" in targets(page)["[3 more]"]
    assert words(reader(markup, part="menu")).count("[image") == 3


@pytest.mark.parametrize(
    "advert",
    [
        '<div class=advert><img src=/b.gif width=640 height=200 alt="Rope sale"></div>',
        '<a href="https://rope.example/"><img src=/b.gif width=728 height=90 alt="Rope sale"></a>',
        '<p><a href="https://ad.doubleclick.net/clk?1">Rope sale: all of our ropes at half the price</a></p>',
        "<p>Advertisement</p>",
    ],
)
@pytest.mark.parametrize("part", ["", "menu"])
def test_an_advert_is_on_neither_page(advert, part):
    assert not re.search("Rope|Advert", words(reader(article(advert), part=part)))


def test_an_element_that_is_marked_to_be_kept_is_shown_wherever_it_is():
    markup = article(header="<nav><a href=/a>Quay</a> <a href=/b id=found data-pared-keep>Moorings</a></nav>")
    assert reader(markup).select_one("main #found mark").text == "Moorings"
    assert "Moorings" in text(markup)


_SHAPES = [
    "<p>{} " + PROSE[0] + "</p>",
    "<h1>{}</h1>",
    "<h2>{}</h2>",
    "<nav><a href=/a>{}</a></nav>",
    "<button>{}</button>",
    "<div class=comment><b>{}</b></div>",
    "<div class=newsletter>Subscribe {}</div>",
    "<figure><img src=/a.jpg><figcaption>{}</figcaption></figure>",
    "<ul><li><ul><li>{}</ul></ul>",
    "<table><tr><td><i class=fa-check></i> {}<td></table>",
    "<div><a role=tab aria-controls=t>{}</a></div><div id=t role=tabpanel>Panel</div>",
    "<details><summary>{}</summary></details>",
    "<form action=/a><label>{} <input name=b></label></form>",
    "<p>Before<span class=sidenote>{} as a note</span></p>",
    "<div style='white-space:pre'>{}\n  next</div>",
    "{} ",
]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(_SHAPES), min_size=1, max_size=12))
def test_every_word_is_on_the_reader_page_or_behind_its_link(shapes):
    markup = site("".join(shape.format(f"word{number}x") for number, shape in enumerate(shapes)))
    page = reader(markup)
    reachable = words(page) + words(reader(markup, part="menu")) * ("Rest of the page" in targets(page))
    assert [number for number in range(len(shapes)) if f"word{number}x" not in reachable] == []


def test_goods_that_are_priced_in_words_keep_their_prices():
    goods = "".join(
        f'<li><a href="/goods/{number}">Oilskin jacket, size {number}</a><div>{number}99 kr</div>'
        for number in range(1, 9)
    )
    page = reader(site(f"<h1>Jackets</h1><ul>{goods}</ul>{STORY}"), f"{FRONT}jackor")
    assert [item.text.count("99 kr") for item in page.select(".item")] == [1] * 8


def test_what_a_filter_list_blocks_does_not_return_as_a_link(tmp_path):
    (rules := tmp_path / "rules").write_bytes(compile_rules(["/rope.gif"]))
    markup = article('<img src=/rope.gif width=640 height=200 alt="Rope sale">')
    assert b"Rope sale" in rewritten(markup, "reader").data
    assert b"Rope sale" not in rewritten(markup, "reader", ads=rules).data


def test_a_link_that_is_only_an_icon_can_still_be_followed():
    table = "<table><tr><th>Year<th>File<tr><td>1953<td><a href=/1953.pdf><img src=/pdf.png></a></table>"
    markup = article(table, header='<a href=/basket aria-label="Basket"><svg></svg></a>')
    assert targets(reader(markup))["1953.pdf"] == "/1953.pdf"
    assert targets(reader(markup, part="menu"))["Basket"] == "/basket"
