"""Exact pair strengths against their definition, and exact Shapley pairs against shapiq's estimate.

Needs the `bench` extra. Both sides use the same model, the same background rows and one thread.
"""

from itertools import combinations

import numpy as np
from threadpoolctl import threadpool_limits

from kwcore.analysis.effects.shapley import shapley
from kwcore.analysis.effects.strengths import pair_strengths
from kwcore.analysis.training import train
from kwcore.data.samples import breast_cancer
from kwcore.formats.tables.data_file import read_data
from kwcore.space.arrays import seeded_subset
from kwcore.space.kernels import RBF
from tests.benchmarks.timing import best_time, show

BACKGROUND_ROWS = 100
BUDGET = 8192


def strengths_by_definition(decide, rows):
    count, width = rows.shape

    def dependence(columns):
        hybrids = np.tile(rows, (count, 1))
        hybrids[:, columns] = np.repeat(rows[:, columns], count, axis=0)
        return decide(hybrids).reshape(count, count).mean(axis=1)

    single, strengths = [dependence([j]) for j in range(width)], np.zeros((width, width))
    for j, k in combinations(range(width), 2):
        strengths[j, k] = strengths[k, j] = (dependence([j, k]) - single[j] - single[k]).std()
    return strengths


def pairs_by_shapiq(decide, row, rows):
    import shapiq

    def worth(coalitions):
        parts = np.array_split(np.atleast_2d(coalitions), -(-len(coalitions) // 100))
        hybrids = (np.where(part[:, None], row, rows).reshape(-1, len(row)) for part in parts)
        return np.concatenate([decide(some).reshape(-1, len(rows)).mean(axis=1) for some in hybrids])

    estimator = shapiq.KernelSHAPIQ(n=len(row), max_order=2, index="SII", random_state=0)
    return estimator.approximate(BUDGET, worth).get_n_order_values(2)


def compare(name, ours, theirs, target):
    results = []
    slow, quick = best_time(lambda: results.append(theirs()), 2), best_time(ours, 7)
    error = np.abs(results[0] - ours()).max() / np.abs(ours()).max()
    detail = f"{quick * 1000:.1f} ms against {slow:.2f} s; they differ by {error:.1e} of the largest"
    show(name, slow / quick, at_least=target, detail=detail)


def main():
    table = breast_cancer()
    model = train(read_data(table, "diagnosis"), RBF())
    background, row = table.iloc[seeded_subset(len(table), BACKGROUND_ROWS)], table[:1]
    # The peers get scaled arrays and the model's quickest path, so that no conversion counts against them.
    decide, rows, scaled_row = model.decision().values, model.prepare(background)[1], model.prepare(row)[1][0]
    compare(
        "435 pair strengths: times as fast as the definition",
        lambda: pair_strengths(model, background).to_numpy(),
        lambda: strengths_by_definition(decide, rows),
        300,
    )
    compare(
        f"One row's Shapley pairs: times as fast as shapiq with a budget of {BUDGET:,}",
        lambda: shapley(model, row, background).pairs.to_numpy(),
        lambda: pairs_by_shapiq(decide, scaled_row, rows),
        20,
    )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
