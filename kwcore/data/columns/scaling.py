"""Putting the features on a like scale."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from kwcore.data.columns.schema import Schema
from kwcore.data.columns.steps import Earlier, LinearStep, Options, dense_part, padded
from kwcore.data.examples import Examples
from kwcore.space.arrays import Floats, Mask, dense


@dataclass(frozen=True, eq=False)
class Scaling(LinearStep):
    """(value − center) / scale. Indicators are centred but never divided, and sparse data only divided."""

    center: Floats
    scale: Floats

    title = "scaling"
    stored_as = ("center", "scale")

    @classmethod
    def learn(cls, examples: Examples, earlier: Earlier, options: Options) -> Self:
        schema, zeros = examples.schema, np.zeros(examples.raw.shape[1])
        if options["scaling"] == "none":
            return cls(zeros, zeros + 1)
        rows = earlier(examples.raw)
        if schema.is_all_sparse:
            largest = dense(abs(rows).max(axis=0)).ravel()
            return cls(zeros, np.where(largest > 0, largest, 1))
        own = cls.of(dense_part(rows, schema), schema.indicators[: schema.dense_width], options["scaling"])
        return cls(padded(own.center, schema, 0), padded(own.scale, schema, 1))

    @classmethod
    def of(cls, values: Floats, indicators: Mask | bool = False, method: str = "standard") -> Self:
        """The scaling of dense values without gaps, by the "standard" deviation or by their "range"."""
        low, high = values.min(axis=0), values.max(axis=0)
        # Working on values divided by their size keeps squares of huge or tiny numbers finite.
        size = np.exp2(np.frexp(np.maximum(np.abs(low), np.abs(high)))[1] - 1.0)
        shrunk = values / size
        mean = shrunk.mean(axis=0) * size
        if method == "standard":
            center, scale = mean, shrunk.std(axis=0) * size
        else:
            center, scale = np.where(indicators, mean, high / 2 + low / 2), high / 2 - low / 2
        return cls(center, np.where(indicators | (low == high), 1, scale))

    @property
    def line(self) -> tuple[Floats, Floats]:
        return self.center, self.scale

    def notes(self, schema: Schema) -> list[str]:
        if schema.is_all_sparse and self.changed.any():
            return [
                "The data stays sparse: each column is divided by its largest magnitude, and not centred."
            ]
        return []
