"""Parts of sentences that several findings share."""

from collections.abc import Sequence

from kwcore.analysis.validation.metrics import LOWER_IS_BETTER
from kwcore.data.dataset import Label
from kwcore.sentences.words import mark

MAX_NAMED = 3


def named(terms: Sequence[str]) -> str:
    more = f" and {len(terms) - MAX_NAMED} more" if len(terms) > MAX_NAMED else ""
    return ", ".join(map(mark, terms[:MAX_NAMED])) + more


def contest(classes: Sequence[Label]) -> str:
    return f"{mark(classes[1])} against {mark(classes[0])}"


def score_style(metric: str | None) -> str:
    """An error is in the target's units, which may be tiny or huge."""
    if metric in LOWER_IS_BETTER:
        return ".4g"
    return ".1%" if metric in ("accuracy", "balanced_accuracy") else ".3f"
