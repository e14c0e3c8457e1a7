import base64

import pytest
from hypothesis import given
from hypothesis import strategies as st

from extractors.images.srcset import candidates
from extractors.images.svg_paths import rounded
from tests.samples import PROSE, VIEWPORT, data_uri, photo, rewritten, saved, tree_of

OFFERS = "s.jpg 200w, m.jpg 600w, l.jpg 1200w, xl.jpg 2400w"


def shown(markup, level="lean", head=VIEWPORT, **options):
    return rewritten(head + markup + PROSE, level, **options).shown["https://site.test/news/a.jpg"]


@pytest.mark.parametrize(
    ("attributes", "chosen"),
    [
        (f'srcset="{OFFERS}"', "m.jpg 600w"),
        (f'srcset="{OFFERS}" sizes="(min-width: 700px) 900px, 100px"', "s.jpg 200w"),
        (f'srcset="{OFFERS}" sizes="calc(100vw - 40px)"', "m.jpg 600w"),
        ('srcset="a.jpg, b.jpg 2x, c.jpg 3x"', "b.jpg 2x"),
        ('srcset="a,1.jpg 50w, a,2.jpg 100w"', "a,2.jpg 100w"),
    ],
)
def test_the_smallest_fitting_candidate_is_left(attributes, chosen):
    assert tree_of(f"<img {attributes}>", "lean").select_one("img").attr("srcset") == chosen


def test_the_sources_of_a_picture_are_narrowed_too():
    tree = tree_of(f"<picture><source srcset='{OFFERS}'> <img src=a.jpg></picture>", "lean")
    assert tree.select_one("source").attr("srcset") == "m.jpg 600w"


def test_an_embed_loads_lazily_and_a_channel_does_not():
    tree = tree_of("<iframe src=/film height=315></iframe><iframe src=/login height=0></iframe>", "lean")
    assert [frame.attr("loading") for frame in tree.select("iframe")] == ["Lazy", None]


def test_later_pictures_load_lazily():
    tree = tree_of("<img src=a.jpg>" * 8 + "<img src=b.jpg fetchpriority=high>", "lean")
    loading = [image.attr("loading") for image in tree.select("img")]
    assert (loading[0], loading[7], loading[8]) == (None, "Lazy", None)


@pytest.mark.parametrize(
    ("attributes", "width", "fixed"),
    [
        ("width=120 height=80", 120, True),
        ("width=1200 height=800", 1200, True),
        ("width=1200 height=800 style=max-width:100%", 360, True),
        ("style='width:50%'", 180, True),
        ("sizes=25vw", 90, False),
        ("", 0, False),
    ],
)
def test_attributes_tell_the_displayed_size(attributes, width, fixed):
    box = shown(f"<img src=a.jpg {attributes}>")
    assert (box.width, box.fixed) == (width, fixed)


def test_the_larger_of_two_uses_counts():
    assert shown("<img src=a.jpg width=50><img src=a.jpg width=300>").width == 300


@pytest.mark.parametrize(
    ("css", "width"),
    [
        ("img{width:100px}", 100),
        ("div{width:50%} img{width:50%}", 90),
        ("div{display:grid;grid-template-columns:repeat(3,1fr)} img{max-width:100%}", 120),
        ("img{width:40px} @media(max-width:500px){img{width:200px}}", 200),
        ("img{width:200px!important} div img{width:40px}", 200),
    ],
)
def test_css_tells_the_displayed_size(css, width):
    box = shown(f"<style>{css}</style><div><img src=a.jpg></div>", "no-scripts")
    assert (box.width, box.fixed) == (width, True)


def test_a_background_is_a_sprite_sheet_unless_it_is_scaled():
    page = "<style>div{background:url(a.jpg) %s;height:200px}</style><div></div>"
    assert shown(page % "-20px 0", "no-scripts").whole
    cover = shown(page % "center/cover", "no-scripts")
    assert (cover.width, cover.height, cover.whole) == (360, 200, False)


