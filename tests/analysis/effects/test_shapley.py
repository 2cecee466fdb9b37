import io
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from kwcore.analysis.effects.shapley import quick_row_count, shapley, shapley_values
from kwcore.analysis.training import train
from kwcore.data.samples import breast_cancer
from kwcore.errors import InputError
from kwcore.formats.models.model_import import read_model
from kwcore.formats.tables.data_file import read_data
from kwcore.space.kernels import RBF, Polynomial, Sigmoid
from tests.analysis.definitions import (
    EXACT,
    INPUTS,
    KERNELS,
    TASKS,
    as_table,
    mixed_model,
    mixed_table,
    over_all_coalitions,
    wide_data,
)

BACKGROUND = mixed_table()[:12]
ROW = mixed_table().iloc[40]


def assert_exact(found, model, row, background, players, classes=None):
    values, pairs = over_all_coalitions(model, row, background, players, classes)
    assert_allclose(found.values[players], values, **EXACT)
    assert_allclose(found.pairs.loc[players, players], pairs, **EXACT)
    assert_allclose(found.base + found.values.sum(), found.value, **EXACT)


@pytest.mark.parametrize("target", TASKS)
@pytest.mark.parametrize("kernel", KERNELS)
def test_values_and_pairs_equal_the_sum_over_all_coalitions(kernel, target):
    model = mixed_model(kernel, target)
    found = pickle.loads(pickle.dumps(shapley(model, ROW, BACKGROUND, TASKS[target])))
    assert_exact(found, model, ROW, BACKGROUND, INPUTS, TASKS[target])
    assert found.value == model.decision_values(ROW, TASKS[target])[0]
    assert found.pairs.equals(found.pairs.T)


def test_the_highest_degree_is_still_exact():
    model = mixed_model(Polynomial(15, 0.03, 0.5), "kind")
    assert_exact(shapley(model, ROW, BACKGROUND), model, ROW, BACKGROUND, INPUTS)


@pytest.mark.parametrize("gamma", [0.02, 0.3, 500.0])
def test_fewer_nodes_than_half_the_columns_lose_nothing(gamma):
    table = breast_cancer()
    model, players = train(read_data(table, "diagnosis"), RBF(gamma)), list(table.columns[:11])
    row = table.iloc[3]
    background = table[:4].assign(**{name: row[name] for name in table.columns[11:]})
    assert_exact(shapley(model, row, background), model, row, background, players)
    everywhere = shapley(model, row, table[:20])
    assert_allclose(everywhere.base + everywhere.values.sum(), everywhere.value, rtol=0, atol=1e-11)


def test_a_far_row_does_not_underflow_into_nonsense():
    model, row = mixed_model(RBF(0.4), "amount"), ROW.copy()
    row["price"] = 1e9
    assert_exact(shapley(model, row, BACKGROUND), model, row, BACKGROUND, INPUTS)


@pytest.mark.parametrize("kernel", KERNELS)
def test_many_rows_and_named_columns_change_no_number(kernel):
    model, rows, names = mixed_model(kernel, "amount"), mixed_table()[38:43], ["depth", "colour"]
    many = shapley_values(model, rows, BACKGROUND)
    whole, some = shapley(model, ROW, BACKGROUND), shapley(model, ROW, BACKGROUND, columns=names)
    assert_allclose(many.loc[40], whole.values, **EXACT)
    assert_allclose(many.sum(axis=1) + whole.base, model.decision_values(rows), **EXACT)
    assert_allclose(shapley_values(model, rows, BACKGROUND, columns=names), many[names], **EXACT)
    assert_allclose(some.values, whole.values[names], **EXACT)
    assert_allclose(some.pairs, whole.pairs.loc[names, names], **EXACT)


@pytest.mark.parametrize("kernel", [Polynomial(1, 0.5), Polynomial(3, 0.5), RBF(0.5)])
def test_sparse_models_are_exact(kernel):
    data = wide_data()
    model, names = train(data, kernel), ["x1", "x2", "x3", "x4", "x5", "x6", "x9", "x700"]
    table = as_table(data, np.arange(3))
    table.loc[:, [name for name in table if name not in names]] = 0
    row, background = table.iloc[0], table[1:]
    assert_exact(shapley(model, row, background, columns=names), model, row, background, names)
    many = shapley_values(model, data.take(np.arange(3)), data.take(np.arange(10, 14)))
    values = model.decision_values(data)
    assert_allclose(many.sum(axis=1), values[:3] - values[10:14].mean(), **EXACT)
    with pytest.raises(InputError, match="limit of 1,000; name fewer"):
        shapley(model, row, background)


def test_an_imported_rbf_model_counts_indices_that_it_never_saw():
    text = "svm_type one_class\nkernel_type rbf\ngamma 0.5\nnr_class 2\ntotal_sv 2\nrho 0.2\n"
    text += "SV\n1 1:1\n0.5 2:-1\n"
    model = read_model(io.BytesIO(text.encode()))
    row, background = (
        {"x1": 0.5, "x2": 1.0, "x7": 1.0},
        pd.DataFrame({"x1": [1, 0], "x2": [0, 2], "x5": [1, 0]}),
    )
    found = shapley(model, row, background)
    assert_exact(
        found, model, row | {"x5": 0.0}, background.assign(x7=0).astype(float), ["x1", "x2", "x5", "x7"]
    )


def test_a_larger_background_leaves_time_for_fewer_rows():
    model = mixed_model(RBF(0.4), "amount")
    assert quick_row_count(model, BACKGROUND[:6]) // 2 == quick_row_count(model, BACKGROUND) > 1


def test_refusals_name_their_remedy():
    with pytest.raises(InputError, match=r"sigmoid.*waterfall"):
        shapley(mixed_model(Sigmoid(), "amount"), ROW, BACKGROUND)
    with pytest.raises(InputError, match="choose one row"):
        shapley(mixed_model(RBF(0.4), "amount"), BACKGROUND, BACKGROUND)
    with pytest.raises(InputError, match="lower the degree to 15"):
        shapley(mixed_model(Polynomial(16, 0.01, 0.5), "kind"), ROW, BACKGROUND)
    long = mixed_table().sample(20_000, replace=True, random_state=0)
    with pytest.raises(InputError, match="explain fewer rows"):
        shapley_values(mixed_model(RBF(0.4), "amount"), long, long)
