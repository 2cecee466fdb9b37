"""A table that comes every month, with changes that can be planted in it."""

import numpy as np
import pandas as pd
from scipy.special import expit


def month(seed, rows=400, age=0.0, plan=1.0, older=0.0):
    """`spend` and `left` follow `visits`, and by the given amounts `age` and `plan`. `older` shifts `age`."""
    random = np.random.default_rng(seed)
    years = random.normal(size=rows) + older
    table = pd.DataFrame(
        {
            "visits": random.normal(20, 4, rows).round(1),
            "age": (45 + 10 * years).round(),
            "tenure": (60 + 7 * years + 7 * random.normal(size=rows)).round(),
            "plan": random.choice(["basic", "plus"], rows),
        }
    )
    signal = (table.visits - 20) / 4 + age * years + plan * (table.plan == "plus")
    return table.assign(
        spend=(100 + 10 * signal + random.normal(0, 6, rows)).round(2),
        left=np.where(random.random(rows) < expit(1.5 * signal - 1), "yes", "no"),
    )


def of_spend(*given, **named):
    return month(*given, **named).drop(columns="left")


def of_leaving(*given, **named):
    return month(*given, **named).drop(columns="spend")
