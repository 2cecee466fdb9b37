"""The names that things go by everywhere, and the marks that let each medium quote users' text safely."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, replace

from kwcore.analysis.search.sweep_plan import PARAMETER_NAMES
from kwcore.model.model import ClassPair, Model
from kwcore.store.run import Recipe, Run
from kwcore.svm.objective import PARAMETERS_OF

_MARK = "\x1f"
KERNEL_NAMES = {"polynomial": "Polynomial", "rbf": "RBF", "linear": "Linear", "sigmoid": "Sigmoid"}
SVM_NAMES = {
    "c-svc": "C-SVC",
    "nu-svc": "nu-SVC",
    "epsilon-svr": "epsilon-SVR",
    "nu-svr": "nu-SVR",
    "one-class": "One-class",
}
SCALING_NAMES = {"standard": "Standardised", "range": "From −1 to 1", "none": "Unscaled"}
MEASURE_HELP = {
    "weight": "Weight is the term's coordinate of w in the kernel's feature space.",
    "coefficient": "Coefficient is the number in front of the product of scaled features.",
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

    def toward(self, sign: float) -> str:
        return f"toward {self.positive if sign > 0 else self.negative}"

    @property
    def colours(self) -> str:
        if self.is_regression:
            return f"Orange raises {self.value}, and blue lowers it."
        return unmarked(f"Orange pushes {self.toward(1)}, blue {self.toward(-1)}.")


def class_text(model: Model, label: object) -> str:
    """A class in a sentence. "Yes" or "1" says nothing without the name of its column."""
    name = str(label)
    speaks = sum(map(str.isalpha, name)) > 1 and name.casefold() not in ("yes", "no", "true", "false")
    return mark(name if speaks else f"{model.target or 'class'} = {name}")


def sides_of(model: Model, classes: ClassPair) -> Sides:
    if classes is not None:
        return Sides(class_text(model, classes[0]), class_text(model, classes[1]))
    if model.task == "one-class":
        return Sides("an outlier", "an inlier")
    target = mark(model.target) if model.target else "prediction"
    return Sides(
        f"a lower {target}", f"a higher {target}", model.target or "the prediction", is_regression=True
    )


def settings_of(recipe: Recipe, imported: bool = False) -> dict[str, str]:
    """Name and value of each setting that applies. A model file does not hold the last few."""
    kernel, settings = recipe.kernel, recipe.settings
    shown = {"Type": SVM_NAMES[settings.svm_type], "Kernel": KERNEL_NAMES[kernel.name]}
    shown |= {name: "auto" if value is None else f"{value:.4g}" for name, value in kernel.parameters.items()}
    if imported:
        return shown
    shown |= {
        PARAMETER_NAMES[name]: f"{getattr(settings, name):g}" for name in PARAMETERS_OF[settings.svm_type]
    }
    shown |= {
        "Features": SCALING_NAMES[settings.scaling],
        "Gaps": settings.gaps,
        "Tolerance": f"{settings.tolerance:g}",
    }
    if weights := settings.class_weights:
        shown["Class weights"] = (
            weights if isinstance(weights, str) else ", ".join(f"{a}: {b:g}" for a, b in weights)
        )
    return shown | ({"Sample": f"{settings.sample:,} rows"} if settings.sample else {})


def recipe_line(recipe: Recipe, imported: bool = False, without: Container[str] = ()) -> str:
    shown = settings_of(recipe, imported)
    wanted = [name for parameter, name in PARAMETER_NAMES.items() if parameter not in without]
    values = [f"{name} {value}" for name, value in shown.items() if name in wanted]
    sample = [f"sample of {shown['Sample']}"] if "Sample" in shown else []
    return ", ".join([shown["Type"], shown["Kernel"], *values, *sample])


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:,.1f} h"


def facts_of(run: Run) -> dict[str, str]:
    """A trained run's file, size and settings."""
    assert run.model is not None
    facts = {"File": run.main_file.name} | ({"Target": run.model.target} if run.model.target else {})
    facts |= settings_of(replace(run.recipe, kernel=run.model.kernel), run.imported)
    return facts | {
        "Number of features": f"{len(run.model.features):,}",
        "Support vectors": f"{run.model.vectors.shape[0]:,}",
    }
