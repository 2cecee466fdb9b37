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


def percent(chance: float) -> str:
    """Never rounded to a certainty."""
    if 0.01 <= chance <= 0.99:
        return f"{chance:.0%}"
    return f"{chance:.1%}" if 0.001 <= chance <= 0.999 else "under 0.1%" if chance < 0.5 else "over 99.9%"


def score_style(metric: str | None) -> str:
    """An error is in the target's units, which may be tiny or huge."""
    if metric in LOWER_IS_BETTER:
        return ".4g"
    return ".1%" if metric in ("accuracy", "balanced_accuracy") else ".3f"
