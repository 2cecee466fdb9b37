"""Matching a second file to a model of a shaped table: first to the file's own columns, then by the steps."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from kwcore.data.cells.raw_table import counted
from kwcore.data.columns.schema import Schema
from kwcore.data.dataset import Column, Dataset
from kwcore.data.shaping.step_values import meets, with_columns, without_gap_codes
from kwcore.data.shaping.steps import filters, last_name, needed, sources, which_rows
from kwcore.errors import InputError
from kwcore.model.matching.signature import Signature


def before_steps(model: Signature, present: Collection[str]) -> Signature:
    """What the model asks of a file that has the `present` ones among the columns that its steps name.

    A column that a step makes is taken from the file only if it cannot be made from it.
    """
    schema, steps = model.schema, model.schema.steps
    remade = {step.name for step in steps if all(name in present for name in sources(steps, [step.name]))}
    given = set(present) - remade
    inputs, targets = sources(steps, schema.inputs, given), sources(steps, [model.target or ""], given)
    target = targets[0] if model.target and len(targets) == 1 and targets[0] not in inputs else model.target
    filtered = sources(steps, [step.of[0] for step in filters(steps)], given)
    inputs += tuple(name for name in (*targets, *filtered) if name in given and name != target)
    levels = {
        name: schema.levels[last] for name in inputs if (last := last_name(steps, name)) in schema.levels
    }
    is_cut = any(
        step.kind == "merge" and not step.levels for step in needed(steps, [model.target or ""], given)
    )
    return replace(
        model,
        classes=() if is_cut else model.classes,
        schema=Schema(tuple(dict.fromkeys(inputs)), levels, schema.file_order),
        target=target,
    )


def after_steps(model: Signature, before: Signature, data: Dataset) -> tuple[Dataset, list[str]]:
    """From rows that match `before`, those that the model is for, in its own columns; and notices."""
    schema, steps, target = model.schema, model.schema.steps, model.target or ""
    table = data.table.rename(columns={data.target: before.target} if before.target else {})
    rules = [step for step in filters(steps) if step not in data.steps]
    table = with_columns(
        table, steps, [*schema.changeable, target, *(step.of[0] for step in rules)], schema.gap_codes
    )
    kept, notices = np.ones(len(table), dtype=bool), []
    for step in rules:
        if (name := step.of[0]) not in table:
            notices.append(
                f"The model is for rows where {which_rows([step])}. Without '{name}', all are kept."
            )
            continue
        values = without_gap_codes(table, [name], schema.gap_codes)[name]
        # Rows that are yet to be predicted have no target to be chosen by.
        kept &= meets(step, values) | (values.isna().to_numpy() & (last_name(steps, name) == target))
    if not kept.any():
        raise InputError(
            f"{data.name} has no row where {which_rows(rules)}, and the model is for those alone."
        )
    if left_out := int((~kept).sum()):
        notices.append(
            f"Left out {counted(left_out, 'row')}: the model is for rows where {which_rows(rules)}."
        )

    table = table.filter(list(dict.fromkeys([*schema.changeable, target])))
    columns = tuple(_described(name, table[name], name in schema.inputs) for name in table)
    data = replace(
        data, table=table, columns=columns, target=target if target in table else None, steps=steps
    )
    return data.only(np.flatnonzero(kept)), notices


def kept_rows(data: Dataset, matched: Dataset) -> Dataset:
    """A second file as it was read, without the rows that matching left out."""
    return (
        data
        if matched.file_rows is None
        else data.only(np.flatnonzero(np.isin(data.in_file(np.arange(len(data))), matched.file_rows)))
    )


def _described(name: str, values: pd.Series, used: bool) -> Column:
    return Column(name, "numeric" if pd.api.types.is_float_dtype(values) else "categorical", used)
