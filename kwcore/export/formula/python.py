"""A formula as a Python module. Users' text enters only through repr, so it stays text."""

import inspect
import re
import textwrap
from collections.abc import Iterator, Sequence

from kwcore.data.cells.dates import CLOCK, COUNTED_TIME, MONTHS, WEEKDAYS, date_patterns
from kwcore.data.cells.labels import GAP_LEVEL
from kwcore.data.cells.text import GAPS
from kwcore.data.columns.language import Language, Table
from kwcore.data.dataset import Label
from kwcore.export.formula import helpers, results
from kwcore.export.formula.plan import Plan, Sum
from kwcore.export.formula.spelling import USUAL_GAPS, Spelling, Spellings, as_regex
from kwcore.export.formula.values import NO, YES, Cell, Made
from kwcore.svm.calibration import RANGE_SHARE, Calibration

_MODULES = ("bisect", "datetime", "decimal", "math", "re", "unicodedata")
_STEPS = {
    "ratio": "_calculated(lambda: {} / {})",
    "difference": "_calculated(lambda: {} - {})",
    "sum": "_calculated(lambda: {} + {})",
    "product": "_calculated(lambda: {} * {})",
    "log": "_calculated(lambda: math.log({}))",
    "year": "{0} and float({0}[0].year)",
    "month": f"{{0}} and {MONTHS}[{{0}}[0].month - 1]",
    "weekday": f"{WEEKDAYS}[{{0}}[0].weekday()] if {{0}} and {{0}}[1] else None",
    "hour": "{}",
}


class Python(Language):
    """None is a gap."""

    def value(self, label: Label | None) -> str:
        return repr(label)

    def first_of(self, branches: Sequence[tuple[str, str]], otherwise: str | None = None) -> str:
        return f"({''.join(f'{value} if {test} else ' for test, value in branches)}{otherwise})"

    def pick(self, number: str, values: Sequence[str]) -> str:
        return f"[{', '.join(values)}][{number} % {len(values)}]"

    def call(self, function: str, *arguments: str) -> str:
        return f"{'' if function in ('min', 'max') else 'math.'}{function}({', '.join(arguments)})"

    def is_gap(self, value: str) -> str:
        return f"{value} is None"

    def entry(self, table: Table, *places: str) -> str:
        return table.symbol + "".join(f"[{place}]" for place in places)

    def place(self, value: str, knots: Table) -> str:
        return f"_place({value}, {knots.symbol})"

    def level_place(self, cell: str, levels: Sequence[str]) -> str:
        return f"_level_place({cell}, {tuple(levels)!r})"

    def filled(self, value: str, fill: float | None) -> str:
        return f"_filled({value}, {fill!r})"

    def is_level(self, cell: str, level: str) -> str:
        return f"_is_level({cell}, {level!r})"

    def holds(self, cell: str, token: str) -> str:
        return f"float({token!r} in {cell})"


PYTHON = Python()


def python_source(plan: Plan, summary: str, spellings: Spellings) -> str:
    about = f"An SVM ({plan.model.svm_type}, {plan.model.kernel.name} kernel) as an explicit formula."
    usage = "A row maps each column's name to its raw value or its text, as csv.DictReader gives it."
    lines = [f'"""{about}', "", *textwrap.wrap(summary, 96), usage, '"""', ""]
    lines += [f"# {note}" for note in plan.notes]
    functions = {"predict": _prediction(plan), "decision_values": _decisions(plan, spellings)}
    if plan.model.calibration is not None:
        functions["probabilities"] = _chances(plan, plan.model.calibration)
    if (errors := plan.model.error_range) is not None:
        low, high = results.range_ends(PYTHON, errors, "value")
        about = f'"""The low and the high end of the range that holds {RANGE_SHARE:.0%} of actual values."""'
        body = [about, "value = predict(row)", f"low = {low}", f"high = {high}", "return low, high"]
        functions["prediction_range"] = iter(body)
    parts = ["\n".join([f"def {name}(row):", *_indented(body), ""]) for name, body in functions.items()]
    parts += _helpers("".join(parts))
    code = "".join(parts)
    imports = [f"import {module}" for module in _MODULES if re.search(rf"\b{module}\.", code)]
    head = [*lines, *imports, "from typing import Any", "", f"GAP_TEXTS = {USUAL_GAPS!r}", ""]
    return "\n\n".join(["\n".join(head), *parts, *_tables(plan)])


def _tables(plan: Plan) -> Iterator[str]:
    if not plan.tables:
        return
    lines = [
        "# k_ holds a column's knots. t_ holds what a column or a pair adds at each knot or level, and last",
        "# for a gap. It is straight between knots, and flat beyond them.",
    ]
    for table in plan.tables:
        rows = table.values.tolist()
        if table.values.ndim == 1:
            lines.append(f"{table.symbol} = {rows!r}")
        else:
            lines += [f"{table.symbol} = [", *(f"    {row!r}," for row in rows), "]"]
    yield "\n".join([*lines, ""])


def _helpers(code: str) -> list[str]:
    """The source of each helper that `code` calls, or that those call."""
    unused = dict(inspect.getmembers(helpers, inspect.isfunction))
    sources: list[str] = []
    while called := [name for name in unused if f"{name}(" in "".join([code, *sources])]:
        sources += [inspect.getsource(unused.pop(name)) for name in called]
    return sources


def _indented(lines: Iterator[str]) -> list[str]:
    return [f"    {line}" if line else "" for line in lines]


