"""The sheets that formulas look things up in: the scorecard, the curves and surfaces, and lists of text."""

import math

from xlsxwriter.utility import xl_range_abs, xl_rowcol_to_cell

from kwcore.export.calculator.look import Page, class_name
from kwcore.export.calculator.scorecard import DOUBLING, ODDS, SCORE, Scorecard, line_names
from kwcore.export.calculator.workings import Workings
from kwcore.export.formula.excel import Excel
from kwcore.export.formula.lookups import Lookup, Place
from kwcore.views.parts.digits import percent, plain_number

_COLUMN, _LINE, _POINTS, _UNROUNDED, _SHARE, _LOG_ODDS = range(1, 7)
_SCALE, _COST, _HEADINGS = 3, 9, 13


def write_scorecard(page: Page, workings: Workings, card: Scorecard, title: str) -> None:
    model, sheet = workings.plan.model, page.sheet
    favoured = class_name(model, card.favoured)
    for column, width in enumerate((2, 42, 34, 11, 13, 14, 12)):
        sheet.set_column(column, column, width)
    page.set_heights({0: 34, _SCALE - 1: 28, _COST - 1: 28, _COST: 32, _HEADINGS: 22})
    page.put(0, _COLUMN, title, "title")
    page.put(1, _COLUMN, f"Add up one line of each column. More points make {favoured} likelier.", "note")

    page.put(_SCALE - 1, _COLUMN, "The scale", "section", valign="bottom")
    scale = {
        "A score of": SCORE,
        f"means these odds of {favoured}, to 1": ODDS,
        "Points that double the odds": DOUBLING,
    }
    for row, (name, value) in enumerate(scale.items(), _SCALE):
        page.put(row, _COLUMN, name, "line")
        page.put(row, _LINE, value, "field", align="left", indent=1)
        rule = {"validate": "decimal", "criteria": ">", "value": 0, "error_message": "Type a number above 0."}
        sheet.data_validation(row, _LINE, row, _LINE, rule)
    score, odds, doubling = (xl_rowcol_to_cell(_SCALE + at, _LINE, True, True) for at in range(3))
    per_unit, start = f"{doubling} / LN(2)", f"{score} - {doubling} * LOG({odds}, 2)"
    page.put(_SCALE + 3, _COLUMN, f"The model predicts {favoured} from about", "line")
    cut = f"{start} + {per_unit} * {workings.excel.number(_cut(workings, card))}"
    page.calculate(_SCALE + 3, _LINE, cut, "line", num_format='0" points"', align="left", indent=1)

    names = ("Column", "Range or level", "Points", "Unrounded", "Share of rows", "Log odds")
    for column, name in enumerate(names, _COLUMN):
        page.put(_HEADINGS, column, name, "heading", align="left" if column < _POINTS else "right")

    def write_line(
        row: int, labels: tuple[str, str], log_odds: float, share: float, offset: str = "0"
    ) -> None:
        edge = {"top": 1, "top_color": "#9a9da6"} if labels[0] else {}
        page.put(row, _COLUMN, labels[0], "plain", bold=True, **edge)
        page.put(row, _LINE, labels[1], "line", **edge)
        page.calculate(
            row, _POINTS, f"ROUND({xl_rowcol_to_cell(row, _UNROUNDED)}, 0)", "result", num_format="0", **edge
        )
        exact = f"{offset} + {per_unit} * {xl_rowcol_to_cell(row, _LOG_ODDS)}"
        page.calculate(row, _UNROUNDED, exact, "quiet line", num_format="0.00", **edge)
        page.put(row, _SHARE, share, "quiet line", num_format="0%", **edge)
        page.put(row, _LOG_ODDS, log_odds, "quiet line", num_format="0.000", **edge)

    write_line(row := _HEADINGS + 1, ("Everyone", "starts with"), card.base, 1.0, start)
    page.name_cells("card_base", row, _POINTS)
    for at, lines in sorted(
        enumerate(card.columns), key=lambda each: -each[1].shares @ each[1].log_odds ** 2
    ):
        page.name_cells(f"card_{at}", row + 1, _POINTS, len(lines.log_odds))
        heading = lines.term.variables[0].kind.name
        for place, name in enumerate(line_names(lines, [plain_number(edge, 15) for edge in lines.edges])):
            labels = ("" if place else heading, name)
            write_line(row := row + 1, labels, float(lines.log_odds[place]), float(lines.shares[place]))

    points, exact, shares = (xl_range_abs(_HEADINGS + 1, at, row, at) for at in (_POINTS, _UNROUNDED, _SHARE))
    page.put(_COST - 1, _COLUMN, "What rounding costs", "section", valign="bottom")
    page.span(_COST, _COLUMN, _LOG_ODDS, "paragraph")
    page.put(_COST, _COLUMN, _cost(card), "paragraph")
    error = f"SQRT(SUMPRODUCT({shares} * ({points} - {exact}) ^ 2))"
    for line, name, formula, digits in (
        (_COST + 1, "On your scale, whole points move a score", error, '"by about "0.0" points"'),
        (_COST + 2, "which changes the odds", f"2 ^ ({error} / {doubling}) - 1", '"by about "0.0%'),
    ):
        page.put(line, _COLUMN, name, "line", shrink=True)
        page.calculate(line, _LINE, formula, "line", num_format=digits, align="left", indent=1)
    sheet.protect(options={"format_columns": True})


