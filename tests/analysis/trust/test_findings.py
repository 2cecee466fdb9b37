"""What Weights says of data whose truth is known."""

import re
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest

from kwcore import Linear, Polynomial, read_data, train
from kwcore.analysis.trust.differences import differences
from kwcore.analysis.trust.findings import Findings, candidates, findings
from kwcore.analysis.trust.pair_tests import FoundPair
from kwcore.analysis.validation.folds import Folding
from kwcore.analysis.validation.predictions import score_model
from kwcore.analysis.validation.scores import cross_validate
from kwcore.model.settings import settings_for
from kwcore.views.parts.phrases import with_short_names
from kwcore.views.parts.wording import mark, unmarked
from kwcore.views.shared.scores import flaw_sentence
from kwcore.views.weights.findings import finding_sentences


def customers(rows=600, seed=0):
    random = np.random.default_rng(seed)
    table = pd.DataFrame({"contract": random.choice(["monthly", "one year", "two years"], rows)})
    table["tenure"], table["noise"] = random.integers(1, 73, rows), random.normal(size=rows)
    odds = table.contract.map({"monthly": 1.5, "one year": 0, "two years": -1.5}) - (table.tenure - 36) / 20
    return table.assign(left=np.where(random.logistic(size=rows) < odds, "yes", "no"))


def said(table, target, columns, **options):
    data = read_data(table, target)
    model = train(data, **options)
    found = Findings("sound", stated=differences(model, data, dict.fromkeys(columns, ()), 3))
    return [unmarked(each) for each in finding_sentences(found, model, model.class_pairs[0])]


def test_the_figures_of_a_finding_can_be_counted_in_the_data():
    table = customers()
    by_contract, by_tenure = sorted(said(table, "left", ["contract", "tenure", "noise"]))
    left = table.left == "yes"
    rates = left.groupby(table.contract).mean()
    assert by_contract == (
        f"left = yes is more common where contract is monthly ({rates['monthly']:.0%}) "
        f"than where it is two years ({rates['two years']:.0%})."
    )
    short, high, long, low = map(int, re.findall(r"\d+", by_tenure))
    assert by_tenure.startswith(f"left = yes is more common where tenure is {short} or less")
    assert [high, low] == [
        round(100 * left[rows].mean()) for rows in (table.tenure <= short, table.tenure > long)
    ]


def test_with_many_classes_a_column_is_measured_in_each():
    table = customers().assign(tenure=lambda rows: rows.tenure + 30 * (rows.contract == "two years"))
    by_tenure, by_left = said(table, "contract", ["tenure", "left", "noise"])
    mean = table.tenure[table.contract == "two years"].mean()
    assert by_tenure.startswith(f"tenure is higher where contract is two years ({mean:.3g} on average)")
    assert by_left.startswith("left = yes is more common where contract is monthly")


def test_a_range_in_the_middle_is_named_only_if_the_effect_turns_round():
    random = np.random.default_rng(0)
    dose, noise = random.uniform(0, 100, 400), random.normal(size=400)
    peak, plateau = (
        said(pd.DataFrame({"dose": dose, "y": truth + noise}), "y", ["dose"])[0]
        for truth in (-np.abs(dose - 38) / 10, np.minimum(dose, 25) / 5)
    )
    assert "and up to" in peak
    assert "and up to" not in plateau


def test_a_difference_that_another_column_makes_is_not_stated():
    random = np.random.default_rng(0)
    cause = random.normal(size=400)
    follower = cause + 0.5 * random.normal(size=400)
    table = pd.DataFrame({"cause": cause, "follower": follower, "y": 3 * cause - follower})
    assert table.follower.corr(table.y) > 0.5
    assert [each.split()[4] for each in said(table, "y", ["cause", "follower"], kernel=Linear())] == ["cause"]


def test_a_rare_outcome_is_not_rounded_to_none_and_long_names_lose_their_units():
    name = "Water (litres in a cubic metre)"
    table = pd.DataFrame({name: [0] * 400 + [1] * 100, "y": [1] + [0] * 399 + [1] * 90 + [0] * 10})
    assert said(table, "y", [name]) == [
        "y = 1 is more common where Water is 1 (90%) than where it is 0 (0.2%)."
    ]
    model = train(read_data(table, "y"))
    assert with_short_names(mark(f"{name} × age"), model) == mark("Water × age")


def test_columns_that_stand_in_for_one_another_give_one_finding_though_neither_is_missed_if_shuffled():
    table = customers().assign(months=lambda rows: rows.tenure + 5 * rows.noise)
    data = read_data(table, "left")
    importance = pd.DataFrame(
        [("contract", False, ()), ("tenure", False, ("months",)), ("months", False, ("tenure",))],
        columns=["column", "matters", "correlated_with"],
    )
    found = differences(train(data, Linear()), data, candidates(importance), 3)
    assert [each.column for each in found] in (["tenure"], ["months"])
    assert list(candidates(importance.assign(matters=True))) == ["contract", "tenure"]


def test_a_range_with_one_value_goes_by_that_value():
    slag = np.r_[np.zeros(60), np.linspace(10, 300, 60)]
    assert "than where it is 0 (" in said(pd.DataFrame({"slag": slag, "y": slag / 10 + 20}), "y", ["slag"])[0]


@pytest.mark.parametrize("target", ["left", "contract", "tenure"])
def test_with_shuffled_labels_at_least_19_of_20_runs_state_no_finding(target):
    """Even if a column and a pair had passed their own tests by chance."""
    lucky, stating = [FoundPair(("noise", "tenure"), 0.01, (), None, 0.1)], []
    for seed in range(21):
        table = customers(150, seed)
        if seed:
            table[target] = np.random.default_rng(seed).permutation(table[target])
        data = read_data(table, target)
        scores = cross_validate(data, Polynomial(), settings_for(data), Folding())
        stating.append(bool(findings(scores, (), lucky).stated))
    assert sum(stating[1:]) <= 1
    assert stating[0] or target != "left"


def test_a_remedy_is_never_what_is_already_on():
    data, missed = read_data(customers(100), "left"), Findings("misses classes", (1,))
    plain, balanced = (train(data, class_weights=each) for each in (None, "balanced"))
    assert "Balanced" in flaw_sentence(missed, plain, "It", searched=False)
    assert "Balanced" not in flaw_sentence(missed, balanced, "It", searched=False)
    for flaw, searched in product((missed, Findings("no better")), (False, True)):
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
