import pytest
from hypothesis import given
from hypothesis import strategies as st

from extractors.css import syntax
from tests.samples import PROSE, VIEWPORT, css_of, data_uri, font, rewritten, tree_of

BODY = "<nav class=top><a href=/>Home</a></nav><input type=checkbox id=c><details><summary>More</details>"
SHEET = "https://cdn.test/css/main.css"
LINK = f"<link rel=stylesheet href={SHEET}>"


def inlined(css, body=BODY, level="no-scripts", **more):
    return tree_of(LINK + body, level, sheets={SHEET: css, **more})


@pytest.mark.parametrize(
    "selector",
    [".top a", ".top a:hover", "#c:checked~p", "details[open]", "p:before", "a:not(:focus)", "p:novel(x)"],
)
def test_a_rule_that_can_match_is_inlined(selector):
    tree = inlined(f"{selector},.absent{{color:red}}")
    assert css_of(tree) == f"{selector}{{color:red}}"
    assert [link.attr("href") for link in tree.select("link")] == ["data:,"]


@pytest.mark.parametrize(
    "css",
    [
        ".absent:hover,nav p,table{color:red}",
        "@media print{p{color:red}}",
        "@keyframes spin{to{rotate:1turn}}",
        ":root{--unused:red}",
        "p{-ms-zoom:1;*display:inline}",
    ],
)
def test_what_cannot_apply_goes(css):
    assert css_of(inlined(css)) == ""


def test_definitions_in_use_stay():
    css = css_of(inlined(":root{--a:var(--b);--b:spin;--c:1}p{animation:var(--a)}@keyframes spin{to{top:0}}"))
    assert all(kept in css for kept in ("--a:", "--b:", "@keyframes spin"))
    assert "--c" not in css


def test_imports_are_followed_and_addresses_keep_their_meaning():
    more = {"https://cdn.test/css/sub/a.css": '@import "../main.css";a{background:url(i.png)}'}
    css = css_of(inlined("@import url(sub/a.css) (orientation:portrait);p{color:red}", **more))
    assert (
        css == "@media(orientation:portrait){a{background:url(https://cdn.test/css/sub/i.png)}}p{color:red}"
    )


def test_a_sheet_that_cannot_be_had_stays_linked_with_all_that_it_may_use():
    tree = tree_of(LINK + "<div class=card data-state=open hidden>Text</div>")
    assert tree.select_one("link").attr("href") == SHEET
    assert tree.select_one("div.card[data-state]").text == "Text"


def test_a_sheet_cannot_end_its_style_element():
    tree = inlined('p::after{content:"</style><h6>out</h6>"}')
    assert not tree.select("h6")


def test_dead_attributes_symbols_and_hidden_bulk_go():
    tree = inlined(
        ".used,[data-on]{color:red}.gone{display:none}",
        "<div class='used unused' data-on data-track=1 aria-label=Box><svg><symbol id=a><path/></symbol>"
        "<symbol id=b><path/></symbol><use href=#b /></svg></div><div class=gone>Bulk</div>",
    )
    assert set(tree.select_one("div").attrs) == {"class", "data-on", "aria-label"}
    assert tree.select_one("div").attr("class") == "used"
    assert [symbol.attr("id") for symbol in tree.select("symbol")] == ["b"]
    assert "Bulk" not in tree.text


def test_hidden_fields_are_still_sent():
    tree = inlined("div{display:none}", "<form><div>Bulk<input name=token value=1></div><button>Go</form>")
    assert tree.select_one("form [name=token]")


def test_white_space_that_shows_is_untouched():
    kept = "  one\n\n    &lt;two&gt;  "
    tree = inlined(
        ".poem{white-space:pre-wrap}",
        f"<pre><b>{kept}</b></pre><textarea>{kept}</textarea><div class=poem><i>{kept}</i></div>",
    )
    assert {one.text for one in tree.select("b, textarea, i")} == {"  one\n\n    <two>  "}


def test_backgrounds_go_with_the_pictures():
    body = "<div style='background:url(b.png)'></div>"
    assert "png" not in inlined("p{background:red url(a.png)}", body, "no-images").html


def test_text_faces_go_and_icon_fonts_stay_with_their_glyphs_noted():
    css = (
        "@font-face{font-family:Gazette;src:url(g.woff2)}@font-face{font-family:Pictos;src:url(p.woff2)}"
        r"p{font-family:Gazette,serif}.i:before{font-family:Pictos;content:'\e005'}.x:before{content:'\e006'}"
    )
    result = rewritten(VIEWPORT + LINK + "<i class=i></i>" + PROSE, sheets={SHEET: css})
    assert b"p.woff2" in result.data
    assert b"g.woff2" not in result.data
    assert 0xE005 in result.glyphs
    assert 0xE006 not in result.glyphs


def test_an_embedded_icon_font_is_cut():
    uri = data_uri(font("Pictos", range(0xE000, 0xE080), advance=1000), "font/ttf")
    css = rf"@font-face{{font-family:Pictos;src:url({uri})}}p:before{{font-family:Pictos;content:'\e005'}}"
    assert len(css_of(inlined(css))) < len(uri) / 5


HEAVY = "@media print{p{color:red}}.shut{display:none}" + "".join(f".n{n}{{top:0}}" for n in range(4000))


def at_lean(body, css=HEAVY):
    return tree_of(LINK + body, "lean", sheets={SHEET: css}, foot="/settings")


def test_at_lean_a_page_without_scripts_loses_only_rules_that_cannot_match():
    tree = at_lean("<main class=shut data-x=1>Shut</main><script type=application/ld+json>{}</script>")
    assert css_of(tree) == "@media print{p{color:red}}.shut{display:none}"
    assert tree.select_one("main").html == '<main class="shut" data-x="1">Shut</main>'


@pytest.mark.parametrize(
    "body",
    [
        "<script src=a.js></script>",
        "<b onclick=go()></b>",
        "<iframe src=/frame></iframe>",
        "<meta http-equiv=Content-Security-Policy content='style-src https:'>",
    ],
)
def test_at_lean_sheets_stay_linked_if_a_script_or_policy_needs_them(body):
    assert at_lean(body).select_one("link").attr("href") == SHEET


def test_at_lean_a_light_sheet_stays_linked():
    assert at_lean("", "p{color:red}").select_one("link")


def test_at_lean_an_embedded_text_face_goes():
    face = data_uri(font("Gazette", range(0x20, 0x17F)), "font/ttf")
    css = f"@font-face{{font-family:G;src:url({face})}}p{{font-family:G}}"
    tree = tree_of(f"<style>{css}</style><script>go()</script>", "lean")
    assert css_of(tree).startswith("@font-face{font-family:G;src:url(data:,)}p{font-family:G}")


@pytest.mark.parametrize(
    ("query", "stays"), [("css?family=Lato:400", False), ("css2?family=Lato&family=Material+Icons", True)]
)
def test_a_font_service_is_asked_only_for_icons(query, stays):
    tree = tree_of(f"<link rel=stylesheet href='https://fonts.test/{query}'>", "lean")
    assert bool(tree.select("link")) is stays


@given(
    st.lists(st.sampled_from([*"{}();:,\"'\\[] \n&", "p", "@media", "@import", "url(", "/*", "*/", "top:0"]))
)
def test_any_sheet_leaves_the_text(pieces):
    assert "tide" in inlined("".join(pieces)).text


def test_braces_in_strings_and_addresses_are_text():
    (rule,) = syntax.parse('a[x="{"]{content:"};";/* } */background:url(a;}.png)}')
    assert syntax.declarations(rule.items[0]) == [("content", '"};"'), ("background", "url(a;}.png)")]
