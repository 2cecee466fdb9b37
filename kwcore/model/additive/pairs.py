"""Which pairs earn a surface. One product scores them all roughly, and the best are then judged exactly."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kwcore.model.additive.evidence import Candidate, Evidence
from kwcore.model.additive.gains import gains_at
from kwcore.space.additive.bases import Bases
from kwcore.space.additive.blocks import SurfaceBlock
from kwcore.space.additive.tables import Pair, summed_by_slot
from kwcore.space.arrays import Floats, Ints

# Strengths, as shares of what a column is expected to explain.
_PRIOR, _PRIOR_FREEDOM = 0.002, 1.0
_TRIED = np.array([0.001, 0.004, 0.016, 0.06, 0.25, 1.0, 4.0])
# In log evidence: what the first pair needs beyond log(number of pairs), and what any block needs.
_MARGIN, _LEAST_GAIN, _FINE_GAIN = 0.5, 0.5, 1.0
_EASING = 2.5
# Uneven noise can pass for a pair; but true pairs make the noise look this uneven, too.
_SCATTER_BESIDE_PAIRS = 1.5
_MAX_PAIRED_FUNCTIONS = 1500
_LEAST_JUDGED, _MOST_JUDGED = 250, 700  # functions
_NEAR = 2.0
_FINE_CELLS = 90
# How many standard errors two columns must lie from independence for their dependence to count as real.
_CLEAR_DEPENDENCE = 4.0


@dataclass(frozen=True, eq=False)
class _Offer:
    """A block that a pair could get: the products of its columns' functions at `cells`."""

    pair: Pair
    cells: tuple[Ints, ...]
    rough_gain: float
    log_prior: float = 0.0


