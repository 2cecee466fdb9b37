"""Which features and products carry the weight?"""

from collections.abc import Generator

from kwcore.analysis.terms import ranking
from kwcore.analysis.terms.heatmaps import strongest_features
from kwcore.analysis.terms.ranking import Selection, informative
from kwcore.analysis.trust.cautions import cautions, training_notes
from kwcore.data.raw_table import counted
from kwcore.figures import bars, fit, matrices
from kwcore.figures.section import (
    Answer,
    Beside,
    Caution,
    Folded,
    Link,
    Note,
    Notice,
    Part,
    Plot,
    Section,
    Table,
    wait,
)
from kwcore.model.expansion import Expansion
from kwcore.model.term_table import TermTable
from kwcore.sentences import words
from kwcore.sentences.weights import check_sentence, heatmap_notes, lead
from kwcore.workspace import view
from kwcore.workspace.results import Results


def expanded(results: Results) -> Generator[Part, None, Expansion]:
    return results.expansion((yield from wait(results.cut(), "Choosing where to cut the series")))


def ranked(results: Results, selection: Selection) -> Generator[Part, None, tuple[Expansion, TermTable]]:
    expansion = yield from expanded(results)
    return expansion, (yield from wait(results.ranked(expansion, selection), "Summing the weights"))


def findings(results: Results) -> Section:
    measure = view.measure(results.model).read(results.params)
    expansion, terms = yield from ranked(results, Selection(measure))
    yield Answer(lead(expansion, terms, measure))
    yield map(Caution, [*cautions(results.model), *results.data.warnings])


def heatmap(results: Results) -> Section:
    model, params = results.model, results.params
    measure = view.measure(model).read(params)
    expansion, terms = yield from ranked(results, Selection(measure))
    features = strongest_features(terms, model.schema, view.shown_features().read(params))
    third = (
        view.feature("third", "", model.features, (), params).read(params) if 3 in expansion.degrees else None
    )
    cells = yield from wait(results.heatmap(expansion, features, measure, third), "Summing the pairs")

    def opens(column: int, row: int) -> Link:
        return pair_link(cells.owners[column], cells.owners[row])

    yield Plot(matrices.term_heatmap(cells, results.sides), "heatmap", opens=opens)
    yield map(Note, heatmap_notes(cells, expansion))


def pair_link(first: int, second: int) -> Link:
    return Link("interactions", {"first": first, "second": second, "interactions": "pair"})


def largest_terms(results: Results) -> Section:
    model, params = results.model, results.params
    measure, degree = view.measure(model).read(params), view.degree((), params).read(params)
    holding = view.feature("feature", "", model.features, (), params).read(params)
    expansion, listed = yield from ranked(results, Selection(measure, degree, holding))
    found = ranking.search(listed, model.features, params.get("search", ""))
    if not len(found):
        yield Notice(f"No term up to degree {expansion.max_degree} matches. Clear the search or a filter.")
    else:
        leading = informative(found, model.schema)
        chart = bars.term_bars(leading, model.features, measure, results.sides, results.known_stability())
        greyed = " Grey terms multiply levels of one column, and are no interactions." * bool(
            model.schema.levels
        )
        numbers: list[Part] = [term_table(found, results), Note(f"{counted(len(found), 'term')}.{greyed}")]
        yield Beside("terms", Plot(chart, "terms"), numbers)
    if len(listed) == ranking.LISTED_TERMS:
        yield Note(f"Search covers the largest {len(listed):,} terms that pass the filters, which cover all.")


def term_table(terms: TermTable, results: Results) -> Table:
    shown = terms.take(slice(ranking.LISTED_TERMS))
    frame = shown.frame(results.model.features).drop(columns="features")
    return Table(frame, "all-terms", True, shown.within_a_category(results.model.schema))


def check(results: Results, with_charts: bool) -> Section:
    expansion = yield from expanded(results)
    found = yield from wait(results.check(expansion), "Checking the weights against the model")
    if with_charts:
        shares: Part = Notice("This model has no ‖w‖² to share out among the degrees.")
        if found.shares is not None:
            shares = Plot(bars.degree_bars(found.shares, found.exact), "degrees")
        yield Beside("check", results.if_rows(Plot(fit.check_chart(found), "check")), shares)
    sentence = check_sentence(found, expansion.max_degree)
    yield Caution(sentence) if found.quality in ("poor", "rough") else sentence


def method(results: Results) -> Section:
    measure = view.measure(results.model).read(results.params)
    yield Folded(map(Note, [words.MEASURE_HELP[measure], *training_notes(results.model, results.data)]))
    if results.model.reference is None:
        yield Link("data", {}, "For effects, and a check on real rows, add the model's data")
