"""Which models a calculator can hold, and the plan of one that it can."""

from dataclasses import replace

import numpy as np

from kwcore.errors import InputError, listed
from kwcore.export.formula.lookups import plan_of_lookups
from kwcore.export.formula.plan import Plan
from kwcore.export.formula.results import require_votes_or_two_classes
from kwcore.export.formula.writing import formula
from kwcore.model.additive.decision import AdditiveDecisions
from kwcore.model.additive.fitting import additive_refusal
from kwcore.model.expansion import expand
from kwcore.model.model import Model
from kwcore.space.additive.tables import Tables, shares_of
from kwcore.space.arrays import Floats, Matrix, seeded_subset

# Beyond these, a workbook with room for a few hundred rows is too slow to open.
MAX_TERMS, MAX_COLUMNS, MAX_CLASSES = 2000, 300, 10
_USUAL_ROWS = 5000


def require_calculator(model: Model) -> None:
    """Refuses a model that does not fit, and names the nearest one that does."""
    schema, kernel = model.schema, model.kernel
    schema.require_no_steps("made into a calculator")
    require_votes_or_two_classes(model)
    if split := [column.name for column in schema.split_columns]:
        raise InputError(
            f"Excel cannot split the text in {listed(split)}. Train without it, or take the Python function."
        )
    for count, limit, what, remedy in (
        (len(schema.inputs), MAX_COLUMNS, "columns", "Train on the columns that matter most"),
        (len(model.classes), MAX_CLASSES, "classes", "Merge some classes on Data"),
    ):
        if count > limit:
            raise InputError(f"The model has {count:,} {what}, and a calculator holds {limit:,}. {remedy}.")
    nearest = "the linear kernel" if additive_refusal(schema, model.task) else "the additive kernel"
    if kernel.last_degree is None:
        raise InputError(
            f"The {kernel.name} kernel is a series without end, so a calculator would give other answers "
            f"than the model. The nearest model that fits has {nearest}."
        )
    if (terms := expand(model).term_count * len(model.class_pairs)) > MAX_TERMS:
        nearest = "no pairs, or fewer columns" if kernel.is_learned or kernel.last_degree == 1 else nearest
        raise InputError(
            f"The model has {terms:,} terms, and a calculator holds {MAX_TERMS:,}. "
            f"The nearest model that fits has {nearest}."
        )


def usual_rows(model: Model) -> Matrix:
    """Prepared rows to take averages over. The workbook gets none of them."""
    rows = next(rows for rows in (model.reference, model.saved_rows, model.vectors) if rows is not None)
    return rows[seeded_subset(rows.shape[0], _USUAL_ROWS)]


def plan_for(model: Model) -> Plan:
    require_calculator(model)
    rows = usual_rows(model)
    if not isinstance(model.decisions, AdditiveDecisions) or not rows.shape[0]:
        return formula(model).plan
    codes = model.schema.codes(rows)
    terms = [expand(model, pair).largest(MAX_TERMS) for pair in model.class_pairs]
    return plan_of_lookups(model, [_centred(tables, codes) for tables in model.decisions.tables], terms)


def _centred(tables: Tables, codes: Floats) -> Tables:
    """The same function, with each surface's average along either column moved to the curves.

    A column's curve and half of each of its surfaces, less their means, are then its Shapley value.
    """
    masses = [shares.sum(axis=0) / len(codes) for shares in shares_of(tables.axes, codes)]
    curves, surfaces = list(tables.curves), {}
    for (first, second), surface in tables.surfaces.items():
        down, across = surface @ masses[second], masses[first] @ surface
        curves[first], curves[second] = curves[first] + down, curves[second] + across
        surfaces[first, second] = surface - np.add.outer(down, across)
    return replace(tables, curves=tuple(curves), surfaces=surfaces)
