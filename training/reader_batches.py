"""Pages laid end to end in batches of one size, since JAX compiles its work anew for each size."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from extractors.reader.network import Spans
from extractors.reader.tree import Array
from training.reader_examples import Example

BLOCKS, PAGES, USES, GOLD_WORDS = 2048, 32, 24576, 12288
"""The room in a batch. The last place of each kind takes the padding."""
_MENU_SAMPLE = 5
_SOURCE_WEIGHTS = {"wcxb": 1.0, "scrapinghub": 3.0, "snippets": 1.0}
_BLOCK_WORDS = 3
"""Added to each block's words, so that a short line that is kept wrongly costs more than its length."""


class Batch(NamedTuple):
    """One page, or several."""

    inputs: Array
    spans: Spans
    page: Array
    labels: Array
    weights: Array
    marked: Array
    words: Array
    """These five have an entry for each block."""
    uses: Array
    gold: Array
    """As in an `Example`."""
    gold_page: Array
    importance: Array
    is_shop: Array
    """These two have an entry for each page."""


def block_weights(example: Example) -> Array:
    """What each block's error costs: about its share of the page's content."""
    words = example.words
    share = (words + _BLOCK_WORDS) / (example.labels @ words + 0.03 * words.sum() + 100)
    return share * example.trust


def sampled_blocks(example: Example) -> tuple[Array, Array]:
    """The places of the blocks to train on, and how many each stands for. Long menus are thinned out."""
    tree, rows = example.evidence.tree, example.evidence.rows
    is_menu = (tree.size < 40) & ((rows["linked_near"] > 0.7) | example.evidence.within("nav", "footer"))
    is_dull = is_menu & (tree.around((example.labels > 0.3) | ~is_menu, 2, 2) == 0) & ~example.marked
    places = np.flatnonzero(~is_dull | (tree.place % _MENU_SAMPLE == 0))[: BLOCKS - 1]
    return places, np.where(is_dull[places], _MENU_SAMPLE, 1).astype(np.float32)


def batch_of(example: Example, places: Array, stands_for: Array, inputs: Array) -> Batch:
    """One page, cut down to the blocks at `places`, whose `inputs` are given."""
    whole = Spans.of(example.evidence)
    number = np.full(len(example.labels), -1)
    number[places] = np.arange(len(places))
    stays = number[whole.order] >= 0
    before, order = np.concatenate(([0], stays.cumsum())), number[whole.order[stays]]
    end = np.maximum(before[whole.end[places]], 1)
    start = np.minimum(before[whole.start[places]], end - 1)
    spans = Spans(order, start, end, whole.weights[stays] * stands_for[order, None], whole.follows[places])
    uses = example.uses[:, number[example.uses[0]] >= 0]
    uses[0] = number[uses[0]]
    gold = example.gold
    if uses.shape[1] >= USES or len(gold) >= GOLD_WORDS:  # The page then teaches by its labels alone.
        uses, gold = uses[:, :0], gold[:0]
    return Batch(
        inputs,
        spans,
        np.zeros(len(places), int),
        example.labels[places],
        block_weights(example)[places] * stands_for,
        example.marked[places].astype(float),
        example.words[places] * stands_for,
        uses,
        gold,
        np.zeros(len(gold), int),
        np.array([_SOURCE_WEIGHTS[example.source]]),
        np.array([float(example.is_shop)]),
    )


def batches(pages: list[Batch], random: np.random.Generator) -> Iterator[list[Batch]]:
    """The pages in a random order, in groups that each fit a batch."""
    room = np.array([BLOCKS, PAGES, USES, GOLD_WORDS])
    waiting = [pages[number] for number in random.permutation(len(pages))]
    while waiting:
        group, used = [], np.zeros(len(room), int)
        for page in waiting[:PAGES]:
            needs = len(page.labels), 1, page.uses.shape[1], len(page.gold)
            if (used + needs < room).all():
                group.append(page)
                used += needs
        taken = set(map(id, group))
        waiting = [page for page in waiting if id(page) not in taken]
        yield group


def joined(pages: list[Batch]) -> Batch:
    moved, blocks, words = [], 0, 0
    for number, page in enumerate(pages):
        spans = page.spans
        spans = spans._replace(
            order=spans.order + blocks, start=spans.start + 2 * blocks, end=spans.end + 2 * blocks
        )
        uses = page.uses.T + np.array([blocks, words, 0])
        moved.append(
            page._replace(spans=spans, page=page.page + number, uses=uses, gold_page=page.gold_page + number)
        )
        blocks, words = blocks + len(page.labels), words + len(page.gold)
    parts = Batch(*zip(*moved, strict=True))
    spans = Spans(*zip(*parts.spans, strict=True))
    return Batch(
        _padded(parts.inputs, BLOCKS),
        Spans(
            _padded(spans.order, 2 * BLOCKS),
            _padded(spans.start, BLOCKS),
            _padded(spans.end, BLOCKS, 1),
            _padded(spans.weights, 2 * BLOCKS),
            _padded(spans.follows, BLOCKS),
        ),
        _padded(parts.page, BLOCKS, PAGES - 1),
        _padded(parts.labels, BLOCKS),
        _padded(parts.weights, BLOCKS),
        _padded(parts.marked, BLOCKS),
        _padded(parts.words, BLOCKS),
        _padded(parts.uses, USES).T,
        _padded(parts.gold, GOLD_WORDS),
        _padded(parts.gold_page, GOLD_WORDS, PAGES - 1),
        _padded(parts.importance, PAGES),
        _padded(parts.is_shop, PAGES),
    )


def _padded(parts: tuple[Array, ...], length: int, filling: int = 0) -> Array:
    kind = np.int32 if parts[0].dtype.kind == "i" else np.float32
    padded = np.full((length, *parts[0].shape[1:]), filling, kind)
    np.concatenate(parts, out=padded[: sum(map(len, parts))], casting="unsafe")
    return padded
