"""The steps that shape a table: what each is, how it is written down, and which columns it depends on."""

import math
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

from kwcore.data.cells.text import cell_text, tidy
from kwcore.errors import InputError, listed, require_choice

# What each kind makes of its columns: the usual name of the result, and its meaning.
ARITHMETIC = {
    "ratio": ("{} / {}", "{} divided by {}"),
    "difference": ("{} - {}", "{} minus {}"),
    "sum": ("{} + {}", "{} plus {}"),
    "product": ("{} * {}", "{} times {}"),
    "log": ("log({})", "the natural logarithm of {}"),
}
DATE_PARTS = {
    part: (f"{part} of {{}}", f"the {part} of {{}}") for part in ("year", "month", "weekday", "hour")
}
NEW_COLUMNS = ARITHMETIC | DATE_PARTS
# Their result takes the place of their column.
REPLACING = ("rename", "merge")
KINDS = (*NEW_COLUMNS, *REPLACING, "keep")
MAX_STEPS = 100

_KEYS = {"step", "of", "name", "levels", "low", "high", "day_first"}
_SHOWN_LEVELS = 4


@dataclass(frozen=True)
class Step:
    """It reads the columns `of`, and makes the column `name`; "keep" makes none. No name is used twice.

    "keep" and "merge" ask whether a value is one of `levels`, or lies from `low` to `high`, ends included.
    """

    kind: str
    of: tuple[str, ...]
    name: str = ""
    levels: tuple[str, ...] = ()
    low: float | None = None
    high: float | None = None
    day_first: bool | None = None
    """For dates such as 01/02/2024. None where the dates leave no doubt."""

    def __str__(self) -> str:
        return self.sentence("'{}'".format)

    def sentence(self, quote: Callable[[str], str]) -> str:
        columns, name = [quote(name) for name in self.of], quote(self.name)
        if self.kind == "keep":
            return f"Keep the rows where {columns[0]} is {self.condition}."
        if self.kind == "rename":
            return f"Rename {columns[0]} to {name}."
        if self.kind == "merge":
            return f"{name} is yes where {columns[0]} is {self.condition}, and otherwise no."
        return f"{name} is {NEW_COLUMNS[self.kind][1].format(*columns)}."

    @property
    def condition(self) -> str:
        if len(self.levels) > _SHOWN_LEVELS:
            return f"{', '.join(self.levels[: _SHOWN_LEVELS - 1])} or one of {len(self.levels) - 3} others"
        if self.levels:
            return " or ".join(self.levels)
        low, high = cell_text(self.low), cell_text(self.high)
        if self.low is None or self.high is None:
            return f"{high} or less" if self.low is None else f"{low} or more"
        return low if low == high else f"{low} to {high}"

    def record(self) -> dict[str, Any]:
        """As `read_data` takes it, and as it is stored."""
        record = {"step": self.kind, "of": list(self.of), "name": self.name, "levels": list(self.levels)}
        more = {"low": self.low, "high": self.high, "day_first": self.day_first}
        return {key: value for key, value in (record | more).items() if value not in (None, "", [])}


def read_steps(records: Iterable[Mapping[str, Any]]) -> tuple[Step, ...]:
    steps = tuple(map(_read_step, as_list(records)))
    if len(steps) > MAX_STEPS:
        raise InputError(f"There are {len(steps):,} steps, and the limit is {MAX_STEPS}. Undo some.")
    return steps


def _read_step(record: Any) -> Step:
    if not isinstance(record, Mapping) or not {"step", "of"} <= record.keys() <= _KEYS:
        raise InputError(
            f"{record!r} is not a step. Write one as {{'step': 'ratio', 'of': ['water', 'cement']}}, "
            f"with any of {listed(sorted(_KEYS - {'step', 'of'}))}."
        )
    require_choice("The step", kind := record["step"], KINDS)
    of, levels = (
        tuple(tidy(cell_text(each)) for each in as_list(record.get(key))) for key in ("of", "levels")
    )
    count = NEW_COLUMNS[kind][0].count("{}") if kind in NEW_COLUMNS else 1
    if len(of) != count:
        raise InputError(f"The step '{kind}' takes {count} of the columns, not {len(of)}. Correct 'of'.")
    low, high = (_end(record.get(key)) for key in ("low", "high"))
    if bool(levels) + ((low, high) != (None, None)) != (kind in ("keep", "merge")):
        if kind in ("keep", "merge"):
            raise InputError(f"Say which values of '{of[0]}' are meant: either some levels or a range.")
        raise InputError(f"The step '{kind}' takes neither levels nor a range. Leave them out.")
    if low is not None and high is not None and low > high:
        raise InputError(f"The range of '{of[0]}' starts at {low:g}, above its end, {high:g}. Swap them.")
    day_first = None if record.get("day_first") is None else bool(record["day_first"])
    step = Step(kind, of, "", levels, low, high, day_first)
    return step if kind == "keep" else replace(step, name=_name(step, tidy(str(record.get("name") or ""))))


