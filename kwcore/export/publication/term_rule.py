"""Which terms of a model may be published.

A weight is a sum over the support vectors that hold the term. So a term that few of them hold spells those
rows out, and so does the difference of two terms that nearly the same ones hold.
"""

from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

import numpy as np

from kwcore.analysis.terms.text import short_names
from kwcore.export.publication.thin_cells import MIN_ROWS, hidden_parts, is_thin
from kwcore.model.model import ClassPair, Model
from kwcore.space.arrays import Floats, Ints, Mask, Matrix, dense, is_sparse
from kwcore.space.terms import CONSTANT_NAME

POWERS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
# A text has thousands of words, and the codes of each take a number for every row.
_KEPT_COLUMNS = 1000


@dataclass(frozen=True)
class Factor:
    """An input column, or with `feature` one of its features."""

    column: int
    feature: int | None = None


class TermRule:
    """Judges terms by their names. A name that it cannot place is not shown."""

    def __init__(self, model: Model, classes: ClassPair) -> None:
        self._model = model
        behind = [model.vectors, model.reference]
        if len(model.classes) > 2 and model.solver.has_support_vectors:
            behind.append(model.vectors[model.decision(classes).support_places])
        self._tallies = [_Tally(model, rows) for rows in behind if rows is not None and rows.shape[0]]

    def shows(self, *names: str) -> bool:
        """Whether the product of these terms may be published."""
        terms = [self._factors(name) for name in names]
        if None in terms or not self._tallies:
            return False
        factors = frozenset(factor for term in terms for factor in term or ())
        return all(tally.supports(factors) for tally in self._tallies)

    def forbids(self, name: str) -> bool:
        """Whether this is the name of a term, and one that may not be published."""
        return self._factors(name) is not None and not self.shows(name)

    def _factors(self, name: str) -> list[Factor] | None:
        known = self._known
        if name in known or name == CONSTANT_NAME:
            return [known[name]] if name in known else []
        found = [known.get(part) or known.get(part.rstrip(POWERS)) for part in name.split(" × ")]
        return [factor for factor in found if factor] if all(found) else None

    @cached_property
    def _known(self) -> dict[str, Factor]:
        model, schema = self._model, self._model.schema
        known: dict[str, Factor] = {}
        for names in (short_names(model), schema.names, model.features):
            known |= {name: Factor(int(schema.owners[place]), place) for place, name in enumerate(names)}
        return {name: Factor(column) for column, name in enumerate(schema.inputs)} | known


class _Tally:
    """Sorts prepared rows into cells, with a code for each input column.

    A category's code is its level, with 0 for all hidden ones. A number that mostly has one value, such as a
    word or a flag, has 1 where it departs from it. Any other number sets no rows apart.
    """

    def __init__(self, model: Model, rows: Matrix) -> None:
        self._schema, self._count = model.schema, rows.shape[0]
        self._rows = rows.tocsc() if is_sparse(rows) else rows
        self._starts = np.searchsorted(self._schema.owners, np.arange(len(self._schema.inputs) + 1)).tolist()
        self._is_indicator = self._schema.indicators
        self._codes, self._has_thin_cell = (
            lru_cache(_KEPT_COLUMNS)(self._code_column),
            cache(self._find_thin_cell),
        )
        self.supports = cache(self._supports)

    def _supports(self, factors: frozenset[Factor]) -> bool:
        holders = np.ones(self._count, bool)
        for factor in factors:
            holders &= self._holders(factor)
        if np.count_nonzero(holders) < MIN_ROWS:
            return False
        coded = frozenset(factor.column for factor in factors if self._codes(factor.column) is not None)
        # The size of a whole block of terms tells nothing of one cell in it.
        is_block = any(each.feature is None and len(self._features(each.column)) > 1 for each in factors)
        return is_block or not self._has_thin_cell(coded)

    def _holders(self, factor: Factor) -> Mask | bool:
        codes, features = self._codes(factor.column), self._features(factor.column)
        if codes is None:
            return True
        return np.asarray(codes > 0 if factor.feature is None else codes == factor.feature - features[0] + 1)

    def _find_thin_cell(self, columns: frozenset[int]) -> bool:
        """One such cell follows from the others, so it takes all terms of these columns with it."""
        cells = np.zeros(self._count, np.int64)
        for column in columns:
            if (codes := self._codes(column)) is not None:
                cells = cells * (len(self._features(column)) + 1) + codes
        return bool(is_thin(np.unique(cells, return_counts=True)[1]).any())

    def _features(self, column: int) -> range:
        return range(self._starts[column], self._starts[column + 1])

    def _code_column(self, column: int) -> Ints | None:
        features = self._features(column)
        values: Floats = np.nan_to_num(dense(self._rows[:, features.start : features.stop]), nan=-np.inf)
        if not self._is_indicator[features.start]:
            return _departures(values[:, 0])
        held = values > np.where(np.isinf(values), np.inf, values).min(axis=0)
        codes = np.where(held.any(axis=1), held.argmax(axis=1) + 1, 0)
        hidden = hidden_parts(np.bincount(codes), np.arange(codes.max() + 1) == 0)
        return np.where(hidden[codes], 0, codes)


def _departures(values: Floats) -> Ints | None:
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) > 2 and 2 * counts.max() < len(values):
        return None
    usual = distinct[0 if len(distinct) == 2 else counts.argmax()]
    return np.asarray(values != usual, np.int64)
