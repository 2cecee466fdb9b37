import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import brier_score_loss, confusion_matrix
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from kwcore import RBF, InputError, Linear, Polynomial, read_data, read_model, train
from kwcore.analysis.validation.costs import counts_at
from kwcore.analysis.validation.folds import Folding, make_splits
from kwcore.analysis.validation.probabilities import chance_scores, held_out_chances
from kwcore.analysis.validation.scores import cross_validate
from kwcore.export.libsvm_files import libsvm_files
from kwcore.formats.tables.libsvm_data import write_libsvm_data
from kwcore.model.settings import Settings
from kwcore.store.codec import pack_model, unpack_model
from kwcore.svm.calibration import Calibration
from tests.libsvm_programs import run_libsvm
from tests.reference import from_arrays, mixed_table, random_problem

# svm-predict prints six significant digits.
PRINTED = 5.1e-6


def libsvm_chances(folder, rows="rows.txt"):
    run_libsvm(folder, "svm-predict", "-b", "1", rows, "svm.model", "out.txt")
    table = pd.read_csv(folder / "out.txt", sep=" ").drop(columns="labels")
    return table.rename(columns=int).sort_index(axis=1)


@pytest.mark.parametrize(("classes", "first"), [(2, 0), (2, 1), (8, 5)])
def test_an_imported_model_gives_the_chances_of_svm_predict(tmp_path, classes, first):
    values, targets = random_problem(0, rows=200, classes=classes)
    order = np.argsort(targets != first, kind="stable")
    (tmp_path / "rows.txt").write_text(write_libsvm_data(targets[order], values[order], range(1, 5)))
    run_libsvm(tmp_path, "svm-train", "-b", "1", "rows.txt", "svm.model")
    model, expected = read_model(tmp_path / "svm.model"), libsvm_chances(tmp_path)
    assert list(model.probabilities(values)) == list(expected)
    np.testing.assert_allclose(model.probabilities(values[order]), expected, rtol=PRINTED)


@pytest.mark.parametrize("classes", [2, 4])
def test_an_exported_or_stored_model_keeps_our_chances(tmp_path, classes):
    values, targets = random_problem(1, rows=120, classes=classes)
    data = from_arrays(values, targets)
    model = train(data, scaling="none", probability=True)
    for name, content in libsvm_files(model, data).items():
        (tmp_path / name).write_bytes(content)
    np.testing.assert_allclose(model.probabilities(data), libsvm_chances(tmp_path), rtol=PRINTED)
    assert unpack_model(pack_model(model)).probabilities(data).equals(model.probabilities(data))


def test_chances_equal_scikit_learns_on_the_same_folds():
    values, targets = random_problem(2, rows=200)
    data = from_arrays(values, targets)
    splits = make_splits(Settings().examples(data), Folding())
    svm = make_pipeline(StandardScaler(), SVC(gamma="auto"))
    peer = CalibratedClassifierCV(svm, cv=splits, ensemble=False).fit(values, targets)
    ours = train(data, RBF(), probability=True).probabilities(values)
    np.testing.assert_allclose(ours, peer.predict_proba(values), atol=2e-3)


def test_a_balanced_fit_keeps_the_real_share_of_a_rare_class():
    random = np.random.default_rng(0)
    values = random.normal(size=(600, 2))
    rare = random.random(600) < 1 / (1 + np.exp(3 - values[:, 0]))
    model = train(from_arrays(values, rare.astype(int)), Linear(), class_weights="balanced", probability=True)
    assert model.predict(values).mean() > 3 * rare.mean()
    assert model.probabilities(values)[1].mean() == pytest.approx(rare.mean(), abs=0.01)


def test_values_that_point_the_wrong_way_or_nowhere_give_the_share_of_the_class():
    targets = (np.arange(400) < 100).astype(float)
    for values in (-targets, 0 * targets):
        curves = Calibration.fitted(values[:, None], targets, [(0, 1)])
        assert curves.chances(np.array([[-5.0], [5.0]]), (0, 1))[:, 1] == pytest.approx(0.25, abs=0.005)


