"""How strongly each pair of columns acts in the model."""

from collections.abc import Collection, Sequence
from functools import partial

import numpy as np
import pandas as pd

from kwcore.analysis.effects.strengths import pair_strengths
from kwcore.analysis.terms.heatmaps import Heatmap, ranked_pairs, strongest_part
from kwcore.model.model import Model
from kwcore.space.terms import term_name
from kwcore.views.charts.bars import MAX_BARS, size_bars
from kwcore.views.charts.matrices import NONE_FOUND, column_matrix
from kwcore.views.parts import palette
from kwcore.views.parts.evidence import Cells
from kwcore.views.parts.section import Answer, Beside, Notice, Plot, Section, wait
from kwcore.views.parts.style import Chart
from kwcore.views.parts.wording import mark
from kwcore.views.shared.columns import against_background, chosen_columns, columns_note
from kwcore.views.shared.findings import known_pairs, pair_link
from kwcore.workspace.link_choices import BACKGROUND
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.results import Work, result


def model_strengths(opened: OpenRun) -> Section:
    if not has_strengths(opened):
        yield Notice(
            "A model's pairs can be ranked with two columns or more, and a kernel other than sigmoid."
        )
        return
    columns = yield from chosen_columns(opened)
    matrix = yield from wait(strength_table(opened, columns), "Measuring every pair")
    shown = strongest_part(matrix)
    places = np.array([opened.model.schema.inputs.index(name) for name in shown.columns])
    diagonal = np.eye(len(shown), dtype=bool)
    cells = Heatmap(
        "gathered", "strength", tuple(shown), shown.to_numpy(), None, diagonal, places, len(matrix)
    )
    yield Cells(cells, partial(_strongest_pairs, opened))


def _strongest_pairs(opened: OpenRun, cells: Heatmap) -> Section:
    shown = pd.DataFrame(np.where(cells.greyed, np.nan, cells.values), list(cells.names), list(cells.names))
    strongest = ranked_pairs(shown).value.dropna()
    if strongest.empty:
        return
    if not opened.can_refit:
        yield Answer(strength_sentence(strongest, opened.model))
    if opened.model.kernel.last_degree == 1 or not strongest.any():
        return
    found = known_pairs(opened)
    chart = strength_matrix(shown, found)
    matrix = Plot(chart, "strengths", opens=lambda x, y: pair_link(*cells.owners[[x, y]].tolist()))
    ranking = strength_bars(strongest, None if found is None else [*map(term_name, found)])
    yield Beside("strengths", matrix, Plot(ranking, "strongest-pairs"), (3, 2))
    yield columns_note(opened, len(shown))


def has_strengths(opened: OpenRun) -> bool:
    return opened.model.kernel.is_separable and len(opened.model.schema.inputs) > 1


@result("classes", *BACKGROUND)
def strength_table(opened: OpenRun, columns: tuple[str, ...]) -> Work[pd.DataFrame]:
    return Work(partial(pair_strengths, opened.model, columns=columns, **against_background(opened)))


def strength_sentence(strengths: pd.Series, model: Model) -> str:
    if strengths.empty or model.kernel.last_degree == 1 or not strengths.iloc[0]:
        return "This model has no interactions: each column acts on its own."
    return (
        f"The model's strongest interaction is {mark(strengths.index[0])}, with a strength of "
        f"{strengths.iloc[0]:.3g}. That describes the model, and is not tested against data."
    )


def strength_matrix(strengths: pd.DataFrame, found: Sequence[tuple[str, str]] | None = None) -> Chart:
    """`found` is None until the pairs are tested."""
    title = "Strength of each pair" + NONE_FOUND * (found is not None and not found)
    reading = "How far the two together move the model's value beyond their separate effects, in any shape."
    return column_matrix(strengths, title, reading, "strength", None, found or ())


def strength_bars(strengths: pd.Series, found: Collection[str] | None = None) -> Chart:
    """`found` are the pairs that hold in the data, if that was tested."""
    reading = "In the units of the model's value; longer is stronger."
    reading += " Grey ones were not found in the data." * (found is not None)
    colours = [
        palette.SIZE if found is None or name in found else palette.GREYED
        for name in strengths.index[:MAX_BARS]
    ]
    return size_bars(strengths, "Strongest pairs in the model", reading, "strength", colours)
