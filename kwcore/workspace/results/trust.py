"""Which parts of a run hold for the data."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from kwcore.analysis.effects.local_effects import leading_inputs
from kwcore.analysis.terms.text import require_some
from kwcore.analysis.trust.differences import Difference, differences
from kwcore.analysis.trust.findings import MAX_FINDINGS, candidates
from kwcore.analysis.trust.importance import Importance, importance
from kwcore.analysis.trust.pair_tests import FoundPair, PairTests, find_pairs
from kwcore.analysis.trust.stability import stability
from kwcore.data.dataset import Dataset
from kwcore.jobs.job import Job
from kwcore.model.model import Model
from kwcore.model.settings import Settings
from kwcore.store.run import Recipe
from kwcore.workspace import link_choices
from kwcore.workspace.results.base import BaseResults, shareable


class TrustResults(BaseResults):
    @shareable
    def pair_tests(self) -> Job[PairTests]:
        """They depend on the rows alone, so runs that differ in kernel or C share them."""
        settings = self.run.recipe.settings
        svm_type = "c-svc" if self.model.classes else "epsilon-svr"
        plain, folding = Settings(svm_type, gaps=settings.gaps), replace(self.run.recipe.folding, count=2)
        task = partial(find_pairs, self._sample[0], plain, self.classes, folding)
        start = partial(self._submit, self._services.quick.submit, "pair tests", task)
        return self._services.cache.job((self.run.data_id, "pair tests", plain, folding, self.classes), start)

    @shareable
    def known_pairs(self) -> tuple[FoundPair, ...]:
        """The pairs that were found; none until the tests are in."""
        return job.result().found if self.can_refit and (job := self.pair_tests()).succeeded else ()

    @shareable
    def importance(self) -> Job[Importance]:
        recipe = self.run.recipe
        task = partial(_importance, self.model, self._sample[0], recipe)
        return self._kept("importance", task, _importance_record, _importance_from)

    @shareable
    def differences(self, importance: Importance) -> Job[tuple[Difference, ...]]:
        columns = candidates(importance.table[~importance.table.column.isin(self.model.schema.texts)])
        task = partial(differences, self.model, self.data, columns, MAX_FINDINGS)
        return self._job(("differences",), task, pool=self._for_all_rows)

    @shareable
    def stability(self) -> Job[pd.DataFrame]:
        recipe = self.run.recipe
        halves: dict[str, Any] = {"group": recipe.folding.group, "in_order": recipe.folding.kind == "order"}
        task = partial(
            stability, self._sample[0], recipe.kernel, self.classes, **halves, **recipe.settings.parameters
        )
        return self._kept(self._stability_name, task, lambda table: table.to_dict("list"), _stability_table)

    @shareable
    def known_stability(self) -> pd.DataFrame | None:
        """The stability of the terms if it has been tested, without starting the test."""
        job = self._services.cache.find((self.run.id, self._stability_name))
        if job is None and self._services.store.result(self.run.id, self._stability_name) is not None:
            job = self.stability()
        return job.result() if job is not None and job.succeeded else None

    @property
    def _stability_name(self) -> str:
        return f"stability {link_choices.classes(self.model).token(self.params)}"


def _importance(model: Model, data: Dataset, recipe: Recipe) -> Importance:
    return importance(
        data, recipe.kernel, recipe.settings, recipe.folding, require_some(leading_inputs(model, None))
    )


def _importance_record(found: Importance) -> dict[str, Any]:
    return {
        "table": found.table.to_dict("list"),
        "metric": found.metric,
        "rows": found.rows,
        "sampled": found.sampled,
    }


def _importance_from(record: dict[str, Any]) -> Importance:
    table = pd.DataFrame(record["table"]).rename(columns={"stand_ins": "correlated_with"})
    table = table.assign(correlated_with=table.correlated_with.map(tuple))
    return Importance(table, record["metric"], record["rows"], record["sampled"])


def _stability_table(record: dict[str, list[Any]]) -> pd.DataFrame:
    table = pd.DataFrame(record)
    return table.assign(features=table.features.map(tuple), twins=table.twins.map(tuple))
