from base64 import b64encode
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from extractors.filters.script_strings import LONGEST, built_strings
from tests.samples import PROSE, VIEWPORT, rewritten, tree_of

ADDRESS = "office@harbour.example"
LINK = f'<a href="mailto:{ADDRESS}">{ADDRESS}</a>'
KEYED = bytes([0x5A, *(byte ^ 0x5A for byte in ADDRESS.encode())]).hex()
WRITE = f"document.write('{LINK}')"
MASKED = [
    f"<a href=/cdn-cgi/l/email-protection data-cfemail={KEYED}>[email protected]</a>",
    f"<a href=/cdn-cgi/l/email-protection#{KEYED}><span data-cfemail={KEYED}>[email protected]</span></a>",
    "<script>var u='office', d='harbour.example';"
    "document.write('<a href=mailto:'+u+'@'+d+'>'+u+'@'+d+'</a>')"
    "</script><noscript>[email protected]</noscript>",
    "<span id=cloak7>[email protected]</span><script>document.getElementById('cloak7').innerHTML = '';"
    "var addy7 = '&#111;ff&#105;ce' + '&#64;'; addy7 = addy7 + 'harbour' + '&#46;' + 'example';"
    "document.getElementById('cloak7').innerHTML +="
    "'<a href=\\'mailto:' + addy7 + '\\'>' + addy7 + '<\\/a>';</script>",
    f"<script>eval(unescape('{quote(WRITE, safe='')}'))</script>",
    f"<script>document.write(atob('{b64encode(LINK.encode()).decode()}'))</script>",
    f"<script>document.write(String.fromCharCode({','.join(str(ord(one)) for one in ADDRESS)}))</script>",
    f"<script>document.write('{ADDRESS[::-1]}'.split('').reverse().join(''))</script>",
    "<span data-user=office data-domain=harbour.example></span>",
    f"<a href=# data-email={b64encode(ADDRESS.encode()).decode()}>us</a>",
    "<a href=javascript:; data-enc-email=bssvpr[at]uneobhe.rknzcyr>us</a>",
    "<a href=\"javascript:linkTo_UnCryptMailto('nbjmup+pggjdfAibscpvs/fybnqmf');\">us</a>",
]


@pytest.mark.parametrize("level", ["no-scripts", "reader"])
@pytest.mark.parametrize("masked", MASKED)
def test_a_masked_address_shows(masked, level):
    text = tree_of(f"{PROSE}<p>For a copy of the whole table, write to {masked} and say why.</p>", level).text
    assert text.count(ADDRESS) == 1
    assert "protected" not in text


@pytest.mark.parametrize(
    "markup",
    [
        "<script>document.write('<script src=//cdn.test/lib@1.2/x.js><\\/script>')</script>",
        "<script>var user = 'ann@site.test'; track(user)</script>",
        "<span data-cfemail=zz></span><span data-email=%%%>Ann</span>",
    ],
)
def test_nothing_else_becomes_an_address(markup):
    assert "@" not in tree_of(markup).text


def test_an_unmasked_address_stays_text():
    keyed = bytes([0, *b"<img src=x>"]).hex()
    assert not tree_of(f"<span data-cfemail={keyed}></span>").select("img")


@given(st.lists(st.sampled_from(["a", "=", "+=", "+", "(", ")", "'x'", "eval", "atob", ",", "9", "'", ";"])))
def test_any_script_can_be_read(tokens):
    assert all(len(text) <= LONGEST for text in built_strings(" ".join(tokens)))


def test_a_script_that_feeds_itself_ends():
    assert built_strings("a='eval(a);';eval(a);" + "a+=a;" * 100)


@pytest.mark.parametrize("level", ["no-scripts", "reader"])
def test_formulas_show(level):
    tree = tree_of(
        f"{PROSE}<p>The height follows <span class=MathJax_Preview>h</span>"
        "<script type=math/tex>h < t^2</script>,"
        " <script type='math/tex; mode=display'>% <![CDATA[\n\\int h %]]></script> and"
        " <script type=math/mml><math><mi>x</mi></math></script> for the first hour of the flood.</p>",
        level,
    )
    assert "follows h < t^2, \\int h and x for" in " ".join(tree.text.split())
    assert tree.select("math mi")


def test_streamed_pieces_take_their_places():
    tree = tree_of(
        "<h1>Tides</h1><!--$?--><template id=B:0></template><p>Loading</p><!--/$--><h2>End</h2>"
        "<div hidden id=S:0><p>High<template id=P:1></template></div><div hidden id=S:1> at noon</div>"
        '<script>$RS("S:1","P:1");$RC("B:0","S:0")</script>'
    )
    assert "TidesHigh at noonEnd" in tree.text


@pytest.mark.parametrize(("body", "refreshes"), [(PROSE, False), ("<input name=q>", False), ("", True)])
def test_only_an_empty_page_sends_away_a_browser_without_scripts(body, refreshes):
    markup = f"{VIEWPORT}<noscript><meta http-equiv=Refresh content='0;url=/basic'></noscript>{body}"
    assert (b"/basic" in rewritten(markup).data) == refreshes
