import gzip

import pytest

from extractors.filters.ads.blocker import Blocker, compile_rules
from extractors.filters.ads.lists import BUILT_IN, read_rules
from tests.samples import URL, tree_of

RULES = [
    "||ads.test^",
    "||mixed.test^",
    "@@||mixed.test/player.js$domain=video.test",
    "/banner/*$image",
    "##.sponsored",
    '##a[href^="https://shop.test/?aff"]',
    "site.test##main",
    "site.test##div:-abp-has(> b)",
]
HOSTS = "# comment\r\n127.0.0.1 localhost\r\n0.0.0.0 Ads.test  pixel.test # two\r\n\r\nbare.test\r\n"


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    (file := tmp_path_factory.mktemp("lists") / "compiled").write_bytes(compile_rules(RULES))
    return file


@pytest.mark.parametrize(
    "data",
    [
        HOSTS.encode(),
        HOSTS.encode("utf-8-sig"),
        HOSTS.encode("utf-16"),
        gzip.compress(HOSTS.encode(), mtime=0),
    ],
)
def test_hosts_files_as_people_save_them(data):
    assert list(read_rules(data)) == ["||ads.test^", "||pixel.test^", "||bare.test^"]


def test_adblock_lists_pass_as_they_are():
    assert list(read_rules("\n".join(["[Adblock Plus 2.0]", "! title", *RULES, "ad.js"]).encode())) == [
        *RULES,
        "ad.js",
    ]


def test_the_built_in_list_names_hosts():
    assert "||doubleclick.net^" in read_rules(BUILT_IN.read_bytes())


def test_a_host_is_refused_only_if_nothing_from_it_is_allowed(compiled):
    blocker = Blocker(compiled)
    assert blocker.blocks_host("cdn.ads.test", "site.test")
    assert blocker.blocks_host("mixed.test", "site.test")
    assert not blocker.blocks_host("mixed.test", "www.video.test")
    assert not blocker.blocks_host("site.test", "site.test")
    assert blocker.blocks("https://site.test/banner/1.png", URL, "image")
    assert not blocker.blocks("https://site.test/banner/1.js", URL, "script")


def test_ads_and_preconnects_leave_the_tree(compiled):
    tree = tree_of(
        "<link rel=preconnect href=//cdn.test><script src=//ads.test/a.js></script><img src=/banner/1.png>"
        "<link rel=stylesheet href=//ads.test/a.css>"
        "<img src=keep.png><div class=sponsored>Buy</div><a href='https://shop.test/?aff=1'>Buy</a>",
        "lean",
        ads=compiled,
    )
    assert [one.attr("src") for one in tree.select("[src]")] == ["keep.png"]
    assert not tree.select("link")
    assert "Buy" not in tree.text


def test_a_page_with_scripts_keeps_every_element_and_loads_no_ad(compiled):
    slot = "<div class=sponsored><b>Buy</b><img src=own.png></div><iframe src=//ads.test/f></iframe>"
    tree = tree_of(
        f"<div id=app>{slot}<script src=//ads.test/a.js></script></div><script>x</script>",
        "lean",
        ads=compiled,
    )
    assert [one.tag for one in tree.select("#app *")] == ["div", "b", "img", "iframe", "script"]
    assert tree.select_one(".sponsored").attr("style") == "display:none!important"
    assert not tree.select("[src]")


def test_a_rule_cannot_take_the_whole_page(compiled):
    assert "tide" in tree_of("<main><h1>Title</h1>", "lean", ads=compiled).text
