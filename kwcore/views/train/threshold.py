"""Where should the line be drawn, and what does that gain?"""

from functools import partial

import numpy as np
import pandas as pd

from kwcore.analysis.validation.checked_rows import CheckedRows
from kwcore.analysis.validation.costs import Stakes, counts_at, total_costs
from kwcore.analysis.validation.metrics import confusion
from kwcore.data.cells.raw_table import counted
from kwcore.model.model import Model
from kwcore.model.threshold import Threshold
from kwcore.space.arrays import Floats, Ints, Mask
from kwcore.views.charts.agreement import confusion_matrix
from kwcore.views.parts import palette, style
from kwcore.views.parts.digits import plain_number
from kwcore.views.parts.evidence import Instead, overall, resting_on
from kwcore.views.parts.phrases import threshold_text
from kwcore.views.parts.section import Beside, Hint, Note, Notice, Part, Plot, Section, wait
from kwcore.views.parts.style import Chart, Spec
from kwcore.views.parts.wording import are_of, class_text
from kwcore.views.shared.predictions import checked_predictions, held_out_scores, run_stakes, run_threshold
from kwcore.views.train.probabilities import gains, probability_scores, reliability
from kwcore.workspace.open_run import OpenRun

_ASK = "Enter what a miss and a false alarm cost, or how many rows you can act on, to get the best threshold."
_APPLIES = "This threshold also decides the list, scored files and exports."


def has_chances(opened: OpenRun) -> bool:
    model = opened.model
    return bool(model.classes and opened.run.data is not None and (opened.can_refit or model.calibration))


def one_threshold(opened: OpenRun) -> Section:
    """The confusion matrix; and with chances, the threshold behind it and what that gains."""
    if not has_chances(opened):
        return
    validation = yield from wait(held_out_scores(opened), "Cross-validating, for chances", quietly=True)
    if (checked := (yield from wait(checked_predictions(opened), "Checking the chances"))) is None:
        yield Notice(f"A threshold needs rows with actual values. {validation.reason}".strip())
        return
    model, stakes, threshold = opened.model, run_stakes(opened), run_threshold(opened)
    goal, checked = stakes.goal_in(model) or 0, checked.at(threshold)
    assert checked.chances is not None
    chances, hits = checked.chances[:, goal], checked.actual == goal
    counts = confusion(1.0 * hits, 1.0 * (checked.predicted == goal), 2)
    yield overall(threshold_sentence(model, stakes, threshold))
    yield resting_on(counts[counts > 0].tolist(), outcome_sentences(model, stakes, checked, counts))
    yield Hint(_APPLIES if stakes.sets_threshold else _ASK)
    whole = confusion(checked.actual, checked.predicted, len(model.classes))
    matrix = confusion_matrix(
        whole, list(map(str, model.classes)), model.target, "threshold", opened.run.target_order
    )
    if not hits.any():
        yield matrix
        return
    scores = probability_scores(checked, goal, threshold)
    beside: Part = gains(scores, counts)
    if stakes.costs is not None and threshold is not None:
        curve = Plot(cost_chart(chances, hits, stakes.costs, threshold.chance), "costs")
        beside = Instead(curve, partial(gains, scores, counts))
    yield Beside("threshold", matrix, beside)
    yield reliability(scores, class_text(model, model.classes[goal]), checked.is_held_out)


def threshold_sentence(model: Model, stakes: Stakes, threshold: Threshold | None) -> Part:
    goal = class_text(model, stakes.goal)
    if threshold is None:
        lacks = "a false alarm" if stakes.alarm is None else "a miss"
        half = Note(f"The cost of {lacks} is still missing.") if stakes.miss or stakes.alarm else None
        return [
            f"With no threshold set, a row is taken for {goal} where the model itself predicts that.",
            half,
        ]
    line = f"rows whose chance of {goal} is {threshold_text(threshold.chance)} or more"
    if stakes.percent is not None:
        return f"You act on {line}."
    given = []
    if stakes.costs is not None:
        miss, alarm = map(plain_number, stakes.costs)
        given.append(f"a miss costs {miss} and a false alarm {alarm}")
    if stakes.capacity is not None:
        given.append(f"you can act on {counted(stakes.capacity, 'row')}")
    return f"If {', and '.join(given)}, it is best to act on {line}."


def outcome_sentences(model: Model, stakes: Stakes, checked: CheckedRows, counts: Ints) -> list[str]:
    """`counts` has the rows outside and inside the class, each as not picked and picked."""
    (passed, false_alarms), (missed, found) = counts.tolist()
    picked, goal = false_alarms + found, are_of(model, stakes.goal)
    rows = f"{len(checked):,} {'held-out ' if checked.is_held_out else ''}rows"
    said = [f"That picks none of the {rows}, and misses all {missed:,} that {goal}."]
    if picked:
        by_luck = picked * (found + missed) / len(checked)
        said = [
            f"That picks {picked:,} of the {rows}. Of them, {found:,} {goal} "
            f"({found / picked:.0%}), where picking at random would find {by_luck:,.0f}. "
            f"It misses {missed:,}."
        ]
    if stakes.costs is not None:
        miss, alarm = stakes.costs
        cost = miss * missed + alarm * false_alarms
        others = {"every row": alarm * (passed + false_alarms), "none": miss * (missed + found)}
        gains = (
            f"{_difference(cost, other)} acting on {name} ({_amount(other)})"
            for name, other in others.items()
        )
        said.append(f"Its mistakes cost {_amount(cost)} in all: {', and '.join(gains)}.")
    return said


def _amount(cost: float) -> str:
    return plain_number(round(cost) if cost >= 1000 else cost, 9)


def _difference(cost: float, other: float) -> str:
    if cost == other:
        return "the same as"
    return f"{_amount(abs(other - cost))} {'less' if cost < other else 'more'} than"


def cost_chart(chances: Floats, hits: Mask, costs: tuple[float, float], chosen: float) -> Chart:
    thresholds = np.union1d(np.arange(101) / 100, chosen)
    table = pd.DataFrame({"threshold": thresholds, "cost": total_costs(chances, hits, thresholds, *costs)})
    table["rows picked"] = counts_at(chances, hits, thresholds).sum(axis=0)
    curve: Spec = {"type": "scatter", "mode": "lines", "x": thresholds, "y": table.cost.to_numpy()}
    curve |= {"line": {"color": palette.SIZE}, "customdata": table["rows picked"].to_numpy()}
    curve["hovertemplate"] = "from %{x:.1%}: %{customdata:,} rows, cost %{y:,.4~r}<extra></extra>"
    dot: Spec = {"type": "scatter", "mode": "markers", "hoverinfo": "skip", "x": [chosen]}
    dot |= {"y": table.cost[thresholds == chosen].tolist(), "marker": {"color": palette.SIZE, "size": 11}}
    reading = "At the left end you act on every row, and at the right on none. The dot is the threshold."
    axes = {
        "xaxis": style.titled("threshold") | {"tickformat": ".0%"},
        "yaxis": style.titled("cost of all mistakes") | {"rangemode": "tozero"},
    }
    title = f"At this threshold, the mistakes cost {_amount(dot['y'][0])}"
    return style.chart(title, reading, [curve, dot], table, 204, **axes)
