"""The additive kernel as a model like the others: its solvers, its terms, and what follows from them."""

import io
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import special
from sklearn.linear_model import LogisticRegression

import kwcore
from kwcore import Additive, InputError
from kwcore.analysis.terms.compare import compare
from kwcore.cli.main import main
from kwcore.model.additive import fitting, solving
from kwcore.model.additive.fitting import learn_from
from kwcore.model.additive.problem import CLASS_NOISE, column_values
from kwcore.model.settings import settings_for
from tests.analysis.definitions import EXACT, over_all_coalitions, strength, wide_data

INPUTS = ["age", "dose", "plan", "town"]
TASKS = {"amount": None, "price": None, "left": None, "grade": ("top", "low")}


@cache
def table():
    """A curve, a pair and twelve levels, with gaps. `price` has a long tail."""
    random, count = np.random.default_rng(0), 400
    age, dose = random.normal(size=(2, count))
    plan, town = random.choice(["basic", "gold"], count), random.integers(12, size=count)
    signal = np.sin(2 * age) + np.where(plan == "gold", 1.5, -0.5) * dose + town % 3
    amount = signal + random.normal(0, 0.4, count)
    columns = {
        "age": np.where(np.arange(count) % 19, 40 + 9 * age, np.nan),
        "dose": dose,
        "plan": np.where(np.arange(count) % 41, plan, None),
        "town": [f"town {each}" for each in town],
        "amount": amount,
        "price": np.exp(5 + amount / 2),
        "left": np.where(2 * signal + random.logistic(size=count) > 2, "yes", "no"),
        "grade": pd.qcut(amount, 3, labels=["low", "mid", "top"]).astype(str),
    }
    return pd.DataFrame(columns)


@cache
def data_of(target):
    return kwcore.read_data(table()[[*INPUTS, target]], target)


@cache
def model_of(target):
    return kwcore.train(data_of(target), Additive())


def looked_up(curve, values):
    known = curve[curve.value.notna()]
    at_gap = curve.effect[curve.value.isna()].sum()
    if values.dtype == float:
        return np.where(values.isna(), at_gap, np.interp(values, known.value, known.effect))
    return values.map(known.set_index("value").effect).fillna(at_gap).to_numpy(float)


@pytest.mark.parametrize("target", TASKS)
def test_the_terms_add_up_to_the_decision_values(target):
    model, rows = model_of(target), table()[INPUTS]
    weights = kwcore.expand(model, TASKS[target])
    assert weights.exact and ("dose", "plan") in set(weights.top(9, by="effect").features)
    sums = weights.intercept + sum(looked_up(weights.curve(name), rows[name]) for name in INPUTS)
    for first, second in weights.top(99).query("degree == 2").features:
        surface = weights.surface(first, second)
        for one, line in surface.groupby(first, dropna=False):
            hat = weights.curve(first).assign(effect=lambda lines, one=one: 1.0 * lines.value.isin([one]))
            sums += looked_up(hat, rows[first]) * looked_up(
                line.rename(columns={second: "value"}), rows[second]
            )
    values = model.decision_values(rows, TASKS[target])
    assert_allclose(sums, values, rtol=0, atol=1e-8)
    assert_allclose(weights.evaluate(rows), values, rtol=0, atol=1e-8)


def features_of(target):
    examples = settings_for(data_of(target)).examples(data_of(target))
    learned = learn_from(examples)
    return examples, learned, learned.feature_map.features(column_values(examples))


def ridge(features, targets, precisions):
    """w, with a free intercept."""
    centred = features - np.average(features, 0, precisions)
    gram = centred.T * precisions @ centred
    return np.linalg.solve(gram + np.eye(len(gram)), centred.T * precisions @ targets)


def test_libsvms_weights_are_the_ridge_solution_on_the_features():
    random = np.random.default_rng(0)
    rows = table()[INPUTS].assign(y=np.tanh(table().dose) + random.uniform(-1, 1, 400))  # no far residual
    data = kwcore.read_data(rows, "y")
    examples = settings_for(data).examples(data)
    learned, model = learn_from(examples), kwcore.train(data, Additive(), epsilon=0, cost=3, tolerance=1e-7)
    features = learned.feature_map.features(column_values(examples))
    expected = ridge(features, examples.targets, np.full(400, 3 / learned.noise))
    assert len(model.support) == 400
    assert_allclose(model.decisions.terms.weights[0], expected, atol=1e-4)


