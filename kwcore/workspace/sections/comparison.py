"""Two runs side by side."""

from collections.abc import Mapping

import pandas as pd

from kwcore.analysis.trust.findings import findings
from kwcore.data.shaping.steps import which_rows
from kwcore.figures import bars, matrices
from kwcore.sentences.comparison import comparison_warnings, moved_sentence, scores_compared, segment_sentence
from kwcore.views.parts import wording
from kwcore.views.parts.section import Answer, Beside, Caution, Folded, Plot, Section, Table, wait
from kwcore.views.parts.wording import mark
from kwcore.workspace import link_choices
from kwcore.workspace.results import Results
from kwcore.workspace.sections.findings import flaw, is_flawed, scored, stated


def comparison(results: Results) -> Section:
    if (other := results.other()) is None:
        return
    if _are_segments(results, other):
        both = {_rows_of(each): each for each in (results, other)}
        yield _segments(both)
        yield Folded(_weights(results, other), "The two models' weights")
    else:
        both = {"This run": results, "The other run": other}
        yield _verdict(both)
        yield _weights(results, other)
        yield _what_matters(both)
    yield Folded(_facts(both), "Settings and scores")


def _are_segments(one: Results, other: Results) -> bool:
    """Whether they ask one question of different rows of one table."""
    if not (one.can_refit and other.can_refit and _ask_the_same(one, other)):
        return False
    return one.run.main_file.blob == other.run.main_file.blob and _rows_of(one) != _rows_of(other)


def _rows_of(results: Results) -> str:
    rows = which_rows(results.model.schema.steps)
    return f"Rows where {rows}" if rows else "All rows"


def _segments(both: Mapping[str, Results]) -> Section:
    yield Answer(
        " ".join(segment_sentence(name, each.model, each.target_summary()) for name, each in both.items())
    )
    yield _what_matters(both)
    left, right = ([mark(name), stated(each)] for name, each in both.items())
    yield Beside("segments", left, right)


def _verdict(both: Mapping[str, Results]) -> Section:
    scores = []
    for name, each in both.items():
        scores.append((yield from scored(each)))
        if (found := findings(scores[-1])).is_flawed:
            yield flaw(found, each, name)
    if _ask_the_same(*both.values()) and (sentence := scores_compared(*scores)):
        yield Answer(sentence)


def _ask_the_same(one: Results, other: Results) -> bool:
    return (one.model.target, one.model.task) == (other.model.target, other.model.task)


def _what_matters(both: Mapping[str, Results]) -> Section:
    """Unlike weights, this compares under any two kernels and scalings."""
    importances = {}
    for name, each in both.items():
        if findings((yield from scored(each))).verdict != "sound" or not _ask_the_same(*both.values()):
            return
        importances[name] = yield from wait(each.importance(), "Shuffling each column")
    yield Plot(bars.importance_pairs(importances), "what-matters", 860)


def _weights(results: Results, other: Results) -> Section:
    measure = link_choices.measure(results.model, other.model, name="by", preferred="effect").read(
        results.params
    )
    found = yield from wait(results.comparison(other, measure), "Comparing the terms")
    yield map(Caution, comparison_warnings(found, measure))
    sides, faded = wording.sides_of(other.model, found.second_classes), (is_flawed(results), is_flawed(other))
    maps = matrices.compared_heatmaps(found, results.sides, sides, faded)
    plots = [*(Plot(chart, f"comparison-{place}") for place, chart in enumerate(maps, 1)), None]
    moved = moved_sentence(found, measure) if found.same_terms and not any(faded) else None
    yield Beside("runs", plots[0], plots[1])
    yield Beside("changes", [Plot(bars.change_bars(found.moved, measure), "comparison-4"), moved], plots[2])


def _facts(both: Mapping[str, Results]) -> Section:
    facts = {}
    for name, each in both.items():
        scores = yield from scored(each)
        facts[name] = wording.facts_of(each.run) | (
            scores.frame().iloc[0].to_dict() if scores.metrics else {}
        )
    yield Table(pd.DataFrame(facts).fillna(""), "runs")
