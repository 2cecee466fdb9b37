"""A target that was calculated from other columns, so that there is nothing to find out."""

from collections.abc import Iterator

import numpy as np
from scipy import linalg

from kwcore.data.checks.check import Check, Outcome
from kwcore.data.remarks import Kind, Level, Remedy
from kwcore.space.arrays import Floats

_MIN_ROWS = 20
_MAX_COLUMNS = 100
_MAX_PARTS = 30
_FITTING_SHARE = 0.95
# Of the target's spread: free weights come close to much that was never calculated.
_EXACT = 0.002


class TargetFormula(Check):
    """The target is a sum, difference, mean, product or ratio of features, to within their rounding."""

    kind = Kind.FORMULA
    sample_size = 600

    def outcomes(self) -> Iterator[Outcome]:
        target = self.data.target
        if target is None or self.data.table[target].dtype != np.float64 or self.is_undone(target):
            return
        names = [column.name for column in self.features("numeric")][:_MAX_COLUMNS]
        if len(names) < 2 or len(rows := self.answered) < max(_MIN_ROWS, 2 * len(names)):
            return
        values = self.numbers(target)[rows]
        if len(np.unique(values)) < 4:
            return
        columns = np.column_stack([self.numbers(name)[rows] for name in names])
        with np.errstate(all="ignore"):
            found = _as_sum(names, np.nan_to_num(columns), values) or _as_product(names, columns, values)
            # A gap may also stand for a value that was there when the target was worked out.
            complete = ~np.isnan(columns).any(axis=1)
            if not found and complete.sum() >= max(_MIN_ROWS, 3 * len(names)):
                columns, values = columns[complete], values[complete]
                found = _as_sum(names, columns, values) or _as_weighted_sum(names, columns, values)
        if found:
            parts, formula = found
            sentence = f"'{target}' is {formula}, so a model can only find that again."
            remedy = Remedy("Leave those columns out", {"drop": self.in_file(parts)})
            yield Outcome(
                self.remark(Level.QUESTION, sentence, parts, remedy, self.undoing("Keep them", [target]))
            )


def _as_sum(names: list[str], columns: Floats, target: Floats) -> tuple[list[str], str] | None:
    coefficients = _coefficients(columns, target)
    for count in range(1, _MAX_PARTS):
        signs = np.rint(coefficients * count)
        is_mean = count > 1 and signs.sum() == np.count_nonzero(signs) == count
        if not (count == 1 or is_mean) or not _are_signs(signs):
            continue
        slack = _rounding(target) + sum(map(_rounding, columns.T[signs != 0])) / count
        if _fits(columns @ signs / count, target, slack):
            plus, minus = _by_sign(names, signs)
            if is_mean:
                return plus, f"the mean of {_joined(plus, ', ')}"
            if not minus:
                return plus, f"the sum {_joined(plus, ' + ')}"
            return plus + minus, f"{_joined(plus, ' + ')} − {_joined(minus, ' − ')}".lstrip()
    return None


def _as_weighted_sum(names: list[str], columns: Floats, target: Floats) -> tuple[list[str], str] | None:
    with_constant = np.column_stack([np.ones(len(target)), columns])
    coefficients = _coefficients(with_constant, target)
    least = _EXACT * float(target.std())
    parts = [
        name
        for name, size in zip(names, abs(coefficients[1:]) * columns.std(axis=0), strict=True)
        if size > least
    ]
    if not 2 <= len(parts) <= _MAX_PARTS or not _fits(
        with_constant @ coefficients, target, min(least, 2 * _rounding(target))
    ):
        return None
    return parts, f"a weighted sum of {_joined(parts, ', ')}"


def _as_product(names: list[str], columns: Floats, target: Floats) -> tuple[list[str], str] | None:
    if (rows := target > 0).sum() < _MIN_ROWS:
        return None
    positive = np.mean(columns[rows] > 0, axis=0) >= _FITTING_SHARE
    rows &= np.all(columns[:, positive] > 0, axis=1)
    if positive.sum() < 2 or rows.sum() < max(_MIN_ROWS, len(target) / 2):
        return None
    logs = np.log(columns[rows][:, positive])
    signs = np.rint(_coefficients(logs, np.log(target[rows])))
    if not _are_signs(signs) or not _fits(np.exp(logs @ signs), target[rows], _rounding(target)):
        return None
    times, over = _by_sign([name for name, own in zip(names, positive, strict=True) if own], signs)
    return times + over, " / ".join([_joined(times, " × ") or "1", *(f"'{name}'" for name in over)])


def _coefficients(columns: Floats, target: Floats) -> Floats:
    """Least squares on columns of which none follows from earlier ones, again without the worst rows."""
    scale = np.abs(columns).max(axis=0)
    scaled, coefficients = columns / np.where(scale > 0, scale, 1), np.zeros(columns.shape[1])
    free = np.abs(np.diag(linalg.qr(scaled, mode="r")[0])) > 1e-8
    kept = np.ones(len(target), dtype=bool)
    for _ in range(3):
        fitted = np.linalg.lstsq(scaled[kept][:, free], target[kept])[0]
        misses = np.abs(scaled[:, free] @ fitted - target)
        kept = ~(misses > np.quantile(misses, _FITTING_SHARE))
    coefficients[free] = fitted / scale[free]
    return coefficients


def _are_signs(signs: Floats) -> bool:
    return bool(2 <= np.count_nonzero(signs) <= _MAX_PARTS and np.abs(signs).max() == 1)


def _fits(calculated: Floats, target: Floats, slack: float) -> bool:
    """Within the rounding, as long as that is small beside the spread. The commonest value proves nothing."""
    distinct, counts = np.unique(target, return_counts=True)
    telling = target != distinct[counts.argmax()]
    allowed = min(slack, 0.02 * float(target.std())) + 1e-6 * np.abs(target)
    return bool(np.mean((np.abs(calculated - target) <= allowed)[telling]) >= _FITTING_SHARE)


def _rounding(values: Floats) -> float:
    """Half of the last decimal place that these values are written to."""
    places = (digits for digits in range(7) if np.allclose(values, values.round(digits), rtol=1e-12, atol=0))
    return float(0.5 * 10.0 ** -next(places, 12))


def _by_sign(names: list[str], signs: Floats) -> tuple[list[str], list[str]]:
    return [names[at] for at in np.flatnonzero(signs > 0)], [names[at] for at in np.flatnonzero(signs < 0)]


def _joined(names: list[str], between: str) -> str:
    return between.join(f"'{name}'" for name in names)
