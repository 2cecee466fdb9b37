"""Finding what no fold may split: the rows of one identifier, a date's order, look-alike runs, and copies."""

import re
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from kwcore.analysis.validation.memory import Memory, probe_residuals, signals_of
from kwcore.data.cells.column_types import DATES
from kwcore.data.cells.moments import moments
from kwcore.data.dataset import Dataset
from kwcore.data.examples import Examples
from kwcore.data.related_rows import Units, correlation_within
from kwcore.data.roles import BY_CHOICE, IDENTIFIER, name_words, names_an_identifier
from kwcore.errors import InputError, listed
from kwcore.space.arrays import Floats, Ints, dense, is_sparse, seeded_subset

MIN_UNITS = 10
_MIN_ROWS = 30
_MAX_UNIT_SHARE = 0.25
_MIN_REPEATED_SHARE = 0.05
_MIN_DATES = 4
_MIN_DATED_SHARE = 0.9
_BIRTH = re.compile(r"birth|\bborn\b|\bdob\b|\bb ?day\b")
_COMPARED_ROWS = 20_000
# Fewer distinct rows than this repeat because their columns have few values.
_MIN_DISTINCT_ROWS, _MIN_DISTINCT_TEXTS = 30, 100
_TRAITS = 8


def find_units(data: Dataset, examples: Examples) -> Units:
    """The units that the table itself calls for."""
    plain = shuffled_units(examples)
    if len(examples) < _MIN_ROWS or examples.target is None:
        return plain
    if found := _identifier(data, examples):
        return _grouped(plain, *found)
    if (date := _date(data, examples)) and _scores_later_rows(examples, date[1]):
        return _in_time(plain, examples, *date)
    memory = Memory.in_order(examples, np.arange(len(examples)), plain.copies)
    if memory.is_clear:
        if (runs := memory.runs()) is not None and _are_small(runs):
            return replace(plain, kind="blocks", numbers=runs)
        blocks = replace(plain, kind="blocks", numbers=memory.blocks(), sequence=memory.sequence)
        times = np.arange(len(examples))
        is_forward = memory.is_trend and _scores_later_rows(examples, times)
        return replace(blocks, kind="order", times=times) if is_forward else blocks
    found = _shared_traits(examples) if plain.copies is None else None
    return _grouped(plain, *found) if found else plain


def shuffled_units(examples: Examples) -> Units:
    """Single rows, but for copies."""
    copies = _copies(examples)
    return Units() if copies is None else Units("copies", numbers=copies, copies=copies)


def group_units(data: Dataset, examples: Examples, column: str | None) -> Units:
    if column is None or column not in data.table:
        raise InputError(
            f"There is no column '{column}' to group by; choose from {listed(list(data.table))}."
        )
    return _grouped(shuffled_units(examples), (column,), _groups(data, examples, column))


def ordered_units(data: Dataset, examples: Examples) -> Units:
    """By the table's date, or else by the order of its rows."""
    columns, times = _date(data, examples) or ((), np.arange(len(examples)))
    return _in_time(shuffled_units(examples), examples, columns, times)


def period_starts(times: Ints, count: int) -> Ints:
    """When each of up to `count` scored periods begins. The first quarter of the rows is never scored."""
    ordered = np.sort(times)
    starts = ordered[(np.linspace(0.25, 1, count + 1)[:-1] * len(times)).astype(np.int64)]
    return np.unique(starts[starts > ordered[0]])


def _groups(data: Dataset, examples: Examples, column: str) -> Ints:
    """A row without a value is a group of its own."""
    groups, distinct = pd.factorize(data.table[column].iloc[examples.positions])
    return np.asarray(np.where(groups < 0, len(distinct) + np.cumsum(groups < 0) - 1, groups))


def _grouped(plain: Units, columns: tuple[str, ...], groups: Ints) -> Units:
    """Groups that share a copied row are one, unless that would chain much of the table together."""
    if plain.copies is not None:
        links = sparse.csr_array((np.ones(len(groups)), (groups, plain.copies)))
        graph = sparse.block_array([[None, links], [links.T, None]])
        merged = connected_components(graph, directed=False)[1][groups]
        groups = merged if _are_small(merged) else groups
    return replace(plain, kind="groups", columns=columns, numbers=groups)


def _are_small(numbers: Ints) -> bool:
    sizes = np.bincount(numbers)
    return bool(len(sizes) >= MIN_UNITS and sizes.max() <= _MAX_UNIT_SHARE * len(numbers))


def _identifier(data: Dataset, examples: Examples) -> tuple[tuple[str, ...], Ints] | None:
    """Of the unused columns that name something again and again, the one whose rows agree most."""
    offers, signals = [], signals_of(examples)
    for column in data.columns:
        if column.used or column.name == data.target or column.reason == DATES:
            continue
        is_named = column.reason == IDENTIFIER or names_an_identifier(column.name)
        if not (is_named or (column.type == "categorical" and column.reason != BY_CHOICE)):
            continue
        groups = _groups(data, examples, column.name)
        repeats = 1 - (groups.max() + 1) / len(groups)
        if repeats < _MIN_REPEATED_SHARE or not _are_small(groups):
            continue
        likeness = max(correlation_within(groups, signal) for signal in signals.T)
        # A column of many levels that was left out for their number may be an identifier by another name.
        if is_named or (column.reason.startswith("too many") and likeness > 0.2):
            offers.append((likeness * repeats, column.name, groups))
    best = max(offers, key=lambda offer: offer[0], default=None)
    return best and ((best[1],), best[2])


