"""The row that a link names, and how its values and its outcome are quoted."""

from dataclasses import replace

import numpy as np
import pandas as pd

from kwcore.analysis.effects import rows
from kwcore.data.dataset import Dataset, as_label
from kwcore.model.model import Model
from kwcore.space.arrays import Floats, Ints
from kwcore.views.parts.digits import digits_for
from kwcore.views.parts.phrases import threshold_text
from kwcore.views.parts.wording import class_text, mark
from kwcore.views.shared.predictions import calibrated_model, goal_choice, matched_rows
from kwcore.workspace import link_choices
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.results import immediate

_LONGEST_VALUE = 40
NO_SIGMOID_SHAPLEY = (
    "A sigmoid kernel does not factor over the columns, so it has no exact Shapley values short of trying "
    "every subset of them. The waterfall of terms is exact."
)


def shown_rows(opened: OpenRun) -> Dataset:
    """The second file's rows or the run's own, under the model's names."""
    return opened.data if (other := opened.shown_file) is None else matched_rows(opened, other).data


def unknown_levels(opened: OpenRun, positions: Ints) -> pd.DataFrame:
    """The cells of these shown rows that the model does not know, with a line for each row."""
    other = opened.shown_file
    return (pd.DataFrame() if other is None else matched_rows(opened, other).unknown).reindex(positions)


def row_position(opened: OpenRun) -> int | None:
    """The position of the link's row; None for one that is typed in."""
    return link_choices.row(opened.params, len(shown_rows(opened)))


def row_name(opened: OpenRun) -> str:
    if (row := row_position(opened)) is None:
        return "the row typed in"
    other = opened.shown_file
    name = f"{'support vector' if opened.run.data is None and other is None else 'row'} {row + 1:,}"
    name += "" if other is None else f" of {mark(other.main_file.name)}"
    return f"{name} with your changes" if "edits" in opened.params else name


def chosen_row(opened: OpenRun, edited: bool = True) -> pd.Series:
    """The values of the link's row, by default with the user's changes."""
    row, edits = row_position(opened), link_choices.edits(opened.model, opened.params) if edited else {}
    return rows.row_values(opened.model, opened.data if row is None else shown_rows(opened), row, edits)


def gaps_of_row(opened: OpenRun) -> set[str]:
    """Where the row has a gap that the user has not filled."""
    if (row := row_position(opened)) is None:
        return set()
    gaps = rows.filled_inputs(opened.model, shown_rows(opened).take(np.array([row])))
    edits = link_choices.edits(opened.model, opened.params)
    calculated = rows.calculation(opened.model, shown_rows(opened), row, edits)
    return gaps - {*edits, *calculated} | {name for name, value in calculated.items() if np.isnan(value)}


@immediate()
def column_spans(opened: OpenRun, columns: tuple[str, ...]) -> dict[str, rows.Span]:
    return rows.spans(opened.model, opened.data, columns)


def turned_to_row(opened: OpenRun) -> OpenRun:
    """The run at the decision that settles the row, or toward the goal of two classes."""
    if not (classes := opened.model.classes):
        return opened
    winner = goal_choice(opened).read(opened.params)
    rival = 1 - winner
    if len(classes) > 2:
        model = calibrated_model(opened, wait=False)
        rival, winner = rows.top_two_classes(model, rows.decisions_for(model, chosen_row(opened)))[0]
        if (chosen := link_choices.rival(model).read(opened.params)) is not None and chosen != winner:
            rival = chosen
    return replace(opened, turned_to=(classes[rival], classes[winner]))


def decision_rule_notes(model: Model, decisions: Floats, chances: Floats) -> list[str]:
    """Why a prediction is not the likeliest class, if that is so for any of these rows."""
    if (threshold := model.threshold) is not None:
        goal = class_text(model, model.classes[threshold.goal])
        is_even = threshold.chance == 0.5 and len(model.classes) == 2
        return (
            []
            if is_even
            else [f"A row is taken for {goal} from a chance of {threshold_text(threshold.chance)}."]
        )
    if (chances.argmax(axis=1) == model.outcomes_from(decisions)).all():
        return []
    if model.settings is not None and model.settings.class_weights == "balanced":
        return [
            "Predictions favour rare classes, as training balanced them; chances keep to the real shares."
        ]
    return ["Predictions go by the model's boundary; chances by how often such rows were in each class."]


def outcome_text(model: Model, outcome: object) -> str:
    """A prediction or an actual value, as part of a sentence."""
    if model.task == "one-class":
        return "an inlier" if outcome == 1 else "an outlier"
    if model.classes:
        return class_text(model, outcome)
    return (f"{mark(model.target)} = " if model.target else "") + prediction_text(model, float(str(outcome)))


def prediction_text(model: Model, value: float) -> str:
    """With the digits that tell it from the model's other predictions."""
    return f"{value:.{digits_for([value, model.decisions.intercepts[0]])}g}"


def value_text(value: object) -> str:
    if pd.isna(value):
        return "empty"
    if isinstance(label := as_label(value), float):
        return f"{label:.{digits_for([label]) + 3}g}"
    text = " ".join(str(label).split())
    return text if len(text) <= _LONGEST_VALUE else f"{text[: _LONGEST_VALUE - 1]}…"
