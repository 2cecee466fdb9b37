"""Deciding whether a column holds numbers, categories or something else, and reading it so."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kwcore.data.cells.durations import DURATION, SURELY_DURATION, hours_in
from kwcore.data.cells.levels import categorical, clean_levels, levels_of_numbers
from kwcore.data.cells.mixed_cells import are_fractions, with_day_numbers_as_dates
from kwcore.data.cells.numbers import Numbers, are_tick_lists, parse_numbers, plain_numbers
from kwcore.data.cells.raw_table import RawColumn, RawTable, counted
from kwcore.data.cells.text import DATE, GAPS_AMONG_NUMBERS, Texts, as_mask, chunks_of, matches
from kwcore.data.cells.units import FRACTION, is_known_unit
from kwcore.data.choices import Choices
from kwcore.data.columns.words import guess_separator, is_prose, texts_of
from kwcore.data.dataset import ColumnType
from kwcore.errors import InputError, listed
from kwcore.space.arrays import Floats, Ints, Mask

DATES = "dates or times"
FREE_TEXT = "free text"
FEW_VALUES = 10
_MAX_STRAY_SHARE = 0.2
_MAX_STAND_INS = 3
_GAP_LEVEL_SHARE = 0.1
_LIMIT = r"^(?:[<>]=?|[≤≥]) ?"
_SAMPLED_ROWS = 2000
_MAX_SORTED_LEVELS = 20_000
_WORDS_FOR_GAPS = pa.array(sorted(GAPS_AMONG_NUMBERS))


@dataclass(frozen=True, eq=False)
class TypedColumn:
    """`values` is as a Dataset's table holds it. `reason` says why an "other" column is one."""

    name: str
    type: ColumnType
    values: Any
    named: bool = True
    reason: str = ""
    changes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    gap_codes: tuple[float, ...] = ()
    separator: str = ""
    units: tuple[str, ...] = ()
    """The units or currencies that stood beside the numbers."""

    @property
    def is_split(self) -> bool:
        """Whether it gives a model many inputs, its parts."""
        return self.type == "text"

    @property
    def gaps_are_level(self) -> bool:
        """So many gaps in a category usually mean "none", which filling them would erase."""
        return self.type == "categorical" and bool(np.mean(self.values.codes < 0) >= _GAP_LEVEL_SHARE)


@dataclass(frozen=True, eq=False)
class _Distinct:
    """A column as its distinct texts, so that each is examined once."""

    texts: Texts
    codes: Ints
    counts: Ints
    gaps: Mask

    @classmethod
    def of(cls, cells: Texts) -> "_Distinct":
        coded = pc.dictionary_encode(cells.fill_null("") if cells.null_count else cells)
        coded = coded.combine_chunks() if isinstance(coded, pa.ChunkedArray) else coded
        codes = coded.indices.to_numpy()
        texts = pc.utf8_trim_whitespace(pc.replace_substring(coded.dictionary, "\u200b", ""))
        gaps = as_mask(pc.is_in(pc.utf8_lower(texts), _WORDS_FOR_GAPS))
        return cls(texts, codes, np.bincount(codes, minlength=len(texts)), gaps)

    def share(self, chosen: Mask) -> float:
        """Of the rows that are not gaps."""
        return float(self.counts[chosen & ~self.gaps].sum() / max(self.counts[~self.gaps].sum(), 1))


