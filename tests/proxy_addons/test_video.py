"""Manifests and smaller copies through a proxy, and across a pair."""

import gzip
import json
import subprocess

import pytest

from extractors.video.addresses import CopyAddress, Version
from tests import video
from tests.pair import Pair
from tests.programs import need
from tests.running import Pared, wait_for

MASTER = "#EXTM3U\n" + "".join(
    f"#EXT-X-STREAM-INF:BANDWIDTH={lines**2 * 5},RESOLUTION={lines * 16 // 9}x{lines}\n{lines}.m3u8\n"
    for lines in (240, 360, 720, 1080)
)
HLS = "application/vnd.apple.mpegurl"
SCRIPT = {"accept": "*/*", "sec-fetch-dest": "empty", "sec-fetch-mode": "cors"}
PLAYER = {"accept": "*/*", "sec-fetch-dest": "video"}
TAP = {"upgrade-insecure-requests": "1"}


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    with Pair(tmp_path_factory.mktemp("pair")) as ends:
        yield ends


@pytest.fixture(params=["pared", "pair"])
def proxy(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
def film(tmp_path_factory):
    """Its index is at its end, so it cannot be read without seeking."""
    need("ffmpeg")
    return video.film(tmp_path_factory.mktemp("film") / "a.mp4", 10, "640x360", "-qp", 5).read_bytes()


def heights(reply):
    return [int(line.partition(".")[0]) for line in reply.text.splitlines() if line[0] != "#"]


def copy_of(url, piece, version=Version.SMALL):
    return CopyAddress(url, version, str(piece)).url


def packet_times(data):
    """By kind of track, the times of an MP4's packets."""
    command = ["ffprobe", "-v", "error", "-show_entries", "packet=codec_type,pts_time", "-of", "json", "-"]
    packets = json.loads(subprocess.run(command, input=data, capture_output=True, check=True).stdout)[
        "packets"
    ]
    kinds = {packet["codec_type"] for packet in packets}
    return {kind: sorted(float(p["pts_time"]) for p in packets if p["codec_type"] == kind) for kind in kinds}


@pytest.mark.parametrize(
    ("path", "body", "headers"),
    [
        ("/master", MASTER, {"content_type": "application/x-mpegURL"}),
        ("/master.m3u8", MASTER, {"content_type": "text/html"}),
        ("/stream", MASTER, {"content_type": "application/octet-stream"}),
        (
            "/list.php",
            gzip.compress(MASTER.encode()),
            {"content_type": "text/plain", "content_encoding": "gzip"},
        ),
    ],
    ids=["type", "address", "content", "coded"],
)
def test_a_manifest_is_trimmed_however_it_is_labelled(proxy, origin, path, body, headers):
    url = origin.add(body, path=path, access_control_allow_origin="*", **headers)
    reply = proxy.client().get(url, headers=SCRIPT)
    assert heights(reply) == [240, 360]
    assert reply.headers["access-control-allow-origin"] == "*"


def test_a_browsers_own_player_gets_a_trimmed_manifest_for_its_range(proxy, origin):
    url = origin.add(video.serving(MASTER.encode(), HLS))
    reply = proxy.client().get(url, headers=PLAYER | {"range": "bytes=0-"})
    assert (reply.status_code, heights(reply)) == (200, [240, 360]) and "content-range" not in reply.headers
    assert proxy.client().get(url, headers=PLAYER | {"range": "bytes=0-1"}).text == "#E"


def test_no_cache_or_validator_gives_one_user_anothers_renditions(proxy, origin):
    def reply(asked):
        is_known = asked.headers.get("if-none-match") == '"one"'
        asked.reply(
            *(("", HLS, 304) if is_known else (MASTER, HLS)), etag='"one"', cache_control="max-age=600"
        )

    url = origin.add(reply, path=f"/{len(origin.routes)}.m3u8")
    assert heights(proxy.client("video=off").get(url, headers=SCRIPT)) == [240, 360, 720, 1080]
    first = proxy.client().get(url, headers=SCRIPT | {"if-none-match": '"one"'})
    assert heights(first) == [240, 360]
    again = SCRIPT | {"if-none-match": first.headers["etag"]}
    assert proxy.client().get(url, headers=again).status_code == 304
    assert heights(proxy.client("quality=high").get(url, headers=again)) == [240, 360, 720]
    assert heights(proxy.client("level=off").get(url, headers=again)) == [240, 360, 720, 1080]


def test_load_lowers_the_ceiling(pared, origin):
    url, operator = origin.add(MASTER, HLS), pared.operator()
    operator.patch("/api/admin/limits", json={"floor": "no-media"})
    try:
        wait_for(lambda: heights(pared.client().get(url, headers=SCRIPT)) == [240])
    finally:
        operator.patch("/api/admin/limits", json={"floor": "off"})
    wait_for(lambda: heights(pared.client().get(url, headers=SCRIPT)) == [240, 360])


def test_a_copy_is_small_whole_and_cached(proxy, origin, film):
    url = origin.add(video.serving(film, etag='"one"'))
    assert "Sound only" in proxy.client().get(url, headers=TAP).text
    small = proxy.client().get(copy_of(url, "mp4"), headers=PLAYER).content
    assert len(small) < len(film) / 8
    times = packet_times(small)
    assert len(times["video"]) == 100 and times["audio"][-1] == pytest.approx(10, abs=0.1)

    before, other = len(origin.asked(url)), proxy.client(headers=PLAYER)
    opening = other.get(copy_of(url, "mp4"), headers={"range": "bytes=0-1"})
    size = int(opening.headers["content-range"].removeprefix("bytes 0-1/"))
    assert other.get(copy_of(url, "mp4"), headers={"range": "bytes=-90000"}).content == small[-90_000:]
    assert other.get(copy_of(url, "mp4"), headers={"range": f"bytes={size}-"}).status_code == 416
    assert len(origin.asked(url)) <= before + 1


@pytest.mark.parametrize("version", Version)
def test_a_segment_that_is_made_out_of_turn_has_its_own_times(pared, origin, film, version):
    url, client = origin.add(video.serving(film)), pared.client(headers=PLAYER)
    last, header = (client.get(copy_of(url, piece, version)).content for piece in (2, "init"))
    times = packet_times(header + last)
    assert len(times) == (2 if version is Version.SMALL else 1)
    for track in times.values():
        assert (track[0], track[-1]) == pytest.approx((8, 10), abs=0.15)
    assert client.get(copy_of(url, 3, version)).status_code == 404


def test_a_copy_of_a_private_file_is_only_its_users(pared, origin, tmp_path):
    need("ffmpeg")
    film = video.film(tmp_path / "own.mp4", 2, "200x100", sound=False).read_bytes()

    def reply(asked):
        video.serving(film)(asked) if asked.headers.get("cookie") else asked.reply("Log in", status=403)

    url, cookie = origin.add(reply), {"cookie": "member=1"}
    segment = pared.client().get(copy_of(url, 0), headers=PLAYER | cookie).content
    assert b"moof" in segment
    assert pared.client().get(copy_of(url, 0), headers=PLAYER).status_code == 403
    files = (file for file in pared.data_dir.rglob("*") if file.is_file())
    assert not any(segment[-500:] in file.read_bytes() for file in files)


def test_a_file_that_breaks_off_is_never_passed_as_whole(pared, origin, tmp_path):
    need("ffmpeg")
    data = video.film(tmp_path / "a.mp4", 10, "640x360", "-qp", 5, "-movflags", "faststart").read_bytes()

    def reply(asked):
        asked.close_connection = True
        asked.reply(data[: len(data) // 2], "video/mp4", content_length=len(data))

    assert pared.client().get(copy_of(origin.add(reply), 2), headers=PLAYER).status_code == 502


@pytest.mark.parametrize(
    "listing",
    ["#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\n{}\n#EXT-X-ENDLIST\n", "ffconcat version 1.0\nfile {}\n"],
)
def test_ffmpeg_follows_no_playlist(pared, origin, film, listing):
    named = origin.add(video.serving(film), path=f"/{len(origin.routes)}.mp4")
    reply = pared.client().get(copy_of(origin.add(listing.format(named), "video/mp4"), ""))
    assert reply.status_code == 502 and "not a video or sound file" in reply.text
    assert not origin.asked(named)


@pytest.mark.parametrize("most", [None, 500_000], ids=["no ranges", "short ranges"])
def test_a_copy_is_whole_from_an_origin_that_sends_other_bytes_than_asked(pared, origin, film, most):
    def reply(asked):
        first = int(asked.headers["range"].removeprefix("bytes=").partition("-")[0])
        asked.headers.replace_header("range", f"bytes={first}-{first + most}" if most else "")
        video.serving(film)(asked)

    small = pared.client().get(copy_of(origin.add(reply), "mp4"), headers=PLAYER).content
    assert len(packet_times(small)["video"]) == 100 and len(small) > 100_000


def test_a_redirect_leads_to_the_copy_of_its_target(pared, origin, film):
    target = origin.add(video.serving(film))
    reply = pared.client().get(copy_of(origin.add("", "text/plain", 302, location=target), ""))
    assert reply.headers["location"] == copy_of(target, "")


def test_without_ffmpeg_nothing_is_offered(tmp_path, origin, film):
    url = origin.add(video.serving(film))
    with Pared(tmp_path, env={"PATH": str(tmp_path)}) as bare:
        assert bare.client().get(url, headers=TAP).content == film
        assert (
            "[small]" not in bare.client("level=no-media").get(origin.add(f"<video src={url}></video>")).text
        )
        assert bare.client().get(copy_of(url, "")).status_code == 501
