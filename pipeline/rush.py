"""Cheaper work for when more pages are loading than there are cores. It is redone well once there is time."""

import time
from collections.abc import Hashable

from cachetools import TTLCache

from extractors.pictures.wanted import Wanted
from pipeline.bodies import Body, Result
from pipeline.codings import decode

SECONDS = 1.0
SMALLEST_PICTURE = 8000


class Crowd:
    """One user's page never makes a crowd, however many pictures it has: its link is slower than the CPU."""

    def __init__(self, cores: int) -> None:
        self._cores = cores
        self._pages: TTLCache[Hashable, bool] = TTLCache(cores + 1, SECONDS)
        self._queued_at = -SECONDS

    def presses(self, page: Hashable, calls: int) -> bool:
        """Notes that `page` has work to be done while `calls` are under way."""
        self._pages[page] = True
        if calls >= self._cores:
            self._queued_at = time.monotonic()
        return len(self._pages) > self._cores and time.monotonic() - self._queued_at < SECONDS

    @property
    def is_gone(self) -> bool:
        return not self._pages


def rush_picture(body: Body, wanted: Wanted) -> Result:
    from extractors.pictures import rush

    picture = rush.rush_picture(decode(body.data, body.coding), wanted)
    return Result(Body(picture.data, picture.media_type) if picture else None)
