from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import kwcore
from kwcore.analysis.trust.cautions import cautions
from kwcore.data.examples import examples_of
from kwcore.workspace.recipes import for_kernel, for_task, kernels_for, was_chosen
from tests.workspace.steps import polynomial, table_file, trained

TABLE = pd.DataFrame(
    {
        "x": np.random.default_rng(0).normal(size=60),
        "even": ["a", "b"] * 30,
        "grade": [1] * 40 + [2] * 15 + [3] * 5,
        "rare": ["no", "no", "yes"] * 20,
    }
)


def weights(run):
    return run.recipe.settings.class_weights


def with_weights(runs, run, chosen):
    return runs.revise(run, replace(run.recipe, settings=run.recipe.settings.changed(class_weights=chosen)))


@pytest.mark.parametrize(("rare", "uneven"), [(20, True), (21, False)])
def test_classes_are_uneven_from_two_to_one(rare, uneven):
    data = kwcore.read_data(TABLE.assign(rare=["yes"] * rare + ["no"] * (60 - rare)))
    assert examples_of(data, "classification").is_uneven == uneven
    assert not examples_of(data, "one-class").is_uneven


def test_the_additive_kernel_is_the_default_wherever_it_applies(ann):
    run = ann.from_files([table_file(TABLE)], {"target": "rare"})
    assert (run.recipe.kernel, weights(run), was_chosen(run)) == (kwcore.Additive(), None, False)
    outliers = for_task(run.recipe, run.data, "one-class")
    assert outliers.kernel == kwcore.RBF() and "additive" not in kernels_for(run.data, "one-class")
    assert for_task(outliers, run.data, "classification") == run.recipe
    words = ann.reread(
        ann.revise(run, replace(run.recipe, kernel=kwcore.Additive(1))), {"types": {"even": "text"}}
    )
    assert words.recipe.kernel == kwcore.Polynomial(gamma="scale") and not was_chosen(words)
    assert ann.reread(words, {}).recipe.kernel == kwcore.Additive()


def test_a_chosen_kernel_outlasts_a_change_of_target_and_brings_its_own_class_weights(ann):
    run = ann.from_files([table_file(TABLE)], {"target": "rare"})
    chosen = polynomial(ann, run)
    assert was_chosen(chosen) and ann.reread(chosen, {"target": "x"}).recipe.kernel == kwcore.Polynomial()
    assert for_kernel(chosen.recipe, run.data, "additive") == run.recipe


def test_the_dashboard_balances_uneven_classes_and_python_does_not(ann):
    run = polynomial(ann, ann.from_files([table_file(TABLE)]))
    assert weights(run) == "balanced"
    assert kwcore.train(run.data).settings.class_weights is None
    for target, expected in [("even", None), ("grade", "balanced"), ("x", None), ("rare", "balanced")]:
        run = ann.reread(run, {"target": target})
        assert weights(run) == expected


def test_a_choice_of_weights_outlasts_a_change_of_target_unless_it_names_classes(ann):
    run = polynomial(ann, ann.from_files([table_file(TABLE)]))
    assert weights(ann.reread(with_weights(ann, run, None), {"target": "grade"})) is None
    named = with_weights(ann, run, {"yes": 3})
    assert weights(ann.reread(named, {"drop": ["even"]})) == (("yes", 3),)
    assert weights(ann.reread(named, {"target": "grade"})) == "balanced"


def test_balancing_follows_the_task(ann):
    run = polynomial(ann, ann.from_files([table_file(TABLE)], {"target": "grade"}))
    as_number = for_task(run.recipe, run.data, "regression")
    assert (as_number.settings.svm_type, as_number.settings.class_weights) == ("epsilon-svr", None)
    assert for_task(as_number, run.data, "classification") == run.recipe


def test_the_outliers_of_the_usual_one_class_model_lie_far_out_and_a_polynomial_is_cautioned(ann):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 3)), columns=list("abc"))
    run = trained(ann, ann.from_files([table_file(table)], {"target": ""}))
    assert np.corrcoef(run.model.decision_values(table), (table**2).sum(axis=1))[0, 1] < -0.8
    assert not cautions(run.model) and cautions(kwcore.train(run.data, kwcore.Polynomial()))
