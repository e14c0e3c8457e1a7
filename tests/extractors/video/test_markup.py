"""What changes in a page for its players, frames and thumbnails."""

import pytest

from extractors.video.policy import Admitted, admitting
from tests.samples import PROSE, VIEWPORT, rewritten, tree_of

DIGEST = "'sha256-AAAA'"
YOUTUBE = "https://www.youtube.com/embed/abcdefghijk"


def test_only_attributes_change_in_the_body():
    markup = f"<div><video src=a.mp4 autoplay></video><iframe src={YOUTUBE}></iframe></div>"
    tree = tree_of(f"{markup}<script src=a.js></script>", "lean")
    assert [each.tag for each in tree.select("body > div *")] == ["video", "iframe"]
    assert dict(tree.select_one("video").attrs) == {"src": "a.mp4", "preload": "none", "controls": ""}
    assert "NotAllowedError" in tree.select_one("head > script").text


def test_a_user_can_let_video_play_by_itself():
    tree = tree_of(
        "<video src=a.mp4 autoplay></video><script src=a.js></script>",
        "lean",
        switched_off=frozenset({"autoplay"}),
    )
    assert tree.select_one("video[autoplay]:not([preload])") and len(tree.select("script")) == 1


@pytest.mark.parametrize(
    "markup",
    [
        "<script>document.title = 1</script>",
        "<video src=a.mp4></video>",
        "<meta http-equiv=content-security-policy content=\"script-src 'none'\"><script src=a.js></script>",
    ],
)
def test_a_page_that_can_start_no_player_gets_no_script(markup):
    assert b"NotAllowedError" not in rewritten(VIEWPORT + markup + PROSE, "lean").data


@pytest.mark.parametrize(
    ("policy", "widened"),
    [
        ("default-src 'self'", f"default-src 'self'; script-src 'self' {DIGEST}"),
        ("script-src a.test; script-src-elem b.test", f"script-src a.test; script-src-elem b.test {DIGEST}"),
        ("script-src 'unsafe-inline'", "script-src 'unsafe-inline'"),
        ("script-src 'unsafe-inline' 'nonce-a'", f"script-src 'unsafe-inline' 'nonce-a' {DIGEST}"),
        ("img-src *, Script-Src 'self';", f"img-src *, Script-Src 'self' {DIGEST}"),
    ],
)
def test_a_policy_admits_the_script_and_all_that_it_did(policy, widened):
    assert admitting(policy, Admitted(DIGEST)) == widened


@pytest.mark.parametrize(
    ("frame", "waits"),
    [
        (f"src={YOUTUBE} width=560 height=315", True),
        ("src=https://www.google.com/maps/embed?pb=1", True),
        ("src=https://www.openstreetmap.org/export/embed.html?bbox=1", True),
        ("src=https://tunes.test/e/1 allow='autoplay; encrypted-media'", True),
        ("src=https://help.test/chat/7 height=500", True),
        ("src=https://cdn.site.test/player/1", False),
        ("src=https://charts.test/embed/1 allowfullscreen", False),
        ("src=https://pay.test/video/checkout allow=payment", False),
        (f"src={YOUTUBE}?enablejsapi=1", False),
        (f"src={YOUTUBE} width=1 height=1", False),
        ("src=https://[/player/", False),
    ],
)
def test_which_frames_wait_for_a_tap(frame, waits):
    assert ("srcdoc" in tree_of(f"<iframe {frame}></iframe>", "lean").select_one("iframe").attrs) == waits


def test_a_frames_title_and_address_stay_text():
    frame = tree_of("<iframe title='<img src=x>' src=\"https://a.test/video/'><img>\"></iframe>", "lean")
    assert "<img" not in frame.select_one("iframe").attr("srcdoc")


@pytest.mark.parametrize("level", ["no-scripts", "reader"])
@pytest.mark.parametrize(
    ("facade", "address"),
    [
        ("<div class=player data-src=/embed/one><img src=a.jpg></div>", "https://site.test/embed/one"),
        (
            "<a href=# data-video-url=/films/one.mp4?t=2><img src=a.jpg></a>",
            "https://site.test/films/one.mp4?t=2",
        ),
        ("<lite-youtube videoid=abcdefghijk></lite-youtube>", YOUTUBE),
        ("<div class=youtube-player data-id=abcdefghijk></div>", YOUTUBE),
        ("<figure data-vimeo-id=123456><img src=a.jpg></figure>", "https://player.vimeo.com/video/123456"),
        (f"<button onclick=\"show('{YOUTUBE}')\">Watch</button>", YOUTUBE),
        (
            f"<div data-html='<iframe src=\"{YOUTUBE}?a=1&amp;amp;b=2\"></iframe>'></div>",
            f"{YOUTUBE}?a=1&b=2",
        ),
        (f"<div><img src=a.jpg><template><iframe src={YOUTUBE}></iframe></template></div>", YOUTUBE),
        ('<div data-setup=\'{"file":"\\/films\\/one.webm"}\'></div>', "https://site.test/films/one.webm"),
    ],
)
def test_a_video_behind_a_thumbnail_gets_one_link(facade, address, level):
    tree = tree_of(f"<article><h1>Tides</h1>{PROSE}{facade}{PROSE}</article>", level)
    assert [a.attr("href") for a in tree.select("a:not(template *)") if "[video" in a.text] == [address]


@pytest.mark.parametrize(
    "markup",
    [
        "<div class=video data-src=/videos/thumb.jpg></div>",
        "<div class=comments data-url=/embed/comments></div>",
        "<div class=share data-url=/videos/this-page></div>",
        "<div class=player data-src='javascript:a/embed/b'></div>",
        "<a class=youtube href=/channel data-id=social-link>Our channel</a>",
    ],
)
def test_other_data_gets_no_link(markup):
    assert "[video" not in tree_of(markup).text
