"""A formula as one SELECT. Users' text enters only as a quoted name or a quoted value."""

import textwrap
from collections.abc import Iterator, Sequence

from kwcore.analysis.validation.predictions import decision_names, free_names
from kwcore.data.dataset import Label
from kwcore.errors import InputError
from kwcore.export.formula_plan import Plan, Sum, Variable, product, signed

# SQLite's limit on the columns of a table or a result.
MAX_SQL_COLUMNS = 2000
# SQLite nests a sum one level for each term, and stops at 1,000.
_TERMS_IN_A_GROUP = 100
# Stands for a line end in a user's text until the query is indented. SQL text cannot hold a NUL.
_KEPT_LINE_END = "\0"


def sql_source(plan: Plan, summary: str, table: str) -> str:
    model, inputs = plan.model, plan.model.schema.inputs
    read = {variable.column for variable in plan.variables}
    if max(len(plan.variables), len(read) + len(plan.sums) + 1) > MAX_SQL_COLUMNS:
        raise InputError(
            f"The formula needs {len(plan.variables):,} features and {len(plan.sums):,} decision values, "
            f"and databases hold about {MAX_SQL_COLUMNS:,} columns. Keep fewer terms, or export Python."
        )
    columns = dict(zip(inputs, free_names(inputs), strict=True))
    taken = [*columns.values(), *model.schema.file_order, model.target or ""]
    prediction, *decisions = map(_name, free_names(["prediction", *decision_names(model)], taken))

    notes = [f"An SVM ({model.svm_type}, {model.kernel.name} kernel) as an explicit formula."]
    notes += [
        *textwrap.wrap(summary, 96),
        "It reads raw values from the table named at the end. NULL is a gap.",
        "These columns must be numeric; text such as '1,234.5' gives no prediction:",
        *(f"  {name!r}" for name in inputs if name in read and name not in model.schema.levels),
    ]
    notes += [
        f"Names here ignore case, so call the column {name!r} {own!r}."
        for name, own in columns.items()
        if name != own and name in read
    ]
    if model.task == "regression":
        decisions = [prediction]
    values = [
        f"{_decision(plan, decision, columns)} AS {name}"
        for decision, name in zip(plan.sums, decisions, strict=True)
    ]
    query = f"{_select(['source.*', *values])}\nFROM {_name(table)} AS source"
    if model.task != "regression":
        verdict = _verdict(plan, [f"scored.{name}" for name in decisions])
        query = f"{_select(['scored.*', f'{verdict} AS {prediction}'])}\nFROM {_nested(query)} AS scored"
    return "".join(f"-- {note}\n" for note in notes) + query.replace(_KEPT_LINE_END, "\n") + ";\n"


def _kept(text: str) -> str:
    return text.replace(_KEPT_LINE_END, "").replace("\n", _KEPT_LINE_END)


def _name(name: str) -> str:
    return '"' + _kept(name).replace('"', '""') + '"'


def _value(label: Label) -> str:
    if isinstance(label, str):
        return "'" + _kept(label).replace("'", "''") + "'"
    return str(label).upper() if isinstance(label, bool) else repr(label)


def _indented(text: str) -> str:
    return "  " + text.replace("\n", "\n  ")


def _nested(text: str) -> str:
    return f"(\n{_indented(text)}\n)"


def _select(items: Sequence[str]) -> str:
    return "SELECT\n" + _indented(",\n".join(items))


def _decision(plan: Plan, decision: Sum, columns: dict[str, str]) -> str:
    """A subquery, so that its variables are worked out once and clash with no column of the table."""
    variables = plan.used_by(decision)
    total = _total([(coefficient, product(coefficient, factors)) for coefficient, factors in decision.terms])
    if plan.has_envelope:
        distance = _total([(each.decay, product(each.decay, (each, each))) for each in variables])
        total = f"EXP(-{_nested(distance)}) * {_nested(total)}"
    total = f"{total}\n{signed(decision.intercept)}"
    if not variables:
        return _nested(total)
    sources = [f"{each.of(_raw(plan, each, columns[each.column]))} AS {each.symbol}" for each in variables]
    return _nested(f"{_select([total])}\nFROM {_nested(_select(sources))} AS variables")


