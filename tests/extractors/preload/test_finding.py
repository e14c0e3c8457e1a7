import pytest
from hypothesis import given
from hypothesis import strategies as st

from extractors.dom.page import Page
from extractors.preload import Kind, Preload
from extractors.preload.finding import LARGEST_LAZY, NEAR_THE_TOP, files_in, files_of_page
from extractors.settings import Settings

BASE = "https://site.test/dir/"


def preloads(markup):
    return files_of_page(Page.parse(f"<meta name=viewport content=width=360>{markup}", BASE, Settings()))


def by_name(files):
    return {file.url.removeprefix(BASE): file for file in files}


def test_only_what_every_browser_loads_is_listed():
    files = preloads(
        "<link rel=stylesheet href=a.css><link rel='alternate stylesheet' href=no.css>"
        "<link rel=icon href=no.ico><script src=head.js></script><script async src=async.js></script>"
        "<script type=module src=m.js></script><script type=text/template src=no.js></script>"
        "<script nomodule src=no2.js></script><body><img src=a.png><img src=no.png srcset='b.png 2x'>"
        "<img srcset='no2.png 1x, no3.png 2x'><img src='data:,'><img src=''>"
        "<picture><source srcset=c.avif><img src=no4.png></picture><p style='background:url(c.png)'>"
    ).files
    assert list(by_name(files)) == ["a.css", "head.js", "async.js", "m.js", "a.png", "b.png", "c.png"]
    assert list(by_name(file for file in files if file.blocking)) == ["a.css", "head.js"]


def test_only_the_first_lazy_pictures_are_listed_and_only_if_small():
    files = preloads("".join(f"<img loading=lazy src={n}.jpg>" for n in range(50))).files
    assert [file.largest for file in files] == [LARGEST_LAZY] * NEAR_THE_TOP


@pytest.mark.parametrize(
    ("written", "asked"),
    [
        (" a b.js#top ", "a%20b.js"),
        ("é.js?x=1&amp;y=|", "%C3%A9.js?x=1&y=|"),
        ("//SITE.test:443/dir/a?", "a?"),
    ],
)
def test_addresses_are_spelt_as_a_browser_sends_them(written, asked):
    assert list(by_name(preloads(f'<script src="{written}"></script>').files)) == [asked]


def test_a_sheet_names_the_files_of_the_rules_that_apply():
    css = b"""/* @import 'no.css'; */ @import url('b.css');
    @font-face{font-family:Icons;src:url(f.eot),url('icons.woff2?v=1')}
    @font-face{font-family:Other;src:url(other.woff)}
    @font-face{font-family:Other;src:url(greek.woff);unicode-range:U+0370-03FF}
    .icon::before{font:12px Icons} p.icon{background:url(old.png)} p.icon{background:url(new.png)}
    .absent{background:url(no.png)} p:hover{background:url(no2.png)}
    @media (min-width:900px){p{background:url(no3.png)}}"""
    files = by_name(files_in(Preload(BASE + "a.css", Kind.STYLE), css, preloads("<p class=icon>")))
    assert list(files) == ["b.css", "new.png", "icons.woff2?v=1"]


def test_a_module_names_those_that_it_imports_at_once():
    code = b"import {a} from './b.js';import'./c.js';import 'bare';let later = () => import('./no.js')"
    modules = files_in(Preload(BASE + "a.js", Kind.SCRIPT, module=True), code, preloads(""))
    assert list(by_name(modules)) == ["b.js", "c.js"]


@given(st.text())
def test_any_address_gives_a_web_address_or_none(address):
    files = preloads(f"<img src='{address}'><style>p{{background:url({address})}}</style><p>").files
    assert all(file.url.isascii() and file.url.startswith("http") for file in files)


def test_an_icon_font_that_the_page_takes_cut_is_not_listed():
    cut = BASE.replace(".test/", ".test/.pared/glyphs-e001/") + "icons.woff2"
    css = b"@font-face{font-family:Icons;src:url(icons.woff2)}p{font:1em Icons}"
    page = preloads(f'<style>@font-face{{font-family:Icons;src:url("{cut}")}}p{{font:1em Icons}}</style><p>')
    assert not page.files
    assert not files_in(Preload(BASE + "a.css", Kind.STYLE), css, page)
