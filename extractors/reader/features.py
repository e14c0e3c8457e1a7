"""The inputs of the two forests. The first judges a block alone; the second also sees the first's verdicts."""

from dataclasses import dataclass

import numpy as np

from extractors.reader.evidence import Evidence
from extractors.reader.tokens import Bags
from extractors.reader.tree import Array, running


@dataclass(frozen=True, slots=True)
class Lexicon:
    """How much each token speaks for (above 0) or against being content. An unknown token says nothing."""

    names: Array
    words: Array
    """Both are indexed by the keys of `Bags`."""


def _leanings(bags: Bags, table: Array) -> Array:
    """For each bag: the mean, least and greatest leaning of its tokens."""
    values = table.take(bags.keys()).sum(0, np.int16)
    least, most = np.minimum.reduceat(values, bags.starts), np.maximum.reduceat(values, bags.starts)
    return np.array([bags.mean(values), least, most])


def first_features(evidence: Evidence, lexicon: Lexicon) -> dict[str, Array]:
    tree = evidence.tree
    rows: dict[str, Array] = {}
    names = _leanings(evidence.names, lexicon.names)
    mean, least, most = names[:, evidence.box_name]
    rows["name"], rows["name_least"], rows["name_most"] = names[:, evidence.box_name[tree.owner]]
    rows["inline"], rows["inline_least"], _ = names[:, evidence.inline_name]
    rows["parent_name"] = mean[tree.parent[tree.owner]]
    rows["path"] = tree.above(mean)
    rows["path_mean"] = rows["path"] / evidence.rows["depth"]
    minor = tree.box_size < tree.box_size[0] * 0.4
    rows["minor_path"] = tree.above(mean * minor)
    worst = tree.inherit(np.array([least, least * minor, mean * minor, -most, -mean]), np.minimum)
    rows |= {f"path_extreme_{number}": row for number, row in enumerate(worst[:, tree.owner])}

    words = _leanings(evidence.words, lexicon.words)
    rows["words"], rows["words_least"], rows["words_most"] = words
    rows["heading_words"], rows["heading_least"], _ = words[:, evidence.last_heading]
    rows["words-1"], rows["words+1"] = tree.shifted(words[0], -1), tree.shifted(words[0], 1)
    in_box = tree.totals(np.array([words[0], rows["name"]])) / tree.count
    for holder, boxes in evidence.holders.items():
        rows[f"{holder}_words"], rows[f"{holder}_names"] = in_box[:, boxes]
        rows[f"{holder}_opening"] = words[0][tree.start[boxes]]
    return rows


def second_features(evidence: Evidence, chance: Array) -> dict[str, Array]:
    """Spread each block's chance of being content over its neighbours, its boxes and the blocks like it."""
    tree = evidence.tree
    weight = np.minimum(tree.size, 600)
    kept = chance * weight
    both = np.array([kept, weight])
    rows = {"chance": chance}
    for by in (-2, -1, 1, 2):
        rows[f"chance{by:+}"] = tree.shifted(chance, by)
    for before, after in ((4, 0), (0, 4), (15, 0), (0, 15)):
        near, total = tree.around(both, before, after)
        rows[f"chance-{before}+{after}"] = (near - kept) / (total - weight + 1)
    in_box, box_weight = tree.totals(both)
    whole = in_box[0] + 1
    for holder, boxes in {**evidence.holders, "beyond": tree.parent[evidence.holders["section"]]}.items():
        rows[f"{holder}_chance"] = in_box[boxes] / box_weight[boxes]
        rows[f"{holder}_kept"] = in_box[boxes] / whole
    groups = {
        "kind": evidence.kind,
        "family": evidence.family,
        "topic": evidence.last_heading + 1,
        "records": evidence.sibling_set[evidence.holders["record"]],
    }
    for name, group in groups.items():
        in_group = np.bincount(group, kept)[group]
        rows[f"{name}_chance"] = in_group / np.bincount(group, weight)[group]
        rows[f"{name}_kept"] = in_group / whole
    rows["copy_chance"] = np.bincount(evidence.same_text, chance)[evidence.same_text] - chance
    rows["heading_chance"] = chance[evidence.last_heading]
    rows["kept_before"] = running(kept)[:-1] / whole
    sure = chance > 0.7
    rows["since_sure"] = tree.place - tree.shifted(tree.latest(sure), -1)
    rows["until_sure"] = tree.shifted(tree.coming(sure), 1) - tree.place
    rows["page_kept"] = np.full(len(chance), whole)
    rows["page_doubt"] = np.full(len(chance), kept @ chance / whole)
    rows["chance_of_best"] = chance / chance.max()

    best = int(np.argmax(in_box / (box_weight + whole)))
    rows["best_steps"], rows["best_reach"] = evidence.distance_from(tree.start[best], tree.end[best])
    rows["best_fit"] = np.full(len(chance), in_box[best] / (box_weight[best] + whole))

    words, slots = evidence.words, evidence.slots
    own = np.repeat(chance, words.lengths)
    elsewhere = np.bincount(slots, own)[slots] - own
    echoes = np.array([elsewhere / np.bincount(slots)[slots], np.minimum(elsewhere, 1)])
    rows["echo"], rows["echoed"] = words.mean(echoes)
    return rows
