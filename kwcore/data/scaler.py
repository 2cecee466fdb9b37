"""Filling gaps and scaling features, from statistics of the training rows alone."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from kwcore.data.schema import Schema
from kwcore.errors import InputError
from kwcore.space.arrays import Floats, Matrix, dense, is_sparse


@dataclass(frozen=True, eq=False)
class Scaler:
    """scaled = (raw − center) / scale, after a gap is replaced by `fill`. A NaN fill refuses gaps."""

    fill: Floats
    center: Floats
    scale: Floats

    @classmethod
    def identity(cls, width: int) -> "Scaler":
        return cls(np.full(width, np.nan), np.zeros(width), np.ones(width))

    def filled(self, raw: Matrix) -> Matrix:
        if not np.isnan(raw.data if is_sparse(raw) else raw).any():
            return raw
        if is_sparse(raw) or np.isnan(raw := np.where(np.isnan(raw), self.fill, raw)).any():
            raise InputError(
                "The rows have gaps, and this model has no value to fill them with. Fill them in."
            )
        return raw

    def apply(self, raw: Matrix) -> Matrix:
        raw = self.filled(raw)
        if is_sparse(raw):
            return sparse.csr_array((raw.data / self.scale[raw.indices], raw.indices, raw.indptr), raw.shape)
        return (raw - self.center) / self.scale


def fit_scaler(raw: Matrix, schema: Schema, scaling: str) -> Scaler:
    """Gaps get the median or the commonest level. Indicators are centred but never divided."""
    width = raw.shape[1]
    zeros, ones = np.zeros(width), np.ones(width)
    if is_sparse(raw):
        largest = dense(abs(raw).max(axis=0)).ravel()
        return Scaler(zeros, zeros, ones if scaling == "none" else np.where(largest > 0, largest, 1))
    unscaled = Scaler(_typical(raw, schema), zeros, ones)
    if scaling == "none":
        return unscaled
    filled = unscaled.filled(raw)
    low, high = filled.min(axis=0), filled.max(axis=0)
    # Working on values divided by their size keeps squares of huge or tiny numbers finite.
    size = np.exp2(np.frexp(np.maximum(np.abs(low), np.abs(high)))[1] - 1.0)
    shrunk = filled / size
    mean = shrunk.mean(axis=0) * size
    if scaling == "standard":
        center, scale = mean, shrunk.std(axis=0) * size
    else:
        center, scale = np.where(schema.indicators, mean, high / 2 + low / 2), high / 2 - low / 2
    return Scaler(unscaled.fill, center, np.where(schema.indicators | (low == high), 1, scale))


def _typical(raw: Floats, schema: Schema) -> Floats:
    ordered = np.sort(raw, axis=0)  # gaps sort last
    counts, columns = np.count_nonzero(~np.isnan(raw), axis=0), np.arange(raw.shape[1])
    fill = np.nan_to_num(ordered[(counts - 1) // 2, columns] / 2 + ordered[counts // 2, columns] / 2)
    for owner in np.unique(schema.owners[schema.indicators]):
        own = np.flatnonzero(schema.owners == owner)
        if len(own) == 1:
            fill[own] = fill[own] > 0.5
        else:
            fill[own] = np.arange(len(own)) == np.nansum(raw[:, own], axis=0).argmax()
    return np.asarray(fill)
