"""What styles, icons and drawings say is still said once the reader has dropped them."""

import pytest
import turbohtml

from extractors.document import Document
from extractors.levels import Level
from extractors.settings import Settings
from tests.extractors.reader.pages import PROSE, URL, article, reader, text, words
from tests.samples import finished

CODE = "if high:\n    close(gate)\nlog(level)"
VERSE = "The water came in before the light did.\nNobody was there to see it.\n\nBy six the road had gone."


def styled(middle, css):
    """The reader page of an article whose linked stylesheet is `css`."""
    markup = article(middle, head="<title>The ferry returns</title><link rel=stylesheet href=/site.css>")
    settings, sheets = Settings(Level.READER, proxied=True), {"https://coast.example/site.css": css}
    return turbohtml.parse(finished(Document(markup, URL), settings, None, sheets).data.decode())


def lines(tree):
    return [line.strip() for line in tree.select_one("main").to_text().splitlines()]


@pytest.mark.parametrize(
    "picture",
    [
        '<figure><img src=/a.jpg width=800 alt=""><figcaption>At dusk.</figcaption></figure>',
        '<div class="wp-caption"><img src=/a.jpg><p class="wp-caption-text">At dusk.</p></div>',
        "<figure><div><img src=/a.jpg></div><p>At dusk.</p></figure>",
        '<figure><a href=/a.jpg><img src=/a.jpg alt="At dusk."></a><figcaption>At dusk.</figure>',
    ],
)
def test_a_short_caption_stays_with_its_picture_and_comes_once(picture):
    page = reader(article(picture))
    assert words(page).count("At dusk.") == 1
    assert len(page.select("main a[href$='a.jpg']")) == 1


@pytest.mark.parametrize(
    ("picture", "stays"),
    [
        ("<img src=/star.jpg width=800 height=500>", True),
        ("<img src=/evening-star-over-the-harbour.jpg>", True),
        ('<img src=/new-logo.jpg alt="The logo on the funnel">', True),
        ("<figure><img src=/arrow.png><figcaption>The Arrow in dock.</figcaption></figure>", True),
        ("<img src=/star.png>", False),
        ("<img src=/MenuIcon2.png>", False),
        ("<img src=/line.png width=600 height=5>", False),
        ('<img src=/x.gif style="width:5px">', False),
        ("<img src=/x.gif><br><img src=/x.gif>", False),
    ],
)
def test_size_tells_an_ornament_from_a_picture_better_than_its_name(picture, stays):
    assert ("[image" in words(reader(article(picture)))) == stays


@pytest.mark.parametrize(
    "opening",
    ['<div style="white-space: PRE-WRAP">', '<div class="whitespace-pre-line">', "<div class=post>"],
)
def test_lines_that_a_style_keeps_stay_lines(opening):
    page = styled(f"{opening}<span>{VERSE}</span></div>", ".post{white-space:pre-wrap}")
    assert set(VERSE.splitlines()) <= set(lines(page))


def test_a_rule_that_loses_the_cascade_keeps_no_lines():
    css = ".post{white-space:pre}article .post{white-space:normal}@media print{div.post{white-space:pre}}"
    page = styled(f"<div class=post>{VERSE}</div>", css)
    assert page.select_one("main br, main pre") is None and "light did. Nobody" in words(page)


def test_the_text_view_keeps_them_too():
    assert "did.\nNobody" in text(article(f"<style>.v{{white-space:pre-line}}</style><p class=v>{VERSE}</p>"))


NUMBERED = list(enumerate(CODE.splitlines(), 7))


