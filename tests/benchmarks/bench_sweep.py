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


def compare(features):
    values, answers = overlapping(1500, features)
    data = from_arrays(values, answers)
    grid = {"cost": [0.1, 1, 10, 100], "gamma": [factor / features for factor in (0.1, 0.3, 1, 3)]}
    result = sweep(data, RBF(), grid)
    peer_grid = {"svc__C": grid["cost"], "svc__gamma": grid["gamma"]}
    peer = GridSearchCV(
        make_pipeline(StandardScaler(), SVC()), peer_grid, cv=result.folds, n_jobs=2, refit=False
    )
    theirs, ours = best_time(lambda: peer.fit(values, answers)), best_time(lambda: sweep(data, RBF(), grid))
    gap = np.abs(peer.cv_results_["mean_test_score"] - result.scores.score).max()
    detail = f"{ours:.2f} s; scores differ by at most {gap:.1g}"
    show(f"1,500 × {features}: times GridSearchCV(n_jobs=2)", theirs / ours, 4, detail=detail)


if __name__ == "__main__":
    for width in (30, 200):
        compare(width)
