"""Each device gets pictures for its own screen."""

import io

import pytest
import turbohtml
from PIL import Image

from tests.running import PAGE, PHONE, Pared, command
from tests.samples import VIEWPORT

WINDOWS = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) Chrome/131.0.0.0 Safari/537.36"
ANDROID = "Mozilla/5.0 (Linux; Android 10; K) Chrome/131.0.0.0 Mobile Safari/537.36"
MAC = "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) Version/18.0 Safari/605.1.15"
PORTAL = "http://pared.internal"


@pytest.fixture(scope="module")
def photo(origin):
    file = io.BytesIO()
    fractal = Image.effect_mandelbrot((3000, 1500), (-2, -1, 1, 1), 20)
    fractal.convert("RGB").save(file, "JPEG", quality=100)
    return origin.add(file.getvalue(), "image/jpeg")


@pytest.fixture(scope="module")
def poster(origin, photo):
    return origin.add(f"{VIEWPORT}<img src={photo} style='width:100%;height:auto'>")


def width_of(client, url, agent="", **headers):
    """`url` is that of a page which is filled by its picture."""
    headers = PAGE | {"user-agent": agent} | headers
    picture = turbohtml.parse(client.get(url, headers=headers).text).select_one("img").attr("src")
    got = client.get(picture, headers=headers | {"accept": "image/*", "referer": url})
    return Image.open(io.BytesIO(got.content)).width


def test_the_name_gives_a_first_guess_and_a_stated_width_wins(pared, poster):
    user = pared.client()
    assert [width_of(user, poster, agent) for agent in ("curl/8", ANDROID, WINDOWS)] == [720, 720, 1920]
    for prefs, width in [("width=360", 720), ("split=9", 720), ("width=500", 1000), ("width=auto", 1920)]:
        user.get(f"{PORTAL}/api/status", headers={"sec-pared-prefs": prefs})
        assert width_of(user, poster, WINDOWS) == width


def test_hints_hold_for_other_sites_and_only_the_portal_asks_for_them(pared, origin, poster):
    user = pared.client(headers=PAGE | {"user-agent": WINDOWS})
    assert "Sec-CH-DPR" in user.get("https://pared.internal/").headers["accept-ch"]
    user.get("https://pared.internal/jobs", headers={"sec-ch-viewport-width": "1500", "sec-ch-dpr": "1"})
    in_a_frame = {"sec-fetch-dest": "iframe", "sec-ch-viewport-width": "300"}
    assert "accept-ch" not in user.get(origin.add("<p>Words"), headers=in_a_frame).headers
    assert width_of(user, poster, WINDOWS) == 1536
    assert not [name for name in origin.asked(poster)[-1].headers if name.lower().startswith("sec-ch")]


def test_only_the_portals_own_page_can_measure(pared, poster):
    user = pared.client(headers={"user-agent": ANDROID})
    assert user.get(f"{PORTAL}/screen?token=a.b&width=1280&density=1").status_code == 403
    assert width_of(user, poster, ANDROID) == 720


def test_two_devices_of_one_login_each_get_their_own(tmp_path, chromium, origin, photo):
    assert not command("user", "add", "ann", "--data-dir", tmp_path, input="a long secret").returncode
    article = origin.add(f"<meta name=viewport content=width=device-width><img src={photo} width=100%>")
    devices = {
        1536: {"user_agent": WINDOWS, "viewport": {"width": 1366, "height": 768}},
        720: PHONE | {"user_agent": ANDROID, "viewport": {"width": 740, "height": 360}},
    }
    with Pared(tmp_path, "--require-login") as pared:
        proxy = {"server": pared.url, "bypass": "<-loopback>", "username": "ann", "password": "a long secret"}
        pages = {width: chromium.new_context(proxy=proxy, **own).new_page() for width, own in devices.items()}
        for page in pages.values():
            page.goto(f"{PORTAL}/preferences")
        for width, page in pages.items():
            page.goto(article)
            assert page.evaluate("document.images[0].naturalWidth") == width
            page.context.close()
        # The phone opened the page last, and the laptop only now scrolls to the picture.
        late = pared.client(login=("ann", "a long secret"), address="127.0.0.1")
        got = late.get(photo, headers={"accept": "image/*", "user-agent": WINDOWS, "referer": article})
        assert Image.open(io.BytesIO(got.content)).width >= 1536
        assert sorted(late.get(f"{PORTAL}/api/me").json()["screens"].values()) == [[360, 3], [1536, 1]]
        late.delete(
            f"{PORTAL}/api/me", headers={"pared-token": late.get(f"{PORTAL}/api/token").json()["token"]}
        )
        assert late.get(f"{PORTAL}/api/me").json()["screens"] == {}


@pytest.mark.parametrize("is_ipad", [True, False])
def test_an_ipad_that_calls_itself_a_macintosh_gets_its_own_steps(pared, chromium, is_ipad):
    with pared.phone(chromium, user_agent=MAC, has_touch=is_ipad, is_mobile=False) as device:
        page = device.new_page()
        page.goto(PORTAL)
        text = page.inner_text("main")
    assert ("Certificate Trust Settings" in text, "Keychain Access" in text) == (is_ipad, not is_ipad)
