"""A 4 × 4 grid on five folds beside GridSearchCV, whose workers are already warm."""

import numpy as np
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from kwcore import RBF, sweep
from tests.benchmarks.bench_training import overlapping
from tests.benchmarks.timing import best_time, show
from tests.reference import from_arrays

# Both sides run the same solver, so the ratio falls as its steps take over: at a high C and a low gamma.
COSTS = {"C 0.01 to 10": [0.01, 0.1, 1, 10], "C 0.1 to 100": [0.1, 1, 10, 100]}


def compare(features, name):
    values, targets = overlapping(1500, features)
    data = from_arrays(values, targets)
    grid = {"cost": COSTS[name], "gamma": [factor / features for factor in (0.1, 0.3, 1, 3)]}
    result = sweep(data, RBF(), grid)
    peer_grid = {"svc__C": grid["cost"], "svc__gamma": grid["gamma"]}
    pipeline = make_pipeline(StandardScaler(), SVC())
    peer = GridSearchCV(pipeline, peer_grid, cv=result.folds, n_jobs=2, refit=False)
    sides = (lambda: peer.fit(values, targets), lambda: sweep(data, RBF(), grid))
    theirs, ours = np.min([[best_time(side, 1) for side in sides] for _ in range(4)], axis=0)
    gap = np.abs(peer.cv_results_["mean_test_score"] - result.scores.score).max()
    detail = f"{ours:.2f} s; scores differ by at most {gap:.1g}"
    show(f"1,500 × {features}, {name}: times GridSearchCV(n_jobs=2)", theirs / ours, 4, detail=detail)


if __name__ == "__main__":
    for width in (30, 200):
        for costs in COSTS:
            compare(width, costs)