def _prediction(plan: Plan) -> Iterator[str]:
    model = plan.model
    if model.task == "regression":
        yield '"""The value, in the units of the target."""'
        yield f"return {results.linked(PYTHON, model, 'decision_values(row)[0]')}"
    elif model.threshold is not None:
        goal = model.classes[model.threshold.goal]
        yield "chances = probabilities(row)"
        yield f"if chances.pop({goal!r}) >= {PYTHON.number(model.threshold.chance)}:"
        yield f"    return {goal!r}"
        yield "return max(chances, key=chances.get)"
    elif len(model.classes) <= 2:
        yield from [] if model.classes else ['"""1 for an inlier, -1 for an outlier."""']
        yield "(f,) = decision_values(row)"
        yield f"return {results.verdict(PYTHON, plan, ['f'])}"
    else:
        yield '"""The class that wins most of its pairs; in a tie, the one listed first."""'
        yield "f = decision_values(row)"
        yield f"votes = dict.fromkeys({[model.classes[at] for at in model.decisions.labels]!r}, 0)"
        for at, (a, b, zero_is_positive) in enumerate(plan.class_pairs):
            beats = ">=" if zero_is_positive else ">"
            yield f"votes[{model.classes[b]!r} if f[{at}] {beats} 0 else {model.classes[a]!r}] += 1"
        yield "return max(votes, key=votes.get)"


def _chances(plan: Plan, calibration: Calibration) -> Iterator[str]:
    classes = plan.model.classes
    yield '"""The chance of each class."""'
    yield "f = decision_values(row)"
    curves = zip(calibration.slopes.tolist(), calibration.offsets.tolist(), strict=True)
    chances = [
        f"_chance({slope!r} * f[{at}] {PYTHON.signed(offset)})" for at, (slope, offset) in enumerate(curves)
    ]
    if len(classes) == 2:
        yield f"chance = {chances[0]}"
        yield f"return {{{classes[0]!r}: 1 - chance, {classes[1]!r}: chance}}"
        return
    yield "wins = {}"
    yield from (
        f"wins[{pair!r}] = {each}" for pair, each in zip(plan.model.class_pairs, chances, strict=True)
    )
    yield f"return _coupled(wins, {[classes[at] for at in plan.model.decisions.labels]!r})"


def _decisions(plan: Plan, spellings: Spellings) -> Iterator[str]:
    legend = "p_ its place in the tables below" if plan.tables else "u_ a feature less any centre"
    yield f'"""A list with the value of each decision. c_ is a cell, and {legend}."""'
    yield "row = {_tidy(name): value for name, value in row.items()}"
    for value in plan.values:
        if isinstance(value, Cell):
            yield f"{value.symbol} = {_cell(plan, value, spellings.get(value.column, Spelling()))}"
        else:
            yield f"{value.symbol} = {_made(value)}"
    for made in plan.made:
        if made.levels:
            yield f"{made.symbol} = {made.symbol} if {made.symbol} in {made.levels!r} else None"
    for variable in plan.variables:
        yield f"{variable.symbol} = {variable.written(PYTHON, plan.columns[variable.kind.source])}"
    if plan.distance:
        yield from ("", "distance = 0.0")
        yield from (f"distance += {term.written(PYTHON)[2:]}" for term in plan.distance)
        yield "envelope = math.exp(-distance)"
    yield "values = []"
    for pair, decision in zip(plan.model.class_pairs, plan.sums, strict=True):
        yield ""
        if pair is not None:
            yield f"# Positive means {pair[1]!r} over {pair[0]!r}."
        yield from _sum(decision, bool(plan.distance))
    yield "return values"


def _cell(plan: Plan, cell: Cell, spelling: Spelling) -> str:
    schema = plan.model.schema
    # In LIBSVM data an absent index is 0. An absent name is more likely a slip.
    raw = f"row.get({cell.column!r}, 0)" if schema.indexed and not schema.indices else f"row[{cell.column!r}]"
    if cell.kind == "parts":
        return f"_parts({raw}, {cell.pattern!r}, {sorted(GAPS)!r})"
    if cell.kind == "hour":
        return f"_hour(_moment({raw}, {COUNTED_TIME!r}), {CLOCK!r})"
    if cell.kind == "date":
        return f"_date(_moment({raw}, {COUNTED_TIME!r}), {date_patterns(cell.day_first)!r})"
    given: dict[str, object] = {"levels": {**cell.levels, **spelling.listed}, "other": cell.other_level}
    given["strict"] = cell.is_strict
    if cell.kind == "number":
        rule = (spelling.around, as_regex(spelling.misplaced), spelling.replacements)
        given = {"spelling": rule if spelling.replacements else None}
        given |= {"listed": spelling.listed, "gaps": cell.gap_codes}
        raw += ", GAP_TEXTS"
    return f"_{cell.kind}({', '.join([raw, *(f'{key}={value!r}' for key, value in given.items() if value)])})"


def _made(made: Made) -> str:
    step, operands = made.step, [operand.symbol for operand in made.operands]
    if step.kind != "merge":
        return _STEPS[step.kind].format(*operands)
    value = operands[0]
    ends = (
        [f"{step.low!r} <= "] * (step.low is not None)
        + [value]
        + [f" <= {step.high!r}"] * (step.high is not None)
    )
    test = f"{value} in {made.merged_values!r}" if step.levels else "".join(ends)
    gap = YES if GAP_LEVEL in step.levels else None
    return f"{gap!r} if {value} is None else {YES!r} if {test} else {NO!r}"


def _sum(decision: Sum, enveloped: bool) -> Iterator[str]:
    # A statement a term, since Python cannot compile one very long sum.
    yield "f = 0.0"
    for text in (term.written(PYTHON) for term in decision.terms):
        yield f"f {text[0]}={text[1:]}"
    yield f"values.append({'envelope * ' if enveloped else ''}f {PYTHON.signed(decision.intercept)})"
