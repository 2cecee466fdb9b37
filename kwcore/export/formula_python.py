"""A formula as a Python module. Users' text enters only through repr, so it stays text."""

import textwrap
from collections.abc import Iterator

from kwcore.export.formula_plan import Plan, Sum, Variable, product, signed
from kwcore.export.formula_spelling import Spelling, Spellings

_READING = """
def _tidy(text):
    visible = str(text).replace("\\ufeff", "").replace("\\u200b", "")
    return " ".join(unicodedata.normalize("NFC", visible).split())


def _number(value, replacements=(), listed=()):
    # None for a gap, which is also any text without a digit.
    if isinstance(value, (int, float)):
        return None if math.isnan(value) else float(value)
    text = str(value).strip(" ")
    if text in listed:
        return listed[text]
    for old, new in replacements:
        text = text.replace(old, new)
    return float(text) if set(text) & set("0123456789") else None


def _filled(value, fill=None):
    if value is None and fill is None:
        raise ValueError("The row has a gap, and this model has no value to fill it with.")
    return fill if value is None else value
"""
_LOGARITHM = """
def _log(value, floor, shift):
    # Below the lowest training value it goes on along its tangent.
    return math.log(max(value, floor) + shift) + min(value - floor, 0) / (floor + shift)
"""
_LEVEL = """
def _level(value, levels, listed=()):
    # None for a gap or a level that is not known. Case and spaces are forgiven unless levels clash then.
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None
    text = str(value).strip(" ")
    if text in listed or text in levels:
        return listed[text] if text in listed else text
    alike = [level for level in levels if _loosely(level) == _loosely(text)]
    return alike[0] if len(alike) == 1 else None


def _loosely(text):
    text = _tidy(text).casefold().removesuffix(".0")
    return {"true": "1", "false": "0"}.get(text, text)
"""


def python_source(plan: Plan, summary: str, spellings: Spellings) -> str:
    about = f"An SVM ({plan.model.svm_type}, {plan.model.kernel.name} kernel) as an explicit formula."
    usage = "A row maps each column's name to its raw value or its text, as csv.DictReader gives it."
    lines = [f'"""{about}', "", *textwrap.wrap(summary, 96), usage, '"""', ""]
    lines += ["import math", "import unicodedata", "", ""]
    lines += ["def predict(row):", *_indented(_prediction(plan)), "", ""]
    lines += ["def decision_values(row):", *_indented(_decisions(plan, spellings)), ""]
    lines += (
        [_READING] + [_LEVEL] * bool(plan.model.schema.levels) + [_LOGARITHM] * any(plan.model.scaler.logged)
    )
    return "\n".join(lines)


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
        }
        arguments = [cell.format(name), *(f"{key}={value!r}" for key, value in given.items() if value)]
        yield f"{symbol} = {'_level' if name in schema.levels else '_number'}({', '.join(arguments)})"


def _variable(plan: Plan, variable: Variable) -> str:
    cell = plan.columns[variable.column]
    if variable.level is None:
        value = f"_filled({cell}, {variable.fill!r})"
        return variable.of(
            "_log({}, {!r}, {!r})".format(value, *variable.logarithm) if variable.logarithm else value
        )
    return variable.of(f"float(_filled({cell}, {plan.commonest(variable.column)!r}) == {variable.level!r})")


def _sum(decision: Sum, enveloped: bool) -> Iterator[str]:
    # A statement a term, since Python cannot compile one very long sum.
    yield "f = 0.0"
    for coefficient, factors in decision.terms:
        yield f"f {'-=' if coefficient < 0 else '+='} {product(coefficient, factors)}"
    yield f"values.append({'envelope * ' if enveloped else ''}f {signed(decision.intercept)})"
