"""Draws the README's picture: the demo site at four levels.

python -m benchmarks.screenshot docs/levels.png
"""

import re
import shutil
import subprocess
import sys

from PIL import Image
from playwright.sync_api import sync_playwright

if __name__ == "__main__":
    with (
        subprocess.Popen([sys.executable, "-m", "pared", "demo"], stderr=subprocess.PIPE, text=True) as demo,
        sync_playwright() as playwright,
    ):
        try:
            address = next(found[1] for line in demo.stderr if (found := re.match(r"Open (\S+)", line)))
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1560, "height": 900})
            page.goto(address)
            page.add_style_tag(
                content="section:is(:nth-child(3), :nth-child(4)){position:absolute;opacity:0}"
            )
            page.wait_for_timeout(3000)
            page.locator("main").screenshot(path=sys.argv[1])
        finally:
            demo.terminate()
    Image.open(sys.argv[1]).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=3).save(
        sys.argv[1], optimize=True
    )
