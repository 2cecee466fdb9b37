"""What Weights says about a table, for Python."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kwcore.analysis.findings.discovery import discover
from kwcore.analysis.findings.results import Findings
from kwcore.analysis.validation.folds import folding_for
from kwcore.analysis.validation.metrics import tuning_metric
from kwcore.analysis.validation.scores import CONSTANT_GUESS, THIS_MODEL
from kwcore.data.dataset import Dataset
from kwcore.display import card, shows_progress
from kwcore.errors import InputError
from kwcore.model.settings import settings_for
from kwcore.views.parts.wording import unmarked
from kwcore.views.shared.finding_words import Worded, finding_cautions
from kwcore.views.shared.separation import separation_sentence

_COLUMNS = ["columns", "sentence", "title", "shape", "change", "low", "high", "rows"]


@dataclass(frozen=True, eq=False, repr=False)
class TableFindings:
    """See `findings`."""

    metric: str
    score: float
    baseline: float
    folds: str
    table: pd.DataFrame
    ranking: pd.DataFrame
    cautions: list[str]

    def __repr__(self) -> str:
        return f"<{len(self.table)} findings: {self.metric} {self.score:.3g} against {self.baseline:.3g}>"

    def _repr_html_(self) -> str:
        return card(self, self.table[["columns"]], [*self.table.sentence, self.folds, *self.cautions])


@shows_progress
def findings(
    data: Dataset, *, group: str | None = None, in_order: bool | None = None, seed: int = 0
) -> TableFindings:
    """What drives the target, as far as held-out rows bear it out. No kernel or C plays a part.

    Parameters
    ----------
    data : Dataset
        From `read_data`.
    group, in_order, seed
        As for `sweep`.

    Returns
    -------
    TableFindings
        `table` has a line for each finding, the most telling first: `columns`, `sentence`, `title`, `shape`,
        the `change` that it states with its 95% range from `low` to `high`, and `rows`. `score` and
        `baseline` are the `metric` of the additive fit and of a constant guess, and `folds` says which rows
        were kept apart for them. `ranking` orders all columns, and `cautions` is a list of sentences.

    Examples
    --------
    >>> found = kwcore.findings(kwcore.read_data("planted.csv"))
    >>> found.metric, found.score > 0.9, found.baseline
    ('auc', True, 0.5)
    >>> sorted(sorted(columns) for columns in found.table["columns"] if len(columns) == 2)
    [['heat', 'pressure'], ['load', 'speed']]
    """
    if (task := settings_for(data).task) == "one-class":
        raise InputError(
            f"Findings are about a target, and {data.name} has none. Choose the column to predict."
        )
    found = discover(data, task, folding_for(group, in_order, seed=seed))
    metric = tuning_metric(len(found.classes))
    score, baseline = (
        found.scores.metrics[who][metric][0] if found.scores.metrics else np.nan
        for who in (THIS_MODEL, CONSTANT_GUESS)
    )
    cautions = [*map(unmarked, finding_cautions(found)), *data.warnings]
    folds = unmarked(separation_sentence(found.scores.separation))
    return TableFindings(metric, score, baseline, folds, _table(found), found.ranking, cautions)


def _table(found: Findings) -> pd.DataFrame:
    lines = []
    for each in found.stated:
        worded = Worded(each, found)
        texts = unmarked(worded.sentence), unmarked(worded.title), each.shape.name.lower()
        lines.append((each.columns, *texts, *each.change, each.rows))
    return pd.DataFrame(lines, columns=_COLUMNS)
