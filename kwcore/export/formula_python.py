"""A formula as a Python module. Users' text enters only through repr, so it stays text."""

import inspect
import textwrap
from collections.abc import Iterator

from kwcore.export import formula_helpers
from kwcore.export.formula_plan import Plan, Sum, Variable, product, signed
from kwcore.export.formula_spelling import Spelling, Spellings
from kwcore.svm.calibration import Calibration

_IMPORTS = "import math\nimport unicodedata\nfrom typing import Any\n"


def python_source(plan: Plan, summary: str, spellings: Spellings) -> str:
    about = f"An SVM ({plan.model.svm_type}, {plan.model.kernel.name} kernel) as an explicit formula."
    usage = "A row maps each column's name to its raw value or its text, as csv.DictReader gives it."
    lines = [f'"""{about}', "", *textwrap.wrap(summary, 96), *plan.notes, usage, '"""', ""]
    functions = {"predict": _prediction(plan), "decision_values": _decisions(plan, spellings)}
    if plan.model.calibration is not None:
        functions["probabilities"] = _chances(plan, plan.model.calibration)
    parts = ["\n".join([f"def {name}(row):", *_indented(body), ""]) for name, body in functions.items()]
    return "\n\n".join(["\n".join([*lines, _IMPORTS]), *parts, *_helpers("".join(parts))])


def _helpers(code: str) -> list[str]:
    """The source of each helper that `code` calls, or that those call."""
    unused = dict(inspect.getmembers(formula_helpers, inspect.isfunction))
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
        yield "return decision_values(row)[0]"
    elif model.task == "one-class":
        yield '"""1 for an inlier, -1 for an outlier."""'
        yield "return 1 if decision_values(row)[0] > 0 else -1"
    elif len(model.classes) == 2:
        beats = ">=" if plan.contests[0][2] else ">"
        yield f"return {model.classes[1]!r} if decision_values(row)[0] {beats} 0 else {model.classes[0]!r}"
    else:
        yield '"""The class that wins most of its pairs; in a tie, the one listed first."""'
        yield "f = decision_values(row)"
        yield f"votes = dict.fromkeys({[model.classes[at] for at in model.dual.labels]!r}, 0)"
        for at, (a, b, zero_is_positive) in enumerate(plan.contests):
            beats = ">=" if zero_is_positive else ">"
            yield f"votes[{model.classes[b]!r} if f[{at}] {beats} 0 else {model.classes[a]!r}] += 1"
        yield "return max(votes, key=votes.get)"


def _chances(plan: Plan, calibration: Calibration) -> Iterator[str]:
    classes = plan.model.classes
    yield '"""The chance of each class."""'
    yield "f = decision_values(row)"
    curves = zip(calibration.slopes.tolist(), calibration.offsets.tolist(), strict=True)
    chances = [f"_chance({slope!r} * f[{at}] {signed(offset)})" for at, (slope, offset) in enumerate(curves)]
    if len(classes) == 2:
        yield f"chance = {chances[0]}"
        yield f"return {{{classes[0]!r}: 1 - chance, {classes[1]!r}: chance}}"
        return
    yield "wins = {}"
    yield from (
        f"wins[{pair!r}] = {each}" for pair, each in zip(plan.model.class_pairs, chances, strict=True)
    )
    yield f"return _coupled(wins, {[classes[at] for at in plan.model.dual.labels]!r})"


def _decisions(plan: Plan, spellings: Spellings) -> Iterator[str]:
    yield '"""A list with the value of each decision. c_ is a cell, and u_ a feature less any centre."""'
    yield from _cells(plan, spellings)
    yield from (f"{variable.symbol} = {_variable(plan, variable)}" for variable in plan.variables)
    if plan.has_envelope:
        yield from ("", "distance = 0.0")
        yield from (f"distance += {product(each.decay, (each, each))}" for each in plan.variables)
        yield "envelope = math.exp(-distance)"
    yield "values = []"
    for pair, decision in zip(plan.model.class_pairs, plan.sums, strict=True):
        yield ""
        if pair is not None:
            yield f"# Positive means {pair[1]!r} over {pair[0]!r}."
        yield from _sum(decision, plan.has_envelope)
    yield "return values"


def _cells(plan: Plan, spellings: Spellings) -> Iterator[str]:
    schema = plan.model.schema
    # In LIBSVM data an absent index is 0. An absent name is more likely a slip.
    cell = "row.get({!r}, 0)" if schema.indexed and not schema.indices else "row[{!r}]"
    yield "row = {_tidy(name): value for name, value in row.items()}"
    for name, symbol in plan.columns.items():
        spelling = spellings.get(name, Spelling(name))
        given = {
            "levels": schema.levels.get(name),
            "replacements": spelling.replacements,
            "listed": spelling.listed,
            "gaps": schema.gap_codes.get(name),
        }
        arguments = [cell.format(name), *(f"{key}={value!r}" for key, value in given.items() if value)]
        yield f"{symbol} = {'_level' if name in schema.levels else '_number'}({', '.join(arguments)})"


def _variable(plan: Plan, variable: Variable) -> str:
    cell = plan.columns[variable.column]
    if variable.level is None:
        value = f"_filled({cell}, {variable.fill!r})"
        return variable.of(
            "_unskewed({}, {!r}, {!r})".format(value, *variable.logarithm) if variable.logarithm else value
        )
    return variable.of(f"float(_filled({cell}, {plan.fill_level(variable.column)!r}) == {variable.level!r})")


def _sum(decision: Sum, enveloped: bool) -> Iterator[str]:
    # A statement a term, since Python cannot compile one very long sum.
    yield "f = 0.0"
    for coefficient, factors in decision.terms:
        yield f"f {'-=' if coefficient < 0 else '+='} {product(coefficient, factors)}"
    yield f"values.append({'envelope * ' if enveloped else ''}f {signed(decision.intercept)})"
