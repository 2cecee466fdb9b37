"""From examples to an additive model: learn the kernel, solve the SVM on it, and tabulate the result."""

import numpy as np

from kwcore.data.columns.scaler import Scaler
from kwcore.data.columns.schema import Schema
from kwcore.data.examples import Examples, Task
from kwcore.errors import InputError, listed
from kwcore.model.additive.decision import AdditiveDecisions
from kwcore.model.additive.learning import STAGES, Learned, learn
from kwcore.model.additive.problem import Problem, column_values
from kwcore.model.additive.solving import posterior_root, solve_on_features, solve_with_libsvm
from kwcore.model.additive.terms import Layout, Terms, slopes_and_spreads
from kwcore.model.model import Model
from kwcore.model.settings import Settings
from kwcore.model.solver_choice import SAME_PROBLEM_ROWS
from kwcore.space.arrays import Floats, Ints, squared_norms
from kwcore.space.kernels import Additive
from kwcore.svm.calibration import Calibration
from kwcore.svm.landmarks import RunTasks
from kwcore.svm.nodes import MAX_GRAM_ROWS

# LIBSVM's time goes with rows × Σ K(x, x) / noise, and this is a few seconds. A target without noise, or a
# small difference of large columns, would take minutes.
_MOST_LIBSVM_WORK = 5e8


def additive_refusal(schema: Schema, task: Task) -> str:
    """Why the additive kernel does not apply, with the remedy; "" if it does."""
    if task == "one-class":
        return "The additive kernel learns from a target, and a one-class model has none. Use the RBF kernel."
    if split := [column.name for column in schema.split_columns]:
        return (
            f"The additive kernel takes numbers and categories, and {listed(split)} is text. "
            "Use the polynomial kernel, or leave the text out."
        )
    if schema.sparse:
        return "The additive kernel does not take sparse data. Use the polynomial or the linear kernel."
    return ""


def learn_from(examples: Examples, degree: int = 2, stages: int = STAGES) -> Learned:
    """The kernel of these rows, and the fit that its strengths came from."""
    if refusal := additive_refusal(examples.schema, "one-class" if examples.target is None else "regression"):
        raise InputError(refusal)
    level_counts = [len(kind.levels) for kind in examples.schema.kinds]
    return learn(
        column_values(examples),
        level_counts,
        examples.targets,
        len(examples.classes),
        degree,
        examples.units,
        stages,
    )


def fit_additive(
    examples: Examples,
    kernel: Additive,
    settings: Settings,
    learned: Learned,
    kept: Ints | slice,
    announce: bool,
    run: RunTasks,
) -> Model:
    """`learned` is from these examples, in which every class occurs. `kept` are the reference rows."""
    problem = Problem.of(examples, learned, settings.objective(examples.targets, examples.classes, kernel))
    feature_map, values, objective = learned.feature_map, problem.values, problem.objective
    features = feature_map.features(values[kept], with_constant=True)
    support, fits = np.arange(0), []
    if _uses_libsvm(problem, features, settings):
        solution = solve_with_libsvm(
            features[:, :-1], problem.targets, problem.costs, kernel, objective, announce
        )
        support = solution.support
        weights = solution.dual.coefficients @ features[support]
        weights[:, -1] = solution.dual.intercepts
        for own, part in zip(weights, problem.parts(), strict=True):
            rows = features[part.rows]
            fits.append(problem.summary(own, posterior_root(rows, rows @ own, part), part))
    else:
        for part in problem.parts():
            solved = solve_on_features(feature_map, values, part, objective.tolerance, run)
            fits.append(problem.summary(*solved, part))
    layout = Layout.of(feature_map, values)
    intercepts, cells, errors, weights, curves = map(np.array, zip(*fits, strict=True))
    terms = Terms(
        intercepts, cells, errors, weights, *slopes_and_spreads(layout, values[kept], features, weights)
    )
    classes = examples.targets[support].astype(np.int64) if examples.classes else np.arange(0)
    support = support[np.argsort(classes, kind="stable")] if examples.classes else support
    counts = tuple(np.bincount(classes, minlength=len(examples.classes)).tolist())
    return Model(
        svm_type=settings.svm_type,
        kernel=kernel,
        schema=examples.schema,
        scaler=Scaler((), examples.raw.shape[1]),
        decisions=AdditiveDecisions(
            examples.raw[support], examples.schema, layout, terms, kernel.degree, learned.link, counts
        ),
        classes=examples.classes,
        target=examples.target,
        settings=settings,
        support=examples.positions[support],
        reference=examples.raw[kept],
        calibration=Calibration(*curves.T) if examples.classes else None,
    )


def _uses_libsvm(problem: Problem, features: Floats, settings: Settings) -> bool:
    rows = len(problem.values)
    if problem.objective.loss == "squared":
        if rows > SAME_PROBLEM_ROWS or settings.chosen_solver.works_in_parts:
            return False
        return bool(2 * rows * problem.costs @ squared_norms(features[:, :-1]) <= _MOST_LIBSVM_WORK)
    if rows > MAX_GRAM_ROWS:
        raise InputError(
            f"With the hinge loss or with nu, the additive kernel takes at most {MAX_GRAM_ROWS:,} rows, and "
            f"there are {rows:,}. Use C-SVC or epsilon-SVR with the squared loss, or a sample."
        )
    return True
