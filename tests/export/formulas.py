"""Running a formula. Each function gives the decision values and the predictions."""

import numpy as np
import pandas as pd

from tests.databases import run_sqlite


def module_of(written, spellings=None):
    module = {}
    exec(written.python(spellings), module)
    return module


def run_python(written, rows, spellings=None):
    module = module_of(written, spellings)
    rows = rows.to_dict("records") if isinstance(rows, pd.DataFrame) else rows
    return np.array(list(map(module["decision_values"], rows))), list(map(module["predict"], rows))


def run_sql(written, source, engine=("sqlite", run_sqlite), spellings=None):
    dialect, run = engine
    result, count = run(written.sql(dialect=dialect, spellings=spellings), source), len(written.plan.sums)
    added = result.iloc[:, -count - (written.plan.model.task != "regression") :]
    if isinstance(source, pd.DataFrame):
        assert list(result) == [*source, *added]
    return added.iloc[:, :count].to_numpy(dtype=float), added.iloc[:, -1].tolist()
