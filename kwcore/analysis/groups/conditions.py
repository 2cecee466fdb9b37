"""What a rule may ask of a row: a level, a gap, or one side of a round number."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, pairwise

import numpy as np
from scipy import sparse

from kwcore.analysis.findings.results import Span, Value
from kwcore.data.cells.labels import GAP_LEVEL
from kwcore.data.columns.kinds import Kind
from kwcore.data.columns.schema import Schema
from kwcore.space.arrays import Floats, Ints, Mask, Matrix, Sparse, dense, is_sparse

_CUTS = 20
_MOST_SPARSE_INPUTS = 400
# On either side of a condition, so that none is about a few rows.
_LEAST_SIDE = 10


@dataclass(frozen=True)
class Condition:
    """`column` has this `value`, or lies in it; or, if it `is_negated`, has any other or none."""

    column: str
    value: Value
    is_negated: bool = False

    def holds(self, kind: Kind, codes: Floats) -> Mask:
        match self.value:
            case None:
                found = np.isnan(codes)
            case str(level):
                found = codes == kind.levels.index(level)
            case Span(low, high, _):
                found = (codes > low) & (codes <= high)
            case number:
                found = codes == number
        return np.asarray(found != self.is_negated)


Rule = tuple[Condition, ...]


def rows_of(rule: Rule, schema: Schema, raw: Matrix) -> Mask:
    """Which of these unscaled rows meet every condition."""
    found = np.ones(raw.shape[0], dtype=bool)
    for condition in rule:
        kind = schema.kind(condition.column)
        found &= condition.holds(kind, _codes(kind, schema, raw))
    return found


@dataclass(frozen=True, eq=False)
class Conditions:
    """All conditions on some rows. Each column is cut into bins, and a condition is a set of its bins."""

    listed: list[Condition]
    columns: Ints
    """Each condition's column, as a line of `places`."""
    held: list[Mask]
    """For each condition, which of its column's bins meet it."""
    places: Ints
    """columns × rows: the bin of each cell."""
    bins: Sparse
    """rows × all columns' bins: `places` as indicators."""
    members: Sparse
    """conditions × all bins: `held` in one matrix."""

    @classmethod
    def on(cls, schema: Schema, raw: Matrix) -> "Conditions":
        raw = sparse.csc_array(raw) if is_sparse(raw) else raw
        listed, bins, members = [], [], []
        for kind in _searched(schema, raw):
            codes = _codes(kind, schema, raw)
            cuts = np.arange(len(kind.levels) - 1.0) if kind.levels else round_cuts(codes[~np.isnan(codes)])
            _, firsts, places, sizes = np.unique(
                np.where(np.isnan(codes), -1, np.searchsorted(cuts, codes)), True, True, True
            )
            offered = [*_of_levels(kind)] if kind.levels else [*_of_numbers(kind.name, codes, cuts)]
            offered.append(Condition(kind.name, None))
            held = np.array([each.holds(kind, codes[firsts]) for each in offered])
            kept = np.flatnonzero(np.minimum(held @ sizes, ~held @ sizes) >= _LEAST_SIDE)
            listed += [offered[place] for place in kept]
            bins.append(places)
            members.append(held[kept])
        columns = np.repeat(np.arange(len(members)), [len(own) for own in members])
        starts, cells = np.cumsum([0, *(own.shape[1] for own in members)]), np.array(bins)
        indicators = (
            np.ones(cells.size),
            (cells.T + starts[:-1]).ravel(),
            np.arange(0, cells.size + 1, len(cells)),
        )
        matrices = (
            sparse.csr_array(indicators),
            sparse.block_diag(list(map(sparse.csr_array, members)), "csr", np.float64),
        )
        return cls(listed, columns, [line for own in members for line in own], cells, *matrices)

    def sums(self, values: Floats) -> Floats:
        """conditions × columns of `values`: their sums over the rows that meet each."""
        some = np.flatnonzero(values.any(axis=1))
        return np.asarray(self.members @ (self.bins[some].T @ values[some]))

    def rows(self, numbers: Sequence[int]) -> Mask:
        """The rows that meet all the conditions at these places."""
        found = np.ones(self.bins.shape[0], dtype=bool)
        for number in numbers:
            found &= self.held[number][self.places[self.columns[number]]]
        return found


def round_cuts(values: Floats) -> Floats:
    """Up to twenty numbers that part the values, each the roundest near its quantile."""
    distinct, sizes = np.unique(values, return_counts=True)
    edges = distinct
    if len(distinct) > _CUTS:
        edges = np.unique(np.quantile(values, (np.arange(_CUTS) + 0.5) / _CUTS, method="lower"))
        edges = np.union1d(edges, distinct[np.searchsorted(distinct, edges[-1], side="right") :][:1])
    # A value that many rows share is a boundary in itself.
    common = set(distinct[(sizes * _CUTS >= len(values)) & (distinct == distinct.round(2))])
    return np.array([low if low in common else roundest(low, high) for low, high in pairwise(edges)])


def roundest(low: float, high: float) -> float:
    """The number with the fewest digits from `low` up to, but not including, `high`."""
    for decimals in count(-int(np.floor(np.log10(max(abs(low), abs(high))))) - 1):
        for factor in (5, 1):
            step = factor * 10.0**-decimals
            first = np.floor(low / step)
            for candidate in (round(float(step * (first + more)), decimals) for more in (0, 1)):
                if low <= candidate < high:
                    return candidate + 0.0
        if step < (high - low) / 100:  # the two are neighbours among floating-point numbers
            break
    return float(low)


def _of_levels(kind: Kind) -> Iterator[Condition]:
    for level in kind.levels:
        yield Condition(kind.name, level)
        if len(kind.levels) > 2 and level != GAP_LEVEL:
            yield Condition(kind.name, level, is_negated=True)


def _of_numbers(name: str, codes: Floats, cuts: Floats) -> Iterator[Condition]:
    """A side that holds one value is named by it."""
    distinct = np.unique(codes[~np.isnan(codes)])
    for cut, below in zip(cuts.tolist(), np.searchsorted(distinct, cuts, side="right"), strict=True):
        yield Condition(name, float(distinct[0]) if below == 1 else Span(-np.inf, cut))
        yield Condition(name, float(distinct[-1]) if below == len(distinct) - 1 else Span(cut, np.inf, True))


def _searched(schema: Schema, raw: Matrix) -> list[Kind]:
    """Of very many sparse inputs, those that the most rows hold."""
    if not is_sparse(raw):
        return schema.kinds
    whole = len(schema.inputs) - (raw.shape[1] - schema.dense_width)
    holders = raw[:, schema.dense_width :].count_nonzero(axis=0)
    commonest = np.sort(np.argsort(-holders, kind="stable")[:_MOST_SPARSE_INPUTS])
    return [schema.kind(schema.inputs[place]) for place in (*range(whole), *(whole + commonest))]


def _codes(kind: Kind, schema: Schema, raw: Matrix) -> Floats:
    return kind.codes(dense(raw[:, schema.features_of(kind.name)]))
