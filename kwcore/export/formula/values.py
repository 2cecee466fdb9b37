"""The way from a file's cells to a model's columns: each cell is read, then shaped by the steps."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

from kwcore.data.cells.labels import GAP_LEVEL, OTHER_LEVEL
from kwcore.data.cells.text import GAPS
from kwcore.data.columns.schema import Schema
from kwcore.data.shaping.step_values import MERGED_CLASSES
from kwcore.data.shaping.steps import DATE_PARTS, Step, first_name, is_made, last_name
from kwcore.errors import InputError

T = TypeVar("T")

_TRUTHS = dict.fromkeys(["true", "t", "yes", "y", "1"], 1) | dict.fromkeys(["false", "f", "no", "n", "0"], 0)
NO, YES = MERGED_CLASSES


@dataclass(frozen=True)
class Cell:
    """A column of the file, read as a "number", a "level", a "date", an "hour" or "parts". None is a gap."""

    symbol: str
    column: str
    kind: str
    gap_codes: tuple[float, ...] = ()
    levels: Mapping[str, str | None] = field(default_factory=dict)
    """The level of each text."""
    other_level: str | None = None
    day_first: bool | None = None
    pattern: str = ""
    """What finds its parts."""
    depth = 0

    @property
    def is_strict(self) -> bool:
        """Whether its levels are an imported encoder's, which forgives no other spelling."""
        return self.other_level == OTHER_LEVEL

    def forgiven(self, known: Mapping[str, T], key: Callable[[str], object]) -> dict[object, T]:
        """The level of each `key` that the `known` texts have, unless it would fit two."""
        levels: dict[object, set[T]] = {}
        for text, level in known.items():
            if not self.is_strict or text in ("False", "True"):
                levels.setdefault(key(text), set()).add(level)
        return {each: own.pop() for each, own in levels.items() if len(own) == 1}


@dataclass(frozen=True)
class Made:
    """A column that a step makes."""

    symbol: str
    step: Step
    operands: tuple["Cell | Made", ...]
    levels: tuple[str, ...] = ()
    """For a category of the model, the levels that it knows. Any other, such as a new month, is a gap."""

    @property
    def depth(self) -> int:
        return 1 + max(operand.depth for operand in self.operands)

    @property
    def merged_values(self) -> list[float | str]:
        """For a merge by levels, those levels as its operand gives them."""
        source = self.operands[0]
        are_names = isinstance(source, Made) and source.step.kind in ("month", "weekday", "hour", "merge")
        return [level if are_names else float(level) for level in self.step.levels if level != GAP_LEVEL]


def values_for(schema: Schema, columns: Iterable[str]) -> tuple[list[Cell | Made], dict[str, str]]:
    """What has to be worked out, in order, and the symbol that then stands for each of `columns`."""
    steps, symbol = {step.name: step for step in schema.steps}, symbols("c")
    patterns = {column.name: column.pattern for column in schema.split_columns}
    found: dict[tuple[str, str], Cell | Made] = {}

    def value(cell: Cell) -> Cell | Made:
        name, step = cell.column, steps.get(cell.column)
        if step is not None and step.kind == "rename":
            return value(replace(cell, column=step.of[0]))
        key = name, "made" if step else cell.kind
        if key in found:
            return found[key]
        if step is None:
            codes = schema.gap_codes.get(name) or schema.gap_codes.get(last_name(schema.steps, name), ())
            found[key] = replace(cell, symbol=symbol(name), gap_codes=codes)
        elif step.levels and not is_made(schema.steps, step.of[0]):
            # Merging a column's levels is reading it with other levels.
            gaps = dict.fromkeys(("", "NA"), YES if GAP_LEVEL in step.levels else None)
            levels = {**gaps, **dict.fromkeys(step.levels, YES)}
            found[key] = Cell(symbol(name), first_name(schema.steps, name), "level", (), levels, NO)
        elif step.kind in DATE_PARTS and is_made(schema.steps, step.of[0]):
            raise InputError(f"A formula reads dates only from the file's own columns, unlike '{name}'.")
        else:
            kind = "hour" if step.kind == "hour" else "date" if step.kind in DATE_PARTS else "number"
            operands = tuple(value(Cell("", own, kind, day_first=step.day_first)) for own in step.of)
            found[key] = Made(symbol(name), step, operands, tuple(cell.levels))
        return found[key]

    def wanted(name: str) -> Cell:
        if name in patterns:
            return Cell("", name, "parts", pattern=patterns[name])
        levels: dict[str, str | None] = {level: level for level in schema.levels.get(name, ())}
        if OTHER_LEVEL in levels:
            return Cell("", name, "level", (), dict.fromkeys(sorted(GAPS)) | levels, OTHER_LEVEL)
        return Cell("", name, "level" if levels else "number", levels=levels)

    own = {name: value(wanted(name)).symbol for name in columns}
    return list(found.values()), own


def with_typed_forms(values: Mapping[str, T]) -> dict[str, T]:
    """`values`, also for what each text becomes when it is loaded as a number, a truth value or a time."""
    taken = {text.lower() for text in values}
    forms = {form: to for text, to in values.items() for form in _typed_forms(text) if form not in taken}
    return {**values, **forms}


def _typed_forms(text: str) -> Iterator[str]:
    if is_short_number(text):
        yield from (repr(float(text)), repr(float(text)).removesuffix(".0"))
    if (truth := _TRUTHS.get(text.lower())) is not None:
        yield from (("false", "0", "0.0"), ("true", "1", "1.0"))[truth]
    if re.fullmatch("[0-9]?[0-9]:[0-9]{2}", text):
        yield f"{text:0>5}:00"


def is_short_number(text: str) -> bool:
    """Whether it is a plain number that a float tells from every other."""
    return bool(re.fullmatch(r"[-+]?[0-9]*\.?[0-9]+", text)) and len(text) < 16


def symbols(prefix: str) -> Callable[[str], str]:
    """Turns names into distinct identifiers that are no keyword in any language."""
    counts: dict[str, int] = {}

    def symbol(name: str) -> str:
        base = "_".join([prefix, *re.findall("[a-z0-9]+", name.lower())])[:32].rstrip("_")
        counts[base] = counts.get(base, 0) + 1
        return base if counts[base] == 1 else f"{base}__{counts[base]}"

    return symbol
