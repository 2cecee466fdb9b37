"""Sentences in which "not" reverses "good" and "bad", among filler words that get ever rarer."""

import numpy as np
import pandas as pd

import kwcore


def sentences(count, seed=0, fillers=200, length=6):
    random = np.random.default_rng(seed)
    chances = 1 / np.arange(1, fillers + 1)
    filler = random.choice(
        [f"w{chr(97 + k % 26)}{chr(97 + k // 26 % 26)}{'x' * (k // 676)}" for k in range(fillers)],
        (count, length),
        p=chances / chances.sum(),
    )
    verdict, negated = (
        random.choice(["good", "bad", "fine", "awful"], count, p=[0.35, 0.35, 0.15, 0.15]),
        random.random(count) < 0.3,
    )
    negated &= np.isin(verdict, ["good", "bad"]) | (random.random(count) < 0.5)
    positive = np.isin(verdict, ["good", "fine"]) != (negated & np.isin(verdict, ["good", "bad"]))
    texts = [
        " ".join([*own, *["not"] * int(no), word])
        for own, no, word in zip(filler, negated, verdict, strict=True)
    ]
    return pd.DataFrame({"review": texts, "mood": np.where(positive, "pleased", "cross")})


def mixed(count, seed=0, **options):
    """With a number and a category beside the text, and a few gaps in each."""
    random, table = np.random.default_rng(seed), sentences(count, seed, **options)
    table.insert(0, "age", random.normal(40, 10, count).round(1))
    table.insert(2, "shop", random.choice(["east", "north", "west"], count, p=[0.2, 0.6, 0.2]))
    table.loc[3, "age"] = table.loc[4, "review"] = table.loc[5, "shop"] = None
    return table


def read_mixed(table):
    return kwcore.read_data(table, "mood", types={"review": "text"})
