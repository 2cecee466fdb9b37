"""Which pairs and columns really matter, in what shape, and how sure is that?"""

from collections.abc import Generator

import pandas as pd

from kwcore.analysis.effects.local_effects import MAX_COUNTED_ROWS, MAX_MOVED_ROWS
from kwcore.analysis.effects.rows import background_of, column_values
from kwcore.analysis.terms.heatmaps import ranked_pairs, strongest_part
from kwcore.analysis.terms.ranking import Selection, interactions
from kwcore.analysis.terms.text import require_some
from kwcore.analysis.trust.pair_tests import FoundPair, PairTests
from kwcore.analysis.trust.stability import stability_table
from kwcore.figures import bars, effects, matrices
from kwcore.figures.pairs import contrast_chart, surface_chart
from kwcore.sentences import pairs
from kwcore.space.terms import term_name
from kwcore.views.parts.phrases import with_short_names
from kwcore.views.parts.section import (
    Answer,
    Beside,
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
from kwcore.views.parts.wording import mark, unmarked
from kwcore.workspace import link_choices
from kwcore.workspace.results import Results
from kwcore.workspace.sections.weights import expanded, pair_link, ranked, term_table

_DRAWN_ROWS = 600
_DRAWN_PAIRS = 3


def chosen_columns(results: Results) -> Generator[Part, None, tuple[str, ...]]:
    return require_some((yield from wait(results.columns(), "Finding the strongest columns")))


def columns_note(results: Results, shown: int) -> Part:
    total = len(results.model.schema.inputs)
    return Note(f"Shown are the {shown} strongest of {total:,} columns.") if shown < total else None


def _answer(results: Results, sentence: str) -> Answer:
    return Answer(with_short_names(sentence, results.model))


def _notes(results: Results, sentences: list[str]) -> Part:
    return [Note(with_short_names(each, results.model)) for each in sentences]


def all_pairs(results: Results) -> Section:
    """The pairs that hold in the data, then all that the model has learned."""
    yield _found_pairs(results) if results.can_refit else None
    yield _strengths(results)
    if (tests := _finished_tests(results)) is not None:
        table = pd.DataFrame({"term": map(term_name, tests.table.features)}).join(tests.table[["p", "found"]])
        method = map(Note, pairs.method_sentences(tests, results.model))
        yield Folded([method, Table(table, "pair-tests", of_terms=True)], "How the pairs were tested")


def _finished_tests(results: Results) -> PairTests | None:
    """None until the tests are in, and if no pair could be tested."""
    if not results.can_refit or not (job := results.pair_tests()).succeeded:
        return None
    return None if job.result().table.empty else job.result()


def _found_pairs(results: Results) -> Section:
    tests = yield from wait(results.pair_tests(), "Testing the pairs")
    yield _answer(results, pairs.found_sentence(tests, results.model, results.classes))
    for number, found in enumerate(tests.found):
        if number == _DRAWN_PAIRS:
            others = [_said(results, tests, later) for later in tests.found[number:]]
            yield Folded(others, "The other pairs that were found")
            break
        shape = None
        if found.contrast is not None and found.contrast.means is not None:
            what = unmarked(pairs.observed_name(results.model, results.classes))
            shape = Plot(
                contrast_chart(found.contrast, f"The {what}", bool(results.classes)), f"shape-{number}"
            )
        yield Beside(f"found-{number}", _said(results, tests, found), shape)


def _said(results: Results, tests: PairTests, found: FoundPair) -> Section:
    yield with_short_names(pairs.pair_sentence(found, results.model, results.classes), results.model)
    first, second = map(results.model.schema.inputs.index, found.features)
    yield _use(results, tests, found)
    yield _notes(results, pairs.twin_sentences(found))
    yield Link("interactions", pair_link(first, second).changes, "Open this pair")


def _use(results: Results, tests: PairTests, found: FoundPair) -> Section:
    if results.model.kernel.is_separable:
        # Quietly, or each pair would draw the same progress bar.
        job = results.pair_use(tuple(each.features for each in tests.found))
        both = yield from wait(job, "Looking for this pair in the model", quietly=True)
        yield pairs.use_sentence(found, *(values[tests.found.index(found)] for values in both))


def _strengths(results: Results) -> Section:
    if not _has_strengths(results):
        yield Notice(
            "A model's pairs can be ranked with two columns or more, and a kernel other than sigmoid."
        )
        return
    columns = yield from chosen_columns(results)
    matrix = yield from wait(results.strengths(columns), "Measuring every pair")
    shown, strongest = strongest_part(matrix), ranked_pairs(matrix).value
    if not results.can_refit or results.model.kernel.last_degree == 1:
        yield (str if results.can_refit else Answer)(pairs.strength_sentence(strongest, results.model))
    if results.model.kernel.last_degree == 1:
        return
    places = [results.model.schema.inputs.index(name) for name in shown.columns]
    found = None if (tests := _finished_tests(results)) is None else [pair.features for pair in tests.found]
    chart = matrices.strength_matrix(shown, found)
    cells = Plot(chart, "strengths", opens=lambda x, y: pair_link(places[x], places[y]))
    ranking = bars.strength_bars(strongest, None if found is None else [*map(term_name, found)])
    yield Beside("strengths", cells, Plot(ranking, "strongest-pairs"), (3, 2))
    yield columns_note(results, len(shown))


def chosen_pair(results: Results) -> Generator[Part, None, tuple[str, str]]:
    """The link's pair, or else the first that was found, or else the model's strongest."""
    if pair := link_choices.pair(results.model, results.params):
        return pair
    if results.can_refit:
        yield from wait(results.pair_tests(), "Testing the pairs")
    if found := results.known_pairs():
        return found[0].features
    columns = yield from chosen_columns(results)
    if not _has_strengths(results):
        return columns[0], columns[-1]
    strongest = ranked_pairs((yield from wait(results.strengths(columns), "Measuring every pair"))).iloc[0]
    return strongest["first"], strongest["second"]


def pair(results: Results) -> Section:
    model, sides = results.model, results.sides
    first, second = yield from chosen_pair(results)
    if first == second:
        yield Notice("That is one column twice, so here is its own effect.")
        yield _effects(results, (first,), 600)
        return
    yield _verdict(results, first, second) if results.can_refit else None
    surface = yield from wait(results.surface(first, second), "Working out the surface")
    yield f"In the model, this pair has a strength of {surface.strength:.3g}."
    rows = None
    if results.with_rows:
        drawn = background_of(results.data, _DRAWN_ROWS, 0)
        targets = None if drawn.target is None else drawn.table[drawn.target]
        rows = (column_values(model, drawn, first), column_values(model, drawn, second), targets)
    joint = Plot(surface_chart(surface, sides, False, rows, results.classes), "joint")
    yield Beside("surfaces", joint, Plot(surface_chart(surface, sides, True), "pure"))
    if surface.rows < len(results.data):
        yield Note(f"The colours rest on a sample of {surface.rows:,} rows.")
    if rows and len(results.data) > _DRAWN_ROWS:
        yield Note(f"Points are {_DRAWN_ROWS} of the {len(results.data):,} rows.")
    yield _effects(results, (first, second), key="two-effects")
    yield Folded(_terms_and_rows(results, first, second), "The terms and rows behind this pair")


def _verdict(results: Results, first: str, second: str) -> Section:
    tests = yield from wait(results.pair_tests(), "Testing the pairs", quietly=True)
    found = next((each for each in tests.found if {first, second} == set(each.features)), None)
    if found is None:
        yield _answer(results, pairs.verdict_sentence(tests, first, second))
    else:
        yield _answer(results, pairs.pair_sentence(found, results.model, results.classes))


def what_matters(results: Results) -> Section:
    """Columns in the order of what shuffling them costs; where that cannot be had, of their effects."""
    job = results.importance() if results.can_refit else None
    if job is not None:
        yield _importance(results)
    if job is None or job.error is not None:
        columns = yield from chosen_columns(results)
        table = yield from wait(results.effects(columns), "Working out each column's effect")
        leading = tuple(effects.largest_effects(table))
        yield Answer(f"On its own, {mark(leading[0])} moves the model's value most.")
        yield Plot(effects.effects_chart(table, results.sides, leading), "own-effects")
    elif job.done():
        names = (name for name in job.result().table.column if name not in results.model.schema.texts)
        leading = tuple(names)[: effects.MAX_CURVES]
        yield _effects(results, leading)
    else:
        return
    yield columns_note(results, len(leading))
    method = (
        "An effect moves rows only a small step from their own values, and adds the steps up. So the model "
        "is never asked about rows far from real ones. Green dots hold the other columns' doing too, and "
        f"can differ from it. Up to {MAX_COUNTED_ROWS:,} rows are counted, and {MAX_MOVED_ROWS:,} moved."
    )
    yield Folded(Note(method))


def _importance(results: Results) -> Section:
    importance = yield from wait(results.importance(), "Shuffling each column")
    yield _answer(results, pairs.importance_sentence(importance))
    yield Plot(bars.importance_chart(importance), "importance")
    yield _notes(results, pairs.stand_in_sentences(importance))


def _effects(
    results: Results, columns: tuple[str, ...], width: int | None = None, key: str = "own-effects"
) -> Section:
    table = yield from wait(results.effects(columns), "Working out each column's effect")
    yield Plot(effects.effects_chart(table, results.sides, columns), key, width)


def stability(results: Results) -> Section:
    if not results.can_refit:
        yield Notice("Stability comes from refitting. Train a classifier or a regression here for it.")
        return
    tested = yield from wait(results.stability(), "Refitting on halves of the rows")
    yield _answer(results, pairs.stability_sentence(tested))
    _, terms = yield from ranked(results, Selection())
    joint = interactions(terms, results.model.schema)
    chart = bars.term_bars(
        joint if len(joint) else terms, results.model.features, "weight", results.sides, tested
    )
    yield Beside(
        "stability", Plot(chart, "bands"), Table(stability_table(tested), "stability", of_terms=True)
    )
    method = (
        "The model is refitted 40 times, each time on half of the rows. A band is wider than the refits' own "
        "range, so that hardly any of many terms stays clear of zero by chance. A product of columns must "
        "also be found by the pair tests, since it may only stand in for the curve of one of them. Twins are "
        "correlated pairs, any of which may be the true one."
    )
    yield Folded(Note(method))


def _has_strengths(results: Results) -> bool:
    return results.model.kernel.is_separable and len(results.model.schema.inputs) > 1


def _terms_and_rows(results: Results, first: str, second: str) -> Section:
    expansion = yield from expanded(results)
    held, rows = yield from wait(results.pair_terms(expansion, first, second), "Finding the pair's terms")
    if not len(held):
        yield Note("No term of this model holds both columns.")
        return
    terms: Part = ["Terms that hold both columns", term_table(held, results)]
    if results.model.settings and results.model.settings.solver == "landmarks":
        yield terms  # landmarks are random rows, and none of them is behind a weight
        return
    known = rows.row.notna().all()
    shown = pd.concat(
        [(rows.row if known else rows.vector) + 1, rows[["first", "second", "contribution"]]], axis=1
    )
    shown.columns = ["(row)" if known else "(support vector)", first, second, "(contribution)"]
    title = f"Training rows that add most to the weight of {mark(rows.term.iloc[0] if len(rows) else '')}"
    yield Beside("pair-tables", terms, results.if_rows([title, Table(shown)]))
