"""Which words, and which pairs of words, carry the weight? And which carry one row?"""

from collections.abc import Callable, Container, Generator, Iterable
from functools import partial

import numpy as np
import pandas as pd

from kwcore.analysis.effects.shapley import Shapley
from kwcore.analysis.terms.heatmaps import ranked_pairs
from kwcore.analysis.terms.text import find_words, short_names
from kwcore.data.cells.raw_table import counted
from kwcore.figures import bars
from kwcore.figures.text import coloured_text, counted_bars
from kwcore.model.expansion import Expansion
from kwcore.model.term_table import NO_FACTOR
from kwcore.sentences import text as said
from kwcore.space.arrays import Ints, seeded_subset
from kwcore.views.parts import style
from kwcore.views.parts.phrases import named
from kwcore.views.parts.section import Beside, Download, Hint, Link, Note, Notice, Part, Plot, Section, wait
from kwcore.views.parts.wording import unmarked
from kwcore.workspace import link_choices
from kwcore.workspace.results import Results
from kwcore.workspace.sections.findings import is_flawed

_WORDS_A_SIDE = 8
_SHOWN_PAIRS = 16
_SHOWN_ROWS = 6
_SHOWN_ROW_PAIRS = 6


def term_link(results: Results, features: Iterable[int]) -> Link:
    names = short_names(results.model)
    typed = " × ".join(names[j] for j in dict.fromkeys(features) if j != NO_FACTOR)
    return Link("weights", {"weights": "words", "word": typed})


def chosen_words(results: Results) -> Generator[Part, None, list[int]]:
    """The features that the link searches for."""
    found, unknown = find_words(results.model, results.params.get("word", ""))
    if unknown:
        yield Notice(f"There is no weight to show for {named(unknown)}. Try another word.")
    return found


def words(results: Results, expansion: Expansion) -> Section:
    """The words for each side and the heaviest pairs; for a chosen word, its rows and its partners."""
    chosen = yield from chosen_words(results)
    chosen = sorted(chosen, key=lambda place: place < results.model.schema.first_word)
    if not chosen or chosen[0] < results.model.schema.first_word:
        yield Beside("words", _single_words(results, expansion), _pairs(results, expansion, None))
    else:
        yield Beside("words", _rows(results, expansion, chosen), _pairs(results, expansion, chosen[0]))
        yield Link("weights", {"word": None}, "Back to all words")
    yield Hint("Click a bar to look into it.")
    yield Note(f"{said.BAR_COUNTS} {said.FULL_SHOWS_MORE * (not results.with_rows)}")


def heatmap_words(results: Results, expansion: Expansion, limit: int) -> Generator[Part, None, Ints | None]:
    """The chosen words, with the partners of one that stands alone; None if none is chosen."""
    chosen = yield from chosen_words(results)
    if len(chosen) == 1:
        job = results.word_pairs(
            expansion, link_choices.measure(results.model).read(results.params), chosen[0]
        )
        chosen += [place for pair in (yield from wait(job, "Summing the pairs")).features for place in pair]
    return np.sort(list(dict.fromkeys(chosen))[:limit]) if chosen else None


def _single_words(results: Results, expansion: Expansion) -> Section:
    measure = link_choices.measure(results.model).read(results.params)
    table = yield from wait(results.words(expansion, measure), "Summing the words")
    up, down = (table[sign * table[measure] > 0].head(_WORDS_A_SIDE) for sign in (1, -1))
    shown = pd.concat([up, down[::-1]])
    title = f"Words for each {'class' if results.classes else 'side'}, by {measure}"
    chart = counted_bars(shown, table, measure, title, results.sides.colours)
    yield Plot(chart, "words", opens=opener(results, shown.features))


