"""From a data set to a model."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from kwcore.data.dataset import Dataset, Label
from kwcore.data.examples import Examples
from kwcore.data.scaler import Scaler, fit_scaler
from kwcore.data.schema import Schema
from kwcore.model.model import Model
from kwcore.model.settings import Settings, settings_for
from kwcore.space.arrays import Floats, Matrix
from kwcore.space.kernels import Kernel, Polynomial, require_kernel
from kwcore.svm.nodes import Nodes, best_nodes
from kwcore.svm.solver import Solution, check_size, solve

DEFAULT_KERNEL = Polynomial()


def train(
    data: Dataset,
    kernel: Kernel = DEFAULT_KERNEL,
    svm_type: str | None = None,
    cost: float = 1.0,
    nu: float = 0.5,
    epsilon: float = 0.1,
    tolerance: float = 1e-3,
    scaling: str = "standard",
    *,
    gaps: str = "fill",
    class_weights: str | Mapping[Label, float] | None = None,
    sample: int | None = None,
) -> Model:
    """Fit an SVM with LIBSVM on all usable rows of `data`. `svm_type` follows the target if left out."""
    settings = settings_for(
        data,
        svm_type,
        cost=cost,
        nu=nu,
        epsilon=epsilon,
        tolerance=tolerance,
        scaling=scaling,
        gaps=gaps,
        class_weights=class_weights,
        sample=sample,
    )
    return train_with(data, require_kernel(kernel), settings)


def train_with(data: Dataset, kernel: Kernel, settings: Settings) -> Model:
    return fit(settings.examples(data), kernel, settings, announce=True)


def fit(examples: Examples, kernel: Kernel, settings: Settings, announce: bool = False) -> Model:
    """Fill, scale and train, all from `examples` alone."""
    problem = prepare(examples, settings)
    kernel = kernel.resolved(problem.scaled.shape[1])
    check_size(kernel, problem.scaled)
    solution = problem.solve(best_nodes(kernel, problem.scaled), kernel, settings, announce)
    return problem.model(solution, kernel, settings)


@dataclass(frozen=True, eq=False)
class Problem:
    """Examples made ready for LIBSVM. Fits that differ only in their parameters can share one."""

    examples: Examples
    scaler: Scaler
    scaled: Matrix
    target_center: float
    target_scale: float

    @property
    def targets(self) -> Floats:
        return (self.examples.targets - self.target_center) / self.target_scale

    def solve(self, nodes: Nodes, kernel: Kernel, settings: Settings, announce: bool = False) -> Solution:
        """The solution, in the target's own units."""
        objective = settings.objective(self.examples.targets, self.examples.classes)
        solution = solve(nodes, self.targets, kernel, objective, announce)
        return replace(solution, dual=solution.dual.in_units(self.target_center, self.target_scale))

    def model(self, solution: Solution, kernel: Kernel, settings: Settings) -> Model:
        return Model(
            svm_type=settings.svm_type,
            kernel=kernel,
            schema=self.examples.schema,
            scaler=self.scaler,
            vectors=self.scaled[solution.support],
            dual=solution.dual,
            classes=self.examples.classes,
            target=self.examples.target,
            settings=settings,
            support=self.examples.positions[solution.support],
            reference=self.scaled,
        )


def prepare(examples: Examples, settings: Settings) -> Problem:
    scaler = fit_scaler(examples.raw, examples.schema, settings.scaling)
    center, scale = 0.0, 1.0
    if settings.task == "regression" and settings.scaling != "none":
        target = fit_scaler(examples.targets[:, None], Schema(("target",)), "standard")
        center, scale = float(target.center[0]), float(target.scale[0])
    return Problem(examples, scaler, scaler.apply(examples.raw), center, scale)
