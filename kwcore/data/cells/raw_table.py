"""A table between its reader and its typing: named columns, and where each row stood."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from kwcore.data.cells.text import Texts, tidy
from kwcore.data.dataset import ColumnType
from kwcore.errors import InputError, listed
from kwcore.space.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class RawColumn:
    """`cells` is text or, where the format has them, numbers. `declared` is the format's own type."""

    name: str
    cells: Texts | Floats
    declared: ColumnType | None = None
    header: str = ""
    """The name as the file spells it; blank if the file gives none."""
    numbers: Floats | None = None
    """Where text and numbers are mixed, the cells that the format holds as numbers; NaN for the others."""
    order: tuple[str, ...] = ()
    """The order of the levels, where the format declares one."""

    @property
    def named(self) -> bool:
        return bool(self.header.strip())


@dataclass(frozen=True, eq=False)
class RawTable:
    name: str
    columns: tuple[RawColumn, ...]
    lines: Ints
    line_word: str = "line"
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    target: str | None = None
    """The column that the file itself marks as the one to predict."""

    def place(self, row: int) -> str:
        return f"{self.line_word} {self.lines[row]}"

    def renamed(self, given: Mapping[str, str]) -> "RawTable":
        """With these columns under other names. A column whose name is taken from it gets a number."""
        names, new = (
            [each.name for each in self.columns],
            {tidy(str(a)): tidy(str(b)) for a, b in given.items()},
        )
        if unknown := [name for name in new if name not in names]:
            raise InputError(
                f"{self.name} has no column {listed(unknown)} to rename. Choose from {listed(names, 40)}."
            )
        if len(set(filter(None, new.values()))) < len(new):
            raise InputError(
                f"The new names {listed(list(new.values()))} must differ, and none may be empty."
            )
        others = [name for name in names if name not in new]
        final = dict(zip([*new, *others], distinct_names([*new.values(), *others])[0], strict=True))
        return replace(
            self,
            columns=tuple(replace(each, name=final[each.name]) for each in self.columns),
            notes=(*self.notes, *(f"Read the column '{old}' as '{name}'." for old, name in new.items())),
            target=final.get(self.target or ""),
        )

    def only(self, rows: Ints) -> "RawTable":
        columns = tuple(
            replace(
                each,
                cells=each.cells.take(rows),
                numbers=None if each.numbers is None else each.numbers[rows],
            )
            for each in self.columns
        )
        return replace(self, columns=columns, lines=self.lines[rows])


def distinct_names(typed: Sequence[str]) -> tuple[list[str], list[str]]:
    """Names that all differ, and a note if any was repeated. A blank becomes `column 3`."""
    tidied = [tidy(name) for name in typed]
    taken, seen = set(tidied), Counter[str]()
    names, renamed = [], []
    for position, given in enumerate(tidied, 1):
        name = base = given or f"column {position}"
        if seen[base] or (not given and base in taken):
            while name in taken:
                seen[base] = max(seen[base], 1) + 1
                name = f"{base} ({seen[base]})"
            renamed.append(name)
        elif given:
            seen[base] = 1
        taken.add(name)
        names.append(name)
    return names, [f"Numbered repeated column names: {listed(renamed)}."] if renamed else []


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
