"""The new rows that ranges hold in each fifth of the predictions, and those that are marked unfamiliar.

Name tables as FILE=TARGET to study those too.
"""

import sys

import numpy as np

import kwcore
from tests.benchmarks.timing import show
from tests.model.test_ranges import mixes, revenue, spending

TRAINING_ROWS, NEW_ROWS, TABLES = 2000, 10_000, 5
MADE = {"Even errors": mixes, "Log-normal revenue": revenue, "Spending that is 85% zero": spending}


def held_and_unfamiliar(known, new, target):
    """In percent: the rows held in each fifth, and the rows that are marked."""
    model = kwcore.train(kwcore.read_data(known, target), kwcore.Additive(), in_order=False)
    ranges = model.ranges(new)
    held = new[target].between(ranges.low, ranges.high).to_numpy()[np.argsort(model.predict(new))]
    return 100 * np.array([*map(np.mean, np.array_split(held, 5)), model.unfamiliar(new).mean()])


def report(name, results):
    *fifths, unfamiliar = np.mean(results, axis=0)
    single = np.array(results)[:, :5]
    detail = f"single tables or splits, {single.min():.0f} to {single.max():.0f}"
    show(f"{name}: least held in a fifth, %", min(fifths), at_least=85, detail=detail)
    show(f"{name}: most held in a fifth, %", max(fifths), at_most=95)
    show(f"{name}: ordinary rows marked unfamiliar, %", unfamiliar, at_most=3)


def main():
    for name, make in MADE.items():
        new = make(NEW_ROWS, TABLES)
        report(name, [held_and_unfamiliar(make(TRAINING_ROWS, seed), new, "y") for seed in range(TABLES)])
    for path, _, target in (argument.rpartition("=") for argument in sys.argv[1:]):
        table, results = kwcore.read_data(path, target).table.dropna(subset=target), []
        for seed in range(TABLES):
            shuffled = table.sample(frac=1, random_state=seed)
            count = min(TRAINING_ROWS, len(table) * 2 // 3)
            results.append(held_and_unfamiliar(shuffled[:count], shuffled[count:][:NEW_ROWS], target))
        report(path, results)


if __name__ == "__main__":
    main()
