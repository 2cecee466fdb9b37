"""Filling gaps."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from kwcore.data.columns.kinds import Category
from kwcore.data.columns.language import Language
from kwcore.data.columns.schema import UNFILLED_GAPS
from kwcore.data.columns.steps import ALL, Earlier, Features, Options, Step, dense_part, padded
from kwcore.data.examples import Examples
from kwcore.errors import InputError
from kwcore.space.arrays import Floats, Mask, Matrix, is_sparse


@dataclass(frozen=True, eq=False)
class Fill(Step):
    """A gap gets the median or the commonest level. Where `values` has NaN, a gap is refused."""

    values: Floats

    title = "filled gaps"
    stored_as = ("fill",)

    @classmethod
    def learn(cls, examples: Examples, earlier: Earlier, options: Options) -> Self:
        schema = examples.schema
        raw = dense_part(earlier(examples.raw), schema)
        ordered = np.sort(raw, axis=0)  # gaps sort last
        counts, places = np.count_nonzero(~np.isnan(raw), axis=0), np.arange(raw.shape[1])
        values = np.nan_to_num(ordered[(counts - 1) // 2, places] / 2 + ordered[counts // 2, places] / 2)
        for kind in map(schema.kind, schema.levels):
            assert isinstance(kind, Category)
            own = schema.features_of(kind.name)
            values[own] = kind.usual(raw[:, own])
        return cls(padded(values, schema, 0))

    @property
    def changed(self) -> Mask:
        return np.ones(len(self.values), dtype=bool)

    def forward(self, values: Floats, features: Features) -> Floats:
        if not (gaps := np.isnan(values)).any():
            return values
        if np.isnan(filled := np.where(gaps, self.values[features], values)).any():
            raise InputError(UNFILLED_GAPS)
        return filled

    def apply(self, rows: Matrix) -> Matrix:
        if not is_sparse(rows):
            return self.forward(rows, ALL)
        return sparse.csr_array(
            (self.forward(rows.data, rows.indices), rows.indices, rows.indptr), rows.shape
        )

    def written(self, language: Language, value: str, feature: int) -> str:
        fill = float(self.values[feature])
        return language.filled(value, None if math.isnan(fill) else fill)
