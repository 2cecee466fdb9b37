"""Which columns and pairs act differently in a new table than in an old one.

Two fits differ by their noise, and share an effect out differently among correlated columns. So one additive
model is fitted to both tables. Where a column acts alike in both, the two tables' residuals differ by the
same amount in every range of it; Cochran's Q and a test of trend say where they do not.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals
from scipy import special

from kwcore.analysis.validation.folds import Folding, with_units
from kwcore.data.cells.labels import label_codes
from kwcore.data.dataset import Column, Dataset, Label
from kwcore.data.examples import Task
from kwcore.data.related_rows import Units
from kwcore.model.fitting import fit
from kwcore.model.settings import Settings
from kwcore.progress import report
from kwcore.space.arrays import Floats, Ints, Mask
from kwcore.space.kernels import Additive

Term = tuple[str, ...]

# For all terms together, of naming one in two random parts of one table.
_CHANCE = 0.01
_MAX_ROWS, _MAX_NAMED = 10_000, 6
_RANGES, _RANGES_IN_A_PAIR = 8, 3
# Each table needs this many rows in a range, or for classes this many of the rarer class.
_MIN_ROWS, _MIN_EVENTS = 15, 3
# A change counts if its standard deviation is this share of the target's.
_LEAST_SIZE = 0.03
_PERIOD = "\0period"


@dataclass(frozen=True)
class EffectChanges:
    changed: tuple[Term, ...] = ()
    """The clearest first."""
    tested: tuple[Term, ...] = ()
    """Those that both tables have enough rows to compare."""


def effect_changes(
    old: Dataset, new: Dataset, classes: Sequence[Label] | None, folding: Folding, pairs: Iterable[Term] = ()
) -> EffectChanges:
    """Test each column that both tables use, and these `pairs`. Of many classes, two are compared."""
    columns = [own for own in old.columns if own.used and own.type in ("numeric", "categorical")]
    alike = {(own.name, own.type) for own in new.columns if own.used}
    if not (columns := [own for own in columns if (own.name, own.type) in alike]):
        return EffectChanges()
    task: Task = "classification" if classes else "regression"
    settings = Settings("c-svc" if classes else "epsilon-svr")
    sides = [_side(data, classes, settings, folding) for data in (old, new)]
    if min(len(side) for side in sides) < 2 * _MIN_ROWS:
        return EffectChanges()
    pooled = _pooled(old, sides, columns)
    report(0, 2, "Fitting both files together")
    scales = _scales(pooled, task, settings, sides)
    report(1, 2, "Comparing each column")
    names = [own.name for own in columns]
    cells: dict[Term, _Cells] = {(name,): _Cells.of_column(pooled.table[name], _RANGES) for name in names}
    cells |= {pair: _Cells.of_pair(pooled.table[list(pair)]) for pair in pairs if set(pair) <= set(names)}
    return _clearest_first(cells, scales)


@dataclass(frozen=True, eq=False)
class _Side:
    """One table's rows that have a target."""

    table: pd.DataFrame
    targets: Floats
    units: Ints

    def __len__(self) -> int:
        return len(self.targets)


def _side(data: Dataset, classes: Sequence[Label] | None, settings: Settings, folding: Folding) -> _Side:
    examples = with_units(data, settings.examples(data).sample(_MAX_ROWS), folding)
    table, units = data.table.iloc[examples.positions], examples.units
    numbers = np.arange(len(table)) if units is None or units.numbers is None else units.numbers
    if not classes:
        return _Side(table, examples.targets, numbers)
    codes = label_codes(classes, table[data.target])
    return _Side(table[codes >= 0], codes[codes >= 0].astype(np.float64), numbers[codes >= 0])


