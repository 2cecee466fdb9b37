"""What the model says of one row, and of a ranked list of rows."""

from collections.abc import Mapping, Set

import numpy as np
import pandas as pd

from kwcore.analysis.effects.rows import Span
from kwcore.analysis.effects.shortlist import RowFilter, goal_reasons
from kwcore.analysis.validation.predictions import Scored
from kwcore.data.cells.labels import class_position
from kwcore.data.cells.raw_table import counted
from kwcore.data.columns.schema import Schema
from kwcore.data.dataset import Dataset, as_label
from kwcore.model.model import ClassPair, Model
from kwcore.model.settings import pair_positions
from kwcore.sentences.text import word_fact
from kwcore.space.arrays import Floats, Ints
from kwcore.views.parts.digits import digits_for
from kwcore.views.parts.phrases import named, percent
from kwcore.views.parts.wording import class_text, mark, sides_of

CENTRED_TERMS = (
    "A term is about the difference from an average row, so a level that the row does not have counts too."
)
_LONGEST_VALUE = 40


def row_sentence(model: Model, pair: ClassPair, who: str, decisions: Floats) -> str:
    """`decisions` are the row's. `pair` ends with the class to speak of; of many, the predicted."""
    predicted = as_label(model.predictions_from(decisions)[0])
    start = f"For {who}, the model predicts {_outcome(model, predicted)}"
    if model.task == "regression":
        if model.error_range is None:
            return f"{start}."
        low, high = (_number(model, decisions[0, 0] + error) for error in model.error_range)
        return f"{start}. Nine in ten true values fall in a range like {low} to {high}."
    if pair is None or model.calibration is None:
        sides, value = sides_of(model, pair), _decision_value(model, pair, decisions)
        sign = f"above 0 means {sides.positive}" + f" rather than {sides.negative}" * (len(model.classes) > 2)
        return f"{start}: the decision value is {value:+.4g} ({sign})."
    chances = model.calibration.chances(decisions, model.dual.labels)[0]
    other, own = (percent(chances[class_position(model.classes, label)]) for label in pair)
    rule = _rule(model, decisions, chances[None])
    if predicted != pair[1]:
        return " ".join([f"{start}; the chance of {class_text(model, pair[1])} is {own}.", *rule])
    versus = f", against {other} for {class_text(model, pair[0])}" * (len(model.classes) > 2)
    chance = "though its chance is only" if rule else "with a chance of"
    return " ".join([f"{start}, {chance} {own}{versus}.", *rule])


def _rule(model: Model, decisions: Floats, chances: Floats) -> list[str]:
    """Why a prediction is not the likeliest class, if that is so for any of these rows."""
    if (chances.argmax(axis=1) == model.outcomes_from(decisions)).all():
        return []
    if model.settings is not None and model.settings.class_weights == "balanced":
        return [
            "Predictions favour rare classes, as training balanced them; chances keep to the real shares."
        ]
    return ["Predictions go by the model's boundary; chances by how often such rows were in each class."]


def truth_sentence(model: Model, scored: Scored, row: int, goal: int, edited: bool) -> str:
    """The row as it is in the file: its true value, and what the list says of it."""
    truth, said = None if scored.targets is None else scored.targets.iloc[row], []
    if not pd.isna(truth):
        said.append(f"{'Unchanged, its' if edited else 'Its'} true value is {_outcome(model, truth)}.")
    if scored.held_out[row] or edited:
        who = "A model that had not seen this row" if scored.held_out[row] else "Without changes, the model"
        gave = f"{who} predicted {_outcome(model, as_label(scored.predictions[row]))}"
        if scored.chances is not None:
            chance = percent(scored.chances[row, goal])
            gave += f", and put the chance of {class_text(model, model.classes[goal])} at {chance}"
        said.append(f"{gave}.")
    return " ".join(said)


def value_cautions(values: pd.Series, spans: Mapping[str, Span], filled: Set[str]) -> list[str]:
    outside = [name for name, span in spans.items() if not span.low <= values[name] <= span.high]
    cautions = [
        f"{mark(name)} is {_value(values[name])}, but the model has seen only {_value(spans[name].low)} to "
        f"{_value(spans[name].high)}. The result is a guess beyond its data."
        for name in sorted(outside)[:2]
    ]
    if filled:
        cautions.append(f"The row has no {named(sorted(filled))}, so the model takes a typical value.")
    return cautions


def value_labels(values: pd.Series, filled: Set[str]) -> dict[str, str]:
    return {
        name: f"{name} (empty)" if name in filled else f"{name} = {_value(value)}"
        for name, value in values.items()
    }


