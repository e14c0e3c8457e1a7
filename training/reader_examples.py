"""Pages as training takes them: each block with its label, and with how much that label counts."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from extractors.dom.text import collapse_spaces
from extractors.reader.evidence import Evidence
from extractors.reader.source import layout_of
from extractors.reader.tree import Array
from training.reader_data import Sample, words_of
from training.reader_labels import label
from training.reader_teachers import teachers_texts

LEAST_FOUND = 0.4
"""A page teaches nothing if less than this share of its gold text is in its blocks."""
_SHOPS = ("product", "collection", "listing")
_SHORT_SNIPPET = 20
_TRUST_IN_TEACHER = 0.125


@dataclass(frozen=True, slots=True)
class Example:
    site: str
    fold: int
    source: str
    is_shop: bool
    evidence: Evidence
    labels: Array
    trust: Array
    """From 0 to 1. It is below 1 where the label is a model's."""
    marked: Array
    """The blocks that have one of the page's snippets."""
    words: Array
    """How many each block has."""
    uses: Array
    """Three rows: a block, the number of a word of the gold text, and how often that block has that word."""
    gold: Array
    """How often the gold text has each of its words."""


def example_of(sample: Sample) -> Example | None:
    page = sample.page()
    layout = layout_of(page)
    texts = [collapse_spaces(block.text) for block in layout.blocks]
    gold, bags = Counter(words_of(sample.text)), [Counter(words_of(text)) for text in texts]
    words = np.array([bag.total() for bag in bags])
    if sample.source == "snippets":
        labels, trust, marked = _model_labels(sample, texts)
    else:
        labels, trust, marked = np.array(label(texts, sample.text)), np.ones(len(texts)), words < 0
    if labels @ words <= LEAST_FOUND * gold.total():
        return None
    numbers = {word: number for number, word in enumerate(gold)}
    uses = [
        (row, numbers[word], n) for row, bag in enumerate(bags) for word, n in bag.items() if word in gold
    ]
    return Example(
        sample.site,
        sample.fold,
        sample.source,
        sample.page_type in _SHOPS,
        Evidence(page, layout),
        labels,
        trust,
        marked,
        words,
        np.array(uses, np.int32).reshape(-1, 3).T,
        np.array(list(gold.values())),
    )


def _model_labels(sample: Sample, texts: list[str]) -> tuple[Array, Array, Array]:
    """The labels on which other extractors agree, corrected by the snippets that people chose.

    An extractor has no say on a page where it gets more than one snippet wrong.
    """
    opinions = [
        label(texts, text)
        for text in map(collapse_spaces, teachers_texts(sample))
        if sum(one not in text for one in sample.wanted) + sum(one in text for one in sample.unwanted) <= 1
    ]
    labels = np.mean(opinions, 0) if opinions else np.zeros(len(texts))
    trust = np.abs(2 * labels - 1) ** 2 * len(opinions) * _TRUST_IN_TEACHER
    marked = np.zeros(len(texts), bool)
    for snippet in sample.unwanted:
        # A word or two from a menu may also occur in a paragraph of the story.
        places = [
            place
            for place, text in enumerate(texts)
            if snippet in text and (len(snippet) > _SHORT_SNIPPET or len(text) < 100)
        ]
        labels[places], trust[places], marked[places[:2]] = 0, 1, True
    for snippet in sample.wanted:
        if places := [place for place, text in enumerate(texts) if snippet in text]:
            best = max(places, key=labels.__getitem__)
            labels[best], trust[best], marked[best] = 1, 1, True
    return labels, trust, marked
