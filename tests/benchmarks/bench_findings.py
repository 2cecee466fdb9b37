"""From Train to the findings, as the dashboard works them out, beside boosting with shuffled columns.

    python -m tests.benchmarks.bench_findings [FILE ...]

Without files it takes a table of 7,000 customers and 20,000 sentences, both generated.
"""

import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.inspection import permutation_importance
from sklearn.model_selection import KFold

from kwcore.formats.source import Source
from kwcore.views.shared.findings import table_findings
from kwcore.workspace.config import Config
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.runs import Runs
from kwcore.workspace.services import Services
from tests.benchmarks.timing import best_time, show
from tests.worded import sentences
from tests.workspace.steps import table_file, trained

TABLE_SECONDS, TEXT_SECONDS = 6, 60


def customers(rows=7000):
    random = np.random.default_rng(0)
    levels, numbers = random.integers(3, size=(rows, 16)), random.normal(size=(rows, 3)).round(2)
    odds = levels[:, :4] @ [0.8, -0.5, 0.3, 0.2] + np.tanh(numbers[:, 0]) - 2
    table = pd.DataFrame(np.array(list("abc"))[levels]).add_prefix("option ")
    table = table.join(pd.DataFrame(numbers).add_prefix("amount "))
    return table.assign(churn=np.where(random.logistic(size=rows) < odds, "yes", "no"))


def shuffled_columns(data):
    """The usual way to a ranking on held-out rows."""
    columns, targets = data.table[list(data.features)], data.table[data.target]
    kind = HistGradientBoostingClassifier if data.has_classes else HistGradientBoostingRegressor
    for train, test in KFold(5, shuffle=True, random_state=0).split(columns):
        trees = kind().fit(columns.iloc[train], targets.iloc[train])
        permutation_importance(trees, columns.iloc[test], targets.iloc[test], n_repeats=1)


def measure(runs, source):
    run, began = runs.from_files([source]), time.perf_counter()
    found = table_findings(OpenRun(runs, trained(runs, run), {})).result()
    seconds, name = time.perf_counter() - began, f"{source.name}, {len(run.data):,} rows"
    limit = TEXT_SECONDS if found.words else TABLE_SECONDS
    show(
        f"seconds from Train to the findings: {name}",
        seconds,
        at_most=limit,
        detail=f"{len(found.stated)} found",
    )
    if not found.words:
        show(
            f"times boosting with shuffled columns: {name}",
            seconds / best_time(lambda: shuffled_columns(run.data), 1),
        )


def main():
    sources = [Source(Path(name).name, Path(name).read_bytes()) for name in sys.argv[1:]]
    made = {"customers.csv": customers, "sentences.csv": lambda: sentences(20_000, fillers=8000, length=12)}
    sources = sources or [Source(name, make().to_csv(index=False).encode()) for name, make in made.items()]
    with tempfile.TemporaryDirectory() as home, closing(Services(Config(Path(home)))) as services:
        runs = Runs(services, "benchmark")
        trained(
            runs, runs.from_files([table_file(customers(100))])
        )  # the workers are up before anyone trains
        for source in sources:
            measure(runs, source)


if __name__ == "__main__":
    main()
