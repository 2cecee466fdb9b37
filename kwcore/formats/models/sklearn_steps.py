"""The fitted steps before a scikit-learn SVM, kept as the model's preparation."""

from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from kwcore.data.cells.raw_table import distinct_names
from kwcore.data.columns.scaler import Scaler
from kwcore.data.columns.schema import MAX_DENSE_COLUMNS, Rows, Schema
from kwcore.data.dataset import Dataset, SparseRows
from kwcore.errors import InputError, listed
from kwcore.formats.models.sklearn_columns import own_preparation, scaling_of
from kwcore.space.arrays import dense, is_sparse

# What scikit-learn and pandas raise for input that does not fit.
_MISFITS = (AttributeError, LookupError, TypeError, ValueError)


@dataclass(frozen=True, eq=False)
class PipelineSchema(Schema):
    """Its inputs are the features that `transformers` make of raw rows, so every result refers to those."""

    transformers: tuple[Any, ...] = ()
    raw_columns: tuple[str, ...] = ()
    """Empty unless the first step takes a table."""

    def named(self, rows: Rows) -> SparseRows:
        if isinstance(rows, SparseRows):
            return rows  # only this method gives them, so they have been through the steps
        try:
            values = self._as_fitted(rows)
            for step in self.transformers:
                values = step.transform(values)
            prepared = sparse.csr_array(values if is_sparse(values) else np.asarray(values, dtype=np.float64))
        except _MISFITS as error:
            raise InputError(f"The pipeline cannot take these rows: {error}") from error
        return SparseRows(prepared.astype(np.float64), self.inputs)

    def require_no_steps(self, done: str) -> None:
        steps = listed(list(map(_title, self.transformers)))
        raise InputError(
            f"This model cannot be {done}: it runs scikit-learn's {steps}, "
            "which only a pickle could hold. Its weights, strengths and Shapley values work in this session. "
            "Or give from_sklearn the SVM alone, with rows from pipeline[:-1].transform."
        )

    def settable(self, rows: Rows) -> Schema:
        if not self.raw_columns:
            raise InputError(
                "The pipeline was not fitted on a table, so it has no columns to give values to."
            )
        table = Schema(self.raw_columns).named(rows)
        assert isinstance(table, pd.DataFrame)
        names = tuple(name for name in self.raw_columns if name in table)
        texts = table[list(names)].select_dtypes(exclude=["number", "bool"])
        return Schema(names, {name: tuple(map(str, texts[name].dropna().unique())) for name in texts})

    def _as_fitted(self, rows: Any) -> Any:
        """The rows in the form that the first step was fitted on."""
        first = self.transformers[0]
        if isinstance(rows, Dataset):
            rows = (
                _plain_table(rows)
                if rows.sparse is None
                else Schema(self.raw_columns, indexed=True).matrix(rows)
            )
        if hasattr(first, "build_analyzer"):
            return _sentences(rows)
        if isinstance(rows, pd.Series | Mapping) and self.raw_columns:
            rows = pd.DataFrame([dict(rows)])
        if not self.raw_columns or is_sparse(rows):
            return [rows] if isinstance(rows, Mapping) else rows
        table = Schema(self.raw_columns).named(rows if isinstance(rows, pd.DataFrame) else _by_position(rows))
        assert isinstance(table, pd.DataFrame)
        if not hasattr(first, "feature_names_in_"):
            return (
                table[list(self.raw_columns)] if set(self.raw_columns) <= set(table) else table
            ).to_numpy()
        # A column that the steps drop may be absent.
        own = {
            name: given
            for name, given in zip(self.raw_columns, first.feature_names_in_, strict=True)
            if name in table
        }
        return table[list(own)].rename(columns=own)


def _plain_table(data: Dataset) -> pd.DataFrame:
    """Its features and unused columns, with levels as the text or truth values that a DataFrame had."""
    table = data.table.drop(columns=[data.target] if data.target else [])
    for name, values in table.select_dtypes("category").items():
        are_truths = set(values.cat.categories) <= {"False", "True"}
        table[name] = (
            values.astype(object).map({"False": False, "True": True}) if are_truths else values.astype(object)
        )
    return table


def _by_position(rows: Any) -> pd.DataFrame:
    return pd.DataFrame(np.atleast_2d(np.asarray(rows, dtype=object))).infer_objects()


def _sentences(rows: Any) -> Any:
    if isinstance(rows, pd.DataFrame):
        if rows.shape[1] != 1:
            raise ValueError("it takes sentences, so give one column of text.")
        return rows.iloc[:, 0]
    return [rows] if isinstance(rows, str) else rows


