"""A sweep's grid of models, and what it shows of each parameter."""

import numpy as np

from kwcore.analysis.search.sweep import Sweep
from kwcore.analysis.search.sweep_plan import PARAMETER_NAMES
from kwcore.analysis.search.sweep_views import (
    SCORE,
    SERIES_FIT,
    VECTORS,
    cell_grid,
    cell_name,
    cells_along,
    quantity,
    sweep_table,
)
from kwcore.analysis.search.sweep_weights import SweepWeights
from kwcore.analysis.validation.metrics import LOWER_IS_BETTER, METRIC_NAMES
from kwcore.model.check import GOOD_FIT, POOR_FIT
from kwcore.model.settings import OPTIONS
from kwcore.space.kernels import KERNEL_OPTIONS
from kwcore.views.explore.curves import LESSONS
from kwcore.views.parts import palette, style
from kwcore.views.parts.phrases import score_style
from kwcore.views.parts.section import Section
from kwcore.views.parts.style import Chart, Spec
from kwcore.workspace import link_choices
from kwcore.workspace.open_run import OpenRun

_MAX_LABELLED = 120


def linked_grid_chart(opened: OpenRun, sweep: Sweep, weights: SweepWeights | None) -> Chart:
    choice = link_choices.sweep_colour(sweep)
    key = choice.token(opened.params)
    return grid_chart(sweep, weights, key, choice.options[key][0])


def lessons(sweep: Sweep) -> Section:
    yield from (parameter_sentence(sweep, name) for name in sweep.plan.grid)


def sweep_sentence(sweep: Sweep) -> str:
    if sweep.best is None:
        return f"No score. {sweep.plan.no_score}" if sweep.plan.no_score else "No model has a score yet."
    score = f"{sweep.scores.score[sweep.best]:{score_style(sweep.metric)}}"
    return (
        f"{METRIC_NAMES[sweep.metric]} is best at {cell_name(sweep.plan, sweep.best)}: {score}. "
        f"Having been picked as the best, that score is optimistic.{untried(sweep)}"
    )


def untried(sweep: Sweep) -> str:
    count = len(sweep.plan.cells) - len(sweep.cells)
    return f" {count} of the {len(sweep.plan.cells)} models were never tried." * bool(count)


def parameter_sentence(sweep: Sweep, name: str) -> str:
    """What a parameter does, and what this grid shows of it on the line through the best cell."""
    option = (OPTIONS | KERNEL_OPTIONS)[name]
    lesson = LESSONS.get(name) if sweep.plan.kernel.is_learned else None
    about = f"{option.label}: {lesson or option.help.partition(' Auto is')[0]}"
    if sweep.best is None:
        return about
    scores, style = sweep.scores.iloc[cells_along(sweep.plan, name, sweep.best)], score_style(sweep.metric)
    line = scores.dropna(subset="score").sort_values(name)
    if len(line) < 2:
        return about
    if set(line.index) <= set(sweep.near_best):
        return f"{about} Here it makes no difference beyond noise."
    ends = ", ".join(f"{row.score:{style}} at {row[name]:g}" for _, row in line.iloc[[0, -1]].iterrows())
    edge = {line.index[0]: "lower", line.index[-1]: "higher"}.get(sweep.best)
    lesson = (
        f"the best is at the edge, so try {edge} values"
        if edge
        else f"{line[name][sweep.best]:g} is best, and both ends do worse"
    )
    return f"{about} Here {lesson} ({ends})."


def series_warnings(weights: SweepWeights, cells: list[int]) -> list[str]:
    if (fit := weights.worst_fit(cells)) is None or fit >= GOOD_FIT:
        return []
    how = "do not describe every model here" if fit < POOR_FIT else "are only a rough approximation"
    figure = f"{fit:.2f}" if fit > 0 else "below 0"
    return [f"These terms {how}: cut at degree {weights.cut}, the series has an R² as low as {figure}."]


def grid_chart(sweep: Sweep, weights: SweepWeights | None, key: str, name: str) -> Chart:
    plan, numbers = sweep.plan, cell_grid(sweep.plan)
    values = quantity(sweep, weights, key)
    failures, near = sweep.failures, sweep.near_best
    texts = [
        "failed" if failure else "" if np.isnan(value) else _short(value, key, sweep.metric)
        for value, failure in zip(values, failures, strict=True)
    ]
    hovers = np.array(
        [f"{cell_name(plan, number)}<br>{text or 'waiting'}" for number, text in enumerate(texts)]
    )
    shade = -values if key == SCORE and sweep.metric in LOWER_IS_BETTER else np.maximum(values, 0)
    known = shade[np.isfinite(shade)]
    low, high = (known.min(), known.max()) if len(known) else (0, 1)
    # Cubing spends the colours on the good cells, where the choice is made.
    shade = ((shade - low) / (high - low or 1)) ** (3 if key == SCORE else 1)
    cells = {
        "type": "heatmap",
        "z": np.nan_to_num(shade)[numbers],
        "text": hovers[numbers].tolist(),
        "zmin": 0,
    }
    cells |= {"zmax": 1.35, "colorscale": palette.SEQUENTIAL, "showscale": False, "xgap": 2, "ygap": 2}
    cells["hovertemplate"] = "%{text}<extra></extra>"
    places = {int(number): (j, i) for (i, j), number in np.ndenumerate(numbers)}
    labels = [
        style.cell_label(*places[number], f"<b>★ {text}</b>" if number == sweep.best else text)
        for number, text in enumerate(texts)
        if text and (len(texts) <= _MAX_LABELLED or failures[number])
    ]
    axes: dict[str, Spec] = {"yaxis": {"visible": False}}
    for axis, (parameter, steps) in zip(("xaxis", "yaxis"), plan.grid.items(), strict=False):
        axes[axis] = style.named_axis([f"{step:g}" for step in steps]) | style.titled(
            PARAMETER_NAMES[parameter]
        )
    reading = f"Stronger colour is {'better' if key == SCORE else 'more'}."
    if near:
        reading += " ★ has the best score; framed cells are within one standard error of it."
    is_scored = key == SCORE and sweep.best is not None
    return style.chart(
        f"{name} is best at {cell_name(plan, sweep.best or 0)}" if is_scored else name,
        reading,
        [cells],
        sweep_table(sweep, weights),
        70 + max(52 * len(numbers), 70) if len(numbers) <= 8 else 520,
        annotations=labels,
        shapes=[_frame(*places[number]) for number in near],
        plot_bgcolor=palette.PANEL,
        **axes,
    )


def _short(value: float, key: str, metric: str) -> str:
    if key == SCORE and metric in LOWER_IS_BETTER:
        return f"{value:{score_style(metric)}}"
    if key == SERIES_FIT and value < 0:
        return "below 0"
    if key.startswith("share"):
        return f"{value:.0%}"
    return f"{value:,.0f}" if key == VECTORS else f"{value:.3f}" if abs(value) < 10 else f"{value:.4g}"


def _frame(x: int, y: int) -> Spec:
    corners = {"x0": x - 0.47, "x1": x + 0.47, "y0": y - 0.45, "y1": y + 0.45}
    return corners | {"type": "rect", "line": {"color": palette.INK, "width": 2.5}}
