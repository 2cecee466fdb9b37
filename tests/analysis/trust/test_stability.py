from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse, stats
from sklearn.svm import SVC

from kwcore.analysis.training import train
from kwcore.analysis.trust import refits
from kwcore.analysis.trust.control import control_rows
from kwcore.analysis.trust.refits import draw_halves
from kwcore.analysis.trust.stability import stability
from kwcore.data.samples import planted
from kwcore.errors import InputError
from kwcore.formats.tables.data_file import read_data
from kwcore.model.expansion import expand
from kwcore.model.settings import Settings
from kwcore.progress import listening
from kwcore.sentences.pairs import stability_sentence
from kwcore.space.kernels import RBF, Linear, Polynomial, Sigmoid
from tests.analysis.definitions import TASKS, mixed_data, wide_data
from tests.reference import mixed_table


def stable_pairs(found):
    return {term for term, names in found[found.stable][["term", "features"]].values if len(set(names)) == 2}


def test_planted_pairs_are_stable_and_no_others():
    steps = []
    with listening(steps.append):
        found = stability(read_data(planted(), "outcome"), Polynomial(), **asdict(Settings()))
    assert stable_pairs(found) == {"heat × pressure", "speed × load"}
    assert list(found) == ["term", "features", "degree", "weight", "mean", "low", "high", "stable", "twins"]
    assert len(found) == 44 and found.weight.abs().is_monotonic_decreasing and not found.twins.any()
    assert [step.done for step in steps] == list(range(81))


@pytest.mark.parametrize("shared_kernel_matrix", [True, False])
def test_bands_match_refits_by_scikit_learn(shared_kernel_matrix, monkeypatch):
    monkeypatch.setattr(refits, "MAX_REFIT_ROWS", 120 if shared_kernel_matrix else 100)
    table = planted()[:120]
    rows, targets = stats.zscore(table.iloc[:, :-1].to_numpy()), (table.outcome == "stops").to_numpy(float)
    weights = np.array(
        [
            SVC(kernel="linear", C=0.3 * 120 / len(half), tol=1e-7).fit(rows[half], targets[half]).coef_[0]
            for half in draw_halves(rows, targets, seed=3)
        ]
    )
    found = stability(read_data(table, "outcome"), Linear(), seed=3, cost=0.3, tolerance=1e-7)
    found = found.set_index("term").loc[table.columns[:-1]]
    assert_allclose(found["mean"], weights.mean(axis=0), atol=1e-4)
    margin = stats.t.isf(0.025 / 8, 39) * weights.std(axis=0, ddof=1)
    assert_allclose([found.high - found["mean"], found["mean"] - found.low], [margin, margin], atol=1e-4)


@pytest.mark.parametrize(
    ("kernel", "target", "options", "degrees"),
    [
        (Polynomial(), "kind", {"class_weights": {"a": 3}}, {1, 2}),
        (RBF(), "kind", {"svm_type": "nu-svc", "nu": 0.99}, {1, 2, 3}),
        (RBF(), "amount", {"svm_type": "nu-svr", "scaling": "range"}, {1, 2, 3}),
        (Sigmoid(0.05), "amount", {"gaps": "drop"}, {1, 3}),
        (Polynomial(4, 0.1, 0.0), "kind", {"sample": 75}, {4}),
    ],
)
def test_weights_are_the_models_and_refits_share_their_sign_and_units(kernel, target, options, degrees):
    data, classes = mixed_data(target), TASKS[target]
    found = stability(data, kernel, classes, **options)
    expected = expand(train(data, kernel, **options), classes, 4).top(10**6).set_index("term").weight
    assert set(found.degree) == degrees
    assert_allclose(found.weight, expected[found.term], rtol=0, atol=1e-9)
    assert 0.5 < found["mean"] @ found.weight / (found.weight @ found.weight) < 1.5


def test_a_stable_pair_names_its_correlated_twin():
    a, b, c, wobble, noise = np.random.default_rng(0).normal(size=(5, 300))
    table = pd.DataFrame({"a": a, "b": b, "c": c, "like a": -a + wobble / 5, "y": a * b + noise > 0})
    found = stability(read_data(table, "y"), Polynomial(), cost=0.1).set_index("term")
    assert found.twins["a × b"] == ("b × like a",)
    assert found.twins["a × c"] == ()
    assert "Correlated twins of " in stability_sentence(found.reset_index())


