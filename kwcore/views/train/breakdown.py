"""For whom, and when, does the model work?"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from kwcore.analysis.validation.breakdown import MIN_RATE_ROWS, RATES, Judged, Unequal, Worse
from kwcore.analysis.validation.folds import Folding, with_units
from kwcore.analysis.validation.row_groups import RowGroups, columns_to_group_by, row_groups
from kwcore.data.cells.column_types import DATES
from kwcore.data.dataset import Dataset
from kwcore.model.model import Model
from kwcore.model.settings import Settings
from kwcore.model.threshold import Threshold
from kwcore.space.arrays import Ints
from kwcore.views.charts.by_group import Dots, group_chart
from kwcore.views.parts import palette
from kwcore.views.parts.digits import in_unit
from kwcore.views.parts.evidence import Instead, Lines, overall, resting_on
from kwcore.views.parts.phrases import percent
from kwcore.views.parts.section import Beside, Folded, Note, Part, Plot, Section, Table, wait
from kwcore.views.parts.wording import are_of, mark, unmarked
from kwcore.views.shared.predictions import checked_predictions, held_out_scores, run_stakes, run_threshold
from kwcore.workspace.link_choices import Choice
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.results import Work, immediate, result

_OPERATIONS_A_CELL = 2000
_METHOD = (
    "Lines through the dots are 95% ranges, and rows that belong together count as fewer. A group is named "
    "only if its error is a quarter above that of the others, and beyond what luck gives in so many groups."
)


@dataclass(frozen=True, eq=False)
class Scan:
    """The rows, and of all columns' groups the one in which the model is most clearly worse, if any."""

    judged: Judged
    clearest: Worse | None


def has_groups(opened: OpenRun) -> bool:
    data = opened.run.data
    return (
        data is not None
        and opened.model.task != "one-class"
        and bool(data.target and columns_to_group_by(data))
    )


def scores_by_group(opened: OpenRun) -> Section:
    if not has_groups(opened):
        return
    yield from wait(held_out_scores(opened), "Cross-validating, for scores by group", quietly=True)
    if (yield from wait(checked_predictions(opened), "Scoring the rows")) is None:
        return
    yield from wait(_unit_numbers(opened), "Finding the rows that belong together")
    scan = yield from wait(_scan(opened, *_line(opened)), "Scoring every group")
    groups = _groups(opened, column_choice(opened).read(opened.params))
    model, judged = opened.model, scan.judged.by(groups)
    # The column that is asked about has only its own groups to allow for.
    own = judged.worse(groups, len(groups.names))
    other = scan.clearest if scan.clearest and scan.clearest.column != groups.column else None
    for worse in filter(None, (own, other)):
        sentence = worse_sentence(model, worse, opened.data.target_unit)
        yield resting_on([worse.rows, len(judged.rows) - worse.rows], sentence)
    if own is None:
        place = groups.period or f"group by {mark(groups.column)}"
        yield f"In no {place} is the model clearly worse than in the others together."
    draw = partial(_figures, model, judged, groups)
    yield Instead(draw(_table(opened.data, judged, groups)), partial(_published, model, judged, groups))
    if len(judged.rows) < len(opened.data):
        yield overall(
            Note(f"Predictions and errors are those of the {len(judged.rows):,} rows that were scored.")
        )


def column_choice(opened: OpenRun) -> Choice[str]:
    """It opens on the date, or else on the column with the clearest difference, once that is known."""
    offered, places = columns_to_group_by(opened.data), list(opened.data.table)
    preferred = offered[0].name
    if offered[0].reason != DATES and (job := _scan.if_started(opened, *_line(opened))) and job.succeeded:
        preferred = clearest.column if (clearest := job.result().clearest) else preferred
    options = {str(places.index(column.name)): (column.name, column.name) for column in offered}
    return Choice("per", options, str(places.index(preferred)))


def _line(opened: OpenRun) -> tuple[int | None, Threshold | None]:
    """The class that is acted on, and from which chance."""
    if not opened.model.classes:
        return None, None
    return run_stakes(opened).goal_in(opened.model), run_threshold(opened, wait=False)


