"""A run's report and its snippet, gathered from the same results that the pages show."""

from dataclasses import replace

import pandas as pd

from kwcore.export.report import report_html
from kwcore.export.snippet import import_snippet, snippet
from kwcore.export.tables import weights_csv
from kwcore.model.expansion import Expansion
from kwcore.store.bundle import export_bundle
from kwcore.views.parts import wording
from kwcore.views.parts.section import Folded, Note, Part, Table
from kwcore.workspace import link_choices
from kwcore.workspace.results import Results
from kwcore.workspace.results_only import without_rows
from kwcore.workspace.sections import (
    chances,
    comparison,
    explain,
    explore,
    interactions,
    search,
    train,
    weights,
)

HOLDS = {
    True: "Full report. It holds values of single rows: points in charts, and rows that it explains.",
    False: "Results only. It holds no row of the data, but does hold names, levels and summary figures.",
}


def snippet_of(results: Results) -> str:
    run, cut = results.run, link_choices.cut(results.model).read(results.params)
    run.require_rows()
    if not run.imported:
        options = {**run.options, "target": results.data.target or ""}
        return snippet(
            run.main_file.name, options, run.recipe.kernel, run.recipe.settings, results.classes, cut
        )
    ranges, names = (run.files[role].name if role in run.files else None for role in ("ranges", "names"))
    return import_snippet(run.main_file.name, ranges, names, results.classes, cut)


def report_of(results: Results, with_rows: bool = False) -> bytes:
    """It waits for what is not worked out yet, apart from stability and sweeps."""
    runs, entry = results.runs, results.runs.entry(results.run)
    shown = results
    if not with_rows:
        shown = Results(runs, without_rows(results.run, results.run.id), results.params)
    params = shown.params
    has_pairs, names_a_row = results.model.kernel.last_degree != 1, "row" in params or "edits" in params
    chapters: dict[str, list[Part]] = {
        "Weights": [
            weights.findings(shown),
            weights.all_classes(shown) if len(results.model.classes) > 2 else None,
            weights.leading_words(shown),
            weights.heatmap(shown) if has_pairs else None,
            weights.largest_terms(shown),
            Folded(weights.check(shown, with_charts=True), "How closely the terms follow the model"),
        ],
        "Interactions": [
            interactions.all_pairs(shown),
            interactions.pair(shown) if has_pairs else None,
            interactions.what_matters(shown),
            None if results.known_stability() is None else interactions.stability(shown),
            Note(results.background_sentence),
        ],
        "Explain": [
            results.if_rows(explain.one_row(shown)) if names_a_row else None,
            explain.summary(shown),
        ],
        "Settings and scores": [
            train.scores(shown),
            chances.reliability(shown),
            train.second_file(shown),
            Table(pd.DataFrame({"": wording.facts_of(results.run)})),
        ],
        "Explore": [search.whole_search(shown), explore.whole_sweep(shown)],
        "Compare": [comparison.comparison(shown)],
    }
    title = entry.title or f"Kernel Weights: {entry.file}"
    return report_html(title, [entry.note, HOLDS[shown.with_rows]], chapters, runs.services.cache.wait_for)


def weights_of(results: Results, expansion: Expansion) -> bytes:
    """Every term, under the names that this reader may see: a results-only link keeps back rare words."""
    model = replace(expansion.model, schema=results.model.schema)
    return b"".join(weights_csv(replace(expansion, model=model)))


def bundle_of(results: Results) -> bytes:
    results.run.require_rows()
    return export_bundle(results.runs.services.store, results.run.id, results.params.get("sweep"))
