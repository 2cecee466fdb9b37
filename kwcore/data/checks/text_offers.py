"""Columns that are left out or read as categories, and would serve better as text."""

from kwcore.data.cells.column_types import DATES, FREE_TEXT
from kwcore.data.columns.words import guess_separator, texts_of
from kwcore.data.dataset import Dataset
from kwcore.data.roles import BY_CHOICE, TARGET
from kwcore.data.shaping.steps import is_made

_MAX_ROWS, _MAX_COLUMNS = 5000, 2000


def text_offers(data: Dataset) -> dict[str, str]:
    """The columns that would serve better as text, each with its separator, or "" if it holds sentences."""
    offers = {}
    for column in data.columns[: 0 if data.sparse else _MAX_COLUMNS]:
        if column.type in ("numeric", "text") or column.reason in (TARGET, BY_CHOICE, DATES):
            continue
        separator = guess_separator(texts_of(data.table[column.name].iloc[:_MAX_ROWS].drop_duplicates()))
        if not is_made(data.steps, column.name) and (separator or column.reason == FREE_TEXT):
            offers[column.name] = separator
    return offers
