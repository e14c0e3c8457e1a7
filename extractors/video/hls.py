"""Takes variant streams out of an HLS master playlist (RFC 8216, section 4.3.4).

Whole lines are removed and no other byte changes, so tags and attributes from later drafts stay as they are.
"""

import re
from collections import defaultdict
from dataclasses import dataclass

from extractors.video.renditions import Ceiling, Rendition, codec_families, has_video, suitable

_VARIANT, _I_FRAMES, _MEDIA = "#EXT-X-STREAM-INF", "#EXT-X-I-FRAME-STREAM-INF", "#EXT-X-MEDIA"
_GROUP_TYPES = ("AUDIO", "VIDEO", "SUBTITLES", "CLOSED-CAPTIONS")
_ATTRIBUTE = re.compile(r'(?<![A-Z0-9-])([A-Z0-9-]+)=(?:"([^"]*)"|([^",\s]*))')

type Group = tuple[str, str]
"""A rendition group's type and id."""


@dataclass(slots=True)
class _Tag:
    name: str
    attributes: dict[str, str]
    lines: list[int]
    """Its own, and for a variant stream that of its address."""

    @property
    def groups(self) -> set[Group]:
        """The groups that a stream uses, or the one to which a rendition belongs."""
        if self.name == _MEDIA:
            return {(self.attributes.get("TYPE", ""), self.attributes.get("GROUP-ID", ""))}
        return {(kind, self.attributes[kind]) for kind in _GROUP_TYPES if kind in self.attributes}


def trim_playlist(playlist: bytes, ceiling: Ceiling) -> bytes | None:
    """None if nothing is to go, as in a media playlist. Raises `ValueError` if it is malformed."""
    if _VARIANT.encode() not in playlist:
        return None
    lines = playlist.splitlines(keepends=True)
    tags = _tags(lines)
    streams = [tag for tag in tags if tag.name != _MEDIA]
    languages: dict[Group, set[str]] = defaultdict(set)
    for tag in tags:
        if tag.name == _MEDIA and tag.attributes.get("TYPE") != "VIDEO":
            languages[tag.groups.pop()].add(tag.attributes.get("LANGUAGE", ""))
    spoken = {group: frozenset(names) for group, names in languages.items()}
    kept = suitable([_rendition(stream, spoken) for stream in streams], ceiling)
    gone = [stream for position, stream in enumerate(streams) if position not in kept]
    if not gone:
        return None
    still_used = {group for position in kept for group in streams[position].groups}
    orphans = {group for stream in gone for group in stream.groups} - still_used
    gone += [tag for tag in tags if tag.name == _MEDIA and tag.groups <= orphans]
    dropped = {number for tag in gone for number in tag.lines}
    return b"".join(line for number, line in enumerate(lines) if number not in dropped)


def _tags(lines: list[bytes]) -> list[_Tag]:
    tags: list[_Tag] = []
    without_address: _Tag | None = None
    for number, line in enumerate(lines):
        name, _, rest = line.decode("latin-1").strip().partition(":")
        if name in (_VARIANT, _I_FRAMES, _MEDIA):
            attributes = {key: quoted or plain for key, quoted, plain in _ATTRIBUTE.findall(rest)}
            tags.append(_Tag(name, attributes, [number]))
            without_address = tags[-1] if name == _VARIANT else without_address
        elif without_address and line.strip() and not name.startswith("#"):
            without_address.lines.append(number)
            without_address = None
    if any(tag.name == _VARIANT and len(tag.lines) == 1 for tag in tags):
        raise ValueError("a variant stream has no address")
    return tags


def _rendition(stream: _Tag, languages: dict[Group, frozenset[str]]) -> Rendition:
    said = stream.attributes
    codecs = codec_families(said.get("CODECS", ""))
    width, _, height = said.get("RESOLUTION", "0x0").lower().partition("x")
    pixels = int(width) * int(height)
    # A stream that states neither size nor codecs may be sound alone, so it stands in for no stated picture.
    shows = "video" if pixels or has_video(codecs) else "sound" if codecs else "unknown"
    heard = frozenset((group[0], languages[group]) for group in stream.groups if group in languages)
    abilities = {said.get("VIDEO-RANGE", "SDR"), said.get("HDCP-LEVEL", "NONE")} - {"SDR", "NONE"}
    return Rendition(
        content=(stream.name, shows, said.get("PATHWAY-ID"), heard),
        needs=codecs | abilities,
        rate=int(said.get("AVERAGE-BANDWIDTH") or said.get("BANDWIDTH", "")),
        pixels=pixels,
        is_sound=shows == "sound",
    )
