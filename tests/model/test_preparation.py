"""Unskewing and relevance: what is learned, that each fold learns its own, and that all else stays exact."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from sklearn.gaussian_process import GaussianProcessRegressor, kernels
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from kwcore import RBF, InputError, Polynomial, expand, pair_strengths, read_data, shapley, train
from kwcore.analysis.validation.folds import Folding, make_splits
from kwcore.analysis.validation.held_out import held_out
from kwcore.data.columns import relevance
from kwcore.model.settings import Settings
from kwcore.store.codec import pack_model, unpack_model

RANDOM = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "age": RANDOM.lognormal(3, 1, 150),
        "debt": RANDOM.exponential(5, 150) ** 2 - 3,
        "even": RANDOM.normal(size=150),
        "idle": RANDOM.normal(size=150),
        "kind": RANDOM.choice(list("abc"), 150),
    }
)
TABLE["y"] = np.where((np.log(TABLE.age) - 3) * TABLE.even + RANDOM.normal(0, 0.1, 150) > 0, "yes", "no")
DATA = read_data(TABLE, "y")


def test_a_long_tail_becomes_a_named_logarithm():
    table = TABLE[["age", "even", "y"]]
    model = train(read_data(table, "y"), RBF(), unskew=True, tolerance=1e-7)
    logs = table[["age", "even"]].assign(age=np.log(table.age))
    peer = make_pipeline(StandardScaler(), SVC(gamma="auto", tol=1e-7)).fit(logs, table.y)
    assert model.features == ("log age", "even")
    assert model.decision_values(table) == pytest.approx(peer.decision_function(logs), abs=1e-5)
    assert expand(train(DATA, unskew=True)).top(1).term[0] == "log age × even"


def test_values_at_or_below_zero_get_a_shift_and_lower_ones_the_tangent():
    scaler, debt = train(DATA, unskew=True).scaler, np.array([1])
    assert abs(stats.skew(scaler.scaled(TABLE[["debt"]].to_numpy(), debt))[0]) < 0.5 < stats.skew(TABLE.debt)
    raw = TABLE.debt.min() + np.array([[-200], [-100], [0], [1e-7], [50]])
    scaled = scaler.scaled(raw, debt)
    assert (np.diff(scaled, axis=0) / np.diff(raw, axis=0))[:3, 0] == pytest.approx(
        [(scaled[2] - scaled[1])[0] / 100] * 3, rel=1e-4
    )
    assert scaler.raw(scaled, debt) == pytest.approx(raw)


def test_the_marginal_likelihood_is_scikit_learns_and_its_gradient_is_right():
    rows, targets = RANDOM.normal(size=(40, 3)), RANDOM.normal(size=(40, 2))
    logs, owners = np.array([0.2, -0.5, 0.3, -1.0]), np.array([0, 1, 1])
    value, gradient = relevance.negative_log_posterior(logs, rows, targets, owners)
    kernel = np.exp(0.3) * kernels.RBF(np.exp(-logs[owners]) / np.sqrt(2))
    peer = GaussianProcessRegressor(kernel, alpha=np.exp(-1) + 1e-4, optimizer=None).fit(rows, targets)
    prior = logs[:2] @ logs[:2] / 2 / relevance.PRIOR**2
    assert value - prior + 40 * np.log(2 * np.pi) == pytest.approx(-peer.log_marginal_likelihood_value_)
    slopes = optimize.approx_fprime(
        logs, lambda at: relevance.negative_log_posterior(at, rows, targets, owners)[0]
    )
    assert gradient == pytest.approx(slopes, rel=1e-4)


def test_idle_columns_fade_and_a_categorys_levels_share_one_scale():
    plain, model = train(DATA, RBF(), unskew=True), train(DATA, RBF(), unskew=True, relevance=True)
    factors = pd.Series(plain.scaler.scale / model.scaler.scale, model.features)
    assert factors[["log age", "even"]].min() > 3 * factors[["log debt", "idle"]].max()
    assert factors["kind=a"] == factors["kind=b"] == factors["kind=c"]
    with pytest.raises(InputError, match="no effect on one-class"):
        train(DATA, RBF(), svm_type="one-class", relevance=True)


def test_each_fold_learns_from_its_training_rows_alone():
    settings = Settings(unskew=True, relevance=True)
    examples = settings.examples(DATA)
    splits = make_splits(examples, Folding(3))
    found = held_out(examples, splits, RBF(), settings)
    for seen, unseen in splits:
        alone = train(read_data(TABLE.iloc[seen], "y"), RBF(), unskew=True, relevance=True)
        assert found.decisions[unseen, 0] == pytest.approx(alone.decision_values(TABLE.iloc[unseen]))


def test_results_stay_exact_in_raw_units():
    model = train(DATA, Polynomial(), unskew=True, relevance=True)
    rows = TABLE.head(12).assign(age=lambda table: table.age - 20)
    values = model.decision_values(rows)
    assert expand(model).evaluate(rows) == pytest.approx(values)
    assert unpack_model(pack_model(model)).decision_values(rows).tolist() == values.tolist()
    shares = shapley(model, rows.iloc[0], rows)
    assert shares.base + shares.values.sum() == pytest.approx(values[0])

    def dependence(*names):
        return np.array(
            [model.decision_values(rows.assign(**row[list(names)])).mean() for _, row in rows.iterrows()]
        )

    pure = dependence("age", "even") - dependence("age") - dependence("even")
    assert pair_strengths(model, rows).at["age", "even"] == pytest.approx(pure.std())
