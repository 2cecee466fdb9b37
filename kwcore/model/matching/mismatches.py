"""Columns that a model needs and a new file lacks or has retyped, each with the ways to map it."""

from collections.abc import Collection, Iterator, Sequence
from difflib import SequenceMatcher
from typing import Any

import pandas as pd

from kwcore.data.cells.text import as_numbers, cell_text
from kwcore.data.columns.kinds import Category, Number
from kwcore.data.columns.kinds import Kind as ColumnKind
from kwcore.data.dataset import Dataset
from kwcore.data.remarks import Kind, Level, Remark, Remedy
from kwcore.data.shaping.steps import ARITHMETIC, first_name, is_made, last_name, sources
from kwcore.errors import listed
from kwcore.model.matching.signature import Signature

_MAX_CANDIDATES = 200


def input_columns(model: Signature) -> tuple[str, ...]:
    """The columns of a file from which the model's inputs are made."""
    return sources(model.schema.steps, model.schema.by_column.inputs)


def target_columns(model: Signature) -> tuple[str, ...]:
    return sources(model.schema.steps, [model.target] if model.target else [])


def mismatches(
    model: Signature, data: Dataset, needed: Sequence[str], optional: Collection[str], is_refit: bool
) -> list[Remark]:
    """A question for each `needed` column that the unshaped `data` lacks, or holds as another type.

    Its remedies are `read_data` options. One can do without the `optional` columns, and a model that
    `is_refit` can learn a column as its new type.
    """
    spare = [name for name in data.table if name not in needed]
    questions = []
    for name in needed:
        kind = _kind_in_file(model, name)
        if name not in data.table:
            sentence, own = f"{data.name} has no column '{name}'.", list[Remedy]()
        elif (values := data.table[name]).isna().all():
            if not is_refit:
                continue
            sentence, own = f"'{name}' is empty in every row of {data.name}.", []
        elif kind is None or kind.can_read(values):
            continue
        else:
            sentence = f"'{name}' holds {listed(_commonest(values))} in {data.name}, and held {_held(kind)}."
            own = list(_ways_to_retype(data, name, kind, is_refit and name in optional))
        others = [
            Remedy(f"It is now '{other}'", {"rename": {other: name}})
            for other in _candidates(model, data, name, kind, spare)
        ]
        without = [Remedy("Do without it", {"drop": [name]})] if name in optional else []
        questions.append(Remark(Kind.MATCHING, Level.QUESTION, sentence, (name,), (*own, *others, *without)))
    return questions


def _kind_in_file(model: Signature, name: str) -> ColumnKind | None:
    """None where only a step that takes any type reads the column."""
    schema, steps = model.schema, model.schema.steps
    last = last_name(steps, name)
    if any(step.kind in ARITHMETIC and first_name(steps, own) == name for step in steps for own in step.of):
        return Number(name)
    if is_made(steps, last):
        return None
    if last == model.target:
        return Category(name, tuple(map(str, model.classes))) if model.classes else Number(name)
    return schema.kind(last) if last in schema.by_column.inputs else None


def _ways_to_retype(data: Dataset, name: str, kind: ColumnKind, may_change: bool) -> Iterator[Remedy]:
    if isinstance(kind, Number) and as_numbers(data.table[name]).notna().any():
        yield Remedy("Take its numbers, and its other cells as gaps", {"types": {name: "numeric"}})
    if may_change:
        is_numeric = as_numbers(data.table[name]).count() == data.table[name].count()
        yield Remedy("Learn it as it is now", {"types": {name: "numeric" if is_numeric else "categorical"}})


def _candidates(
    model: Signature, data: Dataset, name: str, kind: ColumnKind | None, spare: Sequence[str]
) -> list[str]:
    """The spare columns that could be this one: those that are new first, then by likeness of name."""

    def rank(other: str) -> tuple[Any, ...]:
        return other in model.schema.file_order, -SequenceMatcher(None, name.lower(), other.lower()).ratio()

    ranked = sorted(spare, key=rank)[:_MAX_CANDIDATES]
    return [other for other in ranked if kind is None or kind.can_read(data.table[other])]


def _commonest(values: pd.Series) -> list[str]:
    """Of a column that mixes numbers and words, the words."""
    words = values[as_numbers(values).isna()].dropna()
    counts = (words if len(words) else values).value_counts()
    return [cell_text(value)[:30] for value in counts.index[counts > 0][:3]]


def _held(kind: ColumnKind) -> str:
    if kind.levels:
        return listed(kind.levels, 3)
    return "numbers" if isinstance(kind, Number) else "sentences"
