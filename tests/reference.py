"""Slow, plain versions of the mathematics, and small data sets, for tests to compare against."""

import ctypes
import io
import math
from collections import Counter
from itertools import combinations_with_replacement

import numpy as np
import pandas as pd
from libsvm import svm, svmutil

import kwcore


def moments_by_loop(vectors, row_weights, degree):
    return {
        term: sum(
            amount * math.prod(row[j] for j in term) for amount, row in zip(row_weights, vectors, strict=True)
        )
        for term in combinations_with_replacement(range(vectors.shape[1]), degree)
    }


def multiplicity(term):
    return math.factorial(len(term)) / math.prod(math.factorial(power) for power in Counter(term).values())


def libsvm_decisions(model, rows):
    """LIBSVM's own decision values. svm_predict would crash on nu-SVC with three classes."""
    classes = model.get_nr_class()
    values = (ctypes.c_double * (classes * (classes - 1) // 2))()
    decisions, labels = [], []
    for row in rows:
        labels.append(svm.libsvm.svm_predict_values(model, svm.gen_svm_nodearray(row)[0], values))
        decisions.append(list(values))
    return np.array(decisions), np.array(labels)


def libsvm_train(targets, rows, options):
    return svmutil.svm_train(np.asarray(targets, dtype=float), rows, options + " -q")


def from_text(text, name="data.csv", **options):
    file = io.BytesIO(text.encode())
    file.name = name
    return kwcore.read_data(file, **options)


def from_arrays(rows, targets):
    table = pd.DataFrame(rows, columns=[f"x{j + 1}" for j in range(rows.shape[1])])
    return kwcore.read_data(table.assign(y=targets), target="y")


def random_problem(seed, task="classification", rows=60, features=4, classes=2):
    random = np.random.default_rng(seed)
    values = random.normal(size=(rows, features))
    score = values[:, 0] * values[:, 1] + values[:, -1] + random.normal(scale=0.3, size=rows)
    if task == "regression":
        return values, score
    return values, np.argsort(np.argsort(score)) * classes // rows


def mixed_table(seed=0, rows=120):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "size": random.normal(50, 10, rows),
            "age": random.normal(5, 2, rows),
            "colour": random.choice(["blue", "green", "red"], rows),
            "open": random.choice(["no", "yes"], rows),
        }
    )
    score = (
        (table["size"] - 50) * (table.age - 5) / 20 + (table.colour == "red") + random.normal(0, 0.3, rows)
    )
    return table.assign(y=np.where(score > 0.3, "yes", "no"))


def wide_sparse_text(seed=0, rows=150, width=3000, filled=25):
    random = np.random.default_rng(seed)
    lines = []
    for row in range(rows):
        indices = np.sort(random.choice(np.arange(3, width), filled, replace=False))
        first, second = random.choice([-1, 1], 2) * random.uniform(0.7, 1, 2)
        pairs = " ".join(f"{j}:{random.uniform(0.1, 1):.3f}" for j in indices)
        lines.append(f"{int(first * second > 0) if row > 1 else row} 1:{first:.3f} 2:{second:.3f} {pairs}\n")
    return "".join(lines)