class PairSelection:
    """The surfaces that have not joined `evidence` yet. A pair gets a coarse block first, and then a fine."""

    def __init__(self, evidence: Evidence, bases: Sequence[Bases], most_pairs: int) -> None:
        self._evidence, self._bases, self._most_pairs = evidence, bases, most_pairs
        self._expected = evidence.outputs[0].likelihood.signal / len(bases)
        self._refined: set[Pair] = set()
        self._pair_count = 1
        self.gains: dict[Pair, float] = {}
        """The log evidence for each surface when it was chosen."""

    def choose(self, budget: int) -> list[Candidate]:
        """The blocks that earn their place, the best first, with up to `budget` functions in all."""
        offers = self._shortlist()
        if not offers:
            return []
        blocks, features = zip(*map(self._purified, offers), strict=True)
        edges = np.cumsum([0, *(block.width for block in blocks)])
        places, tried = list(map(slice, edges[:-1], edges[1:])), self._expected * _TRIED
        outputs = self._evidence.unexplained(features)

        def judged(at: int) -> tuple[float, float]:
            scatter = (_SCATTER_BESIDE_PAIRS if self.gains else 1) if self._evidence.has_noise else np.inf
            gains = np.sum([output.gains(places[at], tried, scatter) for output in outputs], axis=0)
            return float(gains.max()), float(tried[gains.argmax()])

        chosen, waiting = [], {at: judged(at)[0] for at in range(len(offers))}
        while waiting:
            # A gain seldom grows when another block joins, so only the leader's is brought up to date.
            at = max(waiting, key=lambda each: waiting[each] - self._needed(offers[each]))
            before, (gain, strength) = waiting.pop(at), judged(at)
            if before <= self._needed(offers[at]):
                break
            if gain < before - 0.1:
                waiting[at] = gain
            elif blocks[at].width <= budget:
                budget -= blocks[at].width
                for output in outputs:
                    output.take(places[at], strength)
                self._note(offers[at].pair, gain)
                chosen.append(Candidate(blocks[at], strength, _PRIOR * self._expected, _PRIOR_FREEDOM, gain))
        return chosen

    def _note(self, pair: Pair, gain: float) -> None:
        if pair in self.gains:
            self._refined.add(pair)
        self.gains.setdefault(pair, gain)

    def _needed(self, offer: _Offer) -> float:
        """The gain that it takes. The more pairs a table has shown, the likelier is one more."""
        if offer.pair in self.gains:
            return _FINE_GAIN
        if len(self.gains) >= self._most_pairs:
            return np.inf
        against = np.log(self._pair_count) - _EASING * np.log(max(len(self.gains), 1)) - offer.log_prior
        return max(_MARGIN + float(against), _LEAST_GAIN)

    def _shortlist(self) -> list[_Offer]:
        """The offers that come near enough; and a few more, since dependent columns are underrated."""
        offers = [*self._coarse_offers(), *self._fine_offers()]
        shortfalls = np.array([self._needed(offer) - offer.rough_gain for offer in offers])
        order = np.argsort(shortfalls, kind="stable")
        widths = np.cumsum([len(offers[at].cells[0]) for at in order])
        limits = np.where(shortfalls[order] < _NEAR, _MOST_JUDGED, _LEAST_JUDGED)
        return [offers[at] for at in order[widths <= limits]]

    def _coarse_offers(self) -> list[_Offer]:
        importance = self._evidence.column_shares()
        widths = np.array([own.coarse.shape[1] for own in self._bases])
        order = np.argsort(-importance, kind="stable")
        columns = np.sort(order[(np.cumsum(widths[order]) <= _MAX_PAIRED_FUNCTIONS) & (widths[order] > 0)])
        if len(columns) < 2:
            return []
        self._pair_count = len(columns) * (len(columns) - 1) // 2
        features = np.hstack([self._coarse_values[column] for column in columns], dtype=np.float32)
        squares, starts = features**2, np.cumsum([0, *widths[columns][:-1]])
        tried = self._expected * _TRIED[::2]
        gains = np.zeros((len(tried), len(columns), len(columns)))
        for slopes, curvatures in self._evidence.scores():
            weighted = squares * np.sqrt(curvatures[:, None], dtype=np.float32)
            scores = features.T @ (features * slopes[:, None].astype(np.float32))
            each = gains_at(tried, scores, weighted.T @ weighted)
            gains += np.add.reduceat(np.add.reduceat(each, starts, axis=1), starts, axis=2)
        # A pair of columns that matter is likelier than a pair of idle ones.
        relative = len(importance) * importance[columns]
        gains, priors = gains.max(axis=0), np.log(np.outer(relative, relative) + 0.001) / 2
        firsts, seconds = np.triu_indices(len(columns), 1)
        offers = []
        for at in np.argsort(-(gains + priors)[firsts, seconds])[: _MOST_JUDGED + len(self.gains)]:
            a, b = firsts[at], seconds[at]
            if (pair := (int(columns[a]), int(columns[b]))) not in self.gains:
                cells = np.divmod(np.arange(widths[pair[0]] * widths[pair[1]]), widths[pair[1]])
                offers.append(_Offer(pair, cells, gains[a, b], priors[a, b]))
        return offers

    def _fine_offers(self) -> list[_Offer]:
        offers, scores = [], self._evidence.scores()
        for pair in sorted(self.gains.keys() - self._refined):
            cells = self._fine_cells(pair)
            left, right = (self._evidence.shares[column] @ self._bases[column].paired for column in pair)
            gains = np.zeros(len(_TRIED))
            for slopes, curvatures in scores:
                own = (left.T * slopes @ right)[cells], (left.T**2 * curvatures @ right**2)[cells]
                gains += gains_at(self._expected * _TRIED, *own).sum(axis=1)
            if gains.max() > 0:
                offers.append(_Offer(pair, cells, gains.max()))
        return offers

    def _fine_cells(self, pair: Pair) -> tuple[Ints, ...]:
        """The largest products of the columns' functions that a coarse block lacks."""
        first, second = (self._variances[at] for at in pair)
        variances = np.outer(first, second)
        variances[: self._bases[pair[0]].coarse.shape[1], : self._bases[pair[1]].coarse.shape[1]] = 0
        largest = np.argsort(-variances, axis=None)[: min(np.count_nonzero(variances), _FINE_CELLS)]
        return np.unravel_index(largest, variances.shape)

    @cached_property
    def _variances(self) -> list[Floats]:
        return [
            summed_by_slot(np.ones(shares.shape[0]), shares) @ own.paired**2
            for shares, own in zip(self._evidence.shares, self._bases, strict=True)
        ]

    @cached_property
    def _coarse_values(self) -> list[Floats]:
        return [shares @ own.coarse for shares, own in zip(self._evidence.shares, self._bases, strict=True)]

    def _purified(self, offer: _Offer) -> tuple[SurfaceBlock, Floats]:
        """The products less their least-squares fit by a curve of each column; and those at the rows.

        Between independent columns that fit is only noise, so then the products are just centred.
        """
        pair, shares = offer.pair, self._evidence.shares
        left, right = (
            np.ascontiguousarray(self._bases[column].paired[:, own])
            for column, own in zip(pair, offer.cells, strict=True)
        )
        products = shares[pair[0]] @ left
        products *= shares[pair[1]] @ right
        means = np.ones(len(products)) @ products / len(products)
        products -= means
        if not _are_dependent(*(self._coarse_values[column] for column in pair)):
            return SurfaceBlock(
                pair, left, right, np.zeros_like(left) + means, np.zeros_like(right)
            ), products
        bases = [self._bases[column].averages for column in pair]
        design = np.hstack([shares[column] @ basis for column, basis in zip(pair, bases, strict=True)])
        gram = design.T @ design
        ridge = 1e-3 * gram.diagonal() + 1
        fitted = np.linalg.solve(gram + np.diag(ridge), design.T @ products)
        products -= design @ fitted
        of_left, of_right = np.split(fitted, [bases[0].shape[1]])
        return SurfaceBlock(pair, left, right, bases[0] @ of_left + means, bases[1] @ of_right), products


def _are_dependent(first: Floats, second: Floats) -> bool:
    """A chi-squared test of the correlations between two columns' centred functions."""
    sizes = np.outer(*(np.einsum("ij,ij->j", own, own) for own in (first, second)))
    statistic = len(first) * np.sum((first.T @ second) ** 2 / (sizes + 1e-300))
    return bool(statistic > sizes.size + _CLEAR_DEPENDENCE * np.sqrt(2 * sizes.size))
