"""A beam search for the rule whose rows stand out most."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from kwcore.analysis.groups.conditions import Conditions
from kwcore.space.arrays import Floats, Mask

MAX_CONDITIONS = 3
_WIDTH = 10
# In standard errors: what a further condition must gain.
_CONDITION_COST = 0.75

# A merit, and the places of a rule's conditions.
Offer = tuple[float, tuple[int, ...]]


def merit(totals: Any, rows: Any, conditions: int) -> Any:
    """√rows × the mean of the standardised scores that add up to `totals`, less the conditions' cost."""
    return totals / np.sqrt(np.maximum(rows, 1)) - _CONDITION_COST * (conditions - 1)


@dataclass(frozen=True, eq=False)
class Beam:
    """It sees only the `choosing` rows, and counts those of them that are still `free` of a group."""

    conditions: Conditions
    scores: Floats
    """Standardised, and higher nearer the goal."""
    choosing: Mask
    free: Mask
    least_rows: int

    def best(self) -> tuple[int, ...]:
        """The places of the best rule's conditions; none if there is no rule."""
        offers: list[Offer] = []
        parents: list[tuple[int, ...]] = [()]
        for _ in range(MAX_CONDITIONS):
            found = sorted(set(self._extended(parents)), reverse=True)[:_WIDTH]
            offers += found
            if not (parents := [rule for _, rule in found]):
                break
        # An early cut was placed without the later conditions, so each is chosen once more given the others.
        for _ in range(MAX_CONDITIONS - 1):
            rules = [rule for _, rule in sorted(set(offers), reverse=True)[:3] if len(rule) > 1]
            offers += self._extended(
                [(*rule[:at], *rule[at + 1 :]) for rule in rules for at in range(len(rule))]
            )
        return next((rule for _, rule in sorted(set(offers), reverse=True) if self._is_new(rule)), ())

    def _is_new(self, rule: Sequence[int]) -> bool:
        """Whether most of its rows are in no earlier group."""
        return bool(self.free[self.conditions.rows(rule)].mean() >= 0.5)

    def _extended(self, parents: Sequence[tuple[int, ...]]) -> Iterator[Offer]:
        """Each rule with its best further condition on each of its most promising columns."""
        if not parents:
            return
        masks = np.column_stack([self.conditions.rows(rule) for rule in parents])
        masks &= (self.choosing & self.free)[:, None]
        centred = self.scores - self.scores[self.choosing].mean()
        sums = self.conditions.sums(np.hstack([masks, masks * centred[:, None]]))
        for rule, mask, sizes, totals in zip(parents, masks.T, *np.split(sums.T, 2), strict=True):
            merits = merit(totals, sizes, len(rule) + 1)
            allowed = np.flatnonzero((sizes >= self.least_rows) & (sizes < mask.sum()))
            order = allowed[np.argsort(-merits[allowed], kind="stable")]
            for place in order[np.sort(np.unique(self.conditions.columns[order], return_index=True)[1])][
                :_WIDTH
            ]:
                yield round(float(merits[place]), 9), tuple(sorted((*rule, int(place))))
