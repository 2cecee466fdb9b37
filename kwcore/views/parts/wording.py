"""The names that things go by everywhere, and the marks that let each medium quote users' text safely."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from kwcore.analysis.findings.results import Findings
from kwcore.data.cells.text import cell_text
from kwcore.data.shaping.steps import as_list
from kwcore.model.model import ClassPair, Direction, Model
from kwcore.model.settings import OPTIONS, pair_positions
from kwcore.options import Option
from kwcore.space.kernels import Kernel
from kwcore.store.run import Recipe, Run
from kwcore.svm.objective import SVM_NAMES
from kwcore.views.parts.palette import UP_AND_DOWN, Poles
from kwcore.workspace.recipes import PREPARATION_OPTIONS

_MARK = "\x1f"
SHAPES = {
    1: "single columns",
    2: "columns and their pairs",
    3: "columns, pairs and triples",
    None: "smooth curves",
}
MEASURE_HELP = {
    "weight": "Weight is how much the model leans on a term: its coordinate in the kernel's feature space.",
    "coefficient": "Coefficient is the number in front of the term, as a product of scaled features.",
    "effect": "Effect is how far the term moves the decision value over the data (its standard deviation).",
}


def mark(name: object) -> str:
    return f"{_MARK}{str(name).replace(_MARK, ' ')}{_MARK}"


def pieces(sentence: str) -> Iterator[tuple[str, bool]]:
    """Each stretch of a sentence, and whether it is a marked name."""
    return ((text, bool(place % 2)) for place, text in enumerate(sentence.split(_MARK)) if text)


def unmarked(sentence: str) -> str:
    return sentence.replace(_MARK, "")


@dataclass(frozen=True)
class Sides:
    """What negative and positive decision values stand for."""

    negative: str
    positive: str
    value: str = "decision value"
    is_regression: bool = False
    poles: Poles = UP_AND_DOWN
    is_logarithmic: bool = False
    """Whether decision values are the logarithm of `value`."""

    @property
    def decision(self) -> str:
        """What an axis of decision values is called."""
        return f"log of {self.value}" if self.is_logarithmic else self.value

    def toward(self, sign: float) -> str:
        return f"toward {self.positive if sign > 0 else self.negative}"

    @property
    def colours(self) -> str:
        if self.is_regression:
            return f"Orange raises {self.value}, and blue lowers it."
        low, high = self.poles.names
        return unmarked(f"{high.capitalize()} pushes {self.toward(1)}, {low} {self.toward(-1)}.")


@dataclass(frozen=True)
class Unit:
    """What an amount that a column adds is an amount of."""

    outcome: str
    """As it opens a sentence."""
    change: str
    suffix: str = ""

    @property
    def is_ratio(self) -> bool:
        return self.suffix == "%"


def class_text(model: Model | Direction | Findings, label: object) -> str:
    """A class in a sentence. "Yes" or "1" says nothing without the name of its column."""
    name = str(label)
    speaks = sum(map(str.isalpha, name)) > 1 and name.casefold() not in ("yes", "no", "true", "false")
    return mark(name if speaks else f"{model.target or 'class'} = {name}")


def are_of(model: Model | Direction, label: object) -> str:
    """What is said of rows in a class: "are bad", or "have Churn = Yes"."""
    text = class_text(model, label)
    return f"{'are' if text == mark(label) else 'have'} {text}"


def sides_of(model: Model | Direction, classes: ClassPair) -> Sides:
    if classes is not None:
        places = model.places if isinstance(model, Direction) else pair_positions(model.classes, classes)
        return Sides(class_text(model, classes[0]), class_text(model, classes[1]), poles=Poles(*places))
    if model.task == "one-class":
        return Sides("an outlier", "an inlier")
    target = mark(model.target) if model.target else "prediction"
    is_logarithmic = model.is_logarithmic if isinstance(model, Direction) else model.link.is_logarithmic
    value = model.target or "the prediction"
    return Sides(f"a lower {target}", f"a higher {target}", value, True, is_logarithmic=is_logarithmic)


def unit_of(model: Model | Direction, classes: ClassPair, suffix: str = "") -> Unit:
    """With a `suffix`, amounts are in percent, or for classes in points of chance."""
    sides = sides_of(model, classes)
    if classes is None:
        return Unit(sides.value, f"Change in {sides.value}{', in percent' if suffix else ''}", suffix)
    is_of_many = not isinstance(model, Direction) and len(model.classes) > 2
    subject = unmarked(f"{sides.positive} over {classes[0]}" if is_of_many else sides.positive)
    if suffix:
        return Unit(f"The chance of {subject}", f"Change in the chance of {subject}, in points", suffix)
    return Unit(f"The pull toward {subject}", f"Change in the decision value, toward {subject}")


def settings_of(recipe: Recipe, imported: bool = False) -> dict[str, str]:
    """Name and value of each setting that applies. A model file does not hold the training options."""
    values = _values(recipe, imported)
    return {"Kernel": recipe.kernel.label} | {
        option.label: option.shown(value) for option, value in values.items()
    }


def recipe_line(recipe: Recipe, imported: bool = False, without: Iterable[str] = ()) -> str:
    """The kernel, its parameters, and every other setting that is not at its default."""
    settings = [
        _setting(option, value)
        for option, value in _values(recipe, imported).items()
        if option.name not in ("svm_type", *without) and (option.tunable or value != option.default)
    ]
    return ", ".join([SVM_NAMES[recipe.settings.svm_type], recipe.kernel.label, *settings])


def plain_recipe_line(recipe: Recipe) -> str:
    """The model's shape in plain words, and only those settings that are not at their defaults."""
    kernel, svm_type = recipe.kernel, recipe.settings.svm_type
    settings = [
        _setting(option, value)
        for option, value in _values(recipe, imported=False).items()
        if option.name not in ("svm_type", "degree") and value != option.default
    ]
    unusual = [SVM_NAMES[svm_type]] * (svm_type not in ("c-svc", "epsilon-svr"))
    return ", ".join([f"a model of {shape_of(kernel)}", *unusual, *settings])


