"""How good the predictions are, and why a row gets its own."""

import numpy as np
import pandas as pd

from kwcore.analysis.effects.waterfall import Waterfall
from kwcore.analysis.validation.metrics import METRIC_NAMES
from kwcore.analysis.validation.scores import CONSTANT_GUESS, LINEAR_MODEL, THIS_MODEL, Scores
from kwcore.model.model import ClassPair, Model
from kwcore.sentences.digits import digits_for
from kwcore.sentences.phrases import score_style
from kwcore.sentences.words import class_text, mark, sides_of

NO_SIGMOID_SHAPLEY = (
    "A sigmoid kernel does not factor over the columns, so it has no exact Shapley values short of trying "
    "every subset of them. The waterfall of terms is exact."
)


def score_sentence(scores: Scores) -> str:
    if not scores.metrics:
        return f"No score. {scores.reason}"
    metric = next(iter(scores.metrics[THIS_MODEL]))
    text = {who: f"{own[metric][0]:{score_style(metric)}}" for who, own in scores.metrics.items()}
    if not scores.folds:
        found = f"{METRIC_NAMES[metric]} is {text[THIS_MODEL]} on these {scores.rows:,} rows."
        return f"{found} {scores.reason}".strip()
    others = [f"{text[who]} for a {who.lower()}" for who in (LINEAR_MODEL, CONSTANT_GUESS) if who in text]
    return f"{METRIC_NAMES[metric]} on unseen rows is {text[THIS_MODEL]}, against {' and '.join(others)}."


def row_sentence(model: Model, classes: ClassPair, who: str, predicted: object, steps: Waterfall) -> str:
    value = steps.value
    if model.task == "regression":
        digits = digits_for([value, *np.cumsum([steps.intercept, *steps.terms.contribution])])
        target = f"{mark(model.target)} = " if model.target else ""
        return f"For {who}, the model predicts {target}{value:.{digits}g}."
    sides = sides_of(model, classes)
    sign = f"above 0 means {sides.positive}" + f" rather than {sides.negative}" * (len(model.classes) > 2)
    return (
        f"For {who}, the model predicts {_label_text(model, predicted)}: "
        f"the decision value is {value:+.4g} ({sign})."
    )


def summary_sentence(values: pd.DataFrame) -> str:
    sizes = values.abs().mean()
    return (
        f"Over {len(values)} rows, {mark(sizes.idxmax())} moves the result most: "
        f"by {sizes.max():.3g} on average."
    )


def _label_text(model: Model, label: object) -> str:
    """A prediction, as part of a sentence."""
    if model.task == "one-class":
        return "an inlier" if label == 1 else "an outlier"
    return class_text(model, label)
