"""Which renditions of a stream suit a user. The rule is the same for HLS and DASH."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from extractors.settings import Quality, Settings

LINES = (144, 240, 360, 480, 720, 1080)
"""The usual heights of a 16:9 picture. Load moves a user down this list."""
WIDEST_PHONE = 599
_ON_PHONES = {Quality.LOW: 240, Quality.MEDIUM: 360, Quality.HIGH: 720}
_ON_LARGER_SCREENS = {Quality.LOW: 360, Quality.MEDIUM: 480, Quality.HIGH: 1080}
_VIDEO_CODECS = {
    **dict.fromkeys(("avc1", "avc3"), "h264"),
    **dict.fromkeys(("hvc1", "hev1"), "hevc"),
    **{name: name for name in ("av01", "vp8", "vp9", "vp08", "vp09", "vvc1", "dvh1", "dvhe", "dva1", "dav1")},
}
_TEXT_CODECS = ("wvtt", "stpp")
PLAYED_EVERYWHERE = frozenset({"h264", "mp4a"})


@dataclass(frozen=True, slots=True)
class Ceiling:
    """The largest rendition that suits. Rates are in bits a second."""

    lines: int

    @classmethod
    def of(cls, settings: Settings, *, with_load: bool = True) -> "Ceiling":
        lines = (_ON_PHONES if settings.width <= WIDEST_PHONE else _ON_LARGER_SCREENS)[settings.quality]
        steps_down = max(0, settings.load - 1) if with_load else 0
        return cls(LINES[max(0, LINES.index(lines) - steps_down)])

    @property
    def pixels(self) -> int:
        """An area, so that upright and very wide pictures are judged alike. It has a tenth to spare."""
        return round(self.lines**2 * 16 / 9 * 1.1)

    @property
    def rate(self) -> int:
        """Enough for H.264 of this size at 30 frames a second, with its sound."""
        return 4 * self.pixels

    @property
    def sound_rate(self) -> int:
        return 400_000 if self.lines >= 720 else 140_000 if self.lines >= 360 else 70_000


@dataclass(frozen=True, slots=True)
class Rendition:
    content: Hashable
    """Equal for renditions that show the same thing, so that one can stand in for another."""
    needs: frozenset[str]
    """The codecs and other abilities without which a device cannot play it."""
    rate: int
    pixels: int = 0
    is_sound: bool = False

    def fits(self, ceiling: Ceiling) -> bool:
        if self.is_sound:
            return self.rate <= ceiling.sound_rate
        return self.pixels <= ceiling.pixels and self.rate <= ceiling.rate


def codec_families(codecs: str) -> frozenset[str]:
    """The families in an RFC 6381 list, such as `h264` and `mp4a` for `avc1.4d401e,mp4a.40.2`."""
    names = (codec.strip().partition(".")[0].lower() for codec in codecs.split(","))
    return frozenset(_VIDEO_CODECS.get(name, name) for name in names if name and name not in _TEXT_CODECS)


def has_video(families: frozenset[str]) -> bool:
    return not families.isdisjoint(_VIDEO_CODECS.values())


def suitable(renditions: Sequence[Rendition], ceiling: Ceiling) -> set[int]:
    """The positions of the renditions to keep.

    pared cannot know what a device decodes, so each set of needs keeps at least its cheapest rendition. The
    exception is a set that starts above the ceiling while a cheaper one plays everywhere: players prefer
    newer codecs, and would choose the large one.
    """
    ladders: dict[tuple[Hashable, frozenset[str]], list[int]] = defaultdict(list)
    cheapest_common: dict[Hashable, int] = {}
    for position, each in enumerate(renditions):
        ladders[each.content, each.needs].append(position)
        if each.needs <= PLAYED_EVERYWHERE:
            cheapest_common[each.content] = min(each.rate, cheapest_common.get(each.content, each.rate))
    kept: set[int] = set()
    for (content, needs), ladder in ladders.items():
        fitting = {position for position in ladder if renditions[position].fits(ceiling)}
        least = min(renditions[position].rate for position in ladder)
        if not fitting and (needs <= PLAYED_EVERYWHERE or least <= cheapest_common.get(content, least)):
            # Equal rates are copies on other servers, to which a player turns when one fails.
            fitting = {position for position in ladder if renditions[position].rate == least}
        kept |= fitting
    return kept
