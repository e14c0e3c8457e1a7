import pytest
from hypothesis import given
from hypothesis import strategies as st

from extractors.document import short_key
from extractors.media.glyph_parts import glyph_part, glyphs_in
from tests.samples import PROSE, VIEWPORT, css_of, rewritten, tree_of

SCRIPT = "<script>1</script>"
GOOGLE = "<link rel=stylesheet href='https://fonts.test/css?family={}:400,700'>"


def styled(family, rule, body, face=""):
    css = f"@font-face{{font-family:'{family}';src:url(/f.woff2);{face}}}" + rule.replace("%", f"'{family}'")
    return f"<meta charset=utf-8><style>{css}</style>{body}"


def is_kept(markup, level):
    result = rewritten(VIEWPORT + markup + PROSE + SCRIPT, level)
    return b"f.woff2" in result.data and short_key("https://site.test/f.woff2") not in result.spared


@pytest.mark.parametrize("level", ["lean", "no-scripts"])
@pytest.mark.parametrize(
    ("family", "rule", "text", "kept"),
    [
        ("Gazette", "b{font:bold 12px/1.5 %,Georgia,serif}", "Tide tables", False),
        ("Gazette", "b{font-family:%,sans-serif}", "Таблицы приливов в PDF", False),
        ("Open Sans", "b{font-family:%}", "Tides", False),
        ("Gazette", "b{font-family:%}", "High water comes an hour later on each of these days", False),
        ("Gazette", "b{font-family:%,serif}", "ሰላም ለዓለም", True),
        ("Gazette", "b{font-family:%,serif}", "𝄞 𝅘𝅥𝅮", True),
        ("Noto Sans Khmer", "b{font-family:%,sans-serif}", "", True),
        ("Preeti", "b{font-family:%,Arial}", "Tides", True),
        ("Kantha", "b{font-family:%,Arial}", "g]kfn ;/sf/", True),
        ("Kantha", "b{font-family:%,Arial}", "evsjv‡`k miKvi", True),
        ("Bravura Text", "b{font-family:%,serif}", "", True),
        ("KaTeX_Main", "b{font-family:%,serif}", "sine", True),
        ("Pictos", "b{font-family:%,sans-serif}", "A", True),
        ("Pictos", r"b:before{font-family:%;content:'\e001'}", "", True),
    ],
)
def test_only_a_face_of_ordinary_text_is_spared(level, family, rule, text, kept):
    assert is_kept(styled(family, rule, f"<b>{text}</b>"), level) == kept


@pytest.mark.parametrize(("stack", "kept"), [("%", True), ("%,sans-serif", False)])
def test_a_face_with_no_stand_in_is_refused_only_if_a_generic_family_follows(stack, kept):
    policy = "<meta http-equiv=content-security-policy content=\"style-src 'self'\">"
    rule = f"p{{font-family:{stack}}}"
    assert is_kept(styled("Inter", rule, "", face="font-weight:100 900"), "lean") == kept
    assert is_kept(styled("Inter", rule, policy), "lean") == kept


@pytest.mark.parametrize(
    ("family", "stack", "local"),
    [("Gazette", "%", "Arial"), ("Gazette", "%,serif", "Georgia"), ("Gazette-Bold", "%", "Arial Bold")],
)
def test_a_stand_in_is_of_the_same_kind_and_weight(family, stack, local):
    markup = styled(family, f"p{{font-family:{stack}}}", SCRIPT)
    assert f'local("{local}")' in css_of(tree_of(markup, "lean"))


def test_a_stand_in_takes_its_style_from_the_name_of_the_file():
    css = "@font-face{font-family:G;src:url(G-CondensedBold.woff)}p{font-family:G}"
    assert 'src:local("Roboto Condensed Bold")' in css_of(tree_of(f"<style>{css}</style>{SCRIPT}", "lean"))


def test_a_font_service_is_unlinked_only_for_a_page_that_any_device_can_show():
    tree = tree_of(GOOGLE.format("Open+Sans") + SCRIPT, "lean")
    assert not tree.select("link[href]")
    assert 'font-family:"open sans";src:local("Roboto")' in css_of(tree)
    assert tree_of(f"<meta charset=utf-8>{GOOGLE.format('Menbere')}ሰላም", "lean").select("link[href]")


@pytest.mark.parametrize("form", ['url("{}")', "url({})", "'{}'"])
@pytest.mark.parametrize(("family", "kept"), [("Open+Sans:wght@400;700", False), ("Noto+Sans+Khmer", True)])
def test_an_import_from_a_font_service_goes_like_a_link(form, family, kept):
    address = form.format(f"https://fonts.test/css2?family={family}")
    css = css_of(tree_of(f"<style>@import {address};p{{color:red}}</style>{SCRIPT}", "lean"))
    assert ("fonts.test" in css, 'local("Roboto")' in css) == (kept, not kept) and "p{color:red}" in css


def test_a_family_name_stays_text():
    tree = tree_of(GOOGLE.format("a%22}</style><script>x</script>") + SCRIPT, "lean")
    assert [script.text for script in tree.select("script")] == ["1"]


@given(st.sets(st.integers(0, 0x10FFFF), min_size=1, max_size=25))
def test_glyphs_are_read_back_from_their_part(points):
    assert glyphs_in(glyph_part(points)) == points
