"""The trained model, stored as plain arrays."""

from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import get_type_hints

import numpy as np

from extractors.reader.evidence import Evidence
from extractors.reader.features import Lexicon, feature_table
from extractors.reader.forest import Forest
from extractors.reader.network import Network, Spans, chance_of
from extractors.reader.tree import Array

_SURE = 7
"""Where the log of the network's odds is beyond this, the forest is not asked."""
WEIGHTS = Path(__file__).with_name("weights.npz")


@dataclass(frozen=True, slots=True)
class Model:
    lexicon: Lexicon
    forest: Forest
    network: Network

    def chances(self, evidence: Evidence) -> Array:
        """For each block, how likely it is to be content."""
        table = feature_table(evidence, self.lexicon)
        odds = self.network.odds(self.network.inputs(table), Spans(evidence)).astype(float)
        chances = chance_of(odds)
        if len(doubtful := np.flatnonzero(np.abs(odds) < _SURE)):
            chances[doubtful] = (chances[doubtful] + chance_of(self.forest.odds(table.take(doubtful, 1)))) / 2
        return chances

    def save(self, path: Path) -> None:
        parts = {part.name: getattr(self, part.name) for part in fields(self)}
        arrays = {
            f"{name}.{a.name}": getattr(part, a.name) for name, part in parts.items() for a in fields(part)
        }
        np.savez_compressed(path, **arrays)


@cache
def load_model(path: Path = WEIGHTS) -> Model:
    with np.load(path, allow_pickle=False) as arrays:
        kinds = get_type_hints(Model).items()
        return Model(*(kind(*(arrays[f"{name}.{a.name}"] for a in fields(kind))) for name, kind in kinds))
