"""How often pair tests, strengths and stability are right, on generated data whose true pairs are known.

    python -m tests.benchmarks.study_interactions [PART ...] [--sets N] [--seed N] [--methods NAME ...]

The method was tuned on seeds below 30,000. Ranking by InterpretML needs the `bench` extra.
"""

import argparse
from itertools import combinations, product

import numpy as np
from sklearn.metrics import average_precision_score
from threadpoolctl import threadpool_limits

import kwcore
from tests.benchmarks.timing import show
from tests.planted_pairs import CURVES, EVEN, LINES, OPTIONS, PRODUCT, SHAPES, as_libsvm, draw, sentences

TASKS = ("regression", "classification")
# Features, their number, and main effects.
SETTINGS = (
    ("independent", 10, LINES),
    *product(("independent", "correlated", "skewed"), (10, 30), [CURVES]),
    *product(("categories", "grouped", "in order"), [10], [CURVES]),
)


def found_pairs(data, features=""):
    tests = kwcore.pair_tests(data, **OPTIONS.get(features, {}))
    return set(tests.features[tests.found])


def trials(seeds, shapes, settings=SETTINGS):
    """For each setting: its name, its features, and each data set's found and true pairs."""
    for number, (task, (features, width, mains)) in enumerate(product(TASKS, settings)):
        tables = (
            draw([seed, number, len(shapes)], features, task, shapes, mains, width=width) for seed in seeds
        )
        name = f"{task}, {width} {features}{', linear' * (mains is LINES)}"
        yield name, features, [(found_pairs(data, features), true) for data, true in tables]


def alarms(seeds, _):
    rates = []
    for name, _, outcomes in trials(seeds, ()):
        rates.append(100 * np.mean([bool(found) for found, _ in outcomes]))
        show(f"% with a false alarm: {name}", rates[-1], at_most=10)
    show("% with a false alarm: all settings", np.mean(rates), at_most=5)


def power(seeds, _):
    even = [("independent", 10, CURVES), ("correlated", 10, CURVES)]
    for what, shapes, settings in (("product", PRODUCT, SETTINGS), ("even shape", EVEN, even)):
        for name, features, outcomes in trials(seeds, shapes, settings):
            hit, other = 100 * np.mean([(bool(f & true), bool(f - true)) for f, true in outcomes], axis=0)
            target = 90 if shapes is PRODUCT and features in ("independent", "correlated") else None
            show(f"% {what} found: {name}", hit, at_least=target, detail=f"a false pair too: {other:.0f}%")


def words(seeds, _):
    true = {("x1", "x2"), ("x1", "x3")}
    found = [found_pairs(as_libsvm(*sentences(seed))) for seed in seeds]
    detail = f"a false pair too: {100 * np.mean([bool(pairs - true) for pairs in found]):.0f}%"
    show("% with both negations found", 100 * np.mean([true <= pairs for pairs in found]), detail=detail)
    found = [bool(found_pairs(as_libsvm(*sentences(seed, shuffled=True)))) for seed in seeds]
    show("% with a false alarm: words, shuffled labels", 100 * np.mean(found), at_most=5)


def by_pair_tests(data):
    places = {pair: place for place, pair in enumerate(kwcore.pair_tests(data).features)}
    return [-places[pair] for pair in combinations(data.features, 2)]


def by_strengths(model, data):
    strengths = kwcore.pair_strengths(model, data.take(np.arange(200))).to_numpy()
    return strengths[np.triu_indices(len(strengths), 1)]


def by_interpretml(data):
    """As its own models use it: on what an additive model leaves over."""
    from interpret.glassbox import ExplainableBoostingClassifier, ExplainableBoostingRegressor
    from interpret.utils import measure_interactions

    x, y = data.table[list(data.features)].to_numpy(), data.table.y.to_numpy()
    kind = ExplainableBoostingClassifier if data.has_classes else ExplainableBoostingRegressor
    additive = kind(interactions=0, outer_bags=1, n_jobs=1).fit(x, y)
    found = dict(measure_interactions(x, y, init_score=additive))
    return [found[pair] for pair in combinations(range(x.shape[1]), 2)]


# A ranking method scores the pairs of a data set, in the order of `combinations`.
RANKINGS = {
    "tests": by_pair_tests,
    "default-rbf": lambda data: by_strengths(kwcore.train(data, kwcore.RBF()), data),
    "interpretml": by_interpretml,
    "tuned": lambda data: by_strengths(kwcore.tune(data).model, data),
}
TUNED_TARGETS = {("classification", "independent"): 0.9, ("classification", "correlated"): 0.8}


def ranking(seeds, methods):
    for method, task, features in product(methods, reversed(TASKS), ("independent", "correlated")):
        target, precisions = {"tests": 0.95, "tuned": TUNED_TARGETS.get((task, features))}.get(method), []
        for seed in seeds:
            data, true = draw(seed, features, task, SHAPES, LINES, rows=1000, width=20)
            truth = [pair in true for pair in combinations(data.features, 2)]
            precisions.append(average_precision_score(truth, RANKINGS[method](data)))
        show(f"Average precision, {method}: {task}, {features}", np.mean(precisions), at_least=target)


def stability(seeds, _):
    """With one true product: how often it is stable, and how often another pair is."""
    kernels = (kwcore.Polynomial(), kwcore.RBF())
    for task, features, kernel in product(TASKS, ("independent", "correlated", "skewed"), kernels):
        outcomes = []
        for seed in seeds:
            data, true = draw(seed, features, task, PRODUCT)
            terms = kwcore.stability(data, kernel).query("stable and degree == 2").features
            stable = {(a, b) for a, b in terms if a != b}
            outcomes.append((bool(stable & true), bool(stable - true)))
        hit, other = 100 * np.mean(outcomes, axis=0)
        show(f"% product stable, {kernel.name}: {task}, {features}", hit, detail=f"another too: {other:.0f}%")


# Each part with its number of data sets a setting.
PARTS = {alarms: 50, power: 20, words: 20, ranking: 8, stability: 5}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(part.__name__ for part in PARTS))
    parser.add_argument("--sets", type=int, help="data sets a setting")
    parser.add_argument("--seed", type=int, default=30_000, help="the first seed")
    parser.add_argument("--methods", nargs="+", choices=RANKINGS, default=list(RANKINGS))
    asked = parser.parse_args()
    by_name = {part.__name__: part for part in PARTS}
    with threadpool_limits(1):
        for part in (by_name[name] for name in asked.parts or by_name):
            part(range(asked.seed, asked.seed + (asked.sets or PARTS[part])), asked.methods)
