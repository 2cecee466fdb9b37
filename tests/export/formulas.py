"""Running the exports. A formula gives its decision values and its predictions."""

import numpy as np
import pandas as pd

from tests.databases import run_sqlite
from tests.libsvm_programs import run_libsvm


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
    result, model = run(written.sql(dialect=dialect, spellings=spellings), source), written.plan.model
    count = len(written.plan.sums)
    extra = 2 * (model.error_range is not None) + (model.calibration is not None and count == 1)
    added = result.iloc[:, -count - (model.task != "regression") - extra :]
    if isinstance(source, pd.DataFrame):
        assert list(result) == [*source, *added]
    return added.iloc[:, :count].to_numpy(dtype=float), added.iloc[:, -1 - extra].tolist()


def run_readme(folder, files):
    """Follow the README's commands, and give the predictions."""
    for name, content in files.items():
        (folder / name).write_bytes(content)
    for line in files["README.txt"].decode().splitlines():
        if line.startswith("    svm-"):
            command, _, output = line.partition(" > ")
            (folder / (output or "log")).write_text(run_libsvm(folder, *command.split()))
    return np.loadtxt(folder / "predictions.txt", ndmin=1)
