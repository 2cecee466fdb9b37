import statistics
import tracemalloc
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats

from kwcore import RBF, InputError, Linear, Polynomial, Sigmoid, expand, feature_map, read_data, train
from kwcore.model.check import check
from kwcore.model.series import expansion as expansion_module
from kwcore.space import summation
from kwcore.svm.objective import SVM_TYPES, TASK_OF
from tests.benchmarks.models import sparse_model
from tests.reference import (
    from_arrays,
    from_text,
    libsvm_decisions,
    libsvm_train,
    mixed_table,
    random_problem,
    wide_sparse_text,
)

exact_kernels = st.just(Linear()) | st.builds(
    Polynomial, st.integers(1, 4), st.sampled_from([0.2, 0.7]), st.sampled_from([0, 1.5, -0.5])
)


def options_of(kernel):
    flags = {"degree": "-d", "gamma": "-g", "coef0": "-r"}
    code = ["linear", "polynomial", "rbf", "sigmoid"].index(kernel.name)
    return f"-t {code} " + " ".join(f"{flags[name]} {value}" for name, value in kernel.parameters.items())


@pytest.mark.parametrize("svm_type", SVM_TYPES)
@given(seed=st.integers(0, 999), kernel=exact_kernels, classes=st.integers(3, 4) | st.just(2))
def test_the_expansion_gives_libsvms_own_decision_values(svm_type, seed, kernel, classes):
    rows, targets = random_problem(seed, TASK_OF[svm_type], rows=36, classes=classes)
    classified = TASK_OF[svm_type] == "classification"
    targets = 2 * targets - 1 if classified and classes == 2 else targets
    theirs = libsvm_train(targets, rows, f"-s {SVM_TYPES.index(svm_type)} -n 0.7 {options_of(kernel)}")
    ours = train(from_arrays(rows, targets), kernel, svm_type=svm_type, nu=0.7, scaling="none")
    new = np.random.default_rng(seed + 1).normal(size=(8, 4))
    decisions, labels = libsvm_decisions(theirs, new)
    pairs = [(b, a) for a, b in combinations(theirs.get_labels(), 2)] if classified else [None]
    for pair, expected in zip(pairs, decisions.T, strict=True):
        decision = ours.decision(pair)
        size = np.abs(kernel.matrix(new, decision.vectors)) @ np.abs(decision.coefficients)
        assert np.all(np.abs(expand(ours, pair).evaluate(new) - expected) <= 1e-9 * size)
        assert np.all(np.abs(ours.decision_values(new, pair) - expected) <= 1e-9 * size)
    untied = np.ones(len(new), dtype=bool)
    if classified:
        winners = np.where(decisions > 0, *np.array(pairs).T[::-1])
        untied = np.array([len(statistics.multimode(votes)) == 1 for votes in winners])
    assert ours.predict(new)[untied] == pytest.approx(labels[untied])


def test_a_tied_vote_does_not_depend_on_row_order():
    rows, targets = random_problem(0, classes=4)
    new = np.random.default_rng(1).normal(size=(500, 4))
    forward, backward = (train(from_arrays(rows[::way], targets[::way]), tolerance=1e-9) for way in (1, -1))
    assert np.array_equal(forward.predict(new), backward.predict(new))


@pytest.mark.parametrize("kernel", [RBF(0.3), Sigmoid(0.05, -0.3)])
def test_cut_series_approach_libsvms_values(kernel):
    rows, targets = random_problem(1, features=2)
    expected, _ = libsvm_decisions(libsvm_train(2 * targets - 1, rows, options_of(kernel)), rows)
    model = train(from_arrays(rows, targets), kernel, scaling="none")
    assert expand(model, max_degree=40).evaluate(rows) == pytest.approx(expected[:, 0], abs=1e-9)


@given(st.integers(0, 999), st.floats(0.05, 1), st.integers(1, 5))
def test_the_rbf_error_stays_under_its_bound(seed, gamma, cut):
    rows, targets = random_problem(seed, features=3)
    model = train(from_arrays(rows, targets), RBF(gamma), scaling="none")
    expansion, decision = expand(model, max_degree=cut), model.decision()
    norm = (
        decision.coefficients
        @ model.kernel.matrix(decision.vectors, decision.vectors)
        @ decision.coefficients
    )
    kept = (expansion.top(1000).weight ** 2).sum()
    bound = np.sqrt((norm - kept) * stats.poisson.sf(cut, 2 * gamma * (rows**2).sum(axis=1)))
    assert np.all(np.abs(expansion.evaluate(rows) - model.decision_values(rows)) <= bound + 1e-12)
    assert check(expansion).shares.sum() == pytest.approx(kept / norm)


