"""The expansion of a run, and the views of its terms."""

from functools import partial
from typing import Self

import numpy as np

from kwcore.analysis.terms import ranking
from kwcore.analysis.terms.compare import Comparison, compare
from kwcore.analysis.terms.heatmaps import Heatmap, column_heatmap, heatmap
from kwcore.analysis.terms.overview import Overview, overview
from kwcore.analysis.terms.ranking import Selection
from kwcore.analysis.terms.segments import TargetSummary, target_summary
from kwcore.analysis.terms.text import common_terms
from kwcore.errors import InputError
from kwcore.export.formula.writing import Formula, formula
from kwcore.jobs.job import Job
from kwcore.model.check import Check, check
from kwcore.model.cut import default_cut
from kwcore.model.expansion import Expansion, expand
from kwcore.model.term_table import TermTable
from kwcore.space.arrays import Ints
from kwcore.workspace import link_choices
from kwcore.workspace.results import stripping
from kwcore.workspace.results.base import IN_PLACE_OPERATIONS, BaseResults, shareable, shareable_after


class TermResults(BaseResults):
    @shareable
    def cut(self) -> Job[int]:
        if chosen := link_choices.cut(self.model).read(self.params) or self.model.kernel.last_degree:
            return Job.finished(chosen)
        task = partial(default_cut, self.model, self.model.decision(self.classes))
        return self._job(("cut",), task, self._cost(0) * 3)

    @shareable
    def expansion(self, cut: int) -> Expansion:
        key = (self.run.id, self.classes, "expansion", cut)
        return self._services.cache.value(key, partial(expand, self.model, self.classes, cut))

    @shareable
    def held(self, expansion: Expansion, measure: str) -> TermTable | None:
        """Every term, where that is quickly had. All views of such a model share this one summation."""
        with_effect = ranking.effects_are_cheap(expansion)
        slow = expansion.term_count * len(expansion.decision.coefficients) > IN_PLACE_OPERATIONS
        if slow or not ranking.fits_in_memory(expansion) or (measure == "effect" and not with_effect):
            return None
        return self._job(("terms", expansion.max_degree), partial(expansion.table, with_effect), 0).result()

    def ranked(self, expansion: Expansion, selection: Selection) -> Job[TermTable]:
        if self.with_rows or not self.model.schema.words:
            return self._ranked(expansion, selection)
        return self._common(expansion, selection)

    @shareable
    def _common(self, expansion: Expansion, selection: Selection) -> Job[TermTable]:
        task = partial(_common_terms, expansion, selection)
        return self._job(("common terms", expansion.max_degree, selection), task)

    @shareable
    def _ranked(self, expansion: Expansion, selection: Selection) -> Job[TermTable]:
        key = ("ranked", expansion.max_degree, selection)
        if (held := self.held(expansion, selection.measure)) is not None:
            return self._job(key, partial(ranking.rank_held, held, selection), 0)
        return self._job(key, partial(ranking.rank_streamed, expansion, selection))

    @shareable
    def heatmap(
        self, expansion: Expansion, features: Ints, measure: str, third: int | None, by_column: bool = False
    ) -> Job[Heatmap]:
        held = self.held(expansion, measure)
        key = ("heatmap", expansion.max_degree, tuple(features), measure, third, by_column)
        task = partial(heatmap, expansion, features, measure, third, held)
        if by_column:
            task = partial(column_heatmap, expansion, features, measure)
        return self._job(key, task, np.inf if held is None else 0)

    @shareable
    def overview(self, expansion: Expansion, measure: str) -> Job[Overview]:
        cost = self._cost(expansion.term_count) * len(self.model.classes)
        return self._job(
            ("overview", expansion.max_degree, measure), partial(overview, expansion, measure), cost
        )

    @shareable_after(stripping.check)
    def check(self, expansion: Expansion) -> Job[Check]:
        return self._job(
            ("check", expansion.max_degree), partial(check, expansion), self._cost(expansion.term_count)
        )

    @shareable
    def target_summary(self) -> TargetSummary:
        return self._job(("target summary",), partial(target_summary, self.model, self.data), 0).result()

    def other(self) -> Self | None:
        """The results of the run that the link compares this one with."""
        if (other_id := self.params.get("other")) is None:
            return None
        other = self.runs.open(other_id)
        if other.model is None:
            raise InputError("The run to compare with is not trained. Open it and train it first.")
        return type(self)(self.runs, other, {})

    @shareable
    def comparison(self, other: BaseResults, measure: str) -> Job[Comparison]:
        cut = link_choices.cut(self.model).read(self.params)
        task = partial(compare, self.model, other.model, self.classes, measure, cut)
        return self._job(("compare", other.run.id, measure, cut), task)

    def formula(self, count: int | None) -> Job[Formula]:
        cut = link_choices.cut(self.model).read(self.params)
        return self._job(("formula", count, cut), partial(formula, self.model, count, cut))


def _common_terms(expansion: Expansion, selection: Selection) -> TermTable:
    return common_terms(expansion.model, ranking.rank_streamed(expansion, selection))
