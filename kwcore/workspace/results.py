"""Everything that can be worked out about a run, as jobs that are started once and remembered."""

from collections.abc import Callable
from dataclasses import asdict, replace
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from kwcore.analysis.effects import rows
from kwcore.analysis.effects.boundary import Boundary, boundary
from kwcore.analysis.effects.pair_detail import Surface, contributing_rows, pair_surface, pair_terms
from kwcore.analysis.effects.shapley import Shapley, quick_row_count, shapley, shapley_values
from kwcore.analysis.effects.strengths import Curve, own_effects, pair_strengths
from kwcore.analysis.effects.waterfall import Waterfall, waterfall
from kwcore.analysis.terms import ranking
from kwcore.analysis.terms.compare import Comparison, compare
from kwcore.analysis.terms.heatmaps import Heatmap, heatmap, strongest_columns
from kwcore.analysis.terms.ranking import Selection
from kwcore.analysis.trust.stability import stability
from kwcore.analysis.trust.verdict import Verdict, verdict
from kwcore.analysis.validation.predictions import Scored, score_model, score_rows
from kwcore.analysis.validation.scores import Scores, cross_validate
from kwcore.data.dataset import Dataset
from kwcore.errors import InputError
from kwcore.export.formula import Formula, formula
from kwcore.jobs.job import Job
from kwcore.jobs.pool import Pool
from kwcore.model.check import Check, check
from kwcore.model.cut import MAX_CHECKED_ROWS, default_cut
from kwcore.model.expansion import Expansion, expand
from kwcore.model.model import Model
from kwcore.model.settings import Settings
from kwcore.model.term_table import TermTable
from kwcore.sentences.pairs import background_sentence
from kwcore.space.arrays import Ints
from kwcore.store.layouts import SCORES
from kwcore.store.run import Run
from kwcore.workspace import view
from kwcore.workspace.runs import Runs
from kwcore.workspace.view import Params

T = TypeVar("T")

SUMMARY_ROWS = 50
MAX_PAIRED_COLUMNS = 60
# Work of about a tenth of a second is done in place, so that a link opens however busy the workers are.
_IN_PLACE_OPERATIONS = 2e9


