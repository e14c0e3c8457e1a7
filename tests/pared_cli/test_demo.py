import re
import subprocess

from tests.running import COMMAND, PHONE


def test_a_browser_with_no_proxy_sees_each_level(chromium):
    with subprocess.Popen([*COMMAND, "demo"], stderr=subprocess.PIPE, text=True) as demo:
        try:
            address = next(found[1] for line in demo.stderr if (found := re.match(r"Open (\S+)", line)))
            page = chromium.new_page(**PHONE)
            page.goto(address, timeout=90_000)
            frames = [each.content_frame() for each in page.query_selector_all("iframe")]
            _, _, no_media, no_scripts, _, reader = frames
            counts = [
                [each.locator(what).count() for what in (".advert img:visible", "audio", "figure img")]
                for each in frames
            ]
            assert counts == [[1, 1, 1], [0, 1, 1], [0, 0, 1], [0, 0, 1], [0, 0, 0], [0, 0, 0]]
            assert "Scripts ran" in no_media.inner_text(
                "body"
            ) and "Scripts ran" not in no_scripts.inner_text("body")
            assert "212 prisms" in reader.inner_text("body")
            sizes = page.request.get(address + "/sizes").json()
            assert sizes[0] > 2 * sizes[1] and sizes[0] > 60 * sizes[5]
            reader.get_by_role("link", name="Original, or settings").click()
            reader.wait_for_url(re.compile("/levels/about"))
            assert "reader" in reader.inner_text("body")
        finally:
            demo.terminate()
    assert demo.returncode == 0
