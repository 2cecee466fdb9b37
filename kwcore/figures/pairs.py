"""What two columns do together, in the data and in the model."""

import numpy as np
import pandas as pd

from kwcore.analysis.effects.columns import Grid
from kwcore.analysis.effects.pair_detail import Surface
from kwcore.analysis.trust.contrasts import Contrast
from kwcore.figures.points import row_traces
from kwcore.model.model import ClassPair
from kwcore.sentences.pairs import split_labels
from kwcore.space.arrays import Floats
from kwcore.views.parts import style
from kwcore.views.parts.style import Chart, Spec
from kwcore.views.parts.wording import Sides

_FADED = 0.15


def contrast_chart(contrast: Contrast, what: str, is_share: bool) -> Chart:
    """Two lines that would be parallel if each column acted on its own."""
    assert contrast.means is not None
    across, lines = split_labels(contrast.first), split_labels(contrast.second)
    number = ".0%" if is_share else style.number_format(contrast.means)
    traces: list[Spec] = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "x": [0, 1],
            "y": means,
            "name": style.escaped(f"{style.shortened(contrast.second.column)}: {style.shortened(label)}"),
            "line": {"color": colour, "width": 2.5},
            "marker": {"size": 9, "symbol": symbol},
            "hovertemplate": f"%{{y:{number}}}<extra></extra>",
        }
        for label, means, colour, symbol in zip(
            lines, contrast.means.T, (style.NEUTRAL, style.SIZE), ("circle", "diamond"), strict=True
        )
    ]
    table = pd.DataFrame(contrast.means, across, [f"{contrast.second.column}: {label}" for label in lines])
    return style.chart(
        what,
        "In the data. The less parallel the lines, the stronger the pair.",
        traces,
        table.reset_index(names=contrast.first.column, allow_duplicates=True),
        210,
        xaxis=style.named_axis(across) | style.titled(contrast.first.column),
        yaxis={"tickformat": number, "nticks": 5, "fixedrange": True},
        **style.legend_below(),
    )


def surface_chart(
    surface: Surface,
    sides: Sides,
    pure: bool,
    rows: tuple[pd.Series, pd.Series, pd.Series | None] | None = None,
    classes: ClassPair = None,
) -> Chart:
    """The model's value for the rows in each place, or with `pure` only what the two columns add together."""
    values, middle = (surface.interaction, 0.0) if pure else (surface.joint, surface.level)
    empty = np.isnan(surface.joint)
    solid = np.where(empty, np.nan, values)
    # A floor under the scale keeps the rounding noise of an additive model from looking like a pattern.
    reach = max(style.largest_size(solid - middle), 1e-6 * style.largest_size(surface.joint))
    (x, across), (y, up) = _axis(surface.x, surface.first), _axis(surface.y, surface.second)
    cells: Spec = {"type": "heatmap", "x": x, "y": y, "coloraxis": "coloraxis", "hoverongaps": False}
    hover = f"%{{x}}, %{{y}}<br>%{{z:{style.number_format(values)}}}<extra></extra>"
    traces = [cells | {"z": solid, "hovertemplate": hover, "opacity": 1 if rows is None else 0.7}]
    title, reading = (
        "What the model says there",
        "Its mean value for the rows nearby; blank where there are hardly any.",
    )
    if pure:
        title, reading = (
            "What the pair adds",
            "Beyond each column's own effect; faded where there are no rows.",
        )
        traces.append(cells | {"z": np.where(empty, values, np.nan), "opacity": _FADED, "hoverinfo": "skip"})
    if rows is not None:
        random = np.random.default_rng(0)
        traces += row_traces(
            _positions(rows[0], surface.x, random),
            _positions(rows[1], surface.y, random),
            rows[2],
            classes,
            4,
        )
    table = pd.DataFrame(values, index=list(surface.y), columns=list(surface.x))
    table = table.reset_index(names=surface.second, allow_duplicates=True)
    colours = style.colour_axis(reach, middle=middle)
    layout = {"xaxis": across, "yaxis": up, "coloraxis": colours, "plot_bgcolor": style.PANEL}
    return style.chart(
        title, f"{reading} {sides.colours}", traces, table, 380, **layout, **style.legend_below()
    )


def _axis(grid: Grid, name: str) -> tuple[Floats, Spec]:
    if isinstance(grid, tuple):
        return np.arange(len(grid), dtype=np.float64), style.named_axis(grid, width=18) | style.titled(name)
    return np.asarray(grid), style.titled(name) | {
        "showgrid": False,
        "zeroline": False,
        "range": style.outer_range(grid),
    }


def _positions(values: pd.Series, grid: Grid, random: np.random.Generator) -> Floats:
    if not isinstance(grid, tuple):
        return np.asarray(values, dtype=np.float64)
    codes = pd.Index(list(grid)).get_indexer(values.astype(object))
    return np.where(codes < 0, np.nan, codes + random.uniform(-0.35, 0.35, len(codes)))