class Results:
    """The results of one trained run, for the class pair, cut and background that a link names."""

    def __init__(self, runs: Runs, run: Run, params: Params) -> None:
        assert run.model is not None
        self.runs, self.run, self.params = runs, run, params
        self.model: Model = run.model
        self.classes = view.classes(self.model).read(params)
        self._services = runs.services

    @cached_property
    def data(self) -> Dataset:
        """The run's data, or else its support vectors."""
        if self.run.data is not None:
            return self.run.data
        return self._services.board.value((self.run.id, "vectors"), partial(rows.vectors_as_data, self.model))

    @cached_property
    def background(self) -> Dataset:
        return rows.background_of(self.data, *self._background_key)

    @property
    def background_sentence(self) -> str:
        return background_sentence(
            len(self.background), self.data, view.seed(self.params), self.run.data is not None
        )

    def cut(self) -> Job[int]:
        if chosen := view.cut(self.model).read(self.params) or self.model.kernel.last_degree:
            return Job.finished(chosen)
        task = partial(default_cut, self.model, self.model.decision(self.classes))
        return self._job(("cut",), task, self._cost(0) * 3)

    def expansion(self, cut: int) -> Expansion:
        key = (self.run.id, self.classes, "expansion", cut)
        return self._services.board.value(key, partial(expand, self.model, self.classes, cut))

    def held(self, expansion: Expansion, measure: str) -> TermTable | None:
        """Every term, where that is quickly had. All views of such a model share this one summation."""
        with_effect = ranking.effects_are_cheap(expansion)
        slow = expansion.term_count * len(expansion.decision.coefficients) > _IN_PLACE_OPERATIONS
        if slow or not ranking.fits_in_memory(expansion) or (measure == "effect" and not with_effect):
            return None
        return self._job(("terms", expansion.max_degree), partial(expansion.table, with_effect), 0).result()

    def ranked(self, expansion: Expansion, selection: Selection) -> Job[TermTable]:
        key = ("ranked", expansion.max_degree, selection)
        if (held := self.held(expansion, selection.measure)) is not None:
            return self._job(key, partial(ranking.rank_held, held, selection), 0)
        return self._job(key, partial(ranking.rank_streamed, expansion, selection))

    def heatmap(self, expansion: Expansion, features: Ints, measure: str, third: int | None) -> Job[Heatmap]:
        held = self.held(expansion, measure)
        key = ("heatmap", expansion.max_degree, tuple(features), measure, third)
        task = partial(heatmap, expansion, features, measure, third, held)
        return self._job(key, task, np.inf if held is None else 0)

    def check(self, expansion: Expansion) -> Job[Check]:
        return self._job(
            ("check", expansion.max_degree), partial(check, expansion), self._cost(expansion.term_count)
        )

    def boundary(self) -> Job[Boundary]:
        return self._job(("boundary",), partial(boundary, self.model, self.data, self.classes))

    def scores(self) -> Job[Scores]:
        if self.run.imported:
            return self._job(("scores",), partial(score_model, self.model, self.data))
        recipe = self.run.recipe
        task = partial(cross_validate, self.data, recipe.kernel, recipe.settings, recipe.folding)
        return self._kept("scores", task, SCORES.record, SCORES.read)

    def second_file(self, other: Run) -> Job[Scored]:
        if other.data is None:
            raise view.BadLink("rows", other.id)
        return self._job(("second file", other.id), partial(score_rows, self.model, other.data))

    @property
    def can_refit(self) -> bool:
        return not self.run.imported and self.model.task != "one-class"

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
        task = partial(stability, self.data, recipe.kernel, self.classes, **halves, **asdict(recipe.settings))
        return self._kept(self._stability_name, task, lambda table: table.to_dict("list"), _stability_table)

    def known_stability(self) -> pd.DataFrame | None:
        """The stability of the terms if it has been tested, without starting the test."""
        job = self._services.board.find((self.run.id, self._stability_name))
        if job is None and self._services.store.result(self.run.id, self._stability_name) is not None:
            job = self.stability()
        return job.result() if job is not None and job.succeeded else None

    def columns(self) -> Job[tuple[str, ...]]:
        """The input columns to work on: all, or for a wide model those of the leading terms."""
        if len(self.model.schema.inputs) <= MAX_PAIRED_COLUMNS:
            return Job.finished(self.model.schema.inputs)
        return self._job(("columns",), partial(strongest_columns, self.model, self.classes))

    def strengths(self, columns: tuple[str, ...]) -> Job[pd.DataFrame]:
        return self._on_background(pair_strengths, ("strengths", columns), columns=columns)

    def curves(self, columns: tuple[str, ...]) -> Job[tuple[Curve, ...]]:
        return self._on_background(own_effects, ("curves", columns), columns=columns)

    def surface(self, first: str, second: str) -> Job[Surface]:
        return self._on_background(pair_surface, ("surface", first, second), first=first, second=second)

    def pair_terms(
        self, expansion: Expansion, first: str, second: str
    ) -> Job[tuple[TermTable, pd.DataFrame]]:
        key = ("pair terms", expansion.max_degree, first, second)
        return self._job(
            key, partial(_pair_terms, expansion, first, second), self._cost(expansion.term_count)
        )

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

    def other(self) -> "Results | None":
        """The results of the run that the link compares this one with."""
        if (other_id := self.params.get("other")) is None:
            return None
        other = self.runs.open(other_id)
        if other.model is None:
            raise InputError("The run to compare with is not trained. Open it and train it first.")
        return Results(self.runs, other, {})

    def comparison(self, other: "Results", measure: str) -> Job[Comparison]:
        cut = view.cut(self.model).read(self.params)
        task = partial(compare, self.model, other.model, self.classes, measure, cut)
        return self._job(("compare", other.run.id, measure, cut), task)

    def formula(self, count: int | None) -> Job[Formula]:
        cut = view.cut(self.model).read(self.params)
        return self._job(("formula", count, cut), partial(formula, self.model, count, cut))

    @property
    def _background_key(self) -> tuple[int, int]:
        return view.background_size().read(self.params), view.seed(self.params)

    @property
    def _row_key(self) -> tuple[object, ...]:
        return view.row(self.params, len(self.data)), self.params.get("edits")

    @property
    def _stability_name(self) -> str:
        return f"stability {view.classes(self.model).token(self.params)}"

    def _cost(self, terms: int) -> float:
        """Roughly how many operations it takes to evaluate the kernel, and this many terms, on the data."""
        vectors, width = self.model.vectors.shape
        count = max(vectors, min(len(self.data), MAX_CHECKED_ROWS))
        return float(count * (vectors * (min(width, 1000) + 200) + 4 * terms) + 1000 * terms)

    def _on_background(
        self, function: Callable[..., T], key: tuple[object, ...], pool: Pool | None = None, **options: Any
    ) -> Job[T]:
        task = partial(function, self.model, background=self.background, classes=self.classes, **options)
        return self._job((*key, self._background_key), task, pool=pool)

    def _job(
        self, key: tuple[object, ...], task: Callable[[], T], cost: float = np.inf, pool: Pool | None = None
    ) -> Job[T]:
        board, whole_key = self._services.board, (self.run.id, self.classes, *key)
        if cost > _IN_PLACE_OPERATIONS:
            return board.job(whole_key, partial(self._submit, pool or self._services.quick, "view", task))
        job: Job[T] = Job()
        try:
            job.finish(board.value(whole_key, task))
        except InputError as error:
            job.fail(error)
        return job

    def _kept(
        self, name: str, task: Callable[[], T], to_json: Callable[[T], Any], from_json: Callable[[Any], T]
    ) -> Job[T]:
        """A result of many fits. It is stored, so that a link shows it without any."""
        board, store, run_id = self._services.board, self._services.store, self.run.id

        def keep(result: T) -> T:
            store.save_result(run_id, name, to_json(result))
            return result

        if (job := board.find((run_id, name))) is not None:
            return job
        if (record := store.result(run_id, name)) is not None:
            return board.job((run_id, name), lambda: Job.finished(from_json(record)))
        return board.job((run_id, name), lambda: self._submit(self._services.slow, name, task).then(keep))

    def _submit(self, pool: Pool, kind: str, task: Callable[[], T]) -> Job[T]:
        return pool.submit(task, f"{self.runs.owner} {kind}", self._services.config.time_limit)


def _stability_table(record: dict[str, list[Any]]) -> pd.DataFrame:
    table = pd.DataFrame(record)
    return table.assign(features=table.features.map(tuple), twins=table.twins.map(tuple))


def _pair_terms(expansion: Expansion, first: str, second: str) -> tuple[TermTable, pd.DataFrame]:
    return pair_terms(expansion, first, second), contributing_rows(expansion, first, second)
