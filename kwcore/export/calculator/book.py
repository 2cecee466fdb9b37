"""The calculator as a whole: its sheets, and the function that saves it."""

import io
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import xlsxwriter

from kwcore.errors import InputError, require_whole
from kwcore.export.calculator import tables
from kwcore.export.calculator.entries import Shares, entries_of
from kwcore.export.calculator.form import write_form
from kwcore.export.calculator.look import Page, added_of
from kwcore.export.calculator.many_rows import write_many_rows
from kwcore.export.calculator.scope import plan_for, require_calculator, usual_rows
from kwcore.export.calculator.scorecard import scorecard_of
from kwcore.export.calculator.workings import Workings
from kwcore.export.formula.excel import Excel
from kwcore.export.formula.spelling import Spellings
from kwcore.model.model import Model
from kwcore.store import archive

REVEALS = (
    "It holds no row of the data. It does reveal the whole model: the columns' names, every level, also a "
    "rare one, each number's usual, lowest and highest value and some between, and on a scorecard each "
    "line's share of the rows."
)
_MAX_FORMULAS = 2_000_000
_LINE_LENGTH = 110


def calculator(model: Model, path: str | os.PathLike[str], rows: int | None = None) -> None:
    """Write an Excel workbook in which rows are typed or pasted, and predicted by live formulas.

    It gives the chance or the range, and what each column adds. For two classes and `Additive(degree=1)` it
    is also a scorecard. It holds no row of the data, but reveals every level and each number's range.

    Parameters
    ----------
    model : an additive, linear or small polynomial model
    path : where to write it; it should end in `.xlsx`
    rows : int
        How many rows can be pasted. By default 200 to 1,000, by the model's size.

    Examples
    --------
    >>> model = kwcore.train(kwcore.read_data("planted.csv"), kwcore.Additive(degree=1))
    >>> kwcore.calculator(model, "planted.xlsx")
    """
    if not isinstance(model, Model) or not isinstance(path, str | os.PathLike):
        raise InputError("Give a model and then a path, as in calculator(model, 'churn.xlsx').")
    require_calculator(model)
    archive.write(Path(path), calculator_file(model.validated, rows=rows))


def calculator_file(
    model: Model,
    spellings: Spellings | None = None,
    goal: int | None = None,
    quality: Sequence[str] = (),
    rows: int | None = None,
) -> bytes:
    """`goal` is the class whose chance is shown, by default the rarer. `quality` says how good it is."""
    plan, usual, spellings = plan_for(model), usual_rows(model), spellings or {}
    if not plan.variables:
        raise InputError("This model predicts the same for every row, so there is nothing to calculate.")
    if len(model.classes) != 2:
        goal = 1
    elif model.threshold is not None:
        goal = model.threshold.goal
    elif goal is None:
        goal = int(np.mean(model.outcomes_from(model.all_decisions(usual))) <= 0.5)
    shares = [Shares.of(plan, decision, usual) for decision in range(len(plan.sums))]
    card = scorecard_of(plan, usual, favoured=1 - goal)
    workings = Workings(plan, entries_of(plan, usual, spellings), shares, spellings, goal, card, Excel())
    if rows is not None:
        rows = require_whole("rows", rows, 1, _MAX_FORMULAS // len(workings.formulas))

    buffer, subject = io.BytesIO(), model.target or "the outcome"
    title = "Is it an outlier?" if model.task == "one-class" else f"Predict {subject}"
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        book.set_properties({"title": title})
        names = [
            "Calculator",
            "Many rows",
            *["Scorecard"] * bool(card),
            "About",
            *["Tables"] * bool(plan.tables),
        ]
        pages = {name: Page(book, name) for name in [*names, "Workings", "Lists"]}
        write_form(pages["Calculator"], pages["Workings"], workings, title)
        write_many_rows(pages["Many rows"], workings, title, rows)
        if card is not None:
            tables.write_scorecard(pages["Scorecard"], workings, card, f"Scorecard for {subject}")
        if plan.tables:
            tables.write_tables(pages["Tables"], workings)
        _write_about(pages["About"], workings, quality)
        tables.write_lists(pages["Lists"], workings.excel)
        for name in ("Workings", "Lists"):
            pages[name].sheet.protect()
            pages[name].sheet.hide()
    return buffer.getvalue()


def _write_about(page: Page, workings: Workings, quality: Sequence[str]) -> None:
    model = workings.plan.model
    lacking = []
    if len(model.classes) > 2:
        lacking = ["Chances of more than two classes take a loop, so only the Python formula has them."]
    elif model.task != "one-class" and not {"chance", "low"} & workings.formulas.keys():
        lacking = ["The model was not tried on held-out rows, so it has no chances or ranges."]
    sections = {
        "How to use it": [
            "Calculator takes one case. Many rows takes a table, typed or pasted with its headings.",
            "An empty cell counts as not known. Red marks an unknown level or text in place of a number, "
            "and such a row gets no result. Amber marks a value outside the range that the model has seen, "
            "where its result is a guess.",
        ],
        "What each column adds": [
            f"{added_of(workings).meaning} What two columns do together is split evenly between them.",
            "This shows what the model expects, and does not prove a cause.",
        ],
        "The model": [
            *quality,
            *workings.plan.notes,
            *lacking,
            f"Made with Kernel Weights, from an SVM with the {model.kernel.name} kernel. The formulas hold "
            "the whole model and need no macros. The sheets are locked against slips, without a password.",
        ],
        "Before you pass it on": [REVEALS],
    }
    page.sheet.set_column(0, 0, 2)
    page.sheet.set_column(1, 1, _LINE_LENGTH - 5)
    page.sheet.set_row(row := 0, 34)
    page.put(row, 1, "About this calculator", "title")
    for heading, paragraphs in sections.items():
        page.sheet.set_row(row := row + 1, 28)
        page.put(row, 1, heading, "section", valign="bottom")
        for text in paragraphs:
            page.sheet.set_row(row := row + 1, 4 + 15 * (1 + len(text) // _LINE_LENGTH))
            page.put(row, 1, text, "paragraph")