def test_a_large_data_uri_is_shrunk():
    uri = data_uri(saved(photo(), "PNG"), "image/png")
    head, _, text = (
        tree_of(f"<img width=100 src='{uri}'>", "lean").select_one("img").attr("src").partition(",")
    )
    assert head == "data:image/jpeg;base64"
    assert base64.b64decode(text).startswith(b"\xff\xd8")
    assert len(text) < len(uri) / 20


def test_a_gif_leads_to_its_original_with_no_link_in_a_link():
    tree = tree_of("<img src=a.gif><a href=/story><img src=b.gif width=300 height=200></a>", "lean")
    assert [link.attr("href") for link in tree.select("a")] == [
        "https://site.test/.pared/original/news/a.gif",
        "/story",
        "https://site.test/.pared/original/news/b.gif",
    ]


@given(st.lists(st.tuples(st.from_regex(r"[a-z][a-z,/.]{0,8}[a-z]", fullmatch=True), st.integers(1, 4000))))
def test_candidates_are_read_back(offers):
    pairs = [(url, f"{width}w") for url, width in offers]
    assert candidates(", ".join(map(" ".join, pairs))) == pairs


@given(st.floats(0, 1000), st.integers(1, 4))
def test_rounding_moves_a_point_by_at_most_its_last_digit(number, decimals):
    assert abs(float(rounded(f"{number:.6f}", decimals)) - number) <= 1.01 * 10**-decimals


SCRIPT = "<script src=/app.js></script>"


def test_a_page_with_scripts_gets_no_element_and_no_lazy_loading():
    markup = (
        "<div id=root><img src=a.gif>" + "<img src=b.jpg>" * 5 + "<iframe src=/f height=300></iframe></div>"
    )
    tree = tree_of(markup + SCRIPT, "lean")
    assert [one.tag for one in tree.select("#root *")] == ["img"] * 6 + ["iframe"]
    assert not tree.select("[loading]")


def test_nothing_is_deferred_where_a_policy_would_leave_hidden_pictures_unloaded():
    policy = "<meta http-equiv=content-security-policy content=\"script-src 'self'\">"
    assert not tree_of(policy + "<img src=a.jpg>" * 5, "lean").select("[loading]")


@pytest.mark.parametrize(
    ("markup", "width"),
    [
        ("<img src=a.jpg width=90 onclick=grow()>", 0),
        ("<img src=a.jpg width=90 data-action=zoom>", 0),
        ("<a href=a.jpg><img src=a.jpg width=90></a>", 0),
        ("<style>img{cursor:zoom-in}</style><img src=a.jpg width=90>", 0),
        ("<style>div:hover img{transform:scale(4)}</style><div><img src=a.jpg width=90></div>", 0),
        ("<div style=width:2000px><img src=a.jpg style=width:100%></div>", 2000),
        ("<img src=a.jpg width=90>", 360),
        ("<a href=/story><img src=a.jpg width=90></a>", 90),
        ("<style>a:hover img{transform:scale(1.1)}</style><a href=/story><img src=a.jpg width=90></a>", 90),
        ("<img src=a.jpg width=32>", 32),
    ],
)
def test_a_picture_that_may_grow_keeps_pixels_for_that(markup, width):
    assert shown(markup + SCRIPT).width == width


def test_linked_sheets_tell_sizes_only_if_all_can_be_read():
    markup = f"<link rel=stylesheet href=/s.css><img src=a.jpg width=1200>{SCRIPT}"
    assert shown(markup, sheets={"https://site.test/s.css": "img{max-width:100%}"}).width == 360
    assert shown(markup).width == 1200


@pytest.mark.parametrize(
    "markup", ["<img src=a.jpg hidden>", "<img src=a.jpg><script>c.drawImage();c.getImageData()</script>"]
)
def test_a_picture_that_is_there_for_a_canvas_is_not_noted_as_shown(markup):
    assert not rewritten(VIEWPORT + markup + SCRIPT, "lean").shown


@pytest.mark.parametrize(("markup", "needed"), [("<img src=a.jpg>", True), (SCRIPT, True), ("Shut", False)])
def test_a_page_that_may_show_pictures_is_sent_with_its_foot_link_however_small(markup, needed):
    assert rewritten(markup, "lean", foot="/site").needed == needed
