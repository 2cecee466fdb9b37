"""How often findings are right, with no setting touched, on generated tables whose rows belong together.

    python -m tests.benchmarks.study_findings [PART ...] [--sets N] [--seed N]

The method was tuned on seeds below 30,000.
"""

import argparse
from itertools import product

import numpy as np
from threadpoolctl import threadpool_limits

import kwcore
from tests.benchmarks.timing import show
from tests.planted_pairs import CURVES, PRODUCT, draw
from tests.related_tables import KINDS, related_table

TASKS = ("classes", "numbers")


def named_columns(kind, seed, task, cause):
    found = kwcore.findings(kwcore.read_data(related_table(kind, seed, task, cause), "y"))
    return {column for columns in found.table["columns"] for column in columns}


def alarms(seeds):
    rates = []
    for kind, task in product(KINDS, TASKS):
        rates.append(100 * np.mean([bool(named_columns(kind, seed, task, 0)) for seed in seeds]))
        show(f"% with a finding and no cause: {kind}, {task}", rates[-1], at_most=5)
    show("% with a finding and no cause: all", np.mean(rates), at_most=5)


def power(seeds):
    for kind, task in product(KINDS, TASKS):
        named = [named_columns(kind, seed, task, 1) for seed in seeds]
        hit, other = 100 * np.mean([("x0" in each, bool(each - {"x0"})) for each in named], axis=0)
        show(f"% with the cause named: {kind}, {task}", hit, at_least=90, detail=f"another too: {other:.0f}%")


def pairs(seeds):
    """Four curved effects among ten columns, without a pair and with one."""
    for features, task in product(("independent", "correlated", "skewed"), ("classification", "regression")):
        outcomes = []
        for seed, shapes in product(seeds[: len(seeds) // 3], ((), PRODUCT)):
            data, true = draw([seed, len(shapes)], features, task, shapes, CURVES)
            found = {tuple(sorted(own)) for own in kwcore.findings(data).table["columns"] if len(own) == 2}
            outcomes.append(bool(found & true) if shapes else bool(found))
        false, hit = 100 * np.reshape(outcomes, (-1, 2)).mean(axis=0)
        show(f"% with the pair named: {features}, {task}", hit, detail=f"a pair where none is: {false:.0f}%")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (alarms, power, pairs)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    parser.add_argument("--sets", type=int, default=60, help="tables a setting")
    parser.add_argument("--seed", type=int, default=30_000, help="the first seed")
    asked = parser.parse_args()
    with threadpool_limits(1):
        for name in asked.parts or parts:
            parts[name](range(asked.seed, asked.seed + asked.sets))
