"""What the dashboard proposes to train on a table, and which choices outlast a change to the table."""

from dataclasses import replace

from kwcore.analysis.training import DEFAULT_KERNEL
from kwcore.data.balance import class_sizes, is_uneven
from kwcore.data.columns.schema import schema_of
from kwcore.data.dataset import Dataset
from kwcore.data.examples import Task
from kwcore.data.shaping.steps import first_name, is_made, last_name
from kwcore.model.settings import OPTIONS, Settings, settings_for
from kwcore.space.kernels import Kernel
from kwcore.store.run import Recipe, Run

_SVM_TYPES = {"classification": "c-svc", "regression": "epsilon-svr", "one-class": "one-class"}


def recipe_for(data: Dataset, base: Run | None) -> Recipe:
    """What was chosen before, as far as it still applies."""
    guessed = settings_for(data)
    if base is None or base.data is None:
        return Recipe(_usual_kernel(data), guessed.changed(class_weights=_usual_weights(data, guessed)))
    recipe, old = base.recipe, base.data
    same_target = _target_of(old) == _target_of(data)
    settings = recipe.settings if same_target else recipe.settings.for_type(guessed.svm_type)
    weights = recipe.settings.class_weights
    names_lost_classes = isinstance(weights, tuple) and not (
        same_target and list(class_sizes(old).index) == list(class_sizes(data).index)
    )
    if weights == _usual_weights(old, recipe.settings) or names_lost_classes:
        settings = settings.changed(class_weights=_usual_weights(data, settings))
    folding = recipe.folding
    group = folding.group and last_name(data.steps, first_name(old.steps, folding.group))
    if group in data.table:
        folding = replace(folding, group=group)
    else:
        folding = replace(
            folding, kind="stratified" if folding.kind == "groups" else folding.kind, group=None
        )
    kernel = _usual_kernel(data) if recipe.kernel == _usual_kernel(old) else recipe.kernel
    return Recipe(kernel, settings, folding)


def for_task(recipe: Recipe, data: Dataset, task: Task) -> Recipe:
    settings = recipe.settings.for_type(_SVM_TYPES[task])
    return replace(recipe, settings=settings.changed(class_weights=_usual_weights(data, settings)))


def _target_of(data: Dataset) -> tuple[object, ...]:
    """What is predicted, whatever it is called."""
    name = data.target or ""
    return first_name(data.steps, name), is_made(data.steps, name), data.has_classes


def _usual_kernel(data: Dataset) -> Kernel:
    """On sparse rows, 1 / features would flatten the kernel."""
    schema = schema_of(data)
    return DEFAULT_KERNEL.for_sparse_rows() if schema.sparse or schema.texts else DEFAULT_KERNEL


def _usual_weights(data: Dataset, settings: Settings) -> str | None:
    """Left alone, an SVM gains most by ignoring a rare class."""
    takes_weights = OPTIONS["class_weights"].applies(settings.svm_type)
    return "balanced" if takes_weights and is_uneven(class_sizes(data)) else None