def test_a_product_that_only_stands_in_for_a_curve_is_not_stable():
    a, wobble, c, noise = np.random.default_rng(0).normal(size=(4, 400))
    table = pd.DataFrame({"a": a, "like a": a + wobble / 2, "c": c, "y": a**2 + noise / 2 > 0.5})
    found = stability(read_data(table, "y"), Polynomial(), cost=0.03).set_index("term")
    assert found.low["a × like a"] > 0 and not found.stable["a × like a"]
    assert found.stable["a²"]


def test_products_of_uncentred_features_do_not_pass_for_pairs():
    table = pd.DataFrame(np.random.default_rng(0).normal(2, size=(400, 4)), columns=list("abcy"))
    found = stability(read_data(table.assign(y=table.a + table.y / 2 > 3), "y"), RBF(0.05), scaling="none")
    assert found.set_index("term").low["a × b"] > 0 and not stable_pairs(found)


def test_levels_that_exclude_each_other_are_no_stable_pair():
    random = np.random.default_rng(0)
    plan = random.choice(["basic", "none", "plus"], 300)
    extra = np.where(plan == "none", "no plan", random.choice(["no", "yes"], 300))
    table = pd.DataFrame({"plan": plan, "extra": extra, "y": 3 * (plan == "plus") + random.normal(size=300)})
    found = stability(read_data(table, "y"), Polynomial()).set_index("term")
    assert found.high["plan=plus × extra=no plan"] < 0 and not found.stable["plan=plus × extra=no plan"]


def test_normal_scores_keep_order_spread_and_zeros():
    rows = np.column_stack([np.exp(np.arange(9.0)), np.arange(9) % 2, [0, 0, 0, 0, 0, -7, 1, 2, 90]])
    scored = control_rows(rows, RBF(0.1), 1)[0]
    expected = stats.zscore(stats.norm.ppf((np.arange(9) + 0.5) / 9))
    assert_allclose(scored[:, 0], rows[:, 0].std() * expected, atol=1e-9)
    assert_allclose(scored[:, 1], rows[:, 1] - 4 / 9)
    kept_sparse = control_rows(sparse.csr_array(rows), RBF(0.1), 1)[0].toarray()
    assert (np.sign(kept_sparse) == np.sign(rows)).all()
    assert_allclose(stats.zscore(kept_sparse[:, 2]), stats.zscore(scored[:, 2]))


def test_halves_keep_a_rare_class_and_copies_together(monkeypatch):
    rows = np.random.default_rng(0).normal(size=(200, 2))
    strata = (np.arange(200) < 10).astype(float)
    for half in draw_halves(np.vstack([rows, rows]), np.tile(strata, 2), seed=0):
        assert (half[100:] == half[:100] + 200).all() and strata[half[:100]].sum() == 5
    monkeypatch.setattr(refits, "MAX_REFIT_ROWS", 15)
    assert all(len(half) <= 15 and strata[half].any() for half in draw_halves(rows, strata, seed=0))


def test_a_wide_model_gives_its_heaviest_terms_or_those_named():
    data, kernel = wide_data(), Polynomial(2, 4.0)
    heaviest, named = stability(data, kernel), stability(data, kernel, columns=["x2", "x1"])
    assert named.term[0] == "x1 × x2" and len(named) == 5
    assert stable_pairs(heaviest) == {"x1 × x2"}
    assert_allclose(named.low, heaviest.set_index("term").low[named.term], rtol=0, atol=1e-9)


def test_refusals_name_their_remedy():
    with pytest.raises(InputError, match="one-class"):
        stability(mixed_data(""), RBF())
    with pytest.raises(InputError, match="12 rows, and this test needs 20"):
        stability(read_data(planted()[:12], "outcome"), RBF())
    rare = read_data(planted()[:60].assign(outcome=["a", "b"] * 29 + ["c"] * 2), "outcome")
    with pytest.raises(InputError, match="Class 'c' has 2"):
        stability(rare, Linear(), ("a", "c"))
    assert len(stability(rare, Linear(), ("a", "b"))) == 8


def test_products_within_a_category_are_never_stable():
    table = mixed_table(rows=300)
    found = stability(read_data(table.assign(y=table.colour == "red")), Polynomial())
    assert list(found.degree[found.stable].unique()) == [1]