@pytest.mark.parametrize("kernel", [Polynomial(3, 0.4, 2), Polynomial(3, 0.4, 0), RBF(0.2)])
def test_weights_and_effects_equal_their_definitions(kernel):
    rows, targets = random_problem(2)
    model = train(from_arrays(rows, targets), kernel, scaling="none")
    decision = model.decision()
    expected = feature_map(kernel, decision.vectors, 3).T @ decision.coefficients
    found = expand(model, max_degree=3).top(1000, by="effect").set_index("term")
    assert found.weight.to_dict() == pytest.approx(expected.to_dict(), abs=1e-12)
    effects = (feature_map(kernel, rows, 3) * expected).std(ddof=0)
    assert found.effect.to_dict() == pytest.approx(effects.to_dict(), abs=1e-12)


@pytest.mark.parametrize("measure", ["weight", "coefficient", "effect"])
@pytest.mark.parametrize("holding", [None, 2])
def test_streamed_leaders_equal_a_full_sort(measure, holding, monkeypatch):
    monkeypatch.setattr(summation, "TILE_SIDE", 4)
    monkeypatch.setattr(summation, "_WORTH_SPREADING", 0)
    expansion = expand(train(from_arrays(*random_problem(3, features=7)), Polynomial(4)))
    whole = expansion.table(with_effect=True)
    whole = whole if holding is None else whole.holding([holding])
    expected = np.sort(np.abs(whole.values(measure)))[::-1][:15]
    assert np.abs(expansion.largest(15, measure, holding=holding).values(measure)) == pytest.approx(expected)


def test_blocks_are_bounded_and_the_pair_matrix_agrees(monkeypatch):
    monkeypatch.setattr(expansion_module, "BLOCK_ROWS", 4)
    expansion = expand(train(read_data(mixed_table(), target="y")))
    blocks = list(expansion.blocks())
    assert max(map(len, blocks)) == 4
    terms, matrix = pd.concat(blocks), expansion.pair_matrix()
    assert len(terms) == expansion.term_count == 28
    assert list(matrix) == ["size", "age", "colour=blue", "colour=green", "colour=red", "open=yes"]
    for (a, b), weight in terms[terms.degree == 2][["features", "weight"]].to_numpy():
        assert matrix.loc[a, b] == matrix.loc[b, a] == pytest.approx(weight)


def test_an_unknown_feature_is_refused_with_those_that_the_model_has():
    with pytest.raises(InputError, match="no feature 'foo'; it has 'x1', 'x2'"):
        expand(train(from_arrays(*random_problem(0)))).pair_matrix(["foo"])


def test_more_terms_than_a_table_holds_are_refused_before_any_is_summed(monkeypatch):
    expansion = expand(train(from_arrays(*random_problem(0, rows=20, features=300)), Polynomial(4)))
    monkeypatch.setattr(expansion_module, "summed_tiles", None)
    with pytest.raises(InputError, match=r"348,881,876 terms .* blocks\(\)"):
        expansion.top(10**9)


def test_a_term_beyond_the_cut_is_unknown_and_one_that_cannot_exist_is_zero():
    data = from_arrays(*random_problem(0))
    assert expand(train(data, RBF()), max_degree=1).pair_matrix().isna().all(axis=None)
    assert (expand(train(data, Linear())).pair_matrix() == 0).all(axis=None)


def test_the_default_cut_is_the_lowest_that_fits():
    model = train(from_arrays(*random_problem(4, features=3)), RBF())
    cut = expand(model).max_degree
    assert check(expand(model, max_degree=cut - 1)).r2 < 0.99 <= check(expand(model)).r2


def test_far_from_the_origin_the_check_says_that_the_series_fails():
    rows, targets = random_problem(4)
    model = train(from_arrays(rows + 100, targets), RBF(), scaling="none")
    assert check(expand(model)).quality == "poor"


@pytest.mark.parametrize("degree", [2, 3])
def test_wide_data_stays_sparse_and_exact(degree):
    data = from_text(wide_sparse_text(filled=12))
    model = train(data, Polynomial(degree, 1.0, 1.0))
    assert sparse.issparse(model.vectors)
    expansion = expand(model)
    assert expansion.top(1, by="effect").features[0] == expansion.top(1).features[0] == ("x1", "x2")
    assert expansion.evaluate(data) == pytest.approx(model.decision_values(data), abs=1e-10)
    assert check(expansion).quality == "exact"


def test_checking_a_wide_model_makes_nothing_dense():
    expansion = expand(sparse_model(1000, 60_000, 20, 2))
    tracemalloc.start()
    quality, peak = check(expansion).quality, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert quality == "exact"
    assert peak < 1000 * 60_000 * 8 / 5


def test_too_much_work_is_refused_at_once():
    model = train(from_arrays(*random_problem(0, features=100)), Polynomial(8))
    with pytest.raises(InputError, match=r"352,025,629,371 terms.*lower the degree"):
        expand(model)


def test_a_model_without_support_vectors_is_its_intercept():
    rows, targets = random_problem(0, "regression")
    for kernel in (Polynomial(), RBF()):
        expansion = expand(train(from_arrays(rows, targets), kernel, epsilon=50))
        assert not expansion.top(5).weight.any()
        assert expansion.evaluate(rows) == pytest.approx(np.full(60, expansion.intercept))
        assert check(expansion).largest_error == 0
