"""Leaving out the words that too few training rows hold."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from kwcore.data.columns.language import Language
from kwcore.data.columns.schema import Schema
from kwcore.data.columns.steps import Earlier, Features, Options, Step
from kwcore.data.examples import Examples
from kwcore.space.arrays import Floats, Mask, Matrix


@dataclass(frozen=True, eq=False)
class RareWords(Step):
    """A word is 0 in every row unless enough training rows held it, so a fold learns its own vocabulary."""

    kept: Mask

    title = "a least count of a word"
    stored_as = ("kept_features",)

    @classmethod
    def learn(cls, examples: Examples, earlier: Earlier, options: Options) -> Self | None:
        if not (schema := examples.schema).words:
            return None
        counts = examples.raw[:, schema.first_word :].sum(axis=0)
        return cls(np.append(np.ones(schema.first_word, dtype=bool), counts >= options["min_count"]))

    @classmethod
    def read(cls, arrays: Mapping[str, Any]) -> Self | None:
        if (known := arrays.get("known_words")) is None:
            return super().read(arrays)
        # Format 2 stored the words alone, which are the last features.
        return cls(np.append(np.ones(len(arrays["fill"]) - len(known), dtype=bool), known))

    @property
    def changed(self) -> Mask:
        return ~self.kept

    def forward(self, values: Floats, features: Features) -> Floats:
        return values * self.kept[features]

    def apply(self, rows: Matrix) -> Matrix:
        rows = sparse.csr_array(rows, copy=True)
        rows.data *= self.kept[rows.indices]
        rows.eliminate_zeros()
        return rows

    def written(self, language: Language, value: str, feature: int) -> str:
        return language.number(0)

    def notes(self, schema: Schema) -> list[str]:
        return ["Words are 0 or 1, and are not scaled."]
