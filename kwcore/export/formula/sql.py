"""A formula as one SELECT. Users' text enters only as a quoted name or a quoted value."""

import math
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

from kwcore.analysis.validation.predictions import chance_names, decision_names
from kwcore.errors import InputError
from kwcore.export.formula.dialects import KEPT_LINE_END, Dialect
from kwcore.export.formula.plan import Plan, Sum, Variable, product
from kwcore.export.formula.spelling import Spelling, Spellings
from kwcore.export.formula.sql_cells import cell_sql, made_sql
from kwcore.export.formula.values import Cell
from kwcore.svm.calibration import Calibration

# Expressions by name. Each layer sees only the names of the layer before it.
Layer: TypeAlias = Mapping[str, str]

_ROW = "source_row"
# SQLite and DuckDB nest a sum one level for each term, and have a limit.
_TERMS_IN_A_GROUP = 50
# Beyond it the envelope leaves nothing of any term, and PostgreSQL takes the underflow for an error.
_MAX_DISTANCE = 500
_MAX_LOG_ODDS = math.log(1e7 - 1)


def require_sql(plan: Plan, sql: Dialect) -> None:
    for variable in plan.variables:
        _variable(sql, plan, variable)
    if max(len(plan.variables), len(plan.values) + len(plan.sums) + 2) >= sql.max_columns:
        raise InputError(
            f"The formula needs {len(plan.variables):,} features and {len(plan.sums):,} decision values, "
            f"and {sql.title} takes about {sql.max_columns:,} columns. Keep fewer terms, or export Python."
        )


def sql_source(plan: Plan, summary: str, sql: Dialect, table: str, spellings: Spellings) -> str:
    require_sql(plan, sql)
    model, cells = plan.model, [value for value in plan.values if isinstance(value, Cell)]
    spelled = {cell.column: spellings.get(cell.column, Spelling(cell.column)) for cell in cells}
    headers = [spelling.header.strip(sql.trimmed) for spelling in spelled.values()]
    own = dict(zip(spelled, _free_names(sql, headers), strict=True))
    taken = [*own.values(), *model.schema.file_order, model.target or ""]
    prediction, *decisions = map(sql.name, _free_names(sql, ["prediction", *decision_names(model)], taken))
    decisions = [prediction] if model.task == "regression" else decisions

    read = {
        cell.symbol: cell_sql(sql, f"{_ROW}.{sql.name(own[cell.column])}", cell, spelled[cell.column])
        for cell in cells
    }
    layers = [read]
    for depth in sorted({value.depth for value in plan.made}):
        new = {value.symbol: made_sql(sql, value) for value in plan.made if value.depth == depth}
        layers.append({symbol: symbol for symbol in layers[-1]} | new)
    layers.append({variable.symbol: _variable(sql, plan, variable) for variable in plan.variables})
    if plan.has_envelope:
        distance = _total(sql, [(each.decay, (each, each)) for each in plan.variables])
        layers.append({symbol: symbol for symbol in layers[-1]} | {"distance": distance})
    values = {name: _decision(sql, plan, each) for name, each in zip(decisions, plan.sums, strict=True)}
    query = _scored(sql, table, [layer for layer in layers if layer], values)
    if model.task != "regression":
        scored = [f"scored.{name}" for name in decisions]
        results = {prediction: _verdict(sql, plan, scored)}
        if model.calibration is not None and len(model.classes) == 2:
            (name,) = _free_names(sql, chance_names(model)[1:], taken)
            results[sql.name(name)] = _chance(sql, model.calibration, scored[0])
        query = _select(["scored.*"], results, f"{_nested(query)} AS scored")

    notes = [
        f"An SVM ({model.svm_type}, {model.kernel.name} kernel) as an explicit formula for {sql.title}.",
        *textwrap.wrap(summary, 96),
        *plan.notes,
        *["Chances of more than two classes take a loop, so only the Python formula has them."]
        * (model.calibration is not None and len(model.classes) > 2),
        f"It reads raw values from the table {table!r}. NULL is a gap.",
        "A column of numbers must be numeric, or text that is written as in the training file.",
        *["Dates must have a date type, or be text such as 2024-01-31."]
        * any(c.kind == "date" for c in cells),
        *(
            f"{sql.title} cannot tell {header!r} from another name, so call that column {free!r}."
            for header, free in zip(headers, own.values(), strict=True)
            if header != free
        ),
    ]
    return "".join(f"-- {note}\n" for note in notes) + query.replace(KEPT_LINE_END, "\n") + ";\n"


