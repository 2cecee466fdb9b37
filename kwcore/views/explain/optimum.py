"""Which settings are best, and what is the smallest change that takes one row to a goal?"""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from kwcore.analysis.effects.rows import calculation, decisions_for, top_two_classes
from kwcore.analysis.validation.predictions import RANGE_NAMES
from kwcore.analysis.whatif.aim import CHANCE, DECISION, PREDICTION, Aim
from kwcore.analysis.whatif.search import NoSuchRow, RowSearch, unexplained_share
from kwcore.analysis.whatif.space import RowSpace, codes_of
from kwcore.data.dataset import Dataset, as_label
from kwcore.model.matching.targets import targets_of
from kwcore.space.arrays import Floats
from kwcore.views.explain.profiler import NO_CAUSE, changed_link, subject
from kwcore.views.parts.digits import digits_for, in_unit
from kwcore.views.parts.phrases import joined, percent, with_short_names
from kwcore.views.parts.section import Answer, Caution, Download, Link, Note, Notice, Section, Table, wait
from kwcore.views.parts.wording import mark
from kwcore.views.shared.predictions import (
    calibrated_model,
    goal_choice,
    held_out_scores,
    out_of_fold,
    validated_model,
)
from kwcore.views.shared.rows import chosen_row, row_position, shown_rows, value_text
from kwcore.workspace import link_choices
from kwcore.workspace.link_choices import ROW, Choice, Limits
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.results import Work, immediate, result

_VALIDATING = "Cross-validating, for chances and ranges"
FAMILIAR = "Only rows like the training data are offered, and no value lies beyond the data's own."


def has_settings(opened: OpenRun) -> bool:
    """Whether the run has rows to vouch for a search, and columns that one can set."""
    return opened.run.data is not None and not opened.model.schema.sparse


@immediate()
def row_space(opened: OpenRun) -> RowSpace:
    return RowSpace.of(opened.model.schema, opened.sample[0])


def best_settings(opened: OpenRun) -> Section:
    yield from wait(held_out_scores(opened), _VALIDATING)
    aim = Aim(validated_model(opened, wait=False), goal_choice(opened).read(opened.params))
    found = yield from wait(
        _best_rows(opened, out_of_fold(opened) is not None), "Looking for the best settings"
    )
    if isinstance(found, str):
        yield Notice(found)
        return
    settings, values = found.iloc[:, :-1], found.iloc[:, -1].to_numpy()
    results = {aim.name: [_amount(opened, aim, value) for value in values]}
    scope = "Within your limits" if link_choices.limits(opened.model, opened.params) else "With no limit set"
    answer = (
        f"{scope}, {subject(aim)} can be as {'high' if aim.sign > 0 else 'low'} as {results[aim.name][0]}."
    )
    if aim.model.error_range is not None:
        for name, ends in zip(RANGE_NAMES, aim.model.error_range.around(values), strict=True):
            results[name] = [_amount(opened, aim, end) for end in ends]
        answer += f" Its range is {' to '.join(results[name][0] for name in RANGE_NAMES)}."
    yield [Answer(with_short_names(answer, aim.model)), _beyond_the_data(opened, aim, values[0])]
    lines = [[name, *own] for name, own in results.items()]
    lines += [[name, *map(value_text, own)] for name, own in settings.items()]
    headings = ["column", "best", *(f"choice {number}" for number in range(2, len(found) + 1))]
    yield Table(pd.DataFrame(lines, columns=headings), height=600)
    edits = link_choices.edits_token(aim.model, _entries(opened, settings.iloc[0]))
    changes = {"explain": "whatif", "row": "typed", "edits": edits, "among": "data"}
    yield Link("explain", changes, "Try the best under What if")
    yield Download(found.copy, "best-settings", "These settings as CSV")
    yield Note(f"{NO_CAUSE} {FAMILIAR} A search favours the model's lucky errors, so expect a little less.")


def _beyond_the_data(opened: OpenRun, aim: Aim, value: float) -> Caution | None:
    if aim.name != PREDICTION or (targets := targets_of(aim.model.signature, opened.data)[0]) is None:
        return None
    if aim.sign * value <= (most := (aim.sign * targets).max()):
        return None
    record = _amount(opened, aim, aim.sign * most)
    return Caution(f"No real row has gone beyond {record}, so put these settings to the test.")


@result("goal", "limits")
def _best_rows(opened: OpenRun, is_validated: bool) -> Work[pd.DataFrame | str]:
    aim = Aim(
        validated_model(opened) if is_validated else opened.model, goal_choice(opened).read(opened.params)
    )
    limits = link_choices.limits(opened.model, opened.params)
    return Work(partial(_searched_best, aim, row_space(opened), limits, opened.sample[0]))


