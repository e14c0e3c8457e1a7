"""The trained model, stored as plain arrays with the names of the inputs that it was trained on."""

from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from extractors.dom.page import Page
from extractors.reader.evidence import Evidence
from extractors.reader.features import Lexicon, feature_names, feature_table
from extractors.reader.forest import Forest
from extractors.reader.network import Network, Scale, Spans, chance_of
from extractors.reader.source import layout_of
from extractors.reader.tree import Array
from extractors.settings import Settings

_SURE = 5
"""Where the log of the network's odds is beyond this, the forest is not asked."""
_FOREST_SHARE = 1 / 3
WEIGHTS = Path(__file__).with_name("weights.npz")
_PARTS: dict[str, Any] = {"lexicon": Lexicon, "forest": Forest, "scale": Scale, "network": Network}


@dataclass(frozen=True, slots=True)
class Model:
    lexicon: Lexicon
    forest: Forest
    scale: Scale
    network: Network
    features: tuple[str, ...]
    """The name of each row of the table that the forest and the network take."""
    spans: tuple[str, ...]
    """The names of the boxes around a block that the network averages over, in its order."""

    def chances(self, evidence: Evidence) -> Array:
        """For each block, how likely it is to be content."""
        table = feature_table(evidence, self.lexicon, self.features)
        odds = self.network.odds(self.scale.inputs(table), Spans.of(evidence)).astype(float)
        chances = chance_of(odds)
        if len(doubtful := np.flatnonzero(np.abs(odds) < _SURE)):
            second_opinion = chance_of(self.forest.odds(table.take(doubtful, 1)))
            chances[doubtful] += _FOREST_SHARE * (second_opinion - chances[doubtful])
        return chances

    def save(self, path: Path) -> None:
        arrays = {
            f"{part}.{name}": array
            for part in _PARTS
            for name, array in getattr(self, part)._asdict().items()
        }
        np.savez_compressed(path, features=self.features, spans=self.spans, **arrays)


@cache
def load_model(path: Path = WEIGHTS) -> Model:
    """Raises `ValueError` if the model was trained on other inputs than the code now computes."""
    with np.load(path, allow_pickle=False) as stored:
        parts = {
            part: kind(*(stored[f"{part}.{name}"] for name in kind._fields)) for part, kind in _PARTS.items()
        }
        model = Model(
            **parts, features=tuple(stored["features"].tolist()), spans=tuple(stored["spans"].tolist())
        )
    page = Page.parse("<p>Any page has every feature.", "", Settings())
    evidence = Evidence(page, layout_of(page))
    computed, trained = Counter(feature_names(evidence, model.lexicon)), Counter(model.features)
    if differing := sorted((computed - trained) + (trained - computed)):
        raise ValueError(f"{path.name} and the code differ in the features {differing}; train it again")
    if tuple(evidence.holders) != model.spans:
        raise ValueError(f"{path.name} takes the spans {model.spans}, in that order; train it again")
    return model
