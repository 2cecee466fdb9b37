"""Fitted scikit-learn steps that treat each column alone, written as our own preparation.

Filling, scaling, one-hot encoding and selecting are all things that a Schema and a Scaler do. A model
with only such steps is then an ordinary one: it is saved, shown and exported, and explains the raw columns.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from kwcore.data.cells.labels import GAP_LEVEL, OTHER_LEVEL
from kwcore.data.columns.scaler import Scaler
from kwcore.data.columns.schema import Schema
from kwcore.data.dataset import as_label
from kwcore.space.arrays import Floats


class _NotOurs(Exception):
    """A step does something that our preparation cannot."""


@dataclass(frozen=True)
class _Feature:
    """(x − center) / scale, where x is a column's value, or whether it is `level`. A gap gives `fill`."""

    column: str
    fill: Any = np.nan
    center: float = 0.0
    scale: float = 1.0
    gap_codes: tuple[float, ...] = ()
    level: str | None = None
    levels: tuple[str, ...] = ()

    @property
    def is_raw(self) -> bool:
        return (self.center, self.scale, self.level) == (0, 1, None)


def own_preparation(steps: Sequence[Any], columns: Sequence[str]) -> tuple[Schema, Scaler] | None:
    """What does to these columns exactly what the steps do, or None if nothing of ours does."""
    try:
        features = _through_all(steps, list(map(_Feature, columns)))
    except _NotOurs:
        return None
    groups = [(name, list(own)) for name, own in groupby(features, lambda feature: feature.column)]
    if not groups or len(dict(groups)) < len(groups) or not all(_is_one_input(own) for _, own in groups):
        return None
    indicated = {name: tuple(each.level or "" for each in own) for name, own in groups if own[0].levels}
    schema = Schema(
        inputs=tuple(dict(groups)),
        levels={name: _told_apart(own[0].levels, indicated[name]) for name, own in groups if own[0].levels},
        indicated=indicated,
        file_order=tuple(columns),
        gap_codes={name: own[0].gap_codes for name, own in groups if own[0].gap_codes},
    )
    parts = np.array([(each.fill, each.center, each.scale) for each in features], dtype=np.float64)
    fill, center, scale = parts.T.copy()
    return schema, Scaler.linear(center, scale, fill)


def scaling_of(step: Any) -> tuple[Floats, Floats] | None:
    """The centre and scale of each column, if the step is a plain scaler."""
    from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler

    scalers = (StandardScaler, MinMaxScaler, RobustScaler, MaxAbsScaler)
    if type(step) not in scalers or getattr(step, "clip", False) or not hasattr(step, "scale_"):
        return None
    scale = np.ones(step.n_features_in_) if step.scale_ is None else step.scale_.astype(np.float64)
    if isinstance(step, MinMaxScaler):
        return -step.min_ / scale, 1 / scale
    center = step.mean_ if getattr(step, "with_mean", False) else getattr(step, "center_", None)
    return np.zeros(len(scale)) if center is None else center.astype(np.float64), scale


def _through_all(steps: Sequence[Any], features: list[_Feature]) -> list[_Feature]:
    for step in steps:
        features = list(_through(step, features))
    return features


def _through(step: Any, features: list[_Feature]) -> Iterator[_Feature]:
    from sklearn.compose import ColumnTransformer
    from sklearn.feature_selection import SelectorMixin
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import Pipeline
    from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

    kind = type(step)  # a subclass may do anything
    if step in (None, "passthrough") or (kind is FunctionTransformer and step.func is None):
        yield from features
    elif kind is Pipeline:
        yield from _through_all([part for _, part in step.steps], features)
    elif getattr(step, "n_features_in_", None) != len(features):
        raise _NotOurs
    elif kind is ColumnTransformer and not step.transformer_weights:
        for title, part, _ in step.transformers_:
            # Only this attribute has the positions, however the columns were chosen.
            if part != "drop" and len(places := step._transformer_to_input_indices[title]):
                yield from _through(part, [features[place] for place in places])
    elif scaling := scaling_of(step):
        for each, center, scale in zip(features, *scaling, strict=True):
            yield replace(each, center=each.center + center * each.scale, scale=each.scale * scale)
    elif kind is SimpleImputer and not (step.add_indicator and len(step.indicator_.features_)):
        for each, value in zip(features, step.statistics_, strict=True):
            if not pd.isna(value):  # it drops a column that was empty
                yield _filled(each, value, step.missing_values)
    elif kind is OneHotEncoder and all(rare is None for rare in getattr(step, "infrequent_categories_", ())):
        dropped = [None] * len(features) if step.drop_idx_ is None else step.drop_idx_
        for each, categories, place in zip(features, step.categories_, dropped, strict=True):
            yield from _indicators(each, list(categories), place, step.handle_unknown != "error")
    elif isinstance(step, SelectorMixin) and kind.__module__.startswith("sklearn."):
        yield from (features[place] for place in step.get_support(indices=True))
    else:
        raise _NotOurs


def _filled(feature: _Feature, value: Any, missing: Any) -> _Feature:
    is_open = pd.isna(feature.fill) and feature.level is None
    if pd.isna(missing):
        raw = value if feature.is_raw else value * feature.scale + feature.center
        return replace(feature, fill=raw) if is_open else feature
    if is_open and feature.is_raw and isinstance(missing, Real):
        return replace(feature, fill=value, gap_codes=(float(missing),))
    raise _NotOurs


def _indicators(
    feature: _Feature, categories: list[Any], dropped: int | None, takes_any: bool
) -> Iterator[_Feature]:
    """An encoder that takes any level gives one that it does not know no indicator."""
    names = [GAP_LEVEL if pd.isna(value) else str(as_label(value)) for value in categories]
    gap = GAP_LEVEL if pd.isna(feature.fill) else str(as_label(feature.fill))
    are_distinct = len({*names, OTHER_LEVEL}) > len(names) and (gap == GAP_LEVEL or GAP_LEVEL not in names)
    if not feature.is_raw or feature.gap_codes or not are_distinct:
        raise _NotOurs
    levels = (*sorted(names, key=GAP_LEVEL.__ne__), *[OTHER_LEVEL] * takes_any)
    for place, name in enumerate(names):
        if place != dropped:
            fill = float(name == gap) if gap in names or takes_any else np.nan
            yield _Feature(feature.column, fill, level=name, levels=levels)


def _is_one_input(features: Sequence[_Feature]) -> bool:
    """One number, or indicators of different levels from one encoder."""
    if not features[0].levels:
        return len(features) == 1 and not isinstance(features[0].fill, str)
    levels, filled = {each.level for each in features}, sum(each.fill for each in features)
    return len(levels) == len(features) and len({each.levels for each in features}) == 1 and not filled > 1


def _told_apart(levels: tuple[str, ...], indicated: tuple[str, ...]) -> tuple[str, ...]:
    """The model cannot tell several levels without an indicator apart, so they become one."""
    if len(set(levels) - {*indicated, OTHER_LEVEL}) < 2:
        return levels
    return (*(level for level in levels if level in indicated), OTHER_LEVEL)