def _cut(workings: Workings, card: Scorecard) -> float:
    """The log odds of the favoured class at which the prediction changes."""
    model = workings.plan.model
    assert model.calibration is not None
    if model.threshold is None:
        return float(model.calibration.offsets[0]) * (1 if card.favoured else -1)
    odds = math.log(model.threshold.chance / (1 - model.threshold.chance))
    return odds if model.threshold.goal == card.favoured else -odds


def _cost(card: Scorecard) -> str:
    return (
        f"With these ranges and {DOUBLING} points to double the odds, {percent(card.same_predictions)} of "
        f"the model's rows keep their prediction. A chance moves by {100 * card.mean_shift:.1f} percentage "
        f"points on average, and by {100 * card.largest_shift:.1f} at most."
    )


def write_tables(page: Page, workings: Workings) -> None:
    plan, row, named = workings.plan, 3, set()
    page.put(0, 0, "The model's tables", "title")
    page.put(
        1,
        0,
        "What each column or pair adds to the decision value: straight between numbers, and flat beyond.",
        "note",
    )
    page.sheet.set_row(0, 34)
    page.sheet.set_column(0, 0, 28)
    page.sheet.set_column(1, 60, 12)
    for pair, decision in zip(plan.model.class_pairs, plan.sums, strict=True):
        for term in (term for term in decision.terms if isinstance(term, Lookup)):
            down, *across = term.variables
            name = " and ".join(each.kind.name for each in term.variables)
            page.put(row, 0, name + (f": {pair[1]} over {pair[0]}" if pair else ""), "section")
            for column, label in enumerate([down.kind.name, *(_slots(across[0]) if across else ["adds"])]):
                page.put(
                    row + 1,
                    column,
                    label,
                    "heading",
                    align="right" if column else "left",
                    text_wrap=False,
                    shrink=True,
                )
            values = term.table.values.reshape(down.axis.size, -1)
            for line, (label, numbers) in enumerate(zip(_slots(down), values.tolist(), strict=True), row + 2):
                page.put(line, 0, label, "line", align="left")
                for column, number in enumerate(numbers, 1):
                    page.put(line, column, number, "line")
            page.name_cells(term.table.symbol, row + 2, 1, *values.shape)
            for knots in down.tables if not across and down not in named else ():
                page.name_cells(knots.symbol, row + 2, 0, len(knots.values))
                named.add(down)
            row += len(values) + 3
    page.sheet.protect(options={"format_columns": True})


def _slots(place: Place) -> list[float | str]:
    return [*(place.kind.levels or place.axis.knots.tolist()), "(empty)"]


def write_lists(page: Page, excel: Excel) -> None:
    """Last of all, once every formula has named its text."""
    for row, (text, name) in enumerate(excel.texts.items()):
        page.put(row, 0, text)
        page.name_cells(name, row, 0)
    for column, (texts, name) in enumerate(excel.lists.items(), 1):
        page.name_cells(name, 0, column, len(texts))
        for row, text in enumerate(texts):
            page.put(row, column, text)
