import pytest

from extractors.document import Sheet
from tests.samples import css_of, tree_of

SPRITE = "https://site.test/icons.svg"
ICONS = (
    "<svg xmlns='http://www.w3.org/2000/svg'><linearGradient id='fade'/>"
    "<symbol id='star' viewBox='0 0 9 9'><path fill='url(#fade)' d='M0 0h9v9z' onclick='x()'/></symbol>"
    "<symbol id='moon'><circle r='4'/></symbol><symbol id='bad'><script>x()</script></symbol></svg>"
)


@pytest.mark.parametrize(
    ("css", "shown"),
    [
        ("", "a\nb"),
        ("div{white-space:pre-wrap}", "a\n    b"),
        ("div:hover{white-space:var(--mode)}", "a\n    b"),
        ("@import 'https://site.test/unknown.css';", "a\n    b"),
    ],
)
def test_indentation_goes_only_where_it_cannot_show(css, shown):
    assert tree_of(f"<style>{css}</style><div><i>a\n    b</i></div>").select_one("i").text == shown


def test_styles_are_gathered_in_their_order():
    tree = tree_of("<style>p{color:red}</style><div><style>p{top:0}</style></div>")
    assert [style.text for style in tree.select("style")] == ["p{color:red}p{top:0}", ""]


def test_a_sheet_that_ends_badly_stays_apart():
    assert len(tree_of("<style>p{color:rgb(1,</style><style>p{top:0}</style>").select("head style")) == 2


def with_icon(name, **file):
    sheets = {SPRITE: Sheet(SPRITE, ICONS.encode(), None, is_svg=True, **file)}
    return tree_of(f"<svg><use xlink:href='/icons.svg#{name}'></use></svg>", sheets=sheets)


def test_a_used_icon_is_copied_with_what_it_refers_to():
    tree = with_icon("star")
    symbol = tree.select_one(tree.select_one("use").attr("xlink:href"))
    assert tree.select_one(symbol.select_one("path").attr("fill")[4:-1]).tag == "linearGradient"
    assert not tree.select("circle, [onclick]")


def test_an_icon_that_cannot_be_copied_stays_in_its_file():
    for tree in (with_icon("bad"), with_icon("star", personal=True)):
        assert "/icons.svg#" in tree.select_one("use").html


def test_a_drawing_is_no_stylesheet():
    sheets = {SPRITE: Sheet(SPRITE, b"p{color:red}", None, is_svg=True)}
    assert css_of(tree_of("<link rel=stylesheet href=/icons.svg>", sheets=sheets)) == ""


def test_a_generated_id_stays_only_if_something_may_name_it():
    long = "ctl00_main_content_field_"
    fields = "".join(f"<input id={long}{number}>" for number in range(3))
    tree = tree_of(
        f"<style>#{long}0{{top:0}}</style><label for={long}1>A</label>{fields}<h2 id={long}3>B</h2>"
    )
    assert [one.attr("id")[-1] for one in tree.select("[id]")] == ["0", "1", "3"]
