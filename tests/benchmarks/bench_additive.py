"""The additive kernel beside HistGradientBoosting, InterpretML's EBM and CatBoost, all with their defaults.

    python -m tests.benchmarks.bench_additive [FOLDER] [--cache FILE] [--peers NAME ...] [--only PART ...]

FOLDER holds the tables of `TABLES`, at any depth. Without it, only the parts on made-up tables run. Scores
are R² or AUC on 35% of at most 4,000 rows, and times are CPU seconds.
"""

import argparse
import json
import resource
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import ensemble, metrics, model_selection

import kwcore
from tests.benchmarks.timing import show

# A file's name up to its first dot, its target, and the identifiers and dates that are left out.
TABLES = {
    "abalone": (8, []),
    "ames": ("Sale_Price", []),
    "attrition": ("Attrition", []),
    "cells": ("class", []),
    "college": ("Grad.Rate", []),
    "computers": ("price", []),
    "Concrete_Data": (-1, []),
    "credit": ("Status", []),
    "deliveries": ("time_to_delivery", []),
    "diamonds": ("price", []),
    "email": ("spam", ["time"]),
    "hotel": ("avg_price_per_room", ["arrival_date", "agent", "company", "country"]),
    "phone_churn": ("churn", []),
    "telco_churn": ("Churn", ["customerID"]),
}
MOST_ROWS, TEST_SHARE, SPLITS = 4000, 0.35, 5


def read_table(folder, name):
    """The columns, with text as categories, and the target: numbers, or booleans for two classes."""
    path, (target, left_out) = next(folder.rglob(f"{name}.*")), TABLES[name]
    if path.suffix == ".xls":
        table = pd.read_excel(path, engine="calamine")
    else:
        table = pd.read_csv(path, header=None if name == "abalone" else 0, na_values=" ")
    y = table.pop(table.columns[target] if isinstance(target, int) else target)
    table = table.drop(columns=left_out).rename(columns=str)
    for column in table.select_dtypes(exclude="number"):
        table[column] = table[column].fillna("none").astype(str).astype("category")
    return table, y == y.value_counts().idxmin() if y.nunique() == 2 else y.astype(float)


def split(table, y, seed):
    rows = np.random.default_rng(seed).permutation(len(y))[:MOST_ROWS]
    strata = y.iloc[rows] if y.dtype == bool else None
    return model_selection.train_test_split(
        table.iloc[rows], y.iloc[rows], test_size=TEST_SHARE, random_state=seed, stratify=strata
    )


def additive(table, y):
    """Each model takes the training rows, and gives its fit. That gives a function which scores rows."""
    data = kwcore.read_data(table.assign(target=y), "target")

    def fit():
        model = kwcore.train(data, kwcore.Additive())
        return model.decision_values if y.dtype == bool else model.predict

    return fit


def _estimator(classifier, regressor, table, y, **options):
    def fit():
        model = (classifier if y.dtype == bool else regressor)(random_state=0, **options).fit(table, y)
        return (lambda rows: model.predict_proba(rows)[:, 1]) if y.dtype == bool else model.predict

    return fit


def boosting(table, y):
    return _estimator(
        ensemble.HistGradientBoostingClassifier, ensemble.HistGradientBoostingRegressor, table, y
    )


def ebm(table, y):
    from interpret import glassbox

    kinds = glassbox.ExplainableBoostingClassifier, glassbox.ExplainableBoostingRegressor
    return _estimator(*kinds, table, y, n_jobs=1)


def catboost(table, y):
    from catboost import CatBoostClassifier, CatBoostRegressor

    categories = list(table.select_dtypes("category"))
    options = {"cat_features": categories, "verbose": 0, "thread_count": 1, "allow_writing_files": False}
    return _estimator(CatBoostClassifier, CatBoostRegressor, table, y, **options)


PEERS = {boosting: SPLITS, catboost: SPLITS, ebm: 1}


def measure(model, train_rows, test_rows, train_y, test_y):
    """The score, and the seconds of the fit."""
    fit, start = model(train_rows, train_y), time.process_time()
    predict = fit()
    seconds = time.process_time() - start
    metric = metrics.roc_auc_score if test_y.dtype == bool else metrics.r2_score
    return float(metric(test_y, predict(test_rows))), seconds


def peer_results(folder, cache, peers):
    """Score and seconds by "model table split": what `cache` holds, and the rest of `peers`."""
    results = json.loads(cache.read_text()) if cache and cache.exists() else {}
    for model, splits in PEERS.items():
        for seed, name in product(range(splits if model.__name__ in peers else 0), TABLES):
            if (key := f"{model.__name__} {name} {seed}") not in results:
                results[key] = measure(model, *split(*read_table(folder, name), seed))
                if cache:
                    cache.write_text(json.dumps(results))
    return results


def real_tables(folder, cache, peers):
    results = peer_results(folder, cache, peers)
    for name in TABLES:
        table, y = read_table(folder, name)
        for seed in range(SPLITS):
            results[f"additive {name} {seed}"] = measure(additive, *split(table, y, seed))
    if cache:
        cache.write_text(json.dumps(results))
    report(results)


