"""Input columns as the units of an explanation: the indicators of a categorical column count as one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kwcore.data.columns.schema import Schema
from kwcore.errors import InputError, listed
from kwcore.space.arrays import Ints


@dataclass(frozen=True, eq=False)
class Columns:
    """Some of a schema's inputs, by their positions in it."""

    schema: Schema
    positions: Ints

    def __len__(self) -> int:
        return len(self.positions)

    @property
    def names(self) -> list[str]:
        return [self.schema.inputs[position] for position in self.positions]

    @cached_property
    def edges(self) -> Ints:
        """Column k owns `features[edges[k] : edges[k + 1]]`."""
        widths = np.bincount(self.schema.owners)[self.positions]
        return np.concatenate([[0], np.cumsum(widths)])

    @cached_property
    def features(self) -> Ints:
        firsts = np.searchsorted(self.schema.owners, self.positions)
        return np.arange(self.edges[-1]) + np.repeat(firsts - self.edges[:-1], np.diff(self.edges))

    def own(self, place: int) -> slice:
        return slice(self.edges[place], self.edges[place + 1])


def choose_columns(schema: Schema, names: Sequence[str] | None) -> Columns:
    """The named columns, or all. The name of an indicator stands for its column."""
    if names is None:
        return Columns(schema, np.arange(len(schema.inputs)))
    names = [names] if isinstance(names, str) else list(names)
    known = dict(zip(schema.names, schema.owners.tolist(), strict=True))
    known |= {name: position for position, name in enumerate(schema.inputs)}
    if unknown := [name for name in names if name not in known]:
        raise InputError(f"The model has no column {listed(unknown)}; choose from {listed(schema.inputs)}.")
    if not names:
        raise InputError(f"No column is named; choose from {listed(schema.inputs)}.")
    return Columns(schema, np.array(list(dict.fromkeys(known[name] for name in names))))


def choose_pair(schema: Schema, first: str, second: str) -> Columns:
    pair = choose_columns(schema, [first, second])
    if len(pair) < 2:
        raise InputError(f"Both halves of the pair are '{pair.names[0]}'; choose two different columns.")
    return pair
