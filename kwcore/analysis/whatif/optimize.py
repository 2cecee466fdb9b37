"""`kwcore.optimize`."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from kwcore.analysis.whatif.aim import CHANCE, DECISION, Aim
from kwcore.analysis.whatif.search import SHOWN, NoSuchRow, RowSearch, unexplained_share
from kwcore.analysis.whatif.space import RowSpace, codes_of
from kwcore.data.cells.labels import label_codes
from kwcore.data.columns.schema import Rows
from kwcore.data.dataset import Dataset, Label
from kwcore.errors import InputError, listed, require_whole
from kwcore.model.model import Model
from kwcore.space.arrays import Floats


def optimize(
    model: Model,
    data: Rows,
    goal: Label | None = None,
    limits: Mapping[str, Any] | None = None,
    start: Rows | None = None,
    vary: Sequence[str] | None = None,
    reach: float | None = None,
    count: int = SHOWN,
) -> pd.DataFrame:
    """The best rows that the data can vouch for; or, from `start`, the smallest changes that reach a goal.

    This shows what the model expects, and proves no cause. Every value stays within the data's range, whole
    numbers stay whole, a made column follows its parts, and no row is `unfamiliar`. The best rows also lie
    near real ones, unless the model is all but exact. If there is no such row, an `InputError` says so.

    Parameters
    ----------
    model : Model
    data : Dataset, or rows in raw units
        The search begins at these rows.
    goal : "high", "low" or a class
        By default high, or the rarest class.
    limits : mapping
        For a column: one value to lock it, `(lowest, highest)` with None for no limit, or a list of levels.
    start : one row in raw units
    vary : list of names
        The columns of `start` that may change; by default all.
    reach : float
        The prediction, or the chance of the class, to be reached. By default it is the chance from which the
        model predicts the class, and for a regression as far as `vary` can go.
    count : int, default 5
        The most rows to give.

    Returns
    -------
    DataFrame
        Best or smallest first: the model's columns, and `prediction` or `chance`. An imported classifier
        without chances has `decision value` instead.

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> table = pd.DataFrame(np.random.default_rng(0).integers(0, 21, (300, 2)), columns=["sugar", "salt"])
    >>> data = kwcore.read_data(table.assign(taste=table.sugar - (table.salt - 8) ** 2 / 4), "taste")
    >>> model = kwcore.train(data, kwcore.Polynomial(), cost=100, epsilon=0.001)
    >>> kwcore.optimize(model, data, "high", limits={"sugar": (None, 12)}).head(1).round()
       sugar  salt  prediction
    0     12     8        12.0
    >>> kwcore.optimize(model, data, start={"sugar": 5, "salt": 8}, vary=["sugar"], reach=9.5).round()
       sugar  salt  prediction
    0     10     8        10.0
    """
    count, vary = require_whole("count", count, 1, 100), [vary] if isinstance(vary, str) else vary
    model = model.covering(model.schema.named(data))
    space = RowSpace.of(model.schema.settable(data), data).within(limits or {})
    place, movable = _goal_place(model, data, goal), space.movable(None if vary is None else list(vary))
    aim = Aim(model.validated if model.classes else model, place)
    search = RowSearch(aim, space, unexplained_share(model, data))
    _require_reach(search.aim, reach)
    if start is None:
        if vary is not None:
            raise InputError("`vary` names the columns of a row that may change. Give that row as `start`.")
        return _reaching(search, search.best(movable, count=count), reach)
    if len(rows := codes_of(space.schema, start)) != 1:
        raise InputError(f"`start` has {len(rows):,} rows; give one.")
    reach = search.aim.turning_point if reach is None else reach
    if reach is None:
        return search.table(search.best(movable, search.moved_into_limits(movable, rows[0]), count))
    return search.table(search.smallest_changes(movable, rows[0], reach, count))


def _goal_place(model: Model, data: Rows, goal: Label | None) -> int:
    if not model.classes:
        if goal not in (None, "high", "low"):
            raise InputError(f"The goal of a {model.task} model is 'high' or 'low', and not '{goal}'.")
        return int(goal != "low")
    last = len(model.classes) - 1
    if goal is None:
        table = data.table if isinstance(data, Dataset) else data
        has_targets = isinstance(table, pd.DataFrame) and model.target in table
        codes = label_codes(model.classes, pd.DataFrame(table)[model.target]) if has_targets else np.arange(0)
        return min(range(last, -1, -1), key=lambda place: np.count_nonzero(codes == place))
    if (place := int(label_codes(model.classes, pd.Series([goal]))[0])) >= 0:
        return place
    if goal in ("high", "low") and not isinstance(model.classes[0], str):
        return last if goal == "high" else 0
    raise InputError(f"The goal '{goal}' is no class of this model; choose from {listed(model.classes)}.")


def _require_reach(aim: Aim, reach: object) -> None:
    if reach is None:
        return
    if not isinstance(reach, Real) or not np.isfinite(float(reach)):
        raise InputError(f"`reach` is {reach!r}; give a number.")
    if aim.name == CHANCE and not 0 < float(reach) < 1:
        raise InputError(f"`reach` is {reach}, and a chance lies between 0 and 1. For 83%, give 0.83.")
    if aim.name == DECISION and aim.model.classes:
        raise InputError(
            "This model has no chances, so leave `reach` out: the goal is then to change its answer."
        )


def _reaching(search: RowSearch, rows: Floats, reach: float | None) -> pd.DataFrame:
    reached = rows if reach is None else rows[search.merit(rows) >= search.aim.sign * reach]
    if not len(reached):
        best = search.text(search.values(rows)[0])
        raise NoSuchRow(f"No row like the data reaches {reach}; the best has a {search.aim.name} of {best}.")
    return search.table(reached)
