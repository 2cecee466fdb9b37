"""Columns in which a spreadsheet has kept some cells in one form and some in another."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kwcore.data.cells.dates import read_dates
from kwcore.data.cells.text import DATE, Texts, cell_text, matches
from kwcore.space.arrays import Floats, Mask

_DAY_ZERO = pd.Timestamp("1899-12-30")
_DAY_NUMBER = r"^[1-7]\d{4}(?:[.,]\d+)?$"
_NEAR_DAYS = 3650


def with_day_numbers_as_dates(texts: Texts, gaps: Mask) -> Texts | None:
    """Where dates are mixed with the numbers that Excel keeps for days near them, all as dates; else None."""
    numbered = matches(texts, _DAY_NUMBER)
    if not numbered.any() or not (dated := matches(texts, DATE)).any():
        return None
    if np.mean((numbered | dated)[~gaps]) < 0.8:
        return None
    written = texts.filter(dated).to_pandas()
    known = pd.concat([read_dates(written, day_first)[0] for day_first in (True, False)])
    days = pc.replace_substring(texts.filter(numbered), ",", ".").cast(pa.float64()).to_numpy()
    moments = (_DAY_ZERO + pd.to_timedelta(pd.Series(days), unit="D")).dt.round("s")
    near = pd.Timedelta(days=_NEAR_DAYS)
    if not moments.between(known.min() - near, known.max() + near).all():
        return None
    return pc.replace_with_mask(texts, pa.array(numbered), pa.array(map(cell_text, moments), texts.type))


def are_fractions(numbers: Floats, percentages: Floats) -> bool:
    """Whether bare numbers are 0.11 for 11%, as a sheet's percent cells are, given those typed with a %."""
    sizes, typed = (np.abs(values[np.isfinite(values) & (values != 0)]) for values in (numbers, percentages))
    if not len(sizes) or not len(typed):
        return False
    # Beyond 100%, the scale on which they are more alike: a tenth is halfway between the two.
    return bool(sizes.max() <= 1 or np.median(sizes) < np.median(typed) / 10)
