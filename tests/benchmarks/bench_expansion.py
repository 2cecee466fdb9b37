"""expand(model).top(50) beside scikit-learn, a Python loop and the machine's matrix product."""

import math
import subprocess
import sys
import tempfile
import time
from itertools import combinations_with_replacement
from pathlib import Path

import numpy as np
import psutil
from sklearn.preprocessing import PolynomialFeatures

from kwcore import expand
from kwcore.export.libsvm_files import libsvm_files
from tests.benchmarks.models import dense_model, sparse_model
from tests.benchmarks.timing import best_time, show


def top_time(model, repeats=15):
    return best_time(lambda: expand(model).top(50), repeats)


def time_and_rate(model):
    """Seconds for the expansion, and the rate of a large product; in turns, to meet the same load."""
    square = np.random.default_rng(0).normal(size=(2000, 2000))
    times = [(top_time(model, 3), best_time(lambda: square @ square, 1)) for _ in range(5)]
    seconds, product_seconds = np.min(times, axis=0)
    return seconds, 2 * 2000**3 / product_seconds


def polynomial_features_time(model, rows):
    """Timed on some vectors and scaled, since all of their terms would not fit in memory."""
    decision, features = model.decision(), PolynomialFeatures(model.kernel.degree)
    seconds = best_time(
        lambda: decision.coefficients[:rows] @ features.fit_transform(decision.vectors[:rows]), 2
    )
    return seconds * len(decision.vectors) / rows


def loop_time(model, rows=2):
    decision = model.decision()

    def loop():
        moments = {}
        for amount, row in zip(
            decision.coefficients[:rows].tolist(), decision.vectors[:rows].tolist(), strict=True
        ):
            for degree in range(model.kernel.degree + 1):
                for term in combinations_with_replacement(range(len(row)), degree):
                    moments[term] = moments.get(term, 0) + amount * math.prod(row[j] for j in term)

    return best_time(loop, 2) * len(decision.vectors) / rows


def whole_command(model):
    """Peak megabytes and seconds of `kernel-weights weights` on the model's file."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "svm.model")
        path.write_bytes(libsvm_files(model)["svm.model"])
        began, peak = time.perf_counter(), 0
        process = psutil.Popen(
            [sys.executable, "-m", "kwcore.cli", "weights", path, "--top", "50"], stdout=subprocess.DEVNULL
        )
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.005)
        assert process.returncode == 0
        return peak / 1e6, time.perf_counter() - began


def main():
    for width, degree, rows in ((1000, 2, 500), (300, 3, 100)):
        model, name = dense_model(2000, width, degree), f"2,000 × {width:,}, degree {degree}"
        seconds, rate = time_and_rate(model)
        share = 2 * 2000 * expand(model).term_count / seconds / rate
        show(f"{name}: share of the matrix-product rate", share, 0.75, detail=f"{rate / 1e9:.0f} GFLOPS")
        show(
            f"{name}: times PolynomialFeatures",
            polynomial_features_time(model, rows) / seconds,
            25,
            detail=f"{seconds:.3f} s",
        )
    model = dense_model(2000, 100, 3)
    show("2,000 × 100, degree 3: times a Python loop", loop_time(model) / top_time(model), 10_000)
    wide = sparse_model(5000, 100_000, 50, 2)
    for name, model in (
        ("500 × 1,000, degree 3", dense_model(500, 1000, 3)),
        ("5,000 sparse × 100,000, degree 2", wide),
    ):
        megabytes, seconds = whole_command(model)
        detail = f"command {seconds:.1f} s, expansion {top_time(model, 2):.2f} s"
        show(f"{name}: peak MB of the command", megabytes, at_most=1000, detail=detail)
    small = top_time(sparse_model(500, 100_000, 50, 2))
    show("sparse, ten times the vectors: times the time", top_time(wide, 3) / small)
    show(
        "sparse, ten times the features: times the time",
        top_time(sparse_model(5000, 1_000_000, 50, 2), 3) / top_time(wide, 3),
    )


if __name__ == "__main__":
    main()
