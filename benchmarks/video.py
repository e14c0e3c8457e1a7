"""What video costs in Chromium at a phone's size: streams, untouched pages, and smaller copies of a file.

    python -m benchmarks.video [--film FILE] [--only streams,untouched,copies,tunnels]

Bytes are those on the browser's connections, both ways. The footage is FILE, looped, or else a noisy test
card. hls.js, dash.js and video.js come from npm, and ffmpeg must be on the PATH.
"""

import argparse
import shutil
import tempfile
import time
from contextlib import closing
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

from benchmarks.servers import cpu_seconds
from extractors.video.addresses import FILE, CopyAddress, Version
from pared.storage.authority import Authority
from tests import video
from tests.origin import Origin, certificate_for
from tests.pair import Cable
from tests.running import PHONE, Pared

LADDER = {240: 400, 360: 750, 480: 1400, 720: 2800, 1080: 5000}
"""Lines, and kilobits a second. Sound adds 128."""
SECONDS, LOOP_SECONDS, UNTOUCHED_SECONDS = 60, 4, 10
TUNNEL_SECONDS = 20
COUNT_STALLS = """window.stalls = 0;
addEventListener("waiting", event => stalls += event.target.currentTime > 0.5, true)"""
VIDEO = "document.querySelector('video,audio')"


def make_films(folder: Path, footage: Path | None) -> Path:
    """Writes the ladder into `folder/ladder`, and returns the 1080p file."""
    card = ["-f", "lavfi", "-i", "testsrc2=size=1280x720:rate=25,noise=alls=8:allf=t"]
    for lines, rate in LADDER.items():
        picture = ["-vf", f"scale=-2:{lines},setdar=16/9,fps=25", "-preset", "superfast", "-g", 50]
        rates = ["-b:v", f"{rate}k", "-maxrate", f"{rate}k", "-bufsize", f"{rate}k", "-sc_threshold", 0]
        source = ["-i", footage] if footage else card
        video.ffmpeg(*source, "-t", LOOP_SECONDS, "-an", *picture, *rates, folder / "loop.mp4")
        inputs = ["-stream_loop", -1, "-i", folder / "loop.mp4", "-f", "lavfi", "-i", "anoisesrc=color=pink"]
        video.ffmpeg(*inputs, "-t", SECONDS, "-c:v", "copy", "-b:a", "128k", folder / f"{lines}.mp4")
    (folder / "ladder").mkdir()
    video.package(folder / "ladder", [folder / f"{lines}.mp4" for lines in LADDER])
    return folder / "1080.mp4"


