"""Shaping by point and click. Each change gives the `read_data` options of a new run."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import pandas as pd

from kwcore.data.cells.column_types import DATES
from kwcore.data.cells.dates import is_day_first
from kwcore.data.cells.labels import GAP_LEVEL
from kwcore.data.choices import carried_over, with_missing
from kwcore.data.dataset import Dataset, as_label
from kwcore.data.remarks import Kind, Level, Remedy
from kwcore.data.shaping.steps import DATE_PARTS, NEW_COLUMNS, Step, first_name, is_made, read_steps
from kwcore.errors import InputError
from kwcore.store.run import Run

Options: TypeAlias = dict[str, Any]

_MAX_OFFERED = 1000
_LONG_NAME = 24


def with_steps(run: Run, *records: Mapping[str, Any]) -> Options:
    assert run.data is not None
    steps = [*run.options.get("steps", ()), *(step.record() for step in read_steps(records))]
    return {**run.options, "target": first_name(run.data.steps, run.data.target or ""), "steps": steps}


def without_step(run: Run, place: int) -> Options:
    """The steps that need its column go with it. If that was the target, its source takes over."""
    assert run.data is not None
    steps, records = run.data.steps, list(run.options["steps"])
    del records[place]
    undone, added = chosen_steps(run)[place], {step.name for step in steps if step.kind in NEW_COLUMNS}
    names = {name: name for own in run.data.table if (name := first_name(steps, own)) not in added}
    names |= {undone.name: undone.of[0]} if undone.kind == "rename" else {}
    options = {**run.options, "steps": records, "target": first_name(steps, run.data.target or "")}
    kept = carried_over(options, names)
    return kept | {"target": first_name(steps, undone.of[0])} if kept["target"] is None else kept


def with_remedy(run: Run, remedy: Remedy) -> Options:
    """The guess of a target may move with the remedy, so the target stays unless it is still in question."""
    assert run.data is not None
    is_open = any(remark.level is Level.QUESTION for remark in run.data.remarks_of(Kind.TARGET))
    if is_open or "transpose" in remedy.options:
        return remedy.applied_to(run.options)
    return remedy.applied_to({**run.options, "target": first_name(run.data.steps, run.data.target or "")})


def with_order(run: Run, column: str, levels: Sequence[str]) -> Options:
    """Without `levels`, the column goes back to the order that it had."""
    assert run.data is not None
    order = {**run.options.get("order", {}), first_name(run.data.steps, column): list(levels)}
    return {**run.options, "order": {name: own for name, own in order.items() if own}}


def chosen_steps(run: Run) -> tuple[Step, ...]:
    """The user's own steps, without those that a check added."""
    return read_steps(run.options.get("steps", ()))


def with_missing_value(run: Run, column: str, value: str) -> Options:
    assert run.data is not None
    missing = with_missing(run.options.get("missing", {}), [first_name(run.data.steps, column)], value)
    return {**run.options, "missing": missing}


def without_missing_values(run: Run, column: str) -> Options:
    missing = {name: values for name, values in run.options["missing"].items() if name != column}
    return {**run.options, "missing": missing}


def short_names(data: Dataset) -> dict[str, str]:
    """Long names without their remarks in brackets, where that leaves them distinct."""
    long = [name for name in data.table if len(name) > _LONG_NAME and not is_made(data.steps, name)]
    short = {name: re.split(r" ?[(\[（]", name)[0] for name in long}
    taken = [*data.table, *(name for step in data.steps for name in step.of), *short.values()]
    uses = Counter(name.casefold() for name in taken)
    return {name: new for name, new in short.items() if new and uses[new.casefold()] == 1}


def suggested_name(data: Dataset, record: Mapping[str, Any]) -> str:
    short = short_names(data)
    return read_steps([{**record, "of": [short.get(name, name) for name in record["of"]]}])[0].name


def columns_for(data: Dataset, kind: str) -> list[str]:
    """The columns on which a kind of step, "missing" or "order" makes sense."""
    if kind in DATE_PARTS:
        return [column.name for column in data.columns if column.reason == DATES]
    if kind == "missing":
        return [name for name in data.table if not is_made(data.steps, name)]
    types = {"keep": ("numeric", "categorical"), "order": ("categorical",), "rename": None}.get(
        kind, ("numeric",)
    )
    return [column.name for column in data.columns if types is None or column.type in types]


def levels_of(data: Dataset, column: str) -> list[str] | None:
    """None for a column of numbers, which is chosen by a range."""
    values = data.table[column]
    if pd.api.types.is_float_dtype(values):
        return None
    return [*values.cat.categories[:_MAX_OFFERED], *[GAP_LEVEL] * bool(values.isna().any())]


def commonest_values(data: Dataset, column: str) -> list[str]:
    return [str(as_label(value)) for value in data.table[column].value_counts().index[:_MAX_OFFERED]]


def span_of(data: Dataset, column: str) -> tuple[float, float]:
    return float(data.table[column].min()), float(data.table[column].max())


def upper_cut(data: Dataset, column: str) -> float:
    """The least value in the top quarter: where "high" might start."""
    values = data.table[column]
    return float(min(values[values > values.quantile(0.75)], default=values.max()))


def is_order_open(data: Dataset, column: str) -> bool:
    """Whether only the user can tell if its dates start with the day or with the month."""
    try:
        is_day_first(data.table[column])
    except InputError:
        return True
    return False
