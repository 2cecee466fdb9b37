"""From a fitted scikit-learn SVM, in memory, to a Model."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
from scipy import sparse

from kwcore.data.dataset import Label, as_label
from kwcore.errors import InputError
from kwcore.formats.models.sklearn_steps import preparation, split_scalers
from kwcore.model.model import Model
from kwcore.model.series.decision import SeriesDecisions, series_of
from kwcore.model.threshold import Threshold
from kwcore.space.arrays import Floats, Matrix, dense, is_sparse
from kwcore.space.kernels import KERNELS, Kernel, Linear, make_kernel
from kwcore.svm.calibration import Calibration
from kwcore.svm.dual import Dual, Layout

_SVM_TYPES = {
    "SVC": "c-svc",
    "NuSVC": "nu-svc",
    "LinearSVC": "c-svc",
    "SVR": "epsilon-svr",
    "NuSVR": "nu-svr",
    "LinearSVR": "epsilon-svr",
    "OneClassSVM": "one-class",
}


def from_sklearn(estimator: Any, *, names: Iterable[str] | None = None) -> Model:
    """Take over a fitted scikit-learn SVM, with any pipeline, search or calibration around it.

    The model takes the rows that the estimator takes. Its features are those that reach the SVM.

    Parameters
    ----------
    estimator : an SVC, NuSVC, LinearSVC, SVR, NuSVR, LinearSVR or OneClassSVM, or what holds one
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
    return _model(estimator, [], names)


def _model(estimator: Any, steps: list[Any], names: Iterable[str] | None) -> Model:
    """Unwraps one layer. `steps` are those that the outer layers run first."""
    from sklearn.frozen import FrozenEstimator

    if isinstance(estimator, FrozenEstimator):
        return _model(estimator.estimator, steps, names)
    if hasattr(estimator, "steps"):
        *before, last = _steps(estimator) or [None]
        return _model(last, steps + before, names)
    if hasattr(estimator, "best_estimator_"):
        return _model(estimator.best_estimator_, steps, names)
    if hasattr(estimator, "ranking_"):  # recursive elimination selects columns, then runs its estimator
        return _model(estimator.estimator_, [*steps, estimator], names)
    if hasattr(estimator, "calibrated_classifiers_"):
        return _calibrated(estimator, steps, names)
    if hasattr(estimator, "regressor_"):
        return _in_target_units(_model(estimator.regressor_, steps, names), estimator.transformer_)
    if hasattr(estimator, "label_binarizer_"):
        return _one_against_the_rest(estimator, steps, names)
    return _of_svm(estimator, steps, names)


def _steps(estimator: Any) -> list[Any]:
    """Without those that do nothing to new rows, such as imbalanced-learn's samplers."""
    if hasattr(estimator, "steps"):
        return [part for _, step in estimator.steps for part in _steps(step)]
    return [] if estimator in (None, "passthrough") or hasattr(estimator, "fit_resample") else [estimator]


def _calibrated(estimator: Any, steps: list[Any], names: Iterable[str] | None) -> Model:
    if len(members := estimator.calibrated_classifiers_) > 1:
        raise InputError(
            f"The calibration averages {len(members)} SVMs, each with weights of its own. Fit it with "
            "ensemble=False, or give one of them: calibrated_classifiers_[0].estimator."
        )
    model, classes = _model(members[0].estimator, steps, names), tuple(_labels(estimator))
    if len(classes) != 2 or len(model.classes) != 2 or estimator.method not in ("sigmoid", "temperature"):
        raise InputError(
            f"The chances and predictions of {estimator.method} calibration with {len(classes)} classes "
            "cannot be taken over; those of a sigmoid or a temperature with two can. For the weights, give "
            "the SVM inside: calibrated_classifiers_[0].estimator."
        )
    curve = members[0].calibrators[0]
    # A temperature takes the softmax of (−f, f), and its SVM may have been given 0 and 1 for the labels.
    line = (-curve.a_, -curve.b_) if estimator.method == "sigmoid" else (2 * float(curve.beta_), 0.0)
    calibration = Calibration(*np.array(line, dtype=np.float64)[:, None])
    return replace(model, classes=classes, calibration=calibration, threshold=Threshold(0, 0.5))


def _in_target_units(model: Model, transformer: Any) -> Model:
    from sklearn.preprocessing import FunctionTransformer

    if isinstance(transformer, FunctionTransformer) and transformer.inverse_func is None:
        return model
    others, scaler = split_scalers(_steps(transformer), 1)
    if others:
        raise InputError(
            f"The target goes through a {type(transformer).__name__}, so its value is no sum of terms. "
            "Give regressor_, whose weights add up to the transformed target."
        )
    dual = _dual_of(model).in_units(scaler.center[0], scaler.scale[0])
    return replace(model, decisions=SeriesDecisions(model.vectors, model.kernel, dual))


def _dual_of(model: Model) -> Dual:
    return series_of(model, "an imported estimator").dual


def _one_against_the_rest(estimator: Any, steps: list[Any], names: Iterable[str] | None) -> Model:
    if estimator.multilabel_ or not hasattr(estimator, "decision_function"):
        raise InputError("Each class has a model that decides alone. Give one, such as estimators_[0].")
    names = names if names is None or isinstance(names, str) else list(names)
    parts = [_model(each, steps, names) for each in estimator.estimators_]
    first, spaces = parts[0], set(map(_space_of, parts))
    if len(spaces) > 1 or len(getattr(first.schema, "transformers", ())) > len(steps):
        raise InputError(
            "Each class has a kernel or a preparation of its own, so they share no features. Put the steps "
            "before OneVsRestClassifier, or give one class's model, such as estimators_[0]."
        )
    stack = sparse.vstack if first.schema.sparse else np.vstack
    coefficients = [dense(_dual_of(part).coefficients)[0] for part in parts]
    intercepts = np.concatenate([part.decisions.intercepts for part in parts])
    classes, dual = _by_highest_score(_labels(estimator), coefficients, intercepts)
    vectors = stack([part.vectors for part in parts[::-1]])
    return replace(
        first, decisions=SeriesDecisions(vectors, first.kernel, dual), classes=classes, calibration=None
    )


