import pytest
from hypothesis import given
from hypothesis import strategies as st

from extractors.legacy import LegacyBrowser, charset_label, in_charset
from extractors.legacy.bridge import off_bridge, onto_bridge
from tests.samples import rewritten


def simple(markup, **options):
    made = rewritten(markup, "lean", old=LegacyBrowser(), switched_on=frozenset({"scripts"}), **options)
    assert made.media_type == "text/html"
    return made.data.decode().partition("<body>")[2].partition("</body>")[0]


@pytest.mark.parametrize(
    ("markup", "written"),
    [
        ("<section class=a><mark>Hi</mark><svg><text>x</svg></section>", "<div><b>Hi</b></div>"),
        ("<a href=#n>Up</a><p id=n>Note", '<a href="#n">Up</a><a name="n"></a><p>Note</p>'),
        ("<a href=/é aria-label=Home><svg></svg></a>", '<a href="/%C3%A9">Home</a>'),
        ("<img data-src=/a.jpg width=720 height=400>", '<img width="360" height="200" src="/a.jpg" alt="">'),
        ("<p><img src=/logo.svg alt=Logo>", "<p>Logo</p>"),
        ("<base href=http://b.test/c/><a href=d>On</a>", '<a href="http://b.test/c/d">On</a>'),
        ("<p>The story<p hidden>Menu</p><p>goes on", "<p>The story</p><p>goes on</p>"),
        ("<p>Wait<p hidden>The whole story", "<p>The whole story</p>"),
        ("<pre> a\n  &lt;b></pre>", "<pre> a\n  &lt;b&gt;</pre>"),
        (
            "<noscript><p>Turn them on</noscript><script src=/a></script><div id=root></div>",
            "<p>Turn them on</p>",
        ),
        ("<frameset><frame src=/menu name=menu></frameset>", '<a href="/menu">[frame: menu]</a>'),
    ],
)
def test_newer_markup_becomes_older(markup, written):
    assert written in simple(markup)


def test_a_form_sends_what_it_did():
    form = simple("<form><input type=email name=e><button name=do value=7>Send</button></form>")
    assert '<input type="text" name="e"> Send <input type="submit" name="do" value="7">' in form


def test_xhtml_goes_out_as_html():
    page = '<html xmlns="http://www.w3.org/1999/xhtml"><body><p>Hi<br/></p></body></html>'
    assert simple(page.encode(), media_type="application/xhtml+xml") == "<p>Hi<br></p>"


@pytest.mark.parametrize(
    ("typed", "label"),
    [(" UTF8", "utf-8"), ("ISO 8859-1", "iso-8859-1"), ("KOI8_R", "koi8-r"), ("ascii", "us-ascii")],
)
def test_charsets_as_typed(typed, label):
    assert charset_label(typed) == label == charset_label(label)


@pytest.mark.parametrize("typed", ["", "utf-16", "rot13", "klingon"])
def test_what_is_no_charset_of_pages(typed):
    with pytest.raises(ValueError, match="give a charset"):
        charset_label(typed)


@given(st.text(), st.sampled_from(["us-ascii", "iso-8859-1", "macintosh", "koi8-r", "gbk", "windows-874"]))
def test_recoding_adds_no_markup(text, charset):
    assert in_charset(text, charset, markup=True).count(b'"') == text.count('"')


@pytest.mark.parametrize("url", ["https://a.test", "https://a.test/b?c=:1", "https://[::1]:8443/"])
def test_the_bridge_leads_back(url):
    assert onto_bridge(url).startswith("http://") and off_bridge(onto_bridge(url), 8443) == url
