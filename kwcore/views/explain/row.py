"""Why this value for this row?"""

from collections.abc import Mapping, Set
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit

from kwcore.analysis.effects.rows import Span, chance_curve, decisions_for
from kwcore.analysis.effects.shapley import Shapley, shapley_of_many
from kwcore.analysis.terms.heatmaps import strongest_part
from kwcore.analysis.terms.text import own_words
from kwcore.analysis.validation.predictions import Scored
from kwcore.data.cells.labels import class_position
from kwcore.data.dataset import as_label
from kwcore.model.model import ClassPair, Model
from kwcore.model.settings import pair_positions
from kwcore.space.arrays import Floats
from kwcore.views.charts.matrices import column_matrix
from kwcore.views.charts.steps import steps_chart
from kwcore.views.explain.row_words import ABSENT_WORDS, coloured_row, row_pairs, word_labels
from kwcore.views.explain.waterfall import row_terms
from kwcore.views.parts.digits import plain_number
from kwcore.views.parts.phrases import named, percent
from kwcore.views.parts.section import Answer, Caution, Folded, Note, Plot, Section, wait
from kwcore.views.parts.style import Chart
from kwcore.views.parts.wording import Sides, class_text, mark, sides_of
from kwcore.views.shared.columns import against_background, columns_note, working_columns
from kwcore.views.shared.predictions import calibrated_model, scored_rows
from kwcore.views.shared.rows import (
    NO_SIGMOID_SHAPLEY,
    chosen_row,
    column_spans,
    decision_rule_notes,
    gaps_of_row,
    outcome_text,
    row_name,
    row_position,
    turned_to_row,
    unknown_levels,
    value_text,
)
from kwcore.views.shared.sides import run_sides
from kwcore.workspace.link_choices import BACKGROUND, ROW
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.results import Work, result

_SHOWN_COLUMNS = 12
UNFAMILIAR = (
    "Taken together, this row's values are unlike those of any training row, so its result is a guess."
)


def one_row(opened: OpenRun) -> Section:
    model, turned, values = calibrated_model(opened, wait=False), turned_to_row(opened), chosen_row(opened)
    decisions = decisions_for(model, values)
    yield Answer(row_sentence(model, turned.classes, row_name(opened), decisions))
    columns = yield from wait(working_columns(opened), "Finding the strongest columns")
    unknown = _unknown_in_row(opened)
    filled = gaps_of_row(opened) - unknown.keys()
    yield row_cautions(opened, columns)
    if not model.kernel.is_separable:
        yield [
            coloured_row(turned, values, None),
            row_terms(turned),
            _truth(opened, turned),
            Note(NO_SIGMOID_SHAPLEY),
        ]
        return
    schema, held = model.schema, own_words(model.schema, values)
    others = [name for name in columns if not schema.kind(name).is_part]
    named = tuple(dict.fromkeys([*columns, *held])) or schema.inputs[:1]
    shapley = yield from wait(row_shapley(turned, named), "Working out Shapley values")
    labels = value_labels(pd.Series(dict(values[others]) | unknown, dtype=object), filled) | word_labels(
        schema, shapley.values.index, held
    )
    yield coloured_row(turned, values, shapley)
    yield Plot(
        shapley_chart(shapley, run_sides(turned), labels, chance_curve(model, turned.classes)), "shapley"
    )
    yield [
        _truth(opened, turned),
        Note(ABSENT_WORDS) if schema.split_columns else columns_note(opened, len(columns)),
    ]
    if schema.split_columns:
        yield [row_pairs(turned, shapley, {*others, *held}), Folded(row_terms(turned), "Single terms")]
        return
    pairs = Plot(shapley_matrix(strongest_part(shapley.pairs), run_sides(turned)), "row-pairs")
    yield Folded([pairs, row_terms(turned)], "Pairs of columns, and single terms")


def row_cautions(opened: OpenRun, columns: tuple[str, ...]) -> Section:
    """What makes the result of the link's row doubtful."""
    values, unknown = chosen_row(opened), _unknown_in_row(opened)
    for name, value in unknown.items():
        yield Caution(f"The model does not know {mark(value)} in {mark(name)}, and takes it as a gap.")
    filled = gaps_of_row(opened) - unknown.keys()
    is_unfamiliar = opened.model.familiarity is not None and bool(opened.model.unfamiliar(values)[0])
    yield from map(Caution, value_cautions(values, column_spans(opened, columns), filled, is_unfamiliar))


def _unknown_in_row(opened: OpenRun) -> dict[str, object]:
    """The row's levels that the model does not know, unless the user has changed them."""
    if (row := row_position(opened)) is None:
        return {}
    cells, gaps = unknown_levels(opened, np.array([row])).iloc[0].dropna(), gaps_of_row(opened)
    return {str(name): value for name, value in cells.items() if name in gaps}


def _truth(opened: OpenRun, turned: OpenRun) -> Section:
    if (row := row_position(opened)) is not None:
        scored = yield from wait(scored_rows(opened, opened.shown_file), "Scoring the rows", quietly=True)
        goal = 0 if turned.classes is None else opened.model.classes.index(turned.classes[1])
        yield truth_sentence(opened.model, scored, row, goal, "edits" in opened.params) or None


@result("classes", *ROW, *BACKGROUND)
def row_shapley(opened: OpenRun, columns: tuple[str, ...]) -> Work[Shapley]:
    row = chosen_row(opened)
    return Work(
        partial(shapley_of_many, opened.model, row=row, columns=columns, **against_background(opened))
    )


