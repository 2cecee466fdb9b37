"""A formula as one SELECT. Users' text enters only as a quoted name or a quoted value."""

import textwrap
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from kwcore.analysis.validation.predictions import RANGE_NAMES, chance_names, decision_names
from kwcore.errors import InputError
from kwcore.export.formula import results
from kwcore.export.formula.dialects import KEPT_LINE_END, Dialect, indented
from kwcore.export.formula.plan import Plan, Sum, Term, Variable
from kwcore.export.formula.spelling import Spelling, Spellings
from kwcore.export.formula.sql_cells import Layer, cell_stages, made_sql

# SQLite and DuckDB nest a sum one level for each term, and have a limit.
_TERMS_IN_A_GROUP = 50
# Beyond it the envelope leaves nothing of any term, and PostgreSQL takes the underflow for an error.
_MAX_DISTANCE = 500


def require_sql(plan: Plan, sql: Dialect) -> None:
    results.require_votes_or_two_classes(plan.model)
    for variable in plan.variables:
        _variable(sql, plan, variable)
    count = len(plan.variables) + sum(len(each.tables) for each in plan.sums)
    staged = len(plan.values) + sum(cell.kind == "level" for cell in plan.cells)
    if max(count, staged + len(plan.sums) + 4) >= sql.max_columns:
        raise InputError(
            f"The formula needs {count:,} features or tables and {len(plan.sums):,} decision values, "
            f"and {sql.title} takes about {sql.max_columns:,} columns. Keep fewer terms, or export Python."
        )


def sql_source(plan: Plan, summary: str, sql: Dialect, table: str, spellings: Spellings) -> str:
    require_sql(plan, sql)
    model, cells = plan.model, plan.cells
    spelled = {cell.column: spellings.get(cell.column, Spelling(cell.column)) for cell in cells}
    headers = [spelling.header.strip(sql.trimmed) for spelling in spelled.values()]
    own = dict(zip(spelled, _free_names(sql, headers), strict=True))
    taken = [*own.values(), *model.schema.file_order, model.target or ""]
    # A column with the name of a table would stand in for its row.
    row, scored = map(sql.name, _free_names(sql, ["the table's row", "the scored row"], taken))
    stages = [
        cell_stages(sql, f"{row}.{sql.name(own[cell.column])}", cell, spelled[cell.column]) for cell in cells
    ]
    query = _query(sql, plan, table, row, scored, _layers(sql, plan, stages), taken)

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


def _layers(sql: Dialect, plan: Plan, stages: Sequence[Sequence[Layer]]) -> list[Layer]:
    """From the cells, each read in its `stages`, to the variables."""
    layers: list[Layer] = []
    for own in zip_longest(*stages):
        parts = (stage or {cell.symbol: cell.symbol} for stage, cell in zip(own, plan.cells, strict=True))
        layers.append({name: value for part in parts for name, value in part.items()})
    for depth in sorted({value.depth for value in plan.made}):
        new = {value.symbol: made_sql(sql, value) for value in plan.made if value.depth == depth}
        layers.append(_passed_on(layers) | new)
    if plan.variables:
        layers.append({variable.symbol: _variable(sql, plan, variable) for variable in plan.variables})
    if plan.distance:
        layers.append(_passed_on(layers) | {"distance": _total(sql, plan.distance)})
    return layers


def _passed_on(layers: Sequence[Layer]) -> dict[str, str]:
    return {symbol: symbol for symbol in layers[-1]}


