"""Two runs side by side."""

import pandas as pd

from kwcore.analysis.trust.findings import findings
from kwcore.figures import bars, matrices
from kwcore.figures.section import Answer, Beside, Caution, Folded, Plot, Section, Table, wait
from kwcore.sentences import words
from kwcore.sentences.comparison import comparison_warnings, moved_sentence, scores_compared
from kwcore.sentences.findings import flaw_sentence
from kwcore.workspace import view
from kwcore.workspace.results import Results
from kwcore.workspace.sections.findings import is_flawed, scored

_NAMES = ("This run", "The other run")


def comparison(results: Results) -> Section:
    if (other := results.other()) is None:
        return
    yield _weights(results, other, Answer)
    yield Folded(_facts(results, other), "Settings and scores")


def _weights(results: Results, other: Results, style: type[str]) -> Section:
    measure = view.measure(results.model, other.model, name="by", preferred="effect").read(results.params)
    found = yield from wait(results.comparison(other, measure), "Comparing the terms")
    yield _unless_flawed(style(moved_sentence(found, measure)), results, other)
    yield map(Caution, comparison_warnings(found, measure))
    sides, faded = words.sides_of(other.model, found.second_classes), (is_flawed(results), is_flawed(other))
    drawn = [
        *matrices.compared_heatmaps(found, results.sides, sides, faded),
        bars.change_bars(found.moved, measure),
    ]
    plots = [*(Plot(chart, f"comparison-{place}") for place, chart in enumerate(drawn, 1)), None]
    yield Beside("runs", plots[0], plots[1])
    yield Beside("changes", plots[2], plots[3])


def _unless_flawed(sentence: str, *both: Results) -> Section:
    scores, flaws = [], []
    for name, each in zip(_NAMES, both, strict=True):
        scores.append((yield from scored(each)))
        if (found := findings(scores[-1])).is_flawed:
            flaws.append(Caution(flaw_sentence(found, each.model, name)))
    yield flaws or sentence
    yield scores_compared(*scores)


def _facts(*both: Results) -> Section:
    facts = {}
    for name, each in zip(_NAMES, both, strict=True):
        scores = yield from scored(each)
        facts[name] = words.facts_of(each.run) | (scores.frame().iloc[0].to_dict() if scores.metrics else {})
    yield Table(pd.DataFrame(facts).fillna(""), "runs")