@pytest.mark.parametrize(
    "code",
    [
        f'<div><code style="white-space:pre">{CODE}</code></div>',
        f"<div class=listing>{CODE}</div>",
        f'<div><code class="language-python">{CODE}</code></div>',
        f"<table><tr><td class=linenos><pre>1\n2\n3</pre><td><pre>{CODE}</pre></table>",
        f"<table><tr><td><div><pre>1\n2\n3</pre></div><td><div><pre>{CODE}</pre></div></table>",
        f"<div><div><span>1</span><br><span>2</span><br><span>3</span></div><pre>{CODE}</pre></div>",
        "<pre>" + "\n".join(f"<span class=lineno>{n}</span>{line}" for n, line in NUMBERED) + "</pre>",
        "<table>"
        + "".join(f"<tr><td class=blob-num>{n}<td>{line}</td>" for n, line in NUMBERED)
        + "</table>",
        "<table><tr><td class=gutter><div>1</div><div>2</div><div>3</div><td><div>"
        + "".join(f"<div>{line.replace('    ', '&nbsp;' * 4)}</div>" for _, line in NUMBERED)
        + "</div></table>",
    ],
)
def test_code_keeps_its_lines_and_loses_their_numbers(code):
    page = styled(code, ".listing{white-space:pre}")
    assert [block.text for block in page.select("main pre")] == [CODE]
    assert not any(map(str.isdigit, words(page)))


def test_output_that_counts_up_is_no_gutter():
    page = reader(article("<pre>1\n2\n3</pre><pre>print(total)</pre>"))
    assert [block.text for block in page.select("pre")] == ["1\n2\n3", "print(total)"]


@pytest.mark.parametrize(
    ("icon", "said"),
    [
        ("<img src=/a.png width=16 height=16 alt=Ja>", "Ja"),
        ("<img src=/icons/tick.png>", "✓"),
        ('<svg aria-label=No><path d="M0 0h9"/></svg>', "No"),
        ('<svg><title>Yes</title><path d="M0 0h9"/></svg>', "Yes"),
        ('<svg><use href="/sprite.svg#icon-cross"/></svg>', "✗"),
        ('<svg class="lucide lucide-x"><path d="M0 0h9"/></svg>', "✗"),
        ('<i class="fa fa-check fa-2x no-wrap"></i>', "✓"),
        ('<span class="material-icons">close</span>', "✗"),
        ("<svg aria-hidden=true></svg><span class=sr-only>Included</span>", "Included"),
        ('<span title="On request"><svg></svg></span>', "On request"),
        ("<input type=checkbox checked disabled>", "✓"),
    ],
)
def test_an_icon_in_a_table_becomes_words(icon, said):
    table = f"<table><tr><th>Boat<th>Cabin<tr><td>Heron<td>{icon}<tr><td>Tern<td>Two berths</table>"
    assert reader(article(table)).select("td")[1].text.strip() == said
    assert f"Heron\t{said}" in text(article(table))


def test_a_list_says_what_is_not_included():
    items = '<li><i class="fa fa-check"></i>A seat in the lounge<li><i class="fa fa-times"></i>A hot meal'
    assert "✓ A seat in the lounge" in (shown := words(reader(article(f"<ul>{items}</ul>"))))
    assert "✗ A hot meal" in shown


def test_a_chart_stays_with_its_colours_and_nothing_that_runs_or_loads():
    chart = """<figure><svg width=320 height=200 onload="go()"><script>go()</script>
    <path class=line d="M0 0h9"/>
    <image href="https://else.example/a.png"/><use href="https://else.example/a.svg#b"/>
    <rect fill="url(https://else.example/c)"/><text>1950s &lt;b&gt;</text></svg></figure>"""
    drawing = styled(chart, ".line{fill:none;stroke:teal}").select_one("main svg")
    assert drawing.attr("viewBox") == "0 0 320 200" and drawing.text == "1950s <b>"
    assert (drawing.select_one("path").attr("fill"), drawing.select_one("path").attr("stroke")) == (
        "none",
        "teal",
    )
    assert "go()" not in drawing.html and "else.example" not in drawing.html


def test_a_drawn_formula_stays_in_its_sentence_with_the_glyphs_it_borrows():
    glyphs = '<svg style="display:none"><defs><path id=g1 d="M1 1h7"/><path id=g2 d="M2 2h8"/></defs></svg>'
    formula = '<mjx-container><svg aria-hidden=true><use xlink:href="#g1"/></svg></mjx-container>'
    page = reader(article(f"<p>The height follows {formula} for the first hour of the flood.</p>{glyphs}"))
    assert [path.attr("id") for path in page.select("main p svg path")] == ["g1"]
    assert page.select_one("main p svg use").attr("href") == "#g1"


