"""Whether a smaller copy would save anything where this process runs."""

from dataclasses import dataclass

from pared.pipeline.messages import Request
from pared.pipeline.video import ffmpeg


@dataclass(frozen=True, slots=True)
class Recoding:
    is_beyond_link: bool = False
    """Whether the slow link lies between this proxy and its own users. On a router it does not."""

    def serves(self, request: Request) -> bool:
        is_useful = self.is_beyond_link or request.over_link
        return is_useful and not (request.in_portal or request.settings.old) and ffmpeg.is_installed()
