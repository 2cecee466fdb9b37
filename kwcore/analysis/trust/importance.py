"""Which columns the model needs: what its score on held-out rows loses when one of them is shuffled.

Breiman (2001), "Random forests", section 10.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import linalg

from kwcore.analysis.effects.local_effects import with_features
from kwcore.analysis.trust.twins import MIN_LIKENESS
from kwcore.analysis.trust.variables import variables_of
from kwcore.analysis.validation.folds import Folding, make_splits, with_units
from kwcore.analysis.validation.held_out import fold_models, predict_fold
from kwcore.data.columns.schema import Schema
from kwcore.data.dataset import Dataset
from kwcore.data.examples import Examples
from kwcore.errors import InputError
from kwcore.model.columns import choose_columns
from kwcore.model.model import Model
from kwcore.model.settings import Settings
from kwcore.space.arrays import Floats
from kwcore.space.kernels import Kernel

MAX_ROWS = 10_000
SCORED_ROWS = 3000
# A smaller loss of AUC or R² is of no use to anyone, however steady it is.
MIN_DROP = 0.002


@dataclass(frozen=True, eq=False)
class Importance:
    table: pd.DataFrame
    """Most important first: column, drop, drop_std (over the folds), matters, correlated_with."""
    metric: str
    rows: int
    sampled: bool


def importance(
    data: Dataset, kernel: Kernel, settings: Settings, folding: Folding, columns: Sequence[str] | None = None
) -> Importance:
    """A column `matters` if its drop is over twice the spread: a t-test on five folds that overlap."""
    at_hand = with_units(data, settings.examples(data), folding)
    examples, random = at_hand.sample(MAX_ROWS, folding.seed), np.random.default_rng(folding.seed)
    chosen, splits = _features_by_column(examples.schema, columns), make_splits(examples, folding)
    metric, drops = "auc" if examples.classes else "r2", []
    for model, test in fold_models(examples, splits, kernel, settings, "Shuffling columns in fold"):
        scored = _to_score(test, SCORED_ROWS // len(splits), random)
        donors = test.raw[random.integers(len(test), size=len(scored))]
        scores = [_score(model, scored, metric)]
        for own in chosen.values():
            shuffled = replace(scored, raw=with_features(scored.raw, own, donors[:, own]))
            scores.append(_score(model, shuffled, metric))
        if not np.isnan(scores[0]):
            drops.append(scores[0] - np.array(scores[1:]))
    if len(drops) < 2:
        raise InputError("Within these folds the target hardly varies, so no column can be scored on them.")
    drop, spread = np.mean(drops, axis=0), np.std(drops, axis=0, ddof=1)
    table = pd.DataFrame({"column": list(chosen), "drop": drop, "drop_std": spread})
    table["matters"] = drop > np.maximum(2 * spread, MIN_DROP)
    table["correlated_with"] = _correlated_columns(examples, list(chosen))
    table = table.sort_values("drop", ascending=False, kind="stable", ignore_index=True)
    return Importance(table, metric, len(examples), len(examples) < len(at_hand))


def _features_by_column(schema: Schema, columns: Sequence[str] | None) -> dict[str, slice]:
    """Beside other columns, a split one is ranked as a whole too."""
    chosen = choose_columns(schema, columns)
    firsts, widths = chosen.features[chosen.edges[:-1]], np.diff(chosen.edges)
    found = dict(zip(chosen.names, map(slice, firsts, firsts + widths), strict=True))
    if len(schema.by_column.inputs) > 1:
        found |= {column.name: schema.features_of(column.name) for column in schema.split_columns}
    return found


def _to_score(test: Examples, count: int, random: np.random.Generator) -> Examples:
    """As many rows of each class, which AUC allows. Those of a small class or fold are used several times."""
    strata = test.targets * bool(test.classes)
    members = [random.permutation(np.flatnonzero(strata == stratum)) for stratum in np.unique(strata)]
    return test.take(np.concatenate([np.resize(own, max(count // len(members), 10)) for own in members]))


def _score(model: Model, test: Examples, metric: str) -> float:
    return predict_fold(model, test).metrics()[0][metric]


def _correlated_columns(examples: Examples, names: Sequence[str]) -> list[tuple[str, ...]]:
    """For each column, those that hold much the same information, closest first."""
    spans = {each.name: linalg.orth(each.probes[0]) for each in variables_of(examples) if each.name in names}
    found = {}
    for name, span in spans.items():
        likeness = pd.Series({other: _likeness(span, spans[other]) for other in spans}).drop(name)
        found[name] = tuple(likeness[likeness >= MIN_LIKENESS].sort_values(ascending=False).index)
    return [found.get(name, ()) for name in names]


def _likeness(one: Floats, other: Floats) -> float:
    """Of two numbers, their correlation; of two categories, Cramér's V; else the correlation ratio."""
    return float(np.linalg.norm(one.T @ other) / np.sqrt(min(one.shape[1], other.shape[1])))
