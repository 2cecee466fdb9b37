"""kernel-weights predict"""

import json
import warnings
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

import pandas as pd

from kwcore.analysis.effects import shortlist
from kwcore.analysis.effects.rows import BACKGROUND_ROWS, background_of
from kwcore.analysis.validation.checked_rows import checked_rows
from kwcore.analysis.validation.costs import threshold_for
from kwcore.analysis.validation.held_out import HeldOut
from kwcore.analysis.validation.predictions import Scored, score_matched, score_own_rows, scored_table
from kwcore.analysis.validation.probabilities import calibrated
from kwcore.analysis.validation.scores import cross_validate
from kwcore.cli import options as flags
from kwcore.cli.output import print_csv, print_json, print_table
from kwcore.data.cells.labels import class_position
from kwcore.data.dataset import Dataset
from kwcore.errors import InputError, require_choice, require_whole
from kwcore.formats.source import load
from kwcore.model.matching.columns import match_rows
from kwcore.model.matching.shaped import kept_rows
from kwcore.model.model import Model
from kwcore.store.codec import scores_from
from kwcore.store.database import NotFound, default_home
from kwcore.store.run import Run
from kwcore.store.store import Store
from kwcore.views.explain.ranked_list import (
    filter_text,
    held_out_notes,
    list_notes,
    list_sentence,
    worded_reasons,
)
from kwcore.views.shared.scores import score_sentence
from kwcore.workspace import intake
from kwcore.workspace.stakes import stored_stakes


def run(options: Namespace) -> None:
    if options.top is None and (given := flags.given(options, ["goal", "where"])):
        raise InputError(f"--{next(iter(given))} applies to a ranked list; add --top, such as --top 200.")
    with warnings.catch_warnings(action="ignore"):  # they are printed as notes
        table = _table(options)
    if options.format == "json":
        print_json({"rows": json.loads(table.to_json(orient="records", double_precision=15))})
    else:
        (print_csv if options.format == "csv" else print_table)(table)


def _table(options: Namespace) -> pd.DataFrame:
    saved, held, unknown = None, None, pd.DataFrame()
    if Path(options.model).exists():
        paths = flags.given(options, ["model", "ranges", "names", "data"])
        files = {role: load(path) for role, path in paths.items()}
        with flags.within_caps(intake.names_of(files.values())):
            _, model, own = intake.read_imported(files, {})
    else:
        saved, model, own, held = _saved(options.model)
    if options.file is not None:
        file, first = load(options.file), {} if saved is None else saved.options
        with flags.within_caps(file.name):
            data, _ = intake.read_second_file(file, model, first, flags.reading_from(options))
        matched = match_rows(model.signature, data)
        rows, data, scored = matched.data, kept_rows(data, matched.data), score_matched(model, matched)
        unknown = matched.unknown
    elif saved is not None and own is not None:
        file, rows, data = Store(default_home()).file(saved.files["data"]), own, own
        scored = score_own_rows(model, own, held)
    else:
        raise InputError(f"There are no rows to predict; name their file after {options.model}.")
    flags.remark([*scored.notices, *([score_sentence(scored.scores)] if scored.scores.metrics else [])])
    cells = intake.cells_as_typed(file, data)
    if options.top is None:
        flags.remark(held_out_notes(scored))
        return scored_table(model, scored, cells)
    if own is None:
        flags.remark(["Reasons compare a row with the others in its file; --data names other ones."])
    return _ranked_list(options, model, scored, cells, unknown, (rows, data, own or rows))


def _saved(run_id: str) -> tuple[Run, Model, Dataset | None, HeldOut | None]:
    store = Store(default_home())
    try:
        saved = store.run(run_id)
    except NotFound:
        raise InputError(f"'{run_id}' is neither a model file nor a run. See 'runs list'.") from None
    if (model := saved.model) is None:
        raise InputError(f"Run {run_id} is not trained. Open it in the dashboard and press Train.")
    data, recipe = None if saved.data_id is None else store.data(saved.data_id), saved.recipe
    held = None
    if data is None or saved.imported:
        model = model if data is None else model.with_data(data).validated
    elif (record := store.result(run_id, "validation")) is not None:
        held = scores_from(record).held_out
    else:
        with flags.libsvm_silenced():
            held = cross_validate(data, recipe.kernel, recipe.settings, recipe.folding).held_out
    if held is not None and model.calibration is None:
        model = calibrated(model, held)
    if data is not None and (stakes := stored_stakes(store, run_id, model)) is not None:
        goal, checked = stakes.goal_in(model) or 0, checked_rows(model, data, held)
        model = replace(
            model, threshold=(checked and threshold_for(stakes, goal, checked, len(data))) or model.threshold
        )
    return saved, model, data, held


def _ranked_list(
    options: Namespace,
    model: Model,
    scored: Scored,
    cells: pd.DataFrame,
    unknown: pd.DataFrame,
    files: tuple[Dataset, ...],
) -> pd.DataFrame:
    matched, as_read, ordinary = files
    goal = shortlist.usual_goal(model, ordinary)
    if options.goal is not None and model.classes:
        goal = class_position(model.classes, options.goal)
    elif options.goal is not None:
        require_choice("--goal", options.goal, ["low", "high"])
        goal = int(options.goal == "high")
    row_filter = None if options.where is None else _row_filter(options.where, as_read)
    among = shortlist.ranked(
        model, scored, goal, None if row_filter is None else row_filter.mask(as_read.table)
    )
    if not len(rows := among[: require_whole("--top", options.top, 1, 10**9)]):
        raise InputError(f"No row has {options.where}. Check the value's spelling.")
    flags.remark(
        [list_sentence(model, scored, rows, among, goal, filter_text(row_filter) if row_filter else "")]
    )
    flags.remark(list_notes(model, scored, rows, goal))
    words = None
    if model.kernel.is_separable:
        background = background_of(ordinary, BACKGROUND_ROWS, 0)
        words = worded_reasons(model, matched.take(rows), unknown.reindex(rows), background, goal)
    return shortlist.row_table(model, scored, rows, goal, cells, shortlist.identifiers(*files), words)


def _row_filter(text: str, data: Dataset) -> shortlist.RowFilter:
    # A name and a value may both hold "=".
    column = max((name for name in data.table if text.startswith(f"{name}=")), key=len, default=None)
    column = column or next(iter(flags.assignments("--where", [text])))
    value = text[len(column) + 1 :]
    try:
        low, high = (float(end) if end else None for end in value.split(".."))
    except ValueError:
        return shortlist.RowFilter(column, value)
    return shortlist.RowFilter(column, None, low, high)
