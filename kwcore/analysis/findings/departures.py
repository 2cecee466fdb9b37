"""Where a model goes against the findings."""

import numpy as np

from kwcore.analysis.findings.fits import Term
from kwcore.analysis.findings.results import Findings
from kwcore.data.dataset import Dataset
from kwcore.model.model import Model

# A model has missed a finding if it gives it less than this share of its due.
MISSED = 0.3
_LEAST_FOLLOWED = 0.1


def followed(findings: Findings, model: Model, rows: Dataset) -> dict[Term, float]:
    """For each finding, the share of it that the model has: 1 in full, 0 not at all, below 0 the other way.

    `rows` are those at the findings' `positions`. There the model's values are regressed on what the findings
    add. One that they cannot settle is left out.
    """
    if len(findings.added) < 2 or model.classes != findings.classes:
        return {}
    values = model.all_decisions(model.prepare(rows)[1])[:, 0]
    terms = np.column_stack(list(findings.added.values()))
    terms, values = terms - terms.mean(axis=0), values - values.mean()
    fitted = terms.sum(axis=1)
    if not values.any() or np.corrcoef(fitted, values)[0, 1] < _LEAST_FOLLOWED:
        return dict.fromkeys(filter(None, findings.added), 0.0)
    inverse = np.linalg.pinv(terms.T @ terms, hermitian=True)
    slopes, overall = inverse @ (terms.T @ values), fitted @ values / (fitted @ fitted)
    errors = np.sqrt(inverse.diagonal() * np.var(values - terms @ slopes))
    return {
        term: float(slope / overall)
        for term, slope, error in zip(findings.added, slopes, errors, strict=True)
        if term and error < 0.25 * overall
    }
