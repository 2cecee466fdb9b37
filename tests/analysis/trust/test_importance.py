import numpy as np
import pandas as pd
import pytest

from kwcore import RBF, Linear, effects, read_data, train
from kwcore.analysis.effects.local_effects import leading_inputs
from kwcore.analysis.trust import importance as module
from kwcore.analysis.trust.importance import importance
from kwcore.analysis.validation.folds import Folding
from kwcore.model.settings import settings_for
from tests import worded
from tests.analysis.definitions import wide_data


def ranked(data, kernel, columns=None, **options):
    return importance(data, kernel, settings_for(data, **options), Folding(), columns)


def test_shuffling_a_column_costs_twice_its_share_of_the_variance():
    random = np.random.default_rng(0)
    a, idle, error = random.normal(size=(3, 800))
    kind = random.choice(list("pqr"), 800)
    parts = {"a": 2 * a, "kind": 3.0 * (kind == "q")}
    y = sum(parts.values()) + error / 2
    found = ranked(read_data(pd.DataFrame({"idle": idle, "kind": kind, "a": a, "y": y})), Linear())
    assert list(found.table.column) == ["a", "kind", "idle"] and list(found.table.matters) == [
        True,
        True,
        False,
    ]
    expected = [2 * part.var() / y.var() for part in parts.values()]
    assert list(found.table["drop"][:2]) == pytest.approx(expected, rel=0.08)
    assert (found.metric, found.rows, found.sampled) == ("r2", 800, False)


def test_a_model_that_has_only_memorised_its_rows_needs_no_column():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 4)), columns=list("abcy"))
    assert not ranked(read_data(table.assign(y=table.y > 0)), RBF(3), cost=100).table.matters.any()


def test_numbers_and_categories_that_stand_in_for_one_another_are_named(monkeypatch):
    monkeypatch.setattr(module, "MAX_ROWS", 200)
    a, wobble, b = np.random.default_rng(0).normal(size=(3, 300))
    band = np.array(["mid", "low", "high"])[np.digitize(a, [-0.5, 0.5])]
    table = pd.DataFrame({"a": a, "b": b, "band": band, "like a": wobble / 5 - a, "y": a + b > 0})
    found = ranked(read_data(table), Linear())
    correlated_with = found.table.set_index("column").correlated_with
    assert (correlated_with["a"], correlated_with["b"], set(correlated_with["band"])) == (
        ("like a", "band"),
        (),
        {"a", "like a"},
    )
    assert (found.metric, found.rows, found.sampled) == ("auc", 200, True)


def test_sparse_rows_are_shuffled_in_the_named_columns():
    table = ranked(wide_data(), Linear(), ["x4", "x3", "x900"], scaling="none").table
    assert table.column[0] == "x3" and table.matters[0] and len(table) == 3


def test_a_text_beside_other_columns_is_ranked_as_a_whole_and_by_its_leading_words():
    data = worded.read_mixed(worded.mixed(300, fillers=80))
    model = train(data)
    columns = leading_inputs(model, None)
    table = ranked(data, model.kernel, columns).table.set_index("column")
    assert table.index[0] == "review" and table.matters["review:not"] and not table.matters["age"]
    assert tuple(effects(model, data.take(np.arange(20))).column.unique()) == columns
    assert {"age", "shop"} < set(columns) and len(columns) < len(model.schema.inputs)
