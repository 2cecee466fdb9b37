"""What the additive fit reads: a table's own columns, or the most telling of many words or sparse ones."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from kwcore.analysis.validation.memory import signals_of
from kwcore.data.columns.schema import Schema
from kwcore.data.examples import Examples
from kwcore.space.arrays import Floats, Ints, Sparse, dense, is_sparse

# Helpers are held equal like any column, and never spoken of. No file's column has such a name.
_HELPER = "\0"
_TELLING, _COMMONEST = 110, 40
_MIN_HOLDERS = 10
_PRIOR_HOLDERS = 5


def is_helper(name: str) -> bool:
    return name.startswith(_HELPER)


def with_time(examples: Examples) -> Examples:
    """Where the target drifts, time is held equal too. Else any column that drifts would get the credit."""
    units = examples.units
    if units is None or units.times is None or units.sequence is None:
        return examples
    schema = Schema((*examples.schema.inputs, f"{_HELPER}time"), examples.schema.levels)
    return replace(examples, schema=schema, raw=np.column_stack([examples.raw, units.times]))


@dataclass(frozen=True, eq=False)
class Screening:
    """The sparse features that keep a column of their own, as learned from `seen`.

    The others are pooled in one helper for each signal of the target, which adds up their mean signals.
    """

    seen: Examples
    kept: Ints
    sums: Floats
    """features × signals: the signals of the rows that hold each pooled feature, added up."""
    holders: Floats

    @classmethod
    def of(cls, seen: Examples) -> "Screening":
        if not is_sparse(seen.raw):
            return cls(seen, np.arange(0), np.zeros((0, 0)), np.zeros(0))
        values, signals = _sparse_part(seen), signals_of(seen)
        holders, sums, squares = values.count_nonzero(axis=0), values.T @ signals, (values**2).sum(axis=0)
        telling = ((sums / np.maximum(signals.std(axis=0), 1e-300)) ** 2).max(axis=1) / (squares + 1e-300)
        telling = np.where(holders >= _MIN_HOLDERS, telling, -1)
        # A word such as "not" tells nothing by itself, and much in a pair.
        kept = np.union1d(np.argsort(-telling)[:_TELLING], np.argsort(-holders, kind="stable")[:_COMMONEST])
        kept = kept[holders[kept] >= _MIN_HOLDERS]
        shrunk = squares * (1 + _PRIOR_HOLDERS / np.maximum(holders, 1)) + 1e-300
        shrunk[kept] = np.inf
        return cls(seen, kept, sums, shrunk)

    def __call__(self, examples: Examples) -> Examples:
        if not is_sparse(examples.raw):
            return examples
        schema, values = examples.schema, _sparse_part(examples)
        pooled = values @ (self.sums / self.holders[:, None])
        if examples is self.seen:  # a row's own target must not speak for it
            pooled -= (values**2 @ (1 / self.holders))[:, None] * signals_of(examples)
        whole = len(schema.inputs) - values.shape[1]
        names = (
            *schema.inputs[:whole],
            *(schema.inputs[whole + place] for place in self.kept),
            *(f"{_HELPER}pooled {signal}" for signal in range(pooled.shape[1])),
        )
        raw = np.hstack([dense(examples.raw[:, : schema.dense_width]), dense(values[:, self.kept]), pooled])
        return replace(examples, schema=Schema(names, schema.levels), raw=raw)


def _sparse_part(examples: Examples) -> Sparse:
    return sparse.csr_array(examples.raw[:, examples.schema.dense_width :])
