"""The explicit formula of a model in the data's own units, and what keeping fewer terms costs."""

from dataclasses import dataclass

import numpy as np

from kwcore.errors import InputError, require_whole
from kwcore.export.formula.dialects import DIALECTS
from kwcore.export.formula.lookups import plan_of_lookups
from kwcore.export.formula.plan import Plan
from kwcore.export.formula.products import plan_of_products
from kwcore.export.formula.python import python_source
from kwcore.export.formula.spelling import Spellings
from kwcore.export.formula.sql import sql_source
from kwcore.model.additive.decision import AdditiveDecisions
from kwcore.model.check import MAX_CHECKED_ROWS, r_squared
from kwcore.model.expansion import Expansion, expand
from kwcore.model.model import Model
from kwcore.space.arrays import seeded_subset

MAX_FORMULA_TERMS = 20_000
_KEPT_OF_MANY = 100


@dataclass(frozen=True)
class Cost:
    """The formula beside its model, on the model's data or else on its support vectors."""

    terms_kept: int
    terms_total: int
    """Over all decisions; for a series, up to its cut."""
    r2: float
    """Of the decision that fits worst."""
    largest_error: float
    same_predictions: float | None
    """The share of rows; None for regression."""
    rows: int
    on_data: bool


@dataclass(frozen=True, eq=False, repr=False)
class Formula:
    plan: Plan
    cost: Cost
    exact: bool
    """Whether it holds every term of the model, so that only rounding may differ."""
    max_degree: int

    def __repr__(self) -> str:
        return f"<Formula: {self.summary}>"

    @property
    def summary(self) -> str:
        """How close it is to the model, in words that hold no text of the user's."""
        cost = self.cost
        if self.exact:
            return f"Exact, with all {cost.terms_kept:,} terms."
        kept = (
            f"Approximate: {cost.terms_kept:,} of {cost.terms_total:,} terms up to degree {self.max_degree}."
        )
        same = "" if cost.same_predictions is None else f", {cost.same_predictions:.2%} predicted the same"
        return (
            f"{kept} Against the model, on {cost.rows:,} {'rows' if cost.on_data else 'support vectors'}: "
            f"R^2 {cost.r2:.6g}, largest error {cost.largest_error:.3g}{same}."
        )

    def python(self, spellings: Spellings | None = None) -> str:
        """A module with predict(row) and decision_values(row) that needs only Python itself."""
        return python_source(self.plan, self.summary, spellings or {})

    def sql(self, table: str = "data", dialect: str = "sqlite", spellings: Spellings | None = None) -> str:
        """A SELECT of the table's columns with the decision values and the prediction."""
        return sql_source(self.plan, self.summary, DIALECTS[dialect], table, spellings or {})


def usual_count(expansion: Expansion) -> int | None:
    """How many terms to keep unless asked; None for all. It judges by this one decision."""
    room = MAX_FORMULA_TERMS // len(expansion.model.class_pairs)
    if expansion.term_count <= room:
        return None
    return room if expansion.model.schema.has_rare_inputs else _KEPT_OF_MANY


def formula(model: Model, count: int | None = None, max_degree: int | None = None) -> Formula:
    """Every decision written out. `count` keeps only that many terms of each, the largest by weight."""
    model.schema.require_no_steps("written as a formula")
    count = None if count is None else require_whole("count", count, 0, 10**12)
    tables, total, cut, complete = [], 0, 0, True
    room = MAX_FORMULA_TERMS
    for pair in model.class_pairs:
        expansion = expand(model, pair, max_degree)
        terms = _term_count(expansion)
        kept = terms if count is None else min(count, terms)
        if kept > room:
            raise InputError(
                f"The formula has more than {MAX_FORMULA_TERMS:,} terms, the most that are written out. "
                f"Keep only the largest {MAX_FORMULA_TERMS // len(model.class_pairs):,} or fewer of each "
                "decision, or lower the degree."
            )
        tables.append(expansion.largest(kept))
        room, total, cut = room - kept, total + terms, max(cut, expansion.max_degree)
        complete &= expansion.exact and kept == terms
    if isinstance(model.decisions, AdditiveDecisions):
        plan = plan_of_lookups(model, model.decisions.tables, tables)
    else:
        plan = plan_of_products(model, tables)
    return Formula(plan, _cost(plan, sum(map(len, tables)), total), complete, cut)


def _term_count(expansion: Expansion) -> int:
    """For sparse vectors, `term_count` is only a bound."""
    return sum(map(len, expansion.tables())) if expansion.model.schema.sparse else expansion.term_count


def _cost(plan: Plan, kept: int, total: int) -> Cost:
    model = plan.model
    rows = next(rows for rows in (model.reference, model.saved_rows, model.vectors) if rows is not None)
    rows = rows[seeded_subset(rows.shape[0], MAX_CHECKED_ROWS)]
    with np.errstate(over="ignore", invalid="ignore"):
        exact, written = model.all_decisions(rows), plan.decisions(rows)
        same = model.predictions_from(exact) == model.predictions_from(written)
        exact, written = model.link.apply(exact), model.link.apply(written)
    return Cost(
        terms_kept=kept,
        terms_total=total,
        r2=min(map(r_squared, exact.T, written.T)),
        largest_error=float(np.nan_to_num(np.abs(exact - written), nan=np.inf, posinf=np.inf).max(initial=0)),
        same_predictions=None if model.task == "regression" else float(same.mean()) if len(same) else 1.0,
        rows=len(same),
        on_data=model.reference is not None or model.saved_rows is not None,
    )
