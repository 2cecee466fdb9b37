import numpy as np
import pandas as pd
import pytest

from kwcore import RBF, read_data, score, sweep
from kwcore.analysis.validation.folds import Folding, make_splits, with_units
from kwcore.data.related_rows import Units
from kwcore.model.settings import settings_for
from tests.related_tables import related_table


def folded(table, folding=None):
    data, folding = read_data(table, "y"), folding or Folding()
    examples = with_units(data, settings_for(data).examples(data), folding)
    return examples.units, make_splits(examples, folding)


def shuffled(table):
    return table.sample(frac=1, random_state=0, ignore_index=True)


@pytest.mark.parametrize("kind", ["patients", "patients, no identifier", "copies"])
def test_a_coin_toss_for_each_unit_scores_as_chance(kind):
    tables = [read_data(related_table(kind, seed), "y") for seed in range(10)]
    assert np.mean([score(data, RBF(1.0)).score["auc"] for data in tables]) == pytest.approx(0.5, abs=0.08)
    if kind != "copies":
        assert score(tables[0], RBF(1.0), in_order=False).score["auc"] > 0.9


@pytest.mark.parametrize("columns", [slice(None), slice("x0", "x5")], ids=["identifier", "traits"])
def test_no_fold_splits_a_patient_whose_visits_are_scattered(columns):
    table = shuffled(related_table("patients", 1))
    for train, test in folded(table.loc[:, columns].assign(y=table.y))[1]:
        assert not set(table.patient_id[train]) & set(table.patient_id[test])


@pytest.mark.parametrize("style", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y %I:%M %p"])
def test_folds_never_train_on_the_future_whatever_the_order_of_the_file(style):
    when = pd.date_range("2023-01-01", periods=600, freq="7h" if "%p" in style else "D")
    table = related_table("walks", 0, "numbers").assign(date=when.strftime(style))
    order = np.random.default_rng(0).permutation(600)
    folds = sweep(read_data(table.iloc[order], "y"), RBF(), {"cost": [1]}).folds
    assert len(folds) == 5 and all(order[train].max() < order[test].min() for train, test in folds)


def test_walks_without_a_date_are_scored_in_the_order_of_the_file():
    units, splits = folded(related_table("walks, no date", 0, "numbers"))
    assert units.kind == "order" and all(train.max() < test.min() for train, test in splits)


@pytest.mark.parametrize("task", ["classes", "numbers"])
@pytest.mark.parametrize("by", ["y", "x0", "x1"])
def test_sorting_a_table_does_not_make_its_rows_related(task, by):
    table = related_table("independent", 0, task, cause=2).sort_values(by, kind="stable")
    assert folded(table)[0].kind == "rows"


def test_rows_that_are_equal_for_want_of_values_are_no_copies():
    table = pd.DataFrame(np.random.default_rng(0).integers(3, size=(2000, 5)), columns=[*"abcdy"])
    assert folded(table)[0].kind == "rows"


def test_a_date_of_birth_or_one_that_follows_from_the_target_sets_no_order():
    table = related_table("independent", 0).sort_values("y")
    days = pd.date_range("1980-01-01", periods=len(table)).strftime("%Y-%m-%d")
    assert folded(table.assign(last_seen=days))[0].kind == "rows"
    assert folded(shuffled(table).assign(date_of_birth=days))[0].kind == "rows"


@pytest.mark.parametrize("folding", [Folding(), Folding(kind="order"), Folding(kind="groups", group="id")])
def test_copies_stay_together_under_any_folds(folding):
    table = related_table("copies", 0)
    for train, test in folded(table.assign(id=np.arange(len(table))), folding)[1]:
        assert not set(map(tuple, table.iloc[train].values)) & set(map(tuple, table.iloc[test].values))


def test_decorrelated_residuals_are_independent():
    random = np.random.default_rng(0)
    walk, order = random.normal(size=2000).cumsum(), random.permutation(2000)
    steps = Units(sequence=order).decorrelation(walk[order])(walk[order] - walk.mean())[np.argsort(order)]
    assert abs(np.corrcoef(steps[1:], steps[:-1])[0, 1]) < 0.06
    numbers = np.repeat(np.arange(500), 4)
    shared = 2 * random.normal(size=500)[numbers] + random.normal(size=2000)
    left = Units(numbers=numbers).decorrelation(shared)(shared)
    assert abs(np.corrcoef(left[::4], left[1::4])[0, 1]) < 0.1
    assert left.std() == pytest.approx(shared.std(), rel=0.05)


def test_a_table_that_is_sorted_by_its_target_in_pieces_is_no_drift():
    table = related_table("independent", 0, "numbers", cause=2).sort_values("y", ignore_index=True)
    cheap = np.arange(len(table)) < 30
    places = np.where(cheap, 12.5 * table.index + 30, table.index)
    assert folded(table.iloc[np.argsort(places)])[0].kind == "rows"
