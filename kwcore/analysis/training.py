"""From a data set to a model."""

from dataclasses import replace
from functools import partial
from typing import Any

from kwcore.analysis.validation.folds import Folding, NoScore, folding_for, make_splits, with_units
from kwcore.analysis.validation.held_out import held_out
from kwcore.analysis.validation.probabilities import calibrated
from kwcore.analysis.validation.scores import SCORED_ROWS
from kwcore.data.dataset import Dataset
from kwcore.display import shows_progress
from kwcore.errors import InputError
from kwcore.jobs.dispatch import dispatching
from kwcore.model.fitting import fit
from kwcore.model.model import Model
from kwcore.model.settings import Settings, settings_for
from kwcore.space.kernels import Kernel, Polynomial, require_kernel
from kwcore.svm.landmarks import RunTasks, in_turn

DEFAULT_KERNEL = Polynomial()


@shows_progress
def train(
    data: Dataset,
    kernel: Kernel = DEFAULT_KERNEL,
    *,
    group: str | None = None,
    in_order: bool | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> Model:
    """Fit an SVM on all usable rows.

    Parameters
    ----------
    data : Dataset
        From `read_data`.
    kernel : Additive, Linear, Polynomial, RBF or Sigmoid
    group, in_order
        As for `sweep`. They bear on chances, and on the additive kernel's strengths and bands.
    scheduler : str
        The address of a Dask scheduler, for the parts of a fit on landmarks, or of a long additive one.
    **options
        The training options of the reference, such as `cost`, `scaling` and `class_weights`.

    Returns
    -------
    Model
        It takes rows in raw units, and has `predict`, `ranges`, `unfamiliar`, `features` and `classes`.

    Examples
    --------
    >>> data = kwcore.read_data("planted.csv")
    >>> model = kwcore.train(data, kwcore.Polynomial(degree=2), cost=10)
    >>> model.classes, model.predict(data)[0]
    (('runs', 'stops'), 'stops')
    """
    kernel, settings = require_kernel(kernel), settings_for(data, **options)
    folding = folding_for(group, in_order)
    if not (settings.chosen_solver.works_in_parts or (kernel.is_learned and scheduler)):
        return validated_on_demand(train_with(data, kernel, settings, folding), data, folding)
    with dispatching(scheduler, stoppable=False) as dispatcher:
        return validated_on_demand(train_with(data, kernel, settings, folding, dispatcher.run), data, folding)


def train_with(
    data: Dataset, kernel: Kernel, settings: Settings, folding: Folding | None = None, run: RunTasks = in_turn
) -> Model:
    examples, folding = settings.examples(data), folding or Folding()
    if kernel.is_learned or settings.probability:
        examples = with_units(data, examples, folding)
    if not settings.probability:
        return fit(examples, kernel, settings, announce=True, run=run)
    scored = examples.sample(SCORED_ROWS)
    try:
        splits = make_splits(scored, folding)
    except NoScore as error:
        raise InputError(f"probability=True needs held-out rows. {error}") from None
    model = fit(examples, kernel, settings, announce=True, run=run)
    return calibrated(model, held_out(scored, splits, kernel, settings))


def validated_on_demand(model: Model, data: Dataset, folding: Folding) -> Model:
    """`model`, able to learn its ranges or chances later."""
    return replace(model, validate=partial(_validated, data, folding))


def _validated(data: Dataset, folding: Folding, model: Model) -> Model:
    assert model.settings is not None
    scored = with_units(data, model.settings.examples(data), folding).sample(SCORED_ROWS)
    try:
        splits = make_splits(scored, folding)
    except NoScore as error:
        raise InputError(f"Chances and ranges need held-out rows. {error}") from None
    return calibrated(model, held_out(scored, splits, model.kernel, model.settings))