def _date(data: Dataset, examples: Examples) -> tuple[tuple[str, ...], Ints] | None:
    """Of the dates, the one that best follows the file's order, with each row's rank in it."""
    offers = []
    for column in data.columns:
        if column.reason != DATES or _BIRTH.search(name_words(column.name)):
            continue
        when = pd.Series(moments(data.table[column.name].iloc[examples.positions]))
        if when.notna().mean() >= _MIN_DATED_SHARE and when.nunique() >= _MIN_DATES:
            times = np.unique(when.ffill().bfill(), return_inverse=True)[1]
            offers.append(
                (round(abs(np.corrcoef(times, np.arange(len(times)))[0, 1]), 1), column.name, times)
            )
    best = max(offers, key=lambda offer: offer[0], default=None)
    return best and ((best[1],), best[2])


def _scores_later_rows(examples: Examples, times: Ints) -> bool:
    """Whether the target varies in two periods, and before them. It does not where a date follows from it."""
    periods = np.searchsorted(period_starts(times, 5), times, side="right")
    ends = pd.Series(examples.targets).groupby(periods).agg(["min", "max"])
    has_varied = (ends["min"].cummin() < ends["max"].cummax()).shift(fill_value=False)
    return bool((has_varied & (ends["min"] < ends["max"])).sum() >= 2)


def _in_time(plain: Units, examples: Examples, columns: tuple[str, ...], times: Ints) -> Units:
    """Rows are blocks of time if they resemble those before them, and else count one by one."""
    units = replace(plain, kind="order", columns=columns, times=times)
    if len(examples) < _MIN_ROWS or examples.target is None:
        return units
    memory = Memory.in_time(examples, times, plain.copies)
    if memory.is_in_target or memory.is_clear:
        return replace(units, numbers=memory.blocks(times), sequence=memory.sequence)
    return units


def _copies(examples: Examples) -> Ints | None:
    """None if rows are equal no more often than their columns' few values make them."""
    rows = examples.raw
    if is_sparse(rows):
        rows = rows.copy()
        rows.data[np.isnan(rows.data)] = np.pi  # a gap would spread over the row's whole fingerprint
        rows = rows @ np.random.default_rng(0).normal(size=(rows.shape[1], 2))
    numbers = _row_numbers(dense(rows))
    sizes = np.bincount(numbers)
    least = _MIN_DISTINCT_TEXTS if is_sparse(examples.raw) else _MIN_DISTINCT_ROWS
    if not least <= len(sizes) < len(numbers) or sizes.max() > 0.1 * len(numbers):
        return None
    if is_sparse(examples.raw) or np.gcd.reduce(sizes) > 1:
        return numbers
    some = seeded_subset(len(numbers), _COMPARED_ROWS)
    return numbers if _repeat_beyond_chance(examples.schema.codes(rows[some]), numbers[some], 3) else None


def _row_numbers(values: Floats) -> Ints:
    return np.asarray(pd.factorize(pd.util.hash_pandas_object(pd.DataFrame(values + 0.0), index=False))[0])


def _repeat_beyond_chance(values: Floats, numbers: Ints, factor: float) -> bool:
    """Whether `factor` times as many pairs of rows are equal as when each column is shuffled on its own."""
    by_chance = _row_numbers(np.random.default_rng(0).permuted(values, axis=0))
    seen, expected = (np.bincount(own) @ (np.bincount(own) - 1) for own in (numbers, by_chance))
    return bool(
        seen > factor * expected or (values.shape[1] == 1 and len(np.unique(numbers)) > len(numbers) / 2)
    )


def _shared_traits(examples: Examples) -> tuple[tuple[str, ...], Ints] | None:
    """Two measurements, such as height and weight, that mark the rows of someone who has no identifier."""
    if is_sparse(examples.raw) or len(examples) > _COMPARED_ROWS:
        return None
    values, kinds = pd.DataFrame(examples.schema.codes(examples.raw)), examples.schema.kinds
    distinct = values.nunique()[[not kind.levels for kind in kinds]]
    traits = distinct[distinct.between(2 * MIN_UNITS, len(values) / 2)].nlargest(_TRAITS).index
    signals, offers = signals_of(examples), []
    for pair in map(list, combinations(sorted(traits), 2)):
        groups = _row_numbers(own := values[pair].to_numpy())
        if groups.max() < len(groups) / 2 and _are_small(groups) and _repeat_beyond_chance(own, groups, 5):
            offers.append((max(correlation_within(groups, signal) for signal in signals.T), pair, groups))
    likeness, pair, groups = max(offers, key=lambda offer: offer[0], default=(0, [], np.arange(0)))
    # A fit that has never seen a group misses all its rows alike only if they share more than their columns.
    if likeness < 0.5 or max(correlation_within(groups, own) for own in _unseen(examples, groups).T) < 0.7:
        return None
    return tuple(kinds[column].name for column in pair), groups


def _unseen(examples: Examples, groups: Ints) -> Floats:
    """The residuals of every second group, from a fit on the others; 0 for those."""
    is_seen = groups % 2 == 0
    return np.where(is_seen[:, None], 0, probe_residuals(examples, np.flatnonzero(is_seen)))
