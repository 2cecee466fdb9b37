"""Which terms held-out rows support.

Each row gets the terms of a fit that has not seen its unit. The target is regressed on those, and the weakest
term is dropped until all that are left stand clear of chance. Errors are those of units, not of rows.
"""

from collections.abc import Sequence

import numpy as np
from scipy import special

from kwcore.data.related_rows import Units
from kwcore.model.additive.likelihoods import Likelihood
from kwcore.space.arrays import Floats, Ints

# The chance of a false column in a table, and that of a false pair. Folds that train on one another's rows
# make the tests a few times more lenient than this.
LEVEL = 0.01
_NEWTON_STEPS = 3
_STRETCHES = 40


def supported(
    terms: Floats, folds: Ints, likelihood: Likelihood, units: Units, rivals: Sequence[int]
) -> Floats:
    """For each column of `terms`, in standard errors, how clearly it helps; 0 if it does not.

    `rivals` says for each among how many it was picked. One with none is held equal, and not tested.
    """
    design, responses = _linearised(terms, folds, likelihood, units)
    clusters, rival_counts = _clusters(units, len(folds)), np.array(rivals)
    count, gram, moments = clusters.max() + 1, design.T @ design, design.T @ responses
    needed = -special.stdtrit(max(count - 1, 1), LEVEL / np.maximum(rival_counts, 1))
    needed[rival_counts == 0] = -np.inf
    kept, strengths = np.flatnonzero(gram.diagonal() > 1e-9), np.zeros(len(rivals))
    while len(kept):
        own = gram[np.ix_(kept, kept)]
        inverse = np.linalg.inv(own + 1e-6 * np.diag(own.diagonal()))
        slopes = inverse @ moments[kept]
        noise = max(float(responses @ responses - slopes @ moments[kept]), 1e-12) / max(
            len(folds) - len(kept) - 5, 1
        )
        variances = noise * inverse.diagonal()
        if (slopes / np.sqrt(variances) > needed[kept]).all():  # only now is the dearer estimate needed
            pulls = design[:, kept] @ inverse * (responses - design[:, kept] @ slopes)[:, None]
            by_unit = np.array([np.sum(np.bincount(clusters, pull) ** 2) for pull in pulls.T])
            variances = np.maximum(variances, by_unit * count / max(count - 1, 1))
        clearness = slopes / np.sqrt(variances)
        if (clearness > needed[kept]).all():
            strengths[kept] = np.maximum(clearness, 0)
            break
        kept = np.delete(kept, np.argmin(np.where(clearness > needed[kept], np.inf, clearness)))
    return strengths


def _linearised(terms: Floats, folds: Ints, likelihood: Likelihood, units: Units) -> tuple[Floats, Floats]:
    """The regression as plain least squares on independent rows, with a level for each fold taken out."""
    levels = 1.0 * (folds[:, None] == np.unique(folds))
    design, fitted = np.hstack([levels, terms]), np.zeros(len(folds))
    for _ in range(_NEWTON_STEPS):
        responses, weights = likelihood.working(likelihood.targets, fitted)
        gram = design.T * weights @ design
        gram += np.diag(1e-6 * gram.diagonal() + 1e-9)
        fitted = design @ np.linalg.solve(gram, design.T @ (weights * responses))
    responses, weights = likelihood.working(likelihood.targets, fitted)
    roots = np.sqrt(weights)
    both = np.column_stack([design, responses]) * roots[:, None]
    plain = both
    # Terms that follow a drift by chance hide how long it lasts, so the residuals are taken twice.
    residuals = roots * (responses - fitted)
    for _ in range(2):
        both = units.decorrelation(residuals)(plain)
        slopes = np.linalg.lstsq(both[:, :-1].T @ both[:, :-1], both[:, :-1].T @ both[:, -1])[0]
        residuals = plain[:, -1] - plain[:, :-1] @ slopes
    first, rest = np.hsplit(both, [levels.shape[1]])
    rest = rest - first @ np.linalg.lstsq(first.T @ first, first.T @ rest)[0]
    return rest[:, :-1], rest[:, -1]


def _clusters(units: Units, rows: int) -> Ints:
    """Rows whose errors may go together. Once their memory is taken out, stretches of time can be short."""
    if units.sequence is not None:
        places = units.sequence if units.times is None else units.times
        numbers = np.searchsorted(np.sort(places), places) * _STRETCHES // rows
    else:
        numbers = np.arange(rows) if units.numbers is None else units.numbers
    return np.asarray(np.unique(numbers, return_inverse=True)[1])
