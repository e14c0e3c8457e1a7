"""Recognises an adaptive player in a tunnel by its rhythm: large segments and pauses, in even time."""

from collections import deque
from itertools import pairwise
from statistics import fmean

SMALLEST_SEGMENT = 150_000  # bytes; a player that takes less already has a small rendition
PAUSE = 0.4  # seconds of silence that end a burst
SEGMENTS = 5  # in even time, which a person who pages through photos does not keep
SHORTEST_PERIOD, LONGEST_PERIOD = 0.9, 12  # seconds
UNEVENNESS = 0.2  # share of the mean period


class SegmentRhythm:
    def __init__(self) -> None:
        self._starts: deque[float] = deque(maxlen=SEGMENTS)
        self._began = self._last = float("-inf")
        self._size = 0

    def is_shown_by(self, size: int, now: float) -> bool:
        """Takes in what the server has just sent."""
        if now - self._last > PAUSE:
            self._began, self._size = now, 0
        before, self._size, self._last = self._size, self._size + size, now
        if not before < SMALLEST_SEGMENT <= self._size:
            return False
        self._starts.append(self._began)
        periods = [later - earlier for earlier, later in pairwise(self._starts)]
        if len(periods) < SEGMENTS - 1:
            return False
        mean = fmean(periods)
        is_even = all(abs(period - mean) <= UNEVENNESS * mean for period in periods)
        return is_even and SHORTEST_PERIOD <= mean <= LONGEST_PERIOD
