"""What a search for the best model chose, and why."""

import numpy as np

from kwcore.analysis.search.nested import Search
from kwcore.analysis.search.strategy import Candidate, best_of
from kwcore.analysis.validation.metrics import METRIC_NAMES
from kwcore.analysis.validation.scores import EXACT_MODEL, THIS_MODEL, Scores
from kwcore.model.check import Check
from kwcore.views.parts.phrases import score_style
from kwcore.views.parts.wording import SHAPES, shape_of


def choice_sentence(search: Search) -> str:
    chosen, best = search.chosen, best_of(search.fold_scores())
    assert chosen is not None and best is not None
    why = "No simpler kind of model comes within noise of it"
    if chosen.kernel.last_degree != best.kernel.last_degree:
        why = f"A model of {SHAPES[best.kernel.last_degree]} is ahead only by noise, so the simpler is taken"
    elif chosen.kernel.last_degree == 1:
        why = "It is the simplest kind, and no other does better"
    stopped = "" if search.complete else " The search stopped at its time limit, so a better one may exist."
    return f"Of {len(search.outcomes())} models tried, the choice is {_described(chosen)}. {why}.{stopped}"


def exact_sentence(search: Search, scores: Scores) -> str:
    assert search.exact is not None
    own, exact = (scores.metrics[who][search.metric][0] for who in (THIS_MODEL, EXACT_MODEL))
    style = score_style(search.metric)
    return (
        f"The best that can be written out exactly is {_described(search.exact)}: "
        f"{METRIC_NAMES[search.metric]} {exact:{style}}, against {own:{style}} for this one."
    )


def series_sentence(check: Check, cut: int) -> str:
    share = f"{np.floor(100 * check.r2) / 100:.0%}" if check.r2 > 0 else "none"
    return (
        f"Smooth curves cannot be written out in full. The terms on Weights, up to degree {cut}, "
        f"account for {share} of what this model does."
    )


def method_sentence(search: Search) -> str:
    return (
        f"Models were compared on {search.rows:,} rows, in {search.fold_count} folds. Having been picked, "
        "the best of those scores is optimistic. So the whole search was repeated without each fold, and its "
        "choice scored on that fold: this is the score on Train. Gradient boosting is only a yardstick."
    )


def _described(candidate: Candidate) -> str:
    settings = candidate.settings
    steps = {
        "logarithms for long tails": settings.unskew,
        "a learned scale for each column": settings.relevance,
        "balanced classes": settings.class_weights == "balanced",
    }
    *first, last = [step for step, taken in steps.items() if taken] or [""]
    listing = f"{', '.join(first)} and {last}" if first else last
    return f"a model of {shape_of(candidate.kernel)}" + f", with {listing}" * bool(listing)