def type_column(table: RawTable, column: RawColumn, decimal: str, choices: Choices) -> TypedColumn:
    """Read a column as the type chosen, or guess one. A column that is asked for is never guessed "other"."""
    wanted, missing = choices.type_of(column.name), choices.missing_in(column.name)
    needed = column.name == choices.target or column.name in choices.use
    codes = parse_numbers(pa.array(missing), ".").values if missing else np.empty(0)
    codes, cells = codes[np.isfinite(codes)], column.cells
    if missing and isinstance(cells, np.ndarray):
        cells = np.where(np.isin(cells, codes), np.nan, cells)
    elif missing:
        chosen = pc.is_in(pc.utf8_trim_whitespace(cells), pa.array(missing))
        cells = pc.if_else(chosen, None if column.declared == "categorical" else "", cells)

    if wanted == "text":
        typed = _as_words(column.name, cells, choices.separator_of(column.name))
    elif isinstance(cells, np.ndarray):
        typed = _from_numbers(column.name, cells, wanted)
    elif column.declared == "categorical" and wanted in (None, "categorical"):
        coded = pc.dictionary_encode(
            pa.chunked_array(chunks_of(cells)).combine_chunks(), null_encoding="encode"
        )
        levels = categorical(coded.dictionary.to_pylist(), coded.indices.to_numpy())
        typed = TypedColumn(column.name, "categorical", levels)
    else:
        declared = None if needed and column.declared == "other" else column.declared
        typed = _from_text(table, column.name, cells, decimal, wanted or declared, needed)

    if typed.type == "numeric" and column.numbers is not None:
        typed = replace(typed, values=np.where(np.isnan(column.numbers), typed.values, column.numbers))
    if typed.units == ("%",):
        typed = _on_one_scale(typed, matches(cells, "[%％]"))
    if typed.type == "numeric" and len(codes):
        values = np.where(np.isin(typed.values, codes), np.nan, typed.values)
        typed = replace(typed, values=values, gap_codes=tuple(codes.tolist()))
    changes = (*typed.changes, f"Treated {listed(missing)} as missing") if missing else typed.changes
    reason = "its type is set to other" if wanted == "other" else typed.reason
    return replace(typed, named=column.named, reason=reason, changes=changes)


def _on_one_scale(typed: TypedColumn, percent: Mask) -> TypedColumn:
    """Percentages typed as text take the scale of the fractions beside them."""
    values = typed.values
    if not are_fractions(values[~percent], values[percent]):
        return typed
    changes = [change for change in typed.changes if change != _removed("%")]
    changes.append("Read percentages typed as text as fractions, like the other cells: 14% is 0.14")
    values = np.where(percent, values / 100, values)
    return replace(typed, values=values, changes=tuple(changes), units=(FRACTION,))


def _removed(unit: str) -> str:
    return f"Removed '{unit}' and kept the numbers as written"


def _from_numbers(name: str, values: Floats, wanted: ColumnType | None) -> TypedColumn:
    if wanted in (None, "numeric"):
        return TypedColumn(name, "numeric", values)
    levels = levels_of_numbers(values)
    return TypedColumn(name, wanted, levels if wanted == "categorical" else levels.astype("str"))


def _from_text(
    table: RawTable, name: str, cells: Texts, decimal: str, wanted: ColumnType | None, needed: bool
) -> TypedColumn:
    if not wanted and are_tick_lists(cells):
        return _as_tick_lists(table, name, cells, decimal)
    if wanted in (None, "numeric"):
        values = plain_numbers(cells, decimal)
        if values is not None and (wanted or not _are_codes(cells, values)):
            return TypedColumn(name, "numeric", values)
        if values is not None:
            typed = _as_levels(name, _Distinct.of(cells))
            return replace(typed, changes=("Read numbers with leading zeros or over 15 digits as codes",))

    distinct = _Distinct.of(cells)
    if wanted == "categorical":
        return _as_levels(name, distinct)
    if wanted != "other" and _are_durations(distinct, bool(wanted)):
        hours = Numbers(hours_in(distinct.texts.to_pandas()), ("Read durations as numbers: 25:30 is 25.5",))
        return _as_numbers(table, name, hours, distinct)
    if (dates := with_day_numbers_as_dates(distinct.texts, distinct.gaps)) is not None:
        typed = _from_text(table, name, dates.take(distinct.codes), decimal, wanted, needed)
        return replace(typed, changes=("Read a spreadsheet's day numbers as dates", *typed.changes))
    are_dates = distinct.share(matches(distinct.texts, DATE)) >= 1 - _MAX_STRAY_SHARE
    if wanted == "other" or (are_dates and not wanted and not needed):
        return _as_text(name, distinct, DATES if are_dates else "text")
    if are_dates and (days := _as_days(name, distinct)):
        return days
    if wanted or distinct.share(matches(distinct.texts, r"\pN|(?i)inf")) >= 0.5:
        numbers = _with_limits(distinct, decimal, bool(wanted))
        if wanted or _are_numbers(numbers, distinct):
            return _as_numbers(table, name, numbers, distinct)
    if len(distinct.texts) > _MAX_SORTED_LEVELS and not needed:
        reason = FREE_TEXT if is_prose(distinct.texts[:1000].to_pylist()) else "identifiers or free text"
        return _as_text(name, distinct, reason)
    return _as_levels(name, distinct)


