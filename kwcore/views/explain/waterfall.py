"""One row's value as the sum of its terms."""

from functools import partial

from kwcore.analysis.effects.waterfall import Waterfall, waterfall
from kwcore.model.expansion import Expansion
from kwcore.views.charts.steps import steps_chart
from kwcore.views.parts.section import Note, Plot, Section, wait
from kwcore.views.parts.style import Chart
from kwcore.views.parts.wording import Sides
from kwcore.views.shared.rows import chosen_row
from kwcore.views.shared.sides import run_sides
from kwcore.views.shared.terms import expanded
from kwcore.workspace.link_choices import ROW
from kwcore.workspace.open_run import OpenRun
from kwcore.workspace.results import Work, result

CENTRED_TERMS = (
    "A term is about the difference from an average row, so a level that the row does not have counts too."
)
# A term this much smaller than the largest is zero but for rounding.
_ROUNDING = 1e-12


def row_terms(opened: OpenRun) -> Section:
    expansion = yield from expanded(opened)
    steps = yield from wait(row_waterfall(opened, expansion), "Adding up the terms")
    if opened.classes:
        yield f"With all terms added up, the decision value is {steps.value:+.4g}."
    yield Plot(waterfall_chart(steps, run_sides(opened)), "waterfall")
    yield Note(CENTRED_TERMS) if opened.model.schema.levels else None


@result(*ROW)
def row_waterfall(opened: OpenRun, expansion: Expansion) -> Work[Waterfall]:
    operations = expansion.term_count * (expansion.decision.steps_per_row + 1000)
    return Work(partial(waterfall, expansion, chosen_row(opened)), operations)


def waterfall_chart(waterfall: Waterfall, sides: Sides) -> Chart:
    sizes = waterfall.terms.contribution.abs()
    terms = waterfall.terms[sizes > _ROUNDING * sizes.max()]
    steps = [("intercept", waterfall.intercept), *zip(terms.term, terms.contribution, strict=True)]
    if waterfall.other_count:
        steps.append((f"all others ({waterfall.other_count:,})", waterfall.others))
    if waterfall.remainder:
        steps.append(("remainder beyond the cut", waterfall.remainder))
    reading = f"All rows start at the intercept, and each step adds one term. {sides.colours}"
    return steps_chart("From terms to the result", reading, steps, waterfall.value, sides)
