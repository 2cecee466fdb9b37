"""A run's results as one xlsx file. Its tables pass the filter of a publication."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

import pandas as pd

from kwcore.analysis.terms.heatmaps import strongest_features
from kwcore.analysis.terms.ranking import Selection
from kwcore.analysis.trust.cautions import cautions
from kwcore.analysis.validation.metrics import METRIC_NAMES
from kwcore.analysis.validation.scores import Scores
from kwcore.export.publication.screening import Screen, as_published
from kwcore.export.tables import INTERCEPT_NAME
from kwcore.export.xlsx import xlsx
from kwcore.model.expansion import Expansion
from kwcore.model.term_table import TermTable
from kwcore.views.parts import palette, wording
from kwcore.views.parts.evidence import Cells, overall
from kwcore.views.parts.section import Part, Section, Table, wait
from kwcore.views.shared.scores import run_scores, score_sentence
from kwcore.views.shared.sides import run_sides
from kwcore.views.shared.terms import check_sentence, of_term_table, ranked, term_check
from kwcore.views.weights.heatmap import heatmap_cells, heatmap_notes
from kwcore.workspace import link_choices
from kwcore.workspace.open_run import OpenRun

MAX_MATRIX_FEATURES = 60
_SUMMARY = "Summary"


def workbook_of(opened: OpenRun) -> bytes:
    """Summary, terms, pairs and scores, for the link's class pair and measure. It waits for each."""
    opened, entry = as_published(opened), opened.runs.entry(opened.run)
    return workbook_file(entry.title, entry.note, Screen.of(opened)(workbook_parts(opened)))


def workbook_file(title: str, note: str, parts: Iterable[Part]) -> bytes:
    """`parts` are what the filter left of `workbook_parts`. Its remarks end the summary."""
    lines, remarks, sheets = [("Title", title), ("Note", note)], [], {}
    coloured: dict[str, Sequence[str]] = {}
    for part in parts:
        match part:
            case str():
                remarks.append(("Remark", wording.unmarked(part)))
            case Table(frame, key) if key == _SUMMARY:
                lines += frame.itertuples(index=False, name=None)
            case Table(frame, str(key)):
                sheets[key] = frame
                coloured |= {key: part.colours} if part.colours else {}
    summary = pd.DataFrame([line for line in lines + remarks if line[1]], columns=["Kernel Weights", ""])
    return xlsx({_SUMMARY: summary, **sheets}, coloured)


def workbook_parts(opened: OpenRun) -> Section:
    """Tables, each with its sheet's name as its key, and sentences."""
    model, sides = opened.model, run_sides(opened)
    measure = link_choices.measure(model).read(opened.params)
    pushes = {"A positive number pushes": sides.toward(1), "A negative number pushes": sides.toward(-1)}
    yield overall(_summary(wording.model_facts(opened.run) | pushes))
    expansion, terms = yield from ranked(opened, Selection(measure))
    yield of_term_table(terms, opened, partial(_terms, expansion, measure))
    check = yield from wait(term_check(opened, expansion), "Checking the weights against the model")
    warnings = [remark.outline for remark in opened.data.remarks if remark.level.may_mislead]
    said = {
        "Check": check_sentence(check, expansion.max_degree),
        "Cautions": " ".join(cautions(model) + warnings),
    }
    yield overall(_summary(said))
    if model.kernel.last_degree != 1:
        features = strongest_features(terms, model.term_schema, MAX_MATRIX_FEATURES)
        cells = yield from wait(
            heatmap_cells(opened, expansion, features, measure, None), "Summing the pairs"
        )
        term = "the surface of two columns" if model.kernel.is_learned else "the product of two features"
        about = [
            f"Each cell is the {measure} of {term}.",
            *heatmap_notes(cells, expansion),
        ]
        colours = sides.poles.colours if cells.kind in ("pairs", "slice") else (palette.NEUTRAL, palette.SIZE)
        yield Cells(
            cells,
            lambda some: [
                Table(some.frame(), "Pairs", colours=colours),
                _summary({"Pairs": " ".join(about)}),
            ],
        )
    if opened.run.data is not None:
        scores = yield from wait(run_scores(opened), "Cross-validating")
        yield overall(_summary({"Score": score_sentence(scores)}))
        yield overall(Table(_score_table(scores), "Scores")) if scores.metrics else None


def _summary(lines: Mapping[str, str]) -> Table:
    return Table(pd.DataFrame([(name, wording.unmarked(text)) for name, text in lines.items()]), _SUMMARY)


def _terms(expansion: Expansion, measure: str, terms: TermTable) -> Section:
    intercept = {"term": [INTERCEPT_NAME], "weight": expansion.intercept, "coefficient": expansion.intercept}
    listed = terms.frame(expansion.model.term_names).drop(columns="features")
    yield Table(pd.concat([pd.DataFrame(intercept), listed], ignore_index=True)[listed.columns], "Terms")
    yield _summary({"Terms": f"The largest {len(terms):,} by {measure}. {wording.MEASURE_HELP[measure]}"})


def _score_table(scores: Scores) -> pd.DataFrame:
    lines = [
        (who, METRIC_NAMES[metric], *values)
        for who, metrics in scores.metrics.items()
        for metric, values in metrics.items()
    ]
    table = pd.DataFrame(lines, columns=["model", "metric", "score", "standard deviation over the folds"])
    return table if scores.folds else table.iloc[:, :-1]
