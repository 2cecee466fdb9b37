"""The threshold that follows from what mistakes cost, or from how many rows can be acted on."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from kwcore.analysis.validation.checked_rows import CheckedRows
from kwcore.errors import InputError
from kwcore.model.model import Model
from kwcore.model.threshold import Threshold
from kwcore.space.arrays import Floats, Ints, Mask

STAKES = "threshold"
"""The name of a run's stored stakes."""
MAX_COST_RATIO = 1e6
_LARGEST_COST = 1e15
_PARTS = 5
# By this many standard errors a threshold that is found in the rows must beat the one from the chances.
_CLEAR_GAIN = 2.0


@dataclass(frozen=True)
class Stakes:
    """What the user says about acting on a class: two costs, a number of rows, both, or a threshold."""

    goal: str
    """The class to act on."""
    miss: float | None = None
    """The cost of not acting on a row of that class."""
    alarm: float | None = None
    """The cost of acting on another row."""
    capacity: int | None = None
    """How many of the table's rows can be acted on."""
    percent: float | None = None
    """A threshold that was set by hand. It overrules the others."""

    def __post_init__(self) -> None:
        for what, cost, never in (("a miss", self.miss, "never"), ("a false alarm", self.alarm, "always")):
            if cost is not None and not 0 < cost <= _LARGEST_COST:
                remedy = (
                    f"with no cost, it would {never} pay to act" if cost == 0 else "enter what is lost by it"
                )
                raise InputError(
                    f"The cost of {what} is {cost:g}. "
                    f"It must be above 0 and at most {_LARGEST_COST:g}: {remedy}."
                )
        if self.costs and max(self.costs) > MAX_COST_RATIO * min(self.costs):
            raise InputError(
                f"A miss costs {self.miss:g} and a false alarm {self.alarm:g}. No chance is exact enough for "
                f"one cost that is over {MAX_COST_RATIO:,.0f} times the other. "
                "Check that they have the same unit."
            )
        if self.capacity is not None and not self.capacity >= 1:
            raise InputError(f"The number of rows to act on is {self.capacity}. It must be 1 or more.")
        if self.percent is not None and not 0 < self.percent < 100:
            raise InputError(f"The threshold is {self.percent:g}%. It must lie between 0 and 100.")

    @property
    def costs(self) -> tuple[float, float] | None:
        """Of a miss and of a false alarm, once both are known."""
        return None if self.miss is None or self.alarm is None else (self.miss, self.alarm)

    @property
    def sets_threshold(self) -> bool:
        return bool(self.costs or self.capacity or self.percent)

    def goal_in(self, model: Model) -> int | None:
        """The class's position; None if the model has no such class."""
        return next((place for place, label in enumerate(model.classes) if str(label) == self.goal), None)

    def require_rows(self, count: int) -> None:
        if self.capacity is not None and self.capacity > count:
            raise InputError(
                f"The number of rows to act on is {self.capacity:,}, and the table has {count:,}. Give fewer."
            )

    def record(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def read(cls, record: Mapping[str, Any]) -> "Stakes":
        return cls(**record)


def threshold_for(stakes: Stakes, goal: int, checked: CheckedRows, row_count: int) -> Threshold | None:
    """None if the stakes set none, or there are no chances. `row_count` is the whole table's."""
    if checked.chances is None or not stakes.sets_threshold:
        return None
    if stakes.percent is not None:
        return Threshold(goal, stakes.percent / 100)
    chances, limits = checked.chances[:, goal], []
    if stakes.costs is not None:
        limits.append(cheapest_threshold(chances, checked.actual == goal, *stakes.costs))
    if stakes.capacity is not None:
        limits.append(_threshold_picking(chances, max(round(stakes.capacity * len(chances) / row_count), 1)))
    return Threshold(goal, float(np.clip(max(limits), 1e-9, 1 - 1e-9)))


def cheapest_threshold(chances: Floats, hits: Mask, miss: float, alarm: float) -> float:
    """Acting pays where chance × miss exceeds (1 − chance) × alarm.

    That holds if the chances come true. So the cheapest threshold in the rows is taken instead, where it
    is clearly cheaper on rows that had no part in finding it.
    """
    by_chance, parts = alarm / (alarm + miss), np.arange(len(hits)) % _PARTS
    if len(hits) < 2 * _PARTS:
        return by_chance
    savings = np.where(hits, miss, -alarm)
    found = np.array([_best_cut(chances[parts != part], savings[parts != part]) for part in range(_PARTS)])
    gains = savings * (1.0 * (chances >= found[parts]) - (chances >= by_chance))
    is_better = gains.sum() > _CLEAR_GAIN * math.sqrt(gains @ gains)
    return _best_cut(chances, savings) if is_better else by_chance


def counts_at(chances: Floats, hits: Mask, thresholds: Floats) -> Ints:
    """2 × thresholds: how many rows outside and inside the class reach each."""
    sides = np.sort(chances[~hits]), np.sort(chances[hits])
    return np.array([len(side) - np.searchsorted(side, thresholds) for side in sides])


def total_costs(chances: Floats, hits: Mask, thresholds: Floats, miss: float, alarm: float) -> Floats:
    """What the mistakes on these rows cost at each threshold."""
    false_alarms, found = counts_at(chances, hits, thresholds)
    return np.asarray(alarm * false_alarms + miss * (np.count_nonzero(hits) - found), dtype=np.float64)


def _best_cut(chances: Floats, savings: Floats) -> float:
    """Midway between two chances, such that the rows above save most."""
    distinct, places = np.unique(chances, return_inverse=True)
    saved = np.append(np.bincount(places, savings)[::-1].cumsum()[::-1], 0)
    return float(np.r_[0, (distinct[1:] + distinct[:-1]) / 2, 1][saved.argmax()])


def _threshold_picking(chances: Floats, count: int) -> float:
    """One that at most `count` rows reach; fewer, if the last of them ties with the next."""
    if count >= len(chances):
        return 0.0
    below, above = np.sort(chances)[-count - 1 :][:2]
    return float(max((below + above) / 2, np.nextafter(below, 1)))
