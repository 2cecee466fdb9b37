"""Whether rows resemble the rows before them, beyond what their columns explain, and for how long."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from kwcore.data.examples import Examples
from kwcore.model.additive.fitting import learn_from
from kwcore.model.additive.problem import column_values
from kwcore.space.arrays import Floats, Ints, dense, is_sparse, seeded_subset

_CLEAR = 0.2
_WANDERING = 0.85
_OUT_OF_ORDER = 0.15
_PROBED_ROWS = 2000
_READ_ROWS = 50_000
_MAX_COLUMNS = 200
_MAX_SIGNALS = 5
# With fewer independent stretches than this, a target is a trend.
_STRETCHES = 20
_FEWEST_BLOCKS = 10


@dataclass(frozen=True, eq=False)
class Memory:
    examples: Examples
    order: Ints
    """The rows, from first to last."""
    copies: Ints | None
    is_dated: bool = False
    """Whether the order is that of a date. Then a target that only rises was not sorted."""

    @classmethod
    def in_order(cls, examples: Examples, times: Ints, copies: Ints | None) -> "Memory":
        return cls(examples, np.argsort(times, kind="stable"), copies)

    @classmethod
    def in_time(cls, examples: Examples, times: Ints, copies: Ints | None) -> "Memory":
        """Where a category holds one series for each of its levels, those are read one after the other."""
        if times.max() < len(times) / 2 and not is_sparse(examples.raw):
            kinds, values = examples.schema.kinds, examples.schema.codes(examples.raw)
            for kind, levels in zip(kinds, values.T, strict=True):
                if kind.levels and pd.DataFrame({"level": levels, "time": times}).duplicated().mean() < 0.05:
                    return cls(examples, np.lexsort((times, levels)), copies, is_dated=True)
        return cls(examples, np.argsort(times, kind="stable"), copies, is_dated=True)

    @property
    def sequence(self) -> Ints:
        return np.argsort(self.order)

    @cached_property
    def is_clear(self) -> bool:
        """Whether some column has memory, and so has what a fit leaves of the target."""
        limit = max(_CLEAR, 4 / np.sqrt(len(self._read)))
        if self._is_sorted:
            return bool(np.mean(_lag_one(self._columns_given_target) > 0.5) > 0.5)
        if _lag_one(self._columns).max(initial=0) <= limit:
            return False
        misses = _unexplained(self._signals, self._columns)
        if max(_lag_one(self._signals).max(), _lag_one(misses).max()) <= limit:  # spares the fit
            return False
        # A fit can follow a slow target with any slow columns, so there its residuals are no clean bill.
        if self._has_wandering_column() or (self.is_trend and not self._has_sorting_column()):
            return True
        return bool(_lag_one(self._residuals).max() > limit)

    @property
    def is_in_target(self) -> bool:
        """Whether the target itself has memory, whatever the columns explain of that."""
        return bool(not self._is_sorted and _lag_one(self._signals).max() > 4 / np.sqrt(len(self._read)))

    @property
    def is_trend(self) -> bool:
        return bool(self.is_in_target and _STRETCHES * _duration(self._signals) > len(self._read))

    def blocks(self, times: Ints | None = None) -> Ints:
        """For each row its block, four times as long as the memory. Rows of one time are in one block."""
        rows = len(self.order)
        lasting = [self._columns_given_target] if self._is_sorted else [self._signals, self._residuals]
        length = (
            4 * max(map(_duration, lasting)) * max(1, rows / (times.max() + 1) if times is not None else 1)
        )
        count = max(int(rows / length), _FEWEST_BLOCKS)
        starts = np.arange(1, count) * rows // count
        if times is not None:
            return np.searchsorted(np.unique(np.sort(times)[starts]), times, side="right")
        blocks = np.searchsorted(self._at_jumps(starts), self.sequence, side="right")
        return (
            blocks
            if self.copies is None
            else blocks[np.unique(self.copies, return_index=True)[1]][self.copies]
        )

    def _has_wandering_column(self) -> bool:
        """One that moves up and down in small steps, as no sorting of rows makes a column do."""
        steps = np.diff(self._columns, axis=0)
        turns = np.minimum(np.mean(steps > 0, axis=0), np.mean(steps < 0, axis=0)) > 0.2
        ranks = pd.DataFrame(self._columns[:, turns]).rank().to_numpy()
        places = np.linspace(-1, 1, len(ranks))[:, None]
        return bool((_lag_one(_unexplained(ranks, places ** [1, 2, 3])) > _WANDERING).any())

    def _has_sorting_column(self) -> bool:
        """One that the rows are sorted by, so that their order tells nothing that the columns do not."""
        steps = np.diff(self._columns, axis=0)
        turns = np.minimum(np.sum(steps > 0, axis=0), np.sum(steps < 0, axis=0))
        return bool(((turns <= 1) & (_lag_one(self._columns) > 0.5)).any())

    def runs(self) -> Ints | None:
        """Each row's run, if the columns stay put and then jump, as from one person's rows to the next's."""
        if len(self._read) < len(self.order):
            return None
        shares = np.geomspace(0.01, 0.5, 30)
        high, low = (np.quantile(self._jumps, 1 - factor * shares) for factor in (0.7, 1.5))
        by_chance = special.chdtri(1, 0.7 * shares) / special.chdtri(1, 1.5 * shares)  # in one smooth column
        breaks = high / (low + 1e-9) / by_chance
        runs = np.cumsum(self._jumps > np.minimum(0.6 * high, 8 * low)[breaks.argmax()] + 1e-9)
        if breaks.max() < 2 or runs[-1] < _STRETCHES:
            return None
        means = pd.DataFrame(self._signals).groupby(runs).mean().to_numpy()
        is_lasting = _lag_one(means - means.mean(axis=0)).max() > max(_CLEAR, 3 / np.sqrt(len(means)))
        return None if is_lasting else runs[self.sequence]

    @cached_property
    def _jumps(self) -> Floats:
        """How much the lasting columns change from the row before, beside what each usually does."""
        steps = np.diff(self._columns, axis=0, prepend=self._columns[:1]) ** 2
        return np.asarray(
            steps / (np.median(steps, axis=0) + 1e-3) @ np.maximum(_lag_one(self._columns), 0) ** 4
        )

    def _at_jumps(self, starts: Ints) -> Ints:
        """Each start, moved to where the lasting columns change most: between two people, not within one."""
        reach, rows = int(starts[0]) // 3, len(self.order)
        if len(self._read) < rows:
            return starts
        near = np.clip(starts[:, None] + np.arange(-reach, reach + 1), 1, rows - 1)
        return np.asarray(near[np.arange(len(starts)), self._jumps[near].argmax(axis=1)])

    @cached_property
    def _read(self) -> Ints:
        """The rows that are looked at, in order, without copies."""
        is_first = slice(None) if self.copies is None else ~pd.Index(self.copies[self.order]).duplicated()
        return self.order[is_first][:_READ_ROWS]

    @cached_property
    def _signals(self) -> Floats:
        return signals_of(self.examples.take(self._read))

    @cached_property
    def _columns(self) -> Floats:
        """Standardised, with 0 for a gap. Of many, the commonest."""
        raw = self.examples.raw[self._read]
        if raw.shape[1] > _MAX_COLUMNS:
            raw = raw[:, np.argsort(-(raw != 0).sum(axis=0), kind="stable")[:_MAX_COLUMNS]]
        values = dense(raw)
        gaps = np.isnan(values)
        values = np.where(gaps, 0, values)
        values /= np.maximum(np.abs(values).max(axis=0), 1e-300)
        values = np.where(gaps, 0, values - values.sum(axis=0) / np.maximum((~gaps).sum(axis=0), 1))
        return np.asarray(values / np.maximum(values.std(axis=0), 1e-12))

    @cached_property
    def _columns_given_target(self) -> Floats:
        targets = pd.Series(self.examples.targets[self._read])
        alike = targets if self.examples.classes else (targets.rank() * 20 // (len(targets) + 1))
        return np.asarray(self._columns - pd.DataFrame(self._columns).groupby(alike).transform("mean"))

    @cached_property
    def _residuals(self) -> Floats:
        if is_sparse(self.examples.raw):
            return self._signals
        return probe_residuals(self.examples.take(self._read), np.arange(len(self._read)))

    @cached_property
    def _is_sorted(self) -> bool:
        """By the target, as a whole or in pieces."""
        if self.is_dated:
            return False
        steps = np.diff(self.examples.targets[self._read])
        if self.examples.classes:
            return bool(np.count_nonzero(steps) < len(self.examples.classes))
        return bool(min(np.sum(steps > 0), np.sum(steps < 0)) <= _OUT_OF_ORDER * np.count_nonzero(steps))


def signals_of(examples: Examples) -> Floats:
    """The target as centred columns: a number, or whether a row is in each of the commonest classes."""
    signals = examples.targets[:, None] / max(np.abs(examples.targets).max(), 1e-300)
    if len(examples.classes) > 2:
        commonest = np.argsort(-np.bincount(examples.targets.astype(np.int64)))[:_MAX_SIGNALS]
        signals = 1.0 * (examples.targets[:, None] == commonest)
    return np.asarray(signals - signals.mean(axis=0))


def probe_residuals(examples: Examples, learned_from: Ints) -> Floats:
    """What an additive fit to some of these rows leaves of the target, for all rows, as centred columns."""
    some = examples.take(learned_from[seeded_subset(len(learned_from), _PROBED_ROWS)])
    if some.targets.min() == some.targets.max():
        return signals_of(examples)
    learned, values = learn_from(some), column_values(examples)
    fitted = np.column_stack([tables.evaluate(values) for tables in learned.tables])
    if examples.classes:
        misses = (examples.targets[:, None] == learned.output_classes) - special.expit(fitted)
    else:
        misses = (examples.targets[:, None] - learned.link.apply(fitted)) / np.abs(examples.targets).max()
    return np.asarray(misses - misses.mean(axis=0))


def _unexplained(series: Floats, by: Floats) -> Floats:
    design = np.column_stack([np.ones(len(by)), by])
    return np.asarray(series - design @ np.linalg.lstsq(design.T @ design, design.T @ series)[0])


def _lag_one(series: Floats) -> Floats:
    """The autocorrelation of each centred column at lag 1."""
    return np.asarray(
        np.sum(series[1:] * series[:-1], axis=0) / np.maximum(np.sum(series**2, axis=0), 1e-300)
    )


def _duration(series: Floats) -> float:
    """The longest integrated autocorrelation time of the columns, summed to the first negative lag."""
    rows = len(series)
    covariances = np.fft.irfft(np.abs(np.fft.rfft(series, 2 * rows, axis=0)) ** 2, axis=0)[:rows]
    is_lasting = np.minimum.accumulate(covariances, axis=0) > 0
    sums = np.sum(covariances * is_lasting, axis=0) / np.maximum(covariances[0], 1e-300)
    return max(2 * float(sums.max()) - 1, 1.0)
