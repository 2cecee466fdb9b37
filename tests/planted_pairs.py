"""Generated tables whose true pairs are known, for the tests and the study."""

import io

import numpy as np
import pandas as pd
from scipy import signal

from kwcore.formats.tables.data_file import read_data

SHAPES = (
    lambda a, b: a * b,
    lambda a, b: (a**2 - 1) * b,
    lambda a, b: (np.abs(a) - 0.8) * np.tanh(b),
    lambda a, b: np.sin(1.5 * a) * b,
    lambda a, b: np.sign(a) * np.sign(b),
)
PRODUCT = SHAPES[:1]
EVEN = (lambda a, b: (np.abs(a) - 0.8) * (np.abs(b) - 0.8),)
CURVES = (lambda a: a**2, np.abs, lambda a: np.sin(1.5 * a), np.tanh)
LINES = (lambda a: a,) * 4
NOISE = 0.5
GROUP_SIZE = 5
# How the rows' relation is declared.
OPTIONS = {"grouped": {"group": "group"}, "in order": {"in_order": True}}


def standard(values):
    return (values - values.mean(axis=0)) / values.std(axis=0)


def draw(seed, features, task, shapes, mains=CURVES, rows=500, width=10):
    """A data set and its true pairs. Each effect has variance 1, and sits on columns drawn at random.

    Neighbouring columns have r = 0.6 unless `features` is "independent". "skewed" ones are log-normal.
    With "categories", every other column has four levels. "grouped" rows share 80% of their variance, also of
    a noise of variance 1, with their group; rows "in order" have r = 0.8 with the row before.
    """
    random = np.random.default_rng(seed)
    likeness = 0.0 if features == "independent" else 0.6
    covariance = likeness ** np.abs(np.subtract.outer(np.arange(width), np.arange(width)))
    values, groups = random.normal(size=(rows, width + 1)), np.arange(rows) // GROUP_SIZE
    if features == "grouped":
        values = 0.2**0.5 * values + 0.8**0.5 * random.normal(size=values.shape)[groups]
    if features == "in order":
        values = signal.lfilter([0.6], [1, -0.8], values, axis=0)
    x, noise = values[:, 1:] @ np.linalg.cholesky(covariance).T, values[:, 0]
    x = standard(np.exp(0.8 * x)) if features == "skewed" else x
    table = pd.DataFrame(x.copy()).add_prefix("x")
    if features == "categories":
        for j in range(0, width, 2):
            codes = np.digitize(x[:, j], [-0.7, 0, 0.9])
            table[f"x{j}"] = random.permutation(list("abcd"))[codes]
            x[:, j] = np.array([-1.3, -0.3, 0.4, 1.4])[codes]
    pairs = random.permutation(width)[: 2 * len(shapes)].reshape(-1, 2)
    effects = [shape(x[:, a], x[:, b]) for shape, (a, b) in zip(shapes, pairs, strict=True)]
    effects += [main(x[:, j]) for main, j in zip(mains, random.permutation(width), strict=False)]
    y = sum(map(standard, effects)) + noise * (1 if features in OPTIONS else NOISE)
    table = table.assign(group=groups, y=y if task == "regression" else y > np.median(y))
    return read_data(table, "y", drop=["group"]), {(f"x{min(pair)}", f"x{max(pair)}") for pair in pairs}


def sentences(seed, count=1500, fillers=300, neutral=0.2, shuffled=False):
    """Words and labels. "not" reverses "good" and "bad"; "great" is strong, and "the" is common."""
    random = np.random.default_rng(seed)
    chances = 1 / np.arange(3, fillers + 3)
    texts, labels = [], []
    for _ in range(count):
        words = {f"w{number}" for number in random.choice(fillers, 7, p=chances / chances.sum())}
        words |= {
            word for word, share in (("not", 0.3), ("the", 0.7), ("great", 0.15)) if random.random() < share
        }
        mood = 0 if random.random() < neutral else random.choice([-1, 1])
        words |= {{1: "good", -1: "bad", 0: "w0"}[mood]}
        odds = 3 * mood * (-1 if "not" in words else 1) + 4 * ("great" in words)
        texts.append(sorted(words))
        labels.append(int(odds + random.logistic() > 0))
    return texts, random.permutation(labels) if shuffled else labels


def as_libsvm(texts, labels):
    """The data set in which "not" is x1, "good" x2 and "bad" x3."""
    order = dict.fromkeys(["not", "good", "bad", *(word for text in texts for word in text)])
    index = {word: number for number, word in enumerate(order, start=1)}
    cells = (" ".join(f"{j}:1" for j in sorted(map(index.get, text))) for text in texts)
    return read_data(io.BytesIO("\n".join(map("{} {}".format, labels, cells)).encode()))