def _searched_best(aim: Aim, space: RowSpace, limits: Limits, data: Dataset) -> pd.DataFrame | str:
    """The rows, or else why there are none."""
    search = RowSearch(aim, space.within(limits), unexplained_share(aim.model, data))
    try:
        return search.table(search.best(space.movable(None)))
    except NoSuchRow as refusal:
        return str(refusal)


def aim_choice(opened: OpenRun) -> Choice[int]:
    """The class to reach, by default the strongest of those that the model does not predict."""
    model = calibrated_model(opened, wait=False)
    usual = (
        top_two_classes(model, decisions_for(model, chosen_row(opened, edited=False)))[0, 0]
        if model.classes
        else 1
    )
    return replace(link_choices.goal(model, usual), name="aim")


def linked_aim(opened: OpenRun) -> tuple[Aim, float | None]:
    """What the link asks the row to reach; None for a regression's value that is not given yet."""
    aim = Aim(calibrated_model(opened, wait=False), aim_choice(opened).read(opened.params))
    if (reach := link_choices.limit(opened.params, "reach")) is None or aim.name == DECISION:
        return aim, aim.turning_point
    if aim.name == CHANCE:
        if not 0 < reach < 100:
            raise link_choices.BadLink("reach", opened.params["reach"])
        return aim, reach / 100
    now = aim.values(decisions_for(aim.model, chosen_row(opened)))[0]
    return replace(aim, goal=int(reach >= now)), reach


def smallest_change(opened: OpenRun) -> Section:
    if not (names := link_choices.varied(opened.model, opened.params)):
        return
    yield from wait(held_out_scores(opened), _VALIDATING)
    aim, reach = linked_aim(opened)
    if reach is None:
        yield Notice("Enter the value to reach.")
        return
    job = _changed_rows(opened, aim.goal, reach, names, out_of_fold(opened) is not None)
    found = yield from wait(job, "Looking for the smallest change")
    if isinstance(found, str):
        yield Notice(found)
        return
    before = row_space(opened).table(_start(opened)[None]).iloc[0]
    for _, after in found.iterrows():
        changed = [name for name in names if pd.notna(after[name]) and after[name] != before[name]]
        outcome = f"{subject(aim)} is {'' if changed else 'already '}{_amount(opened, aim, after.iloc[-1])}"
        steps = [f"{mark(name)} {_shown(after[name])} in place of {_shown(before[name])}" for name in changed]
        yield with_short_names(f"With {joined(steps) or 'no change'}, {outcome}.", aim.model)
        yield (
            replace(changed_link(opened, _entries(opened, after[changed])), label="Try it")
            if changed
            else None
        )
    yield Note(f"The smallest change comes first, measured against how much each column varies. {FAMILIAR}")


@result(*ROW)
def _changed_rows(
    opened: OpenRun, goal: int, reach: float, names: tuple[str, ...], is_validated: bool
) -> Work[pd.DataFrame | str]:
    search = RowSearch(
        Aim(validated_model(opened) if is_validated else opened.model, goal), row_space(opened)
    )
    return Work(partial(_searched_changes, search, names, _start(opened), reach))


def _searched_changes(
    search: RowSearch, names: tuple[str, ...], start: Floats, reach: float
) -> pd.DataFrame | str:
    try:
        return search.table(search.smallest_changes(search.space.movable(names), start, reach)).astype(object)
    except NoSuchRow as refusal:
        return str(refusal)


def _start(opened: OpenRun) -> Floats:
    """The link's row with the user's changes. A gap in a part of a made column stays one."""
    model, position = opened.model, row_position(opened)
    data, edits = (
        opened.data if position is None else shown_rows(opened),
        link_choices.edits(model, opened.params),
    )
    return np.asarray(
        codes_of(model.schema, dict(chosen_row(opened)) | calculation(model, data, position, edits))[0]
    )


def _entries(opened: OpenRun, values: pd.Series) -> dict[str, float | str]:
    """As a link holds them. Made columns are left to follow their parts."""
    kept = values.dropna().drop(list(row_space(opened).made), errors="ignore")
    return {str(name): opened.model.schema.kind(str(name)).entered(value) for name, value in kept.items()}


def _shown(value: object) -> str:
    return mark(value) if isinstance(value, str) else value_text(as_label(value) if pd.notna(value) else None)


def _amount(opened: OpenRun, aim: Aim, value: float) -> str:
    if aim.name == CHANCE:
        return percent(value)
    digits = digits_for([value, aim.model.link.apply(aim.model.decisions.intercepts[:1])[0]]) - 1
    return in_unit(value, opened.data.target_unit if aim.name == PREDICTION else "", digits)
