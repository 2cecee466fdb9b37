"""Which features and products carry the weight?"""

from collections.abc import Generator
from dataclasses import replace

import numpy as np

from kwcore.analysis.terms import ranking
from kwcore.analysis.terms.heatmaps import lacks_pair_terms, line_count, strongest_features
from kwcore.analysis.terms.ranking import Selection, informative
from kwcore.analysis.terms.search import search
from kwcore.analysis.terms.text import short_names
from kwcore.analysis.trust.cautions import training_notes
from kwcore.figures import bars, fit, matrices
from kwcore.model.expansion import Expansion
from kwcore.model.term_table import TermTable
from kwcore.sentences.findings import METHOD, UNTESTED
from kwcore.sentences.weights import check_sentence, heatmap_notes, lead, terms_note
from kwcore.views.parts import wording
from kwcore.views.parts.section import (
    Answer,
    Beside,
    Caution,
    Folded,
    Hint,
    Link,
    Note,
    Notice,
    Part,
    Plot,
    Section,
    Table,
    wait,
)
from kwcore.workspace import link_choices
from kwcore.workspace.results import Results
from kwcore.workspace.sections import text
from kwcore.workspace.sections.findings import is_flawed, stated


def expanded(results: Results) -> Generator[Part, None, Expansion]:
    return results.expansion((yield from wait(results.cut(), "Choosing where to cut the series")))


def ranked(results: Results, selection: Selection) -> Generator[Part, None, tuple[Expansion, TermTable]]:
    expansion = yield from expanded(results)
    return expansion, (yield from wait(results.ranked(expansion, selection), "Summing the weights"))


def findings(results: Results) -> Section:
    yield stated(results, untested=_described(results))
    yield map(Caution, [*results.cautions(), *results.data.warnings])


def _described(results: Results) -> Section:
    """Of a model that was trained here no pair is named, since that is for the tests to do."""
    measure = link_choices.measure(results.model).read(results.params)
    expansion, terms = yield from ranked(results, Selection(measure, None if results.run.imported else 1))
    if len(terms):
        yield Answer(f"{lead(expansion, terms, measure)} {UNTESTED}")
    if results.run.data is None:
        yield Link("data", {}, "For a score and effects, add the model's data")


def shows_columns(results: Results, expansion: Expansion) -> bool:
    """Whether the heatmap can have a line for each column, in place of one for each level."""
    schema = results.model.schema
    has_levels = line_count(schema, by_column=True) < len(schema.names)
    return has_levels and _third(results, expansion) is None and not lacks_pair_terms(expansion)


def _third(results: Results, expansion: Expansion) -> int | None:
    choice = link_choices.feature("third", "", results.model.features, (), results.params)
    return choice.read(results.params) if 3 in expansion.degrees else None


def heatmap(results: Results) -> Section:
    model, params = results.model, results.params
    measure = link_choices.measure(model).read(params)
    expansion, terms = yield from ranked(results, Selection(measure))
    by_column = shows_columns(results, expansion) and link_choices.BY_COLUMN.read(params)
    features = strongest_features(terms, model.schema, link_choices.shown_features().read(params), by_column)
    if model.schema.words:
        chosen = yield from text.heatmap_words(results, expansion, link_choices.shown_features().read(params))
        features, by_column = (features, by_column) if chosen is None else (chosen, False)
    job = results.heatmap(expansion, features, measure, _third(results, expansion), by_column)
    cells = yield from wait(job, "Summing the pairs")
    if model.schema.words and not by_column:
        cells = replace(cells, names=tuple(map(short_names(model).__getitem__, features)))

    def opens(column: int, row: int) -> Link:
        owners = cells.owners[[column, row]]
        if owners.min() >= len(model.schema.without_words.inputs):
            return text.term_link(results, np.searchsorted(model.schema.owners, owners))
        return pair_link(*owners)

    flawed, found = is_flawed(results), None
    if results.can_refit and not flawed and cells.third is None and results.pair_tests().succeeded:
        found = cells.cells_of([pair.features for pair in results.known_pairs()], model.schema)
    chart = matrices.term_heatmap(cells, results.sides, found, faded=flawed)
    yield Plot(chart, "heatmap", opens=opens)
    opened = "see the rows that hold its words" if model.schema.words else "open that pair"
    yield Hint(f"Click a cell to {opened}.")
    notes = ["The diagonal is a column's own curve."] * (not model.schema.words)
    yield Note(" ".join([*notes, *heatmap_notes(cells, expansion)])) or None


