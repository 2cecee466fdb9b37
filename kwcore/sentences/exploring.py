"""What a sweep shows."""

import pandas as pd

from kwcore.analysis.search.sweep import Sweep
from kwcore.analysis.search.sweep_views import cell_name
from kwcore.analysis.search.sweep_weights import SweepWeights
from kwcore.analysis.validation.metrics import METRIC_NAMES
from kwcore.model.check import POOR_FIT
from kwcore.model.cut import GOOD_FIT
from kwcore.sentences.phrases import named, score_style


def sweep_sentence(sweep: Sweep) -> str:
    if sweep.best is None:
        return f"No score. {sweep.plan.no_score}" if sweep.plan.no_score else "No model has a score yet."
    score = f"{sweep.scores.score[sweep.best]:{score_style(sweep.metric)}}"
    return (
        f"{METRIC_NAMES[sweep.metric]} is best at {cell_name(sweep.plan, sweep.best)}: {score}. "
        "Having been picked as the best, that score is optimistic."
    )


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
