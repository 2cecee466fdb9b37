"""What the dashboard proposes to train on a table, and which choices outlast a change to the table."""

from dataclasses import replace

from kwcore.analysis.training import DEFAULT_KERNEL
from kwcore.data.balance import class_sizes, is_uneven
from kwcore.data.columns.schema import schema_of
from kwcore.data.dataset import Dataset
from kwcore.data.examples import Task
from kwcore.data.samples import SAMPLES
from kwcore.data.shaping.steps import first_name, is_made, last_name
from kwcore.model.additive.fitting import additive_refusal
from kwcore.model.settings import OPTIONS, settings_for
from kwcore.model.solver_choice import with_solver
from kwcore.space.kernels import KERNELS, RBF, Additive, Kernel, make_kernel
from kwcore.store.run import Recipe, Run

# A learned kernel takes the columns as they are.
PREPARATION_OPTIONS = ("scaling", "unskew", "relevance")
_SVM_TYPES = {"classification": "c-svc", "regression": "epsilon-svr", "one-class": "one-class"}


def recipe_for(data: Dataset, base: Run | None) -> Recipe:
    """The usual recipe for `data`, with what was chosen for `base` as far as it still applies."""
    return with_suited_solver(_carried_recipe(data, base), data, base)


def with_suited_solver(recipe: Recipe, data: Dataset | None, before: Run | None) -> Recipe:
    """`recipe` with the solver that suits it, unless the user has chosen one, now or in `before`."""
    if before is not None and before.data is not None and not before.imported:
        old = before.recipe
        suited = with_solver(before.data, old.kernel, old.settings).chosen_solver
        if len({recipe.settings.chosen_solver, old.settings.chosen_solver, suited}) > 1:
            return recipe
    return (
        recipe
        if data is None
        else replace(recipe, settings=with_solver(data, recipe.kernel, recipe.settings))
    )


def _carried_recipe(data: Dataset, base: Run | None) -> Recipe:
    guessed = settings_for(data)
    if base is None or base.data is None:
        return _with_usual_weights(Recipe(_usual_kernel(data, guessed.task), guessed), data)
    recipe, old = base.recipe, base.data
    same_target = _target_of(old) == _target_of(data)
    settings = recipe.settings if same_target else recipe.settings.for_type(guessed.svm_type)
    folding = recipe.folding
    group = folding.group and last_name(data.steps, first_name(old.steps, folding.group))
    if group in data.table:
        folding = replace(folding, group=group)
    else:
        folding = replace(folding, kind="auto" if folding.kind == "groups" else folding.kind, group=None)
    carried = Recipe(_carried_kernel(recipe, old, data, settings.task), settings, folding)
    names_lost_classes = isinstance(recipe.settings.class_weights, tuple) and not (
        same_target and list(class_sizes(old).index) == list(class_sizes(data).index)
    )
    keeps_weights = not (_has_usual_weights(recipe, old) or names_lost_classes)
    return carried if keeps_weights else _with_usual_weights(carried, data)


def for_task(recipe: Recipe, data: Dataset, task: Task) -> Recipe:
    """`recipe` for predicting the same column in another way."""
    kernel, settings = _carried_kernel(recipe, data, data, task), recipe.settings.for_type(_SVM_TYPES[task])
    return _with_usual_weights(replace(recipe, kernel=kernel, settings=settings), data)


def for_kernel(recipe: Recipe, data: Dataset, name: str) -> Recipe:
    """`recipe` with another kernel. That starts from its own defaults, since coef0 1 would saturate a
    sigmoid, but takes over gamma.
    """
    gamma = recipe.kernel.parameters.get("gamma")
    kernel = make_kernel(name, {"gamma": gamma})
    unused = {option: OPTIONS[option].default for option in PREPARATION_OPTIONS if kernel.is_learned}
    changed = replace(recipe, kernel=kernel, settings=recipe.settings.changed(**unused))
    return _with_usual_weights(changed, data) if _has_usual_weights(recipe, data) else changed


def kernels_for(data: Dataset, task: Task) -> dict[str, str]:
    """The name and label of each kernel that can be trained on `data`."""
    refused = additive_refusal(schema_of(data), task)
    return {name: kind.label for name, kind in KERNELS.items() if not (kind.is_learned and refused)}


def was_chosen(run: Run) -> bool:
    """Whether someone has asked for the run's kernel or parameters."""
    if run.imported or run.data is None:
        return True
    kernel, settings = run.recipe.kernel, run.recipe.settings
    is_tuned = any(option.tunable for option in settings.differences())
    if (sample := SAMPLES.get(run.sample or "")) is not None:
        return is_tuned or not sample.is_real or kernel != sample.kernel
    return is_tuned or kernel != _usual_kernel(run.data, settings.task)


def _target_of(data: Dataset) -> tuple[object, ...]:
    """What is predicted, whatever it is called."""
    name = data.target or ""
    return first_name(data.steps, name), is_made(data.steps, name), data.has_classes


def _usual_kernel(data: Dataset, task: Task) -> Kernel:
    """The additive one where it applies. On sparse rows, 1 / features would flatten the polynomial."""
    schema = schema_of(data)
    if not additive_refusal(schema, task):
        return Additive()
    if schema.sparse or schema.has_rare_inputs:
        return DEFAULT_KERNEL.for_sparse_rows()
    # A polynomial would take the most ordinary rows for the outliers.
    return RBF() if task == "one-class" else DEFAULT_KERNEL


def _carried_kernel(recipe: Recipe, old: Dataset, data: Dataset, task: Task) -> Kernel:
    """A kernel that the user chose for `old` stays, while it applies."""
    is_own = recipe.kernel != _usual_kernel(old, recipe.settings.task)
    return (
        recipe.kernel
        if is_own and recipe.kernel.name in kernels_for(data, task)
        else _usual_kernel(data, task)
    )


def _has_usual_weights(recipe: Recipe, data: Dataset) -> bool:
    return recipe == _with_usual_weights(recipe, data)


def _with_usual_weights(recipe: Recipe, data: Dataset) -> Recipe:
    """Left alone, the hinge loss gains most by ignoring a rare class. The additive kernel learns its rate."""
    needs_weights = (
        OPTIONS["class_weights"].applies(recipe.settings.svm_type) and not recipe.kernel.is_learned
    )
    weights = "balanced" if needs_weights and is_uneven(class_sizes(data)) else None
    return replace(recipe, settings=recipe.settings.changed(class_weights=weights))
