"""From examples to an additive model: learn the kernel, solve the SVM on it, and tabulate the result."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from kwcore.data.cells.labels import GAP_LEVEL
from kwcore.data.columns.scaler import Scaler
from kwcore.data.columns.schema import Schema
from kwcore.data.examples import Examples, Task
from kwcore.data.related_rows import Units
from kwcore.errors import InputError, listed
from kwcore.model.additive.chances import chance_curve
from kwcore.model.additive.decision import AdditiveDecisions
from kwcore.model.additive.evidence import row_counts
from kwcore.model.additive.learning import STAGES, Learned, learn
from kwcore.model.additive.solving import Intervals, posterior_root, solve_on_features, solve_with_libsvm
from kwcore.model.additive.terms import Layout, Terms, slopes_and_spreads
from kwcore.model.model import Model
from kwcore.model.settings import Settings
from kwcore.model.solver_choice import SAME_PROBLEM_ROWS
from kwcore.space.additive.bases import tamed
from kwcore.space.additive.tables import Tables
from kwcore.space.arrays import Floats, Ints, squared_norms
from kwcore.space.kernels import Additive
from kwcore.svm.calibration import Calibration
from kwcore.svm.landmarks import RunTasks
from kwcore.svm.nodes import MAX_GRAM_ROWS
from kwcore.svm.objective import Objective

# What a class's label scatters by, in the log odds that the strengths are learned in: 1 / (p (1 − p)).
CLASS_NOISE = 6.0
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


def column_values(examples: Examples) -> Floats:
    """rows × columns, as `learn` takes them."""
    values = examples.schema.codes(examples.raw)
    for column in _with_gap_level(examples.schema):
        values[np.isnan(values[:, column]), column] = 0
    return values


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
    problem = _Problem.of(examples, learned, settings.objective(examples.targets, examples.classes, kernel))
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


def _uses_libsvm(problem: "_Problem", features: Floats, settings: Settings) -> bool:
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


def _with_gap_level(schema: Schema) -> list[int]:
    return [column for column, kind in enumerate(schema.kinds) if kind.levels[:1] == (GAP_LEVEL,)]


class _Fit(NamedTuple):
    """A decision in the target's units, as a line of `Terms`."""

    intercept: float
    cells: Floats
    errors: Floats
    weights: Floats
    chance_curve: tuple[float, float]


@dataclass(frozen=True, eq=False)
class _Problem:
    """What the solvers are given. A regression's targets are in the working units of its likelihood."""

    examples: Examples
    learned: Learned
    values: Floats
    targets: Floats
    counts: Floats
    """How much each row counts, given those that it belongs with."""
    costs: Floats
    objective: Objective

    @classmethod
    def of(cls, examples: Examples, learned: Learned, objective: Objective) -> "_Problem":
        objective.check(examples.targets)
        values, targets = column_values(examples), examples.targets
        counts = np.ones(len(targets)) * row_counts(examples.units or Units(), learned.correlation)
        precisions = np.full(len(targets), 1 / CLASS_NOISE)
        costs = objective.costs(targets)
        if not examples.classes:
            likelihood, noise = learned.likelihood, np.sqrt(learned.noise)
            fitted = (
                learned.tables[0].evaluate(values) - learned.shifts[0] - likelihood.center
            ) / likelihood.scale
            targets, weights = likelihood.working(tamed(targets), fitted)
            precisions = weights / learned.noise
            objective = replace(objective, epsilon=objective.epsilon * noise, cost=objective.cost / noise)
        return cls(examples, learned, values, targets, counts, costs * counts * precisions / 2, objective)

    def parts(self) -> Iterator[Intervals]:
        """The problem of each decision."""
        targets, epsilon = self.targets, self.objective.epsilon
        if not self.examples.classes:
            yield Intervals(np.arange(len(targets)), targets - epsilon, targets + epsilon, self.costs)
        for first, second in combinations(range(len(self.examples.classes)), 2):
            rows = np.flatnonzero((targets == first) | (targets == second))
            is_second = targets[rows] == second
            ends = np.where(is_second, 1, -np.inf), np.where(is_second, np.inf, -1)
            yield Intervals(rows, *ends, self.costs[rows])

    def summary(self, solved: Floats, root: Floats, part: Intervals) -> _Fit:
        """From w and b as solved, and their `posterior_root`."""
        feature_map, weights, intercept = self.learned.feature_map, solved[:-1], float(solved[-1])
        tables = feature_map.tables(weights)
        sums = tables.evaluate(self.values if len(part.rows) == len(self.values) else self.values[part.rows])
        scale, distances = 1.0, part.distances(sums + intercept)
        if self.examples.classes:
            curve = chance_curve(feature_map, self.values, self.counts, part, sums + intercept, root)
        else:
            curve = 0.0, 0.0
            scale, distances = self.learned.likelihood.scale, sums + intercept - self.targets
            intercept = self.learned.link.shift_for(float(tamed(self.examples.targets).mean()), scale * sums)
        # The objective is a log posterior up to this factor, which the fit's own misses estimate.
        misfit = weights @ weights + 2 * part.costs @ distances**2
        deviation = np.sqrt(misfit / max(self.counts[part.rows] @ (distances != 0), 1))
        errors = scale * np.sqrt(np.concatenate(list(self._variances(tables, deviation * root))))
        if self.learned.correlation and not self.examples.classes:
            # Only the evidence tells what varies inside a unit from what its rows share.
            covariances = map(self.learned.covariance, range(len(tables.axes)))
            errors = np.sqrt(np.concatenate([each.diagonal() for each in covariances]))
        return _Fit(intercept, scale * self._cells(tables), errors, scale * weights, curve)

    def _variances(self, tables: Tables, root: Floats) -> Iterator[Floats]:
        """Of each curve, in each of its slots."""
        for column, bases in enumerate(self.learned.bases):
            places, basis = self.learned.feature_map.curve_basis(column)
            posterior = np.sum((root[:, places] @ basis.T) ** 2, axis=0)
            yield posterior + bases.tail_variances(tables.curves[column])

    def _cells(self, tables: Tables) -> Floats:
        """The tables end to end. Where gaps are a level, a level that is not known counts as that one."""
        slots = [np.arange(axis.size) for axis in tables.axes]
        for column in _with_gap_level(self.examples.schema):
            slots[column][-1] = 0
        curves = [curve[own] for curve, own in zip(tables.curves, slots, strict=True)]
        surfaces = [
            surface[np.ix_(slots[a], slots[b])].ravel() for (a, b), surface in tables.surfaces.items()
        ]
        return np.concatenate(curves + surfaces)
