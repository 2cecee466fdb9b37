import io
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from kwcore.analysis.effects.waterfall import waterfall
from kwcore.analysis.training import train
from kwcore.formats.models.model_import import read_model
from kwcore.formats.tables.data_file import read_data
from kwcore.model.expansion import expand
from kwcore.model.feature_map import feature_map
from kwcore.space.kernels import RBF, Polynomial, Sigmoid
from tests.analysis.definitions import EXACT, KERNELS, TASKS, mixed_model, mixed_table, wide_data

ROW = mixed_table().iloc[40]


def end_of(found):
    return found.intercept + found.terms.contribution.sum() + found.others + found.remainder


@pytest.mark.parametrize("target", TASKS)
@pytest.mark.parametrize("kernel", [*KERNELS, Sigmoid(0.1, 0.3)])
def test_contributions_are_weight_times_map(kernel, target):
    model = mixed_model(kernel, target)
    expansion = expand(model, TASKS[target], kernel.last_degree or 3)
    scaled = pd.DataFrame(model.prepare(ROW)[1], columns=list(model.features))
    weights = expansion.top(10**6).set_index("term").weight
    expected = weights * feature_map(kernel, scaled, expansion.max_degree).iloc[0]

    found = waterfall(expansion, ROW, 5)
    assert_allclose(found.terms.contribution, expected[found.terms.term], **EXACT)
    assert_allclose(found.terms.contribution.abs(), expected.abs().nlargest(5), **EXACT)
    assert_allclose(found.others, expected.drop(found.terms.term).sum(), **EXACT)
    assert found.other_count == len(expected) - 5
    assert (found.remainder == 0) == expansion.exact
    assert_allclose([end_of(found), found.value], model.decision_values(ROW, TASKS[target])[0], **EXACT)


def test_with_every_term_shown_there_are_no_others():
    found = waterfall(expand(mixed_model(KERNELS[1], "amount")), ROW, 1000)
    assert found.others == 0
    assert_allclose(end_of(found), found.value, **EXACT)


@pytest.mark.parametrize("kernel", [Polynomial(3, 0.5), RBF(0.5)])
@pytest.mark.parametrize("size", [1, 0])
def test_sparse_rows_and_empty_ones(kernel, size):
    model = train(wide_data(), kernel)
    expansion, row = expand(model, max_degree=3), wide_data().sparse.values[[7]] * size
    found = waterfall(expansion, row, 10**4)
    assert_allclose(found.intercept + found.terms.contribution.sum(), expansion.evaluate(row)[0], **EXACT)
    assert_allclose(end_of(found), model.decision_values(row)[0], **EXACT)


def test_an_index_that_no_vector_uses_shrinks_every_rbf_term():
    text = "svm_type one_class\nkernel_type rbf\ngamma 0.5\nnr_class 2\ntotal_sv 1\nrho 0.2\nSV\n1 1:1\n"
    found = waterfall(expand(read_model(io.BytesIO(text.encode())), max_degree=1), {"x1": 2.0, "x3": 1.0})
    assert_allclose(found.terms.contribution, np.exp(-3) * np.array([2, 1]), **EXACT)
    assert_allclose(end_of(found), np.exp(-1) - 0.2, **EXACT)


def test_terms_are_never_all_in_memory():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 700))).add_prefix("c")
    expansion = expand(train(read_data(table.assign(y=[0, 1] * 6), "y"), Polynomial(3)))
    tracemalloc.start()
    found = waterfall(expansion, table[:1])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(found.terms) == 12
    assert peak < 2 * expansion.term_count  # a quarter of one float a term
