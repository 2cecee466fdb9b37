"""Orange's .tab files, whose names are followed by a row of types and a row of roles."""

from collections.abc import Sequence

from kwcore.data.dataset import ColumnType
from kwcore.formats.tables.grid import Row

_TYPES: dict[str, ColumnType | None] = {
    "string": "other",
    "s": "other",
    "text": "other",
    "time": None,
    "t": None,
}
_TYPES |= {"discrete": "categorical", "d": "categorical", "continuous": "numeric", "c": "numeric", "": None}
_TARGET = {"class", "c"}
_UNUSED = {"meta", "m", "ignore", "i", "weight", "w"}


def are_orange_roles(row: Row) -> bool:
    roles = {word for cell in row.cells for word in cell.split() if "=" not in word}
    return roles <= _TARGET | _UNUSED


def orange_marks(header: Sequence[Row]) -> tuple[dict[int, ColumnType | None], int | None]:
    """The type declared at each place, and the place of the target. A type may be a list of the levels."""
    if not 2 <= len(header) <= 3 or not all(cell in _TYPES or " " in cell for cell in header[1].cells):
        return {}, None
    roles = header[2].cells if len(header) == 3 and are_orange_roles(header[2]) else []
    if not roles and not {"discrete", "continuous"} & set(header[1].cells):
        return {}, None
    types = {place: _TYPES.get(cell, "categorical") for place, cell in enumerate(header[1].cells)}
    types |= {place: "other" for place, role in enumerate(roles) if _UNUSED & set(role.split())}
    return types, next((place for place, role in enumerate(roles) if _TARGET & set(role.split())), None)
