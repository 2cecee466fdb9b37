"""The sheet for one case: a line for each column, under the results."""

from xlsxwriter.utility import xl_range_abs, xl_rowcol_to_cell

from kwcore.export.calculator.entries import Entry, by_importance
from kwcore.export.calculator.look import ACCENT, Output, Page, added_of, average_of, outputs_of, reach_of
from kwcore.export.calculator.workings import DOUBTFUL, UNSCORED, Workings, resolved
from kwcore.export.formula.excel import FIRST_DAY, LAST_DAY
from kwcore.export.formula.values import Cell
from kwcore.views.parts.digits import digits_for, plain_number
from kwcore.views.parts.palette import NEUTRAL, SIZE, Poles

_NAME, _VALUE, _HINT, _ADDS, _BAR, _FLAG = range(1, 7)
_TILES, _STATUS, _HEADINGS = 3, 5, 7
_TILE_COLUMNS = ((_NAME, _NAME), (_VALUE, _HINT), (_ADDS, _BAR))
_NO_RESULT = '"–"'


def write_form(page: Page, steps: Page, workings: Workings, title: str) -> None:
    """`steps` is the sheet that holds its workings."""
    entries = by_importance(workings.entries, workings.shares)
    lines: dict[tuple[str, bool], list[Entry]] = {}
    for entry in entries:
        lines.setdefault((entry.name, entry.is_typed), []).append(entry)
    rows = {key: _HEADINGS + 1 + at + (not key[1]) for at, key in enumerate(lines)}
    inputs = {
        symbol: f"{page.name}!{xl_rowcol_to_cell(rows[name, True], _VALUE, True, True)}"
        for name, symbol in workings.inputs.items()
    }
    addresses = _write_steps(steps, workings, inputs)

    sheet, longest = page.sheet, max(len(entry.name) for entry in entries)
    widest = max((len(level) for entry in entries for level in entry.choices), default=0)
    for column, width in enumerate(
        (2, min(max(longest + 4, 28), 48), min(max(widest + 4, 22), 44), 40, 15, 26)
    ):
        sheet.set_column(column, column, width)
    sheet.set_column(_FLAG, _FLAG, options={"hidden": True})
    page.set_heights({0: 34, 2: 8, _TILES: 22, _TILES + 1: 38, _STATUS: 22, _HEADINGS - 1: 6, _HEADINGS: 22})
    page.put(0, _NAME, title, "title")
    how = "Change the yellow cells, and the results follow. If they are blank, choose Enable Editing."
    page.put(1, _NAME, how, "note")
    _write_results(page, workings, addresses)
    added = added_of(workings)
    for column, name in ((_NAME, "Column"), (_VALUE, "Your value"), (_HINT, "What it takes")):
        page.put(_HEADINGS, column, name, "heading", indent=1)
    page.span(_HEADINGS, _ADDS, _BAR, "heading")
    page.put(_HEADINGS, _ADDS, added.name, "heading", indent=1)
    for key, own in lines.items():
        _write_line(page, workings, addresses, rows[key], own)
    last = max(rows.values())
    if made := [row for (_, is_typed), row in rows.items() if not is_typed]:
        sheet.set_row(made[0] - 1, 30)
        page.put(made[0] - 1, _NAME, "Worked out from the above", "section", indent=1, valign="bottom")
    page.put(last + 2, _NAME, added.meaning, "note", indent=1)
    page.mark((_HEADINGS + 1, _VALUE, last, _HINT), xl_rowcol_to_cell(_HEADINGS + 1, _FLAG, col_abs=True))
    _draw_bars(page, workings, last)
    sheet.freeze_panes(_HEADINGS + 1, 0)
    sheet.set_selection(_HEADINGS + 1, _VALUE, _HEADINGS + 1, _VALUE)
    sheet.set_tab_color(ACCENT)
    sheet.protect(options={"format_columns": True})


def restrict(page: Page, workings: Workings, entry: Entry, cells: tuple[int, int, int, int]) -> None:
    """Offers a category's levels, and asks before it takes what the column cannot hold."""
    rule: dict[str, object] = {
        "validate": "decimal",
        "criteria": "between",
        "minimum": -1e307,
        "maximum": 1e307,
    }
    message = "Type a number, or leave the cell empty."
    if entry.choices:
        rule = {"validate": "list", "source": f"={workings.excel.list_of(entry.choices)}"}
        message = "Choose from the list, or leave the cell empty."
    elif _is_date(entry):
        rule |= {"minimum": 0 if _kind(entry) == "hour" else FIRST_DAY, "maximum": LAST_DAY}
        message = "Type a date, or leave the cell empty."
    page.sheet.data_validation(*cells, rule | {"error_type": "warning", "error_message": message})


def field_format(entries: list[Entry]) -> str:
    """For a column's cells. As text, a level such as 1-5 does not turn into a date."""
    if any(map(_is_date, entries)):
        return "yyyy-mm-dd hh:mm" if "hour" in map(_kind, entries) else "yyyy-mm-dd"
    return (
        "General" if all(level[0].isalpha() and level[-1].isalpha() for level in entries[0].choices) else "@"
    )


def _kind(entry: Entry) -> str:
    return entry.value.kind if isinstance(entry.value, Cell) else "made"


def _is_date(entry: Entry) -> bool:
    return _kind(entry) in ("date", "hour")


