"""Ranges around predictions, and rows unlike the training rows."""

import numpy as np
import pandas as pd
import pytest
from sklearn.svm import SVC, SVR

import kwcore
from kwcore import RBF, Additive, InputError, Polynomial, from_sklearn, read_data, train
from kwcore.analysis.search.nested import Search
from kwcore.analysis.search.strategy import Candidate
from kwcore.analysis.search.tune import Tuned
from kwcore.analysis.validation.folds import folding_for
from kwcore.analysis.validation.predictions import score_rows, scored_table
from kwcore.analysis.validation.scores import Scores
from kwcore.model.ranges import ErrorRange
from kwcore.model.settings import Settings
from tests.worded import sentences


def revenue(count, seed):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(count, 2)), columns=["a", "b"])
    return table.assign(y=np.exp(3 + table.a + table.b / 2 + random.normal(0, 0.5, count)))


def spending(count, seed):
    table = revenue(count, seed)
    buys = np.random.default_rng(seed + 9).random(count) < 0.15 + 0.05 * np.tanh(table.b)
    return table.assign(y=buys * table.y**0.5 * 20)


def mixes(count, seed=0):
    """The three parts add up to about 100."""
    random = np.random.default_rng(seed)
    a, b = random.uniform(10, 45, (2, count))
    table = pd.DataFrame({"a": a, "b": b, "c": 100 - a - b + random.normal(0, 1, count)})
    return table.assign(kind=random.choice(["p", "q", "r"], count), y=a * b / 100 + random.normal(size=count))


@pytest.mark.parametrize(
    ("make", "kernel"), [(revenue, Additive(1)), (revenue, RBF()), (spending, Additive(1))]
)
def test_ranges_hold_in_every_fifth_of_the_predictions(make, kernel):
    model, new = train(read_data(make(2000, 0), "y"), kernel), make(10_000, 1)
    ranges = model.ranges(new)
    held = (
        new.y.between(ranges.low, ranges.high).groupby(pd.qcut(model.predict(new), 5), observed=True).mean()
    )
    assert held.between(0.85, 0.95).all(), held
    assert ranges.low.min() >= 0


@pytest.mark.parametrize("count", [6, 40, 400])
def test_ranges_are_ordered_and_finite_for_constant_predictions_and_for_no_error(count):
    values = np.random.default_rng(count).normal(size=count)
    for predicted in (np.zeros(count), values, values.round()):
        low, high = ErrorRange.fitted(predicted, values).around(np.linspace(-9, 9, 50))
        assert np.isfinite([low, high]).all() and (low <= high).all()


def test_the_one_width_of_the_first_model_files_is_read():
    assert ErrorRange.read([-1, 2]).around(np.array([0.0, 10])).tolist() == [[-1, 9], [2, 12]]


@pytest.mark.parametrize("kernel", [Additive(1), Polynomial(), RBF()], ids=repr)
def test_usual_values_that_never_go_together_are_unfamiliar_also_after_saving(kernel, tmp_path):
    model, new = train(read_data(mixes(400), "y"), kernel), mixes(1000, 1)
    odd = new.head(3).assign(a=[40, 30, 30], b=[40, 30, 30], c=[60, 40, np.nan], kind="p")
    assert model.unfamiliar(odd).tolist() == [True, False, False]
    assert model.unfamiliar(new).mean() < 0.03
    kwcore.save(model, tmp_path / "mix.kwmodel")
    loaded = kwcore.load(tmp_path / "mix.kwmodel")
    assert np.array_equal(loaded.unfamiliar(new), model.unfamiliar(new))
    assert loaded.ranges(new).equals(model.ranges(new))


def test_a_hole_in_the_data_is_unfamiliar():
    angles = np.random.default_rng(0).uniform(0, 7, 300)
    ring = pd.DataFrame({"a": np.sin(angles), "b": np.cos(angles), "y": angles})
    assert train(read_data(ring, "y")).unfamiliar([[0, 0], [0, 1]]).tolist() == [True, False]


@pytest.mark.filterwarnings("ignore:The model does not know")
def test_a_scored_file_has_the_range_and_marks_an_unknown_level():
    model = train(read_data(mixes(200), "y"), probability=True)
    rows = mixes(12, 1).assign(kind=["new", *"pqr" * 3, "p", "q"])
    table = scored_table(model, score_rows(model, read_data(rows, "y")), rows)
    assert table.unfamiliar[0] and table.unfamiliar.tolist() == model.unfamiliar(rows).tolist()
    assert np.allclose(table[["range from", "range to"]], model.ranges(rows))


def test_a_text_unlike_the_others_is_unfamiliar():
    table = sentences(200)
    texts = table.iloc[:, 0]
    assert train(read_data(table)).unfamiliar([texts[0], " ".join(texts[:20])]).tolist() == [False, True]


def test_an_imported_model_takes_ranges_only_from_rows_that_it_has_not_seen():
    known, unseen, new = (mixes(count, count).drop(columns="kind") for count in (100, 500, 2000))
    model = from_sklearn(SVR().fit(known.drop(columns="y"), known.y))
    for lacking in (model, model.with_data(read_data(known, "y"))):
        with pytest.raises(InputError, match="no ranges"):
            lacking.ranges(new)
    ranges = model.with_data(read_data(unseen, "y")).ranges(new)
    assert new.y.between(ranges.low, ranges.high).mean() == pytest.approx(0.9, abs=0.04)


def test_the_rows_at_a_boundary_do_not_stand_for_the_data():
    table = mixes(200).drop(columns="kind")
    model = from_sklearn(SVC(kernel="linear").fit(table[["a", "b", "c"]], table.y > 7))
    with pytest.raises(InputError, match="with_data"):
        model.unfamiliar(table)
    assert model.with_data(table).unfamiliar({"a": 40, "b": 40, "c": 60}).all()
    with pytest.raises(InputError, match="Only a regression"):
        model.ranges(table)


def test_a_sweeps_model_has_the_chances_that_train_gives():
    data = read_data(mixes(100).assign(y=lambda table: table.y > 7), "y")
    swept = kwcore.sweep(data, Polynomial(), {"cost": [2]}, probability=True).model(0)
    expected = train(data, cost=2, probability=True).probabilities(data)
    assert np.allclose(swept.probabilities(data), expected, atol=1e-3)


def test_a_searchs_exact_model_is_calibrated_on_its_groups():
    table = mixes(30).assign(y=lambda table: table.y > 7, site=np.arange(30))
    data = read_data(
        pd.concat([table.assign(a=table.a + visit / 10) for visit in range(4)]), "y", drop=["site"]
    )
    exact = Candidate(Polynomial(), Settings(probability=True))
    search = Search("auc", chosen=Candidate(RBF(), exact.settings), exact=exact)
    chances = Tuned(None, search, Scores(), data, folding_for("site", None)).exact_model.probabilities(data)
    assert chances.equals(train(data, probability=True, group="site").probabilities(data))
    assert not chances.equals(train(data, probability=True, in_order=False).probabilities(data))
