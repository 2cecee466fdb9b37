"""From a reader's raw table to a Dataset: types, roles, the target, and what to tell the user."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any, cast

import numpy as np
import pandas as pd
import pyarrow as pa

from kwcore.data.cells.column_types import FREE_TEXT, TypedColumn, type_column
from kwcore.data.cells.labels import GAP_LEVEL
from kwcore.data.cells.raw_table import RawColumn, RawTable, counted
from kwcore.data.checks.giveaways import giveaways
from kwcore.data.checks.suspicions import encoding_note, gap_codes, sideways_warning
from kwcore.data.checks.totals import total_warnings
from kwcore.data.choices import Choices
from kwcore.data.dataset import Column, Dataset, Reading, SparseRows, column_statistics
from kwcore.data.remarks import Kind, Level, Remark, Remedy, reading_remarks
from kwcore.data.roles import (
    BY_CHOICE,
    CONSTANT,
    EMPTY,
    IDENTIFIER,
    MAX_LEVELS,
    TARGET,
    reason_to_leave_out,
)
from kwcore.data.shaping.reshape import before_shaping, shaped
from kwcore.data.shaping.steps import Step, first_name
from kwcore.data.target_guess import guess_target
from kwcore.errors import InputError, listed

_MAX_REMARKS = 12


def assemble(raw: RawTable, choices: Choices, reading: Reading, steps: Sequence[Step] = ()) -> Dataset:
    names = [*(column.name for column in raw.columns), *(step.name for step in steps if step.name)]
    choices = choices.among(names, raw.name)
    return _with_remarks(shaped(_as_in_file(raw, before_shaping(choices, steps), reading), steps, choices))


def _as_in_file(raw: RawTable, choices: Choices, reading: Reading) -> Dataset:
    remarks = list(reading_remarks(raw.notes, raw.warnings))
    if choices.target is None and raw.target and raw.target not in choices.drop:
        choices = replace(choices, target=raw.target)
        remarks.append(_target_remark(raw.target, "as the file says"))
    needed = {*choices.use, choices.target}
    typed, usual = _typed_columns(raw, choices, reading.decimal or ".")
    reasons = [
        BY_CHOICE if column.name in choices.drop else "" if column.name in choices.use else reason
        for column, reason in zip(typed, usual, strict=True)
    ]
    target = choices.target or None
    if choices.target is None:
        # Guessed as if nothing were dropped or forced in, so that those choices do not move it.
        usual = [FREE_TEXT if own.type == "text" else why for own, why in zip(typed, usual, strict=True)]
        guess = guess_target(typed, usual)
        if guess and guess[0] in choices.drop:
            kept = [place for place, reason in enumerate(reasons) if reason != BY_CHOICE]
            guess = guess_target([typed[place] for place in kept], [usual[place] for place in kept])
        target = guess[0] if guess else None
        remarks.append(
            _target_remark(*guess) if guess else Remark(Kind.TARGET, Level.NOTE, "Found no target column.")
        )

    reasons = [TARGET if own.name == target else why for own, why in zip(typed, reasons, strict=True)]
    columns, has_features = [], "" in reasons
    for place, (column, reason) in enumerate(zip(typed, reasons, strict=True)):
        if reason == FREE_TEXT and not has_features and column.name not in choices.types:
            as_text = replace(choices, types={column.name: "text"})
            typed[place] = column = type_column(raw, raw.columns[place], ".", as_text)
            reason = ""
        is_guessed = column.type == "categorical" and column.name not in choices.types
        if is_guessed and reason in (IDENTIFIER, FREE_TEXT):
            texts = column.values.astype("str")
            typed[place] = column = replace(column, type="other", values=texts, changes=())
        columns.append(_summary(column, reason))
        if reason in ("", TARGET) and columns[-1].mean is None:
            _check_usable(raw, column, reason == TARGET)

    remarks += _cell_remarks(typed)
    remarks += [Remark(Kind.TOTALS, Level.WARNING, each) for each in total_warnings(raw, typed)]
    levels = {column.name: len(column.values.categories) for column in typed if column.type == "categorical"}
    if many := [name for name in levels if name in needed and levels[name] > MAX_LEVELS]:
        sentence = f"More than {MAX_LEVELS} categories make training slow and unsure: {listed(many)}."
        remarks.append(Remark(Kind.MANY_LEVELS, Level.WARNING, sentence, tuple(many)))
    table = pd.DataFrame({column.name: column.values for column in typed}, copy=False)
    return Dataset(raw.name, table, tuple(columns), target, None, tuple(remarks), reading)


def _target_remark(name: str, why: str) -> Remark:
    return Remark(Kind.TARGET, Level.NOTE, f"Took '{name}' as the target, {why}.", (name,))


def _cell_remarks(typed: Sequence[TypedColumn]) -> list[Remark]:
    changes = ((change, column.name) for column in typed for change in column.changes)
    unclear = [
        Remark(Kind.UNCLEAR_CELLS, Level.WARNING, warning, (column.name,))
        for column in typed
        for warning in column.warnings
    ]
    return [*_grouped(Kind.SPELLING, changes), *_capped(unclear)]


def _typed_columns(raw: RawTable, choices: Choices, decimal: str) -> tuple[list[TypedColumn], list[str]]:
    """Each column typed, and the reason, if any, to leave it out."""
    headed, alone = any(column.named for column in raw.columns), len(raw.columns) <= 2

    def examine(column: RawColumn) -> tuple[TypedColumn, str]:
        typed = type_column(raw, column, decimal, choices)
        unnamed_first = headed and not column.named and column is raw.columns[0]
        return typed, reason_to_leave_out(typed, unnamed_first, alone)

    # pyarrow and numpy let other threads run, which pays only on long columns.
    with ThreadPoolExecutor(min(pa.cpu_count(), 8)) as pool:
        examined = list((pool.map if len(raw.lines) > 20_000 else map)(examine, raw.columns))
    return [typed for typed, _ in examined], [reason for _, reason in examined]


def assemble_sparse(labels: RawTable, rows: SparseRows, choices: Choices, reading: Reading) -> Dataset:
    """A Dataset from a table that holds only `label`, and sparse features."""
    choices = choices.among(["label", *rows.names], labels.name)
    if choices.target not in (None, "", "label"):
        raise InputError(
            f"{labels.name} is LIBSVM data, whose target is its first field. Choose 'label' as the target."
        )
    allowed = {"label": ("numeric", "categorical", "other")}
    if wrong := [
        name for name, kind in choices.types.items() if kind not in allowed.get(name, ("numeric", "other"))
    ]:
        raise InputError(f"The features of LIBSVM data are numbers. Leave {listed(wrong)} numeric.")
    if any(codes for name, codes in cast(Mapping[str, Any], choices.missing).items() if name != "label"):
        raise InputError("The features of LIBSVM data cannot be missing. Save the data as CSV to mark gaps.")
    label = type_column(labels, labels.columns[0], ".", replace(choices, target="label"))
    unlabelled = choices.target == "" or (choices.target is None and pd.isna(label.values).all())
    if not unlabelled:
        _check_usable(labels, label, is_target=True)

    columns = [_summary(label, "a label, and no target is chosen" if unlabelled else TARGET)]
    means = (rows.values / len(rows)).sum(axis=0).tolist()
    for name, mean, constant in zip(rows.names, means, _constant_columns(rows), strict=True):
        reason = CONSTANT if constant and name not in choices.use else ""
        if name in choices.drop or choices.types.get(name) == "other":
            reason = BY_CHOICE
        columns.append(Column(name, "numeric", not reason, 0, mean, reason))
    remarks = (*reading_remarks(labels.notes, labels.warnings), *_cell_remarks([label]))
    table, target = pd.DataFrame({"label": label.values}), None if unlabelled else "label"
    return _with_remarks(Dataset(labels.name, table, tuple(columns), target, rows, remarks, reading))


def _constant_columns(rows: SparseRows) -> list[bool]:
    values = rows.values
    filled = np.bincount(values.indices, minlength=values.shape[1])
    constant = filled == 0
    if (full := np.flatnonzero(filled == len(rows))).size:
        constant[full] = np.ptp(values[:, full].toarray(), axis=0) == 0
    return list((constant & (len(rows) > 1)).tolist())


def _check_usable(raw: RawTable, column: TypedColumn, is_target: bool) -> None:
    if column.type == "numeric" and (infinite := np.isinf(column.values)).any():
        remedy = "choose another target" if is_target else "leave the column out"
        raise InputError(
            f"{raw.name}, {raw.place(int(infinite.argmax()))}, column '{column.name}': the number is "
            f"infinite, or too large to hold. Replace it with a finite one, empty the cell, or {remedy}."
        )


def _summary(column: TypedColumn, reason: str) -> Column:
    missing, mean = column_statistics(column.values, column.type)
    are_level = not reason and column.gaps_are_level
    return Column(
        column.name,
        column.type,
        not reason,
        missing,
        mean,
        reason,
        are_level,
        column.gap_codes,
        column.separator,
    )


def _with_remarks(data: Dataset) -> Dataset:
    """Add what follows from the roles: columns left out, rows without a target, give-aways."""
    left_out = [column for column in data.columns if column.reason not in ("", TARGET)]
    phrases = ((f"Left out ({column.reason.partition(' (')[0]})", column.name) for column in left_out)
    remarks = _grouped(Kind.LEFT_OUT, phrases)
    if levelled := tuple(column.name for column in data.columns if column.gaps_are_level):
        sentence = f"Gaps are a tenth or more of {listed(levelled)}, and count as the level {GAP_LEVEL}."
        remarks.append(Remark(Kind.GAP_LEVEL, Level.NOTE, sentence, levelled))
    if sentence := encoding_note(data) or "":
        remarks.append(Remark(Kind.ENCODING, Level.NOTE, sentence))
    if sentence := sideways_warning(data) or "":
        transpose = Remedy("Transpose", {"transpose": True})
        remarks.append(Remark(Kind.SIDEWAYS, Level.WARNING, sentence, (), (transpose,)))
    for code in gap_codes(data)[:_MAX_REMARKS]:
        missing = {first_name(data.steps, name): [code.value] for name in code.columns}
        remedy = Remedy("Treat as missing", {"missing": missing})
        remarks.append(Remark(Kind.GAP_CODE, Level.WARNING, code.warning, code.columns, (remedy,)))
    for column in data.columns:
        if column.name == data.target and column.missing == len(data):
            sentence = f"The target '{column.name}' is {EMPTY}. Choose another, or none."
            remarks.append(Remark(Kind.NO_TARGET, Level.WARNING, sentence, (column.name,)))
        elif column.name == data.target and column.missing:
            sentence = f"Training leaves out {counted(column.missing, 'row')} with no '{column.name}'."
            remarks.append(Remark(Kind.NO_TARGET, Level.NOTE, sentence, (column.name,)))
    if not data.features:
        sentence = "No column is usable as a feature. Check the separator and the columns' types."
        remarks.append(Remark(Kind.NO_FEATURES, Level.WARNING, sentence))
    if found := giveaways(data):
        sentence = (
            f"The target '{data.target}' follows from a single column: {listed(found)}. "
            "Leave out a column that gives the target away, unless it is truly known beforehand."
        )
        remarks.append(Remark(Kind.GIVEAWAY, Level.WARNING, sentence, tuple(found)))
    return data.with_remarks(*remarks)


def _grouped(kind: Kind, phrases: Iterable[tuple[str, str]]) -> list[Remark]:
    """One note for each phrase, however many columns it concerns."""
    names = defaultdict(list)
    for phrase, name in phrases:
        names[phrase].append(name)
    return _capped(
        [Remark(kind, Level.NOTE, f"{phrase}: {listed(own)}.", tuple(own)) for phrase, own in names.items()]
    )


def _capped(remarks: Sequence[Remark]) -> list[Remark]:
    """The first few remarks of one kind, and one that counts the rest."""
    if not (rest := remarks[_MAX_REMARKS:]):
        return list(remarks)
    columns = tuple(dict.fromkeys(name for remark in rest for name in remark.columns))
    more = replace(rest[0], sentence=f"And {len(rest):,} more of this kind.", columns=columns)
    return [*remarks[:_MAX_REMARKS], more]
