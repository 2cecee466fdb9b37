"""From decision values to the prediction, its chance and its range, as expressions in any language."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from kwcore.data.columns.language import Language
from kwcore.errors import InputError
from kwcore.export.formula.plan import Plan
from kwcore.model.model import Model
from kwcore.model.ranges import ErrorRange
from kwcore.svm.calibration import Calibration

_MAX_LOG_ODDS = math.log(1e7 - 1)
_LINKS: dict[str, Callable[[Language, Any, str], str]] = {
    "identity": lambda language, link, value: value,
    "non-negative": lambda language, link, value: language.call("max", value, language.number(0)),
    "exponential": lambda language, link, value: language.call(
        "exp", language.call("min", value, language.number(link.ceiling))
    ),
}


def linked(language: Language, model: Model, decision: str) -> str:
    """A regression's prediction."""
    return _LINKS[model.link.name](language, model.link, decision)


def range_ends(language: Language, errors: ErrorRange, prediction: str) -> list[str]:
    """The low and the high end."""
    ends = [
        f"{prediction} + {language.piecewise(prediction, errors.knots, end)}"
        for end in (errors.low, errors.high)
    ]
    for function, bound in (("max", errors.floor), ("min", errors.ceiling)):
        if math.isfinite(bound):
            ends = [language.call(function, end, language.number(bound)) for end in ends]
    return ends


def chance(language: Language, calibration: Calibration, decision: str, of_class: int = 1) -> str:
    """Of one of two classes, and never quite 0 or 1, as in LIBSVM."""
    sign, limit = 1 if of_class else -1, language.number(_MAX_LOG_ODDS)
    slope, offset = sign * calibration.slopes[0], sign * calibration.offsets[0]
    odds = f"{language.number(slope)} * {decision} {language.signed(offset)}"
    held = language.first_of([(f"{odds} > {limit}", limit), (f"{odds} < -{limit}", f"-{limit}")], odds)
    return f"1 / (1 + {language.call('exp', f'-({held})')})"


def require_votes_or_two_classes(model: Model) -> None:
    if model.threshold is not None and len(model.classes) > 2:
        raise InputError(
            "This model predicts by the chances of more than two classes, which only the Python formula can "
            "work out. Take that, or a model without a threshold."
        )


def verdict(language: Language, plan: Plan, decisions: Sequence[str]) -> str:
    """The predicted class; without classes, 1 for an inlier and −1 for an outlier."""
    model = plan.model
    require_votes_or_two_classes(model)
    if not model.classes:
        return _by_sign(language, decisions[0], "-1", "1", zero_is_positive=False)
    labels = [language.value(label) for label in model.classes]
    if model.threshold is not None and model.calibration is not None:
        goal = model.threshold.goal
        own = chance(language, model.calibration, decisions[0], goal)
        lead = f"{own} - {language.number(model.threshold.chance)}"
        return _by_sign(language, lead, labels[1 - goal], labels[goal], zero_is_positive=True)
    if len(labels) == 2:
        return _by_sign(language, decisions[0], labels[0], labels[1], plan.class_pairs[0][2])
    wins: list[list[str]] = [[] for _ in labels]
    for decision, (a, b, zero_is_positive) in zip(decisions, plan.class_pairs, strict=True):
        wins[a].append(_by_sign(language, decision, "1", "0", zero_is_positive))
        wins[b].append(_by_sign(language, decision, "0", "1", zero_is_positive))
    # What is added settles a tie for the earlier class, and names the winner.
    order, count = model.decisions.labels, len(labels)
    scores = [f"{count} * ({' + '.join(wins[at])}) + {count - 1 - rank}" for rank, at in enumerate(order)]
    return language.pick(language.call("max", *scores), [labels[at] for at in reversed(order)])


def _by_sign(language: Language, value: str, negative: str, positive: str, zero_is_positive: bool) -> str:
    """Both sides are tested, so that a value that is missing gives neither."""
    beats, loses = (">=", "<") if zero_is_positive else (">", "<=")
    return language.first_of([(f"{value} {beats} 0", positive), (f"{value} {loses} 0", negative)])
