"""What do C, gamma, degree and coef0 change?"""

from kwcore.analysis.search.sweep import Sweep
from kwcore.analysis.search.sweep_views import cell_name, cells_along
from kwcore.analysis.search.sweep_weights import LEADERS, SweepWeights
from kwcore.figures import matrices, sweeps
from kwcore.sentences.exploring import (
    parameter_sentence,
    persistence_sentence,
    series_warnings,
    sweep_sentence,
    untried,
)
from kwcore.views.parts.section import Answer, Beside, Caution, Note, Notice, Part, Plot, Section, Table, wait
from kwcore.views.parts.style import Chart
from kwcore.workspace import link_choices
from kwcore.workspace.results import Results
from kwcore.workspace.sweeps import Sweeping


def grid_chart(results: Results, sweep: Sweep, weights: SweepWeights | None) -> Chart:
    choice = link_choices.sweep_colour(sweep)
    key = choice.token(results.params)
    return sweeps.grid_chart(sweep, weights, key, choice.options[key][0])


def lessons(sweep: Sweep) -> Section:
    yield from (parameter_sentence(sweep, name) for name in sweep.plan.grid)


def paths(results: Results, sweep: Sweep, weights: SweepWeights) -> Section:
    params = results.params
    through, along = link_choices.sweep_cell(sweep).read(params), link_choices.sweep_axis(sweep).read(params)
    cells, normalised = cells_along(sweep.plan, along, through), link_choices.PATH_SCALE.read(params)
    yield map(Caution, series_warnings(weights, cells))
    lines = weights.paths(cells, normalised, link_choices.PATH_TERMS.read(params))
    slide: Part = Notice(sweep.failures[through] or "This cell has no weights yet. Move a slider.")
    if own := weights.cells.get(through):
        title = f"Weights at {cell_name(sweep.plan, through)}"
        slide = Plot(matrices.term_heatmap(own.heatmap, results.sides, title=title), "slide")
    yield Beside("paths", Plot(sweeps.paths_chart(sweep, lines, along, cells, normalised), "paths"), slide)


def persistence(sweep: Sweep, weights: SweepWeights) -> Section:
    if not sweep.near_best:
        yield Notice("Without a score there is no best model to compare with. See Weight paths.")
        return
    persistent = weights.persistent(sweep.near_best)
    yield persistence_sentence(persistent, len(sweep.near_best)) + untried(sweep)
    yield map(Caution, series_warnings(weights, sweep.near_best))
    yield Table(persistent, of_terms=True) if len(persistent) else None
    yield Note(
        f"To lead is to be among the {LEADERS} largest terms, or the {LEADERS} largest pairs, always with "
        "the same sign. Lowest and highest are its weight as a share of the model's largest weight."
    )


def whole_sweep(results: Results) -> Section:
    """All views of the link's sweep, as far as it has come."""
    if (sweep_id := results.params.get("sweep")) is None:
        return
    sweeping = Sweeping(results.runs, results.run, sweep_id)
    sweep = sweeping.so_far(link_choices.sweep_metric(results.model).read(results.params))
    yield Answer(sweep_sentence(sweep))
    weights = yield from wait(sweeping.weights(sweep, results.classes), "Following the weights")
    yield Plot(grid_chart(results, sweep, weights), "grid")
    yield lessons(sweep)
    yield paths(results, sweep, weights)
    yield persistence(sweep, weights)
