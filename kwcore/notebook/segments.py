"""The groups that stand out in a table, for Python."""

import pandas as pd

from kwcore.analysis.groups.segments import find_segments
from kwcore.analysis.validation.folds import folding_for
from kwcore.data.cells.labels import label_codes
from kwcore.data.dataset import Dataset, Label, sorted_labels
from kwcore.errors import InputError, listed
from kwcore.model.settings import settings_for
from kwcore.views.parts.wording import unmarked
from kwcore.views.shared.group_words import GroupWords


def segments(
    data: Dataset,
    goal: Label | None = None,
    *,
    group: str | None = None,
    in_order: bool | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Up to five groups of rows in which the target stands out, each a rule of at most three conditions.

    A rule is given only if rows that had no part in choosing it bear it out, so noise gives none.

    Parameters
    ----------
    data : Dataset
        From `read_data`.
    goal : "high", "low" or a class
        By default high, or the rarest class.
    group, in_order, seed
        As for `findings`.

    Returns
    -------
    DataFrame
        Best first: the `rule` in words, its `columns`, the `rows` that meet it, their `mean` (the class's
        rate or the target's mean), and their `share` of all cases or of the total. Groups may overlap.

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> rng = np.random.default_rng(0)
    >>> table = pd.DataFrame({"age": rng.integers(20, 70, 900), "plan": rng.choice(["basic", "plus"], 900)})
    >>> table["left"] = rng.random(900) < np.where((table.age <= 30) & (table.plan == "basic"), 0.8, 0.1)
    >>> kwcore.segments(kwcore.read_data(table, "left")).rule.tolist()
    ['age is 30 or less and plan is basic']
    """
    if settings_for(data).task == "one-class":
        raise InputError(
            f"Groups stand out in a target, and {data.name} has none. Choose the column to predict."
        )
    found = find_segments(data, *_aim(data, goal), folding_for(group, in_order, seed=seed))
    words = GroupWords(found)
    lines = [
        (unmarked(words.rule(each)), each.columns, each.rows, each.mean, each.share) for each in found.groups
    ]
    table = pd.DataFrame(lines, columns=["rule", "columns", "rows", "mean", "share"])
    return table.astype({"rule": str, "rows": int, "mean": float, "share": float})


def _aim(data: Dataset, goal: Label | None) -> tuple[Label | None, bool]:
    """The class, if the goal is one, and whether it is high. Classes that are numbers also have a mean."""
    values = data.table[data.target].dropna()
    classes = sorted_labels(values.unique()) if data.has_classes else []
    if classes and goal is None:
        codes = label_codes(classes, values)
        return classes[min(reversed(range(len(classes))), key=lambda at: (codes == at).sum())], True
    if classes and (place := label_codes(classes, pd.Series([goal]))[0]) >= 0:
        return classes[place], True
    is_number = pd.api.types.is_float_dtype(values)
    if is_number and goal in (None, "high", "low"):
        return None, goal != "low"
    offered = [*classes, *(["high", "low"] if is_number else [])]
    raise InputError(f"The goal '{goal}' does not suit '{data.target}'; choose from {listed(offered)}.")
