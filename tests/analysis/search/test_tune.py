import json
from contextlib import closing
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble, metrics, model_selection, pipeline, preprocessing, svm

import kwcore
from kwcore import InputError, Polynomial
from kwcore.analysis.search import nested, trials
from kwcore.analysis.search.strategy import Candidate
from kwcore.analysis.search.tune import new_search
from kwcore.analysis.training import train_with
from kwcore.analysis.validation.folds import Folding, make_splits
from kwcore.analysis.validation.scores import BOOSTING, THIS_MODEL
from kwcore.cli.main import main
from kwcore.jobs.dispatch import Dispatcher
from kwcore.jobs.pool import FITTING_MODULES, Pool
from kwcore.jobs.threads import Threads
from kwcore.model.settings import settings_for
from tests.reference import from_arrays, random_problem


def search(data, state=None, fixed=("relevance", "unskew"), **options):
    settings = settings_for(data)
    with closing(Threads(1)) as threads:
        state = state or new_search(data, settings)
        return nested.search(data, settings, fixed, Folding(), state, Dispatcher(threads), **options)


@pytest.fixture(scope="module")
def product():
    rows, targets = random_problem(0, rows=120)
    data = from_arrays(rows, targets)
    return rows, targets, data, *search(data)


@pytest.fixture
def without_additive(monkeypatch):
    """It would be every choice, and so hide how the others are searched."""
    monkeypatch.setattr(nested, "additive_refusal", lambda *_: "It is left out.")


def test_a_curve_on_a_long_tail_among_idle_columns_is_found(without_additive):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(1150, 5)), columns=list("abcde"))
    table = table.assign(y=np.sin(2 * table.a) + table.b + random.normal(0, 0.1, 1150), b=np.exp(table.b))
    data, unseen = kwcore.read_data(table[:150], "y"), table[150:]
    best = kwcore.tune(data)
    truth, exact, default = (
        metrics.r2_score(unseen.y, model.predict(unseen))
        for model in (best.model, best.exact_model, kwcore.train(data))
    )
    assert truth > 0.95 > exact > default
    assert best.score == pytest.approx(truth, abs=0.05)
    assert best.model.settings.relevance and kwcore.expand(best.exact_model).exact
    assert best.candidates.query("chosen").kernel.tolist() == ["rbf"]


def test_the_score_of_a_fold_owes_nothing_to_its_own_targets(monkeypatch, without_additive):
    rows, targets = random_problem(0, "regression", rows=50, features=3)
    data, choices = from_arrays(rows, targets), []
    score_fold = nested._score_fold
    monkeypatch.setattr(nested, "_score_fold", lambda *given: choices.append(given[2]) or score_fold(*given))
    search(data)
    before, _ = choices[:5], choices.clear()
    own = make_splits(settings_for(data).examples(data), Folding())[0][1]
    targets[own] = np.random.default_rng(1).normal(0, 30, len(own))
    search(from_arrays(rows, targets))
    assert [old == new for old, new in zip(before, choices, strict=False)] == [True] + [False] * 4


def test_on_shuffled_labels_the_score_is_chance_though_the_best_candidate_looks_better(
    monkeypatch, without_additive
):
    monkeypatch.setattr(nested.baselines, "boosting", nested.baselines.linear_model)  # only to save time
    found = []
    for seed in range(4):
        rows, targets = random_problem(seed, rows=60, features=6)
        state, scores = search(from_arrays(rows, np.random.default_rng(seed).permutation(targets)))
        found.append((scores.metrics[THIS_MODEL]["auc"][0], max(map(np.mean, state.fold_scores().values()))))
    honest, picked = np.mean(found, axis=0)
    assert abs(honest - 0.5) < 0.08 < picked - 0.5


def test_a_choice_made_on_a_sample_does_not_rest_on_one_category(monkeypatch):
    monkeypatch.setattr(nested, "SEARCHED_ROWS", 300)
    monkeypatch.setattr(nested, "_MAX_ROUNDS", 1)
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {"plan": random.choice(["monthly", "yearly"], 1200), "x": random.uniform(-1, 1, 1200)}
    )
    odds = np.exp(np.where(table.plan == "monthly", 2, -2) + table.x)
    data = kwcore.read_data(table.assign(y=random.random(1200) < odds / (1 + odds)), "y")

    def share_of_x(model):
        values = model.decision_values(
            pd.DataFrame({"plan": ["yearly", "yearly", "monthly"], "x": [0, 1, 0]})
        )
        return (values[1] - values[0]) / (values[2] - values[0])

    kernel, settings = search(data)[0].chosen
    assert kernel == kwcore.Additive()
    assert share_of_x(train_with(data, kernel, settings)) == pytest.approx(1 / 4, abs=0.1)
    assert abs(share_of_x(train_with(data, kwcore.Linear(), settings))) < 0.01


