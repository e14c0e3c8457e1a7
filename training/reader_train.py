"""Trains the reader's model. Needs the `training` extra.

python -m training.reader_train DATA               # replaces the weights that pared ships
python -m training.reader_train DATA --folds DIR   # a model for each fold, trained without its sites
"""

import argparse
import zlib
from collections import defaultdict
from pathlib import Path

import numpy as np

from extractors.reader.features import Lexicon, feature_names, feature_table
from extractors.reader.model import WEIGHTS, Model
from extractors.reader.network import Scale, squeeze
from training.reader_batches import Batch, batch_of, sampled_blocks
from training.reader_data import FOLDS, read_samples
from training.reader_examples import Example, example_of
from training.reader_forest import grow_forest
from training.reader_lexicon import count_votes, votes_of
from training.reader_network import train_network

LEXICON_FOLDS = 8


def described(examples: list[Example]) -> tuple[Lexicon, tuple[str, ...], list[Batch]]:
    """The lexicon, the names of the features, and the pages with their features as inputs.

    Each page is described by a lexicon that has not seen its site, as a new page will be.
    """
    sites = defaultdict(list)
    for example in examples:
        sites[example.site].append(example)
    groups = {site: zlib.adler32(site.encode()) % LEXICON_FOLDS for site in sites}
    lexicon, unseeing = count_votes(list(map(votes_of, sites.values())), list(groups.values()))
    names = feature_names(examples[0].evidence, lexicon)
    pages = []
    for example in examples:
        places, stands_for = sampled_blocks(example)
        table = feature_table(example.evidence, unseeing[groups[example.site]], names)
        pages.append(batch_of(example, places, stands_for, table.T[places]))
    return lexicon, names, pages


def scaled(pages: list[Batch]) -> tuple[Scale, list[Batch]]:
    sample = np.concatenate([squeeze(page.inputs[::7].T) for page in pages])
    scale = Scale(sample.mean(0), sample.std(0) + 0.05)
    return scale, [page._replace(inputs=scale.inputs(page.inputs.T)) for page in pages]


def train(examples: list[Example]) -> Model:
    lexicon, names, pages = described(examples)
    forest = grow_forest(pages)
    scale, pages = scaled(pages)
    return Model(lexicon, forest, scale, train_network(pages), names, tuple(examples[0].evidence.holders))


def main() -> None:
    parser = argparse.ArgumentParser(description="Train the reader's model.")
    parser.add_argument("data", type=Path, help="the folder of gold pages")
    parser.add_argument("--folds", type=Path, help="write a model for each fold to this folder")
    arguments = parser.parse_args()
    examples = [example for sample in read_samples(arguments.data) if (example := example_of(sample))]
    if arguments.folds is None:
        train(examples).save(WEIGHTS)
        return
    arguments.folds.mkdir(parents=True, exist_ok=True)
    for fold in range(FOLDS):
        train([example for example in examples if example.fold != fold]).save(arguments.folds / f"{fold}.npz")


if __name__ == "__main__":
    main()
