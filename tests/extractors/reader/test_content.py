"""What the reader keeps and drops, with the shipped model."""

import json

import pytest

from extractors.reader.model import WEIGHTS
from tests.extractors.reader.pages import (
    MENU,
    PROSE,
    STORY,
    article,
    reader,
    site,
    targets,
    text,
    words,
    written,
)


def test_an_article_keeps_its_story_and_loses_the_site_around_it():
    assert text(article()) == "\n\n".join(["The ferry returns", *PROSE])
    assert words(reader(article())) == " ".join(["The ferry returns", *PROSE])


@pytest.mark.parametrize(
    ("language", "sentence"),
    [
        (
            "zh",
            "渡轮在周一恢复了通往外岛的航行，此前整个冬天的风暴使它一直停在港口里，岛上居民只能依靠渔船。",
        ),
        (
            "ja",
            "離島へ向かうフェリーは月曜日に運航を再開した。冬の間は嵐のため、ずっと港に停泊していたという。",
        ),
        ("th", "เรือข้ามฟากไปยังเกาะรอบนอกกลับมาให้บริการอีกครั้งในวันจันทร์หลังจากพายุทำให้ต้องจอดอยู่ในท่าตลอดฤดูหนาว"),
        ("ar", "عادت العبارة إلى الجزر البعيدة يوم الاثنين، بعد شتاء أبقتها فيه العواصف راسية في الميناء."),
        ("he", "המעבורת לאיים הרחוקים חזרה לפעול ביום שני, אחרי חורף שבו הסערות השאירו אותה בנמל."),
    ],
)
def test_other_scripts(language, sentence):
    lines = [f"{number} {sentence}" for number in range(5)]
    page = site("<div>" + "".join(f"<p>{line}</p>" for line in lines) + "</div>", root=f"lang={language}")
    assert text(page).split("\n\n") == lines
    root = reader(page).root
    assert (root.attr("lang"), root.attr("dir")) == (language, "rtl" if language in ("ar", "he") else None)


def test_a_thread_keeps_every_post_with_its_author():
    posts = "".join(
        f'<div class="post"><div class="author"><a href="/member/{n}">sailor{n}</a></div>'
        f'<div class="message"><p>{line}</p></div><a href="/quote/{n}">Quote</a></div>'
        for n, line in enumerate(PROSE)
    )
    shown = words(reader(site(f"<h1>The ferry returns</h1>{posts}"), "https://coast.example/forum/thread/7"))
    assert all(f"sailor{n} {line}" in shown for n, line in enumerate(PROSE))


def test_a_shop_list_keeps_its_goods_with_their_links_and_prices():
    cards = "".join(
        f'<li class="product"><a href="/products/{n}"><img src="/{n}.jpg" alt=""></a>'
        f'<h3>Oilskin jacket, size {n}</h3><div class="price">${n}.00</div></li>'
        for n in range(30, 42)
    )
    page = reader(
        site(f'<h1>Jackets</h1><ul class="grid">{cards}</ul>'), "https://coast.example/collections/all"
    )
    assert targets(page, "main a") == {f"Oilskin jacket, size {n}": f"/products/{n}" for n in range(30, 42)}
    assert all(f"${n}.00" in words(page) for n in range(30, 42))


def test_a_front_page_keeps_its_headlines():
    items = "".join(f'<li><a href="/story/{n}">{line[:60]}</a></li>' for n, line in enumerate(PROSE))
    page = reader(site(f"<ul>{items}</ul>"), "https://coast.example/")
    assert list(targets(page, "main a").values()) == [f"/story/{n}" for n in range(len(PROSE))]


@pytest.mark.parametrize("body", ["<p>Gone.</p>", MENU, "Gone", "<frameset><frame src=/left name=Left>"])
def test_a_page_with_next_to_nothing_is_not_left_blank(body):
    assert words(reader(f"<html>{body}"))


def test_a_copy_for_another_screen_comes_once_but_a_refrain_stays():
    refrain = "<p>Row, row, row the boat, gently down the stream.</p>"
    page = site(f'<h1>Ferry</h1><div class="wide">{STORY}</div><div class="narrow">{STORY}</div>')
    assert text(page).count(PROSE[1]) == 1
    assert (
        text(article(f"{refrain}<p>Merrily, life is but a dream, they sang.</p>{refrain}")).count("Row,") == 2
    )


CODE = "def f():\n    if a &lt; b:\n\n        return '&lt;b&gt;'"


