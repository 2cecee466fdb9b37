"""Fitting a second file, a test set or rows to score, to the columns that a model takes."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from kwcore.data.cells.labels import GAP, UNKNOWN, label_codes
from kwcore.data.cells.raw_table import counted
from kwcore.data.cells.text import as_numbers
from kwcore.data.checks.edits import in_units
from kwcore.data.columns.schema import INDEX_NAME
from kwcore.data.dataset import Column, Dataset, SparseRows
from kwcore.data.remarks import Kind, Level, Remark
from kwcore.errors import InputError, listed
from kwcore.model.matching.positions import columns_by_position, indices_by_position
from kwcore.model.matching.shaped import after_steps, before_steps
from kwcore.model.matching.signature import Signature
from kwcore.model.matching.targets import guess_target_column, targets_of
from kwcore.space.arrays import Floats, Mask


@dataclass(frozen=True, eq=False)
class Matched:
    data: Dataset
    """The rows under the model's own names. Its target is the column of actual values, if there is one."""
    targets: pd.Series | None
    """The true class or number of each row, or a gap. A known class is spelled as the model spells it."""
    remarks: tuple[Remark, ...]
    """What was matched by position, ignored, filled or not known."""
    doubtful: Mapping[str, Mask] | None = None
    """By column, the rows with an unknown level or another currency. None for the model's own rows."""
    unknown: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The unknown levels, which are gaps in `data`, as they were given. Its index is the rows' positions."""

    @property
    def notices(self) -> tuple[str, ...]:
        return tuple(remark.sentence for remark in self.remarks)


def match_rows(model: Signature, data: Dataset) -> Matched:
    """Match columns by name, forgiving case and spaces, or else by position with a notice."""
    if not isinstance(data, Dataset):
        raise InputError(f"The data is a {type(data).__name__}; pass it through read_data first.")
    unused: list[str] = []
    if data.sparse is None:
        units = model.schema.units
        data = in_units(
            data, {own: units[name] for name, own in columns_by_name(units, list(data.table)).items()}
        )
        matched, notices, unused = (_through_steps if model.schema.steps else _from_table)(model, data)
    elif model.schema.split_columns:
        raise InputError(
            f"{data.name} is LIBSVM data, and this model reads text. Give a table with the text."
        )
    elif model.schema.indexed:
        matched, notices = _by_index(model, data, data.sparse)
    elif not all(map(INDEX_NAME.fullmatch, data.sparse.names)):
        matched, notices = data, []  # matched once already
    else:
        matched, notices = indices_by_position(model, data, data.sparse)
    unknown = _unknown_levels(model, matched)
    doubtful, of_reading = {}, _reading_remarks(data, unused)
    if matched.sparse is None:
        doubtful = _doubtful_rows(model, matched, of_reading)
        matched, cell_notices = _with_checked_cells(model, matched)
        notices += cell_notices
    targets, target_notices = targets_of(model, matched)
    matched = replace(matched, target=None) if targets is None else matched
    remarks = [Remark(Kind.MATCHING, Level.WARNING, notice) for notice in (*notices, *target_notices)]
    remarks[:0] = of_reading
    if unused:
        sentence = f"Ignored {listed(unused)}, which the model does not use."
        remarks.append(Remark(Kind.UNUSED, Level.NOTE, sentence, tuple(unused)))
    return Matched(matched, targets, tuple(remarks), doubtful, unknown)


def _reading_remarks(data: Dataset, unused: Sequence[str]) -> list[Remark]:
    """What reading did to the cells that are scored. Nobody has seen this file on the Data page."""
    return [
        replace(remark, level=Level.NOTE if remark.level is Level.NOTE else Level.WARNING, remedies=())
        for remark in data.remarks
        if remark.kind in (Kind.TOTALS, Kind.MIXED_UNITS, Kind.UNCLEAR_CELLS)
        if set(unused).isdisjoint(remark.columns)
    ]


def _unknown_levels(model: Signature, data: Dataset) -> pd.DataFrame:
    table, levels = data.table.reset_index(drop=True), model.schema.levels if data.sparse is None else {}
    cells = {name: table[name][label_codes(own, table[name]) == UNKNOWN] for name, own in levels.items()}
    return pd.DataFrame({name: own.astype(object) for name, own in cells.items() if len(own)})


def _doubtful_rows(model: Signature, data: Dataset, of_reading: Sequence[Remark]) -> dict[str, Mask]:
    levels = model.schema.levels
    found = {name: label_codes(levels[name], data.table[name]) == UNKNOWN for name in levels}
    mixed = [name for remark in of_reading if remark.kind is Kind.MIXED_UNITS for name in remark.columns]
    found |= {name: data.table[name].isna().to_numpy() for name in columns_by_name(data.features, mixed)}
    return {name: rows for name, rows in found.items() if rows.any()}


def _by_index(model: Signature, data: Dataset, rows: SparseRows) -> tuple[Dataset, list[str]]:
    known, present, notices = set(model.schema.index_names), set(rows.names), []
    if others := [name for name in rows.names if name not in known]:
        fate = "They still count in the RBF distance" if model.sees_any_index else "They are ignored"
        notices.append(f"The model has no weights for {listed(others)}. {fate}.")
    absent = [name for name in model.schema.index_names if name not in present]
    if absent and not model.schema.sparse:
        notices.append(f"No row has {listed(absent)}; an absent value is 0.")
    return replace(data, target=str(data.table.columns[0])), notices