def _write_steps(page: Page, workings: Workings, inputs: dict[str, str]) -> dict[str, str]:
    """A line for each formula, and one for the check. Returns their addresses as other sheets write them."""
    check = workings.check([entry.name for entry in workings.entries])
    formulas = workings.formulas | {"check": check} | {f"place_{symbol}": "1" for symbol in inputs}
    formulas |= {
        f"adds_{symbol}": workings.toward_shown(name) for name, symbol in workings.plan.columns.items()
    }
    own = {symbol: xl_rowcol_to_cell(row, 1, True, True) for row, symbol in enumerate(formulas)}
    for row, (symbol, formula) in enumerate(formulas.items()):
        page.put(row, 0, symbol, "note")
        page.calculate(row, 1, resolved(formula, own | inputs))
    page.sheet.set_column(0, 1, 34)
    return {symbol: f"{page.name}!{address}" for symbol, address in own.items()}


def _write_results(page: Page, workings: Workings, addresses: dict[str, str]) -> None:
    tiles = outputs_of(workings)
    if "low" in workings.formulas:  # both ends in one tile; TEXT's formats depend on the language
        decimals = len(tiles[0].number_format.partition(".")[2])
        ends = ' & " to " & '.join(f"FIXED({end}, {decimals})" for end in ("low", "high"))
        tiles[1:] = [Output("Nine in ten actual values lie within", ends)]
    tiles += filter(None, [average_of(workings)])
    for at, (first, last) in enumerate(_TILE_COLUMNS):
        if first < last:
            page.span(_TILES, first, last, "tile name")
            page.span(_TILES + 1, first, last, "tile")
        if at < len(tiles):
            page.put(_TILES, first, tiles[at].name, "tile name")
            formula = resolved(workings.if_scored(tiles[at].formula, _NO_RESULT), addresses)
            page.calculate(_TILES + 1, first, formula, "tile", num_format=tiles[at].number_format)
    verdicts = [
        (f"worst >= {UNSCORED}", '"No result: " & check'),
        (f"worst >= {DOUBTFUL}", '"Take care: " & check'),
    ]
    status = workings.excel.first_of(
        [*verdicts, ("worst > 0", "check")], '"All values are ones that the model knows."'
    )
    page.span(_STATUS, _NAME, _BAR, "note")
    page.calculate(_STATUS, _NAME, resolved(status, addresses), "note", indent=1)
    page.calculate(_STATUS, _FLAG, addresses["worst"])
    page.mark((_STATUS, _NAME, _STATUS, _BAR), xl_rowcol_to_cell(_STATUS, _FLAG, True, True))


def _draw_bars(page: Page, workings: Workings, last: int) -> None:
    """The longest fills its half of the cell, unless all are small beside those of other rows."""
    cells, least = (
        xl_range_abs(_HEADINGS + 1, _BAR, last, _BAR),
        workings.excel.number(reach_of(workings) / 4),
    )
    page.calculate(_HEADINGS, _FLAG, f"MAX(MAX({cells}), -MIN({cells}), {least})")
    reach = xl_rowcol_to_cell(_HEADINGS, _FLAG, True, True)
    has_rivals = len(workings.plan.model.classes) > 2  # which class a bar favours then changes with the row
    against, toward = (NEUTRAL, SIZE) if has_rivals else Poles(1 - workings.goal, workings.goal).colours
    bar = {"type": "data_bar", "bar_only": True, "bar_solid": True, "bar_no_border": True}
    bar |= {"min_type": "formula", "min_value": f"=-{reach}", "max_type": "formula", "max_value": f"={reach}"}
    bar |= {"bar_color": toward, "bar_negative_color": against}
    bar |= {"bar_axis_position": "middle", "bar_axis_color": "#b8bac2"}
    page.sheet.conditional_format(_HEADINGS + 1, _BAR, last, _BAR, bar)


def _write_line(
    page: Page, workings: Workings, addresses: dict[str, str], row: int, own: list[Entry]
) -> None:
    """`own` are the ways in which one column is read."""
    entry = next((each for each in own if each.column is not None), own[0])

    def calculate(column: int, formula: str, style: str = "line", **more: object) -> None:
        page.calculate(row, column, resolved(formula, addresses), style, **more)

    page.sheet.set_row(row, 20)
    page.put(row, _NAME, entry.name, "line", indent=1)
    if entry.is_typed:
        page.put(row, _VALUE, entry.usual, "field", num_format=field_format(own), align="left", indent=1)
        restrict(page, workings, entry, (row, _VALUE, row, _VALUE))
    else:
        value = entry.value.symbol
        calculate(
            _VALUE, f'IFERROR(IF(ISNUMBER({value}), ROUND({value}, 6), {value}), "")', align="left", indent=1
        )
    flag = xl_rowcol_to_cell(row, _FLAG)
    calculate(_FLAG, f"MAX({', '.join(map(workings.flag, own))})")
    hint = (
        f'IF({flag} >= {DOUBTFUL}, "This " & {workings.problem(flag)}, {workings.excel.value(_hint(entry))})'
    )
    calculate(_HINT, hint, "quiet line", indent=1, shrink=True)
    if entry.column is None:
        page.put(row, _ADDS, None, "line")
        page.put(row, _BAR, None, "line")
        return
    added, adds = added_of(workings), f"adds_{entry.value.symbol}"
    calculate(
        _ADDS,
        workings.if_scored(added.template.format(adds)),
        num_format=added.number_format,
        align="right",
        indent=1,
    )
    calculate(_BAR, workings.if_scored(adds))


def _hint(entry: Entry) -> str:
    if entry.ends is not None:
        digits = digits_for(entry.ends)
        is_year = entry.ends[0] >= 1000 and entry.ends[1] <= 2200
        return " to ".join(
            plain_number(end, digits).replace(",", "" if is_year else ",") for end in entry.ends
        )
    if 0 < len(entry.choices) <= 4 and len(text := " / ".join(entry.choices)) <= 42:
        return text
    if entry.choices:
        return f"one of {len(entry.choices):,} in the list"
    return {"number": "a number", "date": "a date", "hour": "a date and time"}.get(_kind(entry), " ")
