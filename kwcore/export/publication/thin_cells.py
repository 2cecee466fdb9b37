"""The five-row rule on bare counts: what to hide, and what to pool."""

import numpy as np

from kwcore.space.arrays import Floats, Ints, Mask

MIN_ROWS = 5


def is_thin(counts: Floats | Ints) -> Mask:
    """Where some rows stand behind a count, but too few."""
    return np.asarray((counts > 0) & (counts < MIN_ROWS))


def hidden_parts(counts: Floats | Ints, already: Mask | bool = False) -> Mask:
    """The parts of a total to hide: the small ones, and then the next smallest.

    The total less what is shown must not be a figure of a few rows.
    """
    hidden = already | (counts < MIN_ROWS)
    while 0 < counts[hidden].sum() < MIN_ROWS and not hidden.all():
        hidden[np.where(hidden, np.inf, counts).argmin()] = True
    return np.asarray(hidden)


def hidden_cells(counts: Floats, already: Mask) -> Mask:
    """The cells of a two-way table to hide, given that the totals of its rows and columns may be known.

    A cell that is hidden alone in its line follows from that line's total, and would give the next away.
    """
    hidden = already | (counts < MIN_ROWS)
    is_settled = False
    while not is_settled:
        is_settled = True
        for line, own in (*zip(counts, hidden, strict=True), *zip(counts.T, hidden.T, strict=True)):
            is_exposed = np.count_nonzero(line[own]) == 1 or 0 < line[own].sum() < MIN_ROWS
            if is_exposed and not own.all():
                own[np.where(own, np.inf, line).argmin()] = True
                is_settled = False
    return np.asarray(hidden)


def pooled_neighbours(counts: Floats, least: float) -> Ints:
    """A group for each count, in order. Neighbours are joined until each group holds `least` rows."""
    groups, group, gathered = np.zeros(len(counts), np.int64), 0, 0.0
    for place, count in enumerate(counts):
        groups[place], gathered = group, gathered + count
        if gathered >= least:
            group, gathered = group + 1, 0.0
    return np.asarray(np.minimum(groups, max(group - 1, 0)))
