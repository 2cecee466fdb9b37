"""What a sweep shows."""

import pandas as pd

from kwcore.analysis.search.sweep import Sweep
from kwcore.analysis.search.sweep_views import cell_name, cells_along
from kwcore.analysis.search.sweep_weights import SweepWeights
from kwcore.analysis.validation.metrics import METRIC_NAMES
from kwcore.model.check import POOR_FIT
from kwcore.model.cut import GOOD_FIT
from kwcore.model.settings import OPTIONS
from kwcore.space.kernels import KERNEL_OPTIONS
from kwcore.views.parts.phrases import named, score_style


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
    about = f"{option.label}: {option.help.partition(' Auto is')[0]}"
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


def persistence_sentence(persistent: pd.DataFrame, models: int) -> str:
    among = f"all {models} models that are within one standard error of the best"
    if models == 1:
        among = "the best model, with no other within one standard error of it"
    if persistent.empty:
        return f"No term leads in {among}: here the explanation depends on the parameters."
    return f"Leading in {among}: {named(list(persistent.term))}."


def series_warnings(weights: SweepWeights, cells: list[int]) -> list[str]:
    if (fit := weights.worst_fit(cells)) is None or fit >= GOOD_FIT:
        return []
    how = "do not describe every model here" if fit < POOR_FIT else "are only a rough approximation"
    figure = f"{fit:.2f}" if fit > 0 else "below 0"
    return [f"These terms {how}: cut at degree {weights.cut}, the series has an R² as low as {figure}."]
