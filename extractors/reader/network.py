"""A small neural network that lets blocks inform one another.

Each block has a state. In each round it hears the mean message of several spans: its neighbours, the
boxes around it, the blocks under the same heading, the blocks of its kind and the whole page. It also hears
what a gated memory carries to it from above and from below, such as that the story has already ended.

`Network.odds` uses only the standard array API, so pared runs it with NumPy and training with JAX.
"""

from typing import NamedTuple

import numpy as np

from extractors.reader.evidence import Evidence
from extractors.reader.tree import Array

_REACH = 8
_MEMORY_STEPS = 6
"""A memory reaches over two to the power of this many blocks."""


class Spans(NamedTuple):
    """Slices of the page's blocks, which are laid out twice: in reading order, then sorted by kind."""

    order: Array
    start: Array
    end: Array
    """A row for each block, a column for each of its spans."""
    weights: Array
    """How much each block of `order` counts in a mean."""
    follows: Array
    """For each block, 1 if the one before it is of the same page. Training lays several end to end."""

    @classmethod
    def of(cls, evidence: Evidence) -> "Spans":
        tree = evidence.tree
        place, count = tree.place, len(tree.place)
        by_kind = np.argsort(evidence.kind, kind="stable")
        order = np.concatenate((place, by_kind))
        spans = [(tree.start[boxes], tree.end[boxes]) for boxes in (*evidence.holders.values(), place * 0)]
        for first, last in ((-1, -1), (1, 1), (-_REACH, 0), (0, _REACH)):
            spans.append((tree.shifted(place, first), tree.shifted(place, last) + 1))
        for groups, ranks, offset in ((evidence.last_heading, place, 0), (evidence.kind, by_kind, count)):
            find = groups[ranks].searchsorted
            spans.append((find(groups, "left") + offset, find(groups, "right") + offset))
        start, end = np.array(spans).transpose(1, 2, 0)
        # Single precision is too coarse for the running sums of a very long page.
        weights = np.sqrt(np.minimum(tree.size, 400), dtype=np.float32 if count < 2500 else float)
        return cls(order, start, end, weights[order, None], (place > 0).astype(np.float32)[:, None])

    def sums(self, values: Array) -> Array:
        xp = values.__array_namespace__()
        running = xp.cumulative_sum(values, axis=0, include_initial=True)
        sums: Array = xp.take(running, self.end, axis=0) - xp.take(running, self.start, axis=0)
        return sums.astype(np.float32, copy=False)

    def means(self, messages: Array, totals: Array) -> Array:
        """A row for each block: the means over its spans, end to end. `totals` are the spans' weights."""
        means: Array = self.sums(messages[self.order] * self.weights) / totals
        return means.reshape(len(messages), -1)


def remembered(values: Array, keeps: Array) -> Array:
    """For each row, a memory that keeps the share `keeps` of the row before's, and fills up with `values`."""
    xp = values.__array_namespace__()
    memory: Array = values * (1 - keeps)
    for step in (1 << power for power in range(_MEMORY_STEPS) if 1 << power < len(values)):
        memory = xp.concat((memory[:step], memory[step:] + keeps[step:] * memory[:-step]))
        keeps = xp.concat((keeps[:step], keeps[step:] * keeps[:-step]))
    return memory


def chance_of(odds: Array) -> Array:
    """Turns log odds into probabilities."""
    chances: Array = (1 + odds.__array_namespace__().tanh(odds / 2)) / 2
    return chances


def squeeze(table: Array) -> Array:
    """Counts and sizes on a logarithmic scale, with a row for each block."""
    squeezed: Array = np.copysign(np.log1p(4 * np.abs(table)), table).T
    return squeezed


class Scale(NamedTuple):
    """The mean and the spread of each feature after `squeeze`."""

    centre: Array
    spread: Array

    def inputs(self, table: Array) -> Array:
        inputs: Array = np.clip((squeeze(table) - self.centre) / self.spread, -4, 4)
        return inputs


class Network(NamedTuple):
    entry: Array
    entry_bias: Array
    speak: Array
    gate: Array
    gate_bias: Array
    hear: Array
    hear_bias: Array
    """These five have a layer for each round."""
    verdict: Array
    verdict_bias: Array

    def odds(self, inputs: Array, spans: Spans) -> Array:
        """The log of each block's odds."""
        xp = inputs.__array_namespace__()
        totals = spans.sums(spans.weights)
        state = xp.maximum(inputs @ self.entry + self.entry_bias, 0)
        for turn in range(len(self.speak)):
            messages = xp.tanh(state @ self.speak[turn])
            keeps = chance_of(state @ self.gate[turn] + self.gate_bias[turn])
            above = remembered(messages, keeps * spans.follows)
            below = remembered(messages[::-1], (keeps * xp.roll(spans.follows, -1))[::-1])[::-1]
            heard = xp.concat((state, spans.means(messages, totals), above, below), axis=1)
            state = state + xp.maximum(heard @ self.hear[turn] + self.hear_bias[turn], 0)
        odds: Array = state @ self.verdict + self.verdict_bias
        return odds
