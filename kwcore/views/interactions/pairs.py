"""Which pairs hold in the data, and does the model use them?"""

from functools import partial

import pandas as pd

from kwcore.analysis.effects.strengths import strengths_and_shares
from kwcore.analysis.trust.contrasts import Contrast
from kwcore.analysis.trust.pair_tests import MAX_FOUND, FoundPair, PairTests
from kwcore.data.cells.raw_table import counted
from kwcore.model.model import ClassPair, Model
from kwcore.space.arrays import Floats
from kwcore.space.terms import term_name
from kwcore.views.interactions.strengths import model_strengths
from kwcore.views.parts import palette, style
from kwcore.views.parts.evidence import of_terms, overall
from kwcore.views.parts.phrases import contest, named, with_short_names
from kwcore.views.parts.section import Beside, Folded, Link, Note, Plot, Section, Table, wait
from kwcore.views.parts.style import Chart, Spec
from kwcore.views.parts.wording import unmarked
from kwcore.views.shared.columns import against_background, short_answer, short_notes
from kwcore.views.shared.pairs import (
    finished_tests,
    observed_name,
    of_found_pair,
    pair_link,
    pair_sentence,
    pair_test_results,
    split_labels,
)
from kwcore.workspace.link_choices import BACKGROUND
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.results import Work, result

_DRAWN_PAIRS = 3


def all_pairs(opened: OpenRun) -> Section:
    """The pairs that hold in the data, then all that the model has learned."""
    yield _found_pairs(opened) if opened.can_refit else None
    yield model_strengths(opened)
    if (tests := finished_tests(opened)) is not None:
        table = pd.DataFrame({"term": map(term_name, tests.table.features)}).join(tests.table[["p", "found"]])
        method = map(Note, method_sentences(tests, opened.model))
        tested = of_terms(table, lambda some: Table(some, "pair-tests", of_terms=True))
        yield Folded([overall(method), tested], "How the pairs were tested")


def _found_pairs(opened: OpenRun) -> Section:
    tests = yield from wait(pair_test_results(opened), "Testing the pairs")
    yield overall(short_answer(opened, found_sentence(tests, opened.model, opened.classes)))
    for number, found in enumerate(tests.found):
        if number == _DRAWN_PAIRS:
            others = [
                of_found_pair(later, _described_pair(opened, tests, later)) for later in tests.found[number:]
            ]
            yield Folded(others, "The other pairs that were found")
            break
        shape = None
        if found.contrast is not None and found.contrast.means is not None:
            what = unmarked(observed_name(opened.model, opened.classes))
            shape = Plot(
                contrast_chart(found.contrast, f"The {what}", bool(opened.classes)), f"shape-{number}"
            )
        yield of_found_pair(found, Beside(f"found-{number}", _described_pair(opened, tests, found), shape))


def _described_pair(opened: OpenRun, tests: PairTests, found: FoundPair) -> Section:
    yield with_short_names(pair_sentence(found, opened.model, opened.classes), opened.model)
    first, second = map(opened.model.schema.inputs.index, found.features)
    yield _use(opened, tests, found)
    yield short_notes(opened, twin_sentences(found))
    yield Link("interactions", pair_link(first, second).changes, "Open this pair")


def _use(opened: OpenRun, tests: PairTests, found: FoundPair) -> Section:
    if opened.model.kernel.is_separable:
        # Quietly, or each pair would draw the same progress bar.
        job = pair_use(opened, tuple(each.features for each in tests.found))
        both = yield from wait(job, "Looking for this pair in the model", quietly=True)
        yield use_sentence(found, *(values[tests.found.index(found)] for values in both))


@result("classes", *BACKGROUND)
def pair_use(opened: OpenRun, pairs: tuple[tuple[str, str], ...]) -> Work[tuple[Floats, Floats]]:
    return Work(partial(strengths_and_shares, opened.model, pairs=pairs, **against_background(opened)))


def found_sentence(tests: PairTests, model: Model, classes: ClassPair) -> str:
    scope = f" for {contest(classes)}" if classes is not None and len(model.classes) > 2 else ""
    if tests.table.empty:
        why = tests.obstacle or "No two columns vary together in enough rows."
        return f"No pair could be tested{scope}. {why}"
    if not tests.found:
        return f"No pair was found{scope}: as far as these rows show, each column acts on its own."
    count = "At least " * (len(tests.found) >= MAX_FOUND) + counted(len(tests.found), "pair")
    names = named([term_name(pair.features) for pair in tests.found])
    return f"{count} {'acts' if len(tests.found) == 1 else 'act'} together{scope}: {names}."


def method_sentences(tests: PairTests, model: Model) -> list[str]:
    rows = f"{'a sample of ' * tests.sampled}{tests.rows:,} rows"
    among = f" among {tests.columns:,} of the {len(model.schema.inputs):,} columns"
    return [
        f"{counted(len(tests.table), 'pair')}{among * (tests.columns < len(model.schema.inputs))}, tested on "
        f"{rows} against a model in which every column acts on its own, in any shape. With no true pair, "
        "about one table in fifty shows one. The tests read the data, so your settings play no part.",
        "A pair that is not found may be too weak, or too rare, for these rows. One that is found need not "
        "be a cause." + " Classes are compared in odds, not in shares." * bool(model.classes),
    ]


def use_sentence(pair: FoundPair, strength: float, share: float) -> str:
    if pair.is_missed(share):
        return f"Your model has missed this pair (strength {strength:.3g}). A more flexible one may learn it."
    return f"Your model uses this pair, with a strength of {strength:.3g}."


def twin_sentences(pair: FoundPair) -> list[str]:
    twins = named([term_name(twin) for twin in pair.twins])
    return [f"The data can hardly tell it from {twins}, which may be the true pair."] * bool(twins)


def contrast_chart(contrast: Contrast, what: str, is_share: bool) -> Chart:
    """Two lines that would be parallel if each column acted on its own."""
    assert contrast.means is not None
    across, lines = split_labels(contrast.first), split_labels(contrast.second)
    number = ".0%" if is_share else style.number_format(contrast.means)
    traces: list[Spec] = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "x": [0, 1],
            "y": means,
            "name": style.escaped(f"{style.shortened(contrast.second.column)}: {style.shortened(label)}"),
            "line": {"color": colour, "width": 2.5},
            "marker": {"size": 9, "symbol": symbol},
            "hovertemplate": f"%{{y:{number}}}<extra></extra>",
        }
        for label, means, colour, symbol in zip(
            lines, contrast.means.T, (palette.NEUTRAL, palette.SIZE), ("circle", "diamond"), strict=True
        )
    ]
    table = pd.DataFrame(contrast.means, across, [f"{contrast.second.column}: {label}" for label in lines])
    return style.chart(
        what,
        "In the data. The less parallel the lines, the stronger the pair.",
        traces,
        table.reset_index(names=contrast.first.column, allow_duplicates=True),
        210,
        xaxis=style.named_axis(across) | style.titled(contrast.first.column),
        yaxis={"tickformat": number, "nticks": 5, "fixedrange": True},
        **style.legend_below(),
    )
