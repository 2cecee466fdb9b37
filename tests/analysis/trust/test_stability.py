from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.svm import SVC

from kwcore.analysis.training import train
from kwcore.analysis.trust import resampling
from kwcore.analysis.trust.resampling import draw_halves
from kwcore.analysis.trust.stability import outcomes, stability
from kwcore.analysis.validation.folds import Folding, with_units
from kwcore.data.samples import planted
from kwcore.errors import InputError
from kwcore.formats.tables.data_file import read_data
from kwcore.model.expansion import expand
from kwcore.model.settings import Settings
from kwcore.progress import listening
from kwcore.space.kernels import RBF, Linear, Polynomial, Sigmoid
from kwcore.views.charts.bars import term_bars
from kwcore.views.interactions.stability import stability_sentence
from kwcore.views.parts.wording import sides_of
from tests import worded
from tests.analysis.definitions import TASKS, mixed_data, wide_data
from tests.planted_pairs import as_libsvm, sentences
from tests.reference import from_arrays, mixed_table


def stable_pairs(found):
    return {term for term, names in found[found.stable][["term", "features"]].values if len(set(names)) == 2}


def test_planted_pairs_are_stable_and_no_others():
    steps = []
    with listening(steps.append):
        found = stability(read_data(planted(), "outcome"), Polynomial(), **asdict(Settings()))
    assert stable_pairs(found) == {"heat × pressure", "speed × load"}
    assert list(found) == ["term", "features", "degree", "weight", "mean", "low", "high", "stable", "twins"]
    assert len(found) == 44 and found.weight.abs().is_monotonic_decreasing and not found.twins.any()
    assert [step.done for step in steps if "halves" in step.stage] == list(range(40))


def test_bands_match_refits_by_scikit_learn_that_each_scale_their_own_rows():
    table = planted()[:120]
    table.loc[0, "heat"] += 20 * table.heat.std()
    rows, examples = table.iloc[:, :-1].to_numpy(), Settings().examples(read_data(table, "outcome"))

    def refit(half):
        svc = SVC(kernel="linear", C=0.3 * 120 / len(half), tol=1e-7)
        own = svc.fit(stats.zscore(rows[half]), examples.targets[half]).coef_[0]
        return own / rows[half].std(axis=0) * rows.std(axis=0)

    weights = np.array([refit(half) for half in draw_halves(examples, (0, 1), 3)])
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
    tested, model = found.reset_index(), train(read_data(table, "y"), cost=0.03)
    said = ["stable", "not stable: no interaction found", "not stable: its sign is in doubt", "not tested"]
    assert outcomes(tested, ["a²", "a × like a", "a × c", "a³"]) == said

    terms, sides = expand(model).largest(15), sides_of(model, model.classes)
    for known, solid in ((tested, {"a²", "like a²"}), (tested[tested.term != "a²"], {"like a²"})):
        chart = term_bars(terms, model.features, "weight", sides, known)
        assert set(chart.table.term[np.equal(chart.figure.data[0].marker.opacity, 1)]) == solid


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


def test_halves_keep_a_rare_class_and_copies_together(monkeypatch):
    rows = np.random.default_rng(0).normal(size=(200, 2))
    strata = (np.arange(200) < 10).astype(float)
    data = from_arrays(np.vstack([rows, rows]), np.tile(strata, 2))
    twice = with_units(data, Settings().examples(data), Folding())
    for half in draw_halves(twice, (0, 1), 0):
        assert (half[100:] == half[:100] + 200).all() and strata[half[:100]].sum() == 5
    monkeypatch.setattr(resampling, "MAX_REFIT_ROWS", 15)
    assert all(len(half) <= 17 and twice.targets[half].any() for half in draw_halves(twice, (0, 1), 0))


def test_every_refit_takes_the_logarithms_of_the_full_model():
    a, b, noise = np.random.default_rng(0).normal(size=(3, 200))
    table = pd.DataFrame({"a": np.exp(a / 3), "b": b, "y": a * b + noise})
    table.loc[0, "a"] = 4
    skews = [stats.skew(table.a.sample(100, random_state=seed)) for seed in range(20)]
    assert min(skews) < 1 < stats.skew(table.a)
    model = train(read_data(table), unskew=True)
    logged = read_data(table.assign(a=np.log(table.a + model.scaler.record()["shift"][0])))
    found, expected = stability(read_data(table), Polynomial(), unskew=True), stability(logged, Polynomial())
    assert found.term[0] == f"{model.features[0]} × b" and "log" in found.term[0]
    assert_allclose(found[["weight", "low", "high"]], expected[["weight", "low", "high"]], atol=1e-6)


def test_a_product_of_three_columns_is_stable_if_the_data_holds_it():
    a, b, c, d, noise = np.random.default_rng(0).normal(size=(5, 300))
    table = pd.DataFrame({"a": a, "b": b, "c": c, "d": d, "y": a * b * c + noise / 2})
    assert list(stability(read_data(table, "y"), Polynomial(3)).query("stable").term) == ["a × b × c"]


def test_a_common_word_times_a_strong_one_is_no_stable_pair():
    found = stability(as_libsvm(*sentences(0, 500, fillers=20)), Polynomial(gamma="scale"), scaling="none")
    assert stable_pairs(found) == {"x1 × x2", "x1 × x3"}


def test_words_beside_other_columns_have_the_expansions_weights_and_stable_negations():
    table = worded.mixed(400, fillers=12).assign(age=lambda table: np.exp(table.age / 10))
    data = worded.read_mixed(table)
    found = stability(data, Polynomial(), unskew=True)
    expected = expand(train(data, unskew=True)).top(10**6).set_index("term").weight
    assert_allclose(found.weight, expected.reindex(found.term, fill_value=0), rtol=0, atol=1e-9)
    # Without noise, either negation and the words' own effects separate the classes, so one may be enough.
    assert set() < stable_pairs(found) <= {"review:bad × review:not", "review:good × review:not"}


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
    rare = read_data(planted()[:60].assign(outcome=["a", "b"] * 29 + ["c"] * 2), "outcome", undo="all")
    with pytest.raises(InputError, match="Class 'c' has 2"):
        stability(rare, Linear(), ("a", "c"))
    assert len(stability(rare, Linear(), ("a", "b"))) == 8


def test_products_within_a_category_are_never_stable():
    table = mixed_table(rows=300)
    found = stability(read_data(table.assign(y=table.colour == "red"), undo="all"), Polynomial())
    assert list(found.degree[found.stable].unique()) == [1]
