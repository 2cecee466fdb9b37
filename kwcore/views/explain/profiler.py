"""What would change this row's result?"""

from collections.abc import Callable, Generator, Sequence
from functools import partial

import pandas as pd

from kwcore.analysis.effects.rows import calculation, decisions_for
from kwcore.analysis.whatif.aim import CHANCE, PREDICTION, Aim
from kwcore.analysis.whatif.profiles import profile_grids, profiles
from kwcore.space.arrays import Floats
from kwcore.views.charts.profiles import ACROSS, Scale, profile_chart
from kwcore.views.explain.row import row_cautions, row_sentence
from kwcore.views.parts import palette
from kwcore.views.parts.section import Answer, Download, Link, Note, Part, Plot, Section, wait
from kwcore.views.parts.wording import class_text, mark, sides_of, unmarked
from kwcore.views.shared.columns import working_columns
from kwcore.views.shared.findings import table_findings
from kwcore.views.shared.predictions import calibrated_model, goal_choice
from kwcore.views.shared.rows import chosen_row, row_name, row_position, shown_rows, turned_to_row
from kwcore.workspace import link_choices
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.results import immediate

FIRST_SHOWN = 12
NO_CAUSE = "This shows what the model expects. It does not prove that a change would cause that result."


def row_profiles(opened: OpenRun, above: Callable[[Sequence[str]], None] | None = None) -> Section:
    """`above` is called with the columns of each strip of charts, before the strip is drawn."""
    model, row = calibrated_model(opened, wait=False), chosen_row(opened)
    yield Answer(
        row_sentence(model, turned_to_row(opened).classes, row_name(opened), decisions_for(model, row))
    )
    columns = yield from profiled_columns(opened)
    yield row_cautions(opened, columns)
    edits, aim = link_choices.edits(model, opened.params), Aim(model, goal_choice(opened).read(opened.params))
    grids, shows_all = _grids(opened, columns), link_choices.PROFILED.read(opened.params)
    grids = {
        name: grids[name] for at, name in enumerate(grids) if shows_all or at < FIRST_SHOWN or name in edits
    }
    if not grids:
        return
    position = row_position(opened)
    parts = calculation(model, opened.data if position is None else shown_rows(opened), position, edits)
    lines = profiles(aim, row, parts, grids, opened.model.familiarity, edits)
    scale = Scale.of(
        lines, aim.name == CHANCE, palette.class_colour(aim.goal) if model.classes else palette.SIZE
    )
    yield Note(_reading(aim, lines))
    for start in range(0, len(grids), ACROSS):
        names = list(grids)[start : start + ACROSS]
        strip = lines[lines.column.isin(names)]
        title = unmarked(f"How {subject(aim)} moves with {', '.join(names)}")
        yield above(names) if above else None
        opens = partial(_link_to_point, opened, strip)
        yield Plot(
            profile_chart(strip, scale, title), f"profile-{start // ACROSS}", opens=opens, is_bare=True
        )
    yield Download(lines.rename(columns={"result": aim.name}).copy, "profiles", "These numbers as CSV")


def profiled_columns(opened: OpenRun) -> Generator[Part, None, tuple[str, ...]]:
    """Those that the user can give a value. Of many, the ones that matter most come first."""
    schema = opened.model.schema
    inputs = yield from wait(working_columns(opened), "Finding the strongest columns")
    names = dict.fromkeys([*inputs, *schema.changeable[len(schema.by_column.inputs) :]])
    names |= dict.fromkeys(link_choices.edits(opened.model, opened.params))
    columns = [kind.name for kind in map(schema.kind, names) if not (kind.is_part or kind.is_split)]
    if len(columns) > FIRST_SHOWN and opened.can_refit:
        ranking = (yield from wait(table_findings(opened), "Ranking the columns")).ranking
        places = {} if ranking.empty else {name: place for place, name in enumerate(ranking.column)}
        columns.sort(key=lambda name: places.get(name, len(places)))
    return tuple(columns)


def changed_link(opened: OpenRun, values: dict[str, float | str]) -> Link:
    """The profiler, with these changes on top of the link's. One that undoes another is dropped."""
    original, edits = (
        chosen_row(opened, edited=False),
        link_choices.edits(opened.model, opened.params) | values,
    )
    kept = {name: value for name, value in edits.items() if value != original[name]}
    return Link("explain", {"explain": "whatif", "edits": link_choices.edits_token(opened.model, kept)})


def subject(aim: Aim) -> str:
    """What the aim's values are, as part of a sentence."""
    model = aim.model
    if aim.name == PREDICTION:
        return f"the predicted {mark(model.target)}" if model.target else "the prediction"
    goal = class_text(model, model.classes[aim.goal]) if model.classes else sides_of(model, None).positive
    return f"the chance of {goal}" if aim.name == CHANCE else f"the decision value toward {goal}"


@immediate()
def _grids(opened: OpenRun, columns: tuple[str, ...]) -> dict[str, Floats]:
    return profile_grids(opened.model, opened.sample[0], columns)


def _link_to_point(opened: OpenRun, lines: pd.DataFrame, _: int, place: int) -> Link:
    name, value = lines.column.iloc[place], lines.value.iloc[place]
    return changed_link(opened, {} if pd.isna(value) else {name: value})


def _reading(aim: Aim, lines: pd.DataFrame) -> str:
    reading = (
        f"Each chart shows {subject(aim)} if that column alone changes. Enter a value, or click a chart."
    )
    if lines.low.notna().any():
        band = (
            "holds nine in ten actual values" if aim.name == PREDICTION else "shows how sure that effect is"
        )
        reading += f" The band {band}."
    return reading + (" Dotted or hollow means unlike the data." if lines.unfamiliar.any() else "")
