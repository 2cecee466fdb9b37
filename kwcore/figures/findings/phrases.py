"""Parts of sentences that several findings share."""

from collections.abc import Sequence

from kwcore.analysis.metrics import LOWER_IS_BETTER
from kwcore.data.dataset import Label
from kwcore.figures.words import mark

MOST_NAMED = 3


def named(terms: Sequence[str]) -> str:
    more = f" and {len(terms) - MOST_NAMED} more" if len(terms) > MOST_NAMED else ""
    return ", ".join(map(mark, terms[:MOST_NAMED])) + more


def contest(classes: Sequence[Label]) -> str:
    return f"{mark(classes[1])} against {mark(classes[0])}"


def score_style(metric: str | None) -> str:
    """An error is in the target's units, which may be tiny or huge."""
    if metric in LOWER_IS_BETTER:
        return ".4g"
    return ".1%" if metric in ("accuracy", "balanced_accuracy") else ".3f"
