import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.svm import SVC, SVR

from kwcore.analysis.trust import verdict as module
from kwcore.analysis.trust.resampling import assign_folds
from kwcore.analysis.trust.verdict import verdict
from kwcore.data.samples import breast_cancer, planted
from kwcore.formats.tables.data_file import read_data
from kwcore.model.settings import Settings
from tests.analysis.definitions import mixed_data, wide_data

REGRESSION = Settings("epsilon-svr")


def noise(rows, columns=3):
    return pd.DataFrame(np.random.default_rng(1).normal(size=(rows, columns))).add_prefix("c")


def test_planted_pairs_help_whatever_the_settings():
    data = read_data(planted(), "outcome")
    found = verdict(data, Settings())
    assert found.helps is True and found.with_pairs > found.additive + 0.1
    assert (found.metric, found.rows, found.folds, found.sampled) == ("accuracy", 600, 10, False)
    assert json.loads(json.dumps(asdict(found))) == asdict(found)
    assert verdict(data, Settings("nu-svc", cost=50, scaling="none"), ("stops", "runs")) == found


def test_breast_cancer_shows_no_gain():
    found = verdict(read_data(breast_cancer(), "diagnosis"), Settings())
    assert found.helps is False and found.additive > 0.95


@pytest.mark.parametrize("classified", [True, False])
def test_the_numbers_match_scikit_learn_on_kernels_written_out(classified):
    table = noise(150)
    y = (table.c0 * table.c1 + table.c2).to_numpy()
    y = np.sign(y) if classified else (y - y.mean()) / y.std()
    found = verdict(read_data(table.assign(y=3 * y + 5), "y"), Settings() if classified else REGRESSION)

    scores, centre = stats.norm.ppf((table.rank().to_numpy() - 0.5) / 150), np.eye(150) - 1 / 150
    a, b, c = (centre @ np.exp(-0.25 * np.subtract.outer(z, z) ** 2) @ centre for z in scores.T)
    random = np.random.default_rng(0)
    folds = [assign_folds(y if classified else np.zeros(150), 10, random) for _ in range(5)]
    losses = np.zeros((2, 5, 10))
    for place, kernel in enumerate([a + b + c, a + b + c + (a * b + a * c + b * c) / 3]):
        for shuffle, held in np.ndindex(5, 10):
            seen, unseen = folds[shuffle] != held, folds[shuffle] == held
            fitted = (SVC if classified else SVR)(kernel="precomputed").fit(kernel[seen][:, seen], y[seen])
            values = (fitted.decision_function if classified else fitted.predict)(kernel[unseen][:, seen])
            loss = np.maximum(0, 1 - y[unseen] * values) ** 2 if classified else abs(y[unseen] - values)
            losses[place, shuffle, held] = loss.mean()
    assert_allclose(found.loss_drop, 1 - losses[1].mean() / losses[0].mean(), atol=2e-3)
    gains = losses[0] - losses[1]
    t = (gains.mean() - 1e-3) / np.sqrt(np.mean(stats.sem(gains, axis=1) ** 2) * (1 + 10 / 9))
    assert_allclose(stats.t.isf(found.p_value, 9), t, rtol=0.02)


def test_categorical_columns_interact_and_gaps_are_filled():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"a": random.choice(list("pqr"), 200), "b": random.choice(["no", "yes"], 200)})
    table["y"] = np.where((table.a == "p") == (table.b == "no"), "up", "down")
    table.loc[:3, "a"] = None
    assert verdict(read_data(table, "y"), Settings()).helps is True


def test_many_pairs_do_not_win_by_damping_an_overfitted_additive_model():
    table = noise(300, 60)
    data = read_data(table.assign(y=table.c0 + np.random.default_rng(2).normal(size=300)), "y")
    assert verdict(data, REGRESSION).helps is False


def test_each_class_pair_uses_its_own_rows():
    assert verdict(mixed_data("kind"), Settings(), ("c", "a")).rows == 60


def test_copied_rows_do_not_pass_for_an_interaction():
    table = noise(150, 10).assign(y=np.random.default_rng(2).normal(size=150))
    assert verdict(read_data(pd.concat([table] * 3, ignore_index=True), "y"), REGRESSION).helps is False


def test_a_long_table_is_sampled_by_its_seed(monkeypatch):
    monkeypatch.setattr(module, "MAX_ROWS", 100)
    data = read_data(planted(), "outcome")
    first = verdict(data, Settings(), seed=1)
    assert (first.rows, first.sampled) == (100, True)
    assert first == verdict(data, Settings(), seed=1) != verdict(data, Settings(), seed=2)


@pytest.mark.parametrize(
    ("make", "settings", "reason"),
    [
        (lambda: mixed_data(""), Settings("one-class"), "one-class"),
        (lambda: read_data(noise(20), "c2"), REGRESSION, "20 rows"),
        (lambda: read_data(noise(50, 2), "c1"), REGRESSION, "one column"),
        (lambda: read_data(noise(50).assign(y=[1] * 3 + [0] * 47), "y"), Settings(), "Class '1' has 3"),
        (wide_data, Settings(), "select fewer"),
    ],
)
def test_what_cannot_be_tested_gets_a_reason(make, settings, reason):
    found = verdict(make(), settings)
    assert found.helps is None and found.p_value is None and reason in found.reason