def with_implied_steps(
    steps: Sequence[Step], columns: Iterable[str], named: Iterable[object]
) -> tuple[Step, ...]:
    """`steps`, and one for each part of a date that they read or that is `named`, such as "hour of start".

    A check adds such columns unasked, so choices may refer to one that no given step makes.
    """
    known, found = {*columns, *(step.name for step in steps)}, list[Step]()

    def imply(names: Iterable[object]) -> None:
        for name in map(str, names):
            part, _, source = name.partition(" of ")
            if name not in known and part in DATE_PARTS and source in known:
                found.append(Step(part, (source,), name))
                known.add(name)

    for step in steps:
        imply(step.of)
        found.append(step)
    imply(named)
    return tuple(found)


def _end(value: object) -> float | None:
    if value is not None and not (isinstance(value, Real) and math.isfinite(value)):
        raise InputError(f"A range cannot end at {value!r}. Give a finite number, or leave that end out.")
    return None if value is None else float(value)


def _name(step: Step, given: str) -> str:
    if given:
        return given
    if step.kind == "rename":
        raise InputError(f"The new name of '{step.of[0]}' is empty. Give it one.")
    if step.kind == "merge":
        return f"{step.of[0]}{' is' * bool(step.levels or step.low == step.high)} {step.condition}"
    return NEW_COLUMNS[step.kind][0].format(*step.of)


def as_list(given: Any) -> list[Any]:
    """One value may stand for a list of one."""
    several = isinstance(given, Iterable) and not isinstance(given, str | Mapping)
    return list(given) if several else [] if given is None else [given]


def needed(steps: Sequence[Step], columns: Iterable[str], given: Container[str] = ()) -> tuple[Step, ...]:
    """The steps that make `columns`, in order, where the `given` ones are at hand."""
    wanted, found = set(columns), []
    for step in reversed(steps):
        if step.name in wanted and step.name not in given:
            wanted.update(step.of)
            found.append(step)
    return tuple(reversed(found))


def sources(steps: Sequence[Step], columns: Iterable[str], given: Container[str] = ()) -> tuple[str, ...]:
    """The columns, of the file or `given`, from which `columns` are made."""
    names = list(columns)
    for step in reversed(needed(steps, names, given)):
        names = list(
            dict.fromkeys(own for name in names for own in (step.of if name == step.name else [name]))
        )
    return tuple(names)


def first_name(steps: Sequence[Step], name: str) -> str:
    """What a column was called before it was renamed or merged."""
    for step in reversed(steps):
        name = step.of[0] if step.kind in REPLACING and step.name == name else name
    return name


def last_name(steps: Sequence[Step], name: str) -> str:
    for step in steps:
        name = step.name if step.kind in REPLACING and step.of[0] == name else name
    return name


def is_made(steps: Sequence[Step], name: str) -> bool:
    """Whether its values are not those of a column of the file."""
    return any(step.kind != "rename" for step in needed(steps, [name]))


def operands(steps: Sequence[Step], columns: Iterable[str]) -> dict[str, tuple[str, ...]]:
    """Each calculated column that `columns` need, with what it is calculated from, by their last names."""
    return {
        last_name(steps, step.name): tuple(last_name(steps, name) for name in step.of)
        for step in needed(steps, columns)
        if step.kind in ARITHMETIC
    }


def filters(steps: Sequence[Step]) -> list[Step]:
    return [step for step in steps if step.kind == "keep"]


def which_rows(steps: Sequence[Step]) -> str:
    """Such as "Contract is Month-to-month and tenure is 12 or more"; "" for all rows."""
    return " and ".join(f"{step.of[0]} is {step.condition}" for step in filters(steps))