def test_preformatted_text_is_untouched():
    page = article(f'<pre class="comment">{CODE}</pre>')
    assert reader(page).select_one("pre").inner_html == CODE
    assert CODE.replace("&lt;", "<").replace("&gt;", ">") in text(page)


@pytest.mark.parametrize(
    ("middle", "wanted"),
    [
        (
            '<div class="code-toolbar"><pre><span class="comment"># tide</span>\nx = 1</pre></div>',
            "# tide",
        ),
        (
            '<p class="section-header-text">The harbour master said that it was a great relief.</p>',
            "great relief",
        ),
        ("<h1>A second headline</h1>", "A second headline"),
        ("<dl><dt>Berth</dt><dd>A place to moor</dd></dl>", "A place to moor"),
    ],
)
def test_content_with_a_misleading_name_or_shape_stays(middle, wanted):
    assert wanted in text(article(middle))
    assert wanted in words(reader(article(middle)))


def test_a_data_table_full_of_links_keeps_its_structure():
    rows = "".join(
        f'<tr><td><a href="/isle/{n}">Isle {n}</a><td><td><ul><li><a href="/am">am</a><li>pm</ul>'
        for n in range(6)
    )
    page = article(f"<table><tr><th>Island<th>Note<th>Sailings{rows}</table>")
    table = reader(page).select_one("table")
    assert [len(row.select("td, th")) for row in table.select("tr")] == [3] * 7
    assert len(table.select("td li")) == 12
    assert "Island\tNote\tSailings\nIsle 0" in text(page)


@pytest.mark.parametrize(
    "removed", ["<script>x()</script><div></div>", f"<nav>{MENU}</nav>", "<span><p></p></span>"]
)
def test_bare_text_beside_a_removed_element_comes_once_and_apart(removed):
    page = site(
        f"<article><h1>Ferry</h1>{STORY}<div>{PROSE[0][::-1]} port{removed}starboard {PROSE[1][::-1]}</div>"
    )
    for result in (words(reader(page)), " ".join(text(page).split())):
        assert result.count("port") == 1
        assert "port starboard" in result


def test_footnotes_keep_both_their_ends():
    mark = '<p>It is the oldest such service in the country.<sup id="r1"><a href="#n1">1</a></sup></p>'
    note = '<aside class="footer"><ol><li id="n1">Parish records. <a href="#r1">Back</a></li></ol></aside>'
    page = reader(article(mark).replace("</main>", f"</main>{note}"))
    assert targets(page, "main a") == {"1": "#n1", "Back": "#r1"}
    assert page.select_one("#r1") and "Parish records" in page.select_one("#n1").text


def test_a_formula_comes_once():
    formula = '<span><math><mi>x</mi></math></span><span aria-hidden="true"><b>x</b></span>'
    page = reader(article(f"<p>The height of the tide at any hour is given by {formula} metres.</p>"))
    assert page.select_one("math mi") and "by x metres" in words(page)


@pytest.mark.parametrize(
    "carrier",
    [
        '<script type="application/ld+json">{}</script>',
        '<script id="__NEXT_DATA__" type="application/json">{{"props": {}}}</script>',
        "<script>window.STATE = {};</script>",
    ],
)
def test_an_empty_shell_is_filled_from_its_data(carrier):
    data = json.dumps({"headline": "The ferry returns", "articleBody": "\n".join(PROSE)})
    page = f'<title>Coast</title><div id="root"></div>{carrier.format(data)}<script src="/app.js"></script>'
    assert all(line in text(page) and line in words(reader(page)) for line in PROSE)


def test_markup_in_embedded_data_cannot_run():
    body = f'{STORY}<img src=x onerror="go()"><a href="javascript:go()">go</a><script>go()</script>'
    data = json.dumps({"content": body}).replace("</", "<\\/")
    result = written(f'<div id="root"></div><script type="application/json">{data}</script>')
    assert PROSE[0].encode() in result and b"go()" not in result


def test_a_page_that_hides_itself_until_scripts_run_is_shown():
    page = reader(article().replace("<main>", '<main hidden style="display:none">'))
    assert PROSE[2] in words(page) and not page.select("[hidden], main [style]")


def test_data_kept_in_an_element_for_scripts_is_not_content():
    data = json.dumps({"offer": PROSE[0][::-1]})
    assert data not in text(article(f"<div>{data}</div>"))
    assert data in text(article(f"<pre>{data}</pre>"))


def test_the_weights_are_small():
    assert WEIGHTS.stat().st_size < 1_200_000
