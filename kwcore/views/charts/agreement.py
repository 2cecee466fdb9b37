"""Charts of how well one thing predicts another."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd

from kwcore.space.arrays import Floats, Ints, rounded
from kwcore.views.parts import palette, style
from kwcore.views.parts.digits import percent
from kwcore.views.parts.evidence import Fallback, Instead, Lines, resting_on
from kwcore.views.parts.section import Note, Part, Plot
from kwcore.views.parts.style import Chart, Spec

_CONFUSION = "Predicted against actual classes"
_NO_MATRIX = (
    "The table of predicted against actual classes is left out, since its cells would tell of fewer than "
    "five rows."
)
_ROWS_A_BIN, _MOST_BINS = 5, 14
_OUTER_ROWS = 10


def confusion_matrix(
    counts: Ints, names: Sequence[str], target: str | None, key: str, order: Sequence[str] = ()
) -> Part:
    """`counts` has a row for each actual class, and a column for each predicted one. `order` is a scale's."""
    places = sorted(range(len(names)), key=lambda at: [*order, names[at]].index(names[at]))
    counts, names = counts[np.ix_(places, places)], [names[at] for at in places]

    def some_cells(cells: pd.DataFrame) -> Part:
        shown = [name for name in names if name in {*cells.actual, *cells.predicted}]
        grid = cells.pivot_table("rows", "actual", "predicted", "sum").reindex(index=shown, columns=shown)
        return Plot(confusion_chart(grid.to_numpy(float), shown), key)

    def screened() -> Part:
        cells = pd.DataFrame(product(names, names), columns=["actual", "predicted"])
        axes = [("actual", target), ("predicted", target)]
        right, wrong = int(counts.trace()), int(counts.sum() - counts.trace())
        totals = f"{right:,} rows are predicted rightly, and {wrong:,} wrongly."
        return Fallback(
            Lines(cells.assign(rows=counts.ravel()), some_cells, axes),
            [resting_on([size for size in (right, wrong) if size], totals), Note(_NO_MATRIX)],
        )

    title = f"{percent(counts.trace() / max(counts.sum(), 1))} of the rows are predicted rightly"
    return Instead(Plot(confusion_chart(counts, names, title), key), screened)


def confusion_chart(counts: Ints | Floats, names: Sequence[str], title: str = _CONFUSION) -> Chart:
    """A count of NaN leaves its cell blank."""
    shares = counts / np.maximum(np.nansum(counts, axis=1, keepdims=True), 1)
    cells = {"type": "heatmap", "z": shares, "text": counts.tolist(), "colorscale": palette.SEQUENTIAL}
    cells |= {"zmin": 0, "zmax": 1.4, "showscale": False, "hoverongaps": False, "xgap": 2, "ygap": 2}
    share = "" if np.isnan(counts).any() else " (%{z:.1%})"
    cells["hovertemplate"] = f"actual %{{y}}, predicted %{{x}}<br>%{{text}} rows{share}<extra></extra>"
    labels = (
        [style.cell_label(j, i, f"{count:,.0f}") for (i, j), count in np.ndenumerate(counts) if count >= 0]
        if len(names) <= 12
        else []
    )
    return style.chart(
        title,
        "Rows on the diagonal are predicted rightly.",
        [cells],
        pd.DataFrame(counts, index=names, columns=names).reset_index(names="(actual)", allow_duplicates=True),
        float(np.clip(45 * len(names), 160, 520)) + 60,
        xaxis=style.named_axis(names) | style.titled("predicted"),
        yaxis=style.named_axis(names, reverse=True) | style.titled("actual"),
        annotations=labels,
        plot_bgcolor=palette.PANEL,
    )


def agreement_chart(title: str, reading: str, columns: dict[str, Floats]) -> Chart:
    (across, x), (up, y) = columns.items()
    points: Spec = {"type": "scatter", "mode": "markers", "x": x, "y": y}
    points |= {"marker": {"color": palette.SIZE, "size": 5, "opacity": 0.55}}
    number = style.number_format([x, y])
    points["hovertemplate"] = f"%{{x:{number}}}, %{{y:{number}}}<extra></extra>"
    axes = {"xaxis": style.titled(across), "yaxis": style.titled(up)}
    return style.chart(title, reading, [points, _diagonal(x)], pd.DataFrame(columns), 280, **axes)


def binned_agreement(title: str, columns: dict[str, Floats], key: str) -> Part:
    """The points of `agreement_chart` as counts in a grid, whose outer cells take in all that lies beyond."""
    (across, x), (up, y) = columns.items()
    if len(x) <= 2 * _OUTER_ROWS or np.ptp(ends := rounded(np.sort(x)[[_OUTER_ROWS, -_OUTER_ROWS]])) == 0:
        return None
    edges = np.linspace(ends[0], ends[1], int(np.clip(np.sqrt(len(x) / _ROWS_A_BIN), 2, _MOST_BINS)) + 1)
    counts = np.histogram2d(np.clip(x, *ends), np.clip(y, *ends), edges)[0].astype(np.int64)
    middles = rounded((edges[1:] + edges[:-1]) / 2)
    bins = pd.DataFrame(product(middles, middles), columns=[across, up]).assign(rows=counts.ravel())

    def draw(cells: pd.DataFrame) -> Part:
        grid = cells.pivot_table("rows", up, across, "sum").reindex(index=middles, columns=middles)
        shades: Spec = {"type": "heatmap", "x": middles, "y": middles, "z": grid.to_numpy(float), "zmin": 0}
        shades |= {
            "colorscale": palette.SEQUENTIAL,
            "showscale": False,
            "hoverongaps": False,
            "xgap": 1,
            "ygap": 1,
        }
        shades["hovertemplate"] = "%{z} rows<extra></extra>"
        reading = "Stronger colour is more rows. The nearer to the line, the better the prediction."
        axes = {"xaxis": style.titled(across), "yaxis": style.titled(up)}
        return Plot(style.chart(title, reading, [shades, _diagonal(middles)], cells, 280, **axes), key)

    # No axes are named, since the totals of these rows and columns are shown nowhere.
    return Lines(bins, draw)


def _diagonal(values: Floats) -> Spec:
    ends = [values.min(), values.max()] if len(values) else []
    line: Spec = {"type": "scatter", "mode": "lines", "x": ends, "y": ends, "hoverinfo": "skip"}
    return line | {"line": {"color": palette.NEUTRAL, "width": 1}}
