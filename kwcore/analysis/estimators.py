"""`train` as scikit-learn estimators."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from kwcore.analysis.training import train
from kwcore.analysis.validation.predictions import free_names
from kwcore.data.cells.raw_table import distinct_names
from kwcore.data.columns.schema import MAX_DENSE_COLUMNS
from kwcore.data.dataset import Column, Dataset, SparseRows, as_label
from kwcore.data.roles import TARGET
from kwcore.errors import InputError, listed
from kwcore.formats.tables.data_file import read_data
from kwcore.model.settings import Settings
from kwcore.space.arrays import Floats, is_sparse
from kwcore.space.kernels import Additive, Kernel, require_kernel

_USUAL = Settings()


class _Estimator(BaseEstimator):  # type: ignore[misc]
    kernel: Kernel | None

    def set_params(self, **parameters: Any) -> Self:
        """Also takes the kernel's own parameters, such as `kernel__degree`."""
        own = {name: value for name, value in parameters.items() if not name.startswith("kernel__")}
        super().set_params(**own)
        if of_kernel := {name.removeprefix("kernel__"): parameters[name] for name in parameters.keys() - own}:
            kernel = self._kernel()
            if unknown := sorted(of_kernel.keys() - kernel.parameters):
                raise InputError(f"The {kernel.name} kernel has no parameter {listed(unknown)}.")
            self.kernel = kernel.changed(**of_kernel)
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        return tags

    def _kernel(self) -> Kernel:
        return Additive() if self.kernel is None else require_kernel(self.kernel)

    def _train(self, rows: Any, targets: pd.Series, task: str, labels: tuple[Any, ...] = ()) -> Self:
        """`targets` are numbers, or with `labels`, positions among them."""
        options = self.get_params(deep=False)
        del options["kernel"]
        if Settings(options["svm_type"]).task != task:
            raise InputError(f"{type(self).__name__} cannot have the svm_type '{options['svm_type']}'.")
        rows = self._rows(rows, reset=True)
        check_consistent_length(rows if isinstance(rows, pd.DataFrame) else rows.values, targets)
        data = _features(rows)
        (name,) = free_names([targets.name], [column.name for column in data.columns])
        data = replace(
            data,
            table=data.table.assign(**{name: targets.to_numpy(np.float64)}),
            columns=(*data.columns, Column(name, "numeric", used=False, reason=TARGET)),
            target=name,
            own_labels=dict(enumerate(map(as_label, labels))),
        )
        self.model_ = train(data, self._kernel(), **options)
        return self

    def _rows(self, rows: Any, reset: bool = False) -> pd.DataFrame | SparseRows:
        """Checked as scikit-learn checks them, and named as the model names them."""
        if not reset:
            check_is_fitted(self, "model_")
        if isinstance(rows, pd.DataFrame):
            validate_data(self, rows, reset=reset, skip_check_array=True)
        else:
            mixed = np.array(rows, dtype=object) if isinstance(rows, list) else rows  # or numbers become text
            checks = {"accept_sparse": "csr", "dtype": None, "ensure_all_finite": "allow-nan"}
            rows = validate_data(self, mixed, reset=reset, ensure_min_samples=1 + reset, **checks)
        numbered = [f"x{place}" for place in range(1, self.n_features_in_ + 1)]
        names = distinct_names(list(getattr(self, "feature_names_in_", numbered)))[0]
        if is_sparse(rows) and len(names) > MAX_DENSE_COLUMNS:
            return SparseRows(sparse.csr_array(rows, dtype=np.float64), tuple(names))
        return (
            pd.DataFrame(rows.toarray() if is_sparse(rows) else rows).infer_objects().set_axis(names, axis=1)
        )


def _features(rows: pd.DataFrame | SparseRows) -> Dataset:
    """Every column of numbers is used, and no cell is changed: in a pipeline nobody would read the notes."""
    if isinstance(rows, SparseRows):
        columns = tuple(Column(name, "numeric", used=True) for name in rows.names)
        return Dataset("X", pd.DataFrame(index=range(len(rows))), columns, None, rows)
    return read_data(rows.reset_index(drop=True), "", use=list(rows.select_dtypes("number")), undo="all")


def _targets(given: Any, dtype: type | None) -> tuple[NDArray[Any], str]:
    """The values and their name."""
    if given is None:
        raise InputError("An SVM requires y to be passed, but the target y is None.")
    values = check_array(column_or_1d(given, warn=True), ensure_2d=False, dtype=dtype, input_name="y")
    name = getattr(given, "name", None)
    return values, name if isinstance(name, str) and name else "y"


class SVMClassifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """A scikit-learn classifier that takes a DataFrame with categories and gaps as it is.

    Parameters
    ----------
    kernel : Additive, Linear, Polynomial, RBF or Sigmoid
        None means `Additive()`. A search may also vary its parameters, such as `kernel__degree`.
    svm_type, cost, nu, tolerance, scaling, gaps, class_weights, sample, unskew, relevance, probability,
    solver, loss, min_count
        As for `train`.

    Attributes
    ----------
    model_ : Model
        For `expand`, `shapley`, `save` and the others.
    classes_, n_features_in_, feature_names_in_
        As usual in scikit-learn.

    Examples
    --------
    >>> import pandas
    >>> table = pandas.read_csv("planted.csv")
    >>> fitted = kwcore.SVMClassifier().fit(table.drop(columns="outcome"), table.outcome)
    >>> kwcore.expand(fitted.model_).top(1, by="effect").term[0]
    'heat × pressure'
    """

    def __init__(
        self,
        kernel: Kernel | None = None,
        *,
        svm_type: str = "c-svc",
        cost: float = _USUAL.cost,
        nu: float = _USUAL.nu,
        tolerance: float = _USUAL.tolerance,
        scaling: str = _USUAL.scaling,
        gaps: str = _USUAL.gaps,
        class_weights: Any = None,
        sample: int | None = None,
        unskew: bool = False,
        relevance: bool = False,
        probability: bool = False,
        solver: str = _USUAL.solver,
        loss: str | None = None,
        min_count: int = _USUAL.min_count,
    ) -> None:
        self.kernel, self.svm_type, self.cost, self.nu, self.tolerance = kernel, svm_type, cost, nu, tolerance
        self.scaling, self.gaps, self.class_weights, self.sample = scaling, gaps, class_weights, sample
        self.unskew, self.relevance, self.probability = unskew, relevance, probability
        self.solver, self.loss, self.min_count = solver, loss, min_count

    def fit(self, X: Any, y: Any) -> Self:
        """Train on the rows of `X`, whose classes are `y`."""
        values, name = _targets(y, None)
        check_classification_targets(values)
        self.classes_, codes = np.unique(values, return_inverse=True)
        if len(self.classes_) == 1:
            raise InputError(f"y has one class only, '{values[0]}'. Add rows of a second class.")
        return self._train(X, pd.Series(codes, name=name), "classification", tuple(self.classes_))

    def predict(self, X: Any) -> NDArray[Any]:
        """The class of each row. It goes by the decision values, so it is not always the likeliest."""
        rows = self._rows(X)
        outcomes = self.model_.outcomes_from(self.model_.all_decisions(self.model_.prepare(rows)[1]))
        return np.asarray(self.classes_[self._places()[outcomes]])

    def predict_proba(self, X: Any) -> Floats:
        """rows × `classes_`. If the model has no chances yet, the first call cross-validates."""
        rows = self._rows(X)
        chances = np.zeros((len(rows), len(self.classes_)))
        chances[:, self._places()] = self.model_.validated.probabilities(rows)
        return chances

    @available_if(lambda self: len(getattr(self, "classes_", "ab")) == 2)  # type: ignore[untyped-decorator]
    def decision_function(self, X: Any) -> Floats:
        """Of two classes: positive means `classes_[1]`. For more, see `model_.decision_values`."""
        rows = self._rows(X)
        return self.model_.decision_values(rows)

    def _places(self) -> NDArray[np.int64]:
        """Where each of the model's classes stands in `classes_`. Dropping gaps may lose a class."""
        return np.array([list(map(as_label, self.classes_)).index(label) for label in self.model_.classes])


class SVMRegressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    """A scikit-learn regressor that takes a DataFrame with categories and gaps as it is.

    Parameters
    ----------
    kernel : Additive, Linear, Polynomial, RBF or Sigmoid
        None means `Additive()`. A search may also vary its parameters, such as `kernel__degree`.
    svm_type, cost, nu, epsilon, tolerance, scaling, gaps, sample, unskew, relevance, probability, solver,
    loss, min_count
        As for `train`.

    Attributes
    ----------
    model_ : Model
        For `ranges`, `expand`, `save` and the others.
    n_features_in_, feature_names_in_
        As usual in scikit-learn.

    Examples
    --------
    >>> import pandas
    >>> rows = pandas.DataFrame({"size": [1, 2, 3, 4] * 10, "town": ["Oslo"] * 20 + ["Rome"] * 20})
    >>> prices = 10 * rows["size"] + 5 * (rows.town == "Oslo")
    >>> kwcore.SVMRegressor().fit(rows, prices).predict(rows[:2]).round().tolist()
    [15.0, 25.0]
    """

    def __init__(
        self,
        kernel: Kernel | None = None,
        *,
        svm_type: str = "epsilon-svr",
        cost: float = _USUAL.cost,
        nu: float = _USUAL.nu,
        epsilon: float = _USUAL.epsilon,
        tolerance: float = _USUAL.tolerance,
        scaling: str = _USUAL.scaling,
        gaps: str = _USUAL.gaps,
        sample: int | None = None,
        unskew: bool = False,
        relevance: bool = False,
        probability: bool = False,
        solver: str = _USUAL.solver,
        loss: str | None = None,
        min_count: int = _USUAL.min_count,
    ) -> None:
        self.kernel, self.svm_type, self.cost, self.nu, self.epsilon = kernel, svm_type, cost, nu, epsilon
        self.tolerance, self.scaling, self.gaps, self.sample = tolerance, scaling, gaps, sample
        self.unskew, self.relevance, self.probability = unskew, relevance, probability
        self.solver, self.loss, self.min_count = solver, loss, min_count

    def fit(self, X: Any, y: Any) -> Self:
        """Train on the rows of `X`, whose values are `y`."""
        values, name = _targets(y, np.float64)
        return self._train(X, pd.Series(values, name=name), "regression")

    def predict(self, X: Any) -> Floats:
        """The value of each row."""
        rows = self._rows(X)
        return self.model_.predict(rows)
