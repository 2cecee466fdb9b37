"""The sheet for pasted rows. Columns are found by their headings, so their order does not matter."""

from xlsxwriter.utility import xl_col_to_name

from kwcore.export.calculator.form import field_format, restrict
from kwcore.export.calculator.look import ACCENT, Page, added_of, outputs_of
from kwcore.export.calculator.workings import Workings, resolved

MIN_ROWS, MAX_ROWS = 200, 1000
# Excel opens this many in a few seconds.
_FORMULAS = 60_000
# The first row is hidden, and holds where each column was found.
_PLACES, _TITLE, _NOTE, _SECTIONS, _HEADINGS = range(5)
_ROW = "\0"


def write_many_rows(page: Page, workings: Workings, title: str, rows: int | None) -> None:
    """From left to right: the results, the cells to fill, what each column adds, and hidden workings."""
    sheet, plan, outputs, added = page.sheet, workings.plan, outputs_of(workings), added_of(workings)
    formulas, check, top = workings.formulas, len(outputs), _HEADINGS + 1
    # Room for the columns that the model does not use, and for the target.
    start = check + 2
    end = start + max(len(plan.model.schema.file_order), len(workings.inputs)) + 2
    first_hidden = end + 1 + len(plan.columns)
    columns = {
        symbol: xl_col_to_name(first_hidden + at, True) for at, symbol in enumerate(["used", *formulas])
    }
    rows = rows or min(max(round(_FORMULAS // len(formulas), -2), MIN_ROWS), MAX_ROWS)
    bottom = top + rows - 1

    # The range takes in an empty column on either side. Cutting and pasting cells then never moves it.
    left, right = xl_col_to_name(start - 1, True), xl_col_to_name(end, True)
    cells, headings = f"{left}{_ROW}:{right}{_ROW}", f"{left}${top}:{right}${top}"
    addresses = {symbol: f"{column}{_ROW}" for symbol, column in columns.items()}
    for name, symbol in workings.inputs.items():
        addresses[f"place_{symbol}"] = place = f"{columns[f'typed_{symbol}']}${_PLACES + 1}"
        addresses[symbol] = f"INDEX({cells}, {place})"
        fits = f"EXACT({workings.excel.tidy(headings)}, {workings.excel.value(name)})"
        found = f"SUMPRODUCT({fits} * COLUMN({headings})) - COLUMN({left}${top}) + 1"
        page.calculate(
            _PLACES,
            first_hidden + 1 + list(formulas).index(f"typed_{symbol}"),
            f"IF(SUMPRODUCT(1 * {fits}) = 1, {found}, NA())",
        )
    for entry in workings.entries:
        if entry.is_typed:
            column = first_hidden + 1 + list(formulas).index(workings.flag(entry))
            page.calculate(_PLACES, column, addresses[f"place_{workings.inputs[entry.name]}"])

    def fill(column: int, formula: str, style: str = "plain", **more: object) -> None:
        written = resolved(formula, addresses)
        for row in range(top, bottom + 1):
            page.calculate(row, column, written.replace(_ROW, str(row + 1)), style, **more)

    def shown(formula: str) -> str:
        return f'IF(used, {workings.if_scored(formula)}, "")'

    for column, output in enumerate(outputs):
        page.put(_HEADINGS, column, output.name, "heading", align="right", indent=1)
        fill(column, shown(output.formula), "result", num_format=output.number_format)
    page.put(_HEADINGS, check, "Check", "heading", indent=1)
    problem = workings.check([entry.name for entry in workings.entries])
    fill(check, f'IF(used, IF(worst > 0, {problem}, "OK"), "")', "quiet line", indent=1, shrink=True)
    for column, name in enumerate(plan.columns, end + 1):
        page.put(_HEADINGS, column, name, "heading", align="right")
        sheet.set_column(column, column, _width(name))
        fill(
            column,
            shown(added.template.format(workings.toward_shown(name))),
            "line",
            num_format=added.number_format,
        )
    for column, formula in enumerate([f"COUNTA({cells}) > 0", *formulas.values()], first_hidden):
        fill(column, formula)
    _write_fields(page, workings, (top, start, bottom, end - 1))

    worst, used = (f"{columns[symbol]}{top + 1}" for symbol in ("worst", "used"))
    page.mark((top, check, bottom, check), f"{used} * {worst}")
    first, last = (columns[workings.flag(workings.entries[at])] for at in (0, -1))
    place = f"MATCH(COLUMN() - COLUMN({left}$1) + 1, {first}${_PLACES + 1}:{last}${_PLACES + 1}, 0)"
    page.mark((top, start, bottom, end - 1), f"{used} * INDEX({first}{top + 1}:{last}{top + 1}, {place})")

    page.put(_TITLE, 0, title, "title")
    page.put(_NOTE, 0, f"For more than {rows:,} rows, copy the last row down.", "note")
    page.put(
        _NOTE,
        start,
        "Type below, or paste a table with its headings over these. Its columns may be in any order.",
        "note",
    )
    for column, name in ((0, "Results"), (start, "Your rows"), (end + 1, added.name)):
        page.put(_SECTIONS, column, name, "section", valign="bottom")
    sheet.set_row(_PLACES, options={"hidden": True})
    page.set_heights({_TITLE: 34, _SECTIONS: 26, _HEADINGS: 32})
    sheet.set_column(0, check - 1, 14)
    sheet.set_column(check, check, 38)
    for spacer in (start - 1, end):
        sheet.set_column(spacer, spacer, 1.5)
    sheet.set_column(first_hidden, first_hidden + len(formulas), options={"hidden": True})
    sheet.freeze_panes(top, check + 1)
    sheet.set_selection(top, start, top, start)
    sheet.set_tab_color(ACCENT)
    sheet.set_landscape()
    sheet.print_area(_TITLE, 0, bottom, min(end - 1, start + 7))


def _write_fields(page: Page, workings: Workings, cells: tuple[int, int, int, int]) -> None:
    top, start, bottom, last = cells
    names = [*workings.inputs, *[""] * (last - start + 1 - len(workings.inputs))]
    for column, name in enumerate(names, start):
        own = [entry for entry in workings.entries if entry.is_typed and entry.name == name]
        page.put(_HEADINGS, column, name, "heading", num_format="@", align="center")
        page.sheet.set_column(column, column, max(map(_width, [name, *(own[0].choices if own else ())])))
        if own:
            restrict(page, workings, own[0], (top, column, bottom, column))
        number_format = field_format(own) if own else "General"
        for row in range(top, bottom + 1):
            page.put(row, column, None, "field", num_format=number_format, align="center")


def _width(text: str) -> int:
    return min(max(len(text) + 4, 14), 26)
