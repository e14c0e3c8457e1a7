"""Grows the reader's forest with LightGBM and turns it into the arrays that pared evaluates."""

from typing import Any

import lightgbm
import numpy as np

from extractors.reader.forest import LEAVES, Forest
from extractors.reader.tree import Array
from training.reader_batches import Batch

TREES = 200
SNIPPET_WEIGHT = 0.1
SETTINGS = {
    "objective": "cross_entropy",
    "learning_rate": 0.13,
    "extra_trees": True,
    "num_leaves": LEAVES,
    "max_bin": 63,
    "bin_construct_sample_cnt": 30_000,
    "feature_fraction": 0.2,
    "min_data_in_leaf": 100,
    "lambda_l2": 100,
    "force_col_wise": True,
    "deterministic": True,
    "num_threads": 1,
    "verbose": -1,
}


def grow_forest(pages: list[Batch]) -> Forest:
    """Blocks of little weight are sampled, and those drawn stand for the others."""
    weights = np.concatenate([_weights(page) for page in pages])
    weights /= weights.mean()
    chances = np.minimum(1, weights)
    drawn = np.random.default_rng(0).random(len(weights)) < chances
    table = np.concatenate([page.inputs for page in pages])[drawn]
    labels = np.concatenate([page.labels for page in pages])[drawn]
    data = lightgbm.Dataset(table, labels, weight=weights[drawn] / chances[drawn], params=SETTINGS)
    return as_forest(lightgbm.train(SETTINGS, data, TREES))


def _weights(page: Batch) -> Array:
    """The network is better at stories, so the forest attends to shops and listings."""
    return (page.weights + SNIPPET_WEIGHT * page.marked) * page.importance * (1 + page.is_shop)


def as_forest(booster: lightgbm.Booster) -> Forest:
    trees = [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]
    tests: dict[tuple[int, float], int] = {}
    test = np.zeros((LEAVES - 1, len(trees)), np.intp)
    ruled_out = np.zeros(test.shape, np.uint16)
    leaves = np.zeros((len(trees), LEAVES), np.float32)

    def place(node: dict[str, Any], tree: int, first: int) -> int:
        """Number the leaves under `node` from `first` on. Gives the next free number."""
        if "leaf_value" in node:
            leaves[tree, first] = node["leaf_value"]
            return first + 1
        middle = place(node["left_child"], tree, first)
        test[middle - 1, tree] = tests.setdefault((node["split_feature"], node["threshold"]), len(tests))
        ruled_out[middle - 1, tree] = (1 << middle) - (1 << first)
        return place(node["right_child"], tree, middle)

    for number, tree in enumerate(trees):
        place(tree, number, 0)
    features, thresholds = zip(*tests, strict=True)
    return Forest(np.array(features), np.array(thresholds, np.float32), test, ruled_out, leaves)
