"""Columns that give the target away, so that a model would learn nothing else."""

from collections.abc import Iterator
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from kwcore.data.checks.check import Check, Outcome
from kwcore.data.checks.edits import left_out
from kwcore.data.dataset import as_label
from kwcore.data.remarks import Kind, Level, Remedy
from kwcore.data.roles import GIVES_TARGET_AWAY
from kwcore.space.arrays import Floats, Ints, Mask, dense

_MIN_ROWS = 12
# In fewer rows, a true cause may well fit the target throughout.
_ROWS_TO_ACT = 50
# The share of the errors of guessing the commonest class that a give-away may leave.
_ERRORS_LEFT = 0.01
_NEAR_ERRORS_LEFT, _NEAR_SHARE = 0.25, 0.055
_MAX_BANDS = 20
_COPY_SHARE = 0.965
_MIN_CORRELATION = 0.999


class _Evidence(NamedTuple):
    phrase: str
    is_clear: bool


class Giveaways(Check):
    """A copy of the target, or a column that is filled for one class only, is left out.

    A column from which the target merely follows may be its true cause, so the user is asked.
    """

    kind = Kind.GIVEAWAY
    sample_size = 3000
    reads_libsvm = True

    def outcomes(self) -> Iterator[Outcome]:
        if len(self.answered) < _MIN_ROWS or len(self._labels) < 2:
            return
        judge = self._against_classes if self.data.has_classes else self._against_numbers
        warned = {name for remark in self.data.remarks_of(self.kind) for name in remark.columns}
        found = {
            name: evidence
            for name, values in self._columns().items()
            if name not in warned and (evidence := judge(values))
        }
        may_act = self.data.sparse is None and len(self.answered) >= _ROWS_TO_ACT
        may_act &= len(found) < len(self.data.features)
        for name, (phrase, is_clear) in found.items():
            in_file = self.in_file([name])
            if self.is_forced_in(name):
                sentence = (
                    f"'{name}' {phrase}. Unless it is truly known beforehand, the scores flatter the model."
                )
                yield Outcome(self.remark(Level.WARNING, sentence, [name]))
            elif is_clear and may_act:
                sentence = f"Left out '{name}', which gives the target away: it {phrase}."
                remark = self.remark(Level.DONE, sentence, [name], Remedy("Undo", {"use": in_file}))
                yield Outcome(remark, partial(left_out, name=name, reason=GIVES_TARGET_AWAY))
            else:
                sentence = f"'{name}' {phrase}, and so may give the target away. Is it known beforehand?"
                yield self.asked(
                    sentence, [name], Remedy("No, leave it out", {"drop": in_file}), "Yes, keep it"
                )

    @cached_property
    def _target(self) -> pd.Series:
        return self.data.table[self.data.target].iloc[self.answered]

    @cached_property
    def _labels(self) -> pd.Index:
        return pd.factorize(self._target)[1]

    @cached_property
    def _classes(self) -> Ints:
        return np.asarray(pd.factorize(self._target)[0])

    @cached_property
    def _target_ranks(self) -> Floats:
        return _ranks(self._target.to_numpy())

    def _columns(self) -> dict[str, Floats | Ints]:
        """Floats for a numeric column, and for any other integer codes, with -1 for a gap."""
        rows, sparse = self.answered, self.data.sparse
        if sparse is None:
            return {
                each.name: self.numbers(each.name)[rows]
                if each.type == "numeric"
                else pd.factorize(self.data.table[each.name].iloc[rows])[0]
                for each in self.features()
            }
        sample, used = sparse.values[rows], set(self.data.features)
        fullest = np.argsort(-np.bincount(sample.indices, minlength=sample.shape[1]), kind="stable")[:200]
        chosen = [
            at for at in np.sort(fullest) if sparse.names[at] in used and not self.is_undone(sparse.names[at])
        ]
        values = dense(sample[:, chosen])
        return {sparse.names[column]: values[:, place] for place, column in enumerate(chosen)}

    def _against_classes(self, values: Floats | Ints) -> _Evidence | None:
        classes, sizes, target = self._classes, np.bincount(self._classes), self.data.target
        errors = len(classes) - sizes.max()
        if errors < _MIN_ROWS / 3 or 3 * len(sizes) > len(classes):
            return None
        is_gap = np.isnan(values) if values.dtype.kind == "f" else values < 0
        if is_gap.any() and (evidence := self._by_gaps(is_gap)):
            return evidence
        groups, distinct = pd.factorize(values, use_na_sentinel=False)
        if len(sizes) <= len(distinct) <= len(sizes) + is_gap.any() and (
            share := _agreement(groups, classes)
        ):
            return _Evidence(f"matches '{target}' in {_share_of_rows(share)}", True)
        # Such as a refund that is 0, or a reason that is "none", for all who stayed.
        is_usual = groups == np.bincount(groups).argmax()
        if len(sizes) == 2 and (found := self._one_class(~is_usual)) and found[1] >= 0.9:
            return _Evidence(f"has one and the same value except where {found[0]}", True)
        follows = _Evidence(f"alone decides '{target}'", False)
        if len(distinct) <= max(len(sizes), errors / 3):
            table = np.bincount(groups * len(sizes) + classes, minlength=len(distinct) * len(sizes))
            left = len(classes) - table.reshape(-1, len(sizes)).max(axis=1).sum()
            if left <= _ERRORS_LEFT * errors:
                return follows
            is_near = (
                left <= min(_NEAR_ERRORS_LEFT * errors, _NEAR_SHARE * len(classes)) and errors >= _ROWS_TO_ACT
            )
            is_near &= len(distinct) <= 2 * len(sizes) + 1  # a status; a measurement may be that good
            told = _share_of_rows(1 - left / len(classes))
            return _Evidence(f"alone tells '{target}' in {told}", False) if is_near else None
        return follows if values.dtype.kind == "f" and _is_cut_from(values, classes) else None

    def _by_gaps(self, is_gap: Mask) -> _Evidence | None:
        if (found := self._one_class(~is_gap)) and found[1] >= 0.1:
            return _Evidence(f"is filled only where {found[0]}", found[1] >= 0.3)
        if (found := self._one_class(is_gap)) and found[1] >= 0.5:
            return _Evidence(f"is empty only where {found[0]}", found[1] >= 0.9)
        return None

    def _one_class(self, rows: Mask) -> tuple[str, float] | None:
        """If these rows are of one class beyond chance: that class in words, and their share of it."""
        sizes = np.bincount(self._classes)
        held = np.bincount(self._classes[rows], minlength=len(sizes))
        code, count = int(held.argmax()), int(held.sum())
        rate = sizes[code] / sizes.sum()
        if count - held[code] > 0.05 * (1 - rate) * count or rate**count > 1e-9:
            return None
        return f"'{self.data.target}' is '{as_label(self._labels[code])}'", held[code] / sizes[code]

    def _against_numbers(self, values: Floats | Ints) -> _Evidence | None:
        bands, distinct = pd.factorize(values, use_na_sentinel=False)
        if 3 <= len(distinct) <= min(_MAX_BANDS, len(self._labels) / 5) and _is_cut_from(
            self._target_ranks, bands
        ):
            return _Evidence(f"is '{self.data.target}' cut into bands", False)
        if values.dtype.kind != "f" or (known := np.isfinite(values)).sum() < max(_MIN_ROWS, len(values) / 2):
            return None
        target = self._target.to_numpy()
        is_equal = values == target
        # Two columns of mostly zeros agree there for no such reason.
        telling = known & (self._classes != np.bincount(self._classes).argmax())
        if (
            is_equal.any()
            and telling.sum() >= _MIN_ROWS
            and min(is_equal[telling].mean(), is_equal[known].mean()) >= 0.9
        ):
            return _Evidence(f"equals '{self.data.target}' in {_share_of_rows(is_equal[known].mean())}", True)
        # A few rows clear most columns.
        for rows, least in ((np.flatnonzero(known)[::30], 0.8), (np.flatnonzero(known), _MIN_CORRELATION)):
            with np.errstate(invalid="ignore", divide="ignore"):
                if (
                    len(rows) >= _MIN_ROWS
                    and not abs(np.corrcoef(_ranks(values[rows]), self._target_ranks[rows])[0, 1]) >= least
                ):
                    return None
        return _Evidence(f"alone decides '{self.data.target}'", False)


