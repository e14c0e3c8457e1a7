"""Recognises HLS and DASH manifests, which servers label in many ways, and trims them."""

import re

from extractors.video.renditions import Ceiling

LARGEST = 8_000_000
"""Bytes of a manifest, decoded. A larger one passes as it is."""
_TYPE = re.compile(r"mpegurl|dash\+xml|dash\.mpd|/m3u8")
_ADDRESS = re.compile(r"\.(?:m3u8?|mpd)(?:$|[?#;])|\(format=(?:m3u8|mpd)", re.IGNORECASE)
_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:(#EXTM3U)|(?=<).{0,4000}?<(?:\w+:)?MPD\s)", re.DOTALL)


def names_manifest(url: str, media_type: str = "") -> bool:
    """Whether the path of an address, or a media type, says that this is a manifest."""
    return bool(_TYPE.search(media_type.lower()) or _ADDRESS.search(url.partition("?")[0]))


def begins_as_manifest(data: bytes) -> bool:
    return _OPENING.match(data) is not None


def trim_manifest(data: bytes, ceiling: Ceiling, live_ceiling: Ceiling) -> bytes | None:
    """The manifest without the renditions above the ceiling, or None if it is to stay as it is."""
    from extractors.video.dash import trim_mpd
    from extractors.video.hls import trim_playlist

    if len(data) > LARGEST or not (opening := _OPENING.match(data)):
        return None
    try:
        return trim_playlist(data, ceiling) if opening[1] else trim_mpd(data, ceiling, live_ceiling)
    except ValueError:
        return None
