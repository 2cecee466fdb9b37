"""Do pairs of columns predict better than the columns one by one?

Two nested models meet on the same folds. With k_j a centred RBF kernel on the normal scores of
column j, the additive one has the kernel A = Σ k_j, and the other A + Σ_{j<l} k_j k_l / n.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import special

from kwcore.analysis.effects.columns import choose_columns
from kwcore.analysis.trust.resampling import (
    CURVE_KERNEL,
    assign_folds,
    chosen_pair,
    curve_map,
    normal_scores,
    of_pair,
    shortage,
    strata_of,
    units_of,
)
from kwcore.analysis.validation.folds import Folding, kept_together
from kwcore.data.dataset import Dataset
from kwcore.data.examples import Examples, examples_of
from kwcore.data.scaler import fit_scaler
from kwcore.errors import require_whole
from kwcore.model.model import ClassPair
from kwcore.model.settings import Settings
from kwcore.progress import report
from kwcore.space.arrays import Floats, Ints, batches
from kwcore.space.kernels import Linear
from kwcore.svm.nodes import Nodes, matrix_nodes
from kwcore.svm.objective import Objective
from kwcore.svm.solver import solve

FOLDS = 10
LEVEL = 0.05
MAX_ROWS = 2000
MIN_ROWS = 30
MAX_COLUMNS = 500
# On few rows one shuffle into folds can decide the verdict, so several are pooled.
_MAX_SHUFFLES = 5
_SHUFFLED_ROWS = 1500
# The series of the column kernel is within 1e-8 here, for the scores of up to MAX_ROWS rows.
_SERIES_DEGREE = 25
# Two levels are as far apart, squared, as two normal scores are on average.
_LEVEL_DISTANCE = 2.0
_FEW_COLUMNS = 10
# A wider regression converges slowly, and gets half as many rows.
_SLOW_REGRESSION_COLUMNS = 20
_SHUFFLED = Folding()
_STAGE = "Testing whether pairs help"


@dataclass(frozen=True)
class Verdict:
    helps: bool | None
    """False means that no gain is shown; None that the test cannot be run."""
    reason: str = ""
    """Why the test cannot be run."""
    metric: str | None = None
    """"accuracy" or "R²": what the two cross-validated scores are."""
    additive: float | None = None
    with_pairs: float | None = None
    loss_drop: float | None = None
    """The share of the additive model's squared hinge or absolute loss that pairs remove; it is tested."""
    p_value: float | None = None
    rows: int = 0
    folds: int = 0
    sampled: bool = False
    """Whether `rows` are only some of those at hand."""


