"""The model's inputs: what can be counted on a page, and what the lexicon says of its names and words."""

from typing import NamedTuple

import numpy as np

from extractors.reader.evidence import Evidence
from extractors.reader.tokens import Bags
from extractors.reader.tree import Array

SLOT_BITS = 20
VIEWS = ("", "_amid", "_shop")
"""A token has a leaning on all pages, one in and around the content, and one on shops and listings."""


class Lexicon(NamedTuple):
    """How much each token speaks for (above 0) or against being content. An unknown token says nothing.

    Both are hash tables, indexed by the high bits of a key of `Bags`. A row has a leaning for each of
    `VIEWS`, and then the key's lowest byte.
    """

    names: Array
    words: Array


def _leanings(bags: Bags, table: Array) -> Array:
    """For each view and bag: the mean, least and greatest leaning of its tokens."""
    keys = bags.keys()
    rows = table.view(np.int32)[:, 0].take(keys >> 32 - SLOT_BITS)[..., None].view(np.int8)
    known = rows.view(np.int32)[..., 0] * (rows[..., -1] == keys.astype(np.int8))
    values = known[..., None].view(np.int8).sum(0, np.int16).T[: len(VIEWS)].copy()
    extremes = (extreme.reduceat(values, bags.starts, -1) for extreme in (np.minimum, np.maximum))
    return np.array([bags.mean(values), *extremes]).swapaxes(0, 1)


def learned_features(evidence: Evidence, lexicon: Lexicon) -> dict[str, Array]:
    tree = evidence.tree
    rows: dict[str, Array] = {}
    all_names, all_words = _leanings(evidence.names, lexicon.names), _leanings(evidence.words, lexicon.words)
    minor = tree.box_size < tree.box_size[0] * 0.4
    for view, names, words in zip(VIEWS, all_names, all_words, strict=True):
        mean = names[0, evidence.box_name]
        rows[f"name{view}"], rows[f"parent_name{view}"] = mean[tree.owner], mean[tree.parent[tree.owner]]
        rows[f"inline{view}"] = names[0, evidence.inline_name]
        rows[f"minor_path{view}"] = tree.above(mean * minor)
        rows[f"words{view}"], rows[f"words_least{view}"] = words[:2]
        rows[f"heading_words{view}"] = words[0, evidence.last_heading]

    names, words = all_names[0], all_words[0]
    mean, least, most = names[:, evidence.box_name]
    rows["name_least"], rows["name_most"] = least[tree.owner], most[tree.owner]
    rows["inline_least"] = names[1, evidence.inline_name]
    rows["path"] = tree.above(mean)
    rows["path_mean"] = rows["path"] / evidence.rows["depth"]
    others = all_names[1:, 1, evidence.box_name] * minor
    worst = tree.inherit(np.array([least, least * minor, mean * minor, -most, -mean, *others]), np.minimum)
    rows |= {f"path_extreme_{number}": row for number, row in enumerate(worst[:, tree.owner])}

    rows["words_most"], rows["heading_least"] = words[2], words[1, evidence.last_heading]
    rows["words-1"], rows["words+1"] = tree.shifted(words[0], -1), tree.shifted(words[0], 1)
    in_box = tree.totals(np.array([words[0], rows["name"]])) / tree.count
    for holder, boxes in evidence.holders.items():
        rows[f"{holder}_words"], rows[f"{holder}_names"] = in_box[:, boxes]
        rows[f"{holder}_opening"] = words[0][tree.start[boxes]]
    return rows


def feature_names(evidence: Evidence, lexicon: Lexicon) -> tuple[str, ...]:
    """The name of each feature that the code computes. They are the same for every page."""
    return (*evidence.rows, *learned_features(evidence, lexicon), *evidence.facts)


def feature_table(evidence: Evidence, lexicon: Lexicon, names: tuple[str, ...]) -> Array:
    """A row for each of the named features, in that order, and a column for each block."""
    features = evidence.rows | learned_features(evidence, lexicon) | evidence.facts
    table = np.empty((len(names), len(evidence.kind)), np.float32)
    for row, name in enumerate(names):
        table[row] = features[name]
    return table
