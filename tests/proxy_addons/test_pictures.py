"""Pictures, fonts and stylesheets through a running proxy, and in a phone's browser."""

import gzip

import pytest

from tests.running import PICTURE
from tests.samples import PROSE, VIEWPORT, animation, font, opened, photo, saved

PHOTO = saved(photo(1200, 900))
SIZES = "[...document.images].map(image => [image.width, image.height])"


@pytest.fixture
def phone(pared, chromium):
    """Opens a page at a level."""
    context = pared.phone(chromium, device_scale_factor=2)

    def visit(url, level):
        pared.client(f"level={level}", address="127.0.0.1")
        tab = context.new_page()
        tab.goto(url)
        return tab

    yield visit
    context.close()
    pared.client("reset", address="127.0.0.1")


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        (PHOTO, {"content_type": "image/png"}),
        (PHOTO, {"content_type": "application/octet-stream"}),
        (gzip.compress(PHOTO), {"content_type": "image/jpeg", "content_encoding": "gzip"}),
    ],
    ids=["another format", "no format", "coded"],
)
def test_a_picture_is_shrunk_whatever_its_labels(pared, origin, body, headers):
    reply = pared.client().get(origin.add(body, **headers), headers=PICTURE)
    assert reply.headers["content-type"] == "image/avif"
    assert "content-encoding" not in reply.headers
    assert opened(reply.content).format == "AVIF"
    assert len(reply.content) < len(PHOTO) / 4


def test_a_broken_gif_passes_unchanged(pared, origin):
    broken = animation()[:30_000]
    assert pared.client().get(origin.add(broken, "image/gif"), headers=PICTURE).content == broken


@pytest.mark.parametrize(
    ("more", "is_exact"),
    [
        ({"sec-fetch-site": "same-origin"}, True),
        ({"sec-fetch-site": "cross-site", "sec-fetch-mode": "cors"}, True),
        ({"sec-fetch-site": "cross-site", "sec-fetch-mode": "no-cors"}, False),
    ],
)
def test_a_png_that_a_script_may_read_keeps_its_values(pared, origin, more, is_exact):
    values = photo(900, 60)
    values.putalpha(values.getchannel("R").point(lambda level: 255 * (level > 128)))
    got = opened(
        pared.client().get(origin.add(saved(values, "PNG"), "image/png"), headers=PICTURE | more).content
    )
    assert (got.size, got.tobytes() == values.tobytes()) == (values.size, is_exact)


def test_no_transform_is_obeyed_unless_the_user_chooses_otherwise(pared, origin):
    url, choosing = (
        origin.add(PHOTO, "image/jpeg", cache_control="no-transform"),
        pared.client("ignore_no_transform"),
    )
    assert pared.client().get(url, headers=PICTURE).content == PHOTO
    assert len(choosing.get(url, headers=PICTURE).content) < len(PHOTO) / 4
    assert choosing.get(url, headers=PICTURE | {"cache-control": "no-transform"}).content == PHOTO


def test_a_browser_asks_only_for_the_fonts_that_the_device_cannot_replace(phone, origin):
    latin = font("Any", range(0x20, 0x17F), advance=900)
    files = {"Gazette": latin, "Plain": latin, "Kantha": latin, "Selam": font("Selam", range(0x1200, 0x1380))}
    urls = {name: origin.add(data, "font/ttf") for name, data in files.items()}
    faces = "".join(f"@font-face{{font-family:{name};src:url({url})}}" for name, url in urls.items())
    css = "p{font-family:Gazette,serif}h1{font:40px Plain}h2{font:1em Kantha,serif}h3{font:1em Selam,serif}"
    body = "<h1><span id=bare>Tide tables</span></h1><h2>Hkkjr ljdkj</h2><h3>ሰላም ለዓለም</h3>"
    body += "<span id=sans style='font:40px Roboto,Arial,DejaVu Sans'>Tide tables</span><script>1</script>"
    head = f"{VIEWPORT}<meta charset=utf-8><link rel=stylesheet href={origin.add(faces + css, 'text/css')}>"
    tab = phone(origin.add(head + body + PROSE), "lean")
    tab.evaluate("document.fonts.ready.then(_ => 0)")
    assert [name for name, url in urls.items() if origin.asked(url)] == ["Kantha", "Selam"]
    assert tab.evaluate("bare.offsetWidth == sans.offsetWidth")


