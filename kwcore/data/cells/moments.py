"""The order in time of dates as people write them."""

import numpy as np
import pandas as pd

from kwcore.data.cells.dates import is_day_first, read_dates
from kwcore.errors import InputError
from kwcore.space.arrays import Floats

_CLOCK = r"(?i)[ T](\d\d?):(\d\d)(?::(\d\d))?[\d.,]* ?([ap](?=\.?m))?"


def moments(values: pd.Series) -> Floats:
    """Numbers that rise with these dates and times, or NaN. A time without a day has none."""
    if pd.api.types.is_numeric_dtype(values):
        return np.asarray(values.to_numpy(np.float64))
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    texts = pd.Series(distinct, dtype="str")
    try:
        readings = [read_dates(texts, is_day_first(texts))[0]]
    except InputError:  # the day or the month may come first: take the reading with the smaller steps
        readings = [read_dates(texts, day_first)[0] for day_first in (False, True)]
    days = (min(readings, key=lambda own: own.diff().abs().mean()) - pd.Timestamp(0, unit="s")).dt.days
    clock = texts.str.extract(_CLOCK)
    hours, minutes, seconds = clock[[0, 1, 2]].astype(np.float64).fillna(0).to_numpy().T
    hours = np.where(clock[3].isna(), hours, hours % 12 + 12 * clock[3].isin(["p", "P"]))
    return np.asarray((((days.to_numpy(np.float64) * 24 + hours) * 60 + minutes) * 60 + seconds)[codes])
