"""Reasons beside shap's KernelExplainer, chances beside CalibratedClassifierCV, and a million rows.

Needs the `bench` extra. Give a table with two classes and its target, such as IBM's telco churn file:

    python -m tests.benchmarks.bench_decisions telco.csv Churn

Without one, it uses the breast cancer sample.
"""

import sys

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import brier_score_loss
from sklearn.model_selection import train_test_split
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from kwcore import read_data, reasons, train
from kwcore.analysis.effects.shortlist import ranked
from kwcore.analysis.validation.predictions import score_rows
from kwcore.data.samples import breast_cancer
from kwcore.space.arrays import seeded_subset
from tests.benchmarks.timing import best_time, show

LISTED_ROWS = 200
PEER_ROWS = 2
BACKGROUND_ROWS = 100
MANY_ROWS = 1_000_000


def same_svm(model):
    return SVC(kernel="poly", degree=2, gamma=model.kernel.gamma, coef0=1)


def reasons_beside_shap(model, data):
    import shap

    rows, background = (data.take(seeded_subset(len(data), size)) for size in (LISTED_ROWS, BACKGROUND_ROWS))
    ours = best_time(lambda: reasons(model, rows, background), 5)
    # The peer plays the user's columns too, and gets prepared arrays and a matrix product to predict with.
    owners, decide = model.schema.owners, model.decision().values
    scaled, others = model.prepare(rows)[1][:PEER_ROWS], model.prepare(background)[1]
    groups = [np.flatnonzero(owners == column) for column in range(len(model.schema.inputs))]
    grouped = shap.utils._legacy.DenseData(others, model.schema.inputs, groups)
    explainer, found = shap.KernelExplainer(decide, grouped), []
    theirs = best_time(lambda: found.append(explainer.shap_values(scaled, silent=True, l1_reg=False)), 1)
    exact = reasons(model, rows.take(np.arange(PEER_ROWS)), background)
    places = [model.schema.inputs.index(name) for name in exact.column]
    error = np.abs(found[0][exact.row, places] - exact.push).max()
    detail = f"{ours * 1000:.0f} ms against {theirs / PEER_ROWS:.1f} s a row; they differ by {error:.1e}"
    name = f"Reasons for {len(rows)} rows: times as fast as KernelExplainer"
    show(name, theirs / PEER_ROWS * len(rows) / ours, at_least=100, detail=detail)


def chances_beside_scikit_learn(data):
    targets = data.table[data.target].to_numpy()
    seen, unseen = map(data.take, train_test_split(np.arange(len(data)), stratify=targets, random_state=0))
    model = train(seen, probability=True)
    hits = [part.table[data.target].to_numpy() == model.classes[1] for part in (seen, unseen)]
    peer = CalibratedClassifierCV(same_svm(model)).fit(model.prepare(seen)[1], hits[0])
    ours = brier_score_loss(hits[1], model.probabilities(unseen).iloc[:, 1])
    theirs = brier_score_loss(hits[1], peer.predict_proba(model.prepare(unseen)[1])[:, 1])
    detail = f"{ours:.4f} against {theirs:.4f} on {len(unseen):,} rows"
    show(
        "Brier score above CalibratedClassifierCV's, in thousandths",
        1000 * (ours - theirs),
        at_most=5,
        detail=detail,
    )


def many_rows_beside_scikit_learn(model, data):
    many = data.take(np.random.default_rng(0).integers(len(data), size=MANY_ROWS))
    ours = best_time(lambda: ranked(model, score_rows(model, many), 1), 1)
    scaled = model.prepare(data)[1]
    peer = same_svm(model).fit(scaled, data.table[data.target])
    theirs = best_time(lambda: peer.decision_function(scaled)) * MANY_ROWS / len(scaled)
    detail = f"{ours:.1f} s against {theirs:.0f} s"
    show(
        "Scoring and ranking a million rows: times as fast as SVC.decision_function",
        theirs / ours,
        detail=detail,
    )


def main(*table):
    data = read_data(*table or (breast_cancer(), "diagnosis"))
    model = train(data, probability=True)
    chances_beside_scikit_learn(data)
    reasons_beside_shap(model, data)
    many_rows_beside_scikit_learn(model, data)


if __name__ == "__main__":
    with threadpool_limits(1):
        main(*sys.argv[1:])