@pytest.mark.parametrize("class_weights", [None, {"no": 1, "yes": 3}])
def test_with_two_classes_they_are_those_of_a_logistic_ridge(class_weights):
    examples, _, features = features_of("left")
    model = kwcore.train(data_of("left"), Additive(), class_weights=class_weights)
    factors = class_weights and dict(enumerate(class_weights.values()))
    peer = LogisticRegression(class_weight=factors, tol=1e-8, max_iter=1000).fit(features, examples.targets)
    values, expected = model.decision_values(data_of("left")), peer.decision_function(features)
    assert len(model.support) == 400
    assert np.std(values - expected) < 0.05 * expected.std()


def test_with_more_classes_they_are_the_ridge_solution_on_the_support_vectors():
    examples, _, features = features_of("grade")
    model = kwcore.train(data_of("grade"), Additive(), tolerance=1e-7)
    signs = np.where(examples.targets == 1, 1, -1)
    margins = signs * model.decision_values(data_of("grade"), model.class_pairs[0])
    short = np.flatnonzero((margins < 1) & (examples.targets < 2))
    expected = ridge(features[short], signs[short], np.full(len(short), 1 / CLASS_NOISE))
    assert_allclose(model.decisions.terms.weights[0], expected, atol=1e-4)
    assert set(short) <= set(model.support)


def test_a_cause_keeps_what_it_does_where_the_class_is_rare():
    random = np.random.default_rng(0)
    tenure, is_bound = random.uniform(size=6000), random.random(6000) < 0.5
    tenure = np.where(is_bound, 0.5 + tenure / 2, tenure)
    rows = pd.DataFrame({"tenure": tenure, "bound": 1.0 * is_bound})
    left = np.where(random.random(6000) < special.expit(1 - 4 * tenure - 2 * is_bound), "yes", "no")
    model = kwcore.train(kwcore.read_data(rows.assign(left=left), "left"), Additive())
    peer, both = LogisticRegression(C=1e6).fit(rows, left), [rows.assign(bound=each) for each in (0, 1)]
    assert [model.probabilities(each).yes.mean() for each in both] == pytest.approx(
        [peer.predict_proba(each)[:, 1].mean() for each in both], abs=0.005
    )


@pytest.mark.parametrize("in_parts", [False, True])
@pytest.mark.parametrize("target", TASKS)
def test_a_long_tables_solver_agrees_with_libsvm(target, in_parts, monkeypatch):
    data, reference = data_of(target), model_of(target)
    monkeypatch.setattr(fitting, "SAME_PROBLEM_ROWS", 0)
    if in_parts:
        monkeypatch.setattr(solving, "DENSE_ROWS", 150)
        monkeypatch.setattr(solving, "_PART_ROWS", 100)
    model = kwcore.train(data, Additive(), tolerance=1e-5)
    ours, theirs = (each.decision_values(data, TASKS[target]) for each in (model, reference))
    assert len(reference.support) and not len(model.support)
    assert_allclose(ours, theirs, atol=0.005 * theirs.std())


def test_a_small_difference_of_large_columns_is_solved_on_the_features():
    """LIBSVM would take minutes."""
    random = np.random.default_rng(0)
    cost, margin = random.uniform(0, 100, 1500), random.normal(size=1500)
    rows = pd.DataFrame({"cost": cost, "price": cost + margin, "y": margin + random.normal(0, 0.3, 1500)})
    model = kwcore.train(kwcore.read_data(rows, "y"), Additive())
    assert not len(model.support) and np.std(model.predict(rows) - margin) < 0.2


@pytest.mark.parametrize("target", TASKS)
def test_shapley_values_and_pair_strengths_equal_their_definitions(target):
    model, classes, background = model_of(target), TASKS[target], table()[INPUTS][36:46]
    found = kwcore.shapley(model, row := table()[INPUTS].iloc[19], background, classes)
    values, pairs = over_all_coalitions(model, row, background, INPUTS, classes)
    assert_allclose(found.values[INPUTS], values, **EXACT)
    assert_allclose(found.pairs.loc[INPUTS, INPUTS], pairs, **EXACT)
    strengths = kwcore.pair_strengths(model, background, classes)
    for pair in combinations(INPUTS, 2):
        assert_allclose(strengths.loc[pair], strength(model, background, *pair, classes), **EXACT)


