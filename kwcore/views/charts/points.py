"""Rows drawn as points over a surface."""

import numpy as np
import pandas as pd

from kwcore.data.cells.labels import label_codes
from kwcore.model.model import ClassPair
from kwcore.space.arrays import Floats
from kwcore.views.parts import palette, style
from kwcore.views.parts.palette import Poles
from kwcore.views.parts.style import Spec


def row_traces(
    x: Floats, y: Floats, targets: pd.Series | None, classes: ClassPair, size: Floats | float, poles: Poles
) -> list[Spec]:
    """The two classes of the decision in their colours and shapes, and any other rows in grey."""
    groups = [("rows", np.ones(len(x), dtype=bool), palette.NEUTRAL, "circle")]
    if targets is not None and classes is not None:
        codes = label_codes(classes, targets)
        negative, positive = codes == 0, codes == 1
        groups = [
            ("other classes", ~negative & ~positive, palette.NEUTRAL, "circle-open"),
            (str(classes[0]), negative, poles.colours[0], "circle"),
            (str(classes[1]), positive, poles.colours[1], "diamond"),
        ]
    sizes = np.broadcast_to(size, len(x))
    return [
        {
            "type": "scatter",
            "mode": "markers",
            "x": x[members],
            "y": y[members],
            "name": style.escaped(style.shortened(name)),
            "marker": {"color": colour, "symbol": symbol, "size": sizes[members], "opacity": 0.9}
            | {"line": {"width": 0.6, "color": "white"}},
            "hoverinfo": "skip",
        }
        for name, members, colour, symbol in groups
        if members.any()
    ]
