"""From a fitted scikit-learn SVM, in memory, to a Model."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy import sparse

from kwcore.data.dataset import as_label, sorted_labels
from kwcore.data.raw_table import distinct_names
from kwcore.data.scaler import Scaler
from kwcore.data.schema import MAX_DENSE_COLUMNS, Schema
from kwcore.errors import InputError
from kwcore.model.model import Model
from kwcore.space.arrays import Floats, dense, is_sparse
from kwcore.space.kernels import KERNELS, Kernel, make_kernel
from kwcore.svm.dual import Dual, Layout

_SVM_TYPES = {
    "SVC": "c-svc",
    "NuSVC": "nu-svc",
    "SVR": "epsilon-svr",
    "NuSVR": "nu-svr",
    "OneClassSVM": "one-class",
}


def from_sklearn(estimator: Any, *, names: Iterable[str] | None = None) -> Model:
    """A fitted SVC, NuSVC, SVR, NuSVR or OneClassSVM, alone or in a Pipeline after a scaler.

    Parameters
    ----------
    estimator : the fitted SVM or pipeline
    names : the columns' names; by default those that it was fitted on, or else x1, x2 and so on

    Returns
    -------
    Model

    Examples
    --------
    >>> from sklearn.svm import SVC
    >>> from_sklearn(SVC().fit([[1], [3]], ["no", "yes"]), names=["dose"]).predict({"dose": 3}).tolist()
    ['yes']
    """
    steps = _steps(estimator)
    svm: Any = steps[-1] if steps else None
    svm_type = _svm_type(svm)
    _require_fitted(svm, "support_")
    kernel, width = _kernel(svm), int(svm.n_features_in_)
    center, scale = np.zeros(width), np.ones(width)
    for step in steps[:-1]:
        step_center, step_scale = _scaling(step, width)
        center, scale = center + step_center * scale, scale * step_scale
    are_sparse = is_sparse(svm.support_vectors_) and width > MAX_DENSE_COLUMNS and not center.any()
    vectors = svm.support_vectors_.copy()

    given = [as_label(label) for label in getattr(svm, "classes_", ())]
    classes = tuple(sorted_labels(given))
    # scikit-learn keeps LIBSVM's arrays, but turns the signs round when there are two classes.
    sign = -1.0 if len(classes) == 2 else 1.0
    counts = tuple(svm.n_support_.tolist()) if classes else ()
    sv_coef = dense(svm.dual_coef_) if vectors.shape[0] else np.zeros((1, 0))
    layout = Layout(sign * sv_coef, -sign * svm.intercept_, tuple(map(classes.index, given)), counts)
    return Model(
        svm_type=svm_type,
        kernel=kernel,
        schema=Schema(_names(steps[0], names, width), sparse=are_sparse),
        scaler=Scaler(np.full(width, np.nan), center, scale),
        vectors=sparse.csr_array(vectors) if are_sparse else dense(vectors),
        dual=Dual.from_layout(layout),
        classes=classes,
    )


def _steps(estimator: Any) -> list[Any]:
    from sklearn.pipeline import Pipeline

    if isinstance(estimator, Pipeline):
        return [
            part for _, step in estimator.steps if step not in (None, "passthrough") for part in _steps(step)
        ]
    return [estimator]


def _svm_type(estimator: Any) -> str:
    from sklearn import svm

    for name, svm_type in _SVM_TYPES.items():
        if isinstance(estimator, getattr(svm, name)):
            if getattr(estimator, "break_ties", False) and len(getattr(estimator, "classes_", ())) > 2:
                raise InputError(
                    "With break_ties=True, scikit-learn settles tied votes in its own way, so predictions "
                    "would differ. Call set_params(break_ties=False); the weights stay the same."
                )
            return svm_type
    remedy = "Give a fitted SVC, NuSVC, SVR, NuSVR or OneClassSVM, alone or as the last step of a Pipeline."
    if hasattr(estimator, "best_estimator_"):
        remedy = "Give its best_estimator_."
    raise InputError(f"The estimator is a {type(estimator).__name__}, not a kernel SVM. {remedy}")


def _require_fitted(step: Any, attribute: str) -> None:
    if not hasattr(step, attribute):
        raise InputError(f"The {type(step).__name__} is not fitted. Call fit first.")


def _kernel(svm: Any) -> Kernel:
    name = "polynomial" if svm.kernel == "poly" else svm.kernel
    if callable(name) or name not in KERNELS:
        raise InputError(
            f"The kernel is {'a function' if callable(name) else name}, so there are no features to weigh. "
            "Fit with the kernel 'linear', 'poly', 'rbf' or 'sigmoid'."
        )
    # Only _gamma holds the number that "scale" or "auto" stood for.
    return make_kernel(name, {"degree": svm.degree, "gamma": float(svm._gamma), "coef0": svm.coef0})


def _scaling(step: Any, width: int) -> tuple[Floats, Floats]:
    """The center and scale of one step."""
    from sklearn.preprocessing import MinMaxScaler, StandardScaler

    if type(step) not in (StandardScaler, MinMaxScaler):
        raise InputError(
            f"The pipeline has a {type(step).__name__}, and only a StandardScaler or MinMaxScaler may come "
            "before the SVM. Give the SVM alone, pipeline[-1], with rows from pipeline[:-1].transform."
        )
    _require_fitted(step, "n_features_in_")
    if step.n_features_in_ != width:
        raise InputError(
            f"The {type(step).__name__} has {step.n_features_in_} features and the SVM {width}. "
            "Fit them again."
        )
    if isinstance(step, StandardScaler):
        center = step.mean_ if step.with_mean else np.zeros(width)
        return center, step.scale_ if step.with_std else np.ones(width)
    if step.clip:
        raise InputError(
            "The MinMaxScaler clips new rows to its range, which weights cannot express. "
            "Call set_params(clip=False) on it; the SVM need not be fitted again."
        )
    factor = step.scale_.astype(np.float64)
    return -step.min_ / factor, 1 / factor


def _names(first_step: Any, names: Iterable[str] | None, width: int) -> tuple[str, ...]:
    if names is None:
        names = getattr(first_step, "feature_names_in_", (f"x{place}" for place in range(1, width + 1)))
    texts = [names] if isinstance(names, str) else [str(name) for name in names]
    if len(texts) != width:
        raise InputError(
            f"There are {len(texts):,} names for {width:,} features. Give one for each, in order."
        )
    return tuple(distinct_names(texts)[0])
