"""The one rule that picks a solver. It goes by the sizes of the table and of the kernel, never by the clock.

LIBSVM stays unless the table is long and another solver gives as good a model:

| Rows above | Solver | Where |
|---|---|---|
| 10,000 | landmarks | they span every term |
| 10,000 | LIBLINEAR | text or sparse rows, up to degree 2, if their terms fit in memory |
| 20,000 | landmarks | RBF, if they span its pairs |
| 100,000 | landmarks | any other dense table, since LIBSVM would never finish |

With the squared loss the first two solve LIBSVM's own problem, and take over above 2,000 rows.
"""

import math

from kwcore.data.dataset import Dataset
from kwcore.data.examples import Examples
from kwcore.model.settings import OPTIONS, Settings
from kwcore.space.arrays import seeded_subset
from kwcore.space.kernels import Kernel
from kwcore.svm.landmarks import landmark_count
from kwcore.svm.solvers import LANDMARKS, LIBLINEAR, LIBSVM, Solver
from kwcore.svm.sparse_terms import MAX_ENTRIES, entry_count, has_sparse_terms

SAME_PROBLEM_ROWS = 2000
LIBSVM_ROWS = 10_000
LONG_TABLE = 20_000
VERY_LONG_TABLE = 100_000
_COUNTED_ROWS = 1000
# The terms are counted on a sample, and the solver refuses more than its limit.
_SAFE_SHARE = 0.8


def with_solver(data: Dataset, kernel: Kernel, settings: Settings) -> Settings:
    """`settings` with the solver that suits this table and kernel, whichever they named."""
    if (rows := _row_count(data, settings)) <= SAME_PROBLEM_ROWS or not _has_choice(kernel, settings):
        return settings.changed(solver=LIBSVM.name)
    some = Settings("one-class").examples(data.take(seeded_subset(len(data), _COUNTED_ROWS)))
    return settings.changed(solver=solver_for(some, rows, kernel, settings).name)


def solver_for(some: Examples, rows: int, kernel: Kernel, settings: Settings) -> Solver:
    """The solver for so many rows that are like `some`."""
    if not _has_choice(kernel, settings):
        return LIBSVM
    width, limit = some.raw.shape[1], SAME_PROBLEM_ROWS if settings.loss == "squared" else LIBSVM_ROWS
    if some.schema.sparse:
        entries = entry_count(some.raw, some.schema.dense_width, kernel) * rows / len(some)
        suits = has_sparse_terms(kernel) and entries <= _SAFE_SHARE * MAX_ENTRIES
        return LIBLINEAR if suits and rows > limit else LIBSVM
    if landmark_count(kernel, rows, width) < math.comb(width + (kernel.last_degree or 2), width):
        limit = VERY_LONG_TABLE
    elif kernel.is_radial:
        limit = LONG_TABLE
    return LANDMARKS if rows > limit else LIBSVM


def is_slow(data: Dataset, kernel: Kernel, settings: Settings) -> bool:
    """Whether this is a long table, and the time of the fit grows with the square of its rows."""
    is_quadratic = settings.chosen_solver.is_quadratic and not kernel.is_learned
    return is_quadratic and _row_count(data, settings) > LONG_TABLE


def _has_choice(kernel: Kernel, settings: Settings) -> bool:
    """The additive kernel has none to make: it solves a long table on its own φ."""
    is_open = OPTIONS["solver"].applies(settings.svm_type) and settings.loss != "hinge"
    return is_open and kernel.has_norm and not kernel.is_learned


def _row_count(data: Dataset, settings: Settings) -> int:
    return min(len(data), settings.sample or len(data))