def _agreement(groups: Ints, classes: Ints) -> float:
    """The share of rows in which each group stands for its own class, or 0 unless that is nearly all."""
    sizes = np.bincount(classes)
    table = np.bincount(groups * len(sizes) + classes, minlength=(groups.max() + 1) * len(sizes))
    table = table.reshape(-1, len(sizes))
    hits = table.max(axis=0)
    share = float(hits.sum() / len(classes))
    is_copy = len(set(table.argmax(axis=0))) == len(sizes) and np.all(hits >= 0.85 * sizes)
    halves_errors = 2 * (1 - share) <= 1 - sizes.max() / len(classes)
    return share if is_copy and halves_errors and share >= _COPY_SHARE else 0.0


def _is_cut_from(values: Floats | Ints, classes: Ints) -> bool:
    """Whether each class lies in a stretch of its own, as when the target was cut from this column."""
    order = np.argsort(values)
    borders = np.flatnonzero(np.diff(classes[order]))
    return len(borders) == classes.max() and bool(np.all(values[order[borders]] < values[order[borders + 1]]))


def _share_of_rows(share: float) -> str:
    return "every row" if share == 1 else f"{min(share, 0.99):.0%} of the rows"


def _ranks(values: Floats | Ints) -> Floats:
    """Ties share the middle of their places."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((counts.cumsum() - counts / 2)[places])
