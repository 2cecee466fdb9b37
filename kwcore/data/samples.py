"""Data sets to try the product on. All come with installed libraries or are generated."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from kwcore.space.kernels import Additive, Kernel, Polynomial


@dataclass(frozen=True)
class Sample:
    title: str
    question: str
    look_for: str
    credit: str
    make: Callable[[], pd.DataFrame]
    target: str
    kernel: Kernel = field(default_factory=Polynomial)
    options: Mapping[str, Any] = field(default_factory=dict)
    """Training options that differ from the defaults."""
    left_out: tuple[str, ...] = ()
    is_real: bool = True
    """If not, it is made to show what a kernel does."""


def planted() -> pd.DataFrame:
    random = np.random.default_rng(0)
    names = ["heat", "pressure", "speed", "load", "humidity", "age", "voltage", "noise"]
    table = pd.DataFrame(random.normal(size=(600, len(names))).round(3), columns=names)
    risk = 2 * table.heat * table.pressure - 1.3 * table.speed * table.load + table.age
    return table.assign(
        outcome=np.where(risk + random.normal(scale=0.7, size=len(table)) > 0, "stops", "runs")
    )


def reviews() -> pd.DataFrame:
    random, count = np.random.default_rng(0), 800
    tones = {"good": 1, "bad": -1, "wonderful": 1, "lovely": 1, "awful": -1, "dreadful": -1}
    verdicts = random.choice(list(tones), count, p=[0.3, 0.3, 0.1, 0.1, 0.1, 0.1])
    negated = np.isin(verdicts, ["good", "bad"]) & (random.random(count) < 0.3)
    endings = random.choice(
        ["for the price.", "on our last stay.", "all week.", "as usual.", "that day."], count
    )
    insists = ~np.isin(verdicts, ["good", "bad"]) & (random.random(count) < 0.3)
    parts = [
        random.choice(["Honestly, the", "The", "We thought the", "To be fair, the", "This time the"], count),
        random.choice(["room", "breakfast", "service", "view", "coffee", "pool", "bed", "location"], count),
        np.where(negated, "was not", "was"),
        verdicts,
        np.where(insists, "and we are not joking.", endings),
    ]
    # Some guests tick the wrong box.
    pleased = (np.array([tones[word] for word in verdicts]) > 0) ^ negated ^ (random.random(count) < 0.05)
    texts = [" ".join(words) for words in zip(*parts, strict=True)]
    return pd.DataFrame({"review": texts, "mood": np.where(pleased, "pleased", "annoyed")})


def three_points() -> pd.DataFrame:
    return pd.DataFrame({"x1": [0, 1, 1], "x2": [1, 1, 0], "y": [-1, 1, -1]})


def breast_cancer() -> pd.DataFrame:
    from sklearn.datasets import load_breast_cancer

    bunch = load_breast_cancer(as_frame=True)
    return bunch.data.assign(diagnosis=bunch.target_names[bunch.target])


def wine() -> pd.DataFrame:
    from sklearn.datasets import load_wine

    bunch = load_wine(as_frame=True)
    return bunch.data.assign(cultivar=np.array(["A", "B", "C"])[bunch.target])


def diabetes() -> pd.DataFrame:
    from sklearn.datasets import load_diabetes

    bunch = load_diabetes(as_frame=True, scaled=False)
    names = ["age", "sex", "BMI", "blood pressure", "cholesterol", "LDL", "HDL", "cholesterol / HDL"]
    table = bunch.data.set_axis([*names, "log triglycerides", "blood sugar"], axis=1)
    return table.assign(progression=bunch.target)


def tips() -> pd.DataFrame:
    import plotly.data

    names = {"total_bill": "bill", "time": "meal", "size": "guests"}
    return plotly.data.tips().rename(columns=names)


def gapminder() -> pd.DataFrame:
    import plotly.data

    table = plotly.data.gapminder()
    return pd.DataFrame(
        {
            "country": table.country,
            "continent": table.continent,
            "year": table.year,
            "log GDP per head": np.log10(table.gdpPercap),
            "log population": np.log10(table["pop"]),
            "life expectancy": table.lifeExp,
        }
    )


SAMPLES = {
    "diabetes": Sample(
        "Diabetes",
        "What makes diabetes advance within a year?",
        "Ten measurements of 442 patients. Body mass and triglycerides should lead.",
        "B. Efron, T. Hastie, I. Johnstone and R. Tibshirani (2004), through scikit-learn.",
        diabetes,
        "progression",
        Additive(),
    ),
    "tips": Sample(
        "Restaurant tips",
        "What earns a waiter a larger tip?",
        "One waiter's 244 bills. The bill decides, and little else holds up beside it.",
        "P. Bryant and M. Smith (1995), through plotly.",
        tips,
        "tip",
        Additive(),
    ),
    "planted": Sample(
        "Planted interactions",
        "Which pairs stop the machine?",
        "Two products decide whether a machine stops: heat × pressure, and speed × load the other way. "
        "Both should stand out, and every other pair is noise.",
        "Generated, with seed 0.",
        planted,
        "outcome",
        is_real=False,
    ),
    "reviews": Sample(
        "Generated reviews",
        "Which words tell a pleased guest?",
        "Words as features. “not” turns “good” and “bad” round, so those two pairs should stand out.",
        "Generated, with seed 0. No guest wrote these.",
        reviews,
        "mood",
        Polynomial(gamma="scale"),
        is_real=False,
    ),
    "three-points": Sample(
        "Three points",
        "Where does a weight come from?",
        "Small enough to check by hand: x1 × x2 weighs 4√2/7 = 0.808, and each square 2/7.",
        "A textbook example, unscaled, with gamma 1.",
        three_points,
        "y",
        Polynomial(degree=2, gamma=1.0, coef0=1.0),
        {"scaling": "none"},
        is_real=False,
    ),
    "breast-cancer": Sample(
        "Breast cancer",
        "What tells a malignant tumour from a benign one?",
        "The heatmap is colourful, yet single columns do the work: only an outlined pair is in the data.",
        "W. Wolberg, O. Mangasarian and N. Street, University of Wisconsin, through scikit-learn.",
        breast_cancer,
        "diagnosis",
    ),
    "wine": Sample(
        "Wine",
        "What sets three kinds of wine apart?",
        "Three cultivars give three sets of weights. Switch the class pair and watch them change.",
        "M. Forina and colleagues (PARVUS), from the UCI repository, through scikit-learn.",
        wine,
        "cultivar",
    ),
    "gapminder": Sample(
        "Life expectancy",
        "Where do people live longer?",
        "A regression where pairs help: what wealth and the passing years add depends on the continent.",
        "Gapminder Foundation (CC BY 4.0), through plotly.",
        gapminder,
        "life expectancy",
        left_out=("country",),
    ),
}