def test_a_shape_of_three_columns_beats_the_additive_kernel(monkeypatch):
    monkeypatch.setattr(nested, "_MAX_ROUNDS", 1)
    rows = np.random.default_rng(0).normal(size=(200, 3))
    state, _ = search(from_arrays(rows, rows.prod(axis=1) > 0))
    assert state.chosen.kernel.name == "rbf" and state.exact.kernel.name != "rbf"


def test_candidates_and_boosting_score_as_in_scikit_learn(product):
    rows, targets, data, state, scores = product
    splits = make_splits(settings_for(data).examples(data), Folding())
    kernel, settings = candidate = next(each for each in state.outcomes() if each.kernel.name == "polynomial")
    machine = svm.SVC(kernel="poly", degree=kernel.degree, gamma=kernel.gamma, coef0=1, C=settings.cost)
    peers = pipeline.make_pipeline(preprocessing.StandardScaler(), machine)
    own, boosted = (
        model_selection.cross_val_score(peer, rows, targets, cv=splits, scoring="roc_auc")
        for peer in (peers, ensemble.HistGradientBoostingClassifier())
    )
    assert state.outcomes()[candidate] == pytest.approx(own)
    assert scores.metrics[BOOSTING]["auc"][0] == pytest.approx(boosted.mean())


def test_a_search_stopped_by_its_time_limit_goes_on_without_repeating_a_fit(product, monkeypatch):
    _, _, data, whole, scores = product
    short, _ = search(data, time_limit=1e-9)
    assert not short.complete and 3 <= len(short.outcomes()) < len(whole.outcomes())
    fits, fit = [], trials.fit
    monkeypatch.setattr(trials, "fit", lambda *given: fits.append(given) or fit(*given))
    resumed, again = search(data, replace(short, chosen=None, exact=None))
    assert (resumed.chosen, again.metrics, resumed.complete) == (whole.chosen, scores.metrics, True)
    assert len(fits) == len(whole.trials) - len(short.trials)


def test_a_fit_that_crawls_is_skipped_and_its_neighbours_are_not(monkeypatch):
    monkeypatch.setattr(trials, "_FIRST_FIT_SECONDS", 1.5)
    rows, targets = random_problem(0, rows=600)
    data = from_arrays(rows, np.random.default_rng(0).permutation(targets))
    settings = settings_for(data)
    quick, slow = (
        Candidate(Polynomial(2, 0.1), settings),
        Candidate(Polynomial(3, 30), settings.changed(cost=1e4)),
    )
    with closing(Pool(1, preload=FITTING_MODULES)) as pool:
        tried = trials.Trials(settings.examples(data), np.arange(600) % 3, "auc", Dispatcher(pool), {})
        assert tried.run([(each, (fold,)) for each in (slow, quick) for fold in range(3)], None)
    outcomes = nested.Search("auc", 600, 3, tried.known).outcomes()
    assert outcomes[slow] == trials.TOO_SLOW and len(outcomes[quick]) == 3


@pytest.mark.parametrize(
    ("classes", "options", "cause"),
    [
        (2, {"svm_type": "one-class"}, "Choose the column to predict"),
        (2, {"metric": "r2"}, "The metric"),
        (2, {"time_limit": 0}, "The time limit"),
    ],
)
def test_a_search_that_makes_no_sense_is_refused(classes, options, cause):
    with pytest.raises(InputError, match=cause):
        kwcore.tune(from_arrays(*random_problem(0, classes=classes)), **options)


def test_the_command_saves_what_it_names(product, tmp_path, capsys):
    product[2].table.to_csv(tmp_path / "table.csv", index=False)
    line = ["tune", tmp_path / "table.csv", "--cost", "2", "--time-limit", "1", "--save", tmp_path / "model"]
    assert main([*map(str, line), "--format", "json"]) == 0
    told, model = json.loads(capsys.readouterr().out), kwcore.load(tmp_path / "model")
    assert told["model"].items() >= ({"kernel": model.kernel.name} | model.kernel.parameters).items()
    assert {each["cost"] for each in told["candidates"]} == {2}
    assert told["score"] == told["scores"][THIS_MODEL]["score"] > 0.9


def test_score_is_scikit_learns_on_the_same_folds(product):
    rows, targets, data, _, _ = product
    splits = make_splits(settings_for(data).examples(data), Folding(4))
    peer = pipeline.make_pipeline(preprocessing.StandardScaler(), svm.SVC(gamma=0.25, C=3))
    theirs = model_selection.cross_validate(peer, rows, targets, cv=splits, scoring=["accuracy", "roc_auc"])
    ours = kwcore.score(data, kwcore.RBF(), 4, cost=3)
    assert ours.score["accuracy"] == pytest.approx(theirs["test_accuracy"].mean())
    assert ours.score["auc"] == pytest.approx(theirs["test_roc_auc"].mean())
    assert ours.baseline[["accuracy", "auc"]].tolist() == [0.5, 0.5]
