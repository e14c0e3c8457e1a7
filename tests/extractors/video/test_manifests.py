"""Which renditions HLS and DASH manifests keep."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from extractors.settings import Quality, Settings
from extractors.video.manifests import names_manifest, trim_manifest
from extractors.video.renditions import LINES, Ceiling

PHONE = Ceiling(360)
AVC, HEVC = "avc1.4d401e,mp4a.40.2", "hvc1.2.4.L123.B0,mp4a.40.2"


def stream(name, lines, kilobits, codecs=AVC, more=""):
    size = f",RESOLUTION={lines * 16 // 9}x{lines}" if lines else ""
    stated = f',CODECS="{codecs}"' if codecs else ""
    return f"#EXT-X-STREAM-INF:BANDWIDTH={kilobits}000{size}{stated}{more}\n{name}\n"


LADDER = (
    stream("1080", 1080, 5000) + stream("360", 360, 900) + stream("240", 240, 400) + stream("720", 720, 2800)
)


def trimmed(text, ceiling=PHONE, live=PHONE):
    return (trim_manifest(text.encode(), ceiling, live) or text.encode()).decode()


def kept(streams, ceiling=PHONE):
    return [line for line in trimmed(f"#EXTM3U\n{streams}", ceiling).splitlines() if line[0] != "#"]


@pytest.mark.parametrize(
    ("settings", "lines"),
    [
        (Settings(), 360),
        (Settings(quality=Quality.LOW), 240),
        (Settings(quality=Quality.HIGH), 720),
        (Settings(width=1280), 480),
        (Settings(width=1280, quality=Quality.HIGH), 1080),
        (Settings(load=1), 360),
        (Settings(load=2), 240),
        (Settings(load=5), 144),
    ],
)
def test_the_ceiling_follows_screen_quality_and_load(settings, lines):
    assert Ceiling.of(settings).lines == lines


@pytest.mark.parametrize(
    ("streams", "names"),
    [
        (LADDER, ["360", "240"]),
        (
            stream("1080", 1080, 5000) + stream("720", 720, 2800) + stream("sound", 0, 64, "mp4a.40.5"),
            ["720", "sound"],
        ),
        (
            stream("720", 720, 2800) + stream("1080", 1080, 5000) + stream("unsaid", 0, 64, ""),
            ["720", "unsaid"],
        ),
        (stream("high", 0, 3000, "") + stream("low", 0, 500, ""), ["low"]),
        (stream("a", 720, 2800) + stream("b", 720, 2800) + stream("c", 1080, 5000), ["a", "b"]),
        (LADDER + stream("hevc", 360, 500, HEVC) + stream("4k", 2160, 9000, HEVC), ["360", "240", "hevc"]),
        (LADDER + stream("4k", 2160, 9000, HEVC), ["360", "240"]),
        (stream("avc", 720, 2800) + stream("hevc", 360, 500, HEVC), ["avc", "hevc"]),
        (stream("aac", 720, 2800) + stream("dolby", 360, 900, "avc1.4d401e,ec-3"), ["aac", "dolby"]),
        (LADDER + stream("other", 720, 2800, more=',PATHWAY-ID="B"'), ["360", "240", "other"]),
        (stream("30", 360, 800) + stream("60", 360, 1600), ["30"]),
    ],
    ids=[
        *("a ladder", "sound is no video", "what may be sound", "rates only", "backups", "two codecs"),
        *("a codec only for large ones", "H.264 stays", "AAC stays", "pathways", "too dense"),
    ],
)
def test_hls_keeps(streams, names):
    assert kept(streams) == names


def test_groups_and_unknown_tags_stay_byte_for_byte():
    head = '\ufeff#EXTM3U\n#EXT-X-DEFINE:NAME="a",VALUE="é"\n'
    media = (
        '#EXT-X-MEDIA:TYPE={},GROUP-ID="{}",NAME="x, RESOLUTION=y",LANGUAGE="en",URI="{{$a}}.m3u8"\n'.format
    )
    frames = '#EXT-X-I-FRAME-STREAM-INF:BANDWIDTH=90000,RESOLUTION={},URI="i.m3u8"\n'.format
    stays = [media("AUDIO", "low"), media("SUBTITLES", "text"), frames("1280x720")]
    stays.append(stream("# note\n\nlow", 360, 900, more=',AUDIO="low",SUBTITLES="text",SCORE=1.5'))
    goes = [media("AUDIO", "high"), stream("high", 1080, 5000, more=',AUDIO="high",SUBTITLES="text"')]
    whole = head + "".join([goes[0], *stays, goes[1], frames("1920x1080").replace("90000", "99000")])
    assert trimmed(whole.replace("\n", "\r\n")) == (head + "".join(stays)).replace("\n", "\r\n")


def test_a_language_that_only_a_large_stream_has_stays():
    media = '#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID="{0}",NAME="{0}",LANGUAGE="{0}"\n'.format
    streams = stream("en", 360, 900, more=',AUDIO="en"') + stream("cy", 720, 2800, more=',AUDIO="cy"')
    assert kept(media("en") + media("cy") + streams) == ["en", "cy"]


@pytest.mark.parametrize(
    "text",
    [
        "#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\na.ts\n",
        f"#EXTM3U\n{LADDER}#EXT-X-STREAM-INF:BANDWIDTH=1\n",
        f"#EXTM3U\n{LADDER}#EXT-X-STREAM-INF:BANDWIDTH=fast\nx\n",
        f"<html>{LADDER}",
        "<MPD type='static'><Period>",
        '{"error": 1}',
    ],
)
def test_what_is_no_master_or_is_malformed_stays(text):
    assert trim_manifest(text.encode(), PHONE, PHONE) is None


RUNGS = st.tuples(st.sampled_from([144, 360, 720, 2160]), st.integers(50, 9000), st.sampled_from([AVC, HEVC]))


@given(st.lists(RUNGS, min_size=1, max_size=8), st.sampled_from(LINES))
def test_something_playable_always_stays_and_a_second_pass_changes_nothing(rungs, lines):
    text = "#EXTM3U\n" + "".join(stream(number, *rung) for number, rung in enumerate(rungs))
    once = trimmed(text, Ceiling(lines))
    assert "STREAM-INF" in once and ("avc1" in once) == ("avc1" in text)
    assert trimmed(once, Ceiling(lines)) == once


def pictures(*sizes, attributes="", inside="", codecs="avc1.4d401e"):
    rungs = "".join(
        f'<Representation id="v{h}" width="{h * 16 // 9}" height="{h}" bandwidth="{h**2 * 5}"/>'
        for h in sizes
    )
    return (
        f'<AdaptationSet mimeType="video/mp4" codecs="{codecs}" {attributes}>{inside}{rungs}</AdaptationSet>'
    )


def mpd(*periods, attributes="", inside=""):
    body = "".join(f"<Period>{period}</Period>" for period in periods)
    return (
        f'<?xml version="1.0"?>\n<MPD xmlns="urn:mpeg:dash:schema:mpd:2011" {attributes}>{inside}{body}</MPD>'
    )


def ids(text):
    periods = etree.fromstring(text.encode()).iter("{*}Period")
    return [[each.get("id") for each in period.iter("{*}Representation")] for period in periods]


def test_each_period_keeps_its_own_with_sound_text_and_thumbnails():
    others = (
        '<AdaptationSet contentType="audio" lang="en" codecs="mp4a.40.2">'
        '<Representation id="a96" bandwidth="96000"/>'
        '<Representation id="a256" bandwidth="256000"/></AdaptationSet>'
        '<AdaptationSet lang="cy">'
        '<Representation id="cy" mimeType="audio/mp4" bandwidth="256000"/></AdaptationSet>'
        '<AdaptationSet mimeType="application/mp4" codecs="stpp"><Representation id="text"/></AdaptationSet>'
        '<AdaptationSet mimeType="image/jpeg">'
        '<Representation id="tiles" width="3200" height="1800"/></AdaptationSet>'
    )
    text = trimmed(mpd(pictures(240, 360, 1080, attributes='maxHeight="1080"') + others, pictures(1080, 720)))
    assert ids(text) == [["v240", "v360", "a96", "cy", "text", "tiles"], ["v720"]]
    assert "maxHeight" not in text


def test_a_ladder_split_over_sets_loses_the_large_set_and_all_mention_of_it():
    switching = '<SupplementalProperty schemeIdUri="urn:mpeg:dash:adaptation-set-switching:2016" value="{}"/>'
    trick = '<EssentialProperty schemeIdUri="http://dashif.org/guidelines/trickmode" value="{}"/>'
    period = (
        pictures(360, attributes='id="1"', inside=switching.format(2))
        + pictures(720, 1080, attributes='id="2"', inside=switching.format(1))
        + pictures(144, inside=trick.format(1))
        + pictures(145, inside=trick.format(2))
        + pictures(721, inside='<Role schemeIdUri="urn:mpeg:dash:role:2011" value="sign"/>')
    )
    text = trimmed(mpd(period))
    assert ids(text) == [["v360", "v144", "v721"]]
    assert "switching" not in text


def test_a_live_manifest_does_not_follow_the_load_and_is_not_patched():
    live = mpd(
        pictures(144, 360, 720), attributes='type="dynamic"', inside="<PatchLocation>p</PatchLocation>"
    )
    assert ids(text := trimmed(live, Ceiling(144))) == [["v144", "v360"]]
    assert "PatchLocation" not in text
    assert ids(trimmed(re.sub('type="dynamic"', "", live), Ceiling(144))) == [["v144"]]


def test_an_entity_reads_no_file(tmp_path):
    (tmp_path / "own").write_text("not for pages")
    doctype = f'<!DOCTYPE MPD [<!ENTITY e SYSTEM "{(tmp_path / "own").as_uri()}">]><MPD '
    text = trimmed(mpd(pictures(360, 720), inside="<BaseURL>&e;</BaseURL>").replace("<MPD ", doctype))
    assert "v720" not in text and "not for pages" not in text


def test_addresses_and_types_that_name_a_manifest():
    assert all(map(names_manifest, ["//a/b.M3U8?t=1", "//a/b.mpd", "//a/b.ism/manifest(format=m3u8-aapl)"]))
    assert not any(map(names_manifest, ["//a/b.m3u8/1.ts", "//a/player?src=b.m3u8"]))
    assert names_manifest("", "audio/x-mpegURL")
