"""A run's formula as a download, with what only a download has time for."""

from dataclasses import replace

from kwcore.export.formula.spelling import Spellings, spellings_of
from kwcore.export.formula.writing import Formula
from kwcore.workspace.results import Results


def formula_file(results: Results, formula: Formula, dialect: str | None = None) -> str:
    """SQL in this dialect, or else Python. It waits for the chances, and reads the run's file again."""
    run = results.run
    formula = replace(formula, plan=replace(formula.plan, model=results.calibrated()))
    spellings: Spellings = {}
    if run.data is not None and run.data.sparse is None and "data" in run.files:
        spellings = spellings_of(run.data, results.runs.services.store.file(run.files["data"]), run.options)
    return formula.python(spellings) if dialect is None else formula.sql("data", dialect, spellings)