@immediate()
def _groups(opened: OpenRun, name: str) -> RowGroups:
    return row_groups(opened.data, next(column for column in opened.data.columns if column.name == name))


@result()
def _unit_numbers(opened: OpenRun) -> Work[pd.Series | None]:
    separation = held_out_scores(opened).result().separation
    if separation is None or separation.kind == "rows":
        return Work(lambda: None, operations=0)
    return Work(partial(_numbers_of, *opened.sample, opened.run.recipe.settings, opened.run.recipe.folding))


def _numbers_of(data: Dataset, drawn: Ints | None, settings: Settings, folding: Folding) -> pd.Series | None:
    """The unit of each row, by its place in the whole table."""
    examples = with_units(data, settings.examples(data), folding)
    if examples.units is None or examples.units.numbers is None:
        return None
    return pd.Series(
        examples.units.numbers, examples.positions if drawn is None else drawn[examples.positions]
    )


@result()
def _scan(opened: OpenRun, goal: int | None, threshold: Threshold | None) -> Work[Scan]:
    checked, numbers = checked_predictions(opened).result(), _unit_numbers(opened).result()
    assert checked is not None
    units = None if numbers is None else numbers[checked.positions].to_numpy()
    separation = held_out_scores(opened).result().separation
    in_time = separation is not None and separation.kind in ("order", "blocks")
    task = partial(_scanned, opened.data, Judged(checked.at(threshold), goal, units, in_time))
    return Work(task, _OPERATIONS_A_CELL * opened.data.table.size, opened.services.threads)


def _scanned(data: Dataset, judged: Judged) -> Scan:
    groupings = [row_groups(data, column) for column in columns_to_group_by(data)]
    looked_at = sum(len(groups.names) for groups in groupings)
    found = (judged.by(groups).worse(groups, looked_at) for groups in groupings)
    return Scan(judged, max(filter(None, found), key=lambda worse: worse.strength, default=None))


def _table(data: Dataset, judged: Judged, groups: RowGroups) -> pd.DataFrame:
    """A period before the first that was scored still has its actual values."""
    table = judged.table(groups)
    if groups.kind == "periods" and judged.goal is None and data.target is not None:
        truth = pd.to_numeric(data.table[data.target].astype(object), errors="coerce").groupby(groups.codes)
        is_unscored = table.rows == 0
        table["actual"] = table.actual.mask(is_unscored, truth.mean())
        table["rows"] = table.rows.mask(is_unscored, truth.count())
    return table[table.rows >= MIN_RATE_ROWS]


def _published(model: Model, judged: Judged, groups: RowGroups) -> Part:
    """A group's rates give away its confusion matrix, so groups are pooled until none has a thin cell.

    If that leaves nothing to compare, only the share of wrong predictions is given, which takes two cells.
    """
    rows, draw = judged.rows, _figures
    is_wrong = ((judged.errors > 0) & (judged.goal is not None)).astype(np.int64)
    cells = 4 * is_wrong + 2 * (rows.actual == judged.goal) + (rows.predicted == judged.goal)
    pooled = _without_thin_cells(groups, rows.positions, cells)
    if judged.goal is not None and not pooled.are_named.any():
        pooled, draw = _without_thin_cells(groups, rows.positions, is_wrong), _wrong_shares
    if len(table := judged.table(pooled).query("rows > 0")) < 2:
        return None
    figures = table.columns.drop(["group", "rows"])
    table[figures] = table[figures].map(lambda value: float(f"{value:.3g}"))
    axes = [("group", groups.column if groups.kind == "levels" else None)]
    return Lines(table, partial(draw, model, judged, pooled), axes)


def _without_thin_cells(groups: RowGroups, positions: Ints, cells: Ints) -> RowGroups:
    """`cells` numbers the kind of outcome of the rows at `positions`."""
    while groups.are_named.any():
        counts = np.zeros((len(groups.names), cells.max() + 1), dtype=np.int64)
        np.add.at(counts, (groups.codes[positions], cells), 1)
        is_thin, sizes = ((counts > 0) & (counts < MIN_RATE_ROWS)).any(axis=1), counts.sum(axis=1)
        if not is_thin.any():
            break
        if not (marked := is_thin & groups.are_named).any():
            marked[np.where(groups.are_named, sizes, np.inf).argmin()] = True
        groups = groups.pooled(marked)
    return groups


