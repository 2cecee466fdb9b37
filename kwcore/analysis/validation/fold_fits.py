"""Fits on one fold that share its scaling, and where it pays, its kernel matrix."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from kwcore.analysis.validation.folds import Split, training_part
from kwcore.analysis.validation.metrics import class_metrics, regression_metrics
from kwcore.data.examples import Examples
from kwcore.errors import InputError
from kwcore.model.settings import Settings
from kwcore.model.training import Problem, prepare
from kwcore.space.arrays import Floats, Ints, Matrix
from kwcore.space.kernels import Kernel
from kwcore.svm.nodes import best_nodes, pairwise_nodes
from kwcore.svm.solver import Solution, check_size

# With the kernel matrix and its source, about 700 MB.
MAX_SHARED_ROWS = 5000


@dataclass(frozen=True, eq=False)
class Fold:
    """Gaps and scaling are fitted on the training rows alone, and then applied to the test rows."""

    problem: Problem
    classes: Ints
    """The classes that the training rows hold, as positions among all classes."""
    test_rows: Matrix
    test_targets: Floats
    pairwise: tuple[Floats, Floats] | None
    """Training and test rows against training rows, which serves every gamma, degree and coef0."""


@dataclass(frozen=True, eq=False)
class FoldFit:
    solution: Solution
    predicted: Floats
    metrics: dict[str, float]


def make_fold(examples: Examples, split: Split, kernel: Kernel, settings: Settings, share: bool) -> Fold:
    train, test = split
    part, classes = training_part(examples, train)
    problem = prepare(part, settings)
    test_rows, pairwise = problem.scaler.apply(examples.raw[test]), None
    if share and len(train) <= MAX_SHARED_ROWS:
        with np.errstate(over="ignore", invalid="ignore"):
            pairwise = (
                kernel.pairwise(problem.scaled, problem.scaled),
                kernel.pairwise(test_rows, problem.scaled),
            )
    return Fold(problem, classes, test_rows, examples.targets[test], pairwise)


def fit_each(fold: Fold, kernel: Kernel, variants: Sequence[Settings]) -> Iterator[FoldFit | InputError]:
    """A fit for each of `variants`, or the reason why there is none."""
    scaled = fold.problem.scaled
    try:
        check_size(kernel, scaled)
    except InputError as error:
        yield from [error] * len(variants)
        return
    if fold.pairwise is None:
        nodes, test_values = best_nodes(kernel, scaled), None
    else:
        nodes = pairwise_nodes(kernel, fold.pairwise[0])
        test_values = kernel.from_pairwise(fold.pairwise[1])
    unbound: dict[Settings, tuple[float, FoldFit]] = {}
    for settings in variants:
        # If C held no coefficient back, a higher C has the very same solution.
        alike = replace(settings, cost=1)
        if alike in unbound and unbound[alike][0] <= settings.cost:
            yield unbound[alike][1]
            continue
        try:
            solution = fold.problem.solve(nodes, kernel, _for_classes_of(fold, settings))
        except InputError as error:
            yield error
            continue
        if test_values is None:
            decisions = fold.problem.model(solution, kernel, settings).all_decisions(fold.test_rows)
        else:
            decisions = solution.dual.decide(test_values, solution.support)
        fit = _scored(fold, solution, decisions)
        if _is_below_cost(solution, settings, fold.problem.target_scale):
            unbound[alike] = settings.cost, fit
        yield fit


def _is_below_cost(solution: Solution, settings: Settings, target_scale: float) -> bool:
    if settings.svm_type not in ("c-svc", "epsilon-svr") or settings.class_weights:
        return False
    return bool(np.abs(solution.dual.coefficients.data).max(initial=0) < 0.999 * settings.cost * target_scale)


def _for_classes_of(fold: Fold, settings: Settings) -> Settings:
    if not isinstance(settings.class_weights, tuple):
        return settings
    present = set(map(str, fold.problem.examples.classes))
    weights = tuple(item for item in settings.class_weights if item[0] in present)
    lacks_a_class = len(fold.classes) <= max(fold.classes.max(), fold.test_targets.max(initial=0))
    return replace(settings, class_weights=weights) if lacks_a_class else settings


def _scored(fold: Fold, solution: Solution, decisions: Floats) -> FoldFit:
    if not len(fold.test_targets):
        return FoldFit(solution, np.zeros(0), {})
    if not len(fold.classes):
        return FoldFit(solution, decisions[:, 0], regression_metrics(fold.test_targets, decisions[:, 0]))
    predicted = fold.classes[solution.dual.vote(decisions)].astype(np.float64)
    pairs = [(int(fold.classes[a]), int(fold.classes[b])) for a, b in solution.dual.pairs]
    return FoldFit(solution, predicted, class_metrics(fold.test_targets, predicted, decisions, pairs))
