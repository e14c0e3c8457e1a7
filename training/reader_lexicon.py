"""Learns which words, and which words of class names, go with content. Each site has one vote on a word."""

from collections import defaultdict

import numpy as np

from extractors.reader.features import SLOT_BITS, VIEWS, Lexicon
from extractors.reader.tokens import Bags
from extractors.reader.tree import Array
from training.reader_examples import Example

type Votes = tuple[Array, Array, Array]
"""Keys; by view, whether each was used; and by view, the share of its uses that are in content."""

LEAST_SITES = 4
DOUBT = 6
"""Imagined sites on which a word is of no help. They pull rare words towards saying nothing."""
_AMID = 3
"""A block is amid the content if some is this near."""


def votes_of(pages: list[Example]) -> dict[str, Votes]:
    """The votes of one site."""
    uses = defaultdict(list)
    for page in pages:
        evidence, tree, labels = page.evidence, page.evidence.tree, page.labels
        amid = tree.around(labels > 0.5, _AMID, _AMID) > 0
        counted = np.array([np.ones(len(labels)), amid, np.full(len(labels), page.is_shop)])
        names = np.concatenate((evidence.box_name, evidence.inline_name))
        shares = np.concatenate((tree.totals(labels * tree.size) / tree.box_size, labels))
        named = np.concatenate((tree.totals(counted) / tree.count > 0.5, counted), 1)
        uses["names"].append(_spread(evidence.names, *_pooled(names, named, shares)))
        uses["words"].append(_spread(evidence.words, counted, labels[None].repeat(len(VIEWS), 0)))
    votes = {}
    for table, found in uses.items():
        keys, counted, shares = (np.concatenate(part, -1) for part in zip(*found, strict=True))
        distinct, places = np.unique(keys, return_inverse=True)
        votes[table] = (distinct, *_pooled(places, counted, shares))
    return votes


def _sums(groups: Array, rows: Array, length: int = 0) -> Array:
    return np.array([np.bincount(groups, row, length) for row in rows])


def _pooled(groups: Array, counted: Array, shares: Array) -> tuple[Array, Array]:
    counts = _sums(groups, counted)
    return counts > 0, (_sums(groups, counted * shares) / np.maximum(counts, 1)).astype(np.float32)


def _spread(bags: Bags, counted: Array, shares: Array) -> Votes:
    keys = bags.keys()
    texts = np.tile(np.repeat(np.arange(len(bags.lengths)), bags.lengths), len(keys))
    return keys.ravel(), counted[:, texts], shares[:, texts]


def count_votes(sites: list[dict[str, Votes]], groups: list[int]) -> tuple[Lexicon, list[Lexicon]]:
    """The lexicon of all sites, and for each numbered group of sites, the lexicon of all the others."""
    tables = []
    for table in Lexicon._fields:
        keys, counted, shares = (
            np.concatenate(part, -1) for part in zip(*(s[table] for s in sites), strict=True)
        )
        group = np.repeat(groups, [len(site[table][0]) for site in sites])
        distinct, counts = np.unique(keys, return_counts=True)
        known = distinct[counts >= LEAST_SITES]
        used = np.isin(keys, known)
        cells, size = (
            group[used] * len(known) + known.searchsorted(keys[used]),
            (max(groups) + 1) * len(known),
        )
        tally = _sums(cells, np.concatenate((counted, shares))[:, used], size)
        tally = tally.reshape(2, len(VIEWS), -1, len(known)).transpose(2, 0, 1, 3)
        tables.append([_table(known, *(tally.sum(0) - left_out)) for left_out in (0, *tally)])
    whole, *others = map(Lexicon, *tables)
    return whole, others


def _table(keys: Array, voters: Array, content: Array) -> Array:
    known = voters >= LEAST_SITES
    usual = (((content * known).sum(1) + 1) / ((voters * known).sum(1) + 2))[:, None]
    share = (content + DOUBT * usual) / (voters + DOUBT)
    leanings = np.rint(8 * np.log(share / (1 - share) * (1 - usual) / usual)) * known
    order = np.argsort(voters[0], kind="stable")  # Of two keys with one slot, the commoner is written last.
    order = order[np.abs(leanings[:, order]).max(0) > 1]
    table = np.zeros((1 << SLOT_BITS, len(VIEWS) + 1), np.int8)
    table[keys[order] >> 32 - SLOT_BITS] = np.column_stack((leanings.T, keys.astype(np.int8)))[order]
    return table
