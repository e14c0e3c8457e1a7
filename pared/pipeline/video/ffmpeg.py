"""How ffmpeg and ffprobe are run.

Their only input is the address of a `Relay`. They may use no protocol but HTTP, and no format that names
other files, so a hostile file can make them read neither the disk nor the network.
"""

import asyncio
import json
import math
import shutil
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

import psutil

from extractors.video.addresses import Version
from extractors.video.fragments import SAMPLE_RATE, SEGMENT_SECONDS, TIMESCALE
from pared_i18n.messages import Message

LONGEST_HOURS = 6
MOST_PIXELS = 4096 * 2304
MOST_MEMORY = 3_000_000_000
"""Bytes of address space for one process."""
NICENESS = 10
SHARE = 1 / 9
"""A small copy aims at this share of the original's rate, within the two rates below."""
LEAST_RATE, MOST_RATE = 90_000, 450_000
SOUND_RATE = 32_000
_FORMATS = "mov,matroska,ogg,avi,flv,mpegts,mp3,flac,wav"
_DECODERS = (
    "h264,hevc,vp8,vp9,libdav1d,mpeg4,mpeg2video,theora,flv,mjpeg,png,"
    "aac,mp3float,mp2,opus,vorbis,flac,alac,ac3,eac3,pcm_s16le,pcm_s24le,pcm_f32le,pcm_u8"
)
_CONFINED = (
    *("-v", "error", "-protocol_whitelist", "http,tcp", "-format_whitelist", _FORMATS),
    *("-codec_whitelist", _DECODERS, "-max_pixels", str(MOST_PIXELS), "-threads", "2"),
)


class RecodingError(OSError):
    """Its text says why no copy can be made, in words for the user."""

    @property
    def reason(self) -> str:
        """`str` would lose the means to translate it."""
        return self.args[0] if self.args else ""


@dataclass(frozen=True, slots=True)
class Facts:
    """What a file holds."""

    seconds: float
    rate: int
    """Bits a second."""
    has_sound: bool
    frame_rate: int
    """That of the copy. It is 0 if there is no moving picture."""

    @property
    def segments(self) -> int:
        """A short remainder is part of the last one."""
        return max(1, math.ceil((self.seconds - 0.4) / SEGMENT_SECONDS))

    def shows(self, version: Version) -> bool:
        return version is Version.SMALL and self.frame_rate > 0

    def timescales(self, version: Version) -> list[int]:
        """Of the copy's tracks, in their order."""
        return [TIMESCALE] * self.shows(version) + [SAMPLE_RATE] * self.has_sound


@cache
def is_installed() -> bool:
    return all(map(shutil.which, ("ffmpeg", "ffprobe", "nice")))


async def probe(address: str, size: int) -> Facts:
    entries = "format=duration:stream=codec_type,avg_frame_rate:stream_disposition=attached_pic"
    async with running("ffprobe", *_CONFINED, "-show_entries", entries, "-of", "json", address) as process:
        output, _ = await process.communicate()
    if process.returncode:
        raise RecodingError(Message("It is not a video or sound file of a kind and size that pared recodes."))
    return _facts(json.loads(output), size)


def _facts(found: dict[str, Any], size: int) -> Facts:
    seconds, streams = float(found.get("format", {}).get("duration", 0)), found.get("streams", [])
    if not 0 < seconds <= LONGEST_HOURS * 3600:
        raise RecodingError(
            Message("It does not state its length, or lasts more than %(hours)s hours.", hours=LONGEST_HOURS)
        )
    frame_rate = 0
    for stream in reversed(streams):
        if stream.get("codec_type") == "video" and not stream["disposition"]["attached_pic"]:
            frames, per = map(int, stream["avg_frame_rate"].split("/"))
            own = frames / per if frames and per else 25
            own /= math.ceil(own / 31)
            frame_rate = min((5, 10, 12, 15, 20, 24, 25, 30), key=lambda usual: abs(usual - own))
    has_sound = any(stream.get("codec_type") == "audio" for stream in streams)
    return Facts(seconds, round(size * 8 / seconds), has_sound, frame_rate)


def recoding(address: str, facts: Facts, version: Version, first: int) -> list[str]:
    """The command that writes the segments from `first` on, as fragmented MP4 whose times begin at zero.

    A track that ends early is padded, so that there are as many segments as the playlist says.
    """
    start = first * SEGMENT_SECONDS
    command = ["ffmpeg", "-nostdin", "-filter_threads", "1", *_CONFINED]
    command += [*(["-ss", str(start)] if start else []), "-i", address, "-t", f"{facts.seconds - start:.3f}"]
    flags = "empty_moov+default_base_moof+negative_cts_offsets+skip_trailer"
    if facts.shows(version):
        command += [*_picture(facts), "-movflags", f"{flags}+frag_keyframe"]
    else:
        command += ["-movflags", flags, "-frag_duration", str(SEGMENT_SECONDS * 1_000_000)]
    if facts.has_sound:
        command += ["-map", "0:a:0", "-af", f"aresample={SAMPLE_RATE}:async=1:first_pts=0,apad", "-ac", "1"]
        command += ["-c:a", "aac", "-b:a", str(SOUND_RATE)]
    return [*command, "-map_metadata", "-1", "-map_chapters", "-1", "-flush_packets", "1", "-f", "mp4", "-"]


def _picture(facts: Facts) -> list[str]:
    total = min(MOST_RATE, max(LEAST_RATE, facts.rate * SHARE))
    rate = round(total - SOUND_RATE * facts.has_sound)
    side = f"min({360 if rate >= 180_000 else 240},trunc(min(iw,ih)/2)*2)"
    filters = (
        f"fps={facts.frame_rate}:start_time=0,scale='if(gt(iw,ih),-2,{side})':'if(gt(iw,ih),{side},-2)',"
        "format=yuv420p,tpad=stop=-1:stop_mode=clone"
    )
    return [
        *("-map", "0:V:0", "-vf", filters, "-c:v", "libx264", "-preset", "veryfast", "-threads", "2"),
        *("-crf", "28", "-maxrate", str(rate), "-bufsize", str(rate)),
        *("-g", str(facts.frame_rate * SEGMENT_SECONDS), "-sc_threshold", "0"),
        *("-video_track_timescale", str(TIMESCALE)),
    ]


@asynccontextmanager
async def running(program: str, *arguments: str) -> AsyncIterator[asyncio.subprocess.Process]:
    """The process ends with the block. Its environment is empty, so no variable can give it a proxy."""
    process = await asyncio.create_subprocess_exec(
        *(shutil.which("nice") or "nice", "-n", str(NICENESS), shutil.which(program) or program, *arguments),
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.DEVNULL,
        env={},
    )
    try:
        if sys.platform == "linux":
            with suppress(psutil.Error):
                psutil.Process(process.pid).rlimit(psutil.RLIMIT_AS, (MOST_MEMORY, MOST_MEMORY))
        yield process
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.communicate()
