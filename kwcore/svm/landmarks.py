"""A kernel SVM for long tables: a linear one on the kernel values to a few landmark rows, fitted in parts.

With K(L, L) = V Λ Vᵀ, the map ψ(x) = K(x, L) V Λ^(−1/2) has ψ(x)·ψ(y) ≈ K(x, y), exactly so once the
landmarks span a polynomial kernel's terms. Weights u on ψ are the coefficients V Λ^(−1/2) u on L.
Williams and Seeger (2001), Using the Nyström method to speed up kernel machines.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import combinations, islice
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from kwcore.errors import InputError
from kwcore.progress import report
from kwcore.space.arrays import Floats, Ints, Matrix, batches, is_sparse, seeded_subset
from kwcore.space.kernels import Kernel
from kwcore.svm.dual import Dual, Solution
from kwcore.svm.objective import Objective
from kwcore.svm.primal import solve_primal

# Runs tasks, wherever it likes, and gives their results in order.
RunTasks: TypeAlias = Callable[[Iterable[Callable[[], Any]]], Iterator[Any]]

PART_ROWS = 25_000
MAX_LANDMARKS = 2000
# For a kernel whose terms never end, or are too many; fewer once the rows are very many.
_USUAL_LANDMARKS, _FEWER_LANDMARKS, _VERY_MANY_ROWS = 1000, 600, 100_000
# A class with fewer rows than this in each part goes whole into all of them.
_MIN_IN_PART = 500
_NULL_SPACE = 1e-11


def in_turn(tasks: Iterable[Callable[[], Any]]) -> Iterator[Any]:
    return (task() for task in tasks)


def solve_on_landmarks(
    rows: Matrix, targets: Floats, kernel: Kernel, objective: Objective, run: RunTasks, announce: bool
) -> Solution:
    """Like `libsvm_call.solve`. As in LIBSVM, a pair of classes rests on vectors of those two alone."""
    objective.check(targets)
    if not kernel.has_norm:
        raise InputError(
            "Landmarks need a linear or RBF kernel, or a polynomial one with coef0 of 0 or more."
        )
    if is_sparse(rows):
        raise InputError(
            "Landmarks do not take text or sparse rows: a few rows hold too few of the features. "
            "Use the solver 'liblinear', or LIBSVM."
        )
    classified = objective.task == "classification"
    codes = targets.astype(np.int64) if classified else np.zeros(len(targets), dtype=np.int64)
    members = [np.flatnonzero(codes == code) for code in range(codes.max() + 1)]
    support = _choose_landmarks(rows, members, codes, landmark_count(kernel, *rows.shape))
    pairs: list[tuple[int, ...]] = list(combinations(range(len(members)), 2)) or [(0,)]
    parts = [math.ceil(sum(len(members[code]) for code in pair) / PART_ROWS) for pair in pairs]
    owns = [np.flatnonzero(np.isin(codes[support], pair)) for pair in pairs]

    def tasks() -> Iterator[Callable[[], Floats]]:
        for pair, count, own in zip(pairs, parts, owns, strict=True):
            landmarks = rows[support[own]]
            whitening = _whitening(kernel, landmarks)
            for places, shares in _parts([members[code] for code in pair], count):
                costs = objective.costs(targets[places]) * shares
                ends = targets[places] - objective.epsilon, targets[places] + objective.epsilon
                if classified:
                    positive = codes[places] == pair[-1]
                    ends = np.where(positive, 1, -np.inf), np.where(positive, np.inf, -1)
                yield partial(
                    _fit_part, rows[places], landmarks, whitening, kernel, *ends, costs, objective.tolerance
                )

    coefficients, intercepts, fits = np.zeros((len(pairs), len(support))), np.zeros(len(pairs)), run(tasks())
    for decision, (count, own) in enumerate(zip(parts, owns, strict=True)):
        for done, fitted in enumerate(islice(fits, count), sum(parts[:decision]) + 1):
            coefficients[decision, own] += fitted[:-1] / count
            intercepts[decision] += fitted[-1] / count
            if announce or sum(parts) > 1:
                report(done, sum(parts), f"{done} of {sum(parts)} parts of the table")
    order = (
        (tuple(range(len(members))), tuple(np.bincount(codes[support]).tolist())) if classified else ((), ())
    )
    return Solution(support, Dual(sparse.csr_array(coefficients), intercepts, *order))


def landmark_count(kernel: Kernel, rows: int, width: int) -> int:
    if kernel.last_degree is not None:
        enough = math.comb(width + kernel.last_degree, width) * 5 // 4 + 20
        if enough <= MAX_LANDMARKS:
            return enough
    return _USUAL_LANDMARKS if rows <= _VERY_MANY_ROWS else _FEWER_LANDMARKS


def _choose_landmarks(rows: Matrix, members: list[Ints], codes: Ints, count: int) -> Ints:
    """Random rows, grouped by class, such that any two classes have about `count` together."""
    each = count - min(count // 2, *map(len, members)) if len(members) > 1 else count
    each = min(each, 4 * MAX_LANDMARKS // len(members))
    chosen = np.concatenate([own[seeded_subset(len(own), each)] for own in members])
    # A rare level that no landmark has could get no weight.
    unseen = np.flatnonzero(np.ptp(rows[chosen], axis=0) == 0)
    chosen = np.union1d(
        chosen, [int(np.abs(rows[:, at] - rows[chosen[0], at]).argmax()) for at in unseen] or chosen
    )
    return np.asarray(chosen[np.argsort(codes[chosen], kind="stable")])


def _whitening(kernel: Kernel, landmarks: Matrix) -> Floats:
    values, vectors = np.linalg.eigh(kernel.matrix(landmarks, landmarks))
    kept = values > _NULL_SPACE * values[-1]
    return np.asarray(vectors[:, kept] / np.sqrt(values[kept]))


def _parts(classes: list[Ints], count: int) -> Iterator[tuple[Ints, Floats]]:
    """Each part's rows, and how many rows of the table each stands for."""
    shuffled = [np.random.default_rng(0).permutation(own) for own in classes]
    for part in range(count):
        taken = [own if len(own) < _MIN_IN_PART * count else own[part::count] for own in shuffled]
        shares = [len(own) / len(some) for own, some in zip(classes, taken, strict=True)]
        yield np.concatenate(taken), np.repeat(shares, list(map(len, taken)))


def _fit_part(
    rows: Matrix, landmarks: Matrix, whitening: Floats, kernel: Kernel,
    low: Floats, high: Floats, costs: Floats, tolerance: float,
) -> Floats:  # fmt: skip
    """The coefficient of each landmark, then the intercept."""
    mapped = np.ones((rows.shape[0], whitening.shape[1] + 1))
    for part in batches(len(mapped), len(whitening), 500_000):
        mapped[part, :-1] = kernel.matrix(rows[part], landmarks) @ whitening
    weights = solve_primal(mapped, low, high, costs, tolerance)
    return np.append(whitening @ weights[:-1], weights[-1])
