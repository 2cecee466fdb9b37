"""Shaping a data set by steps: new columns, other names, fewer rows, a target in two classes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import cast

import numpy as np
import pandas as pd

from kwcore.data.cells.dates import is_day_first
from kwcore.data.cells.labels import GAP_LEVEL, UNKNOWN, label_codes
from kwcore.data.cells.raw_table import counted
from kwcore.data.choices import Choices
from kwcore.data.dataset import Column, Dataset, column_statistics
from kwcore.data.remarks import Kind, Level, Remark
from kwcore.data.roles import BY_CHOICE, CONSTANT, EMPTY, TARGET
from kwcore.data.shaping.step_values import meets, values_of
from kwcore.data.shaping.steps import (
    ARITHMETIC,
    DATE_PARTS,
    NEW_COLUMNS,
    REPLACING,
    Step,
    first_name,
    is_made,
    last_name,
    sources,
)
from kwcore.errors import InputError, listed
from kwcore.space.arrays import Ints

TIED_TO_TARGET = "it would give the target away"
_GAP_CAUSES = {"ratio": "it divides by zero", "log": "zero or less has no logarithm"}


def before_shaping(choices: Choices, steps: Sequence[Step]) -> Choices:
    """Those of the choices that concern the file's own columns, under the file's names."""
    if fixed := [name for name in choices.types if is_made(steps, name)]:
        raise InputError(
            f"The type of {listed(fixed)} follows from the step that makes it. Leave it as it is."
        )
    added = {step.name for step in steps if step.kind in NEW_COLUMNS}

    def own(names: Iterable[str]) -> list[str]:
        return [first for name in names if (first := first_name(steps, name)) not in added]

    if both := sorted({*own(choices.use)} & {*own(choices.drop)}):
        raise InputError(f"{listed(both)} cannot be both used and left out. Choose one.")
    merged = [step.name for step in steps if step.kind == "merge"]
    target = merged[-1] if choices.target is None and merged else choices.target
    missing: dict[str, list[str]] = {}
    for name in cast(Mapping[str, object], choices.missing):
        missing.setdefault(first_name(steps, name), []).extend(choices.missing_in(name))
    return Choices(
        target and next(iter(own([target])), ""),
        {first_name(steps, name): kind for name, kind in choices.types.items()},
        frozenset(own(choices.use)),
        frozenset(own(choices.drop)),
        {name: list(dict.fromkeys(values)) for name, values in missing.items()},
        undo=choices.undo,
    )


def shaped(data: Dataset, steps: Sequence[Step], choices: Choices) -> Dataset:
    """`data` is the file's own table. `choices` name its columns, or those that the steps add."""
    if not steps:
        return data
    rows, taken = len(data), list(data.table)
    new_gaps: dict[Step, Ints] = {}
    for step in steps:
        step = _checked(step, data, taken)
        taken.append(step.name)
        data = _kept(data, step) if step.kind == "keep" else _with_column(data, step)
        if step.kind in NEW_COLUMNS:
            gaps = data.table[step.name].isna() & data.table[list(step.of)].notna().all(axis=1)
            new_gaps[step] = data.in_file(np.flatnonzero(gaps))
        data = replace(data, steps=(*data.steps, step))

    kept = data.in_file(np.arange(len(data)))
    counts = {step: int(np.isin(gaps, kept).sum()) for step, gaps in new_gaps.items()}
    remarks = [_gap_remark(step, count) for step, count in counts.items() if count]
    if len(data) < rows:
        remarks.append(Remark(Kind.KEPT_ROWS, Level.NOTE, f"Kept {len(data):,} of {counted(rows, 'row')}."))
    return _with_roles(data.with_remarks(*remarks), choices)


def notes_on(data: Dataset, step: Step) -> list[str]:
    return [remark.sentence for remark in data.remarks_of(Kind.STEP_GAPS) if step.name in remark.columns]


def _gap_remark(step: Step, count: int) -> Remark:
    usual = (
        f"'{step.of[0]}' is not a date with a {step.kind}" if step.kind in DATE_PARTS else "it is too large"
    )
    sentence = (
        f"'{step.name}' has a gap in {counted(count, 'row')}, where {_GAP_CAUSES.get(step.kind, usual)}."
    )
    return Remark(Kind.STEP_GAPS, Level.NOTE, sentence, (step.name,))