def _query(
    sql: Dialect, plan: Plan, table: str, row: str, scored: str, layers: list[Layer], taken: Sequence[str]
) -> str:
    """The table's columns, then the decision values and what follows from them."""
    model = plan.model

    def names(wanted: Iterable[str]) -> list[str]:
        return list(map(sql.name, _free_names(sql, wanted, taken)))

    (prediction,), decisions = names(["prediction"]), names(decision_names(model))
    values = {
        name: (each, _decision(sql, plan, each)) for name, each in zip(decisions, plan.sums, strict=True)
    }
    if model.task == "regression":
        values = {prediction: (plan.sums[0], results.linked(sql, model, values[decisions[0]][1]))}
        own, added = f"{scored}.{prediction}", {}
        if model.error_range is not None:
            ends = results.range_ends(sql, model.error_range, own)
            known = [sql.first_of([(f"{own} IS NOT NULL", end)]) for end in ends]
            added = dict(zip(names(RANGE_NAMES), known, strict=True))
    else:
        decisions = [f"{scored}.{name}" for name in decisions]
        added = {prediction: results.verdict(sql, plan, decisions)}
        if model.calibration is not None and len(model.classes) == 2:
            added[names(chance_names(model))[1]] = results.chance(sql, model.calibration, decisions[0])

    source = f"{sql.name(table)} AS {row}"
    *steps, last = map(sql.name, _free_names(sql, [f"step {n}" for n in range(1, len(layers) + 3)], [table]))
    queries: dict[str, str] = {}
    if sql.row_columns is not None:
        source += sql.row_filter if layers else ""
        for name, layer in zip(steps, _with_tables(sql, layers, plan.sums), strict=False):
            queries[name], source = _select([row], layer, source, sql.fence), name
        columns = sql.row_columns.format(row) if layers else f"{row}.*"
        query = _select([columns], {name: value for name, (_, value) in values.items()}, source)
    else:  # the row cannot be passed along, so each value is a subquery that looks out at it
        subqueries = {
            name: _nested(_chained(sql, steps, _with_tables(sql, layers, [each]), value))
            for name, (each, value) in values.items()
        }
        query = _select([f"{row}.*"], subqueries, source)
    if added:
        queries[last] = f"{query}\n{sql.fence}".strip()
        query = _select([f"{scored}.*"], added, f"{last} AS {scored}")
    return _with(queries, query)


def _with_tables(sql: Dialect, layers: Sequence[Layer], sums: Sequence[Sum]) -> list[Layer]:
    tables = {table.symbol: sql.table(table) for each in sums for table in each.tables}
    return [*layers, _passed_on(layers) | tables] if tables else list(layers)


def _chained(sql: Dialect, names: Sequence[str], layers: Sequence[Layer], value: str) -> str:
    queries, source = {}, ""
    for name, layer in zip(names, layers, strict=False):
        queries[name], source = _select([], layer, source, sql.fence), name
    return _with(queries, _select([value], {}, source))


def _with(queries: Layer, query: str) -> str:
    """One after another, since SQLite's parser takes only a few queries within one another."""
    named = ", ".join(f"{name} AS {_nested(each)}" for name, each in queries.items())
    return f"WITH {named}\n{query}" if queries else query


def _select(plain: Sequence[str], named: Layer, source: str, ending: str = "") -> str:
    items = [*plain, *(name if name == value else f"{value} AS {name}" for name, value in named.items())]
    lines = ["SELECT", indented(",\n".join(items)), source and f"FROM {source}", ending]
    return "\n".join(filter(None, lines))


def _nested(text: str) -> str:
    return f"(\n{indented(text)}\n)"


def _variable(sql: Dialect, plan: Plan, variable: Variable) -> str:
    cell = plan.columns[variable.kind.source]
    if known := next((each.levels for each in plan.made if each.symbol == cell), ()):
        cell = f"CASE WHEN {cell} IN ({', '.join(map(sql.value, known))}) THEN {cell} END"
    return variable.written(sql, cell)


def _decision(sql: Dialect, plan: Plan, decision: Sum) -> str:
    total = _total(sql, decision.terms)
    if plan.distance:
        total = f"CASE WHEN distance > {_MAX_DISTANCE} THEN 0 ELSE EXP(-distance) * {_nested(total)} END"
    return f"{total}\n{sql.signed(decision.intercept)}"


def _total(sql: Dialect, terms: Sequence[Term]) -> str:
    parts = [term.written(sql) for term in terms]
    while len(parts) > _TERMS_IN_A_GROUP:
        starts = range(0, len(parts), _TERMS_IN_A_GROUP)
        groups = ["\n".join(parts[start : start + _TERMS_IN_A_GROUP]) for start in starts]
        parts = [f"+ {_nested(group.removeprefix('+ '))}" for group in groups]
    return "\n".join(parts).removeprefix("+ ") or "0"
