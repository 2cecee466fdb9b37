"""How closely the terms add up to the model's own values."""

import numpy as np
import pandas as pd

from kwcore.analysis.trust.cautions import training_notes
from kwcore.model.check import Check
from kwcore.space.arrays import Floats
from kwcore.views.charts.agreement import agreement_chart
from kwcore.views.charts.bars import bar_trace, ranking_chart
from kwcore.views.parts import palette, wording
from kwcore.views.parts.evidence import overall
from kwcore.views.parts.section import Beside, Caution, Folded, Notice, Part, Plot, Section, wait
from kwcore.views.parts.style import Chart
from kwcore.views.shared.terms import check_sentence, expanded, term_check
from kwcore.workspace import link_choices
from kwcore.workspace.open_run import OpenRun

_CHECK_TITLES = {
    "exact": "The terms add up to the model exactly",
    "good": "The terms follow the model closely",
    "rough": "The terms follow the model only roughly",
    "poor": "The terms do not follow the model",
}


def brief_check(opened: OpenRun) -> Section:
    """A caution if the terms fit poorly, and the method folded away."""
    return _check(opened, with_charts=False)


def full_check(opened: OpenRun) -> Section:
    return _check(opened, with_charts=True)


def folded_check(opened: OpenRun) -> Section:
    yield Folded(full_check(opened), "How closely the terms follow the model")


def _check(opened: OpenRun, with_charts: bool) -> Section:
    """A poor fit stands above the picture. The rest is folded away, unless its charts are asked for."""
    model, expansion = opened.model, (yield from expanded(opened))
    found = yield from wait(
        term_check(opened, expansion), "Checking the weights against the model", not with_charts
    )
    sentence, is_poor = check_sentence(found, expansion.max_degree), found.quality in ("poor", "rough")
    if is_poor or with_charts:
        yield overall(Caution(sentence) if is_poor else sentence)
    if with_charts:
        shares: Part = Notice("This model has no ‖w‖² to share out among the degrees.")
        if found.shares is not None:
            shares = overall(Plot(degree_bars(found.shares, found.exact), "degrees"))
        yield Beside("check", Plot(check_chart(found), "check"), shares)
    measures = [wording.MEASURE_HELP[name] for name in link_choices.measure(model).options]
    folded = None if is_poor or with_charts else sentence
    yield Folded(
        [
            " ".join(measures),
            overall(folded),
            *training_notes(model, opened.data),
        ]
    )


def check_chart(check: Check) -> Chart:
    columns = {"model's decision value": check.model_values, "w·φ(x) − rho": check.expansion_values}
    title = _CHECK_TITLES[check.quality]
    return agreement_chart(title, "On the line, the terms add up to the model's own value.", columns)


def degree_bars(shares: Floats, exact: bool) -> Chart:
    labels, values = [f"degree {degree}" for degree in range(len(shares))], list(shares)
    if not exact:
        labels, values = [*labels, "beyond the cut"], [*values, max(0.0, 1 - shares.sum())]
    table = pd.DataFrame({"term": labels, "share": values})
    table = table[table.share > 1e-9]
    colours = [palette.NEUTRAL if label.startswith("beyond") else palette.SIZE for label in table.term]
    bars = bar_trace(table.term, table.share.to_numpy(), colours) | {
        "texttemplate": "%{x:.1%}",
        "textposition": "outside",
        "cliponaxis": False,
    }
    reading = "Degree 1 is single features; degree 2 is pairs and squares."
    title = f"The largest share of ‖w‖²: {labels[int(np.argmax(values))]}"
    return ranking_chart(title, reading, [bars], table, "share", tickformat=".0%", range=[0, 1.15])
