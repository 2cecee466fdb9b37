"""How good the predictions are, and why a row gets its own."""

import pandas as pd

from kwcore.analysis.validation.metrics import METRIC_NAMES
from kwcore.analysis.validation.scores import BOOSTING, CONSTANT_GUESS, LINEAR_MODEL, THIS_MODEL, Scores
from kwcore.views.parts.phrases import score_style
from kwcore.views.parts.wording import mark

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
    rivals = {
        BOOSTING: "gradient boosting",
        LINEAR_MODEL: "a linear model",
        CONSTANT_GUESS: "a constant guess",
    }
    *first, last = (f"{text[who]} for {name}" for who, name in rivals.items() if who in text)
    others = f"{', '.join(first)} and {last}" if first else last
    score = f"{METRIC_NAMES[metric]} on unseen rows is {text[THIS_MODEL]}, against {others}."
    return f"{score} {scores.reason}".strip()


def summary_sentence(values: pd.DataFrame) -> str:
    sizes = values.abs().mean()
    return (
        f"Over {len(values)} rows, {mark(sizes.idxmax())} moves the result most: "
        f"by {sizes.max():.3g} on average."
    )
