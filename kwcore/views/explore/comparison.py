"""Two runs side by side."""

from collections.abc import Generator, Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd

from kwcore.analysis.findings.results import Findings
from kwcore.analysis.terms.compare import Comparison, compare
from kwcore.analysis.terms.segments import TargetSummary, target_summary
from kwcore.analysis.trust.verdict import verdict_of
from kwcore.analysis.validation.metrics import METRIC_NAMES
from kwcore.analysis.validation.scores import THIS_MODEL, Scores
from kwcore.data.shaping.steps import which_rows
from kwcore.model.model import Model
from kwcore.views.charts.bars import led_by, paired_bars
from kwcore.views.charts.matrices import term_heatmap
from kwcore.views.explore.changes import is_repeat, what_changed
from kwcore.views.interactions.importance import ranking_unit
from kwcore.views.parts import style, wording
from kwcore.views.parts.digits import percent
from kwcore.views.parts.phrases import score_style
from kwcore.views.parts.section import Answer, Beside, Caution, Folded, Part, Plot, Section, Table, wait
from kwcore.views.parts.style import Chart
from kwcore.views.parts.wording import Sides, class_text, mark
from kwcore.views.shared.findings import awaited_findings
from kwcore.views.shared.scores import flaw, is_flawed, scores_if_any
from kwcore.views.shared.sides import run_sides
from kwcore.views.shared.terms import check_sentence
from kwcore.views.weights.findings import stated_findings
from kwcore.workspace import link_choices
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.results import Work, immediate, result


def compared_runs(opened: OpenRun) -> Section:
    if (other := opened.other()) is None:
        return
    if is_repeat(opened, other):
        both = {"This run": opened, "The other run": other}
        yield _flaws(both)
        yield what_changed(opened, other)
        yield Folded(_weights(opened, other), "The two models' weights")
    elif _are_segments(opened, other):
        both = {_rows_of(each): each for each in (opened, other)}
        yield _segments(both)
        yield Folded(_weights(opened, other), "The two models' weights")
    else:
        both = {"This run": opened, "The other run": other}
        yield _verdict(both)
        yield _weights(opened, other)
        yield _what_matters(both)
    yield Folded(_facts(both), "Settings and scores")


def _are_segments(one: OpenRun, other: OpenRun) -> bool:
    """Whether they ask one question of different rows of one table."""
    if not (one.can_refit and other.can_refit and _ask_the_same(one, other)):
        return False
    return one.run.main_file.blob == other.run.main_file.blob and _rows_of(one) != _rows_of(other)


def _rows_of(opened: OpenRun) -> str:
    rows = which_rows(opened.model.schema.steps)
    return f"Rows where {rows}" if rows else "All rows"


def _segments(both: Mapping[str, OpenRun]) -> Section:
    yield Answer(
        " ".join(segment_sentence(name, each.model, summary_of_target(each)) for name, each in both.items())
    )
    yield _what_matters(both)
    left, right = (
        [mark(name), stated_findings(each, f"segment-{place}")]
        for place, (name, each) in enumerate(both.items())
    )
    yield Beside("segments", left, right)


def _flaws(both: Mapping[str, OpenRun]) -> Generator[Part, None, list[Scores]]:
    scores = []
    for name, each in both.items():
        scores.append((yield from scores_if_any(each)))
        if (found := verdict_of(scores[-1], each.model.kernel)).is_flawed:
            yield flaw(found, each, name)
    return scores


def _verdict(both: Mapping[str, OpenRun]) -> Section:
    scores = yield from _flaws(both)
    if _ask_the_same(*both.values()) and (sentence := scores_compared(*scores)):
        yield Answer(sentence)


def _ask_the_same(one: OpenRun, other: OpenRun) -> bool:
    return (one.model.target, one.model.task) == (other.model.target, other.model.task)


def _what_matters(both: Mapping[str, OpenRun]) -> Section:
    """The rankings of two tables. Runs on one table have the same."""
    one, other = both.values()
    if one.run.data_id == other.run.data_id or not (
        one.can_refit and other.can_refit and _ask_the_same(one, other)
    ):
        return
    found = {}
    for name, each in both.items():
        found[name] = yield from awaited_findings(each)
    if all(each.stated for each in found.values()):
        yield Plot(ranking_pairs(found), "what-matters", 860)


def _weights(opened: OpenRun, other: OpenRun) -> Section:
    measure = link_choices.measure(opened.model, other.model, name="by", preferred="effect").read(
        opened.params
    )
    found = yield from wait(compared_terms(opened, other, measure), "Comparing the terms")
    yield map(Caution, comparison_warnings(found, measure))
    sides, faded = wording.sides_of(other.model, found.second_classes), (is_flawed(opened), is_flawed(other))
    maps = compared_heatmaps(found, run_sides(opened), sides, faded)
    plots = [*(Plot(chart, f"comparison-{place}") for place, chart in enumerate(maps, 1)), None]
    moved = moved_sentence(found, measure) if found.same_terms and not any(faded) else None
    yield Beside("runs", plots[0], plots[1])
    yield Beside("changes", [Plot(change_bars(found.moved, measure), "comparison-4"), moved], plots[2])


