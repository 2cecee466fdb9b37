"""A kernel's series as a formula: sums of products of prepared features."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from kwcore.data.columns.language import Language
from kwcore.export.formula.plan import Plan, Sum, Term, Variable
from kwcore.export.formula.values import symbols
from kwcore.model.model import Model
from kwcore.model.term_table import NO_FACTOR, TermTable
from kwcore.space.arrays import Floats

# Multiplying out (x − center) costs about as many digits as center / scale has.
_HARMLESS_OFFSET = 1e3
# Products of raw values stay well within what a float holds.
_LARGEST_EXPONENT = 100
# Under the RBF envelope a term adds at most its weight. Products of less than this could underflow.
_NEGLIGIBLE_WEIGHT = 1e-50


@dataclass(frozen=True, eq=False)
class Feature(Variable):
    """(value − center) / divisor, where the value is a feature after the steps that come before scaling."""

    model: Model
    center: float
    divisor: float

    def written(self, language: Language, cell: str) -> str:
        schema, steps, (at,) = self.model.schema, self.model.scaler.before_scaling, self.features
        value = self.kind.written(language, cell, at - schema.features_of(self.kind.name).start)
        if schema.is_all_sparse:
            value, steps = language.filled(value, None), steps.reshaping
        value = steps.written(language, value, at)
        centred = f"{value} {language.signed(-self.center)}" if self.center else value
        return centred if self.divisor == 1 else f"({centred}) / {language.number(self.divisor)}"

    def values(self, prepared: Floats) -> Floats:
        scaler, (at,) = self.model.scaler, self.features
        offset = (scaler.center[at] - self.center) / self.divisor
        return np.asarray(prepared[:, 0] * (scaler.scale[at] / self.divisor) + offset)


@dataclass(frozen=True, eq=False)
class Product(Term):
    coefficient: float

    def written(self, language: Language) -> str:
        return " * ".join([language.signed(self.coefficient), *(each.symbol for each in self.variables)])

    def values(self, variables: Mapping[str, Floats]) -> Floats | float:
        return math.prod((variables[each.symbol] for each in self.variables), start=self.coefficient)


def plan_of_products(model: Model, tables: Sequence[TermTable]) -> Plan:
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
    symbol = symbols("u")
    variables = {
        at: Feature(
            symbol(model.features[at]),
            schema.kind(schema.inputs[schema.owners[at]]),
            range(at, at + 1),
            model,
            float(centers[at]),
            float(scaler.scale[at] / folded[at]),
        )
        for at in (range(scaler.width) if gamma else used[used != NO_FACTOR].tolist())
    }
    sums = [
        _sum(table, float(intercept), variables, folded, np.where(multiplied_out, offsets, 0), bool(gamma))
        for table, intercept in zip(tables, model.decisions.intercepts, strict=True)
    ]
    squares = [Product((u, u), float(gamma / folded[at] ** 2)) for at, u in variables.items() if gamma]
    return Plan.of(model, list(variables.values()), sums, squares)


def _sum(
    table: TermTable,
    intercept: float,
    variables: dict[int, Feature],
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
            terms.append(Product(factors, coefficient))
    return Sum(tuple(terms), intercept)