def _are_durations(distinct: _Distinct, wanted: bool) -> bool:
    written = matches(distinct.texts, DURATION)
    if distinct.share(written) < 1 - _MAX_STRAY_SHARE:
        return False
    return wanted or bool(matches(distinct.texts.filter(written), SURELY_DURATION).any())


def _as_tick_lists(table: RawTable, name: str, cells: Texts, decimal: str) -> TypedColumn:
    """Where the file has decimal commas they are read so, unless a longer list rules that out."""
    are_lists = decimal == "." or matches(cells, ",.*,|, ").any()
    typed = _from_text(table, name, cells, decimal, "categorical" if are_lists else "numeric", True)
    example = cells.filter(matches(cells, ","))[0]
    warning = (
        f"Column '{name}' holds cells such as '{example}', which may be lists of ticked answers or decimals. "
        f"They are read as {'categories' if are_lists else 'decimals'}; set its type if that is wrong. "
        "As text, each answer is a feature."
    )
    return replace(typed, warnings=(*typed.warnings, warning))


def _with_limits(distinct: _Distinct, decimal: str, wanted: bool) -> Numbers:
    """Among measurements, "<0.05" is a value at an instrument's limit. Beside 1 to 4, ">4" is a level."""
    numbers, limits = parse_numbers(distinct.texts, decimal), matches(distinct.texts, _LIMIT)
    known = numbers.values[np.isfinite(numbers.values)]
    if not limits.any() or not (wanted or 2 * len(known) > FEW_VALUES or np.any(known % 1)):
        return numbers
    numbers = parse_numbers(pc.replace_substring_regex(distinct.texts, _LIMIT, ""), decimal)
    return replace(numbers, limits=limits & ~np.isnan(numbers.values))


def _are_codes(cells: Texts, values: Floats) -> bool:
    """Postal codes and account numbers, which a float would change."""
    head = values[:_SAMPLED_ROWS]
    if np.any(np.floor(head) < head) or pc.max(pc.binary_length(cells.slice(0, _SAMPLED_ROWS))).as_py() < 4:
        return False
    texts = pc.utf8_trim_whitespace(cells.slice(0, _SAMPLED_ROWS)).filter(~np.isnan(head))
    if not pc.all(pc.ascii_is_decimal(texts)).as_py():
        return False
    return bool(matches(texts, r"^0\d{3}").any() or matches(texts, r"^\d{16}").all())


def _are_numbers(numbers: Numbers, distinct: _Distinct) -> bool:
    """A few words among many numbers are slips; a regular "5+" beside 1 to 4 is a level."""
    read = ~np.isnan(numbers.values)
    # "500 MB" and "1 GB" are levels if they are few, and "12 Oak" and "7 Elm" always.
    is_worded = len(numbers.units) > 1 and any(len(unit) > 1 or unit.isalpha() for unit in numbers.units)
    if is_worded and not (read.sum() > 2 * FEW_VALUES and all(map(is_known_unit, numbers.units))):
        return False
    good, stray = distinct.counts[read].sum(), distinct.counts[~read & ~distinct.gaps].sum()
    if stray == 0:
        return bool(good)
    # Measurements stay numbers however often a word such as "<LOD" stands in for one.
    has_fractions = np.any(np.floor(numbers.values) < numbers.values)
    are_measured = read.sum() > (FEW_VALUES if has_fractions else 2 * FEW_VALUES)
    if are_measured and np.sum(~read & ~distinct.gaps) <= _MAX_STAND_INS:
        return True
    each_once = distinct.counts[~read & ~distinct.gaps].max() == 1
    if read.sum() > FEW_VALUES or (each_once and read.sum() > 2):
        return bool(stray <= max(1, _MAX_STRAY_SHARE * (good + stray)))
    return bool(stray <= 0.01 * good or (stray == 1 and good >= FEW_VALUES))