def _facts(both: Mapping[str, OpenRun]) -> Section:
    facts = {}
    for name, each in both.items():
        scores = yield from scores_if_any(each)
        facts[name] = wording.facts_of(each.run) | (
            scores.frame().iloc[0].to_dict() if scores.metrics else {}
        )
    yield Table(pd.DataFrame(facts).fillna(""), "runs")


@result("classes", "cut")
def compared_terms(opened: OpenRun, other: OpenRun, measure: str) -> Work[Comparison]:
    cut = link_choices.cut(opened.model).read(opened.params)
    return Work(partial(compare, opened.model, other.model, opened.classes, measure, cut))


@immediate()
def summary_of_target(opened: OpenRun) -> TargetSummary:
    return target_summary(opened.model, opened.data)


def scores_compared(one: Scores, other: Scores) -> str | None:
    """None unless both are on held-out rows, and of one kind."""
    if (
        not (one.folds and other.folds)
        or (metric := next(iter(one.metrics[THIS_MODEL]))) not in other.metrics[THIS_MODEL]
    ):
        return None
    here, there = (f"{each.metrics[THIS_MODEL][metric][0]:{score_style(metric)}}" for each in (one, other))
    return f"{METRIC_NAMES[metric]} on held-out rows is {here} here, and {there} in the other run."


def segment_sentence(name: str, model: Model, target: TargetSummary) -> str:
    if target.label is None:
        return f"{mark(name)}: {mark(model.target)} averages {target.mean:,.4g} over {target.rows:,} rows."
    return f"{mark(name)}: {percent(target.mean)} of {target.rows:,} are {class_text(model, target.label)}."


def comparison_warnings(comparison: Comparison, measure: str) -> list[str]:
    found = [
        f"{who} run: {check_sentence(check, cut)}"
        for who, (check, cut) in zip(("This", "The other"), comparison.checks, strict=True)
        if check.quality in ("poor", "rough")
    ]
    if not comparison.same_question:
        found.append(
            "The two models predict different things, so their signs and sizes need not mean the same."
        )
    if measure != "effect":
        found.append(
            f"A {measure} is in other units under another kernel, gamma or scaling. Compare by effect."
        )
    if not comparison.same_terms:
        found.append(
            "The models centre their features differently, or only one is RBF, so the same behaviour can be "
            "shared out differently among their terms, and the heatmaps do not compare cell by cell."
        )
    if comparison.unmatched:
        found.append(f"{comparison.unmatched:,} features are in one model only, and not in the heatmaps.")
    return found


def moved_sentence(comparison: Comparison, measure: str) -> str:
    if comparison.moved.empty or not comparison.moved.change[0]:
        return "The two models have the same terms."
    top = comparison.moved.iloc[0]
    return (
        f"The {measure} of {mark(top.term)} moves most: "
        f"from {top['first']:.3g} here to {top['second']:.3g} in the other run."
    )


def compared_heatmaps(
    comparison: Comparison, sides: Sides, other_sides: Sides, faded: Sequence[bool] = (False, False)
) -> list[Chart]:
    """Both heatmaps and, where it has a meaning, their difference, all on one colour scale."""
    maps = [
        ("This run", comparison.first, sides, faded[0]),
        ("The other run", comparison.second, other_sides, faded[1]),
    ]
    if comparison.difference is not None:
        change = Sides("", "", "the size", is_regression=True) if comparison.first.kind == "sizes" else sides
        maps.append(("The other run less this one", comparison.difference, change, any(faded)))
    limit = style.largest_size(*(np.where(each.greyed, np.nan, each.values) for _, each, *_ in maps))
    return [
        term_heatmap(each, own, None, limit, f"{name}: {each.measure}", fade)
        for name, each, own, fade in maps
    ]


def change_bars(moved: pd.DataFrame, measure: str) -> Chart:
    table = moved.rename(columns={"first": "This run", "second": "The other run"})
    return paired_bars(
        led_by("Terms that moved most", moved.term, moved.change.to_numpy()),
        "The largest change comes first.",
        table,
        measure,
    )


def ranking_pairs(both: Mapping[str, Findings]) -> Chart:
    """What matters in each of two tables, under their names."""
    factor, what = ranking_unit(next(iter(both.values())))
    table = factor * pd.DataFrame(
        {name: each.ranking.set_index("column")["size"] for name, each in both.items()}
    )
    table = table.loc[table.max(axis=1).sort_values(ascending=False).index]
    reading = "How far each column moves the outcome, other things equal."
    return paired_bars("What matters in each", reading, table.reset_index(names="column"), what)
