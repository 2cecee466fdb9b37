"""The lines of a calculator: what is typed or made, what is usual for it, and how much it matters."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from kwcore.data.cells.labels import GAP_LEVEL, OTHER_LEVEL
from kwcore.data.shaping.steps import first_name
from kwcore.export.formula.lookups import Place
from kwcore.export.formula.plan import Plan, Term
from kwcore.export.formula.spelling import Spelling, Spellings
from kwcore.export.formula.values import Cell, Made
from kwcore.space.arrays import Floats, Matrix, dense, rounded


@dataclass(frozen=True, eq=False)
class Entry:
    """A cell that is read, or a column that is made for the model."""

    value: Cell | Made
    name: str
    column: str | None
    """The model's column that it is, if any."""
    choices: tuple[str, ...]
    ends: tuple[float, float] | None
    usual: float | str | None
    if_empty: str
    """The problem that a gap is; "" where gaps are a level like the others."""

    @property
    def is_typed(self) -> bool:
        return isinstance(self.value, Cell)


@dataclass(frozen=True, eq=False)
class Shares:
    """How a decision's terms are shared among its columns. A term of several is split evenly."""

    groups: dict[tuple[str, ...], list[Term]]
    """The terms, by their columns."""
    means: dict[str, float]
    """Each column's average share."""
    added: dict[str, Floats]
    """For each usual row, its share less that average."""

    @classmethod
    def of(cls, plan: Plan, decision: int, rows: Matrix) -> "Shares":
        groups = defaultdict(list)
        for term in plan.sums[decision].terms:
            groups[tuple(dict.fromkeys(each.kind.source for each in term.variables))].append(term)
        shares = {column: np.zeros(max(rows.shape[0], 1)) for column in plan.columns}
        for part, variables in plan.variable_values(rows):
            for columns, terms in groups.items():
                share = sum(term.values(variables) for term in terms) / len(columns)
                for column in columns:
                    shares[column][part] += share
        means = {column: float(own.mean()) for column, own in shares.items()}
        return cls(dict(groups), means, {column: own - means[column] for column, own in shares.items()})


def entries_of(plan: Plan, rows: Matrix, spellings: Spellings) -> list[Entry]:
    """The cells in the file's order, then the made columns."""
    model, schema = plan.model, plan.model.schema
    column_of = {symbol: column for column, symbol in plan.columns.items()}
    knots = {each.kind.name: each.axis.knots for each in plan.variables if isinstance(each, Place)}
    raw, fillable = model.scaler.raw(dense(rows)), model.signature.fillable
    order = {name: place for place, name in enumerate(schema.file_order)}

    def entry(value: Cell | Made) -> Entry:
        column = column_of.get(value.symbol)
        name = value.column if isinstance(value, Cell) else column or value.step.name
        choices, ends = _choices(value, spellings), None
        usual: float | str | None = None
        if column is not None and len(raw):
            kind = schema.kind(column)
            codes = kind.codes(raw[:, schema.features_of(column)])
            if len(codes := codes[~np.isnan(codes)]) and kind.levels:
                level = kind.levels[np.bincount(codes.astype(np.int64)).argmax()]
                usual = level if level in choices and first_name(schema.steps, column) == name else None
            elif len(codes):
                low, high = (float(f"{end(knots.get(column, codes)):.12g}") for end in (np.min, np.max))
                middle = rounded(
                    [np.quantile(codes, 0.5, method="lower"), *np.quantile(codes, [0.02, 0.98])]
                )[0]
                ends, usual = (low, high), float(np.clip(middle, low, high))
        if_empty = "empty" if column is None or column in fillable else "needed"
        is_level = GAP_LEVEL in schema.levels.get(column or "", ())
        return Entry(value, name, column, choices, ends, usual, "" if is_level else if_empty)

    cells = sorted(plan.cells, key=lambda cell: order.get(cell.column, len(order)))
    return [*map(entry, cells), *(entry(made) for made in plan.made if made.symbol in column_of)]


def by_importance(entries: list[Entry], shares: list[Shares]) -> list[Entry]:
    """The typed entries and then the made ones, each with those first that move the decisions most."""
    sizes: dict[str, float] = defaultdict(float)

    def credit(value: Cell | Made, size: float) -> None:
        sizes[value.symbol] = max(size, sizes[value.symbol])
        for operand in value.operands if isinstance(value, Made) else ():
            if size > sizes[operand.symbol]:
                credit(operand, size)

    for entry in entries:
        if entry.column is not None:
            credit(entry.value, sum(float(each.added[entry.column].std()) for each in shares))
    return sorted(entries, key=lambda entry: (not entry.is_typed, -sizes[entry.value.symbol]))


def _choices(value: Cell | Made, spellings: Spellings) -> tuple[str, ...]:
    """What a drop-down list offers: a category's levels, or those that a step merges."""
    if not isinstance(value, Cell) or value.kind != "level":
        return ()
    known = {**value.levels, **spellings.get(value.column, Spelling()).listed}
    is_merged = value.other_level not in (None, OTHER_LEVEL)
    texts = [text for text, level in known.items() if level is not None and (is_merged or text == level)]
    return tuple(text for text in texts if text not in ("", GAP_LEVEL, OTHER_LEVEL))
