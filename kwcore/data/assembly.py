"""From a reader's raw table to a Dataset: types, roles, the target, and what to tell the user."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any, cast

import numpy as np
import pandas as pd
import pyarrow as pa

from kwcore.data.cells.column_types import DATES, FREE_TEXT, TypedColumn, type_column
from kwcore.data.cells.labels import GAP_LEVEL, label_codes
from kwcore.data.cells.raw_table import RawColumn, RawTable, counted
from kwcore.data.checks.check import Origin
from kwcore.data.checks.edits import with_orders
from kwcore.data.checks.listing import AFTER_STEPS, BEFORE_STEPS, checked, require_known_checks
from kwcore.data.choices import Choices, with_split
from kwcore.data.dataset import Column, Dataset, Reading, SparseRows, column_statistics
from kwcore.data.remarks import Kind, Level, Remark, Remedy, capped, reading_remarks
from kwcore.data.roles import (
    BY_CHOICE,
    CONSTANT,
    EMPTY,
    GIVES_TARGET_AWAY,
    IDENTIFIER,
    MANY_LEVELS,
    MAX_LEVELS,
    ROW_NUMBERS,
    SAMPLE_WEIGHTS,
    TARGET,
    reason_to_leave_out,
)
from kwcore.data.shaping.reshape import before_shaping, shaped
from kwcore.data.shaping.steps import Step, first_name, last_name, with_implied_steps
from kwcore.data.target_guess import Guess, guess_target
from kwcore.errors import InputError, listed
from kwcore.space.arrays import Ints

# A smaller table is seen whole at a glance, with its target.
_ROWS_TO_ASK = 50


def assemble(raw: RawTable, choices: Choices, reading: Reading, steps: Sequence[Step] = ()) -> Dataset:
    """Type the columns, check the file's own table, shape it, and check what is then to be learned from."""
    in_file = [column.name for column in raw.columns]
    steps = with_implied_steps(steps, in_file, choices.named_columns)
    choices = choices.among([*in_file, *(step.name for step in steps if step.name)], raw.name)
    require_known_checks(choices.undo)
    of_file = before_shaping(choices, steps)

    def reread(rows: Ints) -> Dataset:
        return replace(_as_in_file(raw.only(rows), of_file, reading)[0], file_rows=rows)

    data, units = _as_in_file(raw, of_file, reading)
    origin = Origin(raw, choices, steps, units, reread)
    data = shaped(checked(data, BEFORE_STEPS, replace(origin, choices=of_file)), steps, choices)
    return _with_remarks(checked(_in_chosen_order(data, choices), AFTER_STEPS, origin))


def _as_in_file(
    raw: RawTable, choices: Choices, reading: Reading
) -> tuple[Dataset, dict[str, tuple[str, ...]]]:
    """The file's own table, and the units that stood in each column."""
    remarks = list(reading_remarks(raw.notes, raw.warnings))
    if choices.target is None and raw.target and raw.target not in choices.drop:
        choices = replace(choices, target=raw.target)
        remarks.append(_target_remark(Guess(raw.target, "as the file says")))
    needed = {*choices.use, choices.target}
    typed, usual = _typed_columns(raw, choices, reading.decimal or ".")
    reasons = [
        BY_CHOICE if column.name in choices.drop else "" if column.name in choices.use else reason
        for column, reason in zip(typed, usual, strict=True)
    ]
    target = choices.target or None
    if choices.target is None:
        # Guessed as if nothing were dropped or forced in, so that those choices do not move it.
        usual = [FREE_TEXT if own.is_split else why for own, why in zip(typed, usual, strict=True)]
        guess = guess_target(typed, usual)
        if guess and guess.name in choices.drop:
            kept = [place for place, reason in enumerate(reasons) if reason != BY_CHOICE]
            guess = guess_target([typed[place] for place in kept], [usual[place] for place in kept])
        target = guess.name if guess else None
        if guess:
            rivals = guess.rivals if len(raw.lines) >= _ROWS_TO_ASK else ()
            guess = guess._replace(rivals=tuple(name for name in rivals if name not in choices.drop))
        remarks.append(
            _target_remark(guess) if guess else Remark(Kind.TARGET, Level.NOTE, "Found no target column.")
        )

    reasons = [TARGET if own.name == target else why for own, why in zip(typed, reasons, strict=True)]
    columns, has_features = [], "" in reasons
    for place, (column, reason) in enumerate(zip(typed, reasons, strict=True)):
        if reason == FREE_TEXT and not has_features and column.name not in choices.types:
            as_text = replace(choices, types=with_split({}, [column.name]))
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
    levels = {column.name: len(column.values.categories) for column in typed if column.type == "categorical"}
    if many := [name for name in levels if name in needed and levels[name] > MAX_LEVELS]:
        sentence = f"More than {MAX_LEVELS} categories make training slow and unsure: {listed(many)}."
        remarks.append(Remark(Kind.MANY_LEVELS, Level.WARNING, sentence, tuple(many)))
    table = pd.DataFrame({column.name: column.values for column in typed}, copy=False)
    data = Dataset(raw.name, table, tuple(columns), target, None, tuple(remarks), reading)
    declared = {column.name: column.order for column in raw.columns if column.order and column.name in levels}
    return with_orders(data, declared), {column.name: column.units for column in typed}


