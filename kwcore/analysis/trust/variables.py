"""The columns of a table as the pair tests see them: by rank or by level, whatever the model's scaling."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse, special

from kwcore.data.examples import Examples
from kwcore.space.arrays import Floats, Ints, Mask, dense, is_sparse

# A pair is tested only if this many rows hold something other than the usual value in both columns.
MIN_TOGETHER = 10
MAX_VARIABLES = 1500
MAX_PROBED_LEVELS = 8
_MIN_CURVE_ROWS = 20


@dataclass(frozen=True, eq=False)
class Variable:
    """`values` are numbers, or positions in `levels`; NaN is a gap."""

    name: str
    values: Floats
    levels: tuple[str, ...] = ()

    @cached_property
    def known(self) -> Mask:
        return ~np.isnan(self.values)

    @cached_property
    def distinct(self) -> tuple[Floats, Ints]:
        """Each value that occurs, and how often."""
        return np.unique(self.values[self.known], return_counts=True)

    @cached_property
    def unusual(self) -> Mask:
        """The rows that differ from the commonest value: for a word, those that hold it."""
        values, counts = self.distinct
        return self.known & (self.values != values[counts.argmax()]) if len(values) else self.known

    @cached_property
    def common_levels(self) -> Floats:
        values, counts = self.distinct
        return values[np.argsort(-counts, kind="stable")[:MAX_PROBED_LEVELS]]

    @cached_property
    def probes(self) -> tuple[Floats, ...]:
        """What an interaction is looked for along: a slope and then a bend, or the common levels."""
        if self.levels:
            # Without the commonest level the indicators are independent, and span the same.
            return (self._standard(self.values[:, None] == self.common_levels[1:]),)
        values, counts = self.distinct
        normal_scores = special.ndtri((np.cumsum(counts) - counts / 2) / counts.sum())
        slope = self._standard(np.interp(self.values, values, normal_scores)[:, None])
        if len(values) == 2 or self.unusual.sum() < _MIN_CURVE_ROWS:
            return (slope,)
        return slope, self._standard(slope**2 - slope * np.mean(slope[self.known] ** 3))

    @cached_property
    def shapes(self) -> Floats:
        """The probes and, for a number, a soft step and the number itself: real products are not of ranks."""
        if len(self.probes) == 1:
            return self.probes[0]
        return np.hstack([*self.probes, np.tanh(3 * self.probes[0]), self._standard(self.values[:, None])])

    def basis(self) -> Floats:
        """Columns whose sums can follow any effect that this variable has on its own."""
        from scipy.interpolate import BSpline

        parts = [self.shapes]
        if self.levels:
            parts = [self.values[:, None] == self.distinct[0]]
        elif len(self.probes) > 1:
            scores = self.probes[0][:, 0]
            # More rows show finer detail, which a neighbour's product would otherwise be credited with.
            knots = np.linspace(scores.min(), scores.max(), max(4, round(self.unusual.sum() ** 0.27)))
            spline = BSpline.design_matrix(scores, np.pad(knots, 3, mode="edge"), 3)
            parts += [self._standard(self.shapes[:, -1:] ** 2), 3 * dense(spline)]
        return np.hstack(parts if self.known.all() else [*parts, ~self.known[:, None]], dtype=np.float64)

    def _standard(self, columns: Floats | Mask) -> Floats:
        """With mean 0 and variance 1, and 0 in a gap, so that a row says nothing of a value that it lacks."""
        present = columns[self.known] / np.abs(columns[self.known], dtype=np.float64).max(axis=0)
        standard = np.zeros(columns.shape)
        standard[self.known] = (present - present.mean(axis=0)) / np.maximum(present.std(axis=0), 1e-300)
        return standard


def variables_of(examples: Examples) -> list[Variable]:
    """A variable for each column that varies enough; of very many, those that vary in the most rows."""
    schema, raw = examples.schema, examples.raw
    edges = np.searchsorted(schema.owners, np.arange(len(schema.inputs) + 1))
    places = np.arange(len(schema.inputs))
    if is_sparse(raw):
        raw = sparse.csc_array(raw)
        filled = np.add.reduceat(raw.count_nonzero(axis=0), edges[:-1])
        places = np.argsort(-filled, kind="stable")
    variables = []
    for place in np.sort(places[:MAX_VARIABLES]):
        name = schema.inputs[place]
        values = schema.as_one_column(name, dense(raw[:, edges[place] : edges[place + 1]]))
        variables.append(Variable(name, values, schema.levels.get(name, ())))
    return [variable for variable in variables if variable.unusual.sum() >= MIN_TOGETHER]


def crossed(*blocks: Floats) -> Floats:
    """Every product of one column from each block."""
    product = blocks[0]
    for block in blocks[1:]:
        product = (product[:, :, None] * block[:, None, :]).reshape(len(block), -1)
    return product
