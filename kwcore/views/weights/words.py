"""Which words, and which pairs of words, carry the weight?"""

from collections.abc import Callable, Generator, Iterable, Sequence
from functools import partial

import numpy as np
import pandas as pd

from kwcore.analysis.terms.text import (
    Holders,
    counted_frame,
    find_words,
    holders,
    leading_pairs,
    leading_words,
    short_names,
)
from kwcore.data.cells.raw_table import counted
from kwcore.model.expansion import Expansion
from kwcore.model.model import Model
from kwcore.model.term_table import NO_FACTOR
from kwcore.space.arrays import Ints, seeded_subset
from kwcore.views.charts.bars import bar_trace, led_by, ranking_chart
from kwcore.views.charts.matrices import NONE_FOUND
from kwcore.views.charts.text import coloured_text
from kwcore.views.parts import style
from kwcore.views.parts.digits import digits_for
from kwcore.views.parts.evidence import of_terms, resting_on
from kwcore.views.parts.phrases import named
from kwcore.views.parts.section import Beside, Download, Hint, Link, Note, Notice, Part, Plot, Section, wait
from kwcore.views.parts.style import Chart
from kwcore.views.parts.wording import Sides, class_text, mark
from kwcore.views.shared.findings import known_pairs
from kwcore.views.shared.scores import is_flawed
from kwcore.views.shared.sides import run_sides
from kwcore.views.shared.terms import expanded
from kwcore.workspace import link_choices
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.results import Work, result

_WORDS_A_SIDE = 8
_SHOWN_PAIRS = 16
_SHOWN_ROWS = 6
BAR_COUNTS = "The number beside a bar counts the rows that hold it."
UNTESTED_PAIRS = "These pairs are not tested. Common words meet often, so heavy pairs of them may be noise."
NO_PAIR_FOUND = "None of these was found in the data: common words meet often, and weigh much by chance."
SOME_PAIRS_FOUND = "Solid pairs were found in the data. Faded ones may be noise, however much they weigh."


def has_words(opened: OpenRun) -> bool:
    return bool(opened.model.schema.words)


def main_words(opened: OpenRun) -> Section:
    if has_words(opened):
        yield _words(opened, (yield from expanded(opened)))


def _words(opened: OpenRun, expansion: Expansion) -> Section:
    """The words for each side and the heaviest pairs; for a chosen word, its rows and its partners."""
    chosen = yield from chosen_words(opened)
    chosen = sorted(chosen, key=lambda place: place < opened.model.schema.first_word)
    if not chosen or chosen[0] < opened.model.schema.first_word:
        yield Beside("words", _single_words(opened, expansion), _pairs(opened, expansion, None))
    else:
        yield Beside("words", _rows(opened, expansion, chosen), _pairs(opened, expansion, chosen[0]))
        yield Link("weights", {"word": None}, "Back to all words")
    yield Hint("Click a bar to look into it.")
    yield Note(BAR_COUNTS)


def term_link(opened: OpenRun, features: Iterable[int]) -> Link:
    names = short_names(opened.model)
    typed = " × ".join(names[j] for j in dict.fromkeys(features) if j != NO_FACTOR)
    return Link("weights", {"weights": "words", "word": typed})


def chosen_words(opened: OpenRun) -> Generator[Part, None, list[int]]:
    """The features that the link searches for."""
    found, unknown = find_words(opened.model, opened.params.get("word", ""))
    if unknown:
        yield Notice(f"There is no weight to show for {named(unknown)}. Try another word.")
    return found


def heatmap_words(opened: OpenRun, expansion: Expansion, limit: int) -> Generator[Part, None, Ints | None]:
    """The chosen words, with the partners of one that stands alone; None if none is chosen."""
    chosen = yield from chosen_words(opened)
    if len(chosen) == 1:
        job = word_pair_weights(
            opened, expansion, link_choices.measure(opened.model).read(opened.params), chosen[0]
        )
        chosen += [place for pair in (yield from wait(job, "Summing the pairs")).features for place in pair]
    return np.sort(list(dict.fromkeys(chosen))[:limit]) if chosen else None


def _single_words(opened: OpenRun, expansion: Expansion) -> Section:
    measure = link_choices.measure(opened.model).read(opened.params)
    table = yield from wait(word_weights(opened, expansion, measure), "Summing the words")
    yield of_terms(table, partial(_word_bars, opened, measure))


def _word_bars(opened: OpenRun, measure: str, table: pd.DataFrame) -> Section:
    up, down = (table[sign * table[measure] > 0].head(_WORDS_A_SIDE) for sign in (1, -1))
    shown = pd.concat([up, down[::-1]])
    title = f"Words for each {'class' if opened.classes else 'side'}, by {measure}"
    chart = counted_bars(
        shown,
        measure,
        led_by(title, shown.term, shown[measure].to_numpy()),
        run_sides(opened).colours,
        run_sides(opened),
    )
    yield Plot(chart, "words", opens=opener(opened, shown.features))
    yield _all_of(table, "all-words")


