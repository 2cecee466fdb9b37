"""Lengths of time, as spreadsheets and pandas write them."""

import numpy as np
import pandas as pd

from kwcore.space.arrays import Floats

_CLOCK = r"\d{1,6}:[0-5]\d(?::[0-5]\d(?:\.\d+)?)?"
DURATION = rf"^(?:-?\d{{1,5}} days?,? \+?{_CLOCK}|-?{_CLOCK}|-?PT\d{{1,6}}H\d+M[\d.]+S)$"
# Any other may as well be a time of day.
SURELY_DURATION = r"day|^-|^PT|^(?:2[5-9]|[3-9]\d|[1-9]\d{2,}):"


def hours_in(values: pd.Series) -> Floats:
    """Each duration in hours, which for minutes and seconds such as 45:30 is minutes; else NaN."""
    texts = values.astype(str).str.strip()
    texts = texts.where(texts.str.match(DURATION)).str.replace(r"^(-?\d+:\d\d)$", r"\1:00", regex=True)
    texts = texts.str.replace(r"PT(\d+)H(\d+)M(.*)S", r"\1:\2:\3", regex=True)
    return np.asarray(pd.to_timedelta(texts, errors="coerce") / pd.Timedelta(hours=1), dtype=np.float64)
