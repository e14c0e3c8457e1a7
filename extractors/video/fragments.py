"""The few edits that pared makes to the fragmented MP4 which ffmpeg writes (ISO/IEC 14496-12)."""

import struct
from collections.abc import Iterator, Sequence

BOX_HEAD = struct.Struct(">I4s")
SEGMENT_SECONDS = 4
TIMESCALE = 96_000
"""Ticks a second of the video track. Every frame rate that pared writes divides it."""
SAMPLE_RATE = 32_000
"""A segment then holds a whole number of AAC frames, which have 1,024 samples each."""
_MOVIE_TIMESCALE = 1000


def with_duration(header: bytes, seconds: float) -> bytes:
    """An initialisation segment that states the whole length, which ffmpeg does not know as it begins."""
    data, duration = bytearray(header), round(seconds * _MOVIE_TIMESCALE)
    stated = _box(b"mehd", struct.pack(">II", 0, duration))
    (movie,) = _find(data, b"moov")
    (extends,) = _find(data, b"mvex", movie)
    struct.pack_into(">I", data, next(_find(data, b"mvhd", movie)) + 24, duration)
    for start in (movie, extends):
        struct.pack_into(">I", data, start, BOX_HEAD.unpack_from(data, start)[0] + len(stated))
    data[extends + BOX_HEAD.size : extends + BOX_HEAD.size] = stated
    return bytes(data)


def moved(fragment: bytes, segments: int, timescales: Sequence[int]) -> bytes:
    """A fragment as it would be if `segments` others had come before those of its own run of ffmpeg."""
    data = bytearray(fragment)
    for start in _find(data, b"moof"):
        _add(data, ">I", next(_find(data, b"mfhd", start)) + 12, segments)
        for track in _find(data, b"traf", start):
            (number,) = struct.unpack_from(">I", data, next(_find(data, b"tfhd", track)) + 12)
            ticks = segments * SEGMENT_SECONDS * timescales[number - 1]
            _add(data, ">Q", next(_find(data, b"tfdt", track)) + 12, ticks)
    return bytes(data)


def segment_index(sizes: Sequence[int], seconds: float, timescale: int) -> bytes:
    """The `sidx` box for the first track, by which a browser finds a time without reading all before it."""
    starts_with_key_frame, usual = 0x9000_0000, SEGMENT_SECONDS * timescale
    durations = [usual] * (len(sizes) - 1) + [round(seconds * timescale) - usual * (len(sizes) - 1)]
    entries = (
        struct.pack(">III", *each, starts_with_key_frame) for each in zip(sizes, durations, strict=True)
    )
    return _box(b"sidx", struct.pack(">IIIIIHH", 0, 1, timescale, 0, 0, 0, len(sizes)) + b"".join(entries))


def _box(name: bytes, content: bytes) -> bytes:
    return BOX_HEAD.pack(BOX_HEAD.size + len(content), name) + content


def _find(data: bytearray, name: bytes, parent: int | None = None) -> Iterator[int]:
    """Where each box of a name begins, at the top or in the box that begins at `parent`."""
    at, end = 0, len(data)
    if parent is not None:
        at, end = parent + BOX_HEAD.size, parent + BOX_HEAD.unpack_from(data, parent)[0]
    while at < end:
        size, found = BOX_HEAD.unpack_from(data, at)
        if found == name:
            yield at
        at += max(size, BOX_HEAD.size)


def _add(data: bytearray, layout: str, at: int, amount: int) -> None:
    struct.pack_into(layout, data, at, struct.unpack_from(layout, data, at)[0] + amount)
