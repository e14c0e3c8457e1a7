import pytest

from extractors.dom.page import Page
from extractors.preload.hints import hint
from extractors.settings import Settings
from tests.samples import PROSE, rewritten


def parsed(markup):
    return Page.parse(f"<body>{markup}", "https://news.test/", Settings())


def test_only_the_first_large_pictures_in_sight_stop_being_lazy():
    page = parsed(
        "<nav><img id=menu loading=lazy src=m.jpg></nav><img id=icon loading=lazy width=40 src=i.png>"
        "<img id=hero loading=lazy src=a.jpg><img id=auto loading=lazy sizes=auto srcset='b.jpg 900w'>"
        "<img id=third loading=lazy src=c.jpg>"
    )
    assert hint(page, {}) == ""
    assert [image.attr("id") for image in page.tree.select("img:not([loading])")] == ["hero"]


def test_each_other_host_is_named_once_for_each_kind_of_connection():
    page = parsed(
        "<img src='data:,' data-src='//pictures.test/a.jpg?é'><img src=//PICTURES.test:443/b.jpg>"
        "<img hidden src=//unseen.test/c.jpg><img src='https://bad.test>;rel=preload/'>"
        "<script type=module src=https://code.test:8443/a.js></script><script src=/own.js></script>"
    )
    assert hint(page, {}).split(", ") == [
        "<https://pictures.test>; rel=preconnect",
        "<https://code.test:8443>; rel=preconnect; crossorigin",
    ]


LONG = f"<style>/*{'x' * 30_000}*/</style>"
SHEET = "<link rel=stylesheet href=//styles.test/a.css>"


def headed(markup):
    return hint(Page.parse(f"<head>{markup}</head>", "https://news.test/", Settings()), {})


def test_the_first_blocking_file_of_each_other_host_is_preloaded_from_far_into_the_head():
    files = (
        "<link rel=stylesheet href=/own.css><link rel=stylesheet media=print href=//print.test/p.css>"
        f"<script async src=//late.test/a.js></script>{SHEET}<link rel=stylesheet href=//styles.test/b.css>"
        "<script crossorigin src='//code.test/a.js?v=<1>'></script>"
    )
    assert headed(LONG + files).split(", ") == [
        "<https://styles.test/a.css>; rel=preload; as=style",
        "<https://code.test/a.js?v=%3C1%3E>; rel=preload; as=script; crossorigin",
    ]


@pytest.mark.parametrize(
    "markup",
    [
        SHEET + LONG + SHEET.replace("a.css", "b.css"),
        LONG + SHEET.replace(">", " integrity=sha256-AA>"),
        LONG + SHEET.replace("//", "http://"),
        "<meta name=referrer content=no-referrer>" + LONG + SHEET,
        "<meta http-equiv=content-security-policy content=\"style-src 'self'\">" + LONG + SHEET,
    ],
)
def test_no_preload_is_needless_or_asks_for_what_the_page_would_not(markup):
    assert headed(markup) == ""


@pytest.mark.parametrize(
    ("script", "attribute", "hints"),
    [
        ("<script>1</script>", "", "<https://other.test/b.css>; rel=preload; as=style"),
        ("<script>1</script>", "media=print", ""),
        ("", "", ""),
    ],
    ids=["linked", "not blocking", "inlined"],
)
def test_what_a_blocking_sheet_imports_is_preloaded(script, attribute, hints):
    sheets = {
        "https://site.test/a.css": "@import '//other.test/b.css';",
        "https://other.test/b.css": "p{}" * 20_000,
    }
    markup = f"<meta charset=utf-8><link rel=stylesheet {attribute} href=/a.css>{script}{PROSE}"
    assert rewritten(markup, "lean", sheets=sheets, foot="https://site.test/").hints == hints