class Bench:
    def __init__(self, browser, origin: Origin, pared: Pared) -> None:
        self.browser, self.origin, self.pared = browser, origin, pared
        self.direct, self.proxied = Cable(origin.server_port), Cable(pared.port)
        origin.url = f"http://127.0.0.1:{self.direct.port}"

    def tab(self, level: str):
        """A new phone's tab, and the bytes that it has taken so far."""
        cable, proxy = self.direct, None
        if level != "direct":
            self.pared.client(f"level={level}", address="127.0.0.1")
            cable = self.proxied
            proxy = {"server": f"http://127.0.0.1:{cable.port}", "bypass": "<-loopback>"}
        tab = self.browser.new_page(proxy=proxy, **PHONE)
        tab.add_init_script(COUNT_STALLS)
        cable.crossed.clear()
        return tab, cable.crossed

    def load_player(self, tab, crossed: bytearray, player: str) -> int:
        """Puts the player's script into the browser's cache, and returns what that cost."""
        tab.goto(self.origin.add(f"<link rel=icon href=data:,><script src=/players/{player}></script>"))
        size = len(crossed)
        crossed.clear()
        return size

    def streams(self, ladder: str) -> None:
        for player in ("hls.js", "dash.js"):
            page, sizes = video.player_page(self.origin, player, ladder), []
            for level in ("direct", "lean"):
                tab, crossed = self.tab(level)
                with closing(tab):
                    self.load_player(tab, crossed, player)
                    tab.goto(page)
                    if level != "direct":
                        tab.touchscreen.tap(170, 70)
                    tab.wait_for_function(f"{VIDEO}.ended", timeout=600_000, polling=500)
                    lines, stalls = tab.evaluate(f"[{VIDEO}.videoHeight, stalls]")
                    sizes.append(len(crossed))
                print(
                    f"{player}, {level}: {sizes[-1] / 1e6:.2f} MB a minute, {lines}p, {stalls} stalls",
                    flush=True,
                )
            print(f"{player}: {sizes[0] / sizes[1]:.1f} times fewer bytes", flush=True)

    def untouched(self, ladder: str, file: str) -> None:
        pages = {player: video.player_page(self.origin, player, ladder) for player in video.SCRIPTS}
        pages["<video>"] = self.origin.add(
            f"<link rel=icon href=data:,><video src={file} autoplay muted></video>"
        )
        for player, page in pages.items():
            for level in ("direct", "lean", "no-media"):
                tab, crossed = self.tab(level)
                with closing(tab):
                    script = self.load_player(tab, crossed, player) if player in video.SCRIPTS else 0
                    tab.goto(page)
                    tab.wait_for_timeout(UNTOUCHED_SECONDS * 1000)
                    print(f"{player}, {level}, untouched: {len(crossed) / 1e3:,.1f} kB", end="")
                print(f", and {script / 1e3:,.0f} kB for the player's script" if script else "", flush=True)

    def copies(self, data: bytes) -> None:
        process = psutil.Process(self.pared.process.pid)
        for version in Version:
            url, cpu = self.origin.add(video.serving(data)), cpu_seconds(process)
            tab, _ = self.tab("lean")
            with closing(tab):
                began = time.monotonic()
                tab.goto(CopyAddress(url, version).url, wait_until="domcontentloaded")
                tab.evaluate(f"{VIDEO}.play()")
                waited = time.monotonic() - began
            client = self.pared.client(headers={"accept": "*/*"})
            size = len(client.get(CopyAddress(url, version, FILE).url).content)
            print(
                f"{version.label}: {size / 1e6:.2f} MB of {len(data) / 1e6:.1f}, {len(data) / size:.1f} times"
                f" fewer; plays after {waited:.1f} s; {cpu_seconds(process) - cpu:.1f} s of CPU a minute",
                flush=True,
            )


def tunnels(browser, scratch: Path) -> None:
    """A stream that pared cannot read, from a server whose name it knows and from one that it does not."""
    certificate = certificate_for(Authority(scratch / "authority"), "localhost", scratch / "localhost.pem")
    for name, flags in ("named", ["--video-server", "localhost"]), ("unnamed", []):
        with Origin(certificate) as origin, Pared(scratch / name, "--https", "tunnel", *flags) as pared:
            ladder, cable = video.publish(origin, scratch / "ladder", "/ladder"), Cable(pared.port)
            proxy = {"server": f"http://127.0.0.1:{cable.port}", "bypass": "<-loopback>"}
            for player in ("hls.js", "dash.js"):
                with closing(browser.new_page(proxy=proxy, ignore_https_errors=True, **PHONE)) as tab:
                    tab.add_init_script(COUNT_STALLS)
                    tab.goto(video.player_page(origin, player, ladder), timeout=90_000)
                    cable.crossed.clear()
                    tab.wait_for_timeout(TUNNEL_SECONDS * 1000)
                    played, lines, stalls = tab.evaluate(
                        f"[{VIDEO}.currentTime, {VIDEO}.videoHeight, stalls]"
                    )
                rate = 8 * len(cable.crossed) / TUNNEL_SECONDS / 1000
                figures = f"{rate:.0f} kbit/s, {played:.0f} s at {lines}p, {stalls} stalls"
                print(f"{player}, tunnel to a server {name}: {figures}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--film", type=Path)
    parser.add_argument("--only", default="streams,untouched,copies,tunnels")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as scratch,
        Origin() as origin,
        Pared(Path(scratch, "data")) as pared,
        sync_playwright() as playwright,
    ):
        data = make_films(Path(scratch), options.film).read_bytes()
        bench = Bench(playwright.chromium.launch(executable_path=shutil.which("chromium")), origin, pared)
        ladder = video.publish(origin, Path(scratch, "ladder"), "/ladder")
        if "copies" in options.only:
            bench.copies(data)
        if "untouched" in options.only:
            bench.untouched(ladder, origin.add(video.serving(data)))
        if "streams" in options.only:
            bench.streams(ladder)
        if "tunnels" in options.only:
            tunnels(bench.browser, Path(scratch))


if __name__ == "__main__":
    main()