def row_sentence(model: Model, pair: ClassPair, who: str, decisions: Floats) -> str:
    """`decisions` are the row's. `pair` ends with the class to speak of; of many, the predicted."""
    predicted = as_label(model.predictions_from(decisions)[0])
    start = f"For {who}, the model predicts {outcome_text(model, predicted)}"
    if model.task == "regression":
        if model.error_range is None:
            return f"{start}."
        ends = model.error_range.around(np.array([predicted], dtype=np.float64))[:, 0]
        # To about a hundredth of the range: more digits would claim what the model cannot know.
        places = 1 - int(np.floor(np.log10(np.ptp(ends)))) if np.ptp(ends) > 0 else 12
        middle, low, high = (plain_number(round(float(each), places)) for each in (predicted, *ends))
        what = f"{mark(model.target)} = {middle}" if model.target else middle
        return f"For {who}, the model predicts {what}. Nine in ten such rows lie between {low} and {high}."
    if pair is None or model.calibration is None:
        sides, value = sides_of(model, pair), _decision_value(model, pair, decisions)
        sign = f"above 0 means {sides.positive}" + f" rather than {sides.negative}" * (len(model.classes) > 2)
        return f"{start}: the decision value is {value:+.4g} ({sign})."
    chances = model.calibration.chances(decisions, model.decisions.labels)[0]
    other, own = (percent(chances[class_position(model.classes, label)]) for label in pair)
    rule = decision_rule_notes(model, decisions, chances[None])
    if predicted != pair[1]:
        return " ".join([f"{start}; the chance of {class_text(model, pair[1])} is {own}.", *rule])
    versus = f", against {other} for {class_text(model, pair[0])}" * (len(model.classes) > 2)
    chance = "though its chance is only" if rule else "with a chance of"
    return " ".join([f"{start}, {chance} {own}{versus}.", *rule])


def truth_sentence(model: Model, scored: Scored, row: int, goal: int, edited: bool) -> str:
    """The row as it is in the file: its actual value, and what the list says of it."""
    truth, said = None if scored.targets is None else scored.targets.iloc[row], []
    if not pd.isna(truth):
        said.append(f"{'Unchanged, its' if edited else 'Its'} actual value is {outcome_text(model, truth)}.")
    if scored.held_out[row] or edited:
        who = "A model that had not seen this row" if scored.held_out[row] else "Without changes, the model"
        gave = f"{who} predicted {outcome_text(model, as_label(scored.predictions[row]))}"
        if scored.chances is not None:
            chance = percent(scored.chances[row, goal])
            gave += f", and put the chance of {class_text(model, model.classes[goal])} at {chance}"
        said.append(f"{gave}.")
    return " ".join(said)


def value_cautions(
    values: pd.Series, spans: Mapping[str, Span], filled: Set[str], is_unfamiliar: bool = False
) -> list[str]:
    outside = [name for name, span in spans.items() if not span.low <= values[name] <= span.high]
    cautions = [
        f"{mark(name)} is {value_text(values[name])}, but the model has seen only "
        f"{value_text(spans[name].low)} to {value_text(spans[name].high)}. "
        "The result is a guess beyond its data."
        for name in sorted(outside)[:2]
    ]
    if is_unfamiliar and not outside:
        cautions.append(UNFAMILIAR)
    if filled:
        taken = "a typical value" if values[list(filled)].notna().all() else "what it has learned about gaps"
        cautions.append(f"The row has no {named(sorted(filled))}, so the model takes {taken}.")
    return cautions


def value_labels(values: pd.Series, filled: Set[str]) -> dict[str, str]:
    return {
        name: f"{name} (empty)" if name in filled else f"{name} = {value_text(value)}"
        for name, value in values.items()
    }


def _decision_value(model: Model, pair: ClassPair, decisions: Floats) -> float:
    if pair is None:
        return float(decisions[0, 0])
    a, b = pair_positions(model.classes, pair)
    return float(decisions[0, model.decisions.pairs.index((min(a, b), max(a, b)))]) * (1 if a < b else -1)


def shapley_chart(
    shapley: Shapley,
    sides: Sides,
    labels: Mapping[str, str] | None = None,
    curve: tuple[float, float] | None = None,
) -> Chart:
    """`labels` may give the row's values. With the `curve` of its log odds, the result reads as a chance."""
    values = shapley.values.sort_values(key=abs, ascending=False).rename(labels or {})

    def steps(shown: pd.Series) -> list[tuple[str, float]]:
        rest = shapley.value - shapley.base - shown.sum()
        is_all = len(shown) == len(values) and abs(rest) <= 1e-9 * (1 + abs(shapley.value))
        return [("an average row", shapley.base), *shown.items(), *[("all others", rest)] * (not is_all)]

    reading = f"Each column's fair share of the way from an average row to this one. {sides.colours}"
    drawn = steps_chart(
        "Why this result", reading, steps(values[:_SHOWN_COLUMNS]), shapley.value, sides, curve
    )
    table = pd.DataFrame(
        [*steps(values), (f"= {sides.decision}", shapley.value)], columns=["step", "Shapley value"]
    )
    if curve is not None:
        so_far = np.r_[table["Shapley value"][:-1].cumsum(), shapley.value]
        table["chance so far"] = expit(curve[0] * so_far + curve[1])
    return replace(drawn, table=table)


def shapley_matrix(pairs: pd.DataFrame, sides: Sides) -> Chart:
    reading = f"What each pair adds for this row beyond its two columns alone. {sides.colours}"
    return column_matrix(pairs, "Pairs at work in this row", reading, "pair index", sides.poles)
