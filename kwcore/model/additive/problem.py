"""What the solvers are given for the additive kernel, and their solution in the target's units."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from kwcore.data.cells.labels import GAP_LEVEL
from kwcore.data.columns.schema import Schema
from kwcore.data.examples import Examples
from kwcore.data.related_rows import Units
from kwcore.model.additive.chances import chance_curve
from kwcore.model.additive.evidence import row_counts
from kwcore.model.additive.learning import Learned
from kwcore.model.additive.solving import Intervals
from kwcore.space.additive.bases import tamed
from kwcore.space.additive.tables import Tables
from kwcore.space.arrays import Floats
from kwcore.svm.objective import Objective

# What a margin of 1 scatters by, in the log odds that the strengths are learned in: 1 / (p (1 − p)).
CLASS_NOISE = 6.0


def column_values(examples: Examples) -> Floats:
    """rows × columns, as `learn` takes them."""
    values = examples.schema.codes(examples.raw)
    for column in _with_gap_level(examples.schema):
        values[np.isnan(values[:, column]), column] = 0
    return values


def _with_gap_level(schema: Schema) -> list[int]:
    return [column for column, kind in enumerate(schema.kinds) if kind.levels[:1] == (GAP_LEVEL,)]


class Fit(NamedTuple):
    """A decision in the target's units, as a line of `Terms`."""

    intercept: float
    cells: Floats
    errors: Floats
    weights: Floats
    chance_curve: tuple[float, float]


@dataclass(frozen=True, eq=False)
class Problem:
    """What the solvers are given. The targets of a regression are in the working units of its likelihood.

    Two classes are a regression too, on each row's margin.
    """

    examples: Examples
    learned: Learned
    values: Floats
    targets: Floats
    counts: Floats
    """How much each row counts, given those that it belongs with."""
    costs: Floats
    objective: Objective

    @classmethod
    def of(cls, examples: Examples, learned: Learned, objective: Objective) -> "Problem":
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
        elif len(examples.classes) == 2 and objective.loss == "squared":
            targets, precisions = _own_margins(learned, values, targets, objective.class_weights or (1, 1))
            objective = replace(objective, svm_type="epsilon-svr", epsilon=0, class_weights=())
        return cls(examples, learned, values, targets, counts, costs * counts * precisions / 2, objective)

    def parts(self) -> Iterator[Intervals]:
        """The problem of each decision."""
        targets, epsilon = self.targets, self.objective.epsilon
        if self.objective.task == "regression":
            is_second = (self.examples.targets == 1) & bool(self.examples.classes)
            yield Intervals(
                np.arange(len(targets)), targets - epsilon, targets + epsilon, self.costs, is_second
            )
            return
        for first, second in combinations(range(len(self.examples.classes)), 2):
            rows = np.flatnonzero((targets == first) | (targets == second))
            is_second = targets[rows] == second
            ends = np.where(is_second, 1, -np.inf), np.where(is_second, np.inf, -1)
            yield Intervals(rows, *ends, self.costs[rows], is_second)

    def summary(self, solved: Floats, root: Floats, part: Intervals) -> Fit:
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
        if self.examples.classes and self.objective.task == "regression":
            deviation = np.sqrt(self.objective.cost)  # log odds have no noise of their own to estimate
        errors = scale * np.sqrt(np.concatenate(list(self._variances(tables, deviation * root))))
        if self.learned.correlation and not self.examples.classes:
            # Only the evidence tells what varies inside a unit from what its rows share.
            covariances = map(self.learned.covariance, range(len(tables.axes)))
            errors = np.sqrt(np.concatenate([each.diagonal() for each in covariances]))
        return Fit(intercept, scale * self._cells(tables), errors, scale * weights, curve)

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


def _own_margins(
    learned: Learned, values: Floats, targets: Floats, class_weights: tuple[float, ...]
) -> tuple[Floats, Floats]:
    """A margin and a precision for each row of two classes: a step of Newton's method in log odds.

    With one margin for all rows, a cause would lose what it does where a class is rare.
    """
    likelihood = learned.likelihood
    odds = learned.tables[0].evaluate(values) + np.log(class_weights[1] / class_weights[0])
    responses, precisions = likelihood.working(targets, odds - likelihood.center)
    return responses + likelihood.center, precisions