def _checked(step: Step, data: Dataset, taken: Sequence[str]) -> Step:
    """The step, with the order of day and month settled for every file to come."""
    types = {column.name: column.type for column in data.columns}
    for name in step.of:
        if name not in types:
            raise InputError(
                f"{data.name} has no column '{name}' for the step '{step.kind}'. "
                f"Choose one of {listed(list(types), 40)}."
            )
        if types[name] != "numeric" and (step.kind in ARITHMETIC or (step.low, step.high) != (None, None)):
            raise InputError(
                f"The step '{step.kind}' needs numbers in '{name}'. Make it numeric, or leave out the step."
            )
    if step.name and (same := [name for name in taken if name.casefold() == step.name.casefold()]):
        raise InputError(f"{data.name} has or had a column '{same[0]}'. Choose another name.")
    values = data.table[step.of[0]]
    if step.kind == "merge" and (made := _made_from(data.steps, step.of[0])):
        raise InputError(f"{listed(made)} is made from '{step.of[0]}'. Undo that before merging it.")
    if step.levels:
        named = pd.Series([level for level in step.levels if level != GAP_LEVEL], dtype=object)
        present = values.cat.categories if types[step.of[0]] == "categorical" else values.dropna().unique()
        if len(unknown := named[label_codes(list(present), named) == UNKNOWN]):
            raise InputError(
                f"'{step.of[0]}' has no value {listed(list(unknown))}. Choose from {listed(list(present))}."
            )
    if step.kind in DATE_PARTS and step.kind != "hour" and step.day_first is None:
        return replace(step, day_first=is_day_first(values))
    return step


def _made_from(steps: Sequence[Step], name: str) -> list[str]:
    calculated = [step for step in steps if step.kind in ARITHMETIC]
    return [step.name for step in calculated if name in (last_name(steps, own) for own in step.of)]


def _kept(data: Dataset, step: Step) -> Dataset:
    if not (kept := meets(step, data.table[step.of[0]])).any():
        raise InputError(f"No row is left where '{step.of[0]}' is {step.condition}. Choose other values.")
    return data.only(np.flatnonzero(kept))


def _with_column(data: Dataset, step: Step) -> Dataset:
    values, table, columns = values_of(step, data.table), data.table.copy(deep=False), list(data.columns)
    if step.kind == "merge" and values.nunique() < 2:
        raise InputError(f"'{step.name}' would be the same in every row. Choose other values.")
    made = Column(step.name, "numeric" if pd.api.types.is_float_dtype(values) else "categorical", used=True)
    if step.kind not in REPLACING:
        table[step.name] = values
        return replace(data, table=table, columns=(*columns, made))
    place = list(table).index(step.of[0])
    old, table[step.of[0]] = columns[place], values
    merged = replace(made, gap_codes=old.gap_codes, reason=BY_CHOICE if old.reason == BY_CHOICE else "")
    columns[place] = replace(old, name=step.name) if step.kind == "rename" else merged
    return replace(data, table=table.rename(columns={step.of[0]: step.name}), columns=tuple(columns))


def _with_roles(data: Dataset, choices: Choices) -> Dataset:
    """Columns that share a source with the target are left out, and so are those that no longer vary."""
    steps, table = data.steps, data.table.copy(deep=False)
    use, drop = ({last_name(steps, name) for name in names} for names in (choices.use, choices.drop))
    target = last_name(steps, choices.target or data.target or "") or None
    behind_target = set(sources(steps, [target] if target else []))
    tied = {name for name in table if name != target and behind_target & set(sources(steps, [name]))}
    columns = []
    for column in data.columns:
        name = column.name
        if column.type == "categorical":
            table[name] = table[name].cat.remove_unused_categories()
        missing, mean = column_statistics(table[name].array, column.type)
        gaps_are_level = column.gaps_are_level and missing > 0
        reason = column.reason
        if name == target or name in drop:
            reason = TARGET if name == target else BY_CHOICE
        elif name in use:
            reason = ""
        elif name in tied:
            reason = TIED_TO_TARGET
        elif not reason and (count := table[name].nunique()) + gaps_are_level < 2 <= len(table):
            reason = CONSTANT if count else EMPTY
        column = replace(column, used=not reason, reason=reason, missing=missing, mean=mean)
        columns.append(replace(column, gaps_are_level=gaps_are_level and not reason))
    warned = {name for remark in data.remarks_of(Kind.GIVEAWAY) for name in remark.columns}
    if forced := sorted(tied & use - warned):
        sentence = (
            f"{listed(forced)} and the target '{target}' come from the same column, so the scores may "
            "flatter the model. Leave it out, unless it is truly known beforehand."
        )
        data = data.with_remarks(Remark(Kind.GIVEAWAY, Level.WARNING, sentence, tuple(forced)))
    return replace(data, table=table, columns=tuple(columns), target=target)
