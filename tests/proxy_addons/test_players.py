"""Video and sound in a phone's browser: nothing loads before a tap, and a tap plays."""

import pytest

from tests import video
from tests.programs import need
from tests.samples import PROSE, VIEWPORT

STRICT = "default-src 'self'; media-src 'self' blob:; worker-src blob:; style-src 'unsafe-inline'"
SIZE = "width=320 height=180"
PLAYS = "[...document.querySelectorAll('video,audio')].some(each => each.currentTime > 0.1 && !each.paused)"
BUILT = "const v=document.createElement('video');v.muted=true;v.width=320;v.height=180;"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    need("ffmpeg")
    folder, small = tmp_path_factory.mktemp("ladder"), tmp_path_factory.mktemp("films")
    renditions = [
        video.film(small / "long.mp4", 40, "160x90", "-b:v", "100k"),
        video.film(small / "large.mp4", 8, "1280x720", "-b:v", "900k"),
    ]
    video.package(folder, [video.film(small / "short.mp4", 8, "160x90", "-b:v", "100k"), renditions[1]])
    return folder, renditions[0].read_bytes()


@pytest.fixture
def ladder(origin, files):
    need("npm")
    return video.publish(origin, files[0], f"/ladder{len(origin.routes)}")


@pytest.fixture
def film(origin, files):
    return origin.add(video.serving(files[1]), path=f"/film{len(origin.routes)}.mp4")


@pytest.fixture
def visit(pared, chromium):
    context = pared.phone(chromium)

    def opened(url, level="lean"):
        pared.client(f"level={level}", address="127.0.0.1")
        tab = context.new_page()
        tab.on("pageerror", lambda error: errors.append(error))
        tab.goto(url)
        tab.wait_for_timeout(300)
        return tab

    errors = []
    yield opened
    context.close()
    pared.client("reset", address="127.0.0.1")
    assert not errors


def tap(tab, selector="video"):
    box = tab.locator(selector).first.bounding_box()
    tab.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 3)


def until(tab, condition):
    """Playwright's own waiting needs `unsafe-eval`."""
    for _ in range(300):
        if tab.evaluate(condition):
            return
        tab.wait_for_timeout(50)
    raise AssertionError(f"waited in vain for {condition}")


def fetched(origin, prefix):
    return [
        each.path.rpartition("/")[2] for each in origin.seen if (origin.url + each.path).startswith(prefix)
    ]


@pytest.mark.parametrize(
    ("player", "level"),
    [("hls.js", "lean"), ("hls.js", "no-media"), ("dash.js", "no-media"), ("video.js", "lean")],
)
def test_a_real_player_waits_for_a_tap_and_then_plays_the_small_rendition(
    visit, origin, ladder, player, level
):
    tab = visit(video.player_page(origin, player, ladder, content_security_policy=STRICT), level)
    if level == "lean":
        tab.wait_for_timeout(700)
        assert not [name for name in fetched(origin, ladder) if name.endswith(".m4s")]
    else:
        assert not fetched(origin, ladder)
    tap(tab)
    until(tab, PLAYS)
    assert tab.evaluate("document.querySelector('video').videoHeight") == 90
    assert not [name for name in fetched(origin, ladder) if "stream1" in name]


def test_no_way_of_starting_a_file_fetches_it(visit, origin, film):
    ways = [
        f"{BUILT}v.autoplay=true;v.src='{film}';document.body.append(v)",
        f"{BUILT}v.preload='auto';v.setAttribute('src','{film}');v.load()",
        f"{BUILT}v.src='{film}';v.play().catch(error=>window.refusal=error.name)",
        f"document.body.insertAdjacentHTML('beforeend','<video muted autoplay><source src={film}></video>')",
        f"host.attachShadow({{mode:'closed'}}).innerHTML='<video muted autoplay src={film}></video>'",
        f"new Audio('{film}')",
        "setTimeout(()=>{plain.preload='auto';plain.autoplay=true;plain.load();plain.click()})",
    ]
    markup = (
        f"<video id=plain muted autoplay src={film}></video><audio src={film}></audio><div id=host></div>"
    )
    tab = visit(
        origin.add(f"{VIEWPORT}{PROSE}{markup}" + "".join(f"<script>{{{way}}}</script>" for way in ways))
    )
    tap(tab, "p")
    tab.wait_for_timeout(600)
    assert not origin.asked(film)
    assert tab.evaluate("refusal") == "NotAllowedError"
    assert tab.evaluate("document.querySelectorAll('script').length") == len(ways)