def verdict(
    data: Dataset, settings: Settings, classes: ClassPair = None, seed: int = 0, folding: Folding = _SHUFFLED
) -> Verdict:
    """Of `settings`, only the task and the rule for gaps matter: the verdict is about the data.

    Of `folding`, only which rows must stay together.
    """
    seed = require_whole("seed", seed, 0, 2**32)
    if settings.task == "one-class":
        return Verdict(None, "A one-class model has no score, so there is nothing for pairs to improve.")
    examples = examples_of(data, settings.task, settings.gaps)
    pair = chosen_pair(examples, classes)
    slow = not examples.classes and len(examples.schema.inputs) > _SLOW_REGRESSION_COLUMNS
    at_hand = of_pair(examples, pair and (min(pair), max(pair)))
    examples = at_hand.sample(MAX_ROWS // (1 + slow), seed)
    if reason := _obstacle(examples):
        return Verdict(None, reason, rows=len(examples))
    raw = fit_scaler(examples.raw, examples.schema, "none").filled(examples.raw)
    maps = _column_maps(examples, raw)
    if len(maps) < 2:
        return Verdict(
            None, "Fewer than two columns vary in these rows, so there is no pair.", rows=len(examples)
        )

    units, strata = units_of(raw, strata_of(examples), kept_together(data, examples, folding))
    random, shuffles = np.random.default_rng(seed), min(max(_SHUFFLED_ROWS // len(raw), 1), _MAX_SHUFFLES)
    folds = np.array([assign_folds(strata, FOLDS, random)[units] for _ in range(shuffles)])
    targets = examples.targets
    if not examples.classes:
        targets = targets / np.abs(targets).max()
        targets = (targets - targets.mean()) / targets.std()
    objective = Settings("c-svc" if examples.classes else "epsilon-svr").objective(targets, ())
    models = 1 + len(_dampings(len(maps)))
    held_out = [
        _held_out(kernel, targets, folds, objective, (place, models))
        for place, kernel in enumerate(_kernels(maps))
    ]
    if examples.classes:
        losses = [np.maximum(0, 1 - (2 * targets - 1) * values) ** 2 for values in held_out]
        scores = [float(np.mean((values > 0) == targets)) for values in held_out]
    else:
        losses = [np.abs(targets - values) for values in held_out]
        scores = [float(1 - np.mean((targets - values) ** 2)) for values in held_out]
    rival = 1 + int(np.argmin([loss.mean() for loss in losses[1:]]))
    saved = losses[rival] - losses[0]
    gains = np.array(
        [np.bincount(fold, own) / np.bincount(fold) for fold, own in zip(folds, saved, strict=True)]
    )
    # A gain within the solver's tolerance is no gain, however alike the folds are.
    p_value = corrected_p_value(gains - objective.tolerance)
    drop = float(saved.mean() / max(losses[rival].mean(), objective.tolerance))
    metric = "accuracy" if examples.classes else "R²"
    helps, rows = p_value < LEVEL, len(examples)
    sampled = rows < len(at_hand)
    return Verdict(helps, "", metric, scores[rival], scores[0], drop, p_value, rows, FOLDS, sampled)


def corrected_p_value(gains: Floats) -> float:
    """A one-sided t-test on a gain a fold, widened because the folds' training rows overlap.

    Each row of `gains` is one shuffle. More of them steady the test, but add no evidence.
    """
    folds = gains.shape[1]
    error = np.sqrt(gains.var(axis=1, ddof=1).mean() * (1 / folds + 1 / (folds - 1)))
    return float(special.stdtr(folds - 1, -gains.mean() / error)) if error else float(gains.mean() <= 0)


def _obstacle(examples: Examples) -> str | None:
    width = len(examples.schema.inputs)
    if width > MAX_COLUMNS:
        return f"There are {width:,} columns, and this test takes at most {MAX_COLUMNS}; select fewer."
    if width < 2:
        return "There is one column only, so there is no pair."
    if examples.targets.min() == examples.targets.max():
        return "The target is the same in every row, so there is nothing to predict."
    return shortage(examples, MIN_ROWS, FOLDS)


def _column_maps(examples: Examples, raw: Floats) -> list[Floats]:
    """For each column that varies, a centred map F with k_j = F Fᵀ."""
    columns, maps = choose_columns(examples.schema, None), []
    for place, name in enumerate(columns.names):
        values = raw[:, columns.own(place)]
        if (values == values[0]).all():
            continue
        if name in examples.schema.levels:
            levels = np.hstack([values, 1 - values]) if values.shape[1] == 1 else values
            mapped = levels * np.sqrt(1 - np.exp(-CURVE_KERNEL.gamma_value * _LEVEL_DISTANCE))
        else:
            mapped = curve_map(normal_scores(values[:, 0]), _SERIES_DEGREE)
        maps.append(mapped - mapped.mean(axis=0))
    return maps


def _kernels(maps: list[Floats]) -> Iterator[Floats]:
    """The kernel matrix with pairs, then each additive one. The additive ones share their memory."""
    count = len(maps[0])
    additive, squares = np.zeros((2, count, count))
    for part in batches(count, count, 100_000):
        report(0, 1, _STAGE)
        for mapped in maps:
            own = mapped[part] @ mapped[: part.stop].T
            additive[part, : part.stop] += own
            own *= own
            squares[part, : part.stop] += own
    additive, squares = (np.tril(lower) + np.tril(lower, -1).T for lower in (additive, squares))
    # Given more say, the false pairs overfit enough to hide the gain from a true one.
    with_pairs = additive + (additive * additive - squares) / (2 * len(maps))
    yield with_pairs
    own = additive.diagonal().copy()
    for share in _dampings(len(maps)):
        np.fill_diagonal(additive, own + share * (with_pairs.diagonal() - own))
        yield additive


def _dampings(columns: int) -> tuple[float, ...]:
    """For each additive rival, the share of the pairs' diagonal that it gets.

    Many pairs add a large diagonal, which damps overfitting whether or not any pair is real. So
    they must beat a rival that is damped as much, and one that is damped just enough to converge.
    """
    return (0.0,) if columns <= _FEW_COLUMNS else (0.2, 1.0)


def _held_out(
    kernel: Floats, targets: Floats, folds: Ints, objective: Objective, place: tuple[int, int]
) -> Floats:
    """For each shuffle, each row's decision value from the model that did not see it.

    `place` is this kernel's number and the count of kernels, for the progress.
    """
    nodes, values, fits = matrix_nodes(kernel), np.zeros(folds.shape), FOLDS * len(folds)
    for fit in range(fits):
        report(place[0] * fits + fit, place[1] * fits, _STAGE)
        shuffle, held = divmod(fit, FOLDS)
        seen, unseen = np.flatnonzero(folds[shuffle] != held), np.flatnonzero(folds[shuffle] == held)
        solution = solve(
            Nodes(nodes.buffer, nodes.starts[seen], precomputed=True), targets[seen], Linear(), objective
        )
        values[shuffle, unseen] = solution.dual.decide(kernel[unseen], seen[solution.support])[:, 0]
    return values
