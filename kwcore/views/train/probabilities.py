"""How far can the chances be relied on, and where should the threshold be?"""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from kwcore.analysis.validation.held_out import HeldOut
from kwcore.analysis.validation.probabilities import ChanceScores, chance_scores, held_out_chances
from kwcore.data.cells.labels import GAP, label_codes
from kwcore.data.cells.raw_table import counted
from kwcore.data.dataset import Dataset
from kwcore.jobs.job import Job
from kwcore.model.model import Model
from kwcore.model.ranges import ErrorRange
from kwcore.views.charts.agreement import confusion_matrix
from kwcore.views.parts import palette, style
from kwcore.views.parts.evidence import Instead, Lines, overall, resting_on
from kwcore.views.parts.section import Beside, Note, Notice, Part, Plot, Section, wait
from kwcore.views.parts.style import Chart, Spec
from kwcore.views.parts.wording import class_text
from kwcore.views.shared.predictions import calibrated_model, goal_choice, held_out_scores, out_of_fold
from kwcore.workspace import link_choices
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.results import Work, result


def reliability(opened: OpenRun) -> Section:
    model, percent = opened.model, link_choices.threshold(opened.params)
    validation = yield from wait(held_out_scores(opened), "Cross-validating, for chances", quietly=True)
    if validation.reason and not validation.metrics:
        yield Notice(f"Chances need held-out rows. {validation.reason}") if model.classes else None
    elif model.task == "regression":
        error_range = calibrated_model(opened).error_range
        yield resting_on([len(opened.data) // 20], range_sentence(error_range)) if error_range else None
    elif model.classes and (scores := (yield from wait(probability_scores(opened), "Checking the chances"))):
        goal = model.classes[goal_choice(opened).read(opened.params)]
        others = [str(label) for label in model.classes if label != goal]
        names = [others[0] if len(others) == 1 else "(any other)", str(goal)]
        shown = _chances(scores, names, class_text(model, goal), percent, opened.can_refit)
        yield resting_on(scores.reaching[:, 0].tolist(), shown)


def _chances(scores: ChanceScores, names: list[str], goal: str, percent: int, held_out: bool) -> Section:
    counts = scores.confusion(percent)
    yield resting_on(counts[counts > 0].tolist(), threshold_sentence(scores, goal, percent))
    yield resting_on([counts.sum() // 10], gains_sentence(scores, goal))
    confusion = confusion_matrix(counts, names, None, "threshold", f"At a threshold of {percent}%")
    gains = Instead(Plot(gains_chart(scores, percent), "gains"), partial(_gains_by_group, scores.bins))
    yield Beside("threshold", confusion, gains)
    fit = resting_on(scores.bins.rows.tolist(), miss_sentence(scores, goal))
    brier = overall(Note(brier_sentence(scores, held_out)))
    bins = Lines(scores.bins, lambda some: Plot(calibration_chart(replace(scores, bins=some)), "calibration"))
    yield Beside("calibration", bins, [fit, brier])


def _gains_by_group(bins: pd.DataFrame) -> Part:
    """A step of one percent may be a single row, so the steps here are the groups of like chances."""
    steps = {"share of rows picked": bins.rows, "share found": bins.rows * bins.share}
    table = pd.DataFrame({name: np.r_[0, own[::-1].cumsum() / own.sum()] for name, own in steps.items()})
    reading = "Rows are picked from the highest chance down. Grey is picking at random."
    return resting_on(bins.rows.tolist(), Plot(_shares("Gains", reading, table, "lines"), "gains"))


def calibration_warning(opened: OpenRun) -> Section:
    """One curve cannot follow every model's decision values, and where it fails the reader must know."""
    model = opened.model
    if model.classes and (
        scores := (yield from wait(probability_scores(opened), "Checking the chances", True))
    ):
        yield miss_sentence(scores, class_text(model, model.classes[goal_choice(opened).read(opened.params)]))


def probability_scores(opened: OpenRun) -> Job[ChanceScores | None]:
    """How well the link's class is foretold in the run's own rows; None without chances or such rows."""
    return _probability_scores(
        opened, goal_choice(opened).read(opened.params), out_of_fold(opened) is not None
    )


@result()
def _probability_scores(opened: OpenRun, goal: int, is_validated: bool) -> Work[ChanceScores | None]:
    model, held_out = (
        (calibrated_model(opened), out_of_fold(opened)) if is_validated else (opened.model, None)
    )
    operations = np.inf if held_out is None else 1e4 * held_out.decisions.size
    return Work(
        partial(_score_probabilities, model, opened.data, held_out, goal),
        operations,
        opened.runner_for_all_rows,
    )


def _score_probabilities(
    model: Model, data: Dataset, held_out: HeldOut | None, goal: int
) -> ChanceScores | None:
    if model.calibration is None:
        return None
    if held_out is not None:
        return chance_scores(held_out_chances(model, held_out)[:, goal], held_out.targets == goal)
    if data.target is None:
        return None
    codes = label_codes(model.classes, data.table[data.target])
    known = np.flatnonzero(codes != GAP)
    if goal not in codes:
        return None
    return chance_scores(model.probabilities(data.take(known)).to_numpy()[:, goal], codes[known] == goal)


def gains_sentence(scores: ChanceScores, goal: str) -> str:
    return (
        f"The tenth of the rows with the highest chances holds {scores.gains[10]:.0%} of those with {goal}."
    )


def threshold_sentence(scores: ChanceScores, goal: str, percent: int) -> str:
    (_, false_alarms), (missed, found) = scores.confusion(percent).tolist()
    if not (picked := false_alarms + found):
        return f"No row has a chance of {percent}% or more. Lower the threshold."
    return (
        f"A chance of {percent}% or more picks {counted(picked, 'row')}. Of them, {found / picked:.0%} have "
        f"{goal} (precision), and they are {found / (found + missed):.0%} of all that do (recall)."
    )


def miss_sentence(scores: ChanceScores, goal: str) -> str | None:
    if scores.worst_miss is None:
        return None
    chance, share = scores.worst_miss
    return (
        f"Take the chances as rough: of the rows that were given about {chance:.0%}, {share:.0%} have {goal}."
    )


def brier_sentence(scores: ChanceScores, held_out: bool) -> str:
    source = "Each row's chance comes from models that did not see it. " * held_out
    return (
        f"{source}The Brier score is {scores.brier:.4f}, against {scores.share * (1 - scores.share):.4f} "
        "for giving every row the same chance."
    )


def range_sentence(error_range: ErrorRange) -> str:
    low, high = np.median([error_range.low, error_range.high], axis=1)
    return (
        f"In nine of ten unseen rows, the true value is within {low:+,.4g} to {high:+,.4g} of the prediction."
    )


def calibration_chart(scores: ChanceScores) -> Chart:
    names = {"chance": "chance given", "share": "share that came true"}
    reading = "A point is a group of rows with like chances. On the line, the chances come true."
    return _shares("Do the chances come true?", reading, scores.bins.rename(columns=names), "lines+markers")


def gains_chart(scores: ChanceScores, percent: int) -> Chart:
    table = pd.DataFrame({"share of rows picked": np.arange(101) / 100, "share found": scores.gains})
    reading = (
        "Rows are picked from the highest chance down. Grey is picking at random; the dot is the threshold."
    )
    picked, every = scores.reaching[:, percent], scores.reaching[:, 0]
    dot: Spec = {"type": "scatter", "mode": "markers", "hoverinfo": "skip"}
    dot |= {"x": [picked.sum() / every.sum()], "y": [picked[1] / every[1]]}
    return _shares("Gains", reading, table, "lines", dot | {"marker": {"color": palette.INK, "size": 10}})


def _shares(title: str, reading: str, table: pd.DataFrame, mode: str, *marks: Spec) -> Chart:
    across, up = table.columns[:2]
    end = float(table[[across, up]].max(axis=None))
    diagonal: Spec = {"type": "scatter", "mode": "lines", "x": [0, end], "y": [0, end], "hoverinfo": "skip"}
    curve: Spec = {"type": "scatter", "mode": mode, "x": table[across].to_numpy(), "y": table[up].to_numpy()}
    curve["hovertemplate"] = f"{across} %{{x:.1%}}<br>{up} %{{y:.1%}}<extra></extra>"
    traces = [
        diagonal | {"line": {"color": palette.NEUTRAL, "width": 1}},
        curve | {"line": {"color": palette.SIZE}},
    ]
    xaxis, yaxis = (style.titled(name) | {"tickformat": ".1~%"} for name in (across, up))
    return style.chart(title, reading, [*traces, *marks], table, 280, xaxis=xaxis, yaxis=yaxis)
