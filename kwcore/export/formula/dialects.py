"""What differs between the databases that a formula is written for."""

from collections.abc import Sequence
from dataclasses import dataclass

from kwcore.data.columns.language import Language, Table
from kwcore.data.dataset import Label
from kwcore.errors import InputError
from kwcore.export.formula.spelling import as_regex

# Stands for a line end in a user's text until the query is indented. SQL text cannot hold a NUL.
KEPT_LINE_END = "\0"


@dataclass(frozen=True)
class Dialect(Language):
    """The texts are templates for one expression, {0}."""

    title: str
    max_columns: int
    is_text: str
    regex_test: str | None
    """Whether {0} holds a match of {1}; None where there is only GLOB."""
    as_number: str
    """It stops the query at text that is not wholly a number."""
    error: str
    """It stops the query, and shows this text."""
    array: str
    """A table, from its numbers with commas between them."""
    array_entry: str = "{0}[CAST({1} AS INTEGER) + 1]"
    extremes: tuple[str, str] = ("LEAST", "GREATEST")
    is_date: str = "CAST({0} AS DATE) IS NOT NULL"
    days_since_sunday: str = "EXTRACT(DOW FROM CAST({0} AS DATE))"
    character: str = "CHR({0})"
    fence: str = ""
    """Ends a subquery, so that its values are worked out once and not copied into each term."""
    row_columns: str | None = None
    """The columns of a row that was passed on as one value; None where that cannot be done."""
    max_name_bytes: int | None = None
    ignores_case: bool = True
    trimmed: str = ""
    """What it strips from the ends of a CSV file's header cells."""
    row_filter: str = ""
    exponent: str = ""
    """Makes a number without an exponent a double."""

    def number(self, value: float) -> str:
        text = repr(float(value))
        return text if "e" in text else text + self.exponent

    def first_of(self, branches: Sequence[tuple[str, str]], otherwise: str | None = None) -> str:
        return _case("CASE", branches, otherwise)

    def looked_up(self, key: str, branches: Sequence[tuple[str, str]], otherwise: str | None = None) -> str:
        """The value of the first (text, value) whose text equals `key`."""
        return _case(f"CASE {key}", branches, otherwise) if branches else otherwise or "NULL"

    def pick(self, number: str, values: Sequence[str]) -> str:
        return self.looked_up(
            f"{number} % {len(values)}", [(str(at), each) for at, each in enumerate(values)]
        )

    def call(self, function: str, *arguments: str) -> str:
        name = {"log": "LN", "min": self.extremes[0], "max": self.extremes[1]}.get(function, function.upper())
        return f"{name}({', '.join(arguments)})"

    def is_gap(self, value: str) -> str:
        return f"{value} IS NULL"

    def matches(self, text: str, patterns: Sequence[str]) -> str:
        """Whether the text holds a match of any of these, made of sets in brackets and * for anything."""
        if self.regex_test is not None:
            return self.regex_test.format(text, self.value(as_regex(patterns)))
        return f"({' OR '.join(f'{text} GLOB ' + self.value(f'*{each}*') for each in patterns)})"

    def stop(self, why: str, text: str) -> str:
        """Ends the query with an error that names the text. As an expression, it is a number."""
        return self.error.format(f"{self.value(f'{why}: ')} || {text}")

    def table(self, table: Table) -> str:
        return self.array.format(",".join(map(repr, table.values.ravel().tolist())))

    def entry(self, table: Table, *places: str) -> str:
        return self.array_entry.format(table.symbol, f" * {table.values.shape[-1]} + ".join(places))

    def level_place(self, cell: str, levels: Sequence[str]) -> str:
        places = [(self.value(level), str(at)) for at, level in enumerate(levels)]
        return self.looked_up(cell, places, str(len(levels)))

    def filled(self, value: str, fill: float | None) -> str:
        return value if fill is None else f"COALESCE({value}, {self.number(fill)})"

    def is_level(self, cell: str, level: str) -> str:
        return f"CAST(CAST({cell} = {self.value(level)} AS INTEGER) AS DOUBLE PRECISION)"

    def holds(self, cell: str, token: str) -> str:
        raise InputError("SQL cannot split text as this model does. Take the Python function.")

    def value(self, label: Label | None) -> str:
        if label is None:
            return "NULL"
        if isinstance(label, str):
            return _quoted(label, "'")
        return self.number(label) if isinstance(label, float) else str(label).upper()

    def name(self, name: str) -> str:
        return _quoted(name, '"')

    def key(self, name: str) -> str:
        """Two names with the same key are one column."""
        cut = name.encode(errors="replace")[: self.max_name_bytes].decode(errors="ignore")
        return cut.casefold() if self.ignores_case else cut


def _case(start: str, branches: Sequence[tuple[str, str]], otherwise: str | None) -> str:
    parts = [f"WHEN {test} THEN {value}" for test, value in branches]
    parts += [] if otherwise in (None, "NULL") else [f"ELSE {otherwise}"]
    if len(branches) == 1 and "\n" not in "".join(parts):
        return " ".join([start, *parts, "END"])
    return "\n".join([start, *map(indented, parts), "END"])


def indented(text: str) -> str:
    return "  " + text.replace("\n", "\n  ")


def _quoted(text: str, quote: str) -> str:
    kept = text.replace(KEPT_LINE_END, "").replace("\n", KEPT_LINE_END)
    return quote + kept.replace(quote, quote * 2) + quote


DIALECTS = {
    "sqlite": Dialect(
        "SQLite",
        max_columns=2000,
        is_text="TYPEOF({0}) = 'text'",
        regex_test=None,
        # A cast alone makes 41 of '41,271.30'. A bad JSON path is the one way to stop with a message.
        as_number="CASE WHEN CAST({0} AS NUMERIC) = {0} THEN CAST({0} AS REAL) "
        "ELSE JSON_EXTRACT('0', 'Cannot be read: ' || {0}) END",
        error="JSON_EXTRACT('0', {0})",
        array="'[{0}]'",
        array_entry="JSON_EXTRACT({0}, '$[' || CAST({1} AS INTEGER) || ']')",
        extremes=("MIN", "MAX"),
        is_date="DATE({0}, '+0 days') = {0}",
        days_since_sunday="CAST(STRFTIME('%w', {0}) AS INTEGER)",
        character="CHAR({0})",
        fence="LIMIT -1 OFFSET 0",
    ),
    "duckdb": Dialect(
        "DuckDB",
        max_columns=2000,
        is_text="TYPEOF({0}) = 'VARCHAR'",
        regex_test="REGEXP_MATCHES({0}, {1})",
        as_number="CAST({0} AS DOUBLE)",
        error="CAST({0} AS DOUBLE)",
        array="CAST('[{0}]' AS DOUBLE[])",
        row_columns="{0}.*",
        trimmed=" \xa0\u3000",
        exponent="e0",  # else it is a DECIMAL, whose products overflow
    ),
    "postgresql": Dialect(
        "PostgreSQL",
        max_columns=1600,
        is_text="PG_TYPEOF({0}) IN ('text', 'varchar', 'bpchar')",
        regex_test="{0} ~ {1}",
        as_number="CAST({0} AS DOUBLE PRECISION)",
        error="CAST({0} AS DOUBLE PRECISION)",
        array="CAST('{{{0}}}' AS DOUBLE PRECISION[])",
        fence="OFFSET 0",
        row_columns="({0}).*",
        max_name_bytes=63,
        ignores_case=False,
        row_filter="\n-- Always true. The planner now expects few rows, and spends no minutes on compiling."
        "\nWHERE RANDOM() * 0 = 0 AND RANDOM() * 0 = 0",
    ),
}
