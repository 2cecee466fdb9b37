"""How well a run predicts."""

from functools import partial

from kwcore.analysis.effects.boundary import Boundary, boundary
from kwcore.analysis.search.nested import Search
from kwcore.analysis.trust.cautions import cautions
from kwcore.analysis.validation.predictions import score_model
from kwcore.analysis.validation.scores import Scores, cross_validate
from kwcore.jobs.job import Job
from kwcore.store.codec import scores_from, scores_record
from kwcore.workspace.results import stripping
from kwcore.workspace.results.base import BaseResults, shareable, shareable_after


class ValidationResults(BaseResults):
    def boundary(self) -> Job[Boundary]:
        task = partial(boundary, self.model, self.data, self.classes)
        return self._job(("boundary",), task, pool=self._for_all_rows)

    @shareable_after(stripping.scores)
    def scores(self) -> Job[Scores]:
        if self.run.imported:
            return self._job(
                ("scores",), partial(score_model, self.model, self.data), pool=self._for_all_rows
            )
        if (record := self._services.store.result(self.run.id, "scores")) is not None:
            return Job.finished(scores_from(record))  # a search's, or from store format 1
        return self.validation()

    def search(self) -> Search | None:
        """The search that chose this model, if one did. It holds nothing of any row."""
        return self.runs.search_of(self.run)

    @shareable
    def cautions(self) -> list[str]:
        return cautions(self.model)

    def validation(self) -> Job[Scores]:
        """The scores of a run that was trained here, with each row's held-out values."""
        recipe, (data, drawn) = self.run.recipe, self._sample
        task = partial(cross_validate, data, recipe.kernel, recipe.settings, recipe.folding, drawn)
        return self._kept("validation", task, scores_record, scores_from)