def leading_words(results: Results) -> Section:
    if results.model.schema.words:
        yield text.words(results, (yield from expanded(results)))


def all_classes(results: Results) -> Section:
    model, expansion = results.model, (yield from expanded(results))
    job = results.overview(expansion, link_choices.measure(model).read(results.params))
    found = yield from wait(job, "Summing each class's weights")

    def opens(column: int, row: int) -> Link:
        shown = "words" if model.schema.words else "heatmap"
        return Link(
            "weights", {"weights": shown, "classes": link_choices.pair_token(*found.rival(row, column))}
        )

    yield Plot(matrices.overview_chart(found, model, is_flawed(results)), "overview", opens=opens)
    yield Hint("Click a cell to open that class against the one that differs most from it.")
    if len(found.classes) < len(model.classes):
        yield Note(f"Shown are {len(found.classes)} of {len(model.classes)} classes.")


def pair_link(first: int, second: int) -> Link:
    return Link("interactions", {"first": first, "second": second, "interactions": "pair"})


def largest_terms(results: Results) -> Section:
    model, params = results.model, results.params
    measure, degree = link_choices.measure(model).read(params), link_choices.degree((), params).read(params)
    holding = link_choices.feature("feature", "", model.features, (), params).read(params)
    expansion, listed = yield from ranked(results, Selection(measure, degree, holding))
    found = search(listed, model.features, params.get("search", ""))
    if not len(found):
        yield Notice(f"No term up to degree {expansion.max_degree} matches. Clear the search or a filter.")
        return
    table, leading = term_table(found, results), informative(found, model.schema)
    chart = bars.term_bars(leading, model.features, measure, results.sides)
    opens = text.opener(results, leading.factors) if model.schema.words else None
    yield Beside(
        "terms", Plot(replace(chart, table=table.frame), "terms", opens=opens), replace(table, key=None)
    )
    has_grey = table.greyed is not None and bool(table.greyed.any())
    yield Note(terms_note(len(found), len(listed), has_grey))


def term_table(terms: TermTable, results: Results) -> Table:
    shown = terms.take(slice(ranking.LISTED_TERMS))
    frame = shown.frame(results.model.features).drop(columns="features")
    return Table(frame, "all-terms", True, shown.within_a_category(results.model.schema))


def check(results: Results, with_charts: bool) -> Section:
    """A poor fit stands above the picture. The rest is folded away, unless its charts are asked for."""
    model, expansion = results.model, (yield from expanded(results))
    found = yield from wait(
        results.check(expansion), "Checking the weights against the model", not with_charts
    )
    sentence, is_poor = check_sentence(found, expansion.max_degree), found.quality in ("poor", "rough")
    if is_poor or with_charts:
        yield Caution(sentence) if is_poor else sentence
    if with_charts:
        shares: Part = Notice("This model has no ‖w‖² to share out among the degrees.")
        if found.shares is not None:
            shares = Plot(bars.degree_bars(found.shares, found.exact), "degrees")
        yield Beside("check", results.if_rows(Plot(fit.check_chart(found), "check")), shares)
    measures = [wording.MEASURE_HELP[name] for name in link_choices.measure(model).options]
    folded = None if is_poor or with_charts else sentence
    yield Folded(
        [
            METHOD if results.can_refit else None,
            " ".join(measures),
            folded,
            *training_notes(model, results.data),
        ]
    )
