"""Filling, unskewing and scaling each feature alone, from statistics of the training rows."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from kwcore.data.cells.labels import GAP_LEVEL
from kwcore.data.columns.schema import Schema
from kwcore.data.columns.skew import find_logarithms
from kwcore.errors import InputError
from kwcore.space.arrays import Floats, Ints, Mask, Matrix, dense, is_sparse, side_by_side

_ALL = slice(None)


@dataclass(frozen=True, eq=False)
class Scaler:
    """scaled = (x − center) / scale, after a gap is replaced by `fill`. A NaN fill refuses gaps.

    x is the raw value or, for a feature that has a `floor`, log(raw + shift). Below the floor, which is the
    lowest training value, the logarithm goes on along its tangent.
    """

    fill: Floats
    center: Floats
    scale: Floats
    floor: Floats | None = None
    """NaN for a feature without a logarithm; None if none has one."""
    shift: Floats | None = None
    known_words: Mask | None = None
    """For the last features, which are words and stay 0 or 1: whether enough training rows held each."""

    @property
    def logged(self) -> Mask:
        return np.zeros(len(self.scale), dtype=bool) if self.floor is None else ~np.isnan(self.floor)

    @classmethod
    def identity(cls, width: int) -> "Scaler":
        return cls(np.full(width, np.nan), np.zeros(width), np.ones(width))

    def filled(self, raw: Matrix) -> Matrix:
        if not np.isnan(raw.data if is_sparse(raw) else raw).any():
            return raw
        if is_sparse(raw) and self.known_words is not None:
            values = np.where(np.isnan(raw.data), self.fill[raw.indices], raw.data)
            return sparse.csr_array((values, raw.indices, raw.indptr), raw.shape)
        if is_sparse(raw) or np.isnan(raw := np.where(np.isnan(raw), self.fill, raw)).any():
            raise InputError(
                "The rows have gaps, and this model has no value to fill them with. Fill them in."
            )
        return raw

    def apply(self, raw: Matrix) -> Matrix:
        raw = self.filled(raw)
        if self.known_words is not None:
            first = raw.shape[1] - len(self.known_words)
            words = sparse.csr_array(raw[:, first:], copy=True)
            words.data *= self.known_words[words.indices]
            words.eliminate_zeros()
            return side_by_side([self.scaled(dense(raw[:, :first]), slice(first)), words])
        if is_sparse(raw):
            return sparse.csr_array((raw.data / self.scale[raw.indices], raw.indices, raw.indptr), raw.shape)
        return self.scaled(raw)

    def scaled(self, raw: Floats, features: Ints | slice = _ALL) -> Floats:
        """Dense values of some features, without gaps."""
        if self.floor is not None and self.shift is not None:
            own, raw = self.logged[features], raw.astype(np.float64)
            floor, shift, values = self.floor[features][own], self.shift[features][own], raw[..., own]
            below = np.minimum(values - floor, 0) / (floor + shift)
            raw[..., own] = np.log(np.maximum(values, floor) + shift) + below
        scaled = raw - self.center[features]
        scaled /= self.scale[features]
        return scaled

    def raw(self, scaled: Floats, features: Ints | slice = _ALL) -> Floats:
        """The inverse of `scaled`."""
        raw = scaled * self.scale[features] + self.center[features]
        if self.floor is not None and self.shift is not None:
            own = self.logged[features]
            floor, shift, logs = self.floor[features][own], self.shift[features][own], raw[..., own]
            lowest = np.log(floor + shift)
            raw[..., own] = (
                np.exp(np.maximum(logs, lowest)) - shift + np.minimum(logs - lowest, 0) * (floor + shift)
            )
        return raw


def fit_scaler(raw: Matrix, schema: Schema, scaling: str, unskew: bool = False, min_count: int = 1) -> Scaler:
    """Gaps get the median or the commonest level. Indicators are centred but never divided."""
    width = raw.shape[1]
    zeros, ones = np.zeros(width), np.ones(width)
    if schema.words:
        first = schema.first_word
        others = fit_scaler(dense(raw[:, :first]), schema.without_words, scaling, unskew)
        return _with_words(others, raw[:, first:].sum(axis=0) >= min_count)
    if is_sparse(raw):
        largest = dense(abs(raw).max(axis=0)).ravel()
        return Scaler(zeros, zeros, ones if scaling == "none" else np.where(largest > 0, largest, 1))
    unscaled = Scaler(_typical(raw, schema), zeros, ones)
    if unskew and (logarithms := find_logarithms(raw)):
        unscaled = replace(unscaled, floor=logarithms[0], shift=logarithms[1])
    if scaling == "none":
        return unscaled
    filled = unscaled.filled(raw) if unscaled.floor is None else unscaled.apply(raw)
    low, high = filled.min(axis=0), filled.max(axis=0)
    # Working on values divided by their size keeps squares of huge or tiny numbers finite.
    size = np.exp2(np.frexp(np.maximum(np.abs(low), np.abs(high)))[1] - 1.0)
    shrunk = filled / size
    mean = shrunk.mean(axis=0) * size
    if scaling == "standard":
        center, scale = mean, shrunk.std(axis=0) * size
    else:
        center, scale = np.where(schema.indicators, mean, high / 2 + low / 2), high / 2 - low / 2
    return replace(unscaled, center=center, scale=np.where(schema.indicators | (low == high), 1, scale))


def _with_words(others: Scaler, known: Mask) -> Scaler:
    def padded(values: Floats, value: float) -> Floats:
        return np.append(values, np.full(len(known), value))

    logs = [None if values is None else padded(values, np.nan) for values in (others.floor, others.shift)]
    return Scaler(
        padded(others.fill, 0), padded(others.center, 0), padded(others.scale, 1), logs[0], logs[1], known
    )


def _typical(raw: Floats, schema: Schema) -> Floats:
    ordered = np.sort(raw, axis=0)  # gaps sort last
    counts, columns = np.count_nonzero(~np.isnan(raw), axis=0), np.arange(raw.shape[1])
    fill = np.nan_to_num(ordered[(counts - 1) // 2, columns] / 2 + ordered[counts // 2, columns] / 2)
    for owner in np.unique(schema.owners[schema.indicators]):
        own = np.flatnonzero(schema.owners == owner)
        if schema.levels[column := schema.inputs[owner]][0] == GAP_LEVEL:
            fill[own] = [level == GAP_LEVEL for level in schema.indicator_levels(column)]
        elif len(own) == 1:
            fill[own] = fill[own] > 0.5
        else:
            fill[own] = np.arange(len(own)) == np.nansum(raw[:, own], axis=0).argmax()
    return np.asarray(fill)
