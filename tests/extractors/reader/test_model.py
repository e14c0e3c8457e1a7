"""The arithmetic of the model, against plainer ways of doing the same."""

from dataclasses import replace

import numpy as np
import pytest

from extractors.dom.blocks import Layout
from extractors.dom.page import Page
from extractors.reader.choice import bar
from extractors.reader.cues import CUES, cues_in
from extractors.reader.evidence import Evidence
from extractors.reader.model import load_model
from extractors.reader.network import Spans, remembered
from extractors.reader.tokens import Bags
from extractors.settings import Settings
from tests.extractors.reader.pages import URL, article


@pytest.fixture
def evidence():
    page = Page.parse(article("<h2>Tides</h2><ul><li>High<li>Low</ul>"), URL, Settings())
    return Evidence(page, Layout(page.body))


def test_words_ignore_case_and_the_value_of_digits():
    first, second, third = map(Bags.of(["Route 66, NORTH", "route 12 north", "渡轮"]).of_text, range(3))
    assert first.tolist() == second.tolist() and len(set(first)) == 3 and len(set(third)) == 2


@pytest.mark.parametrize("chances", [[0.01, 0.01], [0.9, 0.1], [0.0, 0.0]])
def test_the_likeliest_block_always_clears_the_bar(chances):
    assert bar(np.array(chances), np.array([10.0, 10.0])) <= max(chances)


def test_a_block_hears_the_mean_of_its_kind(evidence):
    spans = Spans.of(evidence)
    messages = np.random.default_rng(0).random((len(evidence.kind), 1), np.float32)
    weights = spans.weights[: len(messages), 0]
    plain = [np.average(messages[:, 0], weights=weights * (evidence.kind == kind)) for kind in evidence.kind]
    assert spans.means(messages, spans.sums(spans.weights))[:, -1] == pytest.approx(plain, abs=1e-4)


def test_the_memory_is_what_a_step_by_step_one_would_be():
    values, keeps = np.random.default_rng(0).random((2, 50, 3))
    memory, plain = 0, []
    for value, keep in zip(values, keeps, strict=True):
        plain.append(memory := keep * memory + (1 - keep) * value)
    assert remembered(values, keeps) == pytest.approx(np.array(plain))


def test_a_cue_is_found_in_any_language_and_counts_more_at_the_start():
    texts = [
        "LIRE AUSSI : la marée",
        "Читайте также",
        "相关新闻",
        "For all of the other ones, see also",
        "Tides",
    ]
    assert cues_in(Bags.of(texts))[list(CUES).index("see_also")].tolist() == [2, 2, 2, 1, 0]


def test_every_cue_is_one_word_or_two():
    assert Bags.of(" ".join(CUES.values()).split()).lengths.max() <= 3


def test_the_forest_gives_what_a_walk_down_each_tree_gives():
    forest = load_model().forest
    random = np.random.default_rng(0)
    table = random.normal(0, 3, (forest.feature.max() + 1, 300)).astype(np.float32)

    def walk(tree, column):
        """The fork that parts leaves `fork` and `fork + 1` is above all others whose left sides it holds."""
        sides = forest.ruled_out[:, tree].tolist()
        first, last = 0, sum(map(bool, sides))
        while first < last:
            fork = max(fork for fork in range(first, last) if sides[fork] >> first & 1)
            test = forest.test[fork, tree]
            goes_right = column[forest.feature[test]] > forest.threshold[test]
            first, last = (fork + 1, last) if goes_right else (first, fork)
        return forest.leaves[tree, first]

    walked = [sum(walk(tree, table[:, block]) for tree in range(len(forest.leaves))) for block in (0, 1, 299)]
    assert forest.odds(table)[[0, 1, 299]] == pytest.approx(walked, abs=1e-4)


def test_a_saved_model_gives_the_same_chances(evidence, tmp_path):
    load_model().save(tmp_path / "copy.npz")
    assert (
        load_model(tmp_path / "copy.npz").chances(evidence).tolist()
        == load_model().chances(evidence).tolist()
    )


def test_the_order_in_which_features_are_computed_does_not_matter(evidence):
    before = load_model().chances(evidence).tolist()
    evidence.rows = dict(reversed(evidence.rows.items()))
    evidence.facts = dict(reversed(evidence.facts.items()))
    assert load_model().chances(evidence).tolist() == before


def test_the_stored_names_decide_which_row_is_which(evidence):
    model = load_model()
    misnamed = replace(model, features=model.features[::-1])
    assert misnamed.chances(evidence).tolist() != model.chances(evidence).tolist()


@pytest.mark.parametrize(
    ("field", "change", "message"),
    [
        ("features", lambda names: ("length", *names[1:]), "features .*'length'"),
        ("features", lambda names: names[:-1], "differ in the features"),
        ("features", lambda names: (*names, names[0]), "differ in the features"),
        ("spans", lambda names: names[::-1], "in that order"),
    ],
)
def test_a_model_of_other_inputs_is_refused_on_loading(tmp_path, field, change, message):
    model = load_model()
    replace(model, **{field: change(getattr(model, field))}).save(tmp_path / "other.npz")
    with pytest.raises(ValueError, match=message):
        load_model(tmp_path / "other.npz")
