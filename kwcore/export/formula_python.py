"""A formula as a Python module. Users' text enters only through repr, so it stays text."""

import textwrap
from collections.abc import Iterator

from kwcore.export.formula_plan import Plan, Sum, Variable, product, signed

_NUMBER = """
def _number(value, fill=None):
    if value is not None and value != "" and not math.isnan(float(value)):
        return float(value)
    if fill is None:
        raise ValueError("The row has a gap, and this model has no value to fill it with.")
    return fill
"""
_LEVEL = '''
def _level(value, levels, commonest):
    """A gap, or a level that the model does not know, counts as the commonest."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return commonest
    text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
    folded = {" ".join(level.split()).casefold(): level for level in levels}
    return text if text in levels else folded.get(" ".join(text.split()).casefold(), commonest)
'''


def python_source(plan: Plan, summary: str) -> str:
    about = f"An SVM ({plan.model.svm_type}, {plan.model.kernel.name} kernel) as an explicit formula."
    usage = "A row maps each column's name to its raw value, as a dict does. None or NaN is a gap."
    lines = [f'"""{about}', "", *textwrap.wrap(summary, 96), usage, '"""', "", "import math", "", ""]
    lines += ["def predict(row):", *_indented(_prediction(plan)), "", ""]
    lines += ["def decision_values(row):", *_indented(_decisions(plan)), ""]
    return "\n".join([*lines, _NUMBER, *([_LEVEL] if plan.model.schema.levels else [])])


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


def _decisions(plan: Plan) -> Iterator[str]:
    yield '"""A list with the value of each decision. A u_ variable is a column, less any centre."""'
    yield from _variables(plan)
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


def _variables(plan: Plan) -> Iterator[str]:
    schema, previous = plan.model.schema, None
    for variable in plan.variables:
        if variable.level is None:
            yield f"{variable.symbol} = {variable.of(_number(plan, variable))}"
            continue
        if variable.column != previous:
            previous, levels = variable.column, tuple(schema.levels[variable.column])
            yield f"level = _level(row[{previous!r}], {levels!r}, {plan.commonest(previous)!r})"
        yield f"{variable.symbol} = {variable.of(f'float(level == {variable.level!r})')}"


def _number(plan: Plan, variable: Variable) -> str:
    # In LIBSVM data an absent index is 0. An absent name is more likely a slip.
    by_index = plan.model.schema.indexed and not plan.model.schema.indices
    value = f"row.get({variable.column!r}, 0)" if by_index else f"row[{variable.column!r}]"
    return f"_number({value})" if variable.fill is None else f"_number({value}, {variable.fill!r})"


def _sum(decision: Sum, enveloped: bool) -> Iterator[str]:
    # A statement a term, since Python cannot compile one very long sum.
    yield "f = 0.0"
    for coefficient, factors in decision.terms:
        yield f"f {'-=' if coefficient < 0 else '+='} {product(coefficient, factors)}"
    yield f"values.append({'envelope * ' if enveloped else ''}f {signed(decision.intercept)})"
