"""Two runs side by side."""

import pandas as pd

from kwcore.figures import bars, matrices
from kwcore.figures.section import Answer, Beside, Caution, Plot, Section, Table, wait
from kwcore.sentences import words
from kwcore.sentences.exploring import (
    comparison_warnings,
    moved_sentence,
)
from kwcore.workspace import view
from kwcore.workspace.results import Results


def comparison(results: Results) -> Section:
    if (other := results.other()) is None:
        return
    measure = view.measure(results.model, other.model, name="by", preferred="effect").read(results.params)
    found = yield from wait(results.comparison(other, measure), "Comparing the terms")
    yield Answer(moved_sentence(found, measure))
    yield map(Caution, comparison_warnings(found, measure))
    maps = matrices.compared_heatmaps(found, results.sides, words.sides_of(other.model, found.second_classes))
    drawn = [*maps, bars.change_bars(found.moved, measure)]
    plots = [*(Plot(chart, f"comparison-{place}") for place, chart in enumerate(drawn, 1)), None]
    yield Beside("runs", plots[0], plots[1])
    yield Beside("changes", plots[2], plots[3])
    facts = {}
    for name, each in {"This run": results, "The other run": other}.items():
        facts[name] = words.facts_of(each.run)
        if each.run.data is not None and (scores := (yield from wait(each.scores(), "Scoring"))).metrics:
            facts[name] |= scores.frame().iloc[0].to_dict()
    yield Table(pd.DataFrame(facts).fillna(""))