def test_an_icon_font_comes_cut_and_whole_only_when_a_script_needs_more(phone, origin):
    url = origin.add(font("Icons", range(0xE000, 0xE100), advance=2000), "font/ttf", path="/library.ttf")
    css = f"@font-face{{font-family:Icons;src:url({url})}}i{{font:10px Icons}}"
    css += "".join(f".i-{n}:before{{content:'\\{0xE000 + n:x}'}}" for n in range(256))
    head = f"{VIEWPORT}<link rel=stylesheet href={origin.add(css, 'text/css')}>"
    tab = phone(origin.add(f"{head}<i id=icon class=i-7></i><script>1</script>{PROSE}"), "lean")
    fonts = "performance.getEntries().filter(e => /ttf/.test(e.name)).map(e => e.encodedBodySize)"
    tab.wait_for_function("icon.offsetWidth == 20")
    (cut,) = tab.evaluate(fonts)
    tab.evaluate("icon.className = 'i-' + 200")
    tab.wait_for_function(f"{fonts}.length == 2 && icon.offsetWidth == 20")
    assert tab.evaluate(fonts)[1] > 10 * cut


def test_nothing_is_prefetched(pared, origin):
    url = origin.add("next()", "text/javascript")
    assert pared.client().get(url, headers={"accept": "*/*", "sec-purpose": "prefetch"}).status_code == 403
    assert not origin.asked(url)


def test_a_stylesheet_is_fetched_once_and_without_cookies(pared, origin):
    sheet = origin.add("p{color:red}", "text/css", cache_control="max-age=60")
    for _ in range(2):
        url = origin.add(f"<link rel=stylesheet href={sheet}>{PROSE}")
        page = pared.client("level=no-scripts").get(url, headers={"cookie": "session=1"})
        assert "<style>p{color:red}</style>" in page.text
    assert [asked.headers["cookie"] for asked in origin.asked(sheet)] == [None]


@pytest.mark.parametrize("level", ["lean", "no-scripts"])
def test_the_layout_is_that_of_the_original(phone, origin, level):
    def image(attributes=""):
        return f"<img loading=eager src={origin.add(PHOTO, 'image/jpeg')} {attributes}>"

    images = [
        image(),
        image("width=120"),
        image("class=fluid"),
        image("width=100 class='auto fluid'"),
        image("class=tall"),
    ]
    images.append(image(f"srcset='{origin.add(PHOTO, 'image/jpeg')} 1200w' sizes=200px"))
    css = "<style>.fluid{max-width:100%}.auto{width:auto}.tall{height:60px}</style>"
    url = origin.add(VIEWPORT + css + "".join(images) + PROSE)
    assert phone(url, level).evaluate(SIZES) == phone(url, "off").evaluate(SIZES)


def test_a_far_picture_waits_and_a_hidden_slide_does_not(phone, origin):
    first, slide, far = (origin.add(saved(photo(90, 60)), "image/jpeg") for _ in range(3))
    body = (
        f"<img src={first}>" * 3
        + f"<img id=slide hidden src={slide}><p style=height:20000px></p><img src={far}>"
    )
    phone(origin.add(VIEWPORT + PROSE + body), "lean").wait_for_function("slide.naturalWidth > 0")
    assert not origin.asked(far)


def test_a_tapped_picture_shows_in_place(phone, origin):
    picture = origin.add(PHOTO, "image/jpeg")
    url = origin.add(f"{VIEWPORT}{PROSE * 9}<div id=here><img src={picture} alt=Flats></div>{PROSE * 9}")
    tab = phone(url, "no-images")
    link = tab.get_by_text("[image: Flats]")
    link.scroll_into_view_if_needed()
    scrolled = tab.evaluate("scrollY")
    assert scrolled > 0
    assert not origin.asked(picture)
    link.tap()
    assert tab.wait_for_selector("#here img").evaluate("image => image.naturalWidth") >= 360
    assert (tab.url, tab.evaluate("scrollY")) == (url, scrolled)


def test_without_scripts_the_link_leads_to_the_picture(pared, origin):
    client, picture = pared.client("level=no-images"), origin.add(PHOTO, "image/jpeg")
    assert f"href={picture}" in client.get(origin.add(f"<img src={picture}>{PROSE}")).text
    assert client.get(picture, headers=PICTURE).status_code == 403
    assert opened(client.get(picture).content).size == (1200, 900)


def test_a_stilled_animation_leads_to_the_original(phone, origin):
    data = animation()
    gif = origin.add(data, "image/gif", path="/dance.gif")
    tab = phone(origin.add(f"{VIEWPORT}<img src={gif}>{PROSE}"), "lean")
    with tab.expect_response(lambda reply: reply.url == gif and reply.status == 200) as tapped:
        tab.tap("img")
    assert tapped.value.body() == data


def test_the_original_page_has_its_original_pictures_though_the_browser_kept_others(phone, origin):
    picture = origin.add(PHOTO, "image/jpeg", cache_control="max-age=600")
    url = origin.add(f"{VIEWPORT}<img src={picture} style=width:99px>{PROSE}")
    tab = phone(url, "lean")
    assert tab.evaluate("document.images[0].naturalWidth") < 1200
    tab.tap("#pared-foot")
    tab.get_by_text("Show the original page").tap()
    tab.wait_for_url(url)
    assert tab.evaluate("document.images[0].naturalWidth") == 1200
