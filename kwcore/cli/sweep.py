"""kernel-weights sweep"""

from argparse import Namespace

from kwcore.analysis.search.sweep import sweep
from kwcore.analysis.search.sweep_plan import parse_values, preset_values, sweepable
from kwcore.analysis.search.sweep_views import cell_name
from kwcore.cli import options as flags
from kwcore.cli.output import print_csv, print_json, print_table
from kwcore.model.fitting import prepare
from kwcore.model.settings import OPTIONS, settings_for
from kwcore.views.explore.grid import sweep_sentence


def run(options: Namespace) -> None:
    data, kernel = flags.data_from(options.file, options), flags.kernel_from(options)
    training = flags.given(options, OPTIONS)
    grid = {
        name: parse_values(name, text) for name, text in flags.assignments("--grid", options.grid).items()
    }
    if not grid:
        settings = settings_for(data, **training)
        scaled = prepare(settings.examples(data), settings.changed(relevance=False)).scaled
        grid = {name: preset_values(name, kernel, scaled) for name in sweepable(kernel, settings)[:2]}
    scoring = flags.given(options, ["folds", "metric", "group", "in_order", "time_limit", "scheduler"])
    with flags.libsvm_silenced():
        result = sweep(data, kernel, grid, **scoring, **training)
    flags.remark([*data.notes, *data.warnings])
    if options.format == "json":
        rows = result.scores.to_dict("records")
        print_json(
            {"metric": result.metric, "best": result.best, "simplest": result.simplest, "scores": rows}
        )
    elif options.format == "csv":
        print_csv(result.scores)
    else:
        print_table(result.scores)
        print(f"\n{sweep_sentence(result)}")
        if result.simplest is not None:
            print(
                "The simplest model within one standard error of it: "
                f"{cell_name(result.plan, result.simplest)}."
            )