def test_a_rows_own_class_has_no_part_in_its_held_out_chance():
    data = from_arrays(*random_problem(0, rows=100))
    model, held = train(data), cross_validate(data, Polynomial(), Settings(), Folding()).held_out
    before, own = held_out_chances(model, held), held.folds == 0
    held.targets[own] = 1 - held.targets[own]
    after = held_out_chances(model, held)
    assert (after[own] == before[own]).all() and (after[~own] != before[~own]).all()


def test_a_regressions_range_holds_nine_in_ten_new_rows(tmp_path):
    values, targets = random_problem(0, "regression", rows=2400)
    model = train(from_arrays(values[:400], targets[:400]), probability=True)
    ranges = model.ranges(values)
    assert pd.Series(targets).between(ranges.low, ranges.high)[400:].mean() == pytest.approx(0.9, abs=0.03)
    (tmp_path / "svm.model").write_bytes(libsvm_files(model)["svm.model"])
    imported = read_model(tmp_path / "svm.model").ranges(model.prepare(values)[1])
    assert np.allclose(imported.high - imported.low, model.error_range.usual_width)
    assert unpack_model(pack_model(model)).ranges(values).equals(ranges)


def test_chances_keep_the_tables_index_and_say_why_there_are_none():
    table = mixed_table().set_axis(range(500, 620))
    chances = train(read_data(table, "colour"), probability=True).probabilities(table)
    assert (list(chances), list(chances.index)) == (["blue", "green", "red"], list(table.index))
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    with pytest.raises(InputError, match="probability=True"):
        train(read_data(table, "y")).probabilities(table)
    with pytest.raises(InputError, match="no classes"):
        train(read_data(table, "age"), probability=True).probabilities(table)
    with pytest.raises(InputError, match="needs held-out rows"):
        train(from_arrays(*random_problem(0, rows=4)), probability=True)


def test_thresholds_gains_and_bins_equal_counts_by_hand():
    random = np.random.default_rng(0)
    chances = random.random(1000)
    hits = random.random(1000) < chances
    scores = chance_scores(chances, hits)
    assert scores.brier == pytest.approx(brier_score_loss(hits, chances))
    assert (
        counts_at(chances, hits, [0.3])[:, 0].tolist()
        == confusion_matrix(hits, chances >= 0.3)[:, 1].tolist()
    )
    assert np.count_nonzero(chances < 0.33) in chance_scores(chances, hits, 0.33).bins.rows.cumsum().tolist()
    assert scores.gains[10] == pytest.approx(hits[np.argsort(-chances)[:100]].sum() / hits.sum())
    assert scores.bins.share[0] == pytest.approx(hits[np.argsort(chances)[:100]].mean())
    assert chance_scores(np.full(1000, 0.5), np.sort(hits)).gains[10] == pytest.approx(0.1)


def test_a_miss_is_told_only_where_luck_cannot_explain_it():
    random = np.random.default_rng(0)
    true = [random.beta(1, 3, 300) for _ in range(100)]
    assert sum(bool(chance_scores(each, random.random(300) < each).worst_miss) for each in true) <= 2
    hits = np.r_[np.arange(1000) < 100, np.arange(1000) < 750]
    assert chance_scores(np.repeat([0.1, 0.6], 1000), hits).worst_miss == pytest.approx((0.6, 0.75))


@pytest.mark.parametrize("kernel", [Linear(), Polynomial(2, coef0=-0.5)])
def test_many_rows_get_the_values_that_a_few_do(kernel):
    model = train(from_arrays(*random_problem(0, rows=100, classes=3)), kernel)
    rows = np.random.default_rng(0).normal(size=(10_001, 4))
    np.testing.assert_allclose(model.all_decisions(rows)[:99], model.all_decisions(rows[:99]), atol=1e-10)