def _as_numbers(table: RawTable, name: str, numbers: Numbers, distinct: _Distinct) -> TypedColumn:
    stray = np.isnan(numbers.values) & ~distinct.gaps
    changes, warnings = list(numbers.changes), []
    if stray.any():
        first = table.place(int(np.argmax(stray[distinct.codes])))
        words = [word[:30] for word in distinct.texts.filter(stray).to_pylist()]
        if distinct.share(stray) == 1:
            raise InputError(
                f"{table.name}, {first}: column '{name}' cannot be numeric, since it holds "
                f"{listed(words, 3)}. Set its type to categorical, or leave it out."
            )
        warnings.append(
            f"Column '{name}' has text among its numbers in {counted(distinct.counts[stray].sum(), 'row')}, "
            f"read as missing: {listed(words, 3)} (first in {first}). Mend the cells, or set its type."
        )
    if numbers.limits is not None and numbers.limits.any():
        warnings.append(
            f"Column '{name}' has {listed(distinct.texts.filter(numbers.limits).to_pylist(), 3)} in "
            f"{counted(distinct.counts[numbers.limits].sum(), 'row')}, read as the limit itself. "
            "The actual values lie beyond it."
        )
    if numbers.other_mark:
        warnings.append(
            f"Read '{numbers.other_mark}' as a decimal mark in '{name}', unlike in the rest of the file. "
            "Set its type if these are not numbers."
        )
    if len(numbers.units) == 1:
        changes.append(_removed(numbers.units[0]))
    values = numbers.values[distinct.codes]
    return TypedColumn(
        name, "numeric", values, changes=tuple(changes), warnings=tuple(warnings), units=numbers.units
    )


def _as_days(name: str, distinct: _Distinct) -> TypedColumn | None:
    """Only dates that start with the year: 01/02/2024 may be in either month."""
    texts = pc.if_else(pa.array(distinct.gaps), None, distinct.texts)
    if not matches(texts, r"^\d{4}[-/]")[~distinct.gaps].all():
        return None
    moments = pd.to_datetime(texts.to_pandas(), format="ISO8601", errors="coerce", utc=True)
    days = ((moments - pd.Timestamp(0, unit="s", tz="UTC")) / pd.Timedelta(days=1)).to_numpy(np.float64)
    if np.isnan(days[~distinct.gaps]).any():
        return None
    return TypedColumn(name, "numeric", days[distinct.codes], changes=("Read dates as days since 1970",))


def _as_text(name: str, distinct: _Distinct, reason: str) -> TypedColumn:
    texts = pc.if_else(pa.array(distinct.gaps), None, distinct.texts).take(distinct.codes)
    return TypedColumn(name, "other", pd.array(texts, dtype="str"), reason=reason)


def _as_words(name: str, cells: Texts | Floats, separator: str | None) -> TypedColumn:
    texts = texts_of(pd.Series(cells) if isinstance(cells, np.ndarray) else cells.to_pandas())
    separator = guess_separator(texts) if separator is None else separator
    change = f"Read as lists of answers with '{separator}' between them" if separator else "Read as words"
    values = pd.array([text or None for text in texts], dtype="str")
    return TypedColumn(name, "text", values, changes=(change,), separator=separator)


def _as_levels(name: str, distinct: _Distinct) -> TypedColumn:
    spelt = distinct.texts
    # A column of codes with a gap comes out of pandas as 1.0, 2.0.
    if matches(spelt, r"^-?\d+(\.0)?$")[~distinct.gaps].all():
        spelt = pc.replace_substring_regex(spelt, r"\.0$", "")
    texts, changes = clean_levels(spelt.to_pylist(), distinct.counts)
    return TypedColumn(name, "categorical", categorical(texts, distinct.codes), changes=tuple(changes))