def worded_reasons(model: Model, rows: Dataset, background: Dataset, goal: int) -> pd.DataFrame:
    return reason_words(goal_reasons(model, rows, background, goal), model.schema)


def reason_words(reasons: pd.DataFrame, schema: Schema) -> pd.DataFrame:
    """A line for each row, and a column for each of its reasons. One without any push is left blank."""

    def fact(name: str, value: object) -> str:
        return (
            word_fact(schema, name, bool(value))
            if name in schema.word_inputs
            else f"{name} is {_value(value)}"
        )

    words = [
        f"{fact(name, value)} ({'raises' if push > 0 else 'lowers'} it)" if push else ""
        for name, value, push in zip(reasons.column, reasons.value, reasons.push, strict=True)
    ]
    table = pd.DataFrame(np.array(words, dtype=object).reshape(reasons.row.nunique(), -1))
    return table.rename(columns=lambda place: f"reason {place + 1}")


def list_sentence(
    model: Model, scored: Scored, rows: Ints, among: Ints, goal: int, row_filter: RowFilter | None
) -> str:
    """`rows` are the first of `among`."""
    scope = counted(len(among), "row") + ("" if row_filter is None else f" {_where(row_filter)}")
    start = (
        f"Here are all {scope}, from" if len(rows) == len(among) else f"Of {scope}, these {len(rows):,} are"
    )
    if model.task == "regression":
        ends = " to ".join(_number(model, scored.predictions[row]) for row in rows[[0, -1]])
        what = mark(model.target) if model.target else "value"
        return f"{start} the {'highest' if goal else 'lowest'} in predicted {what}: {ends}."
    if not model.classes:
        return f"{start} the most {'usual' if goal else 'unusual'}."
    start += f" the likeliest to be {class_text(model, model.classes[goal])}"
    if scored.chances is None:
        return f"{start}, by decision value."
    own, every = (percent(scored.chances[some, goal].mean()) for some in (rows, among))
    return (
        f"{start}. Their chance is {own} on average"
        + f", against {every} for all" * (len(rows) < len(among))
        + "."
    )


def held_out_notes(scored: Scored) -> list[str]:
    if scored.held_out.all():
        return ["Values are held out: each comes from a model that was trained without its row."]
    if not (count := int(scored.held_out.sum())):
        return []
    return [f"The values of {counted(count, 'row')} are held out. The others come from the final model."]


def list_notes(model: Model, scored: Scored, rows: Ints, goal: int) -> list[str]:
    notes = held_out_notes(scored)
    if scored.chances is not None:
        notes += _rule(model, scored.decisions[rows], scored.chances[rows])
    if model.kernel.is_separable:
        result = "the prediction" if model.task == "regression" else "the decision value"
        result = f"the chance of {class_text(model, model.classes[goal])}" if model.classes else result
        notes.append(f"A reason raises or lowers {result} in the final model; it need not be a cause.")
    return [
        *notes,
        "Your cells come back as typed, but in a CSV file one that looks like a formula gains a '.",
    ]


def _where(row_filter: RowFilter) -> str:
    limits = {"at least": row_filter.low, "at most": row_filter.high}
    between = " and ".join(f"{word} {_value(limit)}" for word, limit in limits.items() if limit is not None)
    condition = between if row_filter.level is None else mark(row_filter.level)
    return f"where {mark(row_filter.column)} is {condition}"


def _decision_value(model: Model, pair: ClassPair, decisions: Floats) -> float:
    if pair is None:
        return float(decisions[0, 0])
    a, b = pair_positions(model.classes, pair)
    return float(decisions[0, model.dual.pairs.index((min(a, b), max(a, b)))]) * (1 if a < b else -1)


def _outcome(model: Model, outcome: object) -> str:
    """A prediction or a true value, as part of a sentence."""
    if model.task == "one-class":
        return "an inlier" if outcome == 1 else "an outlier"
    if model.classes:
        return class_text(model, outcome)
    return (f"{mark(model.target)} = " if model.target else "") + _number(model, float(str(outcome)))


def _number(model: Model, value: float) -> str:
    """With the digits that tell it from the model's other predictions."""
    return f"{value:.{digits_for([value, model.dual.intercepts[0]])}g}"


def _value(value: object) -> str:
    if pd.isna(value):
        return "empty"
    if isinstance(label := as_label(value), float):
        return f"{label:.{digits_for([label]) + 3}g}"
    text = " ".join(str(label).split())
    return text if len(text) <= _LONGEST_VALUE else f"{text[: _LONGEST_VALUE - 1]}…"
