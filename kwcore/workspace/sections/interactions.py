"""Which pairs really matter, in what shape, and how sure is that?"""

from collections.abc import Generator

import pandas as pd

from kwcore.analysis.effects.rows import background_of, column_values
from kwcore.analysis.terms.heatmaps import ranked_pairs, strongest_part
from kwcore.analysis.terms.ranking import Selection, interactions
from kwcore.analysis.trust.stability import stability_table
from kwcore.figures import bars, effects, matrices
from kwcore.figures.section import Answer, Beside, Note, Notice, Part, Plot, Section, Table, wait
from kwcore.sentences import words
from kwcore.sentences.pairs import stability_sentence, strength_sentence
from kwcore.workspace import view
from kwcore.workspace.results import Results
from kwcore.workspace.sections.weights import expanded, pair_link, ranked, term_table

_DRAWN_ROWS = 600


def chosen_columns(results: Results) -> Generator[Part, None, tuple[str, ...]]:
    return (yield from wait(results.columns(), "Finding the strongest columns"))


def columns_note(results: Results, shown: int) -> Part:
    total = len(results.model.schema.inputs)
    return Note(f"Shown are the {shown} strongest of {total:,} columns.") if shown < total else None


def strengths(results: Results) -> Section:
    if not _has_strengths(results):
        yield Notice("Ranking all pairs takes two columns or more, and a kernel other than sigmoid.")
        return
    columns = yield from chosen_columns(results)
    matrix = yield from wait(results.strengths(columns), "Measuring every pair")
    shown, pairs = strongest_part(matrix), ranked_pairs(matrix).value
    places = [results.model.schema.inputs.index(name) for name in shown.columns]
    cells = Plot(
        matrices.strength_matrix(shown), "strengths", opens=lambda x, y: pair_link(places[x], places[y])
    )
    yield (str if results.can_refit else Answer)(strength_sentence(pairs, results.model))
    yield Beside("strengths", cells, Plot(bars.strength_bars(pairs), "strongest-pairs"), (3, 2))
    yield Note("Strength is what the model does; the verdict and Stability say if it is real.")
    yield columns_note(results, len(shown))


def chosen_pair(results: Results) -> Generator[Part, None, tuple[str, str]]:
    """The link's pair, or else the strongest."""
    if pair := view.pair(results.model, results.params):
        return pair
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
        curves = yield from wait(results.curves((first,)), "Working out the effect")
        yield Plot(effects.curves_chart(curves, sides), "own-effect", 600)
        return
    surface = yield from wait(results.surface(first, second), "Working out the surface")
    yield f"{words.mark(first)} and {words.mark(second)} interact with a strength of {surface.strength:.3g}."
    drawn = background_of(results.data, _DRAWN_ROWS, 0)
    targets = None if drawn.target is None else drawn.table[drawn.target]
    rows = results.if_rows((column_values(model, drawn, first), column_values(model, drawn, second), targets))
    joint = Plot(effects.surface_chart(surface, sides, False, rows, results.classes), "joint")
    yield Beside("surfaces", joint, Plot(effects.surface_chart(surface, sides, True), "pure"))
    points = (
        f"Points are {len(drawn)} of {len(results.data):,} rows. Where there are none, the model is guessing."
    )
    yield results.if_rows(Note(points))
    yield Plot(
        effects.curves_chart(effects.own_effects_of(surface), sides, "The two own effects"), "own-effects"
    )
    yield _terms_and_rows(results, first, second)


def own_effects(results: Results) -> Section:
    columns = yield from chosen_columns(results)
    curves = yield from wait(results.curves(columns), "Working out each column's effect")
    strongest = effects.strongest_curves(curves)
    yield f"On its own, {words.mark(strongest[0].column)} moves the model's value most."
    yield Plot(effects.curves_chart(strongest, results.sides), "own-effects")
    yield columns_note(results, len(strongest))


def stability(results: Results) -> Section:
    if not results.can_refit:
        yield Notice("Stability comes from refitting. Train a classifier or a regression here for it.")
        return
    tested = yield from wait(results.stability(), "Refitting on halves of the rows")
    yield stability_sentence(tested)
    _, terms = yield from ranked(results, Selection())
    joint = interactions(terms, results.model.schema)
    chart = bars.term_bars(
        joint if len(joint) else terms, results.model.features, "weight", results.sides, tested
    )
    yield Beside(
        "stability", Plot(chart, "bands"), Table(stability_table(tested), "stability", of_terms=True)
    )
    yield Note(
        "A term is stable if its band stays clear of zero. A pair must also survive a control, in which each "
        "feature is free to curve. Correlated twins share one interaction, so any of them may be the true "
        "pair. A stable pair can be too small to improve predictions, which is what the verdict tests. "
        "Stable does not mean causal."
    )


def _has_strengths(results: Results) -> bool:
    return results.model.kernel.is_separable and len(results.model.schema.inputs) > 1


def _terms_and_rows(results: Results, first: str, second: str) -> Section:
    expansion = yield from expanded(results)
    held, rows = yield from wait(results.pair_terms(expansion, first, second), "Finding the pair's terms")
    if not len(held):
        yield Note("No term of this model holds both columns.")
        return
    known = rows.row.notna().all()
    shown = pd.concat(
        [(rows.row if known else rows.vector) + 1, rows[["first", "second", "contribution"]]], axis=1
    )
    shown.columns = ["(row)" if known else "(support vector)", first, second, "(contribution)"]
    title = (
        f"Training rows that add most to the weight of {words.mark(rows.term.iloc[0] if len(rows) else '')}"
    )
    terms: Part = ["Terms that hold both columns", term_table(held, results)]
    yield Beside("pair-tables", terms, results.if_rows([title, Table(shown)]))
