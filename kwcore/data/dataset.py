"""A data set as it was read: typed columns, their roles, and what was guessed on the way."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from kwcore.data.cells.units import FRACTION
from kwcore.data.remarks import Kind, Remark
from kwcore.data.shaping.steps import Step
from kwcore.display import card
from kwcore.space.arrays import Ints, Sparse

ColumnType: TypeAlias = Literal["numeric", "categorical", "text", "other"]
Label: TypeAlias = bool | int | float | str

MAX_INTEGER_CLASSES = 10


@dataclass(frozen=True)
class Column:
    """One column of the file. `used` marks a feature, so it is false for the target."""

    name: str
    type: ColumnType
    used: bool
    missing: int = 0
    mean: float | None = None
    reason: str = ""
    """Why it is not a feature, as a short phrase such as "the same in every row"."""
    gaps_are_level: bool = False
    """Whether a model takes this category's gaps as a level of their own, rather than filling them."""
    gap_codes: tuple[float, ...] = ()
    """Numbers such as -999 that were chosen to count as gaps."""
    separator: str = ""
    """What stands between the answers in a text column of lists. Without one, it holds words."""
    unit: str = ""
    """The unit or currency that stood beside its numbers."""
    set_aside: tuple[str, ...] = ()
    """Stray labels of the target, which count as gaps."""

    @property
    def is_split(self) -> bool:
        """Whether it gives a model many inputs, its parts."""
        return self.type == "text"


@dataclass(frozen=True)
class Reading:
    """How the file was read, whether guessed or chosen. None means that it does not apply."""

    format: str = "table"
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    skip_rows: int | None = None
    header_rows: int | None = None
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    transpose: bool = False
    rename: Mapping[str, str] | None = field(default=None, hash=False)


@dataclass(frozen=True, eq=False)
class SparseRows:
    """A CSR array with a name for each column. A column that it lacks is zero, not a gap."""

    values: Sparse
    names: tuple[str, ...]

    def __len__(self) -> int:
        return int(self.values.shape[0])


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Every row and column of a file, before any is dropped, filled or scaled.

    In `table`, numeric columns are float64 with NaN for a gap, categorical ones are pandas
    categoricals with text levels in their own order, and the others are text. LIBSVM data keeps its features
    in `sparse`, and only its labels in `table`.
    """

    name: str
    table: pd.DataFrame
    columns: tuple[Column, ...]
    target: str | None
    sparse: SparseRows | None = None
    remarks: tuple[Remark, ...] = ()
    """What was guessed, changed or found in reading."""
    reading: Reading = field(default_factory=Reading)
    own_labels: Mapping[Label, Label] = field(default_factory=dict)
    """For a DataFrame, its own value for each class as read, so that predictions compare equal to it."""
    steps: tuple[Step, ...] = ()
    """How the file's table was shaped into this one."""
    file_rows: Ints | None = None
    """Where each row stands in the file, if a step or a check left some out."""
    target_is_count: bool = False
    """Whether the target's few whole numbers are a quantity, and not classes."""

    def __len__(self) -> int:
        return len(self.table)

    def __repr__(self) -> str:
        sizes = f"{len(self)} rows, {len(self.features)} features"
        return f"<Dataset {self.name!r}: {sizes}, target {self.target!r}>"

    def _repr_html_(self) -> str:
        def role(column: Column) -> str:
            return "target" if column.name == self.target else "feature" if column.used else column.reason

        lines = {each.name: (each.type, role(each), each.missing) for each in self.columns}
        return card(self, pd.DataFrame(lines.values(), list(lines), ["type", "use", "gaps"]), self.warnings)

    @property
    def notes(self) -> tuple[str, ...]:
        """What was changed or left out in reading."""
        return tuple(remark.sentence for remark in self.remarks if not remark.level.may_mislead)

    @property
    def warnings(self) -> tuple[str, ...]:
        """What is likely to make a result misleading, such as a column that may give the target away."""
        return tuple(remark.sentence for remark in self.remarks if remark.level.may_mislead)

    def remarks_of(self, kind: Kind) -> list[Remark]:
        return [remark for remark in self.remarks if remark.kind is kind]

    def with_remarks(self, *remarks: Remark) -> "Dataset":
        return replace(self, remarks=(*self.remarks, *remarks))

    @property
    def features(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns if column.used)

    @property
    def target_unit(self) -> str:
        return next(
            (
                column.unit
                for column in self.columns
                if column.name == self.target and column.unit != FRACTION
            ),
            "",
        )

    @property
    def has_classes(self) -> bool:
        """Whether the target looks like classes: text, two values, or a few whole numbers."""
        if self.target is None or self.target_is_count:
            return False
        values = self.table[self.target]
        if not pd.api.types.is_float_dtype(values):
            return True
        if values.iloc[:1000].nunique() > MAX_INTEGER_CLASSES:
            return False
        distinct = values.dropna().unique()
        return len(distinct) <= 2 or (len(distinct) <= MAX_INTEGER_CLASSES and not np.any(distinct % 1))

    def take(self, rows: Ints) -> "Dataset":
        """The rows at these positions. `columns` still describes the whole file."""
        sparse = None if self.sparse is None else replace(self.sparse, values=self.sparse.values[rows])
        file_rows = None if self.file_rows is None else self.file_rows[rows]
        return replace(self, table=self.table.iloc[rows], sparse=sparse, file_rows=file_rows)

    def only(self, rows: Ints) -> "Dataset":
        """As if the file held no other rows than these, which are in order."""
        if len(rows) == len(self):
            return self
        kept = self.take(rows)
        return replace(kept, table=kept.table.reset_index(drop=True), file_rows=self.in_file(rows))

    def in_file(self, rows: Ints) -> Ints:
        return rows if self.file_rows is None else self.file_rows[rows]


def column_statistics(values: Any, kind: ColumnType) -> tuple[int, float | None]:
    """The number of gaps, and the mean if there is one."""
    with np.errstate(over="ignore", invalid="ignore"):
        if kind == "numeric" and len(values) and np.isfinite(mean := np.asarray(values).mean()):
            return 0, float(mean)
        gaps = pd.isna(values)
        if kind != "numeric" or gaps.all() or not np.isfinite(known := np.asarray(values)[~gaps]).all():
            return int(np.count_nonzero(gaps)), None
        mean = plain if np.isfinite(plain := known.mean()) else np.sum(known / len(known))
    return len(values) - len(known), float(mean)


def as_label(value: object) -> Label:
    """A plain Python value for a class or level; a whole float becomes an int."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float):
        return int(value) if value.is_integer() and abs(value) < 2**63 else value
    return value if isinstance(value, int) else str(value)


def sorted_labels(values: Iterable[object]) -> list[Label]:
    """Distinct labels, in numerical order if all are numbers, else as text."""
    labels = {as_label(value) for value in values}
    try:
        return sorted(labels, key=lambda label: (float(label), str(label)))
    except ValueError:
        return sorted(labels, key=str)


def labels_in_order(values: pd.Series) -> list[Label]:
    """The distinct values of a column: in the order of its levels, or sorted if it has none."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        return list(map(as_label, values.cat.remove_unused_categories().cat.categories))
    return sorted_labels(values.dropna().unique())
