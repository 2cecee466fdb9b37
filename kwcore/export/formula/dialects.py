"""What differs between the databases that a formula is written for."""

from dataclasses import dataclass

from kwcore.data.columns.language import Language
from kwcore.data.dataset import Label
from kwcore.errors import InputError

# Stands for a line end in a user's text until the query is indented. SQL text cannot hold a NUL.
KEPT_LINE_END = "\0"


@dataclass(frozen=True)
class Dialect(Language):
    """The texts are templates for one expression, {0}."""

    title: str
    max_columns: int
    is_text: str
    has_digit: str
    as_number: str
    """It stops the query at text that is not wholly a number."""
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

    def choose(self, test: str, then: str, otherwise: str) -> str:
        return f"CASE WHEN {test} THEN {then} ELSE {otherwise} END"

    def log(self, value: str) -> str:
        return f"LN({value})"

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


def _quoted(text: str, quote: str) -> str:
    kept = text.replace(KEPT_LINE_END, "").replace("\n", KEPT_LINE_END)
    return quote + kept.replace(quote, quote * 2) + quote


DIALECTS = {
    "sqlite": Dialect(
        "SQLite",
        max_columns=2000,
        is_text="TYPEOF({0}) = 'text'",
        has_digit="{0} GLOB '*[0-9]*'",
        # A cast alone makes 41 of '41,271.30'. A bad JSON path is the one way to stop with a message.
        as_number="CASE WHEN CAST({0} AS NUMERIC) = {0} THEN CAST({0} AS REAL) "
        "ELSE JSON_EXTRACT('0', 'Cannot be read: ' || {0}) END",
        days_since_sunday="CAST(STRFTIME('%w', {0}) AS INTEGER)",
        character="CHAR({0})",
        fence="LIMIT -1 OFFSET 0",
    ),
    "duckdb": Dialect(
        "DuckDB",
        max_columns=2000,
        is_text="TYPEOF({0}) = 'VARCHAR'",
        has_digit="REGEXP_MATCHES({0}, '[0-9]')",
        as_number="CAST({0} AS DOUBLE)",
        row_columns="{0}.*",
        trimmed=" \xa0\u3000",
        exponent="e0",  # else it is a DECIMAL, whose products overflow
    ),
    "postgresql": Dialect(
        "PostgreSQL",
        max_columns=1600,
        is_text="PG_TYPEOF({0}) IN ('text', 'varchar', 'bpchar')",
        has_digit="{0} ~ '[0-9]'",
        as_number="CAST({0} AS DOUBLE PRECISION)",
        fence="OFFSET 0",
        row_columns="({0}).*",
        max_name_bytes=63,
        ignores_case=False,
        row_filter="\n-- Always true. The planner now expects few rows, and spends no minutes on compiling."
        "\nWHERE RANDOM() * 0 = 0 AND RANDOM() * 0 = 0",
    ),
}
