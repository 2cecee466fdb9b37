"""What a table holds, and how its target is spread."""

from typing import Any

import numpy as np
import pandas as pd

from kwcore.data.balance import class_sizes, is_uneven
from kwcore.data.cells.raw_table import counted
from kwcore.data.dataset import Dataset, as_label, sorted_labels
from kwcore.data.shaping.steps import filters, which_rows
from kwcore.model.settings import OPTIONS, Settings
from kwcore.views.parts import palette, style
from kwcore.views.parts.digits import digits_for, plain_number
from kwcore.views.parts.section import Answer, Plot, Section
from kwcore.views.parts.style import Chart
from kwcore.views.parts.wording import mark, unmarked
from kwcore.workspace.open_run import OpenRun

_MAX_BARS = 12
_BINS = 20


def table_overview(opened: OpenRun) -> Section:
    data, settings = opened.data, opened.run.recipe.settings
    size, values = size_sentence(data), None if data.target is None else data.table[data.target]
    if data.target is None or values is None or values.isna().all() or settings.task == "one-class":
        yield Answer(size)
    elif settings.task == "regression" and values.dtype.kind == "f":
        yield Answer(f"{size} {spread_sentence(values)}")
        yield Plot(spread_chart(values), "target")
    else:
        sizes = class_sizes(data)
        yield Answer(f"{size} {shares_sentence(data.target, sizes)}")
        yield Plot(shares_chart(data.target, sizes), "target")
        needs_no_word = opened.run.recipe.kernel.is_learned and settings.class_weights is None
        yield None if needs_no_word else balance_sentence(sizes, settings)


def size_sentence(data: Dataset) -> str:
    rows, columns = counted(len(data), "row"), counted(len(data.features), "column")
    where = f" where {which_rows(data.steps)}," if filters(data.steps) else ""
    return f"{mark(data.name)} has {rows}{where} and {columns} to learn from."


def shares_sentence(target: str, sizes: pd.Series) -> str:
    def share(label: Any) -> str:
        percent = 100 * sizes.loc[label] / sizes.sum()
        return f"is {mark(as_label(label))} in {percent:.{'0f' if percent >= 1 else '1g'}}%"

    rarest = sizes.iloc[::-1].idxmin()
    if len(sizes) <= 2:
        return f"{mark(target)} {share(rarest)} of the rows."
    if sizes.nunique() == 1:
        return f"{mark(target)} has {len(sizes):,} classes of equal size."
    return f"{mark(target)} has {len(sizes):,} classes, and {share(sizes.idxmax())} of the rows."


def spread_sentence(values: pd.Series) -> str:
    low, high = values.min(), values.max()
    digits = digits_for([low, high])
    return f"{mark(values.name)} runs from {low:,.{digits}g} to {high:,.{digits}g}."


def balance_sentence(sizes: pd.Series, settings: Settings) -> str | None:
    if not is_uneven(sizes) or not OPTIONS["class_weights"].applies(settings.svm_type):
        return None
    if settings.class_weights == "balanced":
        return "The classes are uneven, so training balances them: a mistake on a rare class costs more."
    return (
        None
        if settings.class_weights is None
        else "The classes are uneven. Training weighs them as you chose."
    )


def shares_chart(target: str, sizes: pd.Series) -> Chart:
    names = [str(as_label(label)) for label in sizes.index]
    table = pd.DataFrame({"class": names, "rows": sizes.to_numpy(), "share": sizes.to_numpy() / sizes.sum()})
    places = [str(label) for label in sorted_labels(sizes.index)]
    shown = table.nlargest(_MAX_BARS, "rows").sort_index()
    bars = {
        "type": "bar",
        "orientation": "h",
        "y": list(range(len(shown))),
        "x": shown.rows.tolist(),
        "text": [f"{rows:,} ({share:.1%})" for rows, share in zip(shown.rows, shown.share, strict=True)],
        "textposition": "outside",
        "marker": {"color": [palette.class_colour(places.index(name)) for name in shown["class"]]},
        "hoverinfo": "skip",
    }
    return style.chart(
        unmarked(shares_sentence(target, sizes)).removesuffix("."),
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
        "marker": {"color": palette.SIZE},
        "hovertemplate": "%{y:,} rows<extra></extra>",
    }
    table = pd.DataFrame({"from": edges[:-1], "to": edges[1:], "rows": rows})
    middle = [
        plain_number(end, digits_for(known)) for end in np.quantile(known, [0.25, 0.75], method="nearest")
    ]
    still = {"fixedrange": True}
    return style.chart(
        f"Half of the rows have {values.name} from {middle[0]} to {middle[1]}",
        "",
        [bars],
        table,
        150,
        bargap=0.08,
        xaxis=still | style.titled(values.name),
        yaxis=still | style.titled("rows"),
    )
