"""When a model is said to be flawed."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest

from kwcore import Polynomial, read_data, train
from kwcore.analysis.trust.verdict import Verdict, verdict_of
from kwcore.analysis.validation.folds import Folding
from kwcore.analysis.validation.predictions import score_model
from kwcore.analysis.validation.scores import cross_validate
from kwcore.model.settings import settings_for
from kwcore.views.parts.phrases import with_short_names
from kwcore.views.parts.wording import mark
from kwcore.views.shared.scores import flaw_sentence


def customers(rows=600, seed=0):
    random = np.random.default_rng(seed)
    table = pd.DataFrame({"contract": random.choice(["monthly", "one year", "two years"], rows)})
    table["tenure"], table["noise"] = random.integers(1, 73, rows), random.normal(size=rows)
    odds = table.contract.map({"monthly": 1.5, "one year": 0, "two years": -1.5}) - (table.tenure - 36) / 20
    return table.assign(left=np.where(random.logistic(size=rows) < odds, "yes", "no"))


def test_long_names_lose_their_units():
    name = "Water (litres in a cubic metre)"
    model = train(read_data(pd.DataFrame({name: [0, 1] * 20, "y": [1, 0, 0, 1] * 10}), "y"))
    assert with_short_names(mark(f"{name} × age"), model) == mark("Water × age")


@pytest.mark.parametrize("target", ["left", "contract", "tenure"])
def test_with_shuffled_labels_at_least_19_of_20_runs_are_flawed(target):
    sound = []
    for seed in range(21):
        table = customers(150, seed)
        if seed:
            table[target] = np.random.default_rng(seed).permutation(table[target])
        data = read_data(table, target)
        scores = cross_validate(data, Polynomial(), settings_for(data), Folding())
        sound.append(not verdict_of(scores, Polynomial()).is_flawed)
    assert sum(sound[1:]) <= 1
    assert sound[0] or target != "left"


def test_a_remedy_is_never_what_is_already_on():
    data, missed = read_data(customers(100), "left"), Verdict("misses classes", (1,))
    plain, balanced = (train(data, class_weights=each) for each in (None, "balanced"))
    assert "Balanced" in flaw_sentence(missed, plain, "It", searched=False)
    assert "Balanced" not in flaw_sentence(missed, balanced, "It", searched=False)
    for flaw, searched in product((missed, Verdict("no better")), (False, True)):
        assert ("Find the best model" in flaw_sentence(flaw, balanced, "It", searched)) != searched


def test_a_score_on_the_training_rows_says_so():
    data, fresh = (read_data(customers(200, seed), "left") for seed in (0, 1))
    model = train(data)
    imported = replace(
        model, settings=None, decisions=replace(model.decisions, vectors=model.vectors.round(6))
    ).with_data(fresh)
    for each in (model, imported):
        assert "trained on these rows" in score_model(each, data).reason
        assert not score_model(each, fresh).reason
    assert "trained on these rows" in score_model(model, data.take(np.arange(20))).reason
