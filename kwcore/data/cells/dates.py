"""The year, month, weekday and hour of dates as people write them. A time zone is ignored."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kwcore.data.cells.text import GAPS, cell_text
from kwcore.errors import InputError
from kwcore.space.arrays import Floats

# Numbered, so that they sort as in the calendar.
MONTHS = (
    *("01 Jan", "02 Feb", "03 Mar", "04 Apr", "05 May", "06 Jun"),
    *("07 Jul", "08 Aug", "09 Sep", "10 Oct", "11 Nov", "12 Dec"),
)
WEEKDAYS = ("1 Mon", "2 Tue", "3 Wed", "4 Thu", "5 Fri", "6 Sat", "7 Sun")
HOURS = tuple(f"{hour:02}" for hour in range(24))
CLOCK = r"(?i)(?:^|[ T])(?P<hour>\d\d?):\d\d(?::\d\d(?:[.,]\d+)?)? ?(?P<half>[ap]\.?m)?"
# A spreadsheet's day numbers, and Unix time in seconds or milliseconds: the start, and the seconds in a step.
COUNTED_TIME = {
    r"[1-6]\d{4}(?:\.\d+)?": ("1899-12-30", 86_400),
    r"1?\d{9}(?:\.\d+)?": ("1970-01-01", 1),
    r"1\d{12}(?:\.0)?": ("1970-01-01", 0.001),
}
# As strptime has it: 68 is 2068, and 69 is 1969.
FIRST_SHORT_YEAR = 1969

_YEAR = r"(?P<year>\d{4}|\d\d)(?!\d)"
_MONTH_NAME = rf"(?P<month>{'|'.join(month[3:] for month in MONTHS)})[a-z]*\.?"
_MONTH_NUMBERS = {month[3:].lower(): month[:2] for month in MONTHS}
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"


def date_patterns(day_first: bool | None) -> list[str]:
    """The first that matches gives the year, the month and perhaps the day. Case does not matter."""
    first, second = ("day", "month") if day_first else ("month", "day")
    either_way = rf"^(?P<{first}>\d\d?)[-/.] ?(?P<{second}>\d\d?)[-/.] ?{_YEAR}"
    return [
        r"^(?P<year>\d{4})[-/.年](?P<month>\d\d?)(?:[-/.月](?P<day>\d\d?))?(?!\d)",
        r"^(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)$",
        *([] if day_first is None else [either_way]),
        r"^(?P<month>\d\d?)/(?P<year>\d{4})$",
        rf"^(?:[a-z]+,? )?{_DAY}[- ]?{_MONTH_NAME},?[- ]?{_YEAR}",
        rf"^(?:[a-z]+,? )?{_MONTH_NAME}[- ]{_DAY},?[- ]{_YEAR}(?!:)",
        rf"^{_MONTH_NAME}[- ]{_YEAR}$",
    ]


def date_part(values: pd.Series, part: str, day_first: bool | None) -> pd.Series:
    """Years as numbers, and other parts as levels. What is no date, or names no day, gives a gap."""
    if part == "hour":
        hours = np.nan_to_num(read_hours(values), nan=-1).astype(np.int64)
        return pd.Series(pd.Categorical.from_codes(hours, pd.Index(HOURS)), values.index)
    codes, distinct = pd.factorize(_without_clocks(values))
    dates, has_day = read_dates(pd.Series(distinct), day_first)
    if dates.isna().all() and len(texts := [text for text in map(cell_text, distinct) if text not in GAPS]):
        raise InputError(
            f"'{values.name}' holds '{texts[0][:40]}' where a date such as 2024-01-31 is needed. "
            "Correct it; a column of dates must itself stay unused."
        )
    if part == "year":
        found = dates.dt.year.astype(float)
    elif part == "month":
        found = dates.dt.month.map(dict(enumerate(MONTHS, 1))).astype(pd.CategoricalDtype(MONTHS))
    else:
        found = (
            dates[has_day].dt.day_of_week.map(dict(enumerate(WEEKDAYS))).astype(pd.CategoricalDtype(WEEKDAYS))
        )
    return found.reindex(codes).set_axis(values.index)


def is_day_first(values: pd.Series) -> bool | None:
    """For dates such as 01/02/2024, the order under which more of them exist. None if there are none."""
    distinct = pd.Series(_without_clocks(values).dropna().unique(), dtype=object)
    if not distinct.str.match(r"\d\d?[-/.] ?\d\d?[-/.]").any():
        return None
    sure, by_day, by_month = (read_dates(distinct, order)[0].count() for order in (None, True, False))
    if by_day == by_month > sure:
        raise InputError(
            f"In '{values.name}', dates such as '{distinct[0]}' may start with the day or with the month. "
            "Say which comes first (day_first)."
        )
    return None if by_day == by_month else bool(by_day > by_month)


def read_dates(values: pd.Series, day_first: bool | None) -> tuple[pd.Series, pd.Series]:
    """Each value as a date, and whether it names a day."""
    codes, distinct = pd.factorize(_without_clocks(values).fillna(""))
    patterns = [re.compile(pattern, re.IGNORECASE) for pattern in date_patterns(day_first)]
    years, months, days = np.reshape([_date_in(text, patterns) for text in distinct.tolist()], (-1, 3)).T
    years = np.where(years >= 100, years, FIRST_SHORT_YEAR + (years - FIRST_SHORT_YEAR) % 100)
    numbers = pd.DataFrame({"year": years, "month": months, "day": np.nan_to_num(days, nan=1)})
    dates = pd.to_datetime(numbers.fillna(0), errors="coerce")
    return dates.iloc[codes].set_axis(values.index), pd.Series(~np.isnan(days)[codes], values.index)


def _date_in(text: str, patterns: list[re.Pattern[str]]) -> tuple[float, float, float]:
    """The year as written, the month and the day; NaN for what the text lacks."""
    for pattern in patterns:
        if found := pattern.match(text):
            month = (
                found["month"]
                if found["month"].isdecimal()
                else _MONTH_NUMBERS.get(found["month"].lower(), 0)
            )
            return float(found["year"]), float(month), float(found.groupdict().get("day") or np.nan)
    return np.nan, np.nan, np.nan


def read_hours(values: pd.Series) -> Floats:
    """The hour on each value's clock, from 0 to 23, or NaN. A date without a time is at midnight."""
    texts = _as_texts(values)
    hour, half = pc.extract_regex(pa.array(texts, pa.string()), CLOCK).flatten()
    hours = np.array(hour.cast(pa.float64()).to_numpy(zero_copy_only=False))
    halves = pc.utf8_lower(pc.utf8_slice_codeunits(half, 0, 1)).to_numpy(zero_copy_only=False)
    hours = np.where(halves == "p", hours % 12 + 12, np.where(halves == "a", hours % 12, hours))
    hours[np.isnan(hours) & texts.str.contains("[0-9]", na=False).to_numpy(bool)] = 0
    return np.where(hours < 24, hours, np.nan)


def _as_texts(values: pd.Series) -> pd.Series:
    if not isinstance(values.dtype, pd.StringDtype):
        values = values.astype(object).map(cell_text, na_action="ignore").astype("str")
    texts = values.str.strip()
    for pattern, (zero, seconds) in COUNTED_TIME.items():
        if (is_counted := texts.str.fullmatch(pattern, na=False)).any():
            passed = pd.to_timedelta((texts[is_counted].astype(float) * seconds).round(), unit="s")
            texts = texts.mask(is_counted, (pd.Timestamp(zero) + passed).dt.strftime("%Y-%m-%d %H:%M:%S"))
    return texts


def _without_clocks(values: pd.Series) -> pd.Series:
    """A million moments fall on a few thousand days, which are far quicker to read."""
    return _as_texts(values).str.replace(r"[ T]\d\d?:\d\d.*", "", regex=True)