@pytest.mark.parametrize(
    ("markup", "target", "level"),
    [
        (f"<video {SIZE} src=FILM autoplay muted loop></video>", "video", "lean"),
        (
            f"<video id=v {SIZE} src=FILM></video>{PROSE}"
            "<button onclick='v.load();v.oncanplay=v.play'>Go</button><script>0</script>",
            "button",
            "lean",
        ),
        (
            "<div id=d style=height:180px>Thumbnail</div><script>d.onclick=()=>setTimeout(()=>"
            f"d.innerHTML='<video {SIZE} src=FILM autoplay></video>',1100)</script>",
            "#d",
            "lean",
        ),
        (
            f"<div id=root><video {SIZE} src=FILM controls></video></div><script>0</script>",
            "video",
            "no-media",
        ),
    ],
    ids=["no script", "a button apart", "a slow thumbnail", "an application"],
)
def test_a_tap_plays_a_file(visit, origin, film, markup, target, level):
    tab = visit(origin.add(VIEWPORT + markup.replace("FILM", film) + PROSE), level)
    assert not origin.asked(film)
    tab.locator(target).scroll_into_view_if_needed()
    tap(tab, target)
    until(tab, PLAYS)


def test_a_call_needs_no_tap(visit, origin):
    camera = (
        "const c=document.createElement('canvas');setInterval(()=>c.getContext('2d').fillRect(0,0,9,9),20);"
    )
    camera += "setTimeout(()=>v.srcObject=c.captureStream())"
    markup = f"<video id=v autoplay muted></video><script>{camera}</script>"
    tab = visit(origin.add(VIEWPORT + markup + PROSE))
    until(tab, PLAYS)
    assert not tab.evaluate("v.controls")


def test_another_sites_player_loads_on_a_tap(visit, origin, film):
    player = origin.add(f"<video {SIZE} src={film} autoplay muted></video>", path="/player/7")
    elsewhere = player.replace("127.0.0.1", "localhost")
    tab = visit(origin.add(f"{VIEWPORT}<iframe {SIZE} src={elsewhere}></iframe>{PROSE}"))
    assert not origin.asked(player)
    tap(tab, "iframe")
    tab.frame_locator("iframe").locator("video").wait_for()
    until(tab.frames[1], PLAYS)


def test_a_tapped_file_offers_its_small_copy_which_plays_and_seeks(visit, origin, film):
    tab = visit(origin.add(f"{VIEWPORT}<video src={film}></video>{PROSE}"), "no-media")
    tab.click("text=[small]")
    until(tab, "document.querySelector('video')?.duration > 39")
    tab.evaluate("const v = document.querySelector('video'); v.currentTime = 37; v.play()")
    until(tab, "document.querySelector('video').currentTime > 37.2")
    tab.click("text=Sound only")
    until(tab, "document.querySelector('audio')?.duration > 39")
    tab.evaluate("document.querySelector('audio').play()")
    until(tab, PLAYS)
    tab.click("text=Original")
    until(
        tab,
        f"(v => v?.currentSrc == '{film}' && v.duration)(document.querySelector('video'))",
    )


def test_a_playing_file_can_be_switched_to_its_small_copy(visit, origin, film):
    elsewhere = film.replace("127.0.0.1", "localhost")
    tab = visit(origin.add(f"{VIEWPORT}<video id=v {SIZE} src={elsewhere} controls></video>{PROSE}"))
    tap(tab)
    tab.click("text=Small")
    until(tab, "v.currentSrc.includes('/.pared/small') && v.currentTime > 1")


def test_a_download_gets_the_file_and_a_link_gets_the_offer(pared, chromium, origin, files):
    data = files[1] + b"\0" * 1_000_000
    url = origin.add(video.serving(data), path="/whole.mp4")
    with pared.phone(chromium) as context:
        tab = context.new_page()
        tab.goto(origin.add(f"{VIEWPORT}<a href={url} download>Save</a> <a href={url}>Watch</a>"))
        with tab.expect_download() as saving:
            tab.click("text=Save")
        assert saving.value.path().read_bytes() == data
        tab.click("text=Watch")
        tab.locator("text=Sound only").wait_for()
        tab.click("text=Original")
        until(tab, "document.querySelector('video')?.duration > 39")
