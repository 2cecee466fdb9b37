"""The best rows within limits, and the smallest change that reaches a goal: one search with two merits."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from kwcore.analysis.validation.predictions import free_names
from kwcore.analysis.whatif.aim import CHANCE, Aim
from kwcore.analysis.whatif.climbing import Climbing
from kwcore.analysis.whatif.space import RowSpace, differs
from kwcore.data.columns.schema import Rows
from kwcore.data.dataset import Dataset
from kwcore.errors import InputError, listed
from kwcore.model.familiarity import KEPT_ROWS, MIN_ROWS, Familiarity
from kwcore.model.matching.targets import targets_of
from kwcore.model.model import Model
from kwcore.space.arrays import Floats, Mask, seeded_subset

SHOWN = 5
_CLIMBERS, _TRIED_ROWS, _SCANNED = 10, 2000, 30
# In spreads: what it costs to touch one more column, and how far apart two of the best rows must be.
_COLUMN_COST, _APART = 0.1, 0.5
# In standard deviations of the real rows' values, for each unit of `Familiarity.remoteness` above 1.
_DOUBT = 2.0
# A model that leaves less of the variance unexplained is doubted less, in proportion.
_FULL_DOUBT_FROM = 0.05


class NoSuchRow(InputError):
    """The request is sound, but no familiar row meets it."""


def unexplained_share(model: Model, data: Rows) -> float:
    """The share of the target's variance in `data` that a regression misses; 1 where that is not known."""
    if model.task != "regression" or not isinstance(data, Dataset):
        return 1.0
    data = data.take(seeded_subset(len(data), _TRIED_ROWS))
    if (targets := targets_of(model.signature, data)[0]) is None or not targets.var() > 0:
        return 1.0
    return float(((targets - model.predict(data)) ** 2).mean() / targets.var())


