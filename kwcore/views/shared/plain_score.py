"""A score in words that need no statistics."""

import math

import numpy as np

from kwcore.analysis.effects.shortlist import usual_of_two
from kwcore.analysis.validation.probabilities import held_out_chances, hits_among_highest
from kwcore.analysis.validation.scores import CONSTANT_GUESS, THIS_MODEL, Scores
from kwcore.model.model import Model
from kwcore.views.parts.digits import in_unit, percent
from kwcore.views.parts.wording import are_of, mark

_FEWEST_RANKED = 10


def plain_score(scores: Scores, model: Model, goal: int | None = None, unit: str = "") -> str:
    """One sentence, or "" without a score. Its figures are those of the whole table, or of ten rows or more.

    Of `model` it takes only the target and the classes. `goal` is the class to rank by, by default the usual,
    and `unit` is the target's.
    """
    if not scores.metrics:
        return ""
    rows = f"{scores.rows:,} held-out rows" if scores.folds else f"these {scores.rows:,} rows"
    if not model.classes:
        errors = {who: in_unit(own["mae"][0], unit) for who, own in scores.metrics.items()}
        guess = (
            f", against {errors[CONSTANT_GUESS]} for guessing the average" if CONSTANT_GUESS in errors else ""
        )
        what = f"Predictions of {mark(model.target)}" if model.target else "Predictions"
        return f"{what} are typically off by {errors[THIS_MODEL]} on {rows}{guess}."
    counts, held = np.array(scores.confusion), scores.held_out
    sizes = counts.sum(axis=1)
    if held is not None and len(model.classes) == 2:
        goal = usual_of_two(sizes) if goal is None else goal
        if (ranked := _round_down(min(sizes[goal], scores.rows / 5))) >= _FEWEST_RANKED:
            chances, hits = held_out_chances(model, held)[:, goal], held.targets == goal
            found = hits_among_highest(chances, hits, np.array([ranked]))[0]
            return (
                f"Of the {ranked:,} that the model ranks highest among {rows}, "
                f"{found:,.0f} {are_of(model, model.classes[goal])}. "
                f"Picking at random would find {ranked * hits.mean():,.0f}."
            )
    return (
        f"The model is right about {percent(counts.trace() / scores.rows)} of {rows}. "
        f"Always guessing the commonest class would be right about {percent(sizes.max() / scores.rows)}."
    )


def _round_down(count: float) -> int:
    """To 1, 2 or 5 times a power of ten."""
    power = 10 ** math.floor(math.log10(max(count, 1)))
    return int(power * max(step for step in (1, 2, 5) if step * power <= max(count, 1)))
