"""What a run's rows allow to be named: its levels, its words, its terms, and the ends of its columns."""

import re
from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pandas as pd

from kwcore.analysis.effects.rows import column_values
from kwcore.data.dataset import Dataset, as_label
from kwcore.export.publication.term_rule import POWERS, TermRule
from kwcore.export.publication.thin_cells import MIN_ROWS, hidden_parts
from kwcore.model.model import ClassPair, Model

_QUOTES = re.compile("^“|”$")


class Census:
    """Counts in `data`, which `model` was trained on or is shown with."""

    def __init__(self, data: Dataset, model: Model, classes: ClassPair) -> None:
        self.row_count = len(data)
        self._terms = TermRule(model, classes)
        self._data, self._table, self._model, self._classes = data, data.table, model, classes
        self.columns = {*map(str, data.table.columns), model.target or ""} | set(
            model.schema.by_column.inputs
        )

    @cached_property
    def has_enough_rows(self) -> bool:
        """Whether anything may be shown. Every weight speaks of both classes, so neither may be rare."""
        rare = self.hidden_levels(self._model.target)
        return self.row_count >= MIN_ROWS and rare.isdisjoint(map(str, self._classes or ()))

    def ends(self, column: str | None) -> tuple[float, float] | None:
        """The widest range with five rows at or beyond each end; None unless the column holds numbers."""
        if column is None or column in self._levels:
            return None
        if column in self._model.schema.inputs:
            own = column_values(self._model, self._data, column)
        else:
            own = self._table.get(column)
        if own is None or not pd.api.types.is_numeric_dtype(own):
            return None
        values = np.sort(own.dropna().to_numpy())
        return (values[MIN_ROWS - 1], values[-MIN_ROWS]) if len(values) >= MIN_ROWS else (np.inf, -np.inf)

    def hidden_levels(self, column: str | None) -> set[str]:
        """The rare levels, and those that would give them away by subtraction."""
        if (counts := self._levels.get(column or "")) is None:
            return set()
        # A class is named all over a model's results, so it cannot be held back to cover for another.
        hidden = counts < MIN_ROWS if column == self._model.target else hidden_parts(counts.to_numpy())
        return set(counts.index[hidden])

    def shows_term(self, *names: str) -> bool:
        """Whether the product of these terms may be published, judged by the model and by the table."""
        factors = (factor.rstrip(POWERS) for name in names for factor in name.split(" × "))
        return self._terms.shows(*names) and self._rare_levels.isdisjoint(factors)

    def allows(self, names: Iterable[str]) -> bool:
        """Whether these names may stand together in a sentence or a chart."""
        names = {_QUOTES.sub("", name) for name in names}
        levels = names - self.columns
        if any(self.hidden_levels(column) & levels for column in names & self.columns):
            return False
        terms = levels - self._common_levels  # the class "positive" may also be a rare word
        return levels.isdisjoint(self._rare_levels) and not any(map(self._terms.forbids, terms))

    def is_rare(self, name: str) -> bool:
        """Whether this is a hidden level, or the full name of a rare word."""
        return name in self._rare_levels or (name in self._parts and self._terms.forbids(name))

    @cached_property
    def _parts(self) -> set[str]:
        return set(self._model.schema.inputs) - self.columns

    @cached_property
    def _rare_levels(self) -> set[str]:
        """Every way to write a hidden level, but for a bare name that may mean another."""
        bare, qualified = set(), set()
        for column in self._levels:
            hidden = self.hidden_levels(column)
            bare |= hidden
            qualified |= {f"{column}{equals}{level}" for level in hidden for equals in ("=", " = ")}
        return (bare - self._common_levels - self.columns) | qualified

    @cached_property
    def _common_levels(self) -> set[str]:
        return set().union(*(set(own.index) - self.hidden_levels(name) for name, own in self._levels.items()))

    @cached_property
    def _levels(self) -> dict[str, pd.Series]:
        counted = {}
        for name, values in self._table.items():
            is_classes = name == self._model.target and bool(self._model.classes)
            if is_classes or isinstance(values.dtype, pd.CategoricalDtype):
                counts = values.value_counts()
                counted[str(name)] = counts.set_axis([str(as_label(level)) for level in counts.index])
        return counted
