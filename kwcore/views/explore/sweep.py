"""A whole sweep, as the report shows it."""

from kwcore.views.explore.grid import lessons, linked_grid_chart, sweep_sentence
from kwcore.views.explore.paths import weight_paths
from kwcore.views.explore.persistence import persistence
from kwcore.views.parts.evidence import overall
from kwcore.views.parts.section import Answer, Plot, Section, wait
from kwcore.workspace import link_choices
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.sweeps import Sweeping


def whole_sweep(opened: OpenRun) -> Section:
    """All views of the link's sweep, as far as it has come."""
    if (sweep_id := opened.params.get("sweep")) is None:
        return
    sweeping = Sweeping(opened.runs, opened.run, sweep_id)
    sweep = sweeping.so_far(link_choices.sweep_metric(opened.model).read(opened.params))
    yield overall(Answer(sweep_sentence(sweep)))
    weights = yield from wait(sweeping.weights(sweep, opened.classes), "Following the weights")
    yield overall(Plot(linked_grid_chart(opened, sweep, weights), "grid"), lessons(sweep))
    yield weight_paths(opened, sweep, weights)
    yield persistence(sweep, weights)
