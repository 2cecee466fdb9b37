"""How a calculator looks, and how its results are named and shown."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from xlsxwriter.utility import xl_range_abs

from kwcore.export.calculator.workings import DOUBTFUL, UNSCORED, Workings
from kwcore.export.formula import results
from kwcore.export.xlsx import write_value
from kwcore.model.model import Model
from kwcore.svm.calibration import RANGE_SHARE
from kwcore.views.parts.wording import class_text, unmarked

ACCENT, TINT, INK, QUIET, RULE, FIELD = "#4b2a85", "#f3effa", "#20232a", "#6b7078", "#dcdde2", "#fffdf2"
_LINED = {"bottom": 1, "bottom_color": RULE}
_TILED = {"bg_color": TINT, "indent": 1, "align": "left", "shrink": True}
_STYLES: dict[str, dict[str, Any]] = {
    "plain": {},
    "title": {"font_size": 18, "bold": True, "font_color": ACCENT},
    "note": {"font_color": QUIET},
    "paragraph": {"text_wrap": True, "valign": "top"},
    "section": {"bold": True, "font_color": ACCENT},
    "heading": {"bold": True, "font_color": "#ffffff", "bg_color": ACCENT, "text_wrap": True},
    "tile name": _TILED | {"font_color": QUIET, "valign": "bottom"},
    "tile": _TILED | {"font_size": 20, "bold": True, "font_color": ACCENT},
    "line": _LINED,
    "quiet line": _LINED | {"font_color": QUIET},
    "result": _LINED | {"bold": True, "bg_color": TINT, "align": "right", "indent": 1},
    "field": {"bg_color": FIELD, "border": 1, "border_color": RULE, "locked": False},
}
_MARKS = {
    UNSCORED: {"font_color": "#a31515", "bg_color": "#fde3e1"},
    DOUBTFUL: {"font_color": "#7a4b00", "bg_color": "#ffefc2"},
}


class Page:
    """A sheet that is written in the calculator's styles."""

    def __init__(self, book: Any, name: str) -> None:
        self.book, self.name, self.sheet = book, name, book.add_worksheet(name)
        self._formats: dict[tuple[Any, ...], Any] = {}
        self.sheet.hide_gridlines(2)
        self.sheet.fit_to_pages(1, 0)

    def style(self, name: str, **more: Any) -> Any:
        if (key := (name, *more.items())) not in self._formats:
            self._formats[key] = self.book.add_format(
                {"font_color": INK, "valign": "vcenter"} | _STYLES[name] | more
            )
        return self._formats[key]

    def put(self, row: int, column: int, value: object, style: str = "plain", **more: Any) -> None:
        if value is None or value == "":
            self.sheet.write_blank(row, column, None, self.style(style, **more))
        else:
            write_value(self.sheet, row, column, value, self.style(style, **more))

    def calculate(self, row: int, column: int, formula: str, style: str = "plain", **more: Any) -> None:
        """No result is stored, so a viewer that does not calculate shows nothing rather than 0."""
        self.sheet.write_formula(row, column, formula, self.style(style, **more), "")

    def set_heights(self, heights: dict[int, int]) -> None:
        for row, height in heights.items():
            self.sheet.set_row(row, height)

    def span(self, row: int, first: int, last: int, style: str, **more: Any) -> None:
        self.sheet.merge_range(row, first, row, last, "", self.style(style, **more))

    def mark(self, cells: tuple[int, int, int, int], flag: str) -> None:
        """Colours the cells by a flag, which is written for the first of them."""
        for least, colours in _MARKS.items():
            rule = {"type": "formula", "criteria": f"={flag} >= {least}", "stop_if_true": True}
            self.sheet.conditional_format(*cells, rule | {"format": self.book.add_format(colours)})

    def name_cells(self, name: str, row: int, column: int, height: int = 1, width: int = 1) -> None:
        cells = xl_range_abs(row, column, row + height - 1, column + width - 1)
        self.book.define_name(name, f"='{self.name}'!{cells}")


@dataclass(frozen=True)
class Output:
    name: str
    formula: str
    number_format: str = "General"


@dataclass(frozen=True)
class Added:
    """How what a column adds is shown."""

    name: str
    template: str
    number_format: str
    meaning: str


def class_name(model: Model, place: int) -> str:
    return unmarked(class_text(model, model.classes[place]))


def outputs_of(workings: Workings) -> list[Output]:
    model, formulas = workings.plan.model, workings.formulas
    digits = _target_format(workings) if model.task == "regression" else "General"
    prediction = 'IF(prediction > 0, "usual", "outlier")' if model.task == "one-class" else "prediction"
    found = [Output("Prediction", prediction, digits)]
    if "low" in formulas:
        found += [Output(f"{RANGE_SHARE:.0%} range: from", "low", digits), Output("to", "high", digits)]
    if "chance" in formulas:
        found += [Output(f"Chance of {class_name(model, workings.goal)}", "chance", "0.0%")]
    if "rival" in formulas:
        found += [Output("Closest rival", "rival")]
    if "score" in formulas:
        found += [Output("Scorecard points", "score", "0")]
    return found


def average_of(workings: Workings) -> Output | None:
    """The result that the columns add to."""
    model, excel = workings.plan.model, workings.excel
    decision = f"({excel.number(workings.average())})"
    if model.task == "regression":
        return Output("A typical case", results.linked(excel, model, decision), _target_format(workings))
    if "chance" in workings.formulas and model.calibration is not None:
        return Output(
            "A typical case", results.chance(excel, model.calibration, decision, workings.goal), "0.0%"
        )
    return None


def added_of(workings: Workings) -> Added:
    model = workings.plan.model
    if model.link.is_logarithmic:
        meaning = (
            "The changes multiply: a typical case, changed by each percentage in turn, gives the prediction."
        )
        return Added("What it adds", "EXP({}) - 1", _signed("0.0%"), meaning)
    digits = _signed(_digits(reach_of(workings) / 10))
    if model.task == "regression":
        return Added(
            "What it adds", "{}", digits, "A typical case plus what each column adds gives the prediction."
        )
    if len(model.classes) > 2:
        return Added(
            "Push against the rival",
            "{}",
            digits,
            "A positive push favours the prediction over its closest rival.",
        )
    goal = class_name(model, workings.goal) if model.classes else "usual"
    if model.calibration is None:
        return Added(f"Push toward {goal}", "{}", digits, f"A positive push favours {goal}.")
    slope = workings.excel.number(model.calibration.slopes[0])
    typical = model.calibration.chances(np.array([[workings.average()]]), model.decisions.labels)[
        0, workings.goal
    ]
    meaning = f"Each factor multiplies the odds of {goal}, from a typical case's chance of {typical:.1%}."
    return Added(f"Odds of {goal}", f"EXP({slope} * {{}})", '"× "0.00', meaning)


def reach_of(workings: Workings) -> float:
    """The most that a column adds in any but the rarest rows."""
    sizes = [np.quantile(np.abs(added), 0.99) for each in workings.shares for added in each.added.values()]
    return float(max(sizes)) or 1.0


def _target_format(workings: Workings) -> str:
    decisions = workings.average() + sum(workings.shares[0].added.values())
    return _digits(float(np.std(workings.plan.model.link.apply(np.asarray(decisions)))))


def _digits(size: float) -> str:
    """A number format that shows three digits of this size."""
    decimals = max(0, 2 - math.floor(math.log10(size))) if size > 0 else 2
    return "0.00E+00" if decimals > 8 else f"#,##0.{'0' * decimals}".rstrip(".")


def _signed(digits: str) -> str:
    return f'+{digits};"−"{digits};{digits}'
