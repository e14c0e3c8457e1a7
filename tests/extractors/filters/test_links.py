"""Elements become links, in HTML, XHTML and XML."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from tests.samples import PROSE, VIEWPORT, data_uri, photo, rewritten, saved, tree_of

BLANK = "data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="
ORIGINAL = "https://site.test/.pared/original/news/page.html"
LAZY = [
    f"<img src='{BLANK}' data-src=real.jpg>",
    "<img src=spinner.gif class=lazy data-original=real.jpg>",
    "<img data-lazy-src=real.jpg data-zoom-src=huge.jpg>",
    "<img srcset='real.jpg 720w, huge.jpg 4000w'>",
    f"<img src='{BLANK}' data-srcset='real.jpg 720w'>",
    f"<picture><source srcset=real.jpg><img src='{BLANK}'></picture>",
    "<img data-src=real.jpg><noscript><img src=real.jpg></noscript>",
    f"<body><noscript><img src=real.jpg alt=x></noscript> <img src='{BLANK}' alt=x>",
]


def links(markup, level="no-images", **options):
    return [(a.attr("href"), a.text) for a in tree_of(markup, level, **options).select("a")]


@pytest.mark.parametrize(
    ("markup", "href", "text"),
    [
        ("<img src=a.jpg alt='A heron' width=640 height=480>", "a.jpg", "[image: A heron, 640×480]"),
        ("<img src=a.jpg>", "a.jpg", "[image]"),
        ("<video title=Tide><source src=t.mp4>No video</video>", "t.mp4", "[video: Tide]"),
        ("<audio src=/s/call.ogg></audio>", "/s/call.ogg", "[audio: call.ogg]"),
        ("<iframe src=//maps.test/m title=Map></iframe>", "//maps.test/m", "[frame: Map]"),
        ("<object><param name=movie value=g.swf><embed src=g.swf></object>", "g.swf", "[embed: g.swf]"),
        ("<video src='blob:1'></video>", ORIGINAL, "[video]"),
        ("<script src=/js/app.js?v=2></script>", "/js/app.js?v=2", "[script: app.js]"),
    ],
)
def test_a_link_says_what_it_stands_for(markup, href, text):
    assert links(markup) == [(href, text)]


def test_each_level_takes_only_its_own():
    markup = "<img src=a.jpg><video src=v.mp4></video><script src=s.js></script>"
    left = {
        level: [one.tag for one in tree_of(markup, level).select("body :is(img, video, script)")]
        for level in ("lean", "no-media", "no-scripts", "no-images")
    }
    assert list(left.values()) == [["img", "video", "script"], ["img", "script"], ["img"], []]


def test_named_tags_become_links_at_any_level():
    found = links(
        "<MARQUEE>news</MARQUEE><x-map src=m.html></x-map>", "off", tags=("marquee", "X-Map", "body")
    )
    assert found == [(ORIGINAL, "[marquee]"), ("m.html", "[x-map: m.html]")]


@pytest.mark.parametrize("markup", LAZY)
def test_a_lazy_picture_gives_one_link_or_one_picture(markup):
    assert [href for href, _ in links(markup)] == ["real.jpg"]
    tree = tree_of(markup)
    assert len(tree.select("img")) == 1
    assert tree.select_one("[src='real.jpg'], [srcset^='real.jpg']")


def test_a_picture_in_a_link_leaves_both_reachable():
    assert links("<a href=/story><b><img src=a.jpg alt=Story></b></a>") == [
        ("/story", " Story"),
        ("a.jpg", "[image: Story]"),
    ]


def test_spacers_go_and_words_stay_apart():
    tree = tree_of("<div>one<img src=dot.gif width=1 height=1>two</div>", "no-images")
    assert tree.select_one("div").html == "<div>one two</div>"


def test_an_image_map_becomes_text_links():
    markup = "<img src=m.png usemap=#m><map name=m><area href=/n alt=North><area href=/s></map>"
    assert links(markup)[1:] == [("/n", "North"), ("/s", "/s")]


def test_a_large_data_picture_becomes_a_link_that_gives_it():
    data = saved(photo(200, 100))
    markup = f"<img src='{data_uri(data, 'image/jpeg')}'>"
    ((href, _),) = links(markup)
    result = rewritten(VIEWPORT + markup + PROSE, "no-images", part=href.split("/")[4])
    assert (result.data, result.media_type) == (data, "image/jpeg")


@given(
    st.text(max_size=30), st.sampled_from(["javascript:alert(1)", " JaVa\tScript:x", "a.jpg", "file:///a"])
)
def test_alt_text_stays_text_and_links_lead_only_to_the_web(alt, source):
    from html import escape

    tree = tree_of(f'<div><img src="{source}" alt="{escape(alt)}<i>"></div>', "no-images")
    assert [one.attr("href") for one in tree.select("div *")] == ["a.jpg"] * (source == "a.jpg")


def test_xhtml_stays_well_formed():
    page = f"""<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"><head><title/>
    <script src="s.js"/></head><body><div/>{PROSE}<img src="a.jpg" alt="A &amp; B"/>
    <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><path d="M1 1"/></svg></body></html>"""
    root = etree.fromstring(rewritten(page, "no-images", media_type="application/xhtml+xml").data)
    assert root.findtext(".//{http://www.w3.org/1999/xhtml}a") == "[image: A & B]"
    assert root.find(".//{http://www.w3.org/2000/svg}svg").get("viewBox") == "0 0 9 9"


def test_xml_has_its_own_tags_named():
    feed = '<shop><item>Boots<Photo file="b.jpg"/>, size 9</item><img src="l.png"/></shop>'
    root = etree.fromstring(rewritten(feed, "lean", media_type="text/xml", tags=("photo",)).data)
    assert "".join(root.itertext()) == "Boots[Photo: b.jpg], size 9"
    assert root.find("img") is not None
    assert rewritten("<shop/>", "no-images", media_type="text/xml") is None