def _in_chosen_order(data: Dataset, choices: Choices) -> Dataset:
    """A level that the table lacks is passed over: a step may have left out its rows."""
    orders = {}
    for given, wanted in choices.order.items():
        values = data.table.get(name := last_name(data.steps, given))
        if values is None or values.dtype != "category":
            raise InputError(f"'{name}' is no category, so its levels have no order. Make it categorical.")
        levels = list(values.cat.categories)
        orders[name] = [
            levels[at] for at in label_codes(levels, pd.Series(list(wanted), dtype=object)) if at >= 0
        ]
        if not orders[name]:
            raise InputError(f"'{name}' has no level {listed(list(wanted))}. Choose from {listed(levels)}.")
    return with_orders(data, orders)


def _target_remark(guess: Guess) -> Remark:
    sentence, names = f"Took '{guess.name}' as the target, {guess.why}.", (guess.name, *guess.rivals)
    if not guess.rivals:
        return Remark(Kind.TARGET, Level.NOTE, sentence, names)
    question = f"Which column do you want to predict? {sentence} It may be {listed(guess.rivals)} instead."
    return Remark(
        Kind.TARGET, Level.QUESTION, question, names, tuple(Remedy(name, {"target": name}) for name in names)
    )


def _cell_remarks(typed: Sequence[TypedColumn]) -> list[Remark]:
    changes = ((change, column.name) for column in typed for change in column.changes)
    unclear = [
        Remark(Kind.UNCLEAR_CELLS, Level.WARNING, warning, (column.name,))
        for column in typed
        for warning in column.warnings
    ]
    return [*_grouped(Kind.SPELLING, changes), *capped(unclear)]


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
    require_known_checks(choices.undo)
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
    data = Dataset(labels.name, table, tuple(columns), target, rows, remarks, reading)
    return _with_remarks(
        checked(_in_chosen_order(data, choices), AFTER_STEPS, Origin(labels, choices, (), {}, data.only))
    )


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
        column.units[0] if len(column.units) == 1 else "",
    )


def _with_remarks(data: Dataset) -> Dataset:
    """Add what follows from the roles: columns left out, and rows without a target."""
    by_checks = ("", TARGET, GIVES_TARGET_AWAY, SAMPLE_WEIGHTS)
    left_out = [column for column in data.columns if column.reason not in by_checks]
    phrases = ((f"Left out ({column.reason.partition(' (')[0]})", column.name) for column in left_out)
    # The others hold nothing to learn from, were left out by the user, or are offered as text.
    guessed = {
        each.name
        for each in left_out
        if each.reason.startswith((IDENTIFIER, ROW_NUMBERS, DATES, MANY_LEVELS))
    }
    remarks = [
        replace(
            each, remedies=(Remedy("Undo", {"use": [first_name(data.steps, own) for own in each.columns]}),)
        )
        if guessed.issuperset(each.columns) and data.sparse is None
        else each
        for each in _grouped(Kind.LEFT_OUT, phrases)
    ]
    told = {name for remark in data.remarks_of(Kind.TELLING_GAPS) for name in remark.columns}
    if levelled := tuple(each.name for each in data.columns if each.gaps_are_level and each.name not in told):
        sentence = f"Gaps are a tenth or more of {listed(levelled)}, and count as the level {GAP_LEVEL}."
        remarks.append(Remark(Kind.GAP_LEVEL, Level.NOTE, sentence, levelled))
    if not (data.reading.encoding or "utf").lower().startswith("utf"):
        remarks.append(_encoding_remark(data))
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
    return data.with_remarks(*remarks)


def _encoding_remark(data: Dataset) -> Remark:
    """A code page cannot be told for certain, so show what it made of the letters."""
    words = data.table.select_dtypes(exclude="number").head(200).to_numpy().ravel()
    texts = dict.fromkeys(text[:30] for text in map(str, (*data.table, *words)) if not text.isascii())
    example = f", which gives {listed(list(texts)[:3])}" if texts else ""
    sentence = (
        f"Read in the encoding {data.reading.encoding}{example}. If letters look wrong, choose another."
    )
    return Remark(Kind.ENCODING, Level.NOTE, sentence)


def _grouped(kind: Kind, phrases: Iterable[tuple[str, str]]) -> list[Remark]:
    """One note for each phrase, however many columns it concerns."""
    names = defaultdict(list)
    for phrase, name in phrases:
        names[phrase].append(name)
    return capped(
        [Remark(kind, Level.NOTE, f"{phrase}: {listed(own)}.", tuple(own)) for phrase, own in names.items()]
    )
