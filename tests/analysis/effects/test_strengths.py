from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from kwcore.analysis.effects.local_effects import effects
from kwcore.analysis.effects.strengths import pair_strengths
from kwcore.analysis.training import train
from kwcore.errors import InputError
from kwcore.formats.tables.data_file import read_data
from kwcore.progress import listening
from kwcore.space.kernels import RBF, Linear, Polynomial, Sigmoid
from tests.analysis.definitions import (
    EXACT,
    INPUTS,
    KERNELS,
    TASKS,
    as_table,
    mixed_model,
    mixed_table,
    strength,
    wide_data,
)

BACKGROUND = mixed_table()[:12]


@pytest.mark.parametrize(
    ("kernel", "target"), [*((kernel, "kind") for kernel in KERNELS), (RBF(0.4), "amount"), (KERNELS[1], "")]
)
def test_strengths_equal_their_definition(kernel, target):
    model = mixed_model(kernel, target)
    found = pair_strengths(model, BACKGROUND, TASKS[target])
    assert list(found) == list(found.index) == INPUTS
    assert found.equals(found.T) and not np.diag(found).any()
    for pair in combinations(INPUTS, 2):
        assert_allclose(found.loc[pair], strength(model, BACKGROUND, *pair, TASKS[target]), **EXACT)


def test_a_linear_model_has_no_pair_at_all():
    assert not pair_strengths(mixed_model(Linear(), "amount"), BACKGROUND).to_numpy().any()


def test_a_product_has_the_strength_of_its_spread():
    table = pd.DataFrame({"a": [1, -1, 1, -1], "b": [1, -1, -1, 1], "y": [1, 1, -1, -1]})
    model = train(read_data(table, "y"), Polynomial(2, 1.0, 1.0), cost=100, tolerance=1e-9)
    assert_allclose(pair_strengths(model, table).loc["a", "b"], 1, atol=1e-7)


@pytest.mark.parametrize("gamma", [0.4, 500.0])
def test_far_rows_and_narrow_kernels_do_not_underflow_into_nonsense(gamma):
    model = mixed_model(RBF(gamma), "amount")
    background = BACKGROUND.assign(size=[1e7, *BACKGROUND["size"][1:]])
    expected = strength(model, background, "size", "price")
    assert expected > 0.01
    assert_allclose(pair_strengths(model, background).loc["size", "price"], expected, **EXACT)


@pytest.mark.parametrize("kernel", KERNELS[1:])
def test_naming_columns_changes_no_number(kernel):
    model, names = mixed_model(kernel, "amount"), ["depth", "colour", "size"]
    some = pair_strengths(model, BACKGROUND, columns=["depth", "colour=red", "size"])
    assert list(some) == names
    assert_allclose(some, pair_strengths(model, BACKGROUND).loc[names, names], **EXACT)


@pytest.mark.parametrize("kernel", [Polynomial(2, 0.5), Polynomial(3, 0.5), RBF(0.5)])
def test_sparse_models_match_the_definition_on_named_columns(kernel):
    data, rows = wide_data(), np.arange(6)
    model, table = train(data, kernel), as_table(data, rows)
    assert model.schema.sparse
    found = pair_strengths(model, data.take(rows), columns=["x2", "x1", "x6"])
    for pair in (("x1", "x2"), ("x6", "x1")):
        assert_allclose(found.loc[pair], strength(model, table, *pair), **EXACT)
    with pytest.raises(InputError, match="name fewer columns"):
        pair_strengths(model, data.take(rows))


def test_too_much_work_is_refused_before_it_starts():
    data, steps = wide_data(), []
    model = train(data, Polynomial(3, 0.5))
    with listening(steps.append), pytest.raises(InputError, match=r"limit is 1e\+11; name fewer columns"):
        pair_strengths(model, data, columns=model.schema.inputs[:1000])
    assert not steps


def test_a_model_without_support_vectors_is_flat():
    model = train(read_data(mixed_table()[[*INPUTS, "amount"]], "amount"), RBF(), epsilon=100)
    assert not len(model.vectors)
    assert not pair_strengths(model, BACKGROUND).to_numpy().any()
    assert np.allclose(effects(model, BACKGROUND).effect, 0)


def test_refusals_name_their_remedy():
    model = mixed_model(RBF(0.4), "amount")
    with pytest.raises(InputError, match="open one pair"):
        pair_strengths(mixed_model(Sigmoid(), "amount"), BACKGROUND)
    with pytest.raises(InputError, match="no column 'height'"):
        pair_strengths(model, BACKGROUND, columns=["height"])
    with pytest.raises(InputError, match="background has no rows"):
        pair_strengths(model, BACKGROUND[:0])
    with pytest.raises(InputError, match="overflow"):
        pair_strengths(mixed_model(KERNELS[3], "amount"), BACKGROUND.assign(size=1e200))
