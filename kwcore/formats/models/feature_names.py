"""Names for the indices of a LIBSVM model."""

import csv
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

from kwcore.errors import InputError
from kwcore.formats.source import Loadable, Source, decode, load

Names: TypeAlias = Loadable | Iterable[str] | Mapping[int, str]

_SEPARATORS = "\t;,"
_NUMBERED = re.compile(r"([0-9]{1,18})\s*([:=,;\s])\s*(\S.*)")
_BY_INDEX = "or write each line as 'index: name'"


def read_names(names: Names, used: Sequence[int]) -> dict[int, str]:
    """The name of each index that is given one. `used` are the model's indices, ascending."""
    if isinstance(names, Mapping):
        return {_index(index): str(name) for index, name in names.items()}
    if isinstance(names, str | os.PathLike | Source) or hasattr(names, "read"):
        return _from_file(load(names), used)  # type: ignore[arg-type]
    if not isinstance(names, Iterable) or isinstance(names, bytes | set | frozenset):
        raise InputError(
            f"names is a {type(names).__name__}; give a list, a mapping from index to name, or a file."
        )
    return _in_order([str(name) for name in names], used, "The list of names")


def _index(key: object) -> int:
    if not (found := re.fullmatch(r"x?([0-9]{1,18})", str(key))):
        raise InputError(f"names has the key '{key}'; map each index, a whole number from 0 up, to its name.")
    return int(found[1])


def _from_file(source: Source, used: Sequence[int]) -> dict[int, str]:
    lines = [line.strip() for line in decode(source)[0].split("\n")]
    # Spreadsheets pad a sheet with empty cells.
    lines = [line for line in lines if line.strip(_SEPARATORS + " ")]
    if len(lines) > 1:
        lines = [line.rstrip(_SEPARATORS + " ") for line in lines]
    if (numbered := _numbered(source.name, lines, used)) is not None:
        return numbered
    if len(lines) == 1 and len(_span(used)) > 1:
        return _in_order(_cells(source.name, lines[0]), used, source.name)
    is_table = len(lines) > 1 and any(all(mark in line for line in lines) for mark in _SEPARATORS)
    if is_table and len(lines) != len(_span(used)):
        raise InputError(
            f"{source.name} is a table, not a list of names. Give one name a line, or one line of names "
            f"with commas between them, {_BY_INDEX}."
        )
    return _in_order([_unquoted(line) for line in lines], used, source.name)


def _numbered(file: str, lines: list[str], used: Sequence[int]) -> dict[int, str] | None:
    found = [match for line in lines if (match := _NUMBERED.fullmatch(line))]
    if not found or len(found) < len(lines):
        return None
    named = {int(match[1]): _unquoted(match[3]) for match in found}
    # "3 month return" is a name, unless such numbers are the model's indices.
    if not (all(match[2] in ":=" for match in found) or named.keys() >= set(used)):
        return None
    if len(named) < len(found):
        raise InputError(f"{file} names an index twice. Keep one name for each index.")
    return named


def _cells(file: str, line: str) -> list[str]:
    unquoted = re.sub(r'"[^"]*"', "", line)
    separator = next((mark for mark in _SEPARATORS if mark in unquoted), " ")
    try:
        cells = next(csv.reader([line.rstrip(separator + " ")], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        raise InputError(f"{file} does not hold a line of names. Give one name a line.") from None
    return [cell.strip() for cell in cells]


def _unquoted(text: str) -> str:
    return text[1:-1].replace('""', '"').strip() if len(text) > 1 and text[0] == text[-1] == '"' else text


def _span(used: Sequence[int]) -> range:
    return range(0 if 0 in used else 1, max(used, default=0) + 1)


def _in_order(names: list[str], used: Sequence[int], what: str) -> dict[int, str]:
    span = _span(used)
    if len(names) == len(used):
        return dict(zip(used, names, strict=True))
    has = f"{what} has {len(names):,} names, but the model has the indices {span.start} to {span.stop - 1}"
    if len(names) < len(span):
        raise InputError(f"{has}. Give a name for each, in order, {_BY_INDEX}.")
    # A header row holds the target's name too, and if that comes first, every name would be one place off.
    if used and len(names) == len(span) + 1:
        raise InputError(f"{has}. Leave out the one that is the target, a heading or not used, {_BY_INDEX}.")
    return dict(enumerate(names, span.start))
