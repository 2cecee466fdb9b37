"""Which of a run's choices hold when its file is read in another way."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from kwcore.data.choices import COLUMN_OPTIONS, carried_over
from kwcore.store.run import Recipe, Run

Options = Mapping[str, Any]

_OF_THE_SHEET = ("skip_rows", "header_rows")


@dataclass(frozen=True)
class Rereading:
    options: Options
    set_aside: Sequence[Mapping[str, Any]]
    recipe: Recipe | None = None
    """What was chosen when the same table was last seen, if it has been."""


def rereading(run: Run, changes: Options, column_names: Callable[[Options], list[str]]) -> Rereading:
    """`run`'s options with some changed, or left to be guessed where None.

    Choices follow their columns: by name, or by place where the same columns got other names. They are also
    set aside, and return with their own table, such as a sheet that was left.
    """
    assert run.data is not None
    options = {key: value for key, value in {**run.options, **changes}.items() if value is not None}
    if run.data.sparse is not None or changes.keys() <= set(COLUMN_OPTIONS):
        return Rereading(options, run.set_aside)
    sheet = options.get("sheet") if "sheet" in changes else run.data.reading.sheet
    seen = [each for each in run.set_aside if sheet in (each["sheet"], each["options"].get("sheet"))]
    if "sheet" in changes:
        options = _with(options, _OF_THE_SHEET, of=seen[-1]["options"] if seen else {})
    old, new = column_names(run.options), column_names(options)
    is_same_table = len(old) == len(new) and not changes.keys() & {"sheet", "transpose"}
    by_place = dict(zip(old, new, strict=True)) if is_same_table else {}
    options = carried_over(options, by_place | {name: name for name in new})
    if is_same_table and old == new:
        return Rereading(options, run.set_aside)

    left = {"sheet": run.data.reading.sheet, "columns": _digest(old)}
    others = [each for each in run.set_aside if not left.items() <= each.items()]
    set_aside = [*others, left | {"options": dict(run.options), "recipe": run.recipe.to_json()}]
    if same := [each for each in seen if each["columns"] == _digest(new) and each in others]:
        restored = _with(options, COLUMN_OPTIONS, of=same[-1]["options"])
        if not is_same_table or options.get("target") == restored.get("target"):
            recipe = Recipe.from_json(same[-1]["recipe"])
            return Rereading(options if is_same_table else restored, set_aside, recipe)
    return Rereading(options, set_aside)


def _with(options: Options, names: Sequence[str], of: Options) -> dict[str, Any]:
    """`options`, with those `names` as another reading had them."""
    kept = {key: value for key, value in options.items() if key not in names}
    return kept | {key: of[key] for key in names if key in of}


def _digest(names: Sequence[str]) -> str:
    return hashlib.sha256(repr(names).encode()).hexdigest()[:16]