def _pooled(old: Dataset, sides: Sequence[_Side], columns: Sequence[Column]) -> Dataset:
    def joined(column: Column) -> object:
        parts = [side.table[column.name] for side in sides]
        if column.type == "numeric":
            return np.concatenate(parts)
        return union_categoricals(parts, ignore_order=True).remove_unused_categories()

    assert old.target is not None
    table = {column.name: joined(column) for column in columns}
    table[_PERIOD] = np.repeat([0.0, 1.0], [len(side) for side in sides])
    table[old.target] = np.concatenate([side.targets for side in sides])
    described = (*columns, Column(_PERIOD, "numeric", True), Column(old.target, "numeric", False))
    return Dataset(old.name, pd.DataFrame(table), described, old.target)


@dataclass(frozen=True, eq=False)
class _Cells:
    """Each row's range or level, and what may differ among the cells without being this term's change."""

    numbers: Ints
    nuisance: Floats
    """cells × functions"""
    trend: Floats | None = None

    @classmethod
    def of_column(cls, values: pd.Series, ranges: int) -> "_Cells":
        if not pd.api.types.is_float_dtype(values):
            numbers = pd.factorize(values, use_na_sentinel=False)[0]
            is_rare = np.bincount(numbers)[numbers] < 3 * _MIN_ROWS
            numbers = np.unique(np.where(is_rare, -1, numbers), return_inverse=True)[1]
            return cls(numbers, np.ones((numbers.max() + 1, 1)))
        count = int(np.clip(values.count() // (6 * _MIN_ROWS), 2, ranges))
        # By the middle of its ranks, a value that most rows hold gets a range of its own.
        places = np.ceil(values.rank(pct=True) * count) if values.nunique() > count else values.rank()
        distinct, numbers = np.unique(places, return_inverse=True)
        trend = np.where(np.isnan(distinct), np.nan, np.arange(len(distinct)))
        return cls(numbers, np.ones((len(distinct), 1)), trend)

    @classmethod
    def of_pair(cls, values: pd.DataFrame) -> "_Cells":
        first, second = (cls.of_column(own, _RANGES_IN_A_PAIR) for _, own in values.items())
        down, across = len(first.nuisance), len(second.nuisance)
        alone = [np.r_[a, b] for a, b in product(np.eye(down), np.eye(across))]
        return cls(first.numbers * across + second.numbers, np.array(alone))


@dataclass(frozen=True)
class _Test:
    chance: float
    size: float
    shifts: Floats
    """By how much each cell's new rows lie above its old ones, beyond the nuisance."""


@dataclass(frozen=True, eq=False)
class _Scale:
    """Residuals, and how far a shift by one on this scale would move each row's prediction."""

    residuals: Floats
    slopes: Floats
    variances: Floats
    """The least that each row's variance is taken to be."""
    is_new: Mask
    units: Ints
    least_size: float

    def test(self, cells: _Cells) -> _Test | None:
        """None if too few cells hold enough rows of both tables."""
        differences, variances, usable = self._differences(cells)
        roots = variances[usable] ** -0.5
        design, values = cells.nuisance[usable] * roots[:, None], differences[usable] * roots
        if not usable.any() or (freedom := len(values) - np.linalg.matrix_rank(design)) < 1:
            return None
        left = values - design @ np.linalg.lstsq(design, values)[0]
        chance = float(special.chdtrc(freedom, left @ left))
        if cells.trend is not None and freedom > 1:
            places = np.nan_to_num(cells.trend[usable], nan=float(np.nanmean(cells.trend[usable])))
            trend = (places - np.average(places, weights=roots**2)) * roots
            chance = 2 * min(chance, float(special.chdtrc(1, (trend @ left) ** 2 / (trend @ trend))))
        shifts = np.zeros(len(usable))
        shifts[usable] = left / roots
        return _Test(chance, float(np.std(shifts[cells.numbers] * self.slopes)), shifts)

    def without(self, cells: _Cells, test: _Test) -> "_Scale":
        """With that change taken out, so that the columns which go with its own are not named too."""
        sides = self.is_new - self.is_new.mean()
        return replace(self, residuals=self.residuals - sides * self.slopes * test.shifts[cells.numbers])

    def _differences(self, cells: _Cells) -> tuple[Floats, Floats, Mask]:
        """In each cell: the new rows' shift less the old ones', its variance, and whether it can be told."""
        numbers, count = cells.numbers, len(cells.nuisance)

        def sums(amounts: Floats) -> Floats:
            return np.bincount(numbers, amounts, count).astype(np.float64)

        def by_table(amounts: Floats) -> Floats:
            return np.array([sums(amounts * ~self.is_new), sums(amounts * self.is_new)])

        rows, slopes = by_table(np.ones(len(numbers))), by_table(self.slopes)
        usable = rows.min(axis=0) >= _MIN_ROWS
        if self.variances.any():
            usable &= by_table(self.variances).min(axis=0) >= _MIN_EVENTS
        rows, slopes = np.where(usable, rows, 1), np.where(usable, slopes, 1)
        weights = np.where(self.is_new, 1, -1) / slopes[self.is_new.astype(int), numbers]
        centred = self.residuals - self.slopes * (sums(self.residuals) / slopes.sum(axis=0))[numbers]
        spread = np.maximum(sums(centred**2), sums(self.variances)) / rows.sum(axis=0)
        shared, places = np.unique(self.units * count + numbers, return_inverse=True)
        by_units = np.bincount(shared % count, np.bincount(places, centred * weights) ** 2, count)
        variances = np.maximum(spread * sums(weights**2), by_units)
        return sums(self.residuals * weights), variances, usable & (variances > 0)


def _scales(pooled: Dataset, task: Task, settings: Settings, sides: Sequence[_Side]) -> list[_Scale]:
    """A rise by so much everywhere, or by such a factor or odds, is no column's change. Each has a scale."""
    from sklearn.linear_model import LogisticRegression

    targets, is_new = pooled.table[pooled.target].to_numpy(), pooled.table[_PERIOD].to_numpy() > 0
    old, new = (np.unique(side.units, return_inverse=True)[1] for side in sides)
    units = np.r_[old, new + len(old)]
    related = Units("groups", numbers=units) if len(np.unique(units)) < len(units) else Units()
    model = fit(replace(settings.examples(pooled), units=related), Additive(), settings)
    # The period is a column, so that no shifted column stands in for it, and is then averaged out.
    as_old, as_new = (model.decision_values(pooled.table.assign(**{_PERIOD: period})) for period in (0, 1))
    decisions = as_old + is_new.mean() * (as_new - as_old)
    if task == "classification":
        curve = LogisticRegression().fit(np.where(is_new, as_new, as_old)[:, None], targets)
        means = curve.predict_proba(decisions[:, None])[:, 1]
        residuals, variances = targets - means, means * (1 - means)
        slopes = [variances]
    else:
        means, variances = model.link.apply(decisions), np.zeros(len(targets))
        residuals = np.clip(targets - means, *np.quantile(targets - means, [0.005, 0.995]))
        slopes = [np.maximum(means, 0.05 * means.mean())] if np.quantile(targets, 0.01) >= 0 else []
    least = _LEAST_SIZE * float(targets.std())
    return [
        _Scale(residuals, each, variances, is_new, units, least) for each in (np.ones(len(units)), *slopes)
    ]


def _clearest_first(cells: dict[Term, _Cells], scales: Sequence[_Scale]) -> EffectChanges:
    """Name the clearest change that holds on every scale, take it out, and look again."""
    changed: list[Term] = []
    tested = tuple(term for term, own in cells.items() if scales[0].test(own) is not None)
    while len(changed) < _MAX_NAMED:
        clear = {}
        for term in (term for term in tested if term not in changed):
            tests = [test for scale in scales if (test := scale.test(cells[term])) is not None]
            is_large = min(test.size for test in tests) >= scales[0].least_size
            if (
                is_large
                and len(tests) == len(scales)
                and max(t.chance for t in tests) < _CHANCE / len(tested)
            ):
                clear[term] = tests
        if not clear:
            break
        term = min(clear, key=lambda own: (max(test.chance for test in clear[own]), -clear[own][0].size))
        scales = [scale.without(cells[term], test) for scale, test in zip(scales, clear[term], strict=True)]
        changed.append(term)
    return EffectChanges(tuple(changed), tested)
