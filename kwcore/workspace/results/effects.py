"""What columns and pairs do in a run, against a background of rows."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, TypeVar

import pandas as pd

from kwcore.analysis.effects import rows
from kwcore.analysis.effects.local_effects import MAX_INPUTS, leading_inputs, observed_effects
from kwcore.analysis.effects.pair_detail import (
    MAX_SURFACE_ROWS,
    Surface,
    contributing_rows,
    pair_surface,
    pair_terms,
)
from kwcore.analysis.effects.strengths import pair_strengths, strengths_and_shares
from kwcore.data.dataset import Dataset
from kwcore.jobs.job import Job
from kwcore.jobs.pool import Pool
from kwcore.model.expansion import Expansion
from kwcore.model.term_table import TermTable
from kwcore.sentences.pairs import background_sentence
from kwcore.space.arrays import Floats
from kwcore.workspace import link_choices
from kwcore.workspace.results import stripping
from kwcore.workspace.results.base import BaseResults, shareable, shareable_after

T = TypeVar("T")


class EffectResults(BaseResults):
    @cached_property
    def background(self) -> Dataset:
        return rows.background_of(self.data, *self._background_key)

    @property
    @shareable
    def background_sentence(self) -> str:
        return background_sentence(
            len(self.background), self.data, link_choices.seed(self.params), self.run.data is not None
        )

    @shareable
    def columns(self) -> Job[tuple[str, ...]]:
        """The input columns to work on: all, or for a wide model those of the leading terms."""
        if len(self.model.schema.inputs) <= MAX_INPUTS and not self.model.schema.words:
            return Job.finished(self.model.schema.inputs)
        return self._job(("columns",), partial(leading_inputs, self.model, self.classes))

    @shareable
    def strengths(self, columns: tuple[str, ...]) -> Job[pd.DataFrame]:
        return self._on_background(pair_strengths, ("strengths", columns), columns=columns)

    @shareable
    def pair_use(self, pairs: tuple[tuple[str, str], ...]) -> Job[tuple[Floats, Floats]]:
        return self._on_background(strengths_and_shares, ("pair use", pairs), pairs=pairs)

    @shareable_after(stripping.effects)
    def effects(self, columns: tuple[str, ...]) -> Job[pd.DataFrame]:
        task = partial(observed_effects, self.model, self._sample[0], self.classes, columns)
        return self._job(("effects", columns), task)

    @shareable_after(stripping.surface)
    def surface(self, first: str, second: str) -> Job[Surface]:
        pair = {"first": first, "second": second, "rows": rows.background_of(self.data, MAX_SURFACE_ROWS, 0)}
        return self._on_background(pair_surface, ("surface", first, second), None, **pair)

    @shareable_after(stripping.pair_terms)
    def pair_terms(
        self, expansion: Expansion, first: str, second: str
    ) -> Job[tuple[TermTable, pd.DataFrame]]:
        key = ("pair terms", expansion.max_degree, first, second)
        return self._job(
            key, partial(_pair_terms, expansion, first, second), self._cost(expansion.term_count)
        )

    @property
    def _background_key(self) -> tuple[int, int]:
        return link_choices.background_size().read(self.params), link_choices.seed(self.params)

    def _on_background(
        self, function: Callable[..., T], key: tuple[object, ...], pool: Pool | None = None, **options: Any
    ) -> Job[T]:
        task = partial(function, self.model, background=self.background, classes=self.classes, **options)
        return self._job((*key, self._background_key), task, pool=pool)


def _pair_terms(expansion: Expansion, first: str, second: str) -> tuple[TermTable, pd.DataFrame]:
    return pair_terms(expansion, first, second), contributing_rows(expansion, first, second)
