"""Kernel Weights: a kernel SVM written out as weights on features and their products.

Only the names in `__all__` are public. Each is imported when it is first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kwcore.analysis.effects.local_effects import effects
    from kwcore.analysis.effects.reasons import reasons
    from kwcore.analysis.effects.shapley import shapley
    from kwcore.analysis.effects.strengths import pair_strengths
    from kwcore.analysis.estimators import SVMClassifier, SVMRegressor
    from kwcore.analysis.search.sweep import sweep
    from kwcore.analysis.search.tune import tune
    from kwcore.analysis.training import train
    from kwcore.analysis.trust.pair_tests import pair_tests
    from kwcore.analysis.trust.stability import stability
    from kwcore.analysis.validation.scores import score
    from kwcore.analysis.whatif.optimize import optimize
    from kwcore.errors import InputError
    from kwcore.export.calculator.book import calculator
    from kwcore.formats.models.model_import import read_model
    from kwcore.formats.models.sklearn_model import from_sklearn
    from kwcore.formats.tables.data_file import read_data
    from kwcore.model.expansion import expand
    from kwcore.model.feature_map import feature_map
    from kwcore.notebook.findings import findings
    from kwcore.notebook.plot import plot
    from kwcore.notebook.segments import segments
    from kwcore.notebook.show import show
    from kwcore.space.kernels import RBF, Additive, Linear, Polynomial, Sigmoid
    from kwcore.store.model_file import load, save

__all__ = [
    "RBF",
    "Additive",
    "InputError",
    "Linear",
    "Polynomial",
    "SVMClassifier",
    "SVMRegressor",
    "Sigmoid",
    "calculator",
    "effects",
    "expand",
    "feature_map",
    "findings",
    "from_sklearn",
    "load",
    "optimize",
    "pair_strengths",
    "pair_tests",
    "plot",
    "read_data",
    "read_model",
    "reasons",
    "save",
    "score",
    "segments",
    "shapley",
    "show",
    "stability",
    "sweep",
    "train",
    "tune",
]

_HOMES = {
    "InputError": "errors",
    "calculator": "export.calculator.book",
    "SVMClassifier": "analysis.estimators",
    "SVMRegressor": "analysis.estimators",
    "effects": "analysis.effects.local_effects",
    "expand": "model.expansion",
    "feature_map": "model.feature_map",
    "findings": "notebook.findings",
    "from_sklearn": "formats.models.sklearn_model",
    "load": "store.model_file",
    "optimize": "analysis.whatif.optimize",
    "pair_strengths": "analysis.effects.strengths",
    "pair_tests": "analysis.trust.pair_tests",
    "plot": "notebook.plot",
    "read_data": "formats.tables.data_file",
    "read_model": "formats.models.model_import",
    "reasons": "analysis.effects.reasons",
    "save": "store.model_file",
    "score": "analysis.validation.scores",
    "segments": "notebook.segments",
    "shapley": "analysis.effects.shapley",
    "show": "notebook.show",
    "stability": "analysis.trust.stability",
    "sweep": "analysis.search.sweep",
    "train": "analysis.training",
    "tune": "analysis.search.tune",
} | dict.fromkeys(["Additive", "Linear", "Polynomial", "RBF", "Sigmoid"], "space.kernels")


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'kwcore' has no attribute '{name}'")
    return getattr(import_module(f"kwcore.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
