"""How the target's values are spread."""

import numpy as np
import pandas as pd

from kwcore.data.dataset import as_label
from kwcore.views.parts import style
from kwcore.views.parts.style import Chart

_MAX_BARS = 12
_BINS = 20


def shares_chart(target: str, sizes: pd.Series) -> Chart:
    names = [str(as_label(label)) for label in sizes.index]
    table = pd.DataFrame({"class": names, "rows": sizes.to_numpy(), "share": sizes.to_numpy() / sizes.sum()})
    shown = table.nlargest(_MAX_BARS, "rows").sort_index()
    bars = {
        "type": "bar",
        "orientation": "h",
        "y": list(range(len(shown))),
        "x": shown.rows.tolist(),
        "text": [f"{rows:,} ({share:.1%})" for rows, share in zip(shown.rows, shown.share, strict=True)],
        "textposition": "outside",
        "marker": {"color": style.SIZE},
        "hoverinfo": "skip",
    }
    return style.chart(
        f"Rows by {target}",
        f"The {len(shown)} largest of {len(table):,} classes." if len(shown) < len(table) else "",
        [bars],
        table,
        20 + 26 * len(shown),
        headroom=-10,
        xaxis={"visible": False, "range": [0, 1.45 * shown.rows.max()], "fixedrange": True},
        yaxis=style.named_axis(list(shown["class"]), reverse=True),
    )


def spread_chart(values: pd.Series) -> Chart:
    known = values.dropna().to_numpy()
    low, high = known.min(), known.max()
    is_few_whole = high - low <= _BINS and not np.any(known % 1)
    edges = low - 0.5 + np.arange(high - low + 2) if is_few_whole else np.linspace(low, high, _BINS + 1)
    rows = np.histogram(known, edges)[0]
    bars = {
        "type": "bar",
        "x": edges[:-1] / 2 + edges[1:] / 2,
        "y": rows,
        "marker": {"color": style.SIZE},
        "hovertemplate": "%{y:,} rows<extra></extra>",
    }
    table = pd.DataFrame({"from": edges[:-1], "to": edges[1:], "rows": rows})
    still = {"fixedrange": True}
    return style.chart(
        f"Rows by {values.name}", "", [bars], table, 150, bargap=0.08, xaxis=still, yaxis=still
    )