def _wrong_shares(model: Model, judged: Judged, groups: RowGroups, table: pd.DataFrame) -> Section:
    title, dots = (
        f"Wrong predictions, by {groups.period or groups.column}",
        Dots("error", "wrong", palette.SIZE),
    )
    chart = group_chart(
        table, title, "Lines are 95% ranges.", [dots], "share of rows", bool(groups.period), True
    )
    yield Plot(chart, "group-errors")


def _figures(model: Model, judged: Judged, groups: RowGroups, table: pd.DataFrame) -> Section:
    """`table` may lack some of the groups."""
    target = model.target or "value"
    title = f"by {groups.period}" if groups.period else f"by {groups.column}"
    chart = partial(group_chart, table, in_time=groups.kind == "periods", as_share=judged.goal is not None)
    if judged.goal is None:
        levels = [Dots("actual", "actual", palette.NEUTRAL), Dots("predicted", "predicted", palette.SIZE)]
        left = chart(f"Mean {target}, {title}", "Where the two part, the model is off.", levels, target)
        errors = [Dots("error", "typical error", palette.SIZE)]
        right = chart(
            f"Error, {title}", "The mean distance between prediction and truth.", errors, "typical error"
        )
    else:
        goal = are_of(model, model.classes[judged.goal])
        if len(table) > 1:
            shown = [each for each in judged.unequal(groups) if set(each.groups) <= set(table.group)]
            yield fairness_sentence(goal, groups, shown)
        levels = [
            Dots("actual", unmarked(goal), palette.NEUTRAL),
            Dots("predicted", "picked", palette.SIZE),
        ]
        left = chart(
            f"Rows picked, {title}", "Beside the share that truly is of that class.", levels, "share of rows"
        )
        errors = [Dots(RATES[0], RATES[0], palette.NEUTRAL), Dots(RATES[1], RATES[1], palette.SIZE)]
        reading = f"Misses are a share of the rows that {goal}, and false alarms of the others."
        right = chart(f"Mistakes, {title}", unmarked(reading), errors, "rate")
    yield Beside("groups", Plot(left, "groups"), Plot(right, "group-errors"))
    headings = {"group": groups.column, "auc": "AUC", "chance": "mean chance"}
    if judged.goal is not None:
        headings |= {
            name: name.replace("error", "wrong").replace("predicted", "picked") for name in table
        } | headings
    named = table.rename(columns=headings)
    if named.columns.has_duplicates:
        named = table.rename(columns=headings | {"group": "group"})
    yield Folded([Table(named, "scores-by-group"), Note(_METHOD)], "The figures for each group")


def worse_sentence(model: Model, worse: Worse, unit: str) -> str:
    where = (
        f"The model is clearly worse where {mark(worse.column)} is {mark(worse.group)} ({worse.rows:,} rows)"
    )
    if model.classes:
        error, elsewhere = percent(worse.error), percent(worse.elsewhere)
        return f"{where}: it is wrong about {error} of them, against {elsewhere} elsewhere."
    error, elsewhere, bias = (in_unit(each, unit) for each in (worse.error, worse.elsewhere, abs(worse.bias)))
    way = (
        f" On average it predicts {bias} too {'high' if worse.bias > 0 else 'low'} there."
        if worse.bias
        else ""
    )
    return f"{where}: it is typically off by {error}, against {elsewhere} elsewhere.{way}"


def fairness_sentence(goal: str, groups: RowGroups, found: list[Unequal]) -> str:
    if not found:
        return f"By {mark(groups.column)}, no two groups differ clearly in false alarms or in misses."
    kinds = {RATES[0]: "It raises false alarms at a rate of", RATES[1]: f"Of the rows that {goal}, it misses"}
    said = [
        f"{kinds[each.rate]} {percent(each.values[0])} for {mark(each.groups[0])} and "
        f"{percent(each.values[1])} for {mark(each.groups[1])}."
        for each in found
    ]
    return " ".join([f"It does not treat the groups by {mark(groups.column)} alike.", *said])
