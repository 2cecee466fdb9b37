"""How often strengths, stability and the verdict are right, on generated data whose true pairs are known.

All are seeded. Name parts to run only those: ranking (needs the `bench` extra), alarms, power, wide.
"""

import sys
from itertools import combinations, product

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, r2_score, roc_auc_score
from threadpoolctl import threadpool_limits

from kwcore.analysis.effects.strengths import pair_strengths
from kwcore.analysis.training import train
from kwcore.analysis.trust.stability import stability
from kwcore.analysis.trust.verdict import verdict
from kwcore.formats.tables.data_file import read_data
from kwcore.model.expansion import expand
from kwcore.model.settings import settings_for
from kwcore.space.kernels import RBF, Polynomial
from tests.benchmarks.timing import show

TASKS = ("regression", "classification")
SHAPES = (
    lambda a, b: a * b,
    lambda a, b: (a**2 - 1) * b,
    lambda a, b: (np.abs(a) - 0.8) * np.tanh(b),
    lambda a, b: np.sin(1.5 * a) * b,
    lambda a, b: np.sign(a) * np.sign(b),
)
CURVES = (lambda a: a**2, np.abs, lambda a: np.sin(1.5 * a), np.tanh)
LINES = (lambda a: a,) * 4
# Features and main effects.
SETTINGS = (
    ("independent", LINES),
    ("independent", CURVES),
    ("correlated", CURVES),
    ("skewed and correlated", CURVES),
)
NOISE = 0.5


def standard(values):
    return (values - values.mean(axis=0)) / values.std(axis=0)


def draw(seed, rows, width, features, task, mains, shapes):
    """A data set and its true pairs. Each effect has variance 1, and sits on columns drawn at random."""
    random = np.random.default_rng(seed)
    likeness = 0.0 if features == "independent" else 0.6
    covariance = likeness ** np.abs(np.subtract.outer(np.arange(width), np.arange(width)))
    x = random.normal(size=(rows, width)) @ np.linalg.cholesky(covariance).T
    x = standard(np.exp(0.8 * x)) if "skewed" in features else x
    pairs = random.permutation(width)[: 2 * len(shapes)].reshape(-1, 2)
    effects = [shape(x[:, a], x[:, b]) for shape, (a, b) in zip(shapes, pairs, strict=True)]
    effects += [main(x[:, j]) for main, j in zip(mains, random.permutation(width), strict=False)]
    y = sum(map(standard, effects)) + random.normal(scale=NOISE, size=rows)
    table = pd.DataFrame(x).add_prefix("x").assign(y=y if task == "regression" else y > np.median(y))
    return read_data(table, "y"), {tuple(sorted(pair)) for pair in pairs.tolist()}


def tuned(data, task):
    """The RBF model whose C and gamma predict a fifth of the rows best. It never sees the true pairs."""
    seen, unseen = data.take(np.arange(800)), data.take(np.arange(800, 1000))

    def score(choice):
        values = train(seen, RBF(choice[0]), cost=choice[1]).decision_values(unseen)
        return (r2_score if task == "regression" else roc_auc_score)(unseen.table.y, values)

    gamma, cost = max(product((0.025, 0.05, 0.1), (1, 10, 100)), key=score)
    return train(data, RBF(gamma), cost=cost)


def by_interpretml(x, y, task):
    """As its own models use it: on what an additive model leaves over."""
    from interpret.glassbox import ExplainableBoostingClassifier, ExplainableBoostingRegressor
    from interpret.utils import measure_interactions

    kind = ExplainableBoostingRegressor if task == "regression" else ExplainableBoostingClassifier
    additive = kind(interactions=0, outer_bags=1, n_jobs=1).fit(x, y)
    found = dict(measure_interactions(x, y, init_score=additive))
    return [found[pair] for pair in combinations(range(x.shape[1]), 2)]


def ranking(sets=20):
    upper = np.triu_indices(20, 1)
    for task, features in product(TASKS, ("independent", "correlated")):
        precisions = []
        for seed in range(sets):
            data, true = draw(seed, 1000, 20, features, task, LINES, SHAPES)
            model, x = tuned(data, task), data.table.drop(columns="y").to_numpy()
            rankings = (
                pair_strengths(model, x[:200]).to_numpy()[upper],
                pair_strengths(train(data, RBF()), x[:200]).to_numpy()[upper],
                expand(model, max_degree=2).pair_matrix().abs().to_numpy()[upper],
                by_interpretml(x, data.table.y.to_numpy(), task),
            )
            truth = [pair in true for pair in combinations(range(20), 2)]
            precisions.append([average_precision_score(truth, scores) for scores in rankings])
        ours, untuned, weights, peer = np.mean(precisions, axis=0)
        detail = f"untuned {untuned:.2f}, degree-2 weights {weights:.2f}, InterpretML {peer:.2f}"
        show(f"Average precision: {task}, {features}", ours, at_least=0.85, detail=detail)


def rates(shapes, seeds):
    """The percentage of data sets where each test finds the true pair, or any if none is."""
    for task, (features, mains) in product(TASKS, SETTINGS):
        found = []
        for seed in seeds:
            data, true = draw(seed, 500, 10, features, task, mains, shapes)
            stable = [stable_pairs(data, kernel) for kernel in (Polynomial(), RBF())]
            hits = [bool(pairs & true if true else pairs) for pairs in stable]
            found.append([*hits, verdict(data, settings_for(data)).helps])
        setting = f"{task}, {features}, {'linear' if mains is LINES else 'curved'}"
        tests = ("stable (polynomial)", "stable (RBF)", "verdict yes")
        for test, rate in zip(tests, 100 * np.mean(found, axis=0), strict=True):
            yield f"% {test}: {setting}", rate, features


def stable_pairs(data, kernel):
    terms = stability(data, kernel).query("stable and degree == 2").features
    return {(int(a[1:]), int(b[1:])) for a, b in terms if a != b}


def alarms(sets=100):
    for name, rate, _ in rates((), range(1000, 1000 + sets)):
        show(f"No true pair, {name}", rate, at_most=10)


def power(sets=30):
    for name, rate, features in rates(SHAPES[:1], range(2000, 2000 + sets)):
        show(f"One product, {name}", rate, at_least=80 if features == "independent" else None)


def wide(sets=30):
    """The verdict has two additive rivals above ten columns."""
    for task, features, shapes in product(TASKS, ("independent", "correlated"), ((), SHAPES[:1])):
        tables = (draw(seed, 500, 30, features, task, CURVES, shapes)[0] for seed in range(3000, 3000 + sets))
        rate = 100 * np.mean([verdict(data, settings_for(data)).helps for data in tables])
        name = f"30 features, {len(shapes)} true pair, % verdict yes: {task}, {features}"
        show(name, rate, at_most=None if shapes else 10)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (ranking, alarms, power, wide)}
    with threadpool_limits(1):
        for name in sys.argv[1:] or parts:
            parts[name]()
