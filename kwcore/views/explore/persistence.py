"""The terms that lead in every good model of a sweep."""

from functools import partial

import pandas as pd

from kwcore.analysis.search.sweep import Sweep
from kwcore.analysis.search.sweep_weights import LEADERS, SweepWeights
from kwcore.views.explore.grid import series_warnings, untried
from kwcore.views.parts.evidence import of_terms, overall
from kwcore.views.parts.phrases import named
from kwcore.views.parts.section import Caution, Note, Notice, Section, Table


def persistence(sweep: Sweep, weights: SweepWeights) -> Section:
    if not sweep.near_best:
        yield Notice("Without a score there is no best model to compare with. See Weight paths.")
        return
    persistent = weights.persistent(sweep.near_best)
    yield overall(map(Caution, series_warnings(weights, sweep.near_best)))
    yield of_terms(persistent, partial(_leading_terms, sweep))


def _leading_terms(sweep: Sweep, persistent: pd.DataFrame) -> Section:
    yield persistence_sentence(persistent, len(sweep.near_best)) + untried(sweep)
    yield Table(persistent, of_terms=True) if len(persistent) else None
    yield Note(
        f"To lead is to be among the {LEADERS} largest terms, or the {LEADERS} largest pairs, always with "
        "the same sign. Lowest and highest are its weight as a share of the model's largest weight."
    )


def persistence_sentence(persistent: pd.DataFrame, models: int) -> str:
    among = f"all {models} models that are within one standard error of the best"
    if models == 1:
        among = "the best model, with no other within one standard error of it"
    if persistent.empty:
        return f"No term leads in {among}: here the explanation depends on the parameters."
    return f"Leading in {among}: {named(list(persistent.term))}."
