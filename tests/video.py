"""Films, ladders of renditions and real players, for the tests and the benchmark of video."""

import re
import subprocess
from pathlib import Path

from tests.applications import node_modules

PLAYERS = {"hls.js": "1.7.5", "dashjs": "5.3.0", "video.js": "8.24.1"}
SCRIPTS = {
    "hls.js": "hls.js/dist/hls.min.js",
    "dash.js": "dashjs/dist/modern/umd/dash.all.min.js",
    "video.js": "video.js/dist/video.min.js",
}
STARTS = {
    "hls.js": "const h=new Hls;h.loadSource('{hls}');h.attachMedia(v);"
    "h.on(Hls.Events.MANIFEST_PARSED,()=>v.play().catch(()=>{{}}))",
    "dash.js": "dashjs.MediaPlayer().create().initialize(v,'{dash}',true)",
    "video.js": "videojs(v,{{autoplay:'muted',controls:true,width:340,height:190}}).src('{hls}')",
}
"""How each player's manual has it play by itself in the element `v`."""
TYPES = {".m3u8": "application/vnd.apple.mpegurl", ".mpd": "application/dash+xml", ".js": "text/javascript"}


def players():
    return node_modules(*(f"{name}@{version}" for name, version in PLAYERS.items()))


def ffmpeg(*arguments):
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, arguments)], check=True)


def film(file, seconds, size="320x180", *options, sound=True):
    """A test card with a tone."""
    inputs = ["-f", "lavfi", "-i", f"testsrc2=size={size}:rate=10", *["-f", "lavfi", "-i", "sine"] * sound]
    quick = ["-preset", "ultrafast", "-g", 20, "-pix_fmt", "yuv420p"] if file.suffix == ".mp4" else []
    ffmpeg(*inputs, "-t", seconds, *quick, *options, file)
    return file


def package(folder, files):
    """Writes `all.mpd` and `master.m3u8` for renditions of one film, with the sound of the first."""
    inputs = [word for file in files for word in ("-i", file)]
    maps = [word for number in range(len(files)) for word in ("-map", f"{number}:v")]
    sets = ["-adaptation_sets", "id=0,streams=v id=1,streams=a", "-seg_duration", 4, "-hls_playlist", 1]
    ffmpeg(*inputs, *maps, "-map", "0:a", "-c", "copy", "-f", "dash", *sets, folder / "all.mpd")


def serving(data, media_type="video/mp4", **headers):
    """A route for `Origin.add` that takes ranges, as file servers do."""

    def reply(asked):
        span = re.fullmatch(r"bytes=(\d+)-(\d*)", asked.headers.get("range", ""))
        if span is None:
            return asked.reply(data, media_type, accept_ranges="bytes", **headers)
        first, last = int(span[1]), min(int(span[2] or len(data)), len(data) - 1)
        if first > last:
            return asked.reply(b"", media_type, 416, content_range=f"bytes */{len(data)}")
        stated = {"content_range": f"bytes {first}-{last}/{len(data)}", "accept_ranges": "bytes"}
        return asked.reply(data[first : last + 1], media_type, 206, **stated, **headers)

    return reply


def publish(origin, folder, prefix):
    """Serves a folder's files to pages of any origin, and returns the folder's address."""
    for file in Path(folder).iterdir():
        route = serving(
            file.read_bytes(), TYPES.get(file.suffix, "video/mp4"), access_control_allow_origin="*"
        )
        origin.add(route, path=f"{prefix}/{file.name}")
    return origin.url + prefix


def player_page(origin, player, ladder, **headers):
    """The address of a page on which `player` starts by itself."""
    path = f"/players/{player}"
    if path not in origin.routes:
        origin.add(
            (players() / SCRIPTS[player]).read_bytes(), TYPES[".js"], path=path, cache_control="max-age=3600"
        )
    start = STARTS[player].format(hls=f"{ladder}/master.m3u8", dash=f"{ladder}/all.mpd")
    markup = (
        "<!DOCTYPE html><meta name=viewport content='width=device-width'><link rel=icon href=data:,>"
        "<video id=v width=340 height=190 muted controls playsinline></video><p>High water at noon."
        f"<script src={path}></script><script src={origin.add(start, TYPES['.js'])}></script>"
    )
    return origin.add(markup, **headers)
