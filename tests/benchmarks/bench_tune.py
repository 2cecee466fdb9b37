"""`tune` beside gradient boosting and the default model, on rows that it never saw.

    python -m tests.benchmarks.bench_tune [--splits 3] [--shuffled] [--grid] [FILE[:TARGET[:number]] ...]

Without files it takes the samples. --shuffled shuffles the target. --grid also times nested GridSearchCV
over the grid of LIBSVM's guide: one of its 25 splits, scaled to all on all cores, and stopped
once the result is clear.
"""

import argparse
import multiprocessing
import time
from dataclasses import replace

import numpy as np
from sklearn import ensemble, metrics, model_selection, pipeline, preprocessing, svm
from sklearn.compose import TransformedTargetRegressor
from sklearn.impute import SimpleImputer

import kwcore
from kwcore.data.samples import SAMPLES
from kwcore.jobs.pool import usable_cores
from kwcore.model.settings import settings_for


def score(targets, values, classified):
    return (metrics.roc_auc_score if classified else metrics.r2_score)(targets, values)


def one_split(data, options, seed):
    examples = settings_for(data, **options).examples(data)
    rows, targets, classified = examples.raw, examples.targets, bool(examples.classes)
    seen, unseen = model_selection.train_test_split(
        np.arange(len(targets)), test_size=0.25, random_state=seed, stratify=targets if classified else None
    )
    training, test = (data.take(examples.positions[np.sort(part)]) for part in (seen, unseen))
    truth, began = targets[np.sort(unseen)], time.perf_counter()
    best = kwcore.tune(training, seed, **options)
    seconds = time.perf_counter() - began
    kind = ensemble.HistGradientBoostingClassifier if classified else ensemble.HistGradientBoostingRegressor
    trees = kind(random_state=0).fit(rows[seen], targets[seen])
    boosted = (trees.decision_function if classified else trees.predict)(rows[np.sort(unseen)])
    models = best.model, kwcore.train(training, **options)
    values = [(model.decision_values if classified else model.predict)(test) for model in models]
    return [*(score(truth, each, classified) for each in (*values, boosted)), best.score, seconds]


def one_grid(rows, targets, classified):
    """One of the 25 inner splits of a nested search."""
    model = (
        svm.SVC()
        if classified
        else TransformedTargetRegressor(svm.SVR(), transformer=preprocessing.StandardScaler())
    )
    steps = pipeline.Pipeline(
        [("fill", SimpleImputer()), ("scale", preprocessing.StandardScaler()), ("svm", model)]
    )
    prefix = "svm__" if classified else "svm__regressor__"
    grid = {f"{prefix}C": 2.0 ** np.arange(-5, 16, 2), f"{prefix}gamma": 2.0 ** np.arange(-15, 4, 2)}
    split = model_selection.ShuffleSplit(1, test_size=0.16, train_size=0.64, random_state=0)
    model_selection.GridSearchCV(steps, grid, cv=split, refit=False).fit(rows, targets)


def race(data, options):
    began = time.perf_counter()
    kwcore.tune(data, **options)
    ours, examples = time.perf_counter() - began, settings_for(data, **options).examples(data)
    peer = multiprocessing.get_context("fork").Process(
        target=one_grid, args=(examples.raw, examples.targets, bool(examples.classes))
    )
    peer.start()
    began, scale = time.perf_counter(), 25 / usable_cores()
    peer.join(12 * ours / scale)
    ratio, stopped = (time.perf_counter() - began) * scale / ours, peer.is_alive()
    peer.kill()
    print(f"  all rows: {ours:.1f} s; nested GridSearchCV takes {'over ' * stopped}{ratio:.1f} times as long")


def tables(names):
    for name in names:
        path, target, as_number = [*name.split(":"), "", ""][:3]
        yield kwcore.read_data(path, target or None), {"svm_type": "epsilon-svr"} if as_number else {}
    for sample in () if names else (SAMPLES["breast-cancer"], SAMPLES["gapminder"]):
        yield kwcore.read_data(sample.make(), sample.target, drop=sample.left_out), {}


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("files", nargs="*")
    parser.add_argument("--splits", type=int, default=3)
    parser.add_argument("--shuffled", action="store_true")
    parser.add_argument("--grid", action="store_true")
    given = parser.parse_args()
    for data, options in tables(given.files):
        print(f"{data.name}, {data.target}, {len(data):,} rows", flush=True)
        if given.shuffled:
            shuffled = data.table[data.target].sample(frac=1, random_state=0).array
            data = replace(data, table=data.table.assign(**{data.target: shuffled}))
        if given.splits:
            means = np.mean([one_split(data, options, seed) for seed in range(given.splits)], axis=0)
            print(
                "  tuned {:.3f}, default {:.3f}, boosting {:.3f}; tune's own score {:.3f}; {:.0f} s".format(
                    *means
                ),
                flush=True,
            )
        if given.grid:
            race(data, options)
