"""What a formula computes from raw columns, before it is written in any language."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from kwcore.data.columns.kinds import Kind
from kwcore.data.columns.language import Language
from kwcore.data.shaping.steps import needed, which_rows
from kwcore.export.formula.values import Cell, Made, symbols, values_for
from kwcore.model.model import Model
from kwcore.model.term_table import NO_FACTOR, TermTable
from kwcore.space.arrays import Floats

# Multiplying out (x − center) costs about as many digits as center / scale has.
_HARMLESS_OFFSET = 1e3
# Products of raw values stay well within what a float holds.
_LARGEST_EXPONENT = 100
# Under the RBF envelope a term adds at most its weight. Products of less than this could underflow.
_NEGLIGIBLE_WEIGHT = 1e-50


@dataclass(frozen=True)
class Variable:
    """(value − center) / divisor, where the value is a feature after the steps that come before scaling."""

    symbol: str
    kind: Kind
    feature: int
    center: float
    divisor: float
    decay: float
    """Its share of the RBF envelope, exp(−Σ decay × variable²); 0 for other kernels."""


@dataclass(frozen=True)
class Sum:
    """A decision: envelope × Σ coefficient × product of variables, plus the intercept."""

    terms: tuple[tuple[float, tuple[Variable, ...]], ...]
    intercept: float


@dataclass(frozen=True, eq=False)
class Plan:
    model: Model
    values: tuple[Cell | Made, ...]
    columns: Mapping[str, str]
    """The symbol among `values` of each column that variables come from."""
    variables: tuple[Variable, ...]
    sums: tuple[Sum, ...]
    """One for each of the model's class pairs."""

    @property
    def made(self) -> list[Made]:
        return [value for value in self.values if isinstance(value, Made)]

    @property
    def has_envelope(self) -> bool:
        return self.model.kernel.is_radial

    @property
    def class_pairs(self) -> list[tuple[int, int, bool]]:
        """For each decision: the negative and positive class, and whether exactly 0 is positive."""
        order = self.model.decisions.labels
        return [(a, b, order.index(a) < order.index(b)) for a, b in self.model.decisions.pairs]

    @property
    def notes(self) -> list[str]:
        """For the formula's first lines. Each stays on its line, whatever names it holds."""
        model, steps = self.model, self.model.schema.steps
        notes = [f"Trained only on rows where {which_rows(steps)}."] if which_rows(steps) else []
        notes += map(str, needed(steps, self.columns))
        if model.calibration is not None:
            notes.append(
                "The prediction goes by the decision values, so it is not always the likeliest class."
            )
        return ["".join(char if char.isprintable() else " " for char in note) for note in notes]

    def written(self, language: Language, variable: Variable, cell: str) -> str:
        """The variable as an expression of its column's cell."""
        schema, steps = self.model.schema, self.model.scaler.before_scaling
        own = variable.feature - schema.features_of(variable.kind.name).start
        value = variable.kind.written(language, cell, own)
        if schema.is_all_sparse:
            value, steps = language.filled(value, None), steps.reshaping
        value = steps.written(language, value, variable.feature)
        centred = f"{value} {language.signed(-variable.center)}" if variable.center else value
        return centred if variable.divisor == 1 else f"({centred}) / {language.number(variable.divisor)}"


def plan_of(model: Model, tables: Sequence[TermTable]) -> Plan:
    """Scales go into the coefficients. Centres stay in the variables, unless the formula is linear.

    Multiplying out (x − 10⁹)² would leave huge terms that cancel, and no digits.
    """
    schema, scaler = model.schema, model.scaler
    gamma = model.kernel.gamma_value if model.kernel.is_radial else 0.0
    degree = max(2 if gamma else 1, *(int(table.degrees.max(initial=0)) for table in tables))
    folded = np.where(np.abs(np.log10(scaler.scale)) * degree < _LARGEST_EXPONENT, scaler.scale, 1)
    offsets = scaler.center / scaler.scale
    multiplied_out = (np.abs(offsets) < _HARMLESS_OFFSET) & (degree == 1)
    centers = np.where(multiplied_out, 0, scaler.center)

    used = np.unique(np.concatenate([table.factors.ravel() for table in tables]))
    places = range(scaler.width) if gamma else used[used != NO_FACTOR].tolist()
    symbol = symbols("u")
    variables = {
        at: Variable(
            symbol(model.features[at]),
            schema.kind(schema.inputs[schema.owners[at]]),
            at,
            float(centers[at]),
            float(scaler.scale[at] / folded[at]),
            float(gamma / folded[at] ** 2) if gamma else 0.0,
        )
        for at in places
    }
    sums = [
        _sum(table, float(intercept), variables, folded, np.where(multiplied_out, offsets, 0), bool(gamma))
        for table, intercept in zip(tables, model.decisions.intercepts, strict=True)
    ]
    values, columns = values_for(schema, dict.fromkeys(each.kind.source for each in variables.values()))
    return Plan(model, tuple(values), columns, tuple(variables.values()), tuple(sums))


def product(coefficient: float, factors: Sequence[Variable], language: Language) -> str:
    """A term without its sign."""
    return " * ".join([language.number(abs(coefficient)), *(variable.symbol for variable in factors)])


def _sum(
    table: TermTable,
    intercept: float,
    variables: dict[int, Variable],
    folded: Floats,
    offsets: Floats,
    enveloped: bool,
) -> Sum:
    if enveloped:
        table = table.take(np.flatnonzero(np.abs(table.weight) > _NEGLIGIBLE_WEIGHT))
    # NO_FACTOR, being −1, picks the value that is appended.
    coefficients = table.coefficient / np.append(folded, 1)[table.factors].prod(axis=1)
    intercept -= float(table.coefficient @ np.append(offsets, 0)[table.factors].sum(axis=1))
    terms = []
    for coefficient, row in zip(coefficients.tolist(), table.factors.tolist(), strict=True):
        factors = tuple(variables[at] for at in row if at != NO_FACTOR)
        if not (factors or enveloped):
            intercept += coefficient
        elif coefficient:
            terms.append((coefficient, factors))
    return Sum(tuple(terms), intercept)
