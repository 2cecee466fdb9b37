"""From a data set to a model."""

from typing import Any

from kwcore.analysis.validation.chances import calibrated
from kwcore.analysis.validation.folds import Folding, NoScore, make_splits
from kwcore.analysis.validation.held_out import held_out
from kwcore.data.dataset import Dataset
from kwcore.errors import InputError
from kwcore.model.fitting import fit
from kwcore.model.model import Model
from kwcore.model.settings import OPTIONS, Settings, settings_for
from kwcore.space.kernels import Kernel, Polynomial, require_kernel

DEFAULT_KERNEL = Polynomial()


def train(data: Dataset, kernel: Kernel = DEFAULT_KERNEL, *by_position: Any, **options: Any) -> Model:
    """Fit an SVM on all usable rows.

    Parameters
    ----------
    data : Dataset
        From `read_data`.
    kernel : Linear, Polynomial, RBF or Sigmoid
    **options
        The training options of the reference, such as `cost`, `scaling` and `class_weights`. These may
        also be given by position: svm_type, cost, nu, epsilon, tolerance, scaling.

    Returns
    -------
    Model
        It takes rows in raw units, and has `predict`, `decision_values`, `features` and `classes`.

    Examples
    --------
    >>> data = kwcore.read_data("planted.csv")
    >>> model = kwcore.train(data, kwcore.Polynomial(degree=2), cost=10)
    >>> model.classes, model.predict(data)[0]
    (('runs', 'stops'), 'stops')
    """
    named = dict(zip(list(OPTIONS)[: len(by_position)], by_position, strict=True))
    return train_with(data, require_kernel(kernel), settings_for(data, **named, **options))


def train_with(data: Dataset, kernel: Kernel, settings: Settings, folding: Folding | None = None) -> Model:
    examples = settings.examples(data)
    if not settings.probability:
        return fit(examples, kernel, settings, announce=True)
    try:
        splits = make_splits(data, examples, folding or Folding())
    except NoScore as error:
        raise InputError(f"probability=True needs held-out rows. {error}") from None
    model = fit(examples, kernel, settings, announce=True)
    return calibrated(model, held_out(examples, splits, kernel, settings))
