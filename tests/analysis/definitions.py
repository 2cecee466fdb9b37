"""Small models, and explanations worked out from their definitions with `decision_values` alone."""

import io
import math
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd

from kwcore.analysis.training import train
from kwcore.formats.tables.data_file import read_data
from kwcore.space.kernels import RBF, Linear, Polynomial

EXACT = {"rtol": 0, "atol": 1e-9}
KERNELS = [Linear(), Polynomial(2, 0.3, 1.5), Polynomial(3, 0.4, 0.0), Polynomial(5, 0.2, -0.5), RBF(0.4)]
INPUTS = ["size", "colour", "price", "member", "depth"]
# Each task with the classes to ask for.
TASKS = {"kind": ("c", "a"), "amount": None, "": None}


@cache
def mixed_table():
    """Numbers of unlike scales, a column of three levels and one of two, and some gaps."""
    random = np.random.default_rng(0)
    size, price, depth = random.normal(size=(3, 90))
    colour, member = random.choice(["blue", "green", "red"], 90), random.choice(["no", "yes"], 90)
    amount = size * price + (colour == "red") * depth + (member == "yes") + random.normal(size=90) / 3
    table = pd.DataFrame(
        dict(zip(INPUTS, [50 + 9 * size, colour, np.exp(price) / 100, member, depth.round()], strict=True))
    )
    table.loc[[1, 40], "size"] = np.nan
    table.loc[[2, 41], "colour"] = None
    return table.assign(amount=100 + 7 * amount, kind=pd.qcut(amount, 3, labels=list("abc")).astype(str))


def mixed_data(target):
    return read_data(mixed_table()[INPUTS + [target] * bool(target)], target, types={"depth": "numeric"})


@cache
def mixed_model(kernel, target, scaling="standard"):
    return train(mixed_data(target), kernel, scaling=scaling)


@cache
def wide_data():
    """Sparse rows: the first four indices are common, and over a thousand are rare."""
    random, lines = np.random.default_rng(0), []
    for row in range(300):
        common = random.normal(size=4) * (random.random(4) < 0.7)
        cells = {j + 1: value for j, value in enumerate(common) if value}
        cells |= {5 + 4 * row + j: random.normal() for j in range(4)}
        label = 1 if common[0] * common[1] + common[2] / 4 > 0 else -1
        lines.append(" ".join([str(label), *(f"{j}:{value}" for j, value in cells.items())]))
    return read_data(io.BytesIO("\n".join(lines).encode()))


def as_table(data, rows):
    return pd.DataFrame(data.sparse.values[rows].toarray(), columns=list(data.sparse.names))


def dependence(model, background, points, classes=None):
    """The mean decision value over the background, with the columns of `points` set to each of its rows."""
    hybrids = background.iloc[np.tile(np.arange(len(background)), len(points))].reset_index(drop=True)
    for name in points:
        hybrids[name] = np.repeat(points[name].to_numpy(), len(background))
    return model.decision_values(hybrids, classes).reshape(len(points), -1).mean(axis=1)


def strength(model, background, first, second, classes=None):
    both, one, other = (
        dependence(model, background, background[names], classes)
        for names in ([first, second], [first], [second])
    )
    return (both - one - other).std()


def over_all_coalitions(model, row, background, players, classes=None):
    """Shapley values and pair indices of `players`, which must hold every column where the rows differ."""
    count = len(players)
    masks = np.arange(2**count)
    hybrids = background.iloc[np.tile(np.arange(len(background)), len(masks))].reset_index(drop=True)
    for j, name in enumerate(players):
        hybrids[name] = hybrids[name].mask(np.repeat(masks >> j & 1, len(background)) == 1, row[name])
    worth = model.decision_values(hybrids, classes).reshape(len(masks), -1).mean(axis=1)
    values, pairs = np.zeros(count), np.zeros((count, count))
    for mask in masks.tolist():
        absent = [j for j in range(count) if not mask >> j & 1]
        size = count - len(absent)
        for j in absent:
            values[j] += (worth[mask | 1 << j] - worth[mask]) / (count * math.comb(count - 1, size))
        for j, k in combinations(absent, 2):
            gain = worth[mask | 1 << j | 1 << k] - worth[mask | 1 << j] - worth[mask | 1 << k] + worth[mask]
            pairs[j, k] += gain / ((count - 1) * math.comb(count - 2, size))
    return values, pairs + pairs.T
