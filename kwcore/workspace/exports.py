"""A run's report and its snippet, gathered from the same results that the pages show."""

from collections.abc import Callable, Iterator

import pandas as pd

from kwcore.analysis.effects.rows import predicted_for
from kwcore.analysis.search.sweep_views import cells_along
from kwcore.analysis.terms.heatmaps import ranked_pairs, strongest_features, strongest_part
from kwcore.analysis.terms.ranking import Selection, informative, interactions
from kwcore.analysis.trust.cautions import cautions, training_notes
from kwcore.analysis.trust.stability import stability_table
from kwcore.errors import InputError
from kwcore.export.report import Part, Section, report_html
from kwcore.export.snippet import import_snippet, snippet
from kwcore.figures import bars, effects, fit, matrices, sweeps
from kwcore.jobs.job import JobError
from kwcore.model.expansion import Expansion
from kwcore.sentences import words
from kwcore.sentences.exploring import (
    comparison_warnings,
    moved_sentence,
    persistence_sentence,
    series_warnings,
    sweep_sentence,
)
from kwcore.sentences.pairs import stability_sentence, strength_sentence, verdict_sentence
from kwcore.sentences.predictions import row_sentence, score_sentence, summary_sentence
from kwcore.sentences.weights import check_sentence, heatmap_notes, lead
from kwcore.workspace import view
from kwcore.workspace.results import Results
from kwcore.workspace.sweeps import Sweeping


def snippet_of(results: Results) -> str:
    run, cut = results.run, view.cut(results.model).read(results.params)
    if not run.imported:
        options = {**run.options, "target": results.data.target or ""}
        return snippet(
            run.main_file.name, options, run.recipe.kernel, run.recipe.settings, results.classes, cut
        )
    ranges, names = (run.files[role].name if role in run.files else None for role in ("ranges", "names"))
    return import_snippet(run.main_file.name, ranges, names, results.classes, cut)


def report_of(results: Results) -> bytes:
    """It waits for what is not worked out yet, apart from stability and sweeps. It holds no raw rows."""
    entry, report = results.runs.entry(results.run), _Report(results)
    makers: dict[str, Callable[[], Iterator[Part]]] = {
        "Weights": report.weights,
        "Settings and scores": report.scores,
        "Interactions": report.interactions,
        "Explain": report.explain,
        "Explore": report.sweep,
        "Compare": report.comparison,
    }
    sections = []
    for title, make in makers.items():
        section = Section(title)
        try:
            for part in make():
                section.parts.append(part)
        except (InputError, JobError) as error:
            section.parts.append(f"The rest of this section is left out. {error}")
        sections += [section] * bool(section.parts)
    return report_html(entry.title or f"Kernel Weights: {entry.file}", entry.note, sections)