def test_a_large_drawing_is_a_tap_away():
    dots = "".join(f'<circle cx="{x}" cy="{x % 97}" r="2"/>' for x in range(900))
    markup = article(f'<figure><svg aria-label="Floods" viewBox="0 0 900 99">{dots}</svg></figure>')
    link = reader(markup).select_one("main a")
    assert link.text == "[drawing: Floods]" and "/.pared/drawing-0/" in link.attr("href")
    assert len(reader(markup, part="drawing-0").select("main circle")) == 900
    assert PROSE[0] in words(reader(markup, part="drawing-7"))


FIRST, SECOND = "<pre>apt install tides</pre>", "<pre>brew install tides</pre>"


@pytest.mark.parametrize(
    "tabs",
    [
        "<div><button role=tab aria-controls=a>Debian</button><button role=tab aria-controls=b>macOS</button>"
        f"</div><div id=a role=tabpanel>{FIRST}</div><div id=b role=tabpanel hidden>{SECOND}</div>",
        '<ul class=nav><li><a data-toggle=tab href="#a">Debian</a><li><a data-toggle=tab href="#b">macOS</a>'
        f"</ul><div><div id=a class=tab-pane>{FIRST}</div><div id=b class=tab-pane>{SECOND}</div></div>",
        "<div><div><label>Debian</label><label>macOS</label></div>"
        f"<div><div class=tabbed-block>{FIRST}</div><div class=tabbed-block>{SECOND}</div></div></div>",
        f"<div role=tabpanel aria-label=Debian>{FIRST}</div><div role=tabpanel title=macOS>{SECOND}</div>",
    ],
)
def test_each_panel_is_headed_by_its_tab(tabs):
    assert "Debian apt install tides macOS brew install tides" in words(reader(article(tabs)))


@pytest.mark.parametrize(
    "label",
    [
        '<p class="admonition-title">Warning</p>',
        "<button aria-expanded=false>Warning</button>",
        "<h5>Warning</h5>",
    ],
)
def test_a_box_keeps_its_label(label):
    box = f"<div>{label}<p>The slipway is covered in weed, and people have been hurt on it.</p></div>"
    assert "Warning The slipway" in words(reader(article(box)))


@pytest.mark.parametrize(
    "struck",
    [
        '<span style="text-decoration:line-through">',
        "<span class=gone>",
        '<span class="price--old">',
        "<del>",
    ],
)
def test_what_is_struck_out_stays_struck_out(struck):
    closing = "</del>" if struck == "<del>" else "</span>"
    sentence = (
        f"<p>A return ticket for an adult now costs {struck}£30{closing} £20 on all days of the week.</p>"
    )
    page = styled(sentence, ".gone{text-decoration-line:line-through}")
    assert [one.text for one in page.select("s, del")] == ["£30"]
    assert "gone" in struck or "~~£30~~ £20" in text(article(sentence))


@pytest.mark.parametrize("note", ["<span class=sidenote>", "<span class=m>", "<span role=note>"])
def test_a_side_note_goes_into_brackets(note):
    sentence = (
        f"<p>The post was moved in the spring{note}April, by the minutes.</span> and nobody said why.</p>"
    )
    assert "spring (April, by the minutes.) and" in words(styled(sentence, ".m{float:right}"))


def test_a_large_first_letter_is_no_note():
    assert "Storms came" in words(
        styled(f"<p><span class=m>S</span>torms came. {PROSE[1][::-1]}", ".m{float:left}")
    )


def test_a_panel_that_the_styles_hide_is_not_content():
    panel = (
        "<div class=hid><h2>Watch queue</h2><p>The next film starts soon, unless you stop it here.</p></div>"
    )
    assert "queue" not in words(styled(panel, ".hid{display:none}"))
    wide_only = ".hid{display:none}@media (min-width:900px){.hid{display:block}}"
    assert "next film" in words(styled(panel, wide_only))


def test_a_list_of_links_that_a_sentence_announces_stays():
    links = "<ul><li><a href=/tides>Tides</a><li><a href=/fares>Fares</a></ul>"
    page = reader(article(f"<p>Before you travel, please check these two pages of the harbour:</p>{links}"))
    assert [link.text for link in page.select("main li a")] == ["Tides", "Fares"]


def test_a_drawing_of_any_depth_is_read():
    assert PROSE[1] in words(reader(article("<figure><svg>" + "<g>" * 400 + "<text>a</svg></figure>")))