def _pairs(results: Results, expansion: Expansion, word: int | None) -> Section:
    model, measure = results.model, link_choices.measure(results.model).read(results.params)
    if 2 not in expansion.degrees:
        yield Notice("This model has no pairs of words. Choose a polynomial kernel for them.")
        return
    table = yield from wait(results.word_pairs(expansion, measure, word), "Summing the pairs")
    verdict = said.UNTESTED_PAIRS
    if results.can_refit and not is_flawed(results) and results.pair_tests().succeeded:
        found, schema = [set(pair.features) for pair in results.known_pairs()], model.schema
        table = table.assign(
            found=[{schema.inputs[schema.owners[j]] for j in pair} in found for pair in table.features]
        )
        table = table.sort_values("found", ascending=False, kind="stable")
        verdict = said.SOME_PAIRS_FOUND if table.found.any() else said.NO_PAIR_FOUND
    shown = table.head(_SHOWN_PAIRS)
    title = f"{'Pairs' if word is None else f'Partners of {short_names(model)[word]}'}, by {measure}"
    yield Plot(
        counted_bars(shown, table, measure, title, verdict),
        "word-pairs",
        opens=opener(results, shown.features),
    )


def opener(results: Results, terms: Iterable[Iterable[int]]) -> Callable[[int, int], Link]:
    """Where a click on the bar of each term leads."""
    return lambda _, line: term_link(results, list(terms)[line])


def _rows(results: Results, expansion: Expansion, chosen: list[int]) -> Section:
    model, schema, names = results.model, results.model.schema, short_names(results.model)
    chosen = [place for place in chosen if place >= schema.first_word]
    found = yield from wait(results.holders(tuple(chosen)), "Finding the rows")
    if found is None:
        yield Notice("Too few rows hold these words for a link without rows to tell of them.")
        return
    yield said.holders_sentence(model, [names[place] for place in chosen], found)
    if not results.with_rows or not found.count:
        return
    data, measure = results.data, link_choices.measure(model).read(results.params)
    table = yield from wait(results.words(expansion, measure), "Summing the words")
    own = dict(zip(table.features, table[measure], strict=True))
    pushes: dict[str, dict[str, float]] = {}
    for place in chosen:
        column, word = schema.word_inputs[model.features[place]]
        pushes.setdefault(column, {})[word] = own.get((place,), 0.0)
    for row in found.rows[seeded_subset(found.count, _SHOWN_ROWS)]:
        truth = "" if data.target is None else f", {data.target}: {_cell(data.table[data.target].iloc[row])}"
        for column, marked in pushes.items():
            text = str(data.table[column].iloc[row])
            yield coloured_text(f"Row {row + 1:,}{truth}", text, schema.texts[column], marked, 1e-300)
    yield Download(
        partial(_row_table, data.table, found.rows), "rows", f"All {counted(found.count, 'row')} as CSV"
    )


def _cell(value: object) -> str:
    return "empty" if pd.isna(value) else str(value).removesuffix(".0")


def _row_table(table: pd.DataFrame, rows: Ints) -> pd.DataFrame:
    return table.iloc[rows].set_axis(rows + 1).reset_index(names="(row)", allow_duplicates=True)


def coloured_row(results: Results, values: pd.Series, shapley: Shapley | None) -> Section:
    """The text among a row's `values`, if there is any. `shapley` holds its words."""
    schema, pushes = results.model.schema, {} if shapley is None else shapley.values
    own = {schema.word_inputs[name]: push for name, push in pushes.items() if name in schema.word_inputs}
    reach = style.largest_size(np.array(list(own.values())))
    for column, separator in schema.texts.items():
        marked = {word: push for (where, word), push in own.items() if where == column}
        yield coloured_text(column, values[column] or "(empty)", separator, marked, reach)
    yield Note(f"{said.COLOURS} {results.sides.colours}") if own else None


def row_pairs(results: Results, shapley: Shapley, own: Container[str]) -> Part:
    """The pairs among the row's `own` words and columns."""
    names = dict(zip(results.model.features, short_names(results.model), strict=True))
    kept = [name for name in shapley.pairs if name in own]
    pairs = ranked_pairs(shapley.pairs.loc[kept, kept].rename(index=names, columns=names)).value
    pairs = pairs[pairs != 0].sort_values(key=abs, ascending=False)
    if pairs.empty:
        return None
    shown = pairs.head(_SHOWN_ROW_PAIRS)
    traces = [bars.bar_trace(shown.index, shown.to_numpy(), style.signed_colours(shown))]
    reading = unmarked(f"What each pair adds for this row, in the model. {results.sides.colours}")
    table = pd.DataFrame({"term": pairs.index, "pair index": pairs.to_numpy()})
    chart = bars.ranking_chart(
        "Main pairs in this row", reading, traces, table, "pair index", list(shown.index)
    )
    return Plot(chart, "row-pairs")
