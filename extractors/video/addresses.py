"""The addresses of a file's smaller copies. They are `/.pared/PART/` addresses on the file's own origin."""

import re
from dataclasses import dataclass
from enum import StrEnum

from extractors.dom.addresses import part_url
from pared_i18n.messages import Message

TAPPED = "tapped"
"""The part by which a page's script tells pared that its user has tapped a player."""
PLAYER, PLAYLIST, FILE, HEADER = "", "m3u8", "mp4", "init"
_PART = re.compile(r"(small|sound)(?:\.(m3u8|mp4|init|[0-9]{1,6}))?")
_URL = re.compile(r"(https?://[^/]+)/\.pared/([^/]+)(/.*)", re.DOTALL)


class Version(StrEnum):
    SMALL = "small"
    SOUND = "sound"

    @property
    def label(self) -> str:
        return Message("Sound only") if self is Version.SOUND else Message("Small")


@dataclass(frozen=True, slots=True)
class CopyAddress:
    source: str
    """The address of the original file."""
    version: Version
    piece: str = PLAYER
    """One of the names above, or the number of a segment."""

    @classmethod
    def parse(cls, url: str) -> "CopyAddress | None":
        if (whole := _URL.fullmatch(url)) and (part := _PART.fullmatch(whole[2])):
            return cls(whole[1] + whole[3], Version(part[1]), part[2] or PLAYER)
        return None

    @property
    def url(self) -> str:
        return part_url(self.source, f"{self.version}.{self.piece}" if self.piece else self.version)

    @property
    def path(self) -> str:
        """With the query."""
        return "/" + self.url.split("/", 3)[3]


def is_copy_part(part: str) -> bool:
    return _PART.fullmatch(part) is not None
