"""A run's formula as a download, with what only a download has time for."""

from dataclasses import replace
from functools import partial

from kwcore.export.formula.spelling import Spellings, spellings_of
from kwcore.export.formula.writing import Formula, formula
from kwcore.views.shared.predictions import calibrated_model
from kwcore.workspace import link_choices
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.results import Work, result


@result("cut")
def formula_of(opened: OpenRun, count: int | None) -> Work[Formula]:
    """The model written out, with its `count` largest terms or all of them."""
    return Work(partial(formula, opened.model, count, link_choices.cut(opened.model).read(opened.params)))


def formula_file(opened: OpenRun, formula: Formula, dialect: str | None = None) -> str:
    """SQL in this dialect, or else Python. It waits for the chances, and reads the run's file again."""
    run = opened.run
    formula = replace(formula, plan=replace(formula.plan, model=calibrated_model(opened)))
    spellings: Spellings = {}
    if run.data is not None and run.data.sparse is None and "data" in run.files:
        spellings = spellings_of(run.data, opened.services.store.file(run.files["data"]), run.options)
    return formula.python(spellings) if dialect is None else formula.sql("data", dialect, spellings)
