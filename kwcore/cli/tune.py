"""kernel-weights tune"""

from argparse import Namespace

from kwcore.analysis.search.tune import tune
from kwcore.cli import options as flags
from kwcore.cli.output import print_csv, print_json, print_table
from kwcore.model.check import check
from kwcore.model.expansion import expand
from kwcore.model.settings import OPTIONS
from kwcore.store.model_file import save
from kwcore.views.explore.search import choice_sentence, exact_sentence, series_sentence
from kwcore.views.shared.scores import score_sentence


def run(options: Namespace) -> None:
    data = flags.data_from(options.file, options)
    searching = ["seed", "metric", "group", "in_order", "time_limit", "scheduler"]
    with flags.libsvm_silenced():
        best = tune(data, **flags.given(options, [*searching, *OPTIONS]))
    flags.remark([*data.notes, *data.warnings])
    if options.save:
        save(best.model, options.save)
    chosen, exact = best.search.chosen, best.search.exact
    assert chosen is not None and exact is not None
    if options.format == "json":
        models = {
            name: {"kernel": each.kernel.name, **each.kernel.parameters, **each.settings.parameters}
            for name, each in (("model", chosen), ("exact_model", exact))
        }
        tables = {"scores": best.scores.to_dict("index"), "candidates": best.candidates.to_dict("records")}
        print_json({"metric": best.metric, "score": best.score, **models, **tables})
    elif options.format == "csv":
        print_csv(best.candidates)
    else:
        print(choice_sentence(best.search), score_sentence(best.validation), sep="\n")
        if exact != chosen:
            expansion = expand(best.model)
            print(
                series_sentence(check(expansion), expansion.max_degree),
                exact_sentence(best.search, best.validation),
            )
        print()
        print_table(
            best.candidates[best.candidates.chosen].drop(columns=["chosen", "skipped", "score", "score_std"])
        )
