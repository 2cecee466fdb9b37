"""A formula in the functions that Excel 2016 and LibreOffice share.

A gap is "", and what cannot be read is #N/A, which reaches every result that depends on it. Users' text never
enters a formula: it stands in cells, which formulas refer to by name.
"""

from collections.abc import Sequence

from kwcore.data.cells.dates import HOURS, MONTHS, WEEKDAYS
from kwcore.data.cells.labels import GAP_LEVEL
from kwcore.data.cells.text import GAPS
from kwcore.data.columns.language import Language, Table
from kwcore.data.dataset import Label
from kwcore.errors import InputError
from kwcore.export.formula.spelling import USUAL_GAPS, Spelling
from kwcore.export.formula.values import NO, YES, Cell, Made, is_short_number, with_typed_forms

GAP, UNREADABLE = '""', "NA()"
# Serial numbers of days. Below the first, a number in a date's cell is likelier a year or a slip.
FIRST_DAY, LAST_DAY = 3000, 2_958_465

_FUNCTIONS = {"log": "LN({})", "floor": "INT({})", "ceil": "ROUNDUP({}, 0)"}
_ARITHMETIC = {
    "ratio": "{} / {}",
    "difference": "{} - {}",
    "sum": "{} + {}",
    "product": "{} * {}",
    "log": "LN({})",
}
# Stands where a spelling has no lower-case form of its own. Nothing in lower case equals it.
_NO_FORM = "NONE"


