"""A linear or degree-2 SVM on sparse rows, solved by LIBLINEAR on φ itself.

A sentence of 20 words has only 230 terms, so the time grows with the rows and not with their square.
With the squared loss, a row's dual coefficient is twice its cost times its miss. The result is therefore
an ordinary kernel model with support vectors. As LIBLINEAR has it, the intercept is a weight like the others.
"""

import math
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import sparse

from kwcore.errors import InputError
from kwcore.progress import report
from kwcore.space.arrays import Floats, Matrix, Sparse
from kwcore.space.kernels import Kernel
from kwcore.svm.dual import Dual, Solution
from kwcore.svm.objective import Objective

# With LIBLINEAR's own copy, about 1 GB.
MAX_ENTRIES = 20_000_000
# Every row's error in its coefficient adds up in the kernel's sum, so the misses must be much more exact.
_TIGHTER = 1e-3
_MAX_PASSES = 100_000


def has_sparse_terms(kernel: Kernel) -> bool:
    return not kernel.is_learned and kernel.has_norm and kernel.last_degree in (1, 2)


def entry_count(rows: Matrix, dense_width: int, kernel: Kernel) -> int:
    """How many values of φ are not zero in these rows, once their first features are centred."""
    sizes = dense_width + np.diff(sparse.csr_array(rows[:, dense_width:]).indptr).astype(np.int64)
    return int((sizes if kernel.last_degree == 1 else sizes * (sizes + 3) // 2).sum())


def solve_on_terms(rows: Matrix, targets: Floats, kernel: Kernel, objective: Objective) -> Solution:
    """Like `libsvm_call.solve`, with the squared loss."""
    objective.check(targets)
    if not has_sparse_terms(kernel):
        raise InputError(
            "LIBLINEAR needs a linear kernel, or a polynomial one of degree 1 or 2 with coef0 of 0 or more. "
            "Choose one of those, or LIBSVM as the solver."
        )
    if (entries := entry_count(rows, 0, kernel)) > MAX_ENTRIES:
        raise InputError(
            f"These rows hold {entries:,} terms, and LIBLINEAR takes {MAX_ENTRIES:,}. "
            "Use the linear kernel, a sample, or LIBSVM as the solver."
        )
    features, costs = _features(sparse.csr_array(rows), kernel), objective.costs(targets)
    codes = targets.astype(np.int64) if objective.task == "classification" else np.arange(0)
    pairs = list(combinations(range(codes.max(initial=0) + 1), 2))
    coefficients = np.zeros((len(pairs) or 1, len(targets)))
    for place, pair in enumerate(pairs):
        report(place, len(pairs), "Fitting") if len(pairs) > 1 else None
        own = np.flatnonzero(np.isin(codes, pair))
        signs = np.where(codes[own] == pair[1], 1.0, -1.0)
        coefficients[place, own] = 2 * costs[own] * _class_misses(features[own], signs, costs[own], objective)
    if not pairs:
        coefficients[0] = 2 * costs * _number_misses(features, targets, objective)
    support = np.flatnonzero(coefficients.any(axis=0))
    order: tuple[tuple[int, ...], ...] = ((), ())
    if pairs:
        support, count = support[np.argsort(codes[support], kind="stable")], codes.max() + 1
        order = tuple(range(count)), tuple(np.bincount(codes[support], minlength=count).tolist())
    # LIBLINEAR's constant feature is 1, and the kernel brings a constant of its own.
    intercepts = (1 - kernel.offset ** (kernel.last_degree or 1)) * coefficients.sum(axis=1)
    return Solution(support, Dual(sparse.csr_array(coefficients[:, support]), intercepts, *order))


def _features(rows: Sparse, kernel: Kernel) -> Sparse:
    """φ without its constant, and without the terms that no row holds."""
    from sklearn.preprocessing import PolynomialFeatures

    gamma, blocks = kernel.gamma_value, [rows * math.sqrt(kernel.gamma_value)]
    if kernel.last_degree == 2:
        blocks = [blocks[0] * math.sqrt(2 * kernel.offset), rows.power(2) * gamma]
    if kernel.last_degree == 2 and rows.shape[1] > 1:
        products = PolynomialFeatures((2, 2), interaction_only=True, include_bias=False).fit_transform(rows)
        places, held = pd.factorize(products.indices)
        parts = products.data * (math.sqrt(2) * gamma), places, products.indptr
        blocks.append(sparse.csr_array(parts, (rows.shape[0], len(held))))
    whole = sparse.hstack(blocks, format="csr")
    return sparse.csr_array(
        (whole.data, whole.indices.astype(np.int32), whole.indptr.astype(np.int32)), whole.shape
    )


def _class_misses(features: Sparse, signs: Floats, costs: Floats, objective: Objective) -> Floats:
    from sklearn.svm import LinearSVC

    svm = LinearSVC(dual=True, tol=objective.tolerance * _TIGHTER, max_iter=_MAX_PASSES, random_state=0)
    values = svm.fit(features, signs, costs).decision_function(features)
    return np.asarray(signs * np.maximum(1 - signs * values, 0))


def _number_misses(features: Sparse, targets: Floats, objective: Objective) -> Floats:
    from sklearn.svm import LinearSVR

    svm = LinearSVR(
        epsilon=objective.epsilon, C=objective.cost, loss="squared_epsilon_insensitive", dual=True,
        tol=objective.tolerance * _TIGHTER**2, max_iter=_MAX_PASSES, random_state=0,
    )  # fmt: skip
    errors = targets - svm.fit(features, targets).predict(features)
    return np.asarray(errors - errors.clip(-objective.epsilon, objective.epsilon))