def shape_of(kernel: Kernel) -> str:
    shape = SHAPES.get(kernel.last_degree, f"products of up to {kernel.last_degree} columns")
    if kernel.is_learned:
        shape = "curves and pairs" if kernel.last_degree == 2 else "curves"
    return f"{shape} ({kernel.label if kernel.is_radial else kernel.name})"


def _setting(option: Option, value: object) -> str:
    if option.tunable:
        return f"{option.label} {option.shown(value)}"
    return option.label.lower() + f": {option.shown(value)}" * (option.kind is not bool)


def _values(recipe: Recipe, imported: bool) -> dict[Option, object]:
    svm_type, values = recipe.settings.svm_type, recipe.kernel.parameters | recipe.settings.parameters
    options = [OPTIONS["svm_type"]] if imported else OPTIONS.values()
    return {
        option: values[option.name]
        for option in (*recipe.kernel.options().values(), *options)
        # The pages give chances and ranges for every model that they train, so "no" would be untrue.
        if option.applies(svm_type) and (option is not OPTIONS["probability"] or recipe.settings.probability)
        if not (recipe.kernel.is_learned and option.name in PREPARATION_OPTIONS)
    }


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:,.1f} h"


def missing_sentences(options: Mapping[str, Any]) -> dict[str, str]:
    """By column, from `read_data`'s options as the dashboard writes them."""
    return {
        column: f"In {mark(column)}, {' or '.join(map(cell_text, as_list(values)))} counts as missing."
        for column, values in options.get("missing", {}).items()
    }


def facts_of(run: Run) -> dict[str, str]:
    """A trained run's file, shaping, settings and size."""
    assert run.model is not None
    shaping = [*missing_sentences(run.options).values(), *map(str, run.model.schema.steps)]
    return model_facts(run) | {f"Shaping {place}": unmarked(step) for place, step in enumerate(shaping, 1)}


def model_facts(run: Run) -> dict[str, str]:
    """A trained run's file, settings and size."""
    assert run.model is not None
    facts = {"File": run.main_file.name} | ({"Target": run.model.target} if run.model.target else {})
    facts |= settings_of(replace(run.recipe, kernel=run.model.kernel), run.imported)
    if run.model.kernel.is_learned:
        return facts | {"Number of columns": f"{len(run.model.term_names):,}"}
    return facts | {
        "Number of features": f"{len(run.model.features):,}",
        f"{run.model.solver.vector_name.capitalize()}s": f"{run.model.vectors.shape[0]:,}",
    }
