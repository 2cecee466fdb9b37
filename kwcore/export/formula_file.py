"""A run's formula and calculator as downloads, with what only a download has time for."""

from dataclasses import replace
from functools import partial

from kwcore.analysis.effects.shortlist import usual_goal
from kwcore.export.calculator.book import calculator_file
from kwcore.export.calculator.scope import require_calculator
from kwcore.export.formula.spelling import Spellings, spellings_of
from kwcore.export.formula.writing import Formula, formula
from kwcore.views.parts.wording import unmarked
from kwcore.views.shared.plain_score import plain_score
from kwcore.views.shared.predictions import calibrated_model, held_out_scores
from kwcore.views.shared.scores import score_sentence
from kwcore.workspace import link_choices
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.results import Work, result


@result("cut")
def formula_of(opened: OpenRun, count: int | None) -> Work[Formula]:
    """The model written out, with its `count` largest terms or all of them."""
    return Work(partial(formula, opened.model, count, link_choices.cut(opened.model).read(opened.params)))


def formula_file(opened: OpenRun, formula: Formula, dialect: str | None = None) -> str:
    """SQL in this dialect, or else Python. It waits for the chances, and reads the run's file again."""
    formula = replace(formula, plan=replace(formula.plan, model=calibrated_model(opened)))
    spellings = _spellings(opened)
    return formula.python(spellings) if dialect is None else formula.sql("data", dialect, spellings)


def calculator_of(opened: OpenRun) -> bytes:
    """The Excel calculator. It waits for the chances or ranges."""
    require_calculator(opened.model)
    model, scores = calibrated_model(opened), held_out_scores(opened)
    goal, quality = usual_goal(model, opened.data), []
    if scores.succeeded and (found := scores.result()).metrics:
        quality = [plain_score(found, model, unit=opened.data.target_unit), score_sentence(found)]
    return calculator_file(model, _spellings(opened), goal, [unmarked(each) for each in quality])


def _spellings(opened: OpenRun) -> Spellings:
    run = opened.run
    if run.data is None or run.data.sparse is not None or "data" not in run.files:
        return {}
    return spellings_of(run.data, opened.services.store.file(run.files["data"]), run.options)
