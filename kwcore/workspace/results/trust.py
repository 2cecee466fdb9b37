"""Which parts of a run hold for the data."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from kwcore.analysis.trust.stability import stability
from kwcore.analysis.trust.verdict import Verdict, verdict
from kwcore.jobs.job import Job
from kwcore.model.settings import Settings
from kwcore.workspace import view
from kwcore.workspace.results.base import BaseResults


class TrustResults(BaseResults):
    def verdict(self) -> Job[Verdict]:
        """It depends on the rows alone, so runs that differ in kernel or C share one."""
        settings = self.run.recipe.settings
        svm_type = "c-svc" if self.model.classes else "epsilon-svr"
        plain, folding = Settings(svm_type, gaps=settings.gaps), replace(self.run.recipe.folding, count=2)
        task = partial(verdict, self.data, plain, self.classes, folding=folding)
        start = partial(self._submit, self._services.slow, "verdict", task)
        return self._services.board.job((self.run.data_id, "verdict", plain, folding, self.classes), start)

    def stability(self) -> Job[pd.DataFrame]:
        recipe = self.run.recipe
        halves: dict[str, Any] = {"group": recipe.folding.group, "in_order": recipe.folding.kind == "order"}
        task = partial(
            stability, self.data, recipe.kernel, self.classes, **halves, **recipe.settings.parameters
        )
        return self._kept(self._stability_name, task, lambda table: table.to_dict("list"), _stability_table)

    def known_stability(self) -> pd.DataFrame | None:
        """The stability of the terms if it has been tested, without starting the test."""
        job = self._services.board.find((self.run.id, self._stability_name))
        if job is None and self._services.store.result(self.run.id, self._stability_name) is not None:
            job = self.stability()
        return job.result() if job is not None and job.succeeded else None

    @property
    def _stability_name(self) -> str:
        return f"stability {view.classes(self.model).token(self.params)}"


def _stability_table(record: dict[str, list[Any]]) -> pd.DataFrame:
    table = pd.DataFrame(record)
    return table.assign(features=table.features.map(tuple), twins=table.twins.map(tuple))