class Excel(Language):
    """It gathers the `lists` of text that its formulas name. Each must stand in a column, from row 1."""

    def __init__(self) -> None:
        self.lists: dict[tuple[str, ...], str] = {}
        self.texts: dict[str, str] = {}

    def list_of(self, texts: Sequence[str]) -> str:
        return self.lists.setdefault(tuple(texts), f"list_{len(self.lists) + 1}")

    def number(self, value: float) -> str:
        return repr(float(value)).removesuffix(".0").upper()

    def value(self, label: Label | None) -> str:
        if isinstance(label, str):
            return self.texts.setdefault(label, f"text_{len(self.texts) + 1}")
        return GAP if label is None else str(label).upper()

    def first_of(self, branches: Sequence[tuple[str, str]], otherwise: str | None = None) -> str:
        tests = "".join(f"IF({test}, {value}, " for test, value in branches)
        return f"{tests}{otherwise or UNREADABLE}{')' * len(branches)}"

    def pick(self, number: str, values: Sequence[str]) -> str:
        return f"CHOOSE(MOD({number}, {len(values)}) + 1, {', '.join(values)})"

    def call(self, function: str, *arguments: str) -> str:
        return _FUNCTIONS.get(function, f"{function.upper()}({{}})").format(", ".join(arguments))

    def is_gap(self, value: str) -> str:
        return f"{value} = {GAP}"

    def filled(self, value: str, fill: float | None) -> str:
        return self.choose(self.is_gap(value), UNREADABLE if fill is None else self.number(fill), value)

    def is_level(self, cell: str, level: str) -> str:
        return self.choose(self.is_gap(cell), GAP, f"1 * EXACT({cell}, {self.value(level)})")

    def level_place(self, cell: str, levels: Sequence[str]) -> str:
        # MATCH would ignore case, and take * and ? for wildcards.
        own = self.list_of(levels)
        return f"MOD(SUMPRODUCT(EXACT({own}, {cell}) * ROW({own})) - 1, {len(levels) + 1})"

    def holds(self, cell: str, token: str) -> str:
        raise InputError("Excel cannot split text as this model does. Take the Python function.")

    def entry(self, table: Table, *places: str) -> str:
        return f"INDEX({table.symbol}, {', '.join(f'{place} + 1' for place in places)})"

    def place(self, value: str, knots: Table) -> str:
        last, below = len(knots.values) - 1, f"(MATCH({value}, {knots.symbol}, 1) - 1)"
        start, end = self.entry(knots, below), self.entry(knots, f"{below} + 1")
        ends = [(f"{value} <= MIN({knots.symbol})", "0"), (f"{value} >= MAX({knots.symbol})", str(last))]
        inside = f"{below} + ({value} - {start}) / ({end} - {start})"
        return self.first_of([(self.is_gap(value), str(last + 1)), *ends], inside)

    def tidy(self, cells: str) -> str:
        """Cells as text with single spaces."""
        return f'TRIM(SUBSTITUTE(SUBSTITUTE({cells} & "", CHAR(10), " "), "\xa0", " "))'

    def typed(self, cell: str) -> str:
        """What `read` takes: the cell's number, or else its tidy text."""
        return self.choose(f"ISNUMBER({cell})", cell, self.tidy(cell))

    def read(self, typed: str, cell: Cell, spelling: Spelling) -> str:
        """A number, a level, or the serial number of a date or a time."""
        if cell.kind == "level":
            return self._level(f'{typed} & ""', cell, spelling)
        is_gap = f"SUMPRODUCT(1 * EXACT({self.list_of(USUAL_GAPS)}, LOWER({typed}))) > 0"
        if cell.kind == "number":
            codes = ", ".join(f"{typed} = {self.number(code)}" for code in cell.gap_codes)
            number = self.choose(f"OR({codes})", GAP, typed) if codes else typed
            return self.first_of([(f"ISNUMBER({typed})", number), (is_gap, GAP)])
        first = 0 if cell.kind == "hour" else FIRST_DAY
        day = self.first_of([(f"AND({typed} >= {first}, {typed} <= {LAST_DAY})", typed)])
        iso = (f'MID({typed}, 5, 1) & MID({typed}, 8, 1) = "--"', f'VALUE(SUBSTITUTE({typed}, "T", " "))')
        return self.first_of([(f"ISNUMBER({typed})", day), (is_gap, GAP), iso])

    def _level(self, text: str, cell: Cell, spelling: Spelling) -> str:
        known = with_typed_forms({**cell.levels, **spelling.listed})
        # As a number's cell reads where the decimal mark is a comma.
        known = {key.replace(".", ","): to for key, to in known.items() if is_short_number(key)} | known
        forgiven = cell.forgiven(known, str.lower)
        keys = self.list_of(list(known))
        loose = self.list_of([key.lower() if key.lower() in forgiven else _NO_FORM for key in known])
        levels = self.list_of([str(level or "") for level in known.values()])
        row = f"SUMPRODUCT(MAX((EXACT({keys}, {text}) + EXACT({loose}, LOWER({text})) > 0) * ROW({keys})))"
        is_gap = f"SUMPRODUCT(1 * EXACT({self.list_of(sorted(GAPS))}, {text})) > 0"
        other = None if cell.other_level is None else self.value(cell.other_level)
        gap = self.value(YES) if known.get("") == YES and cell.other_level == NO else GAP
        # Without a match, this looks past the end of the list.
        found = f'INDEX({levels}, MOD({row} - 1, {len(known) + 1}) + 1) & ""'
        return f"IFERROR({found}, {self.first_of([(is_gap, gap)], other)})"

    def made(self, made: Made) -> str:
        step, operands = made.step, [operand.symbol for operand in made.operands]
        value, gap = operands[0], self.value(YES if GAP_LEVEL in step.levels else None)
        if step.kind in _ARITHMETIC:
            result = f"IFERROR({_ARITHMETIC[step.kind].format(*operands)}, {GAP})"
        elif step.kind == "merge":
            ends = [(">=", step.low), ("<=", step.high)]
            within = ", ".join(f"{value} {sign} {self.number(end)}" for sign, end in ends if end is not None)
            among = ", ".join(f"{value} = {self.value(each)}" for each in made.merged_values) or "FALSE"
            result = self.choose(f"AND({within})" if within else f"OR({among})", *map(self.value, (YES, NO)))
        elif step.kind == "year":
            result = f"YEAR({value})"
        else:
            names, number = {
                "month": (MONTHS, f"MONTH({value})"),
                "weekday": (WEEKDAYS, f"WEEKDAY({value}, 2)"),
                "hour": (HOURS, f"HOUR({value}) + 1"),
            }[step.kind]
            result = f"INDEX({self.list_of(names)}, {number})"
        return self.choose(f"OR({', '.join(map(self.is_gap, operands))})", gap, result)
