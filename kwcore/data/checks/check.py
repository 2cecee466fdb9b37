"""What every check of a table is made of: its evidence, what it does about it, and the way back."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np
import pandas as pd

from kwcore.data.cells.raw_table import RawTable
from kwcore.data.choices import Choices
from kwcore.data.dataset import Column, ColumnType, Dataset
from kwcore.data.remarks import Kind, Level, Remark, Remedy
from kwcore.data.shaping.steps import Step, first_name, is_made
from kwcore.space.arrays import Floats, Ints, seeded_subset

Mend = Callable[[Dataset], Dataset]

_MAX_COLUMNS = 2000


@dataclass(frozen=True, eq=False)
class Origin:
    """The file behind a data set, and what the user chose for it."""

    raw: RawTable
    choices: Choices
    steps: Sequence[Step]
    units: Mapping[str, tuple[str, ...]]
    """The units or currencies that stood beside each column's numbers."""
    reread: Callable[[Ints], Dataset]
    """The data set of a file that held only these rows."""
    arrays: dict[str, tuple[pd.DataFrame, Floats]] = field(default_factory=dict)
    """Columns already fetched, with their table: in a wide one, fetching takes longer than checking."""


class Outcome(NamedTuple):
    remark: Remark
    mend: Mend | None = None


class Check(ABC):
    """Looks at one data set. It acts where the evidence is clear, and asks where it is not."""

    kind: ClassVar[Kind]
    sample_size: ClassVar[int] = 5000
    reads_libsvm: ClassVar[bool] = False

    def __init__(self, data: Dataset, origin: Origin) -> None:
        self.data, self.origin, self.choices = data, origin, origin.choices

    @abstractmethod
    def outcomes(self) -> Iterator[Outcome]:
        """What was found. `self.data` stays as it is meanwhile."""

    def acted(self, sentence: str, columns: Sequence[str], mend: Mend) -> Outcome:
        return Outcome(self.remark(Level.DONE, sentence, columns, self.undoing("Undo", columns)), mend)

    def asked(self, sentence: str, columns: Sequence[str], yes: Remedy, no: str) -> Outcome:
        return Outcome(self.remark(Level.QUESTION, sentence, columns, yes, self.undoing(no, columns)))

    def remark(self, level: Level, sentence: str, columns: Sequence[str], *remedies: Remedy) -> Remark:
        return Remark(self.kind, level, sentence, tuple(columns), remedies)

    def undoing(self, label: str, columns: Sequence[str]) -> Remedy:
        """The remedy that keeps this check away from these columns, or from the table if there are none."""
        entries = [f"{self.kind.option}:{name}" for name in self.in_file(columns)]
        return Remedy(label, {"undo": entries or [self.kind.option]})

    def is_undone(self, name: str) -> bool:
        return bool(self.choices.undo) and self.choices.undoes(self.kind, first_name(self.data.steps, name))

    def is_forced_in(self, name: str) -> bool:
        return name in self.choices.use or first_name(self.data.steps, name) in self.choices.use

    def is_typed_by_user(self, name: str) -> bool:
        """Whether the user set its type, or made a step that counts on it."""
        return first_name(self.data.steps, name) in self.choices.types or self.is_read_by_step(name)

    def is_read_by_step(self, name: str) -> bool:
        return any(name in step.of and step.kind != "rename" for step in self.origin.steps)

    def in_file(self, names: Iterable[str]) -> list[str]:
        return [first_name(self.data.steps, name) for name in names]

    def features(self, *types: ColumnType) -> list[Column]:
        """The features, of these types or of any, for which this check is not undone."""
        chosen = [
            column for column in self.data.columns if column.used and (column.type in types or not types)
        ]
        return [column for column in chosen[:_MAX_COLUMNS] if not self.is_undone(column.name)]

    def own_columns(self, kind: ColumnType) -> list[str]:
        """The file's columns of one type that reach the model: as features, as the target, or by a step."""
        return [
            name
            for column in self.data.columns[:_MAX_COLUMNS]
            if column.type == kind
            if (name := column.name) == self.data.target or column.used or self.is_read_by_step(name)
            if not self.is_undone(name) and not is_made(self.data.steps, name)
        ]

    def numbers(self, name: str) -> Floats:
        table, arrays = self.data.table, self.origin.arrays
        if name not in arrays or arrays[name][0] is not table:
            arrays[name] = table, table[name].to_numpy()
        return arrays[name][1]

    def place(self, row: int) -> str:
        """Where a row stands in the file, such as "line 12"."""
        return self.origin.raw.place(int(self.data.in_file(np.array([row]))[0]))

    @cached_property
    def sample(self) -> Ints:
        """Enough rows to judge by, so that a long table is read no slower."""
        return seeded_subset(len(self.data), self.sample_size)

    @cached_property
    def answered(self) -> Ints:
        """A sample of the rows that have a target."""
        if self.data.target is None:
            return self.sample[:0]
        known = np.flatnonzero(self.data.table[self.data.target].notna())
        return known[seeded_subset(len(known), self.sample_size)]