def _through_steps(model: Signature, data: Dataset) -> tuple[Dataset, list[str], list[str]]:
    named = [name for step in model.schema.steps for name in (*step.of, step.name) if name]
    before = before_steps(
        model, columns_by_name([*named, *model.schema.file_order], list(data.table.columns))
    )
    in_file_terms, notices, unused = _from_table(before, data)
    matched, step_notices = after_steps(model, before, in_file_terms)
    return matched, [*notices, *step_notices], unused


def _from_table(model: Signature, data: Dataset) -> tuple[Dataset, list[str], list[str]]:
    """The rows under the model's names, notices, and the columns that it does not use."""
    schema, columns = model.schema, list(data.table.columns)
    known = [*schema.inputs, *schema.file_order, *([model.target] if model.target else [])]
    found = columns_by_name(known, columns)
    numbered = data.reading.header_rows == 0 and all(name.startswith("column ") for name in columns)
    if numbered and len(columns) != len(set(known)):
        found = {}  # "column 3" only tells a position, and that shifts when a column is left out
    if schema.indices and not found.keys() & set(schema.inputs):
        by_index = columns_by_name(schema.index_names, columns)
        pairs = zip(schema.inputs, schema.index_names, strict=True)
        found |= {name: by_index[index] for name, index in pairs if index in by_index}
    targets = found.get(model.target or "")
    notices: list[str] = []

    if found.keys() >= set(schema.inputs):
        sources = {name: found[name] for name in schema.inputs}
        if model.sees_any_index:
            sources |= _other_indices(model, columns, {*sources.values(), targets})
        taken: set[str | None] = {*found.values(), *sources.values()}
        targets = targets or guess_target_column(model, data, [name for name in columns if name not in taken])
    else:
        sources, targets, notices = columns_by_position(model, data, found, targets)
    if targets is not None and targets != found.get(model.target or ""):
        notices.append(f"Took '{targets}' as the actual values.")
    taken = {*sources.values(), targets}
    return _renamed(data, sources, targets), notices, [name for name in columns if name not in taken]


def _other_indices(model: Signature, columns: Sequence[str], taken: set[str | None]) -> dict[str, str]:
    known = {*model.schema.inputs, *model.schema.index_names}
    names = {_folded(column): column for column in columns if column not in taken}
    return {
        name: column for name, column in names.items() if INDEX_NAME.fullmatch(name) and name not in known
    }


def _folded(name: str) -> str:
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


def columns_by_name(wanted: Iterable[str], columns: Sequence[str]) -> dict[str, str]:
    """The column for each wanted name: its own, or the only one left that differs in case and spaces."""
    wanted, present = list(dict.fromkeys(wanted)), set(columns)
    found = {name: name for name in wanted if name in present}
    alike: dict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for side, names in enumerate((wanted, columns)):
        for name in names:
            if name not in found:
                alike[_folded(name)][side].append(name)
    return found | {names[0]: own[0] for names, own in alike.values() if len(names) == len(own) == 1}


def _renamed(data: Dataset, sources: Mapping[str, str], targets: str | None) -> Dataset:
    target = targets
    while target is not None and target in sources:
        target += " (answer)"
    kept = {**sources, target: targets} if target and targets else sources
    described = {column.name: column for column in data.columns}
    columns = [_described(described[own], name, name != target) for name, own in kept.items()]
    table = data.table[list(kept.values())].set_axis(list(kept), axis=1)
    return replace(data, table=table, columns=tuple(columns), target=target)


def _described(column: Column, name: str, used: bool) -> Column:
    return replace(column, name=name, used=used, reason="" if used else "the target")


def _with_checked_cells(model: Signature, data: Dataset) -> tuple[Dataset, list[str]]:
    """Refuse cells that cannot be scored, naming their place. A level that is not known becomes a gap."""
    schema, table, notices, gaps = model.schema, data.table.copy(deep=False), [], {}
    for name in data.features:
        values = table[name]
        if schema.kind(name).is_split:
            continue
        if name in schema.levels:
            codes = label_codes(schema.levels[name], values)
            if (unknown := codes == UNKNOWN).any():
                notices.append(
                    f"The model does not know {listed(list(values[unknown].unique()))} in '{name}', "
                    f"and takes it as a gap ({counted(int(unknown.sum()), 'row')})."
                )
                table[name] = values.mask(unknown)
            empty = codes == GAP
        else:
            table[name] = _numbers(data, name)
            empty = np.isnan(table[name].to_numpy())
        if empty.any() and name not in model.fillable:
            raise InputError(
                f"{_place(data, empty)}: '{name}' is empty, and this model has no value "
                "to fill a gap with. Fill it in, or remove the row."
            )
        if empty.any():
            gaps[name] = int(empty.sum())
    if gaps:
        notices.append(
            f"{counted(sum(gaps.values()), 'gap')} in {listed(list(gaps))}: the model treats a gap as it did "
            "in training."
        )
    return replace(data, table=table), notices


def _place(data: Dataset, rows: Mask) -> str:
    return f"{data.name}, row {data.in_file(np.flatnonzero(rows))[0] + 1}"


def _numbers(data: Dataset, name: str) -> Floats:
    values = data.table[name]
    array = np.asarray(as_numbers(values), dtype=np.float64)
    if (bad := ~np.isfinite(array) & values.notna().to_numpy()).any():
        row = int(bad.argmax())
        raise InputError(
            f"{_place(data, bad)}: '{name}' holds '{str(values.iloc[row])[:40]}' where the model "
            "needs a finite number. Correct it, or check that the columns are the model's."
        )
    return array