def test_a_terms_three_measures():
    weights = kwcore.expand(model_of("amount"))
    lines, rows = weights.top(9, by="effect").set_index("term"), table()
    added = looked_up(weights.curve("dose"), rows.dose)
    slope = np.polyfit((rows.dose - rows.dose.mean()) / rows.dose.std(ddof=0), added, 1)[0]
    assert lines.loc["dose", ["effect", "coefficient"]].tolist() == pytest.approx([added.std(), slope])
    assert lines.weight @ lines.weight == pytest.approx(np.sum(weights.decision.terms.weights**2))
    assert weights.curve("age").rows.sum() == weights.surface("plan", "dose").rows.sum() == 400
    assert not weights.surface("age", "town").effect.any()


def test_degree_one_has_no_surface_and_a_low_cost_flattens_the_curves():
    plain, flat = (
        kwcore.expand(kwcore.train(data_of("amount"), Additive(1), cost=cost)) for cost in (1, 1e-3)
    )
    assert plain.exact and set(plain.top(99).degree) == {1}
    assert flat.curve("age").effect.std() < plain.curve("age").effect.std() / 3


@pytest.mark.parametrize("target", TASKS)
def test_a_saved_model_is_the_same_model(target, tmp_path):
    model, rows = model_of(target), table()[INPUTS].assign(dose=3 * table().dose)
    kwcore.save(model, tmp_path / "model")
    loaded = kwcore.load(tmp_path / "model")
    assert np.array_equal(loaded.predict(rows), model.predict(rows))
    assert kwcore.expand(loaded).curve("age").equals(kwcore.expand(model).curve("age"))
    assert (
        loaded.probabilities(rows).equals(model.probabilities(rows))
        if model.classes
        else loaded.link == model.link
    )


def test_a_sweeps_cell_is_the_model_that_train_gives():
    data = data_of("left")
    swept = kwcore.sweep(data, Additive(), {"degree": [1, 2], "cost": [1e-3, 1]}, folds=2, metric="auc")
    scores = swept.scores.set_index(["degree", "cost"]).score
    assert scores.idxmax() == (2, 1)
    assert_allclose(
        swept.model(int(scores.argmax())).decision_values(data), model_of("left").decision_values(data)
    )


def test_it_compares_with_itself_and_with_a_polynomial():
    model, weaker = model_of("amount"), kwcore.train(data_of("amount"), Additive(), cost=0.5)
    alike, unlike = (
        compare(model, other, None, "effect") for other in (weaker, kwcore.train(data_of("amount")))
    )
    effects = [kwcore.expand(each).top(9, by="effect").set_index("term").effect for each in (model, weaker)]
    changes = alike.moved.set_index("term").change
    assert alike.same_terms and not unlike.same_terms
    assert_allclose(changes, (effects[1].abs() - effects[0].abs())[changes.index])


def test_the_command_gives_the_same_terms(tmp_path, capsys):
    table()[[*INPUTS, "amount"]].to_csv(tmp_path / "rows.csv", index=False)
    assert main(["weights", str(tmp_path / "rows.csv"), "--kernel", "additive", "--format", "csv"]) == 0
    told = pd.read_csv(io.StringIO(capsys.readouterr().out))
    assert told.term.tolist() == kwcore.expand(model_of("amount")).top().term.tolist()


def test_text_sparse_rows_and_one_class_are_refused_with_a_remedy():
    notes = table()[["dose", "left"]].assign(note=[f"word{row % 7} and word{row % 5}" for row in range(400)])
    with pytest.raises(InputError, match=r"'note' is text.*polynomial"):
        kwcore.train(kwcore.read_data(notes, "left", types={"note": "text"}), Additive())
    with pytest.raises(InputError, match=r"sparse.*polynomial"):
        kwcore.train(wide_data(), Additive())
    with pytest.raises(InputError, match=r"one-class.*Use the"):
        kwcore.train(data_of("left"), Additive(), svm_type="one-class")
    with pytest.raises(InputError, match="degree"):
        Additive(3)


@pytest.mark.parametrize(
    "options", [{"loss": "hinge"}, {"svm_type": "nu-svc"}, {"class_weights": "balanced"}]
)
def test_it_takes_the_other_losses(options):
    data = data_of("left")
    model = kwcore.train(data, Additive(), **options)
    assert np.mean(model.predict(data) == table().left) > 0.8
    assert model.probabilities(data)["yes"].mean() == pytest.approx(np.mean(table().left == "yes"), abs=0.03)
