"""How far can the chances, or a quantity's ranges, be relied on?"""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from kwcore.analysis.validation.checked_rows import CheckedRows
from kwcore.analysis.validation.probabilities import ChanceScores, chance_scores
from kwcore.model.ranges import ErrorRange
from kwcore.model.threshold import Threshold
from kwcore.space.arrays import Floats, Ints
from kwcore.views.parts import palette, style
from kwcore.views.parts.digits import in_unit
from kwcore.views.parts.evidence import Instead, Lines, overall, resting_on
from kwcore.views.parts.section import Folded, Note, Part, Plot, Section, wait
from kwcore.views.parts.style import Chart, Spec
from kwcore.views.parts.wording import class_text
from kwcore.views.shared.predictions import checked_predictions, goal_choice, held_out_scores, validated_model
from kwcore.workspace.open_run import OpenRun


def prediction_ranges(opened: OpenRun) -> Section:
    if opened.model.task != "regression" or opened.run.data is None:
        return
    yield from wait(held_out_scores(opened), "Cross-validating, for ranges", quietly=True)
    checked = yield from wait(checked_predictions(opened), "Scoring the rows", quietly=True)
    if checked is not None and (error_range := validated_model(opened).error_range) is not None:
        yield resting_on(
            [len(checked) // 20], range_sentence(error_range, checked.predicted, opened.data.target_unit)
        )


def probability_scores(checked: CheckedRows, goal: int, threshold: Threshold | None = None) -> ChanceScores:
    """How well a class is foretold in rows that have chances, and hold that class."""
    assert checked.chances is not None
    return chance_scores(
        checked.chances[:, goal], checked.actual == goal, threshold.chance if threshold else None
    )


def reliability(scores: ChanceScores, goal: str, held_out: bool) -> Section:
    yield resting_on(scores.bins.rows.tolist(), miss_sentence(scores, goal))
    bins = Lines(
        scores.bins, lambda some: Plot(calibration_chart(replace(scores, bins=some)), "calibration", 560)
    )
    yield Folded([bins, overall(Note(brier_sentence(scores, held_out)))], "Do the chances come true?")


def gains(scores: ChanceScores, counts: Ints) -> Part:
    """`counts` has the rows outside and inside the class, each as not picked and picked."""
    return Instead(Plot(gains_chart(scores, counts), "gains"), partial(_gains_by_group, scores.bins))


def _gains_by_group(bins: pd.DataFrame) -> Part:
    """A step of one percent may be a single row, so the steps here are the groups of like chances."""
    steps = {"share of rows picked": bins.rows, "share found": bins.rows * bins.share}
    table = pd.DataFrame({name: np.r_[0, own[::-1].cumsum() / own.sum()] for name, own in steps.items()})
    reading = "Rows are picked from the highest chance down. Grey is picking at random."
    return resting_on(
        bins.rows.tolist(), Plot(_shares("What picking more rows finds", reading, table, "lines"), "gains")
    )


def calibration_warning(opened: OpenRun) -> Section:
    """One curve cannot follow every model's decision values, and where it fails the reader must know."""
    if opened.model.classes:
        checked = yield from wait(checked_predictions(opened), "Checking the chances", quietly=True)
        goal = goal_choice(opened).read(opened.params)
        if checked is not None and checked.chances is not None and goal in checked.actual:
            label = class_text(opened.model, opened.model.classes[goal])
            yield miss_sentence(probability_scores(checked, goal), label)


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


def range_sentence(error_range: ErrorRange, predicted: Floats, unit: str) -> str:
    """With a low and a high prediction as examples."""
    examples = np.quantile(predicted, [0.15, 0.85])
    spread = np.ptp(examples) or error_range.usual_width or 1
    digits = 2 + max(int(np.log10(max(np.abs(examples).max() / spread, 1))), 0)
    examples = np.unique([float(f"{each:.{digits}g}") for each in examples])
    said = (
        "{1} to {2} around {0}".format(*(in_unit(each, unit, digits + 1) for each in own))
        for own in zip(examples, *error_range.around(examples), strict=True)
    )
    return f"Each prediction has a range that holds nine in ten actual values: {', and '.join(said)}."


def calibration_chart(scores: ChanceScores) -> Chart:
    names = {"chance": "chance given", "share": "share that came true"}
    reading = "A point is a group of rows with like chances. On the line, the chances come true."
    return _shares("Do the chances come true?", reading, scores.bins.rename(columns=names), "lines+markers")


def gains_chart(scores: ChanceScores, counts: Ints) -> Chart:
    table = pd.DataFrame({"share of rows picked": np.arange(101) / 100, "share found": scores.gains})
    reading = (
        "Rows are picked from the highest chance down. Grey is picking at random; the dot is the threshold."
    )
    picked, every = counts[:, 1], counts.sum(axis=1)
    dot: Spec = {"type": "scatter", "mode": "markers", "hoverinfo": "skip"}
    dot |= {"x": [picked.sum() / every.sum()], "y": [picked[1] / every[1]]}
    title = f"The highest fifth of the rows holds {scores.gains[20]:.0%} of the class"
    return _shares(title, reading, table, "lines", dot | {"marker": {"color": palette.INK, "size": 10}})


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
    return style.chart(title, reading, [*traces, *marks], table, 204, xaxis=xaxis, yaxis=yaxis)