def _pairs(opened: OpenRun, expansion: Expansion, word: int | None) -> Section:
    model, measure = opened.model, link_choices.measure(opened.model).read(opened.params)
    if 2 not in expansion.degrees:
        yield Notice("This model has no pairs of words. Choose a polynomial kernel for them.")
        return
    table = yield from wait(word_pair_weights(opened, expansion, measure, word), "Summing the pairs")
    verdict = UNTESTED_PAIRS
    if not is_flawed(opened) and (known := known_pairs(opened)) is not None:
        found, schema = list(map(set, known)), model.schema
        table = table.assign(
            found=[{schema.inputs[schema.owners[j]] for j in pair} in found for pair in table.features]
        )
        table = table.sort_values("found", ascending=False, kind="stable")
        verdict = SOME_PAIRS_FOUND if table.found.any() else NO_PAIR_FOUND
    title = f"{'Pairs' if word is None else f'Partners of {short_names(model)[word]}'}, by {measure}"
    title += NONE_FOUND * (verdict == NO_PAIR_FOUND)

    def draw(pairs: pd.DataFrame) -> Section:
        shown = pairs.head(_SHOWN_PAIRS)
        chart = counted_bars(shown, measure, title, verdict, run_sides(opened))
        yield Plot(chart, "word-pairs", opens=opener(opened, shown.features))
        yield _all_of(pairs, "all-word-pairs")

    yield of_terms(table, draw)


def _all_of(terms: pd.DataFrame, key: str) -> Download:
    return Download(partial(terms.drop, columns="features"), key, f"All {len(terms):,} as CSV")


def opener(opened: OpenRun, terms: Iterable[Iterable[int]]) -> Callable[[int, int], Link]:
    """Where a click on the bar of each term leads."""
    return lambda _, line: term_link(opened, list(terms)[line])


def _rows(opened: OpenRun, expansion: Expansion, chosen: list[int]) -> Section:
    model, schema, names = opened.model, opened.model.schema, short_names(opened.model)
    chosen = [place for place in chosen if place >= schema.first_word]
    found = yield from wait(word_holders(opened, tuple(chosen)), "Finding the rows")
    yield resting_on([found.count], holders_sentence(model, [names[place] for place in chosen], found))
    if not found.count:
        return
    data, measure = opened.data, link_choices.measure(model).read(opened.params)
    table = yield from wait(word_weights(opened, expansion, measure), "Summing the words")
    own = dict(zip(table.features, table[measure], strict=True))
    pushes: dict[str, dict[str, float]] = {}
    for place in chosen:
        column, word = schema.word_inputs[model.features[place]]
        pushes.setdefault(column, {})[word] = own.get((place,), 0.0)
    for row in found.rows[seeded_subset(found.count, _SHOWN_ROWS)]:
        truth = "" if data.target is None else f", {data.target}: {_cell(data.table[data.target].iloc[row])}"
        for column, marked in pushes.items():
            text = str(data.table[column].iloc[row])
            yield coloured_text(
                f"Row {row + 1:,}{truth}", text, schema.texts[column], marked, 1e-300, run_sides(opened)
            )
    yield Download(
        partial(_row_table, data.table, found.rows), "rows", f"All {counted(found.count, 'row')} as CSV"
    )


def _cell(value: object) -> str:
    return "empty" if pd.isna(value) else str(value).removesuffix(".0")


def _row_table(table: pd.DataFrame, rows: Ints) -> pd.DataFrame:
    return table.iloc[rows].set_axis(rows + 1).reset_index(names="(row)", allow_duplicates=True)


@result()
def word_weights(opened: OpenRun, expansion: Expansion, measure: str) -> Work[pd.DataFrame]:
    return Work(partial(_word_table, expansion, measure), operations=0)


def _word_table(expansion: Expansion, measure: str) -> pd.DataFrame:
    return counted_frame(expansion.model, leading_words(expansion, measure), measure)


@result()
def word_pair_weights(
    opened: OpenRun, expansion: Expansion, measure: str, word: int | None
) -> Work[pd.DataFrame]:
    return Work(partial(_word_pair_table, expansion, measure, word))


def _word_pair_table(expansion: Expansion, measure: str, word: int | None) -> pd.DataFrame:
    return counted_frame(expansion.model, leading_pairs(expansion, measure, word), measure)


@result()
def word_holders(opened: OpenRun, features: tuple[int, ...]) -> Work[Holders]:
    return Work(partial(holders, opened.model, opened.data, features))


def holders_sentence(model: Model, names: Sequence[str], found: Holders) -> str:
    held = " and ".join(map(mark, names))
    if not found.count:
        return f"No row holds {held}."
    start = f"{counted(found.count, 'row')} {'holds' if found.count == 1 else 'hold'} {held}"
    if found.means is None:
        return f"{start}."
    if model.classes:
        own, every = (f"{share:.0%}" for share in found.means)
        return f"{start}. Of them, {own} are {class_text(model, found.label)}, against {every} of all rows."
    own, every = (f"{mean:.{digits_for(found.means)}g}" for mean in found.means)
    return f"{start}. Their {mark(model.target)} is {own} on average, against {every} in all rows."


def counted_bars(shown: pd.DataFrame, measure: str, title: str, reading: str, sides: Sides) -> Chart:
    """A bar for each line of `shown`, with its number of rows. A pair not `found` is faded."""
    values = shown[measure].to_numpy()
    bars = bar_trace(shown.term, values, sides.poles.of(values))
    bars |= {"text": [f"{count:,}" for count in shown.rows], "textposition": "outside", "cliponaxis": False}
    bars |= {
        "textfont": {"size": style.SMALL},
        "hovertemplate": "%{hovertext}<br>%{x:.3~g}, in %{text} rows<extra></extra>",
    }
    if "found" in shown:
        bars["marker"]["opacity"] = [1.0 if found else 0.35 for found in shown.found]
    reach = 1.2 * style.largest_size(values)
    span = [-reach * (values < 0).any(), reach * (values > 0).any()]
    frame = shown.drop(columns="features")
    return ranking_chart(title, reading, [bars], frame, measure, list(shown.term), range=span)