def _space_of(model: Model) -> tuple[Any, ...]:
    scaler = model.scaler
    return model.kernel, model.features, np.array([scaler.fill, scaler.center, scaler.scale]).tobytes()


def _by_highest_score(
    given: list[Label], coefficients: Sequence[Floats], intercepts: Floats
) -> tuple[tuple[Label, ...], Dual]:
    """From a score for each class, on vectors of its own. Of two classes, only the second has one.

    A pair's decision is the difference of its two scores, so the highest score wins the vote.
    """
    if len(given) == 2:
        coefficients, intercepts = [np.zeros(0), *coefficients], np.append(0, intercepts)
    # LIBSVM gives a decision of exactly 0 to the later class, and scikit-learn to the earlier.
    order, coefficients, intercepts = tuple(range(len(given)))[::-1], coefficients[::-1], intercepts[::-1]
    signs = np.where(np.arange(len(given) - 1)[:, None] >= np.arange(len(given)), 1, -1)
    sv_coef = np.hstack([signs[:, [at]] * own for at, own in enumerate(coefficients)])
    rho = np.array([second - first for first, second in combinations(intercepts, 2)])
    return tuple(given), Dual.from_layout(Layout(sv_coef, rho, order, tuple(map(len, coefficients))))


def _of_svm(svm: Any, steps: list[Any], names: Iterable[str] | None) -> Model:
    svm_type = _svm_type(svm)
    if hasattr(svm, "support_"):
        kernel, vectors, (classes, dual) = _kernel(svm), svm.support_vectors_.copy(), _libsvm_dual(svm)
    else:  # LIBLINEAR keeps only w, which is one vector with the coefficient 1
        kernel, vectors = Linear(), np.array(np.atleast_2d(dense(svm.coef_)), dtype=np.float64)
        intercepts, ones = np.resize(svm.intercept_, len(vectors)), np.ones((len(vectors), 1))
        classes, dual = (), Dual(sparse.csr_array(ones), intercepts)
        if given := _labels(svm):
            classes, dual = _by_highest_score(given, list(ones), intercepts)
            vectors = vectors[::-1]
    schema, scaler = preparation(steps, svm, names, is_sparse(vectors) or not hasattr(svm, "support_"))
    stored: Matrix = sparse.csr_array(vectors) if schema.sparse else dense(vectors)
    model = Model(svm_type, kernel, schema, scaler, SeriesDecisions(stored, kernel, dual), classes)
    if classes and len(getattr(svm, "_probA", ())):  # probA_ itself is deprecated
        return replace(model, calibration=Calibration.from_libsvm(svm._probA, svm._probB, dual.labels))
    return model


def _labels(estimator: Any) -> list[Label]:
    """In the estimator's own order, which has the text "10" before "9". Its signs depend on that."""
    return [as_label(label) for label in getattr(estimator, "classes_", ())]


def _libsvm_dual(svm: Any) -> tuple[tuple[Label, ...], Dual]:
    classes = tuple(_labels(svm))
    counts = tuple(svm.n_support_.tolist()) if classes else ()
    if len(counts) < len(classes):
        raise InputError(
            f"The SVM names {len(classes)} classes but learned {len(counts)}, since a whole class had a "
            "sample weight of zero. Its own predictions may name the wrong class. Fit it without those rows."
        )
    if len(classes) > 2 and svm.break_ties:
        raise InputError(
            "With break_ties=True, scikit-learn settles tied votes in its own way, so predictions "
            "would differ. Call set_params(break_ties=False); the weights stay the same."
        )
    # scikit-learn keeps LIBSVM's arrays, but turns the signs round when there are two classes.
    sign = -1.0 if len(classes) == 2 else 1.0
    sv_coef = dense(svm.dual_coef_) if svm.support_vectors_.shape[0] else np.zeros((1, 0))
    layout = Layout(sign * sv_coef, -sign * svm.intercept_, tuple(range(len(classes))), counts)
    return classes, Dual.from_layout(layout)


def _svm_type(estimator: Any) -> str:
    from sklearn import svm

    title = type(estimator).__name__
    kinds = [kind for name, kind in _SVM_TYPES.items() if isinstance(estimator, getattr(svm, name))]
    if not kinds:
        raise InputError(
            f"The estimator is a {title}, not an SVM. Give a fitted {', '.join(_SVM_TYPES)}: alone, or in "
            "a fitted pipeline, calibration, OneVsRestClassifier or search with refit=True."
        )
    if not hasattr(estimator, "intercept_"):
        raise InputError(f"The {title} is not fitted. Call fit first.")
    return kinds[0]


def _kernel(svm: Any) -> Kernel:
    name = "polynomial" if svm.kernel == "poly" else svm.kernel
    if callable(name) or name not in KERNELS:
        raise InputError(
            f"The kernel is {'a function' if callable(name) else name}, so there are no features to weigh. "
            "Fit with the kernel 'linear', 'poly', 'rbf' or 'sigmoid'."
        )
    # Only _gamma holds the number that "scale" or "auto" stood for.
    return make_kernel(name, {"degree": svm.degree, "gamma": float(svm._gamma), "coef0": svm.coef0})
