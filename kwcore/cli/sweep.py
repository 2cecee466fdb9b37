"""kernel-weights sweep"""

from argparse import Namespace

from kwcore.analysis.search.sweep import sweep
from kwcore.analysis.search.sweep_plan import parse_values, preset_values, sweepable
from kwcore.analysis.search.sweep_views import cell_name
from kwcore.cli import options as flags
from kwcore.cli.output import print_csv, print_json, print_table
from kwcore.data.schema import schema_of
from kwcore.model.settings import OPTIONS, settings_for
from kwcore.sentences.exploring import sweep_sentence


def run(options: Namespace) -> None:
    data, kernel = flags.data_from(options.file, options), flags.kernel_from(options)
    training = flags.given(options, OPTIONS)
    grid = {
        name: parse_values(name, text) for name, text in flags.assignments("--grid", options.grid).items()
    }
    if not grid:
        names = sweepable(kernel, settings_for(data, **training))[:2]
        grid = {name: preset_values(name, len(schema_of(data).names)) for name in names}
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