@dataclass(frozen=True, eq=False)
class RowSearch:
    """It accepts only rows that meet the limits of `space`, and that are like the model's training rows."""

    aim: Aim
    space: RowSpace
    unexplained: float = 1.0
    """See `unexplained_share`."""

    def best(self, movable: Mask, start: Floats | None = None, count: int = SHOWN) -> Floats:
        """A few rows that differ clearly, the best first. Of a `start`, only the `movable` columns change."""
        rows = np.vstack([self._real_rows(movable, start), *([] if start is None else [start])])
        if not len(rows := rows[self.allows(rows)]):
            raise NoSuchRow(self._no_familiar_row())
        # Some climbers begin far from the leaders, in case those all stand on one lesser hill.
        starts = np.vstack([self._leaders(rows, _CLIMBERS - 3), rows[seeded_subset(len(rows), 3)]])
        rows = Climbing(self.space, self.merit, self._doubt).visited(starts, self._free(movable, len(starts)))
        rows = self._leaders(rows, count)
        return rows[np.argsort(-self.merit(rows), kind="stable")]

    def smallest_changes(self, movable: Mask, start: Floats, reach: float, count: int = SHOWN) -> Floats:
        """Changes of `start` that reach the value, the smallest first. None holds all of an earlier one."""
        begin = self.moved_into_limits(movable, start)
        if self._reaches(self.values(begin[None]), reach)[0] and not differs(begin, start).any():
            return start[None]
        merit = partial(self._merit_of_change, start, reach)
        alone = self._promising_columns(begin, self._free(movable, 1)[0], merit)
        real = self._real_rows(movable, begin)
        real = real[self.allows(real)]
        starts = np.vstack([*[begin] * (len(alone) + 2), real[np.argsort(-merit(real), kind="stable")[:3]]])
        free = np.vstack([alone, self._free(movable, len(starts) - len(alone))])
        rows = Climbing(self.space, merit, self._refusal, start).visited(starts, free)
        if not len(rows):
            raise NoSuchRow("This row is unlike the data, and no change of these columns makes it like them.")
        values = self.values(rows)
        if not (reached := self._reaches(values, reach)).any():
            nearest, names = (
                values[(self.aim.sign * values).argmax()],
                np.array(list(self.space.domains))[movable],
            )
            raise NoSuchRow(
                f"No change of {listed(names.tolist())} reaches a {self.aim.name} of {self.text(reach)} "
                f"among rows like the data; the nearest is {self.text(nearest)}. "
                "Let more columns change, or ask for less."
            )
        kept: list[Floats] = []
        for row in rows[reached][np.argsort(-merit(rows[reached]), kind="stable")]:
            if not any(differs(row, start)[differs(other, start) & movable].all() for other in kept):
                kept.append(row)
        return np.array(kept[:count])

    def moved_into_limits(self, movable: Mask, start: Floats) -> Floats:
        """`start`, changed no more than the limits demand."""
        outside = np.zeros(len(start), dtype=bool)
        for place, (name, domain) in enumerate(self.space.domains.items()):
            outside[place] = name in self.space.limited and not domain.holds(start[place, None])[0]
            if outside[place] and not movable[place] and name not in self.space.made:
                raise InputError(
                    f"The row is outside the limit on '{name}', which may not change. Let it change."
                )
        return np.asarray(self.space.nearest(start[None], outside & movable)[0])

    def values(self, rows: Floats) -> Floats:
        return self.aim.values(self.aim.model.all_decisions(self._scaled(rows))) if len(rows) else np.zeros(0)

    def merit(self, rows: Floats) -> Floats:
        return self.aim.sign * self.values(rows)

    def allows(self, rows: Floats) -> Mask:
        return self.space.meets_limits(rows) & ~self._familiarity.unfamiliar(self._scaled(rows))

    def table(self, rows: Floats) -> pd.DataFrame:
        """The columns in the user's units, and last the value of each row."""
        table = self.space.table(rows)
        return table.assign(**{free_names([self.aim.name], table.columns)[0]: self.values(rows)})

    def text(self, value: float) -> str:
        return f"{100 * value:.3g}%" if self.aim.name == CHANCE else f"{float(f'{value:.5g}'):,.12g}"

    def _scaled(self, rows: Floats) -> Floats:
        model = self.aim.model
        if self.space.schema is model.schema:
            return np.asarray(model.scaler.apply(self.space.raw(rows)))
        return np.asarray(model.prepare(self.space.table(rows))[1])

    @cached_property
    def _familiarity(self) -> Familiarity:
        real = self.space.real
        if (known := self.aim.model.familiarity) is None and len(real) < MIN_ROWS:
            raise NoSuchRow(f"It takes {MIN_ROWS} rows to tell which settings are like the data; add rows.")
        indicators = self.aim.model.schema.indicators
        return known or Familiarity.of(self._scaled(real[seeded_subset(len(real), KEPT_ROWS)]), indicators)

    def _real_rows(self, movable: Mask, start: Floats | None) -> Floats:
        """Rows of the data, brought within the limits; first those that were within them already."""
        real = self.space.real
        inside = real[self.space.meets_limits(real)]
        rows = np.vstack([own[seeded_subset(len(own), _TRIED_ROWS // 2)] for own in (inside, real)])
        return self.space.nearest(rows if start is None else np.where(movable, rows, start), movable)

    def _free(self, movable: Mask, climbers: int) -> Mask:
        return np.tile(
            movable & [not domain.is_fixed for domain in self.space.domains.values()], (climbers, 1)
        )

    def _refusal(self, rows: Floats) -> Floats:
        return np.where(self.allows(rows), 0, np.inf)

    def _doubt(self, rows: Floats) -> Floats:
        """What is taken off a row's merit for lying far from every real one.

        Without it the search would end wherever the model errs most, at the very edge of what is familiar.
        """
        beyond = np.maximum(self._familiarity.remoteness(self._scaled(rows)) - 1, 0)
        return (
            self._refusal(rows) + _DOUBT * min(self.unexplained / _FULL_DOUBT_FROM, 1) * self._spread * beyond
        )

    @cached_property
    def _spread(self) -> float:
        return float(
            self.values(self.space.real[seeded_subset(len(self.space.real), _TRIED_ROWS // 4)]).std()
        )

    def _leaders(self, rows: Floats, count: int) -> Floats:
        """The best rows that differ clearly from all better ones."""
        rows = rows[np.argsort(self._doubt(rows) - self.merit(rows), kind="stable")]
        kept = rows[:0]
        while len(rows) and len(kept) < count:
            kept = np.vstack([kept, rows[0]])
            rows = rows[self.space.distances(rows, rows[0]).max(axis=1) >= _APART]
        return kept

    def _reaches(self, values: Floats, reach: float) -> Mask:
        return np.asarray(self.aim.sign * (values - reach) >= 0)

    def _merit_of_change(self, start: Floats, reach: float, rows: Floats) -> Floats:
        """Above 0 and growing as the change shrinks for a row that reaches; else minus what it lacks."""
        steps = self.space.distances(rows, start)[:, self.space.movable(None)]
        values, costs = self.values(rows), steps.sum(axis=1) + _COLUMN_COST * np.count_nonzero(steps, axis=1)
        return np.where(self._reaches(values, reach), 1 / (1 + costs), -np.abs(values - reach))

    def _promising_columns(self, begin: Floats, free: Mask, merit: partial[Floats]) -> Mask:
        """A line for each of the columns that do best when they alone change."""
        columns, random = np.flatnonzero(free), np.random.default_rng(0)
        if not len(columns):
            return np.zeros((0, len(free)), dtype=bool)
        rows, domains = np.tile(begin, (len(columns), _SCANNED, 1)), list(self.space.domains.values())
        for own, column in zip(rows, columns, strict=True):
            own[:, column] = domains[column].drawn(_SCANNED, random)
        flat = self.space.nearest(np.vstack(list(rows)), np.zeros_like(free))
        merits = np.where(self.allows(flat), merit(flat), -np.inf).reshape(len(columns), -1).max(axis=1)
        return np.eye(len(free), dtype=bool)[columns[np.argsort(-merits, kind="stable")[:SHOWN]]]

    def _no_familiar_row(self) -> str:
        if not self.space.limited:
            return "No row that may be tried is like the data. Let more columns change."
        return f"No row within the limits on {listed(self.space.limited)} is like the data. Widen one."
