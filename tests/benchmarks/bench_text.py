"""From a file of sentences to its top pairs, beside scikit-learn.

Give the path of a table of sentences and two classes to use it in place of generated sentences.
"""

import resource
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC

import kwcore
from tests.benchmarks.timing import best_time, show
from tests.worded import sentences

SIZES = (1000, 10_000)
SPLITS = 5


def top_pairs(path):
    model = kwcore.train(kwcore.read_data(path))
    return kwcore.expand(model).largest(20, "effect", [2]).frame(model.features)


def time_and_memory(path):
    """Seconds, and the peak of the whole process in MB."""
    seconds = best_time(lambda: top_pairs(path))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, peak / (2**20 if sys.platform == "darwin" else 2**10)


def peer_time(path):
    data = kwcore.read_data(path)
    model = kwcore.train(data)
    rows, targets = model.prepare(data)[1], data.table[data.target].astype(str)
    rows = sparse.csr_array(
        (rows.data, rows.indices.astype(np.int32), rows.indptr.astype(np.int32)), rows.shape
    )
    peer = SVC(kernel="poly", degree=2, coef0=1, gamma=model.kernel.gamma)
    return best_time(lambda: peer.fit(rows, targets))


def speed(table):
    with tempfile.TemporaryDirectory() as folder:
        for size in sorted({min(size, len(table)) for size in SIZES}):
            path = Path(folder) / "sentences.csv"
            table.sample(size, random_state=0).to_csv(path, index=False)
            with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
                ours, memory = fresh.submit(time_and_memory, path).result()
            theirs = peer_time(path)
            detail = f"{ours:.2f} s against {theirs:.2f} s"
            show(f"{size:,} sentences, file to top pairs: times SVC's fit", ours / theirs, None, 1.5, detail)
            show(f"{size:,} sentences: peak memory, MB", memory, at_most=1000)


def accuracy(table, text, target):
    scores, gap = [], 0.0
    for seed in range(SPLITS):
        known, unseen = train_test_split(table, test_size=0.2, random_state=seed, stratify=table[target])
        model = kwcore.train(kwcore.read_data(known, target))
        peer = make_pipeline(TfidfVectorizer(), LinearSVC()).fit(known[text], known[target])
        predictions = model.predict(unseen).astype(str), peer.predict(unseen[text])
        scores.append([100 * np.mean(each == unseen[target]) for each in predictions])
        gap = max(gap, np.abs(kwcore.expand(model).evaluate(unseen) - model.decision_values(unseen)).max())
    (ours, theirs), ahead = np.mean(scores, axis=0), np.subtract(*np.transpose(scores))
    detail = f"{ours:.1f}% against {theirs:.1f}%; by split, {ahead.min():+.1f} to {ahead.max():+.1f}"
    show("Held-out accuracy, points above TF-IDF with LinearSVC", ours - theirs, -2, detail=detail)
    show("Largest gap between expansion and decision values, × 1e12", gap * 1e12, at_most=1000)


def generated():
    """As long and as varied as real sentences. A fifth of the labels are wrong, so that fitting is work."""
    table = sentences(max(SIZES), fillers=20_000, length=18)
    wrong = np.random.default_rng(0).random(len(table)) < 0.2
    return table.assign(mood=np.where((table.mood == "pleased") ^ wrong, "pleased", "cross"))


def main():
    data = kwcore.read_data(sys.argv[1] if sys.argv[1:] else generated())
    table = data.table[[data.features[0], data.target]].dropna().astype(str)
    speed(table)
    accuracy(table, *table.columns)


if __name__ == "__main__":
    main()
