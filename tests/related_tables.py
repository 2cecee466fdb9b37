"""Tables whose rows belong together in each of the usual ways, with or without a cause."""

import numpy as np
import pandas as pd

KINDS = (
    "independent",
    "patients",
    "patients, no identifier",
    "walks",
    "walks, no date",
    "trends",
    "trends, no date",
    "copies",
)


def related_table(kind, seed, task="classes", cause=0.0):
    """Six columns x0 to x5 and a target y. Only x0 acts on y, with `cause` times the noise's own spread.

    80 patients have 8 visits each, with a noise that is all their own; x0 to x2 describe the patient, and
    the others vary a little between visits. In 600 days of random walks, the noise is a walk too, and x0
    also varies from day to day. In trends, all rise together by six times their daily noise. 150 rows
    are copied two or four times, and shuffled.
    """
    random, extra = np.random.default_rng(seed), {}
    if kind.startswith("patients"):
        own = np.repeat(np.arange(80), 8)
        values, noise = random.normal(size=(80, 6))[own], random.normal(size=80)[own]
        values[:, 3:] += 0.3 * random.normal(size=(640, 3))
        extra = {"patient_id": [f"P{number:03}" for number in own]}
    elif kind.startswith(("walks", "trends")):
        walks = random.normal(size=(600, 7))
        walks = walks.cumsum(axis=0) if kind.startswith("walks") else walks + np.linspace(0, 6, 600)[:, None]
        walks = (walks - walks.mean(axis=0)) / walks.std(axis=0)
        values, noise = walks[:, :6], walks[:, 6]
        values[:, 0] += random.normal(size=600) * (0.5 if cause else 0)
        extra = {"date": pd.date_range("2023-01-01", periods=600).strftime("%Y-%m-%d")}
    else:
        count = 150 if kind == "copies" else 400
        own = np.repeat(np.arange(count), random.choice([2, 4], count) if kind == "copies" else 1)
        own = random.permutation(own)
        values, noise = random.normal(size=(count, 6))[own], random.normal(size=count)[own]
    y = cause * values[:, 0] + noise
    table = pd.DataFrame(values.round(3)).add_prefix("x").assign(**({} if ", no " in kind else extra))
    return table.assign(y=np.where(y > np.median(y), "yes", "no") if task == "classes" else y.round(3))
