"""What a block would add to the log evidence of a fit, judged without fitting it.

A function with the score U and the information V gains ½ [U² s / (1 + sV) − log(1 + sV)] at the strength s.
Uncorrelated functions gain the sum.
"""

import numpy as np
from numpy.typing import NDArray

from kwcore.space.arrays import Floats


def gains_at(strengths: Floats, scores: NDArray[np.floating], information: NDArray[np.floating]) -> Floats:
    """What each function gains, with a first axis for the strengths."""
    tried = strengths.astype(scores.dtype).reshape(-1, *[1] * scores.ndim)
    known = tried * information
    return np.asarray((scores**2 * tried / (1 + known) - np.log1p(known)) / 2)


class Unexplained:
    """The scores and the information of some functions, beyond what a fit holds already."""

    def __init__(self, scores: Floats, information: Floats, scatter: Floats) -> None:
        """`scatter` is the variance of each score as the residuals show it, over what the likelihood says."""
        self._scores, self._information, self._scatter = scores, information, scatter
        self._taken = np.zeros((0, len(scores)))

    def gains(self, block: slice, strengths: Floats, allowed_scatter: float) -> Floats:
        """What the block gains at each of the strengths. Scores that scatter by more count for less."""
        taken = self._taken[:, block]
        information, axes = np.linalg.eigh(self._information[block, block] - taken.T @ taken)
        scores = self._scores[block] / np.sqrt(np.maximum(self._scatter[block] / allowed_scatter, 1))
        return np.asarray(gains_at(strengths, scores @ axes, np.maximum(information, 0)).sum(axis=1))

    def take(self, block: slice, strength: float) -> None:
        """Let the block join the fit, so that the others gain only by what it leaves."""
        shared = self._information[block] - self._taken[:, block].T @ self._taken
        information, axes = np.linalg.eigh(shared[:, block])
        whitening = (axes / np.sqrt(np.maximum(information, 0) + 1 / strength)).T
        added = whitening @ shared
        self._scores = self._scores - whitening @ self._scores[block] @ added
        self._taken = np.vstack([self._taken, added])