def _free_names(sql: Dialect, wanted: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """`wanted`, numbered where the database could not tell a name from an earlier one."""
    seen, names = set(map(sql.key, taken)), []
    for base in wanted:
        name, number = base, 1
        while sql.key(name) in seen:
            number += 1
            name = f"{base} ({number})"
            while not sql.key(name).endswith(f"({number})"):
                name = f"{(base := base[:-1])} ({number})"
        seen.add(sql.key(name))
        names.append(name)
    return names


def _scored(sql: Dialect, table: str, layers: Sequence[Layer], values: Layer) -> str:
    """The table's columns and `values`, without those of the layers between them."""
    source = f"{sql.name(table)} AS {_ROW}"
    if sql.row_columns is not None:
        source += sql.row_filter if layers else ""
        for number, layer in enumerate(layers, 1):
            source = f"{_nested(_select([_ROW], layer, source, sql.fence))} AS layer_{number}"
        return _select([sql.row_columns.format(_ROW) if layers else f"{_ROW}.*"], values, source)
    # The row cannot be passed along, so each value is a subquery that looks out at it.
    inner = ""
    for layer in layers:
        inner = _nested(_select([], layer, inner, sql.fence))
    subqueries = {name: _nested(_select([value], {}, inner)) for name, value in values.items()}
    return _select([f"{_ROW}.*"], subqueries, source)


def _select(plain: Sequence[str], named: Layer, source: str, ending: str = "") -> str:
    items = [*plain, *(name if name == value else f"{value} AS {name}" for name, value in named.items())]
    lines = ["SELECT", _indented(",\n".join(items)), source and f"FROM {source}", ending]
    return "\n".join(filter(None, lines))


def _indented(text: str) -> str:
    return "  " + text.replace("\n", "\n  ")


def _nested(text: str) -> str:
    return f"(\n{_indented(text)}\n)"


def _variable(sql: Dialect, plan: Plan, variable: Variable) -> str:
    cell = plan.columns[variable.kind.source]
    if known := next((each.levels for each in plan.made if each.symbol == cell), ()):
        cell = f"CASE WHEN {cell} IN ({', '.join(map(sql.value, known))}) THEN {cell} END"
    return plan.written(sql, variable, cell)


def _decision(sql: Dialect, plan: Plan, decision: Sum) -> str:
    total = _total(sql, decision.terms)
    if plan.has_envelope:
        total = f"CASE WHEN distance > {_MAX_DISTANCE} THEN 0 ELSE EXP(-distance) * {_nested(total)} END"
    return f"{total}\n{sql.signed(decision.intercept)}"


def _total(sql: Dialect, terms: Sequence[tuple[float, tuple[Variable, ...]]]) -> str:
    parts = [f"{'-' if each < 0 else '+'} {product(each, factors, sql)}" for each, factors in terms]
    while len(parts) > _TERMS_IN_A_GROUP:
        starts = range(0, len(parts), _TERMS_IN_A_GROUP)
        groups = ["\n".join(parts[start : start + _TERMS_IN_A_GROUP]) for start in starts]
        parts = [f"+ {_nested(group.removeprefix('+ '))}" for group in groups]
    return "\n".join(parts).removeprefix("+ ") or "0"


def _verdict(sql: Dialect, plan: Plan, decisions: Sequence[str]) -> str:
    """The prediction, or NULL where a decision is NULL."""
    model = plan.model
    if not model.classes:
        return _by_sign(decisions[0], "-1", "1", zero_is_positive=False)
    labels = [sql.value(label) for label in model.classes]
    if len(labels) == 2:
        return _by_sign(decisions[0], labels[0], labels[1], plan.class_pairs[0][2])
    wins: list[list[str]] = [[] for _ in labels]
    for decision, (a, b, zero_is_positive) in zip(decisions, plan.class_pairs, strict=True):
        wins[a].append(_by_sign(decision, "1", "0", zero_is_positive))
        wins[b].append(_by_sign(decision, "0", "1", zero_is_positive))
    order = model.decisions.labels  # a tie goes to the earlier
    votes = {at: _nested("\n+ ".join(wins[at])) for at in order}
    most = f"{'GREATEST' if sql.row_columns else 'MAX'}{_nested(', '.join(votes.values()))}"
    branches = [_indented(f"WHEN {votes[at]} THEN {labels[at]}") for at in order]
    return "\n".join([f"CASE {most}", *branches, "END"])


def _chance(sql: Dialect, calibration: Calibration, decision: str) -> str:
    """Of the second class, and never quite 0 or 1, as in LIBSVM."""
    odds = f"{sql.number(calibration.slopes[0])} * {decision} {sql.signed(calibration.offsets[0])}"
    limit = _MAX_LOG_ODDS
    ends = f"WHEN {odds} > {limit} THEN {limit}\n  WHEN {odds} < {-limit} THEN {-limit}"
    return f"1 / (1 + EXP(-CASE\n  {ends}\n  ELSE {odds}\nEND))"


def _by_sign(decision: str, negative: str, positive: str, zero_is_positive: bool) -> str:
    beats, loses = (">=", "<") if zero_is_positive else (">", "<=")
    return f"CASE WHEN {decision} {beats} 0 THEN {positive} WHEN {decision} {loses} 0 THEN {negative} END"
