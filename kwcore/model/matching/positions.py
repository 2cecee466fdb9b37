"""Matching a second file to a model by the order of its columns, when their names do not match."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from kwcore.data.cells.column_types import FREE_TEXT
from kwcore.data.columns.schema import Schema
from kwcore.data.dataset import Column, Dataset, SparseRows
from kwcore.data.roles import IDENTIFIER, ROW_NUMBERS
from kwcore.errors import InputError, listed
from kwcore.model.matching.signature import Signature
from kwcore.model.matching.targets import holds_targets, is_named_as_target
from kwcore.space.arrays import Floats, dense

_SHOWN_PAIRS = 4


def columns_by_position(
    model: Signature, data: Dataset, found: Mapping[str, str], targets: str | None
) -> tuple[dict[str, str], str | None, list[str]]:
    """The column for each input, the column of targets, and a notice.

    `found` are the names that do match. An order that contradicts any of them is never taken.
    """
    schema, targets = model.schema, targets or data.target
    columns = [column for column in data.columns if column.name != targets]
    labels = (IDENTIFIER, ROW_NUMBERS)
    row_names = {column.name for column in columns if column.type == "other" or column.reason in labels}
    if schema.split_columns:
        row_names -= {column.name for column in columns if column.reason == FREE_TEXT}
    every = [column.name for column in columns]
    ways = {
        (tuple(_taken(model, sources).items()), None if spare in row_names else spare)
        for names in (every, [name for name in every if name not in row_names])
        for order in _orders(schema, len(names))
        for rest, spare in _ways_to_spare(names, len(order), row_names, targets is None)
        if _agrees(sources := dict(zip(order, rest, strict=True)), found, model.target)
    }
    # Only what the columns hold may decide. Whichever way predicts best would flatter the model.
    ways = {way for way in ways if _can_hold(model, data, *way)} or ways
    ways = {way for way in ways if not row_names & set(dict(way[0]).values())} or ways
    lacking = listed([name for name in schema.inputs if name not in found])
    if not ways:
        raise InputError(
            f"{data.name} lacks {lacking}, which the model needs, and its {len(data.columns):,} columns "
            f"cannot be matched by position to the model's {len(schema.inputs):,}. Add or rename columns."
        )
    if len(ways) > 1:
        raise InputError(
            f"{data.name} lacks {lacking}, and its columns fit the model by position in {len(ways)} ways. "
            "Give them the model's names in a header row, or name the column of actual values 'target'."
        )
    pairs, spare = ways.pop()
    return dict(pairs), targets or (None if model.task == "one-class" else spare), [_notice(dict(pairs))]


def indices_by_position(model: Signature, data: Dataset, rows: SparseRows) -> tuple[Dataset, list[str]]:
    """LIBSVM data for a model that was trained on a table: each index is the feature at that place."""
    schema = model.schema
    indices = np.array([int(name[1:]) for name in rows.names], dtype=np.int64)
    first = 0 if "x0" in rows.names else 1
    width = int(indices.max(initial=0)) - first + 1
    order = schema.names if width <= len(schema.names) or schema.levels else schema.file_order
    if width > len(order):
        raise InputError(
            f"{data.name} has indices up to {indices.max():,}, but the model takes {len(schema.names):,} "
            f"features: {listed(schema.names)}. Number them in that order from 1, or give a table."
        )
    stored = rows.values
    shape = (len(rows), len(order))
    values = sparse.csr_array((stored.data, (indices - first)[stored.indices], stored.indptr), shape=shape)
    label, notices = data.columns[0], []
    if sources := {name: f"x{at}" for at, name in enumerate(order, first) if name != f"x{at}"}:
        notices.append(_notice(sources))
    if width < len(order):
        notices.append(f"No row has a value for {listed(order[width:])}; an absent value is 0.")
    if not schema.levels:
        columns = (label, *(Column(name, "numeric", True) for name in order))
        return replace(data, sparse=SparseRows(values, order), columns=columns, target=label.name), notices
    table, target = _with_levels(schema, dense(values), data), label.name
    columns = tuple(
        Column(name, "categorical" if name in schema.levels else "numeric", True) for name in table
    )
    while target in table:
        target += " (answer)"
    table[target] = data.table[label.name]
    columns = (*columns, replace(label, name=target))
    return replace(data, table=table, sparse=None, columns=columns, target=target), notices


def _orders(schema: Schema, width: int) -> Iterator[Sequence[str]]:
    """The orders that a file may have: all columns of the model's own file, or only those that it uses."""
    if schema.indexed:
        names = dict(zip(schema.index_names, schema.inputs, strict=True))
        last = max((int(name[1:]) for name in (*names, *schema.file_order)), default=0)
        if last <= width:
            taken = set(schema.inputs)
            indices = (f"x{index}" for index in range(schema.first_index, last + 1))
            yield [names.get(name) or name + " (unused)" * (name in taken) for name in indices]
    elif schema.file_order:
        yield schema.file_order
    yield schema.inputs


