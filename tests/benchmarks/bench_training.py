"""One fit beside LIBSVM's own Python interface."""

import numpy as np

from kwcore import RBF, Polynomial, train
from tests.benchmarks.timing import best_time, show
from tests.reference import from_arrays, libsvm_train


def overlapping(rows, features):
    random = np.random.default_rng(0)
    values = random.normal(size=(rows, features))
    return values, np.where(values[:, :5].sum(axis=1) + 2 * random.normal(size=rows) > 0, 1, -1)


def main():
    values, targets = overlapping(3000, 200)
    data = from_arrays(values, targets)
    for kernel, options in ((RBF(), "-t 2"), (Polynomial(), "-t 1 -d 2 -r 1")):
        ours = best_time(lambda kernel=kernel: train(data, kernel, scaling="none"), 5)
        theirs = best_time(lambda options=options: libsvm_train(targets, values, f"{options} -g 0.005"))
        show(f"3,000 × 200, {kernel.name}: times svm_train", theirs / ours, 4, detail=f"{ours:.2f} s")


if __name__ == "__main__":
    main()