def report(results):
    """Each peer is set beside the additive kernel on the splits that both have."""
    lines = pd.DataFrame(
        [(*key.split(), *figures) for key, figures in results.items()],
        columns=["model", "table", "split", "score", "seconds"],
    )
    scores, seconds = (lines.pivot_table(each, ["table", "split"], "model") for each in ("score", "seconds"))
    leads = scores.rsub(scores.additive, axis=0).drop(columns="additive").groupby("table").mean()
    print(leads.add_prefix("lead over ").assign(score=scores.additive.groupby("table").mean()).round(3))
    show("Tables ahead of boosting", (leads.boosting > 0).sum(), at_least=9)
    show("Furthest behind it, in hundredths", -100 * leads.boosting.min(), at_most=4)
    targets = {"boosting": (1, 3), "ebm": (0, 0.1), "catboost": (None, None)}
    for peer in leads:
        (least, most), both = targets[peer], seconds[["additive", peer]].dropna()
        ours, theirs = both.groupby("table").mean().median()
        detail = f"{len(both)} fits; {ours:.2f} s, {theirs:.2f} s"
        show(f"Mean lead over {peer}, in hundredths", 100 * leads[peer].mean(), at_least=least)
        show(f"Median time / that of {peer}", ours / theirs, at_most=most, detail=detail)


CURVES = {
    "sine": lambda x: np.sin(2 * x),
    "line": lambda x: 0.5 * x,
    "square": lambda x: 0.3 * x**2,
    "step": lambda x: 1.0 * (x > 0.3),
}


def made_up(rows, columns, has_classes, seed=0, pairs=True):
    """Four curves and two pairs among idle columns."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, columns))
    y = sum(curve(x[:, place]) for place, curve in enumerate(CURVES.values()))
    if pairs:
        y = y + 0.7 * x[:, 0] * x[:, 4] + np.tanh(x[:, 5]) * np.abs(x[:, 6])
    y = y + random.logistic(size=rows) > 0.7 if has_classes else y + random.normal(size=rows)
    return pd.DataFrame(x).add_prefix("x"), pd.Series(y)


def _measure_made_up(model, rows, columns, has_classes):
    (table, y), (test, test_y) = made_up(rows, columns, has_classes), made_up(20_000, columns, has_classes, 1)
    return measure(model, table, test, y, test_y)


def _million_rows(has_classes):
    figures = _measure_made_up(additive, 1_000_000, 20, has_classes)
    return *figures, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def sizes():
    for has_classes, task in ((False, "numbers"), (True, "classes")):
        with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:
            score, seconds, peak = fresh.submit(_million_rows, has_classes).result()
        peer_score, peer_seconds = _measure_made_up(boosting, 1_000_000, 20, has_classes)
        times, scores = f"{seconds:.1f} s, {peer_seconds:.1f} s", f"{score:.4f}, {peer_score:.4f}"
        name = f"A million rows, {task}"
        show(f"{name}: time / HistGradientBoosting's", seconds / peer_seconds, at_most=4, detail=times)
        show(f"{name}: behind it, in hundredths", 100 * (peer_score - score), at_most=1, detail=scores)
        show(f"{name}: peak GB of the process", peak, at_most=2)
        times = [_measure_made_up(additive, rows, 20, has_classes)[1] for rows in (1000, 10_000, 100_000)]
        growth = np.divide([*times[1:], seconds], times).max()
        show(f"Ten times the rows, {task}: largest growth of the time", growth, at_most=10)
        score, seconds = _measure_made_up(additive, 4000, 300, has_classes)
        show(f"300 columns of 4,000 rows, {task}: seconds", seconds, at_most=30, detail=f"score {score:.3f}")


def _expanded(table, y):
    return kwcore.expand(kwcore.train(kwcore.read_data(table.assign(y=y), "y"), kwcore.Additive()))


def bands():
    covered = {name: [] for name in CURVES}
    for seed in range(30):
        table, y = made_up(1000, 8, has_classes=False, seed=seed, pairs=False)
        weights = _expanded(table, y)
        for column, (name, curve) in zip(table, CURVES.items(), strict=False):
            lines = weights.curve(column)
            truth = curve(lines.value.to_numpy(float)) - curve(table[column]).mean()
            covered[name].append(((lines.low <= truth) & (truth <= lines.high)).mean())
    for name, shares in covered.items():
        show(f"95% bands cover a {name}, % of its knots", 100 * np.mean(shares), at_least=88)
    show("95% bands cover all four, %", 100 * np.mean(list(covered.values())), at_most=99)


def noise():
    counts = []
    for seed in range(20):
        random = np.random.default_rng(seed)
        table = pd.DataFrame(random.normal(size=(1000, (10, 30)[seed % 2]))).add_prefix("x")
        y = random.normal(size=1000)
        counts.append((_expanded(table, y > 0 if seed >= 10 else y).top(1000).degree == 2).sum())
    show("Most surfaces on a table of pure noise", max(counts), at_most=1, detail=f"{sum(counts)} in all 20")


def main():
    warnings.filterwarnings("ignore", "The model does not know")  # a rare level that only the test rows have
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--cache", type=Path, help="a JSON file that keeps the peers' results")
    names = [model.__name__ for model in PEERS]
    parser.add_argument("--peers", nargs="+", choices=names, default=names, help="those to run")
    parts = {"sizes": sizes, "bands": bands, "noise": noise}
    parser.add_argument("--only", nargs="+", choices=["tables", *parts], default=["tables", *parts])
    arguments = parser.parse_args()
    if arguments.folder and "tables" in arguments.only:
        real_tables(arguments.folder, arguments.cache, arguments.peers)
    for name, part in parts.items():
        if name in arguments.only:
            part()


if __name__ == "__main__":
    main()
