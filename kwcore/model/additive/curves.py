"""Which blocks of single columns join the fit. Where there is no room for all, those that gain most."""

from collections.abc import Iterable, Sequence

import numpy as np

from kwcore.model.additive.evidence import Candidate, Evidence
from kwcore.model.additive.gains import gains_at
from kwcore.space.additive.bases import Bases
from kwcore.space.additive.blocks import CurveBlock
from kwcore.space.additive.tables import summed_by_slot
from kwcore.space.arrays import Floats

# Strengths, as shares of what a column is expected to explain.
_STARTS = {"line": 0.3, "levels": 0.3, "smooth": 0.15, "gap": 0.1, "rough": 0.01, "tails": 0.1}
_TRIED = np.array([0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0])
_PRIOR, _PRIOR_FREEDOM = 0.3, 0.2


class CurveSelection:
    """The blocks that have not joined `evidence` yet."""

    def __init__(self, evidence: Evidence, bases: Sequence[Bases]) -> None:
        self._evidence, self._bases = evidence, bases
        self._expected = evidence.outputs[0].likelihood.signal / len(bases)
        self._waiting = {
            (column, kind): basis for column, own in enumerate(bases) for kind, basis in own.curves.items()
        }

    def choose(self, kinds: Iterable[str], budget: int, least_gain: float = -np.inf) -> list[Candidate]:
        """Blocks of these kinds that gain enough, the best first, with up to `budget` functions in all."""
        offered = [key for key in self._waiting if key[1] in kinds]
        widths = [self._waiting[key].shape[1] for key in offered]
        tried = np.zeros((len(offered), len(_TRIED)))
        if sum(widths) > budget or np.isfinite(least_gain):
            tried = self._gains(offered)
        gains, bent, chosen = tried.max(axis=1), self._bent_columns(), []
        for place in np.argsort(-gains, kind="stable"):
            column, kind = offered[place]
            # Without a rough block, the band of a bent curve would claim that it has no finer detail.
            is_wanted = gains[place] > least_gain or (kind == "rough" and column in bent)
            if is_wanted and widths[place] <= budget:
                budget -= widths[place]
                usual, best = self._expected * _STARTS[kind], self._expected * _TRIED[tried[place].argmax()]
                block = CurveBlock((column,), self._waiting.pop((column, kind)))
                chosen.append(
                    Candidate(block, max(usual, best), _PRIOR * usual, _PRIOR_FREEDOM, gains[place])
                )
        return chosen

    def _bent_columns(self) -> set[int]:
        """Those whose smooth block is stronger than it was expected to be."""
        return {
            block.columns[0]
            for candidate, strength in zip(self._evidence.candidates, self._evidence.strengths, strict=True)
            if isinstance(block := candidate.block, CurveBlock)
            and block.basis is self._bases[block.columns[0]].curves.get("smooth")
            and strength > self._expected * _STARTS["smooth"]
        }

    def _gains(self, offered: list[tuple[int, str]]) -> Floats:
        gains = np.zeros((len(offered), len(_TRIED)))
        for slopes, curvatures in self._evidence.scores():
            for place, (column, kind) in enumerate(offered):
                shares, basis = self._evidence.shares[column], self._waiting[column, kind]
                information = summed_by_slot(curvatures, shares) @ basis**2
                scores = summed_by_slot(slopes, shares) @ basis
                if self._evidence.has_noise:
                    # Where the noise is larger than elsewhere, a score says less.
                    scatter = summed_by_slot(slopes**2, shares) @ basis**2 / (information + 1e-12)
                    scores /= np.sqrt(np.maximum(scatter, 1))
                gains[place] += gains_at(self._expected * _TRIED, scores, information).sum(axis=1)
        return gains
