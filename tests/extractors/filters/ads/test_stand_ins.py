"""Pages that wait for a tracker, in Chromium, where every request for one fails."""

import pytest

from extractors.filters.ads.blocker import compile_rules
from extractors.filters.ads.stand_ins import as_script, stand_in_for
from tests.samples import URL, rewritten

GTAG = "dataLayer=[];function gtag(){dataLayer.push(arguments)}"
WAITS = [
    (
        "/analytics.js",
        "ga=function(){(ga.q=ga.q||[]).push(arguments)};ga('send','event',{hitCallback:done})",
        "",
    ),
    ("/analytics.js", "GoogleAnalyticsObject='g'", "g(tracker=>done(tracker.get('clientId')))"),
    ("/ga.js", "_gaq=[['_trackPageview']]", "_gaq.push(['_set','hitCallback',done])"),
    ("/gtm.js?id=GTM-1", "dataLayer=[];dataLayer.hide={end:done}", ""),
    ("/gtm.js?id=GTM-1&l=layer", "layer=[]", "layer.push({event:'buy',eventCallback:done})"),
    ("/gtag/js?id=G-1", GTAG, "gtag('event','buy',{event_callback:done})"),
    ("/matomo.js", "_paq=[]", "_paq.push([function(){this.getVisitorId();done()}])"),
    ("/v1/key/analytics.min.js", "analytics=[['ready',done]]", ""),
    ("/mixpanel-2-latest.min.js", "", "mixpanel.track('buy',{},done)"),
    ("/js/plausible.js", "", "plausible('buy',{callback:done})"),
    ("/metrika/tag.js", "", "ym(1,'reachGoal','buy',{},done)"),
    ("/launch-1.min.js", "", "_satellite.pageBottom();done()"),
]


@pytest.fixture(scope="module")
def ads(tmp_path_factory):
    (file := tmp_path_factory.mktemp("lists") / "compiled").write_bytes(compile_rules(["||tracker.test^"]))
    return file


@pytest.fixture(scope="module")
def tab(chromium):
    return chromium.new_page()


@pytest.mark.parametrize(("path", "before", "after"), WAITS)
def test_a_page_goes_on_without_its_tracker(tab, ads, path, before, after):
    url = f"https://tracker.test{path}"
    start = f"<script>calls=0;done=_=>calls++;{before}</script>"
    inserted = f"s=document.createElement('script');s.src='{url}';document.head.append(s);"
    inserted += f"s.onload=_=>{{{after}}}"
    named = f"{start}<script src='{url}'></script><script>{after}</script>"
    for markup, answer in (
        (rewritten(named, "lean", ads=ads).data, None),
        (rewritten(f"{start}<script>{inserted}</script>", "lean", ads=ads).data, None),
        (named, as_script(stand_in_for(url))),
    ):
        tab.unroute_all()
        tab.route("**/*", lambda route, _, code=answer: route.fulfill(body=code) if code else route.abort())
        tab.route(URL, lambda route, _, body=markup: route.fulfill(body=body, content_type="text/html"))
        tab.goto(URL)
        assert tab.wait_for_function("calls", timeout=10_000).json_value() == 1


def test_a_page_that_names_no_tracker_gets_no_script(ads):
    assert rewritten("<script>go()</script>", "lean", ads=ads).data.count(b"<script") == 1
