"""What a comparison of two runs shows."""

from kwcore.analysis.terms.compare import Comparison
from kwcore.analysis.terms.segments import TargetSummary
from kwcore.analysis.validation.metrics import METRIC_NAMES
from kwcore.analysis.validation.scores import THIS_MODEL, Scores
from kwcore.model.model import Model
from kwcore.sentences.weights import check_sentence
from kwcore.views.parts.digits import percent
from kwcore.views.parts.phrases import score_style
from kwcore.views.parts.wording import class_text, mark


def scores_compared(one: Scores, other: Scores) -> str | None:
    """None unless both are on unseen rows, and of one kind."""
    if (
        not (one.folds and other.folds)
        or (metric := next(iter(one.metrics[THIS_MODEL]))) not in other.metrics[THIS_MODEL]
    ):
        return None
    here, there = (f"{each.metrics[THIS_MODEL][metric][0]:{score_style(metric)}}" for each in (one, other))
    return f"{METRIC_NAMES[metric]} on unseen rows is {here} here, and {there} in the other run."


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