def _ways_to_spare(
    names: list[str], count: int, row_names: set[str], may_be_target: bool
) -> list[tuple[list[str], str | None]]:
    """Ways to take `count` of the columns, leaving over at most the last or the first."""
    if len(names) == count:
        return [(names, None)]
    if len(names) != count + 1:
        return []
    ways: list[tuple[list[str], str | None]] = [(names[:-1], names[-1]), (names[1:], names[0])]
    if not may_be_target:
        return [way for way in ways if way[1] in row_names]
    return [way for way in ways if is_named_as_target(str(way[1]))] or ways


def _agrees(sources: Mapping[str, str], found: Mapping[str, str], target: str | None) -> bool:
    places = {column: name for name, column in sources.items()}
    return all(
        name == target or (sources.get(name, column) == column and places.get(column, name) == name)
        for name, column in found.items()
    )


def _taken(model: Signature, sources: dict[str, str]) -> dict[str, str]:
    if model.sees_any_index:
        return sources
    return {name: sources[name] for name in model.schema.inputs}


def _can_hold(model: Signature, data: Dataset, pairs: Sequence[tuple[str, str]], spare: str | None) -> bool:
    """Whether each input gets numbers or a level that it knows, and the spare column is all targets."""
    return (spare is None or holds_targets(model, data.table[spare])) and all(
        model.schema.kind(name).can_read(data.table[own]) for name, own in pairs
    )


def _notice(sources: Mapping[str, str]) -> str:
    pairs = [f"'{own}' is '{name}'" for name, own in sources.items() if own != name]
    if len(pairs) > _SHOWN_PAIRS:
        pairs[_SHOWN_PAIRS - 1 : -1] = ["…"]
    return f"The names differ from the model's, so columns were matched by position: {', '.join(pairs)}."


def table_of(schema: Schema, raw: Floats) -> pd.DataFrame:
    """Features in raw units as a table, with each column's indicators turned back into its levels."""
    table = {}
    for name, own in zip(
        schema.inputs, np.hsplit(raw, np.flatnonzero(np.diff(schema.owners)) + 1), strict=True
    ):
        table[name] = schema.as_one_column(name, own)
        if name in schema.levels:
            codes = table[name].astype(np.int64)
            is_level = np.isclose(schema.level_rows(name)[codes], own).all(axis=1)
            table[name] = pd.Categorical.from_codes(np.where(is_level, codes, -1), schema.levels[name])
    return pd.DataFrame(table)


def _with_levels(schema: Schema, features: Floats, data: Dataset) -> pd.DataFrame:
    for name in schema.levels:
        own = features[:, schema.owners == schema.inputs.index(name)]
        if (bad := ~np.isin(own, (0, 1)).all(axis=1) | (own.sum(axis=1) > 1)).any():
            raise InputError(
                f"{data.name}, row {int(bad.argmax()) + 1}: the indices that stand for the levels of "
                f"'{name}' must be 0, or 1 for the row's level. Give a table with the model's columns."
            )
    return table_of(schema, features).set_axis(data.table.index)