class _Report:
    def __init__(self, results: Results) -> None:
        self._results, self._model, self._params = results, results.model, results.params
        self._wait = results.runs.services.board.wait_for
        self._sides = words.sides_of(results.model, results.classes)

    def weights(self) -> Iterator[Part]:
        results, model, expansion = self._results, self._model, self._expansion()
        measure, stability = view.measure(model).read(self._params), results.known_stability()
        ranked, check = (
            self._wait(results.ranked(expansion, Selection(measure))),
            self._wait(results.check(expansion)),
        )
        yield lead(expansion, ranked, measure)
        if results.can_refit:
            yield verdict_sentence(self._wait(results.verdict()), model, results.classes)
        yield from [
            check_sentence(check, expansion.max_degree),
            *cautions(model),
            *results.data.warnings,
        ]
        if model.kernel.last_degree != 1:
            features = strongest_features(ranked, model.schema, view.shown_features().read(self._params))
            choice = view.feature("third", "", model.features, (), self._params)
            third = choice.read(self._params) if 3 in expansion.degrees else None
            heatmap = self._wait(results.heatmap(expansion, features, measure, third))
            yield from [
                matrices.term_heatmap(heatmap, self._sides, stability),
                *heatmap_notes(heatmap, expansion),
            ]
        yield bars.term_bars(
            informative(ranked, model.schema), model.features, measure, self._sides, stability
        )
        yield words.MEASURE_HELP[measure]
        if check.shares is not None:
            yield bars.degree_bars(check.shares, check.exact)

    def scores(self) -> Iterator[Part]:
        results = self._results
        yield pd.DataFrame({"": words.facts_of(results.run)})
        yield from training_notes(self._model, results.data)
        found = [] if results.run.data is None else [self._wait(results.scores())]
        if "rows" in self._params:
            found.append(self._wait(results.second_file(results.runs.open(self._params["rows"]))).scores)
        for scores in found:
            yield score_sentence(scores)
            if scores.metrics:
                yield from [scores.frame(), fit.outcome_chart(scores, self._model, with_rows=False)]

    def interactions(self) -> Iterator[Part]:
        results, model = self._results, self._model
        columns, pair = self._wait(results.columns()), view.pair(model, self._params)
        yield results.background_sentence
        if len(columns) > 1 and model.kernel.is_separable:
            strengths = self._wait(results.strengths(columns))
            ranked = ranked_pairs(strengths)
            yield strength_sentence(ranked.value, model)
            if model.kernel.last_degree != 1:
                yield from [
                    matrices.strength_matrix(strongest_part(strengths)),
                    bars.strength_bars(ranked.value),
                ]
                pair = pair or (ranked["first"].iloc[0], ranked["second"].iloc[0])
        if pair is not None and pair[0] != pair[1]:
            surface = self._wait(results.surface(*pair))
            yield from (effects.surface_chart(surface, self._sides, pure) for pure in (False, True))
        yield effects.curves_chart(effects.strongest_curves(self._wait(results.curves(columns))), self._sides)
        if (stability := results.known_stability()) is not None:
            joint = interactions(self._wait(results.ranked(self._expansion(), Selection())), model.schema)
            yield stability_sentence(stability)
            if len(joint):
                yield bars.term_bars(joint, model.features, "weight", self._sides, stability)
            if (table := stability_table(stability)).stable.any():
                yield (
                    f"The largest stable terms, at most {bars.MAX_BARS}. Low and high are the ends of each "
                    "band. Twins are correlated pairs, any of which may be the true one."
                )
                yield table[table.stable].drop(columns="stable").head(bars.MAX_BARS)
        elif results.can_refit:
            yield "The stability of the terms has not been tested for this run."

    def explain(self) -> Iterator[Part]:
        results, columns = self._results, self._wait(self._results.columns())
        has_shapley = self._model.kernel.is_separable
        if "row" in self._params or "edits" in self._params:
            waterfall, predicted = (
                self._wait(results.waterfall(self._expansion())),
                predicted_for(self._model, results.row_values()),
            )
            yield row_sentence(self._model, results.classes, results.row_name, predicted, waterfall)
            yield bars.waterfall_chart(waterfall, self._sides)
            if has_shapley:
                yield bars.shapley_chart(self._wait(results.shapley(columns)), self._sides)
        if has_shapley:
            values = self._wait(results.shapley_summary(columns))
            yield from [
                summary_sentence(values),
                bars.mean_shapley_bars(values),
                results.background_sentence,
            ]

    def sweep(self) -> Iterator[Part]:
        if "sweep" not in self._params:
            return
        results, params = self._results, self._params
        sweeping = Sweeping(results.runs, results.run, params["sweep"])
        sweep = sweeping.so_far(view.sweep_metric(self._model).read(params))
        weights, colour = self._wait(sweeping.weights(sweep, results.classes)), view.sweep_colour(sweep)
        yield sweep_sentence(sweep)
        yield sweeps.grid_chart(sweep, weights, colour.token(params), colour.options[colour.token(params)][0])
        along, normalised = view.sweep_axis(sweep).read(params), view.PATH_SCALE.read(params)
        cells = cells_along(sweep.plan, along, view.sweep_cell(sweep).read(params))
        yield sweeps.paths_chart(
            sweep, weights.paths(cells, normalised, view.PATH_TERMS.read(params)), along, cells, normalised
        )
        yield from series_warnings(weights, [*cells, *sweep.near_best])
        if sweep.near_best:
            yield persistence_sentence(weights.persistent(sweep.near_best), len(sweep.near_best))

    def comparison(self) -> Iterator[Part]:
        if (other := self._results.other()) is None:
            return
        measure = view.measure(self._model, other.model, name="by", preferred="effect").read(self._params)
        comparison = self._wait(self._results.comparison(other, measure))
        yield from [
            moved_sentence(comparison, measure),
            *comparison_warnings(comparison, measure),
        ]
        yield pd.DataFrame(
            {"This run": words.facts_of(self._results.run), "The other run": words.facts_of(other.run)}
        )
        yield from matrices.compared_heatmaps(
            comparison, self._sides, words.sides_of(other.model, comparison.second_classes)
        )
        yield bars.change_bars(comparison.moved, measure)

    def _expansion(self) -> Expansion:
        return self._results.expansion(self._wait(self._results.cut()))