def _total(terms: Sequence[tuple[float, str]]) -> str:
    parts = [f"{'-' if coefficient < 0 else '+'} {text}" for coefficient, text in terms] or ["0.0"]
    while len(parts) > _TERMS_IN_A_GROUP:
        starts = range(0, len(parts), _TERMS_IN_A_GROUP)
        groups = ["\n".join(parts[start : start + _TERMS_IN_A_GROUP]) for start in starts]
        parts = [f"+ {_nested(group.removeprefix('+ '))}" for group in groups]
    return "\n".join(parts).removeprefix("+ ")


def _raw(plan: Plan, variable: Variable, column: str) -> str:
    """The variable's value before it is centred."""
    source = f"source.{_name(column)}"
    if variable.level is not None:
        return _indicator(plan, variable, source)
    # SQLite casts '41,271.30' to 41 and 'NA' to 0, but finds neither equal to the result.
    number = f"CAST({source} AS DOUBLE PRECISION)"
    is_gap = f"COALESCE({source}, '') NOT GLOB '*[0-9]*'"
    gap = "" if variable.fill is None else f" WHEN {is_gap} THEN {variable.fill!r}"
    return f"CASE WHEN {number} = {source} THEN {number}{gap} END"


def _indicator(plan: Plan, variable: Variable, source: str) -> str:
    levels = plan.model.schema.levels[variable.column]
    # A gap, or a level that is not known, falls to the ELSE and so counts as the commonest.
    is_commonest = variable.level == plan.commonest(variable.column)
    matching = [level for level in levels if (level == variable.level) != is_commonest]
    texts = [_value(text) for level in matching for text in _spellings(level, levels)]
    text = f"TRIM(CAST({source} AS TEXT))"
    if len({level.lower() for level in levels}) == len(levels):
        text, texts = f"LOWER({text})", [f"LOWER({each})" for each in texts]
    found, otherwise = ("0.0", "1.0") if is_commonest else ("1.0", "0.0")
    return f"CASE WHEN {text} IN ({', '.join(texts) or 'NULL'}) THEN {found} ELSE {otherwise} END"


def _spellings(level: str, levels: Sequence[str]) -> Iterator[str]:
    """A database may hold the level 2 as 2.0, and True as 1."""
    yield level
    if level.removeprefix("-").isdecimal() and f"{level}.0" not in levels:
        yield f"{level}.0"
    if sorted(each.lower() for each in levels) == ["false", "true"]:
        yield from ("1", "1.0") if level.lower() == "true" else ("0", "0.0")


def _verdict(plan: Plan, decisions: Sequence[str]) -> str:
    """The prediction, or NULL where a decision is NULL."""
    model = plan.model
    if not model.classes:
        return _by_sign(decisions[0], "-1", "1", zero_is_positive=False)
    labels = [_value(label) for label in model.classes]
    if len(labels) == 2:
        return _by_sign(decisions[0], labels[0], labels[1], plan.contests[0][2])
    wins: list[list[str]] = [[] for _ in labels]
    for decision, (a, b, zero_is_positive) in zip(decisions, plan.contests, strict=True):
        wins[a].append(_by_sign(decision, "1", "0", zero_is_positive))
        wins[b].append(_by_sign(decision, "0", "1", zero_is_positive))
    votes = ["\n+ ".join(own) + f" AS votes_{at}" for at, own in enumerate(wins)]
    order = model.dual.labels  # a tie goes to the earlier
    leads = {
        at: " AND ".join(f"votes_{at} >= votes_{rival}" for rival in order if rival != at) for at in order
    }
    branches = [f"WHEN {lead} THEN {labels[at]}" for at, lead in leads.items()]
    winner = "\n".join(["CASE", *map(_indented, branches), "END"])
    return _nested(f"{_select([winner])}\nFROM {_nested(_select(votes))} AS votes")


def _by_sign(decision: str, negative: str, positive: str, zero_is_positive: bool) -> str:
    at_zero = positive if zero_is_positive else negative
    return f"CASE SIGN({decision}) WHEN 1 THEN {positive} WHEN -1 THEN {negative} WHEN 0 THEN {at_zero} END"
