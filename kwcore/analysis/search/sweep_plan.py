"""A grid of parameter values, and the models that its cells stand for."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from kwcore.analysis.validation.folds import Split
from kwcore.data.examples import Examples
from kwcore.errors import InputError, listed, require_number, require_whole
from kwcore.model.settings import OPTIONS, Settings
from kwcore.space.arrays import Matrix, is_sparse
from kwcore.space.kernels import KERNEL_OPTIONS, RBF, Kernel

MAX_CELLS = 400
# In the order in which they are offered.
PARAMETER_NAMES = {
    name: (OPTIONS | KERNEL_OPTIONS)[name].label
    for name in ("cost", "gamma", "degree", "coef0", "nu", "epsilon")
}
# Which way makes a model simpler, the strongest first: a lower degree, a wider tube, a softer margin.
SIMPLER = {"degree": -1, "gamma": -1, "cost": -1, "nu": 1, "epsilon": 1, "coef0": 1}
ON_LOG_SCALE = ("cost", "gamma", "epsilon")


@dataclass(frozen=True, eq=False)
class Plan:
    """Cells are numbered with the last parameter of `grid` changing fastest."""

    examples: Examples
    splits: list[Split]
    kernel: Kernel
    settings: Settings
    grid: dict[str, tuple[float, ...]]
    no_score: str = ""
    """Why there are no splits."""

    @cached_property
    def cells(self) -> list[dict[str, float]]:
        return [dict(zip(self.grid, values, strict=True)) for values in product(*self.grid.values())]

    def recipe(self, cell: int) -> tuple[Kernel, Settings]:
        return _applied(self.kernel, self.settings, self.cells[cell])


def sweepable(kernel: Kernel, settings: Settings) -> list[str]:
    applying = {*settings.tunable, *kernel.parameters}
    return [name for name in PARAMETER_NAMES if name in applying]


def checked_grid(
    grid: Mapping[str, Iterable[float]], kernel: Kernel, settings: Settings
) -> dict[str, tuple[float, ...]]:
    allowed = sweepable(kernel, settings)
    if not isinstance(grid, Mapping) or not grid:
        raise InputError(f"The grid is empty; give values for some of {listed(allowed)}.")
    checked = {}
    for name, values in grid.items():
        if name not in allowed:
            raise InputError(
                f"'{name}' is not a parameter of {settings.svm_type} with a {kernel.name} kernel; "
                f"sweep over {listed(allowed)}."
            )
        if isinstance(values, str) or not isinstance(values, Iterable) or not (values := list(values)):
            raise InputError(f"The grid has no list of values for '{name}'; give at least one.")
        for value in values:
            _applied(kernel, settings, {name: require_number(name, value, -np.inf, np.inf)})
        checked[name] = tuple(dict.fromkeys(map(int if name == "degree" else float, values)))
    if (count := int(np.prod([len(values) for values in checked.values()]))) > MAX_CELLS:
        raise InputError(f"The grid has {count:,} cells, and the limit is {MAX_CELLS}; give fewer values.")
    return checked


def round_gammas(rule: str | None, scaled: Matrix, factors: Iterable[float]) -> tuple[float, ...]:
    """Multiples of the gamma that `rule` gives for these rows, to two digits."""
    gamma = RBF(rule).resolved(scaled).gamma_value
    return tuple(float(f"{factor * gamma:.2g}") for factor in factors)


def preset_values(name: str, kernel: Kernel, scaled: Matrix) -> tuple[float, ...]:
    """A range that usually runs from too simple to too flexible, for these prepared rows."""
    if name == "gamma":
        by_scale = is_sparse(scaled) or kernel.parameters.get("gamma") == "scale"
        return round_gammas("scale" if by_scale else None, scaled, (0.03, 0.1, 0.3, 1, 3))
    return {
        "cost": (0.01, 0.1, 1.0, 10.0, 100.0),
        "degree": (1, 2) if kernel.is_learned else (1, 2, 3, 4),
        "coef0": (0.0, 0.1, 0.3, 1.0, 3.0),
        "nu": (0.05, 0.1, 0.2, 0.35, 0.5),
        "epsilon": (0.01, 0.03, 0.1, 0.3, 1.0),
    }[name]


def parse_values(name: str, text: str) -> tuple[float, ...]:
    """Numbers typed with commas or spaces between them, or "first..last/count" in equal ratios."""
    try:
        if ".." not in text:
            return tuple(sorted(float(word) for word in text.replace(",", " ").replace(";", " ").split()))
        first, _, rest = text.partition("..")
        last, _, count = rest.partition("/")
        steps = require_whole("The number of steps", int(count or 5), 2, MAX_CELLS)
        if name == "degree":
            return tuple(range(int(first), min(int(last), int(first) + MAX_CELLS) + 1))
        spaced = np.geomspace if name in ON_LOG_SCALE else np.linspace
        return tuple(float(f"{value:.3g}") for value in spaced(float(first), float(last), steps))
    except ValueError:
        raise InputError(
            f"'{text}' is not a list of values for {PARAMETER_NAMES.get(name, name)}; "
            "write numbers such as 0.1, 1, 10 or a range such as 0.01..100/5."
        ) from None


def _applied(kernel: Kernel, settings: Settings, values: Mapping[str, float]) -> tuple[Kernel, Settings]:
    of_kernel = {name: value for name, value in values.items() if name in kernel.parameters}
    others = {name: value for name, value in values.items() if name not in of_kernel}
    return kernel.changed(**of_kernel), settings.changed(**others)
