"""Why a run gives each row its value."""

from copy import copy
from functools import partial
from typing import Self

import numpy as np
import pandas as pd

from kwcore.analysis.effects import rows, shortlist
from kwcore.analysis.effects.shapley import (
    Shapley,
    quick_row_count,
    shapley_of_many,
    shapley_values,
    summed_table,
)
from kwcore.analysis.effects.waterfall import Waterfall, waterfall
from kwcore.analysis.validation.predictions import Scored
from kwcore.data.dataset import Dataset
from kwcore.jobs.job import Job
from kwcore.model.expansion import Expansion
from kwcore.sentences.rows import worded_reasons
from kwcore.space.arrays import Ints, seeded_subset
from kwcore.space.quadratic import is_quadratic
from kwcore.store.run import Run
from kwcore.views.parts.wording import mark, sides_of
from kwcore.workspace import link_choices, row_view
from kwcore.workspace.results.effects import EffectResults
from kwcore.workspace.results.predictions import PredictionResults

SUMMARY_ROWS = 50


class RowResults(EffectResults, PredictionResults):
    @property
    def shown_file(self) -> Run | None:
        """The second file, if it is its rows that the link shows."""
        return self.second_run if row_view.among(self.params).read(self.params) == "file" else None

    @property
    def shown_rows(self) -> Dataset:
        """Those rows or the run's own, under the model's names."""
        return self.data if (other := self.shown_file) is None else self.matched(other).data

    @property
    def row(self) -> int | None:
        return link_choices.row(self.params, len(self.shown_rows))

    @property
    def row_name(self) -> str:
        if self.row is None:
            return "the row typed in"
        other = self.shown_file
        name = f"{'support vector' if self.run.data is None and other is None else 'row'} {self.row + 1:,}"
        name += "" if other is None else f" of {mark(other.main_file.name)}"
        return f"{name} with your changes" if "edits" in self.params else name

    def row_values(self, edited: bool = True) -> pd.Series:
        edits = link_choices.edits(self.model, self.params) if edited else {}
        return rows.row_values(
            self.model, self.data if self.row is None else self.shown_rows, self.row, edits
        )

    def filled_inputs(self) -> set[str]:
        """Where the row has a gap that the user has not filled."""
        if self.row is None:
            return set()
        gaps = rows.filled_inputs(self.model, self.shown_rows.take(np.array([self.row])))
        edits = link_choices.edits(self.model, self.params)
        calculated = rows.calculation(self.model, self.shown_rows, self.row, edits)
        return gaps - {*edits, *calculated} | {name for name, value in calculated.items() if np.isnan(value)}

    def spans(self, columns: tuple[str, ...]) -> dict[str, rows.Span]:
        return self._remembered(("spans", columns), partial(rows.spans, self.model, self.data, columns))

    def for_row(self) -> Self:
        """These results, turned to the decision that settles the row, or toward the goal of two classes."""
        if not (classes := self.model.classes):
            return self
        own = self.goals.read(self.params)
        other = 1 - own
        if len(classes) > 2:
            model = self.calibrated(wait=False)
            other, own = rows.top_two_classes(model, rows.decisions_for(model, self.row_values()))[0]
            if (chosen := row_view.rival(model).read(self.params)) is not None and chosen != own:
                other = chosen
        turned = copy(self)
        turned.classes = classes[other], classes[own]
        turned.sides = sides_of(self.model, turned.classes)
        return turned

    def doubtful_first(self, scored: Scored, order: str) -> Ints:
        task = partial(shortlist.doubtful_first, self.model, scored, order)
        return self._remembered(("order", order, *self._scored_key(scored)), task)

    def ranked_rows(self, scored: Scored) -> Ints:
        """Every row that passes the link's row_filter, the nearest to its goal first."""
        goal, row_filter = self.goals.read(self.params), row_view.row_filter(self.params)

        def ranked() -> Ints:
            among = None if row_filter is None else row_filter.mask(self.file_data(self.shown_file).table)
            return shortlist.ranked(self.model, scored, goal, among)

        return self._remembered(("ranked rows", goal, row_filter, *self._scored_key(scored)), ranked)

    def narrowing_levels(self, column: str) -> list[str] | None:
        other = self.shown_file
        task = partial(shortlist.levels_to_narrow_by, self.file_data(other).table[column])
        return self._remembered(("levels", other and other.id, column), task)

    def reasons(self, listed: Ints) -> Job[pd.DataFrame]:
        """In words, which for a long list take longer than the numbers."""
        model, goal, other = self.calibrated(wait=False), self.goals.read(self.params), self.shown_file
        key = (
            "reasons",
            other and other.id,
            listed.tobytes(),
            goal,
            model is self.model,
            self._background_key,
        )
        task = partial(worded_reasons, model, self.shown_rows.take(listed), self.background, goal)
        return self._job(key, task, pool=None if is_quadratic(model.kernel) else self._services.slow)

    def waterfall(self, expansion: Expansion) -> Job[Waterfall]:
        key = ("waterfall", expansion.max_degree, *self._row_key)
        cost = expansion.term_count * (len(expansion.decision.coefficients) + 1000)
        return self._job(key, partial(waterfall, expansion, self.row_values()), cost)

    def shapley(self, columns: tuple[str, ...]) -> Job[Shapley]:
        key = ("shapley", columns, *self._row_key)
        return self._on_background(shapley_of_many, key, row=self.row_values(), columns=columns)

    def summary_rows(self) -> Ints:
        count = min(SUMMARY_ROWS, quick_row_count(self.model, self.background, self.classes))
        return seeded_subset(len(self.data), count, self._background_key[1] + 1)

    def shapley_summary(self, columns: tuple[str, ...]) -> Job[pd.DataFrame]:
        key, some = ("shapley summary", columns), self.data.take(self.summary_rows())
        return self._on_background(shapley_values, key, self._services.slow, rows=some, columns=columns)

    def summary_table(self, values: pd.DataFrame) -> pd.DataFrame:
        some = self.summary_rows()
        task = partial(summed_table, self.model, self.data, some, self.background, self.classes, values)
        return self._remembered(("summary table", self.classes, tuple(values), self._background_key), task)

    def _scored_key(self, scored: Scored) -> tuple[object, ...]:
        other = self.shown_file
        return other and other.id, scored.chances is None, bool(scored.held_out.any())

    @property
    def _row_key(self) -> tuple[object, ...]:
        other = self.shown_file
        return other and other.id, self.row, self.params.get("edits")
