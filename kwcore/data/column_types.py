"""Deciding whether a column holds numbers, categories or something else, and reading it so."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kwcore.data.cells import DATE, GAPS_AMONG_NUMBERS, Texts, as_mask, cell_text, matches
from kwcore.data.dataset import ColumnType
from kwcore.data.levels import categorical, clean_levels
from kwcore.data.numbers import Numbers, parse_numbers, plain_numbers
from kwcore.data.raw_table import RawColumn, RawTable, counted
from kwcore.errors import InputError, listed
from kwcore.space.arrays import Floats, Ints, Mask

DATES = "dates or times"
FEW_VALUES = 10
_MAX_STRAY_SHARE = 0.2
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


def type_column(
    table: RawTable, column: RawColumn, decimal: str, wanted: ColumnType | None, needed: bool = False
) -> TypedColumn:
    """Read a column as the `wanted` type, or guess one. A `needed` column is never guessed "other"."""
    if isinstance(column.cells, np.ndarray):
        typed = _from_numbers(column.name, column.cells, wanted)
    elif column.declared == "categorical" and wanted in (None, "categorical"):
        coded = pc.dictionary_encode(column.cells, null_encoding="encode")
        levels = categorical(coded.dictionary.to_pylist(), coded.indices.to_numpy())
        typed = TypedColumn(column.name, "categorical", levels)
    else:
        declared = None if needed and column.declared == "other" else column.declared
        typed = _from_text(table, column, decimal, wanted or declared, needed)
    if wanted == "other":
        typed = replace(typed, reason="its type is set to other")
    return typed if column.named else replace(typed, named=False)


def _from_numbers(name: str, values: Floats, wanted: ColumnType | None) -> TypedColumn:
    if wanted in (None, "numeric"):
        return TypedColumn(name, "numeric", values)
    distinct, codes = np.unique(values, return_inverse=True)
    levels = categorical([None if np.isnan(value) else cell_text(value + 0.0) for value in distinct], codes)
    return TypedColumn(name, wanted, levels if wanted == "categorical" else levels.astype("str"))


def _from_text(
    table: RawTable, column: RawColumn, decimal: str, wanted: ColumnType | None, needed: bool
) -> TypedColumn:
    name, cells = column.name, column.cells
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
    are_dates = distinct.share(matches(distinct.texts, DATE)) >= 1 - _MAX_STRAY_SHARE
    if wanted == "other" or (are_dates and not wanted and not needed):
        return _as_text(name, distinct, DATES if are_dates else "text")
    if are_dates and (days := _as_days(name, distinct)):
        return days
    if wanted or distinct.share(matches(distinct.texts, r"\pN|(?i)inf")) >= 0.5:
        numbers = parse_numbers(distinct.texts, decimal)
        if wanted or _are_numbers(numbers, distinct):
            return _as_numbers(table, name, numbers, distinct)
    if len(distinct.texts) > _MAX_SORTED_LEVELS and not needed:
        return _as_text(name, distinct, "identifiers or free text")
    return _as_levels(name, distinct)


def _are_codes(cells: Texts, values: Floats) -> bool:
    """Postal codes and account numbers, which a float would change."""
    head = values[:_SAMPLED_ROWS]
    if np.any(np.floor(head) < head):
        return False
    texts = pc.utf8_trim_whitespace(cells.slice(0, _SAMPLED_ROWS)).filter(~np.isnan(head))
    if not pc.all(pc.ascii_is_decimal(texts)).as_py():
        return False
    return bool(matches(texts, r"^0\d{3}").any() or matches(texts, r"^\d{16}").all())


def _are_numbers(numbers: Numbers, distinct: _Distinct) -> bool:
    """A few words among many numbers are slips; a regular "5+" beside 1 to 4 is a level."""
    read = ~np.isnan(numbers.values)
    if len(numbers.units) > 1 and any(len(unit) > 1 or unit.isalpha() for unit in numbers.units):
        return False
    good, stray = distinct.counts[read].sum(), distinct.counts[~read & ~distinct.gaps].sum()
    if stray == 0:
        return bool(good)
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
    if len(numbers.units) > 1:
        warnings.append(
            f"Column '{name}' mixes the units {listed(numbers.units, 3)}, which are not converted. "
            "Write it in one unit."
        )
    elif numbers.units:
        changes.append(f"Removed '{numbers.units[0]}' and kept the numbers as written")
    values = numbers.values[distinct.codes]
    return TypedColumn(name, "numeric", values, changes=tuple(changes), warnings=tuple(warnings))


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


def _as_levels(name: str, distinct: _Distinct) -> TypedColumn:
    spelt = distinct.texts
    # A column of codes with a gap comes out of pandas as 1.0, 2.0.
    if matches(spelt, r"^-?\d+(\.0)?$")[~distinct.gaps].all():
        spelt = pc.replace_substring_regex(spelt, r"\.0$", "")
    texts, changes = clean_levels(spelt.to_pylist(), distinct.counts)
    return TypedColumn(name, "categorical", categorical(texts, distinct.codes), changes=tuple(changes))
