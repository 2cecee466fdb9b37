"""Pair tests and stability on words."""

import numpy as np
import pytest

import kwcore
from kwcore.data.samples import SAMPLES
from tests.worded import sentences

REVERSALS = {("review:bad", "review:not"), ("review:good", "review:not")}


def found(table):
    tests = kwcore.pair_tests(kwcore.read_data(table))
    assert len(tests) > 20
    return set(tests.features[tests.found])


@pytest.mark.parametrize("table", [sentences(800), SAMPLES["reviews"].make()], ids=["fillers", "sample"])
def test_the_reversing_pairs_are_found(table):
    assert found(table) == REVERSALS


def test_shuffled_labels_show_no_pair():
    table = sentences(400, fillers=40)
    shuffled = (np.random.default_rng(seed).permutation(table.mood) for seed in range(20))
    assert sum(bool(found(table.assign(mood=moods))) for moods in shuffled) <= 1


def test_a_common_word_times_a_strong_one_is_no_pair():
    table = sentences(1500, fillers=40)
    is_pleased = table.review.str.contains("good|fine") ^ (np.random.default_rng(0).random(len(table)) < 0.03)
    assert not found(table.assign(mood=is_pleased))


@pytest.mark.parametrize("fillers", [20, 400])
def test_stability_weighs_words_as_the_expansion_does(fillers):
    data = kwcore.read_data(sentences(300, fillers=fillers))
    bands = kwcore.stability(data, kwcore.Polynomial()).set_index("term")
    weights = kwcore.expand(kwcore.train(data)).top(10**6).set_index("term").weight
    assert not bands.index.str.endswith("²").any()
    np.testing.assert_allclose(bands.weight, weights.reindex(bands.index, fill_value=0), atol=1e-12)
    assert set(bands.query("stable and degree == 2").features) == REVERSALS
