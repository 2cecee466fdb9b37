"""Weka's ARFF, dense or sparse. scipy's reader takes neither strings nor sparse rows."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from kwcore.data.cells.raw_table import RawColumn, RawTable, distinct_names
from kwcore.data.dataset import ColumnType
from kwcore.errors import InputError, listed
from kwcore.formats.limits import check_shape
from kwcore.formats.tables.grid import grid_of

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{.*\}}|[a-z]+)")
_FIELD = re.compile(rf"\s*((?:\d+\s+)?(?:{_QUOTED})|[^,]*)\s*(?:,|$)")
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%]|(?<=[^\s,])%)*+")
_WEIGHT = re.compile(r",\s*\{[\d.eE+-]+\}$")
_TYPES: dict[str, ColumnType | None] = {"date": "other", "string": None}
_TYPES |= dict.fromkeys(("numeric", "real", "integer"), "numeric")


class _Attribute(NamedTuple):
    name: str
    type: ColumnType | None
    levels: tuple[str, ...] = ()


def is_arff(text: str) -> bool:
    return bool(re.search(r"(?im)^[ \t]*@(relation|attribute)\s", text[:100_000]))


def arff_table(text: str, name: str) -> RawTable:
    lines = _content_lines(text)
    attributes = _attributes(lines, name)
    check_shape(name, text.count("\n") - len(attributes), len(attributes))
    # In a sparse row, what is left out is zero, or the first level.
    zeros = [attribute.levels[0] if attribute.levels else "0" for attribute in attributes]
    weighted = []

    def rows() -> Iterator[tuple[int, list[str]]]:
        for number, line in lines:
            if line.endswith("}") and _WEIGHT.search(line):
                weighted.append(number)
                line = _WEIGHT.sub("", line)
            yield number, _row(line, zeros, f"{name}, line {number}")

    grid = grid_of(name, rows())
    if not len(grid.lines):
        raise InputError(f"{name} has no rows after @data. Save or download it again.")
    names, notes = distinct_names([attribute.name for attribute in attributes])
    if weighted:
        notes.append("The rows' weights are not used.")
    columns = []
    for column, attribute, cells in zip(names, attributes, grid.columns, strict=True):
        cells = pc.if_else(pc.is_in(cells, pa.array(["?", ""])), None, cells)
        known = pa.array([*attribute.levels, None], pa.string())
        if attribute.levels and (row := pc.index(pc.is_in(cells, known), False).as_py()) >= 0:
            raise InputError(
                f"{name}, line {grid.lines[row]}: '{cells[row]}' is not "
                f"among the values declared for '{column}' ({listed(attribute.levels)}). Mend either."
            )
        cells = cells if attribute.levels else cells.fill_null("")
        columns.append(RawColumn(column, cells, attribute.type, attribute.name))
    return RawTable(name, tuple(columns), grid.lines, notes=tuple(notes))


def _content_lines(text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(text.split("\n"), 1):
        if "%" in line and (kept := _BEFORE_COMMENT.match(line)):
            line = kept[0]
        if line := line.strip():
            yield number, line


def _attributes(lines: Iterator[tuple[int, str]], name: str) -> list[_Attribute]:
    attributes: list[_Attribute] = []
    for number, line in lines:
        if line.lower().startswith("@data") and attributes:
            return attributes
        if re.match(r"(?i)@(relation|inputs?|outputs?)\b|#", line):
            continue
        while "{" in line and "}" not in line and (more := next(lines, None)):
            line += " " + more[1]
        found = _ATTRIBUTE.match(line)
        if found and found[2].startswith("{"):
            levels = tuple(_unquoted(level) for level in _fields(found[2][1:-1]))
            attributes.append(_Attribute(_unquoted(found[1]), "categorical", levels))
        elif found and found[2].lower() in _TYPES:
            attributes.append(_Attribute(_unquoted(found[1]), _TYPES[found[2].lower()]))
        else:
            raise InputError(
                f"{name}, line {number}: '{line[:60]}' is not a numeric, nominal, string or date @attribute. "
                "Mend the line, or save the data as CSV."
            )
    raise InputError(
        f"{name} is ARFF without a @data line, so it may be cut short. Save or download it again."
    )


def _row(line: str, zeros: list[str], where: str) -> list[str]:
    if not line.startswith("{"):
        cells = _fields(line)
        if len(cells) == 1 < len(zeros):
            cells = re.findall(rf"{_QUOTED}|\S+", line)
        if len(cells) == len(zeros) + 1 and not cells[-1]:
            cells.pop()
        if len(cells) != len(zeros):
            raise InputError(
                f"{where}: the row has {len(cells)} values, but {len(zeros)} attributes are declared. "
                "Mend the line; write ? for a missing value."
            )
        return [_unquoted(cell) for cell in cells] if "'" in line or '"' in line else cells
    cells = zeros.copy()
    for entry in filter(None, _fields(line[1:].removesuffix("}"))):
        found = re.fullmatch(r"([0-9]{1,9})\s+(.+)", entry)
        if not found or int(found[1]) >= len(cells) or not line.endswith("}"):
            raise InputError(
                f"{where}: a sparse row is written {{index value, ...}}, with indices below {len(cells)}. "
                f"Mend it near '{entry[:40]}'."
            )
        cells[int(found[1])] = _unquoted(found[2])
    return cells


def _fields(line: str) -> list[str]:
    if "'" not in line and '"' not in line:
        return [cell.strip() for cell in line.split(",")]
    fields = [cell.strip() for cell in _FIELD.findall(line)]
    return fields if line.endswith(",") else fields[:-1]


def _unquoted(cell: str) -> str:
    if len(cell) < 2 or cell[0] not in "'\"" or cell[-1] != cell[0]:
        return cell
    return re.sub(r"\\(.)", lambda found: " " if found[1] in "ntr" else found[1], cell[1:-1]).strip()
