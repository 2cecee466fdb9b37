"""What a sweep or a comparison of two runs shows."""

import pandas as pd

from kwcore.analysis.search.sweep import Sweep
from kwcore.analysis.search.sweep_views import cell_name
from kwcore.analysis.search.sweep_weights import SweepWeights
from kwcore.analysis.terms.compare import Comparison
from kwcore.analysis.validation.metrics import METRIC_NAMES
from kwcore.model.check import POOR_FIT
from kwcore.model.cut import GOOD_FIT
from kwcore.sentences.phrases import named, score_style
from kwcore.sentences.weights import check_sentence
from kwcore.sentences.words import mark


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
            "shared out differently among their terms. Pair strengths, on Interactions, do compare."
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
