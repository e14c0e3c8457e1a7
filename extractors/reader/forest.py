"""Boosted decision trees, evaluated for all blocks at once."""

from typing import NamedTuple

import numpy as np

from extractors.reader.tree import Array

LEAVES = 16
_BLOCKS_AT_ONCE = 400
_FIRST_OPEN = np.bitwise_count(np.arange(1 << LEAVES) & ~(np.arange(1 << LEAVES) + 1))
"""For each set of leaves that are ruled out, the leftmost leaf that is not."""


class Forest(NamedTuple):
    """Every test of every tree is made, and each that holds rules out the leaves to its left.

    The leftmost leaf that remains is the one that a walk from the root would have reached.
    """

    feature: Array
    threshold: Array
    """The value that each distinct test compares its feature with."""
    test: Array
    ruled_out: Array
    """By fork and tree: the test made there, and a bit for each leaf that it rules out."""
    leaves: Array
    """By tree and leaf: what it adds to the log of the odds."""

    def odds(self, table: Array) -> Array:
        """The log of each block's odds. `table` has a row for each feature and a column for each block."""
        first_leaves = np.arange(len(self.leaves))[:, None] * LEAVES
        forks = self.feature[self.test], self.threshold[self.test, None], self.ruled_out[..., None]
        odds = []
        for start in range(
            0, table.shape[1], _BLOCKS_AT_ONCE
        ):  # Few enough to stay in the processor's cache.
            some = np.ascontiguousarray(table[:, start : start + _BLOCKS_AT_ONCE])
            gone = np.zeros((len(self.leaves), some.shape[1]), np.uint16)
            for features, thresholds, ruled_out in zip(*forks, strict=True):
                gone |= (some.take(features, 0) > thresholds) * ruled_out
            odds.append(self.leaves.take(_FIRST_OPEN.take(gone) + first_leaves).sum(0))
        return np.concatenate(odds)
