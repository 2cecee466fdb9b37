"""How far chances can be relied on, and what a threshold picks."""

from kwcore.analysis.validation.probabilities import ChanceScores
from kwcore.data.cells.raw_table import counted


def gains_sentence(scores: ChanceScores, goal: str) -> str:
    return (
        f"The tenth of the rows with the highest chances holds {scores.gains[10]:.0%} of those with {goal}."
    )


def threshold_sentence(scores: ChanceScores, goal: str, percent: int) -> str:
    (_, false_alarms), (missed, found) = scores.confusion(percent).tolist()
    if not (picked := false_alarms + found):
        return f"No row has a chance of {percent}% or more. Lower the threshold."
    return (
        f"A chance of {percent}% or more picks {counted(picked, 'row')}. Of them, {found / picked:.0%} have "
        f"{goal} (precision), and they are {found / (found + missed):.0%} of all that do (recall)."
    )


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


def range_sentence(error_range: tuple[float, float]) -> str:
    low, high = error_range
    return (
        f"In nine of ten unseen rows, the true value is within {low:+,.4g} to {high:+,.4g} of the prediction."
    )
