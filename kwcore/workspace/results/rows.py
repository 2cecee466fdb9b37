"""Why a run gives each row its value."""

from functools import partial

import pandas as pd

from kwcore.analysis.effects import rows
from kwcore.analysis.effects.shapley import Shapley, quick_row_count, shapley, shapley_values
from kwcore.analysis.effects.waterfall import Waterfall, waterfall
from kwcore.data.dataset import Dataset
from kwcore.jobs.job import Job
from kwcore.model.cut import MAX_CHECKED_ROWS
from kwcore.model.expansion import Expansion
from kwcore.workspace import view
from kwcore.workspace.results.effects import EffectResults

SUMMARY_ROWS = 50


class RowResults(EffectResults):
    def outcomes(self) -> Job[pd.DataFrame]:
        task = partial(rows.outcomes, self.model, self.data, self.classes)
        return self._job(("outcomes",), task, self._cost(0) * max(1, len(self.data) / MAX_CHECKED_ROWS) * 2)

    @property
    def row_name(self) -> str:
        row = view.row(self.params, len(self.data))
        if row is None:
            return "the row typed in"
        name = f"{'row' if self.run.data is not None else 'support vector'} {row + 1:,}"
        return f"{name} with your changes" if "edits" in self.params else name

    def row_values(self, edited: bool = True) -> pd.Series:
        edits = view.edits(self.model, self.params) if edited else {}
        return rows.row_values(self.model, self.data, view.row(self.params, len(self.data)), edits)

    def waterfall(self, expansion: Expansion) -> Job[Waterfall]:
        key = ("waterfall", expansion.max_degree, *self._row_key)
        cost = expansion.term_count * (len(expansion.decision.coefficients) + 1000)
        return self._job(key, partial(waterfall, expansion, self.row_values()), cost)

    def shapley(self, columns: tuple[str, ...]) -> Job[Shapley]:
        key = ("shapley", columns, *self._row_key)
        return self._on_background(shapley, key, row=self.row_values(), columns=columns)

    def summary_rows(self) -> Dataset:
        count = min(SUMMARY_ROWS, quick_row_count(self.model, self.background, self.classes))
        return rows.background_of(self.data, count, self._background_key[1] + 1)

    def shapley_summary(self, columns: tuple[str, ...]) -> Job[pd.DataFrame]:
        key = ("shapley summary", columns)
        return self._on_background(
            shapley_values, key, self._services.slow, rows=self.summary_rows(), columns=columns
        )

    @property
    def _row_key(self) -> tuple[object, ...]:
        return view.row(self.params, len(self.data)), self.params.get("edits")
