"""Long tables on landmarks, beside gradient boosting and LIBSVM; a million rows through the dashboard.

python -m tests.benchmarks.bench_long [race] [solvers] [million]
"""

import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pyarrow as pa
from pyarrow import csv
from sklearn.ensemble import HistGradientBoostingClassifier

from kwcore import RBF, Polynomial, expand, train
from tests.benchmarks.timing import best_time, show
from tests.browser.harness import Server, Tab, chromium
from tests.reference import from_arrays


def planted(rows, seed=0):
    """20 Gaussian columns. Five products and five single columns set the log odds."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 20))
    odds = (x[:, 0:10:2] * x[:, 1:10:2]) @ [1.5, -1.3, 1.1, -0.9, 0.7] + x[:, 10:15] @ [
        1,
        -0.9,
        0.8,
        -0.7,
        0.6,
    ]
    return x, (odds + random.logistic(size=rows) > 0).astype(int)


def accuracy(model):
    x, y = planted(50_000, seed=1)
    return np.mean(model.predict(x) == y)


def race():
    x, y = planted(200_000)
    data, trees = from_arrays(x, y), HistGradientBoostingClassifier(random_state=0)
    ours, theirs = best_time(lambda: train(data, solver="landmarks")), best_time(lambda: trees.fit(x, y))
    model = train(data, solver="landmarks")
    detail = f"{ours:.1f} s; accuracy {accuracy(model):.3f} against {accuracy(trees):.3f}"
    show("200,000 × 20, degree 2: times the time of boosting", ours / theirs, at_most=4, detail=detail)
    for rows in (20_000, 2_000_000):
        other = from_arrays(*planted(rows))
        seconds = best_time(lambda other=other: train(other, solver="landmarks"), 2)
        ratio = max(seconds / ours, ours / seconds)
        show(
            f"ten times the rows, with {rows:,}: times the time", ratio, at_most=12, detail=f"{seconds:.1f} s"
        )


def solvers():
    data = from_arrays(*planted(5000))
    for kernel in (Polynomial(), RBF()):
        models = [train(data, kernel, solver=solver) for solver in ("landmarks", "libsvm")]
        ours, theirs = map(accuracy, models)
        shared = set.intersection(*(set(expand(model, max_degree=2).top(10).term) for model in models))
        detail = f"{ours:.3f} against {theirs:.3f}; {len(shared)} of the ten largest terms shared"
        show(
            f"5,000 × 20, {kernel.name}: points of accuracy from LIBSVM",
            100 * abs(ours - theirs),
            None,
            1,
            detail,
        )


class PeakMemory:
    """Of a process and its children together. Pages that they share count once."""

    def __init__(self, process_id):
        self.peak, self._process = 0, psutil.Process(process_id)
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self):
        while self._process.is_running():
            with suppress(psutil.Error):
                family = [self._process, *self._process.children(recursive=True)]
                self.peak = max(self.peak, sum(each.memory_full_info().pss for each in family))
            time.sleep(0.05)


def write_table(path, rows):
    x, y = planted(rows)
    csv.write_csv(pa.table({f"x{j + 1}": x[:, j].round(6) for j in range(20)} | {"y": y}), path)


def million():
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server, chromium() as browser:
        write_table(path := Path(folder, "long.csv"), 1_000_000)
        tab, memory, began = Tab(browser, server.url), PeakMemory(server.process.pid), time.perf_counter()
        tab.context.set_default_timeout(600_000)
        tab.upload(path)
        tab.page.locator(".st-key-train button").click()
        tab.chart("heatmap")
        detail = f"{path.stat().st_size / 1e6:.0f} MB of CSV, {time.perf_counter() - began:.0f} s"
        show(
            "1,000,000 × 20, upload to heatmap: peak MB of all processes",
            memory.peak / 1e6,
            None,
            2000,
            detail,
        )
        for page in ("Weights", "Train", "Interactions", "Explain", "Share"):
            began = time.perf_counter()
            tab.go(page)
            assert not tab.faults(), tab.faults()
            show(
                f"then {page}, complete: seconds",
                time.perf_counter() - began,
                detail=f"{memory.peak / 1e6:,.0f} MB",
            )


if __name__ == "__main__":
    for name in sys.argv[1:] or ("race", "solvers", "million"):
        globals()[name]()
