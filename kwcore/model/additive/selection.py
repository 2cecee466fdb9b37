"""Which blocks join the fit: those that would raise its evidence, judged from its residuals alone.

A function with the score U and the information V gains ½ [U² s / (1 + sV) − log(1 + sV)] at the strength s.
A block gains the sum over its functions, which are nearly uncorrelated, at the best of a few strengths.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from kwcore.model.additive.evidence import Candidate, Evidence
from kwcore.space.additive.bases import Bases
from kwcore.space.additive.blocks import CurveBlock, SurfaceBlock
from kwcore.space.additive.tables import Pair
from kwcore.space.arrays import Floats, Ints, Sparse

# Where the strength of each kind starts, as a share of what a column is expected to explain.
_STARTS = {"line": 0.3, "levels": 0.3, "smooth": 0.15, "gap": 0.1, "rough": 0.01, "tails": 0.1}
_CURVE_PRIOR, _CURVE_FREEDOM = 0.3, 0.2
_PAIR_PRIOR, _PAIR_FREEDOM = 0.002, 1.0
_TRIED = np.array([0.003, 0.03, 0.3, 3.0])
_PAIR_MARGIN = 1.5
_FINE_MARGIN = 3.0
_MAX_PAIRED_FUNCTIONS = 1500
_MAX_FINE_CELLS = 60
# How many standard errors a product's average along one column must lie from zero to count as real.
_CLEAR_DEPENDENCE = 4.0
_PRIORW = 0.5
_PAIRW = 1.0
_MAXPER = 1000


class Selection:
    """The blocks that have not joined `evidence` yet."""

    def __init__(self, evidence: Evidence, bases: Sequence[Bases]) -> None:
        self._evidence, self._bases = evidence, bases
        self._expected = evidence.outputs[0].likelihood.signal / len(bases)
        self._taken: set[tuple[int, str]] = set()
        self._refined: set[Pair] = set()
        self.pair_gains: dict[Pair, float] = {}

    def curves(self, kinds: Iterable[str], budget: int, least_gain: float = -np.inf) -> list[Candidate]:
        """Blocks of these kinds that gain enough, the best first, with up to `budget` functions in all."""
        offered = [
            (column, kind)
            for kind in kinds
            for column, own in enumerate(self._bases)
            if kind in own.curves and (column, kind) not in self._taken
        ]
        widths = [self._bases[column].curves[kind].shape[1] for column, kind in offered]
        gains = np.zeros(len(offered))
        if sum(widths) > budget or np.isfinite(least_gain):
            gains = self._curve_gains(offered)
        chosen = []
        for place in np.argsort(-gains, kind="stable"):
            if gains[place] > least_gain and widths[place] <= budget:
                budget -= widths[place]
                self._taken.add(offered[place])
                column, kind = offered[place]
                start, block = (
                    self._expected * _STARTS[kind],
                    CurveBlock((column,), self._bases[column].curves[kind]),
                )
                chosen.append(Candidate(block, start, _CURVE_PRIOR * start, _CURVE_FREEDOM))
        return chosen

    def surfaces(self, budget: int, most_pairs: int) -> list[Candidate]:
        """Finer blocks for the pairs that have a surface, and new pairs, with up to `budget` functions."""
        offers = sorted([*self._new_pairs(), *self._finer_pairs()], key=lambda offer: -offer[0])
        chosen = []
        for gain, pair, strength in offers:
            is_new = pair not in self.pair_gains
            left, right = self._factors(pair, fine=not is_new)
            if left.shape[1] > budget or (is_new and len(self.pair_gains) >= most_pairs):
                continue
            budget -= left.shape[1]
            if is_new:
                self.pair_gains[pair] = gain
            else:
                self._refined.add(pair)
            block = self._purified(pair, left, right)
            chosen.append(Candidate(block, strength, _PAIR_PRIOR * self._expected, _PAIR_FREEDOM))
        return chosen

    def _gains(self, scores: Floats, information: Floats) -> Floats:
        """What each function gains, with a first axis for the strengths that are tried."""
        tried = (self._expected * _TRIED).astype(scores.dtype).reshape(-1, *[1] * scores.ndim)
        known = tried * information
        return np.asarray((scores**2 * tried / (1 + known) - np.log1p(known)) / 2)

    def _curve_gains(self, offered: list[tuple[int, str]]) -> Floats:
        gains = np.zeros((len(offered), len(_TRIED)))
        for slopes, curvatures in self._evidence.scores():
            for place, (column, kind) in enumerate(offered):
                shares, basis = self._evidence.shares[column].T, self._bases[column].curves[kind]
                gains[place] += self._gains(shares @ slopes @ basis, shares @ curvatures @ basis**2).sum(
                    axis=1
                )
        return np.asarray(gains.max(axis=1))

    def _new_pairs(self) -> list[tuple[float, Pair, float]]:
        """Each pair that earns a surface, between its gain and its best strength. One product scores all."""
        importance = self._importance()
        widths = np.array([own.coarse.shape[1] for own in self._bases])
        order = np.argsort(-importance, kind="stable")
        columns: Ints = np.sort(
            order[(np.cumsum(widths[order]) <= _MAX_PAIRED_FUNCTIONS) & (widths[order] > 0)]
        )
        if len(columns) < 2:
            return []
        features = np.hstack(
            [self._evidence.shares[column] @ self._bases[column].coarse for column in columns],
            dtype=np.float32,
        )
        squares, starts = features**2, np.cumsum([0, *widths[columns][:-1]])
        gains = np.zeros((len(_TRIED), len(columns), len(columns)))
        for slopes, curvatures in self._evidence.scores():
            weighted = squares * np.sqrt(curvatures[:, None], dtype=np.float32)
            cells = self._gains(
                features.T @ (features * slopes[:, None].astype(np.float32)), weighted.T @ weighted
            )
            gains += np.add.reduceat(np.add.reduceat(cells, starts, axis=1), starts, axis=2)
        # A pair of columns that matter is likelier than a pair of idle ones.
        relative = len(importance) * importance[columns]
        odds = gains.max(axis=0) + _PRIORW * np.log(np.outer(relative, relative) + 0.001)
        needed = _PAIR_MARGIN + _PAIRW * np.log(len(columns) * (len(columns) - 1) / 2)
        offers = [
            (
                float(odds[a, b]),
                (int(columns[a]), int(columns[b])),
                self._expected * _TRIED[gains[:, a, b].argmax()],
            )
            for a, b in np.argwhere(np.triu(odds > needed, 1))
        ]
        return [offer for offer in offers if offer[1] not in self.pair_gains]

    def _finer_pairs(self) -> list[tuple[float, Pair, float]]:
        offers, scores = [], self._evidence.scores()
        for pair in sorted(self.pair_gains.keys() - self._refined):
            cells = self._fine_cells(pair)
            if not len(cells[0]):
                continue
            left, right = (self._evidence.shares[column] @ self._both(column) for column in pair)
            gains = sum(
                self._gains((left.T * slopes @ right)[cells], (left.T**2 * curvatures @ right**2)[cells]).sum(
                    axis=1
                )
                for slopes, curvatures in scores
            )
            if np.max(gains) > _FINE_MARGIN:
                offers.append((float(np.max(gains)), pair, self._expected * _TRIED[np.argmax(gains)]))
        return offers

    def _importance(self) -> Floats:
        """Each column's share of the strengths."""
        sums = np.full(len(self._bases), 1e-300)
        for candidate, strength in zip(self._evidence.candidates, self._evidence.strengths, strict=True):
            sums[list(candidate.block.columns)] += strength
        return np.asarray(sums / sums.sum())

    def _both(self, column: int) -> Floats:
        return np.hstack([self._bases[column].coarse, self._bases[column].fine])

    def _fine_cells(self, pair: Pair) -> tuple[Ints, ...]:
        """The largest products of the columns' functions that a coarse surface lacks."""
        first, second = (self._evidence.shares[at].sum(axis=0) @ self._both(at) ** 2 for at in pair)
        variances = np.outer(first, second)
        variances[: self._bases[pair[0]].coarse.shape[1], : self._bases[pair[1]].coarse.shape[1]] = 0
        largest = np.argsort(-variances, axis=None)[: min(np.count_nonzero(variances), _MAX_FINE_CELLS)]
        return np.unravel_index(largest, variances.shape)

    def _factors(self, pair: Pair, fine: bool) -> tuple[Floats, Floats]:
        """The two factors of each of a block's products."""
        widths = [self._bases[column].coarse.shape[1] for column in pair]
        cells = self._fine_cells(pair) if fine else np.indices(widths).reshape(2, -1)
        left, right = (
            np.ascontiguousarray(self._both(at)[:, own]) for at, own in zip(pair, cells, strict=True)
        )
        return left, right

    def _purified(self, pair: Pair, left: Floats, right: Floats) -> SurfaceBlock:
        """The products, less their least-squares fit by a curve of each column.

        Between independent columns that fit is only noise, so then the products are just centred.
        """
        shares: list[Sparse] = [self._evidence.shares[column] for column in pair]
        products = (shares[0] @ left) * (shares[1] @ right)
        means = products.mean(axis=0)
        products -= means
        bases = [self._bases[column].coarse for column in pair]
        sides = [own @ basis for own, basis in zip(shares, bases, strict=True)]
        averages = [np.zeros_like(left), np.zeros_like(right)]
        correlations = np.corrcoef(*sides, rowvar=False)[: bases[0].shape[1], bases[0].shape[1] :]
        if np.sum(correlations**2) * len(products) > correlations.size + _CLEAR_DEPENDENCE * np.sqrt(
            2 * correlations.size
        ):
            design = np.hstack(sides)
            gram = design.T @ design
            fitted = np.linalg.solve(gram + 1e-3 * np.diag(gram.diagonal()), design.T @ products)
            averages = [
                basis @ own for basis, own in zip(bases, np.split(fitted, [bases[0].shape[1]]), strict=True)
            ]
        return SurfaceBlock(pair, left, right, averages[0] + means, averages[1])
