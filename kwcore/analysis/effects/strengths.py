"""How much each pair of columns does beyond its two columns alone."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from kwcore.analysis.effects.columns import require_background
from kwcore.data.columns.schema import Rows
from kwcore.display import shows_progress
from kwcore.errors import InputError
from kwcore.model.columns import Columns, choose_columns
from kwcore.model.limits import require_finite
from kwcore.model.model import ClassPair, Model

MAX_COLUMNS = 1000


@shows_progress
def pair_strengths(
    model: Model, background: Rows, classes: ClassPair = None, *, columns: Sequence[str] | None = None
) -> pd.DataFrame:
    """How far each two columns move the decision value beyond what each does alone.

    With PD the partial dependence, it is the standard deviation over the background of PD_jl − PD_j − PD_l:
    the root of the numerator of H² in Friedman and Popescu (2008), "Predictive learning via rule ensembles".

    Parameters
    ----------
    model : what `train`, `read_model` or `from_sklearn` gives; not sigmoid
    background : rows in raw units; 100 to 200 are enough
    classes : (negative, positive); by default the first two
    columns : limits the pairs; each stays exact

    Returns
    -------
    DataFrame, square and symmetric, with the columns' names on both axes

    Examples
    --------
    >>> data = kwcore.read_data("planted.csv")
    >>> kwcore.pair_strengths(kwcore.train(data), data)["heat"].idxmax()
    'pressure'
    """
    model, scaled = model.prepare(background)
    decision, chosen = model.decision(classes), _at_most(choose_columns(model.schema, columns))
    require_background(scaled)
    strengths = np.zeros((len(chosen), len(chosen)))
    with np.errstate(over="ignore", invalid="ignore"):
        strengths[np.triu_indices(len(chosen), 1)] = require_finite(decision.pair_strengths(scaled, chosen))
    matrix = pd.DataFrame(strengths + strengths.T, index=chosen.names, columns=chosen.names)
    matrix.attrs["measure"] = "strength"
    return matrix


def _at_most(chosen: Columns) -> Columns:
    if len(chosen) > MAX_COLUMNS:
        raise InputError(
            f"{len(chosen):,} columns are past the limit of {MAX_COLUMNS:,}; name fewer columns."
        )
    return chosen