def preparation(
    steps: Sequence[Any], svm: Any, names: Iterable[str] | None, sparse_vectors: bool
) -> tuple[Schema, Scaler]:
    """Our own preparation if it can do the same. Else the steps are kept, but for any last scalers."""
    width, first = int(svm.n_features_in_), [*steps, svm][0]
    kept, scaler = split_scalers(steps, width)
    given = None if names is None else [names] if isinstance(names, str) else list(map(str, names))
    numbered = [f"x{place}" for place in range(1, getattr(first, "n_features_in_", 0) + 1)]
    columns = list(getattr(first, "feature_names_in_", numbered))
    stays_sparse = sparse_vectors and width > MAX_DENSE_COLUMNS and not scaler.center.any()
    if given is not None and numbered and not hasattr(first, "feature_names_in_"):
        columns, given = list(_distinct(given, len(numbered))), None
    inputs = _distinct(_names_through(kept, columns, width) if given is None else given, width)
    if not kept:
        return Schema(inputs, sparse=stays_sparse), scaler
    columns = distinct_names(columns)[0]
    if width <= MAX_DENSE_COLUMNS and (ours := own_preparation(steps, columns)):
        return replace(ours[0], given_names=inputs), ours[1]
    own = deepcopy(tuple(kept))  # so that fitting the pipeline again does not change this model
    return PipelineSchema(inputs, sparse=stays_sparse, transformers=own, raw_columns=tuple(columns)), scaler


def split_scalers(steps: Sequence[Any], width: int) -> tuple[list[Any], Scaler]:
    """The steps without the scalers at their end, and those as one centre and scale a column."""
    rest, center, scale = list(steps), np.zeros(width), np.ones(width)
    while rest and (scaling := scaling_of(rest[-1])):
        if (step := rest.pop()).n_features_in_ != width:
            raise InputError(
                f"The {_title(step)} is not fitted on the SVM's {width} features. Fit both again."
            )
        center, scale = center * scaling[1] + scaling[0], scale * scaling[1]
    return rest, Scaler.linear(center, scale)


def _distinct(names: Sequence[str], width: int) -> tuple[str, ...]:
    if len(names) != width:
        raise InputError(
            f"There are {len(names):,} names for {width:,} features. Give one for each, in order."
        )
    return tuple(distinct_names(names)[0])


def _title(step: Any) -> str:
    return type(step).__name__


def _names_through(steps: Sequence[Any], names: list[str], width: int) -> list[str]:
    """The names of the `width` features that come out of the steps."""
    for at, step in enumerate(steps, 1):
        names = _names_out(
            step, names, getattr(steps[at], "n_features_in_", len(names)) if steps[at:] else width
        )
    return names


def _names_out(step: Any, names: list[str], width: int) -> list[str]:
    """A step that cannot say keeps the names if it keeps the columns apart, and else numbers its features."""
    try:
        found = step.get_feature_names_out(None if hasattr(step, "feature_names_in_") else names or None)
        return [str(name) for name in found]
    except _MISFITS:
        pass
    if hasattr(step, "steps"):
        return _names_through([part for _, part in step.steps if hasattr(part, "transform")], names, width)
    if hasattr(step, "output_indices_"):  # a ColumnTransformer with such a step inside
        found = []
        for title, part, chosen in step.transformers_:
            if count := len(range(width)[step.output_indices_[title]]):
                own = np.atleast_1d(
                    chosen if np.asarray(chosen).dtype.kind in "UO" else np.array(names)[chosen]
                )
                found += [f"{title}__{name}" for name in _names_out(part, own.tolist(), count)]
        return found
    if len(names) == width <= MAX_DENSE_COLUMNS and _keeps_columns_apart(step, width):
        return names
    return [f"{_title(step).lower()}{place}" for place in range(width)]


def _keeps_columns_apart(step: Any, width: int) -> bool:
    """Whether a change in each column shows in no other."""
    trial = np.arange(1.0, width + 1) / (width + 1) + np.vstack([np.zeros(width), np.eye(width) / 3])
    try:
        out = step.transform(
            pd.DataFrame(trial, columns=step.feature_names_in_)
            if hasattr(step, "feature_names_in_")
            else trial
        )
        values = dense(out) if is_sparse(out) else np.asarray(out, dtype=np.float64)
        return bool(((values[1:] == values[0]) | np.eye(width, dtype=bool)).all())
    except _MISFITS:
        return False
