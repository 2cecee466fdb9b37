"""The best model in one call."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from kwcore.analysis.search.nested import Search, search
from kwcore.analysis.training import train_with, validated_on_demand
from kwcore.analysis.validation.folds import Folding, folding_for
from kwcore.analysis.validation.metrics import METRICS, mean_and_spread, tuning_metric
from kwcore.analysis.validation.scores import THIS_MODEL, Scores
from kwcore.data.columns.scaler import OPTIONAL_STEPS
from kwcore.data.dataset import Dataset
from kwcore.display import card, shows_progress
from kwcore.errors import InputError, require_choice, require_number
from kwcore.jobs.dispatch import dispatching
from kwcore.model.model import Model
from kwcore.model.settings import Settings, settings_for


@dataclass(frozen=True, eq=False, repr=False)
class Tuned:
    model: Model
    search: Search
    validation: Scores
    data: Dataset
    folding: Folding

    def __repr__(self) -> str:
        return (
            f"<Tuned: {self.model.kernel}, {self.metric} {self.score:.3g}, {len(self.candidates)} candidates>"
        )

    def _repr_html_(self) -> str:
        return card(self, self.scores)

    @property
    def metric(self) -> str:
        return self.search.metric

    @property
    def score(self) -> float:
        return float(self.validation.metrics[THIS_MODEL][self.metric][0])

    @property
    def scores(self) -> pd.DataFrame:
        """The choice beside its baselines, on the same folds."""
        rows = {who: metrics[self.metric] for who, metrics in self.validation.metrics.items()}
        return pd.DataFrame.from_dict(rows, orient="index", columns=["score", "score_std"])

    @property
    def candidates(self) -> pd.DataFrame:
        return candidate_table(self.search)

    @cached_property
    def exact_model(self) -> Model:
        """It is fitted when it is first asked for."""
        exact = self.search.exact
        if exact is None or exact == self.search.chosen:
            return self.model
        return validated_on_demand(train_with(self.data, *exact, self.folding), self.data, self.folding)


@shows_progress
def tune(
    data: Dataset,
    seed: int = 0,
    *,
    metric: str | None = None,
    group: str | None = None,
    in_order: bool | None = None,
    time_limit: float | None = None,
    scheduler: str | None = None,
    **train_options: Any,
) -> Tuned:
    """Find the kernel, the preparation and the parameters that predict best, and fit that model.

    The additive kernel is tried first, and kept unless another is better beyond noise.

    Parameters
    ----------
    data : Dataset
    seed, group, in_order, scheduler
        As for `sweep`.
    metric : str
        What to choose by. By default AUC for two classes, balanced accuracy for more, and R² for numbers.
    time_limit : float
        Seconds for the whole call. The first three models and the last fit are finished in any case.
    **train_options
        As for `train`. An option that is given is not varied.

    Returns
    -------
    Tuned
        `model` is the choice, and `exact_model` the best that is not RBF, which may be the same.
        `score` comes from rows that had no part in the choice, and `scores` sets it beside a linear model,
        gradient boosting and a constant guess. `candidates` is a DataFrame of all that were tried.

    Examples
    --------
    >>> best = kwcore.tune(kwcore.read_data("planted.csv"), relevance=False)
    >>> best.model.kernel.name, best.metric, round(best.score, 2)
    ('additive', 'auc', 0.96)
    """
    settings = settings_for(data, **train_options)
    state = new_search(data, settings, metric)
    if time_limit is not None:
        require_number("The time limit", time_limit, 0, 1e9, above=True)
    fixed = [name for name, value in train_options.items() if value is not None or name == "class_weights"]
    folding = folding_for(group, in_order, seed=seed)
    with dispatching(scheduler, stoppable=True) as dispatcher:
        state, scores = search(data, settings, fixed, folding, state, dispatcher, time_limit)
        assert state.chosen is not None
        model = train_with(data, *state.chosen, folding, dispatcher.run)
    return Tuned(validated_on_demand(model, data, folding), state, scores, data, folding)


def new_search(data: Dataset, settings: Settings, metric: str | None = None) -> Search:
    if settings.task == "one-class":
        raise InputError(
            "The best model is the one that best predicts a target. Choose the column to predict."
        )
    metric = metric or tuning_metric(len(settings.examples(data).classes))
    require_choice("The metric", metric, METRICS[settings.task])
    return Search(metric)


def candidate_table(state: Search) -> pd.DataFrame:
    """A row for each, in the order tried. Scores are over the folds of the searched rows."""
    rows, chosen = [], state.chosen
    for candidate, outcome in state.outcomes().items():
        kernel, settings = candidate
        skipped = isinstance(outcome, str)
        score, spread = (np.nan, np.nan) if isinstance(outcome, str) else mean_and_spread(outcome.tolist())
        row = {"kernel": kernel.name, "degree": kernel.last_degree, "gamma": kernel.parameters.get("gamma")}
        row |= settings.tunable | {name: settings.parameters[name] for name in OPTIONAL_STEPS}
        row |= {"balanced": settings.class_weights == "balanced"} if settings.svm_type == "c-svc" else {}
        is_chosen = chosen is not None and candidate == (
            chosen.kernel,
            chosen.settings.changed(solver=settings.solver),
        )
        rows.append(
            row
            | {
                "score": score,
                "score_std": spread,
                "chosen": is_chosen,
                "skipped": outcome if skipped else "",
            }
        )
    return pd.DataFrame(rows)
